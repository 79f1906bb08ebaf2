#include "api/internal.h"

#include "base/allotment.h"
#include "base/spelling.h"
#include "image/denoise.h"
#include "render/passes.h"

#include <float.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

TesseraOptions tessera_default_options(void)
{
    return (TesseraOptions){.width = TESSERA_FROM_SCENE,
                            .height = TESSERA_FROM_SCENE,
                            .samples = TESSERA_FROM_SCENE,
                            .seed = TESSERA_FROM_SCENE,
                            .max_depth = TESSERA_FROM_SCENE,
                            .max_diffuse = TESSERA_FROM_SCENE,
                            .max_glossy = TESSERA_FROM_SCENE,
                            .max_transmission = TESSERA_FROM_SCENE,
                            .ao = TESSERA_FROM_SCENE,
                            .ao_distance = TESSERA_FROM_SCENE,
                            .shading_samples = TESSERA_FROM_SCENE,
                            .samples_collect = TESSERA_FROM_SCENE,
                            .samples_motion = TESSERA_FROM_SCENE,
                            .ray_samples = TESSERA_FROM_SCENE,
                            .bucket = TESSERA_FROM_SCENE,
                            .noise = TESSERA_FROM_SCENE,
                            .time_limit = TESSERA_FROM_SCENE,
                            .fps = 24,
                            .checkpoint_every = 60,
                            .clamp_direct = TESSERA_FROM_SCENE,
                            .clamp_indirect = TESSERA_FROM_SCENE};
}

static bool check_bounds(const char *name, double value, double low, double high, Error *error)
{
    return (value >= low && value <= high) ||
           FAIL(error, STATUS_BAD_OPTION, "%s must be from %.10g to %.10g, not %.10g", name, low, high, value);
}

static bool check_range(const char *name, double value, double low, double high, Error *error)
{
    return value == TESSERA_FROM_SCENE || check_bounds(name, value, low, high, error);
}

// The widest export of that name, with no components if there is none.
static ExportPass find_export(const Scene *scene, const char *name, Guess *guess)
{
    ExportPass found = {0};
    for (size_t i = 0; i < scene->shaders.count; ++i) {
        const Shader *shader = scene->shaders.items + i;
        for (size_t k = 0; k < shader->parameter_count && shader->context == CONTEXT_SURFACE; ++k) {
            const ShaderParameter *parameter = shader->parameters + k;
            if (!parameter->is_export || !is_plain_parameter(parameter))
                continue;
            consider_name(guess, parameter->name);
            if (strcmp(parameter->name, name) == 0 && kind_components(parameter->kind) > found.components)
                found = (ExportPass){parameter->name, kind_components(parameter->kind)};
        }
    }
    return found;
}

static bool add_export(const Scene *scene, const char *name, Settings *settings, Error *error)
{
    Guess guess = start_guess(name);
    ExportPass pass = find_export(scene, name, &guess);
    if (!pass.components)
        return FAIL(error, STATUS_BAD_OPTION,
                    "there is no pass \"%s\"%s%s%s; the passes are light, lightgroups, albedo, normal, depth, "
                    "position, uv, motion, ao, cryptomatte, samples and the exports of the scene's surface shaders",
                    name, HINT(guess));
    if (pass.components == 1 && strlen(name) == 1 && strchr("RGBAZ", *name))
        return FAIL(error, STATUS_BAD_OPTION, "the export %s has the name of one of the picture's own channels", name);
    for (uint32_t k = 0; k < settings->export_count; ++k)
        if (strcmp(settings->exports[k].name, name) == 0)
            return true;
    if (settings->export_count == MAX_EXPORT_PASSES)
        return FAIL(error, STATUS_BAD_OPTION, "at most %d exports can be passes", MAX_EXPORT_PASSES);
    settings->exports[settings->export_count++] = pass;
    return true;
}

static bool parse_passes(const char *list, const Scene *scene, Settings *settings, Error *error)
{
    for (; list && *list; list += *list == ',') {
        char name[CHANNEL_NAME_SIZE - 2];
        size_t length = strcspn(list, ",");
        if (length >= sizeof name)
            return FAIL(error, STATUS_BAD_OPTION, "the name of a pass may have at most %zu letters", sizeof name - 1);
        snprintf(name, sizeof name, "%.*s", (int)length, list);
        int kind = pass_named(list, length);
        Guess unused = start_guess(name);
        if (kind >= 0 &&
            (kind <= PASS_UV || !find_export(scene, name, &unused).components)) // a shader's own albedo wins
            settings->passes |= 1U << kind;
        else if (!add_export(scene, name, settings, error))
            return false;
        list += length;
    }
    return true;
}

static bool check_size(int64_t width, int64_t height, Error *error)
{
    return width * height <= MAX_IMAGE_PIXELS ||
           FAIL(error, STATUS_BAD_OPTION, "%lld x %lld is more than the limit of %d pixels", (long long)width,
                (long long)height, MAX_IMAGE_PIXELS);
}

