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

// A surface, ready to scatter light.
typedef struct {
    SurfacePoint point;
    Basis frame;
    float3 wo;          // in that frame
    float3 lit_side;    // the shading normal, or zero if light from behind counts too
    float3 viewer_side; // the face normal, turned to the viewer
    uint walk_seed;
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
    if (flags & SURFACE_SEE_THROUGH && surface_material(tracer.heap, point->surface)->kind == MATERIAL_INTERFACE)
        return QUEUE_RAY;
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

INLINE void prepare_vertex(Heap heap, const Path *path, Ray ray, float cone_width, Vertex *vertex, Bsdf *bsdf)
{
    const SurfacePoint *point = &vertex->point;
    TexturePoint at;
#ifdef FEATURE_TEXTURES
    if (point->surface->flags & SURFACE_NEEDS_UV)
        at = texture_point(point, ray.direction, cone_width * TEXTURE_SHARPNESS);
#endif
    (void)cone_width;
    global const Material *material = resolve_mix(heap, path, surface_material(heap, point->surface), &at);
    float side = times_sign(-1.0F, dot3(point->face_normal, ray.direction));
    vertex->viewer_side = point->face_normal * side;
    vertex->frame = shading_frame(heap, material, point, &at, -ray.direction, side);
    vertex->wo = to_basis(vertex->frame, -ray.direction);
    vertex->wo.z = max1(vertex->wo.z, 1e-6F);
    make_bsdf((MaterialView){heap, material, &at, vertex->wo.z, side < 0}, bsdf);
    vertex->lit_side = bsdf->transmits ? 0 : vertex->frame.z;
    vertex->walk_seed = hash32(stream_key(path->sequence, STREAM_STACK, path->depth) ^ path->sequence.reversed_index);
}

// A shading normal can reflect light through the true surface, or transmit it to the viewer's own side.
INLINE bool leaks(const Vertex *vertex, float3 wi, float3 direction)
{
    return wi.z * dot3(direction, vertex->viewer_side) <= 0;
}

INLINE Hit departure(Hit hit) { return (Hit){0, hit.leaf, hit.lane, hit.instance}; }

// Samples one light. If it can give any, stores a shadow ray and returns the light that would arrive.
INLINE float3 aim_at_light(Tracer tracer, uint index, const Path *path, Ray ray, Hit hit, const Vertex *vertex,
                           const Bsdf *bsdf, float3 u)
{
    LightPick pick = pick_light(tracer.heap, path->light_group, vertex->point.position, vertex->lit_side, u.z);
    if (pick.chance == 0)
        return 0;
    LightSample sample = sample_light(tracer.heap, pick.light, vertex->point.position, u.xy);
    float3 wi = to_basis(vertex->frame, sample.direction);
    if (!(sample.pdf > 0 && largest(sample.radiance) > 0) || leaks(vertex, wi, sample.direction))
        return 0;
    Response response = evaluate_bsdf(bsdf, vertex->wo, wi, vertex->walk_seed + hash32(path->light_group + 1));
    float pdf = pick.chance * sample.pdf,
          weight = light_can_be_hit(pick.light) ? strategy_weight(pdf, response.pdf) : 1;

    Ray shadow = {departure_point(&vertex->point, sample.direction), sample.direction, FAR_AWAY, ray.time, RAY_SHADOW};
    if (!light_is_far(pick.light)) {
        shadow.direction = sample.target - shadow.origin;
        shadow.t_max = 1 - 0x1p-16F;
    }
    store_ray(tracer.segment, index, PATH_SHADOW_RAY, shadow, departure(hit));
    return path->throughput * response.value * sample.radiance * (weight / pdf);
}

// The chance that a path goes on.
INLINE float survival_chance(const Path *path)
{
    return path->depth < 3 ? 1 : min1(root(largest(path->throughput) * path->eta_squared), 1.0F);
}

// Samples the BSDF and stores the next ray. Returns the path's next queue.
INLINE uint bounce(Tracer tracer, uint index, Path *path, Ray ray, Hit hit, const Vertex *vertex, const Bsdf *bsdf,
                   float4 u)
{
    Bounce sample = sample_bsdf(bsdf, vertex->wo, u.xyz, vertex->walk_seed);
    float3 direction = from_basis(vertex->frame, sample.wi);
    if (!sample.ray_kind || leaks(vertex, sample.wi, direction))
        return QUEUE_FREE;
    path->throughput *= sample.weight;
    path->eta_squared *= square(sample.eta);
    path->pdf = sample.pdf;
    path->last_normal = vertex->lit_side;
    path->cone_width += path->cone_spread * hit.t;
    path->cone_spread = max1(path->cone_spread, 0.1F * sample.roughness);
    path->light_group = 0;
    ++path->depth;
    float chance = survival_chance(path);
    if (!(u.w < chance && largest(path->throughput) > 0))
        return QUEUE_FREE;
    path->throughput /= chance;
    Ray next = {departure_point(&vertex->point, direction), unit(direction), FAR_AWAY, ray.time, sample.ray_kind};
    store_ray(tracer.segment, index, PATH_RAY, next, departure(hit));
    return QUEUE_RAY;
}

// When all lights are sampled, a path comes back here after each shadow ray, and bounces after the last.
INLINE void scatter(Tracer tracer, uint index, Path *path, Ray ray, Hit hit, Vertex *vertex)
{
    Bsdf bsdf;
    prepare_vertex(tracer.heap, path, ray, path->cone_width + path->cone_spread * hit.t, vertex, &bsdf);
    uint groups = bsdf.is_rough ? max(scene_header(tracer.heap)->light_group_count, 1U) : 0;
    ShadowErrand errand = {0, slot_field(path->depth + 1), QUEUE_SURFACE};
    float8 u;
    do {
        u = random8(tracer.heap, path->sequence, STREAM_BOUNCE, path->depth + path->light_group * 0x10001U);
        if (groups)
            errand.light = aim_at_light(tracer, index, path, ray, hit, vertex, &bsdf, u.s456);
    } while (++path->light_group < groups && !(largest(errand.light) > 0));
    if (path->light_group >= groups)
        errand.next_queue = bounce(tracer, index, path, ray, hit, vertex, &bsdf, u.s0123);
    store_path(tracer.segment, index, path);
    store_errand(tracer.segment, index, errand);
    route_path(tracer.segment, index, largest(errand.light) > 0 ? QUEUE_SHADOW : errand.next_queue);
}

// A shadow ray stopped here: dim its light, and send it on unless none is left.
INLINE void cross_shadow_layer(Tracer tracer, uint index, const SurfacePoint *point)
{
    ShadowErrand errand = load_errand(tracer.segment, index);
    if (surface_material(tracer.heap, point->surface)->kind != MATERIAL_INTERFACE)
        errand.light *= 1 - surface_alpha(tracer.heap, point);
    store_errand(tracer.segment, index, errand);
    route_path(tracer.segment, index, largest(errand.light) > 0 ? QUEUE_SHADOW : errand.next_queue);
}

INLINE void shade_hit(Tracer tracer, uint index, bool is_shadow)
{
    uint field = is_shadow ? PATH_SHADOW_RAY : PATH_RAY;
    Ray ray = load_ray(tracer.segment, index, field);
    Hit hit = load_hit(tracer.segment, index, field);
    Vertex vertex;
    vertex.point = locate_hit(tracer.heap, ray, hit);
    if (is_shadow) {
        cross_shadow_layer(tracer, index, &vertex.point);
        return;
    }
    Path path = load_path(tracer.segment, index);
    uint next = path.light_group ? QUEUE_SURFACE : arrive(tracer, &path, ray, hit, &vertex.point);
    if (next == QUEUE_SURFACE) {
        scatter(tracer, index, &path, ray, hit, &vertex);
    } else {
        store_path(tracer.segment, index, &path);
        route_path(tracer.segment, index, next);
    }
}

#endif
