// Builds the tree that picks among lights that have a position.
#ifndef TESSERA_RENDER_LIGHT_TREE_H
#define TESSERA_RENDER_LIGHT_TREE_H

#include "base/maths.h"
#include "device/heap.h"
#include "shared/lights.h"

// What a light, or a group of them, can give and where.
typedef struct {
    Bounds bounds;
    double radius; // of a sphere about the bounds' centre that holds it
    Vec3 axis;
    double normal_angle;   // from the axis to the farthest normal
    double emission_angle; // how far past a normal light goes
    double intensity;      // the most that goes in one direction; 0 leaves the light out
    bool is_two_sided;
} LightReach;

// Sets the heap's light tree, unless it would be empty, and each light's link.
bool build_light_tree(const LightReach *reaches, Light *lights, size_t count, Heap *heap, Error *error);

#endif
