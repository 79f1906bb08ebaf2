// A BSDF: a sum of lobes, or two lobes stacked, and maybe a body under them. Directions are in the lobes' frame.
#ifndef KERNELS_SHADE_BSDF_H
#define KERNELS_SHADE_BSDF_H

#include "shade/body.h"
#include "shade/lobes.h"
#include "shade/stack.h"
#include "shade/turned_lobes.h"

#if defined(FEATURE_PRINCIPLED) || defined(FEATURE_SHADERS) || defined(FEATURE_LEGACY)
enum { MAX_LOBES = 6 };
#else
enum { MAX_LOBES = 2 };
#endif

typedef struct {
    Lobe lobes[MAX_LOBES];
    uint count;
    float chance_sum;
    bool is_rough, transmits; // whether sampling a light can help, and from behind too
#ifdef FEATURE_STACKS
    bool is_stack;
    Stack stack;
#endif
#ifdef FEATURE_SUBSURFACE
    Body body; // its chance is the last part of the sum
#endif
} Bsdf;

typedef struct {
    float3 wi, weight;
    float pdf; // 0 for a smooth bounce
    float eta;
    float roughness;
    uint ray_kind; // 0 if the sample is lost
} Bounce;

INLINE void clear_bsdf(Bsdf *bsdf)
{
    bsdf->count = 0;
    bsdf->chance_sum = 0;
    bsdf->is_rough = bsdf->transmits = false;
#ifdef FEATURE_STACKS
    bsdf->is_stack = false;
#endif
#ifdef FEATURE_SUBSURFACE
    bsdf->body.chance = 0;
#endif
}

#ifdef FEATURE_SUBSURFACE

INLINE bool has_body(const Bsdf *bsdf) { return bsdf->body.chance > 0; }

// Once for a BSDF. Even a black body lets light through where it is thin.
INLINE void add_body(Bsdf *bsdf, float3 weight, float3 colour, float3 extinction, float boundary)
{
    bsdf->body = (Body){weight, colour, extinction, average(weight * (0.25F + 0.75F * colour)), boundary};
    bsdf->chance_sum += bsdf->body.chance;
}

// `u` is the number with which sample_bsdf would pick a lobe.
INLINE bool picks_body(const Bsdf *bsdf, float u)
{
    return has_body(bsdf) && u * bsdf->chance_sum >= bsdf->chance_sum - bsdf->body.chance;
}

#else

INLINE bool has_body(const Bsdf *bsdf) { return (void)bsdf, false; }

#endif

// Field by field, which leaves out the basis and spares a CPU a copy through memory.
INLINE void set_lobe(Lobe *to, Lobe from)
{
    to->weight = from.weight;
    to->first = from.first;
    to->second = from.second;
    to->alpha = from.alpha;
    to->eta = from.eta;
    to->chance = from.chance;
    to->coat = from.coat;
    to->kind = from.kind;
#ifdef FEATURE_SHADERS
    to->is_turned = false;
#endif
}

// Takes in the lobe that lies after the BSDF's last.
INLINE void count_lobe(Bsdf *bsdf, const Lobe *lobe)
{
    if (!(lobe->chance > 0))
        return;
    ++bsdf->count;
    bsdf->chance_sum += lobe->chance;
    bsdf->is_rough |= !lobe_is_smooth(lobe);
    bsdf->transmits |= !lobe_is_smooth(lobe) && (lobe_transmits(lobe) || turned_lobe_transmits(lobe));
}

INLINE void add_lobe(Bsdf *bsdf, Lobe lobe)
{
    set_lobe(bsdf->lobes + bsdf->count, lobe);
    count_lobe(bsdf, bsdf->lobes + bsdf->count);
}

INLINE Response sum_lobes(const Bsdf *bsdf, float3 wo, float3 wi)
{
    Response sum = {0};
    for (uint k = 0; k < bsdf->count; ++k) {
        Response response = evaluate_any_lobe(bsdf->lobes + k, wo, wi);
        sum.value += response.value;
        sum.pdf += response.pdf * bsdf->lobes[k].chance;
    }
    sum.pdf *= 1 / bsdf->chance_sum;
    return sum;
}

// The commonest case, which deserves ways of its own.
INLINE bool is_plain_diffuse(const Bsdf *bsdf)
{
    return bsdf->count == 1 && bsdf->lobes[0].kind == LOBE_DIFFUSE && !lobe_is_turned(bsdf->lobes) && !has_body(bsdf);
}

// `walk_seed` decides a stack's random walk.
INLINE Response evaluate_bsdf(const Bsdf *bsdf, float3 wo, float3 wi, uint walk_seed)
{
#ifdef FEATURE_STACKS
    if (bsdf->is_stack)
        return (Response){estimate_stack(&bsdf->stack, wo, wi, walk_seed), approximate_stack_pdf(&bsdf->stack, wo, wi)};
#endif
    (void)walk_seed;
    float cosine = max1(wi.z, 0.0F) * INVERSE_PI;
    return is_plain_diffuse(bsdf) ? (Response){bsdf->lobes[0].weight * cosine, cosine} : sum_lobes(bsdf, wo, wi);
}

INLINE Bounce sample_bsdf(const Bsdf *bsdf, float3 wo, float3 u, uint walk_seed)
{
#ifdef FEATURE_STACKS
    if (bsdf->is_stack) {
        bool is_smooth = false;
        LobeSample sample = sample_stack(&bsdf->stack, wo, u, walk_seed, &is_smooth);
        float pdf = is_smooth || !sample.ray_kind ? 0 : approximate_stack_pdf(&bsdf->stack, wo, sample.wi);
        return (Bounce){sample.wi, sample.weight, pdf, 1, is_smooth ? 0 : bsdf->stack.top.alpha.x, sample.ray_kind};
    }
#endif
    (void)walk_seed;
    if (bsdf->count == 0)
        return (Bounce){0};
    const Lobe *lobe = bsdf->lobes;
    if (is_plain_diffuse(bsdf)) { // value and pdf cancel
        float3 wi = sample_cosine(u.xy);
        return (Bounce){wi, lobe->weight, wi.z * INVERSE_PI, 1, 1, RAY_DIFFUSE};
    }
    float pick = u.z * bsdf->chance_sum;
    for (uint k = 1; k < bsdf->count && pick >= lobe->chance; ++k)
        pick -= (lobe++)->chance;
    LobeSample sample = sample_any_lobe(lobe, wo, (float3)(u.xy, min1(pick / lobe->chance, ALMOST_ONE)));
    if (lobe_is_smooth(lobe))
        return (Bounce){sample.wi,      sample.weight * (bsdf->chance_sum / lobe->chance), 0, sample.eta, 0,
                        sample.ray_kind};
    Response response = sum_lobes(bsdf, wo, sample.wi);
    return (Bounce){sample.wi,
                    response.value / response.pdf,
                    response.pdf,
                    sample.eta,
                    lobe->kind >= LOBE_CONDUCTOR ? lobe->alpha.x : 1,
                    response.pdf > 0 ? sample.ray_kind : 0};
}

#endif
