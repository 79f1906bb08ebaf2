// pbrt's procedural textures.
#ifndef KERNELS_SHADE_PATTERNS_H
#define KERNELS_SHADE_PATTERNS_H

#include "base/heap.h"
#include "shade/noise.h"
#include "shared/textures.h"

// The square wave that is +1 on even cells and -1 on odd ones, under a triangle filter.
INLINE float filtered_square_wave(float x, float radius)
{
    float cell = round_down(x), sign = cell == 2 * round_down(0.5F * cell) ? 1 : -1;
    if (radius > 1) // the filter spans whole periods, and its sum falls off
        return 0;
    float before = max1(1 - (x - cell) / radius, 0.0F), after = max1(1 - (cell + 1 - x) / radius, 0.0F);
    return sign * (1 - before * before - after * after);
}

// 0 on even cells and 1 on odd ones. A flat mapping has z = 0.
INLINE float checker(float3 p, float3 footprint)
{
    return 0.5F - 0.5F * filtered_square_wave(p.x, footprint.x) * filtered_square_wave(p.y, footprint.y) *
                      filtered_square_wave(p.z, footprint.z);
}

INLINE bool inside_dot(float2 st)
{
    const float radius = 0.35F;
    float3 cell = (float3)(round_down(st.x + 0.5F), round_down(st.y + 0.5F), 0.5F);
    if (perlin_noise(cell + (float3)(0.5F, 0.5F, 0)) <= 0)
        return false;
    float2 shift = (float2)(perlin_noise(cell + (float3)(1.5F, 2.8F, 0)), perlin_noise(cell + (float3)(4.5F, 9.8F, 0)));
    return length_squared((float3)(st - cell.xy - (0.5F - radius) * shift, 0)) < radius * radius;
}

// The marble's colours in sRGB, as cubic Bezier curves over each four in a row.
INLINE float3 marble_colour(float phase)
{
    const float3 stone = (float3)(0.58F, 0.58F, 0.6F);
    const float3 c[9] = {
        stone, stone, stone, (float3)(0.5F), (float3)(0.6F, 0.59F, 0.58F), stone, stone, (float3)(0.2F, 0.2F, 0.33F),
        stone};
    float along = saturate1(0.5F + 0.5F * circle_point(phase * (0.5F * INVERSE_PI)).y) * 6;
    int k = min((int)along, 5);
    float t = along - (float)k, s = 1 - t;
    return 1.5F * (s * s * s * c[k] + 3 * s * t * (s * c[k + 1] + t * c[k + 2]) + t * t * t * c[k + 3]);
}

INLINE float3 noise_pattern(Heap heap, global const TextureStep *step, float3 p, float footprint_squared)
{
    NoiseParameters noise = step->as.noise;
    p *= noise.scale;
    float sum = sum_octaves(p, footprint_squared * square(noise.scale), noise.roughness, noise.octaves,
                            step->kind == TEXTURE_WRINKLED);
    if (step->kind == TEXTURE_WINDY)
        return sum * abs1(sum_octaves(0.1F * p, 0.01F * footprint_squared, 0.5F, 3, false));
    if (step->kind == TEXTURE_MARBLE)
        return transform_vector(&scene_header(heap)->srgb_to_film_space, marble_colour(p.y + noise.variation * sum));
    return sum;
}

#endif
