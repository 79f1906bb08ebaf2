// Reads models, and decides what becomes of them in a scene.
#include "formats/assets.h"
#include "formats/assimp/assimp.h"
#include "formats/gltf/gltf.h"
#include "formats/model/imported.h"
#include "formats/ply.h"
#include "scene/finish.h"
#include "scene/motion.h"

#include <string.h>

enum { EVEN_POSES = 5, OWN_KEY_TIMES = 9, MOST_LISTED_BYTES = 600 };
// For a model alone, whose glass and soft light need more than a pbrt scene's defaults give.
enum { MODEL_SAMPLES = 64, MODEL_DEPTH = 12 };

bool is_model_name(const char *path)
{
    static const char *const extensions[] = {".gltf", ".glb", ".obj", ".fbx", ".stl", ".ply"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(extensions); ++i)
        found |= has_model_extension(path, extensions[i]);
    return found;
}

uint32_t pick_by_name(const char *wish, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; ++i)
        if (names[i] && strcmp(names[i], wish) == 0)
            return (uint32_t)i + 1;
    size_t digits = strspn(wish, "0123456789"), position = strtoull(wish, NULL, 10);
    return digits && !wish[digits] && position < count ? (uint32_t)position + 1 : 0;
}

void list_name(Scene *scene, const char **list, const char *name, size_t position, const char *remark, Error *error)
{
    const char *before = *list ? *list : "";
    if (has_extension(before, ", ..."))
        return;
    char *longer = strlen(before) > MOST_LISTED_BYTES
                       ? format_text(error, "%s, ...", before)
                       : format_text(error, "%s%s%zu%s%.100s%s%s", before, *list ? ", " : "", position,
                                     name ? " \"" : "", name ? name : "", name ? "\"" : "", remark);
    *list = pool_adopt(&scene->texts, longer, error);
}

static bool read_ply_model(Model *model, Error *error)
{
    ModelPart part = {.material = 1};
    float *colours = NULL;
    if (!APPEND(model->parts, part, error) ||
        !read_coloured_ply(model->path, &model->parts.items->mesh, &colours, error))
        return false;
    Mesh *mesh = &model->parts.items->mesh;
    mesh->sets[VERTEX_COLOURS] = colours;
    settle_screen_colours(mesh);
    model->parts.items->corner_count = 3 * (size_t)mesh->face_count;
    ModelMaterial material = plain_material();
    if (mesh->sets[VERTEX_COLOURS])
        material.paints[PAINT_COLOUR].factor = vec_splat(1);
    return APPEND(model->materials, material, error) &&
           APPEND(model->meshes, ((ModelMesh){.part_count = mesh->face_count > 0}), error) &&
           APPEND(model->nodes, ((ModelNode){.stance = REST_STANCE, .mesh = 1, .is_shown = true}), error) &&
           order_nodes(model, error);
}

static bool read_model(const char *path, const ModelReading *reading, Model *model)
{
    model->up_axis = has_model_extension(path, ".stl") ? 2 : 1;
    model->path = pool_text(&model->pool, path, strlen(path), reading->error);
    if (!model->path)
        return false;
    if (has_model_extension(path, ".gltf") || has_model_extension(path, ".glb"))
        return read_gltf(model, reading);
    if (!has_model_extension(path, ".ply"))
        return read_with_assimp(model, reading);
    // Our reader makes triangles, but it is the one that finds what is wrong with a file.
    if (!reading->wants_polygons)
        return read_ply_model(model, reading->error);
    Mesh mesh = {0};
    bool is_sound = read_ply(path, &mesh, reading->error);
    free_mesh(&mesh);
    return is_sound && read_with_assimp(model, reading);
}

static bool choose_animation(Imported *imported)
{
    Importer *importer = imported->importer;
    Model *model = &imported->model;
    const char *wish = importer->wishes->animation;
    uint32_t number = wish ? pick_by_name(wish, model->animations.items, model->animations.count) : 0;
    importer->found_animation |= number > 0;
    const char **list = &importer->scene->model_animations;
    for (uint32_t i = 0; i < model->animations.count && !(*list && has_extension(*list, ", ...")); ++i) {
        double span[2];
        char remark[64];
        animation_span(model, i + 1, span);
        snprintf(remark, sizeof remark, " (%.4g s)", span[1]);
        list_name(importer->scene, list, model->animations.items[i], i, remark, importer->error);
    }
    return play_animation(model, number, importer->error);
}

