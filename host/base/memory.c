#include "base/memory.h"

#include <stdio.h>
#include <string.h>

static void *check_allocation(void *block, size_t count, size_t size, Error *error)
{
    if (!block)
        set_error(error, STATUS_NO_MEMORY, "out of memory: %.0f MB more were needed",
                  (double)count * (double)size / 1e6);
    return block;
}

void *allocate(size_t count, size_t size, Error *error)
{
    return check_allocation(calloc(larger(count, 1), size), count, size, error);
}

bool reserve_items(void *items, size_t *capacity, size_t wanted, size_t size, Error *error)
{
    size_t count = larger(wanted, *capacity * 2);
    void *block = NULL;
    memcpy(&block, items, sizeof block);
    block = check_allocation(reallocarray(block, count, size), count, size, error);
    if (!block)
        return false;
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

char *pool_text(Pool *pool, const char *text, size_t length, Error *error)
{
    return pool_adopt(pool, check_allocation(strndup(text, length), length, 1, error), error);
}

void pool_free(Pool *pool)
{
    for (size_t i = 0; i < pool->blocks.count; ++i)
        free(pool->blocks.items[i]);
    free(pool->blocks.items);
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
