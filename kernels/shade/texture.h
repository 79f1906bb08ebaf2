// Runs a texture's steps at a point.
#ifndef KERNELS_SHADE_TEXTURE_H
#define KERNELS_SHADE_TEXTURE_H

#include "base/warps.h"
#include "shade/image.h"
#include "shade/patterns.h"
#include "shade/surface_point.h"
#include "shared/legacy.h"

typedef struct {
    float3 position, normal;
    float2 uv;
    // The footprint's two axes, in space and in uv. Zero asks for the finest detail.
    float3 dpdx, dpdy;
    float2 duvdx, duvdy;
#ifdef FEATURE_MODELS
    VertexBlend blend;
#endif
} TexturePoint;

typedef struct {
    float3 at, dx, dy;
} Mapped;

#ifdef FEATURE_PROCEDURALS

INLINE float3 unwrap(uint mapping, float3 p)
{
    if (mapping == MAPPING_SPHERICAL)
        return (float3)(latitude_longitude_position(p).yx, 0);
    return (float3)(0.5F + angle_of(p.y, p.x) * (0.5F * INVERSE_PI),
                    mapping == MAPPING_CYLINDRICAL ? p.z : unit_or(p, 0).z, 0);
}

// The difference between two unwrapped points, the short way around the seam.
INLINE float3 unwrapped_step(uint mapping, float3 from, float3 to)
{
    float3 step = to - from;
    if (mapping == MAPPING_SPHERICAL)
        return (float3)(step.x, step.y - round_down(step.y + 0.5F), 0);
    return (float3)(step.x - round_down(step.x + 0.5F), step.yz);
}

#endif

INLINE Mapped map_point(global const TextureStep *step, const TexturePoint *point)
{
    global const Affine *m = &step->to_texture;
    bool by_uv = step->mapping == MAPPING_UV;
    Mapped mapped = {transform_point(m, by_uv ? (float3)(point->uv, 0) : point->position),
                     transform_vector(m, by_uv ? (float3)(point->duvdx, 0) : point->dpdx),
                     transform_vector(m, by_uv ? (float3)(point->duvdy, 0) : point->dpdy)};
#ifdef FEATURE_PROCEDURALS
    if (step->mapping >= MAPPING_SPHERICAL && step->mapping < MAPPING_SOLID) {
        float3 at = unwrap(step->mapping, mapped.at);
        mapped.dx = unwrapped_step(step->mapping, at, unwrap(step->mapping, mapped.at + mapped.dx));
        mapped.dy = unwrapped_step(step->mapping, at, unwrap(step->mapping, mapped.at + mapped.dy));
        mapped.at = at;
    }
#endif
    return mapped;
}

INLINE float3 input_constant(global const Input *input) { return (float3)(input->r, input->g, input->b); }

INLINE float3 operand(global const TextureStep *step, uint index, const float3 *results)
{
    global const Input *input = step->as.operands + index;
    return input->texture ? results[input->texture - 1] : input_constant(input);
}

#ifdef FEATURE_MODELS

INLINE float3 pick_channel(float4 value, uint channel)
{
    float one = channel == CHANNEL_RED     ? value.x
                : channel == CHANNEL_GREEN ? value.y
                : channel == CHANNEL_BLUE  ? value.z
                                           : value.w;
    return channel == CHANNEL_COLOUR ? value.xyz : (float3)(one);
}

INLINE float fold_at_edge(uint edge, float x)
{
    return edge == EDGE_REPEAT   ? x - round_down(x)
           : edge == EDGE_MIRROR ? abs1(x - 2 * round_down(0.5F * x + 0.5F))
                                 : x;
}

INLINE Mapped map_model_point(Heap heap, global const TextureStep *step, const TexturePoint *point)
{
    global const ModelParameters *model = &step->as.model;
    TexturePoint in_set = *point;
    Address set = model->uv_set ? vertex_set(heap, &point->blend, model->uv_set) : 0;
    if (set) {
        float4 steps = steps_in_set(heap, &point->blend, set, (float4)(point->duvdx, point->duvdy));
        in_set.uv = blend_vertex_set(heap, &point->blend, set).xy;
        in_set.duvdx = steps.xy;
        in_set.duvdy = steps.zw;
    }
    Mapped mapped = map_point(step, &in_set);
    mapped.at.xy = (float2)(fold_at_edge(model->edges[0], mapped.at.x), fold_at_edge(model->edges[1], mapped.at.y));
    return mapped;
}

