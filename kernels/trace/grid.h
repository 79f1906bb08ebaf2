// Where a ray meets a grid of micropolygons: its blocks' boxes all at once, then each block's quads all at once.
#ifndef KERNELS_TRACE_GRID_H
#define KERNELS_TRACE_GRID_H

#include "trace/absence.h"

typedef float8 __attribute__((aligned(4))) LooseEight;

INLINE float16 block_distances(Heap heap, uint link, const GridView *view, uint axis, uint side, float inverse,
                               float scaled_origin)
{
    global const Grid *grid = BVH_RECORD(heap, Grid, link);
    Address first = link - BVH_ANALYTIC + sizeof(Grid) / HEAP_UNIT;
    global const BlockBoxes *boxes = HEAP_ELEMENT(heap, BlockBoxes, first, view->keys.key);
    float16 planes = convert_float16(*(global const uchar16 *)boxes->planes[axis][side]);
    if (view->deforms)
        planes = BLEND_KEYS(planes, convert_float16(*(global const uchar16 *)boxes[1].planes[axis][side]),
                            (float16)(view->keys.blend));
    return fma(planes, grid->step[axis] * inverse, fma(grid->lower[axis], inverse, -scaled_origin));
}

INLINE float16 min16(float16 a, float16 b) { return MIN(a, b); }
INLINE float16 max16(float16 a, float16 b) { return MAX(a, b); }

// A bit for each block whose box the ray meets. `near` gets where.
INLINE uint met_blocks(Heap heap, const Query *q, uint link, const GridView *view, float16 *near)
{
    *near =
        max16(max16(block_distances(heap, link, view, 0, q->aim.near_side.x, q->aim.inverse.x, q->aim.scaled_origin.x),
                    block_distances(heap, link, view, 1, q->aim.near_side.y, q->aim.inverse.y, q->aim.scaled_origin.y)),
              max16(block_distances(heap, link, view, 2, q->aim.near_side.z, q->aim.inverse.z, q->aim.scaled_origin.z),
                    q->start.t));
    float16 far = min16(
        min16(block_distances(heap, link, view, 0, q->aim.near_side.x ^ 1, q->aim.inverse.x, q->aim.scaled_origin.x),
              block_distances(heap, link, view, 1, q->aim.near_side.y ^ 1, q->aim.inverse.y, q->aim.scaled_origin.y)),
        min16(block_distances(heap, link, view, 2, q->aim.near_side.z ^ 1, q->aim.inverse.z, q->aim.scaled_origin.z),
              q->hit.t));
    return less_equal_bits16(*near, far * BOX_SLACK) & BVH_RECORD(heap, Grid, link)->blocks;
}

// One coordinate of a block's vertices: the first four rows without their last and without their first, and the fifth.
typedef struct {
    float16 left, right;
    float8 last;
} BlockAxis;

INLINE float16 four_rows(global const float *first, size_t row)
{
    return (float16)(*(global const LooseFour *)first, *(global const LooseFour *)(first + row),
                     *(global const LooseFour *)(first + 2 * row), *(global const LooseFour *)(first + 3 * row));
}

INLINE BlockAxis axis_at_key(global const float *first, size_t row)
{
    return (BlockAxis){four_rows(first, row), four_rows(first + 1, row), *(global const LooseEight *)(first + 4 * row)};
}

// Relative to the ray's origin.
INLINE BlockAxis block_axis(Heap heap, const GridView *view, uint axis, uint vertex, float origin)
{
    BlockAxis now = axis_at_key(grid_plane(heap, view, 0, axis) + vertex, view->row);
    if (view->deforms) {
        BlockAxis next = axis_at_key(grid_plane(heap, view, 1, axis) + vertex, view->row);
        now = (BlockAxis){BLEND_KEYS(now.left, next.left, (float16)(view->keys.blend)),
                          BLEND_KEYS(now.right, next.right, (float16)(view->keys.blend)),
                          BLEND_KEYS(now.last, next.last, (float8)(view->keys.blend))};
    }
    return (BlockAxis){now.left - origin, now.right - origin, now.last - origin};
}

// The corners of each quad, in the order of their vertices.
typedef struct {
    float16 a, b, c, d;
} QuadAxis;

INLINE QuadAxis sheared_quads(BlockAxis across, BlockAxis along, float shear)
{
    float16 left = fma(along.left, shear, across.left), right = fma(along.right, shear, across.right);
    float8 last = fma(along.last, shear, across.last);
    return (QuadAxis){left, right, (float16)(left.s4567, left.hi, last.s0123),
                      (float16)(right.s4567, right.hi, last.s1234)};
}

