#include "scene/warp.h"

#include <string.h>

// The lattice has about this many points, unless the grids have more.
static const double WANTED_POINTS = 1 << 22;
// Drawing may test this many points, and this many more for each cell.
static const double FREE_WORK = 1 << 28, WORK_A_CELL = 1024;

enum { HALO_ROW = BRICK_ROW + 2 };

// Returns its number among the sources, or 0.
static uint32_t add_source(Warp *warp, const Voxels *grid, Error *error)
{
    for (size_t k = 0; k < warp->sources.count; ++k)
        if (warp->sources.items[k].grid == grid)
            return (uint32_t)k + 1;
    return APPEND(warp->sources, ((WarpSource){.grid = grid}), error) ? (uint32_t)warp->sources.count : 0;
}

static SceneField renumber(const Scene *scene, Warp *warp, SceneField field, Error *error)
{
    for (int k = 0; k < 3 && field.grids[k]; ++k)
        field.grids[k] = add_source(warp, scene->grids.items + field.grids[k] - 1, error);
    return field;
}

static bool list_sources(const Scene *scene, const SceneMedium *medium, Warp *warp, Error *error)
{
    // The box goes, so something else must say where the medium ends.
    if (!medium->fields[FIELD_DENSITY].grids[0] && !bounds_are_empty(medium->box))
        warp->medium.fields[FIELD_DENSITY].grids[0] = add_source(warp, NULL, error);
    for (size_t k = 0; k < MEDIUM_FIELDS; ++k)
        if (medium->fields[k].grids[0])
            warp->medium.fields[k] = renumber(scene, warp, medium->fields[k], error);
    for (size_t k = 0; k < medium->shader_fields.count; ++k) {
        SceneField field = renumber(scene, warp, medium->shader_fields.items[k], error);
        (void)APPEND(warp->medium.shader_fields, field, error);
    }
    warp->moved_count = warp->sources.count;
    for (size_t k = 0; k < medium->displacement_fields.count; ++k) {
        SceneField field = renumber(scene, warp, medium->displacement_fields.items[k], error);
        (void)APPEND(warp->inputs, field, error);
    }
    return error->status == STATUS_OK;
}

static Bounds bounds_within(Bounds bounds, const Transform *to_own)
{
    Transform inverse = identity_transform();
    invert(to_own, &inverse);
    return transform_bounds(&inverse, bounds);
}

// Its points are the centres of the parts into which it cuts the first grid's voxels.
static void lay_out_lattice(const SceneMedium *medium, const Voxels *leader, Warp *warp)
{

    Bounds box = bounds_within(medium->box, &leader->to_own);
    Vec3 size = vec_sub(box.upper, box.lower);
    bool is_boxed = !bounds_are_empty(medium->box);
    double volume = is_boxed ? size.x * size.y * size.z : (double)larger(leader->leaves.count, 1) * LEAF_VOXELS;
    double finest = INFINITY, shares[3];
    for (size_t k = 0; k < warp->moved_count; ++k)
        finest = warp->sources.items[k].grid ? least(finest, finest_side(medium, warp->sources.items[k].grid)) : finest;
    for (int axis = 0; axis < 3; ++axis)
        volume *= voxel_side(medium, leader, axis);
    for (int axis = 0; axis < 3; ++axis) {
        double side = voxel_side(medium, leader, axis);
        double parts = medium->displacement_size > 0 ? ceil(side / medium->displacement_size - 1e-6)
                                                     : floor(side / cbrt(volume / WANTED_POINTS));
        shares[axis] = 1 / most(parts, is_boxed ? 1 : round(side / finest));
    }
    Vec3 sides = {shares[0], shares[1], shares[2]};
    warp->to_own =
        compose(leader->to_own, compose(translation(vec_sub(vec_scale(sides, 0.5), vec_splat(0.5))), scaling(sides)));
    warp->box =
        is_boxed ? bounds_within(medium->box, &warp->to_own) : (Bounds){vec_splat(-INFINITY), vec_splat(INFINITY)};
}

