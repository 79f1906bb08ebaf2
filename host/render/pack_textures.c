#include "render/device_scene.h"

#include "scene/finish.h"

#include <stdio.h>
#include <string.h>

_Static_assert(sizeof(float[TILE_SIZE][TILE_SIZE][4]) <= HEAP_RECORD_LIMIT, "a tile is one record");
_Static_assert(sizeof(TextureStep[TEXTURE_MAX_STEPS]) <= HEAP_RECORD_LIMIT, "a texture is one record");

// Of the device's memory. Images and grids that take more are paged.
static const double TEXTURE_SHARE = 0.45;

// Lights' images are also read where nothing is done again.
static bool may_be_paged(const SceneImage *image) { return image->role != IMAGE_LIGHT_COLOUR; }

static size_t pageable_bytes(const Scene *scene)
{
    size_t bytes = 0;
    for (const SceneImage *image = scene->images.items; image < scene->images.items + scene->images.count; ++image)
        for (const Image *level = image->levels; may_be_paged(image) && level < image->levels + image->level_count;
             ++level)
            bytes += (size_t)level->width * level->height * texel_bytes(level);
    for (const Voxels *grid = scene->grids.items; grid < scene->grids.items + scene->grids.count; ++grid)
        for (size_t i = 0; i < grid->leaves.count; ++i)
            bytes += grid->leaves.items[i].values ? sizeof(Brick) : 0;
    return bytes;
}

bool plan_paging(Packer *packer)
{
    Device *device = packer->result->device;
    size_t bytes = pageable_bytes(packer->scene), given = packer->settings->texture_cache;
    size_t room = (size_t)least(TEXTURE_SHARE * (double)device->facts.memory_bytes,
                                HEAP_MAX_BANKS / 2.0 * (double)device->facts.max_buffer_bytes);
    size_t budget = given ? smaller(given, room) : room;
    bool may_grow = false;
    for (size_t i = 0; given && i < packer->scene->media.count; ++i)
        may_grow |= packer->scene->media.items[i].displacement != 0;
    if (bytes <= budget && !may_grow)
        return true;
    char message[MESSAGE_SIZE];
    snprintf(message, sizeof message,
             "the textures and volumes (%zu MB) do not fit the device: %zu MB of them are kept there, and the rest is "
             "paged in when rays need it, which takes longer",
             bytes >> 20, budget >> 20);
    if (bytes > budget && budget != given)
        give_notice(packer->progress, message);
    packer->heap->takes_all_banks = true;
    return create_page_cache(packer->pages, device, budget, packer->error);
}

static ImageLevel pack_level(Packer *packer, const Image *image, bool may_page)
{
    size_t texel = texel_bytes(image), tile_width = smaller(image->width, TILE_SIZE),
           tile_height = smaller(image->height, TILE_SIZE);
    size_t across = (image->width + TILE_SIZE - 1) / TILE_SIZE,
           count = across * ((image->height + TILE_SIZE - 1) / TILE_SIZE);
    size_t tile_size = round_up(tile_width * tile_height * texel, HEAP_UNIT);
    ImageLevel level = {image->width, image->height, (u16)tile_width,
                        may_page && count > 1 && must_page(packer->pages, count * tile_size),
                        heap_allocate(packer->heap, count * sizeof(Address), HEAP_UNIT, packer->error)};
    Address first = level.is_paged ? 0 : heap_allocate(packer->heap, count * tile_size, 64, packer->error);
    Address *table = heap_at(packer->heap, level.tiles);
    for (size_t tile = 0; tile < count && !packer_failed(packer); ++tile)
        table[tile] = level.is_paged ? allocate_paged(packer->pages, tile_size, packer->error)
                                     : first + (Address)(tile * tile_size / HEAP_UNIT);
    if (packer_failed(packer))
        return level;
    const Heap *home = level.is_paged ? &packer->pages->store : packer->heap;
#pragma omp parallel for if (count > 256)
    for (size_t tile = 0; tile < count; ++tile) {
        size_t x = tile % across * TILE_SIZE, y = tile / across * TILE_SIZE;
        for (size_t row = 0; row < smaller(tile_height, image->height - y); ++row)
            memcpy((char *)heap_at(home, table[tile]) + row * tile_width * texel,
                   (const char *)image->texels + ((y + row) * image->width + x) * texel,
                   smaller(tile_width, image->width - x) * texel);
    }
    return level;
}

