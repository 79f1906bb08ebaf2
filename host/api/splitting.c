// The options that make a render a part of a frame, or one that can be resumed.
#include "api/internal.h"

#include "render/job.h"
#include "render/part_format.h"

#include <string.h>

bool check_split_options(const TesseraOptions *options, Error *error)
{
    const int64_t *range = options->sample_range;
    bool has_range = range[0] || range[1];
    if (has_range && !(range[0] >= 0 && range[0] < range[1] && range[1] <= MAX_SAMPLES))
        return FAIL(error, STATUS_BAD_OPTION, "the sample range %lld:%lld holds no sample, or passes the limit of %d",
                    (long long)range[0], (long long)range[1], MAX_SAMPLES);
    if ((options->part || options->parts) &&
        !(options->part >= 1 && options->part <= options->parts && options->parts <= MAX_SAMPLES))
        return FAIL(error, STATUS_BAD_OPTION, "there is no part %lld of %lld: they count from 1",
                    (long long)options->part, (long long)options->parts);
    if (options->split > TESSERA_SPLIT_ROWS)
        return FAIL(error, STATUS_BAD_OPTION, "split is not one of its enumeration");
    if (has_range && options->parts)
        return FAIL(error, STATUS_BAD_OPTION, "a part has its own range of samples: give part or sample-range");
    if ((has_range || options->parts) && options->denoise)
        return FAIL(error, STATUS_BAD_OPTION,
                    "a part cannot be denoised alone: give it the passes albedo and normal, and denoise the merge");
    if (options->checkpoint && options->sample_file)
        return FAIL(error, STATUS_BAD_OPTION, "a sample file is written in one go: write-samples takes no checkpoint");
    return (options->checkpoint_every > 0 && options->checkpoint_every <= 1e9) ||
           FAIL(error, STATUS_BAD_OPTION, "checkpoint-every must be more than 0 seconds, and at most 1e9");
}

// NULL if nothing stands in its way.
static const char *obstacle_to_ranges(const Settings *settings)
{
    return engine_rasterizes(settings->engine) ? "the micropolygon engines shade once for all samples"
           : settings->noise > 0               ? "noise decides how many samples there are"
           : settings->time_limit > 0          ? "time-limit decides how many samples there are"
                                               : NULL;
}

// Parts of samples take equally long, but each is as large as the picture, and very short ones trace slowly.
static bool splits_samples(const TesseraOptions *options, const Settings *settings)
{
    return options->split == TESSERA_SPLIT_SAMPLES ||
           (options->split == TESSERA_USUAL_SPLIT && !obstacle_to_ranges(settings) &&
            settings->samples / options->parts >= MAX_GROUP_SAMPLES);
}

static bool take_part(const TesseraOptions *options, Settings *settings, Error *error)
{
    uint32_t crop[4];
    crop_pixels(settings, crop);
    bool is_by_samples = splits_samples(options, settings);
    int64_t count = is_by_samples ? settings->samples : crop[3] - crop[2];
    if (options->parts > count)
        return FAIL(error, STATUS_BAD_OPTION, "%lld %s cannot make %lld parts", (long long)count,
                    is_by_samples ? "samples" : "rows", (long long)options->parts);
    uint32_t first = (uint32_t)(count * (options->part - 1) / options->parts),
             end = (uint32_t)(count * options->part / options->parts);
    if (is_by_samples) {
        settings->first_sample = first;
        settings->end_sample = end;
    } else {
        settings->crop[2] = (double)(crop[2] + first) / settings->height;
        settings->crop[3] = (double)(crop[2] + end) / settings->height;
    }
    return true;
}

bool apply_split(const TesseraOptions *options, const double scene_crop[4], Settings *settings, Error *error)
{
    // A mere crop is a part of the scene's, or else of the full frame. Any other part is one of its crop.
    uint32_t own[4], outer[4];
    Settings uncropped = *settings;
    memcpy(uncropped.crop, scene_crop, sizeof uncropped.crop);
    crop_pixels(settings, own);
    crop_pixels(&uncropped, outer);
    bool is_within = options->crop_unit != TESSERA_SCENE_CROP && own[0] >= outer[0] && own[1] <= outer[1] &&
                     own[2] >= outer[2] && own[3] <= outer[3];
    memcpy(settings->unsplit_crop,
           options->parts || options->sample_range[1] ? settings->crop
           : is_within                                ? scene_crop
                                                      : (const double[]){0, 1, 0, 1},
           sizeof settings->crop);
    settings->first_sample = (uint32_t)options->sample_range[0];
    settings->end_sample = (uint32_t)options->sample_range[1];
    if (options->parts && !take_part(options, settings, error))
        return false;
    if (settings->end_sample && obstacle_to_ranges(settings))
        return FAIL(error, STATUS_BAD_OPTION, "this frame cannot be split by samples, since %s: split it by crop",
                    obstacle_to_ranges(settings));
    return settings->end_sample <= settings->samples ||
           FAIL(error, STATUS_BAD_OPTION, "the sample range ends at %u, but a pixel has %u samples: raise spp",
                settings->end_sample, settings->samples);
}

bool is_part(const TesseraOptions *options, const Settings *settings)
{
    uint32_t crop[4];
    crop_pixels(settings, crop);
    return !options->denoise && (options->parts || settings->end_sample || options->crop_unit != TESSERA_SCENE_CROP ||
                                 crop[1] - crop[0] < settings->width || crop[3] - crop[2] < settings->height);
}

static Extent extent_of(const Settings *settings)
{
    uint32_t crop[4];
    crop_pixels(settings, crop);
    return (Extent){{crop[0], crop[2], settings->first_sample},
                    {crop[1], crop[3], settings->end_sample ? settings->end_sample : settings->samples}};
}

bool describe_part(Digest scene, const Settings *settings, const RenderFigures *figures, Picture *picture, Error *error)
{
    Settings whole = *settings;
    memcpy(whole.crop, settings->unsplit_crop, sizeof whole.crop);
    whole.first_sample = whole.end_sample = 0;
    whole.finds_clamp = false;
    whole.clamp_indirect = figures->clamping.clamp_indirect;
    FramePart part = {.job = describe_job(scene, &whole, JOB_OF_PART, error),
                      .own = extent_of(settings),
                      .whole = extent_of(&whole),
                      .weight = settings->end_sample ? figures->weight : 1};
    return part.job && mark_as_part(picture, part, error);
}
