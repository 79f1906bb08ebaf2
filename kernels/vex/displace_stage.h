// The stage that runs one displacement shader. It follows the shader's own code, run_main.
#ifndef KERNELS_VEX_DISPLACE_STAGE_H
#define KERNELS_VEX_DISPLACE_STAGE_H

#include "shade/diced_point.h"
#include "vex/runtime.h"

INLINE void store_diced_point(const Call *call, Placing placing, global const DicedPoint *point)
{
    Level level = call->level;
    float3 position = placed_position(placing, point), stretched = placed_normal(placing, load_triple(point->normal));
    global const Affine *eye = &call->view->from_shading_space;
    float3 incident = position - translation(eye), axis = transform_vector(eye, (float3)(0, 0, 1));
    incident = call->view->camera.kind == CAMERA_ORTHOGRAPHIC ? axis * dot3(incident, axis) : incident;
    *words_at(level, LEVEL_STATE) = (uint4)(0U, (uint)CONTEXT_DISPLACE, point->surface, point->face);
    *field_at(level, LEVEL_POSITION) = (float4)(position, 0);
    *field_at(level, LEVEL_FACE_NORMAL) =
        (float4)(unit_or(placed_normal(placing, load_triple(point->face_normal)), axis), point->u);
    *field_at(level, LEVEL_NORMAL) = (float4)(unit_or(stretched, axis), point->v);
    *field_at(level, LEVEL_DPDU) =
        (float4)(placed_vector(placing, load_triple(point->dpdu)), placed_size(placing, point));
    *field_at(level, LEVEL_DPDV) = (float4)(placed_vector(placing, load_triple(point->dpdv)), 0);
    *field_at(level, LEVEL_DIRECTION) = (float4)(incident, call->view->camera.shutter_open);
    *words_at(level, LEVEL_HIT) = (uint4)(as_uint(1.0F), 0U, 0U, point->instance);
    for (uint k = 0; k < 2 && call->use->flags & USE_READS_CURVATURE; ++k) {
        float3 next = stretched + placed_normal(placing, load_triple(point->bends[k])) * corner_step(level, k + 1).w;
        *field_at(level, LEVEL_BENDS + k) = (float4)(unit_or(next, axis) - field_at(level, LEVEL_NORMAL)->xyz, 0);
    }
    // Random numbers go by the position, so that they are the same whenever a grid is made.
    uint3 bits = as_uint3(load_triple(point->position));
    *path_words(call->segment, call->path, PATH_IDENTITY) =
        (uint4)(0U, hash32(bits.x + hash32(bits.y + hash32(bits.z))), 0U, 0U);
}

// The weights at the next points along u and v, from their slopes over the face's own corners.
INLINE void store_diced_weights(const Call *call, global const DicedPoint *point)
{
    float4 weights = vload4(0, point->weights);
    *words_at(call->level, LEVEL_VERTICES) = vload4(0, point->vertices);
    *field_at(call->level, LEVEL_WEIGHTS) = weights;
    for (uint k = 0; k < 2; ++k)
        *field_at(call->level, LEVEL_WEIGHTS + 1 + k) =
            weights + vload4(0, point->weight_slopes[k]) * corner_step(call->level, k + 1).w;
}

// Each work-item has one path and one level, and all share a state for their faults.
STAGE displace(DISPLACEMENT_PARAMETERS, WAVE_PARAMETERS, global const Frame *restrict view,
               global float4 *restrict stacks, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    size_t block = get_global_id(0) / SEGMENT_PATHS;
    uint path = get_global_id(0) % SEGMENT_PATHS;
    Segment segment = {paths + block * SEGMENT_PATHS * PATH_FIELDS, segments, 0};
    Level level = stacks + block * LEVEL_ROW * shading_header(heap)->level_size + (size_t)path * FIELD_GROUP;
    FOR_OWN_POINTS(index, count)
    {
        global const DicedPoint *point = points + index;
        global const Surface *surface = HEAP_RECORD(heap, Surface, point->surface);
        Placing placing = placing_of(heap, point);
        Call call = {heap,
                     segment,
                     path,
                     view,
                     level,
                     frame_of(heap, level, CONTEXT),
                     use_at(heap, surface->displacement),
                     placing.facts->attribute_count ? placing.facts : 0,
                     SHADER_FUEL,
                     0};
        store_diced_point(&call, placing, point);
        if (surface->flags & SURFACE_HAS_VERTEX_ATTRIBUTES)
            store_diced_weights(&call, point);
        if (*(volatile global const uint *)&segments->fault || run_main(&call, RESUME_AT_START) != RUN_FINISHED)
            return;
        global float4 *result = results + (size_t)index * fields;
        float3 offset = level_field(&call, LEVEL_OFFSET).xyz, normal = level_field(&call, LEVEL_NEW_NORMAL).xyz;
        result[DISPLACED_OFFSET] =
            (float4)(placing.instance ? transform_vector(&placing.instance->to_object, offset) : offset, 0);
        result[DISPLACED_NORMAL] =
            (float4)(placing.instance ? transform_transposed(&placing.instance->to_render, normal) : normal, 0);
        for (uint k = DISPLACED_MESSAGES; k < fields; ++k)
            result[k] = *field_at(call.frame, first_message(call.use) + k - DISPLACED_MESSAGES);
    }
}

#endif
