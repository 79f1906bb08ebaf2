// pbrt-v3's materials. Each becomes one of pbrt-v4's where that is the same, since those need less code on the device.
#include "formats/pbrt/legacy.h"

#include "shared/legacy.h"

#include <float.h>
#include <string.h>

static Input get_weight(Parser *parser, const char *name, double fallback)
{
    return get_colour_input(parser, name, scalar_input(fallback));
}

static Input get_number(Parser *parser, const char *name, double fallback)
{
    return get_scalar_input(parser, name, scalar_input(fallback));
}

static Input product(Parser *parser, Input a, Input b)
{
    multiply_inputs(parser->scene, a, b, parser->place, &a, parser->error);
    return a;
}

static bool is_one(Input input) { return !input.texture && input.r == 1 && input.g == 1 && input.b == 1; }

static Input get_index(Parser *parser)
{
    const char *name = has_parameter(&parser->parameters, "eta") ? "eta" : "index";
    const Parameter *given = find_parameter(&parser->parameters, name, ANY_COLOUR | 1 << TYPE_TEXTURE);
    return given && given->type == TYPE_TEXTURE ? get_number(parser, name, 0)
                                                : scalar_input(get_eta_or(parser, name, 1.5F));
}

static Input remapped(Parser *parser, Input roughness, bool may_be_smooth)
{
    Input least_alpha = scalar_input(may_be_smooth ? 0 : legacy_alpha(logf(LEAST_LEGACY_ROUGHNESS)));
    if (roughness.texture)
        return add_step(parser, TEXTURE_LEGACY_ALPHA, roughness, least_alpha);
    return roughness.r == 0 ? least_alpha
                            : scalar_input(legacy_alpha(logf(fmaxf(roughness.r, LEAST_LEGACY_ROUGHNESS))));
}

// With remapping, only a boundary is ever smooth, and only if it is so both ways.
static void set_roughness(Parser *parser, Input u, Input v, bool is_boundary, Input pair[2])
{
    bool remaps = get_bool(&parser->parameters, "remaproughness", true);
    bool may_be_smooth = is_boundary && (u.texture || u.r == 0) && (v.texture || v.r == 0);
    pair[0] = remaps ? remapped(parser, u, may_be_smooth) : u;
    pair[1] = u.texture && u.texture == v.texture ? pair[0] : remaps ? remapped(parser, v, may_be_smooth) : v;
}

static void get_even_roughness(Parser *parser, Input *inputs)
{
    Input roughness = get_number(parser, "roughness", 0.1);
    set_roughness(parser, roughness, roughness, false, inputs + INPUT_ROUGHNESS_U);
}

static void get_roughness_pair(Parser *parser, Input fallback, bool is_boundary, Input pair[2])
{
    Input u = get_scalar_input(parser, "uroughness", fallback);
    set_roughness(parser, u, get_scalar_input(parser, "vroughness", type_is(parser, "uber") ? u : fallback),
                  is_boundary, pair);
}

static void make_matte(Parser *parser, SceneMaterial *material)
{
    Input *inputs = material->parameters.inputs, colour = inputs[INPUT_COLOUR] = get_weight(parser, "Kd", 0.5);
    inputs[INPUT_GROOVE_ANGLE] = get_number(parser, "sigma", 0);
    if (input_is_zero(inputs[INPUT_GROOVE_ANGLE]) && fmaxf(colour.r, fmaxf(colour.g, colour.b)) <= 1)
        material->parameters.kind = MATERIAL_DIFFUSE;
}

// pbrt-v3 has the two indices of its highlight the wrong way round, and scenes are made to suit.
static void make_plastic(Parser *parser, SceneMaterial *material)
{
    Input *inputs = material->parameters.inputs;
    inputs[INPUT_COLOUR] = get_weight(parser, "Kd", 0.25);
    inputs[INPUT_ROUGH_REFLECTION] = get_weight(parser, "Ks", 0.25);
    inputs[INPUT_ETA] = scalar_input(1 / 1.5);
    get_even_roughness(parser, inputs);
}

