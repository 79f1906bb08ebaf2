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
INLINE uint own_point_count(uint count) { return (count + (uint)get_global_size(0) - 1) / (uint)get_global_size(0); }
INLINE uint first_own_point(uint count) { return (uint)get_global_id(0) * own_point_count(count); }

INLINE uint own_points_end(uint count) { return min(first_own_point(count) + own_point_count(count), count); }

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

INLINE float3 instanced_vector(Placing placing, float3 v)
{
    return placing.instance ? transform_vector(&placing.instance->to_render, v) : v;
}

// Not a unit vector.
INLINE float3 placed_normal(Placing placing, float3 n)
{
    n = transform_transposed(&placing.facts->to_object, n);
    return placing.instance ? transform_transposed(&placing.instance->to_object, n) : n;
}

typedef struct {
    float3 dpdu, dpdv;
    float4 footprint; // a square micropolygon's two sides, as changes of u and v
} PlacedTangents;

// The footprint is found in the part's space, so that it is the same at instances that are stretched differently.
// Where u and v do not span the surface, any two tangents do.
INLINE PlacedTangents placed_tangents(Placing placing, global const DicedPoint *point, float3 face_normal)
{
    float3 dpdu = transform_vector(&placing.facts->from_object, load_triple(point->dpdu)),
           dpdv = transform_vector(&placing.facts->from_object, load_triple(point->dpdv));
    float3 own_normal = unit(transform_transposed(&placing.facts->to_object, load_triple(point->face_normal)));
    float squared = length_squared(dpdu), length = root(squared), area = abs1(dot3(cross3(dpdu, dpdv), own_normal));
    if (!(area > 1e-30F)) {
        float size = point->size * (placing.instance ? length3(placing.instance->to_render.rows[0].xyz) : 1);
        return (PlacedTangents){basis_around(face_normal).x, basis_around(face_normal).y, (float4)(size, 0, 0, size)};
    }
    return (PlacedTangents){instanced_vector(placing, dpdu), instanced_vector(placing, dpdv),
                            (float4)(area, 0, -dot3(dpdu, dpdv), squared) * (point->size / length / area)};
}

#endif
