// A ray in the spaces of its media, and the cells of their majorants that it runs through.
#ifndef KERNELS_VOLUME_CROSSING_H
#define KERNELS_VOLUME_CROSSING_H

#include "trace/pose.h"
#include "volume/medium.h"
#include "volume/sets.h"

#ifdef FEATURE_VOLUMES

// Distances count from where the crossing starts, which keeps their digits.
typedef struct {
    global const Medium *medium;
    Address address, instance;
    float3 origin, direction; // in its own space
    float speed;              // the part's length for a unit of distance
    float3 cell_origin, cell_direction, cell_inverse;
    float2 span; // within the cells
} Passage;

typedef struct {
    Passage passages[MEDIA_AT_ONCE];
    uint count;
    float time;
} Crossing;

INLINE Passage open_passage(Heap heap, uint position, Address instance, Ray ray)
{
    global const Medium *medium = medium_at(heap, position);
    float3 origin = into_instance(heap, instance, ray.time, AS_POINT, ray.origin),
           direction = into_instance(heap, instance, ray.time, AS_VECTOR, ray.direction);
    Passage passage = {.medium = medium,
                       .address = *HEAP_ELEMENT(heap, Address, scene_header(heap)->media, position - 1),
                       .instance = instance,
                       .origin = transform_point(&medium->to_own, origin),
                       .direction = transform_vector(&medium->to_own, direction),
                       .speed = length3(direction)};
    passage.cell_origin = transform_point(&medium->to_cells, passage.origin);
    direction = transform_vector(&medium->to_cells, passage.direction);
    passage.cell_direction = direction = abs3(direction) < 1e-20F ? 1e-20F : direction;
    passage.cell_inverse = 1 / direction;
    float3 low = -passage.cell_origin * passage.cell_inverse;
    float3 high = low + convert_float3((*(global const int4 *)medium->cell_counts).xyz) * passage.cell_inverse;
    passage.span = (float2)(largest(min3(low, high)), -largest(-max3(low, high)));
    return passage;
}

// Sorts the set's media into those that are `marched`, a slab at a time, and the others.
INLINE void open_crossing(Heap heap, const MediumSet *set, Ray ray, bool marches_all, Crossing *marched,
                          Crossing *tracked)
{
    marched->count = tracked->count = 0;
    marched->time = tracked->time = ray.time;
    ray.origin += ray.direction * set->reached;
    for (uint k = 0; k < MEDIA_AT_ONCE && set->media[k]; ++k) {
        bool is_repeated = false;
        for (uint other = 0; other < k; ++other)
            is_repeated |= set->media[other] == set->media[k] && set->instances[other] == set->instances[k];
        Crossing *crossing = marches_all || medium_at(heap, set->media[k])->see_through ? marched : tracked;
        if (!is_repeated)
            crossing->passages[crossing->count++] = open_passage(heap, set->media[k], set->instances[k], ray);
    }
}

// For a medium that has majorants: the one at this distance, for a unit of it. `until` is lowered to where that ends.
INLINE float majorant_at(Heap heap, const Passage *passage, float distance, float *until)
{
    if (distance < passage->span.x)
        *until = min1(*until, passage->span.x < passage->span.y ? passage->span.x : FAR_AWAY);
    if (distance < passage->span.x || !(distance < passage->span.y))
        return 0;
    int3 counts = (*(global const int4 *)passage->medium->cell_counts).xyz;
    float3 is_rising = passage->cell_direction > 0 ? 1.0F : 0.0F;
    // On a border, the cell that lies ahead.
    float3 cell =
        round_down4((passage->cell_origin + passage->cell_direction * distance + (is_rising - 0.5F) * 1e-3F).xyzz).xyz;
    int3 place = min(max(convert_int3(cell), (int3)(0)), counts - 1);
    float entry =
        *HEAP_ELEMENT(heap, float, passage->medium->majorants, (place.z * counts.y + place.y) * counts.x + place.x);
    float3 exits = (cell + is_rising - passage->cell_origin) * passage->cell_inverse;
    if (entry < 0)
        exits -= entry * abs3(passage->cell_inverse);
    *until = min1(*until, max1(-largest(-exits), distance * (1 + 0x1p-20F) + 1e-30F));
    return passage->speed * max1(entry, 0.0F);
}

INLINE float3 place_along(Heap heap, const Passage *passage, float distance, float time)
{
    return place_in_grids(heap, passage->medium, passage->origin + passage->direction * distance, time);
}

// Where along its ray a micro-volume lies.
typedef struct {
    const Passage *passage; // 0 if there is none
    float start, end;       // as the crossing counts
    float slab;             // its length if nothing cuts it short
    float depth;            // that its medium is shaded for, as a distance: overlapping media take slabs in turn
} Slice;

// Slabs lie at whole multiples of their length from the ray's origin, which is `reached` before the crossing's start.
// Returns the first one from `from` on that may hold anything.
INLINE Slice next_slice(Heap heap, const Crossing *crossing, float reached, float from, float end)
{
    const Passage *present[MEDIA_AT_ONCE];
    uint count = 0;
    float distance = from, slab = FAR_AWAY;
    bool is_endless = false;
    while (distance < end && count == 0) { // ends because each turn leaves a cell
        float until = end;
        for (const Passage *passage = crossing->passages; passage < crossing->passages + crossing->count; ++passage) {
            if (passage->medium->majorants && !(majorant_at(heap, passage, distance, &until) > 0))
                continue;
            present[count++] = passage;
            is_endless |= !passage->medium->majorants && end > 0.5F * FAR_AWAY;
            // Rounded, so that neighbouring rays agree.
            slab = min1(slab, passage->medium->step / as_float((as_uint(passage->speed) + 0x8000U) & 0xffff0000U));
        }
        distance = count ? distance : until;
    }
    // On a ray that meets nothing more, slabs grow with the distance, and stop at last.
    float growth = (reached + distance) / (64 * slab);
    if (count == 0 || (is_endless && growth > 256))
        return (Slice){0};
    slab *= is_endless ? power_of_two_above(max1(growth, 1.0F)) : power_of_two_above(max1(growth * 0x1p-12F, 1.0F));
    float number = round_down((reached + distance) / slab + 0x1p-6F);
    float start = max1(number * slab - reached, from);
    end = min1((number + 1) * slab - reached, end);
    return (Slice){present[(uint)(int)number % count], start, end, slab, (end - start) * (float)count};
}

// The hit that stands for a slice, at this share of the way through it.
INLINE Hit slice_hit(Slice slice, Ray ray, float reached, float share)
{
    return (Hit){reached + lerp1(slice.start, slice.end, share), slice.passage->address + BVH_ANALYTIC,
                 lane_of_depth(slice.depth * length3(ray.direction)), slice.passage->instance};
}

#endif

#endif
