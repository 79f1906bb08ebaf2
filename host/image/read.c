#include "image/read.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "image/exr.h"

#include <ctype.h>
#include <limits.h>
#include <stb_image.h>
#include <string.h>

static bool set_size(Image *image, double width, double height, Error *error)
{
    if (!(width >= 1 && height >= 1 && width <= IMAGE_MAX_SIDE && height <= IMAGE_MAX_SIDE))
        return FAIL(error, STATUS_BAD_INPUT, "it is %.0f x %.0f, and a side must be 1 to %d", width, height,
                    IMAGE_MAX_SIDE);
    image->width = (uint32_t)width;
    image->height = (uint32_t)height;
    return true;
}

static bool decode_exr(Bytes file, Image *image, Error *error)
{
    char problem[EXR_PROBLEM_SIZE];
    ExrFacts facts;
    if (!exr_decode(file.bytes, file.size, &facts, NULL, problem))
        return FAIL(error, STATUS_BAD_INPUT, "%s", problem);
    image->channels = facts.channels;
    image->texel_type = facts.is_half ? TEXEL_HALF : TEXEL_FLOAT;
    if (facts.has_chromaticities)
        memcpy(image->space.xy, facts.chromaticities, sizeof image->space.xy);
    if (!colour_space_is_valid(&image->space))
        return FAIL(error, STATUS_BAD_INPUT, "its chromaticities describe no colour space");
    return set_size(image, (double)facts.width, (double)facts.height, error) && allocate_texels(image, error) &&
           (exr_decode(file.bytes, file.size, &facts, image->texels, problem) ||
            FAIL(error, STATUS_BAD_INPUT, "%s", problem));
}

static bool decode_pfm(Bytes file, Image *image, Error *error)
{
    const char *cursor = file.bytes + 2;
    double width = parse_number(cursor, &cursor), height = parse_number(cursor, &cursor),
           scale = parse_number(cursor, &cursor);
    image->channels = file.bytes[1] == 'F' ? 3 : 1;
    image->texel_type = TEXEL_FLOAT;
    if (!set_size(image, width, height, error))
        return false;
    size_t row = (size_t)image->width * image->channels, size = row * image->height * 4;
    size_t left = file.size - (size_t)(cursor - file.bytes);
    if (scale == 0 || left <= size)
        return FAIL(error, STATUS_BAD_INPUT, "it is cut off");
    const uint8_t *data = (const uint8_t *)cursor + (left > size + 1 && cursor[0] == '\r' && cursor[1] == '\n' ? 2 : 1);
    if (!allocate_texels(image, error))
        return false;
    for (size_t y = image->height; y-- > 0;) {
        for (size_t i = 0; i < row; ++i, data += 4) {
            uint32_t bits = 0;
            for (int k = 0; k < 4; ++k)
                bits = bits << 8 | data[scale < 0 ? 3 - k : k];
            float value = 0;
            memcpy(&value, &bits, sizeof value);
            ((float *)image->texels)[y * row + i] = value * (float)fabs(scale);
        }
    }
    return true;
}

// stb_image fills what a cut-off file lacks with zeros and says nothing, so this notes reads past the end.
typedef struct {
    Bytes file;
    size_t position;
    bool is_hdr, ran_out;
} Source;

static int read_source(void *user, char *data, int size)
{
    Source *source = user;
    size_t count = smaller((size_t)size, source->file.size - source->position);
    memcpy(data, source->file.bytes + source->position, count);
    source->position += count;
    // It refills a small buffer whether or not it needs all of it, but asks for larger runs exactly.
    source->ran_out |= count < (size_t)size && (count == 0 || size > 128);
    if (count > 0 || !source->is_hdr)
        return (int)count;
    *data = 1; // its HDR decoder would take zeros for empty runs, without end
    return 1;
}

static void skip_source(void *user, int count)
{
    Source *source = user;
    source->position = smaller(source->position + (size_t)count, source->file.size);
}

static int source_has_ended(void *user)
{
    const Source *source = user;
    return source->position == source->file.size;
}

