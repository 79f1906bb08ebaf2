// Encodes a raster on all cores, in bands of rows. Their height is fixed, so a file's bytes do not depend on the cores.
#ifndef TESSERA_IMAGE_BANDS_H
#define TESSERA_IMAGE_BANDS_H

#include "image/raster.h"

enum { BAND_ROWS = 32 };

// Release `items` with free.
typedef ARRAY(uint8_t) Buffer;

bool append_bytes(Buffer *buffer, const void *bytes, size_t size, Error *error);

typedef struct {
    uint32_t y, rows;
    Buffer encoded;
    uint32_t checksum; // for the encoder's own use
} Band;

typedef struct {
    Band *items;
    size_t count;
} Bands;

// Fills `band->encoded` from the band's rows, which it may overwrite.
typedef bool BandEncoder(const Raster *raster, void *samples, Band *band, Error *error);

// Call free_bands whatever the outcome.
bool encode_bands(const Raster *raster, BandEncoder *encode, Bands *bands, Error *error);
void free_bands(Bands *bands);

// Appends them in order.
bool join_bands(const Bands *bands, Buffer *file, Error *error);

// Appends a whole zlib stream, or a piece of a bare deflate stream, which others may follow unless it is the last.
typedef enum { DEFLATE_ZLIB, DEFLATE_PIECE, DEFLATE_LAST_PIECE } DeflateKind;
bool append_deflated(Buffer *buffer, const void *bytes, size_t size, DeflateKind kind, Error *error);

#endif
