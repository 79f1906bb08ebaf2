// MakeNamedMedium and MediumInterface.
#include "formats/pbrt/media.h"

#include <float.h>
#include <string.h>

#define MEDIUM_TYPES "homogeneous uniformgrid heterogeneous rgbgrid cloud nanovdb openvdb metaballs"

// Products of a coefficient, a scale and a distance must fit a float.
static const double MAX_COEFFICIENT = 1e15;

// Gives its number, or 0 on failure.
static uint32_t mention_medium(Parser *parser, const char *text, bool defines)
{
    Scene *scene = parser->scene;
    const Name *name =
        mention_name(&parser->media, text, (uint32_t)scene->media.count + 1, defines, parser->place, parser->error);
    if (name && name->number > MAX_MEDIA)
        PARSE_ERROR(parser, "a scene may have at most %d media", MAX_MEDIA);
    if (name && name->number > scene->media.count)
        (void)APPEND(scene->media, (SceneMedium){0}, parser->error);
    return name && !parser_failed(parser) ? name->number : 0;
}

static uint32_t take_medium(Parser *parser)
{
    const char *name = take_string(parser->lexer, &parser->scratch, parser->directive);
    return *name ? mention_medium(parser, name, false) : 0;
}

void read_medium_interface(Parser *parser)
{
    GraphicsState *state = &parser->state;
    state->inside_medium = state->outside_medium = take_medium(parser);
    if (parser->lexer->next.kind == TOKEN_STRING)
        state->outside_medium = take_medium(parser);
}

static Vec3 get_coefficient(Parser *parser, const char *name, Vec3 fallback)
{
    const Parameter *given = find_parameter(&parser->parameters, name, ANY_COLOUR);
    for (size_t i = 0; given && given->numbers && i < given->count; ++i)
        if (given->numbers[i] < 0 || given->numbers[i] > MAX_COEFFICIENT)
            set_error_at(parser->error, given->place, "%s must be from 0 to %g", name, MAX_COEFFICIENT);
    return vec_max(given ? parameter_colour(parser, given, false) : fallback, vec_splat(0));
}

static void get_coefficients(Parser *parser, SceneMedium *medium)
{
    medium->absorption = medium->scattering = vec_splat(1);
    const char *preset = get_string(&parser->parameters, "preset", "");
    if (*preset || parser->is_v3)
        get_measured_medium(parser, *preset ? preset : "Wholemilk", &medium->absorption, &medium->scattering);
    if (!type_is(parser, "rgbgrid")) {
        medium->absorption = get_coefficient(parser, "sigma_a", medium->absorption);
        medium->scattering = get_coefficient(parser, "sigma_s", medium->scattering);
    }
    double scale = get_float(&parser->parameters, "scale", 1, 0, MAX_COEFFICIENT);
    medium->absorption = vec_scale(medium->absorption, scale);
    medium->scattering = vec_scale(medium->scattering, scale);
    medium->g = clamp(get_float(&parser->parameters, "g", 0, -1, 1), -0.99, 0.99); // as pbrt limits it
}

static Bounds get_box(Parser *parser)
{
    Vec3 a = get_triple(&parser->parameters, "p0", vec_splat(0)),
         b = get_triple(&parser->parameters, "p1", vec_splat(1));
    if (a.x == b.x || a.y == b.y || a.z == b.z)
        PARSE_ERROR(parser, "the box from p0 to p1 has no volume");
    return (Bounds){vec_min(a, b), vec_max(a, b)};
}

static void open_source(Parser *parser, SceneMedium *medium, GridSource *source)
{
    Parameters *parameters = &parser->parameters;
    if (type_is(parser, "cloud")) {
        medium->is_cloud = true;
        medium->box = get_box(parser);
        medium->cloud_density = get_float(parameters, "density", 1, 0, FLT_MAX);
        medium->cloud_wispiness = get_float(parameters, "wispiness", 1, 0, 1e6);
        medium->cloud_frequency = get_float(parameters, "frequency", 5, 0, 1e6);
    } else if (type_is(parser, "uniformgrid heterogeneous rgbgrid")) {
        medium->box = get_box(parser);
        open_box_source(parser, medium->box, source);
    } else if (type_is(parser, "metaballs")) {
        open_ball_source(parser, source);
    } else if (type_is(parser, "nanovdb openvdb")) {
        open_file_source(parser, source);
    }
}

