// Materials, and each shape's surface with its vertex attributes.
#include "render/device_scene.h"
#include "render/raster_plan.h"
#include "scene/mattes.h"
#include "shared/legacy.h"

#include <string.h>

_Static_assert(2 * sizeof(AlbedoRow) <= HEAP_RECORD_LIMIT, "a lookup reads two rows as one record");

// One row for the request's own roughness, or a row for each step of roughness.
static void order_albedo(Packer *packer, AlbedoRequest request, uint32_t row_count, Material *material)
{
    const float key[] = {(float)request.kind, request.eta,     request.thickness,
                         request.alpha_u,     request.alpha_v, (float)row_count};
    material->albedo_row_count = row_count;
    material->albedo_rows = table_find(&packer->albedo_tables, key, sizeof key);
    if (material->albedo_rows)
        return;
    material->albedo_rows = heap_allocate(packer->heap, row_count * sizeof(AlbedoRow), HEAP_UNIT, packer->error);
    if (packer_failed(packer) ||
        !table_put(&packer->albedo_tables, key, sizeof key, material->albedo_rows, packer->error))
        return;
    for (uint32_t row = 0; row < row_count; ++row) {
        if (row_count > 1)
            request.alpha_u = request.alpha_v = powf((float)row / (ALBEDO_ROWS - 1), 2);
        (void)APPEND(packer->albedo->requests, request, packer->error);
        (void)APPEND(packer->albedo->rows, material->albedo_rows + (Address)(row * sizeof(AlbedoRow) / HEAP_UNIT),
                     packer->error);
    }
}

static void order_coat_albedo(Packer *packer, Material *material)
{
    const Input *roughness = material->inputs + INPUT_COAT_ROUGHNESS_U;
    AlbedoRequest request = {ALBEDO_OF_COAT, material->eta, fmaxf(material->inputs[INPUT_THICKNESS].r, 0), 0, 0};
    // A row takes milliseconds, so past a few of them materials share a table over all roughnesses.
    bool varies = roughness[0].texture || roughness[1].texture || packer->albedo->rows.count >= 2 * (size_t)ALBEDO_ROWS;
    if (!varies) {
        float exponent = material->flags & MATERIAL_REMAPS_ROUGHNESS ? 0.5F : 1;
        request.alpha_u = powf(fmaxf(roughness[0].r, 0), exponent);
        request.alpha_v = powf(fmaxf(roughness[1].r, 0), exponent);
    }
    order_albedo(packer, request, varies ? ALBEDO_ROWS : 1, material);
}

static bool is_anisotropic(const Material *material)
{
    const Input *inputs = material->inputs;
    return material->kind != MATERIAL_PRINCIPLED &&
           (inputs[INPUT_ROUGHNESS_U].r != inputs[INPUT_ROUGHNESS_V].r ||
            inputs[INPUT_COAT_ROUGHNESS_U].r != inputs[INPUT_COAT_ROUGHNESS_V].r);
}

static uint32_t shader_flags(Packer *packer, Address use)
{
    uint32_t flags = ((const ShaderUse *)heap_at(packer->heap, use))->flags;
    return SURFACE_HAS_SHADER | (flags & USE_EMITS ? SURFACE_SHADER_EMITS : 0) |
           (flags & USE_HIDES ? SURFACE_SEE_THROUGH : 0) | (flags & USE_READS_UV ? SURFACE_NEEDS_UV : 0);
}

