// The texture cache: images' tiles and grids' bricks that do not all fit the device stay on the host, and pages of them
// come into a pool. Kernels mark the pages that they read, and work that has read an absent one is done again.
#ifndef TESSERA_RENDER_PAGE_CACHE_H
#define TESSERA_RENDER_PAGE_CACHE_H

#include "device/heap.h"

enum { PAGE_ARGUMENTS = 3, LEAST_POOL_BYTES = 64 * PAGE_BYTES };

// A zeroed one pages nothing.
typedef struct {
    Heap store;
    size_t allowance; // what may still go to the heap, in place of the store
    size_t slot_count, page_count, hand;
    Buffer pool, slot_table, marks;
    uint32_t *slots, *residents; // each page's slot, and each slot's page: both from 1
    uint8_t *is_marked;
    uint32_t attempts_under_way;
    bool has_missed; // the innermost of those
    uint64_t loaded_bytes;
} PageCache;

// `budget` is the device memory for all that it may hold. Free the cache whether or not this succeeds.
bool create_page_cache(PageCache *cache, Device *device, size_t budget, Error *error);
void free_page_cache(PageCache *cache, Device *device);

// Whether these bytes go to the store. If not, they count against the allowance.
bool must_page(PageCache *cache, size_t size);
// Zeroed room in the store, within one page. 0 on failure.
Address allocate_paged(PageCache *cache, size_t size, Error *error);

// Call this before kernels run, and again if the store has grown.
bool ready_page_cache(PageCache *cache, Device *device, Error *error);
// Writes the arguments that follow the heap's, and returns their number.
size_t page_arguments(const PageCache *cache, Argument arguments[PAGE_ARGUMENTS]);

// It must give the same result however often it is called, and may itself make attempts.
typedef bool Attempt(void *user, Error *error);

// Repeats the attempt until it reads no absent page. `fill` gets the share of the pool that it needs: if that is more
// than 1 the work is not done, and a null `fill` makes that an error.
bool attempt_until_whole(PageCache *cache, Device *device, Attempt *attempt, void *user, double *fill, Error *error);

#endif
