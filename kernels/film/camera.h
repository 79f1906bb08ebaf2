// Turns a position on the film into a ray.
#ifndef KERNELS_FILM_CAMERA_H
#define KERNELS_FILM_CAMERA_H

#include "base/warps.h"
#include "shared/frame.h"
#include "trace/pose.h"
#include "trace/ray.h"

// Folds a position just outside an equal-area map back into it.
INLINE float2 fold_octahedral(float2 uv)
{
    if (uv.x < 0 || uv.x > 1)
        uv = (float2)(uv.x < 0 ? -uv.x : 2 - uv.x, 1 - uv.y);
    if (uv.y < 0 || uv.y > 1)
        uv = (float2)(1 - uv.x, uv.y < 0 ? -uv.y : 2 - uv.y);
    return (float2)(saturate1(uv.x), saturate1(uv.y));
}

INLINE Ray camera_ray(Heap heap, global const Camera *camera, float2 pixel, float2 lens_sample, float time_sample)
{
    float2 at = (float2)(camera->corner[0], camera->corner[1]) + pixel * (float2)(camera->step[0], camera->step[1]);
    float3 origin = 0, direction = (float3)(at, 1);
    if (camera->kind == CAMERA_ORTHOGRAPHIC) {
        origin.xy = at;
        direction.xy = 0;
    } else if (camera->kind == CAMERA_EQUAL_AREA) {
        direction = equal_area_direction(fold_octahedral(at)).xzy;
    } else if (camera->kind == CAMERA_LATITUDE_LONGITUDE) {
        direction = latitude_longitude_direction(at).xzy;
    }
    if (camera->lens_radius > 0) {
        float2 on_lens = camera->lens_radius * sample_disk(lens_sample);
        origin.xy += on_lens;
        direction.xy -= on_lens / camera->focal_distance;
    }
    Ray ray = {transform_point(&camera->to_render, origin), unit(transform_vector(&camera->to_render, direction)),
               FAR_AWAY, lerp1(camera->shutter_open, camera->shutter_close, time_sample), RAY_CAMERA};
#ifdef FEATURE_MOTION
    // The BVH holds only what passes while the shutter is open, so rounding must not leave it.
    ray.time = clamp1(ray.time, min1(camera->shutter_open, camera->shutter_close),
                      max1(camera->shutter_open, camera->shutter_close));
    if (scene_header(heap)->camera_track) {
        Pose pose = track_pose(heap, scene_header(heap)->camera_track, ray.time);
        ray.origin = posed_point(&pose, origin);
        ray.direction = unit_or(posed_vector(&pose, direction), ray.direction);
    }
#endif
    (void)heap;
    return ray;
}

#endif
