// The binary tree: binned SAH splits. Each level moves the primitives to the other of two arrays.
#include "geometry/tree.h"

enum {
    MAX_BINS = 32,
    MAX_SAH_DEPTH = 40, // halving from there on keeps the height within what the collapse can fold
    TASK_PRIMITIVES = 4096,
    SHARED_PRIMITIVES = 1 << 16, // from here on, threads share the work of a single split
    CHUNKS = 32,
};

// Primitives in the low half, and leaf places that they take in the high half.
typedef uint64_t Tally;

typedef struct {
    Box boxes[MAX_BINS][3];
    Tally tallies[MAX_BINS][3];
} Bins;

typedef struct {
    size_t first, count;
    Box box, centres; // a centre is lower + upper
    Tally tally;
} Range;

typedef struct {
    Lanes origin, scale;
    int bin_count;
    int axis, bin; // the first bin on the right; 0 if no split was found
} Split;

typedef struct {
    Tree *tree;
    uint32_t node_count;
} Builder;

static inline Lanes centre_of(const Primitive *primitive)
{
    return lanes_xyz(primitive->box.lower + primitive->box.upper);
}

static inline Tally tally_of(const Primitive *primitive)
{
    return 1 | (Tally)(primitive->source & PRIMITIVE_SOLITARY ? LEAF_TRIANGLES : 1) << 32;
}

// A leaf costs the same however full it is.
static inline float leaves_for(Tally tally)
{
    uint32_t leaves = ((uint32_t)(tally >> 32) + LEAF_TRIANGLES - 1) / LEAF_TRIANGLES;
    return (float)leaves;
}

static inline IntLanes bins_of(const Split *split, const Primitive *primitive)
{
    return __builtin_convertvector((centre_of(primitive) - split->origin) * split->scale, IntLanes);
}

static Box measure_centres(const Primitive *primitives, size_t count)
{
    Box centres = empty_box();
    for (size_t i = 0; i < count; ++i)
        centres = box_union(centres, (Box){centre_of(primitives + i), centre_of(primitives + i)});
    return centres;
}

static Range measure(const Primitive *primitives, size_t first, size_t count)
{
    Range range = {first, count, empty_box(), measure_centres(primitives + first, count), 0};
    for (size_t i = first; i < first + count; ++i) {
        range.box = box_union(range.box, primitives[i].box);
        range.tally += tally_of(primitives + i);
    }
    return range;
}

static Split plan_bins(const Range *range)
{
    Split split = {.origin = range->centres.lower, .bin_count = (int)smaller(MAX_BINS, 8 + range->count / 8)};
    Lanes size = range->centres.upper - range->centres.lower;
    split.scale = (Lanes)((IntLanes)(((float)split.bin_count - 0.001F) / size) & (size > 1e-30F));
    return split;
}

static void fill_bins(Bins *bins, const Split *split, const Primitive *primitives, size_t count)
{
    for (int bin = 0; bin < split->bin_count; ++bin) {
        for (int axis = 0; axis < 3; ++axis) {
            bins->boxes[bin][axis] = empty_box();
            bins->tallies[bin][axis] = 0;
        }
    }
    const Split plan = *split;
    for (const Primitive *primitive = primitives; primitive < primitives + count; ++primitive) {
        IntLanes index = bins_of(&plan, primitive);
        Box box = primitive->box;
        Tally tally = tally_of(primitive);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) {
            bins->boxes[index[axis]][axis] = box_union(bins->boxes[index[axis]][axis], box);
            bins->tallies[index[axis]][axis] += tally;
        }
    }
}

// The cost of three boxes with their tallies, one for each axis.
static inline Lanes side_costs(const Box boxes[3], const Tally tallies[3])
{
    Lanes a = boxes[0].upper - boxes[0].lower, b = boxes[1].upper - boxes[1].lower, c = boxes[2].upper - boxes[2].lower;
    Lanes x = {a[0], b[0], c[0]}, y = {a[1], b[1], c[1]}, z = {a[2], b[2], c[2]};
    return (x * (y + z) + y * z) * (Lanes){leaves_for(tallies[0]), leaves_for(tallies[1]), leaves_for(tallies[2])};
}

static inline void add_bin(const Bins *bins, int bin, Box boxes[3], Tally tallies[3])
{
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
        boxes[axis] = box_union(boxes[axis], bins->boxes[bin][axis]);
        tallies[axis] += bins->tallies[bin][axis];
    }
}

