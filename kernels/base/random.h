// Owen-scrambled Sobol points, after Burley's "Practical Hash-based Owen Scrambling". They depend on the
// pixel, the sample's index and the seed alone.
#ifndef KERNELS_BASE_RANDOM_H
#define KERNELS_BASE_RANDOM_H

#include "base/heap.h"
#include "base/maths.h"

typedef struct {
    uint key;            // of pixel and seed
    uint reversed_index; // the sample's index, bits reversed
} Sequence;

// Each use of random numbers along a path has a stream of its own, with a counter that tells its turns apart.
enum { STREAM_CAMERA, STREAM_BOUNCE, STREAM_ALPHA, STREAM_MIX, STREAM_STACK, STREAM_KINDS };

INLINE uint hash32(uint x)
{
    x = (x ^ x >> 16) * 0x21f0aaadU;
    x = (x ^ x >> 15) * 0x735a2d97U;
    return x ^ x >> 15;
}

INLINE uint stream_key(Sequence sequence, uint stream, uint counter)
{
    return hash32(sequence.key + (counter * STREAM_KINDS + stream) * 0x9e3779b9U);
}

// Each bit depends only on the bits below it, so on reversed bits this is a nested scramble.
// The constants are Nathan Vegdahl's.
#define SCRAMBLE(x, key) \
    do { \
        (x) ^= (x)*0x3d20adeaU; \
        (x) += (key); \
        (x) *= ((key) >> 16) | 1U; \
        (x) ^= (x)*0x05526c56U; \
        (x) ^= (x)*0x53a22864U; \
    } while (0)

INLINE float to_unit_interval(uint bits) { return (float)(int)(bits >> 8) * 0x1p-24F; }

// Four bit-reversed dimensions of one point. Shuffling the index makes streams independent of each other.
INLINE uint4 shuffled_sobol(Heap heap, Sequence sequence, uint key)
{
    global const uint4 *table = HEAP_RECORD(heap, uint4, scene_header(heap)->sobol);
    uint index = sequence.reversed_index;
    SCRAMBLE(index, key);
    return table[index >> 24] ^ table[256 + (index >> 16 & 255)] ^ table[512 + (index >> 8 & 255)];
}

// Two independent four-dimensional points.
INLINE float8 random8(Heap heap, Sequence sequence, uint stream, uint counter)
{
    uint key = stream_key(sequence, stream, counter);
    uint8 x = (uint8)(shuffled_sobol(heap, sequence, key), shuffled_sobol(heap, sequence, hash32(key)));
    uint8 keys = key * (uint8)(0x9e3779b1U, 0x85ebca6bU, 0xc2b2ae35U, 0x27d4eb2fU, 0x165667b1U, 0xd3a2646dU,
                               0xfd7046c5U, 0xb55a4f09U);
    keys ^= keys >> 15;
    SCRAMBLE(x, keys);
    return convert_float8(as_int8(reverse_bits8(x) >> 8)) * 0x1p-24F;
}

// One stratified number.
INLINE float random1(Sequence sequence, uint stream, uint counter)
{
    uint key = stream_key(sequence, stream, counter), x = sequence.reversed_index;
    SCRAMBLE(x, key);
    x = reverse_bits(x);
    key = hash32(key);
    SCRAMBLE(x, key);
    return to_unit_interval(reverse_bits(x));
}

// The first of `count` indices for one place of 8 x 8 that share a sequence. Neighbours get runs that are stratified
// together, after Ahmed and Wonka's "Screen-Space Blue-Noise Diffusion of Monte Carlo Sampling Error".
INLINE uint index_in_block(uint2 place, uint count)
{
    place = (place & 1U) | (place & 2U) << 1 | (place & 4U) << 2;
    return (place.x | place.y << 1) << (32 - clz(count - 1));
}

// Unstratified numbers, for walks of unknown length.
INLINE float next_random(uint *state)
{
    *state += 0x9e3779b9U;
    return to_unit_interval(hash32(*state));
}

#endif
