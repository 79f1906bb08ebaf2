// JPEG through libjpeg, which notices damage. stb_image's decoder hides some, and crashes on some.
#ifndef TESSERA_IMAGE_JPEG_READER_H
#define TESSERA_IMAGE_JPEG_READER_H

#include "base/file.h"
#include "image/image.h"

// Sets the size and the texels, which the caller frees whether or not this succeeds.
bool decode_jpeg(Bytes file, Image *image, Error *error);

#endif
