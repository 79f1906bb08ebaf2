// What a PLY file's header says of its data.
#ifndef TESSERA_FORMATS_PLY_LAYOUT_H
#define TESSERA_FORMATS_PLY_LAYOUT_H

#include "base/file.h"

typedef enum { INT8, UINT8, INT16, UINT16, INT32, UINT32, FLOAT32, INT64, UINT64, FLOAT64, NO_TYPE } PlyType;
// From CORNERS on they are lists.
typedef enum { X, Y, Z, NX, NY, NZ, U, V, RED, GREEN, BLUE, IGNORED, CORNERS, CORNER_UVS, STRIPS } PlyMeaning;

enum { PLY_MAX_PROPERTIES = 256, PLY_MAX_ELEMENTS = 32 };

typedef struct {
    PlyType type, count_type; // the second only for a list
    PlyMeaning meaning;
} PlyProperty;

typedef struct {
    char name[32];
    size_t count, property_count;
    PlyProperty properties[PLY_MAX_PROPERTIES];
    uint32_t meanings; // a bit each
    bool has_lists;
} PlyElement;

typedef struct {
    bool is_text, is_swapped; // the second if its byte order is not this machine's
    PlyElement elements[PLY_MAX_ELEMENTS];
    size_t element_count;
    const char *data;
} PlyLayout;

static inline size_t type_size(PlyType type)
{
    return type <= UINT8 ? 1 : type <= UINT16 ? 2 : type <= FLOAT32 ? 4 : 8;
}

static inline bool has_meanings(const PlyElement *element, PlyMeaning first, PlyMeaning last)
{
    uint32_t wanted = (2U << last) - (1U << first);
    return (element->meanings & wanted) == wanted;
}

// `layout` must be zeroed.
bool read_ply_header(const char *path, Bytes file, PlyLayout *layout, Error *error);

#endif
