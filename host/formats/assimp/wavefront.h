// What assimp misreads or drops of OBJ and MTL text.
#ifndef TESSERA_FORMATS_ASSIMP_WAVEFRONT_H
#define TESSERA_FORMATS_ASSIMP_WAVEFRONT_H

#include "formats/model/model.h"

// Writes either kind of file again in the one form that assimp reads well. Release the result with free.
Bytes respell_wavefront(Bytes text, Error *error);

// Applies the options that respelling has left in a texture's name, and returns the file's own name.
const char *take_texture_options(const char *name, ModelTexture *texture, double *strength);

#endif
