// Turns a model's materials into principled ones.
#include "formats/model/imported.h"

#include <string.h>

typedef struct {
    Imported *imported;
    Scene *scene;
    const ModelMaterial *source;
    Place place;
    Error *error;
} Painter;

static uint32_t use_image(const Painter *painter, uint32_t number, bool is_colour, bool needs_levels)
{
    Scene *scene = painter->scene;
    const ModelImage *source = painter->imported->model.images.items + number - 1;
    uint32_t *use = painter->imported->images[number - 1] + is_colour;
    if (!*use) {
        SceneImage image = {.path = pool_text(&scene->texts, source->path, strlen(source->path), painter->error),
                            .place = painter->place,
                            .encoding = is_colour ? ENCODING_SRGB : ENCODING_LINEAR,
                            .role = is_colour ? IMAGE_SURFACE_COLOUR : IMAGE_DATA};
        if (!APPEND(scene->images, image, painter->error))
            return 0;
        *use = (uint32_t)scene->images.count;
        char *bytes = source->bytes ? ALLOCATE(char, source->size + 1, painter->error) : NULL;
        if (bytes)
            scene->images.items[*use - 1].contents = (Bytes){memcpy(bytes, source->bytes, source->size), source->size};
    }
    scene->images.items[*use - 1].needs_levels |= needs_levels;
    return *use;
}

static Input add_step(const Painter *painter, TextureStep step, Transform to_texture)
{
    SceneTexture texture = {step, to_texture, painter->place};
    return APPEND(painter->scene->textures, texture, painter->error)
               ? texture_input((uint32_t)painter->scene->textures.count)
               : scalar_input(0);
}

static Input add_operation(const Painter *painter, uint32_t kind, Input a, Input b, Input c)
{
    return add_step(painter, (TextureStep){.kind = kind, .as.operands = {a, b, c}}, identity_transform());
}

static Input times(const Painter *painter, Input a, Input b)
{
    Input product = a;
    multiply_inputs(painter->scene, a, b, painter->place, &product, painter->error);
    return product;
}

static Input image_input(const Painter *painter, PaintKind kind)
{
    const ModelTexture *texture = &painter->source->paints[kind].texture;
    uint32_t sets[VERTEX_SETS], set = list_uv_sets(painter->source, sets) - 1;
    while (set > 0 && sets[set] != texture->uv_set)
        --set;
    // Alpha is linear in either role, and its image is most often the colour's.
    bool is_colour = kind <= PAINT_SHEEN || (texture->channel == CHANNEL_ALPHA && !texture->is_scalar);
    bool is_filtered = kind != PAINT_NORMAL && kind != PAINT_EMISSION && kind != PAINT_ALPHA;
    bool repeats[2] = {texture->edges[0] == EDGE_REPEAT, texture->edges[1] == EDGE_REPEAT};
    ImageParameters image = {.image = use_image(painter, texture->image, is_colour, is_filtered && !texture->is_blocky),
                             .wrap = repeats[0] ? (repeats[1] ? WRAP_REPEAT : WRAP_LATITUDE_LONGITUDE)
                                                : (repeats[1] ? WRAP_REPEAT_DOWN : WRAP_CLAMP),
                             .lookup = texture->is_blocky ? LOOKUP_POINT : LOOKUP_ANISOTROPIC,
                             .is_scalar = texture->is_scalar,
                             .scale = 1,
                             .max_anisotropy = 8};
    ModelParameters parameters = {image, texture->channel, set, {texture->edges[0], texture->edges[1]}};
    return add_step(painter, (TextureStep){.kind = TEXTURE_MODEL_IMAGE, .as.model = parameters}, texture->to_image);
}

static Input paint_input(const Painter *painter, PaintKind kind, double scale)
{
    const Paint *paint = painter->source->paints + kind;
    Transform convert =
        kind > PAINT_SHEEN ? identity_transform() : colour_conversion(&SRGB, &painter->scene->space, true);
    Vec3 factor = vec_scale(transform_vector(&convert, paint->factor), scale);
    Input input = constant_input(vec_min(vec_max(factor, vec_splat(-MAX_MODEL_NUMBER)), vec_splat(MAX_MODEL_NUMBER)));
    if (paint->texture.image && vec_length(factor) > 0)
        input = times(painter, image_input(painter, kind), input);
    return paint->texture.is_inverted ? add_operation(painter, TEXTURE_AFFINE, input, scalar_input(-1), scalar_input(1))
                                      : input;
}

static Input times_vertex_colour(const Painter *painter, Input input, uint32_t channel)
{
    TextureStep step = {.kind = TEXTURE_VERTEX_COLOUR, .as.model.channel = channel};
    return times(painter, input, add_step(painter, step, identity_transform()));
}

static Input alpha_input(const Painter *painter, bool has_colours)
{
    const ModelMaterial *source = painter->source;
    if (source->alpha_mode == ALPHA_OPAQUE)
        return scalar_input(1);
    Input alpha = paint_input(painter, PAINT_ALPHA, 1), cutoff = scalar_input(source->cutoff);
    alpha = has_colours ? times_vertex_colour(painter, alpha, CHANNEL_ALPHA) : alpha;
    return source->alpha_mode == ALPHA_BLEND ? alpha
           : alpha.texture                   ? add_operation(painter, TEXTURE_CUTOFF, alpha, cutoff, cutoff)
                                             : scalar_input(alpha.r >= cutoff.r);
}

