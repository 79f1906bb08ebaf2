// The shapes "subdivision", "loopsubdiv" and "nurbs", and what a scene says of dicing.
#include "formats/pbrt/parser.h"

#include "scene/cage.h"

#include <string.h>

// NULL if one is not below `limit`.
static int32_t *to_indices(Parser *parser, const Parameter *parameter, size_t limit)
{
    for (size_t i = 0; i < parameter->count; ++i) {
        if (parameter->numbers[i] < 0 || parameter->numbers[i] >= (double)limit) {
            set_error_at(parser->error, parameter->place, "%s cannot hold %.0f: it must be from 0 to below %zu",
                         parameter->name, parameter->numbers[i], limit);
            return NULL;
        }
    }
    int32_t *indices = ALLOCATE(int32_t, parameter->count, parser->error);
    for (size_t i = 0; indices && i < parameter->count; ++i)
        indices[i] = (int32_t)parameter->numbers[i];
    return indices;
}

// Without "nvertices" the faces are quads, or for Loop's scheme triangles.
static void get_faces(Parser *parser, Shape *shape)
{
    Cage *cage = &shape->curved.cage;
    bool is_loop = shape->curved.form == FORM_LOOP;
    const Parameter *indices = find_parameter(&parser->parameters, "indices", 1 << TYPE_INTEGER);
    const Parameter *sizes = is_loop ? NULL : find_parameter(&parser->parameters, "nvertices", 1 << TYPE_INTEGER);
    if (!indices || indices->count > MAX_MESH_ELEMENTS) {
        PARSE_ERROR(parser, "Shape \"%s\" needs \"integer indices\", at most %d", parser->type, MAX_MESH_ELEMENTS);
        return;
    }
    size_t usual = is_loop ? 3 : 4, count = sizes ? sizes->count : indices->count / usual, total = 0;
    cage->corner_count = indices->count;
    cage->indices = to_indices(parser, indices, shape->mesh.vertex_count);
    cage->sizes = sizes ? to_indices(parser, sizes, MAX_MESH_ELEMENTS) : ALLOCATE(int32_t, count, parser->error);
    for (size_t face = 0; cage->sizes && face < count; ++face)
        total += (size_t)(cage->sizes[face] = sizes ? cage->sizes[face] : (int32_t)usual);
    if (cage->sizes && total != indices->count)
        set_error_at(parser->error, indices->place, "there are %zu indices, but the %zu faces have %zu corners",
                     indices->count, count, total);
    shape->mesh.face_count = (uint32_t)count;
    Error cause = {0};
    if (!parser_failed(parser) && !check_cage(cage, &shape->mesh, &cause))
        forward_error(parser->error, &cause, indices->place);
}

// One for each vertex, one for each corner, or any number with "uvindices".
static void get_cage_uvs(Parser *parser, Shape *shape)
{
    Cage *cage = &shape->curved.cage;
    const Parameter *uvs = find_parameter(&parser->parameters, "uv", ANY_PAIR);
    const Parameter *indices =
        uvs ? find_counted(&parser->parameters, "uvindices", 1 << TYPE_INTEGER, cage->corner_count) : NULL;
    if (!uvs || parser_failed(parser))
        return;
    bool by_vertex = !indices && uvs->count == 2 * (size_t)shape->mesh.vertex_count;
    if (!indices && !by_vertex && uvs->count != 2 * cage->corner_count) {
        set_error_at(parser->error, uvs->place,
                     "uv needs a pair for each of the %u vertices or of the %zu corners, but has %zu numbers",
                     shape->mesh.vertex_count, cage->corner_count, uvs->count);
        return;
    }
    int32_t *picks = indices ? to_indices(parser, indices, uvs->count / 2) : NULL;
    float *corner_uvs = parser_failed(parser) ? NULL : ALLOCATE(float, 2 * cage->corner_count, parser->error);
    for (size_t i = 0; corner_uvs && i < 2 * cage->corner_count; ++i)
        corner_uvs[i] = (float)uvs->numbers[picks       ? 2 * (size_t)picks[i / 2] + i % 2
                                            : by_vertex ? 2 * (size_t)cage->indices[i / 2] + i % 2
                                                        : i];
    if (corner_uvs)
        weld_cage_uvs(cage, corner_uvs, parser->error);
    free(picks);
    free(corner_uvs);
}

