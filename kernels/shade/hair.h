// The scattering of a hair, after Chiang, Bitterli, Tappan and Burley, "A Practical and Controllable Hair and Fur
// Model for Production Path Tracing". A float4 holds a number for each way through the fibre: off its surface,
// through it, once reflected within it, and all longer ways together.
#ifndef KERNELS_SHADE_HAIR_H
#define KERNELS_SHADE_HAIR_H

#include "shade/microfacet.h"

#ifdef FEATURE_HAIR

typedef struct {
    float3 absorption;        // over the fibre's radius
    float3 variances, scales; // of the first three ways: along the fibre, and around it
    float tilt;               // of the cuticle's scales, in turns
    float eta;
} Fibre;

// A fibre as it is seen from one direction, at one point across it.
typedef struct {
    Basis basis;                // x runs along the fibre, and z faces the viewer
    float4 red, green, blue;    // the light that takes each way
    float4 chances;             // of sampling it
    float4 sines, cosines;      // of its cone, against the plane across the fibre
    float4 sharpness;           // 1 / variance
    float4 azimuths;            // of its peak, in turns from z toward y
    float4 steepness, trimming; // of its logistic: 1 / scale in turns, and the share within half a turn
    float4 normalisation;
} Hair;

// e^x for x <= 0, to 3e-7.
INLINE float4 decay4(float4 x)
{
    x = MAX(x * M_LOG2E_F, -127.0F);
    float4 whole = round_down4(x + 0.5F), f = x - whole;
    float4 tail = 0.0555041087F + f * (0.00961812911F + f * (0.00133335581F + f * 1.54035304e-4F));
    return (1 + f * (0.693147181F + f * (0.240226507F + f * tail))) * as_float4((convert_int4(whole) + 127) << 23);
}

// I0(x) / e^x, by Abramowitz and Stegun's 9.8.1 and 9.8.2.
INLINE float4 scaled_bessel(float4 x)
{
    float4 low = MIN(x, 3.75F), high = MAX(x, 3.75F), s = low * low * (1 / 14.0625F), r = 3.75F / high;
    float4 series =
        1 +
        s * (3.5156229F + s * (3.0899424F + s * (1.2067492F + s * (0.2659732F + s * (0.0360768F + s * 0.0045813F)))));
    float4 tail = 0.00916281F + r * (-0.02057706F + r * (0.02635537F + r * (-0.01647633F + r * 0.00392377F)));
    float4 limit = 0.39894228F + r * (0.01328592F + r * (0.00225319F + r * (-0.00157565F + r * tail)));
    return x < 3.75F ? series * decay4(-low) : limit / root8((float8)(high, high)).lo;
}

INLINE float sum4(float4 v) { return (v.x + v.y) + (v.z + v.w); }

INLINE float natural_log(float x) { return binary_log(x) * M_LN2_F; }

// The paper's fits, from roughnesses between 0 and 1.
INLINE float3 hair_variances(float roughness)
{
    float fifth = square(square(roughness)) * roughness;
    return square(roughness * (0.726F + 0.812F * roughness) + 3.7F * square(square(fifth))) * (float3)(1, 0.25F, 4);
}

INLINE float hair_scale(float roughness)
{
    float fifth = square(square(roughness)) * roughness;
    return 0.626657069F * roughness * (0.265F + roughness * (1.194F + 5.372F * square(square(fifth))));
}

// What gives a mass of hair this colour, after many bounces.
INLINE float3 hair_absorption(float3 colour, float roughness)
{
    float r = roughness, fit = 5.969F + r * (-0.215F + r * (2.532F + r * (-10.73F + r * (5.574F + r * 0.245F))));
    colour = max3(saturate3(colour), (float3)(1e-30F));
    float3 depth = (float3)(natural_log(colour.x), natural_log(colour.y), natural_log(colour.z)) / fit;
    return depth * depth;
}

INLINE void share_out_light(Hair *hair, float reflected, float3 kept)
{
    float3 through = square(1 - reflected) * kept, again = reflected * kept, back = through * again;
    float3 rest = back * again / max3(1 - again, (float3)(1e-7F));
    hair->red = (float4)(reflected, through.x, back.x, rest.x);
    hair->green = (float4)(reflected, through.y, back.y, rest.y);
    hair->blue = (float4)(reflected, through.z, back.z, rest.z);
    float4 all = hair->red + hair->green + hair->blue;
    hair->chances = all / max1(sum4(all), 1e-30F);
}

