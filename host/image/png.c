// PNG, straight on zlib: stb_image_write lacks 16 bits, and neither it nor libpng can share out the work.
#include "image/encoders.h"

#include <string.h>
#include <zlib.h>

enum { PNG_FILTER_SUB = 1, PNG_FILTER_AVERAGE = 3, PNG_RGB = 2, PNG_RGBA = 6 };

static void store_big_endian(uint8_t *to, uint32_t value)
{
    for (int k = 0; k < 4; ++k)
        to[k] = (uint8_t)(value >> (24 - 8 * k));
}

static bool append_chunk(Buffer *file, const char *type, const void *data, size_t size, Error *error)
{
    uint8_t length[4], checksum[4];
    store_big_endian(length, (uint32_t)size);
    store_big_endian(checksum, (uint32_t)crc32(crc32(0, (const Bytef *)type, 4), data, (uInt)size));
    return append_bytes(file, length, 4, error) && append_bytes(file, type, 4, error) &&
           append_bytes(file, data, size, error) && append_bytes(file, checksum, 4, error);
}

static void make_big_endian(uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i += 2) {
        uint16_t value = 0;
        memcpy(&value, bytes + i, sizeof value);
        bytes[i] = (uint8_t)(value >> 8);
        bytes[i + 1] = (uint8_t)value;
    }
}

// The mean of two neighbours predicts a noisy pixel best. A band's first row has only the one to the left.
static void filter_row(const uint8_t *row, const uint8_t *above, size_t size, size_t pixel_bytes, uint8_t *to)
{
    *to++ = above ? PNG_FILTER_AVERAGE : PNG_FILTER_SUB;
    for (size_t i = 0; i < pixel_bytes; ++i)
        to[i] = (uint8_t)(row[i] - (above ? above[i] / 2 : 0));
    for (size_t i = pixel_bytes; i < size; ++i)
        to[i] = (uint8_t)(row[i] - (above ? (row[i - pixel_bytes] + above[i]) / 2 : row[i - pixel_bytes]));
}

// An IDAT chunk with the band's piece of the one stream.
static bool encode_png_band(const Raster *raster, void *samples, Band *band, Error *error)
{
    size_t stride = raster->row_bytes, size = band->rows * (stride + 1);
    uint8_t *row = samples, *filtered = allocate(size, 1, error);
    if (!filtered)
        return false;
    if (raster->sample_bytes == 2)
        make_big_endian(samples, band->rows * stride);
    for (uint32_t y = 0; y < band->rows; ++y, row += stride)
        filter_row(row, y ? row - stride : NULL, stride, (size_t)raster->channels * raster->sample_bytes,
                   filtered + y * (stride + 1));
    band->checksum = (uint32_t)adler32(1, filtered, (uInt)size);
    bool is_last = band->y + band->rows == raster->picture->height;
    Buffer piece = {0};
    bool done = (band->y > 0 || append_bytes(&piece, "\x78\x01", 2, error)) && // zlib's header
                append_deflated(&piece, filtered, size, is_last ? DEFLATE_LAST_PIECE : DEFLATE_PIECE, error) &&
                append_chunk(&band->encoded, "IDAT", piece.items, piece.count, error);
    free(piece.items);
    free(filtered);
    return done;
}

static bool append_header(const Raster *raster, Buffer *file, Error *error)
{
    uint8_t header[13] = {[8] = (uint8_t)(8 * raster->sample_bytes), raster->channels == 4 ? PNG_RGBA : PNG_RGB};
    store_big_endian(header, raster->picture->width);
    store_big_endian(header + 4, raster->picture->height);
    const uint8_t perceptual_intent = 0;
    return append_bytes(file, "\x89PNG\r\n\x1a\n", 8, error) &&
           append_chunk(file, "IHDR", header, sizeof header, error) &&
           append_chunk(file, "sRGB", &perceptual_intent, 1, error);
}

static bool append_end(const Raster *raster, const Bands *bands, Buffer *file, Error *error)
{
    uLong adler = 1;
    for (const Band *band = bands->items; band < bands->items + bands->count; ++band)
        adler = adler32_combine(adler, band->checksum, (z_off_t)(band->rows * (raster->row_bytes + 1)));
    uint8_t checksum[4];
    store_big_endian(checksum, (uint32_t)adler);
    return append_chunk(file, "IDAT", checksum, sizeof checksum, error) && append_chunk(file, "IEND", "", 0, error);
}

bool encode_png(const Raster *raster, Buffer *file, Error *error)
{
    Bands bands;
    bool done = encode_bands(raster, encode_png_band, &bands, error) && append_header(raster, file, error) &&
                join_bands(&bands, file, error) && append_end(raster, &bands, file, error);
    free_bands(&bands);
    return done;
}
