// Sorts a segment's paths by a small key, so that neighbours run the same code. Define ORDER_KEYS first.
#ifndef KERNELS_BASE_ORDER_H
#define KERNELS_BASE_ORDER_H

#include "base/segment.h"

typedef struct {
    uint starts[ORDER_KEYS + 1]; // of each key, once the order is closed
    ushort entries[SEGMENT_PATHS], keys[SEGMENT_PATHS], ranks[SEGMENT_PATHS];
} Order;

// NOLINTBEGIN(clang-analyzer-core.*): it follows one work-item, and misses what the others write
INLINE void open_order(GROUP_SHARED Order *order, uint key_count)
{
    GROUP_FOR (key, key_count + 1)
        order->starts[key] = 0;
    group_barrier();
}

INLINE void add_to_order(GROUP_SHARED Order *order, uint k, uint entry, uint key)
{
    order->entries[k] = entry;
    order->keys[k] = key;
    order->ranks[k] = group_add(order->starts + key + 1, 1);
}

INLINE void close_order(GROUP_SHARED Order *order, uint key_count)
{
    group_barrier();
    if (group_rank() == 0)
        for (uint key = 0; key < key_count; ++key)
            order->starts[key + 1] += order->starts[key];
    group_barrier();
}

// Where the entry that was added as `k` belongs.
INLINE uint sorted_position(const GROUP_SHARED Order *order, uint k)
{
    return order->starts[order->keys[k]] + order->ranks[k];
}
// NOLINTEND(clang-analyzer-core.*)

#endif
