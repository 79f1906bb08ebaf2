// Polygons, their vertices, and the bones that hold those. assimp's counts and indices are not trusted.
#include "formats/assimp/converter.h"

#include <assimp/material.h>
#include <string.h>

enum { MAX_INFLUENCES = 32 };

// `width` floats for each. What is not finite becomes 0, and is counted in `faults`.
static float *copy_vectors(Converter *converter, const struct aiVector3D *vectors, size_t count, size_t width,
                           size_t *faults)
{
    float *values = vectors ? ALLOCATE(float, width *count, converter->error) : NULL;
    for (size_t i = 0; values && i < count; ++i) {
        const float vector[3] = {vectors[i].x, vectors[i].y, vectors[i].z};
        if (vec_length(vec_load(vector)) <= MAX_MODEL_NUMBER)
            memcpy(values + width * i, vector, smaller(width, 3) * sizeof *values);
        else
            ++*faults;
    }
    return values;
}

// Under a texture they are most often masks for a game's shader.
static void copy_colours(Converter *converter, const struct aiMesh *source, Mesh *mesh)
{
    const struct aiMaterial *material = converter->scene->mMaterials[source->mMaterialIndex];
    if (!source->mColors[0] || !converter->reading->wants_materials ||
        aiGetMaterialTextureCount(material, aiTextureType_DIFFUSE) ||
        aiGetMaterialTextureCount(material, aiTextureType_BASE_COLOR))
        return;
    mesh->sets[VERTEX_COLOURS] = ALLOCATE(float, 4 * (size_t)mesh->vertex_count, converter->error);
    if (mesh->sets[VERTEX_COLOURS])
        memcpy(mesh->sets[VERTEX_COLOURS], source->mColors[0], mesh->vertex_count * sizeof(float[4]));
    settle_screen_colours(mesh);
}

static void copy_vertices(Converter *converter, const struct aiMesh *source, ModelPart *part)
{
    Model *model = converter->model;
    Mesh *mesh = &part->mesh;
    size_t count = mesh->vertex_count = source->mNumVertices, faults = 0;
    mesh->positions = copy_vectors(converter, source->mVertices, count, 3, &faults);
    if (faults)
        refuse_model(model, converter->error, "a vertex is not a finite number");
    // An STL's are only its faces', and often wrong.
    if (!has_model_extension(model->path, ".stl"))
        mesh->normals = copy_vectors(converter, source->mNormals, count, 3, &faults);
    copy_colours(converter, source, mesh);
    part->material = convert_material(converter, source->mMaterialIndex, mesh->sets[VERTEX_COLOURS] != NULL);
    uint32_t sets[VERTEX_SETS],
        set_count = part->material ? list_uv_sets(model->materials.items + part->material - 1, sets) : 0;
    for (uint32_t k = 0; k < set_count; ++k)
        *(k ? mesh->sets + k : &mesh->uvs) =
            copy_vectors(converter, source->mTextureCoords[sets[k]], count, k ? 4 : 2, &faults);
}

static bool count_faces(Converter *converter, const struct aiMesh *source, ModelPart *part)
{
    size_t faces = 0;
    bool keeps_polygons = converter->reading->wants_polygons;
    for (const struct aiFace *face = source->mFaces; face && face < source->mFaces + source->mNumFaces; ++face) {
        size_t size = face->mNumIndices;
        for (size_t k = 0; k < size; ++k)
            if (face->mIndices[k] >= source->mNumVertices)
                return refuse_model(converter->model, converter->error, "a face uses a vertex that there is not");
        if (size < 3) {
            warn_of_lines(converter->model, converter->reading);
            continue;
        }
        faces += keeps_polygons ? 1 : size - 2;
        part->corner_count += keeps_polygons ? size : 3 * (size - 2);
    }
    if (larger(faces, source->mNumVertices) > MAX_MESH_ELEMENTS)
        return refuse_model(converter->model, converter->error, "a mesh has more than %d faces or vertices",
                            MAX_MESH_ELEMENTS);
    part->mesh.face_count = (uint32_t)faces;
    return faces > 0;
}

static void copy_faces(Converter *converter, const struct aiMesh *source, ModelPart *part)
{
    Error *error = converter->error;
    ARRAY(uint32_t) polygon = {0};
    int32_t *sizes = converter->reading->wants_polygons
                         ? MODEL_ARRAY(converter->model, int32_t, part->mesh.face_count, error)
                         : NULL;
    uint32_t *corners = part->mesh.indices = ALLOCATE(uint32_t, part->corner_count, error);
    part->sizes = sizes;
    for (const struct aiFace *face = source->mFaces;
         face < source->mFaces + source->mNumFaces && !converter_failed(converter); ++face) {
        size_t size = face->mNumIndices;
        if (size < 3 || !RESERVE(polygon, size, error))
            continue;
        memcpy(sizes ? corners : polygon.items, face->mIndices, size * sizeof *corners);
        if (sizes)
            *sizes++ = (int32_t)size;
        else
            triangulate(&part->mesh, polygon.items, size, corners);
        corners += sizes ? size : 3 * (size - 2);
    }
    free(polygon.items);
}

