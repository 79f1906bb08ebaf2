// Ken Perlin's improved noise and its sums, with the values that pbrt's scenes were made with.
#ifndef KERNELS_SHADE_NOISE_H
#define KERNELS_SHADE_NOISE_H

#include "base/maths.h"

// The permutation of Perlin's reference implementation.
static constant uchar perlin_permutation[256] = {
    151, 160, 137, 91,  90,  15,  131, 13,  201, 95,  96,  53,  194, 233, 7,   225, 140, 36,  103, 30,  69,  142,
    8,   99,  37,  240, 21,  10,  23,  190, 6,   148, 247, 120, 234, 75,  0,   26,  197, 62,  94,  252, 219, 203,
    117, 35,  11,  32,  57,  177, 33,  88,  237, 149, 56,  87,  174, 20,  125, 136, 171, 168, 68,  175, 74,  165,
    71,  134, 139, 48,  27,  166, 77,  146, 158, 231, 83,  111, 229, 122, 60,  211, 133, 230, 220, 105, 92,  41,
    55,  46,  245, 40,  244, 102, 143, 54,  65,  25,  63,  161, 1,   216, 80,  73,  209, 76,  132, 187, 208, 89,
    18,  169, 200, 196, 135, 130, 116, 188, 159, 86,  164, 100, 109, 198, 173, 186, 3,   64,  52,  217, 226, 250,
    124, 123, 5,   202, 38,  147, 118, 126, 255, 82,  85,  212, 207, 206, 59,  227, 47,  16,  58,  17,  182, 189,
    28,  42,  223, 183, 170, 213, 119, 248, 152, 2,   44,  154, 163, 70,  221, 153, 101, 155, 167, 43,  172, 9,
    129, 22,  39,  253, 19,  98,  108, 110, 79,  113, 224, 232, 178, 185, 112, 104, 218, 246, 97,  228, 251, 34,
    242, 193, 238, 210, 144, 12,  191, 179, 162, 241, 81,  51,  145, 235, 249, 14,  239, 107, 49,  192, 214, 31,
    181, 199, 106, 157, 184, 84,  204, 176, 115, 121, 50,  45,  127, 4,   150, 254, 138, 236, 205, 93,  222, 114,
    67,  29,  24,  72,  243, 141, 128, 195, 78,  66,  215, 61,  156, 180};

INLINE float lattice_slope(int3 cell, float3 offset)
{
    uint row = perlin_permutation[(perlin_permutation[cell.x & 255] + cell.y) & 255];
    uint h = perlin_permutation[(row + cell.z) & 255] & 15;
    bool repeats = (h & 14) == 12;
    float u = h < 8 || repeats ? offset.x : offset.y, v = h < 4 || repeats ? offset.y : offset.z;
    return (h & 1 ? -u : u) + (h & 2 ? -v : v);
}

OUTLINE float perlin_noise(float3 p)
{
    p = min3(max3(p, (float3)(-1e9F)), (float3)(1e9F));
    float3 corner = (float3)(round_down(p.x), round_down(p.y), round_down(p.z)), f = p - corner;
    int3 cell = (int3)((int)corner.x, (int)corner.y, (int)corner.z);
    float3 fade = f * f * f * (10 + f * (6 * f - 15));
    float sum = 0;
#pragma unroll
    for (int k = 0; k < 8; ++k) {
        int3 step = (int3)(k & 1, k >> 1 & 1, k >> 2);
        float3 weight = step == 1 ? fade : 1 - fade;
        sum += weight.x * weight.y * weight.z * lattice_slope(cell + step, f - convert_float3(step));
    }
    return sum;
}

// Octaves finer than the footprint give way to their mean. Turbulence sums absolute values.
INLINE float sum_octaves(float3 p, float footprint_squared, float roughness, uint octaves, bool is_turbulent)
{
    float visible = clamp1(-1 - 0.5F * rough_log2(footprint_squared), 0, (float)octaves);
    float mean = is_turbulent ? 0.2F : 0, sum = 0, amplitude = 1;
    for (uint octave = 0; octave <= octaves; ++octave) {
        float left = visible - (float)octave, presence = smooth_step(left, 0.3F, 0.7F);
        float noise = presence > 0 ? perlin_noise(p) : 0;
        if (left >= 0)
            sum += amplitude * lerp1(mean, is_turbulent ? abs1(noise) : noise, presence);
        if (left < 1 && octave < octaves)
            sum += amplitude * mean;
        amplitude *= roughness;
        p *= 1.99F;
    }
    return sum;
}

#endif
