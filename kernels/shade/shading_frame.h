// The frame that a BSDF works in: the shading normal, bent by bump and normal maps, on the viewer's side.
#ifndef KERNELS_SHADE_SHADING_FRAME_H
#define KERNELS_SHADE_SHADING_FRAME_H

#include "shade/surface.h"
#include "shared/materials.h"

INLINE float3 flatten_onto(float3 v, float3 normal) { return v - normal * dot3(v, normal); }

INLINE float3 mapped_normal(Heap heap, global const Material *material, const SurfacePoint *point,
                            const TexturePoint *at)
{
    float3 n = point->normal, x = unit_or(flatten_onto(point->dpdu, n), basis_around(n).x);
    Basis tangent_space = {x, cross3(n, x), n};
    if (HAS_MODELS && material->flags & MATERIAL_IS_OF_MODEL)
        tangent_space.y = times_sign3(tangent_space.y, dot3(tangent_space.y, point->dpdv));
    return unit_or(from_basis(tangent_space, 2 * evaluate_input(heap, material->inputs + INPUT_NORMAL, at) - 1), n);
}

// The normal of the surface lifted by a height texture, from differences over the footprint.
INLINE float3 bumped_normal(Heap heap, global const Input *height, const SurfacePoint *point, const TexturePoint *at)
{
    float2 step = 0.5F * (float2)(abs1(at->duvdx.x) + abs1(at->duvdy.x), abs1(at->duvdx.y) + abs1(at->duvdy.y));
    step = MAX(step, (float2)(1e-5F));
    float3 n = point->normal, dpdu = flatten_onto(point->dpdu, n), dpdv = flatten_onto(point->dpdv, n);
    float heights[3];
    for (int k = 0; k < 3; ++k) {
        float2 shift = step * (float2)(k == 1, k == 2);
        TexturePoint shifted = *at;
        shifted.uv += shift;
        shifted.position += dpdu * shift.x + dpdv * shift.y;
        heights[k] = evaluate_input(heap, height, &shifted).x;
    }
    float3 bent =
        cross3(dpdu + n * ((heights[1] - heights[0]) / step.x), dpdv + n * ((heights[2] - heights[0]) / step.y));
    return unit_or(bent * times_sign(1.0F, dot3(bent, n)), n);
}

// A normal that faces away from the viewer would shade black: this turns it just far enough.
INLINE float3 turned_to_viewer(float3 n, float3 wo)
{
    float cosine = dot3(n, wo);
    return cosine < 1e-4F ? unit(n + wo * (1e-4F - cosine)) : n;
}

INLINE Basis basis_along(float3 n, float3 tangent)
{
    float3 x = unit_or(flatten_onto(tangent, n), basis_around(n).x);
    return (Basis){x, cross3(n, x), n};
}

// `side` is 1 if `wo` is in front of the surface, else -1.
INLINE Basis shading_frame(Heap heap, global const Material *material, const SurfacePoint *point,
                           const TexturePoint *at, float3 wo, float side)
{
    float3 n = point->normal;
#ifdef FEATURE_TEXTURES
    if (material->flags & MATERIAL_BENDS_NORMAL)
        n = material->inputs[INPUT_NORMAL].texture ? mapped_normal(heap, material, point, at)
                                                   : bumped_normal(heap, material->inputs + INPUT_BUMP, point, at);
#endif
    (void)heap, (void)material, (void)at;
    n = turned_to_viewer(n * side, wo);
    return point->surface->flags & SURFACE_NEEDS_UV ? basis_along(n, point->dpdu) : basis_around(n);
}

#endif
