// Types that have one layout on the host and in kernels.
#ifndef KERNELS_SHARED_TYPES_H
#define KERNELS_SHARED_TYPES_H

#ifdef __OPENCL_C_VERSION__
typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef float4 Float4;
#define SHARED_FUNCTION static __attribute__((unused))
#else
#include <stdint.h>
#define SHARED_FUNCTION static inline
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef struct {
    _Alignas(16) float x;
    float y, z, w;
} Float4;
#endif

// All that kernels know of a scene lies in one heap. An address counts its 16-byte units; 0 means "none".
typedef u32 Address;

enum {
    HEAP_UNIT = 16,
    // The heap is cut into banks, a buffer each. A bank repeats the start of the next one, so that
    // a record of up to HEAP_RECORD_LIMIT bytes is whole in the bank where it starts.
    HEAP_MAX_BANKS = 8,
    HEAP_RECORD_LIMIT = 16384,
    PAGE_BYTES = HEAP_RECORD_LIMIT, // in the texture cache
};

typedef struct {
    Address fields; // of type VoxelField
    u32 count;
} VoxelFields;

// The upper three rows of a matrix that transforms column vectors.
typedef struct {
    Float4 rows[3];
} Affine;

#endif
