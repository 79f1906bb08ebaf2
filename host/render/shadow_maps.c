#include "render/shadow_maps.h"

#include <string.h>

enum {
    MOST_TILES = (1 << 30) / TILE_BYTES,
    LEAST_TILES = 16,
    MEMORY_SHARES = 8, // the tiles get one of what is left
    BATCH_WAVES = 4,   // of rays: fewer leave the wave idle while the last ones end
    LEAST_BATCH_RAYS = DETAIL_TILE_SIDE * DETAIL_TILE_SIDE * MAX_TEXEL_SAMPLES,
    MOST_BATCH_RAYS = 1 << 20,
};

static size_t tile_texels(const ShadowMap *map)
{
    return (size_t)tile_side(map->is_detailed) * tile_side(map->is_detailed);
}

static uint32_t choose_capacity(const DeviceScene *scene)
{
    const Device *device = scene->device;
    size_t wanted = 0;
    for (size_t i = 0; i < scene->maps.count; ++i)
        wanted += scene->maps.items[i].expected_tiles;
    size_t room =
        smaller((device->facts.memory_bytes - device->bytes_in_use) / MEMORY_SHARES, device->facts.max_buffer_bytes);
    return (uint32_t)larger(smaller(smaller(wanted, room / TILE_BYTES), MOST_TILES), LEAST_TILES);
}

static bool create_tiles(DeviceScene *scene, MapTiles *tiles, Error *error)
{
    Device *device = scene->device;
    size_t capacity = tiles->capacity = choose_capacity(scene), places = 1;
    while (places < 2 * capacity)
        places *= 2;
    tiles->table_mask = (uint32_t)places - 1;
    tiles->keys = ALLOCATE(TileKey, capacity, error);
    tiles->table = ALLOCATE(uint32_t, places, error);
    const char *purpose = "the shadow maps";
    return tiles->keys && tiles->table &&
           create_buffer(device, capacity * TILE_BYTES, NULL, purpose, &tiles->texels, error) &&
           create_buffer(device, capacity * sizeof(TileKey), NULL, purpose, &tiles->key_buffer, error) &&
           create_buffer(device, places * sizeof(uint32_t), tiles->table, purpose, &tiles->table_buffer, error) &&
           create_buffer(device, sizeof tiles->wishes, tiles->wishes, purpose, &tiles->wish_buffer, error);
}

static cl_kernel making_kernel(const DeviceScene *scene, const char *name)
{
    return find_kernel(scene->programs + PROGRAM_MAP_MAKING, name);
}

// All of a batch's rays keep their slots until its texels are stored.
static bool open_light_wave(DeviceScene *scene, const Frame *frame, MapTiles *tiles, Error *error)
{
    Frame own = *frame;
    own.film.slot_size = TRAIL_FIELDS;
    size_t paths = (size_t)scene->device->facts.compute_units * scene->profile.segments_per_unit * SEGMENT_PATHS;
    Wave *wave = &tiles->wave;
    if (!open_wave(scene, &own, smaller(larger(BATCH_WAVES * paths, LEAST_BATCH_RAYS), MOST_BATCH_RAYS), &tiles->counts,
                   wave, error))
        return false;
    wave->sort_casters = making_kernel(scene, "sort_casters");
    wave->shade = making_kernel(scene, "cross_casters");
    wave->travel = making_kernel(scene, "march_beams");
    wave->serve = wave->trace_shadows = wave->look_up = NULL;
    for (const PackedMap *map = scene->maps.items; map < scene->maps.items + scene->maps.count; ++map)
        if (tile_texels(&map->record) * map->record.samples > wave->ring_size)
            return FAIL(error, STATUS_NO_MEMORY, "%s has no room for a shadow map with %u samples a texel",
                        scene->device->facts.name, map->record.samples);
    return true;
}

bool open_shadow_maps(DeviceScene *scene, const Frame *frame, Error *error)
{
    if (scene->maps.count == 0)
        return true;
    scene->map_tiles = ALLOCATE(MapTiles, 1, error);
    return scene->map_tiles && create_tiles(scene, scene->map_tiles, error) &&
           open_light_wave(scene, frame, scene->map_tiles, error);
}

void close_shadow_maps(DeviceScene *scene)
{
    MapTiles *tiles = scene->map_tiles;
    if (!tiles)
        return;
    Buffer buffers[] = {tiles->texels, tiles->key_buffer, tiles->table_buffer, tiles->wish_buffer};
    for (size_t i = 0; i < COUNT_OF(buffers); ++i)
        free_buffer(scene->device, buffers + i);
    close_wave(&tiles->wave);
    free(tiles->keys);
    free(tiles->table);
    free(tiles);
    scene->map_tiles = NULL;
}

static bool generate(void *user, uint32_t limit)
{
    MapTiles *tiles = user;
    Wave *wave = &tiles->wave;
    const Argument arguments[] = {WAVE_ARGUMENTS(wave), BUFFER_ARGUMENT(tiles->key_buffer), VALUE_ARGUMENT(tiles->next),
                                  VALUE_ARGUMENT(limit)};
    return launch_on_scene(wave->scene, making_kernel(wave->scene, "generate_from_light"), wave->segment_count,
                           arguments, COUNT_OF(arguments), wave->error);
}

