#include "geometry/split.h"

#include <string.h>

enum { CHORDS = 4, MAX_SPLIT_DEPTH = 60, SHORTEST_LINE = 64, TASK_PIECES = 512 };

// A curve gets a micropolygon for each turn of this many radians, while those are not far below their usual size.
static const double TURN = 0.2, MOST_FOR_TURNS = 6;

typedef struct {
    const Splitting *splitting;
    PatchReader reader;
} Splitter;

static Site edge_site(uint32_t patch, const Edge *edge, uint32_t step, uint32_t steps)
{
    return (Site){patch,
                  {site_between(edge->ends[0][0], edge->ends[1][0], step, steps),
                   site_between(edge->ends[0][1], edge->ends[1][1], step, steps)}};
}

static Site edge_end(uint32_t patch, const Edge *edge, int end)
{
    return edge->steps ? edge_site(patch, edge, end ? edge->last : edge->first, edge->steps)
                       : edge_site(patch, edge, end, 1);
}

static double turn_between(Vec3 a, Vec3 b, Vec3 c)
{
    return vec_length(vec_sub(vec_unit(vec_sub(b, a)), vec_unit(vec_sub(c, b))));
}

// The micropolygons along the line through the points `p`.
// The sums pair their terms from both ends, so that a line gets the same bits either way round.
static double count_line(const Splitting *job, const Vec3 *p, const Vec3 *offsets, const Vec3 *travels)
{
    double counts[CHORDS];
    for (size_t k = 0; k < CHORDS; ++k)
        counts[k] = count_along(job->view, vec_add(p[k], offsets[k]), vec_add(p[k + 1], offsets[k + 1]),
                                vec_scale(vec_add(travels[k], travels[k + 1]), 0.5));
    double count = ((counts[0] + counts[3]) + (counts[1] + counts[2])) * job->density;
    if (job->ignores_turns)
        return count;
    double turns = (turn_between(p[0], p[1], p[2]) + turn_between(p[2], p[3], p[4])) + turn_between(p[1], p[2], p[3]);
    return most(count, least(least(turns / TURN * least(job->density, 1), MOST_FOR_TURNS * count), GRID_SIDE));
}

static Edge measure_line(Splitter *splitter, Site from, Site to)
{
    const Splitting *job = splitter->splitting;
    const KeyChoice *choice = &job->keys;
    Edge edge = {{{from.at[0], from.at[1]}, {to.at[0], to.at[1]}}, 0, 0, 0};
    Vec3 p[MOMENTS][CHORDS + 1], offsets[CHORDS + 1], travels[CHORDS + 1] = {{0}};
    // A displacement may jump from one patch to the next, so a line takes all of its own from one of them.
    int side = side_at(edge_site(from.patch, &edge, 1, 2));
    for (uint32_t k = 0; k <= CHORDS; ++k) {
        Site site = edge_site(from.patch, &edge, k, CHORDS), owner = owning_site(job->set, site);
        for (size_t m = 0; m < choice->count; ++m)
            p[m][k] = transform_point(&job->to_part,
                                      evaluate_site(&splitter->reader, owner, choice->keys[m], WANT_POSITION).position);
        offsets[k] = surveyed_offset(&job->survey, side < 0 ? site : on_owning_side(job->set, site, side));
    }
    double count = 0;
    for (size_t m = 0; m < choice->count; ++m) {
        for (size_t k = 0; k <= CHORDS && m + 1 < choice->count; ++k)
            travels[k] =
                vec_scale(vec_sub(p[m + 1][k], p[m][k]), choice->exposure / (choice->keys[m + 1] - choice->keys[m]));
        count = most(count, count_line(job, p[m], offsets, travels));
    }
    bool is_least = abs(from.at[0] - to.at[0]) + (int64_t)abs(from.at[1] - to.at[1]) < SHORTEST_LINE;
    if (!(count > GRID_SIDE + 0.5) || is_least)
        edge.steps = edge.last = (uint8_t)clamp(round(count), 1, GRID_SIDE);
    return edge;
}

static uint32_t edge_length(const Edge *edge)
{
    return edge->steps ? (uint32_t)(edge->last - edge->first) : GRID_SIDE + 1;
}

