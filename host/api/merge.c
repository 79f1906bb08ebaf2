#include "api/internal.h"

#include "base/system.h"
#include "render/joining.h"
#include "render/merge.h"
#include "render/part_format.h"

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

static bool composite(const char *const *parts, size_t count, const TesseraOptions *options, TesseraPicture *result,
                      Error *error)
{
    Warnings warnings = {.handler = options->on_warning, .user = options->user, .is_strict = options->strict};
    Merge merge = {0};
    Device device = {0};
    bool done = open_merge(parts, count, options->filter == TESSERA_SCENE_FILTER, &warnings, &merge, error) &&
                open_chosen_device(options, &device, error) && merge_on(&device, &merge, *options, result, error);
    close_device(&device);
    close_merge(&merge);
    table_free(&warnings.seen);
    return done;
}

static bool join(const char *const *parts, size_t count, TesseraOptions options, TesseraPicture *result, Error *error)
{
    if (options.filter != TESSERA_SCENE_FILTER)
        return FAIL(error, STATUS_BAD_OPTION, "only sample files can be filtered anew, and %s is a picture", *parts);
    double start = clock_seconds();
    uint32_t samples = 0;
    bool done = join_parts(parts, count, (Progress){pass_progress, &options, NULL}, &result->picture, &samples, error);
    result->stats = (TesseraStats){.engine = "merge",
                                   .profile = "",
                                   .width = result->picture.width,
                                   .height = result->picture.height,
                                   .samples = samples,
                                   .wanted_samples = samples,
                                   .render_seconds = clock_seconds() - start,
                                   .host_peak_bytes = peak_memory_bytes()};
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
    (*picture)->threads = options->threads;
    int threads = limit_threads(options->threads);
    bool is_deep = false;
    if (is_sample_file(*parts, &is_deep, &outcome) &&
        (is_deep ? composite(parts, count, options, *picture, &outcome)
                 : join(parts, count, *options, *picture, &outcome)) &&
        apply_denoising(options, 0, *picture, &outcome)) {
        (*picture)->picture.view = (View){(ViewKind)options->view, options->exposure};
    } else {
        tessera_free_picture(*picture);
        *picture = NULL;
    }
    limit_threads(threads);
    return publish(&outcome, error);
}
