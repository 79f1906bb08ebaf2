// A ray and its hit, as they lie in three of a path's fields.
//
// A query reports the first hit after its start, in the order of distance, then instance, then surface,
// then face. The hit replaces the start, so tracing the ray again goes on behind that hit.
#ifndef KERNELS_TRACE_RAY_H
#define KERNELS_TRACE_RAY_H

#include "base/features.h"
#include "base/heap.h"
#include "base/maths.h"
#include "base/segment.h"
#include "shared/motion.h"

enum { RAY_ORIGIN, RAY_DIRECTION, RAY_HIT };

enum { LANE_BITS = (1 << 24) - 1 };

typedef struct {
    float3 origin, direction;
    float t_max, time;
    uint kind; // one RAY_ bit
} Ray;

typedef struct {
    float t;
    uint leaf;        // its address and kind, or 0 for no hit
    uint lane;        // which part of its leaf, in LANE_BITS
    Address instance; // 0 in the top level
} Hit;

INLINE uint4 pack_hit(Hit hit, uint ray_kind)
{
    return (uint4)(as_uint(hit.t), hit.leaf, hit.lane | ray_kind << 24, hit.instance);
}

INLINE Hit unpack_hit(uint4 words) { return (Hit){as_float(words.x), words.y, words.z & LANE_BITS, words.w}; }

// As a start, a hit at distance 0 names the primitive that the ray leaves.
INLINE void store_hit(Segment segment, uint path, uint field, Hit hit, uint ray_kind)
{
    *path_words(segment, path, field + RAY_HIT) = pack_hit(hit, ray_kind);
}

// In place of a MediumSet's slab: nothing of the ray has been crossed, or crossing it stopped for lack of time.
#define NEW_RAY (-1.0F)
#define CUT_SHORT (-2.0F)

INLINE uint media_field(uint ray_field) { return ray_field == PATH_RAY ? PATH_MEDIA : PATH_SHADOW_MEDIA; }

// The ray has crossed its media up to here.
INLINE void set_reached(Segment segment, uint path, uint ray_field, float distance)
{
    ((global float2 *)path_field(segment, path, media_field(ray_field)))[1] = (float2)(distance, NEW_RAY);
}

INLINE void store_ray(Segment segment, uint path, uint field, Ray ray, Hit start)
{
    *path_field(segment, path, field + RAY_ORIGIN) = (float4)(ray.origin, ray.t_max);
    *path_field(segment, path, field + RAY_DIRECTION) = (float4)(ray.direction, ray.time);
    store_hit(segment, path, field, start, ray.kind);
    if (HAS_VOLUMES)
        set_reached(segment, path, field, start.t);
}

INLINE Ray load_ray(Segment segment, uint path, uint field)
{
    float4 origin = *path_field(segment, path, field + RAY_ORIGIN);
    float4 direction = *path_field(segment, path, field + RAY_DIRECTION);
    Ray ray = {origin.xyz, direction.xyz, origin.w, direction.w, path_words(segment, path, field + RAY_HIT)->z >> 24};
    return ray;
}

INLINE Hit load_hit(Segment segment, uint path, uint field)
{
    global const uint4 *words = path_words(segment, path, field + RAY_HIT);
    Hit hit = {as_float(words->x), words->y, words->z & LANE_BITS, words->w};
    return hit;
}

// The last of `count` evenly spread keys that is not after the time, and how far it is from there to the next.
typedef struct {
    uint key;
    float blend;
} KeyPosition;

INLINE KeyPosition key_position(Heap heap, float time, uint count)
{
    float along =
        saturate1((time - scene_header(heap)->motion_start) * scene_header(heap)->motion_rate) * (float)(count - 1);
    uint key = min((uint)(int)along, max(count, 2U) - 2);
    return (KeyPosition){key, along - (float)key};
}

#define BVH_RECORD(heap, Type, link) HEAP_RECORD(heap, Type, (link) & ~(uint)BVH_KIND_BITS)

INLINE bool hit_triangle(Hit hit) { return (hit.leaf & BVH_KIND_BITS) == BVH_TRIANGLES; }

