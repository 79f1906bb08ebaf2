#include "image/write.h"

#include "base/file.h"
#include "base/room.h"
#include "image/encoders.h"

#include <omp.h>
#include <string.h>

typedef struct {
    const char *name, *extensions[2], *depth_names;
    uint8_t sample_bytes[DEPTH_FLOAT + 1]; // of colour, at each depth that it has
    bool has_alpha;
    bool (*encode)(const Raster *raster, Buffer *file, Error *error); // NULL for EXR, which takes the whole picture
    uint32_t max_side;
} Format;

static const Format FORMATS[] = {
    {"EXR", {".exr"}, "half or float", {4, [DEPTH_16] = 2, [DEPTH_HALF] = 2, [DEPTH_FLOAT] = 4}, true, NULL, INT32_MAX},
    {"PNG", {".png"}, "8 or 16", {1, [DEPTH_8] = 1, [DEPTH_16] = 2}, true, encode_png, INT32_MAX},
    {"TIFF",
     {".tif", ".tiff"},
     "8, 16 or float",
     {1, [DEPTH_8] = 1, [DEPTH_16] = 2, [DEPTH_FLOAT] = 4},
     true,
     encode_tiff,
     INT32_MAX},
    {"JPEG", {".jpg", ".jpeg"}, "8", {1, [DEPTH_8] = 1}, false, encode_jpeg, JPEG_MAX_SIDE},
    {"HDR", {".hdr"}, "float", {4, [DEPTH_FLOAT] = 4}, false, encode_hdr, INT32_MAX},
    {"PFM", {".pfm"}, "float", {4, [DEPTH_FLOAT] = 4}, false, encode_pfm, INT32_MAX},
};

static const Format *find_format(const char *path, Error *error)
{
    for (const Format *format = FORMATS; format < FORMATS + COUNT_OF(FORMATS); ++format)
        for (size_t k = 0; k < COUNT_OF(format->extensions) && format->extensions[k]; ++k)
            if (has_extension(path, format->extensions[k]))
                return format;
    set_error(error, STATUS_BAD_OPTION,
              "cannot tell the format of %s: its name must end in .exr, .png, .tif, .jpg, .hdr or .pfm", path);
    return NULL;
}

static bool has_depth(const Format *format, BitDepth depth)
{
    return depth <= DEPTH_FLOAT && format->sample_bytes[depth];
}

static uint32_t sample_bytes(const Format *format, BitDepth depth)
{
    return format->sample_bytes[has_depth(format, depth) ? depth : DEPTH_DEFAULT];
}

bool is_picture_name(const char *path) { return find_format(path, &(Error){0}); }

bool is_for_display(const char *path, BitDepth depth)
{
    const Format *format = find_format(path, &(Error){0});
    return format && format->encode && sample_bytes(format, depth) < sizeof(float);
}

bool check_picture_path(const char *path, BitDepth depth, Error *error)
{
    if (depth > DEPTH_FLOAT)
        return FAIL(error, STATUS_BAD_OPTION, "the bit depth is not one of its enumeration");
    return find_format(path, error) && check_writable(path, error);
}

bool check_picture_size(const char *path, uint32_t width, uint32_t height, Error *error)
{
    const Format *format = find_format(path, error);
    return format &&
           (larger(width, height) <= format->max_side ||
            FAIL(error, STATUS_BAD_OPTION, "%s: %s holds at most %u pixels a side, and the picture is %u x %u", path,
                 format->name, format->max_side, width, height));
}

bool check_picture_depth(const char *const *paths, size_t count, BitDepth depth, Error *error)
{
    const Format *format = NULL;
    for (size_t i = 0; i < count; ++i) {
        format = find_format(paths[i], error);
        if (!format || has_depth(format, depth))
            return format;
    }
    return !format || FAIL(error, STATUS_BAD_OPTION, "%s: the bit depth of %s is %s%s", paths[count - 1], format->name,
                           format->depth_names, count > 1 ? ", and no other output has the one asked for" : "");
}

static bool encode_exr(const Picture *picture, bool is_half, Buffer *file, Error *error)
{
    ExrChannel channels[PICTURE_MAX_CHANNELS];
    for (uint32_t c = 0; c < picture->channel_count; ++c)
        channels[c] = (ExrChannel){picture->channels[c].name, picture->values + c, picture->channel_count,
                                   is_half && picture->channels[c].is_colour};
    ExrPicture exr = {.full_width = (int)picture->full_width,
                      .full_height = (int)picture->full_height,
                      .x = (int)picture->x,
                      .y = (int)picture->y,
                      .width = (int)picture->width,
                      .height = (int)picture->height,
                      .channels = channels,
                      .channel_count = picture->channel_count,
                      .attributes = picture->attributes.items,
                      .attribute_count = picture->attributes.count,
                      .threads = omp_get_max_threads()};
    memcpy(exr.chromaticities, picture->space.xy, sizeof exr.chromaticities);
    char *bytes = NULL, problem[EXR_PROBLEM_SIZE];
    if (!exr_encode(&exr, &bytes, &file->count, problem))
        return FAIL(error, tells_lack_of_memory(problem) ? STATUS_NO_MEMORY : STATUS_OUTPUT, "%s", problem);
    file->items = (uint8_t *)bytes;
    return true;
}

static bool encode(const Picture *picture, const Format *format, BitDepth depth, Buffer *file, Error *error)
{
    if (!format->encode)
        return encode_exr(picture, sample_bytes(format, depth) == 2, file, error);
    Raster raster;
    start_raster(picture, format->has_alpha && picture->is_transparent, sample_bytes(format, depth), &raster);
    return format->encode(&raster, file, error);
}

bool write_picture(const Picture *picture, const char *path, BitDepth depth, Error *error)
{
    const Format *format = find_format(path, error);
    if (!format || !check_picture_path(path, depth, error) ||
        !check_picture_size(path, picture->width, picture->height, error))
        return false;
    Buffer file = {0};
    Error cause = {0};
    bool done = encode(picture, format, depth, &file, &cause)
                    ? write_file(path, file.items, file.count, error)
                    : FAIL(error, cause.status, "cannot write %s: %s", path, cause.message);
    free(file.items);
    return done;
}
