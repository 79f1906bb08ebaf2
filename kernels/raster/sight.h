// How the camera sees a shape at the time when it is shaded.
#ifndef KERNELS_RASTER_SIGHT_H
#define KERNELS_RASTER_SIGHT_H

#include "shared/frame.h"
#include "trace/pose.h"
#include "trace/ray.h"

typedef struct {
    global const Camera *camera;
    Pose pose; // of the shape's instance
    float3 eye, forward;
    float time;
    bool moves;
} Moment;

typedef struct {
    float3 direction;
    float distance;
    float pixel; // its width there
} Sight;

INLINE Pose affine_pose(global const Affine *forward, global const Affine *inverse)
{
    global const float4 *out = forward->rows, *back = inverse->rows;
    return (Pose){(float3)(out[0].x, out[1].x, out[2].x),
                  (float3)(out[0].y, out[1].y, out[2].y),
                  (float3)(out[0].z, out[1].z, out[2].z),
                  translation(forward),
                  back[0].xyz,
                  back[1].xyz,
                  back[2].xyz,
                  1,
                  0};
}

INLINE Pose still_pose(Heap heap, Address address)
{
    const float3 x = (float3)(1, 0, 0), y = (float3)(0, 1, 0), z = (float3)(0, 0, 1);
    global const Instance *instance = HEAP_RECORD(heap, Instance, address);
    return address ? affine_pose(&instance->to_render, &instance->to_object) : (Pose){x, y, z, 0, x, y, z, 1, 0};
}

OUTLINE void find_pose(Heap heap, Address track, float time, Pose *pose) { *pose = track_pose(heap, track, time); }

INLINE Pose instance_pose(Heap heap, Address instance, float time)
{
    if (!instance_track(heap, instance))
        return still_pose(heap, instance);
    Pose pose;
    find_pose(heap, instance_track(heap, instance), time, &pose);
    return pose;
}

INLINE Moment moment_at(Heap heap, global const Camera *camera, Address instance, float time)
{
    global const float4 *rows = camera->to_render.rows;
    Moment moment = {camera,
                     instance_pose(heap, instance, time),
                     translation(&camera->to_render),
                     (float3)(rows[0].z, rows[1].z, rows[2].z),
                     time,
                     instance_track(heap, instance) != 0};
#ifdef FEATURE_MOTION
    if (scene_header(heap)->camera_track) {
        Pose pose;
        find_pose(heap, scene_header(heap)->camera_track, time, &pose);
        moment.eye = pose.origin;
        moment.forward = pose.z;
        moment.moves = true;
    }
#endif
    moment.forward = unit(moment.forward);
    return moment;
}

// `own` is in the instance's space. The lens counts as a pinhole.
INLINE Sight sight_of(const Moment *moment, float3 own)
{
    global const Camera *camera = moment->camera;
    float3 offset = posed_point(&moment->pose, own) - moment->eye;
    float depth = dot3(offset, moment->forward);
    if (camera->kind == CAMERA_ORTHOGRAPHIC)
        return (Sight){moment->forward, max1(abs1(depth), camera->pixel_width), camera->pixel_width};
    float distance = length3(offset);
    return (Sight){offset * (1 / distance), distance,
                   camera->pixel_spread *
                       (camera->kind == CAMERA_PERSPECTIVE ? max1(depth, 0.5F * distance) : distance)};
}

// A step in the instance's space, in pixels, when only a share of its depth counts.
INLINE float3 seen_step(const Moment *moment, Sight sight, float3 step, float depth_share)
{
    step = posed_vector(&moment->pose, step) * (1 / sight.pixel);
    return step - sight.direction * ((1 - depth_share) * dot3(step, sight.direction));
}

// In the space of an instance, which may be 0 for none.
INLINE Ray ray_in_instance(Heap heap, Ray ray, Address instance)
{
    if (instance_track(heap, instance)) {
        float3 origin = ray.origin, direction = ray.direction;
        unpose_ray(heap, instance_track(heap, instance), ray.time, &origin, &direction);
        ray.origin = origin;
        ray.direction = direction;
    } else if (instance) {
        ray.origin = transform_point(&HEAP_RECORD(heap, Instance, instance)->to_object, ray.origin);
        ray.direction = transform_vector(&HEAP_RECORD(heap, Instance, instance)->to_object, ray.direction);
    }
    return ray;
}

#endif
