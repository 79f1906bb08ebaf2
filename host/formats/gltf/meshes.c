// Meshes and their primitives.
#include "formats/gltf/reader.h"

#include <string.h>

enum { MODE_TRIANGLES = 4, MODE_STRIP, MODE_FAN, MAX_JOINT_SETS = 8 };

static Json get_attribute(Json attributes, const char *name, uint32_t set)
{
    char full[32];
    snprintf(full, sizeof full, "%s_%u", name, set);
    return json_reference(attributes, full, LIST_ACCESSORS);
}

// Sets the mesh's indices, among all of the primitive's vertices.
static void read_triangles(Json primitive, size_t mode, size_t vertex_count, ModelPart *part)
{
    Json accessor = json_reference(primitive, "indices", LIST_ACCESSORS);
    uint32_t *given = read_wholes(accessor, (ElementForm){"\"indices\"", 1, 1, false}, all_of(accessor));
    size_t count = accessor.value ? all_of(accessor).count : vertex_count;
    size_t faces = mode == MODE_TRIANGLES ? count / 3 : larger(count, 2) - 2;
    if (mode == MODE_TRIANGLES && count % 3)
        refuse_json(primitive, "a primitive of triangles has %zu corners", count);
    Error *error = primitive.gltf->error;
    uint32_t *indices = !gltf_failed(primitive.gltf) && spend_allowance(primitive, 3.0 * (double)faces)
                            ? ALLOCATE(uint32_t, 3 * faces, error)
                            : NULL;
    for (size_t i = 0; indices && i < 3 * faces && error->status == STATUS_OK; ++i) {
        size_t face = i / 3, corner = i % 3;
        size_t position = mode == MODE_TRIANGLES ? i
                          : mode == MODE_FAN     ? (corner == 2 ? 0 : face + 1 + corner)
                                                 : face + (corner && face % 2 ? 3 - corner : corner);
        indices[i] = given ? given[position] : (uint32_t)position;
        if (indices[i] >= vertex_count)
            refuse_json(accessor, "the index %u is out of range: there are %zu vertices", indices[i], vertex_count);
    }
    free(given);
    part->mesh = (Mesh){.indices = indices, .face_count = indices ? (uint32_t)faces : 0, .face_size = 3};
    part->corner_count = 3 * (size_t)part->mesh.face_count;
}

// Primitives often share one list of vertices. This renumbers those that the part uses, and lists them.
static uint32_t *pick_vertices(Json primitive, ModelPart *part)
{
    Mesh *mesh = &part->mesh;
    size_t low = SIZE_MAX, high = 0;
    for (size_t i = 0; i < part->corner_count; ++i) {
        low = smaller(low, mesh->indices[i]);
        high = larger(high, mesh->indices[i]);
    }
    size_t span = high - low + 1;
    Error *error = primitive.gltf->error;
    uint32_t *numbers = spend_allowance(primitive, (double)span / 4) ? ALLOCATE(uint32_t, span, error) : NULL;
    uint32_t *picks = numbers ? ALLOCATE(uint32_t, smaller(span, part->corner_count), error) : NULL;
    for (size_t i = 0; picks && i < part->corner_count; ++i)
        numbers[mesh->indices[i] - low] = 1;
    for (size_t i = 0; picks && i < span; ++i)
        if (numbers[i])
            picks[numbers[i] = mesh->vertex_count++] = (uint32_t)(low + i);
    for (size_t i = 0; picks && i < part->corner_count; ++i)
        mesh->indices[i] = numbers[mesh->indices[i] - low];
    free(numbers);
    return picks;
}

// The format's v runs down an image.
static void read_uvs(Json attributes, Picks picks, ModelPart *part)
{
    Mesh *mesh = &part->mesh;
    uint32_t sets[VERTEX_SETS],
        count = list_uv_sets(attributes.gltf->model->materials.items + part->material - 1, sets);
    for (uint32_t k = 0; k < count; ++k) {
        size_t width = k ? 4 : 2;
        float *uvs = read_floats(get_attribute(attributes, "TEXCOORD", sets[k]),
                                 (ElementForm){"TEXCOORD", 2, width, true}, picks);
        for (size_t i = 0; uvs && i < picks.count; ++i)
            uvs[i * width + 1] = 1 - uvs[i * width + 1];
        *(k ? mesh->sets + k : &mesh->uvs) = uvs;
    }
}

static void read_tangents(Json attributes, Picks picks, Mesh *mesh)
{
    float *values = mesh->tangents =
        read_floats(json_reference(attributes, "TANGENT", LIST_ACCESSORS), (ElementForm){"TANGENT", 4, 4, true}, picks);
    mesh->tangent_signs = values ? ALLOCATE(float, picks.count, attributes.gltf->error) : NULL;
    for (size_t i = 0; mesh->tangent_signs && i < picks.count; ++i) {
        mesh->tangent_signs[i] = values[4 * i + 3] < 0 ? -1 : 1;
        memmove(values + 3 * i, values + 4 * i, sizeof(float[3]));
    }
}

