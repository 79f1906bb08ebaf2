// What a path takes from where its ray ends, before it scatters: emitted light, passes, and a shader's opacity.
#ifndef KERNELS_ENGINES_ARRIVAL_H
#define KERNELS_ENGINES_ARRIVAL_H

#include "engines/passes.h"
#include "lights/lights.h"

// Adds light that the path's ray found by itself. `light_pdf` is that of sampling the light to find it.
INLINE void add_found_light(Tracer tracer, const Path *path, global const Light *light, float3 radiance,
                            float light_pdf)
{
    float weight = path->pdf > 0 ? strategy_weight(path->pdf, light_pdf) : 1;
    add_light(tracer, path, radiance * weight, light_is_far(light) ? WAY_BACKGROUND : WAY_EMISSION, light->flags);
}

// The ambient occlusion term: a diffuse bounce that meets nothing within some distance finds an even light.
INLINE void add_ambient_light(Tracer tracer, const Path *path, Ray ray, float distance)
{
    if (tracer.frame->ao_factor > 0 && ray.kind & RAY_DIFFUSE && path->pdf > 0 && distance > tracer.frame->ao_distance)
        add_light(tracer, path, tracer.frame->ao_factor, WAY_BACKGROUND, 0);
}

// To a shader's ray an environment is opaque, and the lack of one is a hole.
INLINE void shade_miss(Tracer tracer, uint index)
{
    Path path = load_path(tracer.segment, index);
    if (is_first_leg(&path) &&
        (path.level ? !shading_header(tracer.heap)->has_environment : tracer.frame->film.is_transparent)) {
        leave_uncovered(tracer, index, &path);
    } else if (!(path.flags & PATH_NO_EMISSION)) {
        Ray ray = load_ray(tracer.segment, index, PATH_RAY);
        add_ambient_light(tracer, &path, ray, INFINITY);
        for (uint k = 0; k < scene_header(tracer.heap)->far_light_count; ++k) {
            global const Light *light = scene_light(tracer.heap, k);
            float4 found = far_radiance(tracer.heap, light, ray.direction);
            if (path.pdf == 0 || light_can_be_hit(light))
                add_found_light(tracer, &path, light, found.xyz, found.w * light->share);
        }
    }
    route_path(tracer.segment, index, last_queue(&path));
}

INLINE void add_emission(Tracer tracer, const Path *path, Ray ray, Hit hit, const SurfacePoint *point)
{
    Heap heap = tracer.heap;
    bool is_sampled = !(point->surface->flags & SURFACE_IS_UNSAMPLED);
    uint first = hit.instance ? HEAP_RECORD(heap, Instance, hit.instance)->first_light : 0;
    global const Light *light = scene_light(heap, first + point->surface->first_light + (is_sampled ? point->face : 0));
    if (path->pdf > 0 && !light_can_be_hit(light))
        return;
    float3 from = ray.origin;
    SurfacePoint at = *point;
    float density = light_track(light) ? unpose_hit(heap, light_track(light), &ray, &hit.t, &at) : 1;
    float3 radiance = emitted_radiance(heap, light, &at, ray.direction);
    float light_pdf = 0;
    if (path->pdf > 0 && largest(radiance) > 0 && is_sampled)
        light_pdf = light_chance(heap, light, from, path->last_normal) * density *
                    area_light_pdf(heap, light, ray.origin, ray.direction, hit.t);
    add_found_light(tracer, path, light, radiance, light_pdf);
}

INLINE Shaded shaded_hit(Tracer tracer, uint index, uint level, global const Surface *surface)
{
    Shaded shaded = {0};
    if (HAS_SHADERS && (surface->folded || surface->flags & SURFACE_HAS_SHADER)) {
        shaded.level = surface->folded ? tracer.constants + (size_t)(surface->folded - 1) * FIELD_GROUP
                                       : tracer_level(tracer, index, level);
        Address use = words_at(shaded.level, LEVEL_STATE)->x;
        shaded.use = use ? use_at(tracer.heap, use) : 0;
    }

    return shaded;
}

INLINE float3 shaded_opacity(Shaded shaded)
{
    return shaded.use && shaded.use->flags & USE_HIDES ? saturate3(field_at(shaded.level, LEVEL_OPACITY)->xyz) : 1;
}

// The fog shader waits one level down, and this level may be used again before it runs.
INLINE void pass_messages_to_fog(Tracer tracer, uint index, const Path *path, Shaded shaded)
{
    Level lower = tracer_level(tracer, index, path->level - 1);
    ((global uint *)words_at(lower, LEVEL_STATE))[0] = words_at(shaded.level, LEVEL_STATE)->x;
    for (uint k = 0; k < shaded.use->message_count; ++k)
        *field_at(frame_of(tracer.heap, lower, CONTEXT_SURFACE), first_message(shaded.use) + k) =
            *shaded_messages(tracer.heap, shaded, k);
}

// The path tracer goes through a surface, or stops at it, by chance.
INLINE bool slips_through(Path *path, float3 opacity)
{
    float chance = average(opacity);
    if (chance >= 1)
        return false;
    bool passes = random1(path->sequence, STREAM_ALPHA, path->crossings++) >= chance;
    path->throughput *= passes ? (1 - opacity) / (1 - chance) : opacity / chance;
    return passes;
}

