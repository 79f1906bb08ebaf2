#include "api/internal.h"

#include "base/file.h"
#include "image/write.h"
#include "render/clamp_report.h"
#include "render/header.h"

#include <cJSON.h>
#include <string.h>

_Static_assert((int)TESSERA_FILMIC_VIEW == (int)VIEW_FILMIC, "the same values");

bool check_view(TesseraView view, double exposure, Error *error)
{
    if (view > TESSERA_FILMIC_VIEW)
        return FAIL(error, STATUS_BAD_OPTION, "the view is not one of its enumeration");
    return fabs(exposure) <= MAX_EXPOSURE ||
           FAIL(error, STATUS_BAD_OPTION, "the exposure must be from -%d to %d stops, not %g", MAX_EXPOSURE,
                MAX_EXPOSURE, exposure);
}

bool finish_picture(const Scene *scene, const Settings *settings, const TesseraOptions *options,
                    TesseraPicture *picture, Error *error)
{
    picture->picture.view = (View){(ViewKind)options->view, options->exposure};
    picture->threads = options->threads;
    Settings used = *settings;
    used.raster.ray_samples = ray_samples(settings);
    used.samples = picture->stats.samples;
    used.clamp_indirect = picture->stats.clamp_indirect; // which the render may have found itself
    return describe_render(scene, &used, &picture->picture, error);
}

TesseraStatus tessera_set_picture_view(TesseraPicture *picture, TesseraView view, double exposure, TesseraError *error)
{
    Error outcome = {0};
    if (check_view(view, exposure, &outcome))
        picture->picture.view = (View){(ViewKind)view, exposure};
    return publish(&outcome, error);
}

TesseraStats tessera_picture_stats(const TesseraPicture *picture) { return picture->stats; }

bool tessera_picture_device(const TesseraPicture *picture, size_t index, TesseraDeviceStats *device)
{
    if (picture->devices) {
        *device = picture->devices[smaller(index, picture->device_count - 1)];
        return index < picture->device_count;
    }
    *device = (TesseraDeviceStats){.profile = picture->stats.profile, .paths = picture->stats.paths};
    memcpy(device->name, picture->stats.device, sizeof device->name);
    return index == 0 && *device->name;
}

void tessera_free_picture(TesseraPicture *picture)
{
    if (picture) {
        free_picture(&picture->picture);
        free(picture->clamping.map);
        free(picture->devices);
        close_draft(&picture->sample_file);
    }
    free(picture);
}

const char *tessera_picture_channel_name(const TesseraPicture *picture, size_t index)
{
    return index < picture->picture.channel_count ? picture->picture.channels[index].name : NULL;
}

const float *tessera_picture_channel(const TesseraPicture *picture, const char *name, size_t *stride)
{
    *stride = picture->picture.channel_count;
    int channel = find_channel(&picture->picture, name);
    return channel < 0 ? NULL : picture->picture.values + channel;
}

TesseraStatus tessera_check_stats_path(const char *path, TesseraError *error)
{
    Error outcome = {0};
    check_writable(path, &outcome);
    return publish(&outcome, error);
}

TesseraStatus tessera_save_clamp_report(const TesseraPicture *picture, const char *path, TesseraError *error)
{
    Error outcome = {0};
    Picture report = {0};
    if (!picture->clamping.map)
        set_error(&outcome, STATUS_BAD_OPTION,
                  "there is no clamp report, since the render's options did not ask for one");
    else if (draw_clamp_report(&picture->clamping, &report, &outcome))
        write_picture(&report, path, DEPTH_DEFAULT, &outcome);
    free_picture(&report);
    return publish(&outcome, error);
}

typedef struct {
    const char *name;
    double value;
} Figure;

static bool add_figures(cJSON *object, const Figure *figures, size_t count)
{
    for (size_t i = 0; i < count; ++i)
        if (!cJSON_AddNumberToObject(object, figures[i].name, figures[i].value))
            return false;
    return true;
}