// An empty side's cost is infinity times 0, which no comparison picks.
static void choose_split(const Bins *bins, Split *split)
{
    Lanes right_costs[MAX_BINS];
    Box right[3] = {empty_box(), empty_box(), empty_box()}, left[3] = {empty_box(), empty_box(), empty_box()};
    Tally right_tallies[3] = {0}, left_tallies[3] = {0};
    for (int bin = split->bin_count - 1; bin > 0; --bin) {
        add_bin(bins, bin, right, right_tallies);
        right_costs[bin] = side_costs(right, right_tallies);
    }
    Lanes best = lanes_splat(INFINITY);
    IntLanes best_bins = {0};
    for (int bin = 1; bin < split->bin_count; ++bin) {
        add_bin(bins, bin - 1, left, left_tallies);
        Lanes cost = side_costs(left, left_tallies) + right_costs[bin];
        IntLanes is_better = cost < best;
        best_bins = (best_bins & ~is_better) | (bin & is_better);
        best = lanes_min(cost, best);
    }
    split->axis = best[2] < best[0] && best[2] < best[1] ? 2 : best[1] < best[0];
    split->bin = best_bins[split->axis];
}

static void add_to_sides(const Bins *bins, const Split *split, Range sides[2])
{
    for (int bin = 0; bin < split->bin_count; ++bin) {
        Range *side = sides + (bin >= split->bin);
        side->box = box_union(side->box, bins->boxes[bin][split->axis]);
        side->tally += bins->tallies[bin][split->axis];
    }
}

static void partition(const Split *split, const Primitive *from, size_t count, Primitive *left, Primitive *right)
{
    const int axis = split->axis, bin = split->bin;
    const float origin = split->origin[axis], scale = split->scale[axis];
    for (const Primitive *primitive = from; primitive < from + count; ++primitive) {
        size_t goes_left = (int)((primitive->lower[axis] + primitive->upper[axis] - origin) * scale) < bin;
        right[(left - right) & -(ptrdiff_t)goes_left] = *primitive;
        left += goes_left;
        right += 1 - goes_left;
    }
}

static void place_sides(const Tree *tree, const Range *range, Range sides[2])
{
    sides[0].first = range->first < tree->primitive_count ? range->first + tree->primitive_count
                                                          : range->first - tree->primitive_count;
    sides[0].count = (uint32_t)sides[0].tally;
    sides[1].first = sides[0].first + sides[0].count;
    sides[1].count = (uint32_t)sides[1].tally;
}

// The two are not inlined, so that their bins are off the stack during the recursion.
__attribute__((noinline)) static bool split_alone(Tree *tree, const Range *range, Range sides[2])
{
    Primitive *primitives = tree->primitives;
    Bins bins;
    Split split = plan_bins(range);
    fill_bins(&bins, &split, primitives + range->first, range->count);
    choose_split(&bins, &split);
    if (!split.bin)
        return false;
    add_to_sides(&bins, &split, sides);
    place_sides(tree, range, sides);
    partition(&split, primitives + range->first, range->count, primitives + sides[0].first,
              primitives + sides[1].first);
    for (int k = 0; k < 2; ++k)
        sides[k].centres = measure_centres(primitives + sides[k].first, sides[k].count);
    return true;
}

static size_t chunk_start(const Range *range, size_t chunk) { return range->first + range->count * chunk / CHUNKS; }

static size_t chunk_size(const Range *range, size_t chunk)
{
    return chunk_start(range, chunk + 1) - chunk_start(range, chunk);
}

static void merge_bins(const Bins *chunks, Bins *all, const Split *split)
{
    *all = chunks[0];
    for (size_t chunk = 1; chunk < CHUNKS; ++chunk)
        for (int bin = 0; bin < split->bin_count; ++bin)
            add_bin(chunks + chunk, bin, all->boxes[bin], all->tallies[bin]);
}

