// Reads the scene's heap, which spans one buffer or several. A kernel lists HEAP_PARAMETERS last.
#ifndef KERNELS_BASE_HEAP_H
#define KERNELS_BASE_HEAP_H

#include "base/builtins.h"
#include "shared/scene.h"

#if defined(FEATURE_BANKS) || defined(FEATURE_TEXTURE_CACHE)

typedef struct {
    global const uchar *banks[HEAP_MAX_BANKS];
    uint shift;
#ifdef FEATURE_TEXTURE_CACHE
    global const uchar *pool;
    global const uint *slots;
    global uchar *marks;
#endif
} Banks;
typedef const Banks *Heap;

#ifdef FEATURE_TEXTURE_CACHE
#define POOL_PARAMETERS , global const uchar *page_pool, global const uint *page_slots, global uchar *page_marks
#define POOL_MEMBERS page_pool, page_slots, page_marks
#else
#define POOL_PARAMETERS
#define POOL_MEMBERS
#endif

#define HEAP_PARAMETERS \
    global const uchar *bank0, global const uchar *bank1, global const uchar *bank2, global const uchar *bank3, \
        global const uchar *bank4, global const uchar *bank5, global const uchar *bank6, \
        global const uchar *bank7 POOL_PARAMETERS
#define OPEN_HEAP(name) \
    const Banks banks = {{bank0, bank1, bank2, bank3, bank4, bank5, bank6, bank7}, \
                         ((global const SceneHeader *)bank0)->bank_shift, \
                         POOL_MEMBERS}; \
    Heap name = &banks

INLINE global const uchar *heap_bytes(Heap heap, ulong offset)
{
    return heap->banks[offset >> heap->shift] + (offset & ((1UL << heap->shift) - 1));
}

#else

typedef global const uchar *Heap;

#define HEAP_PARAMETERS global const uchar *restrict bank0
#define OPEN_HEAP(name) Heap name = bank0

INLINE global const uchar *heap_bytes(Heap heap, ulong offset) { return heap + offset; }

#endif

// Elements of an array may lie in different banks: ask for each one, and step only within it.
#define HEAP_ELEMENT(heap, Type, address, index) \
    ((global const Type *)heap_bytes(heap, (ulong)(address)*HEAP_UNIT + (ulong)(index) * sizeof(Type)))
#define HEAP_RECORD(heap, Type, address) HEAP_ELEMENT(heap, Type, address, 0)

INLINE global const SceneHeader *scene_header(Heap heap) { return HEAP_RECORD(heap, SceneHeader, 0); }

#ifdef FEATURE_TEXTURE_CACHE

// A record of the texture cache's store. It is 0 if its page is absent, and the host then has the work done again.
INLINE global const uchar *paged_record(Heap heap, Address address)
{
    const uint units = PAGE_BYTES / HEAP_UNIT;
    uint slot = heap->slots[address / units];
    heap->marks[address / units] = 1;
    return slot ? heap->pool + ((ulong)(slot - 1) * units + address % units) * HEAP_UNIT : 0;
}

#endif

#endif
