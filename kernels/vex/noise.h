// The shading language's noises. A lattice's points are hashed eight at a time, with no table to look up.
// The smooth ones are centred on 0 and stay within a half of it, all but once in thousands.
#ifndef KERNELS_VEX_NOISE_H
#define KERNELS_VEX_NOISE_H

#include "base/maths.h"

#define PURE OUTLINE __attribute__((const))

// What a step along each axis, and to another seed, adds to a lattice point's key.
#define KEY_STEPS ((uint4)(0x8da6b343U, 0xd8163841U, 0xcb1ab31fU, 0x9e3779b9U))
#define CORNER_X ((uint8)(0, 1, 0, 1, 0, 1, 0, 1))
#define CORNER_Y ((uint8)(0, 0, 1, 1, 0, 0, 1, 1))
#define CORNER_Z ((uint8)(0, 0, 0, 0, 1, 1, 1, 1))

typedef struct {
    int3 cell;
    float3 within;
} LatticePoint;

typedef struct {
    float8 x, y, z;
} Triples;

INLINE uint8 hash8(uint8 x)
{
    x = (x ^ x >> 16) * 0x21f0aaadU;
    return (x ^ x >> 15) * 0x735a2d97U;
}

INLINE float8 signed_fraction(uint8 bits) { return convert_float8(as_int8(bits)) * 0x1p-31F; }

// Each from -2^31 to 2^31. Only their high bits count, and one round mixes those well enough.
INLINE Triples three_numbers(uint8 keys)
{
    uint8 mixed = keys ^ keys >> 15;
    return (Triples){convert_float8(as_int8(mixed * 0x735a2d97U)), convert_float8(as_int8(mixed * 0x21f0aaadU)),
                     convert_float8(as_int8(mixed * 0xc2b2ae35U))};
}

INLINE Triples three_fractions(uint8 keys)
{
    Triples numbers = three_numbers(keys);
    return (Triples){numbers.x * 0x1p-31F, numbers.y * 0x1p-31F, numbers.z * 0x1p-31F};
}

INLINE float sum8(float8 x)
{
    float4 four = x.lo + x.hi;
    float2 two = four.lo + four.hi;
    return two.x + two.y;
}

INLINE LatticePoint place_in_lattice(float3 point)
{
    float4 p = MIN(MAX(point.xyzz, -1e9F), 1e9F);
    float4 corner = round_down4(p);
    return (LatticePoint){convert_int4(corner).xyz, (p - corner).xyz};
}

INLINE uint lattice_key(int3 cell, uint seed)
{
    uint4 terms = (uint4)(as_uint3(cell), seed + 1) * KEY_STEPS;
    return terms.x + terms.y + terms.z + terms.w;
}

// As lattice_key, with no step out of the vector registers.
INLINE uint8 corner_keys(int3 cell, uint seed)
{
    uint4 terms = as_uint4(cell.xyzz) * KEY_STEPS;
    uint8 corners = CORNER_X * KEY_STEPS.x + CORNER_Y * KEY_STEPS.y + CORNER_Z * KEY_STEPS.z + (seed + 1) * KEY_STEPS.w;
    return (terms.xxxxxxxx + corners) + (terms.yyyyyyyy + terms.zzzzzzzz);
}

INLINE Triples corner_offsets(float3 f)
{
    return (Triples){f.x - convert_float8(as_int8(CORNER_X)), f.y - convert_float8(as_int8(CORNER_Y)),
                     f.z - convert_float8(as_int8(CORNER_Z))};
}

INLINE float3 fade(float3 f) { return f * f * f * (10 + f * (6 * f - 15)); }

// `near` for the corners at 0 along an axis, `far` for those at 1.
INLINE Triples by_corner(float3 near, float3 far)
{
    return (Triples){CORNER_X == 1 ? (float8)(far.x) : (float8)(near.x),
                     CORNER_Y == 1 ? (float8)(far.y) : (float8)(near.y),
                     CORNER_Z == 1 ? (float8)(far.z) : (float8)(near.z)};
}

INLINE float8 slopes(Triples gradients, Triples offsets)
{
    return gradients.x * offsets.x + gradients.y * offsets.y + gradients.z * offsets.z;
}

#define GRADIENT_SCALE 0.68F

// All that does not depend on the hash is multiplied first, since a CPU waits on the hash.
INLINE float blend_slopes(uint8 keys, float3 f)
{
    Triples w = by_corner(1 - fade(f), fade(f)), d = corner_offsets(f);
    float8 weight = w.x * w.y * (w.z * (GRADIENT_SCALE * 0x1p-31F));
    return sum8(slopes(three_numbers(keys), (Triples){d.x * weight, d.y * weight, d.z * weight}));
}

