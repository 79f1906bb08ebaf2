// Finds a lookup's texels, and compares each with the receiver's own plane there, which is why no bias is needed.
#ifndef KERNELS_SHADOWS_FILTER_H
#define KERNELS_SHADOWS_FILTER_H

#include "shadows/fade.h"
#include "shadows/lookup.h"

// In texels: how far rounding may move a ray from the light.
#define RAY_DRIFT 0.15F
// A surface may rise above its tangent plane this steeply, and not shadow itself.
#define SURFACE_RISE 0.15F

typedef struct {
    TileKey key;
    int2 first;    // texel, in the tile
    float2 offset; // from the receiver to that texel's centre, in texels
    float side;    // of a texel, in the view's coordinates
    float width;   // the same at the receiver, in render space
    float depth;   // of the receiver
    float2 slope;  // how far the receiver's plane rises along its normal, for a unit across the light
    float facing;  // how far it sinks, for a unit of depth
    float lift;    // of that plane over the receiver
    float rise;    // SURFACE_RISE, or 0 for what is straight
} Taps;

// The receiver's normal on the side away from the light. Both vectors are in the view, and `along` is a unit vector.
INLINE float3 inward_normal(uint receiver, float3 axis, float3 along)
{
    float cosine = dot3(axis, along);
    return receiver == RECEIVER_PLANE   ? times_sign3(axis, cosine)
           : receiver == RECEIVER_CURVE ? unit_or(along - axis * cosine, along)
                                        : along;
}

INLINE void locate_texels(global const ShadowMap *map, float2 at, Taps *taps)
{
    at = at / taps->side + (0.5F - 0.5F * (float)filter_taps(map));
    float2 first = (float2)(round_down(clamp1(at.x, -1e9F, 1e9F)), round_down(clamp1(at.y, -1e9F, 1e9F)));
    int step = tile_step(map);
    int2 texel = (int2)((int)first.x, (int)first.y), tile = (texel < 0 ? texel - step + 1 : texel) / step;
    taps->key.x = tile.x;
    taps->key.y = tile.y;
    taps->first = texel - tile * step;
    taps->offset = first - at + (1 - 0.5F * (float)filter_taps(map));
}

INLINE Taps place_taps(global const ShadowMap *map, Lookup lookup)
{
    bool is_parallel = lookup.is_parallel, is_plane = lookup.receiver == RECEIVER_PLANE;
    float3 offset = lookup.position - keep_if(map->position.xyz, !is_parallel);
    uint view = is_parallel ? MAP_PARALLEL : face_toward(map, offset);
    float3 p = into_view(map, view, offset), along = is_parallel ? (float3)(0, 0, 1) : unit_or(p, (float3)(0, 0, 1));
    float3 normal = inward_normal(lookup.receiver, into_view(map, view, lookup.axis), along);
    float cosine = dot3(normal, along), scale = is_parallel ? 1 : max1(p.z, 1e-30F);
    float rounding =
        MAP_ROUNDING * (largest(abs3(lookup.position)) + (is_parallel ? abs1(depth_in_scene(map, offset)) : p.z));

    // Slanted light spreads a texel over more of a surface.
    float width = lookup.footprint * map->texel_scale * (is_plane ? root(max1(cosine, 0.25F)) : 1);
    float side = max1(width, rounding) / scale;
    Taps taps = {.key = {.view = view, .instant = lookup.instant, .map = lookup.map}};
    taps.key.level = nearest_level(map, view, is_parallel ? side : min1(side, 1.0F / 32));
    taps.side = texel_side(map, taps.key);
    taps.width = taps.side * scale;

    // In grazing light the plane would pass above far casters, so the texels move off it instead.
    float shift = 2.5F * taps.width * saturate1(1.5F - 10 * cosine);
    p -= normal * shift;
    float2 at = is_parallel ? p.xy : p.xy / max1(p.z, 1e-30F);
    locate_texels(map, at, &taps);
    taps.depth = p.z;
    taps.slope = normal.xy;
    taps.facing = max1(normal.z + (is_parallel ? 0 : dot3(normal, (float3)(at, 0))), 0.02F);
    taps.lift = 0.5F * rounding - shift;
    taps.rise = is_plane ? SURFACE_RISE : 0;
    return taps;
}

// The least depth that the receiver may have within `reach` of `offset`, both in texels.
INLINE float receiver_depth(const Taps *taps, float2 offset, float reach)
{
    float2 far = (float2)(abs1(offset.x), abs1(offset.y)) + reach;
    float climb =
        taps->slope.x * offset.x + taps->slope.y * offset.y + (abs1(taps->slope.x) + abs1(taps->slope.y)) * reach;
    float height = taps->lift + taps->width * (climb + taps->rise * root(far.x * far.x + far.y * far.y));
    float facing = taps->facing + (taps->key.view == MAP_PARALLEL ? 0 : climb * taps->side);
    return taps->depth - max1(height, 0.0F) / max1(facing, 0.01F);
}

// A tent for two taps, and a quadratic B-spline for three.
INLINE float tap_weight(bool is_detailed, float offset)
{
    offset = abs1(offset);
    return is_detailed ? 1 - offset : offset < 0.5F ? 0.75F - square(offset) : 0.5F * square(1.5F - offset);
}

// The share of the light that arrives.
INLINE float3 filter_tile(global const ShadowMap *map, const Taps *taps, global const uchar *tile)
{
    bool is_detailed = map->is_detailed;
    float3 arrived = 0;
    for (uint y = 0; y < filter_taps(map); ++y) {
        for (uint x = 0; x < filter_taps(map); ++x) {
            float2 offset = taps->offset + (float2)((float)x, (float)y);
            uint texel = (taps->first.y + y) * tile_side(is_detailed) + taps->first.x + x;
            float depth = receiver_depth(taps, offset, is_detailed ? 0.5F + RAY_DRIFT : RAY_DRIFT);
            float3 share = is_detailed ? 1 - loss_at((global const DetailTexel *)tile + texel, depth)
                                       : (float3)((float)(depth <= ((global const float *)tile)[texel]));
            arrived += saturate3(share) * (tap_weight(is_detailed, offset.x) * tap_weight(is_detailed, offset.y));
        }
    }
    return saturate3(arrived);
}

#endif
