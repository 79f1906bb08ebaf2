// Light sources, and a light for each face of each emitting shape wherever it is placed.
#include "render/light_image.h"
#include "render/light_tree.h"
#include "render/pack_motion.h"

enum { MAX_LIGHTS = 1 << 28, PATCH_AREA_STEPS = 4, BOUNCES = RAY_DIFFUSE | RAY_GLOSSY | RAY_TRANSMISSION };

typedef struct {
    Packer *packer;
    Light *lights;
    LightReach *reaches;
    size_t count;
    ARRAY(LightGroup) groups;
    // Bounces and shadow rays disagree about what is in the way, so only shadow rays may find direct light.
    bool has_shadowless;
} LightList;

static Vec3 source_colour(Packer *packer, const SceneLight *source)
{
    double amount = source->target > 0 ? image_light_amount(packer, source->image, source) : 0;
    return vec_scale(source->colour, amount > 0 ? source->target / amount : 1);
}

static void set_shadows(Packer *packer, const SceneLight *source, Light *light)
{
    light->shadow_shader = pack_binding(packer, source->shadow_shader);
    light->flags |= (source->shadow_shader ? LIGHT_HIDDEN : 0) | (source->is_shadowless ? LIGHT_SHADOWLESS : 0) |
                    source->group << LIGHT_LAYER_SHIFT;
    pack_shadow_map(packer, source, light);
}

// Its `share` is, for now, a rough irradiance.
static void add_far_light(LightList *list, const SceneLight *source)
{
    Packer *packer = list->packer;
    Vec3 colour = source_colour(packer, source);
    Light light = {.colour = vec_float4(colour, 0), .kind = source->kind, .image = pack_image(packer, source->image)};
    Transform to_world = without_scale(&source->to_world), to_light = identity_transform();
    invert(&to_world, &to_light);
    light.as.far.to_light =
        to_affine(source->kind == LIGHT_DISTANT ? compose(scaling(vec_splat(-1)), to_light) : to_light);
    // Bounces find an even sky as well as light samples would, and cost no shadow ray.
    double worth = source->kind != LIGHT_SKY || packer->settings->samples_all_lights || list->has_shadowless ||
                   source->shadow_shader;
    light.flags = list->has_shadowless ? LIGHT_HIDDEN : 0;
    set_shadows(packer, source, &light);
    if (source->kind == LIGHT_SHADER)
        light.as.shader = pack_binding(packer, source->shader);
    if (source->kind == LIGHT_MAP)
        worth = pack_map_distribution(packer, source, &light.as.far);
    light.share = (float)(worth * vec_mean(colour));
    list->lights[list->count++] = light;
}

static void add_point_light(LightList *list, const SceneLight *source)
{
    Packer *packer = list->packer;
    Vec3 colour = source_colour(packer, source),
         position = vec_sub(transform_column(&source->to_world, 3), packer->layout.origin);
    Transform to_light = identity_transform();
    invert(&source->to_world, &to_light);
    PointLight point = {to_affine(to_light),
                        vec_float4(position, source->range > 0 ? 1 / source->range : 0),
                        (float)cos(radians(source->inner_angle)),
                        (float)cos(radians(source->outer_angle)),
                        0,
                        0};
    LightReach reach = {
        .bounds = {position, position}, .axis = {0, 0, 1}, .normal_angle = M_PI, .intensity = vec_mean(colour)};
    double cone = source->kind == LIGHT_SPOT ? radians(source->outer_angle) : M_PI;
    if (source->kind == LIGHT_PROJECTION) {
        double half[2];
        projection_size(packer->scene, source, half);
        point.half_width = (float)half[0];
        point.half_height = (float)half[1];
        cone = atan(hypot(half[0], half[1]));
    }
    if (uniform_scale(&source->to_world) > 0) { // any other transform bends the cone
        reach.axis = vec_unit(transform_column(&source->to_world, 2));
        reach.normal_angle = cone;
    }
    if (source->image)
        reach.intensity *= image_light_amount(packer, source->image, NULL);
    list->reaches[list->count] = reach;
    list->lights[list->count++] = (Light){.colour = vec_float4(colour, 0),
                                          .kind = source->kind,
                                          .flags = source->is_legacy ? LIGHT_LEGACY : 0,
                                          .image = pack_image(packer, source->image),
                                          .as.point = point};
    set_shadows(packer, source, list->lights + list->count - 1);
}

