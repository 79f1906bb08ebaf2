// What the path tracer does where a ray ends: on a surface, or outside the scene.
#ifndef KERNELS_ENGINES_PATH_TRACER_H
#define KERNELS_ENGINES_PATH_TRACER_H

#include "engines/path.h"
#include "lights/lights.h"
#include "shade/material.h"
#include "shade/shading_frame.h"

// Textures are filtered over this share of a pixel's footprint. The pixel's samples do the rest.
#define TEXTURE_SHARPNESS 0.25F

typedef struct {
    Heap heap;
    Segment segment;
    global const Frame *frame;
    global float4 *slots;
} Tracer;

// A path at a surface. The steps of scattering fill it in, one after the other.
typedef struct {
    uint index; // of the path in its segment
    Path path;
    Ray ray;
    Hit hit;
    SurfacePoint point;

    Basis frame;
    float3 wo;          // in that frame
    float3 lit_side;    // the shading normal, or zero if light from behind counts too
    float3 viewer_side; // the face normal, turned to the viewer
    Bsdf bsdf;

    float8 random; // four numbers for the bounce, and three for the light
    LightPick pick;
    LightSample sample;
    float3 light; // what its shadow ray would bring
} Vertex;

INLINE global float4 *path_slot(Tracer tracer, const Path *path)
{
    return tracer.slots + slot_start(tracer.frame, path->sample);
}

// Adds light that the path's ray found by itself. `light_pdf` is that of sampling the light to find it.
INLINE void add_found_light(Tracer tracer, const Path *path, float3 radiance, float light_pdf)
{
    float weight = path->pdf > 0 ? strategy_weight(path->pdf, light_pdf) : 1;
    path_slot(tracer, path)[slot_field(path->depth)] += (float4)(path->throughput * radiance * weight, 0);
}

INLINE void shade_miss(Tracer tracer, uint index)
{
    Path path = load_path(tracer.segment, index);
    if (path.depth == 0 && tracer.frame->film.is_transparent) {
        path_slot(tracer, &path)[SLOT_DIRECT].w = 0;
    } else {
        float3 direction = load_ray(tracer.segment, index, PATH_RAY).direction;
        for (uint k = 0; k < scene_header(tracer.heap)->far_light_count; ++k) {
            global const Light *light = scene_light(tracer.heap, k);
            float4 found = far_radiance(tracer.heap, light, direction);
            if (path.pdf == 0 || light_can_be_hit(light))
                add_found_light(tracer, &path, found.xyz, found.w * light->share);
        }
    }
    route_path(tracer.segment, index, QUEUE_FREE);
}

INLINE void add_emission(Tracer tracer, const Path *path, Ray ray, Hit hit, const SurfacePoint *point)
{
    Heap heap = tracer.heap;
    uint first = hit.instance ? HEAP_RECORD(heap, Instance, hit.instance)->first_light : 0;
    global const Light *light = scene_light(heap, first + point->surface->first_light + point->face);
    if (path->pdf > 0 && !light_can_be_hit(light))
        return;
    float3 radiance = emitted_radiance(heap, light, point, ray.direction);
    float light_pdf = 0;
    if (path->pdf > 0 && largest(radiance) > 0)
        light_pdf = light_chance(heap, light, ray.origin, path->last_normal) *
                    area_light_pdf(heap, light, ray.origin, ray.direction, hit.t);
    add_found_light(tracer, path, radiance, light_pdf);
}

INLINE void record_passes(Tracer tracer, const Path *path, Hit hit, const SurfacePoint *point)
{
    global const FilmLayout *film = &tracer.frame->film;
    for (uint k = 0; k < film->pass_count; ++k) {
        uint kind = film->passes[k].kind;
        float3 value =
            kind == PASS_POSITION ? point->position + tracer.frame->render_origin.xyz : (float3)(point->uv, 0);
        path_slot(tracer, path)[SLOT_PASSES + k] = (float4)(kind == PASS_DEPTH ? hit.t : value, 0);
    }
}

INLINE global const Material *surface_material(Heap heap, global const Surface *surface)
{
    return HEAP_RECORD(heap, Material, surface->material);
}

// Takes what the ray finds at the surface. Returns the queue that the path goes to without scattering
// here, or QUEUE_SURFACE if it does scatter.
INLINE uint arrive(Tracer tracer, Path *path, Ray ray, Hit hit, const SurfacePoint *point)
{
    uint flags = point->surface->flags;
    if (flags & SURFACE_SEE_THROUGH &&
        random1(path->sequence, STREAM_ALPHA, path->crossings++) >= surface_alpha(tracer.heap, point))
        return QUEUE_RAY;
    if (flags & SURFACE_EMITS)
        add_emission(tracer, path, ray, hit, point);
    if (path->depth == 0)
        record_passes(tracer, path, hit, point);
    return path->depth < tracer.frame->max_depth ? QUEUE_SURFACE : QUEUE_FREE;
}

