// The smooth tangents that normal maps are baked for, where a file leaves them out.
#ifndef TESSERA_FORMATS_MODEL_TANGENTS_H
#define TESSERA_FORMATS_MODEL_TANGENTS_H

#include "scene/mesh.h"

// For triangles with normals and uvs.
bool add_tangents(Mesh *mesh, Error *error);

#endif
