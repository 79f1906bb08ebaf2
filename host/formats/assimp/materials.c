// Phong materials, with the physical values that newer files add to them.
#include "formats/assimp/converter.h"
#include "formats/assimp/wavefront.h"
#include "image/read.h"

#include <assimp/material.h>
#include <string.h>

// The height that white has in a bump map, as a share of the model's size.
static const double BUMP_HEIGHT = 0.002;
// A diffuse colour below this stands for none.
static const double DARK = 0.1;

typedef struct {
    Converter *converter;
    const struct aiMaterial *source;
} Source;

static double get_value(Source from, const char *key, unsigned type, unsigned index, double fallback)
{
    float value = 0;
    bool is_given = aiGetMaterialFloatArray(from.source, key, type, index, &value, &(unsigned){1}) == aiReturn_SUCCESS;
    return is_given && fabsf(value) <= MAX_MODEL_NUMBER ? value : fallback;
}

static Vec3 get_colour(Source from, const char *key, unsigned type, unsigned index, Vec3 fallback)
{
    float values[4] = {0};
    bool is_given = aiGetMaterialFloatArray(from.source, key, type, index, values, &(unsigned){3}) == aiReturn_SUCCESS;
    return is_given && vec_length(vec_load(values)) <= MAX_MODEL_NUMBER ? vec_max(vec_load(values), vec_splat(0))
                                                                        : fallback;
}

static double illumination_model(Source from) { return get_value(from, "$mat.illum", 0, 0, 2); }

static const char *last_part(const char *name)
{
    for (const char *slash = NULL; (slash = strpbrk(name, "/\\"));)
        name = slash + 1;
    return name;
}

// One whose texels are not a file's contents is of no format that is offered.
static const struct aiTexture *find_embedded(const struct aiScene *scene, const char *name)
{
    for (unsigned i = 0; i < scene->mNumTextures; ++i) {
        const struct aiTexture *texture = scene->mTextures[i];
        bool is_named = name[0] == '*' ? strtoul(name + 1, NULL, 10) == i
                                       : strcmp(last_part(texture->mFilename.data), last_part(name)) == 0;
        if (is_named && texture->mHeight == 0 && texture->mWidth > 0)
            return texture;
    }
    return NULL;
}

static uint32_t use_image(Converter *converter, const char *name)
{
    Model *model = converter->model;
    Error *error = converter->error;
    uint32_t number = table_find(&converter->images, name, strlen(name));
    if (number)
        return number;
    const struct aiTexture *embedded = find_embedded(converter->scene, name);
    char *copy = embedded ? MODEL_ARRAY(model, char, (size_t)embedded->mWidth + 1, error) : NULL;
    ModelImage image = {
        .path = copy ? pool_adopt(&model->pool, format_text(error, "%s in %s", last_part(name), model->path), error)
                     : find_lost_file(model, name, error)};
    if (copy)
        image = (ModelImage){image.path, memcpy(copy, embedded->pcData, embedded->mWidth), embedded->mWidth};
    if (!image.path)
        warn_of_model(model, converter->reading, "there is no file \"%s\", so that texture is left out", name);
    else if (APPEND(model->images, image, error))
        table_put(&converter->images, name, strlen(name), number = (uint32_t)model->images.count, error);
    return number;
}

// The first of the two types that it has. Such a texture takes the factor's place.
static bool get_texture(Source from, enum aiTextureType type, enum aiTextureType other, uint32_t channel, Paint *paint)
{
    type = aiGetMaterialTextureCount(from.source, type) ? type : other;
    struct aiString name;
    if (aiGetMaterialString(from.source, AI_MATKEY_TEXTURE(type, 0), &name) != aiReturn_SUCCESS || !name.length)
        return false;
    ModelTexture texture = plain_texture(0, channel);
    texture.uv_set =
        (uint32_t)clamp(get_value(from, AI_MATKEY_UVWSRC(type, 0), 0), 0, AI_MAX_NUMBER_OF_TEXTURECOORDS - 1);
    for (int axis = 0; axis < 2; ++axis) {
        double mode = get_value(from, axis ? _AI_MATKEY_MAPPINGMODE_V_BASE : _AI_MATKEY_MAPPINGMODE_U_BASE, type, 0,
                                aiTextureMapMode_Wrap);
        texture.edges[axis] = mode == aiTextureMapMode_Wrap     ? EDGE_REPEAT
                              : mode == aiTextureMapMode_Mirror ? EDGE_MIRROR
                                                                : EDGE_CLAMP;
    }
    float trafo[5] = {0, 0, 1, 1, 0}; // a shift, a scale and a turn
    aiGetMaterialFloatArray(from.source, AI_MATKEY_UVTRANSFORM(type, 0), trafo, &(unsigned){4});
    if (fabsf(trafo[0]) + fabsf(trafo[1]) + fabsf(trafo[2]) + fabsf(trafo[3]) <= MAX_MODEL_NUMBER)
        texture.to_image = (Transform){{{trafo[2], 0, 0, trafo[0]}, {0, trafo[3], 0, trafo[1]}, {0, 0, 1, 0}}};
    double strength = 1;
    texture.image = use_image(from.converter, take_texture_options(name.data, &texture, &strength));
    if (texture.image)
        *paint =
            (Paint){vec_splat(type == aiTextureType_HEIGHT || type == aiTextureType_NORMALS ? strength : 1), texture};
    return texture.image;
}

