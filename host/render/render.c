#include "render/render.h"

#include "base/room.h"
#include "render/checkpoint.h"
#include "render/film.h"
#include "render/passes.h"
#include "render/raster_film.h"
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

static void pass_notice(void *user, const char *message) { give_notice(*(const Progress *)user, message); }

// A wide filter or a lens scatters a pixel's samples far from it, so the unfiltered passes take a ray of their own.
static bool trace_centres(const Scene *scene, const Settings *settings, Crew *crew, Progress progress,
                          const FilmLayout *film, float *sums, Error *error)
{
    Settings plain = *settings;
    plain.passes &= CENTRE_PASSES;
    if (!plain.passes)
        return true;
    plain.has_jitter = false;
    plain.max_depth = plain.export_count = 0;
    plain.clamp_direct = plain.clamp_indirect = plain.max_component = 0;
    Frame frame = describe_frame(scene, &plain, first_present(crew)->scene->origin);
    frame.camera.lens_radius = 0;
    float *centres = ALLOCATE(float, (size_t)film->width * film->height * frame.film.pixel_floats, error);
    bool done =
        centres && trace_paths(crew, frame, (Sampling){.samples = 1}, (Progress){stay_at_end, &progress, pass_notice},
                               centres, &(PathCounts){0}, error);
    if (done)
        copy_passes(&frame.film, centres, film, sums);
    free(centres);
    return done;
}

// Makes the pixels without weight black and clear. Returns whether there are others.
static bool blank_weightless(const FilmLayout *film, float *sums)
{
    bool has_others = false;
    for (size_t i = 0; i < (size_t)film->width * film->height; ++i) {
        float *weight = sums + i * film->pixel_floats + FILM_WEIGHT;
        has_others |= *weight != 0;
        *weight = *weight != 0 ? *weight : 1;
    }
    return has_others;
}

