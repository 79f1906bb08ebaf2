// The statements that name shaders, the values that they give them, and shapes' attributes.
#include "formats/pbrt/parser.h"

#include "base/spelling.h"

#include <string.h>

static void *keep_memory(Parser *parser, size_t count, size_t size)
{
    return pool_adopt(&parser->scene->texts, allocate(count, size, parser->error), parser->error);
}

static const char *keep_text(Parser *parser, const char *text)
{
    return pool_text(&parser->scene->texts, text, strlen(text), parser->error);
}

static void keep_numbers(Parser *parser, const Parameter *parameter, bool is_light, SceneValue *value)
{
    bool is_triples = parameter->type == TYPE_RGB || parameter->type == TYPE_XYZ;
    bool is_colour = is_triples || parameter->type == TYPE_BLACKBODY || parameter->type == TYPE_SPECTRUM;
    value->components = is_colour || ANY_TRIPLE >> parameter->type & 1                      ? 3
                        : parameter->type == TYPE_POINT2 || parameter->type == TYPE_VECTOR2 ? 2
                                                                                            : 1;
    value->count = is_colour && !is_triples ? 3 : parameter->count;
    double *numbers = keep_memory(parser, value->count, sizeof *numbers);
    value->numbers = numbers;
    if (!numbers || !value->count)
        return;
    if (is_colour && !is_triples) {
        memcpy(numbers, (Vec3[]){parameter_colour(parser, parameter, is_light || parameter->type == TYPE_BLACKBODY)},
               sizeof(Vec3));
        return;
    }
    memcpy(numbers, parameter->numbers, value->count * sizeof *numbers);
    Transform convert = is_colour ? parameter_conversion(parser, parameter, is_light) : identity_transform();
    for (size_t i = 0; is_colour && i < value->count; i += 3)
        memcpy(numbers + i, (Vec3[]){transform_vector(&convert, (Vec3){numbers[i], numbers[i + 1], numbers[i + 2]})},
               sizeof(Vec3));
}

// Colours become the film's.
static SceneValue keep_value(Parser *parser, const Parameter *parameter, bool is_light)
{
    SceneValue value = {.name = keep_text(parser, parameter->name),
                        .count = parameter->count,
                        .components = 1,
                        .place = parameter->place};
    if (parameter->type != TYPE_STRING) {
        keep_numbers(parser, parameter, is_light, &value);
        return value;
    }
    const char **texts = keep_memory(parser, parameter->count, sizeof *texts);
    for (size_t i = 0; texts && i < parameter->count; ++i)
        texts[i] = keep_text(parser, parameter->strings[i]);
    value.texts = texts;
    return value;
}

// Returns its number, or 0.
static uint32_t find_shader(Parser *parser, const char *path)
{
    Scene *scene = parser->scene;
    uint32_t number = table_find(&parser->shader_paths, path, strlen(path));
    if (number || parser_failed(parser))
        return number;
    if (scene->shaders.count == MAX_SHADERS)
        PARSE_ERROR(parser, "a scene may use at most %d shader files", MAX_SHADERS);
    if (parser_failed(parser) || !APPEND(scene->shaders, (Shader){0}, parser->error))
        return 0;
    number = (uint32_t)scene->shaders.count;
    return load_shader(path, parser->place, scene->shaders.items + number - 1, parser->error) &&
                   table_put(&parser->shader_paths, path, strlen(path), number, parser->error)
               ? number
               : 0;
}

// NULL if the statement does not give it.
static const SceneValue *get_value(Parser *parser, const Shader *shader, const ShaderParameter *wanted)
{
    bool is_taken = word_position("filename shadowshader", wanted->name) >= 0 ||
                    (strcmp(wanted->name, "type") == 0 && strncmp(parser->directive, "MakeNamed", 9) == 0);
    const Parameter *given = is_taken ? NULL : find_parameter(&parser->parameters, wanted->name, ~0U);
    if (given && given->type == TYPE_TEXTURE)
        set_error_at(parser->error, given->place,
                     "a shader's parameter cannot be a texture; give the shader the image's "
                     "name as a string, for its texture( )");
    SceneValue *value = given && !parser_failed(parser) ? keep_memory(parser, 1, sizeof(SceneValue)) : NULL;
    if (value)
        *value = keep_value(parser, given, shader->context == CONTEXT_LIGHT);
    return value && !parser_failed(parser) && fit_value(value, wanted, parser->error) ? value : NULL;
}

