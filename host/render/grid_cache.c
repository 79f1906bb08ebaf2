#include "render/grid_cache.h"

#include "render/device_scene.h"

#include <string.h>

// A round replaces at most one share of the pool, so a grid stays for this many rounds. A ray may need several at once.
enum { POOL_SHARES = 8, LEAST_POOL_GRIDS = 32, PATIENCE = 256 };

size_t least_pool_bytes(size_t largest_grid) { return LEAST_POOL_GRIDS * largest_grid; }

bool create_grid_cache(DeviceScene *scene, Error *error)
{
    GridCache *cache = &scene->cache;
    cache->table = heap_allocate(&scene->heap, cache->grid_count * sizeof(Address), HEAP_UNIT, error);
    cache->pool = heap_allocate(&scene->heap, cache->size + GRID_OVERREAD, BVH_ALIGNMENT, error);
    cache->pages = ALLOCATE(Address, cache->grid_count, error);
    cache->residents = ALLOCATE(uint32_t, cache->grid_count, error);
    cache->first_samples = ALLOCATE(uint32_t, cache->grid_count, error);
    cache->staging = ALLOCATE(unsigned char, cache->size / POOL_SHARES, error);
    heap_header(&scene->heap)->grid_pages = cache->table;
    return error->status == STATUS_OK &&
           create_buffer(scene->device, cache->grid_count * sizeof(uint32_t), NULL, "the geometry cache",
                         &cache->wishes, error) &&
           clear_buffer(scene->device, cache->wishes, error);
}

void free_grid_cache(Device *device, GridCache *cache)
{
    free_buffer(device, &cache->wishes);
    free(cache->pages);
    free(cache->residents);
    free(cache->first_samples);
    free(cache->staging);
    *cache = (GridCache){0};
}

// Drops the oldest grids, as long as they start in this range of the pool.
static void evict(GridCache *cache, size_t from, size_t to)
{
    for (; cache->resident_count; --cache->resident_count) {
        Address *page = cache->pages + cache->residents[cache->first_resident];
        size_t start = (size_t)(*page - cache->pool) * HEAP_UNIT;
        if (start < from || start >= to)
            return;
        *page = 0;
        cache->first_resident = (cache->first_resident + 1) % cache->grid_count;
    }
}

static int compare_wishes(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static size_t data_bytes(GridOrder order) { return grid_data_bytes(&order.job->dicing, order.piece); }

// While one sample waits on and on, ever fewer grids come in, so that those which it needs together can meet.
static size_t round_budget(GridCache *cache, uint32_t oldest)
{
    cache->stalls = oldest == cache->oldest ? cache->stalls + 1 : 0;
    cache->oldest = oldest;
    if (cache->size - cache->head < cache->largest) {
        evict(cache, cache->head, cache->size);
        cache->head = 0;
    }
    return smaller(larger(cache->size / POOL_SHARES >> smaller(cache->stalls / PATIENCE, 40), cache->largest),
                   cache->size - cache->head);
}

// Each wish is a sample in its upper half and a grid in its lower.
static bool load_grids(DeviceScene *scene, uint64_t *wishes, size_t count, Error *error)
{
    GridCache *cache = &scene->cache;
    qsort(wishes, count, sizeof *wishes, compare_wishes);
    size_t budget = round_budget(cache, (uint32_t)(*wishes >> 32)), granted = 0, bytes = 0;
    for (; granted < count && bytes + data_bytes(order_grid(&scene->dicer, (uint32_t)wishes[granted])) <= budget;
         ++granted)
        bytes += data_bytes(order_grid(&scene->dicer, wishes[granted] &= UINT32_MAX));
    qsort(wishes, granted, sizeof *wishes, compare_wishes);
    evict(cache, cache->head, cache->head + bytes);
    GridOrder *orders = ALLOCATE(GridOrder, granted, error);
    Address first = cache->pool + (Address)(cache->head / HEAP_UNIT);
    for (size_t i = 0, offset = 0; orders && i < granted; offset += data_bytes(orders[i++])) {
        orders[i] = order_grid(&scene->dicer, wishes[i]);
        orders[i].data = cache->staging + offset;
        cache->pages[wishes[i]] = first + (Address)(offset / HEAP_UNIT);
        cache->residents[(cache->first_resident + cache->resident_count++) % cache->grid_count] = (uint32_t)wishes[i];
        cache->micropolygons += (uint64_t)orders[i].piece->size[0] * orders[i].piece->size[1];
    }
    cache->head += bytes;
    bool done =
        orders && dice_grids(scene, &scene->dicer, orders, granted, error) &&
        write_heap(&scene->heap, scene->device, first, cache->staging, bytes, error) &&
        write_heap(&scene->heap, scene->device, cache->table, cache->pages, cache->grid_count * sizeof(Address), error);
    free(orders);
    return done;
}

bool grant_wishes(DeviceScene *scene, Error *error)
{
    GridCache *cache = &scene->cache;
    ARRAY(uint64_t) wishes = {0};
    bool done = read_buffer(scene->device, cache->wishes, cache->first_samples, cache->wishes.size, error);
    // Kernels keep the greatest of each sample's complement, so that 0 is no wish.
    for (size_t grid = 0; done && grid < cache->grid_count; ++grid)
        if (cache->first_samples[grid] && !cache->pages[grid])
            done = APPEND(wishes, (uint64_t)~cache->first_samples[grid] << 32 | grid, error);
    cache->stalls = wishes.count ? cache->stalls : 0;
    if (done && cache->stalls > (size_t)64 * PATIENCE + 16 * cache->grid_count)
        done = FAIL(error, STATUS_NO_MEMORY,
                    "the geometry cache cannot hold the grids that one ray needs at once: raise --geometry-cache");
    done = done && (!wishes.count || load_grids(scene, wishes.items, wishes.count, error)) &&
           clear_buffer(scene->device, cache->wishes, error);
    free(wishes.items);
    return done;
}
