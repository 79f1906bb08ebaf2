// The stages after `trace` and `trace_shadows` in a scene with media. A collision, or a micro-volume, replaces the hit.
#include "engines/travel.h"

#ifdef FEATURE_VOLUMES

enum { FIRST_MEDIUM_TURN = 1 << 24 }; // sets their random numbers apart from those of mixes

INLINE Flight begin_flight(const Path *path, const MediumSet *set, Ray ray, float3 throughput, bool is_shadow)
{
    uint turn = FIRST_MEDIUM_TURN + (path->crossings << 12) + 2 * path->depth + is_shadow;
    // A ray that was cut short comes back with the same turn.
    uint random = hash32(stream_key(path->sequence, STREAM_MIX, turn) ^ path->sequence.reversed_index) +
                  hash32(as_uint(set->reached) + hash32(as_uint(ray.direction.x)));
    return (Flight){.throughput = throughput,
                    .random = random,
                    .first_random =
                        is_shadow || set->slab == CUT_SHORT ? -1 : random1(path->sequence, STREAM_MIX, turn)};
}

// Returns the ray's new hit, which has no leaf but a distance if the flight was cut short.
INLINE Hit cross_media(Heap heap, MediumSet *set, Ray ray, Hit hit, bool marches_all, Flight *flight)
{
    Crossing marched, tracked;
    open_crossing(heap, set, ray, marches_all, &marched, &tracked);
    float end = distance_left(set, ray, hit);
    Slice slice = marched.count ? next_slice(heap, &marched, set->reached, 0, end) : (Slice){0};
    float reach = slice.passage ? slice.end : end;
    if (tracked.count)
        track(heap, &tracked, reach, flight);
    set->slab = 0;
    if (flight->scatterer)
        return (Hit){set->reached + flight->distance, flight->scatterer->address + BVH_ANALYTIC, 0,
                     flight->scatterer->instance};
    if (tracked.count && flight->distance < reach) {
        set->slab = CUT_SHORT;
        return (Hit){set->reached += flight->distance, 0, 0, 0};
    }
    if (slice.passage)
        return enter_slice(set, slice, ray, hit, marches_all ? 0.5F : 0.01F + 0.98F * next_random(&flight->random));
    set->reached = hit.t;
    return hit;
}

// These two return the path's next queue.
INLINE uint travel_on(Tracer tracer, uint index, Path *path, bool marches_all)
{
    Heap heap = tracer.heap;
    Segment segment = tracer.segment;
    Ray ray = load_ray(segment, index, PATH_RAY);
    Hit hit = load_hit(segment, index, PATH_RAY);
    if (walk_stage(path) == WALK_INSIDE) {
        store_boundary(segment, index, (Boundary){0}); // it will come out on the side that it went in by
        return hit.leaf ? QUEUE_SURFACE : QUEUE_MISS;
    }
    MediumSet set = media_of_ray(heap, segment, index, ray);
    if (set.media[0] && !(path->flags & PATH_ONLY_DISTANCE)) {
        Flight flight = begin_flight(path, &set, ray, path->throughput, false);
        flight.takes_light = !(path->flags & PATH_NO_EMISSION);
        flight.scatters = !(path->flags & PATH_ONLY_EMISSION) && (!has_no_bounce_left(tracer.frame, path) ||
                                                                  (shading_header(heap)->is_classic && path->depth));
        hit = cross_media(heap, &set, ray, hit, marches_all, &flight);
        if (largest(flight.light) > 0) {
            path->throughput = 1;
            add_light(tracer, path, flight.light, WAY_EMISSION, 0);
        }
        path->throughput = flight.throughput;
        store_hit(segment, index, PATH_RAY, hit, ray.kind);
    } else {
        set.reached = hit.t;
        set.slab = 0;
    }
    store_media(segment, index, PATH_RAY, &set);
    if (!(largest(abs3(path->throughput)) > 0))
        return last_queue(path);
    if (set.slab == CUT_SHORT)
        return QUEUE_RAY;
    Boundary boundary;
    find_boundary(heap, &ray, &hit, &boundary);
    store_boundary(segment, index, boundary);
    if (!hit_container(heap, hit))
        return hit.leaf ? QUEUE_SURFACE : QUEUE_MISS;
    ++path->crossings;
    return QUEUE_RAY;
}

