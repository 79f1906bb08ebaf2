// The geometry cache: a pool in the heap for the vertices of grids that do not all fit. It is a ring, from which
// the grids that came first go first.
#ifndef TESSERA_RENDER_GRID_CACHE_H
#define TESSERA_RENDER_GRID_CACHE_H

#include "render/dicer.h"

typedef struct {
    size_t grid_count;   // 0 if all grids are in memory
    bool is_for_buckets; // and no path ever waits for long
    Address table, pool;
    size_t size, largest, head; // of the pool, of a grid's data, and where the next goes, in bytes
    Address *pages;             // the table
    uint32_t *residents;        // a ring, with the oldest first
    size_t first_resident, resident_count;
    Buffer wishes; // for each grid, the first sample that waits for it
    uint32_t *first_samples;
    unsigned char *staging;
    uint32_t oldest, stalls; // the sample that has waited longest, and for how many rounds

    uint64_t micropolygons; // that were made again
} GridCache;

// The fewest bytes that a pool can work with.
size_t least_pool_bytes(size_t largest_grid);

// Its counts and sizes must be set. Free the cache whether or not this succeeds.
bool create_grid_cache(DeviceScene *scene, Error *error);
void free_grid_cache(Device *device, GridCache *cache);

// Dices some of the grids that paths wait for, those of the earliest samples first. `wishes` must be filled in.
bool grant_wishes(DeviceScene *scene, Error *error);

#endif
