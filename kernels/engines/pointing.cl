// The stages at both ends of a path that starts at a shading point. A run takes the points as its pixels.
#include "engines/path.h"
#include "film/accumulate.h"
#include "raster/records.h"
#include "volume/sets.h"

// A point that an earlier run has found too sharp to share needs no more.
INLINE uint paths_wanted(global const Frame *frame, global const Point *point, global const float *record)
{
    return frame->run.first_sample && record[frame->film.pixel_floats + TAIL_SHARP] > 0 ? 0 : point->paths;
}

INLINE void start_at_point(Segment segment, global const Frame *frame, global float4 *slots, global const Point *point,
                           global const float *record, uint index, uint sample, uint turn)
{
    Sequence sequence = {point->key, reverse_bits(point->first_index + turn)};
    float3 origin = point->origin.xyz;
    if (point->paths > 1 || !frame->raster.is_classic)
        origin += point->spread.xyz * (2 * random1(sequence, STREAM_CAMERA, 0) - 1);
    store_ray(segment, index, PATH_RAY, (Ray){origin, point->direction.xyz, FAR_AWAY, point->direction.w, RAY_CAMERA},
              unpack_hit(*(global const uint4 *)point->hit));
    Path path = camera_path(&frame->camera, sample, sequence, point->origin.w);
    path.flags = point->kind == POINT_FOG ? PATH_NEEDS_FOG : 0;
    store_path(segment, index, &path);
    store_calls(segment, index, &path);
    global float4 *slot = clear_slot(frame, slots, sample, 1 / (float)point->paths);
    slot[frame->raster.cover_field].w = point->kind == POINT_SHARED ? COVER_IS_SHARED : COVER_IS_OWN;
    if (point->kind == POINT_FOG) {
        slot[SLOT_DIRECT] = load_four(record + FILM_RGBA);
        slot[frame->raster.cover_field].xyz = load_three(record + frame->film.pixel_floats + TAIL_CLEAR);
    }
}

// It has nothing to cross, but `travel` notes whether its point is on a boundary. Fog lies in no medium.
INLINE void enter_media_of_point(Segment segment, global const Frame *frame, global const Point *points, uint number,
                                 uint index)
{
#ifdef FEATURE_VOLUMES
    for (uint field = 0; field < POINT_MEDIA_FIELDS; ++field)
        *path_words(segment, index, PATH_MEDIA + field) =
            points[number].kind == POINT_FOG ? 0
                                             : ((global const uint4 *)points)[point_media_start(frame, number) + field];
    set_reached(segment, index, PATH_RAY, as_float(points[number].hit[0]));
    store_boundary(segment, index, (Boundary){0});
#endif
    (void)segment, (void)frame, (void)points, (void)number, (void)index;
}

// NOLINTBEGIN(clang-analyzer-core.*): it follows one work-item, and misses what the others write
// As `generate`, to QUEUE_SURFACE, for the points from `base` on. It passes over the samples that a point has no path
// for.
STAGE generate_at_points(WAVE_PARAMETERS, global const Frame *restrict frame, global float4 *restrict slots,
                         global const Point *restrict points, global float *restrict values, uint base, uint limit)
{
    GROUP_SHARED uint used;
    if (group_rank() == 0)
        used = 0;
    OPEN_SEGMENT(segment, 0);
    global SegmentState *state = segment.state;
    uint started = state->started, idle = state->counts[QUEUE_FREE], left = idle, end = segment_share(limit);
    for (uint count = min(left, end - started); count && left > idle / 8; count = min(left, end - started)) {
        GROUP_FOR (k, count) {
            uint sample = segment_sample(started + k);
            uint2 place = locate_group(frame, sample / frame->run.group_size);
            uint number = base + place.x, turn = place.y + sample % frame->run.group_size;
            if (turn >= paths_wanted(frame, points + number, record_at(frame, values, number)))
                continue;
            uint index = state->queues[QUEUE_FREE][idle - 1 - group_add(&used, 1)];
            start_at_point(segment, frame, slots, points + number, record_at(frame, values, number), index, sample,
                           turn);
            enter_media_of_point(segment, frame, points, number, index);
            enqueue(segment, HAS_VOLUMES ? QUEUE_TRAVEL : QUEUE_SURFACE, index);
        }
        started += count;
        group_barrier();
        left = idle - used;
        group_barrier();
    }
    group_barrier();
    if (group_rank() == 0) {
        segment.counts[QUEUE_FREE] = left;
        state->started = started;
        state->paths += idle - left;
    }
    close_segment(segment);
}
// NOLINTEND(clang-analyzer-core.*)

INLINE void retire_to_point(global const Frame *frame, global const float4 *slots, global const Point *point,
                            global float *record, uint group, uint first_turn)
{
    global const Raster *raster = &frame->raster;
    global float *tail = record + frame->film.pixel_floats;
    Group samples = {frame,
                     slots,
                     group * frame->run.group_size,
                     min(sub_sat(paths_wanted(frame, point, record), first_turn), frame->run.group_size),
                     {0}};
    if (point->kind == POINT_FOG) { // its clamps come with the whole sample's
        if (samples.count) {
            float4 colour = group_slot(&samples, 0)[SLOT_DIRECT];
            store_four(record + FILM_RGBA, (float4)(scaled_light(colour.xyz, clamp_factor(colour.xyz, 0)), colour.w));
            store_four(tail, group_slot(&samples, 0)[raster->cover_field]);
        }
        return;
    }
    for (uint k = 0; first_turn == 0 && k < raster->record_floats; ++k)
        record[k] = 0;
    tail[TAIL_SHARP] += point->paths == 0;
    if (!samples.count)
        return;
    retire_samples(&samples, false, record);
    for (uint k = 0; k < samples.count; ++k) {
        global const float4 *slot = group_slot(&samples, k);
        float4 cover = slot[raster->cover_field];
        store_four(tail, load_four(tail) + (float4)(cover.xyz, cover.w == COVER_IS_SHARP));
        if (raster->has_clamps)
            add_to_film(tail + TAIL_INDIRECT, (float4)(scaled_light(slot[SLOT_INDIRECT].xyz, samples.factors[k].y), 0),
                        3);
    }
}

// As `accumulate`.
STAGE accumulate_at_points(global const Frame *frame, global const float4 *slots, global const Point *points,
                           global float *values, uint base, uint first, uint count)
{
    uint pixels = frame->run.pixel_count, start = get_group_id(0) * RETIRED_PIXELS;
    GROUP_FOR (k, min(min(count, pixels) - start, (uint)RETIRED_PIXELS)) {
        for (uint group = first + start + k; group < first + count; group += pixels) {
            uint2 place = locate_group(frame, group);
            retire_to_point(frame, slots, points + base + place.x, record_at(frame, values, base + place.x), group,
                            place.y);
        }
    }
}
