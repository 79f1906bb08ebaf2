#include "api/internal.h"

#include "base/system.h"
#include "render/merge.h"

#include <string.h>

static bool pass_progress(void *user, Stage stage, double done)
{
    const TesseraOptions *options = user;
    TesseraStage shown = stage == STAGE_RENDERING ? TESSERA_MERGING : (TesseraStage)stage;
    return !options->on_progress || options->on_progress(options->user, shown, done);
}

static bool merge_on(Device *device, Merge *merge, TesseraOptions options, TesseraPicture *result, Error *error)
{
    DeviceScene kernels = {.device = device, .profile = chosen_profile(&options, device)};
    Filter filter = chosen_filter(&options, merge->filter);
    double start = clock_seconds();
    bool done =
        merge_samples(merge, &kernels, &filter, (Progress){pass_progress, &options, NULL}, &result->picture, error);
    result->picture.view = (View){(ViewKind)options.view, options.exposure};
    result->threads = options.threads;
    result->stats = (TesseraStats){.engine = "merge",
                                   .profile = kernels.profile.name,
                                   .width = merge->crop.width,
                                   .height = merge->crop.height,
                                   .samples = merge->side * merge->side,
                                   .wanted_samples = merge->side * merge->side,
                                   .visibility_samples = merge->samples_read,
                                   .kernels_compiled = kernels.kernels_compiled,
                                   .compile_seconds = kernels.compile_seconds,
                                   .render_seconds = clock_seconds() - start - kernels.compile_seconds,
                                   .host_peak_bytes = peak_memory_bytes(),
                                   .device_peak_bytes = device->peak_bytes};
    memcpy(result->stats.device, device->facts.name, sizeof result->stats.device);
    free_device_scene(&kernels);
    return done;
}

TesseraStatus tessera_merge(const char *const *parts, size_t count, const TesseraOptions *options,
                            TesseraPicture **picture, TesseraError *error)
{
    Error outcome = {0};
    bool is_ready = check_options(options, &outcome) &&
                    (count > 0 || FAIL(&outcome, STATUS_BAD_OPTION, "there are no parts to merge"));
    *picture = is_ready ? ALLOCATE(TesseraPicture, 1, &outcome) : NULL;
    if (!*picture)
        return publish(&outcome, error);
    Warnings warnings = {.handler = options->on_warning, .user = options->user, .is_strict = options->strict};
    Merge merge = {0};
    Device device = {0};
    int threads = limit_threads(options->threads);
    if (!open_merge(parts, count, options->filter == TESSERA_SCENE_FILTER, &warnings, &merge, &outcome) ||
        !open_chosen_device(options, &device, &outcome) || !merge_on(&device, &merge, *options, *picture, &outcome)) {
        tessera_free_picture(*picture);
        *picture = NULL;
    }
    limit_threads(threads);
    close_device(&device);
    close_merge(&merge);
    table_free(&warnings.seen);
    return publish(&outcome, error);
}
