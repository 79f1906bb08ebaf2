// A path follows a shader's ray as a function call would: it saves itself and its slot in the shader's level,
// goes on one level up with an empty slot, and is restored when that ends.
#ifndef KERNELS_ENGINES_CALLERS_H
#define KERNELS_ENGINES_CALLERS_H

#include "engines/tracer.h"

enum { CALLER_SLOT = PATH_PROGRESS + 1, CALLER_CALLS = CALLER_SLOT + 2, CALLER_MEDIA = CALLER_CALLS + 1 };

// One level stays free for shadow rays.
INLINE bool can_go_up(Heap heap, const Path *path) { return path->level + 2 < shading_header(heap)->level_count; }

// The segment must hold `path` as it is.
INLINE void save_caller(Tracer tracer, uint index, Level level, Path *path, float alpha)
{
#pragma unroll
    for (uint field = 0; field < CALLER_SLOT; ++field)
        *words_at(level, LEVEL_CALLER + field) = *path_words(tracer.segment, index, field);
    *words_at(level, LEVEL_CALLER + CALLER_CALLS) = *path_words(tracer.segment, index, PATH_CALLS);
    for (uint k = 0; HAS_VOLUMES && k < PATH_SHADOW_MEDIA - PATH_MEDIA; ++k)
        *words_at(level, LEVEL_CALLER + CALLER_MEDIA + k) = *path_words(tracer.segment, index, PATH_MEDIA + k);
    global float4 *slot = path_slot(tracer, path);
    *field_at(level, LEVEL_CALLER + CALLER_SLOT) = slot[SLOT_DIRECT];
    *field_at(level, LEVEL_CALLER + CALLER_SLOT + 1) = slot[SLOT_INDIRECT];
    slot[SLOT_DIRECT] = (float4)(0, 0, 0, alpha);
    slot[SLOT_INDIRECT] = 0;
    *field_at(level, LEVEL_REPLY) = 0;
    path->throughput = 1;
    ++path->level;
}

// `path` is the one that has ended, and becomes its caller.
INLINE void restore_caller(Tracer tracer, uint index, Level level, Path *path)
{
#pragma unroll
    for (uint field = 0; field < CALLER_SLOT; ++field)
        *path_words(tracer.segment, index, field) = *words_at(level, LEVEL_CALLER + field);
    *path_words(tracer.segment, index, PATH_CALLS) =
        (uint4)(words_at(level, LEVEL_CALLER + CALLER_CALLS)->xyz, path->requests);
    for (uint k = 0; HAS_VOLUMES && k < PATH_SHADOW_MEDIA - PATH_MEDIA; ++k)
        *path_words(tracer.segment, index, PATH_MEDIA + k) = *words_at(level, LEVEL_CALLER + CALLER_MEDIA + k);
    global float4 *slot = path_slot(tracer, path);
    slot[SLOT_DIRECT] = *field_at(level, LEVEL_CALLER + CALLER_SLOT);
    slot[SLOT_INDIRECT] = *field_at(level, LEVEL_CALLER + CALLER_SLOT + 1);
    *path = load_path(tracer.segment, index);
}

INLINE void store_answer(Segment segment, uint index, float3 colour, uint next_queue)
{
    store_errand(segment, index, (ShadowErrand){colour, NO_ACCOUNT, next_queue});
}

#endif
