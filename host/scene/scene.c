#include "scene/scene.h"

#include "scene/cage.h"

Scene empty_scene(void) { return (Scene){.settings = default_settings(), .camera = default_camera(), .space = SRGB}; }

void free_shape(Shape *shape)
{
    free_mesh(&shape->mesh);
    free_curved(&shape->curved);
    free_strands(&shape->strands);
}

void free_scene(Scene *scene)
{
    for (size_t i = 0; i < scene->images.count; ++i) {
        free(scene->images.items[i].contents.bytes);
        for (size_t level = 0; level < IMAGE_MAX_LEVELS; ++level)
            free(scene->images.items[i].levels[level].texels);
    }
    for (size_t i = 0; i < scene->shapes.count; ++i)
        free_shape(scene->shapes.items + i);
    for (size_t i = 0; i < scene->shaders.count; ++i)
        free_shader(scene->shaders.items + i);
    for (size_t i = 0; i < scene->media.count; ++i) {
        free(scene->media.items[i].shader_fields.items);
        free(scene->media.items[i].displacement_fields.items);
    }
    for (size_t i = 0; i < scene->grids.count; ++i)
        free_voxels(scene->grids.items + i);
    free(scene->media.items);
    free(scene->grids.items);
    free(scene->shaders.items);
    free(scene->bindings.items);
    free(scene->images.items);
    free(scene->textures.items);
    free(scene->materials.items);
    free(scene->shapes.items);
    free(scene->instances.items);
    free(scene->lights.items);
    pool_free(&scene->texts);
    *scene = empty_scene();
}

bool multiply_inputs(Scene *scene, Input a, Input b, Place place, Input *product, Error *error)
{
    *product = (Input){a.r * b.r, a.g * b.g, a.b * b.b, a.texture | b.texture};
    bool is_unscaled = product->r == 1 && product->g == 1 && product->b == 1;
    if (!product->texture || (is_unscaled && !(a.texture && b.texture)))
        return true;
    SceneTexture scale = {.step = {.kind = TEXTURE_SCALE, .as.operands = {a, b}}, .place = place};
    *product = texture_input((uint32_t)scene->textures.count + 1);
    return APPEND(scene->textures, scale, error);
}

uint32_t operand_count(const TextureStep *step)
{
    return step->kind == TEXTURE_IMAGE || (step->kind >= TEXTURE_FBM && step->kind <= TEXTURE_MARBLE) ||
                   step->kind == TEXTURE_MODEL_IMAGE || step->kind == TEXTURE_VERTEX_COLOUR
               ? 0
               : 4;
}

// A ring's reach along an axis is the length of that axis in its plane; a ball's, in all its space.
static Bounds quadric_bounds(const Shape *shape, const Transform *transform)
{
    double ring[3], ball[3];
    for (int axis = 0; axis < 3; ++axis) {
        Vec3 row = transform_row(transform, axis);
        ring[axis] = shape->radius * hypot(row.x, row.y);
        ball[axis] = shape->radius * vec_length(row);
    }
    Vec3 reach = {ring[0], ring[1], ring[2]}, centre = transform_column(transform, 3);
    Vec3 bottom = transform_point(transform, (Vec3){0, 0, shape->z_min}),
         top = transform_point(transform, (Vec3){0, 0, shape->z_max});
    Bounds bounds = {vec_sub(vec_min(bottom, top), reach), vec_add(vec_max(bottom, top), reach)};
    if (shape->kind != SHAPE_SPHERE)
        return bounds;
    reach = (Vec3){ball[0], ball[1], ball[2]};
    return (Bounds){vec_max(bounds.lower, vec_sub(centre, reach)), vec_min(bounds.upper, vec_add(centre, reach))};
}

Bounds shape_bounds(const Shape *shape, const Transform *transform)
{
    if (shape->kind == SHAPE_STRANDS)
        return strand_bounds(&shape->strands, transform);
    if (shape->kind != SHAPE_MESH)
        return quadric_bounds(shape, transform);
    Bounds bounds = empty_bounds();
    for (size_t i = 0; i < shape->mesh.vertex_count * ((size_t)shape->mesh.later_keys + 1); ++i)
        bounds = bounds_with(bounds, transform_point(transform, vec_load(shape->mesh.positions + 3 * i)));
    return bounds;
}
