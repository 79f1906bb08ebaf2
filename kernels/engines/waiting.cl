// The stages of the geometry cache. A path that waits for a grid is in no queue, and has a wish.
#include "engines/path.h"
#include "trace/micropolygon.h"

INLINE void wish_for_hits(Heap heap, Segment segment, uint queue, uint field)
{
    GROUP_FOR (k, segment.state->counts[queue]) {
        uint path = segment.state->queues[queue][k];
        Hit hit = load_hit(segment, path, field);
        segment.state->wishes[path] = hit_grid(heap, hit) ? grid_wish(BVH_RECORD(heap, Grid, hit.leaf), queue) : queue;
    }
}

// Holds back the hits whose grids have gone since they were found, and lets go the paths whose grids have come.
STAGE hold(WAVE_PARAMETERS, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 1 << QUEUE_SURFACE | 1 << QUEUE_SHADOW_LAYER);
    wish_for_hits(heap, segment, QUEUE_SURFACE, PATH_RAY);
    wish_for_hits(heap, segment, QUEUE_SHADOW_LAYER, PATH_SHADOW_RAY);
    group_barrier();
    GROUP_FOR (path, SEGMENT_PATHS) {
        uint wish = segment.state->wishes[path], grid = wish >> WISH_GRID_SHIFT;
        if (!wish || (grid && !*HEAP_ELEMENT(heap, Address, scene_header(heap)->grid_pages, grid - 1)))
            continue;
        segment.state->wishes[path] = 0;
        enqueue(segment, wish % (1 << WISH_GRID_SHIFT), path);
    }
    close_segment(segment);
}

// For each grid, the complement of the first sample that waits for it.
STAGE list_wishes(WAVE_PARAMETERS, global uint *first_samples)
{
    OPEN_SEGMENT(segment, 0);
    GROUP_FOR (path, SEGMENT_PATHS) {
        uint grid = segment.state->wishes[path] >> WISH_GRID_SHIFT;
        if (grid)
            atomic_max(first_samples + grid - 1, ~path_words(segment, path, PATH_IDENTITY)->x);
    }
}
