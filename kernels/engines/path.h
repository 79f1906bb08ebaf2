// A path's state apart from its rays, and its way through the queues.
#ifndef KERNELS_ENGINES_PATH_H
#define KERNELS_ENGINES_PATH_H

#include "base/features.h"
#include "base/random.h"
#include "base/segment.h"
#include "film/ledger.h"
#include "shared/lights.h"

#define NO_SAMPLE 0xffffffffU

// Where a path is on its way through a body. A stage that is built without subsurface scattering leaves these bits
// in the light group: it then keeps them, and takes the path for one that is back at its vertex.
enum { WALK_OUTSIDE, WALK_ENTERING, WALK_INSIDE, WALK_LEAVING, WALK_BITS = 3, WALK_SHIFT = 29 };

enum {
    PATH_BOUNCED = 1,       // since the camera or a shader sent it
    PATH_ONLY_EMISSION = 2, // the classic engine's direct light, after a diffuse bounce
    PATH_NO_EMISSION = 4,   // until it bounces
    PATH_ONLY_DISTANCE = 8,
    PATH_IN_FOG = 16,      // it shades this one surface, for the fog shader
    PATH_HAS_LIGHT = 32,   // it is back at its vertex with a light that shaders worked out
    PATH_HAS_PASSES = 64,  // a surface in front has given them
    PATH_FOR_SHADER = 128, // it follows a shader's ray, and so is no part of the passes
    PATH_NEEDS_FOG = 256,  // its surface is shaded, and only the fog shader is to run
};

typedef struct {
    float3 throughput;
    float pdf; // of the last bounce; 0 for a camera ray and after a smooth bounce. In a body, its boundary
    uint sample;
    Sequence sequence;
    uint depth; // bounces so far
    float3 last_normal;
    float eta_squared;
    float cone_width, cone_spread; // at the ray's origin
    uint crossings;                // of surfaces that let the ray through
    uint light_group;              // the next one to sample, when all are
    uint lobe_bounces;             // see LOBE_COUNT_BITS
    bool wants_occlusion;          // or has asked for it, and is back at its vertex
    uint walk;

    // Only with shaders.
    uint level, flags;
    float importance; // how much of the pixel the shaders that sent it say it is
    uint splits;      // it is one of this many rays
    uint requests;    // that shaders have made for its sample
} Path;

// One that has yet to meet a surface. `pixels` is the width of its cone.
INLINE Path camera_path(global const Camera *camera, uint sample, Sequence sequence, float pixels)
{
    return (Path){.throughput = 1,
                  .sample = sample,
                  .sequence = sequence,
                  .eta_squared = 1,
                  .cone_width = camera->pixel_width * pixels,
                  .cone_spread = camera->pixel_spread * pixels,
                  .importance = 1,
                  .splits = 1};
}

INLINE Path load_path(Segment segment, uint index)
{
    float4 throughput = *path_field(segment, index, PATH_THROUGHPUT),
           normal = *path_field(segment, index, PATH_LAST_NORMAL);
    uint4 identity = *path_words(segment, index, PATH_IDENTITY), progress = *path_words(segment, index, PATH_PROGRESS);
    Path path = {.throughput = throughput.xyz,
                 .pdf = throughput.w,
                 .sample = identity.x,
                 .sequence = {identity.y, identity.z},
                 .depth = identity.w & 0xffff,
                 .last_normal = normal.xyz,
                 .eta_squared = normal.w,
                 .cone_width = as_float(progress.x),
                 .cone_spread = as_float(progress.y),
                 .crossings = progress.z & 0xffff,
                 .light_group = progress.w & 0x7fffffff,
                 .lobe_bounces = identity.w >> 16 | (progress.z & 0xffff0000),
                 .wants_occlusion = progress.w >> 31,
                 .importance = 1,
                 .splits = 1};
#ifdef FEATURE_SUBSURFACE
    path.walk = path.light_group >> WALK_SHIFT;
    path.light_group &= (1U << WALK_SHIFT) - 1;
#endif
#ifdef FEATURE_SHADERS
    uint4 calls = *path_words(segment, index, PATH_CALLS);
    path.level = calls.x & 0xffff;
    path.flags = calls.x >> 16;
    path.importance = as_float(calls.y);
    path.splits = calls.z;
    path.requests = calls.w;
#endif
    return path;
}

