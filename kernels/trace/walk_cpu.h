// The CPU profile's walk. Several rays advance in turn, sorted into lists by what they do next. Each list
// is a loop without unpredictable branches, whose rays do not wait for each other, and a ray's next node
// is on its way from memory while the others take their step.
#ifndef KERNELS_TRACE_WALK_CPU_H
#define KERNELS_TRACE_WALK_CPU_H

#include "trace/leaves.h"

enum {
    WALKER_COUNT = 64,
    WALKER_STACK = 2 * (BVH_WIDTH - 1) * BVH_MAX_DEPTH + 2 * BVH_WIDTH,
};

typedef struct {
    Query query;
    uint top; // the stack's top is what the ray visits next
    uint path;
    uint pierced;
    uint blocks;     // of the grid on top, that are left
    uint padding[8]; // to an odd number of cache lines, which spreads the walkers over the cache's sets
    Aim outer;       // while it is in an instance
#ifdef FEATURE_GRIDS
    float16 block_distances;
#endif
    uint links[WALKER_STACK];
    float distances[WALKER_STACK];
} __attribute__((aligned(64))) Walker;

typedef struct {
    Walker **at_node, **at_drifting_node, **at_triangles, **at_other, **at_block; // the ends of the lists
} Agenda;

typedef uint8 __attribute__((aligned(4))) LooseWords;
typedef float8 __attribute__((aligned(4))) LooseFloats;

// Writes to every list and lengthens one, since the choice is too random to branch on.
INLINE void schedule(Heap heap, Agenda *agenda, Walker *walker, uint link, uint count)
{
    global const uchar *next = BVH_RECORD(heap, uchar, link);
#pragma unroll
    for (size_t line = 0; line < 4; ++line)
        prefetch_line(next + 64 * line);
    *agenda->at_node = *agenda->at_triangles = *agenda->at_other = walker;
    uint lengthened = count << (link & BVH_KIND_BITS);
    uint drifts = tree_drifts(&walker->query);
#ifdef FEATURE_MOTION
    // A node's drift, or a leaf's second key.
    prefetch_line(next + (size_t)drifts * 256);
    prefetch_line(next + (size_t)drifts * 320);
    *agenda->at_drifting_node = walker;
    agenda->at_drifting_node += lengthened & drifts;
#endif
    agenda->at_node += lengthened & (1 - drifts);
    agenda->at_triangles += lengthened >> 1 & 1;
    agenda->at_other += lengthened > 3;
}

INLINE void schedule_top(Heap heap, Agenda *agenda, Walker *walker, uint top)
{
    walker->top = top;
    schedule(heap, agenda, walker, walker->links[top], 1);
}

INLINE void schedule_root(Agenda *agenda, Walker *walker)
{
    if (tree_drifts(&walker->query))
        *agenda->at_drifting_node++ = walker;
    else
        *agenda->at_node++ = walker;
}

// `side` is 0 for the planes that the ray meets first.
INLINE float8 plane_distances(global const WideNode *node, const Query *q, uint axis, uint side, bool drifts)
{
    side ^= ((const uint *)&q->aim.near_side)[axis];
    float inverse = ((const float *)&q->aim.inverse)[axis];
    float8 distances =
        fma(*(global const float8 *)node->planes[axis][side], inverse, -((const float *)&q->aim.scaled_origin)[axis]);
    return drifts ? add_drift((global const NodeDrift *)(node + 1), axis, side, q->drift * inverse, distances)
                  : distances;
}

// Replaces the node on top of the stack with the children that the ray meets, the nearest on top.
INLINE uint open_node(Heap heap, Walker *walker, bool is_shadow, bool drifts)
{
    const Query *q = &walker->query;
    uint top = walker->top;
    global const WideNode *node = HEAP_RECORD(heap, WideNode, walker->links[top]);
    float8 near = max8(max8(plane_distances(node, q, 0, 0, drifts), plane_distances(node, q, 1, 0, drifts)),
                       max8(plane_distances(node, q, 2, 0, drifts), q->start.t));
    float8 far = min8(min8(plane_distances(node, q, 0, 1, drifts), plane_distances(node, q, 1, 1, drifts)),
                      min8(plane_distances(node, q, 2, 1, drifts), q->hit.t));
    far *= BOX_SLACK;
    uint8 children = *(global const uint8 *)node->links.children;
    if (!is_shadow) {
        uint8 order = (uint8)(node->links.order[q->aim.near_side.w]) >> (uint8)(28, 24, 20, 16, 12, 8, 4, 0);
        near = as_float8(permute8(as_uint8(near), order));
        far = as_float8(permute8(as_uint8(far), order));
        children = permute8(children, order);
    }
    uint met = less_equal_bits8(near, far);
    *(LooseWords *)(walker->links + top) = compress8(children, met);
    if (!is_shadow)
        *(LooseFloats *)(walker->distances + top) = as_float8(compress8(as_uint8(near), met));
    return top + count_bits(met) - 1;
}