INLINE float gradient_noise(float3 p, uint seed)
{
    LatticePoint at = place_in_lattice(p);
    return blend_slopes(corner_keys(at.cell, seed), at.within);
}

PURE float3 gradient_noises(float3 p, uint seed)
{
    LatticePoint at = place_in_lattice(p);
    uint8 keys = corner_keys(at.cell, seed);
    return (float3)(blend_slopes(keys, at.within), blend_slopes(keys + KEY_STEPS.w, at.within),
                    blend_slopes(keys + 2 * KEY_STEPS.w, at.within));
}

// A period below 1 is none.
PURE float periodic_noise(float3 p, float3 periods, uint seed)
{
    LatticePoint at = place_in_lattice(p);
    int3 period = place_in_lattice(periods).cell, repeats = period > 0, divisor = repeats ? period : 1;
    int3 low = at.cell % divisor;
    low = repeats ? low + (divisor & (low < 0)) : at.cell;
    uint3 steps = as_uint3((repeats & (low + 1 == period)) ? -low : 1) * KEY_STEPS.xyz;
    return blend_slopes(lattice_key(low, seed) + CORNER_X * steps.x + CORNER_Y * steps.y + CORNER_Z * steps.z,
                        at.within);
}

INLINE float3 noise_gradient(uint8 keys, float3 f)
{
    float3 rate = 30 * f * f * (f - 1) * (f - 1);
    Triples w = by_corner(1 - fade(f), fade(f)), change = by_corner(-rate, rate), g = three_fractions(keys);
    float8 slope = slopes(g, corner_offsets(f));
    return GRADIENT_SCALE * (float3)(sum8((g.x * w.x + slope * change.x) * w.y * w.z),
                                     sum8((g.y * w.y + slope * change.y) * w.x * w.z),
                                     sum8((g.z * w.z + slope * change.z) * w.x * w.y));
}

// The curl of gradient_noises.
PURE float3 curl_noise(float3 p, uint seed)
{
    LatticePoint at = place_in_lattice(p);
    float3 rows[3];
    for (uint k = 0; k < 3; ++k)
        rows[k] = noise_gradient(corner_keys(at.cell, seed + k), at.within);
    return (float3)(rows[2].y - rows[1].z, rows[0].z - rows[2].x, rows[1].x - rows[0].y);
}

// Of the skewed cell's corners, only the four of the point's simplex are near enough to count.
PURE float simplex_noise(float3 p, uint seed)
{
    LatticePoint at = place_in_lattice(p + (p.x + p.y + p.z) * (1.0F / 3));
    Triples d = corner_offsets(at.within);
    float8 unskew = (d.x + d.y + d.z) * (1.0F / 6);
    d = (Triples){d.x - unskew, d.y - unskew, d.z - unskew};
    float8 fall = max8(0.5F - slopes(d, d), 0.0F);
    fall *= fall;
    return 36 * sum8(fall * fall * slopes(three_fractions(corner_keys(at.cell, seed + 0x5151U)), d));
}

// Each cell holds one point. These are the 27 around a position, in four groups.
enum { NEIGHBOUR_GROUPS = 4 };

typedef struct {
    Triples offsets; // from the position
    float8 squared;  // their lengths; huge for a lane that holds no cell
    uint8 hashes;
} Neighbours;

// `axes` is 1 for each axis that the lattice has, else 0.
INLINE Neighbours find_neighbours(LatticePoint at, float3 jitter, float3 axes, uint seed, int group)
{
    int8 lane = (int8)(0, 1, 2, 3, 4, 5, 6, 7) + 8 * group, x = lane % 3 - 1, y = lane / 3 % 3 - 1, z = lane / 9 - 1;
    uint8 hashes = hash8(lattice_key(at.cell, seed + 0x7a7aU) + as_uint8(x) * KEY_STEPS.x + as_uint8(y) * KEY_STEPS.y +
                         as_uint8(z) * KEY_STEPS.z);
    Triples shift = three_fractions(hashes);
    float3 centre = 0.5F - at.within;
    jitter = 0.5F * saturate3(jitter);
    Triples d = {(convert_float8(x) + centre.x + jitter.x * shift.x) * axes.x,
                 (convert_float8(y) + centre.y + jitter.y * shift.y) * axes.y,
                 (convert_float8(z) + centre.z + jitter.z * shift.z) * axes.z};
    int8 is_absent = (lane >= 27) | ((axes.y == 0 ? y : 0) != 0) | ((axes.z == 0 ? z : 0) != 0);
    return (Neighbours){d, is_absent ? (float8)(FAR_AWAY) : slopes(d, d), hashes};
}

