// Makes a picture from sample files.
#ifndef TESSERA_RENDER_MERGE_H
#define TESSERA_RENDER_MERGE_H

#include "base/warnings.h"
#include "render/device_scene.h"
#include "render/sample_reader.h"

typedef struct {
    SampleReader *readers;
    size_t reader_count;
    Picture values; // only its channels: those of all the files
    Mix mixes[PICTURE_MAX_CHANNELS];
    Bucket window, crop; // around those of all the files
    uint32_t side;
    Filter filter; // the first file's
    uint64_t samples_read;
} Merge;

// Opens at least one file, and refuses those that do not go together. Close it whether or not this succeeds.
bool open_merge(const char *const *paths, size_t count, bool keeps_filter, Warnings *warnings, Merge *merge,
                Error *error);
void close_merge(Merge *merge);

// `kernels` needs only its device and its profile. Free it and the picture whether or not this succeeds.
bool merge_samples(Merge *merge, DeviceScene *kernels, const Filter *filter, Progress progress, Picture *picture,
                   Error *error);

#endif
