// The stage that shades what the rays found. It is built with the features that the scene needs.
#include "engines/path_tracer.h"

// One more kind than materials have, for shadow rays at a see-through surface.
enum { SORT_SHADOW_LAYER = MATERIAL_KINDS, SORT_KINDS };

typedef struct {
    uint starts[SORT_KINDS + 1];
    ushort paths[SEGMENT_PATHS], ranks[SEGMENT_PATHS], sorted[SEGMENT_PATHS];
    uchar kinds[SEGMENT_PATHS];
} ShadingOrder;

// NOLINTBEGIN(clang-analyzer-core.*): it follows one work-item, and misses what the others write
// Sorts the segment's hits by kind of material, so that neighbours run the same code. Shadow layers come last.
INLINE uint sort_hits(Heap heap, Segment segment, GROUP_SHARED ShadingOrder *order)
{
    uint surfaces = segment.state->counts[QUEUE_SURFACE], count = surfaces + segment.state->counts[QUEUE_SHADOW_LAYER];
    GROUP_FOR (kind, SORT_KINDS + 1)
        order->starts[kind] = 0;
    group_barrier();
    GROUP_FOR (k, count) {
        uint index = k < surfaces ? segment.state->queues[QUEUE_SURFACE][k]
                                  : segment.state->queues[QUEUE_SHADOW_LAYER][k - surfaces];
        uint kind = SORT_SHADOW_LAYER;
        if (k < surfaces)
            prefetch_ahead(segment, QUEUE_SURFACE, k, surfaces);
        if (k < surfaces)
            kind =
                surface_material(heap, HEAP_RECORD(heap, Surface, hit_face(heap, load_hit(segment, index, PATH_RAY)).x))
                    ->kind;
        order->paths[k] = index;
        order->kinds[k] = kind;
        order->ranks[k] = group_add(order->starts + kind + 1, 1);
    }
    group_barrier();
    if (group_rank() == 0)
        for (uint kind = 0; kind < SORT_KINDS; ++kind)
            order->starts[kind + 1] += order->starts[kind];
    group_barrier();
    GROUP_FOR (k, count)
        order->sorted[order->starts[order->kinds[k]] + order->ranks[k]] = order->paths[k];
    group_barrier();
    return count;
}

// QUEUE_MISS to QUEUE_FREE. QUEUE_SURFACE and QUEUE_SHADOW_LAYER to QUEUE_SHADOW, QUEUE_RAY or QUEUE_FREE.
STAGE shade(WAVE_PARAMETERS, global const Frame *restrict frame, global float4 *restrict slots, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 1 << QUEUE_MISS | 1 << QUEUE_SURFACE | 1 << QUEUE_SHADOW_LAYER);
    GROUP_SHARED ShadingOrder order;
    Tracer tracer = {heap, segment, frame, slots};
    uint count = sort_hits(heap, segment, &order);
    uint misses = segment.state->counts[QUEUE_MISS];
    GROUP_FOR (k, misses) {
        prefetch_ahead(segment, QUEUE_MISS, k, misses);
        shade_miss(tracer, segment.state->queues[QUEUE_MISS][k]);
    }
    GROUP_FOR (batch, (count + BATCH_SIZE - 1) / BATCH_SIZE) {
        Vertex vertices[BATCH_SIZE];
        uint scattering = 0;
        for (uint k = batch * BATCH_SIZE; k < min((batch + 1) * BATCH_SIZE, count); ++k)
            scattering += begin_vertex(tracer, vertices + scattering % BATCH_SIZE, order.sorted[k],
                                       k >= order.starts[SORT_SHADOW_LAYER]);
        scatter(tracer, vertices, min(scattering, (uint)BATCH_SIZE));
    }
    close_segment(segment);
}
// NOLINTEND(clang-analyzer-core.*)
