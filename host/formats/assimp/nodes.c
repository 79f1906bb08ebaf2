// The tree of nodes, with their cameras and animations.
#include "formats/assimp/assimp.h"
#include "formats/assimp/converter.h"

#include <assimp/cimport.h>
#include <assimp/version.h>
#include <string.h>

static const struct aiMetadataEntry *find_in_header(const struct aiScene *scene, const char *name)
{
    for (unsigned i = 0; scene->mMetaData && i < scene->mMetaData->mNumProperties; ++i)
        if (strcmp(scene->mMetaData->mKeys[i].data, name) == 0)
            return scene->mMetaData->mValues + i;
    return NULL;
}

static double header_number(const struct aiScene *scene, const char *name, double fallback)
{
    const struct aiMetadataEntry *entry = find_in_header(scene, name);
    return !entry                      ? fallback
           : entry->mType == AI_INT32  ? *(const int32_t *)entry->mData
           : entry->mType == AI_FLOAT  ? *(const float *)entry->mData
           : entry->mType == AI_DOUBLE ? *(const double *)entry->mData
                                       : fallback;
}

bool is_from_blender(const struct aiScene *scene)
{
    const struct aiMetadataEntry *entry = find_in_header(scene, "SourceAsset_Generator");
    return entry && entry->mType == AI_AISTRING && strstr(((const struct aiString *)entry->mData)->data, "Blender");
}

static float checked(Converter *converter, double number)
{
    return fabs(number) <= MAX_MODEL_NUMBER ||
                   refuse_model(converter->model, converter->error, "a transform or a key is not a finite number")
               ? (float)number
               : 0;
}

Transform convert_matrix(Converter *converter, const struct aiMatrix4x4 *matrix)
{
    float rows[4][4];
    _Static_assert(sizeof rows == sizeof *matrix, "assimp is built with floats");
    memcpy(rows, matrix, sizeof rows);
    Transform transform;
    for (int k = 0; k < 12; ++k)
        transform.m[k / 4][k % 4] = checked(converter, rows[k / 4][k % 4]);
    return transform;
}

uint32_t node_named(const Converter *converter, const struct aiString *name)
{
    return table_find(&converter->nodes, name->data, name->length);
}

