#include "base/memory.h"

#include "base/room.h"

#include <stdio.h>
#include <string.h>

enum { SHARED_BYTES = 4096, LARGEST_PIECE = 256 };

static void *check_allocation(void *block, size_t count, size_t size, Error *error)
{
    if (!block)
        refuse_block((double)count * (double)size, error);
    return block;
}

static bool items_fit(size_t count, size_t size)
{
    size_t bytes = 0;
    return !__builtin_mul_overflow(count, size, &bytes) && has_room(bytes);
}

void *allocate(size_t count, size_t size, Error *error)
{
    return check_allocation(items_fit(count, size) ? calloc(larger(count, 1), size) : NULL, count, size, error);
}

bool reserve_items(void *items, size_t *capacity, size_t wanted, size_t size, Error *error)
{
    size_t count = larger(wanted, *capacity * 2);
    bool fits = items_fit(count - *capacity, size);
    if (!fits) { // the last of the memory is taken in smaller steps
        count = larger(wanted, *capacity + *capacity / 16);
        fits = items_fit(count - *capacity, size);
    }
    void *block = NULL;
    memcpy(&block, items, sizeof block);
    block = fits ? reallocarray(block, count, size) : NULL;
    if (!block)
        return refuse_block((double)(count - *capacity) * (double)size, error);
    memcpy(items, &block, sizeof block);
    *capacity = count;
    return true;
}

void *pool_adopt(Pool *pool, void *block, Error *error)
{
    if (!block || APPEND(pool->blocks, block, error))
        return block;
    free(block);
    return NULL;
}

void *pool_take(Pool *pool, size_t size, Error *error)
{
    if (size > LARGEST_PIECE || !SHARES_BLOCKS)
        return pool_adopt(pool, allocate(size, 1, error), error);
    size = round_up(size, _Alignof(max_align_t));
    if (!pool->shared || pool->shared_used + size > SHARED_BYTES) {
        char *fresh = allocate(SHARED_BYTES, 1, error);
        if (!fresh || (pool->shared && !APPEND(pool->blocks, pool->shared, error))) {
            free(fresh);
            return NULL;
        }
        pool->shared = fresh;
        pool->shared_used = 0;
    }
    pool->shared_used += size;
    return pool->shared + pool->shared_used - size;
}

char *pool_text(Pool *pool, const char *text, size_t length, Error *error)
{
    length = strnlen(text, length);
    char *copy = pool_take(pool, length + 1, error);
    if (copy)
        *(char *)mempcpy(copy, text, length) = '\0';
    return copy;
}

void pool_clear(Pool *pool)
{
    for (size_t i = 0; i < pool->blocks.count; ++i)
        free(pool->blocks.items[i]);
    pool->blocks.count = pool->shared_used = 0;
}

void pool_free(Pool *pool)
{
    pool_clear(pool);
    free(pool->blocks.items);
    free(pool->shared);
    *pool = (Pool){0};
}

char *format_text(Error *error, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return check_allocation(length < 0 ? NULL : text, 1, 1, error);
}