static uint64_t edge_key(int32_t a, int32_t b)
{
    return a < b ? (uint64_t)a << 32 | (uint32_t)b : (uint64_t)b << 32 | (uint32_t)a;
}

static void check_creases(Parser *parser, const Shape *shape, Place place)
{
    const Cage *cage = &shape->curved.cage;
    Table edges = {0};
    const int32_t *corners = cage->indices;
    for (uint32_t face = 0; face < shape->mesh.face_count; corners += cage->sizes[face++])
        for (int32_t k = 0; k < cage->sizes[face]; ++k)
            table_put(&edges, &(uint64_t){edge_key(corners[k], corners[(k + 1) % cage->sizes[face]])}, sizeof(uint64_t),
                      1, parser->error);
    for (const int32_t *pair = cage->creases; pair < cage->creases + 2 * (size_t)cage->crease_count; pair += 2)
        if (!table_find(&edges, &(uint64_t){edge_key(pair[0], pair[1])}, sizeof(uint64_t)))
            set_error_at(parser->error, place, "the crease from vertex %d to %d is not an edge of the cage", pair[0],
                         pair[1]);
    table_free(&edges);
}

static void get_creases(Parser *parser, Shape *shape)
{
    Cage *cage = &shape->curved.cage;
    const Parameter *creases = find_parameter(&parser->parameters, "creases", 1 << TYPE_INTEGER);
    const Parameter *sharpness = creases ? find_parameter(&parser->parameters, "sharpness", ANY_NUMBER) : NULL;
    if (!creases || parser_failed(parser))
        return;
    size_t count = creases->count / 2;
    if (creases->count % 2 || (sharpness && sharpness->count != 1 && sharpness->count != count)) {
        set_error_at(parser->error, creases->place,
                     "creases needs pairs of vertices, and sharpness one number or one for each pair");
        return;
    }
    cage->creases = to_indices(parser, creases, shape->mesh.vertex_count);
    cage->sharpness = ALLOCATE(float, count, parser->error);
    for (size_t i = 0; cage->sharpness && i < count; ++i)
        cage->sharpness[i] = sharpness ? (float)clamp(sharpness->numbers[i % sharpness->count], 0, 10) : 10;
    cage->crease_count = (uint32_t)count;
    if (!parser_failed(parser))
        check_creases(parser, shape, creases->place);
}

static void get_cage(Parser *parser, Shape *shape)
{
    ignore_parameters(&parser->parameters, "levels nlevels scheme"); // the limit surface is what they approach
    if (shape->curved.form == FORM_CATMULL_CLARK && has_parameter(&parser->parameters, "filename")) {
        get_model_mesh(parser, true, shape);
        return;
    }
    get_positions(parser, &shape->mesh);
    if (!parser_failed(parser))
        get_faces(parser, shape);
    get_cage_uvs(parser, shape);
    get_creases(parser, shape);
}

static void get_knots(Parser *parser, Nurbs *nurbs, int axis)
{
    static const char *const names[2][5] = {{"nu", "uorder", "uknots", "u0", "u1"},
                                            {"nv", "vorder", "vknots", "v0", "v1"}};
    Parameters *parameters = &parser->parameters;
    for (int k = 0; k < 3; ++k)
        if (!has_parameter(parameters, names[axis][k]))
            PARSE_ERROR(parser, "Shape \"nurbs\" needs %s", names[axis][k]);
    uint32_t order = nurbs->orders[axis] = get_integer(parameters, names[axis][1], 2, 2, MAX_NURBS_ORDER);
    uint32_t count = nurbs->counts[axis] = get_integer(parameters, names[axis][0], order, order, 1 << 15);
    const Parameter *given = find_counted(parameters, names[axis][2], ANY_NUMBER, count + order);
    const float *knots = nurbs->knots[axis] = given ? to_floats(parser, given) : NULL;
    if (!knots)
        return;
    for (uint32_t k = 1; k < count + order; ++k)
        if (knots[k] < knots[k - 1])
            set_error_at(parser->error, given->place, "%s may not decrease", given->name);
    for (int end = 0; end < 2; ++end)
        nurbs->ranges[axis][end] =
            clamp(get_any_float(parameters, names[axis][3 + end], knots[end ? count : order - 1]), knots[order - 1],
                  knots[count]);
    if (!(nurbs->ranges[axis][0] < nurbs->ranges[axis][1]))
        set_error_at(parser->error, given->place, "the surface has no extent in %c", "uv"[axis]);
}

