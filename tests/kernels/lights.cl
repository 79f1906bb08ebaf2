// Samples the scene's first light, and picks among all. Input 0 is the point that is lit, and the rest are
// random numbers or directions.
#include "lights/lights.h"

// Toward a shape's outline the density grows without bound, and no grid could sum it. Both sides of the
// comparison leave those directions out.
INLINE float steep_pdf(Heap heap, global const Light *light, float3 from, float3 direction, float t)
{
    if (light->kind == LIGHT_SHAPE ||
        (light->kind == LIGHT_SPHERE && sphere_cap_depth(light->as.shape.sphere, from) == 0)) {
        SurfacePoint point = {0};
        locate_on_shape(heap, &point, HEAP_RECORD(heap, AnalyticShape, light->as.shape.shape), from, direction, t);
        if (abs1(dot3(point.face_normal, direction)) < 0.3F)
            return 0;
    }
    return area_light_pdf(heap, light, from, direction, t);
}

// The direction with the sample's pdf, then the pdf that a ray in that direction is given.
PROBE(sample, float4, float8)
{
    OPEN_HEAP(heap);
    global const Light *light = scene_light(heap, 0);
    float3 from = input[0].xyz;
    PROBE_FOR(i)
    {
        LightSample sample = sample_light(heap, light, from, 0, input[1 + i].xy);
        float pdf = light_is_far(light) ? far_radiance(heap, light, sample.direction).w
                                        : steep_pdf(heap, light, from, sample.direction, length3(sample.target - from));
        output[i] = (float8)(sample.direction, pdf > 0 ? sample.pdf : 0, (float4)(pdf));
    }
}

INLINE float triangle_distance(global const TriangleLight *triangle, float3 from, float3 direction)
{
    float3 a = triangle->corners[0].xyz - from, b = triangle->corners[1].xyz - from,
           c = triangle->corners[2].xyz - from;
    float3 sides = (float3)(dot(cross(a, b), direction), dot(cross(b, c), direction), dot(cross(c, a), direction));
    return all(sides > 0) || all(sides < 0) ? dot(a, triangle->normal.xyz) / dot(direction, triangle->normal.xyz)
                                            : NO_ROOT;
}

// The density of a direction, from every point of the light that lies in it.
PROBE(evaluate, float4, float4)
{
    OPEN_HEAP(heap);
    global const Light *light = scene_light(heap, 0);
    float3 from = input[0].xyz;
    PROBE_FOR(i)
    {
        float3 direction = input[1 + i].xyz;
        float2 t = NO_ROOT;
        if (light->kind == LIGHT_TRIANGLE)
            t.x = triangle_distance(&light->as.triangle, from, direction);
        else if (!light_is_far(light))
            t = analytic_roots(HEAP_RECORD(heap, AnalyticShape, light->as.shape.shape), from, direction, false);
        float pdf = far_radiance(heap, light, direction).w;
        if (t.x > 0)
            pdf += steep_pdf(heap, light, from, direction, t.x);
        if (t.y > 0 && !(light->kind == LIGHT_SPHERE && t.x > 0))
            pdf += steep_pdf(heap, light, from, direction, t.y);
        output[i] = pdf;
    }
}

// Input 1 is the normal. Gives the light's index, the chance of the pick, and its chance found afterward.
PROBE(pick, float4, float4)
{
    OPEN_HEAP(heap);
    PROBE_FOR(i)
    {
        LightPick picked = pick_light(heap, 0, input[0].xyz, input[1].xyz, input[2 + i].x);
        output[i] = picked.chance > 0
                        ? (float4)((float)picked.index, picked.chance,
                                   light_chance(heap, scene_light(heap, picked.index), input[0].xyz, input[1].xyz), 0)
                        : 0;
    }
}

// Each light's chance, and the irradiance from one sample of it.
PROBE(rate, float4, float4)
{
    OPEN_HEAP(heap);
    PROBE_FOR(i)
    {
        global const Light *light = scene_light(heap, i);
        LightSample sample = sample_light(heap, light, input[0].xyz, 0, input[2 + i].yz);
        float cosine = length_squared(input[1].xyz) > 0 ? dot3(sample.direction, input[1].xyz) : 1;
        output[i] = (float4)(light_chance(heap, light, input[0].xyz, input[1].xyz), sample.radiance.x * cosine, 0, 0);
    }
}
