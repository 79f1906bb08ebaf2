#include "formats/assets.h"

#include "formats/ply.h"
#include "image/read.h"

#include <string.h>

static const SceneImage *find_decoded(const Scene *earlier, const SceneImage *image)
{
    for (size_t i = 0; earlier && image->stamp.node && i < earlier->images.count; ++i) {
        const SceneImage *other = earlier->images.items + i;
        if (same_stamp(other->stamp, image->stamp) && other->encoding == image->encoding &&
            other->needs_levels == image->needs_levels && strcmp(other->path, image->path) == 0)
            return other;
    }
    return NULL;
}

static bool copy_levels(const SceneImage *from, SceneImage *image, Error *error)
{
    for (; image->level_count < from->level_count; ++image->level_count) {
        Image *level = image->levels + image->level_count;
        *level = from->levels[image->level_count];
        level->texels = NULL;
        if (!allocate_texels(level, error))
            return false;
        memcpy(level->texels, from->levels[image->level_count].texels,
               (size_t)level->width * level->height * texel_bytes(level));
    }
    return true;
}

static bool load_image(SceneImage *image, const Scene *earlier, size_t *repaired, Error *error)
{
    const SceneImage *decoded = find_decoded(earlier, image);
    if (decoded)
        return copy_levels(decoded, image, error);
    bool is_read = image->levels[0].texels ||
                   (image->contents.bytes
                        ? decode_image(image->path, image->contents, image->encoding, image->levels, repaired, error)
                        : read_image(image->path, image->encoding, image->levels, repaired, error));
    free(image->contents.bytes);
    image->contents = (Bytes){0};
    if (!is_read)
        return false;
    image->level_count = 1;
    for (Image *level = image->levels; image->needs_levels && (level->width > 1 || level->height > 1);
         ++level, ++image->level_count)
        if (!halve_image(level, level + 1, error))
            return false;
    return true;
}

static bool check_light_images(const Scene *scene, Error *error)
{
    for (size_t i = 0; i < scene->lights.count; ++i) {
        const SceneLight *light = scene->lights.items + i;
        if (light->is_legacy || (light->kind != LIGHT_MAP && light->kind != LIGHT_GONIOMETRIC))
            continue;
        const SceneImage *image = scene->images.items + light->image - 1;
        uint32_t width = image->levels[0].width, height = image->levels[0].height;
        if (width != height && light->kind == LIGHT_GONIOMETRIC)
            return FAIL_AT(error, light->place, "%s is %u x %u, but a goniometric map must be square (equal-area)",
                           image->path, width, height);
        if (width < height)
            return FAIL_AT(
                error, light->place,
                "%s is %u x %u, but an environment map must be square (equal-area) or wider (latitude-longitude)",
                image->path, width, height);
    }
    return true;
}

// Other threads read them.
static void note_assets(Scene *scene)
{
    for (size_t i = 0; i < scene->images.count; ++i) {
        SceneImage *image = scene->images.items + i;
        if (image->levels[0].texels || image->contents.bytes)
            continue;
        note_file(image->path);
        image->stamp = stamp_file(image->path);
    }
    for (size_t i = 0; i < scene->shapes.count; ++i)
        if (scene->shapes.items[i].mesh_file)
            note_file(scene->shapes.items[i].mesh_file);
}

bool load_assets(Scene *scene, const Scene *earlier, Warnings *warnings, Error *error)
{
    note_assets(scene);
    size_t images = scene->images.count, count = images + scene->shapes.count, first_failure = count;
    size_t *repaired = ALLOCATE(size_t, images, error);
    if (!repaired)
        return false;
    Error failure = {0};
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; ++i) {
        Shape *shape = i < images ? NULL : scene->shapes.items + (i - images);
        if ((shape && !shape->mesh_file) || i > __atomic_load_n(&first_failure, __ATOMIC_RELAXED))
            continue;
        Error cause = {0};
        if (shape ? read_ply(shape->mesh_file, &shape->mesh, &cause)
                  : load_image(scene->images.items + i, earlier, repaired + i, &cause))
            continue;
#pragma omp critical(asset_failure)
        if (i < first_failure) { // the same message on every run
            __atomic_store_n(&first_failure, i, __ATOMIC_RELAXED);
            failure.status = STATUS_OK;
            forward_error(&failure, &cause, shape ? shape->place : scene->images.items[i].place);
        }
    }
    if (failure.status != STATUS_OK)
        forward_error(error, &failure, (Place){0});
    for (size_t i = 0; i < images; ++i)
        if (repaired[i])
            warn(warnings, error, scene->images.items[i].place,
                 "%s has %zu values that are not finite; they are read as 0 or 65504", scene->images.items[i].path,
                 repaired[i]);
    free(repaired);
    return error->status == STATUS_OK && check_light_images(scene, error);
}
