// Transmittance as a function of depth: 1, less a few ramps. Each takes some light evenly over a range of depths, so a
// surface is a ramp of no length and a volume a long one. Between ramps the function is exact.
#ifndef KERNELS_SHADOWS_FADE_H
#define KERNELS_SHADOWS_FADE_H

#include "base/maths.h"

enum { FADE_RAMPS = 8 };

typedef struct {
    float start, end;
    float3 loss;
} Ramp;

// In the order of their starts. Unused ramps come first.
typedef struct {
    float8 starts, ends, reds, greens, blues;
} Fade;

// A Fade as a tile keeps it.
typedef struct {
    float8 starts, rates;
    ushort8 losses[3];
} DetailTexel;

// Just short of a ushort's range, so that losses which are rounded up leave no light behind an opaque surface.
#define LOSS_UNITS 65534.0F

INLINE Fade clear_fade(void) { return (Fade){FAR_AWAY, FAR_AWAY, 0, 0, 0}; }

INLINE Ramp ramp_of(global const Fade *fade, uint index)
{
    global const float *lane = (global const float *)fade + index;
    const size_t row = FADE_RAMPS;
    return (Ramp){lane[0], lane[row], (float3)(lane[2 * row], lane[3 * row], lane[4 * row])};
}

INLINE uint unused_ramps(float8 starts) { return count_bits(less_equal_bits8(FAR_AWAY, starts)); }

INLINE float8 shifted_in(float8 lanes, float last) { return (float8)(lanes.s1234, lanes.s567, last); }

// The root keeps a thin, dense layer from being smeared over what lies before it.
INLINE float8 smear_of(Fade fade) { return (fade.reds + fade.greens + fade.blues) * root8(fade.ends - fade.starts); }

INLINE uint least_lane(float8 values)
{
    float8 least = min8(values, values.s45670123);
    least = min8(least, least.s23016745);
    return lowest_bit(less_equal_bits8(values, min8(least, least.s10325476)) | 1U << (FADE_RAMPS - 1));
}

// The ramp starts no sooner than the others. If `room` ramps are in use, the two neighbours that smear least become
// one.
INLINE Fade with_ramp(Fade fade, Ramp ramp, uint room)
{
    Fade next = {shifted_in(fade.starts, ramp.start), shifted_in(fade.ends, ramp.end),
                 shifted_in(fade.reds, ramp.loss.x), shifted_in(fade.greens, ramp.loss.y),
                 shifted_in(fade.blues, ramp.loss.z)};
    if (FADE_RAMPS - unused_ramps(fade.starts) < room)
        return next;
    Fade pairs = {fade.starts, max8(fade.ends, next.ends), fade.reds + next.reds, fade.greens + next.greens,
                  fade.blues + next.blues};
    float8 costs = fade.starts < FAR_AWAY ? smear_of(pairs) - smear_of(fade) - smear_of(next) : INFINITY;
    int8 lanes = (int8)(0, 1, 2, 3, 4, 5, 6, 7) - (int)least_lane(costs);
#define JOINED(field) (lanes < 0 ? fade.field : lanes == 0 ? pairs.field : next.field)
    return (Fade){JOINED(starts), JOINED(ends), JOINED(reds), JOINED(greens), JOINED(blues)};
#undef JOINED
}

// They must fit together. The result is in no order.
INLINE Fade both_fades(Fade first, Fade second)
{
#define EITHER(field) (first.starts < FAR_AWAY ? first.field : second.field.s76543210)
    return (Fade){EITHER(starts), EITHER(ends), EITHER(reds), EITHER(greens), EITHER(blues)};
#undef EITHER
}

INLINE ushort8 packed_losses(float8 losses) { return convert_ushort8(convert_int8(losses * LOSS_UNITS + 0.99F)); }

INLINE DetailTexel packed_fade(Fade fade)
{
    return (DetailTexel){fade.starts,
                         1 / max8(fade.ends - fade.starts, 1e-30F),
                         {packed_losses(fade.reds), packed_losses(fade.greens), packed_losses(fade.blues)}};
}

INLINE float sum_of(float8 values)
{
    float4 halves = values.lo + values.hi;
    return halves.x + halves.z + (halves.y + halves.w);
}

// The share of the light that does not reach `depth`.
INLINE float3 loss_at(global const DetailTexel *texel, float depth)
{
    float8 passed = min8(max8((depth - texel->starts) * texel->rates, 0.0F), 1.0F);
    return (float3)(sum_of(passed * convert_float8(texel->losses[0])),
                    sum_of(passed * convert_float8(texel->losses[1])),
                    sum_of(passed * convert_float8(texel->losses[2]))) *
           (1 / LOSS_UNITS);
}

#endif
