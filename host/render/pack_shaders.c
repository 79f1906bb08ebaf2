// Shaders' code and values, shapes' attributes, and the sizes of the memory that shaders run in.
#include "render/packer.h"

#include "shared/wave.h"

#include <string.h>

uint32_t name_number(Packer *packer, const char *text)
{
    uint32_t number = table_find(&packer->names, text, strlen(text));
    if (!number)
        table_put(&packer->names, text, strlen(text), number = (uint32_t)packer->names.count + 1, packer->error);
    return number;
}

// The film's exports get the first numbers.
bool begin_shaders(Packer *packer)
{
    const Scene *scene = packer->scene;
    for (uint32_t k = 0; k < packer->settings->export_count; ++k)
        name_number(packer, packer->settings->exports[k].name);
    for (size_t i = 0; i < scene->bindings.count; ++i) {
        const Binding *binding = scene->bindings.items + i;
        for (const SceneString *string = binding->strings; string < binding->strings + binding->string_count; ++string)
            if (string->is_imported)
                table_put(&packer->imports, string->text, strlen(string->text), 1, packer->error);
    }
    Address fog = pack_binding(packer, scene->fog);
    heap_header(packer->heap)->shading.fog = fog;
    return !packer_failed(packer);
}

static bool is_message(Packer *packer, const Shader *shader, const ShaderParameter *parameter)
{
    bool is_pass = shader->context == CONTEXT_SURFACE && parameter->is_export &&
                   name_number(packer, parameter->name) <= packer->settings->export_count;
    return is_plain_parameter(parameter) &&
           (is_pass || table_find(&packer->imports, parameter->name, strlen(parameter->name)));
}

// Writes the shader's code the first time. Returns what all its bindings have in common.
static ShaderUse common_use(Packer *packer, uint32_t number)
{
    ShaderUse *use = packer->shader_uses + number;
    const Shader *shader = packer->scene->shaders.items + number - 1;
    if (use->messages)
        return *use;
    bool *wanted = ALLOCATE(bool, shader->parameter_count, packer->error);
    Message *messages = ALLOCATE(Message, shader->parameter_count, packer->error);
    for (size_t k = 0; wanted && messages && k < shader->parameter_count; ++k) {
        const ShaderParameter *parameter = shader->parameters + k;
        wanted[k] = is_message(packer, shader, parameter);
        if (wanted[k])
            messages[use->message_count++] =
                (Message){name_number(packer, parameter->name), kind_components(parameter->kind)};
    }
    bool is_classic = engine_is_classic(packer->settings->engine);
    if (wanted && messages && APPEND(*packer->shaders, ((DeviceShader){.shader = shader}), packer->error)) {
        use->shader = (u32)packer->shaders->count - 1;
        ShaderCode *code = &packer->shaders->items[use->shader].code;
        generate_shader(shader, is_classic ? PIPELINE_CLASSIC : PIPELINE_PBR, wanted, code, packer->error);
        use->flags = (shader->sets_opacity ? USE_HIDES : 0) | (shader->sets_emission && !is_classic ? USE_EMITS : 0) |
                     (code->reads_curvature ? USE_READS_CURVATURE : 0) | (code->reads_uv ? USE_READS_UV : 0) |
                     (code->asks || code->calls_nrandom ? USE_ASKS : 0);
        use->flags |=
            !is_classic && !code->reads_point && !shader->sets_opacity && !use->message_count ? USE_IS_CONSTANT : 0;
        use->lobe_count = code->lobe_count;
        packer->features |= code->text && strstr(code->text, "new_hair_lobe(") ? FEATURE_HAIR : 0;
        packer->features |= code->text && strstr(code->text, "new_body(") ? FEATURE_SUBSURFACE : 0;
        use->messages = heap_store(packer->heap, messages, use->message_count * sizeof *messages, packer->error);
    }
    free(wanted);
    free(messages);
    return *use;
}

