#include "scene/footprint.h"

#include <stdio.h>
#include <string.h>

enum { IMAGES, SHAPES, INSTANCES, MATERIALS, VOXELS, KINDS, MOST_SHARES = KINDS + 4 };

typedef struct {
    const char *what;
    double bytes, largest_bytes;
    const char *largest_file; // else its place
    Place largest_place;
} Share;

static void add_part(Share *share, double bytes, const char *file, Place place)
{
    share->bytes += bytes;
    if (bytes > share->largest_bytes)
        *share = (Share){share->what, share->bytes, bytes, file, place};
}

static double image_bytes(const SceneImage *image)
{
    double bytes = 0;
    for (const Image *level = image->levels; level < image->levels + IMAGE_MAX_LEVELS && level->texels; ++level)
        bytes += (double)level->width * level->height * (double)texel_bytes(level);
    return bytes;
}

static double shape_bytes(const Shape *shape)
{
    const Mesh *mesh = &shape->mesh;
    const Strands *strands = &shape->strands;
    double each = (mesh->positions ? 3.0 * (mesh->later_keys + 1) : 0) + (mesh->normals ? 3 : 0) +
                  (mesh->tangents ? 3 : 0) + (mesh->uvs ? 2 : 0);
    double words = each * mesh->vertex_count + (double)mesh->face_count * mesh->face_size +
                   (double)shape->curved.cage.corner_count;
    for (size_t k = 0; k < shape->attribute_count; ++k)
        words += 2 * (double)shape->attributes[k].count;
    return 4 * words + (double)(sizeof *shape + (strands->vertices.count + strands->normals.count) * sizeof(Float4) +
                                strands->curves.count * sizeof(Curve));
}

static void measure_scene(const Scene *scene, Share shares[KINDS])
{
    static const char *const names[KINDS] = {"images", "shapes", "instances", "materials and textures", "voxels"};
    for (size_t kind = 0; kind < KINDS; ++kind)
        shares[kind] = (Share){.what = names[kind]};
    for (size_t i = 0; i < scene->images.count; ++i)
        add_part(shares + IMAGES, image_bytes(scene->images.items + i), scene->images.items[i].path, (Place){0});
    for (size_t i = 0; i < scene->shapes.count; ++i) {
        const Shape *shape = scene->shapes.items + i;
        add_part(shares + SHAPES, shape_bytes(shape), shape->mesh_file, shape->place);
    }
    shares[INSTANCES].bytes = (double)(scene->instances.count * sizeof(SceneInstance));
    shares[MATERIALS].bytes =
        (double)(scene->materials.count * sizeof(SceneMaterial) + scene->textures.count * sizeof(SceneTexture));
    for (size_t i = 0; i < scene->grids.count; ++i) {
        const Voxels *grid = scene->grids.items + i;
        for (size_t k = 0; k < grid->leaves.count; ++k)
            shares[VOXELS].bytes +=
                (double)(sizeof(VoxelLeaf) + (grid->leaves.items[k].values ? LEAF_VOXELS * sizeof(float) : 0));
    }
}

static int by_falling_size(const void *a, const void *b)
{
    double first = ((const Share *)a)->bytes, second = ((const Share *)b)->bytes;
    return (first < second) - (first > second);
}

PRINTF_LIKE(2) static void extend(Error *error, const char *format, ...)
{
    size_t length = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + length, sizeof error->message - length, format, arguments);
    va_end(arguments);
}

void blame_memory(const Scene *scene, const Holding *others, size_t count, Error *error)
{
    if (error->status != STATUS_NO_MEMORY)
        return;
    Share shares[MOST_SHARES];
    measure_scene(scene, shares);
    size_t total = smaller(KINDS + count, MOST_SHARES);
    for (size_t i = KINDS; i < total; ++i)
        shares[i] = (Share){.what = others[i - KINDS].what, .bytes = others[i - KINDS].bytes};
    qsort(shares, total, sizeof *shares, by_falling_size);
    for (const Share *share = shares; share < shares + total && share->bytes >= 1e6; ++share) {
        extend(error, "\n%8.0f MB  %s", share->bytes / 1e6, share->what);
        if (share->largest_bytes >= 1e6 && share->largest_file)
            extend(error, "; the largest is %s, with %.0f MB", share->largest_file, share->largest_bytes / 1e6);
        else if (share->largest_bytes >= 1e6 && share->largest_place.file)
            extend(error, "; the largest is on line %d of %s, with %.0f MB", share->largest_place.line,
                   share->largest_place.file, share->largest_bytes / 1e6);
    }
}
