// The weights of a face's vertices, and the normal, at a shading point and at the next ones along u and v. Those
// may lie beyond the face, which is then continued.
#ifndef KERNELS_ENGINES_CORNERS_H
#define KERNELS_ENGINES_CORNERS_H

#include "engines/tracer.h"

typedef struct {
    float4 weights;
    float3 normal; // of any length and side
} Corner;

INLINE Corner plane_corner(float3 offset, float3 edge1, float3 edge2)
{
    float3 product = exact_cross(edge1, edge2);
    float scale = 1 / largest(abs3(product));
    float2 along = edge_shares(offset * scale, edge1, edge2, product * scale);
    return (Corner){(float4)(1 - along.x - along.y, along, 0), product * scale};
}

INLINE Corner triangle_corner(Heap heap, Hit hit, float3 p, float time)
{
    LeafKeys keys = leaf_keys(heap, hit.leaf, time);
    float3 first = corner_between(keys, hit.lane, 0);
    return plane_corner(p - first, corner_between(keys, hit.lane, 1) - first,
                        corner_between(keys, hit.lane, 2) - first);
}

INLINE Corner grid_corner(Heap heap, Hit hit, float3 p, float time)
{
    global const Grid *grid = BVH_RECORD(heap, Grid, hit.leaf);
    GridView view = view_grid(heap, grid, time);
    Micropolygon triangle = find_micropolygon(heap, &view, hit.lane);
    float4 weights = plane_corner(p - triangle.corner, triangle.edge1, triangle.edge2).weights;
    bool has_weights = HEAP_RECORD(heap, Surface, grid->surface)->grid_channels & GRID_WEIGHTS;
    return (Corner){has_weights ? blend_channel(heap, view.data + layout_of_grid(heap, grid).weights + 1,
                                                triangle.vertices, weights)
                                : 0,
                    grid_normal(heap, &view, triangle.vertices, weights.xyz)};
}

INLINE uint4 grid_attribute_vertices(Heap heap, global const Grid *grid)
{
    bool has_weights = HEAP_RECORD(heap, Surface, grid->surface)->grid_channels & GRID_WEIGHTS;
    return has_weights ? *HEAP_RECORD(heap, uint4, grid_data(heap, grid) + layout_of_grid(heap, grid).weights) : 0;
}

// Puts what the displacement exported where dimport looks for it. The level holds its point.
OUTLINE void store_displaced_messages(Heap heap, Level level, Hit hit, global const Surface *surface)
{
    global const Grid *grid = BVH_RECORD(heap, Grid, hit.leaf);
    float time = field_at(level, LEVEL_DIRECTION)->w;
    GridView view = view_grid(heap, grid, time);
    Micropolygon triangle = find_micropolygon(heap, &view, hit.lane);
    float3 p = into_instance(heap, hit.instance, time, AS_POINT, field_at(level, LEVEL_POSITION)->xyz);
    float4 weights =
        (float4)(saturate3(plane_corner(p - triangle.corner, triangle.edge1, triangle.edge2).weights.xyz), 0);
    Address channel = view.data + layout_of_grid(heap, grid).messages;
    global const ShaderUse *use = use_at(heap, surface->displacement);
    for (uint k = 0; k < use->message_count; ++k) {
        global float *parts = (global float *)field_at(frame_of(heap, level, CONTEXT_DISPLACE), first_message(use) + k);
        for (uint part = 0; part < HEAP_ELEMENT(heap, Message, use->messages, k)->components;
             ++part, channel += view.plane) {
            global const float *values = HEAP_RECORD(heap, float, channel);
            float first = values[triangle.vertices.x];
            parts[part] = first + (values[triangle.vertices.y] - first) * weights.y +
                          (values[triangle.vertices.z] - first) * weights.z;
        }
    }
}