// These two return whether the path goes through.
INLINE bool misses_cutout(Tracer tracer, Path *path, float alpha)
{
    if (!HAS_PASSES || !shades_layer(tracer, path))
        return random1(path->sequence, STREAM_ALPHA, path->crossings++) >= alpha;
    alpha = saturate1(alpha);
    weigh_layer(tracer, path, alpha, 1 - alpha);
    return alpha == 0;
}

// A lamp's light is not dimmed by its opacity, so its sample must keep its weight.
INLINE bool misses_shader(Tracer tracer, Path *path, float3 opacity, bool emits)
{
    if (!HAS_PASSES || !shades_layer(tracer, path))
        return slips_through(path, opacity);
    float chance = emits ? 1 : average(opacity);
    weigh_layer(tracer, path, chance, 1 - opacity);
    path->throughput *= keep_if(opacity / chance, chance > 0);
    return chance == 0;
}

// A medium's own coefficients as a stock shader. Returns whether the path goes through.
INLINE bool misses_smoke(Tracer tracer, Path *path, Ray ray, Hit hit, const SurfacePoint *point)
{
    Smoke smoke = smoke_at(tracer.heap, hit, point->position, ray);
    if (misses_shader(tracer, path, smoke.opacity, false))
        return true;
    add_light(tracer, path, smoke.light, WAY_EMISSION, 0);
    path->throughput *= smoke.albedo;
    return false;
}

// Takes what the ray finds at the surface. Returns the queue that the path goes to without scattering
// here, or QUEUE_SURFACE if it does scatter.
INLINE uint arrive(Tracer tracer, uint index, Path *path, Ray ray, Hit hit, const SurfacePoint *point)
{
    uint flags = point->surface->flags;
    bool is_culled = path->depth == 0 && meets_no_back(point, ray.direction);
    if ((flags & SURFACE_SEE_THROUGH || is_culled) &&
        misses_cutout(tracer, path, is_culled ? 0 : surface_alpha(tracer.heap, point)))
        return pass_through(tracer, index, path);
    Shaded shaded = shaded_hit(tracer, index, path->level, point->surface);
    if (hit_medium(tracer.heap, hit) && hit.lane && !shaded.use && misses_smoke(tracer, path, ray, hit, point))
        return pass_through(tracer, index, path);
    float3 opacity = shaded_opacity(shaded);
    if (HAS_PASSES && is_held_out(tracer.heap, path, hit, point->surface))
        return composite(tracer, index, path, 0, 0, opacity);
    if (flags & SURFACE_EMITS && !(path->flags & PATH_NO_EMISSION))
        add_emission(tracer, path, ray, hit, point);
    bool in_classic = HAS_SHADERS && shading_header(tracer.heap)->is_classic;
    bool is_classic = shaded.use && in_classic && !(path->flags & PATH_ONLY_EMISSION);
    if (shaded.use && path->flags & PATH_IN_FOG)
        pass_messages_to_fog(tracer, index, path, shaded);
    if (shaded.use && !is_classic && misses_shader(tracer, path, opacity, flags & SURFACE_EMITS))
        return pass_through(tracer, index, path);
    if (!hit_medium(tracer.heap, hit))
        add_ambient_light(tracer, path, ray, hit.t);
    if (path->flags & PATH_ONLY_EMISSION)
        return last_queue(path);
    bool has_colour = is_classic || (shaded.use && shaded.use->flags & USE_EMITS);
    float4 colour = has_colour ? *field_at(shaded.level, LEVEL_COLOUR) : 0;
    if (is_classic && tracer.frame->raster.alpha_is_opacity && path->depth == 0 && !(shaded.use->flags & USE_HIDES))
        opacity = saturate1(colour.w);
    // The classic engine lights a built-in material at the last depth, as it would a shader.
    bool scatters = !is_classic && ((in_classic && path->depth) || !has_no_bounce_left(tracer.frame, path));
    if (largest(opacity + abs3(colour.xyz)) > 0) {
        record_passes(tracer, path, ray, hit, point, shaded);
        if (!scatters && (is_classic || path->depth == 0))
            record_guides(tracer, path, colour.xyz,
                          times_sign3(point->normal, -dot3(point->face_normal, ray.direction)), true);
    } else if (HAS_PASSES && is_classic && colour.w == 0 && shades_layer(tracer, path)) {
        weigh_layer(tracer, path, 0, 1);
    }
    if (is_classic) {
        colour.w += shaded.use->flags & USE_HIDES ? average(opacity - field_at(shaded.level, LEVEL_OPACITY)->xyz) : 0;
        return composite(tracer, index, path, colour, 0, opacity);
    }
    if (has_colour)
        add_light(tracer, path, max3(colour.xyz, (float3)(0.0F)), WAY_EMISSION, 0);
    return scatters ? QUEUE_SURFACE : last_queue(path);
}

INLINE float3 shadow_opacity(Tracer tracer, uint index, const SurfacePoint *point)
{
    Shaded shaded = shaded_hit(tracer, index, path_level(tracer.segment, index) + 1, point->surface);
    return surface_alpha(tracer.heap, point) * shaded_opacity(shaded);
}

// A shadow ray stopped here: dim its light, and send it on unless none is left.
INLINE void cross_shadow_layer(Tracer tracer, uint index, const SurfacePoint *point)
{
    ShadowErrand errand = load_errand(tracer.segment, index);
    errand.light *= 1 - shadow_opacity(tracer, index, point);
    store_errand(tracer.segment, index, errand);
    route_path(tracer.segment, index, largest(abs3(errand.light)) > 0 ? QUEUE_SHADOW : errand.next_queue);
}

#endif