INLINE void spread_light(Hair *hair, const Fibre *fibre, float sine, float cosine)
{
    float2 once = circle_point(fibre->tilt), twice = (float2)(once.x * once.x - once.y * once.y, 2 * once.x * once.y);
    float4 tilt_sines = (float4)(-twice.y, once.y, 2 * twice.x * twice.y, 0);
    float4 tilt_cosines = (float4)(twice.x, once.x, twice.x * twice.x - twice.y * twice.y, 1);
    float4 cosines = cosine * tilt_cosines - sine * tilt_sines;
    hair->sines = -(sine * tilt_cosines + cosine * tilt_sines);
    hair->cosines = MAX(cosines, -cosines);
    hair->sharpness = 1 / min3(max3(fibre->variances, (float3)(1e-5F)), (float3)(200.0F)).xyzz;
    hair->steepness = 2 * PI / min3(max3(fibre->scales, (float3)(1e-3F)), (float3)(100.0F)).xyzz;
    float4 beyond = decay4(-0.5F * hair->steepness);
    hair->trimming = (1 - beyond) / (1 + beyond);
    hair->normalisation = hair->sharpness / (1 - decay4(-2 * hair->sharpness)) * (0.5F * INVERSE_PI) *
                          (float4)((hair->steepness / hair->trimming).xyz, 1);
}

// `v` runs from 0 to 1 across the fibre, in the direction of `dpdv`.
OUTLINE void see_hair(Hair *hair, const Fibre *fibre, float3 wo, float3 tangent, float3 dpdv, float v)
{
    float3 side = unit_or(cross3(wo, tangent), basis_around(tangent).x);
    hair->basis = (Basis){tangent, side, cross3(tangent, side)};
    float offset = times_sign(clamp1(2 * v - 1, -1, 1), dot3(dpdv, side)), eta = clamp1(fibre->eta, 1.0001F, 100);
    float sine = clamp1(dot3(wo, tangent), -1, 1), cosine = safe_root(1 - sine * sine);
    float inner = root(eta * eta - sine * sine), inner_offset = offset * cosine / inner;
    float outer_cosine = safe_root(1 - offset * offset), inner_cosine = safe_root(1 - inner_offset * inner_offset);
    float3 depth = max3(fibre->absorption, (float3)(0.0F)) * (2 * inner_cosine * eta / inner);
    share_out_light(hair, fresnel_dielectric(cosine * outer_cosine, eta), decay4(-depth.xyzz).xyz);
    float crossing = 0.5F + angle_of(inner_offset, inner_cosine) * INVERSE_PI;
    hair->azimuths = angle_of(offset, outer_cosine) * INVERSE_PI - crossing * (float4)(0, 1, 2, 0);
    spread_light(hair, fibre, sine, cosine);
}

// The BSDF times the cosine, and in w the pdf.
OUTLINE float4 evaluate_hair(const Hair *hair, float3 wi)
{
    wi = to_basis(hair->basis, wi);
    float cosine = root(wi.y * wi.y + wi.z * wi.z);
    float4 rise = wi.x - hair->sines, run = cosine - hair->cosines;
    float4 along = scaled_bessel(hair->sharpness * hair->cosines * cosine) *
                   decay4(-0.5F * hair->sharpness * (rise * rise + run * run));
    float4 turn = angle_of(wi.y, wi.z) * (0.5F * INVERSE_PI) - hair->azimuths;
    turn -= round_down4(turn + 0.5F);
    float4 fall = decay4(MIN(turn, -turn) * hair->steepness), around = fall / ((1 + fall) * (1 + fall));
    float4 density = along * (float4)(around.xyz, 1) * hair->normalisation;
    return (float4)(sum4(density * hair->red), sum4(density * hair->green), sum4(density * hair->blue),
                    sum4(density * hair->chances));
}

INLINE float3 sample_hair(const Hair *hair, float3 u)
{
    float4 chances = hair->chances;
    float4 starts = (float4)(0, chances.x, chances.x + chances.y, chances.x + chances.y + chances.z);
    int way = (u.z >= starts.y) + (u.z >= starts.z) + (u.z >= starts.w);
    float4 mask = (int4)(way) == (int4)(0, 1, 2, 3) ? (float4)(1.0F) : (float4)(0.0F);
    float spare = saturate1((u.z - sum4(starts * mask)) / sum4(chances * mask));

    // A von Mises-Fisher direction around one line of the cone gives the angle to the fibre.
    float sharpness = sum4(hair->sharpness * mask), least = power_of_two(-2 * M_LOG2E_F * sharpness);
    float drop = -natural_log(max1(1 - u.x + u.x * least, 1e-30F)) / sharpness;
    float sine = (1 - drop) * sum4(hair->sines * mask) +
                 safe_root(drop * (2 - drop)) * circle_point(0.5F * spare).x * sum4(hair->cosines * mask);
    sine = clamp1(sine, -1, 1);

    float share = clamp1((2 * u.y - 1) * sum4(hair->trimming * mask), -ALMOST_ONE, ALMOST_ONE);
    float turn = natural_log((1 + share) / (1 - share)) / sum4(hair->steepness * mask) + sum4(hair->azimuths * mask);
    return from_basis(hair->basis, (float3)(sine, circle_point(way == 3 ? u.y : turn).yx * safe_root(1 - sine * sine)));
}

#endif

#endif
