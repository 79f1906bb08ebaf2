// The directives that make and choose materials.
#include "formats/pbrt/legacy.h"
#include "scene/measured_media.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

enum { MAX_COATING_BOUNCES = 256 };

static SceneMaterial grey_material(Place place)
{
    return (SceneMaterial){
        .parameters = {.kind = MATERIAL_DIFFUSE, .eta = 1.5F, .inputs[INPUT_COLOUR] = scalar_input(0.5)},
        .alpha = scalar_input(1),
        .place = place};
}

uint32_t mention_material(Parser *parser, const char *text, bool defines)
{
    uint32_t fresh = (uint32_t)parser->scene->materials.count + 1;
    const Name *name = mention_name(&parser->materials, text, fresh, defines, parser->place, parser->error);
    if (!name ||
        (name->number == fresh && !APPEND(parser->scene->materials, grey_material(parser->place), parser->error)))
        return 0;
    return name->number;
}

typedef struct {
    char text[32];
} Prefixed;

static Prefixed prefixed(const char *prefix, const char *name)
{
    Prefixed joined;
    snprintf(joined.text, sizeof joined.text, "%s%s", prefix, name);
    return joined;
}

Input get_albedo(Parser *parser, const char *name, double fallback)
{
    const Parameter *given = find_parameter(&parser->parameters, name, ANY_COLOUR | 1 << TYPE_TEXTURE);
    for (size_t i = 0; given && given->type == TYPE_RGB && i < given->count; ++i)
        if (given->numbers[i] < 0 || given->numbers[i] > 1)
            warn(parser->warnings, parser->error, given->place,
                 "%s has a value outside 0 to 1, which is cut to that range", name);
    return get_colour_input(parser, name, scalar_input(fallback));
}

// Sets `pair` and the input after it.
static void get_roughness(Parser *parser, const char *prefix, Material *material, uint32_t pair)
{
    Input both = get_scalar_input(parser, prefixed(prefix, "roughness").text, scalar_input(0));
    material->inputs[pair] = get_scalar_input(parser, prefixed(prefix, "uroughness").text, both);
    material->inputs[pair + 1] = get_scalar_input(parser, prefixed(prefix, "vroughness").text, both);
    material->flags |= get_bool(&parser->parameters, "remaproughness", true) ? MATERIAL_REMAPS_ROUGHNESS : 0;
}

// One index for all colours: RGB has no dispersion.
float get_eta_or(Parser *parser, const char *name, float fallback)
{
    const Parameter *parameter = find_parameter(&parser->parameters, name, ANY_COLOUR);
    if (!parameter)
        return fallback;
    Spectrum spectrum;
    double eta = parameter_spectrum(parser, parameter, &spectrum)
                     ? visible_mean(&spectrum)
                     : vec_mean(parameter_colour(parser, parameter, false));
    eta = eta == 0 ? 1 : eta;
    if (!(eta >= 0.01 && eta <= 100))
        set_error_at(parser->error, parameter->place, "%s must be from 0.01 to 100, not %g", name, eta);
    return (float)eta;
}

static float get_eta(Parser *parser, const char *name) { return get_eta_or(parser, name, 1.5F); }

// A metal's index: a spectrum if it can be, which `is_spectrum` says, and in any case an input.
static Input get_metal_index(Parser *parser, const char *name, const char *copper, Spectrum *spectrum,
                             bool *is_spectrum)
{
    const Parameter *parameter = find_parameter(&parser->parameters, name, ANY_COLOUR | 1 << TYPE_TEXTURE);
    bool found = parameter ? parameter_spectrum(parser, parameter, spectrum) : named_spectrum(copper, spectrum);
    *is_spectrum &= found;
    return found ? constant_input(surface_colour(spectrum, &parser->scene->space))
                 : get_colour_input(parser, name, scalar_input(0));
}

void get_metal_indices(Parser *parser, const char *prefix, double outside_eta, Material *material)
{
    Prefixed eta_name = prefixed(prefix, "eta"), k_name = prefixed(prefix, "k");
    if (has_parameter(&parser->parameters, "reflectance")) {
        if (has_parameter(&parser->parameters, eta_name.text) || has_parameter(&parser->parameters, k_name.text))
            PARSE_ERROR(parser, "a conductor takes either reflectance, or %s and %s", eta_name.text, k_name.text);
        material->inputs[INPUT_COLOUR] = get_albedo(parser, "reflectance", 0);
        return;
    }
    Spectrum eta, k;
    bool is_spectral = true;
    material->flags |= MATERIAL_HAS_METAL_INDEX;
    material->inputs[INPUT_METAL_ETA] = get_metal_index(parser, eta_name.text, "metal-Cu-eta", &eta, &is_spectral);
    material->inputs[INPUT_METAL_K] = get_metal_index(parser, k_name.text, "metal-Cu-k", &k, &is_spectral);
    if (is_spectral) {
        Vec3 rgb_eta, rgb_k;
        fit_metal(&eta, &k, outside_eta, &parser->scene->space, &rgb_eta, &rgb_k);
        material->inputs[INPUT_METAL_ETA] = constant_input(rgb_eta);
        material->inputs[INPUT_METAL_K] = constant_input(rgb_k);
    }
}

