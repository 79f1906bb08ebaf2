// A model's own lights, the studio that lights one that has none, and the map that a job asks for.
#include "formats/model/imported.h"

#include <string.h>

// Lights that give a model more than the first are dimmed, by the lumens in a watt as far as the range allows.
static const double MOST_LUX = 100, LUMENS_A_WATT = 683, DIMMED_LUX[2] = {1.5, 6};

enum { STUDIO_ROWS = 128 };

bool place_lights(Imported *imported, const Placing *placing)
{
    const Model *model = &imported->model;
    Scene *scene = imported->importer->scene;
    Transform convert = colour_conversion(&SRGB, &scene->space, false);
    double scale = placing_scale(placing);
    for (size_t i = 0; i < model->nodes.count; ++i) {
        const ModelNode *node = model->nodes.items + i;
        if (!node->is_shown || !node->light)
            continue;
        const ModelLight *source = model->lights.items + node->light - 1;
        Transform to_world = compose(placing->to_world, imported->keyed.items->to_model[i]);
        Vec3 z = vec_unit(vec_scale(transform_column(&to_world, 2), -1));
        z = source->kind == LIGHT_POINT ? (Vec3){0, 0, 1} : z;
        Vec3 x = vec_unit(vec_cross(fabs(z.x) > 0.5 ? (Vec3){0, 1, 0} : (Vec3){1, 0, 0}, z));
        // A model looks the same at any size that it is placed at.
        Vec3 colour =
            vec_scale(transform_vector(&convert, source->colour), source->kind == LIGHT_DISTANT ? 1 : scale * scale);
        SceneLight light = {.kind = source->kind,
                            .to_world = transform_from_columns(x, vec_cross(z, x), z, transform_column(&to_world, 3)),
                            .colour = vec_min(colour, vec_splat(MAX_MODEL_NUMBER)),
                            .inner_angle = source->inner_angle,
                            .outer_angle = source->outer_angle,
                            .range = source->range * scale,
                            .place = placing->place};
        if (vec_length(z) > 0 && vec_mean(colour) > 0 && !APPEND(scene->lights, light, imported->importer->error))
            return false;
    }
    return true;
}

bool has_lights(const Model *model)
{
    bool found = false;
    for (size_t i = 0; i < model->nodes.count; ++i) {
        const ModelNode *node = model->nodes.items + i;
        found |= node->is_shown && node->light && vec_mean(model->lights.items[node->light - 1].colour) > 0;
    }
    return found;
}

static double lux_at(const Model *model, const ModelPose *pose, Bounds bounds)
{
    double sum = 0, nearest = most(vec_length(vec_sub(bounds.upper, bounds.lower)) / 4, 1e-15);
    for (size_t i = 0; i < model->nodes.count; ++i) {
        const ModelNode *node = model->nodes.items + i;
        if (!node->is_shown || !node->light)
            continue;
        const ModelLight *light = model->lights.items + node->light - 1;
        double distance =
            most(vec_length(vec_sub(transform_column(pose->to_model + i, 3), bounds_centre(bounds))), nearest);
        sum += vec_mean(light->colour) / (light->kind == LIGHT_DISTANT ? 1 : distance * distance);
    }
    return sum;
}

void dim_lights(const Imported *imported, const ModelPose *start, Bounds bounds)
{
    Scene *scene = imported->importer->scene;
    double lux = lux_at(&imported->model, start, bounds);
    scene->light_dimming = lux > MOST_LUX ? lux / clamp(lux / LUMENS_A_WATT, DIMMED_LUX[0], DIMMED_LUX[1]) : 0;
    for (size_t i = 0; scene->light_dimming > 0 && i < scene->lights.count; ++i)
        scene->lights.items[i].colour = vec_scale(scene->lights.items[i].colour, 1 / scene->light_dimming);
}

