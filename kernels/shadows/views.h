// The spaces of a shadow map. In a view, z is the depth, and texels lie at (x, y), or in the cube at (x, y) / z.
#ifndef KERNELS_SHADOWS_VIEWS_H
#define KERNELS_SHADOWS_VIEWS_H

#include "base/heap.h"
#include "base/maths.h"
#include "shared/shadow_maps.h"

// A few roundings of a float, relative to the numbers that go into a ray from the light.
#define MAP_ROUNDING 0x1p-20F

INLINE global const ShadowMap *map_at(Heap heap, Address map) { return HEAP_RECORD(heap, ShadowMap, map); }

// A face is twice its axis, and one more on the negative side.
INLINE uint face_toward(global const ShadowMap *map, float3 direction)
{
    float3 v = transform_vector(&map->to_light, direction), size = abs3(v);
    return size.z >= max1(size.x, size.y) ? 4 + (v.z < 0) : size.y >= size.x ? 2 + (v.y < 0) : v.x < 0;
}

INLINE float3 into_view(global const ShadowMap *map, uint view, float3 v)
{
    v = transform_vector(&map->to_light, v);
    v = view < 2 ? v.yzx : view < 4 ? v.zxy : v;
    return (float3)(v.xy, view % 2 ? -v.z : v.z);
}

INLINE float3 out_of_view(global const ShadowMap *map, uint view, float3 v)
{
    v.z = view % 2 ? -v.z : v.z;
    return transform_transposed(&map->to_light, view < 2 ? v.zxy : view < 4 ? v.yzx : v);
}

INLINE float3 map_axis(global const ShadowMap *map) { return map->to_light.rows[2].xyz; }

// How far parallel light has come, at `p`, since it entered the scene's box.
INLINE float depth_in_scene(global const ShadowMap *map, float3 p)
{
    float3 axis = map_axis(map), depths = (p - (axis > 0 ? map->lower.xyz : map->upper.xyz)) / axis;
    return -largest(abs3(axis) > 1e-6F ? -depths : -FAR_AWAY);
}

INLINE uint nearest_level(global const ShadowMap *map, uint view, float side)
{
    uint kind = view == MAP_PARALLEL;
    return as_uint(clamp1(max1(side, map->least_sides[kind]) * M_SQRT2_F / map->units[kind], 1e-30F, 1e30F)) >> 23;
}

INLINE float texel_side(global const ShadowMap *map, TileKey key)
{
    return as_float((uint)key.level << 23) * map->units[key.view == MAP_PARALLEL];
}

// Along each side of a lookup's filter.
INLINE uint filter_taps(global const ShadowMap *map) { return map->is_detailed ? 2 : 3; }

// Tiles overlap, so that each lookup needs only one.
INLINE int tile_step(global const ShadowMap *map) { return (int)(tile_side(map->is_detailed) + 1 - filter_taps(map)); }

#endif
