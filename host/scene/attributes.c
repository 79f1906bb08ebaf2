#include "scene/attributes.h"

#include "base/spelling.h"

#include <string.h>

typedef struct {
    Scene *scene;
    ARRAY(uint32_t) bindings; // of the shape at hand
    size_t *last_visit;       // of each material, as a shape's number
    Warnings *warnings;
    Error *error;
} Matcher;

static void add_shader(Matcher *matcher, uint32_t binding)
{
    if (binding)
        (void)APPEND(matcher->bindings, binding, matcher->error);
}

static void gather_shaders(Matcher *matcher, uint32_t number, size_t visit)
{
    const Material *material = &matcher->scene->materials.items[number - 1].parameters;
    if (matcher->last_visit[number] == visit)
        return;
    matcher->last_visit[number] = visit;
    add_shader(matcher, material->shader);
    for (int k = 0; k < 2 && material->kind == MATERIAL_MIX; ++k)
        gather_shaders(matcher, material->mixed[k], visit);
}

// Plain numbers can be one value each, or the parameter's components. Of two readings that fit, the first is taken.
static bool find_rate(const Shape *shape, const ShaderParameter *parameter, SceneValue *attribute)
{
    const Mesh *mesh = &shape->mesh;
    uint32_t own = attribute->components, whole = own == 1 ? kind_components(parameter->kind) : own;
    size_t faces = mesh->face_count >> mesh->has_paired_faces;
    const struct {
        uint32_t rate, components;
        size_t count;
    } readings[] = {{RATE_CONSTANT, own, 1},
                    {RATE_CONSTANT, whole, 1},
                    {RATE_VERTEX, own, mesh->vertex_count},
                    {RATE_FACE, own, faces},
                    {RATE_VERTEX, whole, mesh->vertex_count},
                    {RATE_FACE, whole, faces}};
    for (size_t i = 0; i < COUNT_OF(readings) && attribute->count; ++i) {
        if (readings[i].components * readings[i].count == attribute->count) {
            attribute->rate = readings[i].rate;
            attribute->components = readings[i].components;
            return true;
        }
    }
    return false;
}

static bool match(const Shape *shape, const ShaderParameter *parameter, SceneValue *attribute, Error *error)
{
    if (!is_plain_parameter(parameter))
        return attribute->is_whole || FAIL_AT(error, attribute->place,
                                              "%s is no number or vector, so an attribute can "
                                              "set it only in the shape's own material, not within a mix",
                                              attribute->name);
    if (attribute->texts || !components_fit(attribute->components, parameter))
        return FAIL_AT(error, attribute->place, "the shader's %s is %s, and this attribute is not", attribute->name,
                       KIND_NAMES[parameter->kind]);
    if (!attribute->is_bound && !find_rate(shape, parameter, attribute))
        return FAIL_AT(error, attribute->place,
                       "the attribute %s has %zu values, but needs one, one for each of the %u "
                       "faces, or one for each of the %u vertices",
                       attribute->name, attribute->count / attribute->components,
                       shape_faces(shape) >> shape->mesh.has_paired_faces, shape->mesh.vertex_count);
    attribute->is_bound = true;
    return true;
}

static void settle_attribute(Matcher *matcher, const Shape *shape, SceneValue *attribute)
{
    Guess guess = start_guess(attribute->name);
    for (size_t i = 0; i < matcher->bindings.count; ++i) {
        const Shader *shader = bound_shader(matcher->scene, matcher->bindings.items[i]);
        int position = parameter_position(shader, attribute->name);
        if (position >= 0)
            match(shape, shader->parameters + position, attribute, matcher->error);
        for (size_t k = 0; k < shader->parameter_count && position < 0 && attribute->shape_type; ++k)
            consider_name(&guess, shader->parameters[k].name);
    }
    if (!attribute->is_bound && attribute->shape_type)
        warn(matcher->warnings, matcher->error, attribute->place,
             "the parameter \"%s\" of Shape \"%s\" is not used%s%s%s", attribute->name, attribute->shape_type,
             HINT(guess));
}

// A mesh's own uv is an attribute too, for a shader that has a vector of that name.
static void add_uv_attribute(Matcher *matcher, Shape *shape)
{
    bool is_wanted = false;
    for (size_t i = 0; i < matcher->bindings.count && shape->mesh.uvs; ++i) {
        int position = parameter_position(bound_shader(matcher->scene, matcher->bindings.items[i]), "uv");
        const ShaderParameter *parameter =
            bound_shader(matcher->scene, matcher->bindings.items[i])->parameters + (position < 0 ? 0 : position);
        is_wanted |= position >= 0 && is_plain_parameter(parameter) && components_fit(2, parameter);
    }
    if (!is_wanted)
        return;
    Pool *pool = &matcher->scene->texts;
    size_t count = 2 * (size_t)shape->mesh.vertex_count;
    double *numbers = pool_adopt(pool, ALLOCATE(double, count, matcher->error), matcher->error);
    SceneValue *all =
        pool_adopt(pool, ALLOCATE(SceneValue, shape->attribute_count + 1, matcher->error), matcher->error);
    if (!numbers || !all)
        return;
    for (size_t i = 0; i < count; ++i)
        numbers[i] = shape->mesh.uvs[i];
    for (size_t i = 0; i < shape->attribute_count; ++i)
        all[i] = shape->attributes[i];
    all[shape->attribute_count++] = (SceneValue){
        .name = "uv", .count = count, .numbers = numbers, .components = 2, .is_bound = true, .rate = RATE_VERTEX};
    shape->attributes = all;
}

bool settle_attributes(Scene *scene, Warnings *warnings, Error *error)
{
    Matcher matcher = {scene, {0}, ALLOCATE(size_t, scene->materials.count + 1, error), warnings, error};
    for (size_t i = 0; matcher.last_visit && i < scene->shapes.count && error->status == STATUS_OK; ++i) {
        Shape *shape = scene->shapes.items + i;
        matcher.bindings.count = 0;
        gather_shaders(&matcher, shape->material, i + 1);
        add_shader(&matcher, shape->displacement);
        for (size_t k = 0; k < shape->attribute_count; ++k)
            settle_attribute(&matcher, shape, shape->attributes + k);
        add_uv_attribute(&matcher, shape);
    }
    free(matcher.bindings.items);
    free(matcher.last_visit);
    return error->status == STATUS_OK;
}
