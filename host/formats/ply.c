// A survey of the rows checks their counts and cuts them into blocks. Those are then decoded on all cores.
#include "formats/ply.h"

#include "base/memory.h"
#include "formats/ply_cursor.h"

#include <string.h>

enum { BLOCK_ROWS = 1 << 14, TRIANGLE_BYTES = 1 + 3 * sizeof(uint32_t) };

typedef struct {
    const PlyElement *element;
    const char *start;
    size_t first_row, end_row, first_triangle, first_corner;
    size_t longest_list;
    bool is_plain; // nothing but triangles, each a byte and three indices as the mesh holds them
} Block;

typedef struct {
    const char *path;
    Bytes file;
    PlyLayout layout;
    ARRAY(Block) blocks;
    size_t triangle_count, corner_count;
    bool has_only_quads;
    Mesh *mesh;
    Mesh corners; // takes the mesh's place if the faces hold the uvs: it has a vertex for each corner
    bool wants_colours;
    float *colours, *corner_colours;
} Reader;

static Cursor start_cursor(const Reader *reader, const PlyElement *element, const char *at, Error *error)
{
    return (Cursor){.path = reader->path,
                    .file_start = reader->file.bytes,
                    .vertex_count = reader->mesh->vertex_count,
                    .element = element,
                    .at = at,
                    .end = reader->file.bytes + reader->file.size,
                    .is_text = reader->layout.is_text,
                    .is_swapped = reader->layout.is_swapped,
                    .error = error};
}

// An index of -1 starts the next strip. Returns the count of triangles, and writes them unless `to` is NULL.
static size_t read_strips(Cursor *cursor, PlyType type, size_t length, uint32_t *to)
{
    uint32_t before[2] = {0};
    size_t count = 0;
    for (size_t k = 0, run = 0; k < length && !cursor->has_failed; ++k) {
        double index = read_value(cursor, type);
        if (index == -1 || index == UINT32_MAX) {
            run = 0;
            continue;
        }
        uint32_t vertex = check_corner(cursor, index);
        if (run >= 2 && to)
            memcpy(to + 3 * count, (uint32_t[]){before[0], before[1], vertex}, sizeof(uint32_t[3]));
        count += run >= 2;
        before[run++ % 2] = vertex;
    }
    return count;
}

static void survey_row(Reader *reader, Cursor *cursor, Block *block)
{
    for (size_t p = 0; p < cursor->element->property_count; ++p) {
        PlyProperty property = cursor->element->properties[p];
        size_t length = read_length(cursor, property);
        if (property.meaning == STRIPS) {
            reader->triangle_count += read_strips(cursor, property.type, length, NULL);
            reader->has_only_quads = false;
            continue;
        }
        skip_values(cursor, property.type, length);
        if (property.meaning == CORNERS && length >= 3) {
            reader->triangle_count += length - 2;
            reader->corner_count += length;
            reader->has_only_quads &= length == 4;
            block->longest_list = larger(block->longest_list, length);
        }
    }
}

static bool has_plain_triangles(const Cursor *cursor, size_t rows)
{
    const PlyProperty *only = cursor->element->properties;
    bool is_plain = !cursor->is_text && !cursor->is_swapped && cursor->element->property_count == 1 &&
                    only->meaning == CORNERS && only->count_type <= UINT8 &&
                    (only->type == INT32 || only->type == UINT32) &&
                    rows * TRIANGLE_BYTES <= (size_t)(cursor->end - cursor->at);
    for (size_t row = 0; is_plain && row < rows; ++row)
        is_plain = cursor->at[row * TRIANGLE_BYTES] == 3;
    return is_plain;
}

static void survey_block(Reader *reader, Cursor *cursor, Block *block)
{
    const PlyElement *element = cursor->element;
    size_t rows = block->end_row - block->first_row, size = 0;
    for (size_t p = 0; p < element->property_count; ++p)
        size += rows * type_size(element->properties[p].type);
    block->is_plain = has_plain_triangles(cursor, rows);
    if (block->is_plain) {
        cursor->at += rows * TRIANGLE_BYTES;
        reader->triangle_count += rows;
        reader->corner_count += 3 * rows;
        reader->has_only_quads = false;
    } else if (!cursor->is_text && !element->has_lists && size <= (size_t)(cursor->end - cursor->at)) {
        cursor->at += size;
    } else {
        for (cursor->row = block->first_row; cursor->row < block->end_row && !cursor->has_failed; ++cursor->row)
            survey_row(reader, cursor, block);
    }
}

