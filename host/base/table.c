#include "base/table.h"

#include "base/memory.h"

#include <xxhash.h>

typedef struct TableEntry {
    XXH128_hash_t hash;
    uint32_t value;
} TableEntry;

static TableEntry *probe(const Table *table, XXH128_hash_t hash)
{
    size_t index = hash.low64 & (table->capacity - 1);
    while (table->entries[index].value && !XXH128_isEqual(table->entries[index].hash, hash))
        index = (index + 1) & (table->capacity - 1);
    return table->entries + index;
}

static bool grow(Table *table, Error *error)
{
    Table grown = {.count = table->count, .capacity = larger(2 * table->capacity, 16)};
    grown.entries = ALLOCATE(TableEntry, grown.capacity, error);
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < table->capacity; ++i)
        if (table->entries[i].value)
            *probe(&grown, table->entries[i].hash) = table->entries[i];
    free(table->entries);
    *table = grown;
    return true;
}

uint32_t table_find(const Table *table, const void *key, size_t size)
{
    return table->count ? probe(table, XXH3_128bits(key, size))->value : 0;
}

bool table_put(Table *table, const void *key, size_t size, uint32_t value, Error *error)
{
    if (2 * (table->count + 1) > table->capacity && !grow(table, error))
        return false;
    XXH128_hash_t hash = XXH3_128bits(key, size);
    TableEntry *entry = probe(table, hash);
    table->count += entry->value == 0;
    *entry = (TableEntry){hash, value};
    return true;
}

void table_free(Table *table)
{
    free(table->entries);
    *table = (Table){0};
}
