// Reads PLY meshes: text or binary of either byte order, gzipped or not. Polygons become triangles.
#ifndef TESSERA_FORMATS_PLY_H
#define TESSERA_FORMATS_PLY_H

#include "scene/mesh.h"

bool read_ply(const char *path, Mesh *mesh, Error *error);

#endif