static void make_metal(Parser *parser, SceneMaterial *material)
{
    material->parameters.kind = MATERIAL_CONDUCTOR;
    get_metal_indices(parser, "", 1, &material->parameters);
    get_roughness_pair(parser, get_number(parser, "roughness", 0.01), false,
                       material->parameters.inputs + INPUT_ROUGHNESS_U);
}

static void make_mirror(Parser *parser, SceneMaterial *material)
{
    material->parameters.inputs[INPUT_MIRROR] = get_weight(parser, "Kr", 0.9);
}

static void make_glass(Parser *parser, SceneMaterial *material)
{
    Input *inputs = material->parameters.inputs;
    inputs[INPUT_ROUGH_REFLECTION] = get_weight(parser, "Kr", 1);
    inputs[INPUT_ROUGH_TRANSMISSION] = get_weight(parser, "Kt", 1);
    inputs[INPUT_ETA] = get_index(parser);
    get_roughness_pair(parser, scalar_input(0), true, inputs + INPUT_ROUGHNESS_U);
    if (is_one(inputs[INPUT_ROUGH_REFLECTION]) && is_one(inputs[INPUT_ROUGH_TRANSMISSION]) &&
        !inputs[INPUT_ETA].texture) {
        material->parameters.kind = MATERIAL_DIELECTRIC;
        material->parameters.eta = inputs[INPUT_ETA].r;
    }
}

// The opacity of the most opaque colour becomes the alpha, and the other colours pass straight through the rest.
static void make_uber(Parser *parser, SceneMaterial *material)
{
    Input *inputs = material->parameters.inputs, opacity = get_weight(parser, "opacity", 1);
    Vec3 shares = vec_min(vec_max(input_value(opacity), vec_splat(0)), vec_splat(1));
    double alpha = most(shares.x, most(shares.y, shares.z));
    Input kept = constant_input(alpha > 0 ? (Vec3){shares.x / alpha, shares.y / alpha, shares.z / alpha} : shares);
    material->alpha = opacity.texture ? opacity : scalar_input(alpha);
    inputs[INPUT_STRAIGHT] = constant_input(vec_sub(vec_splat(1), input_value(kept)));
    inputs[INPUT_COLOUR] = product(parser, get_weight(parser, "Kd", 0.25), kept);
    inputs[INPUT_ROUGH_REFLECTION] = product(parser, get_weight(parser, "Ks", 0.25), kept);
    inputs[INPUT_SMOOTH_REFLECTION] = product(parser, get_weight(parser, "Kr", 0), kept);
    inputs[INPUT_SMOOTH_TRANSMISSION] = product(parser, get_weight(parser, "Kt", 0), kept);
    inputs[INPUT_ETA] = get_index(parser);
    get_roughness_pair(parser, get_number(parser, "roughness", 0.1), false, inputs + INPUT_ROUGHNESS_U);
}

static void make_substrate(Parser *parser, SceneMaterial *material)
{
    Input *inputs = material->parameters.inputs;
    material->parameters.flags |= MATERIAL_IS_SUBSTRATE;
    inputs[INPUT_COLOUR] = get_weight(parser, "Kd", 0.5);
    inputs[INPUT_ROUGH_REFLECTION] = get_weight(parser, "Ks", 0.5);
    get_roughness_pair(parser, scalar_input(0.1), false, inputs + INPUT_ROUGHNESS_U);
}

