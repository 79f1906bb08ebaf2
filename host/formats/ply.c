#include "formats/ply.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"

#include <stdio.h>
#include <string.h>

typedef enum { INT8, UINT8, INT16, UINT16, INT32, UINT32, FLOAT32, FLOAT64, NO_TYPE } Type;
typedef enum { X, Y, Z, NX, NY, NZ, U, V, RED, GREEN, BLUE, CORNERS, IGNORED } Meaning;

enum { MAX_WORDS = 6, MAX_PROPERTIES = 256, MAX_ELEMENTS = 32 };

static const size_t TYPE_SIZES[] = {1, 1, 2, 2, 4, 4, 4, 8};

typedef struct {
    Type type, count_type; // the second only for a list
    Meaning meaning;
} Property;

typedef struct {
    bool is_vertex, is_face;
    size_t count, property_count;
    Property properties[MAX_PROPERTIES];
    uint32_t meanings; // a bit each
} Element;

typedef struct {
    const char *path;
    char *cursor, *end;
    bool is_text, is_big_endian, has_format, ran_out, wants_colours;
    Element elements[MAX_ELEMENTS];
    size_t element_count;
    ARRAY(uint32_t) polygons; // each a count and its corners
    size_t triangle_count;
    Error *error;
} Reader;

#define REFUSE(reader, format, ...) FAIL((reader)->error, STATUS_BAD_INPUT, "%s: " format, (reader)->path, __VA_ARGS__)

static Type parse_type(const char *word)
{
    static const char *const names[][2] = {{"char", "int8"},     {"uchar", "uint8"},   {"short", "int16"},
                                           {"ushort", "uint16"}, {"int", "int32"},     {"uint", "uint32"},
                                           {"float", "float32"}, {"double", "float64"}};
    Type type = INT8;
    while (type < NO_TYPE && strcmp(word, names[type][0]) != 0 && strcmp(word, names[type][1]) != 0)
        ++type;
    return type;
}

static Meaning parse_meaning(const char *word)
{
    static const struct {
        const char *name;
        Meaning meaning;
    } names[] = {{"x", X},
                 {"y", Y},
                 {"z", Z},
                 {"nx", NX},
                 {"ny", NY},
                 {"nz", NZ},
                 {"u", U},
                 {"v", V},
                 {"s", U},
                 {"t", V},
                 {"texture_u", U},
                 {"texture_v", V},
                 {"texture_s", U},
                 {"texture_t", V},
                 {"red", RED},
                 {"green", GREEN},
                 {"blue", BLUE},
                 {"vertex_indices", CORNERS},
                 {"vertex_index", CORNERS}};
    for (size_t i = 0; i < COUNT_OF(names); ++i)
        if (strcmp(word, names[i].name) == 0)
            return names[i].meaning;
    return IGNORED;
}

static bool add_property(Reader *reader, char **words, size_t count)
{
    bool is_list = count == 5 && strcmp(words[1], "list") == 0;
    if (reader->element_count == 0 || (!is_list && count != 3))
        return false;
    Element *element = reader->elements + reader->element_count - 1;
    Property property = {parse_type(words[count - 2]), is_list ? parse_type(words[2]) : NO_TYPE,
                         parse_meaning(words[count - 1])};
    if (property.type == NO_TYPE || (is_list && property.count_type == NO_TYPE) ||
        element->property_count == MAX_PROPERTIES)
        return false;
    if (is_list ? !element->is_face || property.meaning != CORNERS : !element->is_vertex || property.meaning == CORNERS)
        property.meaning = IGNORED;
    element->meanings |= 1U << property.meaning;
    element->properties[element->property_count++] = property;
    return true;
}

// Returns whether the line makes sense.
static bool read_header_line(Reader *reader, char **words, size_t count)
{
    if (strcmp(words[0], "format") == 0 && count >= 2) {
        reader->is_text = strcmp(words[1], "ascii") == 0;
        reader->is_big_endian = strcmp(words[1], "binary_big_endian") == 0;
        return reader->has_format =
                   reader->is_text || reader->is_big_endian || strcmp(words[1], "binary_little_endian") == 0;
    }
    if (strcmp(words[0], "element") == 0 && count == 3 && reader->element_count < MAX_ELEMENTS) {
        char *end = NULL;
        reader->elements[reader->element_count++] = (Element){.is_vertex = strcmp(words[1], "vertex") == 0,
                                                              .is_face = strcmp(words[1], "face") == 0,
                                                              .count = strtoull(words[2], &end, 10)};
        return *end == '\0' && words[2][0] != '-';
    }
    if (strcmp(words[0], "property") == 0)
        return add_property(reader, words, count);
    return strcmp(words[0], "comment") == 0 || strcmp(words[0], "obj_info") == 0 || strcmp(words[0], "ply") == 0;
}

