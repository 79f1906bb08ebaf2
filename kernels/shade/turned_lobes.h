// The lobes that only shaders make, and any lobe with a basis of its own. `second` holds a lobe's numbers, and
// alpha.x how rough it looks. What a lobe sends to the wrong side of the BSDF's frame is lost.
#ifndef KERNELS_SHADE_TURNED_LOBES_H
#define KERNELS_SHADE_TURNED_LOBES_H

#include "shade/legacy_lobes.h"
#include "shade/phase.h"

// Fujii's form, over Lambert's value. It keeps at most all light.
INLINE float oren_nayar(float roughness, float cos_out, float cos_in, float cos_between)
{
    float s = cos_between - cos_out * cos_in;
    return (1 + roughness * (s > 0 ? s / max1(max1(cos_out, cos_in), 1e-7F) : s)) / (1 + 0.287793409F * roughness);
}

#ifdef FEATURE_SHADERS

INLINE bool lobe_is_turned(const Lobe *lobe) { return lobe->is_turned; }

// Whether its basis is built around a direction of scattering, and not around a normal.
INLINE bool lobe_is_aimed(const Lobe *lobe) { return lobe->kind == LOBE_PHONG || lobe->kind == LOBE_CONE; }

INLINE bool turned_lobe_transmits(const Lobe *lobe)
{
    return lobe->kind >= LOBE_PHASE || (lobe_is_aimed(lobe) && lobe->basis.z.z < 0);
}

// `own` is `wi` in the lobe's basis. An aimed lobe keeps its normal in `first`, on the side that it aims at.
INLINE bool lobe_admits(const Lobe *lobe, float3 wi, float3 own)
{
    if (lobe_is_aimed(lobe))
        return wi.z * lobe->basis.z.z > 0 && dot3(wi, lobe->first) > 0;
    return lobe->kind >= LOBE_PHASE || lobe->kind == LOBE_AIMED || wi.z * own.z > 0;
}

// Ashikhmin and Shirley's, without a Fresnel term. With equal exponents it is Blinn's.
INLINE Response evaluate_ashikhmin(float2 exponents, float3 wo, float3 wi)
{
    float3 h = unit(wo + wi);
    float2 squares = h.xy * h.xy;
    float exponent = lerp1(exponents.x, exponents.y, squares.y / max1(squares.x + squares.y, 1e-30F));
    float pdf = root((exponents.x + 1) * (exponents.y + 1)) * raise_to(h.z, exponent) / (8 * PI * dot3(wo, h));
    return wi.z > 0 ? (Response){pdf * wi.z / max1(wi.z, wo.z), pdf} : (Response){0};
}

// A direction whose density is a power of its z.
INLINE float3 sample_power(float exponent, float2 around, float u)
{
    float z = min1(raise_to(1 - u, 1 / (exponent + 1)), 1.0F);
    return (float3)(around * root((1 - z) * (1 + z)), z);
}

INLINE float3 sample_ashikhmin(float2 exponents, float3 wo, float2 u)
{
    float2 around = unit((float3)(circle_point(u.y) / root3((float3)(exponents + 1, 1)).xy, 0)).xy;
    float3 h = sample_power(lerp1(exponents.x, exponents.y, around.y * around.y), around, u.x);
    return 2 * dot3(wo, h) * h - wo;
}

// A wire's highlight is a cone around it, with this spread in the cosine to the wire.
INLINE float wire_share(float width, float offset) { return offset / root(width * width + offset * offset); }

INLINE float wire_density(float width, float3 wo, float3 wi)
{
    float falloff = width * width + square(wi.z + wo.z);
    return width * width /
           (falloff * root(falloff) * 2 * PI * (wire_share(width, wo.z + 1) - wire_share(width, wo.z - 1)));
}

INLINE float3 sample_wire(float width, float3 wo, float2 u)
{
    float share = lerp1(wire_share(width, wo.z - 1), wire_share(width, wo.z + 1), u.x);
    float z = clamp1(width * share / root(max1(1 - share * share, 1e-12F)) - wo.z, -1, 1);
    return (float3)(circle_point(u.y) * safe_root(1 - z * z), z);
}

