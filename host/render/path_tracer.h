// The engines that shade every sample: paths from the camera, in batches, to the film.
#ifndef TESSERA_RENDER_PATH_TRACER_H
#define TESSERA_RENDER_PATH_TRACER_H

#include "render/wave.h"

// When to stop. With only `samples` set, every pixel gets that many.
typedef struct {
    uint32_t samples;
    double noise, time_limit;         // 0 is off
    uint32_t full_width, full_height; // of the uncropped image, on which `noise` lays its tiles
    Watcher *watcher;                 // or NULL
} Sampling;

// Samples each of the frame's pixels, and fills `sums` with the film.
bool trace_paths(DeviceScene *scene, Frame frame, Sampling sampling, Progress progress, float *sums, PathCounts *counts,
                 Error *error);

#endif