// 1 if the face's front is where its winding points, else -1. Vertex normals have the last word.
static double front_sign(const Shape *shape, uint32_t face, const Transform *transform)
{
    const Mesh *mesh = &shape->mesh;
    bool is_flipped = shape->is_reversed != (determinant(transform) < 0);
    if (mesh->normals) {
        Vec3 corner = mesh_position(mesh, mesh_vertex(mesh, face, 0)), normal = {0};
        Vec3 winding = vec_cross(vec_sub(mesh_position(mesh, mesh_vertex(mesh, face, 1)), corner),
                                 vec_sub(mesh_position(mesh, mesh_vertex(mesh, face, 2)), corner));
        for (uint32_t k = 0; k < mesh->face_size; ++k)
            normal = vec_add(normal, vec_load(mesh->normals + 3 * (size_t)mesh_vertex(mesh, face, k)));
        is_flipped = is_flipped != (vec_dot(normal, winding) < 0);
    }
    return is_flipped ? -1 : 1;
}

static void enclose(const Float4 *corners, size_t count, LightReach *reach)
{
    reach->bounds = empty_bounds();
    for (size_t k = 0; k < count; ++k)
        reach->bounds = bounds_with(reach->bounds, vec_xyz(corners[k]));
    for (size_t k = 0; k < count; ++k)
        reach->radius = most(reach->radius, vec_length(vec_sub(vec_xyz(corners[k]), bounds_centre(reach->bounds))));
}

// These three fill in the geometry of a light and of its reach, and return its area.
static double shape_triangle(const Shape *shape, uint32_t face, const Transform *to_render, Light *light,
                             LightReach *reach)
{
    TriangleLight *triangle = &light->as.triangle;
    for (uint32_t k = 0; k < 3; ++k) {
        triangle->vertices[k] = mesh_vertex(&shape->mesh, face, k);
        triangle->corners[k] =
            vec_float4(transform_point(to_render, mesh_position(&shape->mesh, triangle->vertices[k])), 0);
    }
    Vec3 corner = vec_xyz(triangle->corners[0]), product = vec_cross(vec_sub(vec_xyz(triangle->corners[1]), corner),
                                                                     vec_sub(vec_xyz(triangle->corners[2]), corner));
    reach->axis = vec_scale(vec_unit(product), front_sign(shape, face, to_render));
    reach->normal_angle = 0;
    triangle->normal = vec_float4(reach->axis, vec_length(product) / 2);
    enclose(triangle->corners, 3, reach);
    return triangle->normal.w;
}

static double shape_patch(const Patch *patch, LightReach *reach)
{
    Vec3 low = vec_sub(vec_xyz(patch->corners[1]), vec_xyz(patch->corners[0])),
         side = vec_sub(vec_xyz(patch->corners[2]), vec_xyz(patch->corners[0]));
    Vec3 twist = vec_sub(vec_sub(vec_xyz(patch->corners[3]), vec_xyz(patch->corners[2])), low);
    double area = 0;
    for (int i = 0; i < PATCH_AREA_STEPS; ++i)
        for (int j = 0; j < PATCH_AREA_STEPS; ++j)
            area += vec_length(vec_cross(vec_add(low, vec_scale(twist, (i + 0.5) / PATCH_AREA_STEPS)),
                                         vec_add(side, vec_scale(twist, (j + 0.5) / PATCH_AREA_STEPS))));
    enclose(patch->corners, 4, reach);
    return area / (PATCH_AREA_STEPS * PATCH_AREA_STEPS);
}

