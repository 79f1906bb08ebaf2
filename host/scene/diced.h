// Decides which shapes are traced as grids.
#ifndef TESSERA_SCENE_DICED_H
#define TESSERA_SCENE_DICED_H

#include "base/warnings.h"
#include "scene/scene.h"

// The shape's mesh must be loaded, and its emission settled.
bool settle_dicing(Shape *shape, Warnings *warnings, Error *error);

#endif