static bool describe_devices(const TesseraPicture *picture, cJSON *list)
{
    TesseraDeviceStats own;
    for (size_t i = 0; tessera_picture_device(picture, i, &own); ++i) {
        cJSON *device = cJSON_CreateObject();
        if (!cJSON_AddItemToArray(list, device)) {
            cJSON_Delete(device);
            return false;
        }
        if (!cJSON_AddStringToObject(device, "name", own.name) ||
            !cJSON_AddStringToObject(device, "profile", own.profile) ||
            !cJSON_AddNumberToObject(device, "paths", (double)own.paths))
            return false;
    }
    return list;
}

static bool describe_stats(const TesseraPicture *picture, double total_seconds, cJSON *root)
{
    const TesseraStats *stats = &picture->stats;

    const Figure counts[] = {{"width", stats->width},
                             {"height", stats->height},
                             {"spp", stats->samples},
                             {"spp_wanted", stats->wanted_samples},
                             {"paths", (double)stats->paths},
                             {"rays", (double)stats->rays},
                             {"shadow_rays", (double)stats->shadow_rays},

                             {"visibility_samples", (double)stats->visibility_samples},
                             {"micropolygons", (double)stats->micropolygons},
                             {"rediced_micropolygons", (double)stats->rediced_micropolygons},
                             {"paged_bytes", (double)stats->paged_bytes},
                             {"surface_shader_runs", (double)stats->surface_shader_runs},
                             {"kernels_compiled", stats->kernels_compiled},
                             {"clamp_indirect", stats->clamp_indirect},
                             {"clamped_share", stats->clamped_share}};
    const Figure seconds[] = {{"load", stats->load_seconds},
                              {"compile", stats->compile_seconds},
                              {"geometry", stats->geometry_seconds},
                              {"render", stats->render_seconds},
                              {"total", total_seconds}};
    const Figure memory[] = {{"host_peak_bytes", (double)stats->host_peak_bytes},
                             {"device_peak_bytes", (double)stats->device_peak_bytes},
                             {"geometry_peak_bytes", (double)stats->geometry_peak_bytes}};
    return describe_devices(picture, cJSON_AddArrayToObject(root, "devices")) &&
           cJSON_AddBoolToObject(root, "resumed", stats->was_resumed) &&
           cJSON_AddBoolToObject(root, "out_of_time", stats->is_out_of_time) &&
           cJSON_AddStringToObject(root, "engine", stats->engine) && add_figures(root, counts, COUNT_OF(counts)) &&
           add_figures(cJSON_AddObjectToObject(root, "seconds"), seconds, COUNT_OF(seconds)) &&
           add_figures(cJSON_AddObjectToObject(root, "memory"), memory, COUNT_OF(memory));
}

// Deletes the object.
static TesseraStatus save_json(cJSON *root, bool is_whole, const char *path, TesseraError *error)
{
    Error outcome = {0};
    char *json = is_whole ? cJSON_Print(root) : NULL;
    if (json) {
        size_t length = strlen(json);
        json[length] = '\n'; // in place of its terminator
        write_file(path, json, length + 1, &outcome);
    } else {
        set_error(&outcome, STATUS_NO_MEMORY, "out of memory while writing %s", path);
    }
    cJSON_free(json);
    cJSON_Delete(root);
    return publish(&outcome, error);
}

TesseraStatus tessera_save_stats(const TesseraPicture *picture, double total_seconds, const char *path,
                                 TesseraError *error)
{
    cJSON *root = cJSON_CreateObject();
    return save_json(root, describe_stats(picture, total_seconds, root), path, error);
}

TesseraStatus tessera_save_view_figures(const TesseraViewFigures *figures, const char *path, TesseraError *error)
{
    const Figure counts[] = {{"paths_per_second", figures->paths_per_second},
                             {"reloads", figures->reloads},
                             {"reloads_keeping_geometry", figures->reloads_keeping_geometry}};
    const Figure seconds[] = {{"first_picture", figures->first_picture},
                              {"camera_input", figures->camera_input},
                              {"reload", figures->reload}};
    cJSON *root = cJSON_CreateObject();
    return save_json(root,
                     add_figures(root, counts, COUNT_OF(counts)) &&
                         add_figures(cJSON_AddObjectToObject(root, "seconds"), seconds, COUNT_OF(seconds)),
                     path, error);
}