__attribute__((noinline)) static bool split_together(Tree *tree, const Range *range, Range sides[2])
{
    Primitive *primitives = tree->primitives;
    Bins chunks[CHUNKS], all;
    Split split = plan_bins(range);
#pragma omp taskloop default(shared) grainsize(1)
    for (size_t chunk = 0; chunk < CHUNKS; ++chunk)
        fill_bins(chunks + chunk, &split, primitives + chunk_start(range, chunk), chunk_size(range, chunk));
    merge_bins(chunks, &all, &split);
    choose_split(&all, &split);
    if (!split.bin)
        return false;

    uint32_t before[CHUNKS + 1][2] = {{0}}; // how many primitives the earlier chunks send to each side
    for (size_t chunk = 0; chunk < CHUNKS; ++chunk) {
        add_to_sides(chunks + chunk, &split, sides);
        for (int k = 0; k < 2; ++k)
            before[chunk + 1][k] = (uint32_t)sides[k].tally;
    }
    place_sides(tree, range, sides);
    Box centres[CHUNKS][2];
#pragma omp taskloop default(shared) grainsize(1)
    for (size_t chunk = 0; chunk < CHUNKS; ++chunk) {
        Primitive *to[2] = {primitives + sides[0].first + before[chunk][0],
                            primitives + sides[1].first + before[chunk][1]};
        partition(&split, primitives + chunk_start(range, chunk), chunk_size(range, chunk), to[0], to[1]);
        for (int k = 0; k < 2; ++k)
            centres[chunk][k] = measure_centres(to[k], before[chunk + 1][k] - before[chunk][k]);
    }
    for (size_t chunk = 0; chunk < CHUNKS; ++chunk)
        for (int k = 0; k < 2; ++k)
            sides[k].centres = box_union(sides[k].centres, centres[chunk][k]);
    return true;
}

// Each task has its own stock of node numbers, so that threads seldom touch the shared count.
typedef struct {
    uint32_t next, end;
} Stock;

enum { STOCK_NODES = 128 };

static bool is_one_family(const Tree *tree, const Range *range)
{
    const Primitive *primitives = tree->primitives + range->first;
    for (size_t i = 1; tree->families && i < range->count; ++i)
        if (tree->families[primitives[i].source] != tree->families[primitives->source])
            return false;
    return true;
}

static void build_node(Builder *builder, Stock *stock, BinaryNode *node, const Range *range, int depth)
{
    Tree *tree = builder->tree;
    *node = (BinaryNode){.box = range->box};
    node->first = (uint32_t)range->first;
    node->count = (uint32_t)range->count;
    if (range->tally >> 32 <= LEAF_TRIANGLES && is_one_family(tree, range))
        return;
    Range sides[2] = {{.box = empty_box(), .centres = empty_box()}, {.box = empty_box(), .centres = empty_box()}};
    if (depth >= MAX_SAH_DEPTH ||
        !(range->count >= SHARED_PRIMITIVES ? split_together : split_alone)(tree, range, sides)) {
        sides[0] = measure(tree->primitives, range->first, range->count / 2);
        sides[1] = measure(tree->primitives, range->first + range->count / 2, range->count - range->count / 2);
    }
    if (stock->next == stock->end) {
        stock->end = __atomic_add_fetch(&builder->node_count, STOCK_NODES, __ATOMIC_RELAXED);
        stock->next = stock->end - STOCK_NODES;
    }
    BinaryNode *children = tree->nodes + stock->next;
    node->first = stock->next;
    node->count = 0;
    stock->next += 2;
    if (smaller(sides[0].count, sides[1].count) >= TASK_PRIMITIVES) {
        // A group, because a thread that waits for one helps with all the tasks below it.
#pragma omp taskgroup
        {
#pragma omp task default(shared)
            build_node(builder, &(Stock){0}, children, sides, depth + 1);
            build_node(builder, stock, children + 1, sides + 1, depth + 1);
        }
    } else {
        build_node(builder, stock, children, sides, depth + 1);
        build_node(builder, stock, children + 1, sides + 1, depth + 1);
    }
    plan_collapse(node, children);
}

size_t binary_node_limit(size_t primitive_count)
{
    // Each task may leave a stock unfinished, but a lone one uses its nodes in order.
    size_t tasks = primitive_count / TASK_PRIMITIVES;
    return 2 * primitive_count + 2 + (tasks ? STOCK_NODES * (tasks + 1) : 0);
}

void build_binary_tree(Tree *tree)
{
    Range chunks[CHUNKS], all = {0, tree->primitive_count, empty_box(), empty_box(), 0};
#pragma omp taskloop default(shared) if (all.count >= SHARED_PRIMITIVES)
    for (size_t chunk = 0; chunk < CHUNKS; ++chunk)
        chunks[chunk] = measure(tree->primitives, chunk_start(&all, chunk), chunk_size(&all, chunk));
    for (size_t chunk = 0; chunk < CHUNKS; ++chunk) {
        all.box = box_union(all.box, chunks[chunk].box);
        all.centres = box_union(all.centres, chunks[chunk].centres);
        all.tally += chunks[chunk].tally;
    }
    Builder builder = {tree, 2};
    build_node(&builder, &(Stock){0}, tree->nodes, &all, 0);
}
