// Reads the values in a PLY file's rows, text or binary. After a failure it stands at the end, and every value is 0.
#ifndef TESSERA_FORMATS_PLY_CURSOR_H
#define TESSERA_FORMATS_PLY_CURSOR_H

#include "formats/ply_layout.h"

#include <string.h>

typedef struct {
    const char *path, *file_start;
    uint32_t vertex_count;
    const PlyElement *element;
    size_t row;
    const char *at, *end;
    bool is_text, is_swapped, has_failed;
    Error *error;
} Cursor;

// Both return false. In text the message has the cursor's line.
bool refuse_row(Cursor *cursor, const char *format, ...) PRINTF_LIKE(2);
bool refuse_end(Cursor *cursor);

double read_word(Cursor *cursor);
void skip_words(Cursor *cursor, size_t count);

static inline double read_value(Cursor *cursor, PlyType type)
{
    if (cursor->is_text)
        return read_word(cursor);
    size_t size = type_size(type);
    if ((size_t)(cursor->end - cursor->at) < size)
        return refuse_end(cursor);
    const char *at = cursor->at;
    cursor->at += size;
    if (size == 1)
        return type == INT8 ? (int8_t)*at : (uint8_t)*at;
    if (size == 2) {
        uint16_t bits = 0;
        memcpy(&bits, at, sizeof bits);
        bits = cursor->is_swapped ? __builtin_bswap16(bits) : bits;
        return type == INT16 ? (int16_t)bits : bits;
    }
    if (size == 4) {
        union {
            uint32_t bits;
            float real;
        } value;
        memcpy(&value, at, sizeof value);
        value.bits = cursor->is_swapped ? __builtin_bswap32(value.bits) : value.bits;
        return type == FLOAT32 ? (double)value.real : type == INT32 ? (double)(int32_t)value.bits : (double)value.bits;
    }
    union {
        uint64_t bits;
        double real;
    } value;
    memcpy(&value, at, sizeof value);
    value.bits = cursor->is_swapped ? __builtin_bswap64(value.bits) : value.bits;
    return type == FLOAT64 ? value.real : type == INT64 ? (double)(int64_t)value.bits : (double)value.bits;
}

static inline void skip_values(Cursor *cursor, PlyType type, size_t count)
{
    if (cursor->is_text)
        skip_words(cursor, count);
    else if (count * type_size(type) <= (size_t)(cursor->end - cursor->at))
        cursor->at += count * type_size(type);
    else
        refuse_end(cursor);
}

// A property that is no list has one value.
static inline size_t read_length(Cursor *cursor, PlyProperty property)
{
    if (property.count_type == NO_TYPE)
        return 1;
    double length = read_value(cursor, property.count_type);
    if (length > (double)(cursor->end - cursor->at))
        return refuse_end(cursor);
    if (!(length >= 0) || length != (double)(int64_t)length)
        return refuse_row(cursor,
                          "%s %zu has a list of length %g: the file is damaged, or its header's counts are wrong",
                          cursor->element->name, cursor->row, length);
    return (size_t)length;
}

static inline uint32_t check_corner(Cursor *cursor, double vertex)
{
    uint32_t count = cursor->vertex_count;
    if (vertex >= 0 && vertex < count && vertex == (uint32_t)vertex)
        return (uint32_t)vertex;
    return refuse_row(cursor, "%s %zu uses vertex %.10g, but there are %u vertices, which count from 0",
                      cursor->element->name, cursor->row, vertex, count);
}

#endif
