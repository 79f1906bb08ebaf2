// Estimates the noise that is left in the film, for adaptive sampling.
//
// A block is MAX_GROUP_SAMPLES consecutive samples of a pixel. It is stratified in itself and its filter weights are
// balanced, so the spread of the blocks tells more of a pixel's error than that of single samples would.
#ifndef KERNELS_FILM_NOISE_H
#define KERNELS_FILM_NOISE_H

#include "base/maths.h"
#include "base/segment.h"
#include "shared/frame.h"

// A tile is judged by the worst of its patches, so that its quiet part cannot hide a noisy corner.
enum { PATCH_SIDE = NOISE_TILE_SIDE / 2 };

// `rgba` is the weighted sum of some samples of one block, and `end` the index after them.
INLINE void add_to_spread(global PixelSpread *spread, float4 rgba, uint end)
{
    float4 block = vload4(0, spread->open_block) + rgba;
    if (end % MAX_GROUP_SAMPLES == 0) {
        spread->colour_squares += length_squared(block.xyz);
        spread->alpha_squares += square(block.w);
        block = 0;
    }
    vstore4(block, 0, spread->open_block);
}

INLINE float variance_of_sum(float sum_of_squares, float square_of_sum, float blocks)
{
    return (sum_of_squares - square_of_sum / blocks) * (blocks / (blocks - 1));
}

// Takes in the patch whose top left pixel is `first`.
INLINE void measure_patch(global const FilmLayout *layout, global const float *film, global const PixelSpread *spreads,
                          uint2 first, float blocks, TileNoise *tile)
{
    uint2 end = min(first + (uint2)(PATCH_SIDE), (uint2)(layout->width, layout->height));
    float pixels = (float)((end.x - first.x) * (end.y - first.y)), level = 0, cover = 0;
    for (size_t y = first.y; y < end.y; ++y) {
        for (size_t x = first.x; x < end.x; ++x) {
            float4 sum = vload4(0, film + (y * layout->width + x) * layout->pixel_floats + FILM_RGBA);
            level += length_squared(sum.xyz);
            cover += abs1(sum.w);
        }
    }
    // A pixel that is far darker than those beside it is measured against a tenth of their brightness.
    float least_square = max1(0.01F * level / pixels, FLT_MIN), colour = 0, alpha = 0;
    for (size_t y = first.y; y < end.y; ++y) {
        for (size_t x = first.x; x < end.x; ++x) {
            global const PixelSpread *spread = spreads + y * layout->width + x;
            global const float *sums = film + (y * layout->width + x) * layout->pixel_floats;
            float4 sum = vload4(0, sums + FILM_RGBA);
            float squared = length_squared(sum.xyz);
            colour += variance_of_sum(spread->colour_squares, squared, blocks) / max1(squared, least_square);
            alpha += variance_of_sum(spread->alpha_squares, square(sum.w), blocks) / square(sums[FILM_WEIGHT]);
        }
    }
    tile->variance = max1(tile->variance, is_finite(colour + alpha) ? max1(colour, alpha) / pixels : FAR_AWAY);
    tile->has_black |= level == 0 && cover > 0;
}

// A work-item takes a tile. The film starts at a tile's corner, and the tiles that are still sampled have `samples`.
STAGE measure_noise(global const Frame *frame, global const float *film, global const PixelSpread *spreads,
                    global TileNoise *tiles, uint samples)
{
    global const FilmLayout *layout = &frame->film;
    uint2 size = (uint2)(layout->width, layout->height),
          counts = (size + (uint2)(NOISE_TILE_SIDE - 1)) / (uint2)(NOISE_TILE_SIDE);
    uint start = get_group_id(0) * MEASURED_TILES;
    GROUP_FOR (k, min(counts.x * counts.y - start, (uint)MEASURED_TILES)) {
        uint2 corner = (uint2)((start + k) % counts.x, (start + k) / counts.x) * (uint2)(NOISE_TILE_SIDE);
        TileNoise tile = {0, 0};
        for (uint patch = 0; patch < 4; ++patch) {
            uint2 first = corner + (uint2)(patch % 2, patch / 2) * (uint2)(PATCH_SIDE);
            if (first.x < size.x && first.y < size.y)
                measure_patch(layout, film, spreads, first, (float)samples / MAX_GROUP_SAMPLES, &tile);
        }
        tiles[start + k] = tile;
    }
}

#endif
