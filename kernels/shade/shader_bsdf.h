// Makes a BSDF from the lobes that a surface shader left in its frame.
#ifndef KERNELS_SHADE_SHADER_BSDF_H
#define KERNELS_SHADE_SHADER_BSDF_H

#include "shade/bsdf.h"
#include "shade/shading_frame.h"
#include "vex/level.h"

#ifdef FEATURE_SHADERS

typedef struct {
    Level lobes;
    uint count;
    global const Affine *to_render; // from the space that shaders work in
    float3 wo, viewer_side, normal; // in render space; the last is the surface's own, on the viewer's side
    bool is_behind;
} ShaderLobes;

INLINE float4 lobe_field(ShaderLobes given, uint k, uint field)
{
    return *field_at(given.lobes, k * LOBE_FIELDS + field);
}

INLINE float3 lobe_weight(ShaderLobes given, uint k)
{
    return max3(lobe_field(given, k, LOBE_WEIGHT).xyz, (float3)(0.0F));
}

INLINE bool kind_has_normal(uint kind) { return kind != LOBE_AIMED && kind < LOBE_PHASE; }

INLINE float3 facing_normal(ShaderLobes given, float3 normal)
{
    normal = unit_or(transform_vector(given.to_render, normal), given.normal);
    return turned_to_viewer(times_sign3(normal, dot3(normal, given.viewer_side)), given.wo);
}

// The normal that all its lobes share, or else zero.
INLINE float3 shared_normal(ShaderLobes given)
{
    float3 shared = 0;
    bool has_any = false, agree = true;
    for (uint k = 0; k < given.count; ++k) {
        float4 normal = lobe_field(given, k, LOBE_NORMAL);
        if (!(largest(lobe_weight(given, k)) > 0 && kind_has_normal((int)normal.w)))
            continue;
        agree &= !has_any || largest(abs3(normal.xyz - shared)) == 0;
        has_any = true;
        shared = normal.xyz;
    }
    return keep_if(shared, agree);
}

INLINE Lobe shader_facets(ShaderLobes given, uint k, uint kind, float3 weight, float cos_view)
{
    float3 shape = min3(max3(lobe_field(given, k, LOBE_SHAPE).xyz, (float3)(0.0F)), (float3)(100.0F));
    float3 first = max3(lobe_field(given, k, LOBE_FIRST).xyz, (float3)(0.0F));
    float3 second = max3(lobe_field(given, k, LOBE_SECOND).xyz, (float3)(0.0F));
    if (kind != LOBE_DIELECTRIC) {
        Lobe lobe = facet_lobe(kind, weight, shape.xy, first, second);
        lobe.chance *= kind == LOBE_SCHLICK ? 0.02F + average(lerp3(first, second, schlick_weight(cos_view))) : 1;
        return lobe;
    }
    float eta = max1(shape.z, 0.01F);
    Lobe lobe = dielectric_lobe(weight, shape.xy, given.is_behind ? 1 / eta : eta, first, second);
    lobe.chance *= lerp1(average(second), average(first), 0.02F + 0.96F * fresnel_dielectric(cos_view, lobe.eta));
    return lobe;
}

// Puts a lobe's numbers in range. One that is narrower than floats can tell becomes a single direction.
INLINE void shape_lobe(Lobe *lobe, float2 shape)
{
    float2 positive = MAX(shape, 0.0F);
    lobe->alpha = 1;
    lobe->second.xy = MIN(positive, 1e5F);
    if (lobe->kind == LOBE_OREN_NAYAR) {
        lobe->second.x = saturate1(shape.x);
    } else if (lobe->kind == LOBE_PHASE) {
        lobe->second.x = clamp1(shape.x, -0.999F, 0.999F);
    } else if (lobe->kind == LOBE_CONE) {
        lobe->second.x = 2 * square(circle_point(min1(positive.x, PI) * (0.25F * INVERSE_PI)).y);
        lobe->alpha = min1(positive.x, 0.99F);
    } else if (lobe->kind != LOBE_WIRE_DIFFUSE) {
        lobe->alpha = root(1.9F / (lobe->second.x + 2));
        lobe->second.x = lobe->kind == LOBE_WIRE_BLINN ? 2 * lobe->alpha.x : lobe->second.x;
    }
    if (lobe->kind == LOBE_AIMED || (lobe->kind == LOBE_CONE && positive.x < 1e-3F) ||
        (lobe->kind == LOBE_PHONG && shape.x > 1e5F)) {
        lobe->kind = LOBE_AIMED;
        lobe->alpha = 0;
    }
}

// `frame` is the BSDF's.
OUTLINE void turn_lobe(const ShaderLobes *lobes, uint k, const Basis *frame, Lobe *lobe)
{
    ShaderLobes given = *lobes;
    float3 normal = to_basis(*frame, facing_normal(given, lobe_field(given, k, LOBE_NORMAL).xyz)), axis = 0;
    if (lobe->kind >= LOBE_CONDUCTOR)
        axis = to_basis(*frame, transform_vector(given.to_render, lobe_field(given, k, LOBE_AXIS).xyz));
    bool is_around_axis = lobe->kind == LOBE_AIMED || lobe->kind >= LOBE_PHONG;
    if (lobe->kind >= LOBE_AIMED)
        shape_lobe(lobe, lobe_field(given, k, LOBE_SHAPE).xy);
    lobe->is_turned = true;
    lobe->basis = is_around_axis ? basis_around(unit_or(axis, normal)) : basis_along(normal, axis);
    if (lobe_is_aimed(lobe))
        lobe->first = times_sign3(normal, dot3(normal, lobe->basis.z));
}

// When the BSDF is full, one of two lobes stands for both, by chance.
INLINE void add_or_merge_lobe(Bsdf *bsdf, Lobe lobe, uint *random)
{
    if (bsdf->count == MAX_LOBES && lobe.chance > 0) {
        Lobe last = bsdf->lobes[--bsdf->count];
        float both = last.chance + lobe.chance;
        bsdf->chance_sum -= last.chance;
        if (next_random(random) * both < last.chance)
            lobe = last;
        lobe.weight *= both / lobe.chance;
        lobe.chance = both;
    }
    add_lobe(bsdf, lobe);
}

// Returns the BSDF's frame.
INLINE Basis make_shader_bsdf(ShaderLobes given, uint random, Bsdf *bsdf)
{
    float3 shared = shared_normal(given);
    bool is_shared = largest(abs3(shared)) > 0;
    Basis frame = basis_around(facing_normal(given, shared));
    clear_bsdf(bsdf);
    for (uint k = 0; k < given.count; ++k) {
        float3 weight = lobe_weight(given, k);
        if (!(largest(weight) > 0))
            continue;
        uint kind = (int)lobe_field(given, k, LOBE_NORMAL).w;
        kind = kind == LOBE_OREN_NAYAR && !(lobe_field(given, k, LOBE_SHAPE).x > 0) ? LOBE_DIFFUSE : kind;
        Lobe lobe = kind >= LOBE_CONDUCTOR && kind <= LOBE_DIELECTRIC
                        ? shader_facets(given, k, kind, weight, dot3(frame.z, given.wo))
                        : plain_lobe(kind, weight);
        if (!is_shared || kind >= LOBE_AIMED || lobe.alpha.x != lobe.alpha.y) {
            ShaderLobes lobes = given; // copies, so that the usual way keeps these in registers
            Basis whole = frame;
            Lobe turned = lobe;
            turn_lobe(&lobes, k, &whole, &turned);
            lobe = turned;
        }
        add_or_merge_lobe(bsdf, lobe, &random);
    }
    return frame;
}

#endif

#endif
