// The scene's heap: built as one block on the host, and cut into as many buffers as the device needs.
#ifndef TESSERA_DEVICE_HEAP_H
#define TESSERA_DEVICE_HEAP_H

#include "base/system.h"
#include "device/device.h"
#include "shared/scene.h"

typedef struct {
    Pages pages;
    size_t size;
    Buffer banks[HEAP_MAX_BANKS];
    size_t bank_count, bank_size;
    bool takes_all_banks; // as kernels' arguments, even if one buffer holds it
} Heap;

// Makes a heap that holds a zeroed SceneHeader.
bool create_heap(Heap *heap, Error *error);
void free_heap(Heap *heap, Device *device);

// Zeroed. Returns 0 on failure. Pointers into the heap go stale.
Address heap_allocate(Heap *heap, size_t size, size_t alignment, Error *error);
Address heap_store(Heap *heap, const void *bytes, size_t size, Error *error);

static inline void *heap_at(const Heap *heap, Address address)
{
    return heap->pages.bytes + (size_t)address * HEAP_UNIT;
}
static inline Address heap_address(const Heap *heap, const void *at)
{
    return (Address)((size_t)((const unsigned char *)at - heap->pages.bytes) / HEAP_UNIT);
}
static inline SceneHeader *heap_header(const Heap *heap) { return heap_at(heap, 0); }

// Whether kernels need FEATURE_BANKS to read this heap on this device.
bool heap_needs_banks(const Heap *heap, const Device *device);

// Puts the first `size` bytes on the device. Until it takes them back, the host may neither change them nor allocate.
bool lend_heap(Heap *heap, size_t size, Device *device, Error *error);
void take_heap_back(Heap *heap, Device *device);

// After this the host can change the heap's contents only by writing to the device.
bool upload_heap(Heap *heap, Device *device, Error *error);
bool write_heap(Heap *heap, Device *device, Address address, const void *bytes, size_t size, Error *error);

// Writes the arguments for a kernel's HEAP_PARAMETERS, and returns their number.
size_t heap_arguments(const Heap *heap, Argument arguments[HEAP_MAX_BANKS]);

#endif
