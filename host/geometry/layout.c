#include "geometry/layout.h"

enum { VISIBILITIES = RAY_ALL + 1 };

// The world's ordinary shapes have key 0.
static size_t part_key(const Shape *shape)
{
    return (size_t)shape->object * VISIBILITIES + (RAY_ALL - shape->visible_to);
}

// `part_of_key` gets each part's position, from 1.
static bool make_parts(Layout *layout, uint32_t *part_of_key, Error *error)
{
    const Scene *scene = layout->scene;
    if (!APPEND(layout->parts, ((Part){.visible_to = RAY_ALL, .is_placed = true, .bounds = empty_bounds()}), error))
        return false;
    part_of_key[0] = 1;
    for (size_t i = 0; i < scene->shapes.count; ++i) {
        const Shape *shape = scene->shapes.items + i;
        uint32_t *number = part_of_key + part_key(shape);
        if (!*number &&
            !APPEND(layout->parts,
                    ((Part){.object = shape->object, .visible_to = shape->visible_to, .bounds = empty_bounds()}),
                    error))
            return false;
        *number = *number ? *number : (uint32_t)layout->parts.count;
        Part *part = layout->parts.items + *number - 1;
        layout->shapes[i].part = *number - 1;
        layout->shapes[i].later_keys = shape->mesh.later_keys;
        part->bounds = bounds_union(part->bounds, shape->bounds);
        part->light_count += shape_lights(shape);
        ++part->shape_count;
    }
    return true;
}

static void fill_parts(Layout *layout)
{
    size_t start = 0;
    for (Part *part = layout->parts.items; part < layout->parts.items + layout->parts.count; ++part) {
        part->shapes = layout->shape_order + start;
        start += part->shape_count;
        part->shape_count = 0;
        part->origin = part->object && !bounds_are_empty(part->bounds) ? bounds_centre(part->bounds) : layout->origin;
        part->bounds = (Bounds){vec_sub(part->bounds.lower, part->origin), vec_sub(part->bounds.upper, part->origin)};
    }
    for (uint32_t i = 0; i < layout->scene->shapes.count; ++i) {
        Part *part = layout->parts.items + layout->shapes[i].part;
        layout->shape_order[(size_t)(part->shapes - layout->shape_order) + part->shape_count++] = i;
    }
}

static bool place_object(Layout *layout, const uint32_t *part_of_key, const SceneInstance *instance, Error *error)
{
    uint32_t object = instance->object;
    for (size_t hidden = object ? 0 : 1; hidden < VISIBILITIES; ++hidden) {
        uint32_t number = part_of_key[(size_t)object * VISIBILITIES + hidden];
        if (!number)
            continue;
        Part *part = layout->parts.items + number - 1;
        Placement placement = {number - 1,
                               part->visible_to & instance->visible_to,
                               0,
                               compose(world_to_render(layout), compose(instance->to_world, translation(part->origin))),
                               instance_moves(instance) ? instance : NULL,
                               0,
                               instance->shading_samples,
                               instance->name,
                               instance->is_holdout};
        part->is_placed = true;
        if (!APPEND(layout->placements, placement, error))
            return false;
    }
    return true;
}

bool lay_out_scene(const Scene *scene, Layout *layout, Error *error)
{
    *layout = (Layout){.scene = scene, .origin = transform_column(&scene->camera.to_world, 3)};
    if (!bounds_are_empty(scene->bounds))
        layout->origin = vec_min(vec_max(layout->origin, scene->bounds.lower), scene->bounds.upper);
    layout->shapes = ALLOCATE(ShapeEntry, scene->shapes.count, error);
    layout->shape_count = layout->shape_capacity = layout->shapes ? scene->shapes.count : 0;
    layout->shape_order = ALLOCATE(uint32_t, scene->shapes.count, error);
    uint32_t *part_of_key = ALLOCATE(uint32_t, ((size_t)scene->object_count + 1) * VISIBILITIES, error);
    bool done = layout->shapes && layout->shape_order && part_of_key && make_parts(layout, part_of_key, error);
    if (done)
        fill_parts(layout);
    done = done && place_object(layout, part_of_key,
                                &(SceneInstance){.to_world = identity_transform(), .visible_to = RAY_ALL}, error);
    for (size_t i = 0; done && i < scene->instances.count; ++i)
        done = place_object(layout, part_of_key, scene->instances.items + i, error);
    free(part_of_key);
    return done;
}

