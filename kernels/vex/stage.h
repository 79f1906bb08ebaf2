// The stage that runs one shader. It follows the shader's own code: run_main, and run_opacity if HAS_OPACITY.
#ifndef KERNELS_VEX_STAGE_H
#define KERNELS_VEX_STAGE_H

#include "vex/runtime.h"

INLINE Call open_call(Heap heap, Segment segment, global const Frame *view, Level level, uint path)
{
    Level frame = frame_of(heap, level, CONTEXT);
    uint4 head = *words_at(frame, FRAME_HEAD);
    Call call = {heap, segment, path, view, level, frame, use_at(heap, head.x), 0, (int)head.z, head.w};
    if (IS_SHAPES &&
        (surface_facts(&call)->attribute_count || hit_medium(heap, unpack_hit(*words_at(level, LEVEL_HIT)))))
        call.facts = surface_facts(&call);
    return call;
}

// This shader's part of QUEUE_RUN to QUEUE_REQUEST. A surface that is done goes to QUEUE_SHADED or QUEUE_SHADOW_LAYER.
STAGE run_shader(WAVE_PARAMETERS, global const Frame *restrict view, global float4 *restrict stacks, uint shader,
                 HEAP_PARAMETERS)
{
    global const SegmentState *state = segments + get_group_id(0);
    uint first = state->shader_starts[shader], count = state->shader_starts[shader + 1] - first;
    if (count == 0)
        return;
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 0);
    GROUP_FOR (k, count) {
        uint entry = state->queues[QUEUE_RUN][first + k], path = entry % RUN_FOR_SHADOW;
        bool is_shadow = entry >= RUN_FOR_SHADOW;
        uint later = state->queues[QUEUE_RUN][first + min(k + 16, count - 1)] % RUN_FOR_SHADOW;
        prefetch_line(path_field(segment, later, PATH_CALLS));
        prefetch_level(heap, level_of(heap, stacks, later, 0));
        // After one fault the render is lost, and more endless loops would only hold up the message.
        if (*(volatile global const uint *)&state->fault)
            break;
        Call call =
            open_call(heap, segment, view, level_of(heap, stacks, path, path_level(segment, path) + is_shadow), path);
        uint resume = words_at(call.frame, FRAME_HEAD)->y, outcome = RUN_FINISHED;
#if HAS_OPACITY
        if (resume == RESUME_FOR_OPACITY)
            outcome = run_opacity(&call, RESUME_AT_START);
        else
#endif
            outcome = run_main(&call, MAKES_REQUESTS ? resume : RESUME_AT_START);
        if (CONTEXT == CONTEXT_SURFACE && outcome == RUN_FINISHED)
            enqueue(segment, is_shadow ? QUEUE_SHADOW_LAYER : QUEUE_SHADED, path);
        else if (outcome != RUN_FAILED)
            enqueue(segment, QUEUE_REQUEST, path);
    }
    close_segment(segment);
}

#endif
