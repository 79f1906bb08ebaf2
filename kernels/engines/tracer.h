// What the stages that shade have in common: a path's slot, its level, and its way through a surface.
#ifndef KERNELS_ENGINES_TRACER_H
#define KERNELS_ENGINES_TRACER_H

#include "shade/surface.h"
#include "shared/materials.h"
#include "vex/level.h"

typedef struct {
    Heap heap;
    Segment segment;
    global const Frame *frame;
    global float4 *slots, *stacks;
    global float4 *constants; // the levels of constant shaders
} Tracer;

#define TRACER_PARAMETERS \
    WAVE_PARAMETERS, global const Frame *restrict frame, global float4 *restrict stacks, \
        global float4 *restrict slots, global float4 *restrict constants

INLINE global float4 *path_slot(Tracer tracer, const Path *path)
{
    return tracer.slots + slot_start(tracer.frame, path->sample);
}

INLINE Level tracer_level(Tracer tracer, uint index, uint level)
{
    return level_of(tracer.heap, tracer.stacks, index, level);
}

INLINE float cone_width(const Path *path, Hit hit) { return path->cone_width + path->cone_spread * hit.t; }

INLINE global const Material *material_at(Heap heap, Address material) { return HEAP_RECORD(heap, Material, material); }

// `turn` tells the choices along a path apart.
INLINE Address resolve_mix(Heap heap, const Path *path, uint turn, Address material, const TexturePoint *at,
                           float3 *tint)
{
    *tint = 1;
    for (uint level = 0; level < MIX_MAX_DEPTH && material_at(heap, material)->kind == MATERIAL_MIX; ++level) {
        global const Material *mix = material_at(heap, material);
        float u = random1(path->sequence, STREAM_MIX, turn * MIX_MAX_DEPTH + level);
        float3 amount = evaluate_input(heap, mix->inputs + INPUT_AMOUNT, at);
#ifdef FEATURE_LEGACY
        if (mix->flags & MATERIAL_IS_TINTED) {
            float3 shares = saturate3(amount);
            amount = average(shares);
            *tint *= u < amount.x ? shares / amount : (1 - shares) / (1 - amount);
        }
#endif
        material = mix->mixed[u < amount.x];
    }
    return material;
}

// Light that the path's own ray has found. `way` is how it comes if the camera sees it straight.
INLINE void add_light(Tracer tracer, const Path *path, float3 light, uint way, uint light_flags)
{
    deposit(&tracer.frame->film, path_slot(tracer, path),
            light_account(path, path->depth, path->depth ? WAY_BOUNCED : way, light_flags), path->throughput * light);
}

// Whether it is still on the ray that the camera or a shader sent.
INLINE bool is_first_leg(const Path *path) { return path->level ? !(path->flags & PATH_BOUNCED) : path->depth == 0; }

INLINE bool is_holdout(Heap heap, Hit hit, global const Surface *surface)
{
    return surface->flags & SURFACE_IS_HOLDOUT ||
           (hit.instance && HEAP_RECORD(heap, Instance, hit.instance)->is_holdout);
}

// Only to the camera's own rays.
INLINE bool is_held_out(Heap heap, const Path *path, Hit hit, global const Surface *surface)
{
    return path->depth == 0 && is_holdout(heap, hit, surface);
}

// 0 unless the path is still at the shading point that it started from.
INLINE global float4 *path_cover(Tracer tracer, const Path *path)
{
    uint field = (HAS_PASSES || HAS_SHADERS) && path->depth == 0 ? tracer.frame->raster.cover_field : 0;
    return field ? path_slot(tracer, path) + field : 0;
}

// Such a path shades one layer, and never goes through it.
INLINE bool shades_layer(Tracer tracer, const Path *path) { return path->level == 0 && path_cover(tracer, path); }

