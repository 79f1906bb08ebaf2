// Where a thing on a track is at a time.
#ifndef KERNELS_TRACE_POSE_H
#define KERNELS_TRACE_POSE_H

#include "base/heap.h"
#include "base/maths.h"
#include "shared/motion.h"

typedef struct {
    float3 x, y, z, origin;        // the columns of the way out of the thing's own space
    float3 back_x, back_y, back_z; // the rows of the way back
    float determinant, reach;
} Pose;

INLINE global const TrackLeg *find_leg(Heap heap, Address track, float time)
{
    uint first = 0;
    for (uint count = HEAP_RECORD(heap, TrackLeg, track)->leg_count; count > 1; count -= count / 2)
        first += HEAP_ELEMENT(heap, TrackLeg, track, first + count / 2)->start <= time ? count / 2 : 0;
    return HEAP_ELEMENT(heap, TrackLeg, track, first);
}

// `turn` is the angle's cosine and sine.
INLINE float3 turn_around(float3 axis, float2 turn, float3 v)
{
    float3 across = cross3(axis, v);
    return v + across * turn.y + cross3(axis, across) * (1 - turn.x);
}

INLINE float3 posed_vector(const Pose *pose, float3 v) { return pose->x * v.x + pose->y * v.y + pose->z * v.z; }
INLINE float3 posed_point(const Pose *pose, float3 p) { return posed_vector(pose, p) + pose->origin; }

// The size of the numbers that go into a posed point. Each kernel rounds them in its own way.
INLINE float posed_reach(const Pose *pose, float3 p)
{
    return pose->reach + largest(abs3(pose->x * p.x) + abs3(pose->y * p.y) + abs3(pose->z * p.z));
}

// Without its way back.
INLINE Pose leg_pose(global const TrackLeg *leg, float time)
{
    float share = saturate1((time - leg->start) * leg->rate);
    Pose pose = {.x = (leg->stretch[0] + leg->stretch_change[0] * share).xyz,
                 .y = (leg->stretch[1] + leg->stretch_change[1] * share).xyz,
                 .z = (leg->stretch[2] + leg->stretch_change[2] * share).xyz,
                 .origin = (leg->shift + leg->shift_change * share).xyz,
                 .reach = leg->shift.w};
    if (leg->axis.w != 0) {
        float2 turn = circle_point(leg->axis.w * share);
        pose.x = turn_around(leg->axis.xyz, turn, pose.x);
        pose.y = turn_around(leg->axis.xyz, turn, pose.y);
        pose.z = turn_around(leg->axis.xyz, turn, pose.z);
        pose.origin += turn_around(leg->axis.xyz, turn, (leg->stretch[3] + leg->stretch_change[3] * share).xyz);
    }
    return pose;
}

INLINE Pose track_pose(Heap heap, Address track, float time)
{
    global const TrackLeg *leg = find_leg(heap, track, time);
    Pose pose = leg_pose(leg, time);
    for (uint depth = 1; depth < MAX_NESTED_TRACKS && leg->outer; ++depth) {
        leg = find_leg(heap, leg->outer, time);
        Pose outer = leg_pose(leg, time);
        pose.x = posed_vector(&outer, pose.x);
        pose.y = posed_vector(&outer, pose.y);
        pose.z = posed_vector(&outer, pose.z);
        pose.origin = posed_point(&outer, pose.origin);
        pose.reach = posed_reach(&outer, (float3)(pose.reach));
    }
    float3 across = cross3(pose.y, pose.z);
    pose.determinant = dot3(pose.x, across);
    float inverse = 1 / pose.determinant;
    pose.back_x = across * inverse;
    pose.back_y = cross3(pose.z, pose.x) * inverse;
    pose.back_z = cross3(pose.x, pose.y) * inverse;
    return pose;
}

// Then it has no way back.
INLINE bool pose_is_flat(const Pose *pose) { return !(abs1(pose->determinant) > 1e-37F); }

INLINE float3 posed_normal(const Pose *pose, float3 n)
{
    return pose->back_x * n.x + pose->back_y * n.y + pose->back_z * n.z;
}

INLINE float3 unposed_vector(const Pose *pose, float3 v)
{
    return (float3)(dot3(pose->back_x, v), dot3(pose->back_y, v), dot3(pose->back_z, v));
}
INLINE float3 unposed_point(const Pose *pose, float3 p) { return unposed_vector(pose, p - pose->origin); }
INLINE float3 unposed_normal(const Pose *pose, float3 n)
{
    return (float3)(dot3(pose->x, n), dot3(pose->y, n), dot3(pose->z, n));
}

// Takes a ray into the space of a thing on a track. Returns false if that is flat.
INLINE bool unpose_ray(Heap heap, Address track, float time, float3 *origin, float3 *direction)
{
    global const TrackLeg *leg = find_leg(heap, track, time);
    if (leg->shift_change.w == 0) {
        Pose pose = track_pose(heap, track, time);
        *origin = unposed_point(&pose, *origin);
        *direction = unposed_vector(&pose, *direction);
        return !pose_is_flat(&pose);
    }
    float share = saturate1((time - leg->start) * leg->rate);
    float2 turn = circle_point(leg->axis.w * share);
    global const float16 *back = (global const float16 *)leg->back;
    float16 m = fma(back[2], turn.y, fma(back[1], leg->axis.w != 0 ? turn.x - 1 : 0, back[0]));
    float3 p = *origin - (leg->shift + leg->shift_change * share).xyz, v = *direction;
    *origin = m.s012 * p.x + m.s456 * p.y + (m.s89a * p.z + m.scde);
    *direction = m.s012 * v.x + m.s456 * v.y + m.s89a * v.z;
    return true;
}

// 0 for the top level and for a still instance.
INLINE Address instance_track(Heap heap, Address instance)
{
#ifdef FEATURE_MOTION
    return instance ? HEAP_RECORD(heap, Instance, instance)->track : 0;
#else
    (void)heap, (void)instance;
    return 0;
#endif
}

enum { AS_POINT, AS_VECTOR, AS_NORMAL };

INLINE float3 carry(global const Affine *forward, global const Affine *back, uint what, float3 v)
{
    return what == AS_POINT    ? transform_point(forward, v)
           : what == AS_VECTOR ? transform_vector(forward, v)
                               : transform_transposed(back, v);
}

OUTLINE float3 carry_along(Heap heap, Address track, float time, bool goes_in, uint what, float3 v)
{
    Pose pose = track_pose(heap, track, time);
    if (goes_in)
        return what == AS_POINT    ? unposed_point(&pose, v)
               : what == AS_VECTOR ? unposed_vector(&pose, v)
                                   : unposed_normal(&pose, v);
    return what == AS_POINT    ? posed_point(&pose, v)
           : what == AS_VECTOR ? posed_vector(&pose, v)
                               : posed_normal(&pose, v);
}

// These two go between render space and that of an instance, which may be 0 for none.
INLINE float3 into_instance(Heap heap, Address address, float time, uint what, float3 v)
{
    global const Instance *instance = HEAP_RECORD(heap, Instance, address);
    if (instance_track(heap, address))
        return carry_along(heap, instance->track, time, true, what, v);
    return address ? carry(&instance->to_object, &instance->to_render, what, v) : v;
}

INLINE float3 out_of_instance(Heap heap, Address address, float time, uint what, float3 v)
{
    global const Instance *instance = HEAP_RECORD(heap, Instance, address);
    if (instance_track(heap, address))
        return carry_along(heap, instance->track, time, false, what, v);
    return address ? carry(&instance->to_render, &instance->to_object, what, v) : v;
}

#endif
