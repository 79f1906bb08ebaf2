// Materials, with their textures, samplers and images.
#include "formats/gltf/reader.h"

#include <string.h>

enum { FILTER_NEAREST = 9728, WRAPS_CLAMP = 33071, WRAPS_MIRROR = 33648, WRAPS_REPEAT = 10497 };

// An index of 0 asks for a Fresnel term of 1, which this gives nearly.
static const double ENDLESS_ETA = 1e4;

static uint32_t use_image(Json json)
{
    Gltf *gltf = json.gltf;
    Model *model = gltf->model;
    uint32_t *number = gltf->lists[LIST_IMAGES].numbers + json.index;
    if (*number)
        return *number;
    ModelImage image = {0};
    const char *uri = json_text(json, "uri", NULL);
    Span span = uri ? open_uri(json, uri, &image.path) : open_view(json_required(json, "bufferView", LIST_VIEWS));
    char *copy = span.bytes && spend_allowance(json, (double)span.size)
                     ? MODEL_ARRAY(model, char, span.size, gltf->error)
                     : NULL;
    if (copy) {
        char *name = format_text(gltf->error, "images[%u] of %s", json.index, model->path);
        image =
            (ModelImage){pool_adopt(&model->pool, name, gltf->error), memcpy(copy, span.bytes, span.size), span.size};
    }
    return *number =
               !gltf_failed(gltf) && APPEND(model->images, image, gltf->error) ? (uint32_t)model->images.count : 0;
}

static uint32_t get_edge(Json sampler, const char *name)
{
    size_t wrap = json_whole(sampler, name, WRAPS_REPEAT);
    if (wrap != WRAPS_REPEAT && wrap != WRAPS_CLAMP && wrap != WRAPS_MIRROR)
        refuse_json(sampler, "\"%s\" cannot be %zu", name, wrap);
    return wrap == WRAPS_CLAMP ? EDGE_CLAMP : wrap == WRAPS_MIRROR ? EDGE_MIRROR : EDGE_REPEAT;
}

// The format's own works with v running down.
static Transform get_uv_transform(Json extension)
{
    double offset[2] = {0, 0}, scale[2] = {1, 1}, angle = json_number(extension, "rotation", 0);
    json_numbers(extension, "offset", offset, 2);
    json_numbers(extension, "scale", scale, 2);
    Transform flip = {{{1, 0, 0, 0}, {0, -1, 0, 1}, {0, 0, 1, 0}}};
    Transform own = {{{cos(angle) * scale[0], sin(angle) * scale[1], 0, offset[0]},
                      {-sin(angle) * scale[0], cos(angle) * scale[1], 0, offset[1]},
                      {0, 0, 1, 0}}};
    return compose(flip, compose(own, flip));
}

static ModelTexture get_texture(Json json, const char *name, uint32_t channel)
{
    Json info = json_object(json, name);
    if (!info.value)
        return (ModelTexture){0};
    Json texture = json_required(info, "index", LIST_TEXTURES), image = json_reference(texture, "source", LIST_IMAGES);
    if (!image.value) {
        warn_of_model(json.gltf->model, json.gltf->reading, "a texture with no PNG or JPEG source is left out");
        return (ModelTexture){0};
    }
    Json sampler = json_reference(texture, "sampler", LIST_SAMPLERS),
         transform = json_extension(info, "KHR_texture_transform");
    return (ModelTexture){.image = use_image(image),
                          .uv_set = (uint32_t)json_whole(transform, "texCoord", json_number(info, "texCoord", 0)),
                          .channel = channel,
                          .edges = {get_edge(sampler, "wrapS"), get_edge(sampler, "wrapT")},
                          .to_image = get_uv_transform(transform),
                          .is_blocky = json_whole(sampler, "magFilter", 0) == FILTER_NEAREST};
}

// From the members whose names are `stem` with Factor and with Texture.
static Paint get_paint(Json json, const char *stem, double fallback, uint32_t channel)
{
    char factor[40], texture[40];
    snprintf(factor, sizeof factor, "%sFactor", stem);
    snprintf(texture, sizeof texture, "%sTexture", stem);
    Vec3 value = channel == CHANNEL_COLOUR ? json_vector(json, factor, vec_splat(fallback))
                                           : vec_splat(json_number(json, factor, fallback));
    return (Paint){vec_max(value, vec_splat(0)), get_texture(json, texture, channel)};
}

static void get_colour_and_alpha(Json json, const char *factor, const char *texture, Paint *paints)
{
    double rgba[4] = {1, 1, 1, 1};
    json_numbers(json, factor, rgba, 4);
    paints[PAINT_COLOUR] =
        (Paint){vec_max((Vec3){rgba[0], rgba[1], rgba[2]}, vec_splat(0)), get_texture(json, texture, CHANNEL_COLOUR)};
    paints[PAINT_ALPHA] = (Paint){vec_splat(clamp(rgba[3], 0, 1)), get_texture(json, texture, CHANNEL_ALPHA)};
}