INLINE global const Material *resolve_mix(Heap heap, const Path *path, global const Material *material,
                                          const TexturePoint *at)
{
    for (uint level = 0; level < MIX_MAX_DEPTH && material->kind == MATERIAL_MIX; ++level) {
        float u = random1(path->sequence, STREAM_MIX, path->depth * MIX_MAX_DEPTH + level);
        material = HEAP_RECORD(heap, Material,
                               material->mixed[u < evaluate_input(heap, material->inputs + INPUT_AMOUNT, at).x]);
    }
    return material;
}

// A shadow ray stopped here: dim its light, and send it on unless none is left.
INLINE void cross_shadow_layer(Tracer tracer, uint index, const SurfacePoint *point)
{
    ShadowErrand errand = load_errand(tracer.segment, index);
    errand.light *= 1 - surface_alpha(tracer.heap, point);
    store_errand(tracer.segment, index, errand);
    route_path(tracer.segment, index, largest(errand.light) > 0 ? QUEUE_SHADOW : errand.next_queue);
}

// Returns whether the path scatters here. If not, it has been sent on its way.
INLINE bool begin_vertex(Tracer tracer, Vertex *vertex, uint index, bool is_shadow)
{
    uint field = is_shadow ? PATH_SHADOW_RAY : PATH_RAY;
    vertex->index = index;

    vertex->ray = load_ray(tracer.segment, index, field);
    vertex->hit = load_hit(tracer.segment, index, field);
    locate_hit(tracer.heap, vertex->ray, vertex->hit, &vertex->point);
    if (is_shadow) {
        cross_shadow_layer(tracer, index, &vertex->point);
        return false;
    }
    Path *path = &vertex->path;
    *path = load_path(tracer.segment, index);
    uint next = path->light_group ? QUEUE_SURFACE : arrive(tracer, path, vertex->ray, vertex->hit, &vertex->point);
    if (next == QUEUE_SURFACE)
        return true;
    store_path(tracer.segment, index, path);
    route_path(tracer.segment, index, next);
    return false;
}

// NOLINTBEGIN(clang-analyzer-core.*): it cannot tell that each loop of scatter() covers the same vertices
INLINE void shade_vertex(Heap heap, Vertex *vertex)
{
    const SurfacePoint *point = &vertex->point;
    const Path *path = &vertex->path;
    float3 direction = vertex->ray.direction;
    TexturePoint at;
#ifdef FEATURE_TEXTURES
    if (point->surface->flags & SURFACE_NEEDS_UV)
        at =
            texture_point(point, direction, (path->cone_width + path->cone_spread * vertex->hit.t) * TEXTURE_SHARPNESS);
#endif
    global const Material *material = resolve_mix(heap, path, surface_material(heap, point->surface), &at);
    float side = times_sign(-1.0F, dot3(point->face_normal, direction));
    vertex->viewer_side = point->face_normal * side;
    vertex->frame = shading_frame(heap, material, point, &at, -direction, side);
    float3 wo = to_basis(vertex->frame, -direction);
    vertex->wo = max3(wo, (float3)(-1, -1, 1e-6F));
    make_bsdf((MaterialView){heap, material, &at, vertex->wo.z, side < 0}, &vertex->bsdf);
    vertex->lit_side = vertex->bsdf.transmits ? 0 : vertex->frame.z;
}

INLINE void draw_random(Heap heap, Vertex *vertex)
{
    const Path *path = &vertex->path;
    vertex->random = random8(heap, path->sequence, STREAM_BOUNCE, path->depth + path->light_group * 0x10001U);
}

INLINE void choose_light(Heap heap, Vertex *vertex)
{
    vertex->pick.chance = 0;
    if (vertex->bsdf.is_rough)
        vertex->pick =
            pick_light(heap, vertex->path.light_group, vertex->point.position, vertex->lit_side, vertex->random.s6);
}

INLINE void choose_light_point(Heap heap, Vertex *vertex)
{
    if (vertex->pick.chance > 0)
        vertex->sample = sample_light(heap, vertex->pick.light, vertex->point.position, vertex->random.s45);
}

// A shading normal can reflect light through the true surface, or transmit it to the viewer's own side.
INLINE bool leaks(const Vertex *vertex, float3 wi, float3 direction)
{
    return wi.z * dot3(direction, vertex->viewer_side) <= 0;
}

INLINE Hit departure(Hit hit) { return (Hit){0, hit.leaf, hit.lane, hit.instance}; }

// For a stack's random walk. `use` tells the walks at one vertex apart.
INLINE uint walk_seed(const Path *path, uint use)
{
    return hash32(stream_key(path->sequence, STREAM_STACK, path->depth + use * 0x10001U) ^
                  path->sequence.reversed_index);
}

