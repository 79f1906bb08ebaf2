// Builds the BVH of a laid-out scene on all cores, and writes it to the heap.
#ifndef TESSERA_GEOMETRY_BVH_H
#define TESSERA_GEOMETRY_BVH_H

#include "device/heap.h"
#include "geometry/layout.h"
#include "geometry/nodes.h"

// The layout's surfaces and first lights must be set, and its tracks with the heap's slice_count.
// Sets the heap's root.
bool build_bvh(Layout *layout, NodeFormat format, Heap *heap, Error *error);

#endif
