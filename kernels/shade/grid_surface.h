// The geometry at a hit on a grid.
#ifndef KERNELS_SHADE_GRID_SURFACE_H
#define KERNELS_SHADE_GRID_SURFACE_H

#include "shade/surface_point.h"
#include "trace/micropolygon.h"

// The three vertices' unit normals, weighted.
INLINE float3 normals_at_key(Heap heap, const GridView *view, uint later, uint3 vertices, float3 weights)
{
    global const uint *plane = (global const uint *)grid_plane(heap, view, later, GRID_NORMALS);
    uint3 words = (uint3)(plane[vertices.x], plane[vertices.y], plane[vertices.z]);
    float3 x = convert_float3(as_int3(words & 0xffffU) - 32768), y = convert_float3(as_int3(words >> 16) - 32768);
    float3 z = 32767 - abs3(x) - abs3(y), fold = min3(z, (float3)(0.0F));
    x += x < 0 ? -fold : fold;
    y += y < 0 ? -fold : fold;
    weights = words == (uint)NO_GRID_NORMAL ? 0 : weights / root3(x * x + y * y + z * z);
    return (float3)(dot3(x, weights), dot3(y, weights), dot3(z, weights));
}

INLINE float3 grid_normal(Heap heap, const GridView *view, uint3 vertices, float3 weights)
{
    float3 normal = normals_at_key(heap, view, 0, vertices, weights);
    return view->deforms ? lerp3(normal, normals_at_key(heap, view, 1, vertices, weights), view->keys.blend) : normal;
}

INLINE GridLayout layout_of_grid(Heap heap, global const Grid *grid)
{
    return grid_layout(grid->width, grid->height, grid->key_count,
                       HEAP_RECORD(heap, Surface, grid->surface)->grid_channels);
}

// Of a channel that has a float4 for each vertex.
INLINE float4 blend_channel(Heap heap, Address channel, uint3 vertices, float4 weights)
{
    global const float4 *values = HEAP_RECORD(heap, float4, channel);
    float4 first = values[vertices.x];
    return first + (values[vertices.y] - first) * weights.y + (values[vertices.z] - first) * weights.z;
}

INLINE void locate_on_grid(Heap heap, SurfacePoint *point, Hit hit, Ray ray)
{
    global const Grid *grid = BVH_RECORD(heap, Grid, hit.leaf);
    GridView view = view_grid(heap, grid, ray.time);
    Micropolygon triangle = find_micropolygon(heap, &view, hit.lane);
    point->surface = HEAP_RECORD(heap, Surface, grid->surface);
    point->face = grid->face;
    float4 weights =
        locate_in_plane(point, triangle.corner, triangle.edge1, triangle.edge2, ray.origin + hit.t * ray.direction);
    point->face_normal *= grid->is_turned ? -1.0F : 1.0F;
    // A displacement can leave its normal behind, even pointing into the surface.
    float3 normal = grid_normal(heap, &view, triangle.vertices, weights.xyz);
    point->normal = dot3(normal, point->face_normal) > 0 ? unit_or(normal, point->face_normal) : point->face_normal;
    if (!(point->surface->grid_channels & GRID_UVS))
        return;
    global const float2 *uvs = HEAP_RECORD(heap, float2, view.data + layout_of_grid(heap, grid).uvs);
    float2 uv = uvs[triangle.vertices.x], along1 = uvs[triangle.vertices.y] - uv,
           along2 = uvs[triangle.vertices.z] - uv;
    point->uv = uv + along1 * weights.y + along2 * weights.z;
    set_tangents(point, triangle.edge1, triangle.edge2, along1, along2);
#ifdef FEATURE_MODELS
    Address shares = view.data + layout_of_grid(heap, grid).weights;
    if (point->surface->flags & SURFACE_HAS_VERTEX_SETS)
        point->blend = vertex_blend(point->surface, *HEAP_RECORD(heap, uint4, shares),
                                    blend_channel(heap, shares + 1, triangle.vertices, weights));
#endif
}

#endif
