// Reads OBJ with its MTL, FBX, STL, and whatever else assimp knows.
#ifndef TESSERA_FORMATS_ASSIMP_ASSIMP_H
#define TESSERA_FORMATS_ASSIMP_ASSIMP_H

#include "formats/model/model.h"

// From the model's path. Free the model whether or not this succeeds.
bool read_with_assimp(Model *model, const ModelReading *reading);

#endif
