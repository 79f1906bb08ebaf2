// Subsurface scattering: a path's random walk through a body, a ray a step. A body is all the shapes of one material.
// A walk ends at its door: the last of the body's surfaces that it went through, which at first is where it came in.
// A function here that returns a number returns the path's next queue.
#ifndef KERNELS_ENGINES_BODY_WALK_H
#define KERNELS_ENGINES_BODY_WALK_H

#include "engines/tracer.h"
#include "shade/body.h"

#ifdef FEATURE_SUBSURFACE

enum {
    // Later steps grow, so that a dense body cannot keep a path for long. Each doubling frees about half of them.
    TRUE_STEPS = 64,
    DOUBLING_STEPS = 32,
    MAX_WALK_STEPS = 768,
    // A walk sends no shadow rays, and keeps its state in their four fields.
    PATH_WALK = PATH_SHADOW_LIGHT,
    FIRST_WALK_TURN = 1 << 28, // sets its random numbers apart from those of bounces
};

// The least mean free path, in rounding errors of the point of entry.
#define LEAST_PATH 256.0F

enum {
    WALK_FROM_BEHIND = 1, // it came in through a back face, so front faces lead out
    WALK_HAS_CROSSED = 2, // its door is no longer where it came in
    WALK_IS_PROBING = 4,  // its ray runs on past the collision, to learn whether any of the body lies ahead
};

// The path's last normal is the door's, on the side that the walk would leave by.
typedef struct {
    float3 extinction, absorbed; // the second is a share of each collision
    float distance;              // along the ray to the next collision
    uint steps, flags;
    int nesting; // how many of the body's shapes it is inside
    float3 door;
    Hit door_hit;
} Walk;

INLINE Walk load_walk(Segment segment, uint index)
{
    float4 first = *path_field(segment, index, PATH_WALK);
    uint4 second = *path_words(segment, index, PATH_WALK + 1), third = *path_words(segment, index, PATH_WALK + 2),
          fourth = *path_words(segment, index, PATH_WALK + 3);
    return (Walk){.extinction = first.xyz,
                  .distance = first.w,
                  .absorbed = as_float3(second.xyz),
                  .steps = second.w,
                  .door = as_float3(third.xyz),
                  .nesting = as_int(third.w),
                  .door_hit = {0, fourth.x, fourth.y, fourth.z},
                  .flags = fourth.w};
}

INLINE void store_walk(Segment segment, uint index, const Walk *walk)
{
    *path_field(segment, index, PATH_WALK) = (float4)(walk->extinction, walk->distance);
    *path_words(segment, index, PATH_WALK + 1) = (uint4)(as_uint3(walk->absorbed), walk->steps);
    *path_words(segment, index, PATH_WALK + 2) = (uint4)(as_uint3(walk->door), as_uint(walk->nesting));
    *path_words(segment, index, PATH_WALK + 3) =
        (uint4)(walk->door_hit.leaf, walk->door_hit.lane, walk->door_hit.instance, walk->flags);
}

// Each colour's density for a flight of this length, over the density of the blend of colours that drew it.
// The sum of the throughput's colours does not change, so none of them can grow without bound.
INLINE float3 flight_weight(const Walk *walk, float3 throughput, float length, bool collides)
{
    float3 density = transmittance(walk->extinction * length);
    density *= collides ? walk->extinction : 1;
    float blend = average(throughput * density) / average(throughput);
    return blend > 0 ? density / blend : 0;
}

// Light fades over the same distance in a thinner medium that absorbs more, in proportion to the square.
INLINE void lengthen_steps(Walk *walk)
{
    float growth = power_of_two(1.0F / DOUBLING_STEPS);
    walk->extinction /= growth;
    walk->absorbed = min3(walk->absorbed * square(growth), max3(walk->absorbed, (float3)(0.5F)));
}

