// Reads the mesh and image files that a scene names, on all cores.
#ifndef TESSERA_FORMATS_ASSETS_H
#define TESSERA_FORMATS_ASSETS_H

#include "base/warnings.h"
#include "scene/scene.h"

bool load_assets(Scene *scene, Warnings *warnings, Error *error);

#endif
