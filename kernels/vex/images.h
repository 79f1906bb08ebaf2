// The images and grids that a shader's strings name.
#ifndef KERNELS_VEX_IMAGES_H
#define KERNELS_VEX_IMAGES_H

#include "base/warps.h"
#include "shade/image.h"
#include "vex/call.h"
#include "volume/voxels.h"

OUTLINE float4 filter_named_image(Heap heap, global const ShaderString *name, uint encoding, uint wrap, float2 at,
                                  float2 along_u, float2 along_v, float sharpness)
{
    // The more samples a pixel has, the more of the footprint's length they average.
    ImageParameters image = {.image = name->images[encoding],
                             .udim_count = name->udim_count,
                             .wrap = name->udim_count ? WRAP_CLAMP : wrap,
                             .lookup = LOOKUP_ANISOTROPIC,
                             .scale = 1,
                             .max_anisotropy = 1 / sharpness};
    return image.image ? filter_image(heap, &image, at, along_u, along_v) : 0;
}

INLINE float4 look_up_image(const Call *call, int name, uint encoding, uint wrap, float2 at, float2 along_u,
                            float2 along_v)
{
    return filter_named_image(call->heap, shader_string(call, name), encoding, wrap, at, along_u, along_v,
                              call->view->texture_sharpness);
}

// As a light's map: equal-area if it is square, else latitude-longitude.
INLINE float4 look_around_image(const Call *call, int name, uint encoding, float3 direction, float angle)
{
    global const ShaderString *string = shader_string(call, name);
    if (!string->images[encoding] || string->udim_count)
        return 0;
    global const ImageLevel *finest = HEAP_RECORD(call->heap, TiledImage, string->images[encoding])->levels;
    bool is_square = finest->width == finest->height;
    float2 at = is_square ? equal_area_position(direction) : latitude_longitude_position(direction);
    return look_up_image(call, name, encoding, is_square ? WRAP_OCTAHEDRAL : WRAP_LATITUDE_LONGITUDE,
                         (float2)(at.x, 1 - at.y), (float2)(0, angle * INVERSE_PI), (float2)(0, angle * INVERSE_PI));
}

INLINE float3 look_up_grid(const Call *call, int file, int channel, float3 position)
{
    global const VoxelField *field =
        field_named(call->heap, shader_string(call, file)->grids, string_name(call, channel));
    return field ? read_field(call->heap, field, position, 0) : 0;
}

#endif
