// Lights at a point: plain, spot, projection and goniometric.
#ifndef KERNELS_LIGHTS_POINT_H
#define KERNELS_LIGHTS_POINT_H

#include "lights/sample.h"
#include "shade/image.h"

// The share of the light's intensity that goes in `w`, a unit vector in its own space.
INLINE float3 point_light_profile(Heap heap, global const Light *light, float3 w)
{
    global const PointLight *point = &light->as.point;
    bool is_legacy = light->flags & LIGHT_LEGACY, is_slide = light->kind == LIGHT_PROJECTION;
    if (light->kind == LIGHT_SPOT)
        return is_legacy && point->cos_inner > point->cos_outer
                   ? square(square(saturate1((w.z - point->cos_outer) / (point->cos_inner - point->cos_outer))))
                   : smooth_step(w.z, point->cos_outer, point->cos_inner);
    float2 on_slide = w.xy / (w.z * (float2)(point->half_width, point->half_height));
    if (is_slide && !(w.z > 0 && abs1(on_slide.x) <= 1 && abs1(on_slide.y) <= 1))
        return 0;
#ifdef FEATURE_TEXTURES
    if (light->image) {
        float2 at = is_slide    ? 0.5F + 0.5F * on_slide
                    : is_legacy ? latitude_longitude_position(w)
                                : equal_area_position(w);
        uint wrap = is_legacy && !is_slide ? WRAP_LATITUDE_LONGITUDE : WRAP_CLAMP;
        float3 texel = read_image(heap, light->image, 0, wrap, is_legacy, at).xyz;
        return max3(is_slide || is_legacy ? texel : average(texel), (float3)(0.0F));
    }
#endif
    (void)heap;
    return 1;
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