// An edge of one step is cut at an end: the one beside the shorter of the other edges, unless that is a point. A cut to
// the other end could span two short edges, and so bow out as far as the piece is long.
static bool cuts_late(const SubPatch *piece, int axis)
{
    uint32_t early = edge_length(piece->edges + 2 - 2 * (size_t)axis),
             late = edge_length(piece->edges + 3 - 2 * (size_t)axis);
    return late && (late < early || !early);
}

// Gives the site where it is cut.
static Site halve_edge(Splitter *splitter, uint32_t patch, Edge edge, bool is_late, Edge *first, Edge *second)
{
    if (edge.steps) {
        *first = *second = edge;
        first->last = second->first = (uint8_t)((edge.first + edge.last + is_late) / 2);
        return edge_end(patch, first, 1);
    }
    Site middle = edge_site(patch, &edge, 1, 2);
    *first = measure_line(splitter, edge_end(patch, &edge, 0), middle);
    *second = measure_line(splitter, middle, edge_end(patch, &edge, 1));
    return middle;
}

static Site midway(uint32_t patch, const Edge *edge)
{
    Site a = edge_end(patch, edge, 0), b = edge_end(patch, edge, 1);
    return (Site){patch, {site_between(a.at[0], b.at[0], 1, 2), site_between(a.at[1], b.at[1], 1, 2)}};
}

// The axis along which the piece is too long, or -1, and then its size is set.
static int axis_to_split(Splitter *splitter, SubPatch *piece)
{
    uint32_t sizes[2];
    for (size_t axis = 0; axis < 2; ++axis)
        sizes[axis] = (uint32_t)larger(edge_length(piece->edges + 2 * axis), edge_length(piece->edges + 2 * axis + 1));
    int first = piece->depth % 2;
    if (sizes[0] > GRID_SIDE || sizes[1] > GRID_SIDE)
        return sizes[first] > GRID_SIDE ? first : !first;
    for (size_t axis = 0; axis < 2; ++axis) {
        const Edge *ends = piece->edges + 2 * (1 - axis);
        Edge inner = measure_line(splitter, midway(piece->patch, ends), midway(piece->patch, ends + 1));
        if (!inner.steps && sizes[axis] > 1 && piece->depth < MAX_SPLIT_DEPTH)
            return (int)axis;
        piece->size[axis] = (uint8_t)smaller(larger(sizes[axis], edge_length(&inner)), GRID_SIDE);
    }
    return -1;
}

// Leaves the piece whole, with its size set, or makes it one half and `other` the second. Returns whether it split.
static bool split_once(Splitter *splitter, SubPatch *piece, SubPatch *other)
{
    int axis = axis_to_split(splitter, piece);
    if (axis < 0)
        return false;
    piece->depth += piece->depth < UINT8_MAX - 1;
    *other = *piece;
    Site cuts[2];
    for (int k = 0, side = 2 * axis; k < 2; ++k, ++side)
        cuts[k] = halve_edge(splitter, piece->patch, piece->edges[side], cuts_late(piece, axis), piece->edges + side,
                             other->edges + side);
    Edge cut = measure_line(splitter, cuts[0], cuts[1]);
    if (!cut.steps && piece->depth >= MAX_SPLIT_DEPTH) // the pieces have stopped shrinking
        cut.steps = cut.last = GRID_SIDE;
    piece->edges[3 - 2 * axis] = other->edges[2 - 2 * axis] = cut;
    return true;
}

static SubPatch whole_patch(Splitter *splitter, uint32_t patch)
{
    const Site corners[4] = {
        {patch, {0, 0}}, {patch, {PATCH_SPAN, 0}}, {patch, {0, PATCH_SPAN}}, {patch, {PATCH_SPAN, PATCH_SPAN}}};
    return (SubPatch){
        .edges = {measure_line(splitter, corners[0], corners[1]), measure_line(splitter, corners[2], corners[3]),
                  measure_line(splitter, corners[0], corners[2]), measure_line(splitter, corners[1], corners[3])},
        .patch = patch};
}

