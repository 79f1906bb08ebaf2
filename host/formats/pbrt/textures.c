// The Texture directive, and parameters that may be a constant or a texture.
#include "formats/pbrt/legacy.h"

#include "base/system.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

enum { MAX_UDIM_TILES = 1000, MAX_OCTAVES = 64 };

// Gives a name's texture its place in the scene at its first mention.
static uint32_t mention_texture(Parser *parser, Names *names, const char *text, bool defines, Place place)
{
    uint32_t fresh = (uint32_t)parser->scene->textures.count + 1;
    const Name *name = mention_name(names, text, fresh, defines, place, parser->error);
    if (!name || (name->number == fresh && !APPEND(parser->scene->textures, (SceneTexture){0}, parser->error)))
        return 0;
    return name->number;
}

static Input named_input(Parser *parser, const Parameter *parameter, bool is_colour)
{
    if (parameter->count != 1) {
        set_error_at(parser->error, parameter->place, "%s needs the name of one texture", parameter->name);
        return scalar_input(0);
    }
    const char *text = parameter->strings[0];
    bool is_spectrum =
        is_colour && (find_name(&parser->spectrum_textures, text) || !find_name(&parser->float_textures, text));
    return texture_input(mention_texture(parser, is_spectrum ? &parser->spectrum_textures : &parser->float_textures,
                                         text, false, parameter->place));
}

Input get_scalar_input(Parser *parser, const char *name, Input fallback)
{
    const Parameter *parameter = find_counted(&parser->parameters, name, ANY_NUMBER | 1 << TYPE_TEXTURE, 1);
    if (!parameter)
        return fallback;
    return parameter->type == TYPE_TEXTURE ? named_input(parser, parameter, false)
                                           : scalar_input(parameter->numbers[0]);
}

Input get_colour_input(Parser *parser, const char *name, Input fallback)
{
    const Parameter *parameter = find_parameter(&parser->parameters, name, ANY_COLOUR | 1 << TYPE_TEXTURE);
    if (!parameter)
        return fallback;
    return parameter->type == TYPE_TEXTURE ? named_input(parser, parameter, true)
                                           : constant_input(parameter_colour(parser, parameter, false));
}

Input add_step(Parser *parser, uint32_t kind, Input first, Input second)
{
    SceneTexture texture = {.step = {.kind = kind, .as.operands = {first, second}}, .place = parser->place};
    return texture_input(
        APPEND(parser->scene->textures, texture, parser->error) ? (uint32_t)parser->scene->textures.count : 0);
}

// Adds the files of a UDIM set that exist, or the one file. Returns the first one's number and their count.
static void add_files(Parser *parser, SceneImage image, ImageParameters *result)
{
    Scene *scene = parser->scene;
    const char *path = image.path, *mark = strstr(path, "<UDIM>");
    *result = (ImageParameters){.image = (uint32_t)scene->images.count + 1};
    if (!mark)
        (void)APPEND(scene->images, image, parser->error);
    for (image.udim_tile = 0; mark && image.udim_tile < MAX_UDIM_TILES && !parser_failed(parser); ++image.udim_tile) {
        char *tile = format_text(parser->error, "%.*s%u%s", (int)(mark - path), path, 1001 + image.udim_tile,
                                 mark + strlen("<UDIM>"));
        if (tile && file_exists(tile)) {
            image.path = pool_adopt(&scene->texts, tile, parser->error);
            result->udim_count += APPEND(scene->images, image, parser->error);
        } else {
            free(tile);
        }
    }
    if (mark && result->udim_count == 0)
        PARSE_ERROR(parser, "no file matches %s with a tile number from 1001 to 2000", path);
}

ImageParameters find_images(Parser *parser, const char *path, ImageRole role, float encoding, bool needs_levels)
{
    ImageParameters result = {0};
    char *key = pool_adopt(
        &parser->scratch, format_text(parser->error, "%d %a %d %s", role, encoding, needs_levels, path), parser->error);
    char *count_key =
        key ? pool_adopt(&parser->scratch, format_text(parser->error, "count %s", key), parser->error) : NULL;
    if (!count_key || parser_failed(parser))
        return result;
    result.image = table_find(&parser->image_keys, key, strlen(key));
    if (result.image) {
        result.udim_count = table_find(&parser->image_keys, count_key, strlen(count_key)) - 1;
        return result;
    }
    add_files(
        parser,
        (SceneImage){
            .path = path, .place = parser->place, .encoding = encoding, .role = role, .needs_levels = needs_levels},
        &result);
    if (table_put(&parser->image_keys, key, strlen(key), result.image, parser->error))
        table_put(&parser->image_keys, count_key, strlen(count_key), result.udim_count + 1, parser->error);
    return result;
}

uint32_t add_image(Parser *parser, const char *path, ImageRole role, float encoding, bool needs_levels)
{
    return find_images(parser, path, role, encoding, needs_levels).image;
}

