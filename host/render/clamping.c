#include "render/clamping.h"

#include "render/film.h"

#include <stdio.h>

enum { PILOT_PIXELS = 4096, PILOT_SAMPLES = 64, PIXEL_OUTLIERS = 2 };

// The clamp is the highest whose error is this near to the least. It takes no more than MOST_LOST, and stays
// HEADROOM times above the indirect light of all pixels but a BRIGHTEST_SHARE.
static const double NEAR_ENOUGH = 1.05, MOST_LOST = 0.08, HEADROOM = 4, BRIGHTEST_SHARE = 0.01;
static const double IDLE_HEADROOM = 100;
// A pilot whose mean light is more stops than these from 1 would overrun its histograms, and is taken again.
static const double MOST_STOPS_DOWN = 8, MOST_STOPS_UP = 12;
enum { MOST_PILOTS = 4 };
// Errors count relative to a pixel, or to this share of the picture's mean where it is darker.
static const double DARK_SHARE = 0.3;

// A few of the frame's own pixels, evenly spread: the samples of each stay within one of those.
static Settings pilot_settings(const Settings *settings)
{
    Settings pilot = *settings;
    double spacing = most(sqrt((double)settings->width * settings->height / PILOT_PIXELS), 1);
    pilot.width = (uint32_t)most(round(settings->width / spacing), 1);
    pilot.height = (uint32_t)most(round(settings->height / spacing), 1);
    pilot.filter = (Filter){.kind = FILTER_BOX,
                            .radius = {0.5 * pilot.width / settings->width, 0.5 * pilot.height / settings->height}};
    for (int k = 0; k < 4; ++k)
        pilot.crop[k] = k % 2;
    pilot.seed = ~settings->seed; // so that the clamp does not depend on the picture's own noise
    pilot.clamp_indirect = pilot.max_component = 0;
    pilot.passes = 1U << PASS_HISTOGRAM;
    pilot.export_count = 0;
    return pilot;
}

// Rounding its size changes the pilot's shape, but must not change what it sees.
static Frame pilot_frame(const Scene *scene, const Settings *settings, Vec3 origin)
{
    Settings small = pilot_settings(settings);
    Frame frame = describe_frame(scene, &small, origin), full = describe_frame(scene, settings, origin);
    const double spacings[2] = {(double)settings->width / small.width, (double)settings->height / small.height};
    for (size_t k = 0; k < 2; ++k) {
        frame.camera.corner[k] = full.camera.corner[k];
        frame.camera.step[k] = (float)(full.camera.step[k] * spacings[k]);
    }
    frame.to_ndc = full.to_ndc;
    frame.from_ndc = full.from_ndc;
    return frame;
}

// Sums over a pixel's samples, of their indirect light and its square: what a clamp keeps, and what it cuts.
typedef struct {
    double kept, kept_squares, cut, cut_squares;
} Moments;

static double bin_top(size_t bin) { return exp2(HISTOGRAM_LOWEST_POWER + (double)(bin + 1) / HISTOGRAM_BINS_A_POWER); }

// For a clamp at the top of each bin.
static void find_moments(const float *histogram, Moments moments[HISTOGRAM_BINS])
{
    const float(*bins)[3] = (const float(*)[3])(histogram + HISTOGRAM_FIRST_BIN);
    double count = 0, sum = 0, squares = 0;
    for (size_t bin = HISTOGRAM_BINS; bin-- > 0;) {
        double top = bin_top(bin);
        moments[bin] = (Moments){count * top, count * top * top, sum - count * top,
                                 most(squares - 2 * sum * top + count * top * top, 0)};
        count += bins[bin][0];
        sum += bins[bin][1];
        squares += bins[bin][2];
    }
    sum = squares = 0;
    for (size_t bin = 0; bin < HISTOGRAM_BINS; ++bin) {
        moments[bin].kept += sum += bins[bin][1];
        moments[bin].kept_squares += squares += bins[bin][2];
    }
}

