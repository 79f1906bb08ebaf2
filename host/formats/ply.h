// Reads PLY meshes: text or binary of either byte order, gzipped or not. Polygons become triangles.
#ifndef TESSERA_FORMATS_PLY_H
#define TESSERA_FORMATS_PLY_H

#include "scene/mesh.h"

bool read_ply(const char *path, Mesh *mesh, Error *error);
// With four floats a vertex in `colours`, or NULL if the file has none: red, green and blue from 0 to 1 and still
// sRGB-encoded, then 0. Release them with free.
bool read_coloured_ply(const char *path, Mesh *mesh, float **colours, Error *error);

#endif