// The area is exact for a disk and under a uniform scale, and otherwise an estimate.
static double shape_quadric(const Shape *shape, const Transform *to_render, LightReach *reach)
{
    reach->bounds = shape_bounds(shape, to_render);
    reach->radius = vec_length(vec_sub(reach->bounds.upper, reach->bounds.lower)) / 2;
    if (shape->kind != SHAPE_DISK)
        return shape->phi_max * shape->radius * (shape->z_max - shape->z_min) *
               pow(fabs(determinant(to_render)), 2.0 / 3);
    Transform turn_normals = normal_transform(to_render);
    Vec3 normal = transform_column(&turn_normals, 2);
    reach->axis = vec_scale(vec_unit(normal), shape->is_reversed ? -1 : 1);
    reach->normal_angle = 0;
    return shape->phi_max / 2 * (shape->radius * shape->radius - shape->inner_radius * shape->inner_radius) *
           vec_length(normal);
}

// The light gets its own copy of the shape and of its surface, in render space.
static double shape_analytic(Packer *packer, const Shape *shape, uint32_t face, const Transform *to_render,
                             Light *light, LightReach *reach)
{
    AnalyticShape copy = analytic_shape(shape, face, to_render);
    Surface surface = *(const Surface *)heap_at(packer->heap, light->surface);
    bool is_patch = copy.kind == SHAPE_PATCH;
    if (is_patch) {
        surface.normals = 0;
        surface.flags =
            (surface.flags & ~(u32)SURFACE_FLIPPED) | (front_sign(shape, face, to_render) < 0 ? SURFACE_FLIPPED : 0);
        light->surface = heap_store(packer->heap, &surface, sizeof surface, packer->error);
    }
    copy.surface = light->surface;
    light->kind = LIGHT_SHAPE;
    light->as.shape.shape = heap_store(packer->heap, &copy, sizeof copy, packer->error);
    double area = is_patch ? shape_patch(&copy.as.patch, reach) : shape_quadric(shape, to_render, reach);
    // Sampling a sphere's cone finds only its near side, which must therefore hide the far one.
    bool is_opaque = !(surface.flags & SURFACE_SEE_THROUGH) && !(light->flags & LIGHT_HIDDEN);
    if (!is_patch && copy.as.quadric.is_whole && uniform_scale(to_render) > 0 &&
        (is_opaque || !(shape->emission.is_two_sided || shape->is_reversed))) {
        light->kind = LIGHT_SPHERE;
        reach->radius = shape->radius * uniform_scale(to_render);
        light->as.shape.sphere = vec_float4(transform_column(to_render, 3), reach->radius);
    }
    return area;
}

// The mean of an emitter's texture where that is one image, else a guess.
static double texture_brightness(Packer *packer, uint32_t texture)
{
    const TextureStep *step = texture ? &packer->scene->textures.items[texture - 1].step : NULL;
    if (!step || step->kind != TEXTURE_IMAGE || step->as.image.udim_count || step->as.image.is_inverted)
        return 1;
    return fabsf(step->as.image.scale) * image_light_amount(packer, step->as.image.image, NULL);
}