static void make_translucent(Parser *parser, SceneMaterial *material)
{
    Input *inputs = material->parameters.inputs;
    Input diffuse = get_weight(parser, "Kd", 0.25), glossy = get_weight(parser, "Ks", 0.25);
    Input reflected = get_weight(parser, "reflect", 0.5), transmitted = get_weight(parser, "transmit", 0.5);
    inputs[INPUT_COLOUR] = product(parser, diffuse, reflected);
    inputs[INPUT_TRANSMITTANCE] = product(parser, diffuse, transmitted);
    inputs[INPUT_ROUGH_REFLECTION] = product(parser, glossy, reflected);
    inputs[INPUT_ROUGH_TRANSMISSION] = product(parser, glossy, transmitted);
    inputs[INPUT_ETA] = scalar_input(1.5);
    get_even_roughness(parser, inputs);
}

static void make_disney(Parser *parser, SceneMaterial *material)
{
    static const struct {
        const char *name;
        uint32_t input;
        double fallback;
    } scalars[] = {{"metallic", INPUT_METALLIC, 0},         {"eta", INPUT_ETA, 1.5},
                   {"roughness", INPUT_ROUGHNESS_U, 0.5},   {"speculartint", INPUT_SPECULAR_TINT, 0},
                   {"anisotropic", INPUT_ANISOTROPY, 0},    {"sheen", INPUT_SHEEN, 0},
                   {"sheentint", INPUT_SHEEN_TINT, 0.5},    {"clearcoat", INPUT_COAT, 0},
                   {"clearcoatgloss", INPUT_COAT_GLOSS, 1}, {"spectrans", INPUT_TRANSMITTANCE, 0},
                   {"flatness", INPUT_FLATNESS, 0},         {"difftrans", INPUT_DIFFUSE_TRANSMISSION, 1}};
    Input *inputs = material->parameters.inputs;
    for (size_t i = 0; i < COUNT_OF(scalars); ++i)
        inputs[scalars[i].input] = get_number(parser, scalars[i].name, scalars[i].fallback);
    inputs[INPUT_COLOUR] = get_weight(parser, "color", 0.5);
    inputs[INPUT_MEAN_FREE_PATH] = get_weight(parser, "scatterdistance", 0);
    bool is_thin = get_bool(&parser->parameters, "thin", false);
    material->parameters.flags |= MATERIAL_IS_DISNEY | (is_thin ? MATERIAL_IS_THIN : 0);
    if (is_thin)
        inputs[INPUT_MEAN_FREE_PATH] = scalar_input(0);
    else
        inputs[INPUT_FLATNESS] = inputs[INPUT_DIFFUSE_TRANSMISSION] = scalar_input(0);
}

static void make_subsurface(Parser *parser, SceneMaterial *material)
{
    Parameters *parameters = &parser->parameters;
    Input *inputs = material->parameters.inputs, scale = scalar_input(get_float(parameters, "scale", 1, 0, FLT_MAX));
    material->parameters.kind = MATERIAL_SUBSURFACE;
    material->parameters.eta = get_eta_or(parser, "eta", 1.33F);
    inputs[INPUT_MEDIUM_G] = scalar_input(get_float(parameters, "g", 0, -1, 1));
    inputs[INPUT_ROUGH_REFLECTION] = get_weight(parser, "Kr", 1);
    inputs[INPUT_ROUGH_TRANSMISSION] = get_weight(parser, "Kt", 1);
    if (!is_one(inputs[INPUT_ROUGH_REFLECTION]) || !is_one(inputs[INPUT_ROUGH_TRANSMISSION]))
        material->parameters.flags |= MATERIAL_IS_TINTED;
    get_roughness_pair(parser, scalar_input(0), true, inputs + INPUT_COAT_ROUGHNESS_U);
    if (type_is(parser, "kdsubsurface")) {
        inputs[INPUT_COLOUR] = get_albedo(parser, "Kd", 0.5);
        inputs[INPUT_MEAN_FREE_PATH] = product(parser, get_weight(parser, "mfp", 1), scale);
        return;
    }
    const char *name = get_string(parameters, "name", "");
    Vec3 absorption = {0}, scattering = {0};
    get_measured_medium(parser, *name ? name : "Wholemilk", &absorption, &scattering);
    if (*name)
        inputs[INPUT_MEDIUM_G] = scalar_input(0);
    material->parameters.flags |= MATERIAL_HAS_COEFFICIENTS;
    inputs[INPUT_ABSORPTION] = product(parser, get_colour_input(parser, "sigma_a", constant_input(absorption)), scale);
    inputs[INPUT_SCATTERING] = product(parser, get_colour_input(parser, "sigma_s", constant_input(scattering)), scale);
}

