#include "scene/filter.h"

#include "base/maths.h"

const char *const FILTER_NAMES[FILTER_SINC + 1] = {"box",    "triangle", "gaussian", "mitchell",
                                                   "catrom", "hanning",  "blackman", "sinc"};

Filter make_filter(FilterKind kind, double width)
{
    static const double usual_widths[] = {
        [FILTER_BOX] = 1,    [FILTER_TRIANGLE] = 2, [FILTER_GAUSSIAN] = 2, [FILTER_MITCHELL] = 4,
        [FILTER_CATROM] = 4, [FILTER_HANNING] = 2,  [FILTER_BLACKMAN] = 3, [FILTER_SINC] = 6};
    width = width > 0 ? width : usual_widths[kind];
    // A Gaussian 2 or 3 pixels wide is pbrt's of that width. Others keep the shape of the nearer.
    return (Filter){.kind = kind,
                    .radius = {width / 2, width / 2},
                    .sigma = clamp(0.5, width / 6, width / 4),
                    .b = 1 / 3.0,
                    .c = 1 / 3.0,
                    .tau = width / 2};
}

// Mitchell and Netravali's family, for x from 0 to 2.
static double cubic(double b, double c, double x)
{
    if (x < 1)
        return 1 - b / 3 + x * x * (2 * b + c - 3 + x * (2 - 1.5 * b - c));
    return (2 - x) * (2 - x) * (b / 6 * (2 - x) + c * (1 - x));
}

static double bell(double x) { return exp(-0.5 * x * x); }
static double sinc(double x) { return x > 0 ? sin(M_PI * x) / (M_PI * x) : 1; }

double filter_weight(const Filter *filter, int axis, double offset)
{
    double radius = filter->radius[axis], x = fabs(offset);
    if (x > radius || radius == 0)
        return x == 0;
    double share = x / radius;
    switch (filter->kind) {
    case FILTER_TRIANGLE: return 1 - share;
    case FILTER_GAUSSIAN: return bell(x / filter->sigma) - bell(radius / filter->sigma);
    case FILTER_MITCHELL: return cubic(filter->b, filter->c, 2 * share);
    case FILTER_CATROM: return cubic(0, 0.5, 2 * share);
    case FILTER_HANNING: return 0.5 + 0.5 * cos(M_PI * share);
    case FILTER_BLACKMAN: return 0.42 + 0.5 * cos(M_PI * share) + 0.08 * cos(2 * M_PI * share);
    case FILTER_SINC: return sinc(x) * sinc(x / filter->tau);
    default: return 1;
    }
}