// Pw holds each point times its weight, then the weight.
static void get_weighted_points(Parser *parser, Shape *shape, size_t count)
{
    const Parameter *points = find_counted(&parser->parameters, "Pw", ANY_NUMBER, 4 * count);
    float *positions = shape->mesh.positions = points ? ALLOCATE(float, 3 * count, parser->error) : NULL;
    float *weights = shape->curved.nurbs.weights = positions ? ALLOCATE(float, count, parser->error) : NULL;
    for (size_t i = 0; weights && i < count; ++i) {
        weights[i] = (float)points->numbers[4 * i + 3];
        if (!(weights[i] > 0)) {
            set_error_at(parser->error, points->place, "the weights in Pw must be above 0");
            return;
        }
        for (size_t k = 0; k < 3; ++k)
            positions[3 * i + k] = (float)clamp(points->numbers[4 * i + k] / weights[i], -1e30, 1e30);
    }
    shape->mesh.vertex_count = (uint32_t)count;
    get_file_velocity(parser, shape);
}

static void get_nurbs(Parser *parser, Shape *shape)
{
    Nurbs *nurbs = &shape->curved.nurbs;
    get_knots(parser, nurbs, 0);
    get_knots(parser, nurbs, 1);
    size_t count = (size_t)nurbs->counts[0] * nurbs->counts[1];
    if (has_parameter(&parser->parameters, "Pw"))
        get_weighted_points(parser, shape, count);
    else
        get_positions(parser, &shape->mesh);
    if (!parser_failed(parser) && shape->mesh.vertex_count != count)
        PARSE_ERROR(parser, "the surface needs nu times nv, which is %zu, points, but has %u", count,
                    shape->mesh.vertex_count);
    shape->mesh.face_count = 1;
}

void get_curved(Parser *parser, Shape *shape)
{
    shape->curved.form = type_is(parser, "nurbs")        ? FORM_NURBS
                         : type_is(parser, "loopsubdiv") ? FORM_LOOP
                                                         : FORM_CATMULL_CLARK;
    (shape->curved.form == FORM_NURBS ? get_nurbs : get_cage)(parser, shape);
}

double get_shading_samples(Parser *parser, double fallback)
{
    return get_float(&parser->parameters, "shadingsamples", fallback, LEAST_SHADING_SAMPLES, MAX_SHADING_SAMPLES);
}

void get_dicing(Parser *parser, Shape *shape)
{
    shape->shading_samples = get_shading_samples(parser, 0);
    // Plain numbers of that name are an attribute.
    for (const Parameter *given = parser->parameters.first; given; given = given->next)
        shape->has_height |= given->type == TYPE_TEXTURE && strcmp(given->name, "displacement") == 0;
    if (!shape->has_height)
        return;
    shape->height = get_scalar_input(parser, "displacement", scalar_input(0));
    ignore_parameters(&parser->parameters, "edgelength"); // the dicing rate takes its place
}

void read_dicing_camera(Parser *parser)
{
    Transform to_camera = current_transform(parser);
    parser->scene->has_dicing_camera = true;
    if (!invert(&to_camera, &parser->scene->dicing_camera))
        PARSE_ERROR(parser, "the dicing camera's transform flattens space");
}
