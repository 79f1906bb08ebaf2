// The media that a ray is in. Shading knows nothing of them: a ray that ends on a boundary notes it, and whichever ray
// comes next takes the media on the side that it leaves by.
#ifndef KERNELS_VOLUME_SETS_H
#define KERNELS_VOLUME_SETS_H

#include "shared/volumes.h"
#include "trace/ray.h"

#ifdef FEATURE_VOLUMES

typedef struct {
    ushort media[MEDIA_AT_ONCE]; // positions in the scene's table from 1, with the unused ones last
    float reached;               // how far along the ray they have been crossed
    float slab;                  // the length along it of the last micro-volume's whole slab; see NEW_RAY
    Address instances[MEDIA_AT_ONCE];
} MediumSet;

// A surface with MediumSides, on which a ray has ended.
typedef struct {
    float3 normal; // toward the outside
    Address sides, instance;
    bool came_from_outside;
} Boundary;

INLINE global const Medium *medium_at(Heap heap, uint position)
{
    return HEAP_RECORD(heap, Medium, *HEAP_ELEMENT(heap, Address, scene_header(heap)->media, position - 1));
}

// `ray_field` is that of the ray.
INLINE MediumSet load_media(Segment segment, uint path, uint ray_field)
{
    uint4 first = *path_words(segment, path, media_field(ray_field)),
          second = *path_words(segment, path, media_field(ray_field) + 1);
    return (MediumSet){{first.x & 0xffff, first.x >> 16, first.y & 0xffff, first.y >> 16},
                       as_float(first.z),
                       as_float(first.w),
                       {second.x, second.y, second.z, second.w}};
}

INLINE void store_media(Segment segment, uint path, uint ray_field, const MediumSet *set)
{
    const ushort *media = set->media;
    *path_words(segment, path, media_field(ray_field)) =
        (uint4)(media[0] | (uint)media[1] << 16, media[2] | (uint)media[3] << 16, as_uint(set->reached),
                as_uint(set->slab));
    *path_words(segment, path, media_field(ray_field) + 1) =
        (uint4)(set->instances[0], set->instances[1], set->instances[2], set->instances[3]);
}

INLINE Boundary load_boundary(Segment segment, uint path)
{
    uint4 words = *path_words(segment, path, PATH_BOUNDARY + 1);
    return (Boundary){path_field(segment, path, PATH_BOUNDARY)->xyz, words.x, words.y, words.z};
}

INLINE void store_boundary(Segment segment, uint path, Boundary boundary)
{
    *path_field(segment, path, PATH_BOUNDARY) = (float4)(boundary.normal, 0);
    *path_words(segment, path, PATH_BOUNDARY + 1) =
        (uint4)(boundary.sides, boundary.instance, (uint)boundary.came_from_outside, 0U);
}

// Where the set has the scene's medium that this record is of, preferably in this instance. Else MEDIA_AT_ONCE.
INLINE uint find_in_set(Heap heap, const MediumSet *set, uint position, Address instance)
{
    uint found = MEDIA_AT_ONCE;
    for (uint k = 0; position && k < MEDIA_AT_ONCE && set->media[k]; ++k)
        if (medium_at(heap, set->media[k])->face == medium_at(heap, position)->face &&
            (found == MEDIA_AT_ONCE || set->instances[k] == instance))
            found = k;
    return found;
}

// Each container counts, so that a ray stays in a medium until it has left all of them.
OUTLINE void take_side(Heap heap, MediumSet *set, const Boundary *boundary, const float3 *direction)
{
    MediumSides sides = *HEAP_RECORD(heap, MediumSides, boundary->sides);
    bool goes_out = dot3(*direction, boundary->normal) > 0, crosses = goes_out != boundary->came_from_outside;
    uint gained = goes_out ? sides.outside : sides.inside, lost = goes_out ? sides.inside : sides.outside;
    uint gone = crosses ? find_in_set(heap, set, lost, boundary->instance) : MEDIA_AT_ONCE;
    for (uint k = gone; k < MEDIA_AT_ONCE; ++k) {
        set->media[k] = k + 1 < MEDIA_AT_ONCE ? set->media[k + 1] : 0;
        set->instances[k] = k + 1 < MEDIA_AT_ONCE ? set->instances[k + 1] : 0;
    }
    if (!gained || ((goes_out || !crosses) && find_in_set(heap, set, gained, 0) < MEDIA_AT_ONCE))
        return;
    uint end = 0;
    while (end + 1 < MEDIA_AT_ONCE && set->media[end])
        ++end;
    set->media[end] = gained;
    set->instances[end] = !goes_out || sides.outside_is_carried ? boundary->instance : 0;
}

// Takes the side of the path's last boundary that this direction leads to.
INLINE void leave_boundary(Heap heap, Segment segment, uint path, float3 direction, MediumSet *set)
{
    Boundary boundary = load_boundary(segment, path);
    if (boundary.sides)
        take_side(heap, set, &boundary, &direction);
}

#endif

// For a path that has just been given its first ray.
INLINE void start_in_cameras_medium(Heap heap, Segment segment, uint path)
{
#ifdef FEATURE_VOLUMES
    MediumSet set = {{scene_header(heap)->camera_medium}, 0, 0, {0}};
    store_media(segment, path, PATH_RAY, &set);
    store_boundary(segment, path, (Boundary){0});
#endif
    (void)heap, (void)segment, (void)path;
}

#endif
