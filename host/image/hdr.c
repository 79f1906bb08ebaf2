// Radiance's RGBE. stb_image_write rounds down, which darkens a picture in the many readers that add no half step.
#include "image/encoders.h"

#include <stdio.h>
#include <string.h>

enum { LEAST_RUN_WIDTH = 8, MAX_RUN_WIDTH = 0x7fff, LEAST_RUN = 4, MAX_RUN = 127, MAX_LITERALS = 128 };

static void to_rgbe(const float *pixel, uint8_t *rgbe)
{
    Vec3 colour = vec_min(vec_max(vec_load(pixel), vec_splat(0)), vec_splat(0x1.fep126));
    double peak = most(colour.x, most(colour.y, colour.z));
    if (peak < 1e-32) {
        memset(rgbe, 0, 4);
        return;
    }
    int exponent = 0;
    double raised = peak * (256 / 255.5); // so that no mantissa rounds up to 256
    double scale = 256 * frexp(raised, &exponent) / raised;
    rgbe[0] = (uint8_t)least(colour.x * scale + 0.5, 255);
    rgbe[1] = (uint8_t)least(colour.y * scale + 0.5, 255);
    rgbe[2] = (uint8_t)least(colour.z * scale + 0.5, 255);
    rgbe[3] = (uint8_t)(exponent + 128);
}

static size_t run_length(const uint8_t *component, size_t x, size_t width)
{
    size_t length = 1;
    while (x + length < width && length < MAX_RUN && component[4 * (x + length)] == component[4 * x])
        ++length;
    return length;
}

// One component of a row of pixels, as runs and literals. Returns the end of what it wrote.
static uint8_t *pack_component(const uint8_t *component, size_t width, uint8_t *to)
{
    uint8_t *literals = NULL; // their count, while more may join them
    for (size_t x = 0; x < width;) {
        size_t length = run_length(component, x, width);
        if (length >= LEAST_RUN) {
            *to++ = (uint8_t)(128 + length);
            literals = NULL;
        } else if (literals && *literals < MAX_LITERALS) {
            ++*literals;
        } else {
            literals = to++;
            *literals = 1;
        }
        *to++ = component[4 * x];
        x += literals ? 1 : length;
    }
    return to;
}

static bool append_row(const uint8_t *rgbe, size_t width, Buffer *buffer, Error *error)
{
    if (width < LEAST_RUN_WIDTH || width > MAX_RUN_WIDTH)
        return append_bytes(buffer, rgbe, 4 * width, error);
    const uint8_t start[] = {2, 2, (uint8_t)(width >> 8), (uint8_t)width};
    if (!append_bytes(buffer, start, sizeof start, error) || !RESERVE(*buffer, buffer->count + 8 * width, error))
        return false;
    for (int c = 0; c < 4; ++c)
        buffer->count = (size_t)(pack_component(rgbe + c, width, buffer->items + buffer->count) - buffer->items);
    return true;
}

static bool encode_hdr_band(const Raster *raster, void *samples, Band *band, Error *error)
{
    size_t width = raster->picture->width;
    const float *pixel = samples;
    uint8_t *rgbe = allocate(width, 4, error);
    bool done = rgbe;
    for (uint32_t y = 0; done && y < band->rows; ++y) {
        for (size_t x = 0; x < width; ++x, pixel += 3)
            to_rgbe(pixel, rgbe + 4 * x);
        done = append_row(rgbe, width, &band->encoded, error);
    }
    free(rgbe);
    return done;
}

bool encode_hdr(const Raster *raster, Buffer *file, Error *error)
{
    char header[128];
    int length = snprintf(header, sizeof header, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %u +X %u\n",
                          raster->picture->height, raster->picture->width);
    Bands bands;
    bool done = encode_bands(raster, encode_hdr_band, &bands, error) &&
                append_bytes(file, header, (size_t)length, error) && join_bands(&bands, file, error);
    free_bands(&bands);
    return done;
}