static void get_metal(Parser *parser, const char *prefix, double outside_eta, Material *material)
{
    get_roughness(parser, prefix, material, INPUT_ROUGHNESS_U);
    get_metal_indices(parser, prefix, outside_eta, material);
}

static void get_coating(Parser *parser, const char *prefix, Material *material)
{
    get_roughness(parser, prefix, material, INPUT_COAT_ROUGHNESS_U);
    material->eta = get_eta(parser, prefixed(prefix, "eta").text);
    material->inputs[INPUT_THICKNESS] = get_scalar_input(parser, "thickness", scalar_input(0.01));
    material->inputs[INPUT_MEDIUM_ALBEDO] = get_albedo(parser, "albedo", 0);
    material->inputs[INPUT_MEDIUM_G] = get_scalar_input(parser, "g", scalar_input(0));
    material->max_bounces =
        (uint32_t)smaller(get_integer(&parser->parameters, "maxdepth", 10, 0, INT32_MAX), MAX_COATING_BOUNCES);
    ignore_parameters(&parser->parameters, "nsamples");
}

static void make_diffuse(Parser *parser, SceneMaterial *material)
{
    material->parameters.inputs[INPUT_COLOUR] = get_albedo(parser, "reflectance", 0.5);
}

static void make_diffuse_transmission(Parser *parser, SceneMaterial *material)
{
    Input *inputs = material->parameters.inputs,
          scale = scalar_input(get_float(&parser->parameters, "scale", 1, 0, FLT_MAX));
    multiply_inputs(parser->scene, get_albedo(parser, "reflectance", 0.25), scale, parser->place, inputs + INPUT_COLOUR,
                    parser->error);
    multiply_inputs(parser->scene, get_albedo(parser, "transmittance", 0.25), scale, parser->place,
                    inputs + INPUT_TRANSMITTANCE, parser->error);
}

static void make_conductor(Parser *parser, SceneMaterial *material) { get_metal(parser, "", 1, &material->parameters); }

static void make_thin_dielectric(Parser *parser, SceneMaterial *material)
{
    material->parameters.eta = get_eta(parser, "eta");
}

static void make_dielectric(Parser *parser, SceneMaterial *material)
{
    make_thin_dielectric(parser, material);
    get_roughness(parser, "", &material->parameters, INPUT_ROUGHNESS_U);
}

static void make_coated_diffuse(Parser *parser, SceneMaterial *material)
{
    make_diffuse(parser, material);
    get_coating(parser, "", &material->parameters);
}

static void make_coated_conductor(Parser *parser, SceneMaterial *material)
{
    material->parameters.flags |= MATERIAL_ON_METAL;
    get_coating(parser, "interface.", &material->parameters);
    get_metal(parser, "conductor.", material->parameters.eta, &material->parameters);
}

static void scale_input(Parser *parser, Input *input, Input scale)
{
    multiply_inputs(parser->scene, *input, scale, parser->place, input, parser->error);
}

static void make_principled(Parser *parser, SceneMaterial *material)
{
    static const struct {
        const char *name;
        uint32_t input;
        double fallback;
    } scalars[] = {{"metallic", INPUT_METALLIC, 0},
                   {"roughness", INPUT_ROUGHNESS_U, 0.5},
                   {"specular", INPUT_SPECULAR, 0.5},
                   {"transmission", INPUT_TRANSMITTANCE, 0},
                   {"subsurface", INPUT_SUBSURFACE, 0},
                   {"coat", INPUT_COAT, 0},
                   {"coatroughness", INPUT_COAT_ROUGHNESS_U, 0.03},
                   {"sheenroughness", INPUT_SHEEN_ROUGHNESS, 0.5}};
    Input *inputs = material->parameters.inputs;
    for (size_t i = 0; i < COUNT_OF(scalars); ++i)
        inputs[scalars[i].input] = get_scalar_input(parser, scalars[i].name, scalar_input(scalars[i].fallback));
    inputs[INPUT_COLOUR] = get_albedo(parser, "basecolor", 0.8);
    inputs[INPUT_SHEEN] = get_albedo(parser, "sheen", 0);
    inputs[INPUT_MEAN_FREE_PATH] = get_colour_input(parser, "subsurfaceradius", constant_input((Vec3){1, 0.2, 0.1}));
    scale_input(parser, inputs + INPUT_MEAN_FREE_PATH, get_scalar_input(parser, "subsurfacescale", scalar_input(0.05)));
    material->parameters.eta = get_eta(parser, "eta");
    material->alpha = get_scalar_input(parser, "alpha", scalar_input(1));
    Input strength = scalar_input(get_float(&parser->parameters, "emissionstrength", 1, 0, FLT_MAX));
    const Parameter *emission = find_parameter(&parser->parameters, "emission", ANY_COLOUR | 1 << TYPE_TEXTURE);
    if (emission)
        material->emission = emission->type == TYPE_TEXTURE ? get_colour_input(parser, "emission", scalar_input(0))
                                                            : constant_input(get_light_colour(parser, "emission"));
    multiply_inputs(parser->scene, material->emission, strength, parser->place, &material->emission, parser->error);
}

