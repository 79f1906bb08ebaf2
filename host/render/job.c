#include "render/job.h"

#include "render/film.h"
#include "render/passes.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    cJSON *job;
    bool is_whole;
} Description;

static void put(Description *description, const char *name, cJSON *value)
{
    if (cJSON_AddItemToObject(description->job, name, value))
        return;
    cJSON_Delete(value);
    description->is_whole = false;
}

static void put_numbers(Description *description, const char *name, const double *numbers, int count)
{
    put(description, name, count == 1 ? cJSON_CreateNumber(*numbers) : cJSON_CreateDoubleArray(numbers, count));
}

#define PUT(name, ...) \
    put_numbers(description, name, (const double[]){__VA_ARGS__}, (int)COUNT_OF(((const double[]){__VA_ARGS__})))

static void put_passes(Description *description, const Settings *settings)
{
    const char *names[MAX_PASSES];
    int count = 0;
    for (uint32_t kind = 0; kind < PASS_REMOVED; ++kind)
        if (settings->passes >> kind & 1)
            names[count++] = pass_name(kind);
    for (uint32_t k = 0; k < settings->export_count; ++k)
        names[count++] = settings->exports[k].name;
    put(description, "passes", count ? cJSON_CreateStringArray(names, count) : cJSON_CreateArray());
}

// Those that only the scene can set are in its digest.
static void put_settings(Description *description, const Settings *settings)
{
    const Filter *filter = &settings->filter;
    put(description, "engine", cJSON_CreateString(ENGINE_NAMES[settings->engine]));
    PUT("res", settings->width, settings->height);
    PUT("frame", settings->frame);
    PUT("seed", settings->seed);
    PUT("max-depth", settings->max_depth);
    PUT("max-diffuse, -glossy and -transmission", settings->lobe_limits[0], settings->lobe_limits[1],
        settings->lobe_limits[2]);
    PUT("ao", settings->ao_factor, settings->ao_distance);
    PUT("shading-samples", settings->shading_samples);
    PUT("noise", settings->noise);
    put(description, "filter", cJSON_CreateString(FILTER_NAMES[filter->kind]));
    PUT("filter's shape", 2 * filter->radius[0], 2 * filter->radius[1], filter->sigma, filter->b, filter->c,
        filter->tau);
    PUT("no-jitter", !settings->has_jitter);
    PUT("transparent", settings->is_transparent);
    PUT("all-lights", settings->samples_all_lights);
    PUT("clamp-direct", settings->clamp_direct);
    put(description, "clamp-indirect",
        settings->finds_clamp ? cJSON_CreateString("auto") : cJSON_CreateNumber(settings->clamp_indirect));
    put_passes(description, settings);
}

static void put_raster_settings(Description *description, const Settings *settings)
{
    const RasterSettings *raster = &settings->raster;
    PUT("samples-collect", raster->samples_collect);
    PUT("samples-motion", raster->samples_motion);
    PUT("ray-samples", ray_samples(settings));
    PUT("shade-at", raster->shade_at);
    PUT("trace-blur", raster->traces_blur);
    PUT("scanline", raster->alpha_is_opacity);
}

cJSON *describe_job(Digest scene, const Settings *settings, JobPurpose purpose, Error *error)
{
    Description *description = &(Description){cJSON_CreateObject(), true};
    char digest[40];
    snprintf(digest, sizeof digest, "%016" PRIx64 "%016" PRIx64, scene.high, scene.low);
    put_settings(description, settings);
    put(description, "scene", cJSON_CreateString(digest));
    if (engine_rasterizes(settings->engine))
        put_raster_settings(description, settings);
    if (purpose == JOB_OF_PART || engine_rasterizes(settings->engine))
        PUT("spp", settings->samples);
    if (purpose == JOB_OF_CHECKPOINT) {
        uint32_t crop[4];
        crop_pixels(settings, crop);
        PUT("crop", crop[0], crop[2], crop[1], crop[3]);
        PUT("first sample", settings->first_sample);
    }
    if (description->is_whole)
        return description->job;
    cJSON_Delete(description->job);
    set_error(error, STATUS_NO_MEMORY, "out of memory");
    return NULL;
}

static const char FEW_SAMPLES[] = "spp below 16";

bool note_few_samples(cJSON *job, const Settings *settings, Error *error)
{
    return settings->samples >= SHARP_SAMPLES || cJSON_AddNumberToObject(job, FEW_SAMPLES, settings->samples) ||
           FAIL(error, STATUS_NO_MEMORY, "out of memory");
}

bool outgrows(const cJSON *job, cJSON *stored)
{
    cJSON *few = cJSON_GetObjectItem(stored, FEW_SAMPLES);
    const cJSON *own = cJSON_GetObjectItem(job, FEW_SAMPLES);
    if (!few || (own && !(own->valuedouble > few->valuedouble)))
        return false;
    if (own)
        cJSON_SetNumberHelper(few, own->valuedouble);
    else
        cJSON_DeleteItemFromObject(stored, FEW_SAMPLES);
    return true;
}

static const char *differing_name(const cJSON *first, const cJSON *second)
{
    for (const cJSON *item = first->child; item; item = item->next)
        if (!cJSON_Compare(item, cJSON_GetObjectItemCaseSensitive(second, item->string), true))
            return item->string;
    return NULL;
}

bool is_same_job(const cJSON *first, const cJSON *second, char difference[JOB_DIFFERENCE_SIZE])
{
    const char *name = differing_name(first, second);
    name = name ? name : differing_name(second, first);
    if (!name)
        return true;
    char *values[2] = {cJSON_PrintUnformatted(cJSON_GetObjectItemCaseSensitive(first, name)),
                       cJSON_PrintUnformatted(cJSON_GetObjectItemCaseSensitive(second, name))};
    if (strcmp(name, "scene") == 0)
        snprintf(difference, JOB_DIFFERENCE_SIZE,
                 "another scene, other contents in one of its files, or another --camera, --up, --subdivide, "
                 "--animation, --fps or --shutter");
    else
        snprintf(difference, JOB_DIFFERENCE_SIZE, "%.60s %.200s in place of %.200s", name,
                 values[0] ? values[0] : "unset", values[1] ? values[1] : "unset");
    cJSON_free(values[0]);
    cJSON_free(values[1]);
    return false;
}
