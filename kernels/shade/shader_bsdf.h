// Makes a BSDF from the lobes that a surface shader left in its frame.
#ifndef KERNELS_SHADE_SHADER_BSDF_H
#define KERNELS_SHADE_SHADER_BSDF_H

#include "shade/bsdf.h"
#include "shade/shading_frame.h"
#include "vex/level.h"

#ifdef FEATURE_SHADERS

typedef struct {
    Level frame;
    uint count;
    global const Affine *to_render; // from the space that shaders work in
    float3 wo, viewer_side, normal; // in render space; the last is the surface's own, on the viewer's side
    bool is_behind;
#ifdef FEATURE_HAIR
    float4 across; // dpdv, and v
#endif
} ShaderLobes;

INLINE float4 lobe_field(ShaderLobes given, uint k, uint field) { return *lobe_field_at(given.frame, k, field); }

INLINE float3 lobe_weight(ShaderLobes given, uint k)
{
    return max3(lobe_field(given, k, LOBE_WEIGHT).xyz, (float3)(0.0F));
}

INLINE bool kind_has_normal(uint kind) { return kind != LOBE_AIMED && kind < LOBE_PHASE; }

// Zero stands for the surface's own.
INLINE float3 facing_normal(ShaderLobes given, float3 normal)
{
    if (length_squared(normal) == 0)
        return turned_to_viewer(given.normal, 0, given.wo);
    normal = unit_or(transform_vector(given.to_render, normal), given.normal);
    return turned_to_viewer(times_sign3(normal, dot3(normal, given.viewer_side)), given.normal, given.wo);
}

// Whether all its lobes have one normal, which is then `shared`.
INLINE bool find_shared_normal(ShaderLobes given, float3 *shared)
{
    bool has_any = false;
    *shared = 0;
    for (uint k = 0; k < given.count; ++k) {
        float4 normal = lobe_field(given, k, LOBE_NORMAL);
        if (given.count > 1 && !(largest(lobe_weight(given, k)) > 0 && kind_has_normal((int)normal.w)))
            continue;
        if (has_any && largest(abs3(normal.xyz - *shared)) != 0) {
            *shared = 0;
            return false;
        }
        has_any = true;
        *shared = normal.xyz;
    }
    return true;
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

#ifdef FEATURE_HAIR

// The fields are as new_hair_lobe leaves them.
INLINE void shape_hair(ShaderLobes given, uint k, Basis frame, Lobe *lobe)
{
    float4 shape = lobe_field(given, k, LOBE_SHAPE), second = lobe_field(given, k, LOBE_SECOND);
    Fibre fibre = {lobe_field(given, k, LOBE_FIRST).xyz, shape.xyz, second.xyz, clamp1(shape.w, -1, 1) / 4, second.w};
    float3 tangent = unit_or(transform_vector(given.to_render, lobe_field(given, k, LOBE_AXIS).xyz), frame.x);
    // A surface that has no v is taken for the fibre's middle.
    make_hair_lobe(lobe, fibre, to_basis(frame, given.wo), to_basis(frame, tangent), to_basis(frame, given.across.xyz),
                   length_squared(given.across.xyz) > 0 ? given.across.w : 0.5F);
}

#endif

#ifdef FEATURE_SUBSURFACE

// Colours walk through media of their own, so each takes one of the shader's bodies, by its share of the light.
// The fields are as new_body leaves them.
INLINE void add_shader_bodies(ShaderLobes given, float u, Bsdf *bsdf)
{
    float3 sum = 0, colour = 0, path = 1, pick = u;
    for (uint k = 0; k < given.count; ++k) {
        float3 weight = lobe_weight(given, k);
        if (!(largest(weight) > 0) || (int)lobe_field(given, k, LOBE_NORMAL).w != LOBE_BODY)
            continue;
        sum += weight;
        float3 share = weight > 0 ? weight / sum : 0;
        int3 takes = pick < share;
        colour = takes ? saturate3(lobe_field(given, k, LOBE_FIRST).xyz) : colour;
        path = takes ? lobe_field(given, k, LOBE_SECOND).xyz : path;
        pick = min3(takes ? pick / share : (pick - share) / (1 - share), (float3)(ALMOST_ONE));
    }
    if (largest(sum) > 0)
        add_body(bsdf, sum, colour, extinction_of_path(path), 0);
}

#endif

// Makes room in a full BSDF: one of its last two lobes stands for both, by chance.
OUTLINE void merge_last_lobes(Bsdf *bsdf, float u)
{
    Lobe *last = bsdf->lobes + --bsdf->count, *kept = last - 1;
    float both = kept->chance + last->chance;
    if (u * both < last->chance)
        *kept = *last;
    kept->weight *= both / kept->chance;
    kept->chance = both;
}

// Returns the BSDF's frame.
INLINE Basis make_shader_bsdf(ShaderLobes given, uint random, Bsdf *bsdf)
{
    float3 shared;
    bool is_shared = find_shared_normal(given, &shared);
    Basis frame = basis_around(facing_normal(given, shared));
    clear_bsdf(bsdf);
#ifdef FEATURE_SUBSURFACE
    add_shader_bodies(given, next_random(&random), bsdf);
#endif
    for (uint k = 0; k < given.count; ++k) {
        float3 weight = lobe_weight(given, k);
        if (!(largest(weight) > 0))
            continue;
        uint kind = (int)lobe_field(given, k, LOBE_NORMAL).w;
#ifdef FEATURE_SUBSURFACE
        if (kind == LOBE_BODY)
            continue;
#endif
        kind = kind == LOBE_OREN_NAYAR && !(lobe_field(given, k, LOBE_SHAPE).x > 0) ? LOBE_DIFFUSE : kind;
        if (bsdf->count == MAX_LOBES)
            merge_last_lobes(bsdf, next_random(&random));
        Lobe *lobe = bsdf->lobes + bsdf->count;
        if (kind >= LOBE_CONDUCTOR && kind <= LOBE_DIELECTRIC)
            set_lobe(lobe, shader_facets(given, k, kind, weight, dot3(frame.z, given.wo)));
        else
            set_lobe(lobe, plain_lobe(kind, weight));
#ifdef FEATURE_HAIR
        if (kind == LOBE_HAIR) {
            shape_hair(given, k, frame, lobe);
            count_lobe(bsdf, lobe);
            continue;
        }
#endif
        if (!is_shared || kind >= LOBE_AIMED || lobe->alpha.x != lobe->alpha.y) {
            ShaderLobes lobes = given; // copies, so that the usual way keeps these in registers
            Basis whole = frame;
            turn_lobe(&lobes, k, &whole, lobe);
        }
        count_lobe(bsdf, lobe);
    }
    return frame;
}

#endif

#endif
