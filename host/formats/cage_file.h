// Reads a subdivision cage from an OBJ file, or any other that assimp knows, with its polygons whole.
#ifndef TESSERA_FORMATS_CAGE_FILE_H
#define TESSERA_FORMATS_CAGE_FILE_H

#include "scene/scene.h"

bool read_cage_file(const char *path, Mesh *mesh, Cage *cage, Error *error);

#endif
