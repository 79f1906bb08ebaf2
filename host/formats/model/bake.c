// Morphs, skins and places a model's vertices.
#include "formats/model/pose.h"

#include <string.h>

// Past this many vertices in all, a rigid part is measured by its box.
static const double MOST_MEASURED_VERTICES = 5e7;
enum { MEASURED_TIMES = 25 };

Transform showing_transform(const Model *model, Showing showing, const ModelPose *pose)
{
    const Transform *copies = model->nodes.items[showing.node].copies;
    return copies ? compose(pose->to_model[showing.node], copies[showing.copy]) : pose->to_model[showing.node];
}

bool showing_deforms(const Model *model, Showing showing, const ModelPose *pose)
{
    const ModelNode *node = model->nodes.items + showing.node;
    const float *weights = pose->weights[showing.node];
    bool deforms = node->skin;
    for (uint32_t k = 0; weights && k < model->meshes.items[node->mesh - 1].target_count; ++k)
        deforms |= weights[k] != 0;
    return deforms;
}

typedef struct {
    const ModelPart *part;
    Transform to_model;
    Transform *joints; // from the mesh's space to the model's; NULL without a skin
    uint32_t joint_count;
    const float *weights;
    uint32_t target_count;
} Deformer;

// Release its joints with free.
static Deformer make_deformer(const Model *model, Showing showing, const ModelPart *part, const ModelPose *pose,
                              Error *error)
{
    const ModelNode *node = model->nodes.items + showing.node;
    Deformer deformer = {
        .part = part, .to_model = showing_transform(model, showing, pose), .weights = pose->weights[showing.node]};
    deformer.target_count = deformer.weights && part->targets ? model->meshes.items[node->mesh - 1].target_count : 0;
    const ModelSkin *skin = node->skin && part->influences ? model->skins.items + node->skin - 1 : NULL;
    deformer.joints = skin ? ALLOCATE(Transform, skin->joint_count, error) : NULL;
    for (; deformer.joints && deformer.joint_count < skin->joint_count; ++deformer.joint_count) {
        uint32_t k = deformer.joint_count;
        deformer.joints[k] = compose(pose->to_model[skin->joints[k] - 1], skin->to_joint[k]);
    }
    return deformer;
}

// A vertex that no joint holds goes with its node.
static Transform vertex_transform(const Deformer *deformer, size_t vertex)
{
    const ModelPart *part = deformer->part;
    Transform sum = {{{0}}};
    double total = 0;
    for (size_t i = vertex * part->influences; deformer->joints && i < (vertex + 1) * part->influences; ++i) {
        if (!(part->weights[i] > 0 && part->joints[i] < deformer->joint_count))
            continue;
        for (int k = 0; k < 12; ++k)
            sum.m[k / 4][k % 4] += part->weights[i] * deformer->joints[part->joints[i]].m[k / 4][k % 4];
        total += part->weights[i];
    }
    return total > 0 ? compose(scaling(vec_splat(1 / total)), sum) : deformer->to_model;
}

static Vec3 moved_by(Vec3 v, const float *changes, size_t vertex, double weight)
{
    return changes ? vec_add(v, vec_scale(vec_load(changes + 3 * vertex), weight)) : v;
}

// `normals` and `tangents` may be NULL. Returns whether all positions are within reach.
static bool deform(const Deformer *deformer, float *positions, float *normals, float *tangents)
{
    const Mesh *rest = &deformer->part->mesh;
    bool fits = true;
#pragma omp parallel for reduction(& : fits) if (rest->vertex_count > 16384)
    for (size_t i = 0; i < rest->vertex_count; ++i) {
        Vec3 position = vec_load(rest->positions + 3 * i), none = {0};
        Vec3 normal = normals ? vec_load(rest->normals + 3 * i) : none,
             tangent = tangents ? vec_load(rest->tangents + 3 * i) : none;
        for (uint32_t k = 0; k < deformer->target_count; ++k) {
            const MorphTarget *target = deformer->part->targets + k;
            double weight = deformer->weights[k];
            if (weight == 0)
                continue;
            position = moved_by(position, target->positions, i, weight);
            normal = moved_by(normal, target->normals, i, weight);
            tangent = moved_by(tangent, target->tangents, i, weight);
        }
        Transform to_model = vertex_transform(deformer, i);
        position = transform_point(&to_model, position);
        bool is_near = vec_length(position) <= MAX_MODEL_NUMBER;
        fits &= is_near;
        vec_store(positions + 3 * i, is_near ? position : none);
        if (normals) {
            Transform turn = normal_transform(&to_model);
            vec_store(normals + 3 * i, vec_unit(transform_vector(&turn, normal)));
        }
        if (tangents)
            vec_store(tangents + 3 * i, vec_unit(transform_vector(&to_model, tangent)));
    }
    return fits;
}

