// Which pixel a run's sample belongs to, and where it keeps its sums until the film takes them.
#ifndef KERNELS_FILM_SLOTS_H
#define KERNELS_FILM_SLOTS_H

#include "base/maths.h"
#include "shared/frame.h"

enum { STRIP_HEIGHT = 8 };

// Pixels are visited column by column through strips, so that neighbours in a wave are neighbours on screen.
INLINE uint2 pixel_in_order(global const FilmLayout *film, uint rank)
{
    uint top = rank / (film->width * STRIP_HEIGHT) * STRIP_HEIGHT, within = rank - top * film->width;
    uint height = min(film->height - top, (uint)STRIP_HEIGHT);
    return (uint2)(within / height, top + within % height);
}

// In the film. Only an adaptive run has a `list`.
INLINE uint2 ranked_pixel(global const Frame *frame, global const uint *list, uint rank)
{
    return frame->run.is_adaptive ? (uint2)(list[rank] & 0xffff, list[rank] >> 16) : pixel_in_order(&frame->film, rank);
}

// The rank of the pixel of a run's group, and the index of the group's first sample.
INLINE uint2 locate_group(global const Frame *frame, uint group)
{
    uint pixels = frame->run.pixel_count, position = frame->run.first_pixel + group;
    return (uint2)(position % pixels, frame->run.first_sample + position / pixels * frame->run.group_size);
}

INLINE size_t slot_start(global const Frame *frame, uint sample)
{
    return (size_t)(sample & frame->run.ring_mask) * frame->film.slot_size;
}

INLINE global float4 *clear_slot(global const Frame *frame, global float4 *slots, uint sample, float weight)
{
    global float4 *slot = slots + slot_start(frame, sample);
    slot[SLOT_DIRECT] = (float4)(0, 0, 0, 1);
    slot[SLOT_INDIRECT] = (float4)(0, 0, 0, weight);
    for (uint field = SLOT_PASSES; field < frame->film.slot_size; ++field)
        slot[field] = 0;
    return slot;
}

#endif
