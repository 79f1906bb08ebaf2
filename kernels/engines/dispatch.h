// Finds the shader that each path needs next. A function here returns that shader, or else a queue, counted
// from the number of shaders.
#ifndef KERNELS_ENGINES_DISPATCH_H
#define KERNELS_ENGINES_DISPATCH_H

#include "engines/callers.h"
#include "engines/corners.h"
#include "shade/shading_frame.h"

INLINE uint onward(Tracer tracer, uint queue) { return shading_header(tracer.heap)->shader_count + queue; }

INLINE uint waiting_shader(Heap heap, Level level)
{
    return use_at(heap, words_at(frame_of(heap, level, words_at(level, LEVEL_STATE)->y), FRAME_HEAD)->x)->shader;
}

// `indirect` is that share of the colour.
INLINE uint start_fog(Heap heap, Level level, float4 colour, float3 clear, float3 indirect)
{
    *field_at(level, LEVEL_COLOUR) = colour;
    *field_at(level, LEVEL_OPACITY) = (float4)(1 - clear, 0);
    *field_at(level, LEVEL_INDIRECT) = (float4)(indirect, 0);
    start_shader(heap, level, CONTEXT_FOG, shading_header(heap)->fog, RESUME_AT_START);
    return waiting_shader(heap, level);
}

// For a layer that was shaded elsewhere, and whose colour and cover the slot holds.
INLINE uint fog_layer(Tracer tracer, uint index, Path *path, Level level)
{
    global float4 *slot = path_slot(tracer, path), *cover = path_cover(tracer, path);
    float4 colour = slot[SLOT_DIRECT];
    float3 clear = cover->xyz;
    slot[SLOT_DIRECT] = (float4)(0, 0, 0, 1);
    *cover = 0;
    path->flags &= ~PATH_NEEDS_FOG;
    store_calls(tracer.segment, index, path);
    return start_fog(tracer.heap, level, colour - (float4)(0, 0, 0, average(clear)), clear, 0);
}

INLINE uint dispatch_return(Tracer tracer, uint index)
{
    Path path = load_path(tracer.segment, index);
    Level level = tracer_level(tracer, index, path.level - 1);
    float4 direct = path_slot(tracer, &path)[SLOT_DIRECT], indirect = path_slot(tracer, &path)[SLOT_INDIRECT];
    float3 colour = direct.xyz + indirect.xyz, uncovered = field_at(level, LEVEL_REPLY)->xyz;
    uint has_passes = path.flags & PATH_HAS_PASSES;
    restore_caller(tracer, index, level, &path);
    if (words_at(level, LEVEL_STATE)->y != CONTEXT_BEFORE_FOG) {
        *field_at(level, LEVEL_REPLY) = (float4)(uncovered, direct.w);
        store_answer(tracer.segment, index, colour, QUEUE_CALL);
        return waiting_shader(tracer.heap, level);
    }
    bool is_hole = largest(abs3(colour) + abs3(uncovered - 1)) == 0;
    path.flags |= has_passes;
    path.crossings += is_hole ? 2 : 0;
    store_path(tracer.segment, index, &path);
    if (is_hole)
        return onward(tracer, pass_through(tracer, index, &path));
    return start_fog(tracer.heap, level, (float4)(colour, direct.w), uncovered,
                     colour != 0 ? indirect.xyz / colour : 0);
}

// In the path tracer, fog lies on what is seen straight or through mirrors and glass.
INLINE bool wants_fog(Tracer tracer, const Path *path)
{
    global const ShadingHeader *header = shading_header(tracer.heap);
    if (header->fog && tracer.frame->raster.fog_place == FOG_AT_COLLAPSE && path->depth == 0)
        return path->flags & PATH_NEEDS_FOG;
    return header->fog && !(path->flags & (PATH_IN_FOG | PATH_ONLY_EMISSION | PATH_ONLY_DISTANCE)) &&
           (header->is_classic || path->pdf == 0) && can_go_up(tracer.heap, path);
}

// Keeps a smooth normal on the eye's side wherever the true surface is, so that frontface() does not flip it.
INLINE void mend_silhouette(SurfacePoint *point, float3 direction)
{
    float side = -dot3(point->face_normal, direction);
    point->normal = times_sign3(turned_to_viewer(times_sign3(point->normal, side), 0, -direction), side);
}

// The material's ShaderUse, or 0 if there is nothing to run.
INLINE Address use_to_run(Heap heap, Address material, bool only_opacity)
{
    Address use = material_at(heap, material)->shader;
    return use && (!only_opacity || use_at(heap, use)->flags & USE_HIDES) ? use : 0;
}

// Each surface that has a shader gets its level's state.
INLINE uint start_surface(Tracer tracer, Level level, Address use, uint2 face, bool only_opacity, uint otherwise)
{
    *words_at(level, LEVEL_STATE) = (uint4)(use, (uint)CONTEXT_SURFACE, face.x, face.y);
    if (!use)
        return otherwise;
    *words_at(frame_of(tracer.heap, level, CONTEXT_SURFACE), FRAME_HEAD) =
        (uint4)(use, only_opacity ? RESUME_FOR_OPACITY : RESUME_AT_START, SHADER_FUEL, 0);
    return use_at(tracer.heap, use)->shader;
}