static void bend_normal(const Painter *painter, double scale, Input *inputs)
{
    const Paint *paints = painter->source->paints;
    if (paints[PAINT_NORMAL].texture.image) {
        double tilt = paints[PAINT_NORMAL].factor.x, shift = (1 - tilt) / 2;
        inputs[INPUT_NORMAL] = image_input(painter, PAINT_NORMAL);
        if (tilt != 1)
            inputs[INPUT_NORMAL] =
                add_operation(painter, TEXTURE_AFFINE, inputs[INPUT_NORMAL], constant_input((Vec3){tilt, tilt, 1}),
                              constant_input((Vec3){shift, shift, 0}));
    } else if (paints[PAINT_HEIGHT].texture.image) {
        Imported *imported = painter->imported;
        Bounds bounds;
        if (imported->size == 0 && bound_model(&imported->model, &bounds, painter->error))
            imported->size = vec_length(vec_sub(bounds.upper, bounds.lower));
        inputs[INPUT_BUMP] = paint_input(painter, PAINT_HEIGHT, imported->size * scale);
    }
}

// The model's own sides decide where it shines, so its emission is not the material's.
static SceneMaterial make_material(const Painter *painter, bool has_colours, double scale, Emission *emission)
{
    static const struct {
        PaintKind kind;
        uint32_t input;
    } plain[] = {{PAINT_SPECULAR_TINT, INPUT_MODEL_TINT},
                 {PAINT_SHEEN, INPUT_SHEEN},
                 {PAINT_METALLIC, INPUT_METALLIC},
                 {PAINT_ROUGHNESS, INPUT_ROUGHNESS_U},
                 {PAINT_TRANSMISSION, INPUT_TRANSMITTANCE},
                 {PAINT_COAT, INPUT_COAT},
                 {PAINT_COAT_ROUGHNESS, INPUT_COAT_ROUGHNESS_U},
                 {PAINT_SHEEN_ROUGHNESS, INPUT_SHEEN_ROUGHNESS}};
    const ModelMaterial *source = painter->source;
    SceneMaterial material = {
        .parameters = {.kind = MATERIAL_PRINCIPLED,
                       .flags = MATERIAL_IS_OF_MODEL | (source->is_solid ? 0 : MATERIAL_IS_SHEET),
                       .eta = (float)source->eta},
        .alpha = alpha_input(painter, has_colours),
        .name =
            source->name ? pool_text(&painter->scene->texts, source->name, strlen(source->name), painter->error) : NULL,
        .place = painter->place};
    Input *inputs = material.parameters.inputs, colour = paint_input(painter, PAINT_COLOUR, 1);
    colour = has_colours ? times_vertex_colour(painter, colour, CHANNEL_COLOUR) : colour;
    Input glow = source->is_unlit ? colour : paint_input(painter, PAINT_EMISSION, 1);
    *emission = (Emission){.radiance = input_value(glow),
                           .texture = glow.texture,
                           .is_on = !input_is_zero(glow),
                           .is_two_sided = !source->has_no_back,
                           .is_unsampled = source->is_unlit};
    if (source->is_unlit)
        return material;
    inputs[INPUT_COLOUR] = colour;
    inputs[INPUT_SPECULAR] = paint_input(painter, PAINT_SPECULAR, 0.5);
    for (size_t i = 0; i < COUNT_OF(plain); ++i)
        inputs[plain[i].input] = paint_input(painter, plain[i].kind, 1);
    bend_normal(painter, scale, inputs);
    return material;
}

static uint32_t use_medium(const Painter *painter, MaterialUse *use, double scale)
{
    Scene *scene = painter->scene;
    if (use->medium && use->medium_scale == scale)
        return use->medium;
    const char *name = scene->materials.items[larger(use->numbers[0], use->numbers[1]) - 1].name;
    Transform convert = colour_conversion(&SRGB, &scene->space, true);
    Vec3 absorption = vec_scale(transform_vector(&convert, painter->source->absorption), 1 / most(scale, 1e-30));
    SceneMedium medium = {.name = name ? name : "",
                          .type = "homogeneous",
                          .to_world = identity_transform(),
                          .absorption = vec_min(vec_max(absorption, vec_splat(0)), vec_splat(1e15)),
                          .box = empty_bounds(),
                          .place = painter->place};
    use->medium_scale = scale;
    return use->medium = APPEND(scene->media, medium, painter->error) ? (uint32_t)scene->media.count : 0;
}

bool dress_shape(Imported *imported, const ModelPart *part, const Placing *placing, Shape *shape)
{
    Scene *scene = imported->importer->scene;
    const ModelMaterial *source = imported->model.materials.items + part->material - 1;
    Painter painter = {imported, scene, source, placing->place, imported->importer->error};
    MaterialUse *use = imported->materials + part->material - 1;
    float *colours = shape->mesh.sets[VERTEX_COLOURS];
    bool has_colours = colours != NULL;
    if (!use->numbers[has_colours]) {
        SceneMaterial material =
            make_material(&painter, has_colours, placing_scale(placing), use->emissions + has_colours);
        if (!APPEND(scene->materials, material, painter.error))
            return false;
        use->numbers[has_colours] = (uint32_t)scene->materials.count;
    }
    Transform convert = colour_conversion(&SRGB, &scene->space, true);
    for (size_t i = 0; colours && i < shape->mesh.vertex_count; ++i)
        vec_store(colours + 4 * i, transform_vector(&convert, vec_load(colours + 4 * i)));
    shape->material = use->numbers[has_colours];
    shape->emission = use->emissions[has_colours];
    shape->has_no_back = source->has_no_back;
    if (vec_mean(source->absorption) > 0) {
        shape->inside_medium = use_medium(&painter, use, placing_scale(placing));
        shape->outside_medium = placing->outside_medium;
    }
    return painter.error->status == STATUS_OK;
}