// Exporters name both normal maps and heights as "bump". Only the first are blue.
static bool is_normal_map(Converter *converter, uint32_t number)
{
    const ModelImage *source = converter->model->images.items + number - 1;
    Image image = {0};
    size_t repaired = 0;
    bool is_read = source->bytes ? decode_image(source->path, (Bytes){(char *)source->bytes, source->size},
                                                ENCODING_LINEAR, &image, &repaired, converter->error)
                                 : read_image(source->path, ENCODING_LINEAR, &image, &repaired, converter->error);
    float *row = is_read ? ALLOCATE(float, 4 * (size_t)image.width, converter->error) : NULL;
    double blueness = 0, count = 0;
    for (uint32_t y = 0; row && y < image.height; y += image.height / 16 + 1) {
        read_rgb_row(&image, y, row);
        for (size_t x = 0; x < image.width; ++x, ++count)
            blueness += row[3 * x + 2] - (row[3 * x] + row[3 * x + 1]) / 2;
    }
    free(row);
    free(image.texels);
    return blueness > 0.1 * count;
}

static void get_relief(Source from, Paint *paints)
{
    Paint bump = {0};
    if (get_texture(from, aiTextureType_NORMALS, aiTextureType_NORMAL_CAMERA, CHANNEL_COLOUR, paints + PAINT_NORMAL) ||
        !get_texture(from, aiTextureType_HEIGHT, aiTextureType_HEIGHT, CHANNEL_COLOUR, &bump))
        return;
    bool tilts = is_normal_map(from.converter, bump.texture.image);
    bump.factor = vec_scale(bump.factor, tilts ? 1 : BUMP_HEIGHT);
    bump.texture.channel = tilts ? CHANNEL_COLOUR : CHANNEL_GREEN;
    paints[tilts ? PAINT_NORMAL : PAINT_HEIGHT] = bump;
}

// Of an MTL's illumination models, 7 is solid glass. So is 6 if it is see-through, and then 4 is a sheet.
static void get_opacity(Source from, ModelMaterial *material)
{
    Paint *paints = material->paints;
    double opacity = clamp(get_value(from, AI_MATKEY_OPACITY, 1), 0, 1), model = illumination_model(from);
    if (model == 7 || (opacity < 1 && (model == 4 || model == 6))) {
        double eta = get_value(from, AI_MATKEY_REFRACTI, 1);
        paints[PAINT_TRANSMISSION].factor = vec_splat(opacity < 1 ? 1 - opacity : 1);
        if (vec_mean(paints[PAINT_COLOUR].factor) < DARK) // it has no diffuse part, but is not black
            paints[PAINT_COLOUR].factor = vec_splat(1);
        material->is_solid = model > 4 && eta > 1;
        material->eta = eta > 1 ? least(eta, 100) : material->eta;
    } else {
        paints[PAINT_ALPHA].factor = vec_splat(opacity);
    }
    ModelTexture *mask = &paints[PAINT_ALPHA].texture;
    if (get_texture(from, aiTextureType_OPACITY, aiTextureType_OPACITY, CHANNEL_ALPHA, paints + PAINT_ALPHA))
        mask->is_scalar = mask->image != paints[PAINT_COLOUR].texture.image;
    material->alpha_mode = ALPHA_BLEND;
}

