// A sparse grid of floats, as files and metaballs give it.
#ifndef TESSERA_SCENE_VOXELS_H
#define TESSERA_SCENE_VOXELS_H

#include "base/file_log.h"
#include "base/maths.h"
#include "base/memory.h"
#include "base/table.h"
#include "shared/volumes.h"

enum { LEAF_VOXELS = BRICK_SIDE * BRICK_SIDE * BRICK_SIDE, MAX_GRID_SIDE = 16384, MAX_GRID_LEAVES = 1 << 22 };

typedef struct {
    int32_t at[3]; // in leaves
    float constant;
    float *values; // x fastest; NULL if all are `constant`
} VoxelLeaf;

// Start with a zeroed one.
typedef struct {
    Transform to_own; // from its indices to its medium's own space
    float background; // outside the leaves
    ARRAY(VoxelLeaf) leaves;
    Table positions;
    int32_t lower[3], upper[3]; // the first and last leaf along each axis
    Digest source;              // if it is from a file: of that one's name and stamp, and its own name
    float least, most;          // once it is measured
} Voxels;

void free_voxels(Voxels *grid);
// Into a zeroed one. Free that whether or not this succeeds.
bool copy_voxels(const Voxels *from, Voxels *to, Error *error);

// Refuses more than a grid may have.
bool check_leaf_count(double count, Error *error);

// NULL if there is none.
const VoxelLeaf *find_leaf(const Voxels *grid, const int32_t at[3]);
// Finds the leaf, or adds it with the background. The pointer lasts until the next call. NULL past the limits.
VoxelLeaf *touch_leaf(Voxels *grid, const int32_t at[3], Error *error);
// Gives the leaf a value for each voxel, and returns them.
float *open_leaf(VoxelLeaf *leaf, Error *error);

// Sets a cube of whole leaves, whose first voxel is `origin`, to one value.
bool fill_cube(Voxels *grid, const int32_t origin[3], uint32_t side, float value, Error *error);
// Sets a leaf from every `stride`th float, with z fastest as in VDB files.
bool set_leaf(Voxels *grid, const int32_t origin[3], const float *values, size_t stride, Error *error);
// Fills a box from index 0 with every `stride`th number, with x fastest.
bool fill_dense(Voxels *grid, const uint32_t counts[3], const double *numbers, size_t stride, Error *error);

// Sets `least` and `most`. Refuses values that are not finite, and a transform that flattens space.
bool measure_voxels(Voxels *grid, Error *error);

// Remembers the last leaves. Start with a zeroed one that has its grid.
typedef struct {
    const Voxels *grid;
    VoxelLeaf leaves[8]; // by whether each of its coordinates is odd
    bool has_leaves[8];
} VoxelReader;

// Blends linearly, as kernels do.
float blend_voxels(VoxelReader *reader, Vec3 index);

// The indices beyond which blends give the background.
Bounds voxel_extent(const Voxels *grid);

static inline float leaf_value(const VoxelLeaf *leaf, int x, int y, int z)
{
    return leaf->values ? leaf->values[(z * BRICK_SIDE + y) * BRICK_SIDE + x] : leaf->constant;
}

// Where the `index`th cell of a box lies, with x fastest.
static inline void box_position(size_t index, const uint32_t counts[3], int32_t at[3])
{
    at[0] = (int32_t)(index % counts[0]);
    at[1] = (int32_t)(index / counts[0] % counts[1]);
    at[2] = (int32_t)(index / counts[0] / counts[1]);
}
static inline void cube_position(size_t index, uint32_t side, int32_t at[3])
{
    box_position(index, (const uint32_t[]){side, side, side}, at);
}
static inline size_t box_index(const int32_t at[3], const uint32_t counts[3])
{
    return ((size_t)at[2] * counts[1] + (size_t)at[1]) * counts[0] + (size_t)at[0];
}
static inline size_t box_size(const uint32_t counts[3]) { return (size_t)counts[0] * counts[1] * counts[2]; }
static inline Vec3 vec_of_indices(const int32_t at[3]) { return (Vec3){at[0], at[1], at[2]}; }
static inline double vec_part(Vec3 v, int axis) { return axis == 0 ? v.x : axis == 1 ? v.y : v.z; }

#endif
