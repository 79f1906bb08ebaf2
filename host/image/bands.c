#include "image/bands.h"

#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

bool append_bytes(Buffer *buffer, const void *bytes, size_t size, Error *error)
{
    if (!RESERVE(*buffer, buffer->count + size, error))
        return false;
    if (size > 0)
        memcpy(buffer->items + buffer->count, bytes, size);
    buffer->count += size;
    return true;
}

static bool encode_band(const Raster *raster, BandEncoder *encode, Band *band, Error *error)
{
    uint8_t *samples = allocate(band->rows, raster->row_bytes, error);
    for (uint32_t row = 0; samples && row < band->rows; ++row)
        raster_row(raster, band->y + row, samples + row * raster->row_bytes);
    bool done = samples && encode(raster, samples, band, error);
    free(samples);
    return done;
}

bool encode_bands(const Raster *raster, BandEncoder *encode, Bands *bands, Error *error)
{
    size_t height = raster->picture->height, count = round_up(height, BAND_ROWS) / BAND_ROWS;
    *bands = (Bands){.items = ALLOCATE(Band, count, error)};
    if (!bands->items)
        return false;
    bands->count = count;
    bool done = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : done) if (count > 1)
    for (size_t i = 0; i < count; ++i) {
        Error cause = {0};
        bands->items[i] =
            (Band){.y = (uint32_t)i * BAND_ROWS, .rows = (uint32_t)smaller(BAND_ROWS, height - i * BAND_ROWS)};
        if (done && !encode_band(raster, encode, bands->items + i, &cause)) {
            forward_error(error, &cause, (Place){0});
            done = false;
        }
    }
    return done;
}

void free_bands(Bands *bands)
{
    for (size_t i = 0; i < bands->count; ++i)
        free(bands->items[i].encoded.items);
    free(bands->items);
    *bands = (Bands){0};
}

bool join_bands(const Bands *bands, Buffer *file, Error *error)
{
    for (size_t i = 0; i < bands->count; ++i)
        if (!append_bytes(file, bands->items[i].encoded.items, bands->items[i].encoded.count, error))
            return false;
    return true;
}

// In the differences between a render's pixels there are runs but few repeats, and a search for those takes most of
// zlib's time.
bool append_deflated(Buffer *buffer, const void *bytes, size_t size, DeflateKind kind, Error *error)
{
    enum { MEMORY_LEVEL = 8, FLUSH_BYTES = 16 };
    z_stream stream = {.next_in = bytes, .avail_in = (uInt)size};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kind == DEFLATE_ZLIB ? MAX_WBITS : -MAX_WBITS,
                     MEMORY_LEVEL, Z_RLE) != Z_OK)
        return FAIL(error, STATUS_NO_MEMORY, "out of memory while compressing");
    size_t room = deflateBound(&stream, size) + FLUSH_BYTES;
    bool done = RESERVE(*buffer, buffer->count + room, error);
    if (done) {
        stream.next_out = buffer->items + buffer->count;
        stream.avail_out = (uInt)room;
        int code = deflate(&stream, kind == DEFLATE_PIECE ? Z_SYNC_FLUSH : Z_FINISH);
        done = (code == (kind == DEFLATE_PIECE ? Z_OK : Z_STREAM_END) && stream.avail_out > 0) ||
               FAIL(error, STATUS_OUTPUT, "zlib failed with code %d", code);
        buffer->count += stream.total_out;
    }
    deflateEnd(&stream);
    return done;
}
