// A rendered picture, and the files that it is saved as.
#ifndef TESSERA_IMAGE_PICTURE_H
#define TESSERA_IMAGE_PICTURE_H

#include "base/error.h"
#include "image/colour.h"

#include <stddef.h>

enum { PICTURE_MAX_CHANNELS = 320, CHANNEL_NAME_SIZE = 128 };

typedef struct {
    char name[CHANNEL_NAME_SIZE];
    bool is_colour; // data keeps full precision in every file
} PictureChannel;

typedef struct {
    uint32_t full_width, full_height;
    uint32_t x, y, width, height; // the part that was rendered
    // Linear, premultiplied R, G, B and A come first.
    PictureChannel channels[PICTURE_MAX_CHANNELS];
    uint32_t channel_count;
    float *values; // pixel after pixel from the top left; release with free
    ColourSpace space;
    bool is_transparent;
} Picture;

typedef enum { DEPTH_DEFAULT, DEPTH_8, DEPTH_16, DEPTH_HALF, DEPTH_FLOAT } BitDepth;

// Whether the name's extension is that of a format that can be written.
bool is_picture_name(const char *path);

// Finds out, before the work is done, what would stop write_picture.
bool check_picture_path(const char *path, BitDepth depth, Error *error);

bool write_picture(const Picture *picture, const char *path, BitDepth depth, Error *error);

#endif
