// A shader's bsdf values. Each lobe is described once, in the shader's frame, and a value is a weight for each.
#ifndef KERNELS_VEX_MIXTURE_H
#define KERNELS_VEX_MIXTURE_H

#include "shade/turned_lobes.h"
#include "vex/call.h"

typedef struct {
    float3 weights[LOBE_COUNT ? LOBE_COUNT : 1];
} Mixture;

#define EACH_LOBE(k) _Pragma("unroll") for (int(k) = 0; (k) < LOBE_COUNT; ++(k))

INLINE Mixture no_lobes(void) { return (Mixture){0}; }

INLINE Mixture add_mixtures(Mixture a, Mixture b)
{
    EACH_LOBE (k)
        a.weights[k] += b.weights[k];
    return a;
}

INLINE Mixture scale_mixture(Mixture f, float3 factor)
{
    EACH_LOBE (k)
        f.weights[k] *= factor;
    return f;
}

// Its directions stay in the camera's space. Only the fields that its kind reads are written.
INLINE Mixture new_lobe(const Call *call, uint lobe, uint kind, float3 normal, float4 shape, float3 axis, float3 first,
                        float3 second)
{
    *lobe_field_at(call->frame, lobe, LOBE_NORMAL) = (float4)(normal, (float)kind);
    if (kind >= LOBE_CONDUCTOR) {
        *lobe_field_at(call->frame, lobe, LOBE_SHAPE) = shape;
        *lobe_field_at(call->frame, lobe, LOBE_AXIS) = (float4)(axis, 0);
    }
    if (kind >= LOBE_CONDUCTOR && kind <= LOBE_DIELECTRIC) {
        *lobe_field_at(call->frame, lobe, LOBE_FIRST) = (float4)(first, 0);
        *lobe_field_at(call->frame, lobe, LOBE_SECOND) = (float4)(second, 0);
    }
    Mixture f = no_lobes();
    EACH_LOBE (k)
        f.weights[k] = (uint)k == lobe ? 1 : 0;
    return f;
}

// The w of `variances` is the shift, and that of `scales` the index of refraction.
INLINE Mixture new_hair_lobe(const Call *call, uint lobe, float3 normal, float3 tangent, float4 variances,
                             float4 scales, float3 absorption)
{
    *lobe_field_at(call->frame, lobe, LOBE_FIRST) = (float4)(absorption, 0);
    *lobe_field_at(call->frame, lobe, LOBE_SECOND) = scales;
    return new_lobe(call, lobe, LOBE_HAIR, normal, variances, tangent, 0, 0);
}

INLINE Mixture new_body(const Call *call, uint lobe, float3 normal, float3 colour, float3 mean_free_path)
{
    *lobe_field_at(call->frame, lobe, LOBE_FIRST) = (float4)(colour, 0);
    *lobe_field_at(call->frame, lobe, LOBE_SECOND) = (float4)(mean_free_path, 0);
    return new_lobe(call, lobe, LOBE_BODY, normal, 0, 0, 0, 0);
}

// Through the fibre's middle, where the light crosses two radii between reflections.
INLINE float3 hair_albedo(float3 absorption, float eta)
{
    float reflected = fresnel_dielectric(1, max1(eta, 1.0001F));
    float3 depth = max3(absorption, (float3)(0.0F)) * (-2 * M_LOG2E_F);
    float3 kept = (float3)(power_of_two(depth.x), power_of_two(depth.y), power_of_two(depth.z));
    return reflected + square(1 - reflected) * kept / (1 - reflected * kept);
}

// Seen head-on.
INLINE float3 lobe_albedo(const Call *call, uint lobe)
{
    uint kind = (int)lobe_field_at(call->frame, lobe, LOBE_NORMAL)->w;
    if (kind == LOBE_HAIR)
        return hair_albedo(lobe_field_at(call->frame, lobe, LOBE_FIRST)->xyz,
                           lobe_field_at(call->frame, lobe, LOBE_SECOND)->w);
    if (kind == LOBE_BODY)
        return saturate3(lobe_field_at(call->frame, lobe, LOBE_FIRST)->xyz);
    if (kind < LOBE_CONDUCTOR || kind > LOBE_DIELECTRIC)
        return 1;
    float3 first = lobe_field_at(call->frame, lobe, LOBE_FIRST)->xyz,
           second = lobe_field_at(call->frame, lobe, LOBE_SECOND)->xyz;
    if (kind == LOBE_DIELECTRIC)
        return lerp3(second, first, fresnel_dielectric(1, lobe_field_at(call->frame, lobe, LOBE_SHAPE)->z));
    return kind == LOBE_CONDUCTOR ? fresnel_conductor(1, first, second) : first;
}

INLINE float3 mixture_albedo(const Call *call, Mixture f)
{
    float3 sum = 0;
    for (int k = 0; k < LOBE_COUNT; ++k)
        if (largest(abs3(f.weights[k])) > 0)
            sum += f.weights[k] * lobe_albedo(call, k);
    return sum;
}

INLINE void store_mixture(const Call *call, Mixture f)
{
    EACH_LOBE (k)
        *lobe_field_at(call->frame, k, LOBE_WEIGHT) = (float4)(f.weights[k], 0);
}

#endif