// With room for `copies` of it.
static void *duplicate(const void *source, size_t size, size_t copies, Error *error)
{
    void *copy = source ? allocate(copies, larger(size, 1), error) : NULL;
    return copy ? memcpy(copy, source, size) : NULL;
}

static void mirror_faces(const ModelPart *part, Mesh *mesh)
{
    uint32_t *corners = mesh->indices;
    for (uint32_t face = 0; face < mesh->face_count; ++face) {
        size_t size = part->sizes ? (size_t)part->sizes[face] : 3;
        for (size_t a = 1, b = size - 1; a < b; ++a, --b) {
            uint32_t kept = corners[a];
            corners[a] = corners[b];
            corners[b] = kept;
        }
        corners += size;
    }
    for (size_t i = 0; mesh->tangent_signs && i < mesh->vertex_count; ++i)
        mesh->tangent_signs[i] *= -1;
}

bool bake_part(const Model *model, Showing showing, const ModelPart *part, const ModelPose *poses, size_t pose_count,
               Mesh *mesh, Error *error)
{
    const Mesh *rest = &part->mesh;
    size_t unit = rest->vertex_count * sizeof(float), keys = larger(pose_count, 1);
    *mesh = *rest;
    mesh->positions = duplicate(rest->positions, 3 * unit, keys, error);
    mesh->normals = duplicate(rest->normals, 3 * unit, keys, error);
    mesh->tangents = duplicate(rest->tangents, 3 * unit, 1, error);
    mesh->tangent_signs = duplicate(rest->tangent_signs, unit, 1, error);
    mesh->uvs = duplicate(rest->uvs, 2 * unit, 1, error);
    mesh->indices = duplicate(rest->indices, part->corner_count * sizeof(uint32_t), 1, error);
    for (int set = 0; set < VERTEX_SETS; ++set)
        mesh->sets[set] = duplicate(rest->sets[set], 4 * unit, 1, error);
    for (size_t key = 0; key < pose_count && error->status == STATUS_OK; ++key) {
        Deformer deformer = make_deformer(model, showing, part, poses + key, error);
        size_t start = 3 * key * rest->vertex_count;
        if (!deform(&deformer, mesh->positions + start, mesh->normals ? mesh->normals + start : NULL,
                    key ? NULL : mesh->tangents))
            refuse_model(model, error, "node %zu has vertices beyond %g", showing.node, MAX_MODEL_NUMBER);
        Transform first = vertex_transform(&deformer, 0);
        if (key == 0 && determinant(&first) < 0)
            mirror_faces(part, mesh);
        if (memcmp(mesh->positions, mesh->positions + start, 3 * unit) != 0)
            mesh->later_keys = (uint32_t)pose_count - 1;
        free(deformer.joints);
    }
    mesh->has_normal_keys = mesh->later_keys && mesh->normals;
    return error->status == STATUS_OK;
}

typedef struct {
    const Model *model;
    const Vec3 *directions;
    size_t count;
    double *reaches;
    float (*boxes)[8 * 3]; // the corners of each part's, if they stand for its vertices
    Error *error;
} Measurer;

static void measure_points(const Measurer *measurer, const Transform *to_model, const float *points, size_t count)
{
    for (size_t k = 0; k < measurer->count; ++k) {
        Vec3 direction = measurer->directions[k];
        Vec3 own = {vec_dot(direction, transform_column(to_model, 0)),
                    vec_dot(direction, transform_column(to_model, 1)),
                    vec_dot(direction, transform_column(to_model, 2))};
        double reach = -INFINITY;
        for (size_t i = 0; i < count; ++i)
            reach = most(reach, vec_dot(own, vec_load(points + 3 * i)));
        measurer->reaches[k] = most(measurer->reaches[k], reach + vec_dot(direction, transform_column(to_model, 3)));
    }
}

static void measure_showing(const Measurer *measurer, Showing showing, const ModelPose *pose)
{
    const Model *model = measurer->model;
    const ModelMesh *mesh = model->meshes.items + model->nodes.items[showing.node].mesh - 1;
    Transform to_model = showing_transform(model, showing, pose), identity = identity_transform();
    bool deforms = showing_deforms(model, showing, pose);
    for (size_t i = mesh->first_part; i < mesh->first_part + mesh->part_count; ++i) {
        const ModelPart *part = model->parts.items + i;
        if (!deforms) {
            measure_points(measurer, &to_model, measurer->boxes ? measurer->boxes[i] : part->mesh.positions,
                           measurer->boxes ? 8 : part->mesh.vertex_count);
            continue;
        }
        Deformer deformer = make_deformer(model, showing, part, pose, measurer->error);
        float *positions = ALLOCATE(float, 3 * (size_t)part->mesh.vertex_count, measurer->error);
        if (positions && deform(&deformer, positions, NULL, NULL))
            measure_points(measurer, &identity, positions, part->mesh.vertex_count);
        free(positions);
        free(deformer.joints);
    }
}

