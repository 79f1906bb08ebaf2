// A medium as the scene describes it.
#ifndef TESSERA_SCENE_MEDIUM_H
#define TESSERA_SCENE_MEDIUM_H

#include "scene/voxels.h"

// The grids are numbers. The first is 0 if the medium lacks the field, and the others for a scalar.
typedef struct {
    uint32_t grids[3];
    const char *name; // of the shader's parameter
} SceneField;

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
    uint32_t shader; // a binding
    ARRAY(SceneField) shader_fields;
    double step; // 0 leaves it to the grids or the container
    Place place;
} SceneMedium;

#endif
