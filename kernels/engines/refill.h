// Starts a run's next samples on a segment's free paths, as rays.
#ifndef KERNELS_ENGINES_REFILL_H
#define KERNELS_ENGINES_REFILL_H

#include "base/segment.h"

typedef struct {
    uint started, idle, waiting;
    uint count; // of the new paths
} Refill;

// For the run's samples below `limit`.
INLINE Refill open_refill(Segment segment, uint limit)
{
    global const SegmentState *state = segment.state;
    uint started = state->started, idle = state->counts[QUEUE_FREE];
    return (Refill){started, idle, state->counts[QUEUE_RAY], min(idle, segment_share(limit) - started)};
}

// Returns the kth new path, whose sample is `started + k` of the segment's.
INLINE uint take_free_path(Segment segment, Refill refill, uint k)
{
    uint entry = refill.idle - refill.count + k, index = segment.state->queues[QUEUE_FREE][entry];
    prefetch_ahead(segment, QUEUE_FREE, entry, refill.idle);
    segment.state->queues[QUEUE_RAY][refill.waiting + k] = index;
    return index;
}

// NOLINTBEGIN(clang-analyzer-core.*): it follows one work-item, and misses what the others write
INLINE void close_refill(Segment segment, Refill refill)
{
    group_barrier();
    if (group_rank() == 0) {
        segment.counts[QUEUE_FREE] -= refill.count;
        segment.counts[QUEUE_RAY] += refill.count;
        segment.state->started += refill.count;
    }
    close_segment(segment);
}
// NOLINTEND(clang-analyzer-core.*)

#endif