// Some programs end a binary file with a line end, or fill it up with zeros.
static bool check_ending(Cursor *cursor)
{
    while (cursor->at < cursor->end && (unsigned char)*cursor->at <= ' ' &&
           (cursor->is_text || strchr(" \r\n\x1a", *cursor->at)))
        ++cursor->at;
    return cursor->at == cursor->end || refuse_row(cursor, "it holds more data than its header counts");
}

static bool survey(Reader *reader, Error *error)
{
    const PlyLayout *layout = &reader->layout;
    Cursor cursor = start_cursor(reader, layout->elements, layout->data, error);
    for (; cursor.element < layout->elements + layout->element_count; ++cursor.element) {
        for (size_t row = 0; row < cursor.element->count && cursor.element->property_count; row += BLOCK_ROWS) {
            Block block = {.element = cursor.element,
                           .start = cursor.at,
                           .first_row = row,
                           .end_row = smaller(row + BLOCK_ROWS, cursor.element->count),
                           .first_triangle = reader->triangle_count,
                           .first_corner = reader->corner_count};
            survey_block(reader, &cursor, &block);
            if (cursor.has_failed || !APPEND(reader->blocks, block, error))
                return false;
        }
    }
    return check_ending(&cursor);
}

static double full_colour(PlyType type)
{
    return type == FLOAT32 || type == FLOAT64 ? 1 : type_size(type) == 2 ? UINT16_MAX : UINT8_MAX;
}

static void read_vertex(const Reader *reader, Cursor *cursor)
{
    Mesh *mesh = reader->mesh;
    float values[IGNORED + 1] = {0};
    for (size_t p = 0; p < cursor->element->property_count; ++p) {
        PlyProperty property = cursor->element->properties[p];
        if (property.meaning == IGNORED)
            skip_values(cursor, property.type, read_length(cursor, property));
        else
            values[property.meaning] = (float)read_value(cursor, property.type);
        if (reader->colours && property.meaning >= RED && property.meaning <= BLUE)
            reader->colours[4 * cursor->row + property.meaning - RED] =
                (float)clamp(values[property.meaning] / full_colour(property.type), 0, 1);
    }
    if (!isfinite(values[X]) || !isfinite(values[Y]) || !isfinite(values[Z]))
        refuse_row(cursor, "the position of vertex %zu is not a finite number", cursor->row);
    for (size_t k = 0; k < 3; ++k)
        mesh->positions[3 * cursor->row + k] = values[X + k];
    // Exporters write these as NaN where a face has no area.
    for (size_t k = 0; mesh->normals && k < 3 && isfinite(values[NX] + values[NY] + values[NZ]); ++k)
        mesh->normals[3 * cursor->row + k] = values[NX + k];
    for (size_t k = 0; mesh->uvs && k < 2 && isfinite(values[U] + values[V]); ++k)
        mesh->uvs[2 * cursor->row + k] = values[U + k];
}

// Gives a polygon vertices of its own. `uvs` stands at its list of them.
static void split_corners(const Reader *reader, Cursor *uvs, PlyProperty property, uint32_t *polygon, size_t count,
                          size_t first)
{
    const Mesh *from = reader->mesh, *to = &reader->corners;
    size_t length = read_length(uvs, property);
    if (length && length != 2 * count)
        refuse_row(uvs, "face %zu has %zu corners, but its texcoord has %zu numbers", uvs->row, count, length);
    for (size_t k = 0; k < length && !uvs->has_failed; ++k) {
        float value = (float)read_value(uvs, property.type);
        to->uvs[2 * first + k] = isfinite(value) ? value : 0;
    }
    for (size_t k = 0; k < count; ++k) {
        memcpy(to->positions + 3 * (first + k), from->positions + 3 * (size_t)polygon[k], sizeof(float[3]));
        if (to->normals)
            memcpy(to->normals + 3 * (first + k), from->normals + 3 * (size_t)polygon[k], sizeof(float[3]));
        if (reader->colours)
            memcpy(reader->corner_colours + 4 * (first + k), reader->colours + 4 * (size_t)polygon[k],
                   sizeof(float[4]));
        polygon[k] = (uint32_t)(first + k);
    }
}

