// Four floats at once, for the host's hot loops.
#ifndef TESSERA_BASE_LANES_H
#define TESSERA_BASE_LANES_H

#include <stdint.h>
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

typedef float Lanes __attribute__((vector_size(16)));
typedef int32_t IntLanes __attribute__((vector_size(16)));

static inline Lanes lanes_splat(float x) { return (Lanes){x, x, x, x}; }

static inline Lanes lanes_min(Lanes a, Lanes b)
{
#ifdef __SSE2__
    return _mm_min_ps(a, b);
#else
    return (Lanes)(((IntLanes)a & (a < b)) | ((IntLanes)b & ~(a < b)));
#endif
}

static inline Lanes lanes_max(Lanes a, Lanes b)
{
#ifdef __SSE2__
    return _mm_max_ps(a, b);
#else
    return (Lanes)(((IntLanes)a & (a > b)) | ((IntLanes)b & ~(a > b)));
#endif
}

// Clears the fourth lane.
static inline Lanes lanes_xyz(Lanes a) { return (Lanes)((IntLanes)a & (IntLanes){-1, -1, -1, 0}); }

#endif