static bool keep_reporting(void *user, uint32_t first, uint32_t count)
{
    (void)first, (void)count;
    const MapTiles *tiles = user;
    return tiles->waiting.retire(tiles->waiting.user, 0, 0);
}

// They are all of this map, and take the next slots.
static bool make_batch(MapTiles *tiles, const ShadowMap *map, const TileKey *keys, size_t count)
{
    Wave *wave = &tiles->wave;
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->slots), BUFFER_ARGUMENT(tiles->texels),
                                  VALUE_ARGUMENT(tiles->next), VALUE_ARGUMENT(map->is_detailed),
                                  VALUE_ARGUMENT(map->samples)};
    memcpy(tiles->keys + tiles->next, keys, count * sizeof *keys);
    wave->frame.run = (Run){.pixel_count = (u32)(count * tile_texels(map) * map->samples)};
    bool done = write_buffer_at(wave->scene->device, tiles->key_buffer, tiles->next * sizeof *keys, keys,
                                count * sizeof *keys, wave->error) &&
                trace_samples(wave, (RunEnds){generate, keep_reporting, NULL, tiles}, 0, 1) &&
                launch_plain(wave, making_kernel(wave->scene, "store_texels"),
                             count * tile_texels(map) / RETIRED_PIXELS, arguments, COUNT_OF(arguments));
    tiles->next = (uint32_t)((tiles->next + count) % tiles->capacity);
    return done;
}

// Neighbours come together, since their rays meet the same geometry.
static int compare_keys(const void *first, const void *second)
{
    const TileKey *a = first, *b = second;
    const int64_t differences[] = {(int64_t)a->map - b->map, a->view - b->view, a->level - b->level,
                                   (int64_t)a->y - b->y, (int64_t)a->x - b->x};
    for (size_t k = 0; k < COUNT_OF(differences); ++k)
        if (differences[k])
            return differences[k] < 0 ? -1 : 1;
    return 0;
}

static bool make_tiles(MapTiles *tiles, size_t count)
{
    qsort(tiles->wishes, count, sizeof(TileKey), compare_keys);
    const PackedMap *map = tiles->wave.scene->maps.items; // which are in the order of their addresses too
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (map->address != tiles->wishes[first].map)
            ++map;
        size_t batch = smaller(tiles->wave.ring_size / (tile_texels(&map->record) * map->record.samples),
                               tiles->capacity - tiles->next);
        while (end < smaller(count, first + batch) && tiles->wishes[end].map == map->address)
            ++end;
        if (!make_batch(tiles, &map->record, tiles->wishes + first, end - first))
            return false;
    }
    return true;
}

static bool write_table(MapTiles *tiles)
{
    memset(tiles->table, 0, tiles->table_buffer.size);
    for (uint32_t slot = 0; slot < tiles->capacity && tiles->keys[slot].map; ++slot) {
        uint32_t place = tile_hash(tiles->keys[slot]);
        while (tiles->table[place & tiles->table_mask])
            ++place;
        tiles->table[place & tiles->table_mask] = slot + 1;
    }
    return write_buffer(tiles->wave.scene->device, tiles->table_buffer, tiles->table, tiles->table_buffer.size,
                        tiles->wave.error);
}

// Leaves the first `count` of the wishes to be made. They never push each other out, so each answers some lookup.
static bool look_up(Wave *wave, MapTiles *tiles, size_t *count)
{
    const Argument arguments[] = {
        WAVE_ARGUMENTS(wave),           BUFFER_ARGUMENT(tiles->table_buffer), BUFFER_ARGUMENT(tiles->key_buffer),
        BUFFER_ARGUMENT(tiles->texels), BUFFER_ARGUMENT(tiles->wish_buffer),  VALUE_ARGUMENT(tiles->table_mask)};
    if (!launch_on_scene(wave->scene, wave->look_up, wave->segment_count, arguments, COUNT_OF(arguments),
                         wave->error) ||
        !read_buffer(wave->scene->device, tiles->wish_buffer, tiles->wishes, sizeof tiles->wishes, wave->error))
        return false;
    *count = 0;
    for (size_t k = 0; k < TILE_WISHES && *count < tiles->capacity; ++k)
        if (tiles->wishes[k].map)
            tiles->wishes[(*count)++] = tiles->wishes[k];
    return true;
}

bool answer_lookups(Wave *wave, RunEnds ends)
{
    MapTiles *tiles = wave->scene->map_tiles;
    tiles->waiting = ends;
    size_t count = 0;
    bool done = look_up(wave, tiles, &count), makes_tiles = count > 0;
    while (done && count)
        done = make_tiles(tiles, count) && write_table(tiles) &&
               clear_buffer(wave->scene->device, tiles->wish_buffer, wave->error) && look_up(wave, tiles, &count);
    // The lights' rays may have pushed grids out of the geometry cache.
    return done && (!makes_tiles || hold_paths(wave));
}