// Moves the block's first triangle and first corner on.
static void read_face(const Reader *reader, Cursor *cursor, Block *block, uint32_t *polygon)
{
    uint32_t *triangles = reader->mesh->indices + 3 * block->first_triangle;
    const char *uvs = NULL;
    PlyProperty uv_property = {0};
    size_t count = 0;
    for (size_t p = 0; p < cursor->element->property_count; ++p) {
        PlyProperty property = cursor->element->properties[p];
        if (property.meaning == CORNER_UVS) {
            uvs = cursor->at;
            uv_property = property;
        }
        size_t length = read_length(cursor, property);
        if (property.meaning == STRIPS)
            block->first_triangle += read_strips(cursor, property.type, length, triangles);
        else if (property.meaning != CORNERS || length < 3)
            skip_values(cursor, property.type, length);
        else
            for (; count < length; ++count)
                polygon[count] = check_corner(cursor, read_value(cursor, property.type));
    }
    if (count > 4 && !cursor->has_failed && !can_triangulate(reader->mesh, polygon, count))
        refuse_row(cursor, "face %zu is concave, and its %zu corners are too many for that: divide it", cursor->row,
                   count);
    if (!count || cursor->has_failed)
        return;
    if (reader->corners.uvs) {
        Cursor own = *cursor;
        own.at = uvs;
        split_corners(reader, &own, uv_property, polygon, count, block->first_corner);
        cursor->has_failed = own.has_failed;
    }
    triangulate(reader->corners.uvs ? &reader->corners : reader->mesh, polygon, count, triangles);
    block->first_triangle += count - 2;
    block->first_corner += count;
}

// Returns whether all are in range.
static bool copy_triangles(const Block *block, Mesh *mesh)
{
    size_t count = block->end_row - block->first_row;
    uint32_t *to = mesh->indices + 3 * block->first_triangle, is_beyond = false;
    for (size_t i = 0; i < count; ++i)
        memcpy(to + 3 * i, block->start + i * TRIANGLE_BYTES + 1, sizeof(uint32_t[3]));
    for (size_t i = 0; i < 3 * count; ++i)
        is_beyond |= to[i] >= mesh->vertex_count;
    return !is_beyond;
}

static bool read_block(const Reader *reader, Block block, bool wants_vertices, Error *error)
{
    bool has_vertices = has_meanings(block.element, X, X),
         has_faces = has_meanings(block.element, CORNERS, CORNERS) || has_meanings(block.element, STRIPS, STRIPS);
    if (!(wants_vertices ? has_vertices : has_faces) || (block.is_plain && copy_triangles(&block, reader->mesh)))
        return true;
    uint32_t *polygon = ALLOCATE(uint32_t, larger(block.longest_list, 3), error);
    Cursor cursor = start_cursor(reader, block.element, block.start, error);
    for (cursor.row = block.first_row; polygon && cursor.row < block.end_row && !cursor.has_failed; ++cursor.row) {
        if (has_vertices)
            read_vertex(reader, &cursor);
        else
            read_face(reader, &cursor, &block, polygon);
    }
    free(polygon);
    return error->status == STATUS_OK;
}

// As tasks, which the threads that load a scene's files take up when they have none left.
static bool read_blocks(const Reader *reader, bool wants_vertices, Error *error)
{
    size_t count = reader->blocks.count, first_failure = count;
#pragma omp taskloop num_tasks(64) shared(first_failure) if (count > 2)
    for (size_t i = 0; i < count; ++i) {
        Error cause = {0};
        if (i > __atomic_load_n(&first_failure, __ATOMIC_RELAXED) ||
            read_block(reader, reader->blocks.items[i], wants_vertices, &cause))
            continue;
#pragma omp critical(ply_failure)
        if (i < first_failure) { // the same message on every run
            __atomic_store_n(&first_failure, i, __ATOMIC_RELAXED);
            *error = cause;
        }
    }
    return first_failure == count;
}

