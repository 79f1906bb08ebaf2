// The geometry at a hit on a grid.
#ifndef KERNELS_SHADE_GRID_SURFACE_H
#define KERNELS_SHADE_GRID_SURFACE_H

#include "shade/surface_point.h"

INLINE void locate_on_grid(Heap heap, SurfacePoint *point, Hit hit, Ray ray) {}

#endif
