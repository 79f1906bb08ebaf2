// Henyey and Greenstein's phase function.
#ifndef KERNELS_SHADE_PHASE_H
#define KERNELS_SHADE_PHASE_H

#include "base/maths.h"

// `cosine` is between the directions of travel.
INLINE float henyey_greenstein(float g, float cosine)
{
    float x = 1 + g * g - 2 * g * cosine;
    return (1 - g * g) / (4 * PI * x * root(x));
}

INLINE float3 sample_henyey_greenstein(float g, float3 travel, float2 u)
{
    float cosine = abs1(g) < 1e-3F ? 1 - 2 * u.x : (1 + g * g - square((1 - g * g) / (1 + g - 2 * g * u.x))) / (2 * g);
    return from_basis(basis_around(travel), (float3)(safe_root(1 - cosine * cosine) * circle_point(u.y), cosine));
}

#endif
