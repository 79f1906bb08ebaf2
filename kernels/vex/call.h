// One run of a shader at one point: its values, what it keeps while it waits, and how it ends.
#ifndef KERNELS_VEX_CALL_H
#define KERNELS_VEX_CALL_H

#include "shared/lights.h"
#include "vex/level.h"

// Whether the shader belongs to the shape, or to a light.
#define IS_SHAPES ((CONTEXT == CONTEXT_SURFACE) | (CONTEXT == CONTEXT_DISPLACE))
#define IS_LIGHTS ((CONTEXT == CONTEXT_LIGHT) | (CONTEXT == CONTEXT_SHADOW))

// What a run returns.
enum { RUN_FINISHED, RUN_SUSPENDED, RUN_FAILED };

typedef struct {
    Heap heap;
    Segment segment;
    uint path;
    global const Frame *view;
    Level level, frame;
    global const ShaderUse *use;
    global const ShapeFacts *facts; // of a surface whose attributes can override parameters, else 0
    int fuel;
    uint loop_lobes;
} Call;

INLINE float4 level_field(const Call *call, uint field) { return *field_at(call->level, field); }

INLINE void store_output(const Call *call, uint field, float4 value) { *field_at(call->level, field) = value; }

INLINE uint fail(const Call *call, uint kind, uint place)
{
    report_fault(call->segment, call->use->shader, place, kind);
    return RUN_FAILED;
}

INLINE uint finish(const Call *call)
{
    if (CONTEXT != CONTEXT_SURFACE)
        *words_at(call->level, REQUEST_WORDS) = REQUEST_NONE;
    return RUN_FINISHED;
}

INLINE uint suspend(const Call *call, uint resume, uint place)
{
    global uint *requests = (global uint *)path_words(call->segment, call->path, PATH_CALLS) + 3;
    uint price = shading_header(call->heap)->ray_fuel;
    if (call->fuel < (int)price || ++*requests > SAMPLE_RAYS / SHADER_RAYS * (SHADER_FUEL / price))
        return fail(call, FAULT_RAYS, place);
    global uint4 *head = words_at(call->frame, FRAME_HEAD);
    *head = (uint4)(head->x, resume, call->fuel - price, call->loop_lobes);
    return RUN_SUSPENDED;
}

INLINE float3 answer(const Call *call) { return load_errand(call->segment, call->path).light; }

// NOLINTNEXTLINE(bugprone-macro-parentheses): a type cannot stand in them
#define KEPT(Type, word) (*(global Type *)((global uint *)field_at(call->frame, (word) / 4) + (word) % 4))
#define KEEP(Type, value, word) KEPT(Type, word) = (value)
#define RESTORE(Type, value, word) (value) = KEPT(Type, word)
#define KEEP_BLOCK(value, word) \
    for (uint i = 0; i < sizeof(value) / sizeof(uint4); ++i) \
    KEPT(uint4, (word) + 4 * i) = ((const uint4 *)&(value))[i]
#define RESTORE_BLOCK(value, word) \
    for (uint i = 0; i < sizeof(value) / sizeof(uint4); ++i) \
    ((uint4 *)&(value))[i] = KEPT(uint4, (word) + 4 * i)

INLINE global const ShaderString *shader_string(const Call *call, int string)
{
    return HEAP_ELEMENT(call->heap, ShaderString, call->use->strings, string);
}

INLINE uint string_name(const Call *call, int string) { return shader_string(call, string)->name; }

INLINE global const Surface *shaded_surface(const Call *call)
{
    return HEAP_RECORD(call->heap, Surface, words_at(call->level, LEVEL_STATE)->z);
}

INLINE global const ShapeFacts *surface_facts(const Call *call)
{
    return HEAP_RECORD(call->heap, ShapeFacts, shaded_surface(call)->facts);
}

INLINE int primitive_number(const Call *call)
{
    return (int)(words_at(call->level, LEVEL_STATE)->w >>
                 (shaded_surface(call)->facts ? surface_facts(call)->face_shift : 0));
}

// The field of a message in the level, or 0.
INLINE int find_message(const Call *call, uint context, Address sender, uint name, uint components)
{
    if (!sender)
        return 0;
    global const ShaderUse *use = use_at(call->heap, sender);
    uint position = message_position(call->heap, use, name);
    bool is_found = position < use->message_count &&
                    HEAP_ELEMENT(call->heap, Message, use->messages, position)->components == components;
    return is_found ? (int)(shading_header(call->heap)->frames[context] + first_message(use) + position) : 0;
}

// The one whose messages the level holds, or 0.
INLINE Address displacement_shader(const Call *call)
{
    return CONTEXT == CONTEXT_SURFACE && holds_displaced_messages(shaded_surface(call))
               ? shaded_surface(call)->displacement
               : 0;
}

// `number` counts from 1. Only the light that ran last still has its messages.
INLINE Address light_shader(const Call *call, uint number)
{
    if (!number || words_at(call->level, LEVEL_LIGHT)->x != number - 1)
        return 0;
    global const Light *light = HEAP_ELEMENT(call->heap, Light, scene_header(call->heap)->lights, number - 1);
    return light->kind == LIGHT_SHADER ? light->as.shader : 0;
}

#endif
