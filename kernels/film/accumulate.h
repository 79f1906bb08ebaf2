// Retires finished samples: clamps each whole, and adds them to their pixels in a fixed order.
#ifndef KERNELS_FILM_ACCUMULATE_H
#define KERNELS_FILM_ACCUMULATE_H

#include "film/clamp.h"
#include "film/layers.h"

// Returns what they add to the colour and alpha.
INLINE float4 retire_samples(Group *samples, bool is_first_group, global float *sums)
{
    global const FilmLayout *layout = &samples->frame->film;
    float4 rgba = 0;
    float weight = 0;
    for (uint k = 0; k < samples->count; ++k) {
        global const float4 *slot = group_slot(samples, k);
        ClampedSample sample = clamp_totals(layout, slot[SLOT_DIRECT].xyz, slot[SLOT_INDIRECT].xyz);
        rgba += (float4)(sample.colour, slot[SLOT_DIRECT].w) * slot[SLOT_INDIRECT].w;
        weight += slot[SLOT_INDIRECT].w;
        samples->factors[k] = sample.factors * slot[SLOT_INDIRECT].w;
    }
    add_to_film(sums + FILM_RGBA, rgba, 4);
    sums[FILM_WEIGHT] += weight;
    for (uint index = 0; index < layout->pass_count; ++index)
        retire_pass(samples, layout->passes[index], is_first_group, sums + layout->passes[index].film_offset);
    return rgba;
}

#endif
