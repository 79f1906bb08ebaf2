// Puts a test's rays into a wave, and takes their hits out.
#include "trace/walk.h"

INLINE uint own_rays(uint count) { return min(count - (uint)get_group_id(0) * SEGMENT_PATHS, (uint)SEGMENT_PATHS); }

// After the first layer, the rays that hit something go on from there.
STAGE queue_rays(WAVE_PARAMETERS, global const float4 *rays, uint count, uint layer, HEAP_PARAMETERS)
{
    OPEN_SEGMENT(segment, ~0U);
    GROUP_FOR (k, own_rays(count)) {
        global const float4 *ray = rays + 2 * (get_group_id(0) * SEGMENT_PATHS + k);
        if (layer == 0)
            store_ray(segment, k, PATH_RAY, (Ray){ray[0].xyz, ray[1].xyz, ray[0].w, 0, RAY_CAMERA}, (Hit){0});
        if (layer == 0 || load_hit(segment, k, PATH_RAY).leaf)
            enqueue(segment, QUEUE_RAY, k);
    }
    close_segment(segment);
}

STAGE trace_any(WAVE_PARAMETERS, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 0);
    trace_queue(heap, segment, QUEUE_RAY, PATH_RAY, true);
}

STAGE read_hits(WAVE_PARAMETERS, global uint4 *hits, uint count, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 0);
    GROUP_FOR (k, own_rays(count)) {
        Hit hit = load_hit(segment, k, PATH_RAY);
        uint rank = hit.instance ? HEAP_RECORD(heap, Instance, hit.instance)->rank : 0;
        hits[get_group_id(0) * SEGMENT_PATHS + k] =
            hit.leaf ? (uint4)(as_uint(hit.t), hit_face(heap, hit), rank) : (uint4)(0);
    }
}
