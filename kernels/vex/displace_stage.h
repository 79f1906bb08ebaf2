// The stage that runs one displacement shader. It follows the shader's own code, run_main.
#ifndef KERNELS_VEX_DISPLACE_STAGE_H
#define KERNELS_VEX_DISPLACE_STAGE_H

#include "shade/diced_point.h"
#include "vex/runtime.h"

INLINE void store_diced_point(const Call *call, Placing placing, global const DicedPoint *point)
{
    Level level = call->level;
    global const Affine *eye = &call->view->from_shading_space;
    float3 position = placed_position(placing, point), stretched = placed_normal(placing, load_triple(point->normal));
    float3 incident = position - translation(eye), axis = transform_vector(eye, (float3)(0, 0, 1));
    incident = call->view->camera.kind == CAMERA_ORTHOGRAPHIC ? axis * dot3(incident, axis) : incident;
    float3 normal = unit_or(stretched, axis),
           face_normal = unit_or(placed_normal(placing, load_triple(point->face_normal)), axis);
    PlacedTangents tangents = placed_tangents(placing, point, face_normal);
    float2 steps = uv_steps(tangents.footprint);
    uint3 bits = as_uint3(load_triple(point->position));
    float3 along_u = stretched + placed_normal(placing, load_triple(point->bends[0])) * steps.x;
    float3 along_v = stretched + placed_normal(placing, load_triple(point->bends[1])) * steps.y;
    *words_at(level, LEVEL_STATE) = (uint4)(0U, (uint)CONTEXT_DISPLACE, point->surface, point->face);
    *field_at(level, LEVEL_POSITION) = (float4)(position, 0);
    *field_at(level, LEVEL_FACE_NORMAL) = (float4)(face_normal, point->u);
    *field_at(level, LEVEL_NORMAL) = (float4)(normal, point->v);
    *field_at(level, LEVEL_DPDU) = (float4)(tangents.dpdu, 0);
    *field_at(level, LEVEL_DPDV) = (float4)(tangents.dpdv, 0);
    *field_at(level, LEVEL_DIRECTION) = (float4)(incident, call->view->camera.shutter_open);
    *words_at(level, LEVEL_HIT) = (uint4)(as_uint(1.0F), 0U, 0U, point->instance);
    *field_at(level, LEVEL_MICROPOLYGON) = tangents.footprint;
    *field_at(level, LEVEL_BENDS) = (float4)(unit_or(along_u, normal) - normal, 0);
    *field_at(level, LEVEL_BENDS + 1) = (float4)(unit_or(along_v, normal) - normal, 0);
    // Random numbers go by the position, so that they are the same whenever a grid is made.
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

INLINE void store_results(const Call *call, Placing placing, global float4 *results, uint fields)
{
    float3 offset = level_field(call, LEVEL_OFFSET).xyz, normal = level_field(call, LEVEL_NEW_NORMAL).xyz;
    results[DISPLACED_OFFSET] =
        (float4)(placing.instance ? transform_vector(&placing.instance->to_object, offset) : offset, 0);
    results[DISPLACED_NORMAL] =
        (float4)(placing.instance ? transform_transposed(&placing.instance->to_render, normal) : normal, 0);
    if (fields == DISPLACED_MESSAGES)
        return;
    results[fields - 1] = 0;
    global float *next = (global float *)(results + DISPLACED_MESSAGES);
    for (uint k = 0; k < call->use->message_count; ++k)
        for (uint part = 0; part < HEAP_ELEMENT(call->heap, Message, call->use->messages, k)->components; ++part)
            *next++ = ((global const float *)field_at(call->frame, first_message(call->use) + k))[part];
}

// Each work-item has BATCH_SIZE paths, each with one level, and all share a state for their faults. A CPU overlaps
// the points of a batch.
STAGE displace(DISPLACEMENT_PARAMETERS, WAVE_PARAMETERS, global const Frame *restrict view,
               global float4 *restrict stacks, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    size_t block = get_global_id(0) * BATCH_SIZE / SEGMENT_PATHS;
    uint first_path = get_global_id(0) * BATCH_SIZE % SEGMENT_PATHS;
    Segment segment = {paths + block * SEGMENT_PATHS * PATH_FIELDS, segments, 0};
    Level levels = stacks + block * LEVEL_ROW * shading_header(heap)->level_size;
    for (uint first = first_own_point(count), end = own_points_end(count); first < end; first += BATCH_SIZE) {
        Call calls[BATCH_SIZE];
        uint length = min(end - first, (uint)BATCH_SIZE);
        for (uint k = 0; k < length; ++k) {
            global const DicedPoint *point = points + first + k;
            global const Surface *surface = HEAP_RECORD(heap, Surface, point->surface);
            Placing placing = placing_of(heap, point);
            Level level = levels + (size_t)(first_path + k) * FIELD_GROUP;
            calls[k] = (Call){heap,
                              segment,
                              first_path + k,
                              view,
                              level,
                              frame_of(heap, level, CONTEXT),
                              use_at(heap, surface->displacement),
                              placing.facts->attribute_count ? placing.facts : 0,
                              SHADER_FUEL,
                              0};
            store_diced_point(calls + k, placing, point);
            if (surface->flags & SURFACE_HAS_VERTEX_ATTRIBUTES)
                store_diced_weights(calls + k, point);
        }
        for (uint k = 0; k < length; ++k) {
            Call call = calls[k];
            if (*(volatile global const uint *)&segments->fault || run_main(&call, RESUME_AT_START) != RUN_FINISHED)
                return;
            store_results(&call, placing_of(heap, points + first + k), results + (size_t)(first + k) * fields, fields);
        }
    }
}

#endif