Transform image_to_film_space(const Scene *scene, const SceneImage *image)
{
    if (image->role == IMAGE_LUMINANCE) {
        Transform to_xyz = rgb_to_xyz(&image->levels[0].space);
        return compose((Transform){{{0, 1, 0, 0}, {0, 1, 0, 0}, {0, 1, 0, 0}}}, to_xyz);
    }
    return image->role == IMAGE_DATA
               ? identity_transform()
               : colour_conversion(&image->levels[0].space, &scene->space, image->role == IMAGE_SURFACE_COLOUR);
}

Address pack_image(Packer *packer, uint32_t image)
{
    if (!image || packer->images[image])
        return packer->images[image];
    const SceneImage *source = packer->scene->images.items + image - 1;
    const Image *finest = source->levels;
    TiledImage tiled = {finest->texel_type,
                        finest->channels,
                        source->level_count,
                        0,
                        to_affine(image_to_film_space(packer->scene, source)),
                        {{0}}};
    if (finest->texel_type == TEXEL_BYTE)
        tiled.byte_values = heap_store(packer->heap, finest->byte_values, sizeof finest->byte_values, packer->error);
    for (uint32_t level = 0; level < source->level_count; ++level)
        tiled.levels[level] = pack_level(packer, source->levels + level, may_be_paged(source));
    packer->features |= FEATURE_TEXTURES;
    return packer->images[image] = heap_store(packer->heap, &tiled, sizeof tiled, packer->error);
}

void pack_images(Packer *packer, ImageParameters *parameters)
{
    uint32_t first = parameters->image, files = parameters->udim_count;
    if (!files) {
        parameters->image = pack_image(packer, first);
        return;
    }
    const SceneImage *images = packer->scene->images.items + first - 1;
    parameters->udim_count = images[files - 1].udim_tile + 1;
    parameters->image = heap_allocate(packer->heap, parameters->udim_count * sizeof(Address), HEAP_UNIT, packer->error);
    for (uint32_t k = 0; k < files && !packer_failed(packer); ++k) {
        Address tile = pack_image(packer, first + k);
        ((Address *)heap_at(packer->heap, parameters->image))[images[k].udim_tile] = tile;
    }
}

static uint32_t position_among(const uint32_t *numbers, uint32_t count, uint32_t number)
{
    for (uint32_t k = 0; k < count; ++k)
        if (numbers[k] == number)
            return k + 1;
    return 0;
}

Address pack_texture(Packer *packer, uint32_t texture)
{
    if (!texture || packer->textures[texture])
        return packer->textures[texture];
    uint32_t numbers[TEXTURE_MAX_STEPS], count = list_texture_steps(packer->scene, texture, numbers);
    TextureStep steps[TEXTURE_MAX_STEPS];
    for (uint32_t i = 0; i < count; ++i) {
        const SceneTexture *source = packer->scene->textures.items + numbers[i] - 1;
        TextureStep *step = steps + i;
        *step = source->step;
        step->is_last = i + 1 == count;
        step->to_texture =
            to_affine(step->mapping == MAPPING_UV ? source->to_texture
                                                  : compose(source->to_texture, translation(packer->layout.origin)));
        for (uint32_t k = 0; k < operand_count(step); ++k)
            step->as.operands[k].texture = position_among(numbers, i, step->as.operands[k].texture);
        if (step->kind == TEXTURE_IMAGE || step->kind == TEXTURE_MODEL_IMAGE)
            pack_images(packer, &step->as.image);
        bool is_procedural = (step->kind > TEXTURE_MIX && step->kind < TEXTURE_MODEL_IMAGE) ||
                             (step->mapping >= MAPPING_SPHERICAL && step->mapping < MAPPING_SOLID);
        packer->features |= FEATURE_TEXTURES | (is_procedural ? FEATURE_PROCEDURALS : 0);
    }
    return packer->textures[texture] = heap_store(packer->heap, steps, count * sizeof *steps, packer->error);
}
