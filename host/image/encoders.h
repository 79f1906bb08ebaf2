// Each of these makes a whole file in an empty buffer, which the caller frees whatever the outcome.
#ifndef TESSERA_IMAGE_ENCODERS_H
#define TESSERA_IMAGE_ENCODERS_H

#include "image/bands.h"

// The format has room for 65535, but libjpeg reads no more than this.
enum { JPEG_MAX_SIDE = 65500 };

bool encode_png(const Raster *raster, Buffer *file, Error *error);  // integers
bool encode_tiff(const Raster *raster, Buffer *file, Error *error); // any raster
bool encode_jpeg(const Raster *raster, Buffer *file, Error *error); // three bytes a pixel
bool encode_hdr(const Raster *raster, Buffer *file, Error *error);  // three floats a pixel
bool encode_pfm(const Raster *raster, Buffer *file, Error *error);  // the same

#endif