uint32_t add_image_texture(Parser *parser, const char *path, ImageRole role, float encoding, uint32_t wrap)
{
    // One level: a light must look the same to every ray, and pbrt does not filter normal maps.
    ImageParameters image = find_images(parser, path, role, encoding, false);
    image.wrap = wrap;
    image.lookup = LOOKUP_BILINEAR;
    image.scale = 1;
    SceneTexture texture = {{.kind = TEXTURE_IMAGE, .as.image = image}, identity_transform(), parser->place};
    return APPEND(parser->scene->textures, texture, parser->error) ? (uint32_t)parser->scene->textures.count : 0;
}

static float get_encoding(Parser *parser)
{
    const Parameter *switched = find_counted(&parser->parameters, "gamma", ANY_NUMBER | 1 << TYPE_BOOL, 1);
    if (switched && switched->type == TYPE_BOOL)
        return switched->numbers[0] != 0 ? ENCODING_SRGB : ENCODING_LINEAR;
    if (switched)
        PARSE_WARNING(parser, "gamma is true or false; a number has no effect");
    const char *name = get_string(&parser->parameters, "encoding", "sRGB"), *end = name;
    if (word_position("sRGB srgb", name) >= 0)
        return ENCODING_SRGB;
    if (strcmp(name, "linear") == 0)
        return ENCODING_LINEAR;
    double gamma = strncmp(name, "gamma ", 6) == 0 ? parse_number(name + 6, &end) : 0;
    if (gamma >= 0.01 && gamma <= 100 && !*end)
        return (float)gamma;
    PARSE_ERROR(parser, "encoding cannot be \"%s\"; it takes \"sRGB\", \"linear\", or \"gamma\" and a number", name);
    return ENCODING_LINEAR;
}

static ImageParameters get_image_parameters(Parser *parser, bool is_colour)
{
    Parameters *parameters = &parser->parameters;
    const char *path = get_required_path(parser, "filename");
    ImageRole role = is_colour ? IMAGE_SURFACE_COLOUR : parser->is_v3 ? IMAGE_LUMINANCE : IMAGE_DATA;
    ImageParameters image = find_images(parser, path, role, get_encoding(parser), true);
    uint32_t lookup = get_bool(parameters, "trilinear", false) ? LOOKUP_TRILINEAR
                      : parser->is_v3                          ? LOOKUP_ANISOTROPIC
                                                               : LOOKUP_BILINEAR;
    image.wrap = get_choice(parameters, "wrap", "repeat clamp black octahedralsphere", WRAP_REPEAT);
    image.wrap = image.udim_count ? WRAP_CLAMP : image.wrap;
    image.lookup = (uint32_t)smaller(get_choice(parameters, "filter", "point bilinear trilinear ewa EWA", lookup),
                                     LOOKUP_ANISOTROPIC);
    image.is_scalar = role == IMAGE_DATA;
    image.is_inverted = get_bool(parameters, "invert", false);
    image.scale = (float)get_any_float(parameters, "scale", 1);
    image.max_anisotropy = (float)most(get_any_float(parameters, "maxanisotropy", 8), 1);
    return image;
}

static Transform world_to_texture(Parser *parser)
{
    Transform to_world = current_transform(parser), inverse = identity_transform();
    if (!invert(&to_world, &inverse))
        PARSE_ERROR(parser, "the texture's transform flattens space");
    return inverse;
}

// pbrt-v3 applies the transform the wrong way round, and scenes are made to suit.
static void map_solid(Parser *parser, SceneTexture *texture)
{
    texture->step.mapping = MAPPING_SOLID;
    texture->to_texture = parser->is_v3 ? current_transform(parser) : world_to_texture(parser);
}

static void map_flat(Parser *parser, SceneTexture *texture)
{
    Parameters *parameters = &parser->parameters;
    uint32_t mapping = texture->step.mapping =
        get_choice(parameters, "mapping", "uv planar spherical cylindrical", MAPPING_UV);
    bool follows_transform = parser->is_v3 ? mapping > MAPPING_PLANAR : mapping != MAPPING_UV;
    texture->to_texture = follows_transform ? world_to_texture(parser) : identity_transform();
    if (parser->is_v3 && mapping == MAPPING_CYLINDRICAL)
        texture->step.mapping = MAPPING_LEGACY_CYLINDRICAL;
    if (mapping > MAPPING_PLANAR)
        return;
    Vec3 s = mapping == MAPPING_UV ? (Vec3){get_any_float(parameters, "uscale", 1), 0, 0}
                                   : get_triple(parameters, "v1", (Vec3){1, 0, 0});
    Vec3 t = mapping == MAPPING_UV ? (Vec3){0, get_any_float(parameters, "vscale", 1), 0}
                                   : get_triple(parameters, "v2", (Vec3){0, 1, 0});
    Transform project = {{{s.x, s.y, s.z, get_any_float(parameters, "udelta", 0)},
                          {t.x, t.y, t.z, get_any_float(parameters, "vdelta", 0)}}};
    texture->to_texture = compose(project, texture->to_texture);
}