static void add_shape_lights(LightList *list, uint32_t index, const Placement *placement, double *brightness)
{
    Packer *packer = list->packer;
    const Shape *shape = packer->scene->shapes.items + index;
    const Emission *emission = &shape->emission;
    LightMotion motion = begin_light_motion(packer, placement, index);
    Transform to_render = motion.to_render;

    Light common = {.image = pack_texture(packer, emission->texture),
                    .surface = packer->layout.shapes[index].surface,
                    .shadow_shader = pack_binding(packer, emission->shadow_shader)};
    common.flags =
        emission->group << LIGHT_LAYER_SHIFT | (emission->is_two_sided ? LIGHT_TWO_SIDED : 0) |
        (emission->texture || shape->alpha.texture || shape->alpha.r < 1 ? LIGHT_TEXTURED : 0) |
        (list->has_shadowless || emission->shadow_shader || (placement->visible_to & BOUNCES) != BOUNCES ? LIGHT_HIDDEN
                                                                                                         : 0);
    if (shape_is_unsampled(shape)) {
        common.kind = LIGHT_SHAPE; // whose front is that of the face that is hit
        common.colour = vec_float4(emission->radiance, 0);
        common.flags &= ~(u32)LIGHT_HIDDEN;
        list->lights[list->count++] = common;
        return;
    }
    double *mean = brightness + emission->texture;
    *mean = *mean > 0 ? *mean : most(texture_brightness(packer, emission->texture), 1e-30);
    for (uint32_t face = 0; face < shape_faces(shape) && !packer_failed(packer); ++face) {
        Light light = common;
        Shape copy;
        const Shape *resting = resting_shape(&motion, face, &copy);
        LightReach reach = {.axis = {0, 0, 1},
                            .normal_angle = M_PI,
                            .emission_angle = M_PI / 2,
                            .is_two_sided = emission->is_two_sided};
        double area = shape_has_triangles(shape) ? shape_triangle(resting, face, &to_render, &light, &reach)
                                                 : shape_analytic(packer, shape, face, &to_render, &light, &reach);
        double whole = area; // of the face as the scene gave it
        if (emission->power > 0 && shape->mesh.has_paired_faces)
            whole += shape_triangle(resting, face ^ 1, &to_render, &(Light){0}, &(LightReach){0});
        double unit_power = M_PI * whole * *mean * (emission->is_two_sided ? 2 : 1);
        Vec3 radiance =
            vec_scale(emission->radiance, emission->power > 0 && area > 0 ? emission->power / unit_power : 1);
        light.colour = vec_float4(radiance, 0);
        // A closed shape shows a quarter of its area, on average.
        reach.intensity = vec_mean(radiance) * *mean * area * (reach.normal_angle > 0 ? 0.25 : 1);
        set_light_in_motion(packer, &motion, face, &light, &reach);
        list->reaches[list->count] = reach;
        list->lights[list->count++] = light;
    }
}

// Makes the lights from `first` on one group, in which each has its share by intensity.
static void close_group(LightList *list, size_t first)
{
    double total = 0, sum = 0;
    for (size_t i = first; i < list->count; ++i)
        total += list->reaches[i].intensity;
    for (size_t i = first; i < list->count && total > 0; ++i) {
        sum += list->reaches[i].intensity;
        list->lights[i].share = (float)(list->reaches[i].intensity / total);
        list->lights[i].share_end = (float)(sum / total);
    }
    if (total > 0)
        (void)APPEND(list->groups, ((LightGroup){(u32)first, (u32)(list->count - first)}), list->packer->error);
}

static void add_placed_lights(LightList *list, const Placement *placement, double *brightness)
{
    Packer *packer = list->packer;
    const Part *part = packer->layout.parts.items + placement->part;
    for (size_t i = 0; i < part->shape_count && part->light_count && !packer_failed(packer); ++i) {
        size_t first = list->count;
        if (!packer->scene->shapes.items[part->shapes[i]].emission.is_on)
            continue;
        ((Surface *)heap_at(packer->heap, packer->layout.shapes[part->shapes[i]].surface))->first_light =
            (u32)first - placement->first_light;
        add_shape_lights(list, part->shapes[i], placement, brightness);
        close_group(list, first);
    }
}

static void add_near_lights(LightList *list)
{
    Packer *packer = list->packer;
    Layout *layout = &packer->layout;
    for (size_t i = 0; i < packer->scene->lights.count; ++i) {
        if (packer->scene->lights.items[i].kind < LIGHT_DISTANT) {
            add_point_light(list, packer->scene->lights.items + i);
            close_group(list, list->count - 1);
        }
    }
    double *brightness =
        ALLOCATE(double, packer->scene->textures.count + 1, packer->error); // of each texture, once known
    if (brightness)
        add_placed_lights(list, &(Placement){.visible_to = RAY_ALL, .to_render = identity_transform()}, brightness);
    for (size_t i = 0; brightness && i < layout->placements.count; ++i) {
        Placement *placement = layout->placements.items + i;
        placement->first_light = (uint32_t)list->count;
        add_placed_lights(list, placement, brightness);
    }
    free(brightness);
}