// A row for each of the nearest `count` points: its position and distance. The first one's seed is in s8.
OUTLINE void nearest_points(float3 p, float3 jitter, float3 axes, int count, float4 rows[4])
{
    LatticePoint at = place_in_lattice(p);
    Neighbours groups[NEIGHBOUR_GROUPS];
#pragma unroll
    for (int group = 0; group < NEIGHBOUR_GROUPS; ++group)
        groups[group] = find_neighbours(at, jitter, axes, 0, group);
    uint seed = 0;
    for (int rank = 0; rank < count; ++rank) {
        float8 eight = min8(min8(groups[0].squared, groups[1].squared), min8(groups[2].squared, groups[3].squared));
        float4 four = MIN(eight.lo, eight.hi);
        float least = min1(min1(four.x, four.y), min1(four.z, four.w));
        uint found = 1U << 31;
#pragma unroll
        for (int group = 0; group < NEIGHBOUR_GROUPS; ++group)
            found |= less_equal_bits8(groups[group].squared, least) << 8 * group;
        uint lane = lowest_bit(found) % 8;
        Neighbours *near = groups + lowest_bit(found) / 8;
        float3 offset = (float3)(((float *)&near->offsets.x)[lane], ((float *)&near->offsets.y)[lane],
                                 ((float *)&near->offsets.z)[lane]);
        rows[rank] = (float4)(p + offset, root(least));
        seed = rank ? seed : ((uint *)&near->hashes)[lane];
        near->squared = (uint8)(0, 1, 2, 3, 4, 5, 6, 7) == lane ? (float8)(INFINITY) : near->squared;
    }
    rows[2].x = (float)(int)(seed >> 8);
}

INLINE float16 cell_noise(float3 p, float3 jitter, float3 axes, int count)
{
    float4 rows[4] = {0};
    nearest_points(p, jitter, axes, count, rows);
    return (float16)(rows[0], rows[1], rows[2], rows[3]);
}

// A smooth bump of a random height, from -1 to 1, around each point.
INLINE float8 bumps(Neighbours near)
{
    float8 fall = max8(1 - near.squared, 0.0F);
    return fall * fall * fall * signed_fraction(hash8(near.hashes));
}

// Lewis's sparse convolution.
PURE float sparse_noise(float3 p, uint seed)
{
    float8 sum = 0;
#pragma unroll
    for (int group = 0; group < NEIGHBOUR_GROUPS; ++group)
        sum += bumps(find_neighbours(place_in_lattice(p), 1, 1, seed, group));
    return clamp1(sum8(sum), -1.7F, 1.7F);
}

// How far the highest bump stands above the next: scales, with creases between them.
PURE float alligator_noise(float3 p, uint seed)
{
    float8 first = 0, second = 0;
#pragma unroll
    for (int group = 0; group < NEIGHBOUR_GROUPS + 3; ++group) {
        float8 height = first.s45670123, other = second.s45670123; // the last three turns fold the lanes
        if (group < NEIGHBOUR_GROUPS) {
            height = bumps(find_neighbours(place_in_lattice(p), 1, 1, seed, group));
            height = max8(height, -height);
            other = 0;
        } else if (group > NEIGHBOUR_GROUPS) {
            height = group == NEIGHBOUR_GROUPS + 1 ? first.s23016745 : first.s10325476;
            other = group == NEIGHBOUR_GROUPS + 1 ? second.s23016745 : second.s10325476;
        }
        second = max8(max8(second, other), min8(first, height));
        first = max8(first, height);
    }
    return first.s0 - second.s0;
}

// Four numbers in [0, 1).
INLINE float4 hash_words(uint4 words)
{
    uint4 mixed = hash8((words + KEY_STEPS).xyzwxyzw).lo * KEY_STEPS;
    uint4 bits = hash8(mixed.x + mixed.y + mixed.z + mixed.w + KEY_STEPS.xyzwxyzw).lo;
    return convert_float4(as_int4(bits >> 8)) * 0x1p-24F;
}

INLINE float4 hash_floats(float4 p) { return hash_words(p == 0 ? 0 : as_uint4(p)); }

INLINE float4 hash_cell(float4 p)
{
    return hash_words(as_uint4((int4)(place_in_lattice(p.xyz).cell, place_in_lattice(p.www).cell.x)));
}

#endif
