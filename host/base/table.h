// A hash table from byte strings to numbers. It keeps each key's 128-bit hash, not the key.
#ifndef TESSERA_BASE_TABLE_H
#define TESSERA_BASE_TABLE_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct TableEntry *entries;
    size_t count, capacity;
} Table;

// The value of a key, or 0.
uint32_t table_find(const Table *table, const void *key, size_t size);

// `value` must not be 0.
bool table_put(Table *table, const void *key, size_t size, uint32_t value, Error *error);

void table_free(Table *table);

#endif