INLINE Response evaluate_in_basis(const Lobe *lobe, float3 wo, float3 wi)
{
    float number = lobe->second.x, pdf = 0, sin_squared = wi.x * wi.x + wi.y * wi.y;
    switch (lobe->kind) {
    case LOBE_OREN_NAYAR:
        pdf = max1(wi.z, 0.0F) * INVERSE_PI;
        return (Response){pdf * oren_nayar(number, wo.z, wi.z, dot3(wo, wi)), pdf};
    case LOBE_ASHIKHMIN: return evaluate_ashikhmin(lobe->second.xy, wo, wi);
    case LOBE_WIRE_DIFFUSE: return (Response){root(sin_squared) * square(INVERSE_PI), 0.25F * INVERSE_PI};
    case LOBE_PHONG: pdf = (number + 1) * (0.5F * INVERSE_PI) * raise_to(min1(wi.z, 1.0F), number); break;
    case LOBE_CONE: pdf = (wi.z > 0 ? sin_squared / (1 + wi.z) : 1 - wi.z) <= number ? 1 / (2 * PI * number) : 0; break;
    case LOBE_PHASE: pdf = henyey_greenstein(number, -dot3(wo, wi)); break;
    case LOBE_WIRE_BLINN: pdf = wire_density(number, wo, wi); break;
    default: break;
    }
    return (Response){pdf, pdf};
}

OUTLINE Response evaluate_turned(const Lobe *lobe, float3 wo, float3 wi)
{
    float3 own_wo = to_basis(lobe->basis, wo), own_wi = to_basis(lobe->basis, wi);
    if (!lobe_admits(lobe, wi, own_wi))
        return (Response){0};
    if (lobe->kind < LOBE_AIMED)
        return evaluate_lobe(lobe, own_wo, own_wi);
    Response response = evaluate_in_basis(lobe, own_wo, own_wi);
    response.value *= lobe->weight;
    return response;
}

INLINE float3 sample_in_basis(const Lobe *lobe, float3 wo, float2 u)
{
    float number = lobe->second.x;
    switch (lobe->kind) {
    case LOBE_OREN_NAYAR: return sample_cosine(u);
    case LOBE_ASHIKHMIN: return sample_ashikhmin(lobe->second.xy, wo, u);
    case LOBE_PHONG: return sample_power(number, circle_point(u.y), u.x);
    case LOBE_CONE: return sample_cap(u, number);
    case LOBE_PHASE: return sample_henyey_greenstein(number, -wo, u);
    case LOBE_WIRE_DIFFUSE: return sample_cap(u, 2);
    case LOBE_WIRE_BLINN: return sample_wire(number, wo, u);
    default: return (float3)(0, 0, 1);
    }
}

OUTLINE LobeSample sample_turned(const Lobe *lobe, float3 wo, float3 u)
{
    float3 own_wo = to_basis(lobe->basis, wo);
    LobeSample sample = {0, lobe->weight, 1, lobe->alpha.x >= 1 ? RAY_DIFFUSE : RAY_GLOSSY};
    if (lobe->kind < LOBE_AIMED)
        sample = sample_lobe(lobe, own_wo, u);
    else
        sample.wi = sample_in_basis(lobe, own_wo, u.xy);
    float3 own_wi = sample.wi;
    sample.wi = from_basis(lobe->basis, own_wi);
    if (!lobe_admits(lobe, sample.wi, own_wi) || (lobe->kind == LOBE_ASHIKHMIN && own_wi.z <= 0))
        sample.ray_kind = 0;
    else if (sample.ray_kind && sample.wi.z < 0)
        sample.ray_kind = RAY_TRANSMISSION;
    return sample;
}

#else

INLINE bool lobe_is_turned(const Lobe *lobe) { return (void)lobe, false; }
INLINE bool turned_lobe_transmits(const Lobe *lobe) { return (void)lobe, false; }

#endif

INLINE Response evaluate_any_lobe(const Lobe *lobe, float3 wo, float3 wi)
{
#ifdef FEATURE_HAIR
    if (lobe->kind == LOBE_HAIR) {
        float4 response = evaluate_hair(&lobe->hair, wi);
        return (Response){response.xyz * lobe->weight, response.w};
    }
#endif
#ifdef FEATURE_LEGACY
    if (lobe_is_legacy(lobe))
        return evaluate_legacy(lobe, wo, wi);
#endif
#ifdef FEATURE_SHADERS
    if (lobe->is_turned)
        return evaluate_turned(lobe, wo, wi);
#endif
    return evaluate_lobe(lobe, wo, wi);
}

INLINE LobeSample sample_any_lobe(const Lobe *lobe, float3 wo, float3 u)
{
#ifdef FEATURE_HAIR
    if (lobe->kind == LOBE_HAIR) {
        float3 wi = sample_hair(&lobe->hair, u);
        return (LobeSample){wi, 0, 1, wi.z < 0 ? RAY_TRANSMISSION : RAY_GLOSSY};
    }
#endif
#ifdef FEATURE_LEGACY
    if (lobe->kind == LOBE_CLEARCOAT)
        return sample_clearcoat(lobe->alpha.x, wo, u.xy);
#endif
#ifdef FEATURE_SHADERS
    if (lobe->is_turned)
        return sample_turned(lobe, wo, u);
#endif
    return sample_lobe(lobe, wo, u);
}

#endif
