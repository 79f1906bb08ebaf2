#include "render/render.h"

#include "base/room.h"
#include "render/film.h"
#include "render/passes.h"
#include "render/raster_plan.h"
#include "render/rasterizer.h"
#include "render/shadow_maps.h"
#include "render/watcher.h"
#include "scene/footprint.h"

static bool stay_at_end(void *user, Stage stage, double done)
{
    (void)done;
    const Progress *progress = user;
    return !progress->handler || progress->handler(progress->user, stage, 1);
}

// A wide filter or a lens scatters a pixel's samples far from it, so the unfiltered passes take a ray of their own.
static bool trace_centres(const Scene *scene, const Settings *settings, DeviceScene *packed, Progress progress,
                          const FilmLayout *film, float *sums, Error *error)
{
    Settings plain = *settings;
    plain.passes &= CENTRE_PASSES;
    if (!plain.passes)
        return true;
    plain.has_jitter = false;
    plain.max_depth = plain.export_count = 0;
    plain.clamp_direct = plain.clamp_indirect = plain.max_component = 0;
    Frame frame = describe_frame(scene, &plain, packed->origin);
    frame.camera.lens_radius = 0;
    float *centres = ALLOCATE(float, (size_t)film->width * film->height * frame.film.pixel_floats, error);
    bool done = centres && trace_paths(packed, frame, (Sampling){.samples = 1},
                                       (Progress){stay_at_end, &progress, NULL}, centres, &(PathCounts){0}, error);
    if (done)
        copy_passes(&frame.film, centres, film, sums);
    free(centres);
    return done;
}

static bool fill_film(const Scene *scene, const Settings *settings, DeviceScene *packed, Frame frame, Progress progress,
                      float *sums, RenderFigures *figures, Error *error)
{
    Sampling sampling = {settings->samples, settings->noise,  settings->time_limit,
                         settings->width,   settings->height, settings->watcher};
    if (!engine_rasterizes(settings->engine))
        return trace_paths(packed, frame, sampling, progress, sums, &figures->counts, error);
    describe_raster_frame(scene, settings, &packed->shaders, &frame);
    SampleWriter writer = {.scene = scene, .settings = settings, .draft = &figures->sample_file};
    bool done = rasterize(packed, &frame, settings, settings->sample_file ? &writer : NULL, progress, sums,
                          &figures->counts, error);
    close_sample_writer(&writer);
    return done;
}

bool develop(const Scene *scene, const Settings *settings, const FilmLayout *film, float *sums, Picture *picture,
             ClampFigures *clamping, Error *error)
{
    if (!describe_picture(scene, settings, film, picture, error) ||
        !measure_clamping(film, sums, settings->reports_clamp || settings->is_preview, clamping, error))
        return false;
    develop_film(scene, settings, film, sums, picture);
    return true;
}

// A CPU device has its copy in the same memory.
static size_t film_bytes(const FilmLayout *film, const Device *device)
{
    return (size_t)film->width * film->height * film->pixel_floats * sizeof(float) * (device->facts.is_cpu ? 2 : 1);
}

static bool expose(const Scene *scene, const Settings *settings, DeviceScene *packed, Progress progress,
                   Picture *picture, RenderFigures *figures, Error *error)
{
    Frame frame = describe_frame(scene, settings, packed->origin);
    if (settings->watcher)
        *settings->watcher =
            (Watcher){settings->watcher->show, settings->watcher->user, scene, settings, figures, clock_seconds(), 0};
    if (!check_room(film_bytes(&frame.film, packed->device), "the film", error))
        return false;
    float *sums = ALLOCATE(float, (size_t)frame.film.width *frame.film.height *frame.film.pixel_floats, error);
    // Describing the picture finds its mistakes before the work is done.
    bool done = sums && describe_picture(scene, settings, &frame.film, picture, error) &&
                fill_film(scene, settings, packed, frame, progress, sums, figures, error) &&
                trace_centres(scene, settings, packed, progress, &frame.film, sums, error) &&
                develop(scene, settings, &frame.film, sums, picture, &figures->clamping, error);
    if (!done)
        free(sums);
    return done;
}

