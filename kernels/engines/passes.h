// What a path writes to its sample's passes, apart from light.
#ifndef KERNELS_ENGINES_PASSES_H
#define KERNELS_ENGINES_PASSES_H

#include "engines/screen_motion.h"
#include "shade/lobe_kinds.h"

// A surface shader's results at a hit. `use` is 0 if none ran.
typedef struct {
    global const ShaderUse *use;
    Level level;
} Shaded;

INLINE global const float4 *shaded_messages(Heap heap, Shaded shaded, uint position)
{
    return field_at(frame_of(heap, shaded.level, CONTEXT_SURFACE), first_message(shaded.use) + position);
}

INLINE float4 exported_value(Heap heap, Shaded shaded, uint name)
{
    uint position = shaded.use ? message_position(heap, shaded.use, name) : 0;
    float4 value = shaded.use && position < shaded.use->message_count ? *shaded_messages(heap, shaded, position) : 0;
    return MAX(value, -value) < FAR_AWAY ? value : 0;
}

// 0 if the pass is off, or if the path follows a shader's ray.
INLINE global float4 *pass_field(Tracer tracer, const Path *path, uint kind)
{
    uint field = HAS_PASSES && !(path->flags & PATH_FOR_SHADER) ? tracer.frame->film.fields[kind] : 0;
    return field ? path_slot(tracer, path) + field : 0;
}

// An instance's name covers those of its shapes.
INLINE float2 matte_ids(Heap heap, Hit hit, global const Surface *surface)
{
    float instance = hit.instance ? HEAP_RECORD(heap, Instance, hit.instance)->matte_id : 0;
    return (float2)(instance != 0 ? instance : surface->matte_ids[0], surface->matte_ids[1]);
}

// Each grid has a colour, and each micropolygon a shade of it. All else is grey.
INLINE float3 grid_colour(Heap heap, Hit hit, float facing)
{
    if (!hit_grid(heap, hit))
        return 0.3F * facing;
    uint bits = hash32(hit.leaf + hash32(hit.instance));
    float3 colour = convert_float3((uint3)(bits, bits >> 8, bits >> 16) & 255) * (1.0F / 255);
    return (0.1F + 0.9F * colour * colour) * facing * (0.4F + 0.6F * to_unit_interval(hash32(bits + hit.lane / 2)));
}

// At the first surface that the camera sees.
INLINE void record_passes(Tracer tracer, Path *path, Ray ray, Hit hit, const SurfacePoint *point, Shaded shaded)
{
    if (!HAS_PASSES || path->depth || path->flags & PATH_HAS_PASSES)
        return;
    path->flags |= HAS_SHADERS ? PATH_HAS_PASSES : 0;
    global const FilmLayout *film = &tracer.frame->film;
    path->wants_occlusion = film->fields[PASS_AO];
    for (global const FilmPass *pass = film->passes; pass < film->passes + film->pass_count; ++pass) {
        global float4 *field = path_slot(tracer, path) + pass->field;
        switch (pass->kind) {
        case PASS_DEPTH: *field = hit.t; break;
        case PASS_POSITION: *field = (float4)(point->position + tracer.frame->render_origin.xyz, 0); break;
        case PASS_UV: *field = (float4)(point->uv, 0, 0); break;
        case PASS_MOTION:
            *field = (float4)(screen_motion(tracer.heap, tracer.frame, hit, point->position, ray.time), 0, 0);
            break;
        case PASS_CRYPTOMATTE: *field = (float4)(matte_ids(tracer.heap, hit, point->surface), 0, 0); break;
        case PASS_GRIDS:
            *field = (float4)(grid_colour(tracer.heap, hit, 0.4F + 0.6F * abs1(dot3(point->normal, ray.direction))), 0);
            break;
        case PASS_EXPORT: *field = exported_value(tracer.heap, shaded, pass->name); break;
        default: break;
        }
    }
}

// Each surface replaces the albedo and the normal of the one before, until one is `final`: not a mirror or glass.
INLINE void record_guides(Tracer tracer, const Path *path, float3 colour, float3 normal, bool final)
{
    global float4 *albedo = pass_field(tracer, path, PASS_ALBEDO), *facing = pass_field(tracer, path, PASS_NORMAL);
    // The tint of what lies in front, without the brightening that roulette and glass's choice of ray give it.
    float3 tint = path->throughput * path->eta_squared;
    if (albedo && albedo->w == 0)
        *albedo = (float4)(saturate3(colour * tint / max1(average(tint), 1.0F)), final);
    if (facing && facing->w == 0)
        *facing = (float4)(normal, final);
}

INLINE bool wants_guides(Tracer tracer, const Path *path)
{
    global const float4 *albedo = pass_field(tracer, path, PASS_ALBEDO),
                        *normal = pass_field(tracer, path, PASS_NORMAL);
    return (albedo && albedo->w == 0) || (normal && normal->w == 0);
}

// Sends the `ao` pass's ray. The path goes to `next_queue` after it.
INLINE void ask_for_occlusion(Tracer tracer, uint index, const Path *path, Ray ray, Hit hit, const SurfacePoint *point,
                              uint next_queue)
{
    float3 side = times_sign3(point->face_normal, -dot3(point->face_normal, ray.direction));
    float2 u = random8(tracer.heap, path->sequence, STREAM_CAMERA, 1).s01;
    float3 direction =
        from_basis(basis_around(times_sign3(point->normal, dot3(point->normal, side))), sample_cosine(u));
    direction -= side * (2 * min1(dot3(direction, side), 0.0F));
    Ray probe = {departure_point(point, side), direction, tracer.frame->ao_distance, ray.time, RAY_SHADOW};
    store_ray(tracer.segment, index, PATH_SHADOW_RAY, probe, departure(hit));
    store_errand(tracer.segment, index, (ShadowErrand){1, WAY_OCCLUSION << WAY_SHIFT, next_queue});
}

#endif
