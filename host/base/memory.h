// Allocation that reports its failure: single blocks, growing arrays, and pools that are freed at once.
#ifndef TESSERA_BASE_MEMORY_H
#define TESSERA_BASE_MEMORY_H

#include "base/error.h"

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// Whether small things may be cut from one block. AddressSanitizer sees the bounds only of whole ones.
#ifdef TESSERA_SANITIZE
enum { SHARES_BLOCKS = false };
#else
enum { SHARES_BLOCKS = true };
#endif

// Zeroed, and never NULL for a count of 0. Release it with free.
void *allocate(size_t count, size_t size, Error *error);
#define ALLOCATE(Type, count, error) ((Type *)allocate(count, sizeof(Type), error))

#define ARRAY(Type) \
    struct { \
        Type *items; \
        size_t count, capacity; \
    }

// `items` is the address of an array's pointer.
bool reserve_items(void *items, size_t *capacity, size_t wanted, size_t size, Error *error);

#define RESERVE(array, wanted, error) \
    ((wanted) <= (array).capacity || \
     reserve_items(&(array).items, &(array).capacity, wanted, sizeof *(array).items, error))

// Returns whether it could. `value` is evaluated after the array has grown.
#define APPEND(array, value, error) \
    (RESERVE(array, (array).count + 1, error) && ((array).items[(array).count++] = (value), true))

typedef struct {
    ARRAY(void *) blocks;
    char *shared; // the block from which small pieces are being cut
    size_t shared_used;
} Pool;

// Takes over a block from malloc, and frees it on failure. Passes NULL through.
void *pool_adopt(Pool *pool, void *block, Error *error);
// Not zeroed.
void *pool_take(Pool *pool, size_t size, Error *error);
char *pool_text(Pool *pool, const char *text, size_t length, Error *error);
// Frees all that it has given, but keeps a little room for what comes next.
void pool_clear(Pool *pool);
void pool_free(Pool *pool);

// Release the text with free.
char *format_text(Error *error, const char *format, ...) PRINTF_LIKE(2);

static inline size_t round_up(size_t size, size_t multiple) { return (size + multiple - 1) / multiple * multiple; }
static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t larger(size_t a, size_t b) { return a > b ? a : b; }

#endif
