// The engines that shade every sample: paths from the camera, in batches, to the film.
#ifndef TESSERA_RENDER_PATH_TRACER_H
#define TESSERA_RENDER_PATH_TRACER_H

#include "render/crew.h"
#include "render/wave.h"

// When to stop. With only `samples` set, every pixel gets that many.
typedef struct {
    uint32_t samples;
    uint32_t first_sample, end_sample; // the range of those that is taken; an end of 0 is the last
    double noise, time_limit;          // 0 is off
    uint32_t full_width, full_height;  // of the uncropped image, on which `noise` lays its tiles
    Watcher *watcher;                  // or NULL
    Checkpoint *checkpoint;            // or NULL
    bool keeps_unfinished;             // the sums are filled even if it is stopped
} Sampling;

// Samples each of the frame's pixels, and fills `sums` with the film.
bool trace_paths(Crew *crew, Frame frame, Sampling sampling, Progress progress, float *sums, PathCounts *counts,
                 Error *error);

#endif
