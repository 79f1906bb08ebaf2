// Finds the geometry at a hit, in render space.
#ifndef KERNELS_SHADE_SURFACE_H
#define KERNELS_SHADE_SURFACE_H

#include "shade/footprint.h"
#include "shade/grid_surface.h"
#include "shade/strand_surface.h"
#include "shade/texture.h"
#include "trace/pose.h"
#include "volume/medium.h"

INLINE float3 vertex_vector(Heap heap, Address vectors, uint vertex)
{
    return convert_float4(*HEAP_ELEMENT(heap, short4, vectors, vertex)).xyz * (1.0F / 32767);
}

INLINE float3 blend_vectors(Heap heap, Address vectors, uint4 vertices, float4 weights, bool is_quad)
{
    float3 sum = vertex_vector(heap, vectors, vertices.x) * weights.x +
                 vertex_vector(heap, vectors, vertices.y) * weights.y +
                 vertex_vector(heap, vectors, vertices.z) * weights.z;
    return is_quad ? sum + vertex_vector(heap, vectors, vertices.w) * weights.w : sum;
}

INLINE float3 blend_normals(Heap heap, Address normals, LeafKeys keys, uint4 vertices, float4 weights)
{
    vertices = vertices * (keys.later_keys + 1) + keys.position.key;
    float3 normal = blend_vectors(heap, normals, vertices, weights, false);
    return keys.later_keys
               ? lerp3(normal, blend_vectors(heap, normals, vertices + 1, weights, false), keys.position.blend)
               : normal;
}

INLINE float2 vertex_uv(Heap heap, global const Surface *surface, uint vertex, float2 otherwise)
{
    return surface->uvs ? *HEAP_ELEMENT(heap, float2, surface->uvs, vertex) : otherwise;
}

// Without uvs a triangle has pbrt's (0, 0), (1, 0), (1, 1).
INLINE void set_triangle_uv(Heap heap, SurfacePoint *point, uint4 vertices, float4 weights, float3 edge1, float3 edge2)
{
    float2 uv = vertex_uv(heap, point->surface, vertices.x, (float2)(0, 0));
    float2 along1 = vertex_uv(heap, point->surface, vertices.y, (float2)(1, 0)) - uv;
    float2 along2 = vertex_uv(heap, point->surface, vertices.z, (float2)(1, 1)) - uv;
    point->uv = uv + along1 * weights.y + along2 * weights.z;
    set_tangents(point, edge1, edge2, along1, along2);
#ifdef FEATURE_MODELS
    point->blend = vertex_blend(point->surface, vertices, weights);
#endif
}

INLINE void locate_on_triangle(Heap heap, SurfacePoint *point, Hit hit, float3 near, float time)
{
    LeafKeys keys = leaf_keys(heap, hit.leaf, time);
    global const TriangleRecord *record = triangle_record(heap, hit);
    global const Surface *surface = point->surface = HEAP_RECORD(heap, Surface, record->surface);
    point->face = record->face;
    float3 corner = corner_between(keys, hit.lane, 0);
    float3 edge1 = corner_between(keys, hit.lane, 1) - corner, edge2 = corner_between(keys, hit.lane, 2) - corner;
    float4 weights = locate_in_plane(point, corner, edge1, edge2, near);
    if (!surface->normals && !(surface->flags & SURFACE_NEEDS_UV))
        return;

    uint4 vertices = (uint4)(record->vertices[0], record->vertices[1], record->vertices[2], 0);
    if (surface->normals)
        set_vertex_normal(point, blend_normals(heap, surface->normals, keys, vertices, weights));
    if (surface->flags & SURFACE_NEEDS_UV) {
        set_triangle_uv(heap, point, vertices, weights, edge1, edge2);
        if (surface->tangents) {
            float3 tangent =
                unit_or(blend_vectors(heap, surface->tangents, vertices, weights, false), unit(point->dpdu));
            float3 bitangent = cross3(point->normal, tangent);
            float side = HAS_MODELS ? (float)HEAP_ELEMENT(heap, short4, surface->tangents, vertices.x)->w : 0;
            point->dpdu = tangent * length3(point->dpdu);
            point->dpdv =
                times_sign3(bitangent, side != 0 ? side : dot3(bitangent, point->dpdv)) * length3(point->dpdv);
        }
    }
}

