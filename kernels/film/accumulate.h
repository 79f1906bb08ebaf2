// Retires finished samples: clamps each whole, and adds them to their pixels in a fixed order.
#ifndef KERNELS_FILM_ACCUMULATE_H
#define KERNELS_FILM_ACCUMULATE_H

#include "base/segment.h"
#include "film/slots.h"

// A total that is not a number is dropped, and one too large to add up is cut.
INLINE float3 clamp_total(float3 total, float limit)
{
    float size = average(abs3(total));
    limit = limit > 0 ? limit : 1e30F;
    return size <= limit ? total : is_finite(size) ? total * (limit / size) : 0;
}

INLINE float3 sample_colour(global const FilmLayout *film, global const float4 *slot)
{
    float3 colour = clamp_total(slot[SLOT_DIRECT].xyz, film->clamp_direct) +
                    clamp_total(slot[SLOT_INDIRECT].xyz, film->clamp_indirect);
    float peak = largest(colour);
    return film->max_component > 0 && peak > film->max_component ? colour * (film->max_component / peak) : colour;
}

INLINE void add_to_film(global float *sums, float4 value, uint channels)
{
    const float *parts = (const float *)&value;
    for (uint channel = 0; channel < channels; ++channel)
        sums[channel] += parts[channel];
}

INLINE void retire_group(global const Frame *frame, global const float4 *slots, global float *film, uint group)
{
    global const FilmLayout *layout = &frame->film;
    uint2 place = locate_group(frame, group), pixel = pixel_in_order(layout, place.x);
    global float *sums = film + ((size_t)pixel.y * layout->width + pixel.x) * layout->pixel_floats;
    uint size = frame->run.group_size, first = group * size;
    float4 rgba = 0;
    float weight = 0;
    for (uint k = 0; k < size; ++k) {
        global const float4 *slot = slots + slot_start(frame, first + k);
        rgba += (float4)(sample_colour(layout, slot), slot[SLOT_DIRECT].w) * slot[SLOT_INDIRECT].w;
        weight += slot[SLOT_INDIRECT].w;
    }
    add_to_film(sums + FILM_RGBA, rgba, 4);
    sums[FILM_WEIGHT] += weight;

    for (uint index = 0; index < layout->pass_count; ++index) {
        FilmPass pass = layout->passes[index];
        float4 sum = 0;
        for (uint k = 0; k < size; ++k) {
            global const float4 *slot = slots + slot_start(frame, first + k);
            sum += slot[SLOT_PASSES + index] *
                   (pass.filter == PASS_FILTERED ? slot[SLOT_INDIRECT].w : (float)(place.y + k == 0));
        }
        add_to_film(sums + pass.film_offset, sum, pass.channels);
    }
}

// Retires `count` groups from `first`. A work-item takes all those of one pixel.
STAGE accumulate(global const Frame *frame, global const float4 *slots, global float *film, uint first, uint count)
{
    uint pixels = frame->film.width * frame->film.height, start = get_group_id(0) * RETIRED_PIXELS;
    GROUP_FOR (k, min(min(count, pixels) - start, (uint)RETIRED_PIXELS))
        for (uint group = start + k; group < count; group += pixels)
            retire_group(frame, slots, film, first + group);
}

#endif
