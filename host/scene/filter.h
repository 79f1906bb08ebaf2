// The shapes of pixel filters. Each is the product of one curve in x and one in y.
#ifndef TESSERA_SCENE_FILTER_H
#define TESSERA_SCENE_FILTER_H

typedef enum {
    FILTER_BOX,
    FILTER_TRIANGLE,
    FILTER_GAUSSIAN,
    FILTER_MITCHELL,
    FILTER_CATROM,
    FILTER_HANNING,
    FILTER_BLACKMAN,
    FILTER_SINC,
} FilterKind;

extern const char *const FILTER_NAMES[FILTER_SINC + 1];

typedef struct {
    FilterKind kind;
    double radius[2]; // in pixels
    double sigma;     // of a Gaussian
    double b, c;      // of Mitchell's cubic
    double tau;       // where the window of a sinc first reaches 0
} Filter;

// `width` is the full one, in pixels; 0 takes the kind's usual width.
Filter make_filter(FilterKind kind, double width);

// At `offset` pixels from the centre along an axis, and 0 beyond the radius. It may be negative, and is not normalised.
double filter_weight(const Filter *filter, int axis, double offset);

#endif
