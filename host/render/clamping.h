// Finds a good indirect clamp from a pilot render, and measures what clamps have removed.
#ifndef TESSERA_RENDER_CLAMPING_H
#define TESSERA_RENDER_CLAMPING_H

#include "render/path_tracer.h"

// What the pilot expects of each indirect clamp, from the lowest up.
typedef struct {
    double clamps[HISTOGRAM_BINS];
    double lost[HISTOGRAM_BINS];         // as a share of the picture's light
    double noise[HISTOGRAM_BINS];        // the mean relative variance of a pixel, at the render's samples
    double squared_bias[HISTOGRAM_BINS]; // in the same measure
    double chosen;
} ClampCurve;

typedef struct {
    ClampCurve curve; // only after a pilot
    double clamp_indirect, removed_share;
    uint32_t width, height;
    float *map; // only for a report: each pixel's light that stayed, and that was removed. Release it with free
} ClampFigures;

// The pilot covers the full frame, and depends on the scene, the seed and the count of samples alone.
bool run_pilot(const Scene *scene, const Settings *settings, Crew *crew, Progress progress, ClampCurve *curve,
               Error *error);

// From a film's sums.
bool measure_clamping(const FilmLayout *film, const float *sums, bool wants_map, ClampFigures *figures, Error *error);

#endif