// Half by their strength and half evenly, since the strongest may be the one that a room shuts out.
// Far lights and near ones split the samples equally for the same reason.
static void share_far_lights(LightList *list, size_t far_count)
{
    Packer *packer = list->packer;
    SceneHeader *header = heap_header(packer->heap);
    double total = 0, shining = 0, sum = 0, chance = header->light_tree ? 0.5 : 1;
    for (size_t i = 0; i < far_count; ++i) {
        total += list->lights[i].share;
        shining += list->lights[i].share > 0;
    }
    for (Light *light = list->lights; light < list->lights + far_count; ++light) {
        double share = light->share > 0 ? chance * (0.5 * light->share / total + 0.5 / shining) : 0;
        if (share > 0 || (light->kind == LIGHT_SKY && vec_mean(vec_xyz(light->colour)) > 0))
            (void)APPEND(list->groups, ((LightGroup){(u32)(light - list->lights), 1}), packer->error);
        share = packer->settings->samples_all_lights && share > 0 ? 1 : share;
        header->shading.has_environment |= light->kind >= LIGHT_SKY;
        header->can_hit_light |= light->kind >= LIGHT_SKY;
        light->share = (float)share;
        light->share_end = (float)(sum += share);
    }
    header->far_light_count = (u32)far_count;
    header->far_light_chance = packer->settings->samples_all_lights ? 0 : (float)sum;
}

static bool write_lights(LightList *list)
{
    Packer *packer = list->packer;
    for (size_t i = 0; i < packer->scene->lights.count; ++i)
        if (packer->scene->lights.items[i].kind >= LIGHT_DISTANT)
            add_far_light(list, packer->scene->lights.items + i);
    size_t far_count = list->count;
    add_near_lights(list);
    bool takes_all = packer->settings->samples_all_lights;
    if (packer_failed(packer) ||
        (!takes_all && !build_light_tree(list->reaches, list->lights, list->count, packer->heap, packer->error)))
        return false;
    share_far_lights(list, far_count);
    Address lights = heap_store(packer->heap, list->lights, list->count * sizeof(Light), packer->error);
    Address groups =
        heap_store(packer->heap, list->groups.items, list->groups.count * sizeof(LightGroup), packer->error);
    SceneHeader *header = heap_header(packer->heap);
    header->lights = lights;
    header->light_groups = groups;
    header->shading.light_count = (u32)list->groups.count;
    header->light_group_count = takes_all ? (u32)list->groups.count : 0;
    return !packer_failed(packer);
}

bool pack_lights(Packer *packer)
{
    const Layout *layout = &packer->layout;
    size_t count = packer->scene->lights.count + layout->parts.items[0].light_count;
    for (size_t i = 0; i < layout->placements.count; ++i)
        count += layout->parts.items[layout->placements.items[i].part].light_count;
    if (count > MAX_LIGHTS)
        return FAIL(packer->error, STATUS_NO_MEMORY, "the scene has %zu emitting faces, and the limit is %d", count,
                    MAX_LIGHTS);
    LightList list = {.packer = packer,
                      .lights = ALLOCATE(Light, count, packer->error),
                      .reaches = ALLOCATE(LightReach, count, packer->error)};
    for (size_t i = 0; i < layout->placements.count; ++i) {
        uint32_t visible_to = layout->placements.items[i].visible_to;
        list.has_shadowless |=
            visible_to & RAY_SHADOW ? (visible_to & BOUNCES) != BOUNCES : (visible_to & BOUNCES) != 0;
    }
    bool done = list.lights && list.reaches && write_lights(&list);
    free(list.lights);
    free(list.reaches);
    free(list.groups.items);
    return done;
}
