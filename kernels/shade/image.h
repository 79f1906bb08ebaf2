// Reads texels of tiled, MIP-mapped images. Positions are in [0, 1]^2 from the top left.
#ifndef KERNELS_SHADE_IMAGE_H
#define KERNELS_SHADE_IMAGE_H

#include "base/heap.h"
#include "base/maths.h"
#include "shared/textures.h"

// Folds a texel's position into the level. Returns false where there is no texel.
INLINE bool wrap_texel(uint wrap, int2 size, int2 *at)
{
    int x = at->x, y = at->y;
    if (wrap == WRAP_BLACK)
        return false;
    if (wrap == WRAP_OCTAHEDRAL && (x < 0 || x >= size.x))
        y = size.y - 1 - y;
    if (wrap == WRAP_OCTAHEDRAL && (y < 0 || y >= size.y))
        x = size.x - 1 - x;
    if (wrap == WRAP_REPEAT || wrap == WRAP_LATITUDE_LONGITUDE)
        x += x < 0 ? size.x : x >= size.x ? -size.x : 0;
    if (wrap == WRAP_REPEAT || wrap == WRAP_REPEAT_DOWN)
        y += y < 0 ? size.y : y >= size.y ? -size.y : 0;
    *at = (int2)(clamp(x, 0, size.x - 1), clamp(y, 0, size.y - 1));
    return true;
}

// Linear RGBA. Grey fills the three colours, and a missing alpha is 1.
INLINE float4 read_texel(Heap heap, global const TiledImage *image, global const ImageLevel *level, uint wrap, int2 at)
{
    if (((uint)at.x >= level->width || (uint)at.y >= level->height) &&
        !wrap_texel(wrap, (int2)((int)level->width, (int)level->height), &at))
        return 0;
    uint tiles_across = (level->width + TILE_SIZE - 1) >> TILE_SHIFT;
    Address tile =
        *HEAP_ELEMENT(heap, Address, level->tiles, (at.y >> TILE_SHIFT) * tiles_across + (at.x >> TILE_SHIFT));
    uint channels = image->channels;
    size_t first = (size_t)((at.y & (TILE_SIZE - 1)) * level->tile_width + (at.x & (TILE_SIZE - 1))) * channels;
    size_t step = channels > 2, last = first + channels - 1;
#ifdef FEATURE_TEXTURE_CACHE
    global const uchar *bytes = level->is_paged ? paged_record(heap, tile) : HEAP_RECORD(heap, uchar, tile);
    if (!bytes)
        return (float4)(0.5F, 0.5F, 0.5F, 1);
#else
    global const uchar *bytes = HEAP_RECORD(heap, uchar, tile);
#endif
    float4 texel;
    if (image->texel_type == TEXEL_BYTE) {
        global const float *values = HEAP_RECORD(heap, float, image->byte_values);
        texel = (float4)(values[bytes[first]], values[bytes[first + step]], values[bytes[first + 2 * step]],
                         (float)bytes[last] * (1.0F / 255));
    } else if (image->texel_type == TEXEL_FLOAT) {
        global const float *floats = (global const float *)bytes;
        texel = (float4)(floats[first], floats[first + step], floats[first + 2 * step], floats[last]);
    } else {
        global const ushort *shorts = (global const ushort *)bytes;
        uint4 bits = (uint4)(shorts[first], shorts[first + step], shorts[first + 2 * step], shorts[last]);
        texel =
            image->texel_type == TEXEL_SHORT ? convert_float4(as_int4(bits)) * (1.0F / 65535) : halves_to_floats(bits);
    }
    return (float4)(texel.xyz, channels & 1 ? 1 : texel.w);
}

// `level_index` counts from the finest.
OUTLINE float4 read_image(Heap heap, Address address, uint level_index, uint wrap, bool is_smooth, float2 position)
{
    global const TiledImage *image = HEAP_RECORD(heap, TiledImage, address);
    global const ImageLevel *level = image->levels + level_index;
    if (wrap == WRAP_REPEAT)
        position -= (float2)(round_down(position.x), round_down(position.y));
    float x = clamp1(position.x, -1, 2) * (float)level->width - (is_smooth ? 0.5F : 0);
    float y = clamp1(position.y, -1, 2) * (float)level->height - (is_smooth ? 0.5F : 0);
    float2 corner = (float2)(round_down(x), round_down(y)), past = (float2)(x, y) - corner;
    int2 at = (int2)((int)corner.x, (int)corner.y);
    if (!is_smooth)
        past = 0;
    float4 sum = 0;
    for (int k = 0; k < (is_smooth ? 4 : 1); ++k) {
        float weight = (k & 1 ? past.x : 1 - past.x) * (k & 2 ? past.y : 1 - past.y);
        sum += weight * read_texel(heap, image, level, wrap, at + (int2)(k & 1, k >> 1));
    }
    return (float4)(transform_vector(&image->to_film_space, sum.xyz), sum.w);
}

// `st` runs from the bottom left; `across` and `along` span the footprint.
INLINE float4 filter_image(Heap heap, const ImageParameters *parameters, float2 st, float2 across, float2 along)
{
    Address address = parameters->image;
    if (parameters->udim_count) {
        float2 tile = (float2)(round_down(st.x), round_down(st.y));
        float number = tile.y * UDIM_COLUMNS + tile.x;
        bool exists = tile.x >= 0 && tile.x < UDIM_COLUMNS && number >= 0 && number < (float)parameters->udim_count;
        address = exists ? *HEAP_ELEMENT(heap, Address, address, (int)number) : 0;
        if (!address)
            return 0;
        st -= tile;
    }
    global const TiledImage *image = HEAP_RECORD(heap, TiledImage, address);
    float2 size = (float2)((float)image->levels[0].width, (float)image->levels[0].height);
    float first = length_squared((float3)(across * size, 0)), second = length_squared((float3)(along * size, 0));
    float width_squared = max1(first, second);
    // The pixel's samples average along the footprint's length, so the level can follow its width.
    if (parameters->lookup == LOOKUP_ANISOTROPIC)
        width_squared = max1(min1(first, second), width_squared / square(parameters->max_anisotropy));
    float level = clamp1(0.5F * rough_log2(width_squared), 0, (float)(image->level_count - 1));
    uint finer = (int)level;
    float blend = parameters->lookup >= LOOKUP_TRILINEAR ? level - (float)finer : 0;
    float2 position = (float2)(st.x, 1 - st.y);
    float4 value = read_image(heap, address, finer, parameters->wrap, parameters->lookup != LOOKUP_POINT, position);
    if (blend > 0)
        value += blend * (read_image(heap, address, finer + 1, parameters->wrap, true, position) - value);
    if (parameters->is_scalar)
        value = image->channels & 1 ? average(value.xyz) : value.w;
    value *= parameters->scale;
    return parameters->is_inverted ? (float4)(max3(1 - value.xyz, (float3)(0.0F)), value.w) : value;
}

#endif