void get_measured_medium(Parser *parser, const char *name, Vec3 *absorption, Vec3 *scattering)
{
    Guess guess = start_guess(name);
    const MeasuredMedium *medium = measured_medium(name, &guess);
    if (!medium) {
        PARSE_ERROR(parser, "no measured medium is called \"%s\"%s%s%s", name, HINT(guess));
        return;
    }
    Transform convert = colour_conversion(&SRGB, &parser->scene->space, true);
    *absorption = transform_vector(&convert, medium->absorption);
    *scattering = transform_vector(&convert, medium->scattering);
}

// Of the ways to give its medium, the first that is there counts, as in pbrt.
static void make_subsurface(Parser *parser, SceneMaterial *material)
{
    Parameters *parameters = &parser->parameters;
    Input *inputs = material->parameters.inputs, scale = scalar_input(get_float(parameters, "scale", 1, 0, FLT_MAX));
    const char *name = get_string(parameters, "name", "");
    double g = get_float(parameters, "g", 0, -1, 1);
    if (*name && g != 0)
        PARSE_WARNING(parser, "g has no effect on a measured medium, whose scattering allows for it already");
    inputs[INPUT_MEDIUM_G] = scalar_input(*name ? 0 : g);
    material->parameters.eta = get_eta_or(parser, "eta", 1.33F);
    get_roughness(parser, "", &material->parameters, INPUT_COAT_ROUGHNESS_U);
    if (!*name && (has_parameter(parameters, "sigma_a") || has_parameter(parameters, "sigma_s"))) {
        if (!has_parameter(parameters, "sigma_a") || !has_parameter(parameters, "sigma_s"))
            PARSE_ERROR(parser, "a subsurface material takes both sigma_a and sigma_s, or neither");
        inputs[INPUT_ABSORPTION] = get_colour_input(parser, "sigma_a", scalar_input(0));
        inputs[INPUT_SCATTERING] = get_colour_input(parser, "sigma_s", scalar_input(0));
    } else if (!*name && has_parameter(parameters, "reflectance")) {
        inputs[INPUT_COLOUR] = get_albedo(parser, "reflectance", 0);
        inputs[INPUT_MEAN_FREE_PATH] = get_colour_input(parser, "mfp", scalar_input(1));
        scale_input(parser, inputs + INPUT_MEAN_FREE_PATH, scale);
        return;
    } else {
        Vec3 absorption = {0}, scattering = {0};
        get_measured_medium(parser, *name ? name : "Wholemilk", &absorption, &scattering);
        inputs[INPUT_ABSORPTION] = constant_input(absorption);
        inputs[INPUT_SCATTERING] = constant_input(scattering);
    }
    material->parameters.flags |= MATERIAL_HAS_COEFFICIENTS;
    scale_input(parser, inputs + INPUT_ABSORPTION, scale);
    scale_input(parser, inputs + INPUT_SCATTERING, scale);
}

// Of the ways to give its colour, the first that is there counts, as in pbrt.
static void make_hair(Parser *parser, SceneMaterial *material)
{
    const Parameters *parameters = &parser->parameters;
    Input *inputs = material->parameters.inputs;
    const char *colour = has_parameter(parameters, "reflectance") ? "reflectance" : "color";
    if (has_parameter(parameters, "sigma_a")) {
        inputs[INPUT_ABSORPTION] = get_colour_input(parser, "sigma_a", scalar_input(0));
    } else if (has_parameter(parameters, colour)) {
        material->parameters.flags |= MATERIAL_HAS_HAIR_COLOUR;
        inputs[INPUT_COLOUR] = get_albedo(parser, colour, 0);
    } else {
        double brown = has_parameter(parameters, "pheomelanin") ? 0 : 1.3;
        inputs[INPUT_EUMELANIN] = get_scalar_input(parser, "eumelanin", scalar_input(brown));
        inputs[INPUT_PHEOMELANIN] = get_scalar_input(parser, "pheomelanin", scalar_input(0));
    }
    inputs[INPUT_HAIR_ETA] = get_scalar_input(parser, "eta", scalar_input(1.55));
    inputs[INPUT_ROUGHNESS_U] = get_scalar_input(parser, "beta_m", scalar_input(0.3));
    inputs[INPUT_ROUGHNESS_V] = get_scalar_input(parser, "beta_n", scalar_input(0.3));
    inputs[INPUT_TILT] = get_scalar_input(parser, "alpha", scalar_input(2));
}

