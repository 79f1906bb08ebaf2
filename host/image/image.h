// An image in memory, at the depth that its file had.
#ifndef TESSERA_IMAGE_IMAGE_H
#define TESSERA_IMAGE_IMAGE_H

#include "base/error.h"
#include "image/colour.h"
#include "shared/textures.h"

#include <stddef.h>

enum { IMAGE_MAX_SIDE = 1 << (IMAGE_MAX_LEVELS - 1) };

typedef struct {
    uint32_t width, height;
    uint32_t channels;   // grey, grey and alpha, RGB or RGBA
    uint32_t texel_type; // TEXEL_
    void *texels;        // rows from the top; release with free
    // Bytes stay encoded, and `byte_values` decodes them. All other types are linear, as is alpha.
    float encoding;
    float byte_values[256];
    ColourSpace space;
} Image;

size_t texel_bytes(const Image *image);

// Sets `texels` for the image's size and type.
bool allocate_texels(Image *image, Error *error);

// Linear values, `channels` a texel.
void read_row(const Image *image, uint32_t y, float *values);

// Linear RGB, three values a texel. `values` needs room for four.
void read_rgb_row(const Image *image, uint32_t y, float *values);

// Gives meaning to integer texels as a file had them.
void apply_encoding(Image *image, float encoding);

// Makes the next MIP level, of half the size or 1.
bool halve_image(const Image *image, Image *half, Error *error);

#endif