INLINE uint travel_to_light(Tracer tracer, uint index, ShadowErrand *errand)
{
    Heap heap = tracer.heap;
    Segment segment = tracer.segment;
    Ray ray = load_ray(segment, index, PATH_SHADOW_RAY);
    Hit hit = load_hit(segment, index, PATH_SHADOW_RAY);
    if (hit.leaf && !hit_is_see_through(heap, hit)) {
        errand->light = 0;
        return QUEUE_FREE;
    }
    MediumSet set = load_media(segment, index, PATH_SHADOW_RAY);
    if (set.slab == NEW_RAY) {
        float reached = set.reached;
        set = load_media(segment, index, PATH_RAY);
        leave_boundary(heap, segment, index, ray.direction, &set);
        set.reached = reached;
    }
    set.slab = 0;
    if (set.media[0]) {
        Path path = load_path(segment, index);
        Flight flight = begin_flight(&path, &set, ray, 1, true);
        hit = cross_media(heap, &set, ray, hit, false, &flight);
        errand->light *= flight.throughput;
        store_hit(segment, index, PATH_SHADOW_RAY, hit, ray.kind);
    } else {
        set.reached = hit.t;
    }
    if (!(largest(abs3(errand->light)) > 0) || (!hit.leaf && set.slab != CUT_SHORT))
        return QUEUE_FREE;
    Boundary boundary;
    find_boundary(heap, &ray, &hit, &boundary);
    float3 direction = ray.direction;
    if (boundary.sides)
        take_side(heap, &set, &boundary, &direction);
    store_media(segment, index, PATH_SHADOW_RAY, &set);
    return !hit.leaf || hit_container(heap, hit) ? QUEUE_SHADOW : QUEUE_SHADOW_LAYER;
}

// QUEUE_TRAVEL to QUEUE_SURFACE, QUEUE_MISS, QUEUE_RAY or a path's end. A bucket's samples march through all media,
// and have no state besides their rays.
STAGE travel(TRACER_PARAMETERS, uint is_for_samples, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 1 << QUEUE_TRAVEL);
    Tracer tracer = {heap, segment, frame, slots, stacks, constants};
    GROUP_FOR (k, segment.state->counts[QUEUE_TRAVEL]) {
        uint index = segment.state->queues[QUEUE_TRAVEL][k];
        prefetch_ahead(segment, QUEUE_TRAVEL, k, segment.state->counts[QUEUE_TRAVEL]);
        Hit hit = load_hit(segment, index, PATH_RAY);
        if (HAS_PAGING && hit_grid(heap, hit) && !grid_data(heap, BVH_RECORD(heap, Grid, hit.leaf))) {
            segment.state->wishes[index] = grid_wish(BVH_RECORD(heap, Grid, hit.leaf), QUEUE_TRAVEL);
            continue;
        }
        Path path = is_for_samples ? (Path){.throughput = 1} : load_path(segment, index);
        uint queue = travel_on(tracer, index, &path, is_for_samples);
        store_path(segment, index, &path);
        route_path(segment, index, queue);
    }
    close_segment(segment);
}

// QUEUE_SHADOW_TRAVEL to QUEUE_SHADOW, QUEUE_SHADOW_LAYER, or to where the path was going, with the light that arrives.
STAGE travel_shadows(TRACER_PARAMETERS, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 1 << QUEUE_SHADOW_TRAVEL);
    Tracer tracer = {heap, segment, frame, slots, stacks, constants};
    GROUP_FOR (k, segment.state->counts[QUEUE_SHADOW_TRAVEL]) {
        uint index = segment.state->queues[QUEUE_SHADOW_TRAVEL][k];
        ShadowErrand errand = load_errand(segment, index);
        uint queue = travel_to_light(tracer, index, &errand);
        if (queue == QUEUE_FREE) {
            finish_errand(segment, frame, slots, index, errand, errand.light);
            continue;
        }
        store_errand(segment, index, errand);
        enqueue(segment, queue, index);
    }
    close_segment(segment);
}

#endif
