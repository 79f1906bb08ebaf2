// The wave: a pool of paths, cut into segments. A work-group owns a segment and its queues.
#ifndef KERNELS_SHARED_WAVE_H
#define KERNELS_SHARED_WAVE_H

#include "shared/shaders.h"

// A path's state, in 16-byte fields. A ray takes three in a row: see trace/ray.h.
enum {
    PATH_RAY,
    PATH_THROUGHPUT = PATH_RAY + 3, // w: the pdf of the last bounce, 0 if it was a mirror's
    PATH_IDENTITY,                  // sample number in the run, pixel key, sample index, depth
    PATH_LAST_NORMAL,               // as light picking saw it; w: the squared index of refraction so far
    PATH_PROGRESS,                  // cone width and spread, surfaces crossed, next light group
    PATH_SHADOW_LIGHT,              // w: the slot's field for it, and the path's next queue
    PATH_SHADOW_RAY,
    PATH_CALLS = PATH_SHADOW_RAY + 3, // level and PATH_ flags, importance, splits, requests so far
    PLAIN_PATH_FIELDS,
    // Only in a scene with media: see volume/sets.h.
    PATH_MEDIA = PLAIN_PATH_FIELDS,
    PATH_BOUNDARY = PATH_MEDIA + 2,
    PATH_SHADOW_MEDIA = PATH_BOUNDARY + 2,
    VOLUME_PATH_FIELDS = PATH_SHADOW_MEDIA + 4, // whole cache lines
};

enum {
    QUEUE_FREE,
    QUEUE_RAY,
    QUEUE_MISS,
    QUEUE_SURFACE,
    QUEUE_SHADOW,
    QUEUE_SHADOW_LAYER, // shadow rays that stopped at a surface which may let light through
    QUEUE_LOOKUP,       // in a shadow map
    // Only with media: rays that have their hit, and have yet to cross what lies before it.
    QUEUE_TRAVEL,
    QUEUE_SHADOW_TRAVEL,
    // Only with shaders.
    QUEUE_CALL,    // a shader is to start or go on
    QUEUE_RETURN,  // a ray that a shader sent has ended
    QUEUE_RUN,     // the two above and new hits, sorted by shader
    QUEUE_SHADED,  // hits whose surface shader has ended
    QUEUE_REQUEST, // a shader waits, or has ended with work left to do
    QUEUE_COUNT,
};

enum {
    SEGMENT_PATHS = 1024,
    LEVEL_ROW =
        SEGMENT_PATHS + 16, // room for one field of a segment's levels; the spare spreads them over a cache's sets
    // Segments take turns at blocks of a run's samples, and so need no shared counter.
    SAMPLE_BLOCK = 64,
    CPU_BATCH_SIZE = 16,
    WISH_GRID_SHIFT = 4,
    RETIRED_PIXELS = 128, // by one work-group
};

typedef struct {
    u32 counts[QUEUE_COUNT];
    u32 started; // samples that this segment has taken from the run
    u32 paths;   // of those, the ones that started at a shading point
    u32 rays, shadow_rays, shader_runs;
    u32 fault;
    u16 queues[QUEUE_COUNT][SEGMENT_PATHS];
    u16 shader_starts[MAX_SHADERS + 16]; // in QUEUE_RUN; a whole number of cache lines
    // With a geometry cache, for each path that waits: its grid's number from 1, then the queue that it goes back to.
    u32 wishes[SEGMENT_PATHS];
} SegmentState;

typedef struct {
    u32 oldest; // the first of the segment's samples that is not finished
    u32 paths, rays, shadow_rays, shader_runs;
    u32 fault;
} SegmentReport;

#endif
