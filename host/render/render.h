// Renders a scene to a picture on one device.
#ifndef TESSERA_RENDER_RENDER_H
#define TESSERA_RENDER_RENDER_H

#include "base/file.h"
#include "image/picture.h"
#include "render/clamping.h"

typedef struct {
    PathCounts counts;
    ClampFigures clamping;
    uint32_t kernels_compiled;
    double geometry_seconds, compile_seconds, render_seconds;
    size_t geometry_bytes;
    uint64_t micropolygons, rediced_micropolygons, paged_bytes;
    Draft sample_file; // if the settings ask for one. The caller closes it
} RenderFigures;

bool render_scene(const Scene *scene, const Settings *settings, Device *device, Profile profile, Progress progress,
                  Picture *picture, RenderFigures *figures, Error *error);

#endif
