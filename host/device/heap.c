#include "device/heap.h"

#include "base/room.h"

#include <string.h>

static const size_t MAX_HEAP_BYTES = (size_t)UINT32_MAX * HEAP_UNIT;

bool create_heap(Heap *heap, Error *error)
{
    *heap = (Heap){.size = sizeof(SceneHeader)};
    return grow_pages(&heap->pages, heap->size, error);
}

void free_heap(Heap *heap, Device *device)
{
    take_heap_back(heap, device);
    free_pages(&heap->pages);
    *heap = (Heap){0};
}

Address heap_allocate(Heap *heap, size_t size, size_t alignment, Error *error)
{
    size_t start = round_up(heap->size, larger(alignment, HEAP_UNIT)), end = round_up(start + size, HEAP_UNIT);
    if (end > MAX_HEAP_BYTES) {
        set_error(error, STATUS_NO_MEMORY, "the scene needs more than 64 GB of device memory, which is the limit");
        return 0;
    }
    if (!check_room(end - heap->size, "the scene as the device holds it", error) ||
        (end > heap->pages.size && !grow_pages(&heap->pages, end + end / 4, error)))
        return 0;
    heap->size = end;
    return (Address)(start / HEAP_UNIT);
}

Address heap_store(Heap *heap, const void *bytes, size_t size, Error *error)
{
    Address address = heap_allocate(heap, size, HEAP_UNIT, error);
    if (address && size)
        memcpy(heap_at(heap, address), bytes, size);
    return address;
}

bool heap_needs_banks(const Heap *heap, const Device *device) { return heap->size > device->facts.max_buffer_bytes; }

static bool can_share_pages(size_t size, const Device *device)
{
    return device->facts.is_cpu && size <= device->facts.max_buffer_bytes;
}

bool lend_heap(Heap *heap, size_t size, Device *device, Error *error)
{
    size_t step = larger(size, 1);
    heap_header(heap)->bank_shift = 63;
    if (size > device->facts.max_buffer_bytes) {
        uint32_t shift = 0;
        while (((size_t)2 << shift) + HEAP_RECORD_LIMIT <= device->facts.max_buffer_bytes)
            ++shift;
        heap_header(heap)->bank_shift = shift;
        step = (size_t)1 << shift;
    }
    if (size > HEAP_MAX_BANKS * step)
        return FAIL(error, STATUS_NO_MEMORY, "%s has no room for the scene (%zu MB): it can address %zu MB",
                    device->facts.name, size >> 20, HEAP_MAX_BANKS * step >> 20);
    heap->bank_size = step;
    heap->bank_count = (size + step - 1) / step;
    for (size_t i = 0; i < heap->bank_count; ++i) {
        size_t length = smaller(step + HEAP_RECORD_LIMIT, size - i * step);
        if (!(can_share_pages(size, device)
                  ? wrap_buffer(device, length, heap->pages.bytes, "the scene", heap->banks, error)
                  : create_buffer(device, length, heap->pages.bytes + i * step, "the scene", heap->banks + i, error)))
            return false;
    }
    return true;
}

void take_heap_back(Heap *heap, Device *device)
{
    for (size_t i = 0; i < HEAP_MAX_BANKS; ++i)
        free_buffer(device, heap->banks + i);
}

bool upload_heap(Heap *heap, Device *device, Error *error)
{
    bool done = lend_heap(heap, heap->size, device, error);
    if (!can_share_pages(heap->size, device) && !heap->stays_on_host)
        free_pages(&heap->pages);
    return done;
}

// Bytes near the start of a bank are also at the end of the one before.
bool write_heap(Heap *heap, Device *device, Address address, const void *bytes, size_t size, Error *error)
{
    size_t start = (size_t)address * HEAP_UNIT;
    for (size_t i = 0, base = 0; i < heap->bank_count; ++i, base += heap->bank_size) {
        size_t from = larger(start, base), to = smaller(start + size, base + heap->banks[i].size);
        if (from < to && !write_buffer_at(device, heap->banks[i], from - base, (const char *)bytes + (from - start),
                                          to - from, error))
            return false;
    }
    return true;
}

size_t heap_arguments(const Heap *heap, Argument arguments[HEAP_MAX_BANKS])
{
    size_t count = heap->bank_count > 1 || heap->takes_all_banks ? HEAP_MAX_BANKS : 1;
    for (size_t i = 0; i < count; ++i)
        arguments[i] = BUFFER_ARGUMENT(heap->banks[i < heap->bank_count ? i : 0]);
    return count;
}
