// The shapes "curve", "curves" and "points".
#include "formats/hair_file.h"
#include "formats/pbrt/parser.h"

#include <float.h>

static void get_vertices(Parser *parser, Strands *strands)
{
    const Parameter *positions = find_parameter(&parser->parameters, "P", ANY_TRIPLE);
    size_t count = positions ? positions->count / 3 : 0;
    if (!count)
        PARSE_ERROR(parser, "Shape \"%s\" needs \"point3 P\"", parser->type);
    if (count > MAX_STRAND_VERTICES - strands->vertices.count)
        PARSE_ERROR(parser, "a shape may have at most %d vertices", MAX_STRAND_VERTICES);
    if (parser_failed(parser) || !RESERVE(strands->vertices, count, parser->error))
        return;
    for (size_t i = 0; i < count; ++i) {
        const double *p = positions->numbers + 3 * i;
        strands->vertices.items[strands->vertices.count++] = vec_float4((Vec3){p[0], p[1], p[2]}, 0.5);
    }
}

static void get_normals(Parser *parser, Strands *strands, size_t count, const char *each)
{
    const Parameter *normals = find_parameter(&parser->parameters, "N", ANY_TRIPLE);
    if (!normals || normals->count != 3 * count) {
        PARSE_ERROR(parser, "\"normal N\" needs %zu normals, one for each %s, but has %zu", count, each,
                    normals ? normals->count / 3 : 0);
        return;
    }
    for (size_t i = 0; i < count && !parser_failed(parser); ++i) {
        const double *n = normals->numbers + 3 * i;
        Vec3 normal = vec_unit((Vec3){n[0], n[1], n[2]});
        if (vec_length(normal) == 0)
            set_error_at(parser->error, normals->place, "normal %zu of N has no direction", i);
        (void)APPEND(strands->normals, vec_float4(normal, 0), parser->error);
    }
}

// Sets the radii from one number, one a vertex or one a strand, times `factor`.
static void get_sizes(Parser *parser, Strands *strands, const char *name, double factor)
{
    const Parameter *sizes = find_parameter(&parser->parameters, name, ANY_NUMBER);
    size_t count = strands->vertices.count;
    if (!sizes || parser_failed(parser))
        return;
    if (sizes->count != 1 && sizes->count != count && sizes->count != strand_count(strands)) {
        set_error_at(parser->error, sizes->place, "%s has %zu values, but needs one%s or one for each of the %zu %s",
                     name, sizes->count, are_points(strands) ? "," : ", one for each strand,", count,
                     are_points(strands) ? "points" : "vertices");
        return;
    }
    for (size_t i = 0, strand = 0; i < count; ++i) {
        strand += strand + 1 < strands->curves.count && i == strands->curves.items[strand + 1].first_vertex;
        double size = sizes->numbers[sizes->count == count ? i : sizes->count == 1 ? 0 : strand];
        if (size < 0)
            set_error_at(parser->error, sizes->place, "%s must be at least 0, not %g", name, size);
        strands->vertices.items[i].w = (float)(size * factor);
    }
}

// From width0 at each strand's root to width1 at its tip. Where one is missing, the vertex there keeps its own.
static void get_taper(Parser *parser, Strands *strands)
{
    double root = get_float(&parser->parameters, "width0", -1, 0, FLT_MAX) / 2,
           tip = get_float(&parser->parameters, "width1", -1, 0, FLT_MAX) / 2;
    for (size_t i = 0; (root >= 0 || tip >= 0) && !parser_failed(parser) && i < strands->curves.count; ++i) {
        Float4 *vertices = strands->vertices.items + strands->curves.items[i].first_vertex;
        uint32_t last = strands->curves.items[i].vertex_count - 1;
        double from = root >= 0 ? root : vertices[0].w, to = tip >= 0 ? tip : vertices[last].w;
        for (uint32_t k = 0; last && k <= last; ++k)
            vertices[k].w = (float)most(from + (to - from) * k / last, 0);
    }
}