// Drops the leaf on top of the stack and all that lies behind the new hit. Returns the new top.
INLINE uint drop_hidden(Walker *walker)
{
    uint count = walker->top, kept = 0;
    float8 limit = walker->query.hit.t * BOX_SLACK;
    for (uint first = 0; first < count; first += 8) {
        float8 distances = *(LooseFloats *)(walker->distances + first);
        uint keep = less_equal_bits8(distances, limit) & ((1U << min(count - first, 8U)) - 1);
        *(LooseWords *)(walker->links + kept) = compress8(*(LooseWords *)(walker->links + first), keep);
        *(LooseFloats *)(walker->distances + kept) = as_float8(compress8(as_uint8(distances), keep));
        kept += count_bits(keep);
    }
    return kept - 1;
}

INLINE uint top_after_leaf(Heap heap, Walker *walker, bool found, bool is_shadow)
{
    if (!is_shadow)
        return drop_hidden(walker);
    return found && settles_query(heap, &walker->query, is_shadow) ? 0 : walker->top - 1;
}

INLINE void start_walker(Heap heap, Walker *walker, Segment segment, uint path, uint field)
{
    begin_query(&walker->query, load_ray(segment, path, field), load_hit(segment, path, field));
    walker->path = path;
    walker->top = 1;
    walker->links[0] = BVH_END;
    walker->distances[0] = 0;
    walker->links[1] = enter_top_level(heap, &walker->query);
}

// These three return the new top.
INLINE uint visit_leaf(Heap heap, Walker *walker, bool is_shadow)
{
    bool found = offer_leaf(heap, &walker->query, walker->links[walker->top], is_shadow);
    return found ? top_after_leaf(heap, walker, true, is_shadow) : walker->top - 1;
}

INLINE uint visit_exit(Heap heap, Walker *walker)
{
    leave_instance(heap, &walker->query);
    walker->query.aim = walker->outer;
    return walker->top - 1;
}

INLINE uint visit_instance(Heap heap, Walker *walker)
{
    walker->outer = walker->query.aim;
    uint top = walker->top, object = enter_instance(heap, &walker->query, walker->links[top]);
    if (!object)
        return top - 1;
    walker->links[top] = BVH_LEAVE_INSTANCE;
    walker->distances[top] = 0;
    walker->links[top + 1] = object;
    return top + 1;
}

// What `at_other` holds, by kind.
enum { AT_END, AT_EXIT, AT_INSTANCE, AT_LEAF, AT_GRID, OTHER_KINDS };

typedef struct {
    Walker *lists[OTHER_KINDS][WALKER_COUNT];
    uint counts[OTHER_KINDS];
} Others;

INLINE void sort_others(Heap heap, Walker **first, Walker **end, Others *others)
{
    ulong counts = 0; // a byte each, in a register
    for (Walker **entry = first; entry < end; ++entry) {
        uint link = (*entry)->links[(*entry)->top], is_leaf = (link & BVH_KIND_BITS) == BVH_ANALYTIC;
        uint kind = min(link / 4, (uint)AT_INSTANCE) + is_leaf;
#ifdef FEATURE_GRIDS
        kind += is_leaf & (BVH_RECORD(heap, Grid, link)->kind == SHAPE_GRID);
#endif
        others->lists[kind][counts >> 8 * kind & 255] = *entry;
        counts += 1UL << 8 * kind;
    }
#pragma unroll
    for (uint kind = 0; kind < OTHER_KINDS; ++kind)
        others->counts[kind] = counts >> 8 * kind & 255;
    (void)heap;
}

#ifdef FEATURE_GRIDS

// Keeps the walker at its grid if any blocks are left.
INLINE void schedule_block(Heap heap, Agenda *agenda, Walker *walker, uint count)
{
    uint is_done = count & (walker->blocks == 0), top = walker->top;
    *agenda->at_block = walker;
    agenda->at_block += count - is_done;
    walker->top = top - is_done;
    schedule(heap, agenda, walker, walker->links[top - 1], is_done);
}

INLINE void visit_grid(Heap heap, Agenda *agenda, Walker *walker, bool is_shadow)
{
    uint link = walker->links[walker->top];
    GridView view = view_grid(heap, BVH_RECORD(heap, Grid, link), walker->query.time);
    walker->blocks = enter_grid(heap, &walker->query, link, &view, &walker->block_distances, is_shadow);
    schedule_block(heap, agenda, walker, 1);
}

// Tests one block for each walker in the list that starts at `first`.
INLINE void visit_blocks(Heap heap, Agenda *agenda, Walker **first, bool is_shadow)
{
    Walker *at_hit[WALKER_COUNT + 1], **hits_end = at_hit, **end = agenda->at_block;
    agenda->at_block = first;
    for (Walker **entry = first; entry < end; ++entry) {
        Walker *walker = *entry;
        global const Grid *grid = BVH_RECORD(heap, Grid, walker->links[walker->top]);
        GridView view = view_grid(heap, grid, walker->query.time);
        walker->pierced = pierced_quads(heap, &walker->query, grid, &view, lowest_bit(walker->blocks));
        uint missed = walker->pierced == 0;
        *hits_end = walker;
        hits_end += 1 - missed;
        walker->blocks &= walker->blocks - missed;
        schedule_block(heap, agenda, walker, missed);
    }
    for (Walker **entry = at_hit; entry < hits_end; ++entry) {
        Walker *walker = *entry;
        uint link = walker->links[walker->top], blocks = walker->blocks;
        GridView view = view_grid(heap, BVH_RECORD(heap, Grid, link), walker->query.time);
        bool found = offer_quads(heap, &walker->query, link, &view, lowest_bit(blocks), walker->pierced);
        uint below = top_after_leaf(heap, walker, found, is_shadow);
        blocks &= (blocks - 1) & less_equal_bits16(walker->block_distances, walker->query.hit.t * BOX_SLACK);
        walker->blocks = is_shadow && found && settles_query(heap, &walker->query, true) ? 0 : blocks;
        walker->links[walker->top = below + 1] = link;
        schedule_block(heap, agenda, walker, 1);
    }
}