// The amount is the share of the first, and may be a colour.
static void make_mix(Parser *parser, SceneMaterial *material)
{
    Parameters *parameters = &parser->parameters;
    if (!has_parameter(parameters, "namedmaterial1") || !has_parameter(parameters, "namedmaterial2"))
        PARSE_ERROR(parser, "a mix needs both \"string namedmaterial1\" and \"string namedmaterial2\"");
    material->parameters.kind = MATERIAL_MIX;
    material->parameters.mixed[1] = mention_material(parser, get_string(parameters, "namedmaterial1", ""), false);
    material->parameters.mixed[0] = mention_material(parser, get_string(parameters, "namedmaterial2", ""), false);
    Input amount = material->parameters.inputs[INPUT_AMOUNT] = get_weight(parser, "amount", 0.5);
    if (amount.texture || amount.r != amount.g || amount.r != amount.b)
        material->parameters.flags |= MATERIAL_IS_TINTED;
}

// Each file is read once.
static const FourierFit *get_fit(Parser *parser)
{
    Legacy *legacy = &parser->legacy;
    const char *path = get_required_path(parser, "bsdffile");
    uint32_t number = table_find(&legacy->fit_paths, path, strlen(path));
    if (number)
        return legacy->fits.items + number - 1;
    FourierFit fit = {0};
    Error cause = {0};
    if (!parser_failed(parser) && !fit_fourier_file(path, &fit, &cause))
        forward_error(parser->error, &cause, parser->place);
    if (parser_failed(parser) || !APPEND(legacy->fits, fit, parser->error) ||
        !table_put(&legacy->fit_paths, path, strlen(path), (uint32_t)legacy->fits.count, parser->error))
        return NULL;
    PARSE_WARNING(parser, "a fourier material is fitted with a diffuse and a glossy lobe, and may look different");
    return legacy->fits.items + legacy->fits.count - 1;
}

static void make_fourier(Parser *parser, SceneMaterial *material)
{
    const FourierFit *fit = get_fit(parser);
    if (!fit)
        return;
    Input *inputs = material->parameters.inputs;
    Transform convert = colour_conversion(&SRGB, &parser->scene->space, true);
    Vec3 diffuse = transform_vector(&convert, fit->diffuse), passed = transform_vector(&convert, fit->transmitted);
    Vec3 glossy = vec_min(transform_vector(&convert, fit->glossy), vec_splat(0.99));
    inputs[INPUT_ROUGHNESS_U] = inputs[INPUT_ROUGHNESS_V] = scalar_input(fit->alpha);
    if (vec_mean(passed) < 0.01) {
        material->parameters.flags |= MATERIAL_IS_SUBSTRATE;
        diffuse = (Vec3){diffuse.x / (1 - glossy.x), diffuse.y / (1 - glossy.y), diffuse.z / (1 - glossy.z)};
        inputs[INPUT_COLOUR] = constant_input(vec_scale(diffuse, 32.0 / 31)); // a substrate's base keeps 31/32
        inputs[INPUT_ROUGH_REFLECTION] = constant_input(glossy);
        return;
    }
    bool refracts = fabs(fit->eta - 1) > 0.01;
    double eta = refracts ? fit->eta : 1.5, fresnel = pow((eta - 1) / (eta + 1), 2);
    inputs[INPUT_ETA] = scalar_input(eta);
    inputs[INPUT_COLOUR] = constant_input(diffuse);
    inputs[INPUT_ROUGH_REFLECTION] = constant_input(vec_min(vec_scale(glossy, 1 / fresnel), vec_splat(1)));
    if (fit->is_clear && refracts)
        inputs[INPUT_ROUGH_TRANSMISSION] = constant_input(vec_min(vec_scale(passed, 1 / (1 - fresnel)), vec_splat(1)));
    else
        inputs[fit->is_clear ? INPUT_STRAIGHT : INPUT_TRANSMITTANCE] = constant_input(passed);
}

