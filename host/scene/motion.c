#include "scene/motion.h"

#include <string.h>

enum { POLAR_STEPS = 100 };

// Boxes are taken at least this often along a turn, in radians.
static const double SWEEP_ANGLE = 0.1;

static Transform linear_part(Transform t)
{
    t.m[0][3] = t.m[1][3] = t.m[2][3] = 0;
    return t;
}

static Transform transposed(const Transform *t)
{
    return transform_from_columns(transform_row(t, 0), transform_row(t, 1), transform_row(t, 2), vec_splat(0));
}

static Vec3 blend_vectors(Vec3 a, Vec3 b, double share) { return vec_add(a, vec_scale(vec_sub(b, a), share)); }

static Transform blend_transforms(Transform a, const Transform *b, double share)
{
    for (int k = 0; k < 12; ++k)
        a.m[k / 4][k % 4] += (b->m[k / 4][k % 4] - a.m[k / 4][k % 4]) * share;
    return a;
}

// The rotation or reflection of the polar decomposition: the limit of averaging a matrix with its inverse's transpose.
static bool find_turn(const Transform *t, Transform *turn)
{
    *turn = linear_part(*t);
    for (int step = 0; step < POLAR_STEPS; ++step) {
        Transform inverse;
        *turn = compose(scaling(vec_splat(1 / cbrt(fabs(determinant(turn))))), *turn);
        if (!invert(turn, &inverse))
            return false;
        inverse = transposed(&inverse);
        double gap = 0;
        for (int row = 0; row < 3; ++row)
            gap += vec_length(vec_sub(transform_row(turn, row), transform_row(&inverse, row)));
        *turn = blend_transforms(*turn, &inverse, 0.5);
        if (gap < 1e-8)
            break;
    }
    return true;
}

// The shorter way round. The quaternion comes from the row of its outer product that has the largest diagonal.
static void set_axis_and_angle(const Transform *turn, Leg *leg)
{
    const double(*m)[4] = turn->m;
    double products[4][4] = {
        {1 + m[0][0] - m[1][1] - m[2][2], m[0][1] + m[1][0], m[0][2] + m[2][0], m[2][1] - m[1][2]},
        {m[0][1] + m[1][0], 1 - m[0][0] + m[1][1] - m[2][2], m[1][2] + m[2][1], m[0][2] - m[2][0]},
        {m[0][2] + m[2][0], m[1][2] + m[2][1], 1 - m[0][0] - m[1][1] + m[2][2], m[1][0] - m[0][1]},
        {m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1], 1 + m[0][0] + m[1][1] + m[2][2]}};
    int best = 3;
    for (int k = 0; k < 3; ++k)
        best = products[k][k] > products[best][best] ? k : best;
    const double *q = products[best];
    Vec3 axis = vec_scale((Vec3){q[0], q[1], q[2]}, q[3] < 0 ? -1 : 1);
    double angle = 2 * atan2(vec_length(axis), fabs(q[3]));
    if (angle > 1e-9) {
        leg->axis = vec_unit(axis);
        leg->angle = angle;
    }
}

static Transform leg_turn(const Leg *leg, double share)
{
    return rotation(leg->angle * share * (180 / M_PI), leg->axis);
}

Track make_track(const Scene *scene, const Transform *keys, Vec3 origin, Transform first_pose)
{
    Transform inverse = identity_transform();
    if (keys)
        invert(keys, &inverse);
    return (Track){scene, keys, compose(compose(inverse, translation(origin)), first_pose), origin};
}

Leg track_leg(const Track *track, uint32_t first_key)
{
    const Transform still[2] = {identity_transform(), identity_transform()};
    const Transform *keys = track->keys ? track->keys + first_key : still;
    Leg leg = {.axis = {0, 0, 1}};
    Transform turns[2];
    // No rotation leads to a flat or a mirrored key, so then points go straight.
    if (determinant(keys) * determinant(keys + 1) > 0 && find_turn(keys, turns) && find_turn(keys + 1, turns + 1)) {
        Transform between = compose(turns[1], transposed(turns));
        set_axis_and_angle(&between, &leg);
    }
    for (uint32_t k = 0; k < 2; ++k) {
        leg.times[k] = key_time(track->scene, first_key + k);
        leg.stretch[k] = compose(compose(leg_turn(&leg, -(double)k), linear_part(keys[k])), track->inner);
        leg.shift[k] = vec_sub(transform_column(keys + k, 3), track->origin);
        if (leg.angle == 0) { // the pivot may be far away, and would only cost digits
            leg.shift[k] = vec_add(leg.shift[k], transform_column(leg.stretch + k, 3));
            leg.stretch[k] = linear_part(leg.stretch[k]);
        }
    }
    return leg;
}

static Transform leg_pose(const Leg *leg, double share)
{
    return compose(translation(blend_vectors(leg->shift[0], leg->shift[1], share)),
                   compose(leg_turn(leg, share), blend_transforms(leg->stretch[0], leg->stretch + 1, share)));
}

static double leg_share(const Leg *leg, double time)
{
    return time <= leg->times[0]   ? 0
           : time >= leg->times[1] ? 1
                                   : (time - leg->times[0]) / (leg->times[1] - leg->times[0]);
}

Transform track_pose(const Track *track, double time)
{
    uint32_t key = 0;
    while (key + 2 < key_count(track->scene) && key_time(track->scene, key + 1) <= time)
        ++key;
    Leg leg = track_leg(track, key);
    return leg_pose(&leg, leg_share(&leg, time));
}

