// The lobes that every material is made of. They work in a frame where z is the normal and wo.z > 0.
#ifndef KERNELS_SHADE_LOBES_H
#define KERNELS_SHADE_LOBES_H

#include "base/features.h"
#include "shade/hair.h"
#include "shade/microfacet.h"
#include "shared/geometry.h"
#include "shared/materials.h"

enum {
    LOBE_DIFFUSE,
    LOBE_TRANSLUCENT,
    LOBE_UNDER_COAT, // a diffuse base as it looks through a coating
    LOBE_SHEEN,
    LOBE_EXIT, // from a body
    // Three of pbrt-v3's: see legacy_lobes.h.
    LOBE_GROOVES,
    LOBE_SUBSTRATE_BASE,
    LOBE_BURLEY,
    // GGX, or perfectly smooth when alpha is 0.
    LOBE_CONDUCTOR,
    LOBE_SCHLICK,
    LOBE_SUBSTRATE_GLOSS, // two more of pbrt-v3's, with Schlick's term and never smooth
    LOBE_CLEARCOAT,
    LOBE_DIELECTRIC,
    LOBE_STRAIGHT, // passes without bending
    // Only shaders make these: see turned_lobes.h.
    LOBE_AIMED,
    LOBE_OREN_NAYAR,
    LOBE_ASHIKHMIN,
    LOBE_PHONG,
    LOBE_CONE,
    LOBE_PHASE,
    LOBE_WIRE_DIFFUSE,
    LOBE_WIRE_BLINN,
    LOBE_HAIR, // of shaders and of the built-in material: see hair.h
    LOBE_BODY, // only in a shader's frame: a BSDF keeps it apart from its lobes
};

// A row of an albedo table, or a blend of it and the next.
typedef struct {
    global const AlbedoRow *row;
    float blend;
} AlbedoCurve;

typedef struct {
    float3 weight;
    // Conductor: eta and k. Schlick: f0 and f90. Dielectric: tints of reflection and transmission.
    float3 first, second;
    float2 alpha;
    float eta;
    float chance; // of being sampled, before the BSDF divides by the sum
    AlbedoCurve coat;
    uint kind;
#ifdef FEATURE_SHADERS
    bool is_turned; // it has a basis of its own, in its BSDF's frame
    Basis basis;
#endif
#ifdef FEATURE_HAIR
    Hair hair;
#endif
} Lobe;

typedef struct {
    float3 value; // the BSDF times the cosine of wi
    float pdf;
} Response;

typedef struct {
    float3 wi;
    float3 weight; // of a smooth lobe; a rough one is evaluated instead
    float eta;     // of the boundary that was crossed, else 1
    uint ray_kind; // 0 if the sample is lost
} LobeSample;

INLINE float3 albedo_at(AlbedoCurve curve, float cosine)
{
    float position = root(saturate1(cosine)) * (ALBEDO_COLUMNS - 1);
    int column = min((int)position, ALBEDO_COLUMNS - 2);
    global const float4 *near = curve.row->columns + column;
    float3 albedo = lerp3(near[0].xyz, near[1].xyz, position - (float)column);
    if (curve.blend == 0)
        return albedo;
    near += ALBEDO_COLUMNS;
    return lerp3(albedo, lerp3(near[0].xyz, near[1].xyz, position - (float)column), curve.blend);
}

INLINE Lobe plain_lobe(uint kind, float3 weight)
{
    Lobe lobe = {.weight = weight, .eta = 1, .chance = average(weight), .kind = kind};
    return lobe;
}

// `boundary` is a Body's.
INLINE Lobe exit_lobe(float boundary)
{
    Lobe lobe = plain_lobe(LOBE_EXIT, 1);
    lobe.first = boundary;
    return lobe;
}

INLINE Lobe facet_lobe(uint kind, float3 weight, float2 alpha, float3 first, float3 second)
{
    Lobe lobe = plain_lobe(kind, weight);
    lobe.first = first;
    lobe.second = second;
    if (max1(alpha.x, alpha.y) >= SMOOTH_ALPHA)
        lobe.alpha = (float2)(max1(alpha.x, 1e-4F), max1(alpha.y, 1e-4F));
    return lobe;
}

