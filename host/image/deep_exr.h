// Deep EXR files, which have any number of samples in a pixel, a few rows at a time. On failure `problem` says why.
#ifndef TESSERA_IMAGE_DEEP_EXR_H
#define TESSERA_IMAGE_DEEP_EXR_H

#include "image/exr.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct DeepOutput DeepOutput;
typedef struct DeepInput DeepInput;

typedef struct {
    char name[EXR_NAME_SIZE];
    size_t offset; // in a sample
} DeepChannel;

// Whole rows of the data window.
typedef struct {
    int y, height;
    uint32_t *counts; // of each pixel's samples
    float *samples;   // pixel after pixel
    size_t sample_floats;
    DeepChannel *channels;
    size_t channel_count;
    int threads;
} DeepRows;

typedef struct {
    bool is_deep;
    int x, y;
    int64_t width, height; // the data window
    uint32_t tile_height;  // 1 for scanlines
    bool has_chromaticities;
    float chromaticities[4][2];
    const ExrAttribute *attributes; // those of the kinds that it can hold. They last as long as the file is open
    size_t attribute_count;
} DeepFacts;

// Starts a file of scanlines, with the header of `picture` and the channels of `rows`, as floats.
DeepOutput *deep_create(FILE *stream, const ExrPicture *picture, const DeepRows *rows, char problem[EXR_PROBLEM_SIZE]);
// Rows come in order from the top, and the last completes the file.
bool deep_write(DeepOutput *output, const DeepRows *rows, char problem[EXR_PROBLEM_SIZE]);
void deep_free_output(DeepOutput *output);

// Reads only the header, of the first part, so that the caller can refuse its size.
DeepInput *deep_open(const char *path, DeepFacts *facts, char problem[EXR_PROBLEM_SIZE]);
bool deep_has_channel(const DeepInput *input, const char *name);
// The rows must be those of whole tiles. The second needs the counts, and passes over channels that the file lacks.
bool deep_read_counts(DeepInput *input, const DeepRows *rows, char problem[EXR_PROBLEM_SIZE]);
bool deep_read_samples(DeepInput *input, const DeepRows *rows, char problem[EXR_PROBLEM_SIZE]);
void deep_free_input(DeepInput *input);

#ifdef __cplusplus
}
#endif

#endif
