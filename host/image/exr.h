// OpenEXR through its C++ library, which reads every compression and tiling at full precision.
#ifndef TESSERA_IMAGE_EXR_H
#define TESSERA_IMAGE_EXR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EXR_PROBLEM_SIZE = 512, EXR_NAME_SIZE = 256 };

typedef struct {
    int64_t width, height;
    uint32_t channels; // of R, G, B and A, or of one grey channel and A
    bool is_half, has_chromaticities;
    float chromaticities[4][2];
} ExrFacts;

typedef struct {
    const char *name;
    const float *values;
    size_t stride; // floats from pixel to pixel
    bool is_half;
} ExrChannel;

typedef enum { EXR_TEXT, EXR_INTEGER, EXR_NUMBER, EXR_MATRIX } ExrAttributeKind;

typedef struct {
    char name[EXR_NAME_SIZE];
    ExrAttributeKind kind;
    char *text;
    int32_t integer;
    float number;
    float matrix[4][4]; // for row vectors
} ExrAttribute;

typedef struct {
    int full_width, full_height;
    int x, y, width, height; // the data window
    float chromaticities[4][2];
    const ExrChannel *channels;
    size_t channel_count;
    const ExrAttribute *attributes;
    size_t attribute_count;
    int threads; // that compress
} ExrPicture;

// Fills `facts`, and `texels` too unless it is NULL. On failure `problem` says why.
bool exr_decode(const char *bytes, size_t size, ExrFacts *facts, void *texels, char problem[EXR_PROBLEM_SIZE]);

typedef struct {
    int width, height; // that the data window must have
    const char *const *names;
    size_t count;
    int threads;
} ExrLayers;

// Reads just these channels, which it must have, pixel after pixel.
bool exr_decode_layers(const char *bytes, size_t size, const ExrLayers *layers, float *values,
                       char problem[EXR_PROBLEM_SIZE]);

// Release `bytes` with free.
bool exr_encode(const ExrPicture *picture, char **bytes, size_t *size, char problem[EXR_PROBLEM_SIZE]);

#ifdef __cplusplus
}
#endif

#endif