// Only a box's Lescale may be a grid.
static void get_emission(Parser *parser, SceneMedium *medium, const GridSource *source)
{
    Parameters *parameters = &parser->parameters;
    const Parameter *scale = find_parameter(parameters, "Lescale", ANY_NUMBER);
    bool is_grid = scale && scale->count > 1 && source->kind == SOURCE_BOX && !type_is(parser, "rgbgrid");
    medium->emission = vec_splat(is_grid ? 1 : get_float(parameters, "Lescale", 1, 0, MAX_COEFFICIENT));
    if (has_parameter(parameters, "Le") && !type_is(parser, "rgbgrid"))
        medium->emission = vec_scale(get_light_colour(parser, "Le"), medium->emission.x);
    if (source->kind == SOURCE_NONE)
        return;
    medium->temperature_offset =
        get_any_float(parameters, "temperatureoffset", get_any_float(parameters, "temperaturecutoff", 0));
    medium->temperature_scale = get_float(parameters, "temperaturescale", 1, 0, FLT_MAX);
}

static SceneField find_amount(Parser *parser, GridSource *source, const char *name, uint32_t components,
                              bool is_required)
{
    SceneField field = find_own_field(parser, source, name, components, is_required);
    for (int k = 0; k < 3 && field.grids[k]; ++k) {
        float least_value = parser->scene->grids.items[field.grids[k] - 1].least;
        if (least_value < 0)
            PARSE_ERROR(parser, "the grid \"%s\" has negative values, down to %g, which no medium can have%s", name,
                        least_value, source->file ? ". If it is a level set, convert it to a fog volume" : "");
    }
    return field;
}

static void find_colour_fields(Parser *parser, SceneMedium *medium, GridSource *source)
{
    SceneField *fields = medium->fields;
    fields[FIELD_ABSORPTION] = find_amount(parser, source, "sigma_a", 3, false);
    fields[FIELD_SCATTERING] = find_amount(parser, source, "sigma_s", 3, false);
    fields[FIELD_EMISSION] = find_amount(parser, source, "Le", 3, false);
    if (!fields[FIELD_ABSORPTION].grids[0] && !fields[FIELD_SCATTERING].grids[0])
        PARSE_ERROR(parser, "a medium of type \"rgbgrid\" needs \"rgb sigma_a\" or \"rgb sigma_s\"");
    // Unlike any other Le, pbrt does not scale this one to its luminance.
    medium->emission = vec_scale(medium->emission, fields[FIELD_EMISSION].grids[0] ? flat_spectrum_luminance() : 0);
}

static void find_grey_fields(Parser *parser, SceneMedium *medium, GridSource *source)
{
    SceneField *fields = medium->fields;
    bool has_colour = has_parameter(&parser->parameters, "Le");
    bool has_shader = has_parameter(&parser->parameters, "shader");
    // A shader may make do with a file's other grids.
    bool needs_density = !source->file || !has_shader || has_parameter(&parser->parameters, "gridname");
    if (source->kind != SOURCE_NONE)
        fields[FIELD_DENSITY] = find_amount(parser, source, source->density_name, 1, needs_density);
    if (source->kind == SOURCE_BOX) {
        const Parameter *scale = find_parameter(&parser->parameters, "Lescale", ANY_NUMBER);
        if (!scale || scale->count > 1)
            fields[FIELD_EMISSION] = find_amount(parser, source, "Lescale", 1, false);
        if (has_colour && has_parameter(&source->lists, "temperature"))
            PARSE_ERROR(parser, "a medium takes Le or temperature, but not both");
    }
    if (!has_colour && !has_shader)
        fields[FIELD_TEMPERATURE] =
            find_own_field(parser, source, source->temperature_name, 1,
                           source->file && has_parameter(&parser->parameters, "temperaturename"));
    if (!has_colour && !fields[FIELD_TEMPERATURE].grids[0])
        medium->emission = vec_splat(0);
}

static void find_velocity(Parser *parser, SceneMedium *medium, GridSource *source)
{
    static const char *const names[] = {"vel", "v", "velocity"};
    SceneField *field = medium->fields + FIELD_VELOCITY;
    for (size_t i = 0; i < COUNT_OF(names) && !field->grids[0]; ++i)
        if (!offers_scalar(parser, source, names[i]))
            *field = find_own_field(parser, source, names[i], 3, false);
}