static void get_metallic_roughness(Json material, ModelMaterial *result)
{
    Paint *paints = result->paints;
    Json json = json_object(material, "pbrMetallicRoughness"),
         specular = json_extension(material, "KHR_materials_specular");
    get_colour_and_alpha(json, "baseColorFactor", "baseColorTexture", paints);
    paints[PAINT_METALLIC] = (Paint){vec_splat(json_number(json, "metallicFactor", 1)),
                                     get_texture(json, "metallicRoughnessTexture", CHANNEL_BLUE)};
    paints[PAINT_ROUGHNESS] = (Paint){vec_splat(json_number(json, "roughnessFactor", 1)),
                                      get_texture(json, "metallicRoughnessTexture", CHANNEL_GREEN)};
    paints[PAINT_SPECULAR] = get_paint(specular, "specular", 1, CHANNEL_ALPHA);
    paints[PAINT_SPECULAR_TINT] = get_paint(specular, "specularColor", 1, CHANNEL_COLOUR);
    double eta = json_number(json_extension(material, "KHR_materials_ior"), "ior", 1.5);
    result->eta = eta == 0 ? ENDLESS_ETA : clamp(eta, 1, ENDLESS_ETA);
}

static void get_specular_glossiness(Json json, ModelMaterial *result)
{
    Paint *paints = result->paints;
    get_colour_and_alpha(json, "diffuseFactor", "diffuseTexture", paints);
    paints[PAINT_SPECULAR_TINT] = (Paint){json_vector(json, "specularFactor", vec_splat(1)),
                                          get_texture(json, "specularGlossinessTexture", CHANNEL_COLOUR)};
    paints[PAINT_ROUGHNESS] = (Paint){vec_splat(json_number(json, "glossinessFactor", 1)),
                                      get_texture(json, "specularGlossinessTexture", CHANNEL_ALPHA)};
    paints[PAINT_ROUGHNESS].texture.is_inverted = true;
    result->eta = ENDLESS_ETA;
}

// Rays find the true thickness, so the file's only tells a solid from a sheet.
static void get_glass(Json material, ModelMaterial *result)
{
    Json volume = json_extension(material, "KHR_materials_volume");
    result->paints[PAINT_TRANSMISSION] =
        get_paint(json_extension(material, "KHR_materials_transmission"), "transmission", 0, CHANNEL_RED);
    result->is_solid = json_number(volume, "thicknessFactor", 0) > 0 && result->paints[PAINT_TRANSMISSION].factor.x > 0;
    double distance = json_number(volume, "attenuationDistance", 0);
    Vec3 left = vec_min(vec_max(json_vector(volume, "attenuationColor", vec_splat(1)), vec_splat(1e-6)), vec_splat(1));
    if (result->is_solid && distance > 0)
        result->absorption = vec_scale((Vec3){log(left.x), log(left.y), log(left.z)}, -1 / most(distance, 1e-15));
}

static void get_layers(Json material, Paint *paints)
{
    Json coat = json_extension(material, "KHR_materials_clearcoat"),
         sheen = json_extension(material, "KHR_materials_sheen");
    paints[PAINT_COAT] = get_paint(coat, "clearcoat", 0, CHANNEL_RED);
    paints[PAINT_COAT_ROUGHNESS] = get_paint(coat, "clearcoatRoughness", 0, CHANNEL_GREEN);
    paints[PAINT_SHEEN] = get_paint(sheen, "sheenColor", 0, CHANNEL_COLOUR);
    paints[PAINT_SHEEN_ROUGHNESS] = get_paint(sheen, "sheenRoughness", 0, CHANNEL_ALPHA);
    paints[PAINT_NORMAL] = (Paint){vec_splat(json_number(json_object(material, "normalTexture"), "scale", 1)),
                                   get_texture(material, "normalTexture", CHANNEL_COLOUR)};
    ModelTexture own = get_texture(coat, "clearcoatNormalTexture", CHANNEL_COLOUR);
    if (own.image && own.image != paints[PAINT_NORMAL].texture.image)
        warn_of_model(material.gltf->model, material.gltf->reading, "a clear coat's own normal map is left out");
}

static ModelMaterial read_material(Json json)
{
    static const char *const modes[] = {"OPAQUE", "MASK", "BLEND", NULL};
    ModelMaterial material = plain_material();
    Json old = json_extension(json, "KHR_materials_pbrSpecularGlossiness");
    material.name = json_name(json);
    if (old.value)
        get_specular_glossiness(old, &material);
    else
        get_metallic_roughness(json, &material);
    get_glass(json, &material);
    get_layers(json, material.paints);
    Paint *emission = material.paints + PAINT_EMISSION;
    *emission = get_paint(json, "emissive", 0, CHANNEL_COLOUR);
    emission->factor =
        vec_scale(emission->factor,
                  most(json_number(json_extension(json, "KHR_materials_emissive_strength"), "emissiveStrength", 1), 0));
    material.alpha_mode = (AlphaMode)json_word(json, "alphaMode", "OPAQUE", modes);
    material.cutoff = json_number(json, "alphaCutoff", 0.5);
    material.is_unlit = json_extension(json, "KHR_materials_unlit").value != NULL;
    material.has_no_back = !json_flag(json, "doubleSided") && !material.is_solid;
    return material;
}

uint32_t use_gltf_material(Json json)
{
    Gltf *gltf = json.gltf;
    json.value = gltf->reading->wants_materials ? json.value : NULL;
    uint32_t *number = json.value ? gltf->lists[LIST_MATERIALS].numbers + json.index : &gltf->default_material;
    if (!*number) {
        ModelMaterial material = read_material(json);
        *number = APPEND(gltf->model->materials, material, gltf->error) ? (uint32_t)gltf->model->materials.count : 0;
    }
    return *number;
}