// The pilot is too short to show progress of its own, but it can be stopped.
static bool stay_at_start(void *user, Stage stage, double done)
{
    (void)done;
    const Progress *progress = user;
    return !progress->handler || progress->handler(progress->user, stage, 0);
}

static bool settle_clamp(const Scene *scene, Settings *settings, DeviceScene *packed, Progress progress,
                         ClampFigures *figures, Error *error)
{
    double start = clock_seconds();
    bool done = !(settings->finds_clamp || settings->reports_clamp) ||
                run_pilot(scene, settings, packed, (Progress){stay_at_start, &progress, NULL}, &figures->curve, error);
    figures->clamp_indirect = settings->clamp_indirect =
        settings->finds_clamp ? figures->curve.chosen : settings->clamp_indirect;
    if (settings->time_limit > 0)
        settings->time_limit = most(settings->time_limit - (clock_seconds() - start), 1e-9);
    return done;
}

bool stage_scene(const Scene *scene, Settings *settings, Device *device, Profile profile, Progress progress,
                 const DeviceScene *earlier, DeviceScene *packed, Error *error)
{
    prepare_raster(scene, settings);
    if (!report_progress(progress, STAGE_BUILDING, 0, error) ||
        !repack_scene(scene, settings, device, profile, progress, earlier, packed, error))
        return false;
    uint32_t programs = PATH_PROGRAMS | (engine_rasterizes(settings->engine) ? raster_programs(packed, settings) : 0);
    return build_kernels(packed, programs, progress, error) && upload_scene(packed, error);
}

bool expose_scene(const Scene *scene, const Settings *settings, DeviceScene *packed, Progress progress,
                  Picture *picture, RenderFigures *figures, Error *error)
{
    Settings settled = *settings;
    double start = clock_seconds();
    *figures = (RenderFigures){.compile_seconds = packed->compile_seconds,
                               .kernels_compiled = packed->kernels_compiled,
                               .geometry_bytes = packed->geometry_bytes,
                               .micropolygons = packed->micropolygons};
    bool done = settle_clamp(scene, &settled, packed, progress, &figures->clamping, error) &&
                expose(scene, &settled, packed, progress, picture, figures, error);
    figures->render_seconds = clock_seconds() - start;
    figures->rediced_micropolygons = packed->cache.micropolygons;
    figures->paged_bytes = packed->pages.loaded_bytes;
    if (!done)
        close_draft(&figures->sample_file);
    return done;
}

static void blame_render(const Scene *scene, const DeviceScene *packed, const FilmLayout *film, Error *error)
{
    const Holding holdings[] = {
        {"the scene as the device holds it, with its BVH and grids", (double)packed->heap.size},
        {"the film, which grows with the resolution and the passes", (double)film_bytes(film, packed->device)}};
    blame_memory(scene, holdings, COUNT_OF(holdings), error);
}

bool render_scene(const Scene *scene, const Settings *settings, Device *device, Profile profile, Progress progress,
                  Picture *picture, RenderFigures *figures, Error *error)
{
    DeviceScene packed = {.device = device};
    Settings settled = *settings;
    double start = clock_seconds();
    bool done = stage_scene(scene, &settled, device, profile, progress, NULL, &packed, error);
    double geometry_seconds = clock_seconds() - start - packed.compile_seconds;
    Frame frame = describe_frame(scene, &settled, packed.origin);
    done = done && open_shadow_maps(&packed, &frame, error) &&
           expose_scene(scene, &settled, &packed, progress, picture, figures, error);
    figures->geometry_seconds = geometry_seconds;
    if (!done)
        blame_render(scene, &packed, &frame.film, error);
    close_shadow_maps(&packed);
    free_device_scene(&packed);
    return done;
}