// Sends the next ray: diffusely about `normal`, or in any direction if that is zero.
INLINE uint fly(Tracer tracer, uint index, Path *path, Walk *walk, float4 origin_and_time, float3 normal, Hit start)
{
    float8 u = random8(tracer.heap, path->sequence, STREAM_BOUNCE, FIRST_WALK_TURN + (walk->steps << 16) + path->depth);
    float chance = survival_chance(path);
    if (!(u.s4 < chance))
        return last_queue(path);
    path->throughput /= chance;
    if (++walk->steps > TRUE_STEPS)
        lengthen_steps(walk);

    float3 colour = path->throughput, extinction = walk->extinction;
    float pick = u.s3 * (colour.x + colour.y + colour.z);
    float rate = pick < colour.x ? extinction.x : pick < colour.x + colour.y ? extinction.y : extinction.z;
    walk->distance = -M_LN2_F * binary_log(1 - u.s2) / rate;
    float3 direction =
        length_squared(normal) > 0 ? from_basis(basis_around(normal), sample_cosine(u.s01)) : sample_cap(u.s01, 2);

    // Beyond the plane that it came in by, it may have slipped round the edge of an open mesh.
    float3 origin = origin_and_time.xyz;
    float height =
        dot3(origin - walk->door, path->last_normal) + max1(walk->distance * dot3(direction, path->last_normal), 0.0F);
    bool probes = height > 0 || walk->flags & WALK_HAS_CROSSED;
    walk->flags = (walk->flags & ~WALK_IS_PROBING) | (probes ? WALK_IS_PROBING : 0);
    Ray ray = {origin, direction, probes ? FAR_AWAY : walk->distance, origin_and_time.w, RAY_ALL};
    store_ray(tracer.segment, index, PATH_RAY, ray, start);
    return QUEUE_RAY;
}

// `outward` is the face normal on the side that the path comes from.
OUTLINE uint enter_body(const Tracer *tracer, uint index, Path *path, const Body *body, const SurfacePoint *point,
                        const float3 *outward)
{
    Ray ray = load_ray(tracer->segment, index, PATH_RAY);
    Hit hit = load_hit(tracer->segment, index, PATH_RAY);
    float3 loss = loss_of_colour(body->colour);
    float densest = 1 / max1(LEAST_PATH * point->error, 1e-12F);
    Walk walk = {.extinction = min3(max3(body->extinction, (float3)(1e-12F)), (float3)(densest)),
                 .absorbed = loss * loss,
                 .flags = dot3(*outward, point->face_normal) < 0 ? WALK_FROM_BEHIND : 0,
                 .nesting = 1,
                 .door = point->position,
                 .door_hit = departure(hit)};
    path->walk = WALK_INSIDE;
    path->light_group = 0;
    path->pdf = body->boundary;
    path->last_normal = *outward;
    path->cone_width = cone_width(path, hit);
    uint queue = fly(*tracer, index, path, &walk, (float4)(departure_point(point, -*outward), ray.time), -*outward,
                     departure(hit));
    store_walk(tracer->segment, index, &walk);
    return queue;
}

// Makes the door the path's hit, on a ray that leaves through it.
INLINE uint leave_body(Tracer tracer, uint index, Path *path, const Walk *walk, Ray ray)
{
    float rise = dot3(ray.direction, path->last_normal), depth = dot3(walk->door - ray.origin, path->last_normal);
    float length = rise > 0 ? clamp1(depth / rise, 0, walk->distance) : 0;
    path->throughput *= flight_weight(walk, path->throughput, length, false);
    path->walk = WALK_LEAVING;
    store_ray(tracer.segment, index, PATH_RAY, (Ray){walk->door, path->last_normal, FAR_AWAY, ray.time, RAY_ALL},
              walk->door_hit);
    return QUEUE_SURFACE;
}

// Surfaces closer than this along a ray count as touching.
INLINE float touching_distance(Ray ray, Hit hit) { return 8 * POSITION_ERROR * (largest(abs3(ray.origin)) + hit.t); }

// The ray goes on: if it is outside now, just far enough to find a shape that touches this one.
INLINE uint cross_body_surface(Tracer tracer, uint index, Path *path, Walk *walk, Ray ray, Hit hit,
                               const SurfacePoint *point)
{
    float cosine = dot3(point->face_normal, ray.direction);
    walk->nesting += (cosine < 0) == !(walk->flags & WALK_FROM_BEHIND) ? 1 : -1;
    walk->flags |= WALK_HAS_CROSSED | WALK_IS_PROBING;
    walk->door = point->position;
    walk->door_hit = hit;
    path->last_normal = times_sign3(point->face_normal, cosine);
    ray.t_max = walk->nesting > 0 ? FAR_AWAY : hit.t + touching_distance(ray, hit) / max1(abs1(cosine), 0.1F);
    store_ray(tracer.segment, index, PATH_RAY, ray, hit);
    return QUEUE_RAY;
}