static void get_noise(Parser *parser, SceneTexture *texture)
{
    Parameters *parameters = &parser->parameters;
    NoiseParameters noise = {6, 0.5F, 1, 0};
    if (texture->step.kind != TEXTURE_WINDY) {
        noise.octaves = get_integer(parameters, "octaves", 8, 0, MAX_OCTAVES);
        noise.roughness = (float)get_any_float(parameters, "roughness", 0.5);
    }
    if (texture->step.kind == TEXTURE_MARBLE) {
        noise.scale = (float)get_any_float(parameters, "scale", 1);
        noise.variation = (float)get_any_float(parameters, "variation", 0.2);
    }
    texture->step.as.noise = noise;
    map_solid(parser, texture);
}

// The textures that blend their operands.
static void get_blend(Parser *parser, SceneTexture *texture, bool is_colour)
{
    Input (*get)(Parser *, const char *, Input) = is_colour ? get_colour_input : get_scalar_input;
    Input *operands = texture->step.as.operands, zero = scalar_input(0), one = scalar_input(1);
    uint32_t kind = texture->step.kind;
    if (kind == TEXTURE_SCALE &&
        (has_parameter(&parser->parameters, "tex1") || has_parameter(&parser->parameters, "tex2"))) {
        operands[0] = get(parser, "tex1", one);
        operands[1] = get(parser, "tex2", one);
    } else if (kind == TEXTURE_SCALE) {
        operands[0] = get(parser, "tex", one);
        operands[1] = get_scalar_input(parser, "scale", one);
    } else if (kind == TEXTURE_BILERP) {
        static const char *const corners[] = {"v00", "v01", "v10", "v11"};
        for (int k = 0; k < 4; ++k)
            operands[k] = get(parser, corners[k], k % 2 ? one : zero);
    } else if (kind == TEXTURE_DOTS) {
        // pbrt paints the dots with "outside" and the ground with "inside", and scenes are made to suit.
        operands[0] = get(parser, "outside", zero);
        operands[1] = get(parser, "inside", one);
    } else {
        operands[0] = get(parser, "tex1", kind == TEXTURE_CHECKERBOARD ? one : zero);
        operands[1] = get(parser, "tex2", kind == TEXTURE_CHECKERBOARD ? zero : one);
    }
    if (kind == TEXTURE_CHECKERBOARD)
        ignore_parameters(&parser->parameters, "aamode"); // the pixel's samples smooth it either way
    if (kind == TEXTURE_MIX)
        operands[2] = get_scalar_input(parser, "amount", scalar_input(0.5));
    if (kind == TEXTURE_DIRECTION_MIX) {
        Transform to_world = current_transform(parser);
        operands[2] = constant_input(
            vec_unit(transform_vector(&to_world, get_triple(&parser->parameters, "dir", (Vec3){0, 1, 0}))));
    }
    if (kind == TEXTURE_CHECKERBOARD && get_integer(&parser->parameters, "dimension", 2, 2, 3) == 3)
        map_solid(parser, texture);
    else if (kind >= TEXTURE_BILERP)
        map_flat(parser, texture);
}

static SceneTexture make_texture(Parser *parser, bool is_colour)
{
    // In the order of the TEXTURE_ kinds, then one that is none.
    static const char kinds[] =
        "imagemap scale mix directionmix bilerp checkerboard dots uv fbm wrinkled windy marble constant";
    int kind = word_position(kinds, parser->type);
    SceneTexture texture = {.step.kind = (uint32_t)kind, .place = parser->place};
    if (type_is(parser, "constant ptex")) {
        Input value =
            (is_colour ? get_colour_input : get_scalar_input)(parser, "value", scalar_input(kind < 0 ? 0.5 : 1));
        texture.step = (TextureStep){.kind = TEXTURE_SCALE, .as.operands = {value, scalar_input(1)}};
        if (kind < 0)
            warn_not_built(parser, "a constant of 0.5 takes its place");
    } else if (kind < 0) {
        refuse_unknown_type(parser, kinds);
    } else if (kind == TEXTURE_IMAGE) {
        texture.step.as.image = get_image_parameters(parser, is_colour);
        map_flat(parser, &texture);
    } else if (kind == TEXTURE_UV) {
        map_flat(parser, &texture);
    } else if (kind >= TEXTURE_FBM) {
        get_noise(parser, &texture);
    } else {
        get_blend(parser, &texture, is_colour);
    }
    return texture;
}

void read_texture(Parser *parser)
{
    const char *name = take_string(parser->lexer, &parser->scratch, "the texture's name");
    const char *values = take_string(parser->lexer, &parser->scratch, "the texture's kind of value");
    bool is_colour = word_position("spectrum color rgb", values) >= 0;
    if (!is_colour && strcmp(values, "float") != 0)
        PARSE_ERROR(parser, "a texture's values are \"float\" or \"spectrum\", not \"%s\"", values);
    read_typed(parser, TARGET_TEXTURE);
    SceneTexture texture = make_texture(parser, is_colour);
    uint32_t number = mention_texture(parser, is_colour ? &parser->spectrum_textures : &parser->float_textures, name,
                                      true, parser->place);
    if (number)
        parser->scene->textures.items[number - 1] = texture;
}