static bool read_header(Reader *reader)
{
    reader->cursor += strncmp(reader->cursor, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    reader->cursor += strspn(reader->cursor, " \t\r\n");
    if (strncmp(reader->cursor, "ply", 3) != 0)
        return REFUSE(reader, "%s", "it is not a PLY file: it does not start with \"ply\"");
    // The first line shows how lines end. Binary data may start with either byte.
    const char *first_end = reader->cursor + strcspn(reader->cursor, "\r\n");
    char line_end = first_end[0] == '\r' && first_end[1] != '\n' ? '\r' : '\n';
    for (int line = 1;; ++line) {
        char *end = strchr(reader->cursor, line_end), *words[MAX_WORDS], *rest = reader->cursor;
        if (!end)
            return REFUSE(reader, "%s", "its header is cut off before \"end_header\"");
        *end = '\0';
        reader->cursor = end + 1;
        size_t count = 0;
        while (count < MAX_WORDS && (words[count] = strtok_r(rest, " \t\r", &rest)))
            ++count;
        if (count && strcmp(words[0], "end_header") == 0)
            return reader->has_format || REFUSE(reader, "%s", "its header names no format");
        if (count && !read_header_line(reader, words, count))
            return FAIL_AT(reader->error, ((Place){reader->path, line}),
                           "this \"%.40s\" line is not valid in a PLY header", words[0]);
    }
}

static inline double read_value(Reader *reader, Type type)
{
    if (reader->is_text) {
        const char *end = NULL;
        double value = parse_number(reader->cursor, &end);
        reader->ran_out |= end == reader->cursor;
        reader->cursor += end - reader->cursor;
        return value;
    }
    size_t size = TYPE_SIZES[type];
    if ((size_t)(reader->end - reader->cursor) < size) {
        reader->ran_out = true;
        return 0;
    }
    union {
        uint8_t bytes[8];
        uint16_t half_word;
        uint32_t word;
        float single;
        double real;
    } value = {{0}};
    bool is_reversed = reader->is_big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    if (size == 4 && !is_reversed)
        memcpy(value.bytes, reader->cursor, 4);
    else
        for (size_t k = 0; k < size; ++k)
            value.bytes[k] = (uint8_t)reader->cursor[is_reversed ? size - 1 - k : k];
    reader->cursor += size;
    switch (type) {
    case INT8: return (int8_t)value.bytes[0];
    case UINT8: return value.bytes[0];
    case INT16: return (int16_t)value.half_word;
    case UINT16: return value.half_word;
    case INT32: return (int32_t)value.word;
    case UINT32: return value.word;
    case FLOAT32: return value.single;
    default: return value.real;
    }
}

static bool read_list(Reader *reader, Property property, size_t row, uint32_t vertex_count)
{
    double length = read_value(reader, property.count_type);
    reader->ran_out |= !(length >= 0 && length <= (double)(reader->end - reader->cursor));
    size_t count = reader->ran_out ? 0 : (size_t)length;
    bool is_kept = property.meaning == CORNERS && count >= 3;
    if (is_kept) {
        if (!RESERVE(reader->polygons, reader->polygons.count + count + 1, reader->error))
            return false;
        reader->polygons.items[reader->polygons.count++] = (uint32_t)count;
        reader->triangle_count += count - 2;
    }
    for (size_t k = 0; k < count && !reader->ran_out; ++k) {
        double vertex = read_value(reader, property.type);
        if (is_kept && !(vertex >= 0 && vertex < vertex_count) && !reader->ran_out)
            return REFUSE(reader, "face %zu uses vertex %.0f, but there are %u vertices", row, vertex, vertex_count);
        if (is_kept)
            reader->polygons.items[reader->polygons.count++] = (uint32_t)vertex;
    }
    return true;
}

static bool store_vertex(Reader *reader, Mesh *mesh, size_t row, const float values[IGNORED + 1])
{
    if (!isfinite(values[X]) || !isfinite(values[Y]) || !isfinite(values[Z]))
        return REFUSE(reader, "the position of vertex %zu is not a finite number", row);
    memcpy(mesh->positions + 3 * row, values + X, 3 * sizeof *values);
    // Exporters write these as NaN where a face has no area.
    if (mesh->normals && isfinite(values[NX] + values[NY] + values[NZ]))
        memcpy(mesh->normals + 3 * row, values + NX, 3 * sizeof *values);
    if (mesh->uvs && isfinite(values[U] + values[V]))
        memcpy(mesh->uvs + 2 * row, values + U, 2 * sizeof *values);
    if (mesh->sets[VERTEX_COLOURS])
        memcpy(mesh->sets[VERTEX_COLOURS] + 4 * row, values + RED, 3 * sizeof *values);
    return true;
}

static bool read_element(Reader *reader, const Element *element, Mesh *mesh)
{
    for (size_t row = 0; row < element->count && element->property_count; ++row) {
        float values[IGNORED + 1] = {0};
        for (size_t p = 0; p < element->property_count; ++p) {
            Property property = element->properties[p];
            if (property.count_type == NO_TYPE)
                values[property.meaning] = (float)read_value(reader, property.type);
            else if (!read_list(reader, property, row, mesh->vertex_count))
                return false;
            if (property.meaning >= RED && property.meaning <= BLUE && property.type < FLOAT32)
                values[property.meaning] /= TYPE_SIZES[property.type] == 2 ? 65535 : 255;
        }
        if (reader->ran_out)
            return REFUSE(reader, "it is cut off or damaged at %s %zu of %zu",
                          element->is_vertex ? "vertex"
                          : element->is_face ? "face"
                                             : "item",
                          row, element->count);
        if (element->is_vertex && !store_vertex(reader, mesh, row, values))
            return false;
    }
    return true;
}

static bool has_all(const Element *element, Meaning first, Meaning last)
{
    uint32_t wanted = (2U << last) - (1U << first);
    return (element->meanings & wanted) == wanted;
}

static bool allocate_vertices(Reader *reader, Mesh *mesh)
{
    const Element *vertices = NULL;
    size_t vertex_lists = 0;
    bool has_faces = false;
    for (const Element *element = reader->elements; element < reader->elements + reader->element_count; ++element) {
        vertices = element->is_vertex ? element : vertices;
        vertex_lists += element->is_vertex;
        has_faces |= has_all(element, CORNERS, CORNERS);
    }
    if (vertex_lists != 1 || !has_all(vertices, X, Z) || !has_faces)
        return REFUSE(reader, "%s",
                      "it needs one vertex element with x, y and z, and a face element with vertex_indices");
    size_t count = vertices->count;
    if (count > (size_t)(reader->end - reader->cursor) / 3 || count > MAX_MESH_ELEMENTS)
        return REFUSE(reader, "it is cut off: it is too short for its %zu vertices", count);
    mesh->vertex_count = (uint32_t)count;
    mesh->positions = ALLOCATE(float, 3 * count, reader->error);
    mesh->normals = has_all(vertices, NX, NZ) ? ALLOCATE(float, 3 * count, reader->error) : NULL;
    mesh->uvs = has_all(vertices, U, V) ? ALLOCATE(float, 2 * count, reader->error) : NULL;
    if (reader->wants_colours && has_all(vertices, RED, BLUE))
        mesh->sets[VERTEX_COLOURS] = ALLOCATE(float, 4 * count, reader->error);
    return reader->error->status == STATUS_OK;
}

static bool read_mesh(Reader *reader, Mesh *mesh)
{
    if (!read_header(reader) || !allocate_vertices(reader, mesh))
        return false;
    for (size_t i = 0; i < reader->element_count; ++i)
        if (!read_element(reader, reader->elements + i, mesh))
            return false;
    if (reader->is_text && reader->cursor[strspn(reader->cursor, " \t\r\n\x1a")] != '\0')
        return REFUSE(reader, "%s", "it holds more data than its header counts");
    if (reader->triangle_count > MAX_MESH_ELEMENTS)
        return REFUSE(reader, "it has more than %d triangles", MAX_MESH_ELEMENTS);
    mesh->indices = ALLOCATE(uint32_t, 3 * reader->triangle_count, reader->error);
    for (size_t at = 0; mesh->indices && at < reader->polygons.count; at += reader->polygons.items[at] + 1) {
        uint32_t count = reader->polygons.items[at];
        triangulate(mesh, reader->polygons.items + at + 1, count, mesh->indices + 3 * (size_t)mesh->face_count);
        mesh->face_count += count - 2;
        mesh->has_paired_faces &= count == 4;
    }
    return mesh->indices != NULL;
}

static bool read_ply_file(const char *path, bool wants_colours, Mesh *mesh, Error *error)
{
    *mesh = (Mesh){.face_size = 3, .has_paired_faces = true};
    Bytes file;
    if (!read_file(path, &file, error))
        return false;
    Reader reader = {.path = path,
                     .cursor = file.bytes,
                     .end = file.bytes + file.size,
                     .wants_colours = wants_colours,
                     .error = error};
    bool done = read_mesh(&reader, mesh);
    free(reader.polygons.items);
    free(file.bytes);
    if (!done)
        free_mesh(mesh);
    return done;
}

bool read_ply(const char *path, Mesh *mesh, Error *error) { return read_ply_file(path, false, mesh, error); }

bool read_coloured_ply(const char *path, Mesh *mesh, float **colours, Error *error)
{
    bool done = read_ply_file(path, true, mesh, error);
    *colours = mesh->sets[VERTEX_COLOURS];
    mesh->sets[VERTEX_COLOURS] = NULL;
    return done;
}
