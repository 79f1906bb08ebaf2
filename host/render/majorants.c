// The cells that bound a medium's extinction, worked out from the bricks as kernels will read them.
#include "render/pack_media.h"

#include <float.h>
#include <string.h>

enum { MIN_CELL_SIDE = 4, MAX_CELLS = 128 * 128 * 128, MAX_CELL_ROW = 1024, MAX_SKIPPED_CELLS = 32 };

// For the rounding of a kernel's blend.
static const double MARGIN = 1 + 1e-5;

typedef struct {
    const Packer *packer;
    const SceneMedium *medium;
    const PackedGrid *grids;
    // The fields that say where the medium is.
    const SceneField *fields;
    size_t field_count;
    Transform to_own; // from the cells
    uint32_t counts[3];
} Cells;

// How far the velocity can carry a point while the shutter is open, along each axis of another space.
static Vec3 travel(const Cells *cells, const Transform *from_own)
{
    const uint32_t *numbers = cells->medium->fields[FIELD_VELOCITY].grids;
    Vec3 sum = {0};
    for (int axis = 0; axis < 3 && numbers[0]; ++axis) {
        const Voxels *grid = cells->grids[numbers[axis]].source;
        Vec3 way = vec_scale(transform_column(from_own, axis), most(grid->most, -grid->least));
        sum = vec_add(sum, vec_max(way, vec_scale(way, -1)));
    }
    return vec_scale(sum, 1.001 * longest_drift(cells->packer->scene)); // a brick's speed may be a step too high
}

// The cells lie along this grid's voxels. 0 if there is none.
static uint32_t leading_grid(const SceneMedium *medium)
{
    for (int k = FIELD_DENSITY; k <= FIELD_SCATTERING; ++k)
        if (medium->fields[k].grids[0])
            return medium->fields[k].grids[0];
    return medium->shader_fields.count ? medium->shader_fields.items[0].grids[0] : 0;
}

static Bounds extent_of_fields(const Cells *cells, const Transform *from_own)
{
    Bounds bounds = empty_bounds();
    for (const SceneField *field = cells->fields; field < cells->fields + cells->field_count; ++field) {
        for (int k = 0; k < 3 && field->grids[k]; ++k) {
            const Voxels *grid = cells->grids[field->grids[k]].source;
            Transform transform = compose(*from_own, grid->to_own);
            if (grid->leaves.count)
                bounds = bounds_union(bounds, transform_bounds(&transform, voxel_extent(grid)));
        }
    }
    return bounds_are_empty(bounds) ? (Bounds){vec_splat(0), vec_splat(1)} : bounds;
}

static Vec3 vec_ceil(Vec3 v) { return (Vec3){ceil(v.x), ceil(v.y), ceil(v.z)}; }

static void lay_out_cells(Cells *cells)
{
    uint32_t leader = leading_grid(cells->medium);
    Transform to_index = leader ? cells->grids[leader].to_index : identity_transform(), from_index = to_index;
    invert(&to_index, &from_index);
    bool is_boxed = !bounds_are_empty(cells->medium->box);
    Bounds bounds = is_boxed ? transform_bounds(&to_index, cells->medium->box) : extent_of_fields(cells, &to_index);
    Vec3 reach = travel(cells, &to_index), lower = {0}, counts = vec_splat(1);
    bounds = (Bounds){vec_sub(bounds.lower, reach), vec_add(bounds.upper, reach)};
    Vec3 size = vec_sub(bounds.upper, bounds.lower);
    double side = MIN_CELL_SIDE;
    while (leader) {
        lower = is_boxed ? bounds.lower : vec_scale(vec_ceil(vec_scale(bounds.lower, -1 / side)), -side);
        counts = vec_max(vec_ceil(vec_scale(vec_sub(bounds.upper, lower), (1 - 1e-9) / side)), vec_splat(1));
        if (!(counts.x * counts.y * counts.z > MAX_CELLS || most(counts.x, most(counts.y, counts.z)) > MAX_CELL_ROW))
            break;
        side *= 2;
    }
    // A box ends exactly where it is said to, so its cells are fitted to it.
    Vec3 sides = is_boxed ? (Vec3){size.x / counts.x, size.y / counts.y, size.z / counts.z} : vec_splat(side);
    cells->to_own = compose(from_index, compose(translation(is_boxed ? bounds.lower : lower), scaling(sides)));
    for (int axis = 0; axis < 3; ++axis)
        cells->counts[axis] = (uint32_t)vec_part(counts, axis);
}

// For each colour. A field that is absent multiplies by 1.
static Vec3 field_bound(const Cells *cells, const SceneField *field, size_t cell)
{
    int32_t at[3];
    box_position(cell, cells->counts, at);
    Bounds box = {vec_of_indices(at), vec_add(vec_of_indices(at), vec_splat(1))};
    double bounds[3] = {1};
    for (int k = 0; k < 3 && field->grids[k]; ++k) {
        const PackedGrid *grid = cells->grids + field->grids[k];
        Transform to_index = compose(grid->to_index, cells->to_own);
        bounds[k] = largest_in_box(cells->packer, grid->address, transform_bounds(&to_index, box));
    }
    return field->grids[1] ? (Vec3){bounds[0], bounds[1], bounds[2]} : vec_splat(bounds[0]);
}