// An FBX file says which way its axes point and how long its unit is. This leads to metres, with y up and z in front.
static Transform standard_space(const struct aiScene *scene)
{
    static const char *const names[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    double unit = header_number(scene, "UnitScaleFactor", 100) / 100;
    Transform transform = {{{0}}};
    for (int row = 0; row < 3; ++row)
        for (int column = 0; column < 3; ++column)
            if (header_number(scene, names[row][0], row) == column)
                transform.m[row][column] = header_number(scene, names[row][1], 1) < 0 ? -unit : unit;
    return unit > 1e-12 && unit < 1e12 && determinant(&transform) != 0 ? transform : identity_transform();
}

static uint32_t add_node(Converter *converter, uint32_t parent, const char *name, Transform transform)
{
    Model *model = converter->model;
    Transform *matrix = MODEL_ARRAY(model, Transform, 1, converter->error);
    if (!matrix)
        return 0;
    *matrix = transform;
    ModelNode node = {.name = keep_name(model, name, converter->error),
                      .parent = parent,
                      .stance = REST_STANCE,
                      .matrix = matrix,
                      .is_shown = true};
    return APPEND(model->nodes, node, converter->error) ? (uint32_t)model->nodes.count : 0;
}

typedef struct {
    const struct aiNode *source;
    uint32_t parent;
} Visit;

// After the first, which is the change of space, the nodes are in the order of the visits.
static void convert_nodes(Converter *converter)
{
    ARRAY(Visit) visits = {0};
    Error *error = converter->error;
    uint32_t top = add_node(converter, 0, NULL,
                            converter->reading->wants_metres ? standard_space(converter->scene) : identity_transform());
    if (converter->scene->mRootNode)
        (void)APPEND(visits, ((Visit){converter->scene->mRootNode, top}), error);
    for (size_t i = 0; i < visits.count && !converter_failed(converter); ++i) {
        const struct aiNode *source = visits.items[i].source;
        uint32_t number = add_node(converter, visits.items[i].parent, source->mName.data,
                                   convert_matrix(converter, &source->mTransformation));
        if (number && !node_named(converter, &source->mName))
            table_put(&converter->nodes, source->mName.data, source->mName.length, number, error);
        for (unsigned k = 0; k < source->mNumChildren; ++k)
            (void)APPEND(visits, ((Visit){source->mChildren[k], number}), error);
    }
    for (size_t i = 0; i < visits.count && !converter_failed(converter); ++i)
        if (visits.items[i].source->mNumMeshes)
            convert_meshes(converter, visits.items[i].source, top + 1 + (uint32_t)i);
    free(visits.items);
}

// An FBX camera looks along its node's x, with y up. assimp misreads the views of those from Maya and 3ds Max.
static void convert_camera(Converter *converter, const struct aiCamera *source)
{
    Model *model = converter->model;
    uint32_t parent = node_named(converter, &source->mName);
    bool is_half_angle = aiGetVersionMajor() * 100 + aiGetVersionMinor() >= 503;
    ModelCamera camera = {.is_doubtful = !is_from_blender(converter->scene),
                          .aspect = source->mAspect,
                          .half_height = tan(source->mHorizontalFOV / (is_half_angle ? 1.0 : 2.0)) / source->mAspect};
    if (!parent ||
        !(camera.aspect > 1e-3 && camera.aspect < 1e3 && camera.half_height > 1e-6 && camera.half_height < 1e6))
        return;
    Transform turn = transform_from_columns((Vec3){0, 0, 1}, (Vec3){0, 1, 0}, (Vec3){-1, 0, 0}, vec_splat(0));
    uint32_t node = add_node(converter, parent, source->mName.data, turn);
    if (node && APPEND(model->cameras, camera, converter->error))
        model->nodes.items[node - 1].camera = (uint32_t)model->cameras.count;
}

static void convert_keys(Converter *converter, const struct aiNodeAnim *source, double ticks_a_second,
                         ModelChannel channel)
{
    size_t count = channel.key_count;
    float *times = MODEL_ARRAY(converter->model, float, count, converter->error);
    float *values = MODEL_ARRAY(converter->model, float, count *channel.width, converter->error);
    for (size_t i = 0; times && values && i < count; ++i) {
        double key[5];
        if (channel.moved == MOVES_ROTATION) {
            struct aiQuatKey turn = source->mRotationKeys[i];
            memcpy(key, (double[]){turn.mTime, turn.mValue.x, turn.mValue.y, turn.mValue.z, turn.mValue.w}, sizeof key);
        } else {
            struct aiVectorKey vector =
                (channel.moved == MOVES_SCALE ? source->mScalingKeys : source->mPositionKeys)[i];
            memcpy(key, (double[]){vector.mTime, vector.mValue.x, vector.mValue.y, vector.mValue.z, 0}, sizeof key);
        }
        times[i] = fmaxf(checked(converter, key[0] / ticks_a_second), i ? times[i - 1] : -INFINITY);
        for (size_t k = 0; k < channel.width; ++k)
            values[i * channel.width + k] = checked(converter, key[1 + k]);
    }
    channel.times = times;
    channel.values = values;
    (void)APPEND(converter->model->channels, channel, converter->error);
}

static void convert_animation(Converter *converter, const struct aiAnimation *source)
{
    Model *model = converter->model;
    if (!APPEND(model->animations, keep_name(model, source->mName.data, converter->error), converter->error))
        return;
    if (source->mNumMorphMeshChannels)
        warn_of_model(model, converter->reading,
                      "the animation of blend shapes is left out; export it as glTF to keep that");
    for (unsigned i = 0; i < source->mNumChannels; ++i) {
        const struct aiNodeAnim *keys = source->mChannels[i];
        const unsigned counts[] = {keys->mNumPositionKeys, keys->mNumRotationKeys, keys->mNumScalingKeys};
        for (Moved moved = 0; moved < MOVES_WEIGHTS; ++moved) {
            ModelChannel channel = {.animation = (uint32_t)model->animations.count,
                                    .node = node_named(converter, &keys->mNodeName),
                                    .moved = moved,
                                    .blend = BLEND_LINEAR,
                                    .key_count = counts[moved],
                                    .width = moved_width(moved)};
            if (channel.node && channel.key_count)
                convert_keys(converter, keys, source->mTicksPerSecond > 0 ? source->mTicksPerSecond : 25, channel);
        }
    }
}

bool read_with_assimp(Model *model, const ModelReading *reading)
{
    const struct aiScene *scene = import_file(model, reading);
    if (!scene)
        return false;
    Converter converter = {.model = model, .reading = reading, .error = reading->error, .scene = scene};
    converter.materials = allocate(scene->mNumMaterials, sizeof *converter.materials, reading->error);
    convert_nodes(&converter);
    for (unsigned i = 0; i < scene->mNumCameras && has_model_extension(model->path, ".fbx"); ++i)
        convert_camera(&converter, scene->mCameras[i]);
    for (unsigned i = 0; i < scene->mNumAnimations && !converter_failed(&converter); ++i)
        convert_animation(&converter, scene->mAnimations[i]);
    aiReleaseImport(scene);
    free(converter.materials);
    table_free(&converter.images);
    table_free(&converter.nodes);
    table_free(&converter.meshes);
    return !converter_failed(&converter) && order_nodes(model, reading->error);
}
