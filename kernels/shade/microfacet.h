// The GGX distribution of microfacets, and what a single facet reflects.
#ifndef KERNELS_SHADE_MICROFACET_H
#define KERNELS_SHADE_MICROFACET_H

#include "base/warps.h"

// Below this alpha a surface is a perfect mirror, as in pbrt.
#define SMOOTH_ALPHA 1e-3F

INLINE float ggx_density(float2 alpha, float3 h)
{
    float2 slope = h.xy / alpha;
    return 1 / (PI * alpha.x * alpha.y * square(slope.x * slope.x + slope.y * slope.y + h.z * h.z));
}

INLINE float ggx_stretch(float2 alpha, float3 w) { return length3((float3)(alpha * w.xy, w.z)); }

// Smith's height-correlated masking and shadowing in x, masking alone in y, both over 4 cos(wo).
INLINE float2 ggx_visibility(float2 alpha, float3 wo, float3 wi)
{
    float outgoing = ggx_stretch(alpha, wo), cos_in = abs1(wi.z);
    return (float2)(0.5F * cos_in, 0.5F) / (float2)(outgoing * cos_in + ggx_stretch(alpha, wi) * wo.z, outgoing + wo.z);
}

// A normal that wo sees. After Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps".
INLINE float3 ggx_sample_normal(float2 alpha, float3 wo, float2 u)
{
    float3 stretched = unit((float3)(alpha * wo.xy, wo.z));
    float3 h = stretched + sample_cap(u, 1 + stretched.z);
    return unit((float3)(alpha * h.xy, max1(h.z, 1e-7F)));
}

// `eta` is the index beyond the surface over the index on this side.
INLINE float fresnel_dielectric(float cosine, float eta)
{
    float g_squared = eta * eta - 1 + cosine * cosine;
    if (g_squared <= 0)
        return 1;
    float g = root(g_squared), scaled = eta * eta * cosine;
    float2 amplitude = (float2)(cosine - g, scaled - g) / (float2)(cosine + g, scaled + g);
    return 0.5F * (amplitude.x * amplitude.x + amplitude.y * amplitude.y);
}

INLINE float3 fresnel_conductor(float cosine, float3 eta, float3 k)
{
    float cos_squared = cosine * cosine, sin_squared = 1 - cos_squared;
    float3 real = eta * eta - k * k - sin_squared;
    float3 modulus = root3(real * real + 4 * eta * eta * k * k);
    float3 twice_a_cos = root3(max3(2 * (modulus + real), (float3)(0.0F))) * cosine;
    float3 s = modulus + cos_squared, p = modulus * cos_squared + sin_squared * sin_squared;
    float3 p_cross = twice_a_cos * sin_squared;
    // The parallel part is the perpendicular one times (p - p_cross) / (p + p_cross).
    return saturate3((s - twice_a_cos) * p / ((s + twice_a_cos) * (p + p_cross)));
}

INLINE float schlick_weight(float cosine)
{
    float x = saturate1(1 - cosine);
    return square(x * x) * x;
}

#endif
