// Reads a sample file a band of rows at a time, and trusts nothing in it.
#ifndef TESSERA_RENDER_SAMPLE_READER_H
#define TESSERA_RENDER_SAMPLE_READER_H

#include "render/sample_format.h"

typedef struct {
    const char *path;
    uint64_t file_bytes;
    DeepInput *file;
    SampleHeader header;
    Bucket window, crop; // the pixels that have samples, and those of them that were to be pictured
    uint32_t tile_height, band_height;
    bool is_layered;
    DeepRows rows; // the band that it holds
    ARRAY(float) samples;
    size_t *starts; // of each of the band's pixels, in samples, and then their end
    uint64_t samples_read;
} SampleReader;

// Reads the header. Close it whether or not this succeeds.
bool open_sample_reader(const char *path, SampleReader *reader, Error *error);
void close_sample_reader(SampleReader *reader);

// From now on a sample has these `values`, with 0 for those that the file lacks, and a band about `band_bytes`.
bool start_reading(SampleReader *reader, const Picture *values, size_t band_bytes, Error *error);

// Makes the band one that has row `y` of the window. All its numbers are then finite.
bool hold_row(SampleReader *reader, int y, Error *error);

// Gives up the band and the file, once the last row has been used.
void stop_reading(SampleReader *reader);

#endif
