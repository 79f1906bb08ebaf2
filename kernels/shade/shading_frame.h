// The frame that a BSDF works in: the shading normal, bent by bump and normal maps, on the viewer's side.
#ifndef KERNELS_SHADE_SHADING_FRAME_H
#define KERNELS_SHADE_SHADING_FRAME_H

#include "shade/surface.h"
#include "shared/materials.h"

INLINE float3 flatten_onto(float3 v, float3 normal) { return v - normal * dot3(v, normal); }

// -1 where a mirror has turned the shape, else 1.
INLINE float handedness(Heap heap, global const Surface *surface, Address instance, float time)
{
    float3 x = out_of_instance(heap, instance, time, AS_VECTOR, (float3)(1, 0, 0));
    float3 y = out_of_instance(heap, instance, time, AS_VECTOR, (float3)(0, 1, 0));
    float3 z = out_of_instance(heap, instance, time, AS_VECTOR, (float3)(0, 0, 1));
    return times_sign(surface->flags & SURFACE_IS_MIRRORED ? -1 : 1, dot3(x, cross3(y, z)));
}

INLINE float3 mapped_normal(Heap heap, global const Material *material, const SurfacePoint *point,
                            const TexturePoint *at, float hand)
{
    float3 n = point->normal, x = unit_or(flatten_onto(point->dpdu, n), basis_around(n).x);
    Basis tangent_space = {x, cross3(n, x) * hand, n};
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
    bool has_uvs = largest(abs3(dpdv)) > 0;
    if (!has_uvs) {
        dpdu = unit_or(dpdu, basis_around(n).x);
        dpdv = cross3(n, dpdu);
        step = max1(0.5F * length3(at->dpdx), 1e-5F * largest(abs3(at->position)));
    }
    float heights[3];
    for (int k = 0; k < 3; ++k) {
        float2 shift = step * (float2)(k == 1, k == 2);
        TexturePoint shifted = *at;
        shifted.uv += has_uvs ? shift : 0;
        shifted.position += dpdu * shift.x + dpdv * shift.y;
        heights[k] = evaluate_input(heap, height, &shifted).x;
    }
    float3 bent =
        cross3(dpdu + n * ((heights[1] - heights[0]) / step.x), dpdv + n * ((heights[2] - heights[0]) / step.y));
    return unit_or(bent * times_sign(1.0F, dot3(bent, n)), n);
}

// A normal that faces away from the viewer would shade black. It keeps some of the cosine of `unbent`, the surface's
// own, so that it is not black under a light behind the viewer either.
INLINE float3 turned_to_viewer(float3 n, float3 unbent, float3 wo)
{
    float cosine = dot3(n, wo), least = max1(0.15F * dot3(unbent, wo), 1e-4F);
    return cosine < least ? unit(n + wo * (least - cosine)) : n;
}

INLINE Basis basis_along(float3 n, float3 tangent)
{
    float3 x = unit_or(flatten_onto(tangent, n), basis_around(n).x);
    return (Basis){x, cross3(n, x), n};
}

// `side` is 1 if the ray comes from in front of the surface, else -1.
INLINE Basis shading_frame(Heap heap, global const Material *material, const SurfacePoint *point,
                           const TexturePoint *at, Ray ray, Address instance, float side)
{
    float3 n = point->normal;
#ifdef FEATURE_TEXTURES
    if (material->flags & MATERIAL_BENDS_NORMAL)
        n = material->inputs[INPUT_NORMAL].texture
                ? mapped_normal(heap, material, point, at, handedness(heap, point->surface, instance, ray.time))
                : bumped_normal(heap, material->inputs + INPUT_BUMP, point, at);
#endif
    (void)heap, (void)material, (void)at, (void)instance;
    n = turned_to_viewer(n * side, point->normal * side, -ray.direction);
    return point->surface->flags & SURFACE_NEEDS_UV ? basis_along(n, point->dpdu) : basis_around(n);
}

#endif
