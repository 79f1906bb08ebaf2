// Everything that a compiler or processor offers beyond OpenCL C 1.2, each with a portable form.
#ifndef KERNELS_BASE_BUILTINS_H
#define KERNELS_BASE_BUILTINS_H

#if defined(__clang__) && defined(__AVX2__) && defined(__FMA__) && !defined(PORTABLE_BUILTINS)
#define USE_AVX2
#if defined(__AVX512VL__) && defined(__AVX512DQ__) && !defined(AVX2_BUILTINS)
#define USE_AVX512
#endif
#endif

#ifdef NO_INLINING // for Oclgrind, which cannot run all that LLVM's optimiser emits
#define INLINE static __attribute__((unused))
#else
#define INLINE static inline __attribute__((always_inline, unused))
#endif
// For heavy functions with several callers: each inlined copy would cost compile time.
#define OUTLINE static __attribute__((noinline, unused))

INLINE void prefetch_line(global const void *address)
{
#ifdef USE_AVX2
    // NOLINTNEXTLINE(performance-no-int-to-ptr): nothing else changes an address space
    __builtin_prefetch((const void *)(size_t)address);
#else
    (void)address;
#endif
}

// A word that others change with atomics, or 0 where only an atomic may read it. It spares a CPU the lock.
INLINE uint peek(volatile global const uint *word)
{
#ifdef USE_AVX2
    return *word;
#else
    (void)word;
    return 0;
#endif
}

INLINE uint count_bits(uint bits)
{
#ifdef USE_AVX2
    return __builtin_popcount(bits);
#else
    return popcount(bits);
#endif
}

INLINE uint lowest_bit(uint bits)
{
#ifdef USE_AVX2
    return __builtin_ctz(bits);
#else
    return 31 - clz(bits & -bits);
#endif
}

INLINE uint8 reverse_bits8(uint8 x)
{
#if defined(USE_AVX2) && __clang_major__ >= 15
    return (uint8)(__builtin_bitreverse32(x.s0), __builtin_bitreverse32(x.s1), __builtin_bitreverse32(x.s2),
                   __builtin_bitreverse32(x.s3), __builtin_bitreverse32(x.s4), __builtin_bitreverse32(x.s5),
                   __builtin_bitreverse32(x.s6), __builtin_bitreverse32(x.s7));
#else
    x = (x >> 1 & 0x55555555U) | (x & 0x55555555U) << 1;
    x = (x >> 2 & 0x33333333U) | (x & 0x33333333U) << 2;
    x = (x >> 4 & 0x0f0f0f0fU) | (x & 0x0f0f0f0fU) << 4;
    x = (x >> 8 & 0x00ff00ffU) | (x & 0x00ff00ffU) << 8;
    return x >> 16 | x << 16;
#endif
}

INLINE uint reverse_bits(uint x)
{
#ifdef USE_AVX2
    return __builtin_bitreverse32(x);
#else
    return reverse_bits8((uint8)(x)).s0;
#endif
}

// PoCL's library checks for special values around these; the instructions alone are enough.
INLINE float root(float x)
{
#ifdef USE_AVX2
    return __builtin_sqrtf(x);
#else
    return sqrt(x);
#endif
}

INLINE float3 root3(float3 x)
{
#if defined(USE_AVX2) && __clang_major__ >= 18
    return __builtin_elementwise_sqrt(x.xyzz).xyz;
#elif defined(USE_AVX2)
    return as_float4(__builtin_ia32_sqrtps(x.xyzz)).xyz;
#else
    return sqrt(x);
#endif
}

INLINE float8 root8(float8 x)
{
#if defined(USE_AVX2) && __clang_major__ >= 18
    return __builtin_elementwise_sqrt(x);
#elif defined(USE_AVX2)
    return __builtin_ia32_sqrtps256(x);
#else
    return sqrt(x);
#endif
}

INLINE float round_down(float x)
{
#ifdef USE_AVX2
    return __builtin_floorf(x);
#else
    return floor(x);
#endif
}

INLINE float4 round_down4(float4 x)
{
#if defined(USE_AVX2)
    return __builtin_ia32_roundps(x, 9);
#else
    return floor(x);
#endif
}

// Each element holds a finite half in its low bits. PoCL's vload_half is a slow library call.
INLINE float4 halves_to_floats(uint4 bits)
{
    uint4 magnitude = bits & 0x7fffU;
    float4 normal = as_float4((magnitude << 13) + (112U << 23));
    float4 value = magnitude < 0x400U ? convert_float4(as_int4(magnitude)) * 0x1p-24F : normal;
    return as_float4(as_uint4(value) | (bits & 0x8000U) << 16);
}

// A bit for each element where a <= b.
INLINE uint less_equal_bits8(float8 a, float8 b)
{
#if defined(USE_AVX512)
    return __builtin_ia32_cmpps256_mask(a, b, 18, 0xff);
#elif defined(USE_AVX2)
    return __builtin_ia32_movmskps256(as_float8(a <= b));
#else
    int8 bits = (a <= b) & (int8)(1, 2, 4, 8, 16, 32, 64, 128);
    int4 four = bits.lo | bits.hi;
    return four.x | four.y | four.z | four.w;
#endif
}

INLINE uint less_equal_bits16(float16 a, float16 b)
{
#ifdef USE_AVX512
    return __builtin_ia32_cmpps512_mask(a, b, 18, 0xffff, 4);
#else
    return less_equal_bits8(a.lo, b.lo) | less_equal_bits8(a.hi, b.hi) << 8;
#endif
}

// Element k of the result is element (order[k] & 7) of `values`.
INLINE uint8 permute8(uint8 values, uint8 order)
{
#ifdef USE_AVX2
    return as_uint8(__builtin_ia32_permvarsi256(as_int8(values), as_int8(order)));
#else
    return shuffle(values, order);
#endif
}

// Moves the elements that `bits` selects to the front, in order. The others become anything.
INLINE uint8 compress8(uint8 values, uint bits)
{
#ifdef USE_AVX512
    return as_uint8(__builtin_ia32_compresssi256_mask(as_int8(values), as_int8(values), bits));
#else
    // The positions of the set bits of a four-bit mask, as hexadecimal digits.
    const ushort positions[16] = {0x0, 0x0,  0x1,  0x10,  0x2,  0x20,  0x21,  0x210,
                                  0x3, 0x30, 0x31, 0x310, 0x32, 0x320, 0x321, 0x3210};
    uint order = positions[bits & 15] | (positions[bits >> 4] + 0x4444U) << 4 * count_bits(bits & 15);
    return permute8(values, (uint8)(order) >> (uint8)(0, 4, 8, 12, 16, 20, 24, 28));
#endif
}

#endif