static float cell_majorant(const Cells *cells, size_t cell)
{
    const SceneMedium *medium = cells->medium;
    if (medium->shader) {
        for (size_t k = 0; k < cells->field_count; ++k)
            if (vec_mean(field_bound(cells, cells->fields + k, cell)) > 0)
                return 1;
        return 0;
    }
    Vec3 absorption = field_bound(cells, medium->fields + FIELD_ABSORPTION, cell),
         scattering = field_bound(cells, medium->fields + FIELD_SCATTERING, cell);
    double largest = 0;
    for (int c = 0; c < 3; ++c)
        largest = most(largest, vec_part(absorption, c) * vec_part(medium->absorption, c) +
                                    vec_part(scattering, c) * vec_part(medium->scattering, c));
    return (float)least(MARGIN * largest * field_bound(cells, medium->fields + FIELD_DENSITY, cell).x, FLT_MAX);
}

static void spread(const Cells *cells, int axis, double reach, const float *from, float *to)
{
    int32_t end = (int32_t)cells->counts[axis], radius = (int32_t)least(ceil(reach), end);
#pragma omp parallel for
    for (size_t cell = 0; cell < box_size(cells->counts); ++cell) {
        int32_t at[3];
        box_position(cell, cells->counts, at);
        int32_t last = (int32_t)least(at[axis] + radius, end - 1);
        float largest = 0;
        for (at[axis] = (int32_t)most(at[axis] - radius, 0); at[axis] <= last; ++at[axis])
            largest = (float)most(largest, from[box_index(at, cells->counts)]);
        to[cell] = largest;
    }
}

// A cell in which anything moves may show what lies in the cells around it.
static void follow_velocity(const Cells *cells, const Transform *to_cells, float *majorants, Error *error)
{
    size_t count = box_size(cells->counts);
    Vec3 reach = travel(cells, to_cells);
    float *wide = vec_mean(reach) > 0 ? ALLOCATE(float, 2 * count, error) : NULL;
    if (!wide)
        return;
    spread(cells, 0, reach.x, majorants, wide);
    spread(cells, 1, reach.y, wide, wide + count);
    spread(cells, 2, reach.z, wide + count, wide);
#pragma omp parallel for schedule(dynamic, 256)
    for (size_t cell = 0; cell < count; ++cell)
        if (wide[cell] > majorants[cell] &&
            vec_mean(field_bound(cells, cells->medium->fields + FIELD_VELOCITY, cell)) > 0)
            majorants[cell] = wide[cell];
    free(wide);
}

// Each empty cell gets minus the radius of the empty cube around it. That distance is found an axis at a time.
static void mark_empty_space(const Cells *cells, float *majorants, Error *error)
{
    size_t count = box_size(cells->counts), stride = 1;
    uint8_t *distances = ALLOCATE(uint8_t, 2 * count, error), *from = distances, *to = distances + count;
    if (!distances)
        return;
    for (size_t cell = 0; cell < count; ++cell)
        from[cell] = majorants[cell] > 0 ? 0 : MAX_SKIPPED_CELLS;
    for (int axis = 0; axis < 3; stride *= cells->counts[axis++]) {
#pragma omp parallel for
        for (size_t cell = 0; cell < count; ++cell) {
            size_t at = cell / stride % cells->counts[axis], nearest = from[cell];
            for (size_t k = 1; k < nearest; ++k) {
                nearest = at >= k ? smaller(nearest, larger(k, from[cell - k * stride])) : nearest;
                nearest = at + k < cells->counts[axis] ? smaller(nearest, larger(k, from[cell + k * stride])) : nearest;
            }
            to[cell] = (uint8_t)nearest;
        }
        memcpy(from, to, count);
    }
    for (size_t cell = 0; cell < count; ++cell)
        majorants[cell] = from[cell] ? 1 - (float)from[cell] : majorants[cell];
    free(distances);
}

void pack_majorants(Packer *packer, const SceneMedium *medium, const PackedGrid *grids, Medium *record)
{
    if (!leading_grid(medium) && bounds_are_empty(medium->box))
        return;
    bool reads_grids = medium->shader_fields.count > 0;
    Cells cells = {.packer = packer,
                   .medium = medium,
                   .grids = grids,
                   .fields = reads_grids ? medium->shader_fields.items : medium->fields + FIELD_DENSITY,
                   .field_count = reads_grids ? medium->shader_fields.count : 1};
    lay_out_cells(&cells);
    Transform to_cells = identity_transform();
    invert(&cells.to_own, &to_cells);
    record->to_cells = to_affine(to_cells);
    memcpy(record->cell_counts, cells.counts, sizeof cells.counts);
    size_t count = box_size(cells.counts);
    record->majorants = heap_allocate(packer->heap, count * sizeof(float), HEAP_UNIT, packer->error);
    if (!record->majorants)
        return;
    float *majorants = heap_at(packer->heap, record->majorants);
#pragma omp parallel for schedule(dynamic, 256)
    for (size_t cell = 0; cell < count; ++cell)
        majorants[cell] = cell_majorant(&cells, cell);
    follow_velocity(&cells, &to_cells, majorants, packer->error);
    mark_empty_space(&cells, majorants, packer->error);
}
