#include "image/vetting.h"

#include <string.h>
#include <zlib.h>

typedef struct {
    const char *name, *magic;
    size_t offset;
    double densest; // texels a byte, at its best compression; 0 if it is not read
    bool (*check)(Bytes file, Error *error);
} Format;

static uint32_t big_endian_at(const unsigned char *bytes)
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

// A chunk is a length, a type, data and a checksum. One whose type starts in lower case does not matter.
static bool check_png(Bytes file, Error *error)
{
    for (size_t at = 8; at + 12 <= file.size;) {
        const unsigned char *chunk = (const unsigned char *)file.bytes + at;
        size_t length = big_endian_at(chunk);
        if (length > file.size - at - 12)
            break;
        if (!(chunk[4] & 32) && crc32_z(0, chunk + 4, 4 + length) != big_endian_at(chunk + 8 + length))
            return FAIL(error, STATUS_BAD_INPUT, "it is damaged: the checksum of its chunk at byte %zu is wrong", at);
        if (memcmp(chunk + 4, "IEND", 4) == 0)
            return true;
        at += 12 + length;
    }
    return FAIL(error, STATUS_BAD_INPUT, "it is cut off");
}

static const Format FORMATS[] = {
    {"PNG", "\x89PNG", 0, 8 * 1032, check_png},
    {"JPEG", "\xff\xd8", 0, 1024, NULL},
    {"HDR", "#?R", 0, 16, NULL},
    {"BMP", "BM", 0, 8, NULL},
    {"TIFF", "II*", 0, 0, NULL},
    {"TIFF", "MM", 0, 0, NULL},
    {"WebP", "WEBP", 8, 0, NULL},
    {"GIF", "GIF8", 0, 0, NULL},
    {"Photoshop", "8BPS", 0, 0, NULL},
    {"Softimage", "\x53\x80\xf6\x34", 0, 0, NULL},
    {"DDS", "DDS ", 0, 0, NULL},
    {"KTX", "\xabKTX", 0, 0, NULL},
    {"AVIF or HEIF", "ftyp", 4, 0, NULL},
    {"TGA", "", 0, 64, NULL}, // which has no mark
};

const char *vet_image(Bytes file, double texels, Error *error)
{
    const Format *format = FORMATS;
    while (format->offset > file.size ||
           strncmp(file.bytes + format->offset, format->magic, strlen(format->magic)) != 0)
        ++format;
    static const char pointer[] = "version https://git-lfs";
    if (strncmp(file.bytes, pointer, strlen(pointer)) == 0)
        set_error(error, STATUS_BAD_INPUT, "it is only a pointer of Git LFS: fetch the image with `git lfs pull`");
    else if (!*format->magic && texels == 0)
        set_error(error, STATUS_BAD_INPUT, "%s",
                  file.size ? "it is not a PNG, JPEG, TGA, HDR, EXR or PFM image" : "it is empty");
    else if (format->densest == 0)
        set_error(error, STATUS_BAD_INPUT, "%s files cannot be read: save it as PNG, JPEG or EXR", format->name);
    else if (texels > format->densest * (double)file.size)
        set_error(error, STATUS_BAD_INPUT, "it is cut off or damaged: it is too short for its %.0f pixels", texels);
    else if (!format->check || format->check(file, error))
        return format->name;
    return NULL;
}
