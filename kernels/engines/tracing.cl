// The stages that trace rays. They know nothing of materials, so one build serves every scene.
#include "engines/path.h"
#include "trace/walk.h"

// QUEUE_RAY to QUEUE_SURFACE or QUEUE_MISS. With media, both stages leave the rest to those of travelling.cl.
STAGE trace(WAVE_PARAMETERS, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 1 << QUEUE_RAY);
    uint count = segment.state->counts[QUEUE_RAY];
    trace_queue(heap, segment, QUEUE_RAY, PATH_RAY, false);
    GROUP_FOR (k, count) {
        uint index = segment.state->queues[QUEUE_RAY][k];
        if (!waits_for_grid(segment, index))
            enqueue(segment,
                    HAS_VOLUMES                               ? QUEUE_TRAVEL
                    : load_hit(segment, index, PATH_RAY).leaf ? QUEUE_SURFACE
                                                              : QUEUE_MISS,
                    index);
    }
    if (group_rank() == 0)
        segment.state->rays += count;
    close_segment(segment);
}

// QUEUE_SHADOW to QUEUE_SHADOW_LAYER, or to where the path was going, with the light added if it arrives.
STAGE trace_shadows(WAVE_PARAMETERS, global const Frame *restrict frame, global float4 *restrict slots, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 1 << QUEUE_SHADOW);
    uint count = segment.state->counts[QUEUE_SHADOW];
    trace_queue(heap, segment, QUEUE_SHADOW, PATH_SHADOW_RAY, true);
    GROUP_FOR (k, count) {
        uint index = segment.state->queues[QUEUE_SHADOW][k];
        if (waits_for_grid(segment, index))
            continue;
        if (HAS_VOLUMES) {
            enqueue(segment, QUEUE_SHADOW_TRAVEL, index);
            continue;
        }
        Hit hit = load_hit(segment, index, PATH_SHADOW_RAY);
        if (scene_header(heap)->has_see_through && hit.leaf && hit_is_see_through(heap, hit)) {
            enqueue(segment, QUEUE_SHADOW_LAYER, index);
            continue;
        }
        ShadowErrand errand = load_errand(segment, index);
        finish_errand(segment, frame, slots, index, errand, keep_if(errand.light, hit.leaf == 0));
    }
    if (group_rank() == 0)
        segment.state->shadow_rays += count;
    close_segment(segment);
}
