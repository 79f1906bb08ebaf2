#include "render/filter_table.h"

#include "base/maths.h"

enum { FILTER_CELLS = 4096 };

// Finds the distances that cut the lobes of one sign into FILTER_STEPS slices of equal weight. Returns their weight.
static double invert_lobes(const Filter *filter, int axis, double sign, float *offsets)
{
    double sums[FILTER_CELLS + 1] = {0}, width = filter->radius[axis] / FILTER_CELLS;
    for (int i = 0; i < FILTER_CELLS; ++i)
        sums[i + 1] = sums[i] + most(sign * filter_weight(filter, axis, (i + 0.5) * width), 0);
    if (!(sums[FILTER_CELLS] > 0))
        return 0;
    // The last slice is spread evenly, so it stops short of a tail that has next to no weight.
    double end = FILTER_STEPS - (filter->kind == FILTER_BOX ? 0 : 0.05);
    for (int step = 0, cell = 0; step <= FILTER_STEPS; ++step) {
        double wanted = sums[FILTER_CELLS] * least(step, end) / FILTER_STEPS;
        while (cell + 1 < FILTER_CELLS && sums[cell + 1] <= wanted)
            ++cell;
        offsets[step] = (float)((cell + (wanted - sums[cell]) / (sums[cell + 1] - sums[cell])) * width);
    }
    return sums[FILTER_CELLS];
}

void tabulate_filter(const Filter *filter, FilterTable *table)
{
    *table = (FilterTable){0};
    double ratios[2]; // of negative to positive weight
    for (int axis = 0; axis < 2; ++axis) {
        double positive = invert_lobes(filter, axis, 1, table->offsets[axis][0]);
        double negative = invert_lobes(filter, axis, -1, table->offsets[axis][1]);
        // Lobes that all but cancel leave nothing to divide by.
        ratios[axis] = negative < 0.95 * positive ? negative / positive : 0;
    }
    // The product is positive where the curves have one sign, and negative where they differ.
    double positive = 1 + ratios[0] * ratios[1], negative = ratios[0] + ratios[1];
    if (negative == 0)
        return;
    table->negative_x_chances[0] = (float)(ratios[0] * ratios[1] / positive);
    table->negative_x_chances[1] = (float)(ratios[0] / negative);
    table->negative_ratio = (float)(negative / positive);
    // Noise is least when each sign has samples in proportion to its weight.
    double best = 1 + positive / negative;
    for (table->period = 2; table->period < MAX_GROUP_SAMPLES && table->period * M_SQRT2 < best;)
        table->period *= 2;
}
