// What a path asks of a shadow map. It takes the place of a shadow ray, and lies in the same fields.
#ifndef KERNELS_SHADOWS_LOOKUP_H
#define KERNELS_SHADOWS_LOOKUP_H

#include "shade/surface_point.h"
#include "shadows/views.h"
#include "shared/frame.h"
#include "shared/lights.h"
#include "shared/strands.h"

// A receiver is a plane with a normal, a curve with a tangent, or a point in the air.
enum { RECEIVER_PLANE, RECEIVER_CURVE, RECEIVER_POINT };

typedef struct {
    Address map; // with 0, all the light arrives
    bool is_parallel;
    uint receiver, instant;
    float3 position, axis;
    float footprint, time;
    Hit hit; // what the receiver moves with; its distance is not kept
} Lookup;

INLINE void store_lookup(Segment segment, uint path, Lookup lookup)
{
    uint4 words = pack_hit(lookup.hit, lookup.instant << 3 | lookup.receiver << 1 | lookup.is_parallel);
    *path_field(segment, path, PATH_SHADOW_RAY + RAY_ORIGIN) = (float4)(lookup.position, lookup.footprint);
    *path_field(segment, path, PATH_SHADOW_RAY + RAY_DIRECTION) = (float4)(lookup.axis, lookup.time);
    *path_words(segment, path, PATH_SHADOW_RAY + RAY_HIT) = (uint4)(lookup.map, words.yzw);
}

INLINE Lookup load_lookup(Segment segment, uint path)
{
    Ray ray = load_ray(segment, path, PATH_SHADOW_RAY);
    uint4 words = *path_words(segment, path, PATH_SHADOW_RAY + RAY_HIT);
    return (Lookup){words.x,       ray.kind & 1, ray.kind >> 1 & 3, ray.kind >> 3,    ray.origin,
                    ray.direction, ray.t_max,    ray.time,          unpack_hit(words)};
}

// 0 if it has none.
INLINE Address light_map(global const Light *light) { return light->flags & LIGHT_MAPPED ? light->surface : 0; }

// A lit point, and how a path came to it.
typedef struct {
    const SurfacePoint *point;
    Hit hit;
    float3 direction;
    float time, cone_width;
    bool has_bounced;
} Receiver;

// Bounces reach all over the scene, and would have tiles made for single lookups if these were as fine as pixels.
INLINE float receiver_footprint(global const Camera *camera, global const ShadowMap *map, Receiver receiver)
{
    if (!receiver.has_bounced)
        return receiver.cone_width * map->pixel_scale;
    float distance = length3(receiver.point->position - translation(&camera->to_render));
    return max1((camera->pixel_width + camera->pixel_spread * distance) * map->pixel_scale,
                max1(receiver.cone_width * (1.0F / 12), receiver.hit.t * (1.0F / 128)));
}

// The way that the path came is free, so a step back along it takes the texels away from the far side of a thin wall.
// It moves shadows too, which does not show after a rough bounce.
INLINE float retreat_of(global const ShadowMap *map, Receiver receiver, float footprint)
{
    float texels = receiver.cone_width > 0.05F * receiver.hit.t && receiver.has_bounced ? 4 : 1;
    return min1(texels * footprint * map->texel_scale, 0.5F * receiver.hit.t);
}

// STRAND_RIBBON also stands for all else that is a true surface.
INLINE uint strand_form(Heap heap, Hit hit)
{
#ifdef FEATURE_STRANDS
    if (!hit_triangle(hit) && BVH_RECORD(heap, StrandLeaf, hit.leaf)->kind == SHAPE_STRANDS)
        return BVH_RECORD(heap, StrandLeaf, hit.leaf)->form;
#endif
    (void)heap, (void)hit;
    return STRAND_RIBBON;
}

// `toward` is the unit vector to the light.
INLINE Lookup lookup_for(Heap heap, global const Camera *camera, Address map, bool is_parallel, Receiver receiver,
                         float3 toward)
{
    const SurfacePoint *point = receiver.point;
    float3 normal = times_sign3(point->face_normal, dot3(point->face_normal, toward));
    Lookup lookup = {.map = map,
                     .is_parallel = is_parallel,
                     .receiver = RECEIVER_PLANE,
                     .instant = MAP_WHOLE_SHUTTER,
                     .axis = normal,
                     .footprint = receiver_footprint(camera, map_at(heap, map), receiver),
                     .time = receiver.time,
                     .hit = receiver.hit};
    // What turns to face each ray shows the light another side than it shows the path.
    uint form = strand_form(heap, receiver.hit);
    float lift = 2 * point->error, retreat = 0;
    if (hit_medium(heap, receiver.hit)) {
        lookup.receiver = RECEIVER_POINT;
        // Smoke has no detail that is finer than its cells are deep.
        lookup.footprint = clamp1(0.5F * depth_of_lane(receiver.hit.lane), lookup.footprint, 3 * lookup.footprint);
    } else if (form <= STRAND_CYLINDER) {
        lookup.receiver = RECEIVER_CURVE;
        lookup.axis = unit_or(point->dpdu, normal);
        normal = unit_or(toward - lookup.axis * dot3(lookup.axis, toward), toward);
        float width = length3(point->dpdv);
        lift += form == STRAND_FLAT ? 0.5F * width : width;
        // Hair that is finer than a pixel shows no sharp shadow, and its texels cost the most.
        if (width < receiver.cone_width && !receiver.has_bounced)
            lookup.footprint = 1.5F * receiver.cone_width;
    } else if (form == STRAND_FACING_DISK) {
        lookup.axis = normal = toward;
        lift += 0.5F * length3(point->dpdu);
    } else {
        // A slanted pixel covers more of the surface.
        float cosine = -dot3(normal, receiver.direction);
        lookup.footprint /= root(max1(abs1(cosine), 1.0F / 32));
        retreat = cosine > 0 ? retreat_of(map_at(heap, map), receiver, lookup.footprint) : 0;
    }
    lookup.position = point->position + normal * lift - receiver.direction * retreat;
    return lookup;
}

#endif