// The scene's first and last key times are the two ends of the wished duration.
static bool strike_poses(Imported *imported)
{
    const Importer *importer = imported->importer;
    const Scene *scene = importer->scene;
    const ModelWishes *wishes = importer->wishes;
    double span[2];
    animation_span(&imported->model, 0, span);
    bool moves = wishes->duration > 0 && key_span(scene) > 0 && span[0] < wishes->seconds + wishes->duration &&
                 span[1] > wishes->seconds;
    imported->model.measured[0] = wishes->is_in_sequence ? span[0] : wishes->seconds;
    imported->model.measured[1] = wishes->is_in_sequence ? span[1] : wishes->seconds + (moves ? wishes->duration : 0);
    for (uint32_t key = 0; key < (moves ? key_count(scene) : 1); ++key) {
        double share = key ? (key_time(scene, key) - key_time(scene, 0)) / key_span(scene) : 0;
        if (!APPEND(imported->keyed, (ModelPose){0}, importer->error) ||
            !pose_model(&imported->model, wishes->seconds + share * wishes->duration, imported->keyed.items + key,
                        importer->error))
            return false;
    }
    for (int key = 0; key < (moves ? EVEN_POSES : 1); ++key)
        if (!APPEND(imported->even, (ModelPose){0}, importer->error) ||
            !pose_model(&imported->model, wishes->seconds + wishes->duration * key / (EVEN_POSES - 1),
                        imported->even.items + key, importer->error))
            return false;
    return true;
}

// Close it whether or not this succeeds.
static bool open_model(Importer *importer, const char *path, ModelReading reading, Imported *imported)
{
    Model *model = &imported->model;
    Error *error = reading.error = importer->error;
    reading.warnings = importer->warnings;
    *imported = (Imported){.importer = importer};
    importer->found_model = true;
    if (!read_model(path, &reading, model))
        return false;
    imported->materials = ALLOCATE(MaterialUse, model->materials.count, error);
    imported->meshes = ALLOCATE(MeshUse, model->meshes.count, error);
    imported->images = allocate(model->images.count, sizeof *imported->images, error);
    return error->status == STATUS_OK && choose_animation(imported) && strike_poses(imported);
}

static void close_model(Imported *imported)
{
    for (size_t i = 0; i < imported->keyed.count; ++i)
        free_pose(imported->keyed.items + i);
    for (size_t i = 0; i < imported->even.count; ++i)
        free_pose(imported->even.items + i);
    free(imported->keyed.items);
    free(imported->even.items);
    free(imported->materials);
    free(imported->meshes);
    free(imported->images);
    free_model(&imported->model);
}

static ModelReading whole_reading(const Importer *importer, Place place)
{
    return (ModelReading){
        .wants_materials = true, .wants_metres = true, .wants_polygons = importer->wishes->subdivides, .place = place};
}

bool import_model(Importer *importer, const char *path, const Placing *placing)
{
    Error *error = importer->error, cause = {0};
    importer->error = &cause;
    uint32_t number = table_find(&importer->paths, path, strlen(path));
    if (number) {
        place_model(importer->imported.items + number - 1, placing);
    } else if (APPEND(importer->imported, (Imported){0}, &cause)) {
        Imported *imported = importer->imported.items + importer->imported.count - 1;
        if (open_model(importer, path, whole_reading(importer, placing->place), imported) &&
            take_camera(imported, placing, false) && place_model(imported, placing))
            table_put(&importer->paths, path, strlen(path), (uint32_t)importer->imported.count, &cause);
    }
    importer->error = error;
    if (cause.status != STATUS_OK)
        forward_error(error, &cause, placing->place);
    return cause.status == STATUS_OK;
}

bool import_mesh(Importer *importer, const char *path, bool is_cage, Shape *shape)
{
    Error *error = importer->error, cause = {0};
    Imported imported;
    importer->error = &cause;
    bool done =
        open_model(importer, path, (ModelReading){.wants_polygons = is_cage, .place = shape->place}, &imported) &&
        merge_model(&imported, is_cage, shape);
    close_model(&imported);
    importer->error = error;
    Error told = {0};
    if (!done) {
        set_error(&told, cause.status, "%s%s", is_cage ? "cannot read the cage: " : "", cause.message);
        forward_error(error, &told, shape->place);
    }
    return done;
}

static bool refuse_wish(const char *kind, const char *wish, const char *list, Error *error)
{
    return list ? FAIL(error, STATUS_BAD_OPTION, "there is no %s \"%s\"; by position and name there are: %s", kind,
                       wish, list)
                : FAIL(error, STATUS_BAD_OPTION, "there is no %s \"%s\": no model here has any", kind, wish);
}

