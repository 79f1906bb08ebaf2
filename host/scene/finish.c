#include "scene/finish.h"

#include "scene/attributes.h"
#include "scene/diced.h"
#include "scene/motion.h"

// Products of two coordinates and a distance must fit a float.
static const double MAX_COORDINATE = 1e12;

// A texture that contains itself runs into the limit on depth.
static bool visit_steps(const Scene *scene, uint32_t texture, uint32_t depth, uint32_t *steps, uint32_t *count)
{
    for (uint32_t i = 0; i < *count; ++i)
        if (steps[i] == texture)
            return true;
    const TextureStep *step = &scene->textures.items[texture - 1].step;
    if (depth == TEXTURE_MAX_STEPS)
        return false;
    for (uint32_t k = 0; k < operand_count(step); ++k)
        if (step->as.operands[k].texture && !visit_steps(scene, step->as.operands[k].texture, depth + 1, steps, count))
            return false;
    if (*count == TEXTURE_MAX_STEPS)
        return false;
    steps[(*count)++] = texture;
    return true;
}

uint32_t list_texture_steps(const Scene *scene, uint32_t texture, uint32_t steps[TEXTURE_MAX_STEPS])
{
    uint32_t count = 0;
    return visit_steps(scene, texture, 0, steps, &count) ? count : 0;
}

static void fold_input(const Scene *scene, Input *input)
{
    const TextureStep *step = input->texture ? &scene->textures.items[input->texture - 1].step : NULL;
    if (!step || step->kind != TEXTURE_SCALE)
        return;
    Input a = step->as.operands[0], b = step->as.operands[1];
    if (!a.texture && !b.texture)
        *input = (Input){a.r * b.r, a.g * b.g, a.b * b.b, 0};
}

static void fold_textures(Scene *scene)
{
    for (size_t i = 0; i < scene->textures.count; ++i) {
        TextureStep *step = &scene->textures.items[i].step;
        for (uint32_t k = 0; k < operand_count(step); ++k)
            fold_input(scene, step->as.operands + k);
    }
}

static bool check_textures(const Scene *scene, Error *error)
{
    uint32_t steps[TEXTURE_MAX_STEPS];
    for (uint32_t texture = 1; texture <= scene->textures.count; ++texture)
        if (!list_texture_steps(scene, texture, steps))
            return FAIL_AT(error, scene->textures.items[texture - 1].place,
                           "this texture contains itself, or is made of more than %d textures", TEXTURE_MAX_STEPS);
    return true;
}

static void settle_material(const Scene *scene, SceneMaterial *material)
{
    Material *parameters = &material->parameters;
    Input *inputs = parameters->inputs;
    for (int k = 0; k < INPUT_COUNT; ++k)
        fold_input(scene, inputs + k);
    fold_input(scene, &material->emission);
    fold_input(scene, &material->alpha);
    if (inputs[INPUT_BUMP].texture || inputs[INPUT_NORMAL].texture)
        parameters->flags |= MATERIAL_BENDS_NORMAL;
    // The closed form holds for a clear coating of one thickness.
    if (parameters->kind == MATERIAL_COATED_DIFFUSE &&
        (inputs[INPUT_THICKNESS].texture || !input_is_zero(inputs[INPUT_MEDIUM_ALBEDO])))
        parameters->kind = MATERIAL_STACK;
}

static Input blend_inputs(Scene *scene, Input a, Input b, const SceneMaterial *mix, Error *error)
{
    Input amount = mix->parameters.inputs[INPUT_AMOUNT];
    if (a.texture == b.texture && a.r == b.r && a.g == b.g && a.b == b.b)
        return a;
    double share = clamp(amount.r, 0, 1);
    if (!a.texture && !b.texture && !amount.texture)
        return constant_input(vec_add(vec_scale(input_value(a), 1 - share), vec_scale(input_value(b), share)));
    SceneTexture blend = {.step = {.kind = TEXTURE_MIX, .as.operands = {a, b, amount}}, .place = mix->place};
    return texture_input(APPEND(scene->textures, blend, error) ? (uint32_t)scene->textures.count : 0);
}

// A mix glows and cuts out as the blend of its parts does. `depths` is by number.
static void blend_mixes(Scene *scene, const uint32_t *depths, Error *error)
{
    SceneMaterial *materials = scene->materials.items;
    for (uint32_t depth = 1; depth <= MIX_MAX_DEPTH; ++depth) {
        for (size_t i = 0; i < scene->materials.count; ++i) {
            if (depths[i + 1] != depth)
                continue;
            const SceneMaterial *a = materials + materials[i].parameters.mixed[0] - 1,
                                *b = materials + materials[i].parameters.mixed[1] - 1;
            materials[i].emission = blend_inputs(scene, a->emission, b->emission, materials + i, error);
            materials[i].alpha = blend_inputs(scene, a->alpha, b->alpha, materials + i, error);
        }
    }
}

