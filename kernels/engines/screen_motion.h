// How far a point of a surface moves across the picture while the shutter is open.
#ifndef KERNELS_ENGINES_SCREEN_MOTION_H
#define KERNELS_ENGINES_SCREEN_MOTION_H

#include "engines/corners.h"

// In its instance's space. `weights` are those of its triangle's corners.
INLINE float3 deformed_point(Heap heap, Hit hit, float4 weights, float time)
{
    if (hit_triangle(hit)) {
        LeafKeys keys = leaf_keys(heap, hit.leaf, time);
        return corner_between(keys, hit.lane, 0) * weights.x + corner_between(keys, hit.lane, 1) * weights.y +
               corner_between(keys, hit.lane, 2) * weights.z;
    }
    GridView view = view_grid(heap, BVH_RECORD(heap, Grid, hit.leaf), time);
    Micropolygon triangle = find_micropolygon(heap, &view, hit.lane);
    return triangle.corner + triangle.edge1 * weights.y + triangle.edge2 * weights.z;
}

INLINE float4 triangle_weights(Heap heap, Hit hit, float3 p, float time)
{
    float3 first = deformed_point(heap, hit, (float4)(1, 0, 0, 0), time);
    return plane_corner(p - first, deformed_point(heap, hit, (float4)(0, 1, 0, 0), time) - first,
                        deformed_point(heap, hit, (float4)(0, 0, 1, 0), time) - first)
        .weights;
}

// Where a point of the hit's surface at one time is at another.
INLINE float3 carried_point(Heap heap, Hit hit, float3 position, float time, float then)
{
    float3 own = into_instance(heap, hit.instance, time, AS_POINT, position);
    if (hit_triangle(hit) || hit_grid(heap, hit)) {
        float4 weights = triangle_weights(heap, hit, own, time);
        own += deformed_point(heap, hit, weights, then) - deformed_point(heap, hit, weights, time);
    }
    return out_of_instance(heap, hit.instance, then, AS_POINT, own);
}

// Not a number for a point behind a perspective camera.
INLINE float2 screen_position(Heap heap, global const Frame *frame, float3 p, float time)
{
    global const Camera *camera = &frame->camera;
    Address track = scene_header(heap)->camera_track;
    p = track ? carry_along(heap, track, time, true, AS_POINT, p) : transform_point(&frame->to_camera, p);
    return camera->kind == CAMERA_PERSPECTIVE    ? p.xy / (p.z > 0 ? p.z : NAN)
           : camera->kind == CAMERA_ORTHOGRAPHIC ? p.xy
           : camera->kind == CAMERA_EQUAL_AREA   ? equal_area_position(unit(p).xzy)
                                                 : latitude_longitude_position(unit(p).xzy);
}

#ifdef FEATURE_MOTION

// In pixels, to the right and down.
OUTLINE float2 screen_motion(Heap heap, global const Frame *frame, Hit hit, float3 position, float time)
{
    global const Camera *camera = &frame->camera;
    float2 change = 0;
    for (int end = 0; end < 2; ++end) {
        float then = end ? camera->shutter_close : camera->shutter_open;
        change = screen_position(heap, frame, carried_point(heap, hit, position, time, then), then) - change;
    }
    change.x -= camera->kind == CAMERA_LATITUDE_LONGITUDE ? round_down(change.x + 0.5F) : 0;
    change /= (float2)(camera->step[0], camera->step[1]);
    return is_finite(change.x + change.y) ? change : 0;
}

#else

INLINE float2 screen_motion(Heap heap, global const Frame *frame, Hit hit, float3 position, float time)
{
    (void)heap, (void)frame, (void)hit, (void)position, (void)time;
    return 0;
}

#endif

#endif
