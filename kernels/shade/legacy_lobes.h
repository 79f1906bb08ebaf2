// The lobes that only pbrt-v3's materials have.
#ifndef KERNELS_SHADE_LEGACY_LOBES_H
#define KERNELS_SHADE_LEGACY_LOBES_H

#include "shade/lobes.h"

#ifdef FEATURE_LEGACY

INLINE bool lobe_is_legacy(const Lobe *lobe)
{
    return (lobe->kind >= LOBE_GROOVES && lobe->kind <= LOBE_BURLEY) || lobe->kind == LOBE_SUBSTRATE_GLOSS ||
           lobe->kind == LOBE_CLEARCOAT;
}

// Oren and Nayar's, over Lambert's value. `terms` are their A and B.
INLINE float groove_factor(float2 terms, float3 wo, float3 wi)
{
    return terms.x + terms.y * max1(wo.x * wi.x + wo.y * wi.y, 0.0F) / max1(wo.z, wi.z);
}

// Ashikhmin and Shirley's diffuse term has this for each direction.
INLINE float substrate_factor(float cosine) { return 1 - schlick_weight(0.5F * cosine); }

// Burley's diffuse reflection over Lambert's value. `numbers` has the weights of the plain and of the flattened term,
// then the roughness, which also throws light back.
INLINE float burley_factor(float3 numbers, float cos_out, float cos_in, float cos_half)
{
    float out = schlick_weight(cos_out), in = schlick_weight(cos_in), grazing = numbers.z * cos_half * cos_half;
    float flattened = lerp1(1, grazing, out) * lerp1(1, grazing, in) * (1 / (cos_out + cos_in) - 0.5F) + 0.5F;
    return numbers.x * (1 - 0.5F * out) * (1 - 0.5F * in) + numbers.y * 1.25F * flattened +
           2 * grazing * (out + in + out * in * (2 * grazing - 1));
}

// Berry's distribution, whose tail is longer than GGX's.
INLINE float clearcoat_density(float alpha, float3 h)
{
    return (alpha * alpha - 1) / (2 * PI * M_LN2_F * binary_log(alpha) * (h.x * h.x + h.y * h.y + square(alpha * h.z)));
}

INLINE LobeSample sample_clearcoat(float alpha, float3 wo, float2 u)
{
    float squared = alpha * alpha, sin_squared = saturate1((raise_to(squared, u.x) - squared) / (1 - squared));
    float3 h = (float3)(circle_point(u.y) * root(sin_squared), root(1 - sin_squared));
    float3 wi = 2 * dot3(wo, h) * h - wo;
    return (LobeSample){wi, 0, 1, wi.z > 0 ? RAY_GLOSSY : 0};
}

INLINE Response evaluate_legacy(const Lobe *lobe, float3 wo, float3 wi)
{
    if (!(wi.z > 0))
        return (Response){0};
    float3 h = unit(wo + wi), fresnel = lerp3(lobe->first, lobe->second, schlick_weight(dot3(wo, h)));
    float cos_half = dot3(wo, h), lambert = wi.z * INVERSE_PI;
    if (lobe->kind == LOBE_GROOVES)
        return (Response){lobe->weight * (lambert * groove_factor(lobe->first.xy, wo, wi)), lambert};
    if (lobe->kind == LOBE_SUBSTRATE_BASE)
        return (Response){lobe->weight * (lambert * (28.0F / 23) * substrate_factor(wo.z) * substrate_factor(wi.z)),
                          lambert};
    if (lobe->kind == LOBE_BURLEY)
        return (Response){lobe->weight * (lambert * burley_factor(lobe->first, wo.z, wi.z, cos_half)) +
                              lobe->second * (schlick_weight(cos_half) * wi.z),
                          lambert};
    if (lobe->kind == LOBE_SUBSTRATE_GLOSS) {
        float density = ggx_density(lobe->alpha, h);
        return (Response){lobe->weight * fresnel * (density * wi.z / (4 * cos_half * max1(wo.z, wi.z))),
                          density * ggx_visibility(lobe->alpha, wo, wi).y};
    }
    float density = clearcoat_density(lobe->alpha.x, h);
    float masking = (wo.z + ggx_stretch(0.25F, wo)) * (wi.z + ggx_stretch(0.25F, wi));
    return (Response){lobe->weight * fresnel * (density * wi.z / (4 * masking)), density * h.z / (4 * cos_half)};
}

#endif

#endif
