// The stage that shades what the rays found. It is built with the features that the scene needs.
#include "engines/path_tracer.h"

// After the kinds of material: hits whose shader has just run, and shadow rays at a see-through surface.
enum { SORT_SHADED = MATERIAL_KINDS, SORT_SHADOW_LAYER, ORDER_KEYS };
#include "base/order.h"

// NOLINTBEGIN(clang-analyzer-core.*): it follows one work-item, and misses what the others write
// Sorts the segment's hits by kind of material. Shadow layers come last.
INLINE uint sort_hits(Heap heap, Segment segment, GROUP_SHARED Order *order, GROUP_SHARED ushort *sorted)
{
    uint surfaces = segment.state->counts[QUEUE_SURFACE], layers = segment.state->counts[QUEUE_SHADOW_LAYER];
    uint shaded = HAS_SHADERS ? segment.state->counts[QUEUE_SHADED] : 0, count = surfaces + layers + shaded;
    open_order(order, ORDER_KEYS);
    GROUP_FOR (k, surfaces) {
        uint index = segment.state->queues[QUEUE_SURFACE][k];
        prefetch_ahead(segment, QUEUE_SURFACE, k, surfaces);
        global const Surface *surface =
            HEAP_RECORD(heap, Surface, hit_face(heap, load_hit(segment, index, PATH_RAY)).x);
        add_to_order(order, k, index, material_at(heap, surface->material)->kind);
    }
    GROUP_FOR (k, layers)
        add_to_order(order, surfaces + k, segment.state->queues[QUEUE_SHADOW_LAYER][k], SORT_SHADOW_LAYER);
    GROUP_FOR (k, shaded)
        add_to_order(order, surfaces + layers + k, segment.state->queues[QUEUE_SHADED][k], SORT_SHADED);
    close_order(order, ORDER_KEYS);
    GROUP_FOR (k, count)
        sorted[sorted_position(order, k)] = order->entries[k];
    group_barrier();
    return count;
}

// Misses, hits and shadow layers to QUEUE_SHADOW, QUEUE_LOOKUP, QUEUE_RAY, QUEUE_SURFACE, QUEUE_REQUEST or a path's
// end.
STAGE shade(TRACER_PARAMETERS, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 1 << QUEUE_MISS | 1 << QUEUE_SURFACE | 1 << QUEUE_SHADED | 1 << QUEUE_SHADOW_LAYER);
    GROUP_SHARED Order order;
    GROUP_SHARED ushort sorted[SEGMENT_PATHS];
    Tracer tracer = {heap, segment, frame, slots, stacks, constants};
    uint count = sort_hits(heap, segment, &order, sorted);
    uint misses = segment.state->counts[QUEUE_MISS];
    GROUP_FOR (k, misses) {
        prefetch_ahead(segment, QUEUE_MISS, k, misses);
        uint index = segment.state->queues[QUEUE_MISS][k];
        if (!take_step(tracer, index))
            shade_miss(tracer, index);
    }
    GROUP_FOR (batch, (count + BATCH_SIZE - 1) / BATCH_SIZE) {
        Vertex vertices[BATCH_SIZE];
        uint scattering = 0;
        for (uint k = batch * BATCH_SIZE; k < min((batch + 1) * BATCH_SIZE, count); ++k) {
            bool is_shadow = k >= order.starts[SORT_SHADOW_LAYER];
            if (HAS_SHADERS && min(k + BATCH_SIZE, count - 1) >= order.starts[SORT_SHADED]) {
                uint later = sorted[min(k + BATCH_SIZE, count - 1)];
                prefetch_path(segment, later);
                prefetch_level(heap, tracer_level(tracer, later, 0));
            }
            scattering += begin_vertex(tracer, vertices + scattering % BATCH_SIZE, sorted[k], is_shadow,
                                       HAS_SHADERS && !is_shadow && k >= order.starts[SORT_SHADED]);
        }
        scatter(tracer, vertices, min(scattering, (uint)BATCH_SIZE));
    }
    close_segment(segment);
}
// NOLINTEND(clang-analyzer-core.*)