static void find_corners(const Mesh *mesh, float corners[8 * 3])
{
    Bounds box = empty_bounds();
    for (uint32_t i = 0; i < mesh->vertex_count; ++i)
        box = bounds_with(box, mesh_position(mesh, i));
    for (size_t k = 0; k < 8; ++k)
        vec_store(corners + 3 * k, (Vec3){k & 1 ? box.upper.x : box.lower.x, k & 2 ? box.upper.y : box.lower.y,
                                          k & 4 ? box.upper.z : box.lower.z});
}

double shown_vertices(const Model *model)
{
    double sum = 0;
    for (size_t i = 0; i < model->nodes.count; ++i) {
        const ModelNode *node = model->nodes.items + i;
        for (size_t k = 0; node_copies(node) && k < model->meshes.items[node->mesh - 1].part_count; ++k)
            sum += (double)node_copies(node) * mesh_parts(model, node->mesh)[k].mesh.vertex_count;
    }
    return sum;
}

bool measure_model(const Model *model, const Vec3 *directions, size_t count, double *reaches, Error *error)
{
    const double *span = model->measured;
    int times = span[1] > span[0] ? MEASURED_TIMES : 1;
    Measurer measurer = {model, directions, count, reaches, NULL, error};
    if (shown_vertices(model) * times > MOST_MEASURED_VERTICES)
        measurer.boxes = allocate(model->parts.count, sizeof *measurer.boxes, error);
    for (size_t i = 0; measurer.boxes && i < model->parts.count; ++i)
        find_corners(&model->parts.items[i].mesh, measurer.boxes[i]);
    for (size_t k = 0; k < count; ++k)
        reaches[k] = -INFINITY;
    for (int step = 0; step < times && error->status == STATUS_OK; ++step) {
        ModelPose pose;
        bool is_posed = pose_model(model, span[0] + (span[1] - span[0]) * step / (MEASURED_TIMES - 1), &pose, error);
        for (size_t i = 0; is_posed && i < model->nodes.count; ++i)
            for (size_t copy = 0; copy < node_copies(model->nodes.items + i); ++copy)
                measure_showing(&measurer, (Showing){i, copy}, &pose);
        free_pose(&pose);
    }
    free(measurer.boxes);
    return error->status == STATUS_OK;
}

static Vec3 part_area(const Model *model, const ModelPart *part)
{
    Vec3 sum = {0};
    const uint32_t *corners = part->mesh.indices;
    for (uint32_t face = 0; model->materials.items[part->material - 1].has_no_back && face < part->mesh.face_count;
         ++face) {
        size_t size = part->sizes ? (size_t)part->sizes[face] : 3;
        Vec3 first = mesh_position(&part->mesh, corners[0]);
        for (size_t k = 2; k < size; ++k)
            sum = vec_add(sum, vec_cross(vec_sub(mesh_position(&part->mesh, corners[k - 1]), first),
                                         vec_sub(mesh_position(&part->mesh, corners[k]), first)));
        corners += size;
    }
    return vec_scale(sum, 0.5);
}

Vec3 one_sided_area(const Model *model, const ModelPose *pose, Error *error)
{
    Vec3 *areas = ALLOCATE(Vec3, model->meshes.count, error), sum = {0};
    for (uint32_t i = 0; areas && i < model->meshes.count; ++i)
        for (size_t k = 0; k < model->meshes.items[i].part_count; ++k)
            areas[i] = vec_add(areas[i], part_area(model, mesh_parts(model, i + 1) + k));
    for (size_t i = 0; areas && i < model->nodes.count; ++i) {
        for (size_t copy = 0; copy < node_copies(model->nodes.items + i); ++copy) {
            Transform to_model = showing_transform(model, (Showing){i, copy}, pose), turn = normal_transform(&to_model);
            sum = vec_add(sum, transform_vector(&turn, areas[model->nodes.items[i].mesh - 1]));
        }
    }
    free(areas);
    return sum;
}

bool bound_model(const Model *model, Bounds *bounds, Error *error)
{
    static const Vec3 axes[] = {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    double reaches[COUNT_OF(axes)];
    bool done = measure_model(model, axes, COUNT_OF(axes), reaches, error);
    *bounds = (Bounds){{-reaches[0], -reaches[1], -reaches[2]}, {reaches[3], reaches[4], reaches[5]}};
    return done;
}
