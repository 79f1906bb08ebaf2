#include "preview/rig.h"

#include <stdio.h>
#include <string.h>

static const double DEGREES_A_HEIGHT = 180, LEAST_DISTANCE = 1e-9, MOST_DISTANCE = 1e12;

static Vec3 eye_of(const CameraRig *rig) { return transform_column(&rig->camera.to_world, 3); }
static Vec3 axis_of(const CameraRig *rig, int axis) { return vec_unit(transform_column(&rig->camera.to_world, axis)); }

static double pivot_depth(const CameraRig *rig)
{
    return most(fabs(vec_dot(vec_sub(rig->pivot, eye_of(rig)), axis_of(rig, 2))), LEAST_DISTANCE);
}

CameraRig mount_camera(const SceneCamera *camera, Vec3 target, Bounds scene)
{
    CameraRig rig = {.camera = *camera};
    rig.camera.keys = NULL;
    Vec3 up = axis_of(&rig, 1), right = axis_of(&rig, 0), ahead = axis_of(&rig, 2);
    // A camera that looks steeply down still has a level horizon.
    const Vec3 axes[] = {{0, 1, 0}, {0, 0, 1}, {1, 0, 0}};
    double best = -INFINITY;
    for (size_t k = 0; k < 3; ++k) {
        double along = vec_dot(axes[k], up), score = fabs(along) - 10 * fabs(vec_dot(axes[k], right));
        rig.up = score > best ? vec_scale(axes[k], along < 0 ? -1 : 1) : rig.up;
        best = most(best, score);
    }
    double depth = vec_dot(vec_sub(target, eye_of(&rig)), ahead);
    if (!(depth > 0))
        depth = bounds_are_empty(scene) ? 1 : most(vec_length(vec_sub(scene.upper, scene.lower)) / 4, LEAST_DISTANCE);
    rig.pivot = vec_add(eye_of(&rig), vec_scale(ahead, depth));
    return rig;
}

static void carry(CameraRig *rig, Transform motion)
{
    rig->camera.to_world = compose(motion, rig->camera.to_world);
    rig->pivot = transform_point(&motion, rig->pivot);
}

// The view turns to the right and down.
static void swing(CameraRig *rig, Vec3 centre, double x, double y)
{
    double hand = determinant(&rig->camera.to_world) < 0 ? -1 : 1,
           upright = vec_dot(axis_of(rig, 1), rig->up) < 0 ? -1 : 1;
    Transform turn = compose(rotation(hand * upright * x * DEGREES_A_HEIGHT, rig->up),
                             rotation(hand * y * DEGREES_A_HEIGHT, axis_of(rig, 0)));
    carry(rig, compose(translation(centre), compose(turn, translation(vec_scale(centre, -1)))));
}

void orbit_rig(CameraRig *rig, double x, double y) { swing(rig, rig->pivot, x, y); }

void turn_rig(CameraRig *rig, double x, double y) { swing(rig, eye_of(rig), x / 2, y / 2); }

// Of the screen window.
static double half_height(const SceneCamera *camera, double aspect)
{
    return camera->window[0] != camera->window[1] ? fabs(camera->window[3] - camera->window[2]) / 2
                                                  : most(1 / (camera->aspect > 0 ? camera->aspect : aspect), 1);
}

// At the pivot, in the world.
static double half_view(const CameraRig *rig, double aspect)
{
    const SceneCamera *camera = &rig->camera;
    return half_height(camera, aspect) *
           (camera->kind == CAMERA_ORTHOGRAPHIC  ? vec_length(transform_column(&camera->to_world, 1))
            : camera->kind == CAMERA_PERSPECTIVE ? pivot_depth(rig) * tan(radians(camera->field_of_view) / 2)
                                                 : pivot_depth(rig));
}

void pan_rig(CameraRig *rig, double x, double y, double aspect)
{
    Vec3 way = vec_add(vec_scale(axis_of(rig, 0), -x), vec_scale(axis_of(rig, 1), y));
    carry(rig, translation(vec_scale(way, 2 * half_view(rig, aspect))));
}

void zoom_rig(CameraRig *rig, double factor, double aspect)
{
    SceneCamera *camera = &rig->camera;
    double size = half_view(rig, aspect) / factor;
    if (!(size > LEAST_DISTANCE && size < MOST_DISTANCE))
        return;
    if (camera->kind == CAMERA_ORTHOGRAPHIC) {
        camera->to_world = compose(camera->to_world, scaling((Vec3){1 / factor, 1 / factor, 1}));
        return;
    }
    Vec3 step = vec_scale(vec_sub(rig->pivot, eye_of(rig)), 1 - 1 / factor);
    camera->to_world = compose(translation(step), camera->to_world);
    camera->focal_distance /= factor; // what was sharp at the pivot stays so
}

