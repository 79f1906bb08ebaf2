// Retires finished samples: clamps each whole, and adds them to their pixels in a fixed order.
#ifndef KERNELS_FILM_ACCUMULATE_H
#define KERNELS_FILM_ACCUMULATE_H

#include "base/segment.h"
#include "film/clamp.h"
#include "film/layers.h"
#include "film/noise.h"

INLINE void retire_group(global const Frame *frame, global const float4 *slots, global float *film,
                         global const uint *list, global PixelSpread *spreads, uint group)
{
    global const FilmLayout *layout = &frame->film;
    uint2 place = locate_group(frame, group), pixel = ranked_pixel(frame, list, place.x);
    size_t position = (size_t)pixel.y * layout->width + pixel.x;
    global float *sums = film + position * layout->pixel_floats;
    Group samples = {frame, slots, group * frame->run.group_size, frame->run.group_size, {0}};
    float4 rgba = 0;
    float weight = 0;
    for (uint k = 0; k < samples.count; ++k) {
        global const float4 *slot = group_slot(&samples, k);
        ClampedSample sample = clamp_sample(layout, slot);
        rgba += (float4)(sample.colour, slot[SLOT_DIRECT].w) * slot[SLOT_INDIRECT].w;
        weight += slot[SLOT_INDIRECT].w;
        samples.factors[k] = sample.factors * slot[SLOT_INDIRECT].w;
    }
    add_to_film(sums + FILM_RGBA, rgba, 4);
    sums[FILM_WEIGHT] += weight;
    if (frame->run.is_adaptive)
        add_to_spread(spreads + position, rgba, place.y + samples.count);
    for (uint index = 0; index < layout->pass_count; ++index)
        retire_pass(&samples, layout->passes[index], place.y == 0, sums + layout->passes[index].film_offset);
}

// Retires `count` groups from `first`. A work-item takes all those of one pixel.
STAGE accumulate(global const Frame *frame, global const float4 *slots, global float *film, global const uint *list,
                 global PixelSpread *spreads, uint first, uint count)
{
    uint pixels = frame->run.pixel_count, start = get_group_id(0) * RETIRED_PIXELS;
    GROUP_FOR (k, min(min(count, pixels) - start, (uint)RETIRED_PIXELS))
        for (uint group = start + k; group < count; group += pixels)
            retire_group(frame, slots, film, list, spreads, first + group);
}

#endif
