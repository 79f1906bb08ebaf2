// Emitters that move. A light lies where it is at the first key, and what looks at it is carried back there.
#ifndef KERNELS_LIGHTS_MOVING_H
#define KERNELS_LIGHTS_MOVING_H

#include "lights/sample.h"
#include "shade/surface_point.h"
#include "trace/pose.h"

// 0 for a still light.
INLINE Address light_track(global const Light *light)
{
#ifdef FEATURE_MOTION
    return light->kind == LIGHT_TRIANGLE ? light->as.triangle.track
           : light->kind <= LIGHT_SHAPE  ? light->as.shape.track
                                         : 0;
#else
    (void)light;
    return 0;
#endif
}

// A density over solid angle, carried out of a pose that makes its unit direction `stretch` long.
INLINE float posed_density(const Pose *pose, float pdf, float stretch)
{
    pdf *= stretch * stretch * stretch / abs1(pose->determinant);
    return pdf < FAR_AWAY ? pdf : 0;
}

// `normal` is the light's at the sample.
INLINE LightSample posed_sample(const Pose *pose, LightSample sample, float3 normal)
{
    float3 direction = posed_vector(pose, sample.direction);
    float stretch = length3(direction);
    sample.direction = direction / stretch;
    sample.pdf = posed_density(pose, sample.pdf, stretch);
    normal = unit(posed_normal(pose, normal));
    float error = 4 * POSITION_ERROR * posed_reach(pose, sample.target);
    sample.target = posed_point(pose, sample.target) - normal * times_sign(error, dot3(normal, direction));
    return sample;
}

// Carries a ray and the point that it hit back to the light. Returns the factor on densities there.
INLINE float unpose_hit(Heap heap, Address track, Ray *ray, float *t, SurfacePoint *point)
{
    Pose pose = track_pose(heap, track, ray->time);
    float3 direction = unposed_vector(&pose, ray->direction);
    float shrink = length3(direction);
    ray->origin = unposed_point(&pose, ray->origin);
    ray->direction = direction / shrink;
    *t *= shrink;
    point->position = unposed_point(&pose, point->position);
    point->face_normal = unit(unposed_normal(&pose, point->face_normal));
    return posed_density(&pose, 1, 1 / shrink);
}

#endif
