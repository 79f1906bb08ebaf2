#include "scene/metaballs.h"

// A visit is one ball's work on one leaf.
enum { VOXELS_A_RADIUS = 8, DEFAULT_VISITS = 1 << 21, MAX_VISITS = 1 << 25, MARGIN_VOXELS = 2 };

// Of a ball's say in a mean beyond its radius, against that within.
static const double FAINT = 1e-9;

typedef struct {
    uint32_t ball, next; // the next visit to the same leaf, from 1
} Visit;

typedef struct {
    const Metaballs *balls;
    const double *values; // NULL for the density
    uint32_t components;
    double drift;
    Vec3 origin; // of the indices
    ARRAY(Visit) visits;
    ARRAY(uint32_t) first_visits; // by leaf
} Raster;

static Vec3 ball_centre(const Metaballs *balls, size_t ball)
{
    return (Vec3){balls->centres[3 * ball], balls->centres[3 * ball + 1], balls->centres[3 * ball + 2]};
}

// At most, for a ball with this radius in voxels.
static double count_visits(double radius) { return pow(2 * radius / BRICK_SIDE + 1, 3); }

double default_voxel_size(const Metaballs *balls)
{
    double size = 0;
    Bounds bounds = empty_bounds();
    for (size_t i = 0; i < balls->count; ++i) {
        Vec3 centre = ball_centre(balls, i), reach = vec_splat(balls->radii[i]);
        size += balls->radii[i] / VOXELS_A_RADIUS / (double)balls->count;
        bounds = bounds_union(bounds, (Bounds){vec_sub(centre, reach), vec_add(centre, reach)});
    }
    size = most(size, 2 * vec_length(vec_sub(bounds.upper, bounds.lower)) / MAX_GRID_SIDE);
    while (size > 0) {
        double visits = 0;
        for (size_t i = 0; i < balls->count; ++i)
            visits += count_visits(balls->radii[i] / size);
        if (visits <= most(DEFAULT_VISITS, 4 * (double)balls->count))
            return size;
        size *= 1.25;
    }
    return 1;
}

static Vec3 centre_in_voxels(const Raster *raster, size_t ball)
{
    return vec_scale(vec_sub(ball_centre(raster->balls, ball), raster->origin), 1 / raster->balls->voxel_size);
}

static double reach_in_voxels(const Raster *raster, size_t ball)
{
    double squares = 0;
    for (uint32_t k = 0; raster->values && k < raster->components; ++k)
        squares += pow(raster->values[ball * raster->components + k], 2);
    return (raster->balls->radii[ball] + raster->drift * sqrt(squares)) / raster->balls->voxel_size +
           (raster->values ? MARGIN_VOXELS : 0);
}

static bool add_visit(Raster *raster, Voxels *grids, const int32_t at[3], size_t ball, Error *error)
{
    const VoxelLeaf *leaf = touch_leaf(grids, at, error);
    if (!leaf)
        return false;
    size_t position = (size_t)(leaf - grids->leaves.items);
    if (position == raster->first_visits.count) {
        for (uint32_t k = 1; k < raster->components; ++k)
            touch_leaf(grids + k, at, error);
        if (error->status != STATUS_OK || !APPEND(raster->first_visits, 0, error))
            return false;
    }
    if (!APPEND(raster->visits, ((Visit){(uint32_t)ball, raster->first_visits.items[position]}), error))
        return false;
    raster->first_visits.items[position] = (uint32_t)raster->visits.count;
    return true;
}

static bool visit_leaves(Raster *raster, Voxels *grids, size_t ball, Error *error)
{
    Vec3 centre = centre_in_voxels(raster, ball);
    double reach = reach_in_voxels(raster, ball);
    int32_t first[3];
    uint32_t counts[3];
    for (int axis = 0; axis < 3; ++axis) {
        // What lies farther is past the grid's limit in any case.
        double middle = clamp(vec_part(centre, axis), -2.0 * MAX_GRID_SIDE, 2.0 * MAX_GRID_SIDE);
        first[axis] = (int32_t)floor((middle - reach) / BRICK_SIDE);
        counts[axis] = (uint32_t)(floor((middle + reach) / BRICK_SIDE) - first[axis] + 1);
    }
    bool done = true;
    for (size_t i = 0; done && i < box_size(counts); ++i) {
        int32_t at[3];
        box_position(i, counts, at);
        for (int axis = 0; axis < 3; ++axis)
            at[axis] += first[axis];
        done = add_visit(raster, grids, at, ball, error);
    }
    return done;
}

