// The stage before the shaders.
#define ORDER_KEYS (MAX_SHADERS + QUEUE_COUNT)
#include "base/order.h"
#include "engines/dispatch.h"

// NOLINTBEGIN(clang-analyzer-core.*): it follows one work-item, and misses what the others write
INLINE void hand_out(Tracer tracer, GROUP_SHARED Order *order, uint count)
{
    uint shaders = shading_header(tracer.heap)->shader_count;
    close_order(order, shaders + QUEUE_COUNT);
    GROUP_FOR (k, count) {
        if (order->keys[k] < shaders)
            tracer.segment.state->queues[QUEUE_RUN][sorted_position(order, k)] = order->entries[k];
        else
            route_path(tracer.segment, order->entries[k] % RUN_FOR_SHADOW, order->keys[k] - shaders);
    }
    GROUP_FOR (shader, shaders + 1)
        tracer.segment.state->shader_starts[shader] = order->starts[shader];
}

// QUEUE_SURFACE, QUEUE_SHADOW_LAYER, QUEUE_RETURN and QUEUE_CALL to QUEUE_RUN. What needs no shader goes on its way.
STAGE dispatch(TRACER_PARAMETERS, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 1 << QUEUE_SURFACE | 1 << QUEUE_SHADOW_LAYER | 1 << QUEUE_RETURN | 1 << QUEUE_CALL);
    GROUP_SHARED Order order;
    GROUP_SHARED uint total_runs;
    Tracer tracer = {heap, segment, frame, slots, stacks, constants};
    global SegmentState *state = segment.state;
    uint shaders = shading_header(heap)->shader_count, runs = 0;
    uint surfaces = state->counts[QUEUE_SURFACE], hits = surfaces + state->counts[QUEUE_SHADOW_LAYER];
    uint returns = state->counts[QUEUE_RETURN], calls = state->counts[QUEUE_CALL];
    if (group_rank() == 0)
        total_runs = state->shader_runs;
    open_order(&order, shaders + QUEUE_COUNT);
    // In a short loop of their own, the reads that miss the cache overlap.
    GROUP_FOR (k, hits) {
        bool is_shadow = k >= surfaces;
        uint index = is_shadow ? state->queues[QUEUE_SHADOW_LAYER][k - surfaces] : state->queues[QUEUE_SURFACE][k];
        if (!is_shadow)
            prefetch_ahead(segment, QUEUE_SURFACE, k, surfaces);
        order.entries[k] = index + is_shadow * RUN_FOR_SHADOW;
        order.keys[k] = dispatch_unlocated(tracer, index, is_shadow);
    }
    GROUP_FOR (k, hits) {
        uint entry = order.entries[k], key = order.keys[k];
        if (key == NEEDS_POINT) {
            if (GROUP_SIZE == 1)
                prefetch_level(heap, tracer_level(tracer, order.entries[min(k + 8, hits - 1)] % RUN_FOR_SHADOW, 0));
            key = dispatch_hit(tracer, entry % RUN_FOR_SHADOW, k >= surfaces);
        }
        add_to_order(&order, k, entry, key);
        runs += key < shaders;
    }
    GROUP_FOR (k, returns) {
        uint index = state->queues[QUEUE_RETURN][k];
        add_to_order(&order, hits + k, index, dispatch_return(tracer, index));
    }
    GROUP_FOR (k, calls) {
        uint index = state->queues[QUEUE_CALL][k];
        add_to_order(&order, hits + returns + k, index,
                     waiting_shader(heap, tracer_level(tracer, index, path_level(segment, index))));
    }
    group_add(&total_runs, runs);
    hand_out(tracer, &order, hits + returns + calls);
    if (group_rank() == 0)
        state->shader_runs = total_runs;
    close_segment(segment);
}

// Readies the constant shaders to run, in one segment whose `stacks` are the constants.
STAGE dispatch_constants(TRACER_PARAMETERS, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, ~0U);
    GROUP_SHARED Order order;
    Tracer tracer = {heap, segment, frame, slots, stacks, constants};
    global const ShadingHeader *header = shading_header(heap);
    open_order(&order, header->shader_count + QUEUE_COUNT);
    GROUP_FOR (k, header->constant_count) {
        ConstantShader shader = *HEAP_ELEMENT(heap, ConstantShader, header->constants, k);
        *path_words(segment, k, PATH_CALLS) = 0;
        add_to_order(
            &order, k, k,
            start_surface(tracer, tracer_level(tracer, k, 0), shader.use, (uint2)(shader.surface, 0), false, 0));
    }
    hand_out(tracer, &order, header->constant_count);
    if (group_rank() == 0)
        segment.state->shader_runs = header->constant_count;
    close_segment(segment);
}
// NOLINTEND(clang-analyzer-core.*)