static void get_counts(Parser *parser, Strands *strands)
{
    const Parameter *counts = find_parameter(&parser->parameters, "nvertices", 1 << TYPE_INTEGER);
    size_t vertices = strands->vertices.count, next = 0;
    if (!counts)
        PARSE_ERROR(parser, "Shape \"curves\" needs \"integer nvertices\" with its P, or a \"string filename\"");
    if (!counts || parser_failed(parser))
        return;
    // One count stands for all strands.
    for (size_t i = 0; counts->count == 1 ? next < vertices : i < counts->count; ++i) {
        double count = counts->numbers[counts->count == 1 ? 0 : i];
        if (count < 1 || count > (double)(vertices - next)) {
            set_error_at(parser->error, counts->place, "nvertices gives strand %zu %.0f vertices, where P has %zu left",
                         i, count, vertices - next);
            return;
        }
        if (!APPEND(strands->curves, ((Curve){(uint32_t)next, (uint32_t)count, 0, 0}), parser->error))
            return;
        next += (size_t)count;
    }
    if (next != vertices)
        set_error_at(parser->error, counts->place, "nvertices adds up to %zu, but P has %zu vertices", next, vertices);
}

static void get_style(Parser *parser, Strands *strands, CurveBasis basis)
{
    Parameters *parameters = &parser->parameters;
    strands->form = get_choice(parameters, "type", "flat cylinder ribbon", STRAND_FLAT);
    strands->basis = get_choice(parameters, "basis", "bezier bspline catmullrom linear", basis);
    strands->degree = strands->basis <= CURVE_BSPLINE ? get_integer(parameters, "degree", 3, 2, 3) : 0;
    ignore_parameters(parameters, "splitdepth");
}

// A hair file may hold strands of one vertex, which draw nothing.
static void check_spans(Parser *parser, const Strands *strands, bool allows_lone_vertices)
{
    for (size_t i = 0; i < strands->curves.count && !parser_failed(parser); ++i) {
        uint32_t count = strands->curves.items[i].vertex_count;
        if (span_count(strands, count) || (count == 1 && allows_lone_vertices))
            continue;
        if (strands->basis == CURVE_BEZIER)
            PARSE_ERROR(parser, "a Bezier curve of degree %u needs %u, %u, %u ... vertices, not %u", strands->degree,
                        strands->degree + 1, 2 * strands->degree + 1, 3 * strands->degree + 1, count);
        else
            PARSE_ERROR(parser, "a curve of this basis needs at least %u vertices, not %u", span_degree(strands) + 1,
                        count);
    }
}

static void get_curve(Parser *parser, Strands *strands)
{
    get_style(parser, strands, CURVE_BEZIER);
    strands->repeats_u = true;
    get_vertices(parser, strands);
    Curve curve = {.vertex_count = (uint32_t)strands->vertices.count};
    curve.normal_count = strands->form == STRAND_RIBBON ? span_count(strands, curve.vertex_count) + 1 : 0;
    if (parser_failed(parser) || !APPEND(strands->curves, curve, parser->error))
        return;
    check_spans(parser, strands, false);
    get_sizes(parser, strands, "width", 0.5);
    get_taper(parser, strands);
    if (strands->form == STRAND_RIBBON)
        get_normals(parser, strands, curve.normal_count, "end of a ribbon's segments");
}

static void get_curves(Parser *parser, Strands *strands)
{
    get_style(parser, strands, CURVE_CATMULL_ROM);
    bool has_file = has_parameter(&parser->parameters, "filename");
    if (has_file) {
        Error cause = {0};
        const char *path = get_required_path(parser, "filename");
        if (!parser_failed(parser) && !read_hair_file(path, strands, &cause))
            forward_error(parser->error, &cause, parser->place);
    } else {
        get_vertices(parser, strands);
        get_counts(parser, strands);
    }
    check_spans(parser, strands, has_file);
    get_sizes(parser, strands, "width", 0.5);
    get_taper(parser, strands);
    if (strands->form != STRAND_RIBBON)
        return;
    get_normals(parser, strands, strands->vertices.count, "vertex of the ribbons");
    for (size_t i = 0; i < strands->curves.count; ++i) {
        Curve *curve = strands->curves.items + i;
        curve->first_normal = curve->first_vertex;
        curve->normal_count = curve->vertex_count;
    }
}