static double falloff(double square, double radius)
{
    double rest = square < radius * radius ? 1 - square / (radius * radius) : 0;
    return rest * rest * rest;
}

// The first of `sums` has the weights, and the others each component times them.
static void add_ball(const Raster *raster, size_t ball, const int32_t leaf[3], double sums[4][LEAF_VOXELS])
{
    const Metaballs *balls = raster->balls;
    Vec3 centre = vec_sub(centre_in_voxels(raster, ball), vec_scale(vec_of_indices(leaf), BRICK_SIDE));
    double radius = balls->radii[ball] / balls->voxel_size, reach = reach_in_voxels(raster, ball);
    for (size_t i = 0; i < LEAF_VOXELS; ++i) {
        int32_t at[3];
        cube_position(i, BRICK_SIDE, at);
        Vec3 offset = vec_sub(vec_of_indices(at), centre);
        double square = vec_dot(offset, offset);
        if (square >= reach * reach)
            continue;
        double weight = raster->values
                            ? fabs(balls->weights[ball]) * (falloff(square, radius) + FAINT * falloff(square, reach))
                            : balls->weights[ball] * falloff(square, radius);
        sums[0][i] += weight;
        for (uint32_t k = 0; raster->values && k < raster->components; ++k)
            sums[1 + k][i] += weight * raster->values[ball * raster->components + k];
    }
}

static bool fill_leaves(const Raster *raster, Voxels *grids, size_t position)
{
    double sums[4][LEAF_VOXELS] = {{0}};
    for (uint32_t visit = raster->first_visits.items[position]; visit; visit = raster->visits.items[visit - 1].next)
        add_ball(raster, raster->visits.items[visit - 1].ball, grids->leaves.items[position].at, sums);
    Error error;
    error.status = STATUS_OK;
    for (uint32_t k = 0; k < raster->components; ++k) {
        for (size_t i = 0; i < LEAF_VOXELS; ++i) {
            float *values = sums[0][i] > 0 ? open_leaf(grids[k].leaves.items + position, &error) : NULL;
            if (values)
                values[i] = (float)(raster->values ? sums[1 + k][i] / sums[0][i] : sums[0][i]);
        }
    }
    return error.status == STATUS_OK;
}

static bool rasterise(Raster *raster, Voxels *grids, Error *error)
{
    const Metaballs *balls = raster->balls;
    raster->origin = ball_centre(balls, 0);
    for (uint32_t k = 0; k < raster->components; ++k)
        grids[k].to_own = compose(translation(raster->origin), scaling(vec_splat(balls->voxel_size)));
    double visits = 0, largest = 0;
    for (size_t i = 0; i < balls->count; ++i) {
        visits += count_visits(reach_in_voxels(raster, i));
        largest = most(largest, count_visits(reach_in_voxels(raster, i)));
    }
    bool done = (visits <= MAX_VISITS && largest <= MAX_GRID_LEAVES) ||
                FAIL(error, STATUS_BAD_INPUT,
                     "the balls cover too many voxels: the limits are %d leaves of 8 x 8 x 8 for one, and %d for the "
                     "sum over all. Raise voxelsize",
                     MAX_GRID_LEAVES, MAX_VISITS);
    for (size_t i = 0; done && i < balls->count; ++i)
        done = visit_leaves(raster, grids, i, error);
    size_t count = done ? raster->first_visits.count : 0;
    bool is_filled = true;
#pragma omp parallel for schedule(dynamic, 8) reduction(&& : is_filled)
    for (size_t i = 0; i < count; ++i)
        is_filled = is_filled && fill_leaves(raster, grids, i);
    free(raster->visits.items);
    free(raster->first_visits.items);
    return done && (is_filled || FAIL(error, STATUS_NO_MEMORY, "there is not enough memory for the balls' voxels"));
}

bool rasterise_density(const Metaballs *balls, Voxels *grid, Error *error)
{
    return rasterise(&(Raster){.balls = balls, .components = 1}, grid, error);
}

bool rasterise_mean(const Metaballs *balls, const double *values, uint32_t components, double drift, Voxels *grids,
                    Error *error)
{
    // Fast balls reach far, so their voxels are coarser.
    Metaballs coarse = *balls;
    Raster raster = {.balls = balls, .values = values, .components = components, .drift = drift};
    double excess = 0;
    for (size_t i = 0; i < balls->count; ++i)
        excess += (reach_in_voxels(&raster, i) - balls->radii[i] / balls->voxel_size) / (double)balls->count;
    coarse.voxel_size *= most(excess / VOXELS_A_RADIUS, 1);
    raster.balls = &coarse;
    return rasterise(&raster, grids, error);
}
