// Works out each binding's strings, checks the words among them, and finds the files that they name.
#include "formats/pbrt/media.h"

#include "base/file.h"

#include <string.h>

enum { MAX_STRING_BYTES = 4096 };

// Kernels vary only numbers and vectors. For any other attribute the shape gets its own copy of its material.
static void apply_whole_attributes(Parser *parser, Shape *shape)
{
    Scene *scene = parser->scene;
    SceneMaterial material = scene->materials.items[shape->material - 1];
    if (!material.parameters.shader)
        return;
    Binding binding = scene->bindings.items[material.parameters.shader - 1];
    const Shader *shader = bound_shader(scene, material.parameters.shader);
    const SceneValue **values = NULL;
    size_t size = shader->parameter_count * sizeof(const SceneValue *);
    for (size_t i = shape->attribute_count; i--;) { // the first of a name has the last word
        SceneValue *attribute = shape->attributes + i;
        int position = parameter_position(shader, attribute->name);
        if (position < 0 || is_plain_parameter(shader->parameters + position))
            continue;
        if (!values && (values = pool_adopt(&scene->texts, allocate(size, 1, parser->error), parser->error)))
            memcpy((void *)values, (const void *)binding.values, size);
        if (!values || !fit_value(attribute, shader->parameters + position, parser->error))
            return;
        values[position] = attribute;
        attribute->is_bound = attribute->is_whole = true;
    }
    binding.values = values;
    material.parameters.shader = (uint32_t)scene->bindings.count + 1;
    if (values && APPEND(scene->bindings, binding, parser->error) && APPEND(scene->materials, material, parser->error))
        shape->material = (uint32_t)scene->materials.count;
}

static SceneString spell_source(Parser *parser, const Shader *shader, const Binding *binding, StringSource source)
{
    if (source.kind == SOURCE_TEXT)
        return (SceneString){.text = source.text};
    const SceneString *second = binding->strings + source.second;
    if (source.kind == SOURCE_PARAMETER) {
        const SceneValue *value = shader->parameters[source.first].is_array ? NULL : binding->values[source.first];
        return value ? (SceneString){.text = value->texts[0], .is_from_scene = true} : *second;
    }
    const SceneString *first = binding->strings + source.first;
    if (strlen(first->text) + strlen(second->text) > MAX_STRING_BYTES)
        PARSE_ERROR(parser, "%s joins a string of more than %d bytes", shader->path, MAX_STRING_BYTES);
    char *text = parser_failed(parser) ? NULL : format_text(parser->error, "%s%s", first->text, second->text);
    text = pool_adopt(&parser->scene->texts, text, parser->error);
    return (SceneString){.text = text ? text : "", .is_from_scene = first->is_from_scene || second->is_from_scene};
}

typedef struct {
    SceneString *first, *end;
} StringSpan;

// An array parameter stands for all its elements.
static StringSpan strings_of(const Shader *shader, const Binding *binding, uint32_t position)
{
    StringSource source = shader->sources[position];
    if (source.kind != SOURCE_PARAMETER || !shader->parameters[source.first].is_array)
        return (StringSpan){binding->strings + position, binding->strings + position + 1};
    return (StringSpan){binding->strings + first_array_string(shader, binding, source.first),
                        binding->strings + first_array_string(shader, binding, source.first + 1)};
}

// For a UDIM set, whether its first tile does.
static bool image_exists(Parser *parser, const char *path)
{
    const char *mark = strstr(path, "<UDIM>");
    char *tile =
        mark ? format_text(parser->error, "%.*s1001%s", (int)(mark - path), path, mark + strlen("<UDIM>")) : NULL;
    bool exists = file_exists(tile ? tile : path);
    free(tile);
    return exists;
}

// Beside the file that spells its name, else beside the other of scene and shader.
static const char *image_path(Parser *parser, const Shader *shader, const SceneString *string)
{
    const char *by_scene = resolve_path(parser, string->text);
    const char *by_shader =
        pool_adopt(&parser->scene->texts, typed_path(shader->path, string->text, parser->error), parser->error);
    if (!by_shader)
        return by_scene;
    const char *first = string->is_from_scene ? by_scene : by_shader,
               *second = string->is_from_scene ? by_shader : by_scene;
    return !image_exists(parser, first) && image_exists(parser, second) ? second : first;
}

