// Matches each shape's attributes with the parameters of its shaders, and with its faces and vertices.
#ifndef TESSERA_SCENE_ATTRIBUTES_H
#define TESSERA_SCENE_ATTRIBUTES_H

#include "base/warnings.h"
#include "scene/scene.h"

// The meshes must be loaded, and mixes free of loops.
bool settle_attributes(Scene *scene, Warnings *warnings, Error *error);

#endif