// Each piece has two places in `pairs`. One that stays whole gives the second no depth.
static bool split_all_once(const Splitting *splitting, const SubPatches *open, size_t count, SubPatch *pairs,
                           Error *error)
{
#pragma omp taskloop default(shared) grainsize(1) if (count > TASK_PIECES)
    for (size_t first = 0; first < count; first += TASK_PIECES) {
        Splitter splitter = {splitting, open_patch_reader(splitting->set)};
        for (size_t i = first; i < smaller(first + TASK_PIECES, count); ++i) {
            pairs[2 * i] = open ? open->items[i] : whole_patch(&splitter, (uint32_t)i);
            split_once(&splitter, pairs + 2 * i, pairs + 2 * i + 1);
        }
        close_patch_reader(&splitter.reader, error);
    }
    return error->status == STATUS_OK;
}

bool split_patches(const Splitting *splitting, int64_t *allowance, SubPatches *pieces, SubPatches *open, Error *error)
{
    for (size_t count = pieces->count + open->count ? open->count : splitting->set->count;
         count && error->status == STATUS_OK; count = open->count) {
        if (open->count && __atomic_sub_fetch(allowance, (int64_t)count / 2, __ATOMIC_RELAXED) < 0)
            return true;
        SubPatch *pairs = ALLOCATE(SubPatch, 2 * count, error);
        if (pairs && split_all_once(splitting, open->count ? open : NULL, count, pairs, error)) {
            open->count = 0;
            for (const SubPatch *pair = pairs; pair < pairs + 2 * count; pair += 2)
                (void)(pair[1].depth ? APPEND(*open, pair[0], error) && APPEND(*open, pair[1], error)
                                     : APPEND(*pieces, pair[0], error));
        }
        free(pairs);
    }
    free(open->items);
    *open = (SubPatches){0};
    return error->status == STATUS_OK;
}

// At this density each micropolygon stands for a whole grid.
double estimate_pieces(const Splitting *splitting, int64_t *allowance, Error *error)
{
    Splitting coarse = *splitting;
    coarse.density /= GRID_SIDE;
    coarse.ignores_turns = true;
    SubPatches pieces = {0}, open = {0};
    split_patches(&coarse, allowance, &pieces, &open, error);
    double count = open.count ? INFINITY : 0;
    for (size_t i = 0; i < pieces.count; ++i)
        count += pieces.items[i].size[0] * pieces.items[i].size[1];
    free(pieces.items);
    free(open.items);
    return count;
}

// Step `step` of `steps` along one of a piece's edges falls on the nearest of the edge's own.
static Site border_site(const SubPatch *piece, int side, uint32_t step, uint32_t steps)
{
    const Edge *edge = piece->edges + side;
    return edge_site(piece->patch, edge, edge->first + (step * edge_length(edge) + steps / 2) / steps, edge->steps);
}

void grid_sites(const SubPatch *piece, Site *sites)
{
    size_t width = piece->size[0], height = piece->size[1];
    for (uint32_t x = 0; x <= width; ++x) {
        sites[x] = border_site(piece, 0, x, width);
        sites[height * (width + 1) + x] = border_site(piece, 1, x, width);
    }
    for (uint32_t y = 1; y < height; ++y) {
        sites[y * (width + 1)] = border_site(piece, 2, y, height);
        sites[y * (width + 1) + width] = border_site(piece, 3, y, height);
    }
    const Site *low = sites, *high = sites + height * (width + 1);
    for (size_t y = 1; y < height; ++y) {
        double starts[2], steps[2], across = (double)y / (double)height;
        for (int axis = 0; axis < 2; ++axis) {
            starts[axis] = low->at[axis] + (high->at[axis] - low->at[axis]) * across;
            steps[axis] = (low[width].at[axis] + (high[width].at[axis] - low[width].at[axis]) * across - starts[axis]) /
                          (double)width;
        }
        for (uint32_t x = 1; x < width; ++x)
            sites[y * (width + 1) + x] =
                (Site){piece->patch, {(int32_t)(starts[0] + steps[0] * x), (int32_t)(starts[1] + steps[1] * x)}};
    }
}
