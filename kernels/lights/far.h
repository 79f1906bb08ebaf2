// Lights at infinity: distant, an even sky, and environment maps.
#ifndef KERNELS_LIGHTS_FAR_H
#define KERNELS_LIGHTS_FAR_H

#include "lights/sample.h"
#include "shade/image.h"

INLINE float cell_start(Heap heap, Distribution distribution, uint row, uint cell)
{
    return *HEAP_ELEMENT(heap, float, distribution.cdf, row *(distribution.count + 1) + cell);
}

// The density at `position`, and through `cell` where that lies.
INLINE float density_at(Heap heap, Distribution distribution, uint row, float position, uint *cell)
{
    float count = (float)distribution.count;
    *cell = (int)clamp1(position * count, 0, count - 1);
    return (cell_start(heap, distribution, row, *cell + 1) - cell_start(heap, distribution, row, *cell)) * count;
}

// Inverts the distribution, which keeps the samples stratified. Gives the position and its density.
INLINE float2 sample_distribution(Heap heap, Distribution distribution, uint row, float u, uint *cell)
{
    uint count = distribution.count, bucket = min((uint)(int)(u * (float)count), count - 1);
    uint low = *HEAP_ELEMENT(heap, ushort, distribution.guide, row * count + bucket);
    uint high =
        bucket + 1 < count ? *HEAP_ELEMENT(heap, ushort, distribution.guide, row * count + bucket + 1) : count - 1;
    while (low < high) {
        uint middle = (low + high + 1) / 2;
        bool reached = cell_start(heap, distribution, row, middle) <= u;
        low = reached ? middle : low;
        high = reached ? high : middle - 1;
    }
    *cell = low;
    float start = cell_start(heap, distribution, row, low), mass = cell_start(heap, distribution, row, low + 1) - start;
    // Kept off the cell's edges, so that rounding does not put the sample in a neighbour.
    float within = clamp1((u - start) / mass, 0.001F, 0.999F);
    return (float2)(((float)low + within) / (float)count, mass * (float)count);
}

// pbrt-v4 reads equal-area maps unfiltered, and pbrt-v3 read the others smoothly.
INLINE float3 map_radiance(Heap heap, global const Light *light, float2 position)
{
    bool is_equal_area = light->as.far.is_equal_area;
    float4 texel = read_image(heap, light->image, 0, is_equal_area ? WRAP_CLAMP : WRAP_LATITUDE_LONGITUDE,
                              !is_equal_area, position);
    return light->colour.xyz * max3(texel.xyz, (float3)(0.0F));
}

// The solid angle that a unit of the map covers around `w`.
INLINE float map_stretch(global const FarLight *far, float3 w)
{
    return far->is_equal_area ? 4 * PI : 2 * PI * PI * max1(root(w.x * w.x + w.y * w.y), 1e-7F);
}

INLINE LightSample sample_far_light(Heap heap, global const Light *light, float2 u)
{
    global const FarLight *far = &light->as.far;
    if (light->kind == LIGHT_DISTANT)
        return (LightSample){far->to_light.rows[2].xyz, light->colour.xyz, 0, 1};
#ifdef FEATURE_TEXTURES
    if (light->kind == LIGHT_MAP) {
        uint row = 0, column = 0;
        float2 y = sample_distribution(heap, far->rows, 0, u.y, &row);
        float2 x = sample_distribution(heap, far->columns, row, u.x, &column);
        float2 position = (float2)(x.x, y.x);
        float3 w = far->is_equal_area ? equal_area_direction(position) : latitude_longitude_direction(position);
        return (LightSample){transform_transposed(&far->to_light, w), map_radiance(heap, light, position), 0,
                             x.y * y.y / map_stretch(far, w)};
    }
#endif
    (void)heap;
    return (LightSample){sample_cap(u, 2), light->colour.xyz, 0, 0.25F * INVERSE_PI};
}

// What a ray that escapes in `direction` gets from the light, and in w the density of sampling it.
INLINE float4 far_radiance(Heap heap, global const Light *light, float3 direction)
{
#ifdef FEATURE_TEXTURES
    if (light->kind == LIGHT_MAP) {
        global const FarLight *far = &light->as.far;
        float3 w = transform_vector(&far->to_light, direction);
        float2 position = far->is_equal_area ? equal_area_position(w) : latitude_longitude_position(w);
        uint row = 0, column = 0;
        float density = density_at(heap, far->rows, 0, position.y, &row);
        density *= density_at(heap, far->columns, row, position.x, &column);
        return (float4)(map_radiance(heap, light, position), density / map_stretch(far, w));
    }
#endif
    (void)heap, (void)direction;
    return light->kind == LIGHT_SKY ? (float4)(light->colour.xyz, 0.25F * INVERSE_PI) : (float4)(0.0F);
}

#endif