// Weighs the light's sample, and stores its shadow ray.
INLINE void aim_at_light(Segment segment, Vertex *vertex)
{
    vertex->light = 0;
    if (!(vertex->pick.chance > 0))
        return;
    const LightSample *sample = &vertex->sample;
    float3 wi = to_basis(vertex->frame, sample->direction);
    Response response =
        evaluate_bsdf(&vertex->bsdf, vertex->wo, wi, walk_seed(&vertex->path, vertex->path.light_group + 1));
    float pdf = vertex->pick.chance * sample->pdf;
    float weight = light_can_be_hit(vertex->pick.light) ? strategy_weight(pdf, response.pdf) : 1;
    bool is_valid = (int)(pdf > 0) & (int)!leaks(vertex, wi, sample->direction);
    vertex->light = keep_if(vertex->path.throughput * response.value * sample->radiance * (weight / pdf), is_valid);

    Ray shadow = {departure_point(&vertex->point, sample->direction), sample->direction, FAR_AWAY, vertex->ray.time,
                  RAY_SHADOW};
    if (!light_is_far(vertex->pick.light)) {
        shadow.direction = sample->target - shadow.origin;
        shadow.t_max = 1 - 0x1p-16F;
    }
    store_ray(segment, vertex->index, PATH_SHADOW_RAY, shadow, departure(vertex->hit));
}

// The chance that a path goes on. Paths keep a third of the camera's weight: of the rules that were tried,
// this one reached equal error soonest.
INLINE float survival_chance(const Path *path)
{
    return min1(largest(path->throughput) * (3 * path->eta_squared), 1.0F);
}

// Samples the BSDF and stores the next ray. Returns the path's next queue.
INLINE uint bounce(Segment segment, Vertex *vertex)
{
    Path *path = &vertex->path;
    Bounce sample = sample_bsdf(&vertex->bsdf, vertex->wo, vertex->random.s012, walk_seed(path, 0));
    float3 direction = from_basis(vertex->frame, sample.wi);
    // Mirrored back to its proper side, a ray neither leaks light nor loses it.
    if (leaks(vertex, sample.wi, direction))
        direction -= vertex->viewer_side * (2 * dot3(direction, vertex->viewer_side));
    path->throughput *= sample.weight;
    path->eta_squared *= square(sample.eta);
    path->pdf = sample.pdf;
    path->last_normal = vertex->lit_side;
    path->cone_width += path->cone_spread * vertex->hit.t;
    path->cone_spread = max1(path->cone_spread, 0.1F * sample.roughness);
    path->light_group = 0;
    ++path->depth;
    float chance = survival_chance(path);
    // No branches: which paths end is as good as random.
    bool goes_on =
        (int)(sample.ray_kind != 0) & (int)(vertex->random.s3 < chance) & (int)(largest(path->throughput) > 0);
    path->throughput /= chance;
    Ray next = {departure_point(&vertex->point, direction), trim_unit(direction), FAR_AWAY, vertex->ray.time,
                sample.ray_kind};
    store_ray(segment, vertex->index, PATH_RAY, next, departure(vertex->hit));
    return goes_on * QUEUE_RAY + !goes_on * QUEUE_FREE;
}

// When all lights are sampled, a path comes back to its vertex for each one, and bounces after the last.
INLINE void leave_vertex(Tracer tracer, Vertex *vertex)
{
    Path *path = &vertex->path;
    ShadowErrand errand = {vertex->light, slot_field(path->depth + 1), QUEUE_SURFACE};
    if (++path->light_group >= scene_header(tracer.heap)->light_group_count || !vertex->bsdf.is_rough)
        errand.next_queue = bounce(tracer.segment, vertex);
    store_path(tracer.segment, vertex->index, path);
    store_errand(tracer.segment, vertex->index, errand);
    uint has_shadow = largest(errand.light) > 0;
    route_path(tracer.segment, vertex->index, errand.next_queue + has_shadow * (QUEUE_SHADOW - errand.next_queue));
}

// NOLINTEND(clang-analyzer-core.*)

// One loop a step: a CPU overlaps the short turns of each, where one long chain of roots and divisions
// would leave it waiting.
INLINE void scatter(Tracer tracer, Vertex *vertices, uint count)
{
    for (uint k = 0; k < count; ++k)
        draw_random(tracer.heap, vertices + k);
    for (uint k = 0; k < count; ++k)
        shade_vertex(tracer.heap, vertices + k);
    for (uint k = 0; k < count; ++k)
        choose_light(tracer.heap, vertices + k);
    for (uint k = 0; k < count; ++k)
        choose_light_point(tracer.heap, vertices + k);
    for (uint k = 0; k < count; ++k)
        aim_at_light(tracer.segment, vertices + k);
    for (uint k = 0; k < count; ++k)
        leave_vertex(tracer, vertices + k);
}

#endif
