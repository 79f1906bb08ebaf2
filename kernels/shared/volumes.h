// Media, and the sparse grids of voxels that vary them.
#ifndef KERNELS_SHARED_VOLUMES_H
#define KERNELS_SHARED_VOLUMES_H

#include "shared/geometry.h"

// A brick repeats the first voxels of the bricks after it, so that one of them holds all that a lookup blends.
enum { BRICK_SIDE = 8, BRICK_ROW = BRICK_SIDE + 1, BRICK_VOXELS = BRICK_ROW * BRICK_ROW * BRICK_ROW, BLOCK_BRICKS = 8 };

// A voxel's value is base + step * its number. x runs fastest. If `step` is 0 the brick ends with its first 16 bytes.
typedef struct {
    float base, step;
    u16 voxels[BRICK_VOXELS + 3];
} Brick;

// What the heap holds of a Brick that lies in the texture cache's store. A constant Brick is one whose `paged` is 0.
typedef struct {
    float mean, zero;
    Address paged;
    u32 padding;
} BrickStub;

// One float at each whole-numbered point of its index space, blended linearly between them.
typedef struct {
    Affine to_index;  // from the medium's own space
    u32 size[3];      // in blocks of BLOCK_BRICKS^3 bricks, from index 0. Outside them is the background
    Address blocks;   // for each, x fastest: 0, or the address of as many addresses of Bricks, each of which may be 0
    float background; // wherever an address is 0
    u32 padding[3];
} VoxelGrid;

// A named quantity of a medium. A vector's components may have different resolutions.
typedef struct {
    Address grids[3]; // VoxelGrids; the first is 0 if the medium lacks it, and the others for a scalar
    u32 name;         // as in ShaderValue
} VoxelField;

// Each multiplies the constant of its name. `density` multiplies both coefficients.
enum {
    FIELD_DENSITY,
    FIELD_ABSORPTION,
    FIELD_SCATTERING,
    FIELD_EMISSION,
    FIELD_TEMPERATURE,
    FIELD_VELOCITY,
    MEDIUM_FIELDS
};

enum { BLACKBODY_STEPS = 255, MAX_MEDIA = 65535, MEDIA_AT_ONCE = 4 };

// A medium as the shapes of one part hold it. It starts as a leaf of kind BVH_ANALYTIC, so that a hit can lie in it.
typedef struct {
    u32 kind;        // SHAPE_MEDIUM
    Address surface; // which has its shader, or else MATERIAL_MEDIUM
    u32 face;        // the medium's number in the scene, from 1
    u32 see_through;
    Affine to_own; // from the part's space

    // For a unit of the part's length. The light given off is the absorption times the emission.
    Float4 absorption, scattering, emission;
    VoxelField fields[MEDIUM_FIELDS];

    // Cells in which no colour's extinction exceeds one float. At -n, the cell and all within n of it are empty.
    // Outside them there is nothing.
    Affine to_cells; // from its own space, at a unit a cell
    u32 cell_counts[3];
    Address majorants; // x fastest; 0 if the medium is the same everywhere, and has no end

    Address blackbody; // if it has a temperature: BLACKBODY_STEPS + 1 Float4s that multiply the emission
    float temperature_start, temperature_rate; // (value - start) * rate runs over those steps
    float g;

    // pbrt's procedural cloud, over the unit cube of its own space, in place of a density grid.
    u32 is_cloud;
    float cloud_density, cloud_wispiness, cloud_frequency;

    float step;               // the depth of a micro-volume, in the part's space
    float velocity_start;     // a point shows what was `velocity` * (time - this) before it, in its own space
    VoxelFields named_fields; // for its shader
} Medium;

// What lies on the two sides of a Surface. Each is a position from 1 in the scene header's table of Media, or 0.
typedef struct {
    u32 inside, outside;
    u32 outside_is_carried; // by the surface's instance, as the inside always is
    u32 padding;
} MediumSides;

#endif
