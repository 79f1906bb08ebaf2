// Reads PNG, JPEG, TGA, BMP, PPM, HDR, EXR and PFM files. Their contents decide the format, not their names.
#ifndef TESSERA_IMAGE_READ_H
#define TESSERA_IMAGE_READ_H

#include "base/file.h"
#include "image/image.h"

// `encoding` applies to integer texels. Alpha that is 1 everywhere is dropped. Texels that are not finite
// become 0 or the largest value, and `repaired` counts them.
bool read_image(const char *path, float encoding, Image *image, size_t *repaired, Error *error);
// The same for a file's contents. `name` is for messages.
bool decode_image(const char *name, Bytes file, float encoding, Image *image, size_t *repaired, Error *error);

#endif
