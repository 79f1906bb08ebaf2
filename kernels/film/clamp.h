// Clamps a whole sample: its direct total and its indirect total apart, then pbrt's limit on their sum.
#ifndef KERNELS_FILM_CLAMP_H
#define KERNELS_FILM_CLAMP_H

#include "film/slots.h"

typedef struct {
    float3 colour;
    float2 factors; // that the two totals were scaled by
} ClampedSample;

// A total that is not a number is dropped, and one too large to add up is cut.
INLINE float clamp_factor(float3 total, float limit)
{
    float size = average(abs3(total));
    limit = limit > 0 ? limit : 1e30F;
    return size <= limit ? 1 : is_finite(size) ? limit / size : 0;
}

INLINE float3 scaled_light(float3 light, float factor) { return keep_if(light * factor, factor != 0); }

INLINE ClampedSample clamp_totals(global const FilmLayout *film, float3 direct, float3 indirect)
{
    float2 factors = (float2)(clamp_factor(direct, film->clamp_direct), clamp_factor(indirect, film->clamp_indirect));
    float3 colour = scaled_light(direct, factors.x) + scaled_light(indirect, factors.y);
    float peak = largest(colour),
          cut = film->max_component > 0 && peak > film->max_component ? film->max_component / peak : 1;
    return (ClampedSample){colour * cut, factors * cut};
}

#endif
