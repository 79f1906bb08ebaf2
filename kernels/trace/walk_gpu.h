// The GPU profile's walk: a ray a work-item, over compressed nodes, with one stack entry a level.
// After Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs".
#ifndef KERNELS_TRACE_WALK_GPU_H
#define KERNELS_TRACE_WALK_GPU_H

#include "trace/leaves.h"

// `drift` is 0 if the node has no NodeDrift.
INLINE float8 plane_distances(global const PackedNode *node, uint axis, uint side, float inverse, float scaled_origin,
                              float drift)
{
    float step = as_float((uint)node->exponents[axis] << 23) * inverse;
    float8 planes = convert_float8(*(global const uchar8 *)node->planes[axis][side]);
    float8 distances = fma(planes, step, fma(node->origin[axis], inverse, -scaled_origin));
    return drift != 0 ? add_drift((global const NodeDrift *)(node + 1), axis, side, drift * inverse, distances)
                      : distances;
}

// The children that the ray meets, four bits each (8 + index), the nearest lowest.
INLINE uint met_children(global const PackedNode *node, const Query *q, float drift)
{
    float8 near =
        fmax(fmax(plane_distances(node, 0, q->aim.near_side.x, q->aim.inverse.x, q->aim.scaled_origin.x, drift),
                  plane_distances(node, 1, q->aim.near_side.y, q->aim.inverse.y, q->aim.scaled_origin.y, drift)),
             fmax(plane_distances(node, 2, q->aim.near_side.z, q->aim.inverse.z, q->aim.scaled_origin.z, drift),
                  q->start.t));
    float8 far =
        fmin(fmin(plane_distances(node, 0, q->aim.near_side.x ^ 1, q->aim.inverse.x, q->aim.scaled_origin.x, drift),
                  plane_distances(node, 1, q->aim.near_side.y ^ 1, q->aim.inverse.y, q->aim.scaled_origin.y, drift)),
             fmin(plane_distances(node, 2, q->aim.near_side.z ^ 1, q->aim.inverse.z, q->aim.scaled_origin.z, drift),
                  q->hit.t));
    uint met = less_equal_bits8(near, far * BOX_SLACK) & node->present;
    uint order = node->links.order[q->aim.near_side.w], list = 0;
#pragma unroll
    for (int shift = 28; shift >= 0; shift -= 4) {
        uint child = order >> shift & 7;
        list = met >> child & 1 ? list << 4 | 8 | child : list;
    }
    return list;
}

INLINE void walk(Heap heap, Query *query, Ray ray, bool is_shadow)
{
    uint2 stack[2 * BVH_MAX_DEPTH]; // a node, and its children that are left
    uint depth = 0, instance_depth = 0;
    uint link = enter_top_level(heap, query);
    for (;;) { // ends because the tree is finite
        uint kind = link & BVH_KIND_BITS;
        bool found = false;
        if (kind == BVH_NODE) {
            uint list = met_children(HEAP_RECORD(heap, PackedNode, link), query, tree_drifts(query) ? query->drift : 0);
            if (list)
                stack[depth++] = (uint2)(link, list);
        } else if (kind == BVH_TRIANGLES) {
            uint pierced = pierced_triangles(heap, query, link);
            found = pierced && offer_triangles(heap, query, link, pierced);
        } else if (kind == BVH_ANALYTIC) {
            found = offer_leaf(heap, query, link, is_shadow);
        } else if ((link = enter_instance(heap, query, link))) {
            aim_ray(&query->aim, query->aim.origin.xyz, query->aim.direction.xyz);
            instance_depth = depth;
            continue;
        }
        if (depth == 0 || (found && settles_query(heap, query, is_shadow)))
            return;
        if (query->instance && depth == instance_depth) {
            leave_instance(heap, query);
            aim_ray(&query->aim, ray.origin, ray.direction);
        }
        uint2 entry = stack[depth - 1];
        link = HEAP_RECORD(heap, PackedNode, entry.x)->links.children[entry.y & 7];
        stack[depth - 1].y = entry.y >> 4;
        depth -= entry.y < 16;
    }
}

// Traces the ray at `field` of each path in a queue, and stores its hit.
INLINE void trace_queue(Heap heap, Segment segment, uint queue, uint field, bool is_shadow)
{
    GROUP_FOR (k, segment.state->counts[queue]) {
        uint path = segment.state->queues[queue][k];
        Ray ray = load_ray(segment, path, field);
        Query query;
        begin_query(&query, ray, load_hit(segment, path, field));
        walk(heap, &query, ray, is_shadow);
        store_outcome(heap, segment, path, field, &query, is_shadow);
    }
}

#endif