static void get_points(Parser *parser, Strands *strands)
{
    strands->form = STRAND_SPHERE + get_choice(&parser->parameters, "type", "sphere disk", 0);
    get_vertices(parser, strands);
    for (size_t i = 0; i < strands->vertices.count; ++i)
        strands->vertices.items[i].w = 1;
    get_sizes(parser, strands, "radius", 1);
    if (strands->form == STRAND_FACING_DISK && has_parameter(&parser->parameters, "N")) {
        strands->form = STRAND_DISK;
        get_normals(parser, strands, strands->vertices.count, "disk");
    }
}

// Attributes take a strand for a face.
static void count_elements(Shape *shape)
{
    shape->mesh.face_count = (uint32_t)strand_count(&shape->strands);
    shape->mesh.vertex_count = (uint32_t)shape->strands.vertices.count;
}

static bool has_attributes(const Parameters *parameters)
{
    const Parameter *lists[] = {parameters->first, parameters->inherited};
    for (size_t list = 0; list < 2; ++list)
        for (const Parameter *parameter = lists[list]; parameter; parameter = parameter->next)
            if (!parameter->is_used)
                return true;
    return false;
}

static bool can_join(const Shape *last, const Shape *shape)
{
    const Strands *a = &last->strands, *b = &shape->strands;
    bool is_alike = last->kind == SHAPE_STRANDS && !last->attribute_count && a->form == b->form &&
                    a->basis == b->basis && a->degree == b->degree && a->repeats_u &&
                    a->vertices.count + b->vertices.count <= MAX_STRAND_VERTICES && last->material == shape->material &&
                    last->object == shape->object && last->visible_to == shape->visible_to &&
                    last->alpha.r == shape->alpha.r && last->alpha.texture == shape->alpha.texture &&
                    last->emission.is_on == shape->emission.is_on && last->displacement == shape->displacement &&
                    last->is_reversed == shape->is_reversed;
    for (int k = 0; k < 12; ++k)
        is_alike &= last->to_world.m[k / 4][k % 4] == shape->to_world.m[k / 4][k % 4];
    return is_alike;
}

// `from` holds one curve.
static void join(Strands *to, const Strands *from, Error *error)
{
    Curve curve = from->curves.items[0];
    curve.first_vertex = (uint32_t)to->vertices.count;
    curve.first_normal = (uint32_t)to->normals.count;
    (void)APPEND(to->curves, curve, error);
    for (size_t i = 0; i < from->vertices.count; ++i)
        (void)APPEND(to->vertices, from->vertices.items[i], error);
    for (size_t i = 0; i < from->normals.count; ++i)
        (void)APPEND(to->normals, from->normals.items[i], error);
}

bool get_strands(Parser *parser, Shape *shape)
{
    shape->kind = SHAPE_STRANDS;
    (type_is(parser, "curve")    ? get_curve
     : type_is(parser, "curves") ? get_curves
                                 : get_points)(parser, &shape->strands);
    if (parser_failed(parser))
        return false;
    count_elements(shape);
    if (radius_scale(&shape->to_world) == 0 || !shape->mesh.face_count) {
        PARSE_WARNING(parser, "Shape \"%s\" is empty, or has a transform that flattens space: it is left out",
                      parser->type);
        return false;
    }
    // A head of hair is a statement a strand, and only strands of one shape can share a leaf.
    Scene *scene = parser->scene;
    Shape *last = scene->shapes.count ? scene->shapes.items + scene->shapes.count - 1 : NULL;
    if (!last || !type_is(parser, "curve") || has_attributes(&parser->parameters) || !can_join(last, shape))
        return true;
    join(&last->strands, &shape->strands, parser->error);
    count_elements(last);
    return false;
}
