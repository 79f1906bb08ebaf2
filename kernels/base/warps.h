// Maps between the unit square and disks, hemispheres and spheres.
#ifndef KERNELS_BASE_WARPS_H
#define KERNELS_BASE_WARPS_H

#include "base/maths.h"

INLINE float2 sample_disk(float2 u) { return root(u.x) * circle_point(u.y); }

INLINE float3 sample_cosine(float2 u) { return (float3)(sample_disk(u), root(1 - u.x)); }

// Uniform over the directions whose z is at least 1 - depth.
INLINE float3 sample_cap(float2 u, float depth)
{
    float drop = u.x * depth;
    return (float3)(safe_root(drop * (2 - drop)) * circle_point(u.y), 1 - drop);
}

// Clarberg's octahedral equal-area map, laid out as pbrt-v4's.
INLINE float3 equal_area_direction(float2 uv)
{
    float u = 2 * uv.x - 1, v = 2 * uv.y - 1;
    float inside = 1 - abs1(u) - abs1(v), r = 1 - abs1(inside);
    float2 around = circle_point(r == 0 ? 0.125F : ((abs1(v) - abs1(u)) / r + 1) * 0.125F);
    around *= r * safe_root(2 - r * r);
    return (float3)(times_sign(around.x, u), times_sign(around.y, v), times_sign(1 - r * r, inside));
}

INLINE float2 equal_area_position(float3 w)
{
    float r = root((w.x * w.x + w.y * w.y) / (1 + abs1(w.z)));
    float v = angle_of(abs1(w.y), abs1(w.x)) * (2 * INVERSE_PI) * r, u = r - v;
    float2 folded = w.z < 0 ? (float2)(1 - v, 1 - u) : (float2)(u, v);
    return (float2)(times_sign(folded.x, w.x), times_sign(folded.y, w.y)) * 0.5F + 0.5F;
}

INLINE float3 latitude_longitude_direction(float2 uv)
{
    float2 polar = circle_point(0.5F * uv.y);
    return (float3)(polar.y * circle_point(uv.x), polar.x);
}

INLINE float2 latitude_longitude_position(float3 w)
{
    return (float2)(azimuth(w) * (0.5F * INVERSE_PI), polar_angle(w) * INVERSE_PI);
}

#endif
