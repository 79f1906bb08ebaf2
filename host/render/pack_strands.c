// The leaves of curves and points.
#include "geometry/pieces.h"
#include "render/packer.h"

_Static_assert(sizeof(StrandLeaf) % BVH_ALIGNMENT == 0, "a shape's leaves lie in a row");

enum { PARALLEL_LEAVES = 1024 };

static Address pack_first_vertices(Packer *packer, const Strands *strands)
{
    size_t count = strands->curves.count;
    Address address = heap_allocate(packer->heap, (count + 1) * sizeof(uint32_t), HEAP_UNIT, packer->error);
    uint32_t *firsts = heap_at(packer->heap, address);
    for (size_t i = 0; address && i <= count; ++i)
        firsts[i] = i < count ? strands->curves.items[i].first_vertex : (uint32_t)strands->vertices.count;
    return address;
}

static Patch ribbon_patch(const Piece *piece, const RibbonSides *ribbon)
{
    Patch patch = {0};
    for (int k = 0; k < 4; ++k)
        patch.corners[k] = vec_float4(
            vec_add(vec_load(piece->ends[k & 1]), vec_scale(vec_load(ribbon->sides[k & 1]), k < 2 ? -1 : 1)), 0);
    return patch;
}

// Takes the pieces from `first` on, and returns their bounds.
static Bounds fill_leaf(const Heap *heap, const Pieces *pieces, size_t first, StrandLeaf *leaf)
{
    Bounds bounds = empty_bounds();
    for (size_t lane = 0; lane < LEAF_PIECES && first + lane < pieces->count; ++lane) {
        uint32_t index = pieces->order[first + lane].piece;
        const Piece *piece = pieces->pieces + index;
        double radius = most(piece->details.radii[0], piece->details.radii[1]), size = 0;
        for (int end = 0; end < 2; ++end) {
            Vec3 p = vec_load(piece->ends[end]), margin = vec_splat(radius);
            bounds = bounds_union(bounds, (Bounds){vec_sub(p, margin), vec_add(p, margin)});
            for (int axis = 0; axis < 3; ++axis) {
                leaf->ends[end][axis][lane] = piece->ends[end][axis];
                size = most(size, fabsf(piece->ends[end][axis]));
            }
        }
        leaf->reaches[lane] = (float)(1.001 * radius + 0x1p-21 * size);
        leaf->pieces[lane] = piece->details;
        leaf->present |= (u8)(1U << lane);
        if (pieces->ribbons)
            ((Patch *)heap_at(heap, leaf->patches))[lane] = ribbon_patch(piece, pieces->ribbons + index);
    }
    return bounds;
}

static void write_leaves(Packer *packer, uint32_t index, const Pieces *pieces)
{
    const Strands *strands = &packer->scene->shapes.items[index].strands;
    const ShapeEntry *entry = packer->layout.shapes + index;
    Heap *heap = packer->heap;
    size_t count = (pieces->count + LEAF_PIECES - 1) / LEAF_PIECES;
    bool is_bezier = strands->basis == CURVE_BEZIER;
    const StrandLeaf blank = {
        .kind = SHAPE_STRANDS,
        .surface = entry->surface,
        .see_through = entry->is_see_through,
        .form = (u8)strands->form,
        .is_polyline = strands->basis == CURVE_LINEAR,
        .span_step = (u16)(!strands->repeats_u ? 0
                           : is_bezier         ? strands->degree
                                               : 1),
        .span_overlap = (u16)(is_bezier ? 1 : span_degree(strands)),
        .first_vertices = pack_first_vertices(packer, strands),
        .patches = pieces->ribbons ? heap_allocate(heap, pieces->count * sizeof(Patch), HEAP_UNIT, packer->error) : 0};
    Address first = heap_allocate(heap, count * sizeof(StrandLeaf), BVH_ALIGNMENT, packer->error);
    Primitive *primitives = packer_failed(packer) ? NULL : ALLOCATE(Primitive, count, packer->error);
    if (!primitives)
        return;
#pragma omp parallel for if (count > PARALLEL_LEAVES)
    for (size_t i = 0; i < count; ++i) {
        Address address = first + (Address)(i * sizeof(StrandLeaf) / HEAP_UNIT);
        StrandLeaf *leaf = heap_at(heap, address);
        *leaf = blank;
        leaf->face = (uint32_t)i;
        leaf->patches += pieces->ribbons ? (Address)(i * LEAF_PIECES * sizeof(Patch) / HEAP_UNIT) : 0;
        primitives[i] = make_primitive(fill_leaf(heap, pieces, i * LEAF_PIECES, leaf), 0, address);
    }
    set_own_leaves(&packer->layout, index, primitives, count);
}

bool pack_strands(Packer *packer)
{
    Layout *layout = &packer->layout;
    for (uint32_t i = 0; i < packer->scene->shapes.count && !packer_failed(packer); ++i) {
        const Shape *shape = packer->scene->shapes.items + i;
        if (shape->kind != SHAPE_STRANDS)
            continue;
        if (!layout->parts.items[layout->shapes[i].part].is_placed) {
            set_own_leaves(layout, i, NULL, 0);
            continue;
        }
        Transform transform = shape_to_part(layout, i);
        Pieces pieces;
        if (cut_strands(&shape->strands, &transform, &pieces, packer->error))
            write_leaves(packer, i, &pieces);
        free_pieces(&pieces);
        packer->features |= FEATURE_STRANDS;
    }
    return !packer_failed(packer);
}
