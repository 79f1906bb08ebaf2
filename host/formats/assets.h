// Reads the mesh and image files that a scene names, on all cores.
#ifndef TESSERA_FORMATS_ASSETS_H
#define TESSERA_FORMATS_ASSETS_H

#include "base/warnings.h"
#include "scene/scene.h"

// `earlier` is as in ModelWishes.
bool load_assets(Scene *scene, const Scene *earlier, Warnings *warnings, Error *error);

#endif