// `bounds` are on the lattice. A cell belongs to the block of its first corner.
static bool add_blocks(Warp *warp, Bounds bounds, Error *error)
{
    Vec3 lower = vec_max(bounds.lower, warp->box.lower), upper = vec_min(bounds.upper, warp->box.upper);
    int32_t first[3];
    uint32_t counts[3];
    double count = 1;
    for (int axis = 0; axis < 3; ++axis) {
        double from = floor(vec_part(lower, axis) / BRICK_SIDE - 1.0 / BRICK_SIDE),
               to = floor(vec_part(upper, axis) / BRICK_SIDE);
        count *= most(to - from + 1, 0);
        first[axis] = (int32_t)clamp(from, -1e9, 1e9);
        counts[axis] = (uint32_t)clamp(to - from + 1, 0, 1e9);
    }
    bool done = check_leaf_count(count, error);
    for (size_t i = 0; done && i < box_size(counts); ++i) {
        int32_t at[3];
        box_position(i, counts, at);
        done =
            touch_leaf(&warp->blocks, (const int32_t[]){first[0] + at[0], first[1] + at[1], first[2] + at[2]}, error);
    }
    return done;
}

static bool add_source_blocks(Warp *warp, const Voxels *grid, Error *error)
{
    if (!grid)
        return add_blocks(warp, warp->box, error);
    Transform to_lattice = identity_transform();
    invert(&warp->to_own, &to_lattice);
    to_lattice = compose(to_lattice, grid->to_own);
    for (const VoxelLeaf *leaf = grid->leaves.items; leaf < grid->leaves.items + grid->leaves.count; ++leaf) {
        Vec3 corner = vec_scale(vec_of_indices(leaf->at), BRICK_SIDE);
        Bounds reach = {vec_sub(corner, vec_splat(1)), vec_add(corner, vec_splat(BRICK_SIDE))};
        if (!add_blocks(warp, transform_bounds(&to_lattice, reach), error))
            return false;
    }
    return true;
}

bool plan_warp(const Scene *scene, const SceneMedium *medium, Warp *warp, Error *error)
{
    *warp = (Warp){.medium = *medium, .work = FREE_WORK};
    warp->medium.box = empty_bounds();
    warp->medium.shader_fields = warp->medium.displacement_fields = (SceneFields){0};
    if (!list_sources(scene, medium, warp, error) || !(warp->results = ALLOCATE(Voxels, warp->moved_count, error)))
        return false;
    const Voxels *leader = warp->sources.items[!warp->sources.items->grid].grid;
    if (!leader)
        return FAIL(error, STATUS_BAD_INPUT, "the medium has no grid to move");
    lay_out_lattice(medium, leader, warp);
    for (size_t k = 0; k < warp->sources.count; ++k) {
        WarpSource *source = warp->sources.items + k;
        if (source->grid && invert(&source->grid->to_own, &source->from_lattice))
            source->from_lattice = compose(source->from_lattice, warp->to_own);
        if (k >= warp->moved_count)
            continue;
        warp->results[k] = (Voxels){.to_own = warp->to_own, .background = source->grid ? source->grid->background : 0};
        if (!add_source_blocks(warp, source->grid, error))
            return false;
    }
    return true;
}

void free_warp(Warp *warp)
{
    for (size_t k = 0; warp->results && k < warp->moved_count; ++k)
        free_voxels(warp->results + k);
    free(warp->results);
    free(warp->sources.items);
    free(warp->inputs.items);
    free(warp->medium.shader_fields.items);
    free_voxels(&warp->blocks);
    *warp = (Warp){0};
}

// Fills a cube of `row` points a side, which starts `margin` before the block.
static void sample_source(const Warp *warp, const WarpSource *source, const WarpBlock *block, uint32_t margin,
                          float *values)
{
    uint32_t row = BRICK_ROW + 2 * margin;
    VoxelReader reader = {.grid = source->grid};
    Vec3 first = vec_sub(vec_of_indices(block->origin), vec_splat(margin));
    for (uint32_t z = 0; z < row; ++z) {
        for (uint32_t y = 0; y < row; ++y) {
            for (uint32_t x = 0; x < row; ++x) {
                Vec3 p = vec_add(first, (Vec3){x, y, z});
                Vec3 room = vec_min(vec_sub(p, warp->box.lower), vec_sub(warp->box.upper, p));
                bool is_inside = room.x >= 0 && room.y >= 0 && room.z >= 0;
                *values++ = !source->grid ? (float)is_inside
                            : is_inside   ? blend_voxels(&reader, transform_point(&source->from_lattice, p))
                                          : source->grid->background;
            }
        }
    }
}