INLINE Lobe dielectric_lobe(float3 weight, float2 alpha, float eta, float3 reflected, float3 transmitted)
{
    Lobe lobe = facet_lobe(LOBE_DIELECTRIC, weight, eta == 1 ? (float2)(0.0F) : alpha, reflected, transmitted);
    lobe.eta = eta;
    return lobe;
}

// What a rough sheet of glass lets through: a reflection, mirrored to the far side.
INLINE Lobe sheet_lobe(float3 weight, float2 alpha)
{
    Lobe lobe = facet_lobe(LOBE_SCHLICK, weight, alpha, 1, 1);
    lobe.eta = -1;
    return lobe;
}

INLINE bool lobe_is_sheet(const Lobe *lobe) { return HAS_MODELS && lobe->kind == LOBE_SCHLICK && lobe->eta < 0; }

#ifdef FEATURE_HAIR

// Completes a plain lobe of the kind LOBE_HAIR. The arguments are those of see_hair, in the BSDF's frame.
INLINE void make_hair_lobe(Lobe *lobe, Fibre fibre, float3 wo, float3 tangent, float3 dpdv, float v)
{
    see_hair(&lobe->hair, &fibre, wo, tangent, dpdv, v);
    lobe->alpha = clamp1(safe_root(fibre.variances.x), 0.01F, 0.99F);
    lobe->chance *= sum4(lobe->hair.red + lobe->hair.green + lobe->hair.blue) / 3;
}

#endif

INLINE bool lobe_is_smooth(const Lobe *lobe) { return lobe->kind >= LOBE_CONDUCTOR && lobe->alpha.x == 0; }

INLINE bool lobe_transmits(const Lobe *lobe)
{
#ifdef FEATURE_HAIR
    if (lobe->kind == LOBE_HAIR)
        return true;
#endif
    return lobe->kind == LOBE_TRANSLUCENT || lobe_is_sheet(lobe) ||
           (lobe->kind == LOBE_DIELECTRIC && largest(lobe->second) > 0);
}

// What a facet reflects, and in w the chance that sampling reflects there.
INLINE float4 facet_reflectance(const Lobe *lobe, float cosine)
{
    if (lobe->kind == LOBE_CONDUCTOR)
        return (float4)(fresnel_conductor(cosine, lobe->first, lobe->second), 1);
    if (lobe->kind != LOBE_DIELECTRIC)
        return (float4)(lerp3(lobe->first, lobe->second, schlick_weight(cosine)), 1);
    float fresnel = fresnel_dielectric(cosine, lobe->eta);
    float reflected = fresnel * average(lobe->first), transmitted = (1 - fresnel) * average(lobe->second);
    return (float4)(fresnel * lobe->first, transmitted > 0 ? reflected / (reflected + transmitted) : 1);
}

// Radiance is compressed into the denser medium, hence the division by eta squared.
INLINE float3 facet_transmittance(const Lobe *lobe, float cosine)
{
    return lobe->second * ((1 - fresnel_dielectric(cosine, lobe->eta)) / square(lobe->eta));
}

INLINE Response evaluate_facets(const Lobe *lobe, float3 wo, float3 wi)
{
    Response none = {0};
    wi.z = lobe_is_sheet(lobe) ? -wi.z : wi.z;
    bool reflects = wi.z > 0;
    if (!reflects && lobe->kind != LOBE_DIELECTRIC)
        return none;
    float3 h = unit(wo + wi * (reflects ? 1 : lobe->eta));
    h *= times_sign(1.0F, h.z);
    float cos_out = dot3(wo, h), cos_in = dot3(wi, h);
    if (!(cos_out > 0 && cos_in * wi.z > 0))
        return none;
    float2 scale = ggx_density(lobe->alpha, h) * ggx_visibility(lobe->alpha, wo, wi);
    float4 reflectance = facet_reflectance(lobe, cos_out);
    if (reflects)
        return (Response){reflectance.xyz * scale.x, reflectance.w * scale.y};
    scale *= -4 * cos_out * cos_in / square(cos_in + cos_out / lobe->eta);
    return (Response){facet_transmittance(lobe, cos_out) * scale.x, (1 - reflectance.w) * scale.y};
}

// Estevez and Kulla's distribution with Neubelt and Pettineo's visibility, as glTF's sheen allows.
INLINE float sheen_value(float alpha, float3 wo, float3 wi)
{
    float sin_squared = max1(1 - square(unit(wo + wi).z), 1e-12F);
    float density = (2 + 1 / alpha) * exp(log(sin_squared) * 0.5F / alpha) * (0.5F * INVERSE_PI);
    return density * wi.z / (4 * (wi.z + wo.z - wi.z * wo.z));
}

