// Vector helpers, and short polynomials in place of built-ins that cost 20 to 100 ns on PoCL.
#ifndef KERNELS_BASE_MATHS_H
#define KERNELS_BASE_MATHS_H

#include "base/builtins.h"
#include "shared/types.h"

#define PI 3.14159265F
#define INVERSE_PI 0.318309886F
#define ALMOST_ONE 0x1.fffffep-1F
#define FAR_AWAY 1e30F

// One instruction on x86, where fmin and fmax take several. Both give `b` if either is not a number.
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

typedef float4 __attribute__((aligned(4))) LooseFour;

INLINE float4 load_four(global const float *floats) { return *(global const LooseFour *)floats; }
INLINE void store_four(global float *floats, float4 value) { *(global LooseFour *)floats = value; }
INLINE float3 load_three(global const float *floats) { return (float3)(floats[0], floats[1], floats[2]); }

INLINE float min1(float a, float b) { return MIN(a, b); }
INLINE float max1(float a, float b) { return MAX(a, b); }
INLINE float3 min3(float3 a, float3 b) { return MIN(a, b); }
INLINE float3 max3(float3 a, float3 b) { return MAX(a, b); }
INLINE float8 min8(float8 a, float8 b) { return MIN(a, b); }
INLINE float8 max8(float8 a, float8 b) { return MAX(a, b); }
INLINE float clamp1(float x, float low, float high) { return min1(max1(x, low), high); }
INLINE float saturate1(float x) { return clamp1(x, 0.0F, 1.0F); }
INLINE float3 saturate3(float3 x) { return min3(max3(x, (float3)(0.0F)), (float3)(1.0F)); }
INLINE float square(float x) { return x * x; }
INLINE float safe_root(float x) { return root(max1(x, 0.0F)); }
INLINE float abs1(float x) { return as_float(as_uint(x) & 0x7fffffffU); }
INLINE float3 abs3(float3 x) { return as_float3(as_uint3(x) & 0x7fffffffU); }
INLINE float lerp1(float a, float b, float t) { return a + (b - a) * t; }
INLINE float3 lerp3(float3 a, float3 b, float t) { return a + (b - a) * t; }
INLINE float largest(float3 v) { return max1(v.x, max1(v.y, v.z)); }
INLINE float average(float3 v) { return (v.x + v.y + v.z) * (1.0F / 3); }
INLINE float dot3(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
INLINE float3 cross3(float3 a, float3 b) { return (a * b.yzx - a.yzx * b).yzx; }
INLINE float length_squared(float3 v) { return dot3(v, v); }
INLINE float length3(float3 v) { return root(dot3(v, v)); }
INLINE float3 unit(float3 v) { return v * (1.0F / length3(v)); }
// For a vector that only rounding keeps from being a unit vector.
INLINE float3 trim_unit(float3 v) { return v * (1.5F - 0.5F * length_squared(v)); }
INLINE bool is_finite(float x) { return abs1(x) < INFINITY; }

// `x`, negated where `sign` is negative.
INLINE float times_sign(float x, float sign) { return as_float(as_uint(x) ^ (as_uint(sign) & 0x80000000U)); }

INLINE float3 times_sign3(float3 v, float sign)
{
    return as_float3(as_uint3(v) ^ (as_uint3((float3)(sign)) & 0x80000000U));
}

// `v` or zero, by a mask: for conditions that are too random to branch on.
INLINE float3 keep_if(float3 v, bool condition) { return as_float3(as_uint3(v) & -(uint)condition); }

INLINE float3 unit_or(float3 v, float3 otherwise)
{
    float squared = length_squared(v);
    return squared > 1e-36F && squared < INFINITY ? v * (1.0F / root(squared)) : otherwise;
}

// Keeps its digits for nearly parallel vectors, such as a sliver's edges.
INLINE float3 exact_cross(float3 a, float3 b)
{
    float3 product = a.yzx * b;
    return (fma(a, b.yzx, -product) + fma(-a.yzx, b, product)).yzx;
}

INLINE float smooth_step(float x, float low, float high)
{
    if (low >= high)
        return x < low ? 0.0F : 1.0F;
    float t = saturate1((x - low) / (high - low));
    return t * t * (3 - 2 * t);
}

// The cosine and sine of an angle given in turns, to 2e-7.
INLINE float2 circle_point(float turns)
{
    float2 x = (float2)(turns + 0.25F, turns);
    x -= (float2)(round_down(x.x + 0.5F), round_down(x.y + 0.5F));
    x = MIN(x, 0.5F - x);
    x = MAX(x, -0.5F - x);
    float2 s = x * x;
    return x * (6.28318516F + s * (-41.3416550F + s * (81.6010041F + s * (-76.5497822F + s * 39.5367041F))));
}

// atan2(y, x), to 3e-7 and relatively so near 0.
INLINE float angle_of(float y, float x)
{
    float ax = abs1(x), ay = abs1(y);
    float t = min1(ax, ay) / max1(max1(ax, ay), 1e-37F), s = t * t;
    float tail = -0.0964200441F + s * (0.0559098861F + s * (-0.0218612288F + s * 0.0040540580F));
    float angle = t * (0.9999993329F + s * (-0.3332985605F + s * (0.1994653599F + s * (-0.1390853351F - s * tail))));
    angle = ay > ax ? PI / 2 - angle : angle;
    return times_sign(x < 0 ? PI - angle : angle, y);
}

// The angle around z, in [0, 2 pi].
INLINE float azimuth(float3 v)
{
    float angle = angle_of(v.y, v.x);
    return angle < 0 ? angle + 2 * PI : angle;
}

INLINE float polar_angle(float3 v) { return angle_of(root(v.x * v.x + v.y * v.y), v.z); }

// To 0.01: enough to pick a level of detail.
INLINE float rough_log2(float x)
{
    float mantissa = as_float((as_uint(x) & 0x7fffffU) | 0x3f800000U) - 1;
    return (float)((int)(as_uint(x) >> 23) - 127) + mantissa * (1.3466F - 0.3466F * mantissa);
}

// For a positive number, to 2e-7. Powers of two are exact.
INLINE float binary_log(float x)
{
    int exponent = (as_int(x) - as_int(M_SQRT1_2_F)) >> 23;
    float mantissa = as_float(as_uint(x) - ((uint)exponent << 23)), z = (mantissa - 1) / (mantissa + 1), s = z * z;
    return (float)exponent +
           z * (2.88539008F + s * (0.961796694F + s * (0.577078016F + s * (0.412198583F + s * 0.3206F))));
}

INLINE float power_of_two(float x)
{
    x = clamp1(x, -127, 128);
    float whole = round_down(x + 0.5F), f = x - whole;
    float tail = 0.0555041087F + f * (0.00961812911F + f * (0.00133335581F + f * (1.54035304e-4F + f * 1.52527e-5F)));
    return (1 + f * (0.693147181F + f * (0.240226507F + f * tail))) * as_float((uint)((int)whole + 127) << 23);
}

INLINE float power_of_two_above(float x) { return as_float((as_uint(x) + 0x7fffffU) & 0x7f800000U); }

// For a base that is not negative.
INLINE float raise_to(float base, float exponent) { return base > 0 ? power_of_two(exponent * binary_log(base)) : 0; }

INLINE float3 transform_vector(global const Affine *m, float3 v)
{
    return (float3)(dot3(m->rows[0].xyz, v), dot3(m->rows[1].xyz, v), dot3(m->rows[2].xyz, v));
}

INLINE float3 translation(global const Affine *m) { return (float3)(m->rows[0].w, m->rows[1].w, m->rows[2].w); }

INLINE float3 transform_point(global const Affine *m, float3 p) { return transform_vector(m, p) + translation(m); }

// Transforms a normal, given the inverse of the matrix that transforms points.
INLINE float3 transform_transposed(global const Affine *m, float3 v)
{
    return m->rows[0].xyz * v.x + m->rows[1].xyz * v.y + m->rows[2].xyz * v.z;
}

typedef struct {
    float3 x, y, z;
} Basis;

// After Duff and others, "Building an Orthonormal Basis, Revisited".
INLINE Basis basis_around(float3 z)
{
    float sign = times_sign(1.0F, z.z);
    float a = -1.0F / (sign + z.z), b = z.x * z.y * a;
    Basis basis = {(float3)(1 + sign * z.x * z.x * a, sign * b, -sign * z.x), (float3)(b, sign + z.y * z.y * a, -z.y),
                   z};
    return basis;
}

INLINE float3 to_basis(Basis basis, float3 v) { return (float3)(dot3(v, basis.x), dot3(v, basis.y), dot3(v, basis.z)); }

INLINE float3 from_basis(Basis basis, float3 v) { return basis.x * v.x + basis.y * v.y + basis.z * v.z; }

#endif
