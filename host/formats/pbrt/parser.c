// The loop over a file's directives, and those that concern files.
#include "formats/pbrt/parser.h"

#include "base/room.h"
#include "base/text.h"
#include "formats/assets.h"
#include "formats/pbrt/legacy.h"
#include "formats/pbrt/pbrt.h"
#include "scene/finish.h"

#include <string.h>
#include <strings.h>

void read_parameters(Parser *parser, Target target)
{
    parser->parameters.first = take_parameters(parser->lexer, &parser->scratch, parser->state.space);
    parser->parameters.inherited = target == TARGET_NONE ? NULL : parser->state.attributes[target];
}

void read_typed(Parser *parser, Target target)
{
    parser->type = take_string(parser->lexer, &parser->scratch, parser->directive);
    read_parameters(parser, target);
}

void refuse_unknown_type(Parser *parser, const char *known)
{
    PARSE_ERROR(parser, "%s has no type \"%s\"; it takes: %s", parser->directive, parser->type, known);
}

void warn_not_built(Parser *parser, const char *instead)
{
    PARSE_WARNING(parser, "%s \"%s\" is not supported: %s", parser->directive, parser->type, instead);
    ignore_all_parameters(&parser->parameters);
}

const char *resolve_path(Parser *parser, const char *path)
{
    Error cause = {0};
    char *resolved = pool_adopt(&parser->scene->texts, typed_path(parser->path, path, &cause), &cause);
    if (!resolved)
        forward_error(parser->error, &cause, parser->place);
    return resolved ? resolved : "";
}

const char *get_required_path(Parser *parser, const char *name)
{
    const char *path = get_string(&parser->parameters, name, "");
    if (!*path)
        PARSE_ERROR(parser, "%s \"%s\" needs a \"string %s\"", parser->directive, parser->type, name);
    return resolve_path(parser, path);
}

static void read_include(Parser *parser)
{
    include_file(parser, take_string(parser->lexer, &parser->scratch, "Include"));
}

// As Include, but what the file changes of the graphics state ends with it.
static void read_import(Parser *parser)
{
    parser->type = take_string(parser->lexer, &parser->scratch, "Import");
    if (is_model_name(parser->type)) {
        read_model_import(parser);
        return;
    }
    GraphicsState before = parser->state;
    parser->unshared_keys = NULL;
    include_file(parser, parser->type);
    parser->state = before;
}

static void read_checked_camera(Parser *parser)
{
    read_camera(parser);
    check_camera_ranges(parser);
}

static void read_world_begin(Parser *parser)
{
    parser->in_world = true;
    settle_camera(parser);
    settle_legacy_settings(parser);
    parser->state.active_key = 0;
    read_identity(parser);
    name_coordinate_system(parser, "world", parser->state.transform);
    if (!parser->has_film)
        parser->scene->space = *parser->state.space;
}

typedef enum { ANYWHERE, BEFORE_WORLD, IN_WORLD } Scope;

// The most frequent come first.
static const struct {
    const char *name;
    Scope scope;
    void (*read)(Parser *);
} DIRECTIVES[] = {
    {"AttributeBegin", ANYWHERE, read_block_begin},
    {"AttributeEnd", ANYWHERE, read_block_end},
    {"Shape", IN_WORLD, read_shape},
    {"ObjectInstance", IN_WORLD, read_object_instance},
    {"ConcatTransform", ANYWHERE, read_concat_transform},
    {"Transform", ANYWHERE, read_transform},
    {"Translate", ANYWHERE, read_translate},
    {"Rotate", ANYWHERE, read_rotate},
    {"Scale", ANYWHERE, read_scale},
    {"NamedMaterial", IN_WORLD, read_named_material},
    {"Material", IN_WORLD, read_material},
    {"MakeNamedMaterial", IN_WORLD, read_make_named_material},
    {"Texture", IN_WORLD, read_texture},
    {"LightSource", IN_WORLD, read_light_source},
    {"AreaLightSource", IN_WORLD, read_area_light_source},
    {"ObjectBegin", IN_WORLD, read_object_begin},
    {"ObjectEnd", IN_WORLD, read_block_end},
    {"TransformBegin", ANYWHERE, read_block_begin},
    {"TransformEnd", ANYWHERE, read_block_end},
    {"Identity", ANYWHERE, read_identity},
    {"LookAt", ANYWHERE, read_look_at},
    {"CoordinateSystem", ANYWHERE, read_coordinate_system},
    {"CoordSysTransform", ANYWHERE, read_coord_sys_transform},
    {"ActiveTransform", ANYWHERE, read_active_transform},
    {"TransformTimes", BEFORE_WORLD, read_transform_times},
    {"ReverseOrientation", ANYWHERE, read_reverse_orientation},
    {"ColorSpace", ANYWHERE, read_colour_space},
    {"Attribute", ANYWHERE, read_attribute},
    {"Option", ANYWHERE, read_option},
    {"Include", ANYWHERE, read_include},
    {"Import", IN_WORLD, read_import},
    {"MakeNamedMedium", ANYWHERE, read_make_named_medium},
    {"MediumInterface", ANYWHERE, read_medium_interface},
    {"Displacement", IN_WORLD, read_displacement},
    {"Atmosphere", ANYWHERE, read_atmosphere},
    {"Camera", BEFORE_WORLD, read_checked_camera},
    {"DicingCamera", BEFORE_WORLD, read_dicing_camera},
    {"Film", BEFORE_WORLD, read_film},
    {"PixelFilter", BEFORE_WORLD, read_pixel_filter},
    {"Sampler", BEFORE_WORLD, read_sampler},
    {"Integrator", BEFORE_WORLD, read_integrator},
    {"Accelerator", BEFORE_WORLD, read_accelerator},
    {"WorldBegin", BEFORE_WORLD, read_world_begin},
    {"WorldEnd", IN_WORLD, read_world_end},
};

