// The names of a scene's objects and materials, and their ids as Cryptomatte defines them.
#ifndef TESSERA_SCENE_MATTES_H
#define TESSERA_SCENE_MATTES_H

#include "scene/scene.h"

enum { MATTE_OBJECT, MATTE_MATERIAL, MATTE_KINDS, MADE_NAME_SIZE = 32 };

extern const char *const MATTE_LAYERS[MATTE_KINDS];

// The scene's own name for it, or else one from its position, which `made` then holds.
const char *shape_name(const Scene *scene, size_t index, char made[MADE_NAME_SIZE]);
const char *material_name(const Scene *scene, size_t index, char made[MADE_NAME_SIZE]);

uint32_t murmur_hash(const char *text);
// A float that is normal and not 0.
float matte_id(const char *name);

// JSON, from each name to its id in hexadecimal. Release it with free.
char *matte_manifest(const Scene *scene, uint32_t kind, Error *error);

#endif