#endif

// Traces the ray at `field` of each path in a queue, and stores its hit.
INLINE void trace_queue(Heap heap, Segment segment, uint queue, uint field, bool is_shadow)
{
    Walker walkers[WALKER_COUNT];
    Walker *at_node[WALKER_COUNT + 1], *at_triangles[WALKER_COUNT + 1], *at_other[WALKER_COUNT + 1];
    Walker *at_hit[WALKER_COUNT + 1], *at_drifting_node[WALKER_COUNT + 1];
    Walker *at_block[WALKER_COUNT + 1];
    Agenda agenda = {at_node, at_drifting_node, at_triangles, at_other, at_block};
    Others others;
    global const ushort *paths = segment.state->queues[queue];
    uint count = segment.state->counts[queue], started = min(count, (uint)WALKER_COUNT);
    for (uint k = 0; k < started; ++k) {
        start_walker(heap, walkers + k, segment, paths[k], field);
        schedule_root(&agenda, walkers + k);
    }

    // Each loop refills its own list from the front, never past the entry that it is reading.
    for (uint finished = 0; finished < count;) {
        Walker **end = agenda.at_node;
        agenda.at_node = at_node;
        for (Walker **entry = at_node; entry < end; ++entry)
            schedule_top(heap, &agenda, *entry, open_node(heap, *entry, is_shadow, false));
#ifdef FEATURE_MOTION
        end = agenda.at_drifting_node;
        agenda.at_drifting_node = at_drifting_node;
        for (Walker **entry = at_drifting_node; entry < end; ++entry)
            schedule_top(heap, &agenda, *entry, open_node(heap, *entry, is_shadow, true));
#endif

        Walker **hits_end = at_hit;
        end = agenda.at_triangles;
        agenda.at_triangles = at_triangles;
        for (Walker **entry = at_triangles; entry < end; ++entry) {
            Walker *walker = *entry;
            uint top = walker->top;
            walker->pierced = pierced_triangles(heap, &walker->query, walker->links[top]);
            uint missed = walker->pierced == 0;
            *hits_end = walker;
            hits_end += 1 - missed;
            walker->top = top - missed;
            schedule(heap, &agenda, walker, walker->links[top - 1], missed);
        }

        for (Walker **entry = at_hit; entry < hits_end; ++entry) {
            Walker *walker = *entry;
            bool found = offer_triangles(heap, &walker->query, walker->links[walker->top], walker->pierced);
            schedule_top(heap, &agenda, walker, top_after_leaf(heap, walker, found, is_shadow));
        }

        sort_others(heap, at_other, agenda.at_other, &others);
        agenda.at_other = at_other;
#ifdef FEATURE_GRIDS
        visit_blocks(heap, &agenda, at_block, is_shadow);
        for (uint k = 0; k < others.counts[AT_GRID]; ++k)
            visit_grid(heap, &agenda, others.lists[AT_GRID][k], is_shadow);
#endif
        for (uint k = 0; k < others.counts[AT_LEAF]; ++k)
            schedule_top(heap, &agenda, others.lists[AT_LEAF][k],
                         visit_leaf(heap, others.lists[AT_LEAF][k], is_shadow));
        for (uint k = 0; k < others.counts[AT_INSTANCE]; ++k)
            schedule_top(heap, &agenda, others.lists[AT_INSTANCE][k],
                         visit_instance(heap, others.lists[AT_INSTANCE][k]));
        for (uint k = 0; k < others.counts[AT_INSTANCE]; ++k) {
            Aim *aim = &others.lists[AT_INSTANCE][k]->query.aim;
            aim_ray(aim, aim->origin.xyz, aim->direction.xyz);
        }
        for (uint k = 0; k < others.counts[AT_EXIT]; ++k)
            schedule_top(heap, &agenda, others.lists[AT_EXIT][k], visit_exit(heap, others.lists[AT_EXIT][k]));
        for (uint k = 0; k < others.counts[AT_END]; ++k) {
            Walker *walker = others.lists[AT_END][k];
            store_outcome(heap, segment, walker->path, field, &walker->query, is_shadow);
            ++finished;
            if (started < count) {
                prefetch_ahead(segment, queue, started, count);
                start_walker(heap, walker, segment, paths[started++], field);
                schedule_root(&agenda, walker);
            }
        }
    }
}

#endif
