// Metaballs as grids. A ball adds weight * (1 - (distance / radius)^2)^3 within its radius.
#ifndef TESSERA_SCENE_METABALLS_H
#define TESSERA_SCENE_METABALLS_H

#include "scene/voxels.h"

typedef struct {
    size_t count;
    const double *centres, *radii, *weights;
    double voxel_size;
} Metaballs;

// An eighth of the mean radius, or more if the grid would be too wide or too slow to fill.
double default_voxel_size(const Metaballs *balls);

// The sum, where it is positive. Free the grids of these two whether or not they succeed.
bool rasterise_density(const Metaballs *balls, Voxels *grid, Error *error);

// The mean of the balls' values, weighted by what each adds, into a grid for each component. It reaches past each ball
// by two voxels and by `drift` times the length of its value, so that a velocity is there wherever its ball will be.
bool rasterise_mean(const Metaballs *balls, const double *values, uint32_t components, double drift, Voxels *grids,
                    Error *error);

#endif
