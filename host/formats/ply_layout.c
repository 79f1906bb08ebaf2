#include "formats/ply_layout.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

enum { MAX_WORDS = 6, MAX_LINE = 256 };

typedef struct {
    PlyLayout *layout;
    char *words[MAX_WORDS];
    size_t word_count;
    bool has_format;
    Place place;
    Error *error;
} Header;

static bool is_same(const char *a, const char *b) { return strcmp(a, b) == 0; }

static PlyType parse_type(const char *word)
{
    static const char *const names[NO_TYPE][2] = {
        {"char", "int8"},   {"uchar", "uint8"},   {"short", "int16"}, {"ushort", "uint16"}, {"int", "int32"},
        {"uint", "uint32"}, {"float", "float32"}, {"int64", "int64"}, {"uint64", "uint64"}, {"double", "float64"}};
    PlyType type = INT8;
    while (type < NO_TYPE && !is_same(word, names[type][0]) && !is_same(word, names[type][1]))
        ++type;
    return type;
}

static PlyMeaning parse_meaning(const char *element, const char *word, bool is_list)
{
    static const struct {
        const char *element, *names[4];
    } meanings[] = {[X] = {"vertex", {"x"}},
                    [Y] = {"vertex", {"y"}},
                    [Z] = {"vertex", {"z"}},
                    [NX] = {"vertex", {"nx", "normal_x"}},
                    [NY] = {"vertex", {"ny", "normal_y"}},
                    [NZ] = {"vertex", {"nz", "normal_z"}},
                    [U] = {"vertex", {"u", "s", "texture_u", "texture_s"}},
                    [V] = {"vertex", {"v", "t", "texture_v", "texture_t"}},
                    [RED] = {"vertex", {"red", "diffuse_red"}},
                    [GREEN] = {"vertex", {"green", "diffuse_green"}},
                    [BLUE] = {"vertex", {"blue", "diffuse_blue"}},
                    [CORNERS] = {"face", {"vertex_indices", "vertex_index"}},
                    [CORNER_UVS] = {"face", {"texcoord"}},
                    [STRIPS] = {"tristrips", {"vertex_indices", "vertex_index"}}};
    for (PlyMeaning meaning = X; meaning < COUNT_OF(meanings); ++meaning)
        for (size_t k = 0; k < COUNT_OF(meanings->names) && meanings[meaning].names[k]; ++k)
            if (is_same(word, meanings[meaning].names[k]) && is_same(element, meanings[meaning].element) &&
                is_list == (meaning >= CORNERS))
                return meaning;
    return IGNORED;
}

static bool refuse_line(const Header *header, const char *wanted)
{
    return FAIL_AT(header->error, header->place, "this \"%.40s\" line is not valid in a PLY header: %s",
                   header->words[0], wanted);
}

static bool add_property(Header *header)
{
    PlyLayout *layout = header->layout;
    char **words = header->words;
    size_t count = header->word_count;
    bool is_list = count == 5 && is_same(words[1], "list");
    if (layout->element_count == 0 || (!is_list && count != 3))
        return refuse_line(header, "it needs a type and a name, after an element");
    PlyElement *element = layout->elements + layout->element_count - 1;
    PlyProperty property = {parse_type(words[count - 2]), is_list ? parse_type(words[2]) : NO_TYPE,
                            parse_meaning(element->name, words[count - 1], is_list)};
    if (property.type == NO_TYPE || (is_list && property.count_type == NO_TYPE))
        return refuse_line(header, "the types are char, uchar, short, ushort, int, uint, float and double");
    if (element->property_count == PLY_MAX_PROPERTIES)
        return FAIL_AT(header->error, header->place, "an element may have at most %d properties", PLY_MAX_PROPERTIES);
    if (has_meanings(element, property.meaning, property.meaning))
        property.meaning = IGNORED;
    element->meanings |= 1U << property.meaning;
    element->has_lists |= is_list;
    element->properties[element->property_count++] = property;
    return true;
}

static bool add_element(Header *header)
{
    PlyLayout *layout = header->layout;
    const char *count = header->word_count == 3 ? header->words[2] : "";
    if (!*count || count[strspn(count, "0123456789")])
        return refuse_line(header, "it needs a name and a count");
    if (layout->element_count == PLY_MAX_ELEMENTS)
        return FAIL_AT(header->error, header->place, "a PLY file may have at most %d elements", PLY_MAX_ELEMENTS);
    PlyElement *element = layout->elements + layout->element_count++;
    element->count = strtoull(count, NULL, 10);
    snprintf(element->name, sizeof element->name, "%s", header->words[1]);
    return true;
}

static bool set_format(Header *header)
{
    const char *name = header->word_count >= 2 ? header->words[1] : "";
    bool is_big_endian = is_same(name, "binary_big_endian");
    header->layout->is_text = is_same(name, "ascii");
    header->layout->is_swapped = is_big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    header->has_format = header->layout->is_text || is_big_endian || is_same(name, "binary_little_endian");
    return header->has_format || refuse_line(header, "it takes ascii, binary_little_endian or binary_big_endian");
}

static bool follow_line(Header *header)
{
    const char *word = header->words[0];
    return is_same(word, "format")    ? set_format(header)
           : is_same(word, "element") ? add_element(header)
           : is_same(word, "property")
               ? add_property(header)
               : is_same(word, "comment") || is_same(word, "obj_info") || is_same(word, "ply") ||
                     refuse_line(header, "one that says nothing must start with \"comment\"");
}

bool read_ply_header(const char *path, Bytes file, PlyLayout *layout, Error *error)
{
    const char *start = start_of_text(file, path, error);
    if (!start)
        return false;
    const char *cursor = start + strspn(start, " \t\r\n");
    if (strncmp(cursor, "ply", 3) != 0)
        return FAIL(error, STATUS_BAD_INPUT, "%s: it is not a PLY file: it does not start with \"ply\"", path);
    // The first line shows how lines end. Binary data may start with either byte.
    const char *first_end = cursor + strcspn(cursor, "\r\n");
    char line_end = first_end[0] == '\r' && first_end[1] != '\n' ? '\r' : '\n';
    Header header = {.layout = layout, .place = {path, 1 + (int)count_line_ends(start, cursor)}, .error = error};
    for (;; ++header.place.line) {
        const char *end = strchr(cursor, line_end);
        if (!end)
            return FAIL_AT(error, header.place, "its header is cut off, or binary data comes before \"end_header\"");
        char line[MAX_LINE], *rest = line;
        *(char *)mempcpy(line, cursor, smaller((size_t)(end - cursor), sizeof line - 1)) = '\0';
        layout->data = cursor = end + 1;
        header.word_count = 0;
        while (header.word_count < MAX_WORDS && (header.words[header.word_count] = strtok_r(rest, " \t\r\n", &rest)))
            ++header.word_count;
        if (header.word_count && is_same(header.words[0], "end_header"))
            return header.has_format || FAIL_AT(error, header.place, "its header names no format");
        if (header.word_count && !follow_line(&header))
            return false;
    }
}