static bool check_model_options(const TesseraOptions *options, Error *error)
{
    if (options->up > TESSERA_Z_UP)
        return FAIL(error, STATUS_BAD_OPTION, "up is not one of its enumeration");
    return check_bounds("the frame", (double)options->frame, INT32_MIN, INT32_MAX, error) &&
           check_bounds("fps", options->fps, 1e-3, 1e6, error) &&
           check_bounds("shutter", options->shutter, 0, 1000, error);
}

bool check_options(const TesseraOptions *options, Error *error)
{
    const double *crop = options->crop;
    if (options->crop_unit != TESSERA_SCENE_CROP &&
        !(crop[0] >= 0 && crop[1] >= 0 && crop[0] < crop[2] && crop[1] < crop[3]))
        return FAIL(error, STATUS_BAD_OPTION, "the crop from %g,%g to %g,%g holds no pixel", crop[0], crop[1], crop[2],
                    crop[3]);
    if (options->engine > TESSERA_MICROPOLY || options->shade_at > TESSERA_AT_CENTRE ||
        options->filter > TESSERA_SINC || options->profile > TESSERA_GPU_PROFILE ||
        options->crop_unit > TESSERA_CROP_SHARES)
        return FAIL(error, STATUS_BAD_OPTION,
                    "the engine, shade_at, filter, profile or crop unit is not one of its enumeration");
    return check_range("the width", (double)options->width, 1, MAX_IMAGE_SIDE, error) &&
           check_range("the height", (double)options->height, 1, MAX_IMAGE_SIDE, error) &&
           check_size(options->width, options->height, error) &&
           check_range("spp", (double)options->samples, 1, MAX_SAMPLES, error) &&
           check_range("the seed", (double)options->seed, 0, UINT32_MAX, error) &&
           check_range("max-depth", (double)options->max_depth, 0, MAX_PATH_DEPTH, error) &&
           check_range("the filter's width", options->filter_width, 0, MAX_FILTER_WIDTH, error) &&
           check_range("clamp-direct", options->clamp_direct, 0, FLT_MAX, error) &&
           (options->clamp_indirect == TESSERA_AUTOMATIC ||
            check_range("clamp-indirect", options->clamp_indirect, 0, FLT_MAX, error)) &&
           check_range("max-diffuse", (double)options->max_diffuse, 0, MAX_LOBE_LIMIT, error) &&
           check_range("max-glossy", (double)options->max_glossy, 0, MAX_LOBE_LIMIT, error) &&
           check_range("max-transmission", (double)options->max_transmission, 0, MAX_LOBE_LIMIT, error) &&
           check_range("ao", options->ao, 0, 1e12, error) &&
           check_range("ao-distance", options->ao_distance, 0, 1e30, error) &&
           check_range("shading-samples", options->shading_samples, LEAST_SHADING_SAMPLES, MAX_SHADING_SAMPLES,
                       error) &&
           check_range("samples-collect", (double)options->samples_collect, 1, MAX_SAMPLES_COLLECT, error) &&
           check_range("samples-motion", (double)options->samples_motion, 1, MAX_SAMPLES_MOTION, error) &&
           check_range("ray-samples", (double)options->ray_samples, 1, MAX_SAMPLES, error) &&
           check_range("bucket", (double)options->bucket, 1, MAX_BUCKET, error) &&
           check_range("geometry-cache", (double)options->geometry_cache, 0, 1e18, error) &&
           check_range("texture-cache", (double)options->texture_cache, 0, 1e18, error) &&
           check_view(options->view, options->exposure, error) && check_range("noise", options->noise, 0, 1, error) &&
           check_range("time-limit", options->time_limit, 0, 1e9, error) && check_model_options(options, error) &&
           check_split_options(options, error) && check_range("threads", (double)options->threads, 0, 65536, error);
}

TesseraStatus tessera_check_options(const TesseraOptions *options, TesseraError *error)
{
    Error outcome = {0};
    if (check_options(options, &outcome) && options->denoise)
        check_denoiser(&outcome);
    return publish(&outcome, error);
}

static void override(uint32_t *setting, int64_t option)
{
    *setting = option == TESSERA_FROM_SCENE ? *setting : (uint32_t)option;
}

static bool apply_crop(const TesseraOptions *options, Settings *settings, Error *error)
{
    for (int k = 0; k < 4 && options->crop_unit != TESSERA_SCENE_CROP; ++k) {
        double size = options->crop_unit == TESSERA_CROP_SHARES ? 1 : k % 2 ? settings->height : settings->width;
        if (options->crop[k] > size)
            return FAIL(error, STATUS_BAD_OPTION, "the crop reaches to %g, outside the image of %u x %u",
                        options->crop[k], settings->width, settings->height);
        settings->crop[2 * (k % 2) + k / 2] = options->crop[k] / size;
    }
    uint32_t pixels[4];
    crop_pixels(settings, pixels);
    return (pixels[0] < pixels[1] && pixels[2] < pixels[3]) ||
           FAIL(error, STATUS_BAD_OPTION, "the crop holds no pixel of the image of %u x %u", settings->width,
                settings->height);
}