static void write_element(const SceneValue *value, Kind kind, size_t size, size_t index, size_t first_string,
                          Float4 *fields)
{
    if (kind == KIND_INT || kind == KIND_STRING) {
        int32_t word = kind == KIND_INT ? (int32_t)value->numbers[index] : (int32_t)(first_string + index);
        memcpy(fields, &word, sizeof word);
        return;
    }
    const double *numbers = value->numbers + index * size;
    size_t side = kind == KIND_MATRIX3 ? 3 : 4;
    float parts[16] = {0, 0, 0, kind < KIND_MATRIX3};
    for (size_t k = 0; k < (size == 1 ? 4 : size); ++k)
        parts[k / side * 4 + k % side] = (float)numbers[k % size];
    memcpy(fields, parts, (kind >= KIND_MATRIX3 ? 4 : 1) * sizeof *fields);
}

static ShaderValue make_value(Packer *packer, const Shader *shader, const Binding *binding, size_t position)
{
    const ShaderParameter *parameter = shader->parameters + position;
    const SceneValue *given = binding->values[position];
    ShaderValue value = {.is_set = given != NULL, .name = name_number(packer, parameter->name)};
    size_t size = given ? fit_value(given, parameter, packer->error) : 0;
    if (size && is_plain_parameter(parameter))
        write_element(given, parameter->kind, size, 0, 0, &value.value);
    if (!size || is_plain_parameter(parameter))
        return value;
    size_t fields = parameter->kind == KIND_MATRIX3 || parameter->kind == KIND_MATRIX ? 4 : 1;
    value.count = (u32)(given->count / size);
    value.values = heap_allocate(packer->heap, value.count * fields * sizeof(Float4), HEAP_UNIT, packer->error);
    for (size_t i = 0; value.values && i < value.count; ++i)
        write_element(given, parameter->kind, size, i, first_array_string(shader, binding, position),
                      (Float4 *)heap_at(packer->heap, value.values) + i * fields);
    return value;
}

static ShaderString make_string(Packer *packer, const SceneString *source)
{
    ShaderString string = {.name = name_number(packer, source->text),
                           .grids = pack_fields(packer, packer->grids, &source->grids)};
    for (uint32_t group = 0; group < WORD_GROUPS; ++group)
        string.meanings[group] = (u8)most(word_meaning(group, source->text), 0);
    uint32_t features = packer->features; // shaders read their images themselves
    for (size_t way = 0; way < READ_WAYS; ++way) {
        ImageParameters images = {.image = source->images[way], .udim_count = source->udim_count};
        if (images.image)
            pack_images(packer, &images);
        string.images[way] = images.image;
        string.udim_count = images.image ? images.udim_count : string.udim_count;
    }
    packer->features = features;
    return string;
}

ShapeFacts space_facts(Transform from_object)
{
    Transform to_object = identity_transform();
    invert(&from_object, &to_object);
    return (ShapeFacts){.to_object = to_affine(to_object), .from_object = to_affine(from_object)};
}

Address pack_binding(Packer *packer, uint32_t number)
{
    if (!number || packer->bindings[number] || packer_failed(packer))
        return packer->bindings[number];
    const Binding *binding = packer->scene->bindings.items + number - 1;
    const Shader *shader = bound_shader(packer->scene, number);
    ShaderUse use = common_use(packer, binding->shader);
    use.values = heap_allocate(packer->heap, shader->parameter_count * sizeof(ShaderValue), HEAP_UNIT, packer->error);
    use.strings = heap_allocate(packer->heap, binding->string_count * sizeof(ShaderString), HEAP_UNIT, packer->error);
    for (size_t k = 0; k < shader->parameter_count && !packer_failed(packer); ++k) {
        ShaderValue value = make_value(packer, shader, binding, k);
        ((ShaderValue *)heap_at(packer->heap, use.values))[k] = value;
    }
    for (size_t k = 0; k < binding->string_count && !packer_failed(packer); ++k) {
        ShaderString string = make_string(packer, binding->strings + k);
        ((ShaderString *)heap_at(packer->heap, use.strings))[k] = string;
    }
    ShapeFacts space = space_facts(compose(world_to_render(&packer->layout), binding->to_world));
    if (shader->context != CONTEXT_SURFACE && shader->context != CONTEXT_DISPLACE)
        use.space = heap_store(packer->heap, &space, sizeof space, packer->error);
    return packer->bindings[number] = heap_store(packer->heap, &use, sizeof use, packer->error);
}

