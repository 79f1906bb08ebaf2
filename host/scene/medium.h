// A medium as the scene describes it.
#ifndef TESSERA_SCENE_MEDIUM_H
#define TESSERA_SCENE_MEDIUM_H

#include "scene/voxels.h"

// The grids are numbers. The first is 0 if the medium lacks the field, and the others for a scalar.
typedef struct {
    uint32_t grids[3];
    const char *name; // of the shader's parameter
} SceneField;

typedef ARRAY(SceneField) SceneFields;

typedef struct {
    const char *name, *type;
    Transform to_world;                    // from its own space
    Vec3 absorption, scattering, emission; // for a unit of the world's length, or its object's
    double g;
    SceneField fields[MEDIUM_FIELDS];
    Bounds box; // in its own space; empty if its grids say where it ends, or it has no end
    double temperature_offset, temperature_scale; // kelvin are (value - offset) * scale
    bool is_cloud;
    double cloud_density, cloud_wispiness, cloud_frequency;
    uint32_t shader, displacement; // bindings
    SceneFields shader_fields, displacement_fields;
    double displacement_size; // of a displaced voxel; 0 leaves it to the grids
    double step;              // 0 leaves it to the grids or the container
    Place place;
} SceneMedium;

// The medium's own fields, and then its shader's.
static inline const SceneField *seen_field(const SceneMedium *medium, size_t position)
{
    return position < MEDIUM_FIELDS ? medium->fields + position
                                    : medium->shader_fields.items + position - MEDIUM_FIELDS;
}

// A side of the grid's voxels, in the world.
static inline double voxel_side(const SceneMedium *medium, const Voxels *grid, int axis)
{
    return vec_length(transform_vector(&medium->to_world, transform_column(&grid->to_own, axis)));
}

static inline double finest_side(const SceneMedium *medium, const Voxels *grid)
{
    return least(voxel_side(medium, grid, 0), least(voxel_side(medium, grid, 1), voxel_side(medium, grid, 2)));
}

#endif