static size_t corner_point(const int32_t cell[3], int corner)
{
    return ((size_t)(cell[2] + (corner >> 2)) * BRICK_ROW + (size_t)(cell[1] + (corner >> 1 & 1))) * BRICK_ROW +
           (size_t)(cell[0] + (corner & 1));
}

void sample_block(const Warp *warp, size_t index, WarpBlock *block)
{
    for (int axis = 0; axis < 3; ++axis)
        block->origin[axis] = warp->blocks.leaves.items[index].at[axis] * BRICK_SIDE;
    float wide[HALO_ROW * HALO_ROW * HALO_ROW];
    sample_source(warp, warp->sources.items, block, 1, wide);
    for (size_t k = 1; k < warp->sources.count; ++k)
        sample_source(warp, warp->sources.items + k, block, 0, block->values + k * BRICK_VOXELS);
    bool holds[BRICK_VOXELS] = {0};
    for (size_t point = 0; point < BRICK_VOXELS; ++point) {
        static const ptrdiff_t Y = HALO_ROW, Z = (ptrdiff_t)HALO_ROW * HALO_ROW;
        int32_t at[3];
        cube_position(point, BRICK_ROW, at);
        const float *own = wide + (at[2] + 1) * Z + (at[1] + 1) * Y + at[0] + 1;
        block->values[point] = *own;
        block->slopes[point] = (Vec3){own[1] - own[-1], own[Y] - own[-Y], own[Z] - own[-Z]};
        block->moved[point] = vec_add(vec_of_indices(block->origin), vec_of_indices(at));
        block->is_used[point] = false;
        for (size_t k = 0; k < warp->moved_count; ++k)
            holds[point] |= block->values[k * BRICK_VOXELS + point] != warp->results[k].background;
    }
    for (size_t cell = 0; cell < LEAF_VOXELS; ++cell) {
        int32_t at[3];
        cube_position(cell, BRICK_SIDE, at);
        block->is_filled[cell] = false;
        for (int corner = 0; corner < 8; ++corner)
            block->is_filled[cell] |= holds[corner_point(at, corner)];
        for (int corner = 0; corner < 8; ++corner)
            block->is_used[corner_point(at, corner)] |= block->is_filled[cell];
    }
}

typedef struct {
    Warp *warp;
    const WarpBlock *block;
    float **leaves; // the values of each result's leaf at `at`
    int32_t at[3];
    Error *error;
    int32_t ceilings[BRICK_VOXELS][3], floors[BRICK_VOXELS][3]; // of the moved points
} Pen;

static bool move_pen(Pen *pen, const int32_t voxel[3])
{
    int32_t at[3];
    for (int axis = 0; axis < 3; ++axis)
        at[axis] = (voxel[axis] & -BRICK_SIDE) / BRICK_SIDE;
    if (*pen->leaves && memcmp(at, pen->at, sizeof at) == 0)
        return true;
    memcpy(pen->at, at, sizeof at);
    for (size_t k = 0; k < pen->warp->moved_count; ++k)
        if (!(pen->leaves[k] = open_leaf(touch_leaf(pen->warp->results + k, at, pen->error), pen->error)))
            return false;
    return true;
}

static bool draw_voxel(Pen *pen, const int32_t voxel[3], const size_t points[4], const double weights[4])
{
    if (!move_pen(pen, voxel))
        return false;
    int place = ((voxel[2] & 7) * BRICK_SIDE + (voxel[1] & 7)) * BRICK_SIDE + (voxel[0] & 7);
    for (size_t k = 0; k < pen->warp->moved_count; ++k) {
        const float *values = pen->block->values + k * BRICK_VOXELS;
        double sum = 0;
        for (int corner = 0; corner < 4; ++corner)
            sum += most(weights[corner], 0) * values[points[corner]];
        float background = pen->warp->results[k].background;
        if (k == 0 && fabsf((float)sum - background) < fabsf(pen->leaves[0][place] - background))
            return true;
        pen->leaves[k][place] = (float)sum;
    }
    return true;
}

