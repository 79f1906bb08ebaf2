// What lies under a surface that lets light in. Every way of giving it becomes an isotropic medium whose boundary
// neither bends nor reflects: light goes in and comes out diffusely, so a thick body has one albedo from all sides.
#ifndef KERNELS_SHADE_BODY_H
#define KERNELS_SHADE_BODY_H

#include "base/maths.h"

typedef struct {
    float3 weight;
    float3 colour;     // of a thick body
    float3 extinction; // collisions in a unit of length
    float chance;      // of going in, before the BSDF divides by the sum; 0 if there is no body
    float boundary;    // from 0 to 1: how much a dielectric dims the light that grazes it
} Body;

// Van de Hulst's albedo of a half-space. `loss` is the root of the share that each collision absorbs.
INLINE float3 colour_of_loss(float3 loss) { return (1 - loss) * (1 - 0.139F * loss) / (1 + 1.17F * loss); }

INLINE float3 loss_of_colour(float3 colour)
{
    float3 b = 1.139F + 1.17F * colour;
    return saturate3(2 * (1 - colour) / (b + root3(b * b - 0.556F * (1 - colour))));
}

INLINE float3 extinction_of_path(float3 mean_free_path) { return 1 / max3(mean_free_path, (float3)(1e-18F)); }

// A boundary turns light back, which then has more chances to be absorbed: small losses count this many times.
// The exponent is fitted to pbrt's albedos, for indices from 1 to 2.
INLINE float trapping(float eta) { return raise_to(max1(eta, 1.0F), 2.6F); }

// These two go between a medium's loss and that of the medium which looks the same without a boundary.
INLINE float3 open_loss(float3 loss, float trapped) { return trapped * loss / (1 + (trapped - 1) * loss); }
INLINE float3 bounded_loss(float3 loss, float trapped) { return loss / (trapped - (trapped - 1) * loss); }

// The latter's extinction, with which light fades over the same distance, by Grosjean's diffusion coefficient.
INLINE float3 open_extinction(float3 extinction, float3 loss, float trapped)
{
    float3 open = open_loss(loss, trapped);
    return extinction * (1 + (trapped - 1) * loss) / trapped * root3((1 + open * open) / (1 + loss * loss));
}

#endif
