// A work-group's view of its segment of the wave. This is where the profiles differ in how they hold
// paths and fill queues: a CPU's work-group is one work-item, which needs no atomics and no barriers.
#ifndef KERNELS_BASE_SEGMENT_H
#define KERNELS_BASE_SEGMENT_H

#include "base/builtins.h"
#include "shared/wave.h"

// The hint keeps Intel's CPU runtime from vectorising across work-items. When it does, calls of OUTLINE
// functions give wrong results, and inlining them all takes it minutes.
#define STAGE kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1), vec_type_hint(float8))) void

#ifdef FEATURE_VOLUMES
#define PATH_FIELDS VOLUME_PATH_FIELDS
#else
#define PATH_FIELDS PLAIN_PATH_FIELDS
#endif

#ifdef PROFILE_CPU

#define GROUP_SHARED private
#define BATCH_SIZE CPU_BATCH_SIZE // hits that a work-item shades side by side
#define FIELD_STRIDE 1
#define PATH_STRIDE PATH_FIELDS
INLINE uint group_rank(void) { return 0; }
INLINE void group_barrier(void) {}
// NOLINTNEXTLINE(clang-analyzer-core.*): it misses the loops that clear the counters
INLINE uint group_add(uint *counter, uint amount) { return (*counter += amount) - amount; }
INLINE void group_min(uint *least, uint value) { *least = min(*least, value); }

#else

#define GROUP_SHARED local
#define BATCH_SIZE 1
#define FIELD_STRIDE SEGMENT_PATHS
#define PATH_STRIDE 1
INLINE uint group_rank(void) { return get_local_id(0); }
INLINE void group_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
INLINE uint group_add(local uint *counter, uint amount) { return atomic_add(counter, amount); }
INLINE void group_min(local uint *least, uint value) { atomic_min(least, value); }

#endif

// Shares the indices below `count` among the work-group.
#define GROUP_FOR(index, count) for (uint index = group_rank(); (index) < (count); (index) += GROUP_SIZE)

typedef struct {
    global float4 *paths;
    global SegmentState *state;
    GROUP_SHARED uint *counts; // the queues' lengths as they grow; `state` has them as the stage found them
} Segment;

#define WAVE_PARAMETERS global float4 *restrict paths, global SegmentState *restrict segments

// A stage empties the queues whose bits are in `taken`, and may add to the others.
#define OPEN_SEGMENT(name, taken) \
    GROUP_SHARED uint queue_counts[QUEUE_COUNT]; \
    const Segment name = open_segment(paths, segments, queue_counts, taken)

INLINE Segment open_segment(global float4 *paths, global SegmentState *segments, GROUP_SHARED uint *counts, uint taken)
{
    size_t index = get_group_id(0);
    Segment segment = {paths + index * SEGMENT_PATHS * PATH_FIELDS, segments + index, counts};
    GROUP_FOR (queue, QUEUE_COUNT)
        counts[queue] = taken >> queue & 1 ? 0 : segment.state->counts[queue];
    group_barrier();
    return segment;
}

INLINE void close_segment(Segment segment)
{
    group_barrier();
    GROUP_FOR (queue, QUEUE_COUNT)
        segment.state->counts[queue] = segment.counts[queue];
}

// The run's sample that this work-group's segment takes as its nth.
INLINE uint segment_sample(uint n)
{
    return (n / SAMPLE_BLOCK * get_num_groups(0) + get_group_id(0)) * SAMPLE_BLOCK + n % SAMPLE_BLOCK;
}

// How many of the run's samples below `limit` are this segment's.
INLINE uint segment_share(uint limit)
{
    uint round = get_num_groups(0) * SAMPLE_BLOCK, first = get_group_id(0) * SAMPLE_BLOCK;
    return limit / round * SAMPLE_BLOCK + min(sub_sat(limit % round, first), (uint)SAMPLE_BLOCK);
}

INLINE void enqueue(Segment segment, uint queue, uint path)
{
    segment.state->queues[queue][group_add(segment.counts + queue, 1)] = path;
}

INLINE global float4 *path_field(Segment segment, uint path, uint field)
{
    return segment.paths + (size_t)path * PATH_STRIDE + (size_t)field * FIELD_STRIDE;
}

INLINE void prefetch_path(Segment segment, uint path)
{
#pragma unroll
    for (uint field = 0; field < PATH_FIELDS; field += 4)
        prefetch_line(path_field(segment, path, field));
}

// For a loop over a queue: fetches the path that it reaches some turns after entry `k`.
INLINE void prefetch_ahead(Segment segment, uint queue, uint k, uint count)
{
    prefetch_path(segment, segment.state->queues[queue][min(k + 16, count - 1)]);
}

// Integers go through an integer pointer: a device may flush a float that looks denormal.
INLINE global uint4 *path_words(Segment segment, uint path, uint field)
{
    return (global uint4 *)path_field(segment, path, field);
}

#endif
