// With a geometry cache: a ray that comes to a grid which is not in memory waits for it, and goes on from there.
#ifndef KERNELS_TRACE_ABSENCE_H
#define KERNELS_TRACE_ABSENCE_H

#include "trace/micropolygon.h"
#include "trace/query.h"

#ifdef FEATURE_PAGING

// Short of where a box is entered by more than any rounding.
#define SHORT_OF (1 - 0x1p-18F)

INLINE bool gives_light(Heap heap, Address surface)
{
    return HEAP_RECORD(heap, Surface, surface)->flags & (SURFACE_EMITS | SURFACE_SHADER_EMITS);
}

// `near` is where the ray enters each of the `blocks` that it meets. A ray that only asks whether it reaches a light
// looks further, since whatever else is in its way spares it the wait.
INLINE void note_absent_grid(Heap heap, Query *query, uint link, float16 near, uint blocks, bool is_shadow)
{
    global const Grid *grid = BVH_RECORD(heap, Grid, link);
    float3 lower = vload3(0, grid->lower), upper = lower + 255 * vload3(0, grid->step);
    float3 entries = min3(fma(lower, query->aim.inverse.xyz, -query->aim.scaled_origin.xyz),
                          fma(upper, query->aim.inverse.xyz, -query->aim.scaled_origin.xyz));
    float t = query->hit.t;
    for (; blocks; blocks &= blocks - 1)
        t = min1(t, ((const float *)&near)[lowest_bit(blocks)]);
    t = max1(max1(t, min1(largest(entries), query->hit.t)) * SHORT_OF, query->start.t);
    query->absent_leaf = t < query->absent_t ? link : query->absent_leaf;
    query->absent_t = min1(t, query->absent_t);
    if (!is_shadow && (!(query->kind & RAY_SEEKS_LIGHT) || gives_light(heap, grid->surface)))
        query->hit = (Hit){t, link, 0, query->instance};
}

INLINE bool must_wait(Heap heap, const Query *query, bool is_shadow)
{
    Hit hit = query->hit;
    if (query->absent_t > hit.t)
        return false;
    if (!is_shadow && !(query->kind & RAY_SEEKS_LIGHT))
        return true;
    if (!hit.leaf)
        return is_shadow || scene_header(heap)->far_light_count;
    return hit_is_see_through(heap, hit) || (!is_shadow && gives_light(heap, hit_face(heap, hit).x));
}

INLINE void store_outcome(Heap heap, Segment segment, uint path, uint field, const Query *query, bool is_shadow)
{
    Hit start = query->start;
    // Other shapes know a ray that leaves them by its start at 0.
    bool can_advance = start.t > 0 || !start.leaf || hit_triangle(start) || hit_grid(heap, start);
    start.t = can_advance ? max1(query->absent_t * SHORT_OF, start.t) : 0;
    bool waits = must_wait(heap, query, is_shadow);
    if (waits)
        segment.state->wishes[path] =
            grid_wish(BVH_RECORD(heap, Grid, query->absent_leaf), is_shadow ? QUEUE_SHADOW : QUEUE_RAY);
    store_hit(segment, path, field, waits ? start : query->hit, query->kind);
}

INLINE bool waits_for_grid(Segment segment, uint path) { return segment.state->wishes[path]; }

#else

INLINE void store_outcome(Heap heap, Segment segment, uint path, uint field, const Query *query, bool is_shadow)
{
    (void)heap, (void)is_shadow;
    store_hit(segment, path, field, query->hit, query->kind);
}

INLINE bool waits_for_grid(Segment segment, uint path)
{
    (void)segment, (void)path;
    return false;
}

#endif

#endif
