#include "render/page_cache.h"

#include "base/memory.h"

// Each attempt brings every path at least one page further, unless nested attempts keep pushing those out.
enum { MOST_ATTEMPTS = 1024 };

static const char PURPOSE[] = "the texture cache";

bool create_page_cache(PageCache *cache, Device *device, size_t budget, Error *error)
{
    if (budget < LEAST_POOL_BYTES)
        return FAIL(error, STATUS_NO_MEMORY, "the texture cache must be at least %dM", LEAST_POOL_BYTES >> 20);
    cache->slot_count = smaller(budget, device->facts.max_buffer_bytes) / PAGE_BYTES;
    cache->allowance = budget - cache->slot_count * PAGE_BYTES;
    return create_heap(&cache->store, error) &&
           create_buffer(device, cache->slot_count * PAGE_BYTES, NULL, PURPOSE, &cache->pool, error);
}

static void free_tables(PageCache *cache, Device *device)
{
    free_buffer(device, &cache->slot_table);
    free_buffer(device, &cache->marks);
    free(cache->slots);
    free(cache->residents);
    free(cache->is_marked);
}

void free_page_cache(PageCache *cache, Device *device)
{
    free_tables(cache, device);
    free_buffer(device, &cache->pool);
    free_heap(&cache->store, device);
    *cache = (PageCache){0};
}

bool must_page(PageCache *cache, size_t size)
{
    bool fits = size <= cache->allowance;
    cache->allowance -= fits ? size : 0;
    return cache->slot_count && !fits;
}

Address allocate_paged(PageCache *cache, size_t size, Error *error)
{
    bool would_straddle = cache->store.size % PAGE_BYTES + size > PAGE_BYTES;
    return heap_allocate(&cache->store, size, would_straddle ? PAGE_BYTES : HEAP_UNIT, error);
}

bool ready_page_cache(PageCache *cache, Device *device, Error *error)
{
    if (!cache->slot_count)
        return true;
    if (!heap_allocate(&cache->store, 0, PAGE_BYTES, error)) // fills the last page
        return false;
    size_t count = cache->store.size / PAGE_BYTES, mark_bytes = round_up(count, sizeof(u32));
    if (count == cache->page_count)
        return true;
    free_tables(cache, device);
    cache->page_count = count;
    cache->slots = ALLOCATE(uint32_t, count, error);
    cache->residents = ALLOCATE(uint32_t, cache->slot_count, error);
    cache->is_marked = ALLOCATE(uint8_t, mark_bytes, error);
    return cache->slots && cache->residents && cache->is_marked &&
           create_buffer(device, count * sizeof *cache->slots, cache->slots, PURPOSE, &cache->slot_table, error) &&
           create_buffer(device, mark_bytes, cache->is_marked, PURPOSE, &cache->marks, error);
}

size_t page_arguments(const PageCache *cache, Argument arguments[PAGE_ARGUMENTS])
{
    arguments[0] = BUFFER_ARGUMENT(cache->pool);
    arguments[1] = BUFFER_ARGUMENT(cache->slot_table);
    arguments[2] = BUFFER_ARGUMENT(cache->marks);
    return cache->slot_count ? PAGE_ARGUMENTS : 0;
}

// Slots are taken in turn, but for those whose pages are marked.
static size_t give_slot(PageCache *cache, size_t page)
{
    while (cache->residents[cache->hand] && cache->is_marked[cache->residents[cache->hand] - 1])
        cache->hand = (cache->hand + 1) % cache->slot_count;
    size_t slot = cache->hand;
    if (cache->residents[slot])
        cache->slots[cache->residents[slot] - 1] = 0;
    cache->residents[slot] = (uint32_t)page + 1;
    cache->slots[page] = (uint32_t)slot + 1;
    return slot;
}

static bool load_marked_pages(PageCache *cache, Device *device, Error *error)
{
    // Neighbours that get neighbouring slots go together.
    size_t first_page = 0, first_slot = 0, length = 0;
    for (size_t page = 0; page <= cache->page_count; ++page) {
        bool is_wanted = page < cache->page_count && cache->is_marked[page] && !cache->slots[page];
        size_t slot = is_wanted ? give_slot(cache, page) : 0;
        if (length && (!is_wanted || slot != first_slot + length)) {
            if (!write_buffer_at(device, cache->pool, first_slot * PAGE_BYTES,
                                 cache->store.pages.bytes + first_page * PAGE_BYTES, length * PAGE_BYTES, error))
                return false;
            cache->loaded_bytes += length * PAGE_BYTES;
            length = 0;
        }
        if (is_wanted && length++ == 0) {
            first_page = page;
            first_slot = slot;
        }
    }
    return write_buffer(device, cache->slot_table, cache->slots, cache->slot_table.size, error);
}

// Brings in the pages that kernels have missed, if all that they have read fits.
static bool review_marks(PageCache *cache, Device *device, double *fill, Error *error)
{
    if (!read_buffer(device, cache->marks, cache->is_marked, cache->page_count, error))
        return false;
    size_t marked = 0, missed = 0;
    for (size_t page = 0; page < cache->page_count; ++page) {
        marked += cache->is_marked[page];
        missed += cache->is_marked[page] && !cache->slots[page];
    }
    *fill = (double)marked / (double)cache->slot_count;
    cache->has_missed |= missed > 0;
    return (!missed || *fill > 1 || load_marked_pages(cache, device, error)) &&
           clear_buffer(device, cache->marks, error);
}

static bool repeat_attempt(PageCache *cache, Device *device, Attempt *attempt, void *user, double *fill, Error *error)
{
    for (size_t turn = 0; turn < MOST_ATTEMPTS; ++turn) {
        Error cause = {0};
        cache->has_missed = false;
        bool done = attempt(user, &cause);
        // A shader may fault on a value that stood in for an absent one.
        if ((done || cause.status == STATUS_BAD_INPUT) && !review_marks(cache, device, fill, error))
            return false;
        if (!done && (cause.status != STATUS_BAD_INPUT || !cache->has_missed)) {
            forward_error(error, &cause, (Place){0});
            return false;
        }
        if (!cache->has_missed || *fill > 1)
            return true;
    }
    *fill = 2;
    return true;
}

bool attempt_until_whole(PageCache *cache, Device *device, Attempt *attempt, void *user, double *fill, Error *error)
{
    if (!cache->slot_count)
        return attempt(user, error);
    double share = 0;
    if (cache->attempts_under_way && !review_marks(cache, device, &share, error))
        return false;
    bool outer_has_missed = cache->has_missed;
    ++cache->attempts_under_way;
    bool done = repeat_attempt(cache, device, attempt, user, &share, error);
    --cache->attempts_under_way;
    cache->has_missed = outer_has_missed;
    if (fill)
        *fill = share;
    return done && (fill || share <= 1 ||
                    FAIL(error, STATUS_NO_MEMORY,
                         "the texture cache (%zu MB) cannot hold the tiles and bricks that are needed at once: raise "
                         "--texture-cache",
                         cache->pool.size >> 20));
}
