// Chooses a light and samples it.
#ifndef KERNELS_LIGHTS_LIGHTS_H
#define KERNELS_LIGHTS_LIGHTS_H

#include "lights/area.h"
#include "lights/far.h"
#include "lights/point.h"
#include "lights/tree.h"

typedef struct {
    uint index;
    float chance; // 0 if there is none to pick
} LightPick;

INLINE LightPick pick_by_share(Heap heap, uint first, uint count, float u)
{
    while (count > 1) {
        uint lower = count / 2;
        bool passed = scene_light(heap, first + lower - 1)->share_end <= u;
        first += passed ? lower : 0;
        count = passed ? count - lower : lower;
    }
    return (LightPick){first, scene_light(heap, first)->share};
}

// `group` counts only when all lights are sampled. `normal` is zero if light from behind counts too.
INLINE LightPick pick_light(Heap heap, uint group, float3 from, float3 normal, float u)
{
    global const SceneHeader *scene = scene_header(heap);
    if (scene->light_group_count) {
        LightGroup lights = *HEAP_ELEMENT(heap, LightGroup, scene->light_groups, group);
        return pick_by_share(heap, lights.first, lights.count, u);
    }
    if (u < scene->far_light_chance)
        return pick_by_share(heap, 0, scene->far_light_count, u);
    if (!scene->light_tree)
        return (LightPick){0};
    float chance = 1 - scene->far_light_chance;
    uint index = pick_from_tree(heap, from, normal, min1((u - scene->far_light_chance) / chance, ALMOST_ONE), &chance);
    return (LightPick){index, chance};
}

INLINE float light_chance(Heap heap, global const Light *light, float3 from, float3 normal)
{
    global const SceneHeader *scene = scene_header(heap);
    if (scene->light_group_count || light_is_far(light) || light->share == 0)
        return light->share;
    return (1 - scene->far_light_chance) * chance_in_tree(heap, light, from, normal);
}

INLINE LightSample sample_light(Heap heap, global const Light *light, float3 from, float time, float2 u)
{
    if (light->kind <= LIGHT_SHAPE)
        return sample_area_light(heap, light, from, time, u);
    return light_is_far(light) ? sample_far_light(heap, light, u) : sample_point_light(heap, light, from);
}

// Veach's power heuristic.
INLINE float strategy_weight(float pdf, float other_pdf) { return 1 / (1 + square(other_pdf / pdf)); }

#endif
