#include "scene/voxels.h"

#include <string.h>

// Kernels hold indices in floats, but only from the grid's own corner.
enum { MAX_LEAF_INDEX = 1 << 27 };
// The span of a brick's values must fit a float too.
static const float MAX_VALUE = 1e30F;

void free_voxels(Voxels *grid)
{
    for (size_t i = 0; i < grid->leaves.count; ++i)
        free(grid->leaves.items[i].values);
    free(grid->leaves.items);
    table_free(&grid->positions);
    *grid = (Voxels){0};
}

const VoxelLeaf *find_leaf(const Voxels *grid, const int32_t at[3])
{
    uint32_t number = table_find(&grid->positions, at, sizeof(int32_t[3]));
    return number ? grid->leaves.items + number - 1 : NULL;
}

bool check_leaf_count(double count, Error *error)
{
    return count <= MAX_GRID_LEAVES ||
           FAIL(error, STATUS_BAD_INPUT, "the grid has more than %d leaves of 8 x 8 x 8 voxels, which is the limit",
                MAX_GRID_LEAVES);
}

static bool reach_leaf(Voxels *grid, const int32_t at[3], Error *error)
{
    for (int axis = 0; axis < 3; ++axis) {
        if (!grid->leaves.count || at[axis] < grid->lower[axis])
            grid->lower[axis] = at[axis];
        if (!grid->leaves.count || at[axis] > grid->upper[axis])
            grid->upper[axis] = at[axis];
        if (abs(at[axis]) > MAX_LEAF_INDEX || grid->upper[axis] - grid->lower[axis] >= MAX_GRID_SIDE / BRICK_SIDE)
            return FAIL(error, STATUS_BAD_INPUT,
                        "the grid is more than %d voxels wide, or lies more than %d from index 0, which are the limits",
                        MAX_GRID_SIDE, MAX_LEAF_INDEX * BRICK_SIDE);
    }
    return check_leaf_count((double)grid->leaves.count + 1, error);
}

VoxelLeaf *touch_leaf(Voxels *grid, const int32_t at[3], Error *error)
{
    uint32_t number = table_find(&grid->positions, at, sizeof(int32_t[3]));
    if (number)
        return grid->leaves.items + number - 1;
    VoxelLeaf leaf = {{at[0], at[1], at[2]}, grid->background, NULL};
    return reach_leaf(grid, at, error) && APPEND(grid->leaves, leaf, error) &&
                   table_put(&grid->positions, at, sizeof leaf.at, (uint32_t)grid->leaves.count, error)
               ? grid->leaves.items + grid->leaves.count - 1
               : NULL;
}

float *open_leaf(VoxelLeaf *leaf, Error *error)
{
    if (leaf && !leaf->values) {
        leaf->values = ALLOCATE(float, LEAF_VOXELS, error);
        for (size_t i = 0; leaf->values && i < LEAF_VOXELS; ++i)
            leaf->values[i] = leaf->constant;
    }
    return leaf ? leaf->values : NULL;
}

static VoxelLeaf *touch_leaf_after(Voxels *grid, const int32_t origin[3], const int32_t offset[3], Error *error)
{
    int32_t at[3];
    for (int axis = 0; axis < 3; ++axis)
        at[axis] = (origin[axis] & -BRICK_SIDE) / BRICK_SIDE + offset[axis];
    return touch_leaf(grid, at, error);
}

bool fill_cube(Voxels *grid, const int32_t origin[3], uint32_t side, float value, Error *error)
{
    if (value == grid->background)
        return true;
    size_t leaves = side / BRICK_SIDE, count = leaves * leaves * leaves;
    bool done = check_leaf_count((double)(grid->leaves.count + count), error);
    for (size_t i = 0; done && i < count; ++i) {
        int32_t offset[3];
        cube_position(i, (uint32_t)leaves, offset);
        VoxelLeaf *leaf = touch_leaf_after(grid, origin, offset, error);
        done = leaf != NULL;
        if (leaf)
            leaf->constant = value;
    }
    return done;
}

bool set_leaf(Voxels *grid, const int32_t origin[3], const float *values, size_t stride, Error *error)
{
    size_t alike = 1;
    while (alike < LEAF_VOXELS && values[alike * stride] == values[0])
        ++alike;
    if (alike == LEAF_VOXELS)
        return fill_cube(grid, origin, BRICK_SIDE, values[0], error);
    float *own = open_leaf(touch_leaf_after(grid, origin, (const int32_t[3]){0}, error), error);
    for (size_t i = 0; own && i < LEAF_VOXELS; ++i) {
        int32_t at[3];
        cube_position(i, BRICK_SIDE, at);
        own[i] = values[(size_t)((at[0] * BRICK_SIDE + at[1]) * BRICK_SIDE + at[2]) * stride];
    }
    return own != NULL;
}

