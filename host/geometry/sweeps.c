#include "geometry/sweeps.h"

enum { MAX_SLICES = 16 };

// A turn by this much in radians leaves its chord by 8% of its radius.
static const double SLICE_ANGLE = 0.8;

static double slices_for_track(const Track *track, Period shutter)
{
    double legs = 0, angle = 0;
    for (uint32_t key = 0; track->keys && key + 1 < key_count(track->scene) && legs < MAX_SLICES; ++key) {
        double start = key_time(track->scene, key), end = key_time(track->scene, key + 1);
        double open = least(end, shutter.end) - most(start, shutter.start);
        legs += open > 0;
        angle += open > 0 ? track_leg(track, key).angle * open / (end - start) : 0;
    }
    return most(legs, 1) * most(ceil(angle / most(legs, 1) / SLICE_ANGLE), 1);
}

uint32_t count_slices(const Layout *layout)
{
    const Scene *scene = layout->scene;
    Period shutter = shutter_period(scene);
    double count = 0;
    for (size_t i = 0; i < scene->shapes.count; ++i) {
        const Mesh *mesh = &scene->shapes.items[i].mesh;
        double legs = ceil(key_progress(scene, mesh, shutter.end) - 0.01) -
                      floor(key_progress(scene, mesh, shutter.start) + 0.01);
        if (mesh->later_keys && layout->parts.items[layout->shapes[i].part].is_placed)
            count = most(count, most(legs, 1));
    }
    for (size_t i = 0; i < layout->placements.count && count < MAX_SLICES; ++i) {
        if (!layout->placements.items[i].mover)
            continue;
        Route route = placement_route(layout, layout->placements.items + i);
        count = most(count, most(slices_for_track(&route.inner, shutter), slices_for_track(&route.outer, shutter)));
    }
    return (uint32_t)least(count, MAX_SLICES);
}

static Vec3 lanes_vector(Lanes v) { return (Vec3){v[0], v[1], v[2]}; }
static Bounds box_bounds(Box box) { return (Bounds){lanes_vector(box.lower), lanes_vector(box.upper)}; }

static Box grown_box(Bounds bounds, Vec3 margin)
{
    Float4 lower = vec_float4(vec_sub(bounds.lower, margin), 0), upper = vec_float4(vec_add(bounds.upper, margin), 0);
    return (Box){{lower.x, lower.y, lower.z, 0}, {upper.x, upper.y, upper.z, 0}};
}

// A blend of the two ends is rounded like the larger of them.
static BoxSweep grown_sweep(Sweep sweep, Vec3 margin)
{
    Bounds all = sweep_bounds(sweep);
    margin = vec_add(margin, vec_scale(vec_max(vec_scale(all.lower, -1), all.upper), 0x1p-20));
    return (BoxSweep){grown_box(sweep.start, margin), grown_box(sweep.end, margin)};
}

BoxSweep round_sweep(Sweep sweep) { return grown_sweep(sweep, vec_splat(0)); }

static Box box_at(const Mesh *mesh, const Lanes *positions, const uint32_t *vertices, uint32_t count, double progress)
{
    size_t key = smaller((size_t)progress, mesh->later_keys - 1);
    const Lanes *before = positions + key * mesh->vertex_count, *after = before + mesh->vertex_count;
    float blend = (float)(progress - (double)key);
    Box box = empty_box();
    for (const uint32_t *vertex = vertices; vertex < vertices + count; ++vertex) {
        Lanes p = before[*vertex] + (after[*vertex] - before[*vertex]) * blend;
        box = box_union(box, (Box){p, p});
    }
    return box;
}

Box vertices_box(const Scene *scene, const Mesh *mesh, const Lanes *positions, const uint32_t *vertices, uint32_t count,
                 double time)
{
    return box_at(mesh, positions, vertices, count, key_progress(scene, mesh, time));
}

// Vertices go straight from key to key, so a sweep that holds them at the keys holds them always.
BoxSweep vertices_sweep(const Scene *scene, Period period, const Mesh *mesh, const Lanes *positions,
                        const uint32_t *vertices, uint32_t count)
{
    double start = period.start, end = period.end;
    Sweep sweep = {box_bounds(vertices_box(scene, mesh, positions, vertices, count, start)),
                   box_bounds(vertices_box(scene, mesh, positions, vertices, count, end))};
    Bounds all = empty_bounds();
    uint32_t first = (uint32_t)key_progress(scene, mesh, start), last = (uint32_t)key_progress(scene, mesh, end) + 1;
    for (uint32_t key = first; key <= smaller(key_span(scene) > 0 ? last : SIZE_MAX, mesh->later_keys); ++key) {
        double time = key_time(scene, 0) + key_span(scene) * key / mesh->later_keys;
        Bounds bounds = box_bounds(box_at(mesh, positions, vertices, count, key));
        all = bounds_union(all, bounds);
        if (time >= start && time <= end && end > start)
            widen_sweep(&sweep, (time - start) / (end - start), bounds);
    }
    // Kernels round how far along the keys they are.
    return grown_sweep(sweep, vec_scale(vec_sub(all.upper, all.lower), 0x1p-21 * mesh->later_keys));
}

void write_drift(const BoxSweep *sweeps, uint32_t count, NodeDrift *drift)
{
    Lanes moves[2][BVH_WIDTH];
    Box range = empty_box();
    for (uint32_t k = 0; k < count; ++k) {
        moves[0][k] = lanes_xyz(sweeps[k].end.lower) - lanes_xyz(sweeps[k].start.lower);
        moves[1][k] = lanes_xyz(sweeps[k].end.upper) - lanes_xyz(sweeps[k].start.upper);
        range = box_union(range, (Box){lanes_min(moves[0][k], moves[1][k]), lanes_max(moves[0][k], moves[1][k])});
    }
    if (count == 0)
        return;
    Vec3 spread = lanes_vector(range.upper - range.lower);
    double step = drift->step = (float)(most(most(spread.x, spread.y), most(spread.z, 1e-15)) / 254);
    for (int axis = 0; axis < 3; ++axis) {
        double base = drift->base[axis] = range.lower[axis];
        for (uint32_t k = 0; k < count; ++k) {
            drift->planes[axis][0][k] = (u8)floor((moves[0][k][axis] - base) / step);
            drift->planes[axis][1][k] = (u8)ceil((moves[1][k][axis] - base) / step);
        }
    }
}
