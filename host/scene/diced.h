// Decides which shapes are traced as grids.
#ifndef TESSERA_SCENE_DICED_H
#define TESSERA_SCENE_DICED_H

#include "base/warnings.h"
#include "scene/scene.h"

// The shape's mesh must be loaded, and its emission settled.
bool settle_dicing(Scene *scene, Shape *shape, Warnings *warnings, Error *error);

// Makes meshes of the curved shapes that are not diced. Their attributes must be settled.
bool tessellate_lamps(Scene *scene, Error *error);

#endif