// A few of Newton's steps toward the nearest point.
INLINE Corner patch_corner(global const Patch *patch, float3 p)
{
    float3 c0 = patch->corners[0].xyz, c1 = patch->corners[1].xyz, c2 = patch->corners[2].xyz,
           c3 = patch->corners[3].xyz;
    float2 st = 0.5F;
    float3 normal = 0;
    for (int k = 0; k < 5; ++k) {
        float3 low = lerp3(c0, c1, st.x), dpdt = lerp3(c2, c3, st.x) - low, dpds = lerp3(c1 - c0, c3 - c2, st.y);
        normal = cross3(dpds, dpdt);
        st += length_squared(normal) > 0 ? edge_shares(p - low - dpdt * st.y, dpds, dpdt, normal) : 0;
    }
    return (Corner){(float4)(1 - st.x, st.x, 1 - st.x, st.x) * (float4)(1 - st.y, 1 - st.y, st.y, st.y), normal};
}

INLINE Corner find_corner(Heap heap, Hit hit, float3 p, float time)
{
    if (hit_triangle(hit))
        return triangle_corner(heap, hit, p, time);
    if (hit_grid(heap, hit))
        return grid_corner(heap, hit, p, time);
    global const AnalyticShape *shape = BVH_RECORD(heap, AnalyticShape, hit.leaf);
#ifdef FEATURE_STRANDS
    uint4 vertices;
    if (shape->kind == SHAPE_STRANDS)
        return (Corner){strand_weights(heap, hit, p, &vertices), 0};
#endif
    if (shape->kind == SHAPE_PATCH)
        return patch_corner(&shape->as.patch, p);
    p = transform_point(&shape->as.quadric.to_local, p);
    float3 normal =
        shape->kind == SHAPE_DISK ? (float3)(0, 0, 1) : (float3)(p.xy, shape->kind == SHAPE_SPHERE ? p.z : 0);
    return (Corner){0, transform_transposed(&shape->as.quadric.to_local, normal)};
}

// In a medium, the weights are where the three points lie in its grids. The level holds its point.
OUTLINE void store_places(Heap heap, Level level, Hit hit)
{
    for (uint k = 0; k < 3; ++k) {
        float3 p = field_at(level, LEVEL_POSITION)->xyz + (k ? corner_step(level, k).xyz : 0);
        *field_at(level, LEVEL_WEIGHTS + k) =
            (float4)(place_of_hit(heap, hit, p, field_at(level, LEVEL_DIRECTION)->w), 0);
    }
    *field_at(level, LEVEL_BENDS) = *field_at(level, LEVEL_BENDS + 1) = 0;
}

// The level holds its point.
OUTLINE void store_corners(Heap heap, Level level, Hit hit, global const Surface *surface)
{
    uint4 vertices = hit_triangle(hit)     ? (uint4)(vload3(0, triangle_record(heap, hit)->vertices), 0)
                     : hit_grid(heap, hit) ? grid_attribute_vertices(heap, BVH_RECORD(heap, Grid, hit.leaf))
                                           : vload4(0, BVH_RECORD(heap, AnalyticShape, hit.leaf)->as.patch.vertices);
#ifdef FEATURE_STRANDS
    if (!hit_triangle(hit) && BVH_RECORD(heap, AnalyticShape, hit.leaf)->kind == SHAPE_STRANDS)
        strand_weights(heap, hit, 0, &vertices);
#endif
    *words_at(level, LEVEL_VERTICES) = vertices;
    float time = field_at(level, LEVEL_DIRECTION)->w;
    float3 own_normal = 0;
    for (uint k = 0; k < 3; ++k) {
        float3 p = field_at(level, LEVEL_POSITION)->xyz + (k ? corner_step(level, k).xyz : 0);
        Corner corner = find_corner(heap, hit, into_instance(heap, hit.instance, time, AS_POINT, p), time);
        *field_at(level, LEVEL_WEIGHTS + k) = corner.weights;
        float3 normal = !surface->normals   ? corner.normal
                        : hit_triangle(hit) ? blend_normals(heap, surface->normals, leaf_keys(heap, hit.leaf, time),
                                                            vertices, corner.weights)
                                            : blend_vectors(heap, surface->normals, vertices, corner.weights, true);
        normal = unit_or(out_of_instance(heap, hit.instance, time, AS_NORMAL, normal), 0);
        normal = times_sign3(normal, dot3(normal, field_at(level, LEVEL_NORMAL)->xyz));
        own_normal = k ? own_normal : normal;
        if (k)
            *field_at(level, LEVEL_BENDS + k - 1) = (float4)(normal - own_normal, 0);
    }
}

#endif
