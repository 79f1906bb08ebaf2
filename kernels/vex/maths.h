// The shading language's maths, in forms that no argument can make fault or hang.
#ifndef KERNELS_VEX_MATHS_H
#define KERNELS_VEX_MATHS_H

#include "base/maths.h"

INLINE int to_int(float x) { return x == x ? (int)clamp1(x, -0x1p31F, 0x1.fffffep30F) : 0; }
INLINE int int_quotient(int a, int b) { return b == 0 ? 0 : b == -1 ? (int)-(uint)a : a / b; }
INLINE int int_remainder(int a, int b) { return b == 0 || b == -1 ? 0 : a % b; }

// A negative index counts from the end. The result may still lie outside.
INLINE int array_position(int index, int length) { return index < 0 ? index + length : index; }

INLINE float component4(float4 v, int k) { return k == 0 ? v.x : k == 1 ? v.y : k == 2 ? v.z : k == 3 ? v.w : 0; }
INLINE float component3(float3 v, int k) { return component4((float4)(v, 0), k); }
INLINE float component2(float2 v, int k) { return component4((float4)(v, 0, 0), k); }
INLINE float4 with_component4(float4 v, int k, float x) { return (int4)(0, 1, 2, 3) == k ? (float4)(x) : v; }
INLINE float3 with_component3(float3 v, int k, float x) { return with_component4(v.xyzz, k, x).xyz; }
INLINE float2 with_component2(float2 v, int k, float x) { return with_component4(v.xyxy, k, x).xy; }

// Halves go to the even number.
INLINE float nearest_whole(float x)
{
    float below = round_down(x), rest = x - below;
    return rest > 0.5F || (rest == 0.5F && below != 2 * round_down(0.5F * below)) ? below + 1 : below;
}

// Exact at 0. The angle is brought within a quarter turn in two steps, to keep its digits.
INLINE float2 sine_cosine(float x)
{
    float quarters = round_down(clamp1(x * (2 * INVERSE_PI), -1e9F, 1e9F) + 0.5F);
    float r = clamp1(fma(quarters, 4.37113883e-8F, fma(quarters, -1.57079637F, x)), -1, 1), s = r * r;
    float sine = r + r * s * (-1 / 6.0F + s * (1 / 120.0F + s * (-1 / 5040.0F + s * (1 / 362880.0F))));
    float cosine = 1 + s * (-0.5F + s * (1 / 24.0F + s * (-1 / 720.0F + s * (1 / 40320.0F))));
    int turn = (int)quarters;
    float2 pair = turn & 1 ? (float2)(cosine, -sine) : (float2)(sine, cosine);
    return turn & 2 ? -pair : pair;
}

// Small whole exponents are multiplied out, which is exact and lets a base be negative.
INLINE float signed_power(float x, float y)
{
    bool is_whole = y == round_down(y);
    if (!is_whole || abs1(y) > 15) {
        bool is_odd = y != 2 * round_down(0.5F * y);
        return x >= 0 ? raise_to(x, y) : is_whole ? times_sign(raise_to(-x, y), is_odd ? x : 1) : 0;
    }
    int count = (int)abs1(y);
    float result = (count & 1 ? x : 1) * (count & 2 ? x * x : 1);
    result *= (count & 4 ? square(x * x) : 1) * (count & 8 ? square(square(x * x)) : 1);
    return y >= 0 ? result : result != 0 ? 1 / result : 0;
}

INLINE float16 diagonal(float x) { return (float16)(x, 0, 0, 0, 0, x, 0, 0, 0, 0, x, 0, 0, 0, 0, x); }
INLINE float16 upper_left(float16 m) { return (float16)(m.s012, 0, m.s456, 0, m.s89a, 0, (float4)(0.0F)); }
INLINE float4 times_matrix(float4 v, float16 m)
{
    return v.x * m.lo.lo + v.y * m.lo.hi + v.z * m.hi.lo + v.w * m.hi.hi;
}

INLINE float16 matrix_product(float16 a, float16 b)
{
    return (float16)(times_matrix(a.lo.lo, b), times_matrix(a.lo.hi, b), times_matrix(a.hi.lo, b),
                     times_matrix(a.hi.hi, b));
}

INLINE float matrix_component(float16 m, int row, int column)
{
    return component4(row == 0 ? m.lo.lo : row == 1 ? m.lo.hi : row == 2 ? m.hi.lo : row == 3 ? m.hi.hi : 0, column);
}

INLINE float16 with_matrix_component(float16 m, float x, int row, int column)
{
    int position = (uint)row < 4 && (uint)column < 4 ? 4 * row + column : -1;
    return (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) == position ? (float16)(x) : m;
}

// The vector at right angles to three others whose dot product with a fourth is their determinant.
INLINE float4 cross4(float4 a, float4 b, float4 c)
{
    return (float4)(dot3(a.yzw, cross3(b.yzw, c.yzw)), -dot3(a.xzw, cross3(b.xzw, c.xzw)),
                    dot3(a.xyw, cross3(b.xyw, c.xyw)), -dot3(a.xyz, cross3(b.xyz, c.xyz)));
}

INLINE float matrix_determinant(float16 m)
{
    float4 terms = m.lo.lo * cross4(m.lo.hi, m.hi.lo, m.hi.hi);
    return terms.x + terms.y + terms.z + terms.w;
}

// Zero if there is none.
INLINE float16 matrix_inverse(float16 m)
{
    float16 cofactors = (float16)(cross4(m.lo.hi, m.hi.lo, m.hi.hi), -cross4(m.lo.lo, m.hi.lo, m.hi.hi),
                                  cross4(m.lo.lo, m.lo.hi, m.hi.hi), -cross4(m.lo.lo, m.lo.hi, m.hi.lo));
    float determinant = matrix_determinant(m);
    return cofactors.s048c159d26ae37bf * (determinant != 0 ? 1 / determinant : 0);
}

#endif
