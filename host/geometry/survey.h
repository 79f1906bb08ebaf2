// A coarse picture of a shape's displacement, so that its rate can follow where it will really be.
#ifndef TESSERA_GEOMETRY_SURVEY_H
#define TESSERA_GEOMETRY_SURVEY_H

#include "scene/patches.h"

typedef struct {
    uint32_t steps;  // along each side of each patch
    Float4 *offsets; // in the part's space; NULL if the shape is not displaced
} Survey;

// About `wanted` points, and at least each patch's corners.
uint32_t survey_steps(const PatchSet *set, double wanted);
size_t survey_size(const PatchSet *set, uint32_t steps);
Site survey_site(uint32_t steps, size_t index);

Vec3 surveyed_offset(const Survey *survey, Site site);

#endif
