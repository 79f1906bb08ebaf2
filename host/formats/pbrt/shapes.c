// The Shape directive.
#include "formats/pbrt/legacy.h"

#include <float.h>
#include <string.h>

float *to_floats(Parser *parser, const Parameter *parameter)
{
    float *values = ALLOCATE(float, parameter->count, parser->error);
    for (size_t i = 0; values && i < parameter->count; ++i)
        values[i] = (float)parameter->numbers[i];
    return values;
}

static float *get_vertex_values(Parser *parser, const Mesh *mesh, const char *name, uint32_t types, size_t size)
{
    const Parameter *parameter = find_parameter(&parser->parameters, name, types);
    if (!parameter || parameter->count == 0)
        return NULL;
    if (parameter->count == size * mesh->vertex_count)
        return to_floats(parser, parameter);
    set_error_at(parser->error, parameter->place, "%s needs %zu numbers for each of the %u vertices, but has %zu", name,
                 size, mesh->vertex_count, parameter->count);
    return NULL;
}

// A mesh of one face may leave its indices out.
static void get_indices(Parser *parser, uint32_t face_size, Mesh *mesh)
{
    mesh->face_size = face_size;
    const Parameter *indices = find_parameter(&parser->parameters, "indices", 1 << TYPE_INTEGER);
    size_t count = indices ? indices->count : face_size;
    if (!indices && mesh->vertex_count != face_size)
        PARSE_ERROR(parser, "Shape \"%s\" needs \"integer indices\"", parser->type);
    else if (indices && (count % face_size || count / face_size > MAX_MESH_ELEMENTS))
        set_error_at(parser->error, indices->place, "indices needs %u numbers a face, but has %zu", face_size, count);
    else
        mesh->indices = ALLOCATE(uint32_t, count, parser->error);
    for (size_t i = 0; mesh->indices && i < count; ++i) {
        double index = indices ? indices->numbers[i] : (double)i;
        if (indices && (index < 0 || index >= mesh->vertex_count)) {
            set_error_at(parser->error, indices->place, "the index %.0f is out of range: there are %u vertices", index,
                         mesh->vertex_count);
            return;
        }
        mesh->indices[i] = (uint32_t)index;
    }
    mesh->face_count = (uint32_t)(count / face_size);
}

// Two triangles would not interpolate such an attribute as their patch does.
static bool has_vertex_attribute(const Parser *parser, const Mesh *mesh)
{
    for (const Parameter *parameter = parser->parameters.first; parameter; parameter = parameter->next)
        if (!parameter->is_used && parameter->count >= mesh->vertex_count)
            return true;
    return false;
}

static void get_mesh(Parser *parser, uint32_t face_size, Shape *shape)
{
    Mesh *mesh = &shape->mesh;
    get_positions(parser, mesh);
    if (parser_failed(parser))
        return;
    get_indices(parser, face_size, mesh);
    if (!get_normal_keys(parser, mesh))
        mesh->normals = get_vertex_values(parser, mesh, "N", ANY_TRIPLE, 3);
    mesh->tangents = face_size == 3 ? get_vertex_values(parser, mesh, "S", ANY_TRIPLE, 3) : NULL;
    mesh->uvs = get_vertex_values(parser, mesh, has_parameter(&parser->parameters, "uv") ? "uv" : "st", ANY_PAIR, 2);
    bool is_diced = shape->displacement || shape->has_height;
    if (face_size == 4 && !parser_failed(parser) && !is_diced &&
        (mesh->later_keys || !has_vertex_attribute(parser, mesh)))
        simplify_patches(mesh, parser->error);
}

// Returns whether the quadric has any area.
static bool get_quadric(Parser *parser, Shape *shape)
{
    Parameters *parameters = &parser->parameters;
    shape->radius = get_float(parameters, "radius", 1, 0, FLT_MAX);
    shape->phi_max = radians(clamp(get_any_float(parameters, "phimax", 360), 0, 360));
    if (shape->kind == SHAPE_DISK) {
        shape->z_min = shape->z_max = get_any_float(parameters, "height", 0);
        shape->inner_radius = get_float(parameters, "innerradius", 0, 0, FLT_MAX);
    } else {
        double limit = shape->kind == SHAPE_SPHERE ? shape->radius : INFINITY,
               end = shape->kind == SHAPE_SPHERE ? shape->radius : 1;
        double a = get_any_float(parameters, "zmin", -end), b = get_any_float(parameters, "zmax", end);
        shape->z_min = clamp(least(a, b), -limit, limit);
        shape->z_max = clamp(most(a, b), -limit, limit);
    }
    Transform inverse;
    return shape->radius > shape->inner_radius && shape->phi_max > 0 &&
           (shape->kind == SHAPE_DISK || shape->z_min < shape->z_max) && invert(&shape->to_world, &inverse);
}