static bool draw_tetrahedron(Pen *pen, const size_t points[4])
{
    static const double SLACK = 1e-9;
    double count = 1;
    int32_t first[3] = {INT32_MAX, INT32_MAX, INT32_MAX}, last[3] = {INT32_MIN, INT32_MIN, INT32_MIN}, at[3];
    for (int axis = 0; axis < 3; ++axis) {
        for (int k = 0; k < 4; ++k) {
            first[axis] = pen->ceilings[points[k]][axis] < first[axis] ? pen->ceilings[points[k]][axis] : first[axis];
            last[axis] = pen->floors[points[k]][axis] > last[axis] ? pen->floors[points[k]][axis] : last[axis];
        }
        count *= (double)last[axis] - first[axis] + 1;
    }
    if (count == 0)
        return true;
    const Vec3 *moved = pen->block->moved, base = moved[points[0]];
    Vec3 edges[3] = {vec_sub(moved[points[1]], base), vec_sub(moved[points[2]], base), vec_sub(moved[points[3]], base)};
    Vec3 across[3] = {vec_cross(edges[1], edges[2]), vec_cross(edges[2], edges[0]), vec_cross(edges[0], edges[1])};
    double volume = vec_dot(across[0], edges[0]);
    if (!(fabs(volume) > SLACK))
        return true;
    for (int k = 0; k < 3; ++k)
        across[k] = vec_scale(across[k], 1 / volume);
    if ((pen->warp->work -= count) < 0)
        return FAIL(pen->error, STATUS_BAD_INPUT,
                    "it tears neighbouring voxels far apart: make it smaller or smoother, or raise displacementsize");
    for (at[2] = first[2]; at[2] <= last[2]; ++at[2]) {
        for (at[1] = first[1]; at[1] <= last[1]; ++at[1]) {
            for (at[0] = first[0]; at[0] <= last[0]; ++at[0]) {
                Vec3 p = vec_sub(vec_of_indices(at), base);
                double weights[4] = {1, vec_dot(across[0], p), vec_dot(across[1], p), vec_dot(across[2], p)};
                weights[0] -= weights[1] + weights[2] + weights[3];
                if (least(least(weights[0], weights[1]), least(weights[2], weights[3])) >= -SLACK &&
                    !draw_voxel(pen, at, points, weights))
                    return false;
            }
        }
    }
    return true;
}

bool draw_block(Warp *warp, const WarpBlock *block, Error *error)
{
    // All six share the cell's diagonal, so neighbouring cells cut their common face alike.
    static const int turns[6][2] = {{1, 3}, {1, 5}, {2, 3}, {2, 6}, {4, 5}, {4, 6}};
    Pen pen = {.warp = warp, .block = block, .leaves = ALLOCATE(float *, warp->moved_count, error), .error = error};
    for (size_t point = 0; point < BRICK_VOXELS; ++point) {
        for (int axis = 0; axis < 3 && block->is_used[point]; ++axis) {
            double place = clamp(vec_part(block->moved[point], axis), -1e9, 1e9);
            pen.floors[point][axis] = (int32_t)floor(place);
            pen.ceilings[point][axis] = pen.floors[point][axis] + (place > pen.floors[point][axis]);
        }
    }
    bool done = pen.leaves;
    for (size_t cell = 0; done && cell < LEAF_VOXELS; ++cell) {
        int32_t at[3];
        cube_position(cell, BRICK_SIDE, at);
        warp->work += block->is_filled[cell] ? WORK_A_CELL : 0;
        for (int k = 0; done && block->is_filled[cell] && k < 6; ++k)
            done = draw_tetrahedron(&pen, (const size_t[]){corner_point(at, 0), corner_point(at, turns[k][0]),
                                                           corner_point(at, turns[k][1]), corner_point(at, 7)});
    }
    free(pen.leaves);
    return done;
}