// Whether a walk takes no notice of another material's surface.
INLINE bool lets_walks_by(Heap heap, Hit hit, global const Surface *surface)
{
    uint kind = material_at(heap, surface->material)->kind;
    return surface->flags & SURFACE_SEE_THROUGH || kind == MATERIAL_DIELECTRIC || kind == MATERIAL_THIN_DIELECTRIC ||
           (!hit_triangle(hit) && BVH_RECORD(heap, AnalyticShape, hit.leaf)->kind == SHAPE_STRANDS);
}

// Acts on what the walk's ray has found.
INLINE uint follow_walk(Tracer tracer, uint index, Path *path, Walk *walk)
{
    Heap heap = tracer.heap;
    Ray ray = load_ray(tracer.segment, index, PATH_RAY);
    Hit hit = load_hit(tracer.segment, index, PATH_RAY), start = {0};
    if ((!hit.leaf && walk->flags & WALK_IS_PROBING) || walk->steps >= MAX_WALK_STEPS)
        return leave_body(tracer, index, path, walk, ray);
    bool collides = !hit.leaf || (hit.t > walk->distance && walk->nesting > 0);
    float3 origin = ray.origin + ray.direction * walk->distance, normal = 0, kept = 1 - walk->absorbed;
    if (hit.leaf) {
        global const Surface *surface = HEAP_RECORD(heap, Surface, hit_face(heap, hit).x);
        bool is_own = surface->material == HEAP_RECORD(heap, Surface, hit_face(heap, walk->door_hit).x)->material;
        if (!is_own && (collides || lets_walks_by(heap, hit, surface)))
            return QUEUE_RAY;
        if (!collides) {
            SurfacePoint point;
            locate_hit(heap, ray, hit, &point);
            if (is_own)
                return cross_body_surface(tracer, index, path, walk, ray, hit, &point);
            // Another object gives back what more of the body would have, so it neither shows nor lets light by.
            normal = times_sign3(point.face_normal, -dot3(point.face_normal, ray.direction));
            origin = point.position + normal * (point.error + 2 * touching_distance(ray, hit));
            start = departure(hit);
            kept = colour_of_loss(root3(walk->absorbed));
            walk->nesting = max(walk->nesting, 1);
        }
    }
    path->throughput *= kept * flight_weight(walk, path->throughput, collides ? walk->distance : hit.t, collides);
    return fly(tracer, index, path, walk, (float4)(origin, ray.time), normal, start);
}

INLINE bool is_walking(Segment segment, uint index)
{
    return (path_words(segment, index, PATH_PROGRESS)->w >> WALK_SHIFT & WALK_BITS) == WALK_INSIDE;
}

// Takes one step for a path that is inside a body, and sends it on.
OUTLINE void step_walk(const Tracer *tracer, uint index)
{
    Segment segment = tracer->segment;
    Path path = load_path(segment, index);
    Walk walk = load_walk(segment, index);
    uint queue = follow_walk(*tracer, index, &path, &walk);
    store_walk(segment, index, &walk);
    store_path(segment, index, &path);
#ifdef FEATURE_PAGING
    // The door's grid may have left the cache since the walk went through it.
    global const Grid *grid = BVH_RECORD(tracer->heap, Grid, walk.door_hit.leaf);
    if (queue == QUEUE_SURFACE && hit_grid(tracer->heap, walk.door_hit) && !grid_data(tracer->heap, grid)) {
        segment.state->wishes[index] = grid_wish(grid, queue);
        return;
    }
#endif
    route_path(segment, index, queue);
}

#endif

// Returns whether the path was inside a body, and so has been dealt with.
INLINE bool take_step(Tracer tracer, uint index)
{
#ifdef FEATURE_SUBSURFACE
    if (is_walking(tracer.segment, index)) {
        Tracer copy = tracer; // so that other paths keep theirs in registers
        step_walk(&copy, index);
        return true;
    }
#endif
    (void)tracer, (void)index;
    return false;
}

#endif