uint32_t bind_shader(Parser *parser, const char *file, uint32_t context)
{
    Scene *scene = parser->scene;
    Binding binding = {.shader = find_shader(parser, get_required_path(parser, file)), .place = parser->place};
    if (!binding.shader)
        return 0;
    const Shader *shader = scene->shaders.items + binding.shader - 1;
    if (shader->context != context)
        PARSE_ERROR(parser, "%s holds a %s shader, but a %s shader is needed here", shader->path,
                    CONTEXT_NAMES[shader->context], CONTEXT_NAMES[context]);
    binding.to_world =
        context == CONTEXT_SURFACE || context == CONTEXT_DISPLACE ? identity_transform() : current_transform(parser);
    binding.values = keep_memory(parser, shader->parameter_count, sizeof(const SceneValue *));
    for (size_t k = 0; binding.values && k < shader->parameter_count; ++k)
        binding.values[k] = get_value(parser, shader, shader->parameters + k);
    return !parser_failed(parser) && APPEND(scene->bindings, binding, parser->error) ? (uint32_t)scene->bindings.count
                                                                                     : 0;
}

void warn_of_strangers(Parser *parser, uint32_t binding)
{
    for (Parameter *given = parser->parameters.first; binding && given; given = given->next) {
        const Shader *shader = bound_shader(parser->scene, binding);
        Guess guess = start_guess(given->name);
        for (size_t k = 0; k < shader->parameter_count && !given->is_used; ++k)
            consider_name(&guess, shader->parameters[k].name);
        if (!given->is_used && parameter_position(shader, given->name) < 0) {
            warn(parser->warnings, parser->error, given->place, "%s has no parameter \"%s\"%s%s%s", shader->path,
                 given->name, HINT(guess));
            given->is_used = true;
        }
    }
}

static bool is_attribute(const Parser *parser, const Parameter *parameter)
{
    for (const Parameter *own = parser->parameters.first; own && own != parameter; own = own->next)
        if (strcmp(own->name, parameter->name) == 0)
            return false;
    return !parameter->is_used && parameter->type != TYPE_TEXTURE;
}

void get_attributes(Parser *parser, Shape *shape)
{
    ARRAY(SceneValue) attributes = {0};
    Parameter *lists[] = {parser->parameters.first, parser->parameters.inherited};
    for (size_t list = 0; list < 2; ++list) {
        for (Parameter *parameter = lists[list]; parameter && !parser_failed(parser); parameter = parameter->next) {
            if (!is_attribute(parser, parameter))
                continue;
            SceneValue attribute = keep_value(parser, parameter, false);
            attribute.shape_type = list == 0 ? keep_text(parser, parser->type) : NULL;
            parameter->is_used = list == 0;
            (void)APPEND(attributes, attribute, parser->error);
        }
    }
    shape->attributes = pool_adopt(&parser->scene->texts, attributes.items, parser->error);
    shape->attribute_count = shape->attributes ? attributes.count : 0;
}

static uint32_t read_shader_statement(Parser *parser, uint32_t context)
{
    read_typed(parser, TARGET_NONE);
    if (!type_is(parser, "vex none"))
        refuse_unknown_type(parser, "vex none");
    uint32_t binding = type_is(parser, "vex") ? bind_shader(parser, "filename", context) : 0;
    if (context == CONTEXT_DISPLACE)
        ignore_parameters(&parser->parameters, "bound"); // true bounds are measured
    warn_of_strangers(parser, binding);
    return binding;
}

void read_displacement(Parser *parser) { parser->state.displacement = read_shader_statement(parser, CONTEXT_DISPLACE); }

void read_atmosphere(Parser *parser)
{
    if (parser->scene->fog)
        PARSE_WARNING(parser, "a scene has one Atmosphere: this takes the place of the one before");
    parser->scene->fog = read_shader_statement(parser, CONTEXT_FOG);
}
