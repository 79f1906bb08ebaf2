#include "geometry/rate.h"

// Off screen a micropolygon grows steadily, to this angle at FALLOFF_ANGLE beyond the frame: coarse, but true
// enough for shadows and reflections.
static const double OFF_SCREEN_ANGLE = 0.01, FALLOFF_ANGLE = 0.5;
// A surface seen edge on still needs detail, for its outline.
static const double DEPTH_SHARE = 0.5;
// A micropolygon may span this share of its circle of blur, up to MOST_BLUR pixels.
static const double BLUR_SHARE = 0.125, MOST_BLUR = 4;
// The same for its streak. That leaves edges sharp which lie along it, so it counts for less.
static const double STREAK_SHARE = 0.0625, MOST_STREAK = 2;

static double distance_off_screen(const DicingView *view, Vec3 p)
{
    double beyond = view->kind == CAMERA_PERSPECTIVE ? -p.z : 0;
    for (int k = 0; k < 4; ++k) {
        const double *border = view->borders[k / 2][k % 2];
        beyond = most(beyond, border[0] * (k / 2 ? p.y : p.x) + border[1] * p.z + border[2]);
    }
    return beyond;
}

// The side of a micropolygon at `p`, in the camera's space. `reach` is how much nearer it may really be.
static double micropolygon_size(const DicingView *view, Vec3 p, double reach, double streak)
{
    double distance = most(vec_length(p) - reach, view->nearest), size = view->pixel_spread * distance;
    double excess = most(distance_off_screen(view, p) - reach, 0) * (OFF_SCREEN_ANGLE / FALLOFF_ANGLE);
    if (view->kind == CAMERA_ORTHOGRAPHIC) {
        size = view->pixel_width;
    } else if (view->kind == CAMERA_PERSPECTIVE) {
        size = view->pixel_spread * most(p.z - reach, most(distance / 2, view->nearest));
        excess = least(excess, distance * OFF_SCREEN_ANGLE);
    }
    double blur =
        view->lens_radius > 0 && reach == 0 ? 2 * view->lens_radius * fabs(p.z / view->focal_distance - 1) : 0;
    return most(clamp(blur * BLUR_SHARE, size, MOST_BLUR * size), least(streak * STREAK_SHARE, MOST_STREAK * size)) +
           excess;
}

// The length of a step at `p`, when only this share of its depth counts.
static double seen_length(const DicingView *view, Vec3 p, Vec3 step, double depth_share)
{
    double depth = view->kind == CAMERA_ORTHOGRAPHIC ? step.z : vec_dot(step, vec_unit(p));
    return sqrt(most(vec_dot(step, step) - (1 - depth_share * depth_share) * depth * depth, 0));
}

// For a point of the part, which is at `p` in the camera's space.
static double size_in_motion(const DicingView *view, const Viewpoint *eye, Vec3 point, Vec3 p, Vec3 travel)
{
    if (!view->sees_blur)
        return micropolygon_size(view, p, 0, 0);
    Vec3 streak = vec_add(transform_point(&eye->drift, point), transform_vector(&eye->to_camera, travel));
    return micropolygon_size(view, p, 0, vec_dot(streak, streak) > 0 ? seen_length(view, p, streak, 0) : 0);
}

double count_along(const DicingView *view, Vec3 a, Vec3 b, Vec3 travel)
{
    Vec3 line = vec_sub(b, a), middle = vec_scale(vec_add(a, b), 0.5);
    double count = vec_length(line) * view->even_demand;
    for (const Viewpoint *eye = view->viewpoints; eye < view->viewpoints + view->viewpoint_count; ++eye) {
        Vec3 p = transform_point(&eye->to_camera, middle), step = transform_vector(&eye->to_camera, line);
        count = most(count, seen_length(view, p, step, DEPTH_SHARE) * eye->density /
                                size_in_motion(view, eye, middle, p, travel));
    }
    return count;
}

double side_at_point(const DicingView *view, Vec3 p)
{
    double side = view->even_demand > 0 ? 1 / view->even_demand : INFINITY;
    for (const Viewpoint *eye = view->viewpoints; eye < view->viewpoints + view->viewpoint_count; ++eye)
        side = least(side, size_in_motion(view, eye, p, transform_point(&eye->to_camera, p), vec_splat(0)) /
                               (eye->scale * eye->density));
    return side;
}

static double bounds_radius(Bounds bounds) { return vec_length(vec_sub(bounds.upper, bounds.lower)) / 2; }

static double moment_time(const Scene *scene, size_t moment)
{
    return time_in(shutter_period(scene), (double)moment / (MOMENTS - 1));
}