static bool check_wishes(const Importer *importer)
{
    const ModelWishes *wishes = importer->wishes;
    const Scene *scene = importer->scene;
    return (!wishes->camera || importer->found_camera ||
            refuse_wish("camera", wishes->camera, scene->model_cameras, importer->error)) &&
           (!wishes->animation || importer->found_animation ||
            refuse_wish("animation", wishes->animation, scene->model_animations, importer->error));
}

static Vec3 axis_vector(int axis) { return (Vec3){axis == 0, axis == 1, axis == 2}; }

// A scene's up is the axis that is nearest its camera's.
static Vec3 scene_up(const Scene *scene)
{
    const Transform *view = &scene->camera.to_world;
    int axis = 0;
    for (int k = 1; k < 3; ++k)
        axis = fabs(view->m[k][1]) > fabs(view->m[axis][1]) ? k : axis;
    return vec_scale(axis_vector(axis), view->m[axis][1] < 0 ? -1 : 1);
}

bool finish_imports(Importer *importer)
{
    const ModelWishes *wishes = importer->wishes;
    Vec3 up = wishes->up_axis ? axis_vector(wishes->up_axis - 1) : scene_up(importer->scene);
    if (!importer->found_model && (wishes->subdivides || wishes->duration > 0) &&
        !warn(importer->warnings, importer->error, (Place){0},
              "the option %s is for model files, and the scene names none",
              wishes->subdivides ? "subdivide" : "shutter"))
        return false;
    return check_wishes(importer) &&
           (!wishes->environment || set_environment(importer->scene, wishes->environment, up, importer->error));
}

void free_importer(Importer *importer)
{
    for (size_t i = 0; i < importer->imported.count; ++i)
        close_model(importer->imported.items + i);
    free(importer->imported.items);
    table_free(&importer->paths);
}

// What the model lacks. In a sequence nothing here depends on the frame.
static bool stage_model(Imported *imported, const ModelPose *start)
{
    Importer *importer = imported->importer;
    const ModelWishes *wishes = importer->wishes;
    const Model *model = &imported->model;
    Scene *scene = importer->scene;
    Vec3 up = axis_vector(wishes->up_axis ? wishes->up_axis - 1 : model->up_axis);
    Bounds bounds;
    if (!bound_model(model, &bounds, importer->error))
        return false;
    if (bounds_are_empty(bounds))
        return refuse_model(model, importer->error, "it holds no faces");
    if (!importer->found_camera && (!wishes->camera || strcmp(wishes->camera, "auto") == 0))
        importer->found_camera = frame_model(imported, start, bounds, up);
    if (!check_wishes(importer))
        return false;
    dim_lights(imported, start, bounds);
    if (wishes->environment)
        return set_environment(scene, wishes->environment, up, importer->error);
    Vec3 ahead = imported->camera_node ? vec_scale(transform_column(start->to_model + imported->camera_node - 1, 2), -1)
                                       : transform_column(&scene->camera.to_world, 2);
    return has_lights(model) || add_studio(scene, up, vec_unit(ahead), importer->error);
}

static bool begin_scene(Scene *scene, const ModelWishes *wishes, Error *error)
{
    *scene = empty_scene();
    scene->settings.samples = MODEL_SAMPLES;
    scene->settings.max_depth = MODEL_DEPTH;
    double *times =
        wishes->duration > 0 ? pool_adopt(&scene->texts, ALLOCATE(double, OWN_KEY_TIMES, error), error) : NULL;
    for (; times && scene->key_time_count < OWN_KEY_TIMES; ++scene->key_time_count)
        times[scene->key_time_count] = scene->key_time_count / (OWN_KEY_TIMES - 1.0);
    scene->key_times = times;
    // Every scene's first material is its default one.
    return APPEND(scene->materials, (SceneMaterial){.alpha = scalar_input(1)}, error);
}

bool read_model_scene(const char *path, const ModelWishes *wishes, Scene *scene, Warnings *warnings, Error *error)
{
    Importer importer = {.scene = scene, .wishes = wishes, .warnings = warnings, .error = error};
    Placing placing = {.to_world = identity_transform()};
    Imported imported = {0};
    ModelPose start = {0};
    bool done = begin_scene(scene, wishes, error) &&
                open_model(&importer, path, whole_reading(&importer, placing.place), &imported) &&
                take_camera(&imported, &placing, true) && place_model(&imported, &placing) &&
                pose_model(&imported.model, imported.model.measured[0], &start, error) &&
                stage_model(&imported, &start);
    free_pose(&start);
    close_model(&imported);
    Error cause = {0};
    return done && load_assets(scene, warnings, error) &&
           (finish_scene(scene, warnings, &cause) || FAIL(error, cause.status, "%s: %s", path, cause.message));
}
