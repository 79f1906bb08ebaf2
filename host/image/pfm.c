// The portable float map: rows from the bottom, after a scale whose sign gives their byte order.
#include "image/encoders.h"

#include <stdio.h>

bool encode_pfm(const Raster *raster, Buffer *file, Error *error)
{
    uint32_t height = raster->picture->height;
    char header[64];
    size_t length = (size_t)snprintf(header, sizeof header, "PF\n%u %u\n%s1.0", raster->picture->width, height,
                                     __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "-" : "");
    while ((length + 1) % sizeof(float)) // more decimals align the rows
        header[length++] = '0';
    header[length++] = '\n';
    size_t size = length + height * raster->row_bytes;
    if (!RESERVE(*file, size, error) || !append_bytes(file, header, length, error))
        return false;
#pragma omp parallel for schedule(dynamic, BAND_ROWS) if (height > BAND_ROWS)
    for (uint32_t y = 0; y < height; ++y)
        raster_row(raster, y, file->items + size - (y + 1) * raster->row_bytes);
    file->count = size;
    return true;
}