size_t make_viewpoints(const DicingView *view, const Layout *layout, const Placement *placement, double density,
                       Viewpoint eyes[MOMENTS])
{
    Bounds bounds = layout->parts.items[placement->part].bounds;
    Route route = placement->mover ? placement_route(layout, placement) : (Route){0};
    size_t count = placement->mover || view->moves ? MOMENTS : 1;
    for (size_t k = 0; k < count; ++k) {
        Transform pose = placement->mover ? route_pose(&route, moment_time(layout->scene, k)) : placement->to_render;
        Viewpoint eye = {.to_camera = compose(view->to_camera[k], pose), .density = density};
        for (int axis = 0; axis < 3; ++axis)
            eye.scale = most(eye.scale, vec_length(transform_column(&pose, axis)));
        Vec3 centre = transform_point(&eye.to_camera, bounds_centre(bounds));
        eye.demand = eye.scale * density / micropolygon_size(view, centre, eye.scale * bounds_radius(bounds), 0);
        eyes[k] = eye;
    }
    for (size_t k = 0; k < count && count > 1; ++k) {
        const Viewpoint *from = eyes + smaller(k, count - 2);
        for (int i = 0; i < 12; ++i)
            eyes[k].drift.m[i / 4][i % 4] =
                (from[1].to_camera.m[i / 4][i % 4] - from->to_camera.m[i / 4][i % 4]) * (MOMENTS - 1);
    }
    return count;
}

void add_viewpoint(DicingView *view, Viewpoint added, Bounds bounds)
{
    if (view->viewpoint_count < MAX_VIEWPOINTS) {
        view->viewpoints[view->viewpoint_count++] = added;
        return;
    }
    Viewpoint *weakest = view->viewpoints;
    for (Viewpoint *eye = view->viewpoints; eye < view->viewpoints + MAX_VIEWPOINTS; ++eye)
        weakest = eye->demand < weakest->demand ? eye : weakest;
    // One that the camera is in the midst of would ask for endless detail everywhere.
    double limit =
        added.scale * added.density / micropolygon_size(view, (Vec3){0, 0, added.scale * bounds_radius(bounds)}, 0, 0);
    view->even_demand = most(view->even_demand, least(least(weakest->demand, added.demand), limit));
    *weakest = added.demand > weakest->demand ? added : *weakest;
}

KeyChoice choose_keys(const Scene *scene, const Mesh *mesh)
{
    Period shutter = shutter_period(scene);
    double start = key_progress(scene, mesh, shutter.start), end = key_progress(scene, mesh, shutter.end);
    uint32_t first = (uint32_t)floor(start), span = (uint32_t)ceil(end) - first;
    KeyChoice choice = {.count = (uint32_t)smaller(span + 1, MOMENTS)};
    for (uint32_t k = 0; k < choice.count; ++k)
        choice.keys[k] = first + (k ? span * k / (choice.count - 1) : 0);
    // Outside its keys it rests, and is seen sharp.
    bool rests =
        shutter.start < (float)key_time(scene, 0) || shutter.end > (float)key_time(scene, key_count(scene) - 1);
    choice.exposure = rests ? 0 : end - start;
    return choice;
}

DicingView make_dicing_view(const Layout *layout, const Camera *camera, const Settings *settings)
{
    const Scene *scene = layout->scene;
    const Transform *pose = scene->has_dicing_camera ? &scene->dicing_camera : &scene->camera.to_world;
    DicingView view = {.kind = camera->kind,
                       .moves = scene->camera.keys && !scene->has_dicing_camera,
                       .sees_blur = !scene->has_dicing_camera,
                       .pixel_width = camera->pixel_width,
                       .pixel_spread = camera->pixel_spread,
                       .lens_radius = scene->has_dicing_camera ? 0 : camera->lens_radius,
                       .focal_distance = camera->focal_distance,
                       .nearest = most(1e-6 * bounds_radius(scene->bounds), 1e-30)};
    bool is_parallel = view.kind == CAMERA_ORTHOGRAPHIC;
    for (int axis = 0; axis < 2 && (is_parallel || view.kind == CAMERA_PERSPECTIVE); ++axis) {
        double scale =
            vec_length(transform_column(pose, axis)) / (is_parallel ? 1 : vec_length(transform_column(pose, 2)));
        double a = scale * camera->corner[axis],
               b = a + scale * camera->step[axis] * (axis ? settings->height : settings->width);
        for (int side = 0; side < 2; ++side) {
            double edge = side ? most(a, b) : least(a, b),
                   outward = (side ? 1 : -1) / (is_parallel ? 1 : hypot(1, edge));
            view.borders[axis][side][0] = outward;
            view.borders[axis][side][is_parallel ? 2 : 1] = -outward * edge;
        }
    }
    Track track = view.moves ? make_track(scene, scene->camera.keys, vec_splat(0), scene->camera.keys[0]) : (Track){0};
    for (size_t k = 0; k < MOMENTS; ++k) {
        Transform now = view.moves ? track_pose(&track, moment_time(scene, k)) : *pose, inverse;
        now = invert(&now, &inverse) ? now : *pose;
        Transform to_render =
            compose(translation(vec_sub(transform_column(&now, 3), layout->origin)), without_scale(&now));
        view.to_camera[k] = invert(&to_render, &inverse) ? inverse : identity_transform();
    }
    return view;
}
