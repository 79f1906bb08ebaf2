#include "api/internal.h"

#include "image/write.h"

#include <string.h>

_Static_assert((int)TESSERA_FLOAT == (int)DEPTH_FLOAT, "the same values");

bool tessera_is_picture_name(const char *path) { return is_picture_name(path); }

TesseraStatus tessera_check_picture_path(const char *path, TesseraBitDepth depth, TesseraError *error)
{
    Error outcome = {0};
    check_picture_path(path, (BitDepth)depth, &outcome);
    return publish(&outcome, error);
}

static bool check_sizes(const Scene *scene, const TesseraOptions *options, const char *const *paths, size_t count,
                        Error *error)
{
    Settings settings;
    if (!apply_options(options, scene, &settings, error))
        return false;
    uint32_t crop[4];
    crop_pixels(&settings, crop);
    for (size_t i = 0; i < count; ++i)
        if (!check_picture_size(paths[i], crop[1] - crop[0], crop[3] - crop[2], error))
            return false;
    return true;
}

static bool warn_of_option(const TesseraOptions *options, const char *message, Error *error)
{
    if (options->strict)
        return FAIL(error, STATUS_BAD_OPTION, "%s", message);
    Warnings warnings = {.handler = options->on_warning, .user = options->user};
    bool done = warn(&warnings, error, (Place){0}, "%s", message);
    table_free(&warnings.seen);
    return done;
}

static bool warn_of_unused_view(const TesseraOptions *options, const char *const *paths, size_t count, BitDepth depth,
                                Error *error)
{
    static const char message[] =
        "the exposure and the view change only files of 8 or 16 bits, and every output is linear";
    bool is_unused = count > 0 && (options->view != TESSERA_SRGB_VIEW || options->exposure != 0);
    for (size_t i = 0; i < count; ++i)
        is_unused &= !is_for_display(paths[i], depth);
    return !is_unused || warn_of_option(options, message, error);
}

static bool check_paths(const char *const *paths, size_t count, BitDepth depth, Error *error)
{
    for (size_t i = 0; i < count; ++i)
        if (!check_picture_path(paths[i], depth, error))
            return false;
    return true;
}

static bool check_sample_path(const char *path, Error *error)
{
    Draft trial = {0};
    bool is_sound = !path || open_draft(path, &trial, error);
    close_draft(&trial);
    return is_sound;
}

static void warn_of_unused_options(const TesseraOptions *options, const char *const *paths, size_t count,
                                   BitDepth depth, Error *error)
{
    Error misfit = {0};
    if (warn_of_unused_view(options, paths, count, depth, error) && !check_picture_depth(paths, count, depth, &misfit))
        warn_of_option(options, misfit.message, error);
}

TesseraStatus tessera_check_outputs(const TesseraScene *scene, const TesseraOptions *options, const char *const *paths,
                                    size_t count, TesseraBitDepth depth, TesseraError *error)
{
    Error outcome = {0};
    if (check_paths(paths, count, (BitDepth)depth, &outcome) && check_sample_path(options->sample_file, &outcome) &&
        scene && check_sizes(&scene->scene, options, paths, count, &outcome))
        warn_of_unused_options(options, paths, count, (BitDepth)depth, &outcome);
    return publish(&outcome, error);
}

TesseraStatus tessera_check_merge_outputs(const TesseraOptions *options, const char *const *paths, size_t count,
                                          TesseraBitDepth depth, TesseraError *error)
{
    Error outcome = {0};
    if (check_paths(paths, count, (BitDepth)depth, &outcome))
        warn_of_unused_options(options, paths, count, (BitDepth)depth, &outcome);
    return publish(&outcome, error);
}

TesseraStatus tessera_save_text(const char *text, const char *path, TesseraError *error)
{
    Error outcome = {0};
    write_file(path, text, strlen(text), &outcome);
    return publish(&outcome, error);
}

TesseraStatus tessera_save_samples(const TesseraPicture *picture, TesseraError *error)
{
    Error outcome = {0};
    if (picture->sample_file.stream)
        keep_draft(&picture->sample_file, &outcome);
    else
        set_error(&outcome, STATUS_BAD_OPTION, "there are no samples, since the render's options did not ask for them");
    return publish(&outcome, error);
}

TesseraStatus tessera_save_picture(const TesseraPicture *picture, const char *path, TesseraBitDepth depth,
                                   TesseraError *error)
{
    Error outcome = {0};
    int threads = limit_threads(picture->threads);
    write_picture(&picture->picture, path, (BitDepth)depth, &outcome);
    limit_threads(threads);
    return publish(&outcome, error);
}
