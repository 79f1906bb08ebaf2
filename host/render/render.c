#include "render/render.h"

#include "render/film.h"

// The seconds since `mark`, which moves on to now.
static double lap(double *mark)
{
    double before = *mark;
    *mark = clock_seconds();
    return *mark - before;
}

static bool expose(const Scene *scene, const Settings *settings, DeviceScene *packed, Progress progress,
                   Picture *picture, PathCounts *counts, Error *error)
{
    Frame frame = describe_frame(scene, settings, packed->origin);
    float *sums = ALLOCATE(float, (size_t)frame.film.width *frame.film.height *frame.film.pixel_floats, error);
    if (!sums || !describe_picture(scene, settings, &frame.film, picture, error) ||
        !trace_paths(packed, frame, settings->samples, progress, sums, counts, error)) {
        free(sums);
        return false;
    }
    develop_film(scene, settings, &frame.film, sums, picture);
    return true;
}

bool render_scene(const Scene *scene, const Settings *settings, Device *device, Profile profile, Progress progress,
                  Picture *picture, RenderFigures *figures, Error *error)
{
    DeviceScene packed = {0};
    double mark = clock_seconds();
    bool done = report_progress(progress, STAGE_BUILDING, 0, error) &&
                pack_scene(scene, settings, device, profile, progress, &packed, error);
    done = done && build_kernels(&packed, ~0U, progress, error) && upload_scene(&packed, error);
    *figures = (RenderFigures){.geometry_seconds = lap(&mark) - packed.compile_seconds,
                               .compile_seconds = packed.compile_seconds,
                               .geometry_bytes = packed.geometry_bytes,
                               .micropolygons = packed.micropolygons};
    done = done && expose(scene, settings, &packed, progress, picture, &figures->counts, error);
    figures->render_seconds = lap(&mark);
    figures->rediced_micropolygons = packed.cache.micropolygons;
    figures->kernels_compiled = packed.kernels_compiled;
    free_device_scene(&packed);
    return done;
}
