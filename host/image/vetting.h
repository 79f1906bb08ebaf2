// What decoders take on trust: the format, checksums, and that a file can hold the size that it claims.
#ifndef TESSERA_IMAGE_VETTING_H
#define TESSERA_IMAGE_VETTING_H

#include "base/file.h"

// `texels` is what the header claims, or 0 if it cannot be read. Gives the format's name, or NULL for a file that
// should not be decoded.
const char *vet_image(Bytes file, double texels, Error *error);

#endif
