// The LightSource and AreaLightSource directives.
#include "formats/pbrt/parser.h"

#include "shared/shadow_maps.h"

#include <float.h>
#include <string.h>

// A power or an illuminance; pbrt takes one that is not positive as not given.
static double get_target(Parser *parser, const char *name)
{
    return most(get_any_float(&parser->parameters, name, 0), 0);
}

// pbrt-v3's scale is a colour, and it has counts of samples that change only the noise.
static Vec3 get_scaled(Parser *parser, Vec3 colour)
{
    ignore_parameters(&parser->parameters, "samples nsamples");
    const Parameter *given = find_parameter(&parser->parameters, "scale", ANY_COLOUR);
    Vec3 scale = !given || ANY_NUMBER >> given->type & 1
                     ? vec_splat(get_float(&parser->parameters, "scale", 1, 0, FLT_MAX))
                     : get_light_colour(parser, "scale");
    return (Vec3){colour.x * scale.x, colour.y * scale.y, colour.z * scale.z};
}

// `unit_amount` is the power or illuminance that a colour of 1 gives.
static void scale_to_target(Parser *parser, const char *name, double unit_amount, SceneLight *light)
{
    double target = get_target(parser, name);
    if (target > 0 && unit_amount > 0)
        light->colour = vec_scale(light->colour, target / unit_amount);
}

// Moves the light to "from", and turns its z axis toward "to".
static void aim(Parser *parser, SceneLight *light)
{
    Vec3 from = get_triple(&parser->parameters, "from", vec_splat(0));
    Vec3 z = vec_unit(vec_sub(get_triple(&parser->parameters, "to", (Vec3){0, 0, 1}), from));
    if (vec_length(z) == 0)
        PARSE_ERROR(parser, "the light's \"from\" and \"to\" are the same point, so it has no direction");
    Vec3 x = vec_unit(vec_cross(fabs(z.x) > 0.5 ? (Vec3){0, 1, 0} : (Vec3){1, 0, 0}, z));
    light->to_world = compose(light->to_world, transform_from_columns(x, vec_cross(z, x), z, from));
}

static void make_point(Parser *parser, SceneLight *light)
{
    // pbrt-v3 moves it along the world's axes.
    Transform move = translation(get_triple(&parser->parameters, "from", vec_splat(0)));
    light->to_world = parser->is_v3 ? compose(move, light->to_world) : compose(light->to_world, move);
    scale_to_target(parser, "power", 4 * M_PI, light);
}

static void make_spot(Parser *parser, SceneLight *light)
{
    aim(parser, light);
    light->outer_angle = get_float(&parser->parameters, "coneangle", 30, 0, 180);
    light->inner_angle = most(light->outer_angle - get_float(&parser->parameters, "conedeltaangle", 5, 0, FLT_MAX), 0);
    scale_to_target(parser, "power", M_PI * (2 - cos(radians(light->inner_angle)) - cos(radians(light->outer_angle))),
                    light);
}

static void use_image(Parser *parser, const char *target, SceneLight *light)
{
    const char *map = light->is_legacy ? get_string(&parser->parameters, "mapname", "") : NULL;
    if (map && !*map)
        return;
    // pbrt-v3 takes the bytes of a light's image as they are.
    bool is_linear = map && (has_extension(map, ".png") || has_extension(map, ".tga"));
    ImageRole role = light->kind == LIGHT_GONIOMETRIC && !map ? IMAGE_DATA : IMAGE_LIGHT_COLOUR;
    light->image = add_image(parser, get_required_path(parser, map ? "mapname" : "filename"), role,
                             is_linear ? ENCODING_LINEAR : ENCODING_SRGB, false);
    light->target = get_target(parser, target);
}

static void make_projection(Parser *parser, SceneLight *light)
{
    use_image(parser, "power", light);
    light->outer_angle = get_float(&parser->parameters, "fov", light->is_legacy ? 45 : 90, 1e-6, 179.999);
    light->to_world = compose(light->to_world, scaling((Vec3){1, light->is_legacy ? 1 : -1, 1}));
}

static void make_goniometric(Parser *parser, SceneLight *light)
{
    use_image(parser, "power", light);
    light->to_world = compose(light->to_world, (Transform){{{1, 0, 0, 0}, {0, 0, 1, 0}, {0, 1, 0, 0}}});
}

static void make_distant(Parser *parser, SceneLight *light)
{
    aim(parser, light);
    scale_to_target(parser, "illuminance", 1, light);
}

static void make_infinite(Parser *parser, SceneLight *light)
{
    if (has_parameter(&parser->parameters, "portal"))
        PARSE_WARNING(parser, "a portal is not supported: the light comes from all directions");
    ignore_parameters(&parser->parameters, "portal");
    if (*get_string(&parser->parameters, light->is_legacy ? "mapname" : "filename", "")) {
        light->kind = LIGHT_MAP;
        use_image(parser, "illuminance", light);
    } else {
        scale_to_target(parser, "illuminance", M_PI, light);
    }
}

static void make_shader(Parser *parser, SceneLight *light)
{
    light->shader = bind_shader(parser, "filename", CONTEXT_LIGHT);
}

static uint32_t get_shadow_shader(Parser *parser)
{
    return *get_string(&parser->parameters, "shadowshader", "") ? bind_shader(parser, "shadowshader", CONTEXT_SHADOW)
                                                                : 0;
}