// Returns the area that a unit of the patch's parameters covers at `st`.
INLINE float locate_on_patch(Heap heap, SurfacePoint *point, global const Patch *patch, float2 st)
{
    float3 c0 = patch->corners[0].xyz, c1 = patch->corners[1].xyz, c2 = patch->corners[2].xyz,
           c3 = patch->corners[3].xyz;
    float3 low = lerp3(c0, c1, st.x), dpdt = lerp3(c2, c3, st.x) - low, dpds = lerp3(c1 - c0, c3 - c2, st.y);
    float3 product = cross3(dpds, dpdt);
    point->position = low + dpdt * st.y;
    point->normal = point->face_normal = unit_or(product, (float3)(0, 0, 1)) * facing_sign(point->surface);
    point->error = 2 * POSITION_ERROR * (largest(abs3(c0)) + largest(abs3(dpds) + abs3(dpdt)));
    if (max1(abs1(st.x - 0.5F), abs1(st.y - 0.5F)) > 0.5F - 2 * PATCH_MARGIN) // a neighbour may hang over it
        point->error += 4 * PATCH_MARGIN * largest(abs3(dpds) + abs3(dpdt));
    uint4 vertices = vload4(0, patch->vertices);
    float4 weights = (float4)(1 - st.x, st.x, 1 - st.x, st.x) * (float4)(1 - st.y, 1 - st.y, st.y, st.y);
    if (point->surface->normals)
        set_vertex_normal(point, blend_vectors(heap, point->surface->normals, vertices, weights, true));
    float2 uv0 = vertex_uv(heap, point->surface, vertices.x, (float2)(0, 0));
    float2 uv1 = vertex_uv(heap, point->surface, vertices.y, (float2)(1, 0));
    float2 uv2 = vertex_uv(heap, point->surface, vertices.z, (float2)(0, 1));
    float2 uv3 = vertex_uv(heap, point->surface, vertices.w, (float2)(1, 1));
    point->uv = uv0 * weights.x + uv1 * weights.y + uv2 * weights.z + uv3 * weights.w;
    set_tangents(point, dpds, dpdt, (uv1 - uv0) * (1 - st.y) + (uv3 - uv2) * st.y,
                 (uv2 - uv0) * (1 - st.x) + (uv3 - uv1) * st.x);
    return length3(product);
}

INLINE void set_quadric_uv(SurfacePoint *point, global const AnalyticShape *shape, float3 p)
{
    global const Quadric *q = &shape->as.quadric;
    float ring = max1(length3((float3)(p.xy, 0)), 1e-6F * q->radius), v = (p.z - q->z_min) / (q->z_max - q->z_min);
    float3 dpdv = (float3)(0, 0, q->z_max - q->z_min);
    if (shape->kind == SHAPE_SPHERE) {
        v = (polar_angle(p) - q->theta_min) / (q->theta_max - q->theta_min);
        dpdv = (float3)(p.xy * (p.z / ring), -ring) * (q->theta_max - q->theta_min);
    } else if (shape->kind == SHAPE_DISK) {
        v = (q->radius - ring) / (q->radius - q->inner_radius);
        dpdv = (float3)(p.xy * ((q->inner_radius - q->radius) / ring), 0);
    }
    point->uv = (float2)(azimuth(p) / q->phi_max, v);
    point->dpdu = transform_vector(&q->from_local, (float3)(-p.y, p.x, 0) * q->phi_max);
    point->dpdv = transform_vector(&q->from_local, dpdv);
}

// `p` is near the quadric, in its own space. Returns how much the transform stretches areas there.
INLINE float locate_on_quadric(SurfacePoint *point, global const AnalyticShape *shape, float3 p)
{
    global const Quadric *q = &shape->as.quadric;
    float3 normal = (float3)(0, 0, 1);
    if (shape->kind == SHAPE_DISK) {
        p.z = q->z_min;
    } else {
        normal = unit((float3)(p.xy, shape->kind == SHAPE_SPHERE ? p.z : 0));
        p = (float3)(normal.xy * q->radius, shape->kind == SHAPE_SPHERE ? normal.z * q->radius : p.z);
    }
    float3 arm = transform_vector(&q->from_local, p), centre = translation(&q->from_local);
    float3 stretched = transform_transposed(&q->to_local, normal);
    float stretch = length3(stretched);
    point->position = centre + arm;
    point->normal = point->face_normal = stretched * (facing_sign(point->surface) / stretch);
    point->error = POSITION_ERROR * dot3(abs3(point->normal), abs3(centre) + abs3(arm));
    if (point->surface->flags & SURFACE_NEEDS_UV)
        set_quadric_uv(point, shape, p);
    global const float4 *rows = q->from_local.rows;
    return stretch * abs1(dot3(rows[0].xyz, cross3(rows[1].xyz, rows[2].xyz)));
}

// Where the ray meets the shape at distance t. Returns the area there for a unit of a quadric's own area,
// or of a patch's parameters.
OUTLINE float locate_on_shape(Heap heap, SurfacePoint *point, global const AnalyticShape *shape, float3 origin,
                              float3 direction, float t)
{
    point->surface = HEAP_RECORD(heap, Surface, shape->surface);
    point->face = shape->face;
    if (shape->kind != SHAPE_PATCH)
        return locate_on_quadric(point, shape, transform_point(&shape->as.quadric.to_local, origin + t * direction));
    float3 roots[2];
    patch_roots(&shape->as.patch, origin, direction, roots);
    float3 met = roots[1].x != NO_ROOT && abs1(roots[1].x - t) < abs1(roots[0].x - t) ? roots[1] : roots[0];
    return locate_on_patch(heap, point, &shape->as.patch, (float2)(saturate1(met.y), saturate1(met.z)));
}