bool fill_dense(Voxels *grid, const uint32_t counts[3], const double *numbers, size_t stride, Error *error)
{
    uint32_t leaves[3];
    for (int axis = 0; axis < 3; ++axis)
        leaves[axis] = (counts[axis] + BRICK_SIDE - 1) / BRICK_SIDE;
    bool done = true;
    for (size_t leaf = 0; done && leaf < box_size(leaves); ++leaf) {
        int32_t origin[3], at[3];
        box_position(leaf, leaves, origin);
        for (int axis = 0; axis < 3; ++axis)
            origin[axis] *= BRICK_SIDE;
        float values[LEAF_VOXELS];
        for (size_t i = 0; i < LEAF_VOXELS; ++i) {
            cube_position(i, BRICK_SIDE, at);
            int32_t voxel[3] = {origin[0] + at[2], origin[1] + at[1], origin[2] + at[0]};
            bool is_inside =
                (uint32_t)voxel[0] < counts[0] && (uint32_t)voxel[1] < counts[1] && (uint32_t)voxel[2] < counts[2];
            values[i] = is_inside ? (float)numbers[box_index(voxel, counts) * stride] : grid->background;
        }
        done = set_leaf(grid, origin, values, 1, error);
    }
    return done;
}

bool measure_voxels(Voxels *grid, Error *error)
{
    float low = grid->background, high = low;
    bool is_finite = fabsf(low) <= MAX_VALUE;
#pragma omp parallel for reduction(min : low) reduction(max : high) reduction(&& : is_finite)
    for (size_t i = 0; i < grid->leaves.count; ++i) {
        const VoxelLeaf *leaf = grid->leaves.items + i;
        for (size_t k = 0; k < (leaf->values ? LEAF_VOXELS : 1); ++k) {
            float value = leaf->values ? leaf->values[k] : leaf->constant;
            is_finite = is_finite && fabsf(value) <= MAX_VALUE;
            low = value < low ? value : low;
            high = value > high ? value : high;
        }
    }
    grid->least = low;
    grid->most = high;
    if (!is_finite)
        return FAIL(error, STATUS_BAD_INPUT, "the grid has values that are not finite, or are beyond %g", MAX_VALUE);
    Transform inverse;
    bool is_sound = invert(&grid->to_own, &inverse);
    for (int k = 0; is_sound && k < 12; ++k)
        is_sound = fabs(grid->to_own.m[k / 4][k % 4]) <= MAX_VALUE && fabs(inverse.m[k / 4][k % 4]) <= MAX_VALUE;
    return is_sound || FAIL(error, STATUS_BAD_INPUT, "the grid's transform flattens space, or is not finite");
}

static float read_voxel(VoxelReader *reader, const int32_t voxel[3])
{
    int32_t at[3];
    for (int axis = 0; axis < 3; ++axis)
        at[axis] = (voxel[axis] & -BRICK_SIDE) / BRICK_SIDE;
    int place = (at[0] & 1) | (at[1] & 1) << 1 | (at[2] & 1) << 2;
    VoxelLeaf *leaf = reader->leaves + place;
    if (!reader->has_leaves[place] || at[0] != leaf->at[0] || at[1] != leaf->at[1] || at[2] != leaf->at[2]) {
        const VoxelLeaf *found = find_leaf(reader->grid, at);
        *leaf = found ? *found : (VoxelLeaf){{at[0], at[1], at[2]}, reader->grid->background, NULL};
        reader->has_leaves[place] = true;
    }
    return leaf_value(leaf, voxel[0] & (BRICK_SIDE - 1), voxel[1] & (BRICK_SIDE - 1), voxel[2] & (BRICK_SIDE - 1));
}

float blend_voxels(VoxelReader *reader, Vec3 index)
{
    int32_t first[3];
    double shares[3];
    for (int axis = 0; axis < 3; ++axis) {
        double place = clamp(vec_part(index, axis), -2e9, 2e9);
        first[axis] = (int32_t)floor(place);
        shares[axis] = place - first[axis];
    }
    double sum = 0, background = reader->grid->background;
    for (int corner = 0; corner < 8; ++corner) {
        int32_t voxel[3];
        double weight = 1;
        for (int axis = 0; axis < 3; ++axis) {
            voxel[axis] = first[axis] + (corner >> axis & 1);
            weight *= corner >> axis & 1 ? shares[axis] : 1 - shares[axis];
        }
        sum += weight > 1e-9 ? weight * (read_voxel(reader, voxel) - background) : 0;
    }
    return (float)(background + sum);
}

Bounds voxel_extent(const Voxels *grid)
{
    if (!grid->leaves.count)
        return empty_bounds();
    return (Bounds){vec_sub(vec_scale(vec_of_indices(grid->lower), BRICK_SIDE), vec_splat(1)),
                    vec_add(vec_scale(vec_of_indices(grid->upper), BRICK_SIDE), vec_splat(BRICK_SIDE))};
}

bool copy_voxels(const Voxels *from, Voxels *to, Error *error)
{
    to->to_own = from->to_own;
    to->background = from->background;
    for (size_t i = 0; i < from->leaves.count; ++i) {
        const VoxelLeaf *source = from->leaves.items + i;
        VoxelLeaf *leaf = touch_leaf(to, source->at, error);
        if (!leaf || (source->values && !open_leaf(leaf, error)))
            return false;
        leaf->constant = source->constant;
        if (source->values)
            memcpy(leaf->values, source->values, LEAF_VOXELS * sizeof(float));
    }
    return true;
}
