// A picture's colour as the formats other than EXR store it, with sRGB's primaries: linear floats, or dithered
// integers that have been through the view.
#ifndef TESSERA_IMAGE_RASTER_H
#define TESSERA_IMAGE_RASTER_H

#include "image/picture.h"

enum { CURVE_STEPS = 4096 };

typedef struct {
    const Picture *picture;
    uint32_t channels;     // 3 puts the picture over black. The fourth is alpha: straight with integers only
    uint32_t sample_bytes; // 1, 2, or 4 for floats
    size_t row_bytes;
    Transform conversion;
    float curve[CURVE_STEPS + 2]; // sRGB's, over the root of the linear value
} Raster;

void start_raster(const Picture *picture, bool has_alpha, uint32_t sample_bytes, Raster *raster);

// Samples are in the host's byte order.
void raster_row(const Raster *raster, uint32_t y, void *samples);

#endif
