// Reads glTF 2.0, as JSON or in its binary container.
#ifndef TESSERA_FORMATS_GLTF_GLTF_H
#define TESSERA_FORMATS_GLTF_GLTF_H

#include "formats/model/model.h"

// From the model's path. Free the model whether or not this succeeds.
bool read_gltf(Model *model, const ModelReading *reading);

#endif