static bool fill_film(const Scene *scene, const Settings *settings, Crew *crew, Frame frame, Progress progress,
                      float *sums, RenderFigures *figures, Error *error)
{
    Sampling sampling = {settings->samples,    settings->first_sample,    settings->end_sample, settings->noise,
                         settings->time_limit, settings->width,           settings->height,     settings->watcher,
                         settings->checkpoint, settings->keeps_unfinished};
    SampleWriter writer = {.scene = scene, .settings = settings, .draft = &figures->sample_file};
    bool rasterizes = engine_rasterizes(settings->engine);
    if (rasterizes)
        describe_raster_frame(scene, settings, &first_present(crew)->scene->shaders, &frame);
    bool done = rasterizes ? rasterize(crew, &frame, settings, settings->sample_file ? &writer : NULL, progress, sums,
                                       &figures->counts, error)
                           : trace_paths(crew, frame, sampling, progress, sums, &figures->counts, error);
    close_sample_writer(&writer);
    for (size_t i = 0; i < crew->count; ++i)
        figures->device_paths[i] = crew->members[i].paths;
    figures->weight = sums[FILM_WEIGHT];
    if (done && figures->weight == 0) // a range may be just a last sample that has nothing to balance
        blank_weightless(&frame.film, sums);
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

static bool expose(const Scene *scene, const Settings *settings, Crew *crew, Progress progress, Picture *picture,
                   RenderFigures *figures, Error *error)
{
    const DeviceScene *packed = first_present(crew)->scene;
    Frame frame = describe_frame(scene, settings, packed->origin);
    if (settings->watcher)
        *settings->watcher =
            (Watcher){settings->watcher->show, settings->watcher->user, scene, settings, figures, clock_seconds(), 0};
    if (!check_room(film_bytes(&frame.film, packed->device), "the film", error))
        return false;
    float *sums = ALLOCATE(float, (size_t)frame.film.width *frame.film.height *frame.film.pixel_floats, error);
    // Describing the picture finds its mistakes before the work is done.
    bool done = sums && describe_picture(scene, settings, &frame.film, picture, error) &&
                fill_film(scene, settings, crew, frame, progress, sums, figures, error) &&
                trace_centres(scene, settings, crew, progress, &frame.film, sums, error) &&
                develop(scene, settings, &frame.film, sums, picture, &figures->clamping, error);
    if (!done && !(sums && settings->keeps_unfinished && error->status == STATUS_INTERRUPTED &&
                   blank_weightless(&frame.film, sums) &&
                   develop(scene, settings, &frame.film, sums, picture, &figures->clamping, &(Error){0})))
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

// A resumed render keeps the clamp that it had.
static bool settle_clamp(const Scene *scene, Settings *settings, Crew *crew, Progress progress, ClampFigures *figures,
                         Error *error)
{
    double start = clock_seconds();
    Checkpoint *checkpoint = settings->checkpoint;
    bool is_resumed = checkpoint && checkpoint->was_found, finds = settings->finds_clamp && !is_resumed;
    bool done =
        !(finds || settings->reports_clamp) ||
        run_pilot(scene, settings, crew, (Progress){stay_at_start, &progress, pass_notice}, &figures->curve, error);
    if (settings->finds_clamp)
        settings->clamp_indirect = is_resumed ? checkpoint->clamp : figures->curve.chosen;
    figures->clamp_indirect = settings->clamp_indirect;
    if (checkpoint)
        checkpoint->clamp = settings->clamp_indirect;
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

static bool expose_together(const Scene *scene, const Settings *settings, Crew *crew, Progress progress,
                            Picture *picture, RenderFigures *figures, Error *error)
{
    Settings settled = *settings;
    double start = clock_seconds();
    const DeviceScene *first = first_present(crew)->scene;
    *figures = (RenderFigures){.geometry_bytes = first->geometry_bytes, .micropolygons = first->micropolygons};
    for (size_t i = 0; i < crew->count; ++i) {
        figures->compile_seconds = most(figures->compile_seconds, crew->members[i].scene->compile_seconds);
        figures->kernels_compiled += crew->members[i].scene->kernels_compiled;
    }
    bool done = settle_clamp(scene, &settled, crew, progress, &figures->clamping, error) &&
                expose(scene, &settled, crew, progress, picture, figures, error);
    figures->render_seconds = clock_seconds() - start;
    figures->has_lost_device = count_present(crew) < crew->count;
    for (size_t i = 0; i < crew->count; ++i) {
        figures->rediced_micropolygons += crew->members[i].scene->cache.micropolygons;
        figures->paged_bytes += crew->members[i].scene->pages.loaded_bytes;
    }
    if (!done)
        close_draft(&figures->sample_file);
    return done;
}

bool expose_scene(const Scene *scene, const Settings *settings, DeviceScene *packed, Progress progress,
                  Picture *picture, RenderFigures *figures, Error *error)
{
    Crew crew = {.members = &(Member){.scene = packed}, .count = 1};
    return expose_together(scene, settings, &crew, progress, picture, figures, error);
}

static void blame_render(const Scene *scene, const DeviceScene *packed, const FilmLayout *film, Error *error)
{
    const Holding holdings[] = {
        {"the scene as the device holds it, with its BVH and grids", (double)packed->heap.size},
        {"the film, which grows with the resolution and the passes", (double)film_bytes(film, packed->device)}};
    blame_memory(scene, holdings, COUNT_OF(holdings), error);
}

typedef struct {
    const Scene *scene;
    const Settings *settings;
    Crew *crew;
    Progress progress;
} Staging;

static bool stage_member(void *context, Member *member, Progress progress)
{
    const Staging *staging = context;
    DeviceScene *packed = member->scene;
    Settings own = *staging->settings;
    if (!stage_scene(staging->scene, &own, packed->device, packed->profile, progress, NULL, packed, &member->error))
        return false;
    Frame frame = describe_frame(staging->scene, &own, packed->origin);
    return open_shadow_maps(packed, &frame, &member->error);
}

static bool watch_staging(void *context, Error *error)
{
    const Staging *staging = context;
    const Member *member = first_present(staging->crew);
    return report_progress(staging->progress, member->stage, member->done, error);
}

static bool stage_crew(Staging staging, Error *error)
{
    Member *first = staging.crew->members;
    return staging.crew->count == 1
               ? stage_member(&staging, first, staging.progress) || pass_failure(first, error)
               : work_together(staging.crew, (Shift){stage_member, watch_staging, &staging}, staging.progress, error);
}

bool render_on_devices(const Scene *scene, const Settings *settings, Device *devices, const Profile *profiles,
                       size_t count, Progress progress, Picture *picture, RenderFigures *figures, Error *error)
{
    *figures = (RenderFigures){0};
    Crew crew = {.members = ALLOCATE(Member, count, error), .count = count};
    DeviceScene *packed = crew.members ? ALLOCATE(DeviceScene, count, error) : NULL;
    for (size_t i = 0; packed && i < count; ++i) {
        packed[i] = (DeviceScene){.device = devices + i, .profile = profiles[i]};
        crew.members[i].scene = packed + i;
    }
    Settings settled = *settings;
    prepare_raster(scene, &settled);
    double start = clock_seconds();
    bool done = packed && stage_crew((Staging){scene, &settled, &crew, progress}, error);
    double staging_seconds = clock_seconds() - start;
    done = done && expose_together(scene, &settled, &crew, progress, picture, figures, error);
    figures->geometry_seconds = staging_seconds - figures->compile_seconds;
    if (packed && !done) {
        Frame frame = describe_frame(scene, &settled, packed->origin);
        blame_render(scene, packed, &frame.film, error);
    }
    for (size_t i = 0; packed && i < count; ++i) {
        close_shadow_maps(packed + i);
        free_device_scene(packed + i);
    }
    free(packed);
    free(crew.members);
    return done;
}
