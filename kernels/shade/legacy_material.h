// Makes the BSDFs of those of pbrt-v3's materials that pbrt-v4's cannot stand in for.
#ifndef KERNELS_SHADE_LEGACY_MATERIAL_H
#define KERNELS_SHADE_LEGACY_MATERIAL_H

#include "shade/material.h"
#include "shared/legacy.h"

#ifdef FEATURE_LEGACY

// pbrt-v3 lets a weight exceed 1.
INLINE float3 weight_input(MaterialView view, uint input) { return max3(colour_input(view, input), (float3)(0.0F)); }

INLINE float eta_input(MaterialView view)
{
    float eta = clamp1(colour_input(view, INPUT_ETA).x, 0.01F, 100);
    return view.is_behind ? 1 / eta : eta;
}

// Picked by about as much as it scatters. A rough one's facets reflect more than its plane does.
INLINE void add_boundary(MaterialView view, Bsdf *bsdf, float2 alpha, float eta, float3 reflected, float3 transmitted)
{
    Lobe lobe = dielectric_lobe(1, alpha, eta, reflected, transmitted);
    float fresnel = fresnel_dielectric(view.cos_view, eta);
    lobe.chance =
        lerp1(average(transmitted), average(reflected), lobe_is_smooth(&lobe) ? fresnel : 0.1F + 0.8F * fresnel);
    add_lobe(bsdf, lobe);
}

INLINE Lobe matte_lobe(float3 colour, float degrees)
{
    float variance = square(clamp1(degrees, 0, 90) * (PI / 180));
    Lobe lobe = plain_lobe(variance > 0 ? LOBE_GROOVES : LOBE_DIFFUSE, colour);
    lobe.first.xy = (float2)(1 - 0.5F * variance / (variance + 0.33F), 0.45F * variance / (variance + 0.09F));
    return lobe;
}

// The materials matte, plastic, mirror, glass, uber and translucent.
INLINE void make_sum_of_lobes(MaterialView view, Bsdf *bsdf)
{
    float eta = eta_input(view);
    add_lobe(bsdf, matte_lobe(weight_input(view, INPUT_COLOUR), colour_input(view, INPUT_GROOVE_ANGLE).x));
    add_lobe(bsdf, plain_lobe(LOBE_TRANSLUCENT, weight_input(view, INPUT_TRANSMITTANCE)));
    add_boundary(view, bsdf, alpha_input(view, INPUT_ROUGHNESS_U), eta, weight_input(view, INPUT_ROUGH_REFLECTION),
                 weight_input(view, INPUT_ROUGH_TRANSMISSION));
    add_boundary(view, bsdf, 0, eta, weight_input(view, INPUT_SMOOTH_REFLECTION),
                 weight_input(view, INPUT_SMOOTH_TRANSMISSION));
    add_lobe(bsdf, facet_lobe(LOBE_SCHLICK, weight_input(view, INPUT_MIRROR), 0, 1, 1));
    add_lobe(bsdf, plain_lobe(LOBE_STRAIGHT, weight_input(view, INPUT_STRAIGHT)));
}

INLINE void add_schlick(MaterialView view, Bsdf *bsdf, uint kind, float weight, float2 alpha, float3 f0)
{
    Lobe lobe = facet_lobe(kind, weight, MAX(alpha, SMOOTH_ALPHA), f0, 1);
    lobe.chance *= 0.05F + average(lerp3(f0, 1, schlick_weight(view.cos_view)));
    add_lobe(bsdf, lobe);
}

INLINE void make_substrate(MaterialView view, Bsdf *bsdf)
{
    float3 diffuse = weight_input(view, INPUT_COLOUR), specular = albedo_input(view, INPUT_ROUGH_REFLECTION);
    add_lobe(bsdf, plain_lobe(LOBE_SUBSTRATE_BASE, diffuse * (1 - specular)));
    add_schlick(view, bsdf, LOBE_SUBSTRATE_GLOSS, largest(diffuse + specular) > 0 ? 1 : 0,
                alpha_input(view, INPUT_ROUGHNESS_U), specular);
}

