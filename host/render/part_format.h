// What an EXR says about itself when it is a part of a frame. docs/batch.md has the format.
#ifndef TESSERA_RENDER_PART_FORMAT_H
#define TESSERA_RENDER_PART_FORMAT_H

#include "image/picture.h"

#include <cJSON.h>

#define PART_ATTRIBUTE "tessera/part"

enum { PART_VERSION = 1 };

// Pixels across, pixels down, and samples. The ends are excluded.
enum { AXIS_X, AXIS_Y, AXIS_SAMPLES, PART_AXES };
typedef struct {
    uint32_t first[PART_AXES], end[PART_AXES];
} Extent;

typedef struct {
    const char *path;
    cJSON *job;
    Extent own, whole; // the second is what it was split from
    double weight;     // of its samples in each pixel
} FramePart;

// Takes over the part's job.
bool mark_as_part(Picture *picture, FramePart part, Error *error);

// Fills all of the picture but its values. Free it, and delete the job, whether or not this succeeds.
bool read_part_header(const char *path, FramePart *part, Picture *picture, Error *error);

// Finds out whether the file is a deep EXR.
bool is_sample_file(const char *path, bool *is_deep, Error *error);

#endif
