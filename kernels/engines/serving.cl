// The stage after the shaders, for scenes whose shaders ask for anything.
#include "engines/serve.h"

// QUEUE_REQUEST to any queue but those of misses and shadow layers.
STAGE serve(TRACER_PARAMETERS, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 1 << QUEUE_REQUEST);
    Tracer tracer = {heap, segment, frame, slots, stacks, constants};
    GROUP_FOR (k, segment.state->counts[QUEUE_REQUEST]) {
        uint index = segment.state->queues[QUEUE_REQUEST][k];
        route_path(segment, index, serve_request(tracer, index));
    }
    close_segment(segment);
}
