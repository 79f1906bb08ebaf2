#include "geometry/rate.h"

// Off screen a micropolygon grows steadily, to this angle at FALLOFF_ANGLE beyond the frame: coarse, but true
// enough for shadows and reflections.
static const double OFF_SCREEN_ANGLE = 0.01, FALLOFF_ANGLE = 0.5;
// A surface seen edge on still needs detail, for its outline.
static const double DEPTH_SHARE = 0.5;
// A micropolygon may span this share of its circle of blur, up to MOST_BLUR pixels.
static const double BLUR_SHARE = 0.125, MOST_BLUR = 4;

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
static double micropolygon_size(const DicingView *view, Vec3 p, double reach)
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
    return clamp(blur * BLUR_SHARE, size, MOST_BLUR * size) + excess;
}

double count_along(const DicingView *view, Vec3 a, Vec3 b)
{
    Vec3 line = vec_sub(b, a), middle = vec_scale(vec_add(a, b), 0.5);
    double count = vec_length(line) * view->even_demand;
    for (const Viewpoint *eye = view->viewpoints; eye < view->viewpoints + view->viewpoint_count; ++eye) {
        Vec3 p = transform_point(&eye->to_camera, middle), step = transform_vector(&eye->to_camera, line);
        double depth = view->kind == CAMERA_ORTHOGRAPHIC ? step.z : vec_dot(step, vec_unit(p));
        double seen = sqrt(most(vec_dot(step, step) - (1 - DEPTH_SHARE * DEPTH_SHARE) * depth * depth, 0));
        count = most(count, seen * eye->density / micropolygon_size(view, p, 0));
    }
    return count;
}

double side_at_point(const DicingView *view, Vec3 p)
{
    double side = view->even_demand > 0 ? 1 / view->even_demand : INFINITY;
    for (const Viewpoint *eye = view->viewpoints; eye < view->viewpoints + view->viewpoint_count; ++eye)
        side =
            least(side, micropolygon_size(view, transform_point(&eye->to_camera, p), 0) / (eye->scale * eye->density));
    return side;
}

static double bounds_radius(Bounds bounds) { return vec_length(vec_sub(bounds.upper, bounds.lower)) / 2; }

Viewpoint make_viewpoint(const DicingView *view, const Transform *to_render, Bounds bounds, double density)
{
    Viewpoint eye = {.to_camera = compose(view->to_camera, *to_render), .density = density};
    for (int axis = 0; axis < 3; ++axis)
        eye.scale = most(eye.scale, vec_length(transform_column(to_render, axis)));
    Vec3 centre = transform_point(&eye.to_camera, bounds_centre(bounds));
    eye.demand = eye.scale * density / micropolygon_size(view, centre, eye.scale * bounds_radius(bounds));
    return eye;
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
        added.scale * added.density / micropolygon_size(view, (Vec3){0, 0, added.scale * bounds_radius(bounds)}, 0);
    view->even_demand = most(view->even_demand, least(least(weakest->demand, added.demand), limit));
    *weakest = added.demand > weakest->demand ? added : *weakest;
}

DicingView make_dicing_view(const Layout *layout, const Camera *camera, const Settings *settings)
{
    const Scene *scene = layout->scene;
    const Transform *pose = scene->has_dicing_camera ? &scene->dicing_camera : &scene->camera.to_world;
    DicingView view = {.kind = camera->kind,
                       .to_camera = identity_transform(),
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
    Transform to_render = compose(translation(vec_sub(transform_column(pose, 3), layout->origin)), without_scale(pose));
    invert(&to_render, &view.to_camera);
    return view;
}
