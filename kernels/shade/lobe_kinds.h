// What the passes want to know of a BSDF: which kinds of lobe its light comes from, and its colour.
#ifndef KERNELS_SHADE_LOBE_KINDS_H
#define KERNELS_SHADE_LOBE_KINDS_H

#include "film/ledger.h"
#include "shade/bsdf.h"
#include "shared/materials.h"

INLINE bool lobe_is_glossy(const Lobe *lobe)
{
    return lobe->kind >= LOBE_CONDUCTOR && lobe->kind != LOBE_OREN_NAYAR && lobe->kind != LOBE_WIRE_DIFFUSE &&
           lobe->kind != LOBE_PHASE;
}

// Whether it shows a picture, which would smear if neighbouring samples shared it.
INLINE bool is_sharp(const Bsdf *bsdf)
{
#ifdef FEATURE_STACKS
    if (bsdf->is_stack)
        return bsdf->stack.top.alpha.x < SHARP_ALPHA;
#endif
    bool found = false;
    for (const Lobe *lobe = bsdf->lobes; lobe < bsdf->lobes + bsdf->count; ++lobe)
        found |= lobe_is_glossy(lobe) && lobe->kind <= LOBE_CONE && min1(lobe->alpha.x, lobe->alpha.y) < SHARP_ALPHA;
    return found;
}

// `value` is the BSDF's toward `wi`, or 0 if that is not known. What passes through is transmission, whatever its lobe.
OUTLINE float4 split_by_lobes(const Bsdf *bsdf, float3 wo, float3 wi, float3 value)
{
#ifdef FEATURE_STACKS
    if (bsdf->is_stack) {
        float3 coat = evaluate_lone_lobe(&bsdf->stack.top, wo, wi).value;
        return lobe_split(lobe_is_glossy(&bsdf->stack.base) ? 1 : value > coat ? coat / value : 1, SCATTER_DIFFUSE);
    }
#endif
#ifdef FEATURE_SUBSURFACE
    if (bsdf->count == 1 && bsdf->lobes[0].kind == LOBE_EXIT)
        return lobe_split(0, SCATTER_SUBSURFACE);
#endif
    uint glossy_count = 0, phase_count = 0;
    for (const Lobe *lobe = bsdf->lobes; lobe < bsdf->lobes + bsdf->count; ++lobe) {
        glossy_count += lobe_is_glossy(lobe);
        phase_count += lobe->kind == LOBE_PHASE;
    }
    if (phase_count == bsdf->count || wi.z < 0)
        return lobe_split(0, phase_count == bsdf->count ? SCATTER_VOLUME : SCATTER_TRANSMISSION);
    if (glossy_count == 0 || glossy_count == bsdf->count)
        return lobe_split(glossy_count ? 1.0F : 0.0F, SCATTER_DIFFUSE);
    // Whichever are not glossy are cheap.
    float3 matte = 0;
    for (const Lobe *lobe = bsdf->lobes; lobe < bsdf->lobes + bsdf->count; ++lobe)
        matte += lobe_is_glossy(lobe) ? 0 : evaluate_any_lobe(lobe, wo, wi).value;
    return lobe_split(value > matte ? 1 - matte / value : 0, SCATTER_DIFFUSE);
}

INLINE float3 lobe_colour(const Lobe *lobe, float cosine)
{
    if (lobe->kind == LOBE_UNDER_COAT)
        return lobe->weight * albedo_at(lobe->coat, 2.0F / 3).y;
    if (lobe->kind == LOBE_SHEEN)
        return lobe->weight * (lobe->chance / average(lobe->weight));
#ifdef FEATURE_HAIR
    if (lobe->kind == LOBE_HAIR)
        return lobe->weight * (float3)(sum4(lobe->hair.red), sum4(lobe->hair.green), sum4(lobe->hair.blue));
#endif
    if (lobe->kind < LOBE_CONDUCTOR || lobe->kind > LOBE_DIELECTRIC)
        return lobe->weight;
    float3 passed = lobe->kind == LOBE_DIELECTRIC ? facet_transmittance(lobe, cosine) * square(lobe->eta) : 0;
    return lobe->weight * (facet_reflectance(lobe, cosine).xyz + passed);
}

// About its albedo, with no noise.
OUTLINE float3 bsdf_colour(const Bsdf *bsdf, float cosine)
{
#ifdef FEATURE_STACKS
    if (bsdf->is_stack)
        return lerp3(lobe_colour(&bsdf->stack.base, cosine), 1, fresnel_dielectric(cosine, bsdf->stack.top.eta));
#endif
    float3 sum = 0;
#ifdef FEATURE_SUBSURFACE
    sum = has_body(bsdf) ? bsdf->body.weight * bsdf->body.colour : 0;
#endif
    for (const Lobe *lobe = bsdf->lobes; lobe < bsdf->lobes + bsdf->count; ++lobe)
        sum += lobe_colour(lobe, cosine);
    return sum;
}

#endif
