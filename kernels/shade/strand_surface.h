// The geometry at a hit on a curve or a point.
#ifndef KERNELS_SHADE_STRAND_SURFACE_H
#define KERNELS_SHADE_STRAND_SURFACE_H

#include "shade/surface_point.h"

// `ray` is in the space of the hit's instance.
INLINE void locate_on_strands(Heap heap, SurfacePoint *point, Hit hit, Ray ray) {}

// The hit's two vertices, and their weights at `p`, for attributes.
INLINE float4 strand_weights(Heap heap, Hit hit, float3 p, uint4 *vertices) { return 0; }

#endif
