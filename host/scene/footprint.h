// Says what took the memory when there is none left.
#ifndef TESSERA_SCENE_FOOTPRINT_H
#define TESSERA_SCENE_FOOTPRINT_H

#include "scene/scene.h"

// What a render holds besides the scene, or was about to.
typedef struct {
    const char *what;
    double bytes;
} Holding;

// If memory has run out, adds to the message what is held, from the largest down. The scene may be half read.
void blame_memory(const Scene *scene, const Holding *others, size_t count, Error *error);

#endif
