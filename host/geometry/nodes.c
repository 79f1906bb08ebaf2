#include "geometry/nodes.h"

// By the boxes' centres along each octant's diagonal. Opposite octants have opposite orders.
static void order_children(const Box *boxes, uint32_t count, uint32_t order[8])
{
    Lanes depths[BVH_WIDTH]; // along the diagonals of octants 0 to 3
    for (uint32_t k = 0; k < count; ++k) {
        Lanes centre = boxes[k].lower + boxes[k].upper;
        depths[k] = centre[0] * (Lanes){1, -1, 1, -1} + centre[1] * (Lanes){1, 1, -1, -1} + centre[2];
    }
    for (uint32_t child = 0; child < BVH_WIDTH; ++child) {
        IntLanes rank = {0};
        for (uint32_t other = 0; other < count && child < count; ++other)
            rank -= other < child ? depths[other] <= depths[child] : depths[other] < depths[child];
        for (uint32_t octant = 0; octant < 4; ++octant) {
            uint32_t position = child < count ? (uint32_t)rank[octant] : child;
            order[octant] |= child << 4 * position;
            order[7 - octant] |= child << 4 * (7 - position);
        }
    }
}

static void write_wide_planes(const Box *boxes, uint32_t count, WideNode *node)
{
    for (uint32_t k = 0; k < BVH_WIDTH; ++k) {
        Box box = k < count ? (Box){boxes[k].lower - box_margin(boxes[k]), boxes[k].upper + box_margin(boxes[k])}
                            : empty_box();
        for (int axis = 0; axis < 3; ++axis) {
            node->planes[axis][0][k] = box.lower[axis];
            node->planes[axis][1][k] = box.upper[axis];
        }
    }
}

static void write_packed_planes(const Box *boxes, uint32_t count, PackedNode *node)
{
    Box all = empty_box();
    for (uint32_t k = 0; k < count; ++k)
        all = box_union(all, boxes[k]);
    Lanes margin = box_margin(all);
    node->present = (u8)((1U << count) - 1);
    for (int axis = 0; axis < 3 && count; ++axis) {
        double origin = node->origin[axis] = all.lower[axis] - 2 * margin[axis];
        int exponent = 0;
        frexp(((double)all.upper[axis] + margin[axis] - origin) / 255, &exponent);
        node->exponents[axis] = (u8)(exponent + 127);
        double steps = ldexp(1, -exponent);
        for (uint32_t k = 0; k < count; ++k) {
            node->planes[axis][0][k] = (u8)floor(((double)boxes[k].lower[axis] - margin[axis] - origin) * steps);
            node->planes[axis][1][k] = (u8)ceil(((double)boxes[k].upper[axis] + margin[axis] - origin) * steps);
        }
    }
}

void write_node(const Tree *tree, const Branch *branch, const uint32_t *links, const BoxSweep *sweeps,
                NodeFormat format, void *node)
{
    NodeLinks *header = node;
    Box boxes[BVH_WIDTH];
    // A ray that is not a number can enter an empty child. This link ends its walk.
    for (uint32_t k = 0; k < BVH_WIDTH; ++k)
        header->children[k] = k < branch->count ? links[k] : BVH_END;
    for (uint32_t k = 0; k < branch->count; ++k)
        boxes[k] = tree->nodes[branch->children[k]].box;
    order_children(boxes, branch->count, header->order);
    for (uint32_t k = 0; sweeps && k < branch->count; ++k)
        boxes[k] = sweeps[k].start;
    if (sweeps)
        write_drift(sweeps, branch->count, (NodeDrift *)((char *)node + node_size(format)));
    if (format == NODES_WIDE)
        write_wide_planes(boxes, branch->count, node);
    else
        write_packed_planes(boxes, branch->count, node);
}
