// The format of sample files, as docs/sample-files.md gives it. Every later release must read what this one writes.
#ifndef TESSERA_RENDER_SAMPLE_FORMAT_H
#define TESSERA_RENDER_SAMPLE_FORMAT_H

#include "image/deep_exr.h"
#include "image/picture.h"
#include "scene/scene.h"

enum { SAMPLE_FORMAT_VERSION = 1, MOST_ROW_BYTES = 1 << 30 };

// Of a sample that sees no surface. It is finite, and stays so through a tool's arithmetic.
#define BACKGROUND_DEPTH 1e30F

// A sample in memory is these floats, then its values: R, G, B, A and the passes. A layered one goes on with what the
// background gave to each value, and then with how much more it lets through than its alpha says: of red, green and
// blue light, and of the data passes.
enum { SAMPLE_DEPTH, SAMPLE_CELL, SAMPLE_X, SAMPLE_Y, SAMPLE_VALUES, SAMPLE_ALPHA = SAMPLE_VALUES + 3 };

enum { CLEAR_DATA = 3, CLEAR_FLOATS };

static inline size_t backdrop_offset(size_t values) { return SAMPLE_VALUES + values; }
static inline size_t clearness_offset(size_t values) { return SAMPLE_VALUES + 2 * values; }

// How a value is dimmed by what lies before it: as light, as a surface's colour or data, or wholly.
typedef enum { MIX_RED, MIX_GREEN, MIX_BLUE, MIX_ALPHA, MIX_COLOUR, MIX_DATA, MIX_NEAREST, MIX_COUNT } Mix;

// The header's numbers. Those before FACT_CROP make up the sample pattern.
enum {
    FACT_WIDTH,
    FACT_HEIGHT,
    FACT_SIDE,
    FACT_SEED,
    FACT_JITTER,
    FACT_SHUTTER_OPEN,
    FACT_SHUTTER_CLOSE,
    FACT_LENS_RADIUS,
    FACT_CROP,                   // x, y, width and height
    FACT_FILTER = FACT_CROP + 4, // two radii, sigma, b, c and tau
    FACT_TRANSPARENT = FACT_FILTER + 6,
    FACT_COUNT
};

typedef struct {
    Picture picture; // its channels are a sample's values. It has no pixels
    Mix mixes[PICTURE_MAX_CHANNELS];
    double facts[FACT_COUNT];
    FilterKind filter_kind;
} SampleHeader;

// Gives a header that has its picture and its mixes the rest, and puts all of it in the picture's attributes.
bool encode_sample_header(const Scene *scene, const Settings *settings, SampleHeader *header, Error *error);

// Free the header's picture whether or not this succeeds.
bool decode_sample_header(const char *path, const DeepInput *file, const DeepFacts *facts, SampleHeader *header,
                          Error *error);

Bucket header_crop(const SampleHeader *header);
Filter header_filter(const SampleHeader *header);

bool check_same_pattern(const char *first_path, const SampleHeader *first, const char *path, const SampleHeader *header,
                        Error *error);

// Whether an attribute is about the render, and so belongs in a picture that is made from the samples.
bool describes_render(const char *name);

// Sets the channels of `rows`, to be released with free, and the size of a sample. `backdrops` says which of the
// values have one, or is NULL if all may.
bool lay_out_samples(const Picture *values, bool is_layered, const bool *backdrops, DeepRows *rows, Error *error);

bool has_layer_channels(const DeepInput *file);

#endif
