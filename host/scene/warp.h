// Moves a medium's grids as displacement moves a surface: they are diced into cells on a fine lattice, the cells'
// corners move, and the cells are drawn into new grids on the same lattice.
#ifndef TESSERA_SCENE_WARP_H
#define TESSERA_SCENE_WARP_H

#include "scene/scene.h"

typedef struct {
    const Voxels *grid; // NULL is 1 throughout the medium's box
    Transform from_lattice;
} WarpSource;

typedef struct {
    SceneMedium medium; // as it will be: its fields number the results, from 1
    Transform to_own;   // from the lattice
    Bounds box;         // of the lattice's points that may hold anything
    // The first `moved_count` have a result each. The others are only for the displacement shader.
    ARRAY(WarpSource) sources;
    size_t moved_count;
    SceneFields inputs; // that shader's, which number the sources from 1
    Voxels *results;
    Voxels blocks; // a leaf for each block of the lattice that may hold anything
    double work;   // that drawing may still take
} Warp;

// A block's cells, and the points at their corners. x runs fastest.
typedef struct {
    int32_t origin[3];
    float *values; // each source's, for each point
    bool is_filled[LEAF_VOXELS], is_used[BRICK_VOXELS];
    Vec3 slopes[BRICK_VOXELS]; // of the first source, along the lattice
    Vec3 moved[BRICK_VOXELS];  // the caller moves the used points, on the lattice
} WarpBlock;

// Free it whether or not this succeeds.
bool plan_warp(const Scene *scene, const SceneMedium *medium, Warp *warp, Error *error);
void free_warp(Warp *warp);

// `values` must have room. Several threads may call this.
void sample_block(const Warp *warp, size_t index, WarpBlock *block);
// Where cells overlap, the one with more of the first source is kept.
bool draw_block(Warp *warp, const WarpBlock *block, Error *error);

#endif
