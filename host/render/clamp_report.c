#include "render/clamp_report.h"

#include "image/canvas.h"

enum {
    WIDTH = 1400,
    HEIGHT = 560,
    TOP = 100,
    BOTTOM = 480,
    LEFT = 80,
    RIGHT = 660,
    MAP_LEFT = 770,
    MAP_RIGHT = 1370,
    THINNEST_MAP = 16,
    TICKS = 5
};

static const double MOST_LOST = 0.25;
static const Vec3 PAPER = {0.95, 0.95, 0.95}, INK = {0.02, 0.02, 0.02}, RULE = {0.7, 0.7, 0.7};
static const Vec3 LOSS = {0.8, 0.13, 0.01}, NOISE = {0.01, 0.16, 0.55};

typedef struct {
    Picture *canvas;
    double lowest, highest; // clamps
} Chart;

static double x_of(Chart chart, double value)
{
    return LEFT + (RIGHT - LEFT) * log(value / chart.lowest) / log(chart.highest / chart.lowest);
}

static double y_of(double share) { return BOTTOM - (BOTTOM - TOP) * clamp(share, 0, 1); }

static void draw_axes(Chart chart)
{
    for (int tick = 0; tick <= TICKS; ++tick) {
        double share = (double)tick / TICKS, y = y_of(share);
        fill_box(chart.canvas, LEFT, y, RIGHT, y + 1, tick ? RULE : INK);
        draw_text(chart.canvas, LEFT - 10, y, 1, LOSS, "%.0f%%", 100 * MOST_LOST * share);
        draw_text(chart.canvas, RIGHT + 10, y, 0, NOISE, "%.0f%%", 100 * share);
    }
    double last_x = -INFINITY;
    for (int tick = 2 * (int)floor(log10(chart.lowest)); tick <= 2 * (int)ceil(log10(chart.highest)); ++tick) {
        double value = pow(10, floor(tick / 2.0)) * (tick % 2 ? 3 : 1), x = x_of(chart, value);
        if (x < LEFT || x > RIGHT || x < last_x + 70)
            continue;
        fill_box(chart.canvas, x, TOP, x + 1, BOTTOM, RULE);
        draw_text(chart.canvas, last_x = x, BOTTOM + 20, 0.5, INK, "%g", value);
    }
    draw_text(chart.canvas, (LEFT + RIGHT) / 2.0, BOTTOM + 50, 0.5, INK, "--clamp-indirect");
    draw_text(chart.canvas, LEFT - 50, TOP - 30, 0, LOSS, "light lost");
    draw_text(chart.canvas, RIGHT + 60, TOP - 30, 1, NOISE, "noise that is left");
}

static void draw_curves(Picture *canvas, const ClampFigures *figures)
{
    const ClampCurve *curve = &figures->curve;
    double marked = figures->clamp_indirect > 0 ? figures->clamp_indirect : curve->chosen;
    size_t last = HISTOGRAM_BINS - 1, first = 0;
    while (last > HISTOGRAM_BINS_A_POWER && curve->lost[last - HISTOGRAM_BINS_A_POWER] == 0 &&
           curve->clamps[last - 1] > marked)
        --last;
    while (first + (size_t)2 * HISTOGRAM_BINS_A_POWER < last && curve->lost[first] > MOST_LOST)
        ++first;
    Chart chart = {canvas, curve->clamps[first], curve->clamps[last]};
    draw_axes(chart);
    double whole = most(curve->noise[HISTOGRAM_BINS - 1], 1e-300);
    for (size_t bin = first; bin < last; ++bin) {
        double from = x_of(chart, curve->clamps[bin]), to = x_of(chart, curve->clamps[bin + 1]);
        draw_line(canvas, from, y_of(curve->lost[bin] / MOST_LOST), to, y_of(curve->lost[bin + 1] / MOST_LOST), 3,
                  LOSS);
        draw_line(canvas, from, y_of(sqrt(curve->noise[bin] / whole)), to, y_of(sqrt(curve->noise[bin + 1] / whole)), 3,
                  NOISE);
    }
    double x = clamp(x_of(chart, marked), LEFT, RIGHT);
    fill_box(canvas, x - 1, TOP, x + 1, BOTTOM, INK);
    if (marked == curve->chosen)
        draw_text(canvas, LEFT - 50, 30, 0, INK, "The line is at the automatic clamp, %g", marked);
    else
        draw_text(canvas, LEFT - 50, 30, 0, INK, "The line is at %g; the automatic clamp would be %g", marked,
                  curve->chosen);
}

// The mean over a box of the film's pixels: x is the light that stayed, and y what was removed.
static Vec3 light_within(const ClampFigures *figures, double left, double top, double width, double height)
{
    Vec3 sum = {0};
    for (size_t y = (size_t)top; y < smaller(larger((size_t)(top + height), (size_t)top + 1), figures->height); ++y)
        for (size_t x = (size_t)left; x < smaller(larger((size_t)(left + width), (size_t)left + 1), figures->width);
             ++x)
            sum = vec_add(sum, (Vec3){figures->map[2 * (y * figures->width + x)],
                                      figures->map[2 * (y * figures->width + x) + 1], 1});
    return vec_scale(sum, 1 / most(sum.z, 1));
}

// The picture in dim grey, with each pixel's lost share of its light in colour.
static void draw_map(Picture *canvas, const ClampFigures *figures)
{
    double side = most((double)figures->width / (MAP_RIGHT - MAP_LEFT), (double)figures->height / (BOTTOM - TOP));
    double across = least(side, (double)figures->width / THINNEST_MAP);
    double down = least(side, (double)figures->height / THINNEST_MAP);
    double mean = most(light_within(figures, 0, 0, figures->width, figures->height).x, 1e-30);
    for (int y = 0; (y + 0.5) * down < figures->height; ++y) {
        for (int x = 0; (x + 0.5) * across < figures->width; ++x) {
            Vec3 light = vec_max(light_within(figures, x * across, y * down, across, down), vec_splat(0));
            double lost = light.y / (light.x + light.y + 0.01 * mean), grey = 0.2 * light.x / (light.x + 2 * mean);
            fill_box(canvas, MAP_LEFT + x, TOP + y, MAP_LEFT + x + 1, TOP + y + 1,
                     vec_add(vec_splat(grey * (1 - lost)), vec_scale((Vec3){1.3, 0.25, 0.02}, lost)));
        }
    }
    draw_text(canvas, MAP_LEFT, 30, 0, INK, "Clamping removed %.2f%% of the light", 100 * figures->removed_share);
    draw_text(canvas, MAP_LEFT, TOP - 30, 0, LOSS, "where it was");
}

bool draw_clamp_report(const ClampFigures *figures, Picture *report, Error *error)
{
    if (!create_canvas(WIDTH, HEIGHT, PAPER, report, error))
        return false;
    draw_curves(report, figures);
    draw_map(report, figures);
    return true;
}
