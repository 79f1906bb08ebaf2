// A ray on its way through the BVH, and what it does at each kind of leaf. Both profiles' walks use this.
#ifndef KERNELS_TRACE_QUERY_H
#define KERNELS_TRACE_QUERY_H

#include "trace/analytic.h"
#include "trace/pose.h"
#include "trace/ray.h"

// Box distances are rounded. This, and the padding that the builder gives boxes, keeps every hit inside.
#define BOX_SLACK (1 + 0x1p-20F)

// A ray in the space of the current instance.
typedef struct {
    float4 origin, direction;
    float4 inverse, scaled_origin; // a plane at p is p * inverse - scaled_origin away
    uint4 near_side;               // 1 where the direction is negative; w: all three as bits
    uint4 axes;                    // the axis that the ray runs most along comes third
    float4 sheared_origin, shear;
} Aim;

typedef struct {
    Aim aim;
    uint own_leaf, own_bit; // the start's triangle, which the ray cannot hit again
    Address instance;
    uint kind;
    float time;
    float drift; // how far through its slice of the shutter that is
    uint slice;
    uint tree_drifts; // 1 if the current tree's nodes have a NodeDrift
    Hit start, hit;   // hit.t is the end of the ray's range
#ifdef FEATURE_PAGING
    float absent_t; // where it first came to a grid that is not in memory
    uint absent_leaf;
#endif
} Query;

// Puts z last, else y, else x. By masks, because an index would move a GPU's query out of its registers.
#define TURN_AXES(v, along_z, along_y) ((along_z) ? (v) : (along_y) ? (v).zxy : (v).yzx)

INLINE void aim_ray(Aim *aim, float3 origin, float3 direction)
{
    aim->origin.xyz = origin;
    aim->direction.xyz = direction;
    float3 size = abs3(direction);
    uint3 sign = as_uint3(direction) & 0x80000000U;
    float3 inverse = 1.0F / as_float3(as_uint3(max3(size, (float3)(1e-18F))) | sign);
    aim->inverse.xyz = inverse;
    aim->scaled_origin.xyz = origin * inverse;
    sign >>= 31;
    aim->near_side = (uint4)(sign, sign.x | sign.y << 1 | sign.z << 2);

    int3 along_z = size.zzz > max3(size.xxx, size.yyy), along_y = size.yyy > size.xxx;
    aim->axes.xyz = TURN_AXES((uint3)(0, 1, 2), along_z, along_y);
    aim->sheared_origin.xyz = TURN_AXES(origin, along_z, along_y);
    aim->shear.xy = -TURN_AXES(direction, along_z, along_y).xy * TURN_AXES(inverse, along_z, along_y).z;
}

INLINE void set_instance(Query *query, Address instance)
{
    query->instance = instance;
    query->own_leaf = instance == query->start.instance ? query->start.leaf : 0;
}

INLINE void begin_query(Query *query, Ray ray, Hit start)
{
    Hit nothing = {ray.t_max, 0, 0, 0};
    query->start = start;
    query->hit = nothing;
    query->kind = ray.kind;
#ifdef FEATURE_PAGING
    query->absent_t = INFINITY;
#endif
    query->time = ray.time;
    query->own_bit = 1U << start.lane % 32;
    aim_ray(&query->aim, ray.origin, ray.direction);
    set_instance(query, 0);
}

// Returns the tree's root for the query's time.
INLINE uint enter_tree(Query *query, uint root, uint root_step)
{
#ifdef FEATURE_MOTION
    query->tree_drifts = root_step != 0;
    root += query->slice * root_step;
#endif
    (void)query, (void)root_step;
    return root;
}

INLINE uint tree_drifts(const Query *query)
{
#ifdef FEATURE_MOTION
    return query->tree_drifts;
#else
    (void)query;
    return 0;
#endif
}

// Returns the root to walk.
INLINE uint enter_top_level(Heap heap, Query *query)
{
    global const SceneHeader *scene = scene_header(heap);
#ifdef FEATURE_MOTION
    float along = clamp1((query->time - scene->slice_start) * scene->slice_rate, 0, (float)scene->slice_count);
    query->slice = min((uint)(int)along, scene->slice_count - 1);
    query->drift = along - (float)query->slice;
#endif
    return enter_tree(query, scene->bvh_root, scene->root_step);
}

// The caller aims the query again.
INLINE void leave_instance(Heap heap, Query *query)
{
    set_instance(query, 0);
    enter_tree(query, 0, scene_header(heap)->root_step);
}

// What a node's drift adds to the distances of some of its planes, on top of `distance`.
INLINE float8 add_drift(global const NodeDrift *drift, uint axis, uint side, float scale, float8 distance)
{
    float8 steps = convert_float8(*(global const uchar8 *)drift->planes[axis][side]);
    return fma(fma(steps, drift->step, drift->base[axis]), scale, distance);
}

