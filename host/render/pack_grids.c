// Makes every grid once, for its record and its true bounds. Its vertices stay in the heap too if all of them fit.
#include "geometry/sweeps.h"
#include "render/device_scene.h"
#include "render/film.h"
#include "render/raster_plan.h"

#include <stdio.h>

enum {
    GRIDS_A_TURN = 16384,
    NODE_BYTES_A_GRID = 128, // at most, in the BVH
    MOVING_NODE_BYTES_A_GRID = 160,
    SPARE_BYTES = 4096,       // for the shape's Surface and the BVH's root
    BYTES_A_FACE = 100,       // of what is not diced
    LEAST_BYTES_A_GRID = 512, // with its piece, and what building the BVH takes
    MAX_GRIDS = 1 << 26,
    MEGABYTE = 1 << 20,
    BUCKETS_MEGABYTES = 128, // of vertices, that are kept if only buckets need them
};

// Of the device's memory, the rest being for the wave, the film and the driver.
static const double HEAP_SHARE = 0.7;

typedef struct {
    size_t records, data, largest; // in bytes
    size_t tree;                   // at most
    size_t together;               // with each grid's data behind its record
} GridBytes;

static size_t stored_bytes(const Dicing *dicing, const SubPatch *piece, bool has_data)
{
    return round_up(grid_record_bytes(dicing, piece) + (has_data ? grid_data_bytes(dicing, piece) : 0), BVH_ALIGNMENT);
}

static GridBytes measure_grids(const Packer *packer)
{
    DeviceScene *scene = packer->result;
    GridBytes bytes = {.largest = HEAP_UNIT, .tree = SPARE_BYTES};
    size_t slices = count_slices(&packer->layout);
    for (const DiceJob *job = scene->dicer.jobs.items; job < scene->dicer.jobs.items + scene->dicer.jobs.count; ++job) {
        bytes.tree += job->pieces.count *
                      (job->dicing.key_count > 1 ? larger(slices, 1) * MOVING_NODE_BYTES_A_GRID : NODE_BYTES_A_GRID);
        for (const SubPatch *piece = job->pieces.items; piece < job->pieces.items + job->pieces.count; ++piece) {
            bytes.records += stored_bytes(&job->dicing, piece, false);
            bytes.together += stored_bytes(&job->dicing, piece, true);
            bytes.data += grid_data_bytes(&job->dicing, piece);
            bytes.largest = larger(bytes.largest, grid_data_bytes(&job->dicing, piece));
            scene->micropolygons += (uint64_t)piece->size[0] * piece->size[1];
        }
    }
    return bytes;
}

static size_t room_on_device(const Packer *packer)
{
    const DeviceFacts *facts = &packer->result->device->facts;
    double room = least(HEAP_SHARE * (double)facts->memory_bytes - (double)packer->pages->pool.size,
                        HEAP_MAX_BANKS / 2.0 * (double)facts->max_buffer_bytes) -
                  (double)packer->heap->size;
    for (const Shape *shape = packer->scene->shapes.items;
         shape < packer->scene->shapes.items + packer->scene->shapes.count; ++shape)
        room -= shape->is_diced ? 0 : (double)shape_faces(shape) * BYTES_A_FACE;
    return (size_t)most(room, 0);
}

static bool serves_only_buckets(const Packer *packer)
{
    for (size_t i = 0; i < packer->shaders->count; ++i)
        if (packer->shaders->items[i].code.sends_rays)
            return false;
    return needs_only_visible_geometry(packer->scene, packer->settings);
}

// Sizes the cache, if one is needed.
static bool plan_memory(Packer *packer, GridBytes bytes)
{
    size_t count = packer->result->dicer.grid_count, room = room_on_device(packer),
           given = packer->settings->geometry_cache;
    size_t limit = given ? smaller(given, room) : room, tree = bytes.tree;
    size_t fixed = bytes.records + tree + count * sizeof(Address), least = fixed + least_pool_bytes(bytes.largest);
    bool is_for_buckets = serves_only_buckets(packer);
    if (!given && is_for_buckets)
        limit = smaller(limit, least + (size_t)BUCKETS_MEGABYTES * MEGABYTE);
    if (bytes.together + tree <= limit)
        return true;
    size_t needed = smaller(least, bytes.together + tree);
    if (limit < least && limit == given)
        return FAIL(packer->error, STATUS_NO_MEMORY,
                    "the geometry cache must be at least %zuK, to hold the bounds of %zu grids and a few of the grids; "
                    "raise it, or lower --shading-samples",
                    needed / 1024 + 1, count);
    if (limit < least)
        return FAIL(packer->error, STATUS_NO_MEMORY,
                    "%s has no room even for the bounds of %zu grids (%zu MB); lower --shading-samples",
                    packer->result->device->facts.name, count, needed / MEGABYTE);
    packer->result->cache = (GridCache){.grid_count = count,
                                        .size = (limit - fixed) / HEAP_UNIT * HEAP_UNIT,
                                        .largest = bytes.largest,
                                        .is_for_buckets = is_for_buckets};
    char message[MESSAGE_SIZE];
    snprintf(message, sizeof message,
             "the diced geometry (%zu MB) does not fit the device: %zu MB of it are kept, and the rest is diced again "
             "when rays need it, which takes longer",
             bytes.together / MEGABYTE, limit / MEGABYTE);
    if (limit == room && limit != given)
        give_notice(packer->progress, message);
    return true;
}