static double variance(double sum, double squares)
{
    return most(squares - sum * sum / PILOT_SAMPLES, 0) / (PILOT_SAMPLES - 1);
}

typedef struct {
    const float *histograms;
    size_t pixels, stride;
} Pilot;

// Returns the mean light of a sample.
static double find_losses(Pilot pilot, ClampCurve *curve)
{
    Moments moments[HISTOGRAM_BINS];
    double all = 0;
    for (const float *histogram = pilot.histograms; histogram < pilot.histograms + pilot.pixels * pilot.stride;
         histogram += pilot.stride) {
        find_moments(histogram, moments);
        all += histogram[HISTOGRAM_DIRECT] + moments[HISTOGRAM_BINS - 1].kept;
        for (size_t bin = 0; bin < HISTOGRAM_BINS; ++bin)
            curve->lost[bin] += moments[bin].cut;
    }
    for (size_t bin = 0; bin < HISTOGRAM_BINS; ++bin) {
        curve->clamps[bin] = bin_top(bin);
        curve->lost[bin] /= most(all, 1e-300);
    }
    return all / PILOT_SAMPLES / (double)pilot.pixels;
}

// The mean of a pixel's indirect light, without its few brightest samples.
static double steady_light(const float *histogram)
{
    const float(*bins)[3] = (const float(*)[3])(histogram + HISTOGRAM_FIRST_BIN);
    double sum = 0, outliers = PIXEL_OUTLIERS;
    for (size_t bin = HISTOGRAM_BINS; bin-- > 0;) {
        double dropped = least(bins[bin][0], outliers);
        sum += bins[bin][0] > 0 ? bins[bin][1] * (1 - dropped / bins[bin][0]) : 0;
        outliers -= dropped;
    }
    return sum / (PILOT_SAMPLES - PIXEL_OUTLIERS);
}

// The lowest clamp that takes only fireflies, and not light that the picture really has.
static size_t lowest_fair_bin(Pilot pilot, const ClampCurve *curve)
{
    size_t counts[HISTOGRAM_BINS] = {0}, bin = HISTOGRAM_BINS - 1;
    for (size_t i = 0; i < pilot.pixels; ++i) {
        double level = HEADROOM * steady_light(pilot.histograms + i * pilot.stride);
        ++counts[(size_t)clamp((log2(level + 1e-30) - HISTOGRAM_LOWEST_POWER) * HISTOGRAM_BINS_A_POWER, 0,
                               HISTOGRAM_BINS - 1)];
    }
    for (size_t above = counts[bin];
         bin && (double)above <= BRIGHTEST_SHARE * (double)pilot.pixels && curve->lost[bin - 1] <= MOST_LOST;)
        above += counts[--bin];
    return bin;
}

// A pixel's brightness is taken at the clamp `calm`, so that no firefly hides its own error.
static void find_errors(Pilot pilot, size_t calm, double dark, uint32_t samples, ClampCurve *curve)
{
    Moments moments[HISTOGRAM_BINS];
    for (const float *histogram = pilot.histograms; histogram < pilot.histograms + pilot.pixels * pilot.stride;
         histogram += pilot.stride) {
        find_moments(histogram, moments);
        double brightness = (histogram[HISTOGRAM_DIRECT] + moments[calm].kept) / PILOT_SAMPLES;
        double weight = 1 / (most(brightness * brightness + dark * dark, 1e-300) * (double)pilot.pixels);
        double direct = variance(histogram[HISTOGRAM_DIRECT], histogram[HISTOGRAM_DIRECT_SQUARES]);
        for (size_t bin = 0; bin < HISTOGRAM_BINS; ++bin) {
            const Moments *m = moments + bin;
            curve->noise[bin] += weight * (direct + variance(m->kept, m->kept_squares)) / samples;
            // Products of different samples only, which is unbiased.
            curve->squared_bias[bin] +=
                weight * most(m->cut * m->cut - m->cut_squares, 0) / (PILOT_SAMPLES * (PILOT_SAMPLES - 1));
        }
    }
}

