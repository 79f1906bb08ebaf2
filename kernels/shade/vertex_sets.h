// Reads what a model's mesh has at its vertices beside its own uvs: colours, and more sets of uvs.
#ifndef KERNELS_SHADE_VERTEX_SETS_H
#define KERNELS_SHADE_VERTEX_SETS_H

#include "base/features.h"
#include "base/heap.h"
#include "base/maths.h"
#include "shared/geometry.h"
#include "trace/analytic.h"

// Where a point lies among its face's vertices.
typedef struct {
    uint4 vertices;
    float4 weights;
    Address uvs; // its surface's; 0 if that has no sets
} VertexBlend;

INLINE VertexBlend vertex_blend(global const Surface *surface, uint4 vertices, float4 weights)
{
    return (VertexBlend){vertices, weights, surface->flags & SURFACE_HAS_VERTEX_SETS ? surface->uvs : 0};
}

// 0 if the surface lacks it.
INLINE Address vertex_set(Heap heap, const VertexBlend *blend, uint set)
{
    return blend->uvs ? HEAP_RECORD(heap, Address, blend->uvs - 1)[set] : 0;
}

INLINE float4 blend_vertex_set(Heap heap, const VertexBlend *blend, Address set)
{
    return *HEAP_ELEMENT(heap, float4, set, blend->vertices.x) * blend->weights.x +
           *HEAP_ELEMENT(heap, float4, set, blend->vertices.y) * blend->weights.y +
           *HEAP_ELEMENT(heap, float4, set, blend->vertices.z) * blend->weights.z +
           *HEAP_ELEMENT(heap, float4, set, blend->vertices.w) * blend->weights.w;
}

// Turns two steps in a triangle's own uvs into steps in those of `set`.
INLINE float4 steps_in_set(Heap heap, const VertexBlend *blend, Address set, float4 steps)
{
    uint4 v = blend->vertices;
    float2 own = *HEAP_ELEMENT(heap, float2, blend->uvs, v.x), other = HEAP_ELEMENT(heap, float4, set, v.x)->xy;
    float2 own1 = *HEAP_ELEMENT(heap, float2, blend->uvs, v.y) - own,
           own2 = *HEAP_ELEMENT(heap, float2, blend->uvs, v.z) - own;
    float2 other1 = HEAP_ELEMENT(heap, float4, set, v.y)->xy - other,
           other2 = HEAP_ELEMENT(heap, float4, set, v.z)->xy - other;
    float area = cross2(own1, own2), scale = abs1(area) > 1e-18F ? 1 / area : 0;
    return (float4)(other1 * cross2(steps.xy, own2) + other2 * cross2(own1, steps.xy),
                    other1 * cross2(steps.zw, own2) + other2 * cross2(own1, steps.zw)) *
           scale;
}

#endif
