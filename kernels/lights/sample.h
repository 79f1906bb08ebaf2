// What sampling any light gives.
#ifndef KERNELS_LIGHTS_SAMPLE_H
#define KERNELS_LIGHTS_SAMPLE_H

#include "base/heap.h"
#include "base/warps.h"
#include "shared/lights.h"

typedef struct {
    float3 direction, radiance;
    float3 target; // where a shadow ray ends, just short of the light; unused for far lights
    float pdf;     // over solid angle; 1 for a point or a direction; 0 for no sample
} LightSample;

INLINE global const Light *scene_light(Heap heap, uint index)
{
    return HEAP_ELEMENT(heap, Light, scene_header(heap)->lights, index);
}

INLINE bool light_is_far(global const Light *light) { return light->kind >= LIGHT_DISTANT; }

// Whether a bounce can find the light too, so that the two ways share its light.
INLINE bool light_can_be_hit(global const Light *light)
{
    return (light->kind <= LIGHT_SHAPE || light->kind >= LIGHT_SKY) && !(light->flags & LIGHT_HIDDEN);
}

#endif
