// A film as bands of rows that each have a count of samples, and the choice of what a device takes next.
//
// A pixel's samples are added in order, whoever traces them, so the sharing leaves no mark on the picture.
#ifndef TESSERA_RENDER_BANDS_H
#define TESSERA_RENDER_BANDS_H

#include "base/error.h"
#include "shared/frame.h"

#include <stddef.h>
#include <stdint.h>

enum { BAND_ROWS = NOISE_TILE_SIDE };

typedef struct {
    uint32_t first_band, end_band, first_sample, end_sample;
} Task;

// Work is counted in samples of pixels.
typedef struct {
    uint32_t count, rows;
    uint32_t *taken; // the index of each one's next sample
    uint32_t *sizes; // its pixels that still take samples
    bool *is_busy;
    uint32_t level; // that all are brought to before any goes further
    double spent;
} FilmBands;

// Free them whether or not this succeeds.
bool start_film_bands(FilmBands *bands, uint32_t width, uint32_t rows, uint32_t first_sample, Error *error);
void free_film_bands(FilmBands *bands);

uint32_t lowest_band(const FilmBands *bands);
uint32_t highest_band(const FilmBands *bands);
double work_left(const FilmBands *bands, uint32_t goal);

size_t task_pixels(const FilmBands *bands, Task task);
double task_work(const FilmBands *bands, Task task);
uint32_t task_rows(const FilmBands *bands, Task task);

// Paces are work in a second, or 0 while they are unknown.
typedef struct {
    double own, others, fastest; // the second is a sum
    double last_work;            // of this device
    double seconds;              // that a task should take
    bool is_alone;
} Paces;

// Marks the task's bands busy. Returns false if there is nothing that this device should take now.
bool claim_task(FilmBands *bands, uint32_t goal, Paces paces, Task *task);
void release_task(FilmBands *bands, Task task, bool is_done);

#endif
