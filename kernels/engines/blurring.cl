// The stages of --trace-blur. A ray that leaves a shading point gets a time of its own, and travels there with its
// surface.
#include "engines/screen_motion.h"
#include "shared/buckets.h"

INLINE global const Point *point_of(global const Frame *frame, global const Point *points, const Path *path)
{
    return points + locate_group(frame, path->sample / frame->run.group_size).x;
}

// Between the time of shading and the next one.
INLINE float own_time(global const Frame *frame, const Path *path, float time)
{
    float span = (frame->camera.shutter_close - frame->camera.shutter_open) / (float)frame->raster.motion_steps;
    return time + span * (0.99999F * random1(path->sequence, STREAM_CAMERA, 1 + path->requests));
}

INLINE float3 carried_direction(Heap heap, Hit hit, Ray ray, float then)
{
    float3 own = into_instance(heap, hit.instance, ray.time, AS_VECTOR, ray.direction);
    return unit_or(out_of_instance(heap, hit.instance, then, AS_VECTOR, own), ray.direction);
}

// Returns the grid that must first come into memory, or 0.
INLINE global const Grid *blur_ray(Heap heap, global const Frame *frame, Segment segment, global const Point *points,
                                   uint index, uint field)
{
    Path path = load_path(segment, index);
    global const Point *point = point_of(frame, points, &path);
    Ray ray = load_ray(segment, index, field);
    if (point->kind != POINT_SHARED || ray.time != point->direction.w || walk_stage(&path) == WALK_INSIDE)
        return 0;
    Hit start = load_hit(segment, index, field), own = unpack_hit(*(global const uint4 *)point->hit);
    // A shader's ray with a bias names no surface. It is the point's if it starts within a micropolygon of that.
    float reach = point->origin.w * (frame->camera.pixel_width + frame->camera.pixel_spread * own.t);
    bool is_carried = start.leaf || length3(ray.origin - point->origin.xyz - point->direction.xyz * own.t) < reach;
    Hit hit = start.leaf ? start : own;
    if (is_carried && hit_grid(heap, hit) && !grid_data(heap, BVH_RECORD(heap, Grid, hit.leaf)))
        return BVH_RECORD(heap, Grid, hit.leaf);

    float time = own_time(frame, &path, ray.time);
    if (is_carried) {
        float3 origin = carried_point(heap, hit, ray.origin, ray.time, time);
        if (ray.kind != RAY_SHADOW)
            ray.direction = carried_direction(heap, hit, ray, time);
        else if (ray.t_max < 1) // it ends on a light
            ray.direction -= origin - ray.origin;
        ray.origin = origin;
    }
    ray.time = time;
    store_ray(segment, index, field, ray, start);
    return 0;
}

// With a geometry cache it empties the queue, and `hold` must follow.
STAGE blur_rays(WAVE_PARAMETERS, global const Frame *restrict frame, global const Point *restrict points, uint base,
                uint queue, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, (uint)HAS_PAGING << queue);
    GROUP_FOR (k, segment.state->counts[queue]) {
        uint index = segment.state->queues[queue][k];
        global const Grid *absent =
            blur_ray(heap, frame, segment, points + base, index, queue == QUEUE_RAY ? PATH_RAY : PATH_SHADOW_RAY);
        if (absent)
            segment.state->wishes[index] = grid_wish(absent, queue);
        else if (HAS_PAGING)
            segment.state->wishes[index] = queue;
    }
    close_segment(segment);
}

// In place of `blur_rays`: each new path takes a time of its own before it is shaded, and keeps it.
STAGE blur_arrivals(WAVE_PARAMETERS, global const Frame *restrict frame, global const Point *restrict points, uint base,
                    uint queue, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 0);
    GROUP_FOR (k, segment.state->counts[queue]) {
        uint index = segment.state->queues[queue][k];
        Path path = load_path(segment, index);
        global const Point *point = point_of(frame, points + base, &path);
        Ray ray = load_ray(segment, index, PATH_RAY);
        if (point->kind != POINT_SHARED || ray.time != point->direction.w || path.depth || path.level ||
            is_back_at_vertex(&path))
            continue;
        Hit hit = load_hit(segment, index, PATH_RAY);
        if (hit_grid(heap, hit) && !grid_data(heap, BVH_RECORD(heap, Grid, hit.leaf))) // with media, it has yet to wait
            continue;
        float time = own_time(frame, &path, ray.time);
        float3 position = carried_point(heap, hit, ray.origin + ray.direction * hit.t, ray.time, time);
        ray.direction = carried_direction(heap, hit, ray, time);
        ray.origin = position - ray.direction * hit.t;
        ray.time = time;
        store_ray(segment, index, PATH_RAY, ray, hit);
    }
}