// The map's middle lies ahead, and it is not mirrored in the scene's camera.
static bool add_map(Scene *scene, SceneImage image, Vec3 up, Vec3 ahead, Error *error)
{
    Vec3 x = vec_unit(vec_sub(vec_scale(up, vec_dot(up, ahead)), ahead));
    x = vec_length(x) > 0.5 ? x : model_front(up);
    Vec3 y = vec_scale(vec_cross(up, x), determinant(&scene->camera.to_world) < 0 ? -1 : 1);
    SceneLight light = {.kind = LIGHT_MAP,
                        .to_world = transform_from_columns(x, y, up, vec_splat(0)),
                        .colour = vec_splat(1),
                        .image = (uint32_t)scene->images.count + 1};
    image.role = IMAGE_LIGHT_COLOUR;
    return APPEND(scene->images, image, error) && APPEND(scene->lights, light, error);
}

static double ease(double x, double from, double to)
{
    double t = clamp((x - from) / (to - from), 0, 1);
    return t * t * (3 - 2 * t);
}

// Both angles are in degrees; the turn runs to the right from where the camera looks.
static Vec3 studio_radiance(double turn, double tilt)
{
    static const struct {
        double turn, tilt, half_width, half_height;
        Vec3 radiance;
    } lamps[] = {{-135, 42, 24, 17, {5.5, 5.25, 4.9}}, // the key, over the camera's left shoulder
                 {115, 16, 16, 22, {0.6, 0.66, 0.76}}, // the fill
                 {52, 44, 20, 11, {3.2, 3.35, 3.6}}};  // the rim
    // The backdrop, which is ahead and below, is darker than the rest, so that a model stands out.
    double backdrop = (1 - ease(fabs(turn), 40, 120)) * (1 - ease(tilt, 0, 40));
    double walls = (0.15 + 0.13 * ease(tilt, -50, 45)) * (1 - 0.5 * backdrop * ease(tilt, -90, -55));
    Vec3 radiance = vec_splat(walls);
    for (size_t i = 0; i < COUNT_OF(lamps); ++i) {
        double share = (1 - ease(fabs(turn - lamps[i].turn) - lamps[i].half_width, -4, 4)) *
                       (1 - ease(fabs(tilt - lamps[i].tilt) - lamps[i].half_height, -4, 4));
        radiance = vec_add(radiance, vec_scale(lamps[i].radiance, share));
    }
    return radiance;
}

bool add_studio(Scene *scene, Vec3 up, Vec3 ahead, Error *error)
{
    if (!add_map(scene, (SceneImage){.path = "the studio"}, up, ahead, error))
        return false;
    Image *image = scene->images.items[scene->images.count - 1].levels;
    *image = (Image){
        .width = 2 * STUDIO_ROWS, .height = STUDIO_ROWS, .channels = 3, .texel_type = TEXEL_FLOAT, .space = SRGB};
    if (!allocate_texels(image, error))
        return false;
    float *texel = image->texels;
    for (int row = 0; row < STUDIO_ROWS; ++row)
        for (int column = 0; column < 2 * STUDIO_ROWS; ++column, texel += 3)
            vec_store(texel,
                      studio_radiance(180 * (column + 0.5) / STUDIO_ROWS - 180, 90 - 180 * (row + 0.5) / STUDIO_ROWS));
    return true;
}

bool set_environment(Scene *scene, const char *path, Vec3 up, Error *error)
{
    SceneImage image = {.path = pool_text(&scene->texts, path, strlen(path), error), .encoding = ENCODING_SRGB};
    if (!image.path || !add_map(scene, image, up, vec_scale(model_front(up), -1), error))
        return false;
    SceneLight map = scene->lights.items[--scene->lights.count];
    size_t kept = 0;
    for (size_t i = 0; i < scene->lights.count; ++i) {
        const SceneLight *light = scene->lights.items + i;
        map.to_world = light->kind == LIGHT_MAP ? light->to_world : map.to_world;
        map.group = light->kind >= LIGHT_SKY ? light->group : map.group;
        if (light->kind < LIGHT_SKY)
            scene->lights.items[kept++] = *light;
    }
    scene->lights.items[kept] = map;
    scene->lights.count = kept + 1;
    return true;
}
