// Compares two readings of a scene.
#ifndef TESSERA_SCENE_SAMENESS_H
#define TESSERA_SCENE_SAMENESS_H

#include "scene/scene.h"

// Whether their shapes, instances and displacements' values agree. In doubt it says no.
bool have_same_geometry(const Scene *a, const Scene *b);

#endif