void widen_sweep(Sweep *sweep, double share, Bounds bounds)
{
    Vec3 below = vec_sub(bounds.lower, blend_vectors(sweep->start.lower, sweep->end.lower, share)),
         above = vec_sub(bounds.upper, blend_vectors(sweep->start.upper, sweep->end.upper, share));
    below = vec_min(below, vec_splat(0));
    above = vec_max(above, vec_splat(0));
    sweep->start = (Bounds){vec_add(sweep->start.lower, below), vec_add(sweep->start.upper, above)};
    sweep->end = (Bounds){vec_add(sweep->end.lower, below), vec_add(sweep->end.upper, above)};
}

static double farthest(const Transform *transform, Bounds bounds)
{
    bounds = transform_bounds(transform, bounds);
    return vec_length(vec_max(vec_scale(bounds.lower, -1), bounds.upper));
}

static void sweep_leg(const Leg *leg, Period period, Bounds bounds, Sweep *sweep)
{
    double start = period.start, end = period.end;
    double first = leg_share(leg, start), last = leg_share(leg, end);
    uint32_t steps = 1 + (uint32_t)(leg->angle * (last - first) / SWEEP_ANGLE);
    // A path leaves its chord by at most an eighth of its acceleration. The rest is for the kernels' rounding.
    Transform change = leg->stretch[1];
    for (int k = 0; k < 12; ++k)
        change.m[k / 4][k % 4] -= leg->stretch[0].m[k / 4][k % 4];
    double radius = most(farthest(leg->stretch, bounds), farthest(leg->stretch + 1, bounds));
    double acceleration = leg->angle * (leg->angle * radius + 2 * farthest(&change, bounds));
    Vec3 margin = vec_splat(acceleration * pow((last - first) / steps, 2) / 8 +
                            0x1p-19 * (radius + vec_length(leg->shift[0]) + vec_length(leg->shift[1])));
    for (uint32_t step = 0; step <= steps; ++step) {
        double share = first + (last - first) * step / steps;
        double time = clamp(leg->times[0] + (leg->times[1] - leg->times[0]) * share, start, end);
        Transform pose = leg_pose(leg, share);
        Bounds box = transform_bounds(&pose, bounds);
        widen_sweep(sweep, end > start ? (time - start) / (end - start) : 0,
                    (Bounds){vec_sub(box.lower, margin), vec_add(box.upper, margin)});
    }
}

static Sweep track_sweep(const Track *track, Period period, Bounds bounds)
{
    const Scene *scene = track->scene;
    if (bounds_are_empty(bounds))
        return (Sweep){bounds, bounds};
    double start = period.start, end = period.end;
    Transform first = track_pose(track, start), last = track_pose(track, end);
    Sweep sweep = {transform_bounds(&first, bounds), transform_bounds(&last, bounds)};
    for (uint32_t key = 0, legs = key_count(scene) - 1; key < legs; ++key) {
        if ((key > 0 && key_time(scene, key) > end) || (key + 1 < legs && key_time(scene, key + 1) < start))
            continue;
        Leg leg = track_leg(track, key);
        sweep_leg(&leg, period, bounds, &sweep);
    }
    return sweep;
}

Route make_route(const Scene *scene, const SceneInstance *instance, Vec3 centre, Vec3 origin, Transform first_pose)
{
    return (Route){make_track(scene, instance->inner_keys, centre, identity_transform()),
                   make_track(scene, instance->keys, origin, first_pose)};
}

void precede_route(Route *route, Transform transform)
{
    Track *first = route->inner.keys ? &route->inner : &route->outer;
    first->inner = compose(first->inner, transform);
}

Transform route_pose(const Route *route, double time)
{
    Transform pose = track_pose(&route->outer, time);
    return route->inner.keys ? compose(pose, track_pose(&route->inner, time)) : pose;
}

Sweep route_sweep(const Route *route, Period period, Bounds bounds)
{
    if (!route->inner.keys)
        return track_sweep(&route->outer, period, bounds);
    Sweep inner = track_sweep(&route->inner, period, bounds);
    if (route->outer.keys)
        return track_sweep(&route->outer, period, sweep_bounds(inner));
    return (Sweep){sweep_bounds(track_sweep(&route->outer, period, inner.start)),
                   sweep_bounds(track_sweep(&route->outer, period, inner.end))};
}

Bounds instance_bounds(const Scene *scene, const SceneInstance *instance, Bounds bounds)
{
    if (!instance_moves(instance))
        return transform_bounds(&instance->to_world, bounds);
    Route route = make_route(scene, instance, vec_splat(0), vec_splat(0), instance->to_world);
    return sweep_bounds(route_sweep(&route, shutter_period(scene), bounds));
}

bool apply_velocity(const Scene *scene, Mesh *mesh, const double *velocity, size_t count, Place place, Error *error)
{
    size_t size = 3 * (size_t)mesh->vertex_count;
    if (count != 3 && count != size)
        return FAIL_AT(error, place, "velocity needs 3 numbers, or 3 for each of the %u vertices, but has %zu",
                       mesh->vertex_count, count);
    bool moves = false;
    for (size_t i = 0; i < count; ++i)
        moves |= velocity[i] != 0;
    if (!moves || size == 0)
        return true;
    float *positions = ALLOCATE(float, 2 * size, error);
    if (!positions)
        return false;
    memcpy(positions, mesh->positions, size * sizeof *positions);
    for (size_t i = 0; i < size; ++i) // a bound on the scene's reach follows, and must see a number
        positions[size + i] = (float)clamp(positions[i] + velocity[i % count] * key_span(scene), -1e30, 1e30);
    free(mesh->positions);
    mesh->positions = positions;
    mesh->later_keys = 1;
    return true;
}
