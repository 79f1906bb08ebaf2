// What a shader writes before it waits for a ray or a light, and the random numbers that it aims with.
#ifndef KERNELS_VEX_REQUESTS_H
#define KERNELS_VEX_REQUESTS_H

#include "base/warps.h"
#include "vex/spaces.h"

INLINE float4 draw_numbers(const Call *call, uint turn, uint index, uint count)
{
    Path path = load_path(call->segment, call->path);
    // A light's shaders run once for each time that it is asked for.
    uint asked = IS_LIGHTS ? words_at(call->level, LEVEL_LIGHT)->w : 0;
    return random8(call->heap, split_sequence(&path, turn * CONTEXT_COUNT + CONTEXT + asked, index, count),
                   STREAM_CAMERA, 0)
        .lo;
}

// The compiler knows a noisy shader by this name. Rays draw numbers only if their angle is not 0, which it cannot tell.
INLINE float4 draw_nrandom(const Call *call, uint turn) { return draw_numbers(call, turn, 0, 1); }

INLINE float3 direction_in_cone(float3 axis, float angle, float2 u)
{
    return from_basis(basis_around(axis),
                      sample_cap(u, 2 * square(circle_point(min1(angle, PI) * (0.25F * INVERSE_PI)).y)));
}

INLINE float3 direction_by_cosine(float3 axis, float angle, float2 u)
{
    u.x *= saturate1(square(circle_point(clamp1(angle, 0, PI / 2) * (0.5F * INVERSE_PI)).y));
    return from_basis(basis_around(axis), sample_cosine(u));
}

// A bias of 0 stands for a ray that leaves the shading point, which needs none.
INLINE void set_request_origin(const Call *call, float3 origin, float bias)
{
    float automatic = is_on_surface(call, origin) ? 0 : 0x1p-17F * largest(abs3(origin)) + 1e-30F;
    *field_at(call->level, REQUEST_ORIGIN) = (float4)(render_point(call, origin), bias > 0 ? bias : automatic);
}

INLINE void ask_ray(const Call *call, uint kind, float3 origin, float3 direction, float4 limits, uint turn, uint index,
                    uint count)
{
    set_request_origin(call, origin, limits.x);
    *field_at(call->level, REQUEST_DIRECTION) = (float4)(render_vector(call, direction), limits.y);
    *words_at(call->level, REQUEST_WORDS) = (uint4)(REQUEST_RAY, kind, turn, index | count << 16);
    *field_at(call->level, REQUEST_NUMBERS) = limits;
}

INLINE void ask_clear(const Call *call, float3 origin, float3 direction, float bias, float farthest)
{
    set_request_origin(call, origin, bias);
    *field_at(call->level, REQUEST_DIRECTION) = (float4)(render_vector(call, direction), farthest);
    *words_at(call->level, REQUEST_WORDS) = REQUEST_CLEAR;
}

INLINE void set_lit_point(const Call *call, float3 from)
{
    set_request_origin(call, from, 0);
    *field_at(call->level, LEVEL_LIGHT_FROM) = level_field(call, REQUEST_ORIGIN);
}

INLINE void ask_light(const Call *call, uint group, float3 from, float3 axis, float cosine, uint manner, uint turn)
{
    set_lit_point(call, from);
    *field_at(call->level, LEVEL_LIGHT_CONE) = (float4)(render_vector(call, axis), cosine);
    *words_at(call->level, REQUEST_WORDS) = (uint4)(REQUEST_LIGHT, group, turn, manner);
}

INLINE void ask_shadow(const Call *call, uint light, float3 colour, float3 from, float3 toward, float4 target)
{
    set_lit_point(call, from);
    *field_at(call->level, LEVEL_LIGHT_COLOUR) = (float4)(colour, 0);
    *field_at(call->level, LEVEL_LIGHT_VECTOR) = (float4)(render_vector(call, toward), 0);
    *field_at(call->level, LEVEL_LIGHT_TARGET) = target;
    *words_at(call->level, REQUEST_WORDS) = (uint4)(REQUEST_SHADOW, light, 0U, 0U);
}

// `target` is as LEVEL_LIGHT_TARGET.
INLINE void ask_shadow_map(const Call *call, float3 from, float4 target, float spread, float bias)
{
    set_request_origin(call, from, bias);
    *field_at(call->level, REQUEST_DIRECTION) = target;
    *words_at(call->level, REQUEST_WORDS) = REQUEST_MAP;
    *field_at(call->level, REQUEST_NUMBERS) = clamp1(spread, 1, 1024);
}

INLINE bool group_is_shader(const Call *call, uint group)
{
    global const SceneHeader *scene = scene_header(call->heap);
    uint first = HEAP_ELEMENT(call->heap, LightGroup, scene->light_groups, group)->first;
    return HEAP_ELEMENT(call->heap, Light, scene->lights, first)->kind == LIGHT_SHADER;
}

#endif
