#include "api/internal.h"

#include "render/render.h"

#include <string.h>

TesseraStatus tessera_list_devices(TesseraDevice **devices, size_t *count, TesseraError *error)
{
    Error outcome = {0}, ignored = {0};
    DeviceList list;
    *devices = list_devices(&list, &outcome) ? ALLOCATE(TesseraDevice, list.count, &outcome) : NULL;
    *count = *devices ? list.count : 0;
    size_t chosen = 0;
    bool has_default = choose_device(&list, NULL, &chosen, &ignored);
    for (size_t i = 0; i < *count; ++i) {
        const DeviceFacts *facts = list.items + i;
        TesseraDevice *device = *devices + i;
        *device = (TesseraDevice){.type = facts->is_gpu   ? "gpu"
                                          : facts->is_cpu ? "cpu"
                                                          : "other",
                                  .compute_units = facts->compute_units,
                                  .memory_bytes = facts->memory_bytes,
                                  .is_default = has_default && i == chosen};
        memcpy(device->name, facts->name, sizeof device->name);
        memcpy(device->vendor, facts->vendor, sizeof device->vendor);
        memcpy(device->platform, facts->platform, sizeof device->platform);
        memcpy(device->version, facts->version, sizeof device->version);
        memcpy(device->driver, facts->driver, sizeof device->driver);
    }
    free(list.items);
    return publish(&outcome, error);
}

bool open_chosen_device(const TesseraOptions *options, Device *device, Error *error)
{
    DeviceList list;
    size_t index = 0;
    bool done = list_devices(&list, error) && choose_device(&list, options->device, &index, error) &&
                open_device(list.items + index, options->threads > 0 ? (uint32_t)options->threads : 0, device, error);
    free(list.items);
    return done;
}

Profile chosen_profile(const TesseraOptions *options, const Device *device)
{
    const Profile *wishes[] = {NULL, &CPU_PROFILE, &GPU_PROFILE};
    return choose_profile(&device->facts, wishes[options->profile]);
}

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

static bool render_on(Device *device, const TesseraScene *scene, const Settings *settings, TesseraOptions options,
                      TesseraPicture *result, Error *error)
{
    Profile profile = chosen_profile(&options, device);
    RenderFigures figures;
    if (!render_scene(&scene->scene, settings, device, profile, (Progress){pass_progress, &options, pass_notice},
                      &result->picture, &figures, error))
        return false;
    result->clamping = figures.clamping;
    result->sample_file = figures.sample_file;
    result->stats = (TesseraStats){
        .engine = ENGINE_NAMES[settings->engine],
        .profile = profile.name,
        .width = result->picture.width,
        .height = result->picture.height,
        .samples = figures.counts.samples,
        .wanted_samples = engine_rasterizes(settings->engine) ? figures.counts.samples : settings->samples,
        .visibility_samples = figures.counts.visibility_samples,
        .is_out_of_time = figures.counts.is_out_of_time,
        .paths = figures.counts.paths,
        .rays = figures.counts.rays,
        .shadow_rays = figures.counts.shadow_rays,
        .surface_shader_runs = figures.counts.shader_runs,
        .kernels_compiled = figures.kernels_compiled,
        .clamp_indirect = figures.clamping.clamp_indirect,
        .found_clamp = settings->finds_clamp,
        .is_clamped = figures.clamping.clamp_indirect > 0 || settings->clamp_direct > 0 || settings->max_component > 0,
        .clamped_share = figures.clamping.removed_share,
        .load_seconds = scene->load_seconds,
        .compile_seconds = figures.compile_seconds,
        .geometry_seconds = figures.geometry_seconds,
        .render_seconds = figures.render_seconds,
        .host_peak_bytes = peak_memory_bytes(),
        .device_peak_bytes = device->peak_bytes,
        .geometry_peak_bytes = figures.geometry_bytes,
        .micropolygons = figures.micropolygons + figures.counts.lattice_points,
        .rediced_micropolygons = figures.rediced_micropolygons,
        .paged_bytes = figures.paged_bytes};
    memcpy(result->stats.device, device->facts.name, sizeof result->stats.device);
    return true;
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
    Device device = {0};
    int threads = limit_threads(options->threads);
    if (!open_chosen_device(options, &device, &outcome) ||
        !render_on(&device, scene, &settings, *options, *picture, &outcome) ||
        !apply_denoising(options, lent_passes, *picture, &outcome) ||
        !finish_picture(&scene->scene, &settings, options, *picture, &outcome)) {
        tessera_free_picture(*picture);
        *picture = NULL;
    }
    limit_threads(threads);
    close_device(&device);
    return publish(&outcome, error);
}
