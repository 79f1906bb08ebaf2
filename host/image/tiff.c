// TIFF through libtiff, which is handed strips that are already compressed: it would do them one by one.
#include "image/encoders.h"

#include <stdio.h>
#include <string.h>
#include <tiffio.h>

// The floating-point predictor: a row's most significant bytes come first, and then all bytes are differenced.
static void predict_floats(uint8_t *row, size_t size, size_t channels, uint8_t *planes)
{
    size_t count = size / 4;
    for (size_t i = 0; i < count; ++i) {
        uint32_t bits = 0;
        memcpy(&bits, row + 4 * i, sizeof bits);
        for (size_t k = 0; k < 4; ++k)
            planes[k * count + i] = (uint8_t)(bits >> (24 - 8 * k));
    }
    for (size_t i = 0; i < size; ++i)
        row[i] = (uint8_t)(planes[i] - (i < channels ? 0 : planes[i - channels]));
}

static void predict_integers(void *row, size_t size, size_t channels, size_t sample_bytes)
{
    uint8_t *bytes = row;
    uint16_t *words = row;
    for (size_t i = size / sample_bytes; i-- > channels;) {
        if (sample_bytes == 1)
            bytes[i] -= bytes[i - channels];
        else
            words[i] -= words[i - channels];
    }
}

static bool encode_strip(const Raster *raster, void *samples, Band *band, Error *error)
{
    uint8_t *row = samples, *planes = allocate(raster->row_bytes, 1, error);
    if (!planes)
        return false;
    for (uint32_t y = 0; y < band->rows; ++y, row += raster->row_bytes) {
        if (raster->sample_bytes == sizeof(float))
            predict_floats(row, raster->row_bytes, raster->channels, planes);
        else
            predict_integers(row, raster->row_bytes, raster->channels, raster->sample_bytes);
    }
    free(planes);
    return append_deflated(&band->encoded, samples, band->rows * raster->row_bytes, DEFLATE_ZLIB, error);
}

// A file in memory.
typedef struct {
    Buffer *file;
    size_t position;
    Error *error;
} Target;

static tmsize_t read_target(thandle_t handle, void *bytes, tmsize_t size)
{
    (void)handle, (void)bytes, (void)size;
    return 0;
}

static tmsize_t write_target(thandle_t handle, void *bytes, tmsize_t size)
{
    Target *target = handle;
    Buffer *file = target->file;
    size_t end = target->position + (size_t)size;
    if (!RESERVE(*file, end, target->error))
        return -1;
    if (target->position > file->count) // libtiff skips a byte to align a directory
        memset(file->items + file->count, 0, target->position - file->count);
    memcpy(file->items + target->position, bytes, (size_t)size);
    target->position = end;
    file->count = larger(file->count, end);
    return size;
}

static toff_t target_size(thandle_t handle) { return ((const Target *)handle)->file->count; }

static toff_t seek_target(thandle_t handle, toff_t offset, int whence)
{
    Target *target = handle;
    return target->position = offset + (whence == SEEK_END   ? target_size(handle)
                                        : whence == SEEK_CUR ? target->position
                                                             : 0);
}

static int close_target(thandle_t handle)
{
    (void)handle;
    return 0;
}

// Keeps libtiff from printing. `error` is NULL for warnings.
static int note_problem(TIFF *tiff, void *error, const char *module, const char *format, va_list arguments)
{
    (void)tiff, (void)module;
    char message[MESSAGE_SIZE];
    vsnprintf(message, sizeof message, format, arguments);
    if (error)
        set_error(error, STATUS_OUTPUT, "%s", message);
    return 1;
}

static TIFF *open_target(Target *target, const Bands *strips)
{
    uint64_t size = 1 << 20; // ample for the directory
    for (size_t i = 0; i < strips->count; ++i)
        size += strips->items[i].encoded.count;
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, note_problem, target->error);
    TIFFOpenOptionsSetWarningHandlerExtR(options, note_problem, NULL);
    TIFF *tiff = TIFFClientOpenExt("memory", size > UINT32_MAX ? "w8" : "w", target, read_target, write_target,
                                   seek_target, close_target, target_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    return tiff;
}

static bool set_tags(TIFF *tiff, const Raster *raster)
{
    bool is_float = raster->sample_bytes == sizeof(float);
    const uint32_t tags[][2] = {{TIFFTAG_IMAGEWIDTH, raster->picture->width},
                                {TIFFTAG_IMAGELENGTH, raster->picture->height},
                                {TIFFTAG_SAMPLESPERPIXEL, raster->channels},
                                {TIFFTAG_BITSPERSAMPLE, 8 * raster->sample_bytes},
                                {TIFFTAG_SAMPLEFORMAT, is_float ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT},
                                {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
                                {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
                                {TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT},
                                {TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH},
                                {TIFFTAG_ROWSPERSTRIP, BAND_ROWS},
                                {TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE},
                                {TIFFTAG_PREDICTOR, is_float ? PREDICTOR_FLOATINGPOINT : PREDICTOR_HORIZONTAL}};
    for (size_t k = 0; k < COUNT_OF(tags); ++k)
        if (!TIFFSetField(tiff, tags[k][0], tags[k][1]))
            return false;
    const uint16_t alpha = is_float ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNASSALPHA;
    // The format requires a resolution.
    return TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 72.0) && TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 72.0) &&
           (raster->channels == 3 || TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha));
}

static bool assemble(const Raster *raster, const Bands *strips, Buffer *file, Error *error)
{
    Target target = {file, 0, error};
    TIFF *tiff = open_target(&target, strips);
    bool done = tiff && set_tags(tiff, raster);
    for (uint32_t i = 0; done && i < strips->count; ++i)
        done = TIFFWriteRawStrip(tiff, i, strips->items[i].encoded.items, (tmsize_t)strips->items[i].encoded.count) > 0;
    done = done && TIFFFlush(tiff);
    if (tiff)
        TIFFClose(tiff);
    return done || FAIL(error, STATUS_OUTPUT, "libtiff failed");
}

bool encode_tiff(const Raster *raster, Buffer *file, Error *error)
{
    Bands strips;
    bool done = encode_bands(raster, encode_strip, &strips, error) && assemble(raster, &strips, file, error);
    free_bands(&strips);
    return done;
}
