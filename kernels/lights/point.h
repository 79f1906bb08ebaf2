// Lights at a point: plain, spot, projection and goniometric.
#ifndef KERNELS_LIGHTS_POINT_H
#define KERNELS_LIGHTS_POINT_H

#include "lights/sample.h"
#include "shade/image.h"

// The share of the light's intensity that goes in `w`, a unit vector in its own space.
INLINE float3 point_light_profile(Heap heap, global const Light *light, float3 w)
{
    global const PointLight *point = &light->as.point;
    if (light->kind == LIGHT_SPOT)
        return smooth_step(w.z, point->cos_outer, point->cos_inner);
#ifdef FEATURE_TEXTURES
    if (light->kind == LIGHT_GONIOMETRIC)
        return max1(average(read_image(heap, light->image, 0, WRAP_CLAMP, false, equal_area_position(w)).xyz), 0.0F);
    float2 on_slide = w.xy / (w.z * (float2)(point->half_width, point->half_height));
    if (w.z > 0 && abs1(on_slide.x) <= 1 && abs1(on_slide.y) <= 1)
        return max3(read_image(heap, light->image, 0, WRAP_CLAMP, false, 0.5F + 0.5F * on_slide).xyz, (float3)(0.0F));
#endif
    (void)heap;
    return 0;
}

INLINE LightSample sample_point_light(Heap heap, global const Light *light, float3 from)
{
    float3 position = light->as.point.position.xyz;
    float inverse = 1 / length3(position - from);
    float3 direction = (position - from) * inverse, radiance = light->colour.xyz * square(inverse);
#ifdef FEATURE_MODELS
    radiance *= saturate1(1 - square(square(light->as.point.position.w / inverse)));
#endif
    if (light->kind != LIGHT_POINT)
        radiance *= point_light_profile(heap, light, unit(transform_vector(&light->as.point.to_light, -direction)));
    return (LightSample){direction, radiance, position, 1};
}

#endif
