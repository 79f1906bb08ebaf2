// JPEG through stb_image_write. Each band is encoded as a file of its own, whose scan becomes a restart interval.
#include "image/encoders.h"

#include <stb_image_write.h>

enum { QUALITY = 95 }; // over 90, stb_image_write keeps colour at full resolution, in blocks of 8 x 8
enum {
    BLOCK = 8,
    MARKER_FRAME = 0xc0,
    MARKER_RESTART = 0xd0,
    MARKER_END = 0xd9,
    MARKER_SCAN = 0xda,
    MARKER_INTERVAL = 0xdd
};

_Static_assert(BAND_ROWS % BLOCK == 0 && (JPEG_MAX_SIDE / BLOCK + 1) * (BAND_ROWS / BLOCK) <= UINT16_MAX,
               "a band is a restart interval");

typedef struct {
    Buffer *buffer;
    Error *error;
    bool is_whole;
} Sink;

static void collect(void *context, void *bytes, int size)
{
    Sink *sink = context;
    sink->is_whole = sink->is_whole && append_bytes(sink->buffer, bytes, (size_t)size, sink->error);
}

static bool encode_jpeg_band(const Raster *raster, void *samples, Band *band, Error *error)
{
    Sink sink = {&band->encoded, error, true};
    if (!stbi_write_jpg_to_func(collect, &sink, (int)raster->picture->width, (int)band->rows, 3, samples, QUALITY))
        return FAIL(error, STATUS_OUTPUT, "stb_image_write failed");
    return sink.is_whole;
}

static size_t segment_size(const uint8_t *segment) { return 2 + (size_t)(segment[2] << 8 | segment[3]); }

// Where the segment with this marker starts.
static size_t find_segment(const uint8_t *file, uint8_t marker)
{
    size_t at = 2;
    while (file[at + 1] != marker)
        at += segment_size(file + at);
    return at;
}

// The first band's header, made to describe the whole picture.
static bool append_header(const Picture *picture, uint8_t *first, Buffer *file, Error *error)
{
    uint8_t *height = first + find_segment(first, MARKER_FRAME) + 5;
    height[0] = (uint8_t)(picture->height >> 8);
    height[1] = (uint8_t)picture->height;
    size_t scan = find_segment(first, MARKER_SCAN),
           blocks = round_up(picture->width, BLOCK) / BLOCK * (BAND_ROWS / BLOCK);
    const uint8_t interval[] = {0xff, MARKER_INTERVAL, 0, 4, (uint8_t)(blocks >> 8), (uint8_t)blocks};
    return append_bytes(file, first, scan, error) && append_bytes(file, interval, sizeof interval, error) &&
           append_bytes(file, first + scan, segment_size(first + scan), error);
}

bool encode_jpeg(const Raster *raster, Buffer *file, Error *error)
{
    Bands bands;
    bool done = encode_bands(raster, encode_jpeg_band, &bands, error) &&
                append_header(raster->picture, bands.items[0].encoded.items, file, error);
    for (size_t i = 0; done && i < bands.count; ++i) {
        Buffer *band = &bands.items[i].encoded;
        size_t scan = find_segment(band->items, MARKER_SCAN), start = scan + segment_size(band->items + scan);
        band->items[band->count - 1] = i + 1 < bands.count ? (uint8_t)(MARKER_RESTART + i % 8) : MARKER_END;
        done = append_bytes(file, band->items + start, band->count - start, error);
    }
    free_bands(&bands);
    return done;
}