// The joints of all of a node's meshes, one mesh after the other.
typedef struct {
    ARRAY(uint32_t) nodes;
    ARRAY(Transform) to_joint;
} Joints;

// `counts` gets the number of each vertex's weights. Without `joints`, that is all.
static void spread_weights(const struct aiMesh *source, uint32_t first_joint, uint8_t *counts, uint32_t influences,
                           uint32_t *joints, float *weights)
{
    memset(counts, 0, source->mNumVertices);
    for (uint32_t k = 0; k < source->mNumBones; ++k) {
        const struct aiBone *bone = source->mBones[k];
        for (unsigned i = 0; bone->mWeights && i < bone->mNumWeights; ++i) {
            struct aiVertexWeight weight = bone->mWeights[i];
            if (weight.mVertexId >= source->mNumVertices || !(weight.mWeight > 0) ||
                counts[weight.mVertexId] == MAX_INFLUENCES)
                continue;
            size_t at = (size_t)weight.mVertexId * influences + counts[weight.mVertexId]++;
            if (joints) {
                joints[at] = first_joint + k;
                weights[at] = fminf(weight.mWeight, 1e6F);
            }
        }
    }
}

static void copy_bones(Converter *converter, const struct aiMesh *source, Joints *all, ModelPart *part)
{
    Error *error = converter->error;
    uint32_t first = (uint32_t)all->nodes.count;
    for (uint32_t k = 0; k < source->mNumBones; ++k) {
        uint32_t node = node_named(converter, &source->mBones[k]->mName);
        if (!node)
            refuse_model(converter->model, error, "the bone \"%s\" has no node", source->mBones[k]->mName.data);
        (void)APPEND(all->nodes, node, error);
        (void)APPEND(all->to_joint, convert_matrix(converter, &source->mBones[k]->mOffsetMatrix), error);
    }
    uint8_t *counts = ALLOCATE(uint8_t, source->mNumVertices, error);
    if (!counts)
        return;
    spread_weights(source, first, counts, 0, NULL, NULL);
    for (size_t i = 0; i < source->mNumVertices; ++i)
        part->influences = (uint32_t)larger(part->influences, counts[i]);
    uint32_t *joints = MODEL_ARRAY(converter->model, uint32_t, (size_t)part->influences * source->mNumVertices, error);
    float *weights = MODEL_ARRAY(converter->model, float, (size_t)part->influences * source->mNumVertices, error);
    if (joints && weights)
        spread_weights(source, first, counts, part->influences, joints, weights);
    part->joints = joints;
    part->weights = weights;
    free(counts);
}

static void add_part(Converter *converter, unsigned index, Joints *joints)
{
    const struct aiScene *scene = converter->scene;
    const struct aiMesh *source = index < scene->mNumMeshes ? scene->mMeshes[index] : NULL;
    if (!source || source->mMaterialIndex >= scene->mNumMaterials) {
        refuse_model(converter->model, converter->error, "it refers to a mesh or a material that there is not");
        return;
    }
    ModelPart part = {.mesh.face_size = 3};
    if (!source->mVertices || !count_faces(converter, source, &part))
        return;
    copy_vertices(converter, source, &part);
    copy_faces(converter, source, &part);
    if (source->mNumBones)
        copy_bones(converter, source, joints, &part);
    if (converter_failed(converter) || !APPEND(converter->model->parts, part, converter->error))
        free_mesh(&part.mesh);
}

void convert_meshes(Converter *converter, const struct aiNode *source, uint32_t node)
{
    Model *model = converter->model;
    Error *error = converter->error;
    size_t key_size = source->mNumMeshes * sizeof *source->mMeshes;
    uint32_t twin = table_find(&converter->meshes, source->mMeshes, key_size);
    ModelNode *own = model->nodes.items + node - 1;
    if (twin) {
        own->mesh = model->nodes.items[twin - 1].mesh;
        own->skin = model->nodes.items[twin - 1].skin;
        return;
    }
    Joints joints = {0};
    ModelMesh mesh = {.first_part = model->parts.count};
    for (unsigned i = 0; i < source->mNumMeshes && !converter_failed(converter); ++i)
        add_part(converter, source->mMeshes[i], &joints);
    mesh.part_count = model->parts.count - mesh.first_part;
    ModelSkin skin = {(uint32_t)joints.nodes.count, pool_adopt(&model->pool, joints.nodes.items, error),
                      pool_adopt(&model->pool, joints.to_joint.items, error)};
    own->skin = skin.joint_count && APPEND(model->skins, skin, error) ? (uint32_t)model->skins.count : 0;
    own->mesh = APPEND(model->meshes, mesh, error) ? (uint32_t)model->meshes.count : 0;
    table_put(&converter->meshes, source->mMeshes, key_size, node, error);
}