// So where another path would stop by `chance`, its sample keeps that share of its weight, and notes what is `clear`.
INLINE void weigh_layer(Tracer tracer, const Path *path, float chance, float3 clear)
{
    global float4 *slot = path_slot(tracer, path);
    *path_cover(tracer, path) += (float4)(clear * slot[SLOT_INDIRECT].w, 0);
    slot[SLOT_INDIRECT].w *= chance;
}

// What is left of the path has found nothing to cover the pixel, or the ray of the shader that waits.
INLINE void leave_uncovered(Tracer tracer, uint index, const Path *path)
{
    path_slot(tracer, path)[SLOT_DIRECT].w -= average(path->throughput);
    if (path->level)
        *field_at(tracer_level(tracer, index, path->level - 1), LEVEL_REPLY) = (float4)(path->throughput, 0);
}

// These two return the path's next queue.
INLINE uint pass_through(Tracer tracer, uint index, const Path *path)
{
    if (shades_layer(tracer, path)) {
        weigh_layer(tracer, path, 1, path->throughput);
        return QUEUE_FREE;
    }
    if (!(path->flags & PATH_IN_FOG))
        return QUEUE_RAY;
    leave_uncovered(tracer, index, path);
    return QUEUE_RETURN;
}

// Adds a shader's Cf and Af in `colour`, over what lies behind.
INLINE uint composite(Tracer tracer, uint index, Path *path, float4 colour, float3 indirect, float3 opacity)
{
    global float4 *slot = path_slot(tracer, path);
    add_light(tracer, path, colour.xyz - indirect, WAY_EMISSION, 0);
    slot[SLOT_INDIRECT] += (float4)(path->throughput * indirect, 0);
    float excess = average(path->throughput) * (colour.w - average(opacity));
    slot[SLOT_DIRECT].w += is_first_leg(path) && is_finite(excess) ? excess : 0;
    path->throughput *= max3(1 - opacity, (float3)(0.0F));
    path->crossings += 2;
    return largest(path->throughput) > 1e-6F ? pass_through(tracer, index, path) : last_queue(path);
}

// The ray's direction is a unit vector. The context is left as that of a surface.
INLINE void store_point(Level level, const SurfacePoint *point, Ray ray, Hit hit, float width,
                        uint2 surface_and_material)
{
    *words_at(level, LEVEL_STATE) = (uint4)(0U, (uint)CONTEXT_SURFACE, surface_and_material.x, point->face);
    *field_at(level, LEVEL_POSITION) = (float4)(point->position, point->error);
    *field_at(level, LEVEL_FACE_NORMAL) = (float4)(point->face_normal, point->uv.x);
    *field_at(level, LEVEL_NORMAL) = (float4)(point->normal, point->uv.y);
    *field_at(level, LEVEL_DPDU) = (float4)(point->dpdu, width);
    *words_at(level, LEVEL_DPDV) = (uint4)(as_uint3(point->dpdv), surface_and_material.y);
    *field_at(level, LEVEL_DIRECTION) = (float4)(ray.direction, ray.time);
    *words_at(level, LEVEL_HIT) = (uint4)(as_uint(hit.t), hit.leaf, hit.lane, hit.instance);
}

INLINE void load_point(Heap heap, Level level, SurfacePoint *point)
{
    uint4 state = *words_at(level, LEVEL_STATE);
    float4 position = *field_at(level, LEVEL_POSITION), face_normal = *field_at(level, LEVEL_FACE_NORMAL),
           normal = *field_at(level, LEVEL_NORMAL);
    *point = (SurfacePoint){.position = position.xyz,
                            .face_normal = face_normal.xyz,
                            .normal = normal.xyz,
                            .dpdu = field_at(level, LEVEL_DPDU)->xyz,
                            .dpdv = field_at(level, LEVEL_DPDV)->xyz,
                            .uv = (float2)(face_normal.w, normal.w),
                            .error = position.w,
                            .surface = HEAP_RECORD(heap, Surface, state.z),
                            .face = state.w};
}

INLINE Hit departure(Hit hit) { return (Hit){0, hit.leaf, hit.lane, hit.instance}; }

#endif