// A shadow ray does, and a path that can only find light there, unless the shader gives some.
INLINE bool needs_only_opacity(Tracer tracer, const Path *path, uint surface_flags, bool is_shadow)
{
    bool is_last = path->depth && has_no_bounce_left(tracer.frame, path) && !shading_header(tracer.heap)->is_classic;
    return is_shadow || path->flags & PATH_ONLY_EMISSION || (is_last && !(surface_flags & SURFACE_SHADER_EMITS));
}

enum { NEEDS_POINT = 0xffff };

// For the hits whose point no shader needs.
INLINE uint dispatch_unlocated(Tracer tracer, uint index, bool is_shadow)
{
    Heap heap = tracer.heap;
    Path path = load_path(tracer.segment, index);
    uint2 face = hit_face(heap, load_hit(tracer.segment, index, is_shadow ? PATH_SHADOW_RAY : PATH_RAY));
    global const Surface *surface = HEAP_RECORD(heap, Surface, face.x);
    uint unchanged = onward(tracer, is_shadow ? QUEUE_SHADOW_LAYER : QUEUE_SURFACE);
    if (!is_shadow && is_back_at_vertex(&path))
        return unchanged;
    if (!is_shadow && (wants_fog(tracer, &path) || path.flags & PATH_ONLY_DISTANCE))
        return NEEDS_POINT;
    if (!(surface->flags & SURFACE_HAS_SHADER))
        return unchanged;
    if (surface->flags & SURFACE_SEE_THROUGH || !needs_only_opacity(tracer, &path, surface->flags, is_shadow))
        return NEEDS_POINT;
    return start_surface(tracer, tracer_level(tracer, index, path.level + is_shadow), 0, face, false, unchanged);
}

INLINE uint dispatch_hit(Tracer tracer, uint index, bool is_shadow)
{
    Heap heap = tracer.heap;
    uint field = is_shadow ? PATH_SHADOW_RAY : PATH_RAY,
         unchanged = onward(tracer, is_shadow ? QUEUE_SHADOW_LAYER : QUEUE_SURFACE);
    Path path = load_path(tracer.segment, index);
    Hit hit = load_hit(tracer.segment, index, field);
    Address surface = hit_face(heap, hit).x, material = HEAP_RECORD(heap, Surface, surface)->material;
    uint flags = HEAP_RECORD(heap, Surface, surface)->flags;
    bool has_shader = flags & SURFACE_HAS_SHADER, only_opacity = needs_only_opacity(tracer, &path, flags, is_shadow);
    bool is_fogged =
        !is_shadow && wants_fog(tracer, &path) && !is_held_out(heap, &path, hit, HEAP_RECORD(heap, Surface, surface));
    bool is_probe = !is_shadow && path.flags & PATH_ONLY_DISTANCE;
    Ray ray = load_ray(tracer.segment, index, field);
    SurfacePoint point;
    locate_hit(heap, ray, hit, &point);
    if (is_probe) {
        path_slot(tracer, &path)[SLOT_DIRECT] = (float4)(point.normal, hit.t);
        return onward(tracer, QUEUE_RETURN);
    }
    if (is_shadow) {
        hit.t *= length3(ray.direction);
        ray.direction = unit(ray.direction);
    }
    float3 direction = ray.direction;
    float width = is_shadow ? path.cone_width : cone_width(&path, hit);
    if (!hit_medium(heap, hit))
        mend_silhouette(&point, direction);
    if (has_shader && material_at(heap, material)->kind == MATERIAL_MIX) {
        TexturePoint at = texture_point(&point, direction, width * tracer.frame->image_sharpness);
        float3 tint; // a mix with a shader is not tinted
        material = resolve_mix(heap, &path, hash32(is_shadow ? as_uint(hit.t) : path.crossings) + path.depth, material,
                               &at, &tint);
    }
    if (is_fogged) {
        Level level = tracer_level(tracer, index, path.level);
        store_point(level, &point, ray, hit, width, (uint2)(surface, material));
        if (path.flags & PATH_NEEDS_FOG)
            return fog_layer(tracer, index, &path, level);
        set_context(level, CONTEXT_BEFORE_FOG);
        save_caller(tracer, index, level, &path, 1);
        path.flags = (path.flags & ~PATH_BOUNCED) | PATH_IN_FOG;
        store_path(tracer.segment, index, &path);
    }
    if (!has_shader)
        return unchanged;
    Level level = tracer_level(tracer, index, path.level + is_shadow);
    store_point(level, &point, ray, hit, width, (uint2)(surface, material));
    Address use = use_to_run(heap, material, only_opacity);
    if (hit_medium(heap, hit))
        store_places(heap, level, hit);
    else if (use && (use_at(heap, use)->flags & USE_READS_CURVATURE || flags & SURFACE_HAS_VERTEX_ATTRIBUTES))
        store_corners(heap, level, hit, point.surface);
    if (hit_grid(heap, hit) && holds_displaced_messages(point.surface))
        store_displaced_messages(heap, level, hit, point.surface);
    return start_surface(tracer, level, use, (uint2)(surface, point.face), only_opacity, unchanged);
}

#endif