// For all of a model's kinds but the image.
INLINE float3 run_model_step(Heap heap, global const TextureStep *step, const TexturePoint *point,
                             const float3 *results)
{
    if (step->kind == TEXTURE_VERTEX_COLOUR) {
        Address set = vertex_set(heap, &point->blend, VERTEX_COLOURS);
        return set ? pick_channel(blend_vertex_set(heap, &point->blend, set), step->as.model.channel) : 1;
    }
    float3 first = operand(step, 0, results), second = operand(step, 1, results);
    return step->kind == TEXTURE_CUTOFF ? (float3)(first.x >= second.x ? 1.0F : 0.0F)
                                        : first * second + operand(step, 2, results);
}

#endif

// Patterns are filtered as pbrt filters them at 64 samples or more, which decides how bright some look.
INLINE float3 run_step(Heap heap, global const TextureStep *step, const TexturePoint *point, const float3 *results)
{
    Mapped mapped = map_point(step, point);
    bool is_of_model = HAS_MODELS && step->kind >= TEXTURE_MODEL_IMAGE;
#ifdef FEATURE_MODELS
    if (step->kind > TEXTURE_MODEL_IMAGE)
        return run_model_step(heap, step, point, results);
    if (is_of_model)
        mapped = map_model_point(heap, step, point);
#endif
    if (step->kind == TEXTURE_IMAGE || is_of_model) {
        ImageParameters image = step->as.image;
        float4 value = filter_image(heap, &image, mapped.at.xy, mapped.dx.xy, mapped.dy.xy);
#ifdef FEATURE_MODELS
        if (is_of_model)
            return pick_channel(value, step->as.model.channel);
#endif
        return value.xyz;
    }
#ifdef FEATURE_PROCEDURALS
    if (step->kind >= TEXTURE_FBM && step->kind <= TEXTURE_MARBLE)
        return noise_pattern(heap, step, mapped.at, 0.25F * max1(length_squared(mapped.dx), length_squared(mapped.dy)));
#endif
    float3 first = operand(step, 0, results), second = operand(step, 1, results), third = operand(step, 2, results);
    switch (step->kind) {
#ifdef FEATURE_PROCEDURALS
    case TEXTURE_DIRECTION_MIX: return lerp3(second, first, abs1(dot3(point->normal, third)));
    case TEXTURE_BILERP:
        return lerp3(lerp3(first, second, mapped.at.y), lerp3(third, operand(step, 3, results), mapped.at.y),
                     mapped.at.x);
    case TEXTURE_CHECKERBOARD:
        return lerp3(first, second, checker(mapped.at, 0.75F * max3(abs3(mapped.dx), abs3(mapped.dy))));
    case TEXTURE_DOTS: return inside_dot(mapped.at.xy) ? first : second;
    case TEXTURE_UV: return (float3)(mapped.at.x - round_down(mapped.at.x), mapped.at.y - round_down(mapped.at.y), 0);
    case TEXTURE_LEGACY_ALPHA:
        return first.x == 0 ? second : legacy_alpha(M_LN2_F * binary_log(max1(first.x, LEAST_LEGACY_ROUGHNESS)));
    case TEXTURE_NONZERO: return first.x != 0 ? 1.0F : 0.0F;
#endif
    case TEXTURE_SCALE: return first * second;
    default: return lerp3(first, second, third.x);
    }
}

// A scalar texture gives its value three times.
OUTLINE float3 evaluate_texture(Heap heap, Address steps, const TexturePoint *point)
{
    float3 results[TEXTURE_MAX_STEPS];
    global const TextureStep *step = HEAP_RECORD(heap, TextureStep, steps);
    for (uint k = 0; k < TEXTURE_MAX_STEPS; ++k, ++step) {
        results[k] = run_step(heap, step, point, results);
        if (step->is_last)
            return results[k];
    }
    return 0;
}

INLINE float3 evaluate_input(Heap heap, global const Input *input, const TexturePoint *point)
{
#ifdef FEATURE_TEXTURES
    if (input->texture)
        return evaluate_texture(heap, input->texture, point);
#endif
    (void)heap, (void)point;
    return input_constant(input);
}

// Without filtering, so that a light sample and a hit agree.
INLINE float3 sharp_texture(Heap heap, Address steps, const SurfacePoint *point)
{
#ifdef FEATURE_TEXTURES
    if (steps) {
        TexturePoint at = {.position = point->position, .normal = point->face_normal, .uv = point->uv};
#ifdef FEATURE_MODELS
        at.blend = point->blend;
#endif
        return evaluate_texture(heap, steps, &at);
    }
#endif
    (void)heap, (void)steps, (void)point;
    return 1;
}

#endif