static bool decode_common(Bytes file, Image *image, Error *error)
{
    const stbi_uc *bytes = (const stbi_uc *)file.bytes;
    int size = (int)smaller(file.size, INT_MAX), width = 0, height = 0, channels = 0;
    if (!stbi_info_from_memory(bytes, size, &width, &height, &channels))
        return FAIL(error, STATUS_BAD_INPUT, "it is not a PNG, JPEG, TGA, HDR, EXR or PFM image");
    if (!set_size(image, width, height, error))
        return false;
    const stbi_io_callbacks callbacks = {read_source, skip_source, source_has_ended};
    Source source = {.file = file, .is_hdr = stbi_is_hdr_from_memory(bytes, size)};
    if (source.is_hdr) {
        image->texel_type = TEXEL_FLOAT;
        image->texels = stbi_loadf_from_callbacks(&callbacks, &source, &width, &height, &channels, 0);
    } else if (stbi_is_16_bit_from_memory(bytes, size)) {
        image->texel_type = TEXEL_SHORT;
        image->texels = stbi_load_16_from_callbacks(&callbacks, &source, &width, &height, &channels, 0);
    } else {
        image->texels = stbi_load_from_callbacks(&callbacks, &source, &width, &height, &channels, 0);
    }
    image->channels = (uint32_t)channels;
    if (source.ran_out)
        return FAIL(error, STATUS_BAD_INPUT, "it is cut off");
    return image->texels || FAIL(error, STATUS_BAD_INPUT, "it is damaged (%s)", stbi_failure_reason());
}

static size_t repair_texels(Image *image)
{
    size_t count = (size_t)image->width * image->height * image->channels, repaired = 0;
    float *floats = image->texels;
    uint16_t *halves = image->texels;
    for (size_t i = 0; image->texel_type == TEXEL_FLOAT && i < count; ++i) {
        if (!isfinite(floats[i])) {
            floats[i] = floats[i] > 0 ? 65504 : 0;
            ++repaired;
        }
    }
    for (size_t i = 0; image->texel_type == TEXEL_HALF && i < count; ++i) {
        if ((halves[i] & 0x7c00) == 0x7c00) {
            halves[i] = halves[i] == 0x7c00 ? 0x7bff : 0;
            ++repaired;
        }
    }
    return repaired;
}

static void drop_opaque_alpha(Image *image)
{
    static const union {
        uint16_t half;
        float full;
        uint8_t bytes[4];
    } ones[] = {
        [TEXEL_BYTE] = {0xffff}, [TEXEL_SHORT] = {0xffff}, [TEXEL_HALF] = {0x3c00}, [TEXEL_FLOAT] = {.full = 1}};
    size_t count = (size_t)image->width * image->height, size = texel_bytes(image),
           kept = size - size / image->channels;
    uint8_t *texels = image->texels;
    if (image->channels % 2)
        return;
    for (size_t i = 0; i < count; ++i)
        if (memcmp(texels + i * size + kept, ones[image->texel_type].bytes, size - kept) != 0)
            return;
    for (size_t i = 0; i < count; ++i)
        memmove(texels + i * kept, texels + i * size, kept);
    --image->channels;
}

bool read_image(const char *path, float encoding, Image *image, size_t *repaired, Error *error)
{
    *image = (Image){.space = SRGB};
    Bytes file;
    if (!read_file(path, &file, error))
        return false;
    bool done = decode_image(path, file, encoding, image, repaired, error);
    free(file.bytes);
    return done;
}

bool decode_image(const char *name, Bytes file, float encoding, Image *image, size_t *repaired, Error *error)
{
    *image = (Image){.space = SRGB};
    bool is_exr = file.size >= 4 && memcmp(file.bytes, "\x76\x2f\x31\x01", 4) == 0;
    bool is_pfm = file.size >= 3 && file.bytes[0] == 'P' && tolower((unsigned char)file.bytes[1]) == 'f';
    Error cause = {0};
    bool done = (is_exr ? decode_exr : is_pfm ? decode_pfm : decode_common)(file, image, &cause);
    if (!done) {
        free(image->texels);
        image->texels = NULL;
        return FAIL(error, cause.status, "cannot read the image %s: %s", name, cause.message);
    }
    *repaired = repair_texels(image);
    drop_opaque_alpha(image);
    apply_encoding(image, encoding);
    return true;
}
