#include "api/internal.h"

#include "render/checkpoint.h"
#include "render/job.h"
#include "render/watcher.h"

#include <stdio.h>
#include <string.h>

static bool pass_progress(void *user, Stage stage, double done)
{
    const TesseraOptions *options = user;
    return !options->on_progress || options->on_progress(options->user, (TesseraStage)stage, done);
}

static void pass_notice(void *user, const char *message)
{
    const TesseraOptions *options = user;
    if (options->on_notice)
        options->on_notice(options->user, message);
}

void record_figures(const TesseraScene *scene, const Settings *settings, const Device *device, Profile profile,
                    const RenderFigures *figures, TesseraPicture *result)
{
    result->clamping = figures->clamping;
    result->sample_file = figures->sample_file;
    result->stats = (TesseraStats){
        .engine = ENGINE_NAMES[settings->engine],
        .profile = profile.name,
        .width = result->picture.width,
        .height = result->picture.height,
        .samples = figures->counts.samples,
        .wanted_samples = engine_rasterizes(settings->engine) ? figures->counts.samples
                          : settings->end_sample              ? settings->end_sample - settings->first_sample
                                                              : settings->samples,
        .was_resumed = settings->checkpoint && settings->checkpoint->was_found,
        .visibility_samples = figures->counts.visibility_samples,
        .is_out_of_time = figures->counts.is_out_of_time,
        .paths = figures->counts.paths,
        .rays = figures->counts.rays,
        .shadow_rays = figures->counts.shadow_rays,
        .surface_shader_runs = figures->counts.shader_runs,
        .kernels_compiled = figures->kernels_compiled,
        .clamp_indirect = figures->clamping.clamp_indirect,
        .found_clamp = settings->finds_clamp,
        .is_clamped = figures->clamping.clamp_indirect > 0 || settings->clamp_direct > 0 || settings->max_component > 0,
        .clamped_share = figures->clamping.removed_share,
        .load_seconds = scene->load_seconds,
        .compile_seconds = figures->compile_seconds,
        .geometry_seconds = figures->geometry_seconds,
        .render_seconds = figures->render_seconds,
        .host_peak_bytes = peak_memory_bytes(),
        .device_peak_bytes = device->peak_bytes,
        .geometry_peak_bytes = figures->geometry_bytes,
        .micropolygons = figures->micropolygons + figures->counts.lattice_points,
        .rediced_micropolygons = figures->rediced_micropolygons,
        .paged_bytes = figures->paged_bytes};
    memcpy(result->stats.device, device->facts.name, sizeof result->stats.device);
}

typedef struct {
    const TesseraScene *scene;
    const Settings *settings;
    const TesseraOptions *options;
    const Device *device;
    Profile profile;
} Audience;

static bool pass_picture(void *user, Picture *picture, const RenderFigures *figures, Error *error)
{
    const Audience *audience = user;
    TesseraPicture *partial = ALLOCATE(TesseraPicture, 1, error);
    if (!partial) {
        free_picture(picture);
        free(figures->clamping.map);
        return false;
    }
    partial->picture = *picture;
    partial->picture.view = (View){(ViewKind)audience->options->view, audience->options->exposure};
    record_figures(audience->scene, audience->settings, audience->device, audience->profile, figures, partial);
    partial->sample_file = (Draft){0};
    partial->is_partial = true;
    audience->options->on_picture(audience->options->user, partial);
    tessera_free_picture(partial);
    return true;
}

static bool record_devices(const TesseraSession *session, const Profile *profiles, const RenderFigures *figures,
                           TesseraPicture *result, Error *error)
{
    result->devices = ALLOCATE(TesseraDeviceStats, session->count, error);
    for (size_t i = 0; result->devices && i < session->count; ++i) {
        TesseraDeviceStats *own = result->devices + result->device_count++;
        *own = (TesseraDeviceStats){.profile = profiles[i].name, .paths = figures->device_paths[i]};
        memcpy(own->name, session->devices[i].facts.name, sizeof own->name);
        result->stats.device_peak_bytes = larger(result->stats.device_peak_bytes, session->devices[i].peak_bytes);
    }
    return result->devices;
}

