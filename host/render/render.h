// Renders a scene to a picture.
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
    uint64_t device_paths[MAX_DEVICES];
    double weight; // of the first pixel's samples
    bool has_lost_device;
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

// With the settings' `keeps_unfinished`, a render that was stopped fails but leaves its picture so far, if it has one.
bool render_on_devices(const Scene *scene, const Settings *settings, Device *devices, const Profile *profiles,
                       size_t count, Progress progress, Picture *picture, RenderFigures *figures, Error *error);

static inline bool render_scene(const Scene *scene, const Settings *settings, Device *device, Profile profile,
                                Progress progress, Picture *picture, RenderFigures *figures, Error *error)
{
    return render_on_devices(scene, settings, device, &profile, 1, progress, picture, figures, error);
}

#endif
