// Reads Cem Yuksel's HAIR files.
#ifndef TESSERA_FORMATS_HAIR_FILE_H
#define TESSERA_FORMATS_HAIR_FILE_H

#include "scene/strands.h"

// Fills the vertices and the curves of `strands`, which must have none. Free them whether or not this succeeds.
bool read_hair_file(const char *path, Strands *strands, Error *error);

#endif
