// The path tracer's loop on the host.
#ifndef TESSERA_RENDER_WAVEFRONT_H
#define TESSERA_RENDER_WAVEFRONT_H

#include "render/device_scene.h"
#include "shared/frame.h"

typedef struct {
    uint64_t paths, rays, shadow_rays, shader_runs;
} PathCounts;

// Takes `samples` samples of each of the frame's pixels, and fills `sums` with the film.
bool trace_paths(DeviceScene *scene, Frame frame, uint32_t samples, Progress progress, float *sums, PathCounts *counts,
                 Error *error);

#endif