// Both versions have a mix and a subsurface material, so their parameters tell.
static bool is_newer_namesake(const Parser *parser)
{
    const Parameters *given = &parser->parameters;
    if (type_is(parser, "mix"))
        return !has_parameter(given, "namedmaterial1") && !has_parameter(given, "namedmaterial2");
    return type_is(parser, "subsurface") && !has_parameter(given, "Kr") && !has_parameter(given, "Kt") &&
           (!parser->is_v3 || has_parameter(given, "reflectance"));
}

bool make_legacy_material(Parser *parser, SceneMaterial *material)
{
    static const char kinds[] =
        "matte plastic metal mirror glass uber substrate translucent disney subsurface kdsubsurface mix fourier";
    static void (*const makers[])(Parser *, SceneMaterial *) = {
        make_matte,       make_plastic, make_metal,      make_mirror,     make_glass, make_uber,   make_substrate,
        make_translucent, make_disney,  make_subsurface, make_subsurface, make_mix,   make_fourier};
    int position = word_position(kinds, parser->type);
    if (position < 0 || is_newer_namesake(parser))
        return false;
    material->parameters = (Material){.kind = MATERIAL_LEGACY, .eta = 1.5F, .inputs[INPUT_ETA] = scalar_input(1)};
    makers[position](parser, material);
    return true;
}

void keep_recipe(Parser *parser, uint32_t material)
{
    Legacy *legacy = &parser->legacy;
    if (!parser->is_v3 || type_is(parser, "vex") || parser_failed(parser))
        return;
    Recipe recipe = {pool_text(&parser->attributes, parser->type, strlen(parser->type), parser->error),
                     parser->parameters.first};
    if (APPEND(legacy->recipes, recipe, parser->error))
        table_put(&legacy->recipe_numbers, &material, sizeof material, (uint32_t)legacy->recipes.count, parser->error);
}

// Makes the material again, from copies of the shape's unused parameters ahead of its own.
void override_material(Parser *parser, Shape *shape)
{
    uint32_t number = table_find(&parser->legacy.recipe_numbers, &shape->material, sizeof shape->material);
    Parameters own = parser->parameters;
    size_t count = 0;
    for (const Parameter *parameter = own.first; number && parameter; parameter = parameter->next)
        count += !parameter->is_used;
    Parameter *copies =
        count ? pool_adopt(&parser->scratch, ALLOCATE(Parameter, count, parser->error), parser->error) : NULL;
    if (!copies)
        return;
    Parameter *copy = copies;
    for (const Parameter *parameter = own.first; parameter; parameter = parameter->next) {
        if (parameter->is_used)
            continue;
        *copy = *parameter;
        copy->next = copy + 1 < copies + count ? copy + 1 : NULL;
        ++copy;
    }
    const Recipe *recipe = parser->legacy.recipes.items + number - 1;
    const char *type = parser->type;
    parser->type = recipe->type;
    parser->parameters.first = copies;
    parser->parameters.inherited = recipe->parameters;
    SceneMaterial material = make_material(parser);
    parser->type = type;
    parser->parameters = own;
    bool differs = false;
    for (Parameter *parameter = own.first; parameter; parameter = parameter->next)
        if (!parameter->is_used)
            differs |= parameter->is_used = (copies++)->is_used;
    material.name = parser->scene->materials.items[shape->material - 1].name;
    if (differs && APPEND(parser->scene->materials, material, parser->error))
        shape->material = (uint32_t)parser->scene->materials.count;
}