// To two digits, so that the printed value gives the same picture.
static double rounded(double clamp)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.1e", least(clamp, 1e38));
    return strtod(digits, NULL);
}

// Where clamping gains next to nothing, it stays well above all that the pilot saw, which may have missed something.
static double choose_clamp(const ClampCurve *curve, size_t calm, double mean)
{
    double errors[HISTOGRAM_BINS], best = INFINITY;
    for (size_t bin = calm; bin < HISTOGRAM_BINS; ++bin)
        best = least(best, errors[bin] = curve->noise[bin] + curve->squared_bias[bin]);
    size_t bin = HISTOGRAM_BINS - 1;
    while (bin > calm && (errors[bin] > NEAR_ENOUGH * best || curve->lost[bin - 1] == 0))
        --bin;
    return rounded(curve->lost[bin] > 0 ? curve->clamps[bin] : IDLE_HEADROOM * most(curve->clamps[bin], most(mean, 1)));
}

bool run_pilot(const Scene *scene, const Settings *settings, Crew *crew, Progress progress, ClampCurve *curve,
               Error *error)
{
    Frame frame = pilot_frame(scene, settings, first_present(crew)->scene->origin);
    size_t pixels = (size_t)frame.film.width * frame.film.height;
    float *sums = ALLOCATE(float, pixels *frame.film.pixel_floats, error);
    if (!sums)
        return false;
    Pilot pilot = {sums + frame.film.passes[frame.film.pass_count - 1].film_offset, pixels, frame.film.pixel_floats};
    double mean = 0, gain = 1;
    for (int turn = 1;; ++turn) {
        if (!trace_paths(crew, frame, (Sampling){.samples = PILOT_SAMPLES}, progress, sums, &(PathCounts){0}, error)) {
            free(sums);
            return false;
        }
        *curve = (ClampCurve){0};
        mean = find_losses(pilot, curve);
        double stops = mean > 0 ? round(log2(mean)) : 0, change = exp2(-stops);
        if (turn == MOST_PILOTS || (stops >= -MOST_STOPS_DOWN && stops <= MOST_STOPS_UP) ||
            !isnormal((float)(frame.film.exposure * change)))
            break;
        frame.film.exposure *= (float)change;
        gain *= change;
    }
    size_t calm = lowest_fair_bin(pilot, curve);
    find_errors(pilot, calm, DARK_SHARE * mean, settings->samples, curve);
    for (size_t bin = 0; bin < HISTOGRAM_BINS; ++bin)
        curve->clamps[bin] /= gain;
    curve->chosen = choose_clamp(curve, calm, mean / gain);
    free(sums);
    return true;
}

bool measure_clamping(const FilmLayout *film, const float *sums, bool wants_map, ClampFigures *figures, Error *error)
{
    size_t pixels = (size_t)film->width * film->height, offset = 0;
    for (const FilmPass *pass = film->passes; pass < film->passes + film->pass_count; ++pass)
        offset = pass->kind == PASS_REMOVED ? pass->film_offset : offset;
    figures->width = film->width;
    figures->height = film->height;
    figures->map = wants_map ? ALLOCATE(float, 2 * pixels, error) : NULL;
    double totals[2] = {0};
    for (size_t i = 0; (offset || figures->map) && i < pixels; ++i, sums += film->pixel_floats) {
        const double light[2] = {vec_mean(vec_load(sums + FILM_RGBA)), offset ? sums[offset] : 0};
        for (size_t k = 0; k < 2 && sums[FILM_WEIGHT] != 0; ++k) {
            totals[k] += light[k] / sums[FILM_WEIGHT];
            if (figures->map)
                figures->map[2 * i + k] = (float)(light[k] / sums[FILM_WEIGHT]);
        }
    }
    figures->removed_share = totals[1] > 0 ? totals[1] / (most(totals[0], 0) + totals[1]) : 0;
    return !wants_map || figures->map;
}