// Each round settles one more level of mixes. One that still grows after the last is too deep, or in a loop.
static bool settle_mixes(Scene *scene, Error *error)
{
    uint32_t *depths = ALLOCATE(uint32_t, scene->materials.count + 1, error);
    for (bool grew = depths != NULL; grew && error->status == STATUS_OK;) {
        grew = false;
        for (size_t i = 0; i < scene->materials.count; ++i) {
            const SceneMaterial *material = scene->materials.items + i;
            const uint32_t *mixed = material->parameters.mixed;
            uint32_t depth = material->parameters.kind == MATERIAL_MIX
                                 ? 1 + (uint32_t)larger(depths[mixed[0]], depths[mixed[1]])
                                 : 0;
            if (depth > MIX_MAX_DEPTH)
                set_error_at(error, material->place, "this mix contains itself, or mixes are nested more than %d deep",
                             MIX_MAX_DEPTH);
            grew |= depth > depths[i + 1];
            depths[i + 1] = depth;
        }
    }
    if (depths && error->status == STATUS_OK)
        blend_mixes(scene, depths, error);
    free(depths);
    return error->status == STATUS_OK;
}

static bool settle_shape(Scene *scene, Shape *shape, Warnings *warnings, Error *error)
{
    const SceneMaterial *material = scene->materials.items + shape->material - 1;
    if (shape->velocity &&
        !apply_velocity(scene, &shape->mesh, shape->velocity, shape->velocity_count, shape->place, error))
        return false;
    fold_input(scene, &shape->alpha);
    if (!shape->emission.is_on && !input_is_zero(material->emission))
        shape->emission = (Emission){.radiance = input_value(material->emission),
                                     .texture = material->emission.texture,
                                     .is_on = true,
                                     .is_two_sided = true};
    shape->emission.is_on &= vec_mean(shape->emission.radiance) > 0;
    if (shape->emission.is_on && material->parameters.kind == MATERIAL_INTERFACE) {
        shape->emission.is_on = false;
        warn(warnings, error, shape->place, "a shape whose material is \"interface\" gives no light");
    }
    if (shape->emission.is_on && shape->kind == SHAPE_STRANDS && !bounces_suffice(shape)) {
        shape->emission.is_on = false;
        warn(warnings, error, shape->place,
             "curves and points give no light if they have a power or a shadow shader, or hide from bounces");
    }
    if (!multiply_inputs(scene, shape->alpha, material->alpha, shape->place, &shape->alpha, error))
        return false;
    // pbrt's way to hide a lamp: with an alpha of 0 it still shines.
    if (input_is_zero(shape->alpha)) {
        shape->visible_to = 0;
        shape->alpha = scalar_input(1);
    }
    return error->status == STATUS_OK && settle_dicing(scene, shape, warnings, error);
}

static bool check_reach(Bounds bounds, Place place, Error *error)
{
    Vec3 reach = vec_max(vec_scale(bounds.lower, -1), bounds.upper);
    return (reach.x <= MAX_COORDINATE && reach.y <= MAX_COORDINATE && reach.z <= MAX_COORDINATE) ||
           FAIL_AT(error, place, "this reaches more than %g from the origin, which is the limit", MAX_COORDINATE);
}

static bool measure(Scene *scene, Error *error)
{
    Bounds *objects = ALLOCATE(Bounds, scene->object_count + 1, error);
    if (!objects)
        return false;
    for (uint32_t i = 0; i <= scene->object_count; ++i)
        objects[i] = empty_bounds();
#pragma omp parallel for schedule(dynamic, 16)
    for (size_t i = 0; i < scene->shapes.count; ++i)
        scene->shapes.items[i].bounds = shape_bounds(scene->shapes.items + i, &scene->shapes.items[i].to_world);
    for (size_t i = 0; i < scene->shapes.count; ++i) {
        const Shape *shape = scene->shapes.items + i;
        check_reach(shape->bounds, shape->place, error);
        objects[shape->object] = bounds_union(objects[shape->object], shape->bounds);
    }
    scene->bounds = objects[0];
    for (size_t i = 0; i < scene->instances.count; ++i) {
        const SceneInstance *instance = scene->instances.items + i;
        Bounds bounds = instance_bounds(scene, instance, objects[instance->object]);
        check_reach(bounds, instance->place, error);
        scene->bounds = bounds_union(scene->bounds, bounds);
    }
    free(objects);
    return error->status == STATUS_OK;
}

bool finish_scene(Scene *scene, Warnings *warnings, Error *error)
{
    fold_textures(scene);
    for (size_t i = 0; i < scene->materials.count; ++i)
        settle_material(scene, scene->materials.items + i);
    if (!settle_mixes(scene, error))
        return false;
    for (size_t i = 0; i < scene->shapes.count; ++i)
        if (!settle_shape(scene, scene->shapes.items + i, warnings, error))
            return false;
    return settle_attributes(scene, warnings, error) && tessellate_lamps(scene, error) &&
           check_textures(scene, error) && measure(scene, error);
}
