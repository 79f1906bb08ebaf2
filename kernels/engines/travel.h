// What a ray finds in media before its hit, and the boundary that its hit may be.
#ifndef KERNELS_ENGINES_TRAVEL_H
#define KERNELS_ENGINES_TRAVEL_H

#include "engines/tracer.h"
#include "volume/tracking.h"

// It only holds media, and is never shaded.
INLINE bool hit_container(Heap heap, Hit hit)
{
    return HAS_VOLUMES && hit.leaf && HEAP_RECORD(heap, Surface, hit_face(heap, hit).x)->alpha == 0;
}

#ifdef FEATURE_VOLUMES

// The media of a path's own ray, once it has left the last boundary.
INLINE MediumSet media_of_ray(Heap heap, Segment segment, uint index, Ray ray)
{
    MediumSet set = load_media(segment, index, PATH_RAY);
    leave_boundary(heap, segment, index, ray.direction, &set);
    store_boundary(segment, index, (Boundary){0});
    return set;
}

INLINE float distance_left(const MediumSet *set, Ray ray, Hit hit)
{
    return (hit.leaf ? hit.t : ray.t_max) - set->reached;
}

// Its `sides` are 0 if the hit is on none.
OUTLINE void find_boundary(Heap heap, const Ray *ray, const Hit *hit, Boundary *boundary)
{
    *boundary = (Boundary){.sides = hit->leaf ? HEAP_RECORD(heap, Surface, hit_face(heap, *hit).x)->sides : 0};
    if (!boundary->sides)
        return;
    SurfacePoint point;
    locate_hit(heap, *ray, *hit, &point);
    *boundary =
        (Boundary){point.face_normal, boundary->sides, hit->instance, dot3(ray->direction, point.face_normal) < 0};
}

// Moves the set on to the slice's end, and returns its hit.
INLINE Hit enter_slice(MediumSet *set, Slice slice, Ray ray, Hit beyond, float share)
{
    Hit hit = slice_hit(slice, ray, set->reached, share);
    bool is_last = slice.end >= distance_left(set, ray, beyond);
    set->reached = is_last ? (beyond.leaf ? beyond.t : ray.t_max) : set->reached + slice.end;
    set->slab = slice.slab;
    return hit;
}

#endif

#endif
