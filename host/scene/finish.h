// Checks and settles what only the whole scene shows.
#ifndef TESSERA_SCENE_FINISH_H
#define TESSERA_SCENE_FINISH_H

#include "base/warnings.h"
#include "scene/scene.h"

// Refuses textures and mixes that contain themselves or are too large, and shapes that are too far away.
// Replaces constant textures by their values, gives shapes their materials' alpha and emission, and sets bounds.
bool finish_scene(Scene *scene, Warnings *warnings, Error *error);

// Lists a texture's steps, each after its operands. Returns their number, or 0 if they are too many.
uint32_t list_texture_steps(const Scene *scene, uint32_t texture, uint32_t steps[TEXTURE_MAX_STEPS]);

#endif