static void refuse_directive(Parser *parser, Token token)
{
    const char *likely = NULL;
    for (size_t i = 0; i < COUNT_OF(DIRECTIVES) && token.length >= 3; ++i) {
        const char *name = DIRECTIVES[i].name;
        if (strncasecmp(name, token.text, smaller(token.length, strlen(name))) == 0 &&
            (!likely || strlen(name) == token.length))
            likely = name;
    }
    char shown[64];
    PARSE_ERROR(parser, "expected a directive, but found %s%s%s%s%s", describe_token(token, shown),
                explain_characters(token.text, token.length), likely ? " (did you mean " : "", likely ? likely : "",
                likely ? "?)" : "");
}

static void read_directive(Parser *parser)
{
    Token token = take_token(parser->lexer);
    parser->place = token.place;
    parser->type = "";
    parser->parameters = (Parameters){.place = token.place, .error = parser->error};
    size_t i = 0;
    while (i < COUNT_OF(DIRECTIVES) && !token_is(token, DIRECTIVES[i].name))
        ++i;
    if (i == COUNT_OF(DIRECTIVES)) {
        refuse_directive(parser, token);
        return;
    }
    parser->directive = DIRECTIVES[i].name;
    if (DIRECTIVES[i].scope == (parser->in_world ? BEFORE_WORLD : IN_WORLD))
        PARSE_ERROR(parser, "%s is not allowed %s WorldBegin", parser->directive,
                    parser->in_world ? "after" : "before");
    else
        DIRECTIVES[i].read(parser);
    warn_of_unused(&parser->parameters, parser->warnings, parser->directive, parser->type);
    parser->parameters.first = NULL;
    pool_clear(&parser->scratch);
    place_lack_of_memory(parser->error, token.place);
}

void read_directives(Parser *parser, const char *name, Bytes text)
{
    Lexer lexer, *outer = parser->lexer;
    start_lexer(&lexer, name, text, parser->error);
    parser->lexer = &lexer;
    while (lexer.next.kind != TOKEN_END && !parser_failed(parser))
        read_directive(parser);
    parser->lexer = outer;
    parser->place = lexer.place;
}

static bool check_ending(Parser *parser)
{
    if (parser->stack.count) {
        const SavedState *open = parser->stack.items + parser->stack.count - 1;
        set_error_at(parser->error, open->place, "this %s is never ended", open->opener);
    }
    if (!parser->in_world)
        PARSE_ERROR(parser, "the scene ends without a WorldBegin");
    return !parser_failed(parser) && check_all_defined(&parser->materials, parser->error) &&
           check_all_defined(&parser->objects, parser->error) && check_all_defined(&parser->media, parser->error) &&
           check_all_defined(&parser->float_textures, parser->error) &&
           check_all_defined(&parser->spectrum_textures, parser->error) && check_scene_ranges(parser);
}

static void free_parser(Parser *parser)
{
    for (size_t i = 0; i < parser->volume_files.count; ++i)
        close_volume_file(parser->volume_files.items + i);
    free(parser->volume_files.items);
    table_free(&parser->volume_paths);
    free_inclusions(&parser->inclusions);
    free(parser->stack.items);
    free(parser->carriers.items);
    free(parser->coordinate_systems.items);
    table_free(&parser->coordinate_system_names);
    table_free(&parser->image_keys);
    table_free(&parser->shader_paths);
    free_legacy(&parser->legacy);
    free_names(&parser->materials);
    free_names(&parser->objects);
    free_names(&parser->media);
    free_names(&parser->float_textures);
    free_names(&parser->spectrum_textures);
    free_importer(&parser->importer);
    pool_free(&parser->attributes);
    pool_free(&parser->scratch);
}

// The text is freed before the assets are loaded, if it `is_own`.
static bool read_text(const char *path, Bytes text, bool is_own, const ModelWishes *wishes, Scene *scene,
                      Warnings *warnings, Error *error)
{
    const char *shown = strcmp(path, "-") == 0 ? "<stdin>" : path;
    const char *name = pool_text(&scene->texts, shown, strlen(shown), error);
    Parser parser = {.scene = scene,
                     .warnings = warnings,
                     .error = error,
                     .path = path,
                     .state = {.space = &SRGB},
                     .importer = {.scene = scene, .wishes = wishes, .warnings = warnings, .error = error},
                     .materials.kind = "material",
                     .objects.kind = "object",
                     .media.kind = "medium",
                     .float_textures.kind = "float texture",
                     .spectrum_textures.kind = "spectrum texture"};
    parser.is_v3 = ends_with_world_end(text); // unless its Film says otherwise
    read_identity(&parser);
    add_default_material(&parser);
    if (name)
        read_directives(&parser, name, text);
    if (is_own)
        free(text.bytes);
    bool done = name && check_ending(&parser) && place_carriers(&parser) && resolve_shader_strings(&parser) &&
                finish_imports(&parser.importer);
    free_parser(&parser);
    return done && load_assets(scene, wishes->earlier, warnings, error) && finish_scene(scene, warnings, error);
}

bool read_pbrt_with(const char *path, const ModelWishes *wishes, Scene *scene, Warnings *warnings, Error *error)
{
    *scene = empty_scene();
    Bytes text;
    return read_file(path, &text, error) && read_text(path, text, true, wishes, scene, warnings, error);
}

bool read_pbrt_text(const char *path, Bytes text, const ModelWishes *wishes, Scene *scene, Warnings *warnings,
                    Error *error)
{
    *scene = empty_scene();
    note_text(text.bytes, text.size);
    return read_text(path, text, false, wishes, scene, warnings, error);
}