static void read_influences(Json attributes, Picks picks, ModelPart *part)
{
    Gltf *gltf = attributes.gltf;
    size_t sets = 0;
    while (sets < MAX_JOINT_SETS && get_attribute(attributes, "JOINTS", (uint32_t)sets).value)
        ++sets;
    if (!sets || !spend_allowance(attributes, 8.0 * (double)(sets * picks.count)))
        return;
    uint32_t *joints = MODEL_ARRAY(gltf->model, uint32_t, 4 * sets * picks.count, gltf->error);
    float *weights = MODEL_ARRAY(gltf->model, float, 4 * sets * picks.count, gltf->error);
    for (uint32_t set = 0; set < sets && !gltf_failed(gltf); ++set) {
        uint32_t *some =
            read_wholes(get_attribute(attributes, "JOINTS", set), (ElementForm){"JOINTS", 4, 4, false}, picks);
        float *shares =
            read_floats(get_attribute(attributes, "WEIGHTS", set), (ElementForm){"WEIGHTS", 4, 4, true}, picks);
        if (!shares)
            refuse_json(attributes, "it has JOINTS_%u but no WEIGHTS_%u", set, set);
        for (size_t i = 0; some && shares && i < picks.count; ++i) {
            memcpy(joints + 4 * (i * sets + set), some + 4 * i, sizeof(uint32_t[4]));
            memcpy(weights + 4 * (i * sets + set), shares + 4 * i, sizeof(float[4]));
        }
        free(some);
        free(shares);
    }
    part->influences = 4 * (uint32_t)sets;
    part->joints = joints;
    part->weights = weights;
}

static void read_targets(Json primitive, Picks picks, ModelPart *part)
{
    Json targets = json_array(primitive, "targets");
    size_t count = (size_t)cJSON_GetArraySize(targets.value);
    MorphTarget *next = count ? MODEL_ARRAY(primitive.gltf->model, MorphTarget, count, primitive.gltf->error) : NULL;
    part->targets = next;
    if (!next)
        return;
    FOR_EACH (target, targets) {
        next->positions = keep_floats(json_reference(target, "POSITION", LIST_ACCESSORS),
                                      (ElementForm){"a target's POSITION", 3, 3, false}, picks);
        if (part->mesh.normals)
            next->normals = keep_floats(json_reference(target, "NORMAL", LIST_ACCESSORS),
                                        (ElementForm){"a target's NORMAL", 3, 3, true}, picks);
        if (part->mesh.tangents)
            next->tangents = keep_floats(json_reference(target, "TANGENT", LIST_ACCESSORS),
                                         (ElementForm){"a target's TANGENT", 3, 3, true}, picks);
        ++next;
    }
}

static void read_vertices(Json primitive, Json attributes, Json positions, ModelPart *part)
{
    Mesh *mesh = &part->mesh;
    uint32_t *indices = pick_vertices(primitive, part);
    if (!indices)
        return;
    Picks picks = {all_of(positions).total, indices, mesh->vertex_count};
    mesh->positions = read_floats(positions, (ElementForm){"POSITION", 3, 3, false}, picks);
    mesh->normals =
        read_floats(json_reference(attributes, "NORMAL", LIST_ACCESSORS), (ElementForm){"NORMAL", 3, 3, true}, picks);
    read_uvs(attributes, picks, part);
    if (primitive.gltf->reading->wants_materials)
        mesh->sets[VERTEX_COLOURS] =
            read_floats(get_attribute(attributes, "COLOR", 0), (ElementForm){"COLOR", 3, 4, true}, picks);
    if (mesh->normals && primitive.gltf->model->materials.items[part->material - 1].paints[PAINT_NORMAL].texture.image)
        read_tangents(attributes, picks, mesh);
    read_influences(attributes, picks, part);
    read_targets(primitive, picks, part);
    free(indices);
}

static void read_primitive(Json primitive)
{
    Gltf *gltf = primitive.gltf;
    Json attributes = json_object(primitive, "attributes"),
         positions = json_reference(attributes, "POSITION", LIST_ACCESSORS);
    size_t mode = json_whole(primitive, "mode", MODE_TRIANGLES);
    if (mode > MODE_FAN)
        refuse_json(primitive, "\"mode\" cannot be %zu", mode);
    if (mode < MODE_TRIANGLES)
        warn_of_lines(gltf->model, gltf->reading);
    if (mode < MODE_TRIANGLES || !positions.value)
        return;
    ModelPart part = {.material = use_gltf_material(json_reference(primitive, "material", LIST_MATERIALS))};
    read_triangles(primitive, mode, all_of(positions).total, &part);
    if (part.corner_count && !gltf_failed(gltf))
        read_vertices(primitive, attributes, positions, &part);
    if (!part.corner_count || gltf_failed(gltf) || !APPEND(gltf->model->parts, part, gltf->error))
        free_mesh(&part.mesh);
}

uint32_t add_gltf_mesh(Json json)
{
    Gltf *gltf = json.gltf;
    ModelMesh mesh = {.name = json_name(json), .first_part = gltf->model->parts.count};
    Json primitives = json_array(json, "primitives");
    FOR_EACH (primitive, primitives) {
        uint32_t count = (uint32_t)cJSON_GetArraySize(json_array(primitive, "targets").value);
        if (count && mesh.target_count && count != mesh.target_count)
            refuse_json(json, "its primitives differ in their numbers of targets");
        mesh.target_count = count ? count : mesh.target_count;
        read_primitive(primitive);
    }
    mesh.part_count = gltf->model->parts.count - mesh.first_part;
    return APPEND(gltf->model->meshes, mesh, gltf->error) ? (uint32_t)gltf->model->meshes.count : 0;
}