static void load_image(Parser *parser, const Shader *shader, SceneString *string, int way)
{
    if (!*string->text || way < 0 || string->images[way])
        return;
    ImageParameters found =
        find_images(parser, image_path(parser, shader, string), way == READ_AS_DATA ? IMAGE_DATA : IMAGE_SURFACE_COLOUR,
                    way == READ_AS_COLOUR ? ENCODING_SRGB : ENCODING_LINEAR, true);
    string->images[way] = found.image;
    string->udim_count = found.udim_count;
}

static void load_grid(Parser *parser, const Shader *shader, SceneString *string, const char *channel)
{
    for (size_t k = 0; k < string->grids.count; ++k)
        if (strcmp(string->grids.items[k].name, channel) == 0)
            return;
    if (!*string->text || !*channel || parser_failed(parser))
        return;
    GridSource source = {.kind = SOURCE_FILE, .file = find_volume_file(parser, image_path(parser, shader, string))};
    SceneField field = source.file ? find_own_field(parser, &source, channel, 3, true) : (SceneField){0};
    field.name = channel;
    (void)APPEND(string->grids, field, parser->error);
}

static void follow_use(Parser *parser, const Shader *shader, const Binding *binding, StringUse use)
{
    StringSpan span = strings_of(shader, binding, use.source);
    for (SceneString *string = span.first; string < span.end; ++string) {
        parser->place = string->is_from_scene ? binding->place : use.place;
        // The empty string is also what a variable holds before it is set.
        if (use.kind == AS_WORD && *string->text && word_meaning(use.detail, string->text) < 0)
            PARSE_ERROR(parser, "\"%.60s\" is not one of: %s", string->text, group_words(use.detail));
        string->is_imported |= use.kind == AS_MESSAGE;
        StringSpan details =
            use.kind == AS_IMAGE || use.kind == AS_VOLUME ? strings_of(shader, binding, use.detail) : (StringSpan){0};
        for (const SceneString *detail = details.first; detail != details.end; ++detail) {
            if (use.kind == AS_VOLUME)
                load_grid(parser, shader, string, detail->text);
            else
                load_image(parser, shader, string,
                           *detail->text ? word_meaning(WORDS_ENCODING, detail->text) : READ_AS_COLOUR);
        }
    }
}

static void resolve_binding(Parser *parser, Binding *binding)
{
    const Shader *shader = parser->scene->shaders.items + binding->shader - 1;
    parser->place = binding->place;
    binding->string_count = first_array_string(shader, binding, shader->parameter_count);
    binding->strings =
        pool_adopt(&parser->scene->texts, ALLOCATE(SceneString, binding->string_count, parser->error), parser->error);
    if (!binding->strings)
        return;
    SceneString *next = binding->strings;
    for (size_t k = 0; k < shader->source_count; ++k)
        *next++ = spell_source(parser, shader, binding, shader->sources[k]);
    for (size_t k = 0; k < shader->parameter_count; ++k) {
        const SceneValue *value = shader->parameters[k].is_array ? binding->values[k] : NULL;
        for (size_t i = 0; value && value->texts && i < value->count; ++i)
            *next++ = (SceneString){.text = value->texts[i], .is_from_scene = true};
    }
    for (size_t k = 0; k < shader->use_count; ++k)
        follow_use(parser, shader, binding, shader->uses[k]);
    for (SceneString *string = binding->strings; string < next; ++string)
        if (string->grids.items && !pool_adopt(&parser->scene->texts, string->grids.items, parser->error))
            string->grids = (SceneFields){0};
    pool_free(&parser->scratch);
}

bool resolve_shader_strings(Parser *parser)
{
    Scene *scene = parser->scene;
    for (size_t i = 0; i < scene->shapes.count && !parser_failed(parser); ++i)
        if (scene->shapes.items[i].attribute_count)
            apply_whole_attributes(parser, scene->shapes.items + i);
    for (size_t i = 0; i < scene->bindings.count && !parser_failed(parser); ++i)
        resolve_binding(parser, scene->bindings.items + i);
    return !parser_failed(parser);
}
