// Where a grid's vertices are at a time, and one triangle of them.
#ifndef KERNELS_TRACE_MICROPOLYGON_H
#define KERNELS_TRACE_MICROPOLYGON_H

#include "shared/grids.h"
#include "trace/ray.h"

typedef struct {
    Address data; // 0 if it is not in memory
    uint plane;   // in the heap's units
    uint row;     // in vertices
    KeyPosition keys;
    bool deforms;
} GridView;

INLINE Address grid_data(Heap heap, global const Grid *grid)
{
#ifdef FEATURE_PAGING
    return *HEAP_ELEMENT(heap, Address, scene_header(heap)->grid_pages, grid->number);
#else
    (void)heap;
    return grid->data;
#endif
}

INLINE uint grid_wish(global const Grid *grid, uint queue) { return (grid->number + 1) << WISH_GRID_SHIFT | queue; }

INLINE GridView view_grid(Heap heap, global const Grid *grid, float time)
{
    GridView view = {
        grid_data(heap, grid), grid_layout(grid->width, grid->height, 1, 0).plane, grid->width + 1U, {0, 0}, false};
#ifdef FEATURE_MOTION
    view.deforms = grid->key_count > 1;
    if (view.deforms)
        view.keys = key_position(heap, time, grid->key_count);
#endif
    (void)time;
    return view;
}

// `later` is 1 for the key after the view's.
INLINE global const float *grid_plane(Heap heap, const GridView *view, uint later, uint plane)
{
    return HEAP_RECORD(heap, float, view->data + ((view->keys.key + later) * GRID_PLANES + plane) * view->plane);
}

INLINE float3 vertex_at_key(Heap heap, const GridView *view, uint later, uint vertex)
{
    global const float *x = grid_plane(heap, view, later, 0) + vertex;
    return (float3)(x[0], x[4 * (size_t)view->plane], x[8 * (size_t)view->plane]);
}

// Everything blends its keys like this, and so gets the same bits.
#define BLEND_KEYS(first, second, blend) fma((second) - (first), blend, first)

INLINE float3 grid_vertex(Heap heap, const GridView *view, uint vertex)
{
    float3 p = vertex_at_key(heap, view, 0, vertex);
    return view->deforms ? BLEND_KEYS(p, vertex_at_key(heap, view, 1, vertex), (float3)(view->keys.blend)) : p;
}

typedef struct {
    uint3 vertices;
    float3 corner, edge1, edge2;
} Micropolygon;

// A lane is 2 * (GRID_SIDE * y + x), plus 1 for the quad's second triangle. A quad's diagonal runs from its first
// vertex to its last.
INLINE Micropolygon find_micropolygon(Heap heap, const GridView *view, uint lane)
{
    uint first = lane / (2 * GRID_SIDE) * view->row + lane / 2 % GRID_SIDE, last = first + view->row + 1;
    uint3 vertices = (uint3)(first, lane & 1 ? last : first + 1, last - (lane & 1));
    float3 corner = grid_vertex(heap, view, first);
    return (Micropolygon){vertices, corner, grid_vertex(heap, view, vertices.y) - corner,
                          grid_vertex(heap, view, vertices.z) - corner};
}

#endif