// Returns whether the diffuse part goes under the surface. pbrt-v3's profile fades over a fifth of the scatter
// distance; Christensen and Burley's fit gives the mean free path that does so.
INLINE bool add_disney_body(MaterialView view, Bsdf *bsdf, float weight, float3 colour)
{
#ifdef FEATURE_SUBSURFACE
    float3 distance = weight_input(view, INPUT_MEAN_FREE_PATH), gap = abs3(saturate3(colour) - 0.8F);
    if (largest(distance) > 0 && weight > 0) {
        add_body(bsdf, weight * (1 - fresnel_dielectric(view.cos_view, eta_input(view))), saturate3(colour),
                 extinction_of_path(0.2F * distance * (1.85F - saturate3(colour) + 7 * gap * gap * gap)), 0);
        return true;
    }
#endif
    (void)view, (void)bsdf, (void)weight, (void)colour;
    return false;
}

INLINE void make_disney(MaterialView view, Bsdf *bsdf)
{
    bool is_thin = view.material->flags & MATERIAL_IS_THIN;
    float3 colour = weight_input(view, INPUT_COLOUR);
    float luminance = dot3(colour, (float3)(0.212671F, 0.71516F, 0.072169F)), eta = eta_input(view);
    float3 hue = luminance > 0 ? colour / luminance : 1;
    float metal = unit_input(view, INPUT_METALLIC), glass = unit_input(view, INPUT_TRANSMITTANCE);
    float diffuse = (1 - metal) * (1 - glass), roughness = unit_input(view, INPUT_ROUGHNESS_U);

    float through = saturate1(0.5F * colour_input(view, INPUT_DIFFUSE_TRANSMISSION).x);
    float flatness = unit_input(view, INPUT_FLATNESS);
    float left = add_disney_body(view, bsdf, diffuse, colour) ? 0 : 1 - through;
    Lobe base = plain_lobe(LOBE_BURLEY, diffuse * colour);
    base.first = (float3)(left * (1 - flatness), left * flatness, roughness);
    base.second = diffuse * weight_input(view, INPUT_SHEEN).x * lerp3(1, hue, unit_input(view, INPUT_SHEEN_TINT));
    base.chance = base.chance * max1(left, 0.1F) + 0.1F * average(base.second);
    add_lobe(bsdf, base);
    add_lobe(bsdf, plain_lobe(LOBE_TRANSLUCENT, through * colour));

    float aspect = root(1 - 0.9F * unit_input(view, INPUT_ANISOTROPY));
    float2 alpha = square(roughness) * (float2)(1 / aspect, aspect);
    float3 tinted = fresnel_dielectric(1, eta) * lerp3(1, hue, unit_input(view, INPUT_SPECULAR_TINT));
    add_schlick(view, bsdf, LOBE_SCHLICK, metal, alpha, lerp3(tinted, colour, metal));
    add_boundary(view, bsdf, alpha, eta, 1 - metal, 0);
    float thinning = is_thin ? square(0.65F * (view.is_behind ? 1 / eta : eta) - 0.35F) : 1;
    add_boundary(view, bsdf, alpha * thinning, eta, 0, glass * root3(colour));
    add_schlick(view, bsdf, LOBE_CLEARCOAT, weight_input(view, INPUT_COAT).x,
                lerp1(0.1F, 0.001F, unit_input(view, INPUT_COAT_GLOSS)), 0.04F);
}

INLINE void make_legacy(MaterialView view, Bsdf *bsdf)
{
    clear_bsdf(bsdf);
    if (view.material->flags & MATERIAL_IS_DISNEY)
        make_disney(view, bsdf);
    else if (view.material->flags & MATERIAL_IS_SUBSTRATE)
        make_substrate(view, bsdf);
    else
        make_sum_of_lobes(view, bsdf);
}

// `tint` is what the mixes above the material give it.
INLINE void tint_bsdf(MaterialView view, float3 tint, Bsdf *bsdf)
{
    bool has_own = view.material->flags & MATERIAL_IS_TINTED;
    float3 reflected = has_own ? tint * weight_input(view, INPUT_ROUGH_REFLECTION) : tint;
    for (uint k = 0; k < bsdf->count; ++k)
        bsdf->lobes[k].weight *= reflected;
#ifdef FEATURE_SUBSURFACE
    if (has_body(bsdf))
        bsdf->body.weight *= has_own ? tint * weight_input(view, INPUT_ROUGH_TRANSMISSION) : tint;
#endif
}

#endif

// For all kinds but hair, of either version.
INLINE void make_any_bsdf(MaterialView view, Bsdf *bsdf)
{
#ifdef FEATURE_LEGACY
    if (view.material->kind == MATERIAL_LEGACY)
        make_legacy(view, bsdf);
    else
#endif
        make_bsdf(view, bsdf);
}

#endif
