#include "image/read.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/room.h"
#include "base/system.h"
#include "base/text.h"
#include "image/exr.h"
#include "image/jpeg_reader.h"
#include "image/vetting.h"

#include <ctype.h>
#include <float.h>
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

static bool refuse_exr(const char *problem, Error *error)
{
    return FAIL(error, tells_lack_of_memory(problem) ? STATUS_NO_MEMORY : STATUS_BAD_INPUT, "%s", problem);
}

static bool decode_exr(Bytes file, Image *image, Error *error)
{
    char problem[EXR_PROBLEM_SIZE];
    ExrFacts facts;
    if (!exr_decode(file.bytes, file.size, &facts, NULL, problem))
        return refuse_exr(problem, error);
    image->channels = facts.channels;
    image->texel_type = facts.is_half ? TEXEL_HALF : TEXEL_FLOAT;
    if (facts.has_chromaticities)
        memcpy(image->space.xy, facts.chromaticities, sizeof image->space.xy);
    if (!colour_space_is_valid(&image->space))
        return FAIL(error, STATUS_BAD_INPUT, "its chromaticities describe no colour space");
    return set_size(image, (double)facts.width, (double)facts.height, error) && allocate_texels(image, error) &&
           (exr_decode(file.bytes, file.size, &facts, image->texels, problem) || refuse_exr(problem, error));
}

static bool decode_pfm(Bytes file, Image *image, Error *error)
{
    const char *cursor = file.bytes + 2;
    double width = parse_number(cursor, &cursor), height = parse_number(cursor, &cursor),
           scale = parse_number(cursor, &cursor);
    image->channels = file.bytes[1] == 'F' ? 3 : 1;
    image->texel_type = TEXEL_FLOAT;
    if (!*cursor || (unsigned char)*cursor > ' ' || !(fabs(scale) > 0 && fabs(scale) <= FLT_MAX) ||
        width != floor(width) || height != floor(height))
        return FAIL(error, STATUS_BAD_INPUT, "its header needs a width, a height and a scale that is not 0%s",
                    explain_number(cursor, *cursor == ','));
    if (!set_size(image, width, height, error))
        return false;
    size_t row = (size_t)image->width * image->channels, size = row * image->height * 4;
    const char *end = file.bytes + file.size;
    if ((size_t)(end - cursor) <= size)
        return FAIL(error, STATUS_BAD_INPUT, "it is cut off");
    // Blanks before the line's end belong to the header, if the data does not need them.
    while (*cursor != '\n' && cursor[1] && strchr(" \t\r\n", cursor[1]) && (size_t)(end - cursor) > size + 1)
        ++cursor;
    const uint8_t *data = (const uint8_t *)cursor + 1;
    if (cursor + 1 + size + strspn(cursor + 1 + size, "\r\n") != end)
        return FAIL(error, STATUS_BAD_INPUT, "it holds more data than %u x %u pixels", image->width, image->height);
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

// A number of a PGM's or a PPM's header, or -1.
static double take_netpbm_number(const char **cursor)
{
    while (*(*cursor += strspn(*cursor, " \t\r\n")) == '#')
        *cursor += strcspn(*cursor, "\r\n");
    char *end = NULL;
    double number = **cursor >= '0' && **cursor <= '9' ? (double)strtoull(*cursor, &end, 10) : -1;
    *cursor = end ? end : *cursor;
    return number;
}

// stb_image ignores their largest value, and swaps the bytes of 16 bits.
static bool decode_netpbm(Bytes file, Image *image, Error *error)
{
    const char *cursor = file.bytes + 2;
    double width = take_netpbm_number(&cursor), height = take_netpbm_number(&cursor), top = take_netpbm_number(&cursor);
    if (top < 1 || top > UINT16_MAX || (unsigned char)*cursor > ' ')
        return FAIL(error, STATUS_BAD_INPUT, "its header needs a width, a height and a largest value up to 65535");
    image->channels = file.bytes[1] == '6' ? 3 : 1;
    image->texel_type = top == UINT8_MAX ? TEXEL_BYTE : TEXEL_SHORT;
    if (!set_size(image, width, height, error))
        return false;
    size_t count = (size_t)image->width * image->height * image->channels, each = top > UINT8_MAX ? 2 : 1;
    size_t left = file.size - (size_t)(cursor - file.bytes);
    if (left <= count * each)
        return FAIL(error, STATUS_BAD_INPUT, "it is cut off");
    const uint8_t *data =
        (const uint8_t *)cursor + (left > count * each + 1 && strncmp(cursor, "\r\n", 2) == 0 ? 2 : 1);
    if (!allocate_texels(image, error))
        return false;
    if (image->texel_type == TEXEL_BYTE)
        memcpy(image->texels, data, count);
    for (size_t i = 0; image->texel_type == TEXEL_SHORT && i < count; ++i, data += each)
        ((uint16_t *)image->texels)[i] =
            (uint16_t)lrint(least((each == 2 ? data[0] << 8 | data[1] : data[0]) / top, 1) * UINT16_MAX);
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
    if (strncmp(file.bytes, "P5", 2) == 0 || strncmp(file.bytes, "P6", 2) == 0)
        return decode_netpbm(file, image, error);
    if (strncmp(file.bytes, "\xff\xd8", 2) == 0 || strncmp(file.bytes, "\xff\xff", 2) == 0) // stb_image takes both
        return decode_jpeg(file, image, error);
    const stbi_uc *bytes = (const stbi_uc *)file.bytes;
    int size = (int)smaller(file.size, INT_MAX), width = 0, height = 0, channels = 0;
    // A decoder tells best what is wrong with a header of its own format.
    bool has_size = stbi_info_from_memory(bytes, size, &width, &height, &channels);
    height = height == INT_MIN ? 0 : abs(height); // a BMP's says which row is first
    const char *format = vet_image(file, has_size ? (double)width * height : 0, error);
    if (!format || (has_size && !set_size(image, width, height, error)))
        return false;
    const stbi_io_callbacks callbacks = {read_source, skip_source, source_has_ended};
    Source source = {.file = file, .is_hdr = stbi_is_hdr_from_memory(bytes, size)};
    bool is_deep = stbi_is_16_bit_from_memory(bytes, size);
    if (has_size && !check_room((size_t)width * (size_t)height * (size_t)channels << (source.is_hdr ? 2 : is_deep),
                                "its texels", error))
        return false;
    if (source.is_hdr) {
        image->texel_type = TEXEL_FLOAT;
        image->texels = stbi_loadf_from_callbacks(&callbacks, &source, &width, &height, &channels, 0);
    } else if (is_deep) {
        image->texel_type = TEXEL_SHORT;
        image->texels = stbi_load_16_from_callbacks(&callbacks, &source, &width, &height, &channels, 0);
    } else {
        image->texels = stbi_load_from_callbacks(&callbacks, &source, &width, &height, &channels, 0);
    }
    image->channels = (uint32_t)channels;
    if (source.ran_out)
        return FAIL(error, STATUS_BAD_INPUT, "it is cut off");
    if (image->texels)
        return set_size(image, width, height, error);
    const char *reason = stbi_failure_reason() ? stbi_failure_reason() : "";
    if (strcmp(reason, "outofmem") == 0)
        return refuse_block((double)image->width * image->height * channels, error);
    return FAIL(error, STATUS_BAD_INPUT, "this %s is damaged, too large, or of a kind that cannot be read (%s)", format,
                reason);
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