// Returns the root to walk, or 0 if the instance hides from this ray. Distances keep their meaning,
// because the direction is not normalised again. The caller aims the query along its new ray.
INLINE uint enter_instance(Heap heap, Query *query, uint link)
{
    global const Instance *instance = BVH_RECORD(heap, Instance, link);
    if (!(instance->visible_to & query->kind))
        return 0;
    float3 origin = query->aim.origin.xyz, direction = query->aim.direction.xyz;
    if (instance_track(heap, link - BVH_INSTANCE)) {
        if (!unpose_ray(heap, instance->track, query->time, &origin, &direction))
            return 0;
    } else {
        origin = transform_point(&instance->to_object, origin);
        direction = transform_vector(&instance->to_object, direction);
    }
    query->aim.origin.xyz = origin;
    query->aim.direction.xyz = direction;
    set_instance(query, link - BVH_INSTANCE);
    return enter_tree(query, instance->root, instance->root_step);
}

// Whether `a` comes before `b` at the same distance. The order is the scene's, whatever the BVH.
OUTLINE bool wins_tie(Heap heap, Hit a, Hit b)
{
    if (!a.leaf || !b.leaf)
        return false;
    if (a.instance != b.instance)
        return (a.instance ? HEAP_RECORD(heap, Instance, a.instance)->rank : 0) <
               (b.instance ? HEAP_RECORD(heap, Instance, b.instance)->rank : 0);
    uint2 first = hit_face(heap, a), second = hit_face(heap, b);
    return first.x != second.x ? first.x < second.x : first.y < second.y;
}

INLINE bool offer_hit(Heap heap, Query *query, float t, uint leaf, uint lane)
{
    Hit hit = {t, leaf, lane, query->instance};
    if (!(t > query->start.t && t < query->hit.t)) {
        if (t != query->start.t && t != query->hit.t)
            return false;
        if (t == query->start.t && (t == 0 || !wins_tie(heap, query->start, hit)))
            return false;
        if (t == query->hit.t && !wins_tie(heap, hit, query->hit))
            return false;
    }
    query->hit = hit;
    return true;
}

INLINE float16 axis_between(LeafKeys keys, uint axis)
{
    float16 coordinates = ((global const float16 *)keys.before)[axis];
    if (keys.may_move)
        coordinates = fma(((global const float16 *)keys.after)[axis] - coordinates, keys.position.blend, coordinates);
    return coordinates;
}

// A bit for each of the leaf's triangles that the ray's line passes through. After Woop, Benthin and Wald:
// with the ray sheared onto an axis, two triangles compare the same two products for their shared edge,
// so no ray slips between them.
INLINE uint pierced_triangles(Heap heap, const Query *query, uint link)
{
    global const TriangleLeaf *leaf = BVH_RECORD(heap, TriangleLeaf, link);
    LeafKeys keys = leaf_keys(heap, link, query->time);
    float16 z = axis_between(keys, query->aim.axes.z) - query->aim.sheared_origin.z;
    float16 x = fma(z, query->aim.shear.x, axis_between(keys, query->aim.axes.x) - query->aim.sheared_origin.x);
    float16 y = fma(z, query->aim.shear.y, axis_between(keys, query->aim.axes.y) - query->aim.sheared_origin.y);
    float16 a = x * y.s56789abcde01234f, b = y * x.s56789abcde01234f;
    uint sides = less_equal_bits16(a, b) | less_equal_bits16(b, a) << 16;
    sides &= sides >> LEAF_TRIANGLES & sides >> 2 * LEAF_TRIANGLES;
    uint own = link == query->own_leaf ? query->own_bit : 0;
    uint present = leaf->axes[LEAF_WORD_PRESENT].word & (keys.may_move ? (1U << LEAF_TRIANGLES) - 1 : ~0U);
    return (sides | sides >> 16) & present & ~own;
}

// From the plane, not from barycentric weights: a floor's size then does not blur its height.
INLINE float plane_distance(const Query *query, float3 corner, float3 edge1, float3 edge2)
{
    float3 normal = exact_cross(edge1, edge2);
    return dot3(corner - query->aim.origin.xyz, normal) / dot3(query->aim.direction.xyz, normal);
}

// Returns whether the query's hit changed.
INLINE bool offer_triangles(Heap heap, Query *query, uint link, uint pierced)
{
    LeafKeys keys = leaf_keys(heap, link, query->time);
    bool found = false;
    do {
        uint lane = lowest_bit(pierced);
        float3 corner = corner_between(keys, lane, 0);
        float t = plane_distance(query, corner, corner_between(keys, lane, 1) - corner,
                                 corner_between(keys, lane, 2) - corner);
        found |= offer_hit(heap, query, t, link, lane);
        pierced &= pierced - 1;
    } while (pierced);
    return found;
}

INLINE bool offer_analytic(Heap heap, Query *query, uint link)
{
    bool leaving = link == query->own_leaf && query->start.t == 0;
    float2 t =
        analytic_roots(BVH_RECORD(heap, AnalyticShape, link), query->aim.origin.xyz, query->aim.direction.xyz, leaving);
    bool found = offer_hit(heap, query, t.x, link, 0);
    return offer_hit(heap, query, t.y, link, 0) || found;
}

// A shadow ray needs no nearer hit than an opaque one.
INLINE bool settles_query(Heap heap, const Query *query, bool is_shadow)
{
    return is_shadow && !(scene_header(heap)->has_see_through && hit_is_see_through(heap, query->hit));
}

#endif
