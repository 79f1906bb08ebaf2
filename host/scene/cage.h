// Finishes a subdivision cage, however it was given.
#ifndef TESSERA_SCENE_CAGE_H
#define TESSERA_SCENE_CAGE_H

#include "scene/scene.h"

// Gives the cage uvs from one for each corner. Corners of a vertex that agree share theirs, so only seams part.
bool weld_cage_uvs(Cage *cage, const float *corner_uvs, Error *error);

// The mesh holds the cage's vertices.
bool check_cage(const Cage *cage, const Mesh *mesh, Error *error);

void free_curved(Curved *curved);

#endif
