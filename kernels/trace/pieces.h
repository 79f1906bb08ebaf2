// How a ray passes one piece of a curve. Traversal and shading both ask, and get the same answer.
#ifndef KERNELS_TRACE_PIECES_H
#define KERNELS_TRACE_PIECES_H

#include "shared/strands.h"
#include "trace/analytic.h"
#include "trace/ray.h"

// One that turns to face each ray.
INLINE bool hit_curve(Heap heap, Hit hit)
{
    global const StrandLeaf *leaf = BVH_RECORD(heap, StrandLeaf, hit.leaf);
    return !hit_triangle(hit) && leaf->kind == SHAPE_STRANDS && leaf->form <= STRAND_CYLINDER;
}

INLINE float3 piece_end(global const StrandLeaf *leaf, uint lane, uint end)
{
    return (float3)(leaf->ends[end][0][lane], leaf->ends[end][1][lane], leaf->ends[end][2][lane]);
}

INLINE float3 piece_direction(global const StrandPiece *piece, uint end)
{
    global const short *v = piece->directions[end];
    return (float3)((float)v[0], (float)v[1], (float)v[2]) * (1.0F / DIRECTION_UNIT);
}

// The ray's nearest approach to a piece's axis.
typedef struct {
    float t;
    float3 offset; // from the axis to the ray
    float radius;
    float share; // of the way along the piece; it runs on smoothly into the next one
    bool is_beside;
} Approach;

// Seen along the ray, the lines across the curve at a piece's ends part it from its neighbours, so that a smooth
// curve has neither gaps nor overlaps. A polyline's piece also fills the outside of the corner at its start.
INLINE Approach approach_piece(global const StrandLeaf *leaf, uint lane, float3 origin, float3 direction)
{
    global const StrandPiece *piece = leaf->pieces + lane;
    float3 a = piece_end(leaf, lane, 0) - origin, b = piece_end(leaf, lane, 1) - origin;
    float2 t = (float2)(dot3(a, direction), dot3(b, direction)) * (1 / length_squared(direction));
    a -= direction * t.x;
    b -= direction * t.y;
    float3 edge = b - a;
    float along = -dot3(a, edge), share = saturate1(along / length_squared(edge));
    float past = -dot3(a, piece_direction(piece, 0)), short_of = dot3(b, piece_direction(piece, 1));
    return (Approach){lerp1(t.x, t.y, share), -(a + edge * share), lerp1(piece->radii[0], piece->radii[1], share),
                      leaf->is_polyline ? share : saturate1(past / (past + short_of)),
                      (past >= 0 || (leaf->is_polyline && along >= 0)) && short_of > 0};
}

// As patch_roots.
OUTLINE void ribbon_roots(Heap heap, global const StrandLeaf *leaf, uint lane, float3 origin, float3 direction,
                          float3 roots[2])
{
    patch_roots(HEAP_ELEMENT(heap, Patch, leaf->patches, lane), origin, direction, roots);
}

#endif
