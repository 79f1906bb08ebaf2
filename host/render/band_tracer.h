// One device's share of a path-traced film: its wave, and the sums of the bands that it has in hand.
#ifndef TESSERA_RENDER_BAND_TRACER_H
#define TESSERA_RENDER_BAND_TRACER_H

#include "render/adaptive.h"
#include "render/bands.h"
#include "render/wave.h"

// The film as the host has it.
typedef struct {
    Frame frame; // with the run's `last_sample` and `is_adaptive`
    const FilmBands *bands;
    Adaptive adaptive;
    float *sums;
    PixelSpread *spreads; // only where it is shared
} HostFilm;

// Start with a zeroed one.
typedef struct {
    Wave wave;
    PathCounts counts;
    Buffer film;
    Buffer pixel_list, spreads, tile_noise; // only for adaptive sampling
    Progress progress;                      // of the task in hand
    Watcher *watcher;                       // or NULL
    double task_start, task_paths;
    ARRAY(char) fetched;
} BandTracer;

// Its film starts empty. Close it whether or not this succeeds.
bool open_band_tracer(BandTracer *tracer, DeviceScene *scene, const HostFilm *host, uint64_t total_paths, Error *error);
void close_band_tracer(BandTracer *tracer);

// The device's film holds the task's bands from its start. A task that ends at a review also measures their noise.
bool trace_task(BandTracer *tracer, const HostFilm *host, Task task, Progress progress);

// These take the task's bands to the device, back from it, and into the host's film. The last cannot fail, so that
// film is never half changed.
bool send_task(BandTracer *tracer, const HostFilm *host, Task task);
bool fetch_task(BandTracer *tracer, const HostFilm *host, Task task);
void commit_task(const BandTracer *tracer, const HostFilm *host, Task task);

#endif