// An MTL's models 3, 5 and 8 are mirrors of the specular colour. Blender marks its metals with the first, leaves that
// colour at 0.5, and keeps how metallic they are as the ambient one; in FBX, as the reflectivity.
static void get_reflection(Source from, Paint *paints)
{
    double metallic = get_value(from, AI_MATKEY_METALLIC_FACTOR, NAN), model = illumination_model(from);
    Vec3 specular = get_colour(from, AI_MATKEY_COLOR_SPECULAR, vec_splat(0.5));
    if (isnan(metallic) && is_from_blender(from.converter->scene)) {
        metallic = get_value(from, AI_MATKEY_REFLECTIVITY, 0);
    } else if (isnan(metallic) && model == 3 && vec_mean(specular) == 0.5) {
        metallic = vec_mean(get_colour(from, AI_MATKEY_COLOR_AMBIENT, vec_splat(0)));
    } else if (isnan(metallic) && (model == 3 || model == 5 || model == 8) &&
               vec_mean(paints[PAINT_COLOUR].factor) < DARK) {
        metallic = 1;
        paints[PAINT_COLOUR].factor = specular;
    } else if (isnan(metallic)) {
        metallic = 0;
        paints[PAINT_SPECULAR].factor = vec_splat(least(2 * vec_mean(specular), 2));
    }
    paints[PAINT_METALLIC].factor = vec_splat(metallic);
}

// Most such files come from Blender, so shininess is read as it writes it.
static void get_finish(Source from, Paint *paints)
{
    double shininess = most(get_value(from, AI_MATKEY_SHININESS, 0), 0);
    double roughness = shininess > 0 ? 1 - sqrt(least(shininess / 1000, 1)) : 0.5;
    paints[PAINT_ROUGHNESS].factor = vec_splat(get_value(from, AI_MATKEY_ROUGHNESS_FACTOR, roughness));
    get_reflection(from, paints);
    paints[PAINT_COAT].factor = vec_splat(get_value(from, AI_MATKEY_CLEARCOAT_FACTOR, 0));
    paints[PAINT_COAT_ROUGHNESS].factor = vec_splat(get_value(from, AI_MATKEY_CLEARCOAT_ROUGHNESS_FACTOR, 0));
    get_texture(from, aiTextureType_DIFFUSE_ROUGHNESS, aiTextureType_SHININESS, CHANNEL_GREEN,
                paints + PAINT_ROUGHNESS);
    get_texture(from, aiTextureType_METALNESS, aiTextureType_METALNESS, CHANNEL_BLUE, paints + PAINT_METALLIC);
}

static ModelMaterial read_material(Source from, bool has_colours)
{
    ModelMaterial material = plain_material();
    Paint *paints = material.paints;
    struct aiString name = {0};
    aiGetMaterialString(from.source, AI_MATKEY_NAME, &name);
    if (from.converter->reading->wants_materials && name.length && strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) != 0) {
        material.name = keep_name(from.converter->model, name.data, from.converter->error);
        paints[PAINT_COLOUR].factor = get_colour(
            from, AI_MATKEY_BASE_COLOR, get_colour(from, AI_MATKEY_COLOR_DIFFUSE, paints[PAINT_COLOUR].factor));
        paints[PAINT_EMISSION].factor = get_colour(from, AI_MATKEY_COLOR_EMISSIVE, vec_splat(0));
        Vec3 glow = paints[PAINT_EMISSION].factor;
        get_texture(from, aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE, CHANNEL_COLOUR, paints + PAINT_COLOUR);
        if (get_texture(from, aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE, CHANNEL_COLOUR,
                        paints + PAINT_EMISSION) &&
            vec_mean(glow) > 0)
            paints[PAINT_EMISSION].factor = glow;
        get_finish(from, paints);
        get_opacity(from, &material);
        get_relief(from, paints);
    }
    if (has_colours)
        paints[PAINT_COLOUR].factor = vec_splat(1);
    return material;
}

uint32_t convert_material(Converter *converter, unsigned index, bool has_colours)
{
    Model *model = converter->model;
    uint32_t *number = converter->materials[index] + has_colours;
    if (!*number) {
        ModelMaterial material = read_material((Source){converter, converter->scene->mMaterials[index]}, has_colours);
        *number = APPEND(model->materials, material, converter->error) ? (uint32_t)model->materials.count : 0;
    }
    return *number;
}
