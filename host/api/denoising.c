#include "api/internal.h"

#include "base/system.h"
#include "image/denoise.h"

#include <omp.h>
#include <string.h>

static bool is_layer(const Scene *scene, const Settings *settings, const char *name)
{
    bool is_found = false;
    for (uint32_t k = 0; k < settings->export_count; ++k)
        is_found |= settings->exports[k].components > 1 && strcmp(settings->exports[k].name, name) == 0;
    for (uint32_t k = 0; (settings->passes >> PASS_LIGHT_GROUPS & 1) && k < scene->light_group_count; ++k)
        is_found |= strcmp(scene->light_groups[k], name) == 0;
    return is_found;
}

bool prepare_denoising(const Scene *scene, const TesseraOptions *options, Settings *settings, uint32_t *lent,
                       Error *error)
{
    static const char *const layers[] = {NOISY_LAYER, "albedo"};
    *lent = options->denoise ? (1U << PASS_ALBEDO | 1U << PASS_NORMAL) & ~settings->passes : 0;
    settings->passes |= *lent;
    for (size_t k = 0; options->denoise && k < COUNT_OF(layers); ++k)
        if (is_layer(scene, settings, layers[k]))
            return FAIL(error, STATUS_BAD_OPTION,
                        "denoising needs the layer \"%s\" for itself: rename the light group or the export", layers[k]);
    return !options->denoise || check_denoiser(error);
}

static bool pass_progress(const void *user, double share_done)
{
    const TesseraOptions *options = user;
    return !options->on_progress || options->on_progress(options->user, TESSERA_DENOISING, share_done);
}

bool apply_denoising(const TesseraOptions *options, uint32_t lent, TesseraPicture *picture, Error *error)
{
    if (!options->denoise)
        return true;
    Denoising how = {.drops_albedo = lent >> PASS_ALBEDO & 1,
                     .drops_normal = lent >> PASS_NORMAL & 1,
                     .threads = omp_get_max_threads(),
                     .on_progress = pass_progress,
                     .user = options};
    bool done = denoise_picture(&picture->picture, how, error) &&
                add_picture_text(&picture->picture, "tessera/denoiser", "Open Image Denoise", error);
    picture->stats.host_peak_bytes = peak_memory_bytes();
    return done;
}
