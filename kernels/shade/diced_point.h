// A point to be displaced, as shaders and textures see it.
#ifndef KERNELS_SHADE_DICED_POINT_H
#define KERNELS_SHADE_DICED_POINT_H

#include "base/heap.h"
#include "base/segment.h"
#include "shade/footprint.h"
#include "shared/geometry.h"
#include "shared/grids.h"

// `fields` is the number of results for each point.
#define DISPLACEMENT_PARAMETERS \
    global const DicedPoint *restrict points, global float4 *restrict results, uint count, uint fields

// Each work-item takes a run of the points.
#define FOR_OWN_POINTS(index, count) \
    for (uint index = first_own_point(count), last_point = min(index + own_point_count(count), count); \
         (index) < last_point; ++(index))

INLINE uint own_point_count(uint count) { return (count + (uint)get_global_size(0) - 1) / (uint)get_global_size(0); }
INLINE uint first_own_point(uint count) { return (uint)get_global_id(0) * own_point_count(count); }

// The shape's own space lies in its part's, and that in render space.
typedef struct {
    global const ShapeFacts *facts;
    global const Instance *instance; // 0 if the last two are one
} Placing;

INLINE Placing placing_of(Heap heap, global const DicedPoint *point)
{
    return (Placing){HEAP_RECORD(heap, ShapeFacts, HEAP_RECORD(heap, Surface, point->surface)->facts),
                     point->instance ? HEAP_RECORD(heap, Instance, point->instance) : 0};
}

INLINE float3 load_triple(global const float *v) { return vload4(0, v).xyz; }

INLINE float3 placed_position(Placing placing, global const DicedPoint *point)
{
    float3 p = load_triple(point->position);
    return placing.instance ? transform_point(&placing.instance->to_render, p) : p;
}

INLINE float3 placed_vector(Placing placing, float3 v)
{
    v = transform_vector(&placing.facts->from_object, v);
    return placing.instance ? transform_vector(&placing.instance->to_render, v) : v;
}

// Not a unit vector.
INLINE float3 placed_normal(Placing placing, float3 n)
{
    n = transform_transposed(&placing.facts->to_object, n);
    return placing.instance ? transform_transposed(&placing.instance->to_object, n) : n;
}

INLINE float placed_size(Placing placing, global const DicedPoint *point)
{
    return point->size * (placing.instance ? length3(placing.instance->to_render.rows[0].xyz) : 1);
}

#endif