void free_layout(Layout *layout)
{
    for (size_t i = 0; i < layout->shape_count; ++i) {
        free(layout->shapes[i].leaves);
        free(layout->shapes[i].key_boxes);
    }
    free(layout->parts.items);
    free(layout->placements.items);
    free(layout->shapes);
    free(layout->shape_order);
    pool_free(&layout->variant_lists);
    *layout = (Layout){0};
}

void set_own_leaves(Layout *layout, uint32_t shape, Primitive *leaves, size_t count)
{
    ShapeEntry *entry = layout->shapes + shape;
    entry->has_own_leaves = true;
    entry->leaves = leaves;
    entry->leaf_count = count;
    Bounds *bounds = &layout->parts.items[entry->part].bounds;
    for (size_t i = 0; i < count; ++i)
        *bounds = bounds_union(*bounds, (Bounds){vec_load(leaves[i].lower), vec_load(leaves[i].upper)});
}

uint32_t add_variant(Layout *layout, uint32_t shape, const uint32_t *placements, size_t count, Error *error)
{
    uint32_t *list = pool_adopt(&layout->variant_lists, ALLOCATE(uint32_t, 1, error), error),
             part = (uint32_t)layout->parts.count;
    if (!list ||
        (layout->shape_count == layout->shape_capacity &&
         !reserve_items(&layout->shapes, &layout->shape_capacity, layout->shape_count + 1, sizeof(ShapeEntry),
                        error)) ||
        !APPEND(
            layout->parts,
            ((Part){
                .shapes = list, .shape_count = 1, .visible_to = RAY_ALL, .is_placed = true, .bounds = empty_bounds()}),
            error))
        return 0;
    *list = (uint32_t)layout->shape_count++;
    layout->shapes[*list] =
        (ShapeEntry){.part = part, .has_own_leaves = true, .later_keys = layout->shapes[shape].later_keys};
    for (size_t i = 0; i < count; ++i) {
        Placement placement = layout->placements.items[placements[i]];
        placement.part = part;
        (void)APPEND(layout->placements, placement, error);
    }
    layout->parts.items[part].origin = layout->parts.items[layout->shapes[shape].part].origin;
    return *list;
}

Transform world_to_render(const Layout *layout) { return translation(vec_scale(layout->origin, -1)); }

Route placement_route(const Layout *layout, const Placement *placement)
{
    return make_route(layout->scene, placement->mover, layout->parts.items[placement->part].origin, layout->origin,
                      placement->to_render);
}

Transform shape_to_part(const Layout *layout, uint32_t shape)
{
    Vec3 origin = layout->parts.items[layout->shapes[shape].part].origin;
    return compose(translation(vec_scale(origin, -1)), layout->scene->shapes.items[shape].to_world);
}

AnalyticShape analytic_shape(const Shape *shape, uint32_t face, const Transform *transform)
{
    AnalyticShape result = {.kind = shape->kind == SHAPE_MESH ? SHAPE_PATCH : shape->kind, .face = face};
    if (shape->kind == SHAPE_MESH) {
        for (uint32_t k = 0; k < 4; ++k) {
            uint32_t vertex = result.as.patch.vertices[k] = mesh_vertex(&shape->mesh, face, k);
            result.as.patch.corners[k] = vec_float4(transform_point(transform, mesh_position(&shape->mesh, vertex)), 0);
        }
        return result;
    }
    Transform inverse = identity_transform();
    invert(transform, &inverse);
    result.as.quadric =
        (Quadric){.to_local = to_affine(inverse),
                  .from_local = to_affine(*transform),
                  .radius = (float)shape->radius,
                  .inner_radius = (float)shape->inner_radius,
                  .z_min = (float)shape->z_min,
                  .z_max = (float)shape->z_max,
                  .phi_max = (float)shape->phi_max,
                  .theta_min = (float)acos(clamp(shape->z_min / shape->radius, -1, 1)),
                  .theta_max = (float)acos(clamp(shape->z_max / shape->radius, -1, 1)),
                  .is_whole = shape->kind == SHAPE_SPHERE && shape->z_max - shape->z_min == 2 * shape->radius &&
                              shape->phi_max >= radians(360)};
    return result;
}
