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

// The two halves of a render, which a preview calls apart. The first settles the settings; free `packed` whether or
// not it succeeds. `earlier` is as for repack_scene. The second needs the shadow maps to be open, and may be called
// with other cameras, sizes and samples.
bool stage_scene(const Scene *scene, Settings *settings, Device *device, Profile profile, Progress progress,
                 const DeviceScene *earlier, DeviceScene *packed, Error *error);
bool expose_scene(const Scene *scene, const Settings *settings, DeviceScene *packed, Progress progress,
                  Picture *picture, RenderFigures *figures, Error *error);

// On success the picture has taken over `sums`.
bool develop(const Scene *scene, const Settings *settings, const FilmLayout *film, float *sums, Picture *picture,
             ClampFigures *clamping, Error *error);

bool render_scene(const Scene *scene, const Settings *settings, Device *device, Profile profile, Progress progress,
                  Picture *picture, RenderFigures *figures, Error *error);

#endif