static Address pack_material(Packer *packer, uint32_t number)
{
    if (packer->materials[number] || packer_failed(packer))
        return packer->materials[number];
    Material material = packer->scene->materials.items[number - 1].parameters;
    material.shader = pack_binding(packer, material.shader);
    uint32_t flags = material.shader ? shader_flags(packer, material.shader)
                     : is_anisotropic(&material) || material.kind == MATERIAL_HAIR ? SURFACE_NEEDS_UV
                                                                                   : 0;
    flags |= may_be_sharp(&material, packer->settings) ? SURFACE_MAY_BE_SHARP : 0;
    for (Input *input = material.inputs; input < material.inputs + INPUT_COUNT; ++input) {
        flags |= input->texture ? SURFACE_NEEDS_UV : 0;
        input->texture = pack_texture(packer, input->texture);
    }
    for (int k = 0; k < 2 && material.kind == MATERIAL_MIX; ++k) {
        uint32_t part = material.mixed[k];
        material.mixed[k] = pack_material(packer, part);
        flags |= packer->material_flags[part];
        packer->mixes_shaders |= flags & SURFACE_HAS_SHADER;
    }
    if (material.kind == MATERIAL_COATED_DIFFUSE || material.kind == MATERIAL_SUBSURFACE)
        order_coat_albedo(packer, &material);
    if (material.kind == MATERIAL_PRINCIPLED)
        order_albedo(packer, (AlbedoRequest){.kind = ALBEDO_OF_SCHLICK}, ALBEDO_ROWS, &material);
    packer->features |= material.kind == MATERIAL_STACK        ? FEATURE_STACKS
                        : material.kind == MATERIAL_PRINCIPLED ? FEATURE_PRINCIPLED
                        : material.kind == MATERIAL_HAIR       ? FEATURE_HAIR
                                                               : 0;
    if (material.kind == MATERIAL_SUBSURFACE ||
        (material.kind == MATERIAL_PRINCIPLED && !input_is_zero(material.inputs[INPUT_SUBSURFACE])))
        packer->features |= FEATURE_SUBSURFACE;
    if (material.kind == MATERIAL_LEGACY || material.flags & MATERIAL_IS_TINTED)
        packer->features |= FEATURE_LEGACY;
    if (material.flags & MATERIAL_IS_DISNEY && !input_is_zero(material.inputs[INPUT_MEAN_FREE_PATH]))
        packer->features |= FEATURE_SUBSURFACE;
    packer->material_flags[number] = flags;
    return packer->materials[number] = heap_store(packer->heap, &material, sizeof material, packer->error);
}

// Directions as four 16-bit fractions. An uneven scale leaves them uneven lengths, as far as those bits allow, so that
// they blend as an instance's do.
static Address pack_directions(Packer *packer, const float *directions, size_t count, Transform transform)
{
    Address address =
        directions ? heap_allocate(packer->heap, count * sizeof(int16_t[4]), HEAP_UNIT, packer->error) : 0;
    if (!address)
        return 0;
    int16_t *packed = heap_at(packer->heap, address);
    double longest = 0;
    for (int k = 0; k < 3 && uniform_scale(&transform) == 0; ++k)
        longest = hypot(longest, vec_length(transform_column(&transform, k)));
#pragma omp parallel for if (count > 16384)
    for (size_t i = 0; i < count; ++i) {
        Vec3 direction = transform_vector(&transform, vec_unit(vec_load(directions + 3 * i)));
        double length = longest > 0 ? clamp(vec_length(direction) / longest, 1.0 / 32, 1) : 1;
        direction = vec_scale(vec_unit(direction), length * INT16_MAX);
        packed[4 * i] = (int16_t)lrint(direction.x);
        packed[4 * i + 1] = (int16_t)lrint(direction.y);
        packed[4 * i + 2] = (int16_t)lrint(direction.z);
    }
    return address;
}

static Address pack_tangents(Packer *packer, const Shape *shape)
{
    const Mesh *mesh = &shape->mesh;
    Address address = pack_directions(packer, mesh->tangents, mesh->vertex_count, shape->to_world);
    float mirror = determinant(&shape->to_world) < 0 ? -1 : 1;
    int16_t *packed = heap_at(packer->heap, address);
    for (size_t i = 0; address && mesh->tangent_signs && i < mesh->vertex_count; ++i)
        packed[4 * i + 3] = (int16_t)(mesh->tangent_signs[i] * mirror);
    return address;
}