typedef struct {
    Packer *packer;
    GridOrder *orders;
    unsigned char *scratch; // for the data of a turn's grids, if they do not stay
    Address next;
} GridPass;

static bool make_grids(GridPass *pass, size_t first, size_t count)
{
    Packer *packer = pass->packer;
    DeviceScene *scene = packer->result;
    unsigned char *scratch = pass->scratch;
    for (GridOrder *order = pass->orders; order < pass->orders + count; ++order) {
        *order = order_grid(&scene->dicer, first + (size_t)(order - pass->orders));
        const Dicing *dicing = &order->job->dicing;
        order->record = heap_at(packer->heap, pass->next);
        order->data = scratch ? scratch : (unsigned char *)order->record + grid_record_bytes(dicing, order->piece);
        scratch = scratch ? scratch + grid_data_bytes(dicing, order->piece) : NULL;
        pass->next += (Address)(stored_bytes(dicing, order->piece, !scratch) / HEAP_UNIT);
    }
    if (!dice_grids(scene, &scene->dicer, pass->orders, count, packer->error))
        return false;
    for (size_t i = 0; i < count; ++i) {
        const GridOrder *order = pass->orders + i;
        const ShapeEntry *entry = packer->layout.shapes + order->job->entry;
        size_t position = (size_t)(order->piece - order->job->pieces.items);
        for (uint32_t key = 0; entry->key_boxes && key <= entry->later_keys; ++key)
            entry->key_boxes[key * order->job->pieces.count + position] =
                grid_key_box(order->record->width, order->record->height, order->data, key);
        Primitive *leaf = entry->leaves + position;
        leaf->box = order->box;
        leaf->face = heap_address(packer->heap, order->record);
        order->record->number = (u32)(first + i);
        order->record->data = scratch ? 0 : heap_address(packer->heap, order->data);
    }
    return report_progress(packer->progress, STAGE_BUILDING, (double)(first + count) / (double)scene->dicer.grid_count,
                           packer->error);
}

static bool make_all_grids(Packer *packer, GridBytes bytes)
{
    DeviceScene *scene = packer->result;
    const Dicer *dicer = &scene->dicer;
    bool is_paged = scene->cache.grid_count;
    size_t turn = is_paged ? smaller(GRIDS_A_TURN, larger(16 * (size_t)MEGABYTE / bytes.largest, 1)) : GRIDS_A_TURN;
    GridPass pass = {packer, ALLOCATE(GridOrder, turn, packer->error),
                     is_paged ? ALLOCATE(unsigned char, (turn * bytes.largest), packer->error) : NULL,
                     heap_allocate(packer->heap, is_paged ? bytes.records : bytes.together + GRID_OVERREAD,
                                   BVH_ALIGNMENT, packer->error)};
    for (const DiceJob *job = dicer->jobs.items; job < dicer->jobs.items + dicer->jobs.count && !packer_failed(packer);
         ++job) {
        ShapeEntry *entry = packer->layout.shapes + job->entry;
        entry->leaves = ALLOCATE(Primitive, job->pieces.count, packer->error);
        entry->key_boxes =
            entry->later_keys ? ALLOCATE(Box, job->pieces.count * job->dicing.key_count, packer->error) : NULL;
    }
    bool done =
        !packer_failed(packer) && lend_heap(packer->heap, packer->displacement_bytes, scene->device, packer->error);
    for (size_t first = 0; done && first < dicer->grid_count; first += turn)
        done = make_grids(&pass, first, smaller(turn, dicer->grid_count - first));
    take_heap_back(packer->heap, scene->device);
    for (const DiceJob *job = dicer->jobs.items; done && job < dicer->jobs.items + dicer->jobs.count; ++job)
        set_own_leaves(&packer->layout, job->entry, packer->layout.shapes[job->entry].leaves, job->pieces.count);
    free(pass.orders);
    free(pass.scratch);
    return done;
}

bool pack_grids(Packer *packer)
{
    DeviceScene *scene = packer->result;
    bool has_any = false;
    for (uint32_t i = 0; i < packer->scene->shapes.count; ++i) {
        has_any |= packer->scene->shapes.items[i].is_diced;
        if (packer->scene->shapes.items[i].is_diced)
            set_own_leaves(&packer->layout, i, NULL, 0);
    }
    if (!has_any)
        return true;
    Frame frame = describe_frame(packer->scene, packer->settings, packer->layout.origin);
    scene->dicer.most_grids =
        smaller((size_t)(HEAP_SHARE * (double)scene->device->facts.memory_bytes) / LEAST_BYTES_A_GRID, MAX_GRIDS);
    if (!plan_dicing(packer, &frame) || !scene->dicer.grid_count)
        return !packer_failed(packer);
    GridBytes bytes = measure_grids(packer);
    bool done = plan_memory(packer, bytes) && make_all_grids(packer, bytes);
    packer->features |= FEATURE_GRIDS | (scene->cache.grid_count ? FEATURE_PAGING : 0);
    if (!scene->cache.grid_count)
        free_dicer(scene->device, &scene->dicer);
    return done && (!scene->cache.grid_count || create_grid_cache(scene, packer->error));
}