INLINE void store_calls(Segment segment, uint index, const Path *path)
{
    *path_words(segment, index, PATH_CALLS) =
        (uint4)(path->level | path->flags << 16, as_uint(path->importance), path->splits, path->requests);
}

INLINE void store_path(Segment segment, uint index, const Path *path)
{
    *path_field(segment, index, PATH_THROUGHPUT) = (float4)(path->throughput, path->pdf);
    *path_words(segment, index, PATH_IDENTITY) =
        (uint4)(path->sample, path->sequence.key, path->sequence.reversed_index,
                min(path->depth, 0xffffU) | path->lobe_bounces << 16);
    *path_field(segment, index, PATH_LAST_NORMAL) = (float4)(path->last_normal, path->eta_squared);
    uint walk = HAS_SUBSURFACE ? path->walk << WALK_SHIFT : 0;
    *path_words(segment, index, PATH_PROGRESS) = (uint4)(as_uint(path->cone_width), as_uint(path->cone_spread),
                                                         (path->crossings & 0xffff) | (path->lobe_bounces & 0xffff0000),
                                                         path->light_group | walk | (uint)path->wants_occlusion << 31);
#ifdef FEATURE_SHADERS
    store_calls(segment, index, path);
#endif
}

// Where it goes when it ends.
INLINE uint last_queue(const Path *path) { return path->level ? QUEUE_RETURN : QUEUE_FREE; }

INLINE void route_path(Segment segment, uint index, uint queue)
{
    global uint *sample = (global uint *)path_words(segment, index, PATH_IDENTITY);
    *sample |= queue == QUEUE_FREE ? NO_SAMPLE : 0;
    enqueue(segment, queue, index);
}

INLINE uint walk_stage(const Path *path) { return HAS_SUBSURFACE ? path->walk : WALK_OUTSIDE; }

INLINE bool is_leaving_body(const Path *path) { return walk_stage(path) == WALK_LEAVING; }

INLINE bool is_back_at_vertex(const Path *path)
{
    return path->light_group || path->wants_occlusion || path->flags & PATH_HAS_LIGHT ||
           walk_stage(path) != WALK_OUTSIDE;
}

// Whether it may only take the light that it finds next.
INLINE bool has_no_bounce_left(global const Frame *frame, const Path *path)
{
    return path->depth >= frame->max_depth || (path->lobe_bounces + frame->lobe_start) & LOBE_LIMIT_BITS;
}

// The chance that a path goes on. Paths keep a third of the camera's weight: of the rules that were tried,
// this one reached equal error soonest.
INLINE float survival_chance(const Path *path)
{
    return min1(largest(path->throughput) * (3 * path->eta_squared), 1.0F);
}

// For light that reaches the camera by `bounces`, from a light with these flags. `way` counts if that is direct.
INLINE uint light_account(const Path *path, uint bounces, uint way, uint light_flags)
{
    if (!HAS_PASSES || path->flags & PATH_FOR_SHADER)
        return total_account(bounces);
    return total_account(bounces) | (bounces > 1 ? WAY_INDIRECT : way) << WAY_SHIFT |
           ((light_flags >> LIGHT_LAYER_SHIFT) + 1) << GROUP_SHIFT;
}

// A path waits for its shadow ray. So it has one at a time, and its light is added in a fixed order.
typedef struct {
    float3 light;
    uint account; // with NO_ACCOUNT, the light that arrives stays in the errand, for whoever sent it
    uint next_queue;
} ShadowErrand;

INLINE void store_errand(Segment segment, uint index, ShadowErrand errand)
{
    *path_words(segment, index, PATH_SHADOW_LIGHT) =
        (uint4)(as_uint3(errand.light), errand.account | errand.next_queue << 16);
}

INLINE ShadowErrand load_errand(Segment segment, uint index)
{
    uint4 words = *path_words(segment, index, PATH_SHADOW_LIGHT);
    return (ShadowErrand){as_float3(words.xyz), words.w & 0xffff, words.w >> 16};
}

INLINE void finish_errand(Segment segment, global const Frame *frame, global float4 *slots, uint index,
                          ShadowErrand errand, float3 arrived)
{
    if (errand.account == NO_ACCOUNT)
        store_errand(segment, index, (ShadowErrand){arrived, errand.account, errand.next_queue});
    else
        deposit(&frame->film, slots + slot_start(frame, path_words(segment, index, PATH_IDENTITY)->x), errand.account,
                arrived);
    route_path(segment, index, errand.next_queue);
}

#endif