// With the mesh's sets. A cage has its uvs elsewhere.
static void pack_uvs(Packer *packer, const Mesh *mesh, Surface *surface)
{
    Address sets[VERTEX_SETS] = {0};
    _Static_assert(sizeof sets == HEAP_UNIT, "they fill one unit");
    for (int set = 0; set < VERTEX_SETS; ++set)
        if (mesh->sets[set])
            sets[set] = heap_store(packer->heap, mesh->sets[set], mesh->vertex_count * sizeof(Float4), packer->error);
    size_t head = has_vertex_sets(mesh) ? sizeof sets : 0, size = mesh->uvs ? mesh->vertex_count * sizeof(float[2]) : 0;
    Address address = head + size ? heap_allocate(packer->heap, head + size, HEAP_UNIT, packer->error) : 0;
    if (!address)
        return;
    memcpy(heap_at(packer->heap, address), sets, head);
    surface->uvs = address + (head > 0);
    surface->flags |= head ? SURFACE_HAS_VERTEX_SETS : 0;
    if (size)
        memcpy(heap_at(packer->heap, surface->uvs), mesh->uvs, size);
}

static uint32_t message_floats(const Heap *heap, Address address)
{
    const ShaderUse *use = heap_at(heap, address);
    uint32_t count = 0;
    for (uint32_t k = 0; k < use->message_count; ++k)
        count += ((const Message *)heap_at(heap, use->messages))[k].components;
    return count;
}

// Its grids hold what a mesh has at its vertices.
static void pack_diced_surface(Packer *packer, uint32_t index, Surface *surface)
{
    const Shape *shape = packer->scene->shapes.items + index;
    Input height = shape->height;
    height.texture = pack_texture(packer, height.texture);
    packer->result->has_heights |= shape->has_height;
    surface->displacement = shape->has_height ? heap_store(packer->heap, &height, sizeof height, packer->error)
                                              : pack_binding(packer, shape->displacement);
    if (surface->displacement || surface->flags & SURFACE_HAS_SHADER)
        pack_shape_facts(packer, index, surface);
    bool has_messages = shape->displacement && surface->flags & SURFACE_HAS_SHADER && !packer_failed(packer);
    uint32_t messages = has_messages ? message_floats(packer->heap, surface->displacement) : 0;
    if (has_vertex_sets(&shape->mesh))
        pack_uvs(packer, &shape->mesh, surface);
    bool blends_attributes = (surface->flags & SURFACE_HAS_SHADER && surface->flags & SURFACE_HAS_VERTEX_ATTRIBUTES) ||
                             surface->flags & SURFACE_HAS_VERTEX_SETS;
    surface->grid_channels = (surface->flags & SURFACE_NEEDS_UV ? GRID_UVS : 0) |
                             (blends_attributes ? GRID_WEIGHTS : 0) | messages << GRID_MESSAGE_SHIFT;
}

// `shading_samples` may be 0, for the settings'.
static float cell_side(const Packer *packer, double shading_samples)
{
    return (float)(1 / sqrt(shading_samples > 0 ? shading_samples : packer->settings->shading_samples));
}

