#include "render/bands.h"

#include "base/maths.h"
#include "base/memory.h"

// A pace that was measured on the sky says little about the rest, so tasks grow by no more than this.
static const double MOST_GROWTH = 4, LEAST_SECONDS = 0.02, TELLING_SECONDS = 0.05;
// With this many, the trip of a pixel's sums to the device and back costs next to nothing.
enum { LONG_TASK_SAMPLES = 128 };

bool start_film_bands(FilmBands *bands, uint32_t width, uint32_t rows, uint32_t first_sample, Error *error)
{
    uint32_t count = (rows + BAND_ROWS - 1) / BAND_ROWS;
    *bands = (FilmBands){.count = count,
                         .rows = rows,
                         .taken = ALLOCATE(uint32_t, count, error),
                         .sizes = ALLOCATE(uint32_t, count, error),
                         .is_busy = ALLOCATE(bool, count, error)};
    if (!bands->taken || !bands->sizes || !bands->is_busy)
        return false;
    for (uint32_t band = 0; band < count; ++band) {
        bands->taken[band] = first_sample;
        bands->sizes[band] = width * task_rows(bands, (Task){band, band + 1, 0, 0});
    }
    return true;
}

void free_film_bands(FilmBands *bands)
{
    free(bands->taken);
    free(bands->sizes);
    free(bands->is_busy);
    *bands = (FilmBands){0};
}

uint32_t lowest_band(const FilmBands *bands)
{
    size_t taken = UINT32_MAX;
    for (uint32_t band = 0; band < bands->count; ++band)
        taken = smaller(taken, bands->taken[band]);
    return (uint32_t)taken;
}

uint32_t highest_band(const FilmBands *bands)
{
    size_t taken = 0;
    for (uint32_t band = 0; band < bands->count; ++band)
        taken = larger(taken, bands->taken[band]);
    return (uint32_t)taken;
}

static double sum_work(const FilmBands *bands, uint32_t goal, bool counts_busy)
{
    double work = 0;
    for (uint32_t band = 0; band < bands->count; ++band)
        if (counts_busy || !bands->is_busy[band])
            work += bands->sizes[band] * most((double)goal - bands->taken[band], 0);
    return work;
}

double work_left(const FilmBands *bands, uint32_t goal) { return sum_work(bands, goal, true); }

size_t task_pixels(const FilmBands *bands, Task task)
{
    size_t pixels = 0;
    for (uint32_t band = task.first_band; band < task.end_band; ++band)
        pixels += bands->sizes[band];
    return pixels;
}

double task_work(const FilmBands *bands, Task task)
{
    return (double)task_pixels(bands, task) * (task.end_sample - task.first_sample);
}

uint32_t task_rows(const FilmBands *bands, Task task)
{
    return (uint32_t)smaller((size_t)task.end_band * BAND_ROWS, bands->rows) - task.first_band * BAND_ROWS;
}

// It ends with a group of samples, and has at least one.
static uint32_t end_after(uint32_t first, double samples, uint32_t limit)
{
    double groups = most(floor((first + samples) / MAX_GROUP_SAMPLES), floor((double)first / MAX_GROUP_SAMPLES) + 1);
    return (uint32_t)least(groups * MAX_GROUP_SAMPLES, limit);
}

// A slow device would hold back a band that it cannot bring to the level, or end after all the others. A short task
// shows only its latency, not that it is slow.
static bool is_too_slow(Paces paces, double band_work, double left)
{
    return paces.own > 0 && paces.own < paces.fastest / 2 && paces.last_work / paces.own > TELLING_SECONDS &&
           band_work / paces.own > least(2 * paces.seconds, left / paces.others);
}

bool claim_task(FilmBands *bands, uint32_t goal, Paces paces, Task *task)
{
    uint32_t band = bands->count, first = goal;
    for (uint32_t k = 0; k < bands->count; ++k)
        if (!bands->is_busy[k] && bands->taken[k] < first)
            first = bands->taken[band = k];
    if (band == bands->count)
        return false;
    // Tasks shrink toward the end, so that all devices finish together.
    double left = sum_work(bands, goal, false), together = paces.own + paces.others;
    double seconds =
        paces.is_alone ? paces.seconds : least(most(left / most(2 * together, 1), LEAST_SECONDS), paces.seconds);
    double budget = least(paces.own * seconds, MOST_GROWTH * paces.last_work);
    double pixels = most((double)task_pixels(bands, (Task){0, bands->count, 0, 0}), 1);
    if (first >= bands->level || bands->level > goal)
        bands->level = end_after(
            first, most(together * seconds / pixels, paces.is_alone ? least(first, LONG_TASK_SAMPLES) : 0), goal);
    *task = (Task){band, band + 1, first, end_after(first, budget / most(bands->sizes[band], 1), bands->level)};
    double work = task_work(bands, *task);
    if (is_too_slow(paces, (double)bands->sizes[band] * (bands->level - first), left))
        return false;
    for (; task->end_band < bands->count && !bands->is_busy[task->end_band] && bands->taken[task->end_band] == first;
         ++task->end_band) {
        work += (double)bands->sizes[task->end_band] * (task->end_sample - first);
        if (work > budget)
            break;
    }
    for (uint32_t k = band; k < task->end_band; ++k)
        bands->is_busy[k] = true;
    return true;
}

void release_task(FilmBands *bands, Task task, bool is_done)
{
    bands->spent += is_done ? task_work(bands, task) : 0;
    for (uint32_t band = task.first_band; band < task.end_band; ++band) {
        bands->is_busy[band] = false;
        bands->taken[band] = is_done ? task.end_sample : task.first_sample;
    }
}