// Whether the ray is on or to one side of each edge, and in the upper half on or to the other.
INLINE uint edge_sides(float16 from_x, float16 from_y, float16 to_x, float16 to_y)
{
    float16 a = from_x * to_y, b = from_y * to_x;
    return less_equal_bits16(a, b) | less_equal_bits16(b, a) << 16;
}

INLINE uint2 block_corner(uint block) { return (uint2)(block % BLOCK_SIDE, block / BLOCK_SIDE) * BLOCK_SIDE; }

// A bit for each quad whose first triangle the ray's line passes through, and in the upper half for its second. It
// is the test of pierced_triangles, and as watertight.
INLINE uint pierced_quads(Heap heap, const Query *query, global const Grid *grid, const GridView *view, uint block)
{
    uint2 first = block_corner(block);
    uint vertex = first.y * view->row + first.x;
    BlockAxis z = block_axis(heap, view, query->aim.axes.z, vertex, query->aim.sheared_origin.z);
    QuadAxis x = sheared_quads(block_axis(heap, view, query->aim.axes.x, vertex, query->aim.sheared_origin.x), z,
                               query->aim.shear.x);
    QuadAxis y = sheared_quads(block_axis(heap, view, query->aim.axes.y, vertex, query->aim.sheared_origin.y), z,
                               query->aim.shear.y);
    uint diagonal = edge_sides(x.d, y.d, x.a, y.a);
    uint upper = edge_sides(x.a, y.a, x.b, y.b) & edge_sides(x.b, y.b, x.d, y.d) & diagonal;
    uint lower = edge_sides(x.a, y.a, x.c, y.c) & edge_sides(x.c, y.c, x.d, y.d) & diagonal;
    uint columns = min(grid->width - first.x, (uint)BLOCK_SIDE), rows = min(grid->height - first.y, (uint)BLOCK_SIDE);
    uint present = ((1U << columns) - 1) * 0x1111U & ((1U << BLOCK_SIDE * rows) - 1);
    return ((upper | upper >> 16) & present) | ((lower | lower >> 16) & present) << 16;
}

// `pierced` is not 0. Returns whether the query's hit changed.
INLINE bool offer_quads(Heap heap, Query *query, uint link, const GridView *view, uint block, uint pierced)
{
    uint2 first = block_corner(block);
    bool found = false;
    do {
        uint bit = lowest_bit(pierced);
        uint lane = 2 * (GRID_SIDE * (first.y + bit / BLOCK_SIDE % BLOCK_SIDE) + first.x + bit % BLOCK_SIDE) + bit / 16;
        Micropolygon triangle = find_micropolygon(heap, view, lane);
        float t = plane_distance(query, triangle.corner, triangle.edge1, triangle.edge2);
        found |= !(link == query->own_leaf && lane == query->start.lane) && offer_hit(heap, query, t, link, lane);
        pierced &= pierced - 1;
    } while (pierced);
    return found;
}

// A bit for each block that is to be tested. `near` gets where the ray enters it.
INLINE uint enter_grid(Heap heap, Query *query, uint link, const GridView *view, float16 *near, bool is_shadow)
{
    *near = 0;
    uint blocks = BVH_RECORD(heap, Grid, link)->blocks == 1 ? 1 : met_blocks(heap, query, link, view, near);
#ifdef FEATURE_PAGING
    if (blocks && !view->data) {
        note_absent_grid(heap, query, link, *near, blocks, is_shadow);
        return 0;
    }
#endif
    (void)is_shadow;
    return blocks;
}

INLINE bool offer_grid(Heap heap, Query *query, uint link, bool is_shadow)
{
    global const Grid *grid = BVH_RECORD(heap, Grid, link);
    GridView view = view_grid(heap, grid, query->time);
    float16 near;
    bool found = false;
    for (uint blocks = enter_grid(heap, query, link, &view, &near, is_shadow); blocks;) {
        uint block = lowest_bit(blocks), pierced = pierced_quads(heap, query, grid, &view, block);
        blocks &= blocks - 1;
        if (!pierced || !offer_quads(heap, query, link, &view, block, pierced))
            continue;
        if (is_shadow && !grid->see_through)
            return true;
        found = true;
        blocks &= less_equal_bits16(near, query->hit.t * BOX_SLACK);
    }
    return found;
}

#endif
