// A path's state apart from its rays, and its way through the queues.
#ifndef KERNELS_ENGINES_PATH_H
#define KERNELS_ENGINES_PATH_H

#include "base/random.h"
#include "base/segment.h"
#include "film/slots.h"

#define NO_SAMPLE 0xffffffffU

typedef struct {
    float3 throughput;
    float pdf; // of the last bounce; 0 for a camera ray and after a smooth bounce
    uint sample;
    Sequence sequence;
    uint depth; // bounces so far
    float3 last_normal;
    float eta_squared;
    float cone_width, cone_spread; // at the ray's origin
    uint crossings;                // of surfaces that let the ray through
    uint light_group;              // the next one to sample, when all are
} Path;

INLINE Path load_path(Segment segment, uint index)
{
    float4 throughput = *path_field(segment, index, PATH_THROUGHPUT),
           normal = *path_field(segment, index, PATH_LAST_NORMAL);
    uint4 identity = *path_words(segment, index, PATH_IDENTITY), progress = *path_words(segment, index, PATH_PROGRESS);
    Path path = {throughput.xyz,       throughput.w, identity.x, {identity.y, identity.z},
                 identity.w,           normal.xyz,   normal.w,   as_float(progress.x),
                 as_float(progress.y), progress.z,   progress.w};
    return path;
}

INLINE void store_path(Segment segment, uint index, const Path *path)
{
    *path_field(segment, index, PATH_THROUGHPUT) = (float4)(path->throughput, path->pdf);
    *path_words(segment, index, PATH_IDENTITY) =
        (uint4)(path->sample, path->sequence.key, path->sequence.reversed_index, path->depth);
    *path_field(segment, index, PATH_LAST_NORMAL) = (float4)(path->last_normal, path->eta_squared);
    *path_words(segment, index, PATH_PROGRESS) =
        (uint4)(as_uint(path->cone_width), as_uint(path->cone_spread), path->crossings, path->light_group);
}

INLINE void route_path(Segment segment, uint index, uint queue)
{
    global uint *sample = (global uint *)path_words(segment, index, PATH_IDENTITY);
    *sample |= queue == QUEUE_FREE ? NO_SAMPLE : 0;
    enqueue(segment, queue, index);
}

// Light that has bounced at most once on its way to the camera is direct.
INLINE uint slot_field(uint bounces) { return bounces <= 1 ? SLOT_DIRECT : SLOT_INDIRECT; }

// A path waits for its shadow ray. So it has one at a time, and its light is added in a fixed order.
typedef struct {
    float3 light;
    uint slot_field, next_queue;
} ShadowErrand;

INLINE void store_errand(Segment segment, uint index, ShadowErrand errand)
{
    *path_words(segment, index, PATH_SHADOW_LIGHT) =
        (uint4)(as_uint3(errand.light), errand.slot_field | errand.next_queue << 16);
}

INLINE ShadowErrand load_errand(Segment segment, uint index)
{
    uint4 words = *path_words(segment, index, PATH_SHADOW_LIGHT);
    return (ShadowErrand){as_float3(words.xyz), words.w & 0xffff, words.w >> 16};
}

#endif
