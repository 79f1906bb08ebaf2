// What a medium does to light at a point, and a hit that lies within one.
#ifndef KERNELS_VOLUME_MEDIUM_H
#define KERNELS_VOLUME_MEDIUM_H

#include "shade/noise.h"
#include "shade/surface_point.h"
#include "trace/pose.h"
#include "volume/voxels.h"

typedef struct {
    float3 absorption, scattering;
} Coefficients;

// As pbrt's: five octaves, at a point that two more have pushed aside, fading upward.
OUTLINE float cloud_density(global const Medium *medium, const float3 *own)
{
    const float reach = 0.01F;
    if (largest(abs3(*own - 0.5F)) > 0.5F)
        return 0;
    float3 p = *own * medium->cloud_frequency;
    float strength = 0.05F * medium->cloud_wispiness, frequency = 10, sum = 0;
    for (int octave = 0; octave < 2 && strength > 0; ++octave) {
        float3 q = p * frequency;
        float3 ahead = (float3)(perlin_noise(q + (float3)(reach, 0, 0)), perlin_noise(q + (float3)(0, reach, 0)),
                                perlin_noise(q + (float3)(0, 0, reach)));
        p += (ahead - perlin_noise(q)) * (strength / reach);
        strength *= 0.5F;
        frequency *= 1.99F;
    }
    strength = 0.5F;
    for (int octave = 0; octave < 5; ++octave) {
        sum += strength * perlin_noise(p);
        strength *= 0.5F;
        p *= 1.99F;
    }
    return saturate1(saturate1((1 - own->y) * 4.5F * medium->cloud_density * sum) + max1(1 - 2 * own->y, 0.0F));
}

// Here and below `place` is in the grids, as place_in_grids gives it.
INLINE Coefficients coefficients_at(Heap heap, global const Medium *medium, float3 place)
{
    Address grid = medium->fields[FIELD_DENSITY].grids[0];
    float3 copy = place;
    float density = medium->is_cloud ? cloud_density(medium, &copy)
                    : grid           ? max1(read_grid(heap, grid, place, 0), 0.0F)
                                     : 1;
    return (Coefficients){
        medium->absorption.xyz * density * read_field(heap, medium->fields + FIELD_ABSORPTION, place, 1),
        medium->scattering.xyz * density * read_field(heap, medium->fields + FIELD_SCATTERING, place, 1)};
}

// Times the absorption, that is the light given off.
INLINE float3 emission_at(Heap heap, global const Medium *medium, float3 place)
{
    if (!(largest(medium->emission.xyz) > 0))
        return 0;
    float3 light = medium->emission.xyz * read_field(heap, medium->fields + FIELD_EMISSION, place, 1);
    if (!medium->blackbody)
        return light;
    float temperature = read_field(heap, medium->fields + FIELD_TEMPERATURE, place, 0).x;
    float position = clamp1((temperature - medium->temperature_start) * medium->temperature_rate, 0, BLACKBODY_STEPS);
    int step = min((int)position, BLACKBODY_STEPS - 1);
    return light * lerp3(HEAP_ELEMENT(heap, float4, medium->blackbody, step)->xyz,
                         HEAP_ELEMENT(heap, float4, medium->blackbody, step + 1)->xyz, position - (float)step);
}

// `depth` is optical.
INLINE float3 transmittance(float3 depth)
{
    depth *= -M_LOG2E_F;
    return (float3)(power_of_two(depth.x), power_of_two(depth.y), power_of_two(depth.z));
}

// (1 - transmittance) / extinction, which is the length where there is none.
INLINE float3 visible_length(float3 extinction, float length)
{
    float3 depth = extinction * length;
    return depth < 0.01F ? length * (1 - 0.5F * depth) : (1 - transmittance(depth)) / extinction;
}

// A micro-volume of a medium that has no shader. Its light and albedo are to be weighted by its opacity.
typedef struct {
    float3 opacity, light, albedo;
} Smoke;

// `position` is in render space.
INLINE float3 place_of_hit(Heap heap, Hit hit, float3 position, float time)
{
    global const Medium *medium = BVH_RECORD(heap, Medium, hit.leaf);
    return place_in_grids(heap, medium,
                          transform_point(&medium->to_own, into_instance(heap, hit.instance, time, AS_POINT, position)),
                          time);
}

INLINE Smoke smoke_at(Heap heap, Hit hit, float3 position, Ray ray)
{
    global const Medium *medium = BVH_RECORD(heap, Medium, hit.leaf);
    float3 place = place_of_hit(heap, hit, position, ray.time);
    float speed = length3(into_instance(heap, hit.instance, ray.time, AS_VECTOR, unit(ray.direction)));
    Coefficients own = coefficients_at(heap, medium, place);
    float3 extinction = own.absorption + own.scattering, share = extinction > 0 ? 1 / extinction : 0;
    return (Smoke){extinction * visible_length(extinction, depth_of_lane(hit.lane) * speed),
                   own.absorption * share * emission_at(heap, medium, place), own.scattering * share};
}

// A shader's normal is the density's gradient. `ray` is in the space of the hit's instance.
INLINE void locate_in_medium(Heap heap, SurfacePoint *point, Hit hit, Ray ray)
{
    global const Medium *medium = BVH_RECORD(heap, Medium, hit.leaf);
    point->surface = HEAP_RECORD(heap, Surface, medium->surface);
    point->face = 0;
    point->position = ray.origin + ray.direction * hit.t;
    point->normal = point->face_normal = -unit(ray.direction);
    point->error = 0;
    if (!medium->see_through || !medium->fields[FIELD_DENSITY].grids[0])
        return;
    float3 slope, place = place_in_grids(heap, medium, transform_point(&medium->to_own, point->position), ray.time);
    read_grid(heap, medium->fields[FIELD_DENSITY].grids[0], place, &slope);
    point->normal = unit_or(transform_transposed(&medium->to_own, slope), point->normal);
}

#endif