static void apply_raster_options(const TesseraOptions *options, RasterSettings *raster)
{
    if (options->samples != TESSERA_FROM_SCENE)
        raster->samples_collect = (uint32_t)least(ceil(sqrt((double)options->samples)), MAX_SAMPLES_COLLECT);
    override(&raster->samples_collect, options->samples_collect);
    override(&raster->samples_motion, options->samples_motion);
    override(&raster->ray_samples, options->ray_samples);
    override(&raster->bucket, options->bucket);
    if (options->shade_at != TESSERA_SCENE_SHADE_AT)
        raster->shade_at = options->shade_at - TESSERA_AT_VERTICES;
    raster->traces_blur |= options->trace_blur;
    raster->alpha_is_opacity |= options->alpha_is_opacity;
}

Engine chosen_engine(const TesseraOptions *options, const Scene *scene)
{
    return options->engine == TESSERA_SCENE_ENGINE ? scene->settings.engine
                                                   : (Engine)(options->engine - TESSERA_PBRRAYTRACE);
}

Filter chosen_filter(const TesseraOptions *options, Filter usual)
{
    return options->filter == TESSERA_SCENE_FILTER
               ? usual
               : make_filter((FilterKind)(options->filter - TESSERA_BOX), options->filter_width);
}

bool apply_options(const TesseraOptions *options, const Scene *scene, Settings *settings, Error *error)
{
    if (!check_options(options, error))
        return false;
    *settings = scene->settings;
    settings->engine = chosen_engine(options, scene);
    override(&settings->width, options->width);
    override(&settings->height, options->height);
    override(&settings->samples, options->samples);
    override(&settings->seed, options->seed);
    settings->frame = (int32_t)options->frame;
    override(&settings->max_depth, options->max_depth);
    override(settings->lobe_limits + SCATTER_DIFFUSE, options->max_diffuse);
    override(settings->lobe_limits + SCATTER_GLOSSY, options->max_glossy);
    override(settings->lobe_limits + SCATTER_TRANSMISSION, options->max_transmission);
    settings->ao_factor = options->ao >= 0 ? options->ao : settings->ao_factor;
    settings->ao_distance = options->ao_distance >= 0 ? options->ao_distance : settings->ao_distance;
    settings->filter = chosen_filter(options, settings->filter);
    settings->clamp_direct = options->clamp_direct >= 0 ? options->clamp_direct : settings->clamp_direct;
    settings->clamp_indirect = options->clamp_indirect >= 0 ? options->clamp_indirect : settings->clamp_indirect;
    settings->shading_samples = options->shading_samples > 0 ? options->shading_samples : settings->shading_samples;
    settings->geometry_cache =
        options->geometry_cache > 0 ? (uint64_t)options->geometry_cache : settings->geometry_cache;
    settings->texture_cache = options->texture_cache > 0 ? (uint64_t)options->texture_cache : 0;
    settings->finds_clamp = options->clamp_indirect == TESSERA_FROM_SCENE
                                ? settings->finds_clamp
                                : options->clamp_indirect == TESSERA_AUTOMATIC;
    settings->reports_clamp = options->clamp_report;
    settings->noise = options->noise >= 0 ? options->noise : settings->noise;
    settings->time_limit = options->time_limit >= 0 ? options->time_limit : settings->time_limit;
    if (settings->noise > 0 && settings->engine != ENGINE_PBRRAYTRACE)
        return FAIL(error, STATUS_BAD_OPTION,
                    "only the path tracer samples adaptively: choose the engine pbrraytrace, or set noise to 0");
    if (settings->time_limit > 0 && engine_rasterizes(settings->engine))
        return FAIL(error, STATUS_BAD_OPTION,
                    "the micropolygon engines finish a bucket at a time, and cannot stop early: choose the engine "
                    "pbrraytrace or raytrace, or set time-limit to 0");
    settings->sample_file = options->sample_file;
    if (settings->sample_file && !engine_rasterizes(settings->engine))
        return FAIL(error, STATUS_BAD_OPTION,
                    "only the micropolygon engines keep their samples: for write-samples, choose the engine "
                    "pbrmicropoly or micropoly");
    apply_raster_options(options, &settings->raster);
    settings->has_jitter &= !options->no_jitter;
    settings->is_transparent |= options->transparent;
    settings->samples_all_lights |= options->all_lights;
    return check_size(settings->width, settings->height, error) &&
           parse_passes(options->passes, scene, settings, error) && apply_crop(options, settings, error) &&
           apply_split(options, scene->settings.crop, settings, error);
}

int limit_threads(int64_t threads)
{
    int before = omp_get_max_threads();
    omp_set_num_threads((int)(threads > 0
                                  ? smaller((size_t)threads, larger((size_t)before, (size_t)omp_get_num_procs()))
                                  : smaller((size_t)before, allotted_cores())));
    return before;
}