INLINE float3 leaf_corner(global const TriangleLeaf *leaf, uint lane, uint corner)
{
    size_t element = (size_t)corner * LEAF_TRIANGLES + lane;
    return (float3)(leaf->axes[0].coordinates[element], leaf->axes[1].coordinates[element],
                    leaf->axes[2].coordinates[element]);
}

// A leaf's triangles at the keys before and after a time. Still ones have the same leaf twice.
typedef struct {
    global const TriangleLeaf *before, *after;
    KeyPosition position;
    uint later_keys;
    bool may_move; // the same for all of a scene's leaves, so a branch on it is never mispredicted
} LeafKeys;

INLINE LeafKeys leaf_keys(Heap heap, uint link, float time)
{
    LeafKeys keys = {BVH_RECORD(heap, TriangleLeaf, link), BVH_RECORD(heap, TriangleLeaf, link), {0, 0}, 0, false};
#ifdef FEATURE_MOTION
    keys.may_move = scene_header(heap)->has_leaf_keys;
    if (!keys.may_move)
        return keys;
    keys.later_keys = keys.before->axes[LEAF_WORD_SEE_THROUGH].word >> LEAF_KEYS_SHIFT;
    keys.position = key_position(heap, time, keys.later_keys + 1);
    uint linked_key = keys.before->axes[LEAF_WORD_PRESENT].word >> LEAF_KEYS_SHIFT & LEAF_KEY_BITS;
    Address first = link - BVH_TRIANGLES - linked_key * (uint)(sizeof(TriangleLeaf) / HEAP_UNIT);
    keys.before = HEAP_ELEMENT(heap, TriangleLeaf, first, keys.position.key);
    keys.after = keys.before + min(keys.later_keys, 1U);
#endif
    (void)time;
    return keys;
}

INLINE float3 corner_between(LeafKeys keys, uint lane, uint corner)
{
    float3 p = leaf_corner(keys.before, lane, corner);
    if (keys.later_keys)
        p = fma(leaf_corner(keys.after, lane, corner) - p, keys.position.blend, p);
    return p;
}

INLINE global const TriangleRecord *triangle_record(Heap heap, Hit hit)
{
    Address records = BVH_RECORD(heap, TriangleLeaf, hit.leaf)->axes[LEAF_WORD_RECORDS].word;
    return HEAP_ELEMENT(heap, TriangleRecord, records, hit.lane);
}

// The address of the hit's surface, and the face in it.
INLINE uint2 hit_face(Heap heap, Hit hit)
{
    if (hit_triangle(hit)) {
        global const TriangleRecord *record = triangle_record(heap, hit);
        return (uint2)(record->surface, record->face);
    }
    global const AnalyticShape *shape = BVH_RECORD(heap, AnalyticShape, hit.leaf);
    return (uint2)(shape->surface, shape->face);
}

INLINE bool hit_grid(Heap heap, Hit hit)
{
#ifdef FEATURE_GRIDS
    return (hit.leaf & BVH_KIND_BITS) == BVH_ANALYTIC && BVH_RECORD(heap, AnalyticShape, hit.leaf)->kind == SHAPE_GRID;
#else
    (void)heap, (void)hit;
    return false;
#endif
}

INLINE bool hit_medium(Heap heap, Hit hit)
{
    return HAS_VOLUMES && (hit.leaf & BVH_KIND_BITS) == BVH_ANALYTIC &&
           BVH_RECORD(heap, AnalyticShape, hit.leaf)->kind == SHAPE_MEDIUM;
}

// A hit in a medium has the depth of its micro-volume for a lane, and 0 if it is a collision.
INLINE uint lane_of_depth(float depth) { return max((as_uint(depth) + 64) >> 7, 1U); }
INLINE float depth_of_lane(uint lane) { return as_float(lane << 7); }

INLINE bool hit_is_see_through(Heap heap, Hit hit)
{
    if (hit_triangle(hit))
        return BVH_RECORD(heap, TriangleLeaf, hit.leaf)->axes[LEAF_WORD_SEE_THROUGH].word >> hit.lane & 1;
    return BVH_RECORD(heap, AnalyticShape, hit.leaf)->see_through;
}

#endif
