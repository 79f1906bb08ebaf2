// The path tracer's loop on the host.
#ifndef TESSERA_RENDER_WAVEFRONT_H
#define TESSERA_RENDER_WAVEFRONT_H

#include "render/device_scene.h"
#include "shared/frame.h"

// When to stop. With only `samples` set, every pixel gets that many.
typedef struct {
    uint32_t samples;
    double noise, time_limit;         // 0 is off
    uint32_t full_width, full_height; // of the uncropped image, on which `noise` lays its tiles
} Sampling;

typedef struct {
    uint64_t paths, rays, shadow_rays, shader_runs;
    uint32_t samples; // the most that a pixel got
    bool is_out_of_time;
} PathCounts;

// Samples each of the frame's pixels, and fills `sums` with the film.
bool trace_paths(DeviceScene *scene, Frame frame, Sampling sampling, Progress progress, float *sums, PathCounts *counts,
                 Error *error);

#endif
