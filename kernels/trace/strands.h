// Where a ray meets curves and points.
#ifndef KERNELS_TRACE_STRANDS_H
#define KERNELS_TRACE_STRANDS_H

#include "trace/pieces.h"
#include "trace/query.h"

#ifdef FEATURE_STRANDS

INLINE float8 piece_coordinates(global const StrandLeaf *leaf, uint end, uint axis)
{
    return *(global const float8 *)leaf->ends[end][axis];
}

// A bit for each piece that the ray may meet within its range. It works in the triangles' sheared space, which
// needs no set-up, and which stretches distances from the ray by at most a known factor.
INLINE uint near_pieces(global const StrandLeaf *leaf, const Query *query)
{
    uint3 axes = query->aim.axes.xyz;
    float3 origin = query->aim.sheared_origin.xyz;
    float2 shear = query->aim.shear.xy;
    float8 z0 = piece_coordinates(leaf, 0, axes.z) - origin.z, z1 = piece_coordinates(leaf, 1, axes.z) - origin.z;
    float8 x = fma(z0, shear.x, piece_coordinates(leaf, 0, axes.x) - origin.x);
    float8 y = fma(z0, shear.y, piece_coordinates(leaf, 0, axes.y) - origin.y);
    float8 dx = fma(z1, shear.x, piece_coordinates(leaf, 1, axes.x) - origin.x) - x;
    float8 dy = fma(z1, shear.y, piece_coordinates(leaf, 1, axes.y) - origin.y) - y;
    float8 share = min8(max8(-(x * dx + y * dy) / (dx * dx + dy * dy), 0.0F), 1.0F);
    x += dx * share;
    y += dy * share;
    float8 reach = *(global const float8 *)leaf->reaches;
    uint near = less_equal_bits8(x * x + y * y, reach * reach * (1 + shear.x * shear.x + shear.y * shear.y));

    float inverse = axes.z == 0 ? query->aim.inverse.x : axes.z == 1 ? query->aim.inverse.y : query->aim.inverse.z;
    float8 t0 = z0 * inverse, t1 = z1 * inverse, margin = reach * abs1(inverse);
    return near & leaf->present &
           less_equal_bits8(max8(min8(t0, t1) - margin, query->start.t),
                            min8(max8(t0, t1) + margin, query->hit.t) * BOX_SLACK);
}

// A curve turns to face every ray, so it would shadow itself wherever it runs straight on from the ray's start.
// Further on, where it has bent away, it can.
INLINE bool ray_leaves_strand(Heap heap, const Query *query, global const StrandLeaf *leaf, uint lane, float radius)
{
    if (query->start.t != 0 || (query->own_leaf & BVH_KIND_BITS) != BVH_ANALYTIC)
        return false;
    global const StrandLeaf *own = BVH_RECORD(heap, StrandLeaf, query->own_leaf);
    if (own->surface != leaf->surface || own->pieces[query->start.lane].strand != leaf->pieces[lane].strand)
        return false;
    global const float *radii = own->pieces[query->start.lane].radii;
    float3 start = piece_end(leaf, lane, 0), axis = unit(piece_end(leaf, lane, 1) - start);
    return length_squared(cross3(query->aim.origin.xyz - start, axis)) <= square(radius + max1(radii[0], radii[1]));
}

INLINE float curve_root(Heap heap, const Query *query, global const StrandLeaf *leaf, uint lane)
{
    Approach near = approach_piece(leaf, lane, query->aim.origin.xyz, query->aim.direction.xyz);
    float room = square(near.radius) - length_squared(near.offset);
    if (!near.is_beside || !(room > 0) || ray_leaves_strand(heap, query, leaf, lane, near.radius))
        return NO_ROOT;
    return leaf->form == STRAND_CYLINDER ? near.t - root(room / length_squared(query->aim.direction.xyz)) : near.t;
}

INLINE float2 point_roots(const Query *query, global const StrandLeaf *leaf, uint lane, bool leaving)
{
    float3 centre = piece_end(leaf, lane, 0) - query->aim.origin.xyz, direction = query->aim.direction.xyz;
    float3 normal = leaf->form == STRAND_DISK ? piece_direction(leaf->pieces + lane, 0) : direction;
    float t = dot3(centre, normal) / dot3(direction, normal);
    float room = square(leaf->pieces[lane].radii[0]) - length_squared(direction * t - centre);
    if (!(room >= 0))
        return NO_ROOT;
    if (leaf->form != STRAND_SPHERE)
        return (float2)(t, NO_ROOT);
    float half_chord = root(room / length_squared(direction));
    return leaving ? (float2)(NO_ROOT, t > 0 ? t + half_chord : NO_ROOT) : (float2)(t - half_chord, t + half_chord);
}

INLINE float2 piece_roots(Heap heap, const Query *query, global const StrandLeaf *leaf, uint lane, bool leaving)
{
    if (leaf->form <= STRAND_CYLINDER)
        return (float2)(curve_root(heap, query, leaf, lane), NO_ROOT);
    if (leaf->form != STRAND_RIBBON)
        return point_roots(query, leaf, lane, leaving);
    float3 roots[2];
    ribbon_roots(heap, leaf, lane, query->aim.origin.xyz, query->aim.direction.xyz, roots);
    return (float2)(roots[0].x, roots[1].x);
}

// Returns whether the query's hit changed.
INLINE bool offer_strands(Heap heap, Query *query, uint link, bool is_shadow)
{
    global const StrandLeaf *leaf = BVH_RECORD(heap, StrandLeaf, link);
    uint own = link == query->own_leaf && query->start.t == 0 ? query->own_bit : 0;
    // Only a sphere has a far side.
    uint near = near_pieces(leaf, query) & ~(leaf->form == STRAND_SPHERE ? 0 : own);
    bool found = false;
    for (; near; near &= near - 1) {
        uint lane = lowest_bit(near);
        float2 t = piece_roots(heap, query, leaf, lane, own >> lane & 1);
        found |= offer_hit(heap, query, t.x, link, lane);
        if (t.y > 0)
            found |= offer_hit(heap, query, t.y, link, lane);
        if (is_shadow && found && !leaf->see_through)
            break;
    }
    return found;
}

#endif

#endif
