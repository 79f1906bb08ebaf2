// Draws a sample's position from the pixel filter.
//
// If chance chose between positive and negative lobes, a pixel's weights could cancel. The sample's index chooses
// instead: the last of each period, and the last of all, lies on the negative lobes, and has the weight that balances
// the positive samples before it. The sum of weights is then a positive constant, and dividing by it adds no bias.
#ifndef KERNELS_FILM_FILTER_H
#define KERNELS_FILM_FILTER_H

#include "base/maths.h"
#include "shared/frame.h"

typedef struct {
    uint is_negative;
    uint rank; // among the pixel's samples of that sign, which are stratified apart
    float weight;
} FilterTurn;

INLINE FilterTurn filter_turn(global const FilterTable *filter, uint index, uint last_index)
{
    if (!filter->period)
        return (FilterTurn){0, index, 1};
    uint periods = index / filter->period, positives = index % filter->period;
    if (positives == filter->period - 1 || (index == last_index && index > 0))
        return (FilterTurn){1, periods, -filter->negative_ratio * (float)positives};
    return (FilterTurn){0, index - periods, 1};
}

INLINE float sample_lobes(global const float *offsets, float u)
{
    float side = 2 * u - 1, place = min1(abs1(side), ALMOST_ONE) * FILTER_STEPS;
    int step = (int)place;
    return times_sign(lerp1(offsets[step], offsets[step + 1], place - (float)step), side);
}

// An offset from the pixel's centre, distributed as the filter's lobes of one sign are.
INLINE float2 sample_filter(global const FilterTable *filter, uint is_negative, float2 u)
{
    float chance = filter->negative_x_chances[is_negative];
    uint is_x_negative = u.x < chance;
    if (chance > 0)
        u.x = is_x_negative ? u.x / chance : (u.x - chance) / (1 - chance);
    return (float2)(sample_lobes(filter->offsets[0][is_x_negative], u.x),
                    sample_lobes(filter->offsets[1][is_x_negative ^ is_negative], u.y));
}

#endif