INLINE void move_out_of_instance(SurfacePoint *point, global const Instance *instance)
{
    float3 stretched = transform_transposed(&instance->to_object, point->face_normal);
    float shrink = 1 / length3(stretched);
    // Rays go back into the instance, so both transforms add their rounding.
    global const float4 *rows = instance->to_render.rows;
    float3 size = abs3(point->position);
    float3 reach =
        abs3(translation(&instance->to_render)) +
        (float3)(dot3(abs3(rows[0].xyz), size), dot3(abs3(rows[1].xyz), size), dot3(abs3(rows[2].xyz), size));
    point->position = transform_point(&instance->to_render, point->position);
    point->face_normal = stretched * shrink;
    point->normal = unit(transform_transposed(&instance->to_object, point->normal));
    point->error = point->error * shrink + POSITION_ERROR * dot3(abs3(point->face_normal), reach);
    point->dpdu = transform_vector(&instance->to_render, point->dpdu);
    point->dpdv = transform_vector(&instance->to_render, point->dpdv);
}

INLINE void move_out_of_pose(SurfacePoint *point, const Pose *pose)
{
    float3 stretched = posed_normal(pose, point->face_normal);
    float shrink = 1 / length3(stretched);
    point->error = point->error * shrink + 2 * POSITION_ERROR * posed_reach(pose, point->position);
    point->position = posed_point(pose, point->position);
    point->face_normal = stretched * shrink;
    point->normal = unit(posed_normal(pose, point->normal));
    point->dpdu = posed_vector(pose, point->dpdu);
    point->dpdv = posed_vector(pose, point->dpdv);
}

INLINE void locate_hit(Heap heap, Ray ray, Hit hit, SurfacePoint *point)
{
    global const Instance *instance = HEAP_RECORD(heap, Instance, hit.instance);
    Address track = instance_track(heap, hit.instance);
    Pose pose;
    if (track) {
        pose = track_pose(heap, track, ray.time);
        ray.origin = unposed_point(&pose, ray.origin);
        ray.direction = unposed_vector(&pose, ray.direction);
    } else if (hit.instance) {
        ray.origin = transform_point(&instance->to_object, ray.origin);
        ray.direction = transform_vector(&instance->to_object, ray.direction);
    }
    point->dpdu = point->dpdv = 0;
    point->uv = 0;
#ifdef FEATURE_MODELS
    point->blend.uvs = 0;
    point->is_turned = false;
#endif
    if (hit_triangle(hit))
        locate_on_triangle(heap, point, hit, ray.origin + hit.t * ray.direction, ray.time);
    else if (hit_medium(heap, hit))
        locate_in_medium(heap, point, hit, ray);
#ifdef FEATURE_GRIDS
    else if (BVH_RECORD(heap, AnalyticShape, hit.leaf)->kind == SHAPE_GRID)
        locate_on_grid(heap, point, hit, ray);
#endif
#ifdef FEATURE_STRANDS
    else if (BVH_RECORD(heap, AnalyticShape, hit.leaf)->kind == SHAPE_STRANDS)
        locate_on_strands(heap, point, hit, ray);
#endif
    else
        locate_on_shape(heap, point, BVH_RECORD(heap, AnalyticShape, hit.leaf), ray.origin, ray.direction, hit.t);
    if (track)
        move_out_of_pose(point, &pose);
    else if (hit.instance)
        move_out_of_instance(point, instance);
}

// Where a ray in this direction can start without meeting the surface's neighbours at once.
INLINE float3 departure_point(const SurfacePoint *point, float3 direction)
{
    return point->position + point->face_normal * times_sign(point->error, dot3(direction, point->face_normal));
}

INLINE float surface_alpha(Heap heap, const SurfacePoint *point)
{
    global const Surface *surface = point->surface;
    return surface->alpha * saturate1(sharp_texture(heap, surface->alpha_texture, point).x);
}

// `width` is that of the ray's cone.
INLINE TexturePoint texture_point(const SurfacePoint *point, float3 direction, float width)
{
    Footprint footprint = cone_footprint(point->face_normal, point->dpdu, point->dpdv, direction, width);
    TexturePoint at = {.position = point->position,
                       .normal = point->face_normal,
                       .uv = point->uv,
                       .dpdx = footprint.across,
                       .dpdy = footprint.along,
                       .duvdx = footprint.in_uv.xy,
                       .duvdy = footprint.in_uv.zw};
#ifdef FEATURE_MODELS
    at.blend = point->blend;
#endif
    return at;
}

// Whether a ray in this direction comes to the back of a surface that has none.
INLINE bool meets_no_back(const SurfacePoint *point, float3 direction)
{
#ifdef FEATURE_MODELS
    return point->surface->flags & SURFACE_HAS_NO_BACK && (dot3(point->face_normal, direction) > 0) != point->is_turned;
#else
    return (void)point, (void)direction, false;
#endif
}

#endif