static Attribute make_attribute(Packer *packer, const SceneValue *source)
{
    Attribute attribute = {name_number(packer, source->name), source->rate, source->is_whole ? 0 : source->components,
                           0};
    if (attribute.components)
        attribute.values = heap_allocate(packer->heap, source->count * sizeof(float), HEAP_UNIT, packer->error);
    for (size_t i = 0; attribute.values && i < source->count; ++i)
        ((float *)heap_at(packer->heap, attribute.values))[i] = (float)source->numbers[i];
    return attribute;
}

void pack_shape_facts(Packer *packer, uint32_t index, Surface *surface)
{
    const Shape *shape = packer->scene->shapes.items + index;
    ShapeFacts facts = space_facts(shape_to_part(&packer->layout, index));
    facts.face_shift = shape->mesh.has_paired_faces;
    facts.attributes =
        heap_allocate(packer->heap, shape->attribute_count * sizeof(Attribute), HEAP_UNIT, packer->error);
    for (size_t k = 0; k < shape->attribute_count && !packer_failed(packer); ++k) {
        if (!shape->attributes[k].is_bound)
            continue;
        Attribute attribute = make_attribute(packer, shape->attributes + k);
        ((Attribute *)heap_at(packer->heap, facts.attributes))[facts.attribute_count++] = attribute;
        surface->flags |= attribute.rate == RATE_VERTEX ? SURFACE_HAS_VERTEX_ATTRIBUTES : 0;
    }
    surface->facts = heap_store(packer->heap, &facts, sizeof facts, packer->error);
}

void fold_constant_shader(Packer *packer, uint32_t material, Address address, Surface *surface)
{
    uint32_t binding = packer->scene->materials.items[material - 1].parameters.shader;
    if (!binding || packer_failed(packer))
        return;
    const ShaderUse *use = heap_at(packer->heap, packer->bindings[binding]);
    uint32_t *number = packer->constant_numbers + binding;
    bool can_fold =
        use->flags & USE_IS_CONSTANT && !((const ShapeFacts *)heap_at(packer->heap, surface->facts))->attribute_count;
    if (can_fold && !*number && packer->constants.count < SEGMENT_PATHS &&
        APPEND(packer->constants, ((ConstantShader){packer->bindings[binding], address}), packer->error))
        *number = (uint32_t)packer->constants.count;
    surface->folded = can_fold ? *number : 0;
    surface->flags &= surface->folded ? ~(u32)SURFACE_HAS_SHADER : ~0U;
    packer->shaders->items[use->shader].runs_at_hits |= !surface->folded;
}

void end_shaders(Packer *packer)
{
    enum { RAYS_A_LIGHT = 16 };
    Address constants = heap_store(packer->heap, packer->constants.items,
                                   packer->constants.count * sizeof(ConstantShader), packer->error);
    ShadingHeader *header = &heap_header(packer->heap)->shading;
    header->constants = constants;
    header->constant_count = (u32)packer->constants.count;
    uint32_t sizes[CONTEXT_COUNT] = {0};
    bool sends_rays = false, shades = false;
    for (size_t i = 0; i < packer->shaders->count; ++i) {
        DeviceShader *shader = packer->shaders->items + i;
        shader->runs_at_hits |=
            !displaces(shader) && (shader->shader->context != CONTEXT_SURFACE || packer->mixes_shaders);
        shades |= !displaces(shader);
        sizes[shader->shader->context] = (uint32_t)larger(sizes[shader->shader->context], shader->code.frame_size);
        sends_rays |= shader->code.sends_rays;
    }
    header->level_size = LEVEL_FRAMES;
    for (size_t context = 0; context < CONTEXT_COUNT; ++context) {
        header->frames[context] = header->level_size;
        header->level_size += (u32)round_up(sizes[context], FRAME_ALIGNMENT);
    }

    // A fog shader waits at each surface, and one level is for shadow rays.
    size_t waiting = (size_t)(sends_rays + (header->fog != 0)) * (packer->settings->max_depth + 1);
    header->level_count =
        (u32)smaller(waiting, MAX_SHADER_LEVELS) + 1 + (waiting || heap_header(packer->heap)->has_see_through);
    header->shader_count = (u32)packer->shaders->count;
    header->is_classic = engine_is_classic(packer->settings->engine);
    header->ray_fuel = (u32)larger(SHADER_FUEL / (SHADER_RAYS + RAYS_A_LIGHT * (size_t)header->light_count), 1);
    packer->features |= shades || header->is_classic ? FEATURE_SHADERS : 0;
}
