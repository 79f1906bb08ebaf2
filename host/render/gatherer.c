#include "render/gatherer.h"

// The distance within which the curve is well above zero.
static double main_lobe(const Filter *filter, int axis)
{
    double radius = filter->radius[axis];
    switch (filter->kind) {
    case FILTER_GAUSSIAN: return least(radius, 4 * filter->sigma);
    case FILTER_MITCHELL:
    case FILTER_CATROM: return radius / 2;
    case FILTER_SINC: return least(radius, least(filter->tau, 1));
    default: return radius;
    }
}

// A filter that could fall between a pixel's samples is stretched until it cannot.
static void tabulate_curves(const Filter *filter, uint32_t side, FilterCurves *curves)
{
    double nearest_cells = (side % 2 ? 0.5 : 1) / side;
    for (int axis = 0; axis < 2; ++axis) {
        double radius = filter->radius[axis];
        curves->radius[axis] =
            (float)(radius > 0 ? radius * most(nearest_cells / main_lobe(filter, axis), 1) : nearest_cells);
        for (int k = 0; k < FILTER_WEIGHTS; ++k)
            curves->weights[axis][k] = (float)filter_weight(filter, axis, radius * (k + 0.5) / FILTER_WEIGHTS);
        curves->weights[axis][FILTER_WEIGHTS] = 0;
    }
}

Gatherer plan_gatherer(const Frame *frame, const Filter *filter)
{
    const FilmLayout *film = &frame->film;
    FilterCurves curves;
    tabulate_curves(filter, frame->raster.side, &curves);
    Gatherer gatherer = {.crop = {(int)film->crop_x, (int)film->crop_y, film->width, film->height}};
    for (int axis = 0; axis < 2; ++axis)
        gatherer.margins[axis] = (int)most(ceil(curves.radius[axis] - 0.5), 0);
    return gatherer;
}

bool open_gatherer(DeviceScene *scene, const Frame *frame, const Filter *filter, Gatherer *gatherer, Error *error)
{
    const FilmLayout *film = &frame->film;
    FilterCurves curves;
    tabulate_curves(filter, frame->raster.side, &curves);
    *gatherer = plan_gatherer(frame, filter);
    gatherer->scene = scene;
    return create_buffer(scene->device, (size_t)film->width * film->height * film->pixel_floats * sizeof(float), NULL,
                         "the film", &gatherer->film, error) &&
           clear_buffer(scene->device, gatherer->film, error) &&
           create_buffer(scene->device, sizeof curves, &curves, "the filter", &gatherer->curves, error);
}

void close_gatherer(Gatherer *gatherer)
{
    if (gatherer->scene) {
        free_buffer(gatherer->scene->device, &gatherer->film);
        free_buffer(gatherer->scene->device, &gatherer->curves);
    }
}

static Bucket widened(Bucket area, const int margins[2])
{
    return (Bucket){area.x - margins[0], area.y - margins[1], area.width + 2 * (u32)margins[0],
                    area.height + 2 * (u32)margins[1]};
}

Bucket sampled_area(const Gatherer *gatherer) { return widened(gatherer->crop, gatherer->margins); }

Bucket overlap_of(Bucket a, Bucket b)
{
    double x = most(a.x, b.x), y = most(a.y, b.y);
    return (Bucket){(int)x, (int)y, (u32)most(least(a.x + (double)a.width, b.x + (double)b.width) - x, 0),
                    (u32)most(least(a.y + (double)a.height, b.y + (double)b.height) - y, 0)};
}

Bucket reached_area(const Gatherer *gatherer, Bucket bucket)
{
    return overlap_of(widened(bucket, gatherer->margins), gatherer->crop);
}

bool gather_bucket(Gatherer *gatherer, Buffer frame, Buffer samples, Bucket bucket, Error *error)
{
    DeviceScene *scene = gatherer->scene;
    Bucket reached = reached_area(gatherer, bucket);
    size_t groups = ((size_t)reached.width * reached.height + GATHERED_PIXELS - 1) / GATHERED_PIXELS;
    const Argument arguments[] = {BUFFER_ARGUMENT(frame),   BUFFER_ARGUMENT(gatherer->curves),
                                  BUFFER_ARGUMENT(samples), BUFFER_ARGUMENT(gatherer->film),
                                  VALUE_ARGUMENT(bucket),   VALUE_ARGUMENT(reached)};
    return groups == 0 || launch(scene->device, scene->programs[PROGRAM_GATHERING].kernels[0], groups,
                                 scene->profile.group_size, arguments, COUNT_OF(arguments), error);
}