static bool render_on(TesseraSession *session, const TesseraScene *scene, Settings settings, TesseraOptions options,
                      TesseraPicture *result, RenderFigures *figures, Error *error)
{
    Progress progress = {pass_progress, &options, pass_notice};
    if (!open_devices(session, &options, progress, error))
        return false;
    if (settings.sample_file && session->count > 1)
        return FAIL(error, STATUS_BAD_OPTION, "a sample file is written in order, so write-samples takes one device");
    Profile profiles[MAX_DEVICES];
    for (size_t i = 0; i < session->count; ++i) {
        profiles[i] = chosen_profile(&options, session->devices + i);
        session->devices[i].peak_bytes = 0;
    }
    Audience audience = {scene, &settings, &options, session->devices, chosen_profile(&options, session->devices)};
    Watcher watcher = {.show = pass_picture, .user = &audience};
    settings.watcher = options.on_picture ? &watcher : NULL;
    bool done = render_on_devices(&scene->scene, &settings, session->devices, profiles, session->count, progress,
                                  &result->picture, figures, error);
    if (result->picture.values) {
        record_figures(scene, &settings, session->devices, audience.profile, figures, result);
        done = record_devices(session, profiles, figures, result, error) && done;
    }
    if (figures->has_lost_device || error->status == STATUS_DEVICE) // the next render starts them anew
        close_devices(session);
    return done;
}

static bool render_picture(const TesseraScene *scene, Settings settings, const TesseraOptions *options, uint32_t lent,
                           TesseraPicture *result, Error *error)
{
    TesseraSession own = {0};
    Checkpoint checkpoint = {0};
    RenderFigures figures = {0};
    Digest digest = {0};
    bool is_split = is_part(options, &settings);
    bool done = !(is_split || options->checkpoint) || digest_files(&scene->files, &digest, error);
    cJSON *job = done && options->checkpoint ? describe_job(digest, &settings, JOB_OF_CHECKPOINT, error) : NULL;
    if (job && scene->scene.shaders.count)
        note_few_samples(job, &settings, error);
    settings.checkpoint = job ? &checkpoint : NULL;
    settings.keeps_unfinished = options->keeps_unfinished;
    done = error->status == STATUS_OK &&
           (!job || open_checkpoint(options->checkpoint, options->checkpoint_every, job, &checkpoint, error)) &&
           render_on(options->session ? options->session : &own, scene, settings, *options, result, &figures, error) &&
           apply_denoising(options, lent, result, error) &&
           (!is_split || describe_part(digest, &settings, &figures, &result->picture, error));
    if (error->status == STATUS_INTERRUPTED && checkpoint.is_saved)
        snprintf(error->message, sizeof error->message, "the render was stopped, and can go on from %s",
                 checkpoint.path);
    close_devices(&own);
    close_checkpoint(&checkpoint);
    cJSON_Delete(job);
    return done;
}

TesseraStatus tessera_render(const TesseraScene *scene, const TesseraOptions *options, TesseraPicture **picture,
                             TesseraError *error)
{
    Error outcome = {0};
    Settings settings;
    Warnings warnings = {.handler = options->on_warning, .user = options->user, .is_strict = options->strict};
    uint32_t lent_passes = 0;
    bool is_ready = apply_options(options, &scene->scene, &settings, &outcome) &&
                    prepare_denoising(&scene->scene, options, &settings, &lent_passes, &outcome) &&
                    (settings.engine == scene->checked_engine ||
                     warn_of_black_shaders(&scene->scene, settings.engine, &warnings, &outcome));
    table_free(&warnings.seen);
    *picture = is_ready ? ALLOCATE(TesseraPicture, 1, &outcome) : NULL;
    if (!*picture)
        return publish(&outcome, error);
    int threads = limit_threads(options->threads);
    bool done = render_picture(scene, settings, options, lent_passes, *picture, &outcome);
    bool is_unfinished =
        options->keeps_unfinished && outcome.status == STATUS_INTERRUPTED && (*picture)->picture.values;
    Error *later = done ? &outcome : &(Error){0};
    if (!(done || (is_unfinished && add_picture_integer(&(*picture)->picture, "tessera/unfinished", 1, later))) ||
        !finish_picture(&scene->scene, &settings, options, *picture, later)) {
        tessera_free_picture(*picture);
        *picture = NULL;
    }
    limit_threads(threads);
    return publish(&outcome, error);
}
