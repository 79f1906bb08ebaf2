// Tracks, and what deforming meshes need beside the leaves that the BVH's builder gives them.
#include "render/pack_motion.h"

#include "geometry/sweeps.h"

// One that takes no time is over at once.
static float rate_of(double duration) { return (float)(1 / most(duration, 1e-30)); }

Address allocate_track(Packer *packer, uint32_t leg_count)
{
    packer->features |= FEATURE_MOTION;
    return heap_allocate(packer->heap, leg_count * sizeof(TrackLeg), BVH_ALIGNMENT, packer->error);
}

// Rodrigues' formula, with the inverse of the stretch multiplied in.
static void pack_way_back(const Leg *leg, TrackLeg *packed)
{
    Transform back;
    for (int k = 0; k < 4; ++k) {
        Vec3 column = transform_column(leg->stretch, k);
        if (vec_length(vec_sub(transform_column(leg->stretch + 1, k), column)) >
            1e-8 * (k < 3 ? vec_length(column) : packed->shift.w))
            return;
    }
    if (packed->outer || !(fabs(determinant(leg->stretch)) > 1e-36) || !invert(leg->stretch, &back))
        return;
    for (int k = 0; k < 3; ++k) {
        Vec3 unit = {k == 0, k == 1, k == 2}, across = vec_cross(leg->axis, unit);
        packed->back[0][k] = vec_float4(transform_column(&back, k), 0);
        packed->back[1][k] = vec_float4(transform_vector(&back, vec_cross(across, leg->axis)), 0);
        packed->back[2][k] = vec_float4(transform_vector(&back, vec_scale(across, -1)), 0);
    }
    packed->back[0][3] = vec_float4(transform_column(&back, 3), 0);
    packed->shift_change.w = 1;
}

TrackLeg packed_leg(const Leg *leg, uint32_t leg_count, Address outer)
{
    double reach = 0;
    for (int k = 0; k < 2; ++k)
        reach = most(reach, vec_length(leg->shift[k]) + vec_length(transform_column(leg->stretch + k, 3)));
    TrackLeg packed = {.shift = vec_float4(leg->shift[0], reach),
                       .shift_change = vec_float4(vec_sub(leg->shift[1], leg->shift[0]), 0),
                       .axis = vec_float4(leg->axis, leg->angle / (2 * M_PI)),
                       .start = (float)leg->times[0],
                       .rate = rate_of(leg->times[1] - leg->times[0]),
                       .leg_count = leg_count,
                       .outer = outer};
    for (int k = 0; k < 4; ++k) {
        Vec3 column = transform_column(leg->stretch, k);
        packed.stretch[k] = vec_float4(column, 0);
        packed.stretch_change[k] = vec_float4(vec_sub(transform_column(leg->stretch + 1, k), column), 0);
    }
    pack_way_back(leg, &packed);
    return packed;
}

static Address pack_track(Packer *packer, const Track *track, Address outer)
{
    uint32_t count = track->keys ? key_count(track->scene) - 1 : 1;
    Address address = allocate_track(packer, count);
    for (uint32_t key = 0; address && key < count; ++key) {
        Leg leg = track_leg(track, key);
        ((TrackLeg *)heap_at(packer->heap, address))[key] = packed_leg(&leg, count, outer);
    }
    return address;
}

Address pack_route(Packer *packer, const Route *route)
{
    Address outer = pack_track(packer, &route->outer, 0);
    return route->inner.keys ? pack_track(packer, &route->inner, outer) : outer;
}

// Replaces the normals that the surface has for the first key.
static void pack_normal_keys(Packer *packer, const Shape *shape, Address surface)
{
    const Mesh *mesh = &shape->mesh;
    size_t keys = (size_t)mesh->later_keys + 1, count = keys * mesh->vertex_count;
    Address address = heap_allocate(packer->heap, count * sizeof(int16_t[4]), HEAP_UNIT, packer->error);
    if (!address)
        return;
    Transform turn = compose(scaling(vec_splat(shape->is_reversed ? -1 : 1)), normal_transform(&shape->to_world));
    int16_t *packed = heap_at(packer->heap, address);
#pragma omp parallel for if (count > 16384)
    for (size_t i = 0; i < count; ++i) {
        size_t source = i / keys + (mesh->has_normal_keys ? i % keys * mesh->vertex_count : 0);
        Vec3 normal = vec_scale(vec_unit(transform_vector(&turn, vec_load(mesh->normals + 3 * source))), INT16_MAX);
        packed[4 * i] = (int16_t)lrint(normal.x);
        packed[4 * i + 1] = (int16_t)lrint(normal.y);
        packed[4 * i + 2] = (int16_t)lrint(normal.z);
    }
    ((Surface *)heap_at(packer->heap, surface))->normals = address;
}

bool pack_deforming_meshes(Packer *packer)
{
    const Scene *scene = packer->scene;
    Layout *layout = &packer->layout;
    for (size_t i = 0; i < scene->shapes.count && !packer_failed(packer); ++i) {
        const Shape *shape = scene->shapes.items + i;
        if (!shape->mesh.later_keys || !layout->parts.items[layout->shapes[i].part].is_placed)
            continue;
        heap_header(packer->heap)->has_leaf_keys |= !shape->is_diced;
        if (shape->mesh.normals && !shape->is_diced)
            pack_normal_keys(packer, shape, layout->shapes[i].surface);
    }
    for (size_t i = 0; i < layout->placements.count && !packer_failed(packer); ++i) {
        Placement *placement = layout->placements.items + i;
        if (!placement->mover)
            continue;
        Route route = placement_route(layout, placement);
        placement->track = pack_route(packer, &route);
    }
    if (scene->camera.keys) {
        Track track = make_track(scene, scene->camera.keys, layout->origin,
                                 compose(world_to_render(layout), scene->camera.keys[0]));
        Address address = pack_track(packer, &track, 0);
        heap_header(packer->heap)->camera_track = address;
    }
    SceneHeader *header = heap_header(packer->heap);
    Period shutter = shutter_period(scene);
    header->slice_count = count_slices(layout);
    packer->features |= header->slice_count ? FEATURE_MOTION : 0;
    header->motion_start = (float)key_time(scene, 0);
    header->motion_rate = rate_of(key_span(scene));
    header->slice_start = (float)shutter.start;
    header->slice_rate = rate_of(shutter.end - shutter.start) * (float)header->slice_count;
    return !packer_failed(packer);
}