static bool allocate_vertices(const Reader *reader, const PlyElement *vertices, size_t count, Mesh *mesh,
                              float **colours, Error *error)
{
    bool has_uvs = has_meanings(vertices, U, V) || mesh == &reader->corners;
    bool has_colours = reader->wants_colours && has_meanings(vertices, RED, BLUE);
    mesh->vertex_count = (uint32_t)count;
    return (mesh->positions = ALLOCATE(float, 3 * count, error)) &&
           (!has_meanings(vertices, NX, NZ) || (mesh->normals = ALLOCATE(float, 3 * count, error))) &&
           (!has_uvs || (mesh->uvs = ALLOCATE(float, 2 * count, error))) &&
           (!has_colours || (*colours = ALLOCATE(float, 4 * count, error)));
}

// NULL unless there is one element of vertices, and any of faces.
static const PlyElement *find_vertices(const PlyLayout *layout, bool *has_corner_uvs)
{
    const PlyElement *vertices = NULL;
    size_t vertex_lists = 0, face_lists = 0, uv_lists = 0;
    for (const PlyElement *element = layout->elements; element < layout->elements + layout->element_count; ++element) {
        vertices = has_meanings(element, X, X) ? element : vertices;
        vertex_lists += has_meanings(element, X, X);
        face_lists += has_meanings(element, CORNERS, CORNERS) || has_meanings(element, STRIPS, STRIPS);
        uv_lists += has_meanings(element, CORNERS, CORNER_UVS);
    }
    if (vertex_lists != 1 || !has_meanings(vertices, X, Z) || !face_lists)
        return NULL;
    *has_corner_uvs = uv_lists == face_lists && !has_meanings(vertices, U, V);
    return vertices;
}

static bool read_mesh(Reader *reader, Mesh *mesh, Error *error)
{
    if (!read_ply_header(reader->path, reader->file, &reader->layout, error))
        return false;
    bool has_corner_uvs = false;
    const PlyElement *vertices = find_vertices(&reader->layout, &has_corner_uvs);
    if (!vertices)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: it needs one vertex element with x, y and z, and a face element with vertex_indices",
                    reader->path);
    mesh->vertex_count = (uint32_t)smaller(vertices->count, MAX_MESH_ELEMENTS);
    if (!survey(reader, error))
        return false;
    if (larger(reader->triangle_count, larger(vertices->count, has_corner_uvs ? reader->corner_count : 0)) >
        MAX_MESH_ELEMENTS)
        return FAIL(error, STATUS_BAD_INPUT, "%s: it has more than %d vertices or triangles, which is the limit",
                    reader->path, MAX_MESH_ELEMENTS);
    mesh->face_count = (uint32_t)reader->triangle_count;
    mesh->has_paired_faces = reader->has_only_quads;
    bool done = allocate_vertices(reader, vertices, vertices->count, mesh, &reader->colours, error) &&
                (!has_corner_uvs || allocate_vertices(reader, vertices, reader->corner_count, &reader->corners,
                                                      &reader->corner_colours, error)) &&
                (mesh->indices = ALLOCATE(uint32_t, 3 * reader->triangle_count, error)) &&
                read_blocks(reader, true, error) && read_blocks(reader, false, error);
    if (done && has_corner_uvs) {
        Mesh shared = *mesh;
        *mesh = reader->corners;
        mesh->indices = shared.indices;
        mesh->face_size = shared.face_size;
        mesh->face_count = shared.face_count;
        mesh->has_paired_faces = shared.has_paired_faces;
        shared.indices = NULL;
        reader->corners = shared;
        free(reader->colours);
        reader->colours = reader->corner_colours;
        reader->corner_colours = NULL;
    }
    return done;
}

bool read_coloured_ply(const char *path, Mesh *mesh, float **colours, Error *error)
{
    *mesh = (Mesh){.face_size = 3};
    Reader reader = {.path = path, .has_only_quads = true, .mesh = mesh, .wants_colours = colours != NULL};
    Error cause = {0};
    if (!read_file(path, &reader.file, error))
        return false;
    bool done = read_mesh(&reader, mesh, &cause);
    free_mesh(&reader.corners);
    free(reader.blocks.items);
    free(reader.file.bytes);
    free(reader.corner_colours);
    if (done && colours)
        *colours = reader.colours;
    else
        free(reader.colours);
    if (done)
        return true;
    free_mesh(mesh);
    return cause.status == STATUS_BAD_INPUT ? FAIL(error, cause.status, "%s", cause.message)
                                            : FAIL(error, cause.status, "cannot read %s: %s", path, cause.message);
}

bool read_ply(const char *path, Mesh *mesh, Error *error) { return read_coloured_ply(path, mesh, NULL, error); }