// `wants_uv` is for shaders that read any surface: those of lights and fog.
static Surface make_surface(Packer *packer, uint32_t index, bool wants_uv)
{
    const Shape *shape = packer->scene->shapes.items + index;
    const Mesh *mesh = &shape->mesh;
    Surface surface = {.material = pack_material(packer, shape->material),
                       .alpha_texture = pack_texture(packer, shape->alpha.texture),
                       .cell = cell_side(packer, shape->shading_samples)};
    bool is_interface = packer->scene->materials.items[shape->material - 1].parameters.kind == MATERIAL_INTERFACE;
    surface.alpha = is_interface ? 0 : surface.alpha_texture ? 1 : fminf(shape->alpha.r, 1);
    bool needs_uv = wants_uv || packer->material_flags[shape->material] & SURFACE_NEEDS_UV || surface.alpha_texture ||
                    (shape->emission.is_on && shape->emission.texture) || packer->settings->passes >> PASS_UV & 1;
    // A mirror turns a mesh's winding around. A quadric's normal does not come from a winding.
    bool is_mirrored = (shape->kind == SHAPE_MESH || shape->is_diced) && determinant(&shape->to_world) < 0;
    surface.flags = packer->material_flags[shape->material] |
                    (shape->is_reversed != is_mirrored ? SURFACE_FLIPPED : 0) |
                    (surface.alpha_texture || surface.alpha < 1 ? SURFACE_SEE_THROUGH : 0) |
                    (shape->emission.is_on ? SURFACE_EMITS : 0) | (shape->is_holdout ? SURFACE_IS_HOLDOUT : 0) |
                    (shape_is_unsampled(shape) ? SURFACE_IS_UNSAMPLED : 0) | (needs_uv ? SURFACE_NEEDS_UV : 0);
    surface.flags |=
        (determinant(&shape->to_world) < 0 ? SURFACE_IS_MIRRORED : 0) | (shape->has_no_back ? SURFACE_HAS_NO_BACK : 0);
    if (packer->settings->passes >> PASS_CRYPTOMATTE & 1) {
        char made[MADE_NAME_SIZE];
        surface.matte_ids[MATTE_OBJECT] = matte_id(shape_name(packer->scene, index, made));
        surface.matte_ids[MATTE_MATERIAL] = matte_id(material_name(packer->scene, shape->material - 1, made));
    }
    if (shape->is_diced) {
        pack_diced_surface(packer, index, &surface);
        return surface;
    }
    size_t before = packer->heap->size;
    Transform turn_normals =
        compose(scaling(vec_splat(shape->is_reversed ? -1 : 1)), normal_transform(&shape->to_world));
    surface.normals = pack_directions(packer, mesh->normals, mesh->vertex_count, turn_normals);
    if (needs_uv) {
        surface.tangents = pack_tangents(packer, shape);
        if (mesh->uvs)
            pack_uvs(packer, mesh, &surface);
    }
    if (surface.flags & SURFACE_HAS_SHADER)
        pack_shape_facts(packer, index, &surface);
    packer->surface_bytes += sizeof surface + packer->heap->size - before;
    return surface;
}

Address pack_medium_surface(Packer *packer, uint32_t binding, const ShapeFacts *facts)
{
    Material material = {.kind = binding ? MATERIAL_SHADER : MATERIAL_MEDIUM, .shader = pack_binding(packer, binding)};
    Surface surface = {.material = heap_store(packer->heap, &material, sizeof material, packer->error),
                       .alpha = 1,
                       .facts = heap_store(packer->heap, facts, sizeof *facts, packer->error),
                       .cell = cell_side(packer, 0)};
    if (material.shader && !packer_failed(packer)) {
        surface.flags = shader_flags(packer, material.shader);
        packer->shaders->items[((const ShaderUse *)heap_at(packer->heap, material.shader))->shader].runs_at_hits = true;
        heap_header(packer->heap)->can_hit_light |= (surface.flags & SURFACE_SHADER_EMITS) != 0;
    }
    return heap_store(packer->heap, &surface, sizeof surface, packer->error);
}

bool pack_surfaces(Packer *packer)
{
    const Scene *scene = packer->scene;
    Address first = heap_allocate(packer->heap, scene->shapes.count * sizeof(Surface), HEAP_UNIT, packer->error);
    packer->features |= scene->has_models ? FEATURE_MODELS : 0;
    bool wants_uv = false;
    for (size_t i = 0; i < scene->shaders.count; ++i)
        wants_uv |=
            scene->shaders.items[i].context != CONTEXT_SURFACE && scene->shaders.items[i].context != CONTEXT_DISPLACE;
    for (size_t i = 0; i < scene->shapes.count && !packer_failed(packer); ++i) {
        ShapeEntry *entry = packer->layout.shapes + i;
        if (!packer->layout.parts.items[entry->part].is_placed)
            continue;
        Surface surface = make_surface(packer, (uint32_t)i, wants_uv);
        entry->surface = first + (Address)(i * sizeof(Surface) / HEAP_UNIT);
        fold_constant_shader(packer, scene->shapes.items[i].material, entry->surface, &surface);
        entry->is_see_through = surface.flags & SURFACE_SEE_THROUGH;
        *(Surface *)heap_at(packer->heap, entry->surface) = surface;
        heap_header(packer->heap)->can_hit_light |= (surface.flags & (SURFACE_EMITS | SURFACE_SHADER_EMITS)) != 0;
        heap_header(packer->heap)->has_see_through |= entry->is_see_through || surface.flags & SURFACE_HAS_NO_BACK;
    }
    return !packer_failed(packer);
}
