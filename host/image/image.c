#include "image/image.h"

#include "base/memory.h"

#include <half.h>
#include <string.h>

enum { BYTE_GUESSES = 4096 };

size_t texel_bytes(const Image *image)
{
    return (size_t)image->channels * (image->texel_type == TEXEL_BYTE ? 1 : image->texel_type == TEXEL_FLOAT ? 4 : 2);
}

bool allocate_texels(Image *image, Error *error)
{
    image->texels = allocate((size_t)image->width * image->height, texel_bytes(image), error);
    return image->texels != NULL;
}

// The channels that are not alpha.
static uint32_t colour_channels(const Image *image) { return image->channels < 3 ? 1 : 3; }

void read_row(const Image *image, uint32_t y, float *values)
{
    size_t count = (size_t)image->width * image->channels, first = y * count;
    const uint8_t *bytes = image->texels;
    const uint16_t *shorts = image->texels;
    if (image->texel_type == TEXEL_FLOAT) {
        memcpy(values, (const float *)image->texels + first, count * sizeof *values);
    } else if (image->texel_type == TEXEL_BYTE) {
        for (size_t i = 0; i < count; ++i)
            values[i] = image->byte_values[bytes[first + i]];
        for (size_t i = image->channels - 1; image->channels % 2 == 0 && i < count; i += image->channels)
            values[i] = (float)bytes[first + i] / 255;
    } else {
        for (size_t i = 0; i < count; ++i)
            values[i] = image->texel_type == TEXEL_HALF ? imath_half_to_float(shorts[first + i])
                                                        : (float)shorts[first + i] / 65535;
    }
}

void read_rgb_row(const Image *image, uint32_t y, float *values)
{
    read_row(image, y, values);
    size_t channels = image->channels, step = channels > 2;
    // In place, so from the end when texels grow and from the start when they shrink.
    for (size_t i = 0; i < image->width && channels != 3; ++i) {
        size_t x = channels < 3 ? image->width - 1 - i : i;
        float rgb[3] = {values[x * channels], values[x * channels + step], values[x * channels + 2 * step]};
        memcpy(values + 3 * x, rgb, sizeof rgb);
    }
}

// For each step of linear values, the largest byte that is not above it.
typedef struct {
    uint8_t guesses[BYTE_GUESSES + 1];
} ByteEncoder;

static void prepare_encoder(const Image *image, ByteEncoder *encoder)
{
    int byte = 0;
    for (int step = 0; step <= BYTE_GUESSES; ++step) {
        while (byte < 255 && image->byte_values[byte + 1] * BYTE_GUESSES <= (float)step)
            ++byte;
        encoder->guesses[step] = (uint8_t)byte;
    }
}

static uint8_t nearest_byte(const Image *image, const ByteEncoder *encoder, float value)
{
    int byte = encoder->guesses[(int)(value * BYTE_GUESSES)];
    while (byte < 255 && image->byte_values[byte] + image->byte_values[byte + 1] < 2 * value)
        ++byte;
    return (uint8_t)byte;
}

static void write_row(Image *image, const ByteEncoder *encoder, uint32_t y, const float *values)
{
    size_t count = (size_t)image->width * image->channels, first = y * count;
    uint8_t *bytes = image->texels;
    uint16_t *shorts = image->texels;
    if (image->texel_type == TEXEL_FLOAT) {
        memcpy((float *)image->texels + first, values, count * sizeof *values);
    } else if (image->texel_type == TEXEL_BYTE) {
        for (size_t i = 0; i < count; ++i)
            bytes[first + i] = nearest_byte(image, encoder, values[i]);
        for (size_t i = image->channels - 1; image->channels % 2 == 0 && i < count; i += image->channels)
            bytes[first + i] = (uint8_t)lrintf(values[i] * 255);
    } else {
        for (size_t i = 0; i < count; ++i)
            shorts[first + i] =
                image->texel_type == TEXEL_HALF ? imath_float_to_half(values[i]) : (uint16_t)lrintf(values[i] * 65535);
    }
}

void apply_encoding(Image *image, float encoding)
{
    image->encoding = image->texel_type == TEXEL_BYTE ? encoding : ENCODING_LINEAR;
    for (int byte = 0; byte < 256; ++byte)
        image->byte_values[byte] = (float)decode_value(byte / 255.0, image->encoding);
    if (image->texel_type != TEXEL_SHORT || encoding == ENCODING_LINEAR)
        return;
    // Halves spend their 16 bits as the encoding did, and need no curve on the device.
    static _Thread_local uint16_t halves[65536];
    for (int code = 0; code < 65536; ++code)
        halves[code] = imath_float_to_half((float)decode_value(code / 65535.0, encoding));
    uint16_t *texel = image->texels;
    for (size_t i = 0; i < (size_t)image->width * image->height; ++i, texel += image->channels)
        for (uint32_t c = 0; c < image->channels; ++c)
            texel[c] = c < colour_channels(image) ? halves[texel[c]] : imath_float_to_half((float)texel[c] / 65535);
    image->texel_type = TEXEL_HALF;
}

// The shares that texels 2 i, 2 i + 1 and 2 i + 2 of a line have in texel i of its half.
static void halving_weights(uint32_t size, uint32_t i, float weights[3])
{
    uint32_t half = size / 2;
    bool is_odd = size % 2;
    weights[0] = size == 1 ? 1 : is_odd ? (float)(half - i) / (float)size : 0.5F;
    weights[1] = (float)half / (float)size;
    weights[2] = is_odd && size > 1 ? (float)(i + 1) / (float)size : 0;
}

static void add_halved_row(const Image *image, uint32_t half_width, const float *row, float weight, float *sums)
{
    size_t channels = image->channels;
    bool is_even = image->width % 2 == 0;
    for (size_t c = 0; is_even && c < channels; ++c)
        for (size_t i = c, from = c; i < half_width * channels; i += channels, from += 2 * channels)
            sums[i] = sums[i] + weight / 2 * row[from] + weight / 2 * row[from + channels];
    for (uint32_t x = 0; !is_even && x < half_width; ++x) {
        float weights[3];
        halving_weights(image->width, x, weights);
        for (size_t k = 0; k < 3 && weights[k] > 0; ++k)
            for (size_t c = 0; c < channels; ++c)
                sums[x * channels + c] += weight * weights[k] * row[(2 * (size_t)x + k) * channels + c];
    }
}

bool halve_image(const Image *image, Image *half, Error *error)
{
    *half = *image;
    half->width = (uint32_t)larger(image->width / 2, 1);
    half->height = (uint32_t)larger(image->height / 2, 1);
    half->texels = NULL;
    size_t length = (size_t)image->width * image->channels;
    float *row = ALLOCATE(float, 2 * length, error);
    bool done = row && allocate_texels(half, error);
    ByteEncoder encoder;
    prepare_encoder(image, &encoder);
    for (uint32_t y = 0; done && y < half->height; ++y) {
        float weights[3], *sums = memset(row + length, 0, length * sizeof *row);
        halving_weights(image->height, y, weights);
        for (uint32_t k = 0; k < 3 && weights[k] > 0; ++k) {
            read_row(image, 2 * y + k, row);
            add_halved_row(image, half->width, row, weights[k], sums);
        }
        write_row(half, &encoder, y, sums);
    }
    free(row);
    return done;
}
