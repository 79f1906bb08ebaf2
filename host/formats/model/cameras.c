// A model's own cameras, and one that frames a model that has none.
#include "formats/model/imported.h"

// In degrees. The view is across the image's shorter side.
static const double FRAMING_VIEW = 30, FRAMING_TURN = 30, FRAMING_TILT = 18;
static const double FILLED_SHARE = 0.88;
// A model that is thinner than this share of its next side is a sheet.
static const double SHEET_SHARE = 0.1;

static double image_aspect(const Importer *importer)
{
    const Settings *settings = &importer->scene->settings;
    return (double)(importer->wishes->width ? importer->wishes->width : settings->width) /
           (importer->wishes->height ? importer->wishes->height : settings->height);
}

// The longer side stays.
static void fit_image(Settings *settings, double aspect)
{
    double longer = most(settings->width, settings->height);
    settings->width = (uint32_t)most(round(longer * least(aspect, 1)), 1);
    settings->height = (uint32_t)most(round(longer / most(aspect, 1)), 1);
}

// Scale does not count, and a mirrored node does not mirror the picture.
static Transform view_from(const Transform *node)
{
    Vec3 ahead = vec_unit(vec_scale(transform_column(node, 2), -1)),
         right = vec_unit(vec_cross(ahead, transform_column(node, 1)));
    return transform_from_columns(right, vec_cross(right, ahead), ahead, transform_column(node, 3));
}

static bool use_camera(Imported *imported, size_t node, const Placing *placing, bool sets_image)
{
    Importer *importer = imported->importer;
    Scene *scene = importer->scene;
    const ModelCamera *source = imported->model.cameras.items + imported->model.nodes.items[node].camera - 1;
    size_t count = imported->keyed.count;
    Transform *keys = pool_adopt(&scene->texts, ALLOCATE(Transform, count, importer->error), importer->error), inverse;
    if (!keys)
        return false;
    for (size_t key = 0; key < count; ++key) {
        keys[key] = compose(placing->to_world, view_from(imported->keyed.items[key].to_model + node));
        if (!invert(keys + key, &inverse))
            return refuse_model(&imported->model, importer->error,
                                "the transform of the camera at node %zu flattens space, so it has no view", node);
    }
    if (sets_image && source->aspect > 0)
        fit_image(&scene->settings, source->aspect);
    SceneCamera camera = default_camera();
    camera.to_world = keys[0];
    camera.keys = node_moves(imported, node) ? keys : NULL;
    camera.shutter_open = scene->camera.shutter_open;
    camera.shutter_close = scene->camera.shutter_close;
    double aspect = image_aspect(importer), half = source->half_height;
    if (source->is_orthographic) {
        camera.kind = CAMERA_ORTHOGRAPHIC;
        for (int k = 0; k < 4; ++k)
            camera.window[k] = (k % 2 ? half : -half) * (k < 2 ? aspect : 1);
    }
    camera.field_of_view = clamp(2 * atan(half * least(aspect, 1)) * (180 / M_PI), 1e-6, 179.999);
    scene->camera = camera;
    imported->camera_node = (uint32_t)node + 1;
    return importer->found_camera = true;
}

bool take_camera(Imported *imported, const Placing *placing, bool is_alone)
{
    Importer *importer = imported->importer;
    const Model *model = &imported->model;
    const char *wish = importer->wishes->camera;
    uint32_t *nodes = ALLOCATE(uint32_t, model->nodes.count, importer->error), count = 0, usual = 0;
    const char **names = ALLOCATE(const char *, 2 * model->nodes.count, importer->error),
               **own_names = names ? names + model->nodes.count : NULL;
    for (uint32_t i = 0; nodes && names && i < model->nodes.count; ++i) {
        const ModelNode *node = model->nodes.items + i;
        if (!node->is_shown || !node->camera)
            continue;
        own_names[count] = model->cameras.items[node->camera - 1].name;
        names[count] = node->name ? node->name : own_names[count];
        list_name(importer->scene, &importer->scene->model_cameras, names[count], count, "", importer->error);
        nodes[count++] = i;
        usual = usual || model->cameras.items[node->camera - 1].is_doubtful ? usual : count;
    }
    uint32_t number = wish ? pick_by_name(wish, names, count) : is_alone ? usual : 0;
    number = wish && !number ? pick_by_name(wish, own_names, count) : number;
    if (nodes && number && !importer->found_camera)
        use_camera(imported, nodes[number - 1], placing, is_alone);
    free(nodes);
    free(names);
    return importer->error->status == STATUS_OK;
}

static double size_along(Bounds bounds, Vec3 axis) { return fabs(vec_dot(vec_sub(bounds.upper, bounds.lower), axis)); }

// From the model to the camera: from the front, the right and above; but a sheet shows its face.
static Vec3 choose_side(Bounds bounds, Vec3 up, Vec3 facing)
{
    Vec3 front = model_front(up), right = vec_cross(up, front), axes[3] = {front, right, up};
    double turn = radians(FRAMING_TURN), tilt = radians(FRAMING_TILT);
    for (int k = 0; k < 3; ++k) {
        double next = least(size_along(bounds, axes[(k + 1) % 3]), size_along(bounds, axes[(k + 2) % 3]));
        if (size_along(bounds, axes[k]) >= SHEET_SHARE * next)
            continue;
        // Faces that have no back may all look the other way.
        double side = vec_dot(facing, axes[k]) < -0.01 * next * next ? -1 : 1;
        if (k < 2)
            return vec_scale(axes[k], side);
        turn = 0;
        tilt = radians(55) * side;
    }
    return vec_add(vec_scale(vec_add(vec_scale(front, cos(turn)), vec_scale(right, sin(turn))), cos(tilt)),
                   vec_scale(up, sin(tilt)));
}

// Each side of the view is a plane that touches the model. Two opposite ones meet where the camera could be.
bool frame_model(const Imported *imported, const ModelPose *start, Bounds bounds, Vec3 up)
{
    Importer *importer = imported->importer;
    Vec3 ahead = vec_scale(choose_side(bounds, up, one_sided_area(&imported->model, start, importer->error)), -1),
         right = vec_unit(vec_cross(ahead, up));
    Vec3 across[2] = {right, vec_cross(right, ahead)}, normals[5], eye = {0};
    double aspect = image_aspect(importer), slope = FILLED_SHARE * tan(radians(FRAMING_VIEW) / 2);
    double slopes[2] = {slope * most(aspect, 1), slope / least(aspect, 1)}, reaches[5], depth = INFINITY;
    for (int k = 0; k < 4; ++k)
        normals[k] = vec_sub(vec_scale(across[k / 2], k % 2 ? -1 : 1), vec_scale(ahead, slopes[k / 2]));
    normals[4] = vec_scale(ahead, -1);
    if (!measure_model(&imported->model, normals, COUNT_OF(normals), reaches, importer->error))
        return false;
    for (size_t k = 0; k < 2; ++k) {
        eye = vec_add(eye, vec_scale(across[k], (reaches[2 * k] - reaches[2 * k + 1]) / 2));
        depth = least(depth, -(reaches[2 * k] + reaches[2 * k + 1]) / (2 * slopes[k]));
    }
    // A tip that points at the camera must not touch it.
    depth = least(depth, -reaches[4] - 0.25 * vec_length(vec_sub(bounds.upper, bounds.lower)));
    SceneCamera *camera = &importer->scene->camera;
    camera->to_world = transform_from_columns(across[0], across[1], ahead, vec_add(eye, vec_scale(ahead, depth)));
    camera->field_of_view = FRAMING_VIEW;
    return true;
}
