// The tree of nodes, and the cameras, lights and skins that they carry. A node's number is its index plus 1.
#include "formats/gltf/reader.h"
#include "shared/lights.h"

#include <string.h>

// Its fourth row is taken for 0 0 0 1.
#define MATRIX_OF(m) \
    transform_from_columns((Vec3){(m)[0], (m)[1], (m)[2]}, (Vec3){(m)[4], (m)[5], (m)[6]}, \
                           (Vec3){(m)[8], (m)[9], (m)[10]}, (Vec3){(m)[12], (m)[13], (m)[14]})

const char *const MOVED_NAMES[MOVES_WEIGHTS + 1] = {"translation", "rotation", "scale", "weights"};

static void read_transform(Json json, ModelNode *node)
{
    node->stance = REST_STANCE;
    for (Moved moved = 0; moved < MOVES_WEIGHTS; ++moved)
        json_numbers(json, MOVED_NAMES[moved], node->stance.values[moved], moved_width(moved));
    static const double identity[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    double numbers[16];
    memcpy(numbers, identity, sizeof numbers);
    json_numbers(json, "matrix", numbers, 16);
    bool differs = false;
    for (int k = 0; k < 16; ++k)
        differs |= numbers[k] != identity[k];
    if (fabs(numbers[3]) + fabs(numbers[7]) + fabs(numbers[11]) + fabs(numbers[15] - 1) > 1e-3)
        refuse_json(json,
                    "its \"matrix\" must be affine, column by column: its 4th, 8th and 12th numbers 0, and its last 1");
    Transform *matrix = differs ? MODEL_ARRAY(json.gltf->model, Transform, 1, json.gltf->error) : NULL;
    if (matrix)
        *matrix = MATRIX_OF(numbers);
    node->matrix = matrix;
}

static uint32_t add_camera(Json json)
{
    static const char *const types[] = {"perspective", "orthographic", NULL};
    ModelCamera camera = {.name = json_name(json), .is_orthographic = json_word(json, "type", NULL, types)};
    Json lens = json_object(json, types[camera.is_orthographic]);
    if (camera.is_orthographic) {
        camera.half_height = fabs(json_number(lens, "ymag", REQUIRED));
        camera.aspect = fabs(json_number(lens, "xmag", REQUIRED)) / camera.half_height;
    } else {
        double angle = json_number(lens, "yfov", REQUIRED);
        camera.half_height = angle > 0 && angle < M_PI ? tan(angle / 2) : 0;
        camera.aspect = json_number(lens, "aspectRatio", 0);
    }
    if (!(camera.half_height > 1e-30 && camera.aspect >= 0))
        refuse_json(json,
                    "it has no view: \"yfov\" must be between 0 and pi, \"ymag\" not 0, and \"aspectRatio\" above 0");
    Model *model = json.gltf->model;
    return APPEND(model->cameras, camera, json.gltf->error) ? (uint32_t)model->cameras.count : 0;
}

static uint32_t add_light(Json json)
{
    static const char *const types[] = {"point", "spot", "directional", NULL};
    static const uint32_t kinds[] = {LIGHT_POINT, LIGHT_SPOT, LIGHT_DISTANT};
    Json spot = json_object(json, "spot");
    double outer = clamp(json_number(spot, "outerConeAngle", M_PI / 4), 0, M_PI);
    ModelLight light = {.kind = kinds[json_word(json, "type", NULL, types)],
                        .colour = vec_scale(vec_max(json_vector(json, "color", vec_splat(1)), vec_splat(0)),
                                            most(json_number(json, "intensity", 1), 0)),
                        .inner_angle = clamp(json_number(spot, "innerConeAngle", 0), 0, outer) * (180 / M_PI),
                        .outer_angle = outer * (180 / M_PI),
                        .range = json_number(json, "range", 0)};
    light.range = light.range > 0 ? most(light.range, 1e-15) : 0;
    Model *model = json.gltf->model;
    return APPEND(model->lights, light, json.gltf->error) ? (uint32_t)model->lights.count : 0;
}

static uint32_t add_skin(Json json)
{
    Gltf *gltf = json.gltf;
    Json list = json_array(json, "joints"), accessor = json_reference(json, "inverseBindMatrices", LIST_ACCESSORS);
    size_t count = (size_t)cJSON_GetArraySize(list.value);
    uint32_t *joints = MODEL_ARRAY(gltf->model, uint32_t, count, gltf->error);
    Transform *to_joint = MODEL_ARRAY(gltf->model, Transform, count, gltf->error);
    Picks picks = all_of(accessor);
    if (accessor.value && picks.total < count)
        refuse_json(json, "it has %zu joints, but %zu inverse bind matrices", count, picks.total);
    picks.count = count;
    float *matrices = read_floats(accessor, (ElementForm){"\"inverseBindMatrices\"", 16, 16, false}, picks);
    ModelSkin skin = {0, joints, to_joint};
    FOR_EACH (joint, list) {
        size_t k = skin.joint_count++;
        joints[k] = json_follow(joint, "joints", LIST_NODES).index + 1;
        to_joint[k] = matrices ? MATRIX_OF(matrices + 16 * k) : identity_transform();
    }
    free(matrices);
    return APPEND(gltf->model->skins, skin, gltf->error) ? (uint32_t)gltf->model->skins.count : 0;
}

// Reads each item once. Gives 0 for one that is absent.
static uint32_t use_item(Json json, uint32_t (*add)(Json))
{
    uint32_t *number = json.value ? json.gltf->lists[json.list].numbers + json.index : NULL;
    if (number && !*number)
        *number = add(json);
    return number ? *number : 0;
}

static void check_joints(Json json, const ModelNode *node)
{
    const Model *model = json.gltf->model;
    uint32_t count = model->skins.items[node->skin - 1].joint_count;
    for (size_t k = 0; k < model->meshes.items[node->mesh - 1].part_count; ++k) {
        const ModelPart *part = mesh_parts(model, node->mesh) + k;
        for (size_t i = 0; i < (size_t)part->influences * part->mesh.vertex_count; ++i) {
            if (part->weights[i] > 0 && part->joints[i] >= count) {
                refuse_json(json, "its mesh uses joint %u, but its skin has %u", part->joints[i], count);
                return;
            }
        }
    }
}

static void read_weights(Json json, Json mesh, ModelNode *node)
{
    Gltf *gltf = json.gltf;
    size_t count = gltf->model->meshes.items[node->mesh - 1].target_count;
    Json source = json_has(json, "weights") ? json : mesh;
    if (!count || !json_has(source, "weights") || !spend_allowance(json, (double)count))
        return;
    double *numbers = ALLOCATE(double, count, gltf->error);
    float *weights = numbers && json_numbers(source, "weights", numbers, count)
                         ? MODEL_ARRAY(gltf->model, float, count, gltf->error)
                         : NULL;
    for (size_t k = 0; weights && k < count; ++k)
        weights[k] = (float)numbers[k];
    node->weights = weights;
    free(numbers);
}

static void read_copies(Json attributes, ModelNode *node)
{
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    enum { NUMBERS_A_COPY = 64 }; // about what its instance takes
    Gltf *gltf = attributes.gltf;
    float *values[MOVES_WEIGHTS] = {0};
    Picks picks = {0};
    for (Moved moved = 0; moved < MOVES_WEIGHTS; ++moved) {
        Json accessor = json_reference(attributes, names[moved], LIST_ACCESSORS);
        picks = picks.total ? picks : all_of(accessor);
        values[moved] =
            read_floats(accessor, (ElementForm){names[moved], moved_width(moved), moved_width(moved), false}, picks);
    }
    Transform *copies =
        picks.count && !gltf_failed(gltf) && spend_allowance(attributes, (double)picks.count * NUMBERS_A_COPY)
            ? MODEL_ARRAY(gltf->model, Transform, picks.count, gltf->error)
            : NULL;
    for (size_t i = 0; copies && i < picks.count; ++i) {
        Stance stance = REST_STANCE;
        for (Moved moved = 0; moved < MOVES_WEIGHTS; ++moved)
            for (size_t k = 0; values[moved] && k < moved_width(moved); ++k)
                stance.values[moved][k] = values[moved][i * moved_width(moved) + k];
        copies[i] = stance_transform(&stance);
    }
    node->copies = copies;
    node->copy_count = picks.count;
    for (Moved moved = 0; moved < MOVES_WEIGHTS; ++moved)
        free(values[moved]);
}

// Each node has its own copy of a mesh that deforms.
static bool pay_for_deforming(Json json, const ModelNode *node)
{
    enum { NUMBERS_A_VERTEX = 8 };
    const Model *model = json.gltf->model;
    const ModelMesh *mesh = model->meshes.items + node->mesh - 1;
    double vertices = 0;
    for (size_t k = 0; (node->skin || mesh->target_count) && k < mesh->part_count; ++k)
        vertices += mesh_parts(model, node->mesh)[k].mesh.vertex_count;
    return spend_allowance(json, vertices * NUMBERS_A_VERTEX * (double)node_copies(node));
}

static void read_contents(Json json, ModelNode *node)
{
    Json mesh = json_reference(json, "mesh", LIST_MESHES);
    node->camera = use_item(json_reference(json, "camera", LIST_CAMERAS), add_camera);
    node->light =
        use_item(json_reference(json_extension(json, "KHR_lights_punctual"), "light", LIST_LIGHTS), add_light);
    node->mesh = use_item(mesh, add_gltf_mesh);
    node->skin = node->mesh ? use_item(json_reference(json, "skin", LIST_SKINS), add_skin) : 0;
    if (!node->mesh || gltf_failed(json.gltf))
        return;
    read_weights(json, mesh, node);
    read_copies(json_object(json_extension(json, "EXT_mesh_gpu_instancing"), "attributes"), node);
    if (pay_for_deforming(json, node) && node->skin)
        check_joints(json, node);
}

static void adopt_children(Json json)
{
    Json children = json_array(json, "children");
    FOR_EACH (item, children) {
        Json child = json_follow(item, "children", LIST_NODES);
        ModelNode *node = child.value ? json.gltf->model->nodes.items + child.index : NULL;
        if (node && node->parent)
            refuse_json(child, "it is a child of both nodes[%u] and nodes[%u]", node->parent - 1, json.index);
        if (node)
            node->parent = json.index + 1;
    }
}

// A file with no scenes shows all its nodes.
static void show_scene(Json top)
{
    Gltf *gltf = top.gltf;
    Json scene = json_reference(top, "scene", LIST_SCENES);
    scene = !scene.value && gltf->lists[LIST_SCENES].count ? list_item(gltf, LIST_SCENES, 0) : scene;
    for (size_t i = 0; !scene.value && i < gltf->model->nodes.count; ++i)
        gltf->model->nodes.items[i].is_shown = true;
    Json roots = json_array(scene, "nodes");
    FOR_EACH (item, roots) {
        Json root = json_follow(item, "nodes", LIST_NODES);
        if (root.value)
            gltf->model->nodes.items[root.index].is_shown = true;
    }
}

bool read_gltf_nodes(Json top)
{
    Gltf *gltf = top.gltf;
    Model *model = gltf->model;
    uint32_t count = gltf->lists[LIST_NODES].count;
    for (uint32_t i = 0; i < count && !gltf_failed(gltf); ++i) {
        ModelNode node = {.name = json_name(list_item(gltf, LIST_NODES, i))};
        read_transform(list_item(gltf, LIST_NODES, i), &node);
        (void)APPEND(model->nodes, node, gltf->error);
    }
    for (uint32_t i = 0; i < count && !gltf_failed(gltf); ++i)
        adopt_children(list_item(gltf, LIST_NODES, i));
    show_scene(top);
    if (gltf_failed(gltf) || !order_nodes(model, gltf->error))
        return false;
    for (uint32_t i = 0; i < count && !gltf_failed(gltf); ++i)
        if (model->nodes.items[i].is_shown)
            read_contents(list_item(gltf, LIST_NODES, i), model->nodes.items + i);
    return !gltf_failed(gltf);
}