static void make_mix(Parser *parser, SceneMaterial *material)
{
    const Parameter *names = find_counted(&parser->parameters, "materials", 1 << TYPE_STRING, 2);
    if (!names)
        PARSE_ERROR(parser, "a mix needs \"string materials\" with the names of two materials");
    for (int k = 0; names && k < 2; ++k)
        material->parameters.mixed[k] = mention_material(parser, names->strings[k], false);
    material->parameters.inputs[INPUT_AMOUNT] = get_scalar_input(parser, "amount", scalar_input(0.5));
}

static void make_shader(Parser *parser, SceneMaterial *material)
{
    material->parameters.shader = bind_shader(parser, "filename", CONTEXT_SURFACE);
    warn_of_strangers(parser, material->parameters.shader);
}

static void get_normal_bending(Parser *parser, Material *material)
{
    material->inputs[INPUT_BUMP] =
        get_scalar_input(parser, "displacement", get_scalar_input(parser, "bumpmap", scalar_input(0)));
    const char *map = get_string(&parser->parameters, "normalmap", "");
    if (*map)
        material->inputs[INPUT_NORMAL] = texture_input(
            add_image_texture(parser, resolve_path(parser, map), IMAGE_DATA, ENCODING_LINEAR, WRAP_REPEAT));
}

SceneMaterial make_material(Parser *parser)
{
    // Both in the order of the MATERIAL_ kinds.
    static const char kinds[] = "diffuse diffusetransmission conductor dielectric thindielectric coateddiffuse "
                                "coatedconductor principled subsurface hair mix interface vex";
    static void (*const makers[])(Parser *, SceneMaterial *) = {make_diffuse,
                                                                make_diffuse_transmission,
                                                                make_conductor,
                                                                make_dielectric,
                                                                make_thin_dielectric,
                                                                make_coated_diffuse,
                                                                make_coated_conductor,
                                                                make_principled,
                                                                make_subsurface,
                                                                make_hair,
                                                                make_mix,
                                                                NULL,
                                                                make_shader};
    SceneMaterial material = grey_material(parser->place);
    if (make_legacy_material(parser, &material)) {
        if (material.parameters.kind != MATERIAL_MIX)
            get_normal_bending(parser, &material.parameters);
        return material;
    }
    int kind = !*parser->type || type_is(parser, "none") ? MATERIAL_INTERFACE : word_position(kinds, parser->type);
    if (kind >= 0)
        material.parameters.kind = (uint32_t)kind;
    else if (type_is(parser, "measured"))
        warn_not_built(parser, "a grey diffuse material takes its place");
    else
        refuse_unknown_type(parser, kinds);
    if (kind >= 0 && makers[kind])
        makers[kind](parser, &material);
    if (kind < MATERIAL_HAIR)
        get_normal_bending(parser, &material.parameters);
    return material;
}

static void use_material(Parser *parser, SceneMaterial material)
{
    if (APPEND(parser->scene->materials, material, parser->error))
        parser->state.material = (uint32_t)parser->scene->materials.count;
}

void add_default_material(Parser *parser) { use_material(parser, grey_material(parser->place)); }

// In pbrt-v3 a later shape may change some, so they are kept.
static void read_material_parameters(Parser *parser)
{
    if (parser->is_v3)
        parser->parameters.first = take_parameters(parser->lexer, &parser->attributes, parser->state.space);
    else
        read_parameters(parser, TARGET_MATERIAL);
}

void read_material(Parser *parser)
{
    parser->type = take_string(parser->lexer, &parser->scratch, parser->directive);
    read_material_parameters(parser);
    use_material(parser, make_material(parser));
    keep_recipe(parser, parser->state.material);
}

void read_make_named_material(Parser *parser)
{
    const char *name = take_string(parser->lexer, &parser->scratch, "the material's name");
    read_material_parameters(parser);
    if (!has_parameter(&parser->parameters, "type"))
        PARSE_ERROR(parser, "the material \"%s\" needs a \"string type\"", name);
    parser->type = get_string(&parser->parameters, "type", "");
    SceneMaterial material = make_material(parser);
    material.name = pool_text(&parser->scene->texts, name, strlen(name), parser->error);
    uint32_t number = mention_material(parser, name, true);
    if (number)
        parser->scene->materials.items[number - 1] = material;
    keep_recipe(parser, number);
}

void read_named_material(Parser *parser)
{
    parser->state.material =
        mention_material(parser, take_string(parser->lexer, &parser->scratch, "NamedMaterial"), false);
}