// A smooth lobe has no value and no density.
INLINE Response evaluate_lobe(const Lobe *lobe, float3 wo, float3 wi)
{
    float cosine = max1(lobe->kind == LOBE_TRANSLUCENT ? -wi.z : wi.z, 0.0F) * INVERSE_PI;
    Response response = {cosine, cosine};
    if (lobe->kind >= LOBE_CONDUCTOR) {
        Response none = {0};
        response = lobe_is_smooth(lobe) ? none : evaluate_facets(lobe, wo, wi);
    } else if (lobe->kind == LOBE_UNDER_COAT) {
        response.value *= albedo_at(lobe->coat, wi.z).y;
#ifdef FEATURE_SUBSURFACE
    } else if (lobe->kind == LOBE_EXIT) { // what Schlick's term lets through, over its mean
        response.value *= lerp1(1, (1 - schlick_weight(wi.z)) * (21.0F / 20), lobe->first.x);
#endif
#ifdef FEATURE_PRINCIPLED
    } else if (lobe->kind == LOBE_SHEEN && wi.z > 0) {
        response = (Response){sheen_value(lobe->alpha.x, wo, wi), 0.5F * INVERSE_PI};
#endif
    }
    response.value *= lobe->weight;
    return response;
}

INLINE LobeSample sample_facets(const Lobe *lobe, float3 wo, float3 u)
{
    bool is_smooth = lobe_is_smooth(lobe);
    float3 h = is_smooth ? (float3)(0, 0, 1) : ggx_sample_normal(lobe->alpha, wo, u.xy);
    float cosine = dot3(wo, h);
    float4 reflectance = is_smooth || lobe_transmits(lobe) ? facet_reflectance(lobe, cosine) : (float4)(1.0F);
    if (u.z < reflectance.w) {
        float3 wi = 2 * cosine * h - wo;
        if (lobe_is_sheet(lobe))
            return (LobeSample){(float3)(wi.xy, -wi.z), lobe->weight, 1, wi.z > 0 ? RAY_TRANSMISSION : 0};
        return (LobeSample){wi, lobe->weight * reflectance.xyz / reflectance.w, 1, wi.z > 0 ? RAY_GLOSSY : 0};
    }
    float inverse_eta = 1 / lobe->eta, cos_in = safe_root(1 - (1 - cosine * cosine) * square(inverse_eta));
    float3 wi = (cosine * inverse_eta - cos_in) * h - wo * inverse_eta;
    return (LobeSample){wi, lobe->weight * facet_transmittance(lobe, cosine) / (1 - reflectance.w), lobe->eta,
                        wi.z < 0 ? RAY_TRANSMISSION : 0};
}

// u.xy picks the direction, u.z between reflection and transmission.
INLINE LobeSample sample_lobe(const Lobe *lobe, float3 wo, float3 u)
{
    if (lobe->kind == LOBE_STRAIGHT)
        return (LobeSample){-wo, lobe->weight, 1, RAY_TRANSMISSION};
    if (lobe->kind >= LOBE_CONDUCTOR)
        return sample_facets(lobe, wo, u);
    if (lobe->kind == LOBE_SHEEN)
        return (LobeSample){sample_cap(u.xy, 1), 0, 1, RAY_DIFFUSE};
    float3 wi = sample_cosine(u.xy);
    if (lobe->kind == LOBE_TRANSLUCENT)
        return (LobeSample){-wi, 0, 1, RAY_TRANSMISSION};
    return (LobeSample){wi, 0, 1, RAY_DIFFUSE};
}

// A sample of one lobe alone, always with its weight.
OUTLINE LobeSample sample_lone_lobe(const Lobe *lobe, float3 wo, float3 u, float *pdf)
{
    LobeSample sample = sample_lobe(lobe, wo, u);
    *pdf = 0;
    if (sample.ray_kind && !lobe_is_smooth(lobe)) {
        Response response = evaluate_lobe(lobe, wo, sample.wi);
        sample.weight = response.value / response.pdf;
        sample.ray_kind = response.pdf > 0 ? sample.ray_kind : 0;
        *pdf = response.pdf;
    }
    return sample;
}

#endif