uint32_t get_visibility(Parser *parser)
{
    static const char kinds[] = "camera shadow diffuse glossy transmission"; // in the order of the RAY_ bits
    const Parameter *hidden = find_parameter(&parser->parameters, "invisible", 1 << TYPE_STRING);
    uint32_t visible_to = RAY_ALL;
    for (size_t i = 0; hidden && i < hidden->count; ++i) {
        char *rest = pool_text(&parser->scratch, hidden->strings[i], strlen(hidden->strings[i]), parser->error);
        for (const char *word = NULL; rest && (word = strtok_r(rest, " ,", &rest));) {
            int bit = word_position(kinds, word);
            if (bit < 0)
                set_error_at(parser->error, hidden->place, "invisible cannot hold \"%s\"; it takes: %s", word, kinds);
            else
                visible_to &= ~(1U << bit);
        }
    }
    return visible_to;
}

void get_matte(Parser *parser, const char **name, bool *is_holdout)
{
    const char *text = get_string(&parser->parameters, "name", "");
    *name = *text ? pool_text(&parser->scene->texts, text, strlen(text), parser->error) : NULL;
    *is_holdout = get_bool(&parser->parameters, "holdout", false);
    parser->scene->has_holdouts |= *is_holdout;
}

// Returns whether there is anything to draw.
static bool get_geometry(Parser *parser, Shape *shape)
{
    int quadric = word_position("sphere cylinder disk", parser->type);
    if (quadric >= 0 || type_is(parser, "cone paraboloid hyperboloid")) {
        shape->kind = quadric >= 0 ? (uint32_t)quadric : SHAPE_MESH;
        if ((quadric >= 0 ? get_quadric : get_swept_shape)(parser, shape))
            return true;
        PARSE_WARNING(parser, "a %s with no area, or with a transform that flattens space, is left out", parser->type);
        return false;
    }
    if (type_is(parser, "trianglemesh bilinearmesh")) {
        get_mesh(parser, type_is(parser, "bilinearmesh") ? 4 : 3, shape);
        return true;
    }
    if (type_is(parser, "heightfield")) {
        get_height_field(parser, &shape->mesh);
        return true;
    }
    if (type_is(parser, "subdivision loopsubdiv nurbs")) {
        get_curved(parser, shape);
        return true;
    }
    if (type_is(parser, "mesh")) {
        get_model_mesh(parser, false, shape);
        return true;
    }
    if (type_is(parser, "plymesh")) {
        shape->mesh_file = get_required_path(parser, "filename");
        get_file_velocity(parser, shape);
        return true;
    }
    if (type_is(parser, "curve curves points"))
        return get_strands(parser, shape);

    refuse_unknown_type(parser, "trianglemesh plymesh bilinearmesh sphere cylinder disk");
    return false;
}

void read_shape(Parser *parser)
{
    read_typed(parser, TARGET_SHAPE);
    const GraphicsState *state = &parser->state;
    Shape shape = {.kind = SHAPE_MESH,
                   .to_world = state->transform.first,
                   .material = state->material,
                   .object = state->object,
                   .emission = state->emission,
                   .displacement = state->displacement,
                   .inside_medium = state->inside_medium,
                   .outside_medium = state->outside_medium,
                   .is_reversed = state->is_reversed,
                   .place = parser->place};
    shape.alpha = get_scalar_input(parser, "alpha", scalar_input(1));
    shape.visible_to = get_visibility(parser);
    get_legacy_alpha(parser, &shape);
    get_dicing(parser, &shape);
    get_matte(parser, &shape.name, &shape.is_holdout);
    // The first is for Ptex, and the second only guides pbrt's sampling.
    ignore_parameters(&parser->parameters, "faceIndices emissionfilename");
    bool is_drawn = get_geometry(parser, &shape);
    if (is_drawn && parser->is_v3)
        override_material(parser, &shape);
    if (is_drawn)
        get_attributes(parser, &shape);
    if (is_drawn)
        set_shape_in_motion(parser, &shape);
    if (!is_drawn || parser_failed(parser) || !APPEND(parser->scene->shapes, shape, parser->error))
        free_shape(&shape);
}
