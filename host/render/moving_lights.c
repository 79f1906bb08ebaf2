// A moving emitter is a still light with a track. That of a deforming triangle is the map between its keys.
#include "render/pack_motion.h"

LightMotion begin_light_motion(Packer *packer, const Placement *placement, uint32_t shape)
{
    LightMotion motion = {.shape = packer->scene->shapes.items + shape,
                          .to_render = compose(placement->to_render, shape_to_part(&packer->layout, shape))};
    Transform to_part;
    if (placement->mover && invert(&placement->to_render, &to_part)) {
        motion.route = placement_route(&packer->layout, placement);
        precede_route(&motion.route, to_part);
        motion.track = pack_route(packer, &motion.route);
    }
    return motion;
}

// Two edges, the normal and a corner, in render space. The normal's length is twice the area.
static Transform triangle_frame(const LightMotion *motion, uint32_t face, size_t key)
{
    const Mesh *mesh = &motion->shape->mesh;
    Vec3 corners[3];
    for (uint32_t k = 0; k < 3; ++k)
        corners[k] =
            transform_point(&motion->to_render,
                            vec_load(mesh->positions + 3 * (key * mesh->vertex_count + mesh_vertex(mesh, face, k))));
    Vec3 first = vec_sub(corners[1], corners[0]), second = vec_sub(corners[2], corners[0]);
    return transform_from_columns(first, second, vec_cross(first, second), corners[0]);
}

// The first, unless the face is far smaller there than at another: it might have no area at all.
static size_t resting_key(const LightMotion *motion, uint32_t face)
{
    size_t best = 0;
    double best_area = 0;
    for (size_t key = 0; key <= motion->shape->mesh.later_keys; ++key) {
        Transform frame = triangle_frame(motion, face, key);
        double area = vec_length(transform_column(&frame, 2));
        if (area > 16 * best_area) {
            best = key;
            best_area = area;
        }
    }
    return best;
}

const Shape *resting_shape(const LightMotion *motion, uint32_t face, Shape *copy)
{
    if (!motion->shape->mesh.later_keys || !shape_has_triangles(motion->shape))
        return motion->shape;
    *copy = *motion->shape;
    size_t offset = 3 * resting_key(motion, face) * copy->mesh.vertex_count;
    copy->mesh.positions += offset;
    if (copy->mesh.has_normal_keys)
        copy->mesh.normals += offset;
    return copy;
}

static Address pack_deformation(Packer *packer, const LightMotion *motion, uint32_t face, Bounds *bounds)
{
    uint32_t count = motion->shape->mesh.later_keys;
    Transform rest = triangle_frame(motion, face, resting_key(motion, face)), from_rest;
    Address track = invert(&rest, &from_rest) ? allocate_track(packer, count) : 0;
    for (uint32_t key = 0; track && key < count; ++key) {
        Leg leg = {0};
        for (uint32_t k = 0; k < 2; ++k) {
            Transform frame = triangle_frame(motion, face, key + k), map = compose(frame, from_rest);
            leg.shift[k] = transform_column(&map, 3);
            leg.stretch[k] = compose(translation(vec_scale(leg.shift[k], -1)), map);
            leg.times[k] = key_time(packer->scene, 0) + key_span(packer->scene) * (key + k) / count;
            for (int corner = 0; corner < 3; ++corner)
                *bounds = bounds_with(*bounds, transform_point(&frame, (Vec3){corner == 1, corner == 2, 0}));
        }
        ((TrackLeg *)heap_at(packer->heap, track))[key] = packed_leg(&leg, count, motion->track);
    }
    return track ? track : motion->track;
}

void set_light_in_motion(Packer *packer, const LightMotion *motion, uint32_t face, Light *light, LightReach *reach)
{
    bool is_triangle = light->kind == LIGHT_TRIANGLE;
    Address track = is_triangle && motion->shape->mesh.later_keys
                        ? pack_deformation(packer, motion, face, &reach->bounds)
                        : motion->track;
    if (!track)
        return;
    packer->has_moving_lamps = true;
    *(is_triangle ? &light->as.triangle.track : &light->as.shape.track) = track;
    if (motion->track)
        reach->bounds = sweep_bounds(route_sweep(&motion->route, shutter_period(packer->scene), reach->bounds));
    reach->radius = vec_length(vec_sub(reach->bounds.upper, reach->bounds.lower)) / 2;
    reach->normal_angle = M_PI;
}