void fly_rig(CameraRig *rig, Vec3 step)
{
    Transform axes = transform_from_columns(axis_of(rig, 0), rig->up, axis_of(rig, 2), vec_splat(0));
    carry(rig, translation(vec_scale(transform_vector(&axes, step), pivot_depth(rig))));
}

void frame_rig(CameraRig *rig, Bounds bounds, double aspect)
{
    double radius = bounds_are_empty(bounds) ? 0 : vec_length(vec_sub(bounds.upper, bounds.lower)) / 2;
    if (!(radius > 0))
        return;
    double slope = half_view(rig, aspect) * least(aspect, 1) / pivot_depth(rig);
    bool is_flat = rig->camera.kind == CAMERA_ORTHOGRAPHIC;
    rig->pivot = bounds_centre(bounds);
    Vec3 eye = vec_sub(rig->pivot, vec_scale(axis_of(rig, 2), is_flat ? 2 * radius : radius * hypot(1, 1 / slope)));
    rig->camera.to_world = compose(translation(vec_sub(eye, eye_of(rig))), rig->camera.to_world);
    if (is_flat)
        zoom_rig(rig, half_view(rig, aspect) * least(aspect, 1) / radius, aspect);
    focus_rig(rig, rig->pivot);
}

void focus_rig(CameraRig *rig, Vec3 point)
{
    rig->pivot = point;
    rig->camera.focal_distance = pivot_depth(rig) / vec_length(transform_column(&rig->camera.to_world, 2));
}

// Returns the text's length.
static int describe_place(const CameraRig *rig, char *text, size_t size)
{
    const Transform *to_world = &rig->camera.to_world;
    if (fabs(uniform_scale(to_world) - 1) < 1e-6) {
        Vec3 eye = eye_of(rig), at = vec_add(eye, vec_scale(axis_of(rig, 2), pivot_depth(rig))), up = axis_of(rig, 1);
        return snprintf(text, size, "%sLookAt %.9g %.9g %.9g  %.9g %.9g %.9g  %.9g %.9g %.9g\n",
                        determinant(to_world) < 0 ? "Scale -1 1 1\n" : "", eye.x, eye.y, eye.z, at.x, at.y, at.z, up.x,
                        up.y, up.z);
    }
    Transform inverse = identity_transform();
    invert(to_world, &inverse);
    int length = snprintf(text, size, "Transform [");
    for (int column = 0; column < 4; ++column) {
        Vec3 v = transform_column(&inverse, column);
        length += snprintf(text + length, size - (size_t)length, "%.9g %.9g %.9g %s", v.x, v.y, v.z,
                           column < 3 ? "0  " : "1]\n");
    }
    return length;
}

void describe_rig(const CameraRig *rig, char text[RIG_TEXT_SIZE])
{
    static const char *const kinds[] = {"\"perspective\"", "\"orthographic\"", "\"spherical\"",
                                        "\"spherical\" \"string mapping\" \"equirectangular\""};
    const SceneCamera *camera = &rig->camera;
    size_t size = RIG_TEXT_SIZE, length = (size_t)describe_place(rig, text, size);
#define ADD(...) (length += (size_t)snprintf(text + length, size - length, __VA_ARGS__))
    ADD("Camera %s", kinds[camera->kind]);
    if (camera->kind == CAMERA_PERSPECTIVE)
        ADD(" \"float fov\" %.9g", camera->field_of_view);
    if (camera->lens_radius > 0)
        ADD(" \"float lensradius\" %.9g \"float focaldistance\" %.9g", camera->lens_radius, camera->focal_distance);
    if (camera->window[0] != camera->window[1])
        ADD(" \"float screenwindow\" [%.9g %.9g %.9g %.9g]", camera->window[0], camera->window[1], camera->window[2],
            camera->window[3]);
    else if (camera->aspect > 0)
        ADD(" \"float frameaspectratio\" %.9g", camera->aspect);
    if (camera->shutter_open != 0 || camera->shutter_close != 1)
        ADD(" \"float shutteropen\" %.9g \"float shutterclose\" %.9g", camera->shutter_open, camera->shutter_close);
    (void)length;
#undef ADD
}
