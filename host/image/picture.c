#include "image/picture.h"

#include "base/file.h"
#include "base/memory.h"
#include "image/exr.h"

#include <limits.h>
#include <stb_image_write.h>
#include <string.h>

bool is_picture_name(const char *path) { return has_extension(path, ".exr") || has_extension(path, ".png"); }

// Bit depths are a wish: a format that lacks the one asked for takes its default.
bool check_picture_path(const char *path, BitDepth depth, Error *error)
{
    if (!is_picture_name(path))
        return FAIL(error, STATUS_BAD_OPTION, "cannot tell the format of %s: its name must end in .exr or .png", path);
    if (depth == DEPTH_16 && has_extension(path, ".png"))
        return FAIL(error, STATUS_BAD_OPTION, "%s: PNG is written at 8 bits; use EXR for more", path);
    return check_writable(path, error);
}

static bool write_exr(const Picture *picture, const char *path, BitDepth depth, Error *error)
{
    ExrChannel channels[PICTURE_MAX_CHANNELS];
    bool is_half = depth == DEPTH_HALF || depth == DEPTH_16;
    for (uint32_t c = 0; c < picture->channel_count; ++c)
        channels[c] = (ExrChannel){picture->channels[c].name, picture->values + c, picture->channel_count,
                                   is_half && picture->channels[c].is_colour};
    ExrPicture exr = {(int)picture->full_width, (int)picture->full_height, (int)picture->x, (int)picture->y,
                      (int)picture->width,      (int)picture->height,      {{0}},           channels,
                      picture->channel_count};
    memcpy(exr.chromaticities, picture->space.xy, sizeof exr.chromaticities);
    char problem[EXR_PROBLEM_SIZE];
    Bytes file = {0};
    if (!exr_encode(&exr, &file.bytes, &file.size, problem))
        return FAIL(error, STATUS_OUTPUT, "cannot write %s: %s", path, problem);
    bool done = write_file(path, file.bytes, file.size, error);
    free(file.bytes);
    return done;
}

typedef struct {
    const char *path;
    Error *error;
    bool is_written;
} PngTarget;

// stb_image_write hands over a PNG in one piece.
static void store_png(void *context, void *bytes, int size)
{
    PngTarget *target = context;
    target->is_written = write_file(target->path, bytes, (size_t)size, target->error);
}

static uint8_t to_byte(double value) { return (uint8_t)lrint(255 * value); }

static uint8_t to_srgb_byte(double linear) { return to_byte(encode_value(clamp(linear, 0, 1), ENCODING_SRGB)); }

static bool write_png(const Picture *picture, const char *path, Error *error)
{
    size_t channels = picture->is_transparent ? 4 : 3, count = (size_t)picture->width * picture->height;
    if (count * (channels + 1) > INT_MAX / 2)
        return FAIL(error, STATUS_OUTPUT, "cannot write %s: the picture is too large for PNG; use EXR", path);
    uint8_t *bytes = ALLOCATE(uint8_t, count * channels, error);
    if (!bytes)
        return false;
    Transform to_srgb = colour_conversion(&picture->space, &SRGB, true);
#pragma omp parallel for
    for (size_t i = 0; i < count; ++i) {
        const float *pixel = picture->values + i * picture->channel_count;
        double alpha = clamp(pixel[3], 0, 1); // PNG's is straight
        Vec3 colour = vec_scale(transform_vector(&to_srgb, vec_load(pixel)), alpha > 0 ? 1 / alpha : 0);
        const uint8_t rgba[4] = {to_srgb_byte(colour.x), to_srgb_byte(colour.y), to_srgb_byte(colour.z),
                                 to_byte(alpha)};
        memcpy(bytes + i * channels, rgba, channels);
    }
    PngTarget target = {path, error, false};
    stbi_write_png_to_func(store_png, &target, (int)picture->width, (int)picture->height, (int)channels, bytes, 0);
    free(bytes);
    return target.is_written || FAIL(error, STATUS_NO_MEMORY, "out of memory while writing %s", path);
}

bool write_picture(const Picture *picture, const char *path, BitDepth depth, Error *error)
{
    if (!check_picture_path(path, depth, error))
        return false;
    return has_extension(path, ".exr") ? write_exr(picture, path, depth, error) : write_png(picture, path, error);
}
