#include "trials.h"

#include "progress.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Noise stays under half of this. A block that is nearly black is measured against the second.
static const double TOLERANCE = 0.03, DARK = 0.05;
enum { LEAST_SAMPLES = 4, MOST_SAMPLES = 1 << 16 };

bool is_right(const Outcome *outcome) { return outcome->error <= TOLERANCE; }

static void check_picture(const Workload *workload, const TesseraPicture *picture, Outcome *outcome)
{
    static const char *const names[] = {"R", "G", "B"};
    TesseraStats stats = tessera_picture_stats(picture);
    double pixels = (double)stats.width * stats.height / (BLOCK_COLUMNS * BLOCK_ROWS);
    memset(outcome->means, 0, sizeof outcome->means);
    for (size_t c = 0, stride = 0; c < 3; ++c) {
        const float *value = tessera_picture_channel(picture, names[c], &stride);
        for (size_t y = 0; y < stats.height; ++y)
            for (size_t x = 0; x < stats.width; ++x, value += stride)
                outcome->means[3 * (y * BLOCK_ROWS / stats.height * BLOCK_COLUMNS + x * BLOCK_COLUMNS / stats.width) +
                               c] += *value / pixels;
    }
    for (size_t k = 0; k < BLOCK_MEANS && !isnan(outcome->error); ++k) {
        double error = fabs(outcome->means[k] - workload->means[k]) / fmax(workload->means[k], DARK);
        outcome->error = error <= outcome->error ? outcome->error : error;
    }
}

static double rate_of(Counted counted, const TesseraStats *stats)
{
    switch (counted) {
    case COUNTS_RAYS: return (double)(stats->rays + stats->shadow_rays) / stats->render_seconds / 1e6;
    case COUNTS_PATHS: return (double)stats->paths / stats->render_seconds / 1e6;
    case COUNTS_MICROPOLYGONS: return (double)stats->micropolygons / stats->geometry_seconds / 1e6;
    default: return (double)stats->visibility_samples / stats->render_seconds / 1e6;
    }
}

// Some drivers finish compiling at a kernel's first launch, so the time is what a second render saves.
static TesseraStatus warm_up(const TesseraScene *scene, TesseraOptions options, Outcome *outcome, TesseraError *error)
{
    TesseraStatus status = TESSERA_OK;
    options.width = 64;
    options.height = 36;
    for (int turn = 0; turn < 2 && status == TESSERA_OK; ++turn) {
        TesseraPicture *picture = NULL;
        double start = seconds_now();
        status = tessera_render(scene, &options, &picture, error);
        outcome->compile_seconds = fmax(outcome->compile_seconds + (turn ? -1 : 1) * (seconds_now() - start), 0);
        tessera_free_picture(picture);
    }
    return status;
}

static int compare_rates(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

// A render that is much shorter than planned only sets the next one's samples.
static TesseraStatus time_renders(const Workload *workload, const TesseraScene *scene, TrialPlan plan, Outcome *outcome,
                                  TesseraError *error)
{
    double rates[MAX_TRIALS];
    bool can_vary = workload->counted <= COUNTS_PATHS;
    TesseraOptions *options = &plan.options;
    options->samples = can_vary ? LEAST_SAMPLES : TESSERA_FROM_SCENE;
    for (int trial = 0; trial < plan.trials;) {
        TesseraPicture *picture = NULL;
        TesseraStatus status = tessera_render(scene, options, &picture, error);
        if (status != TESSERA_OK)
            return status;
        TesseraStats stats = tessera_picture_stats(picture);
        check_picture(workload, picture, outcome);
        tessera_free_picture(picture);
        memcpy(outcome->device, stats.device, sizeof outcome->device);
        if (can_vary && trial == 0 && stats.render_seconds < plan.seconds / 2 && options->samples < MOST_SAMPLES)
            options->samples = (int64_t)fmin(stats.samples * plan.seconds / stats.render_seconds, MOST_SAMPLES);
        else
            rates[trial++] = rate_of(workload->counted, &stats);
    }
    qsort(rates, (size_t)plan.trials, sizeof *rates, compare_rates);
    outcome->median = (rates[(plan.trials - 1) / 2] + rates[plan.trials / 2]) / 2;
    outcome->least = rates[0];
    outcome->most = rates[plan.trials - 1];
    return TESSERA_OK;
}

TesseraStatus run_trials(const Workload *workload, TrialPlan plan, Outcome *outcome, TesseraError *error)
{
    *outcome = (Outcome){0};
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (stream)
        workload->write(stream);
    if (!stream || fclose(stream) != 0) {
        *error = (TesseraError){"out of memory"};
        return TESSERA_NO_MEMORY;
    }
    TesseraScene *scene = NULL;
    TesseraStatus status = tessera_read_scene(text, workload->name, &plan.options, &scene, error);
    free(text);
    status = status ? status : warm_up(scene, plan.options, outcome, error);
    status = status ? status : time_renders(workload, scene, plan, outcome, error);
    tessera_free_scene(scene);
    return status;
}
