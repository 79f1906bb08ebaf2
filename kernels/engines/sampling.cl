// The stages at both ends of a path: starting it at the camera, and retiring its sample to the film.
#include "engines/path.h"
#include "engines/refill.h"
#include "film/accumulate.h"
#include "film/camera.h"
#include "film/filter.h"
#include "film/noise.h"
#include "volume/sets.h"

STAGE begin_run(WAVE_PARAMETERS, uint first_sample)
{
    OPEN_SEGMENT(segment, ~0U);
    GROUP_FOR (index, SEGMENT_PATHS) {
        *path_words(segment, index, PATH_IDENTITY) = NO_SAMPLE;
        segment.state->wishes[index] = 0;
        enqueue(segment, QUEUE_FREE, SEGMENT_PATHS - 1 - index);
    }
    if (group_rank() == 0) {
        segment.state->started = segment_share(first_sample);
        segment.state->paths = segment.state->rays = segment.state->shadow_rays = segment.state->shader_runs =
            segment.state->fault = 0;
    }
    close_segment(segment);
}

INLINE void start_path(Heap heap, Segment segment, global const Frame *frame, global float4 *slots,
                       global const uint *list, uint index, uint sample)
{
    global const FilmLayout *film = &frame->film;
    uint2 place = locate_group(frame, sample / frame->run.group_size);
    uint2 pixel = ranked_pixel(frame, list, place.x) + (uint2)(film->crop_x, film->crop_y);
    FilterTurn turn = filter_turn(&film->filter, place.y + sample % frame->run.group_size, frame->run.last_sample);
    Sequence sequence = {hash32(hash32((pixel.y << 16 | pixel.x)) + hash32(frame->seed + 1) + turn.is_negative),
                         reverse_bits(turn.rank)};
    float8 u = random8(heap, sequence, STREAM_CAMERA, 0);
    float2 position =
        (float2)((float)pixel.x, (float)pixel.y) + sample_filter(&film->filter, turn.is_negative, u.s01) + 0.5F;
    store_ray(segment, index, PATH_RAY, camera_ray(heap, &frame->camera, position, u.s45, u.s2), (Hit){0});
    start_in_cameras_medium(heap, segment, index);
    Path path = camera_path(&frame->camera, sample, sequence, 1);
    store_path(segment, index, &path);
    store_calls(segment, index, &path);
    clear_slot(frame, slots, sample, turn.weight);
}

// NOLINTBEGIN(clang-analyzer-core.*): it follows one work-item, and misses what the others write
// Refills the segment with the run's samples below `limit`.
STAGE generate(WAVE_PARAMETERS, global const Frame *restrict frame, global float4 *restrict slots,
               global const uint *restrict list, uint limit, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 0);
    Refill refill = open_refill(segment, limit);
    GROUP_FOR (k, refill.count)
        start_path(heap, segment, frame, slots, list, take_free_path(segment, refill, k),
                   segment_sample(refill.started + k));
    close_refill(segment, refill);
}

// Tells the host how far each segment has come, and how many rays it traced since the last report.
STAGE report(WAVE_PARAMETERS, global SegmentReport *reports)
{
    GROUP_SHARED uint oldest;
    if (group_rank() == 0)
        oldest = segment_sample(segments[get_group_id(0)].started);
    OPEN_SEGMENT(segment, 0);
    uint least = NO_SAMPLE;
    GROUP_FOR (index, SEGMENT_PATHS)
        least = min(least, path_words(segment, index, PATH_IDENTITY)->x);
    group_min(&oldest, least);
    group_barrier();
    if (group_rank() == 0) {
        reports[get_group_id(0)] = (SegmentReport){oldest,
                                                   segment.state->paths,
                                                   segment.state->rays,
                                                   segment.state->shadow_rays,
                                                   segment.state->shader_runs,
                                                   segment.state->fault};
        segment.state->paths = segment.state->rays = segment.state->shadow_rays = segment.state->shader_runs = 0;
    }
}
// NOLINTEND(clang-analyzer-core.*)

INLINE void retire_group(global const Frame *frame, global const float4 *slots, global float *film,
                         global const uint *list, global PixelSpread *spreads, uint group)
{
    global const FilmLayout *layout = &frame->film;
    uint2 place = locate_group(frame, group), pixel = ranked_pixel(frame, list, place.x);
    size_t position = (size_t)pixel.y * layout->width + pixel.x;
    global float *sums = film + position * layout->pixel_floats;
    Group samples = {frame, slots, group * frame->run.group_size, frame->run.group_size, {0}};
    float4 rgba = retire_samples(&samples, place.y == 0, sums);
    if (frame->run.is_adaptive)
        add_to_spread(spreads + position, rgba, place.y + samples.count);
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