static MapWishes get_map_wishes(Parameters *parameters, uint32_t kind, bool is_detailed)
{
    double most_softness = kind == LIGHT_DISTANT || kind == LIGHT_SHADER ? 1e15 : MAX_MAP_SOFTNESS;
    return (MapWishes){is_detailed ? get_integer(parameters, "shadowsamples", 16, 1, MAX_TEXEL_SAMPLES) : 1,
                       is_detailed, get_float(parameters, "shadowresolution", is_detailed ? 1 : 2, 1.0 / 256, 8),
                       get_float(parameters, "shadowsoftness", 0, 0, most_softness),
                       is_detailed && !has_parameter(parameters, "shadowsamples")};
}

static void get_shadows(Parser *parser, SceneLight *light)
{
    enum { RAYTRACE, NONE, MAP, DETAIL_MAP };
    uint32_t way = type_is(parser, "infinite")
                       ? RAYTRACE
                       : get_choice(&parser->parameters, "shadows", "raytrace none map detailmap", RAYTRACE);
    light->is_shadowless = way == NONE;
    if (way >= MAP)
        light->map = get_map_wishes(&parser->parameters, light->kind, way == DETAIL_MAP);
    light->shadow_shader = get_shadow_shader(parser);
    if (light->shadow_shader && !parser_failed(parser))
        parser->scene->bindings.items[light->shadow_shader - 1].to_world = light->to_world;
    warn_of_strangers(parser, light->shader ? light->shader : light->shadow_shader);
}

// Its number from 1, or 0 for none.
static uint32_t get_light_group(Parser *parser)
{
    enum { LONGEST_NAME = 64 };
    Scene *scene = parser->scene;
    const char *name = get_string(&parser->parameters, "lightgroup", "");
    uint32_t position = 0;
    while (position < scene->light_group_count && strcmp(scene->light_groups[position], name) != 0)
        ++position;
    if (*name && (position == MAX_LIGHT_GROUPS || strlen(name) > LONGEST_NAME))
        PARSE_ERROR(parser, "a scene may have %d light groups, with names of up to %d bytes", MAX_LIGHT_GROUPS,
                    LONGEST_NAME);
    if (!*name || parser_failed(parser))
        return 0;
    if (position == scene->light_group_count)
        scene->light_groups[scene->light_group_count++] = pool_text(&scene->texts, name, strlen(name), parser->error);
    return position + 1;
}

void read_light_source(Parser *parser)
{
    // Both in the order of the LIGHT_ kinds, from LIGHT_POINT.
    static const char kinds[] = "point spot projection goniometric distant vex infinite";
    static void (*const makers[])(Parser *, SceneLight *) = {
        make_point, make_spot, make_projection, make_goniometric, make_distant, make_shader, make_infinite};
    read_typed(parser, TARGET_LIGHT);
    int position = word_position(kinds, parser->type);
    if (position < 0) {
        refuse_unknown_type(parser, kinds);
        return;
    }
    SceneLight light = {
        .kind = LIGHT_POINT + (uint32_t)position, .to_world = current_transform(parser), .place = parser->place};
    light.is_legacy = has_parameter(&parser->parameters, "mapname") ||
                      (parser->is_v3 && !has_parameter(&parser->parameters, "filename"));
    const char *colour_name = light.kind >= LIGHT_DISTANT ? "L" : "I";
    // An image brings its own colour space.
    bool is_white = type_is(parser, "projection infinite") && has_parameter(&parser->parameters, "filename") &&
                    !has_parameter(&parser->parameters, colour_name);
    light.colour = light.kind == LIGHT_SHADER
                       ? vec_splat(1) // a guess, by which it is picked
                       : get_scaled(parser, is_white ? vec_splat(1) : get_light_colour(parser, colour_name));
    light.group = get_light_group(parser);
    makers[position](parser, &light);
    get_shadows(parser, &light);
    Transform inverse;
    if (light.kind != LIGHT_POINT && !invert(&light.to_world, &inverse))
        PARSE_ERROR(parser, "the light's transform flattens space");
    if (parser->state.object)
        PARSE_WARNING(parser, "a LightSource inside an object is not instanced: it shines once, where it stands");
    (void)APPEND(parser->scene->lights, light, parser->error);
}

void read_area_light_source(Parser *parser)
{
    read_typed(parser, TARGET_LIGHT);
    if (!type_is(parser, "diffuse area"))
        refuse_unknown_type(parser, "diffuse");
    Emission emission = {.is_on = true,
                         .is_two_sided = get_bool(&parser->parameters, "twosided", false),
                         .power = get_target(parser, "power")};
    const char *image = get_string(&parser->parameters, "filename", "");
    if (*image)
        emission.texture =
            add_image_texture(parser, resolve_path(parser, image), IMAGE_LIGHT_COLOUR, ENCODING_SRGB, WRAP_CLAMP);
    bool is_white = *image && !has_parameter(&parser->parameters, "L");
    emission.radiance = get_scaled(parser, is_white ? vec_splat(1) : get_light_colour(parser, "L"));
    emission.group = get_light_group(parser);
    emission.shadow_shader = get_shadow_shader(parser);
    warn_of_strangers(parser, emission.shadow_shader);
    parser->state.emission = emission;
}