static SceneField find_shader_field(Parser *parser, const SceneMedium *medium, GridSource *source, const char *name)
{
    if (strcmp(name, "vel") == 0 && medium->fields[FIELD_VELOCITY].grids[0])
        return medium->fields[FIELD_VELOCITY];
    return find_field(parser, source,
                      strcmp(name, "density") == 0       ? source->density_name
                      : strcmp(name, "temperature") == 0 ? source->temperature_name
                                                         : name);
}

static void bind_grids(Parser *parser, SceneMedium *medium, GridSource *source, uint32_t binding, SceneFields *fields)
{
    const Shader *shader = binding ? bound_shader(parser->scene, binding) : NULL;
    for (size_t k = 0; shader && k < shader->parameter_count; ++k) {
        const ShaderParameter *parameter = shader->parameters + k;
        if (!is_plain_parameter(parameter))
            continue;
        SceneField field = find_shader_field(parser, medium, source, parameter->name);
        field.name = parameter->name;
        if (!field.grids[0])
            continue;
        if (parameter->kind == KIND_INT || !components_fit(field.grids[1] ? 3 : 1, parameter))
            PARSE_ERROR(parser, "the grid \"%s\" holds %s, but in %s that parameter is of type %s", field.name,
                        field.grids[1] ? "vectors" : "floats", shader->path, KIND_NAMES[parameter->kind]);
        (void)APPEND(*fields, field, parser->error);
    }
}

static void bind_medium_shader(Parser *parser, SceneMedium *medium, GridSource *source)
{
    medium->shader = bind_shader(parser, "shader", CONTEXT_SURFACE);
    bind_grids(parser, medium, source, medium->shader, &medium->shader_fields);
    if (source->file && !medium->fields[FIELD_DENSITY].grids[0] && !medium->shader_fields.count)
        refuse_missing_grid(parser, source, source->density_name);
}

static void bind_displacement(Parser *parser, SceneMedium *medium, GridSource *source)
{
    if (source->kind == SOURCE_NONE)
        PARSE_ERROR(parser, "displacement moves a medium's grids, and one of type \"%s\" has none", parser->type);
    medium->displacement = bind_shader(parser, "displacement", CONTEXT_DISPLACE);
    medium->displacement_size = get_float(&parser->parameters, "displacementsize", 0, FLT_MIN, FLT_MAX);
    ignore_parameters(&parser->parameters, "bound");
    bind_grids(parser, medium, source, medium->displacement, &medium->displacement_fields);
}

static void fill_medium(Parser *parser, SceneMedium *medium)
{
    Parameters *parameters = &parser->parameters;
    GridSource source = {.density_name = "density", .temperature_name = "temperature"};
    open_source(parser, medium, &source);
    get_coefficients(parser, medium);
    get_emission(parser, medium, &source);
    medium->step = get_float(parameters, "stepsize", 0, FLT_MIN, FLT_MAX);
    set_lists_aside(parser, &source);
    (type_is(parser, "rgbgrid") ? find_colour_fields : find_grey_fields)(parser, medium, &source);
    find_velocity(parser, medium, &source);
    if (has_parameter(parameters, "shader"))
        bind_medium_shader(parser, medium, &source);
    if (*get_string(parameters, "displacement", ""))
        bind_displacement(parser, medium, &source);
    close_source(parser, &source);
    warn_of_strangers(parser, medium->shader ? medium->shader : medium->displacement);
}

void read_make_named_medium(Parser *parser)
{
    Scene *scene = parser->scene;
    const char *name = take_string(parser->lexer, &parser->scratch, parser->directive);
    read_parameters(parser, TARGET_MEDIUM);
    parser->type = get_string(&parser->parameters, "type", "");
    if (!type_is(parser, MEDIUM_TYPES))
        refuse_unknown_type(parser, MEDIUM_TYPES);
    uint32_t number = mention_medium(parser, name, true);
    if (!number)
        return;
    // The camera's medium usually comes before the film.
    if (!parser->in_world && !parser->has_film)
        scene->space = *parser->state.space;
    SceneMedium *medium = scene->media.items + number - 1;
    *medium = (SceneMedium){.name = pool_text(&scene->texts, name, strlen(name), parser->error),
                            .type = pool_text(&scene->texts, parser->type, strlen(parser->type), parser->error),
                            .to_world = parser->state.transform.first,
                            .box = empty_bounds(),
                            .place = parser->place};
    Transform inverse;
    if (!invert(&medium->to_world, &inverse))
        PARSE_ERROR(parser, "a medium's transform must not flatten space");
    fill_medium(parser, medium);
}
