#include "formats/hair_file.h"

#include "base/file.h"

#include <string.h>

enum { HEADER_SIZE = 128 };

// The arrays that a file can hold, in their order, which is also that of their bits in the header.
enum { SEGMENTS, POINTS, THICKNESSES, TRANSPARENCIES, COLOURS, ARRAY_KINDS };

typedef struct {
    const char *path;
    uint32_t strand_count, point_count, default_segments;
    float default_thickness;
    const unsigned char *arrays[ARRAY_KINDS]; // NULL if absent
    Error *error;
} HairFile;

static uint32_t word_at(const unsigned char *bytes, size_t index)
{
    bytes += 4 * index;
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static float float_at(const unsigned char *bytes, size_t index)
{
    uint32_t word = word_at(bytes, index);
    float value = 0;
    memcpy(&value, &word, sizeof value);
    return value;
}

static bool read_header(HairFile *file, const unsigned char *bytes, size_t size)
{
    if (size < 4 || memcmp(bytes, "HAIR", 4) != 0)
        return FAIL(file->error, STATUS_BAD_INPUT, "%s is not a hair file: it does not start with HAIR", file->path);
    if (size < HEADER_SIZE)
        return FAIL(file->error, STATUS_BAD_INPUT, "%s is cut short within its header", file->path);
    file->strand_count = word_at(bytes, 1);
    file->point_count = word_at(bytes, 2);
    file->default_segments = word_at(bytes, 4);
    file->default_thickness = float_at(bytes, 5);
    uint64_t points = file->point_count, end = HEADER_SIZE;
    const uint64_t sizes[ARRAY_KINDS] = {2 * (uint64_t)file->strand_count, 12 * points, 4 * points, 4 * points,
                                         12 * points};
    for (int kind = 0; kind < ARRAY_KINDS; ++kind) {
        bool is_present = word_at(bytes, 3) >> kind & 1;
        file->arrays[kind] = is_present && end <= size ? bytes + end : NULL;
        end += is_present ? sizes[kind] : 0;
    }
    if (end > size)
        return FAIL(file->error, STATUS_BAD_INPUT, "%s is cut short: its header promises %llu bytes, but it has %zu",
                    file->path, (unsigned long long)end, size);
    if (!file->arrays[POINTS])
        return FAIL(file->error, STATUS_BAD_INPUT, "%s has no array of points", file->path);
    if (file->point_count > MAX_STRAND_VERTICES || file->strand_count > file->point_count)
        return FAIL(file->error, STATUS_BAD_INPUT, "%s cannot have %u strands of %u points in all", file->path,
                    file->strand_count, file->point_count);
    return true;
}

static bool read_curves(const HairFile *file, Strands *strands)
{
    if (!RESERVE(strands->curves, file->strand_count, file->error))
        return false;
    const unsigned char *segments = file->arrays[SEGMENTS];
    uint64_t total = 0;
    for (size_t i = 0; i < file->strand_count; ++i) {
        uint64_t count =
            1 + (uint64_t)(segments ? segments[2 * i] | (uint32_t)segments[2 * i + 1] << 8 : file->default_segments);
        strands->curves.items[strands->curves.count++] = (Curve){(uint32_t)total, (uint32_t)count, 0, 0};
        total += count;
    }
    return total == file->point_count ||
           FAIL(file->error, STATUS_BAD_INPUT, "the strands of %s need %llu points, but it has %u", file->path,
                (unsigned long long)total, file->point_count);
}

static bool read_points(const HairFile *file, Strands *strands)
{
    if (!RESERVE(strands->vertices, file->point_count, file->error))
        return false;
    const unsigned char *points = file->arrays[POINTS], *thicknesses = file->arrays[THICKNESSES];
    for (size_t i = 0; i < file->point_count; ++i) {
        Float4 vertex = {float_at(points, 3 * i), float_at(points, 3 * i + 1), float_at(points, 3 * i + 2),
                         (thicknesses ? float_at(thicknesses, i) : file->default_thickness) / 2};
        if (!isfinite((double)vertex.x + vertex.y + vertex.z + vertex.w) || vertex.w < 0)
            return FAIL(file->error, STATUS_BAD_INPUT,
                        "point %zu of %s is not a finite number, or has a negative thickness", i, file->path);
        strands->vertices.items[strands->vertices.count++] = vertex;
    }
    return true;
}

bool read_hair_file(const char *path, Strands *strands, Error *error)
{
    Bytes contents = {0};
    HairFile file = {.path = path, .error = error};
    bool done = read_file(path, &contents, error) &&
                read_header(&file, (const unsigned char *)contents.bytes, contents.size) &&
                read_curves(&file, strands) && read_points(&file, strands);
    free(contents.bytes);
    return done;
}
