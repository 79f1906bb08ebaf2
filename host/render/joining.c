#include "render/joining.h"

#include "base/raw_file.h"
#include "base/room.h"
#include "render/job.h"
#include "render/part_format.h"
#include "render/passes.h"

#include <omp.h>
#include <stdio.h>
#include <string.h>

enum { MATTE_FLOATS = 2 * MATTE_RANKS };

typedef struct {
    FramePart *parts;
    size_t count;
    Extent whole;
    int32_t most_samples; // that any part says it has, which the engine or a limit may have set
    double *weights;      // the sum of the parts', in each pixel
} Joiner;

static size_t length_of(const Extent *extent, int axis) { return extent->end[axis] - extent->first[axis]; }
static size_t pixels_of(const Extent *extent) { return length_of(extent, AXIS_X) * length_of(extent, AXIS_Y); }
static uint64_t samples_of(const Extent *extent) { return pixels_of(extent) * length_of(extent, AXIS_SAMPLES); }

static bool holds(const Extent *extent, const uint32_t point[PART_AXES])
{
    bool is_within = true;
    for (int axis = 0; axis < PART_AXES; ++axis)
        is_within &= point[axis] >= extent->first[axis] && point[axis] < extent->end[axis];
    return is_within;
}

static bool check_pair(const FramePart *a, const FramePart *b, Error *error)
{
    uint32_t corner[PART_AXES];
    for (int axis = 0; axis < PART_AXES; ++axis)
        corner[axis] = (uint32_t)larger(a->own.first[axis], b->own.first[axis]);
    return !holds(&a->own, corner) || !holds(&b->own, corner) ||
           FAIL(error, STATUS_BAD_INPUT, "%s and %s overlap: both have sample %u of pixel %u, %u", a->path, b->path,
                corner[AXIS_SAMPLES], corner[AXIS_X], corner[AXIS_Y]);
}

static bool have_same_channels(const Picture *a, const Picture *b)
{
    bool is_same = a->channel_count == b->channel_count;
    for (uint32_t c = 0; is_same && c < a->channel_count; ++c)
        is_same = strcmp(a->channels[c].name, b->channels[c].name) == 0;
    return is_same;
}

// The first gives the picture its channels and its header.
static bool read_headers(Joiner *joiner, const char *const *paths, size_t count, Picture *picture, Error *error)
{
    for (size_t i = 0; i < count && error->status == STATUS_OK; ++i) {
        Picture other = {0};
        FramePart *part = joiner->parts + joiner->count++;
        char difference[JOB_DIFFERENCE_SIZE] = "other channels";
        if (read_part_header(paths[i], part, i ? &other : picture, error) && i &&
            !(is_same_job(part->job, joiner->parts->job, difference) && have_same_channels(&other, picture)))
            set_error(error, STATUS_BAD_INPUT, "%s is a part of another job than %s, with %s", paths[i], *paths,
                      difference);
        const ExrAttribute *own = find_attribute(i ? &other : picture, "tessera/spp");
        joiner->most_samples = own && own->integer > joiner->most_samples ? own->integer : joiner->most_samples;
        free_picture(&other);
        for (size_t k = 0; k < i && error->status == STATUS_OK; ++k)
            check_pair(joiner->parts + k, part, error);
    }
    return error->status == STATUS_OK;
}

static bool is_missing(const Joiner *joiner, const uint32_t point[PART_AXES])
{
    for (size_t i = 0; i < joiner->count; ++i)
        if (holds(&joiner->parts[i].own, point))
            return false;
    return holds(&joiner->whole, point);
}

// A gap mostly starts at the whole's corner, or just past one of a part's.
static bool refuse_gap(const Joiner *joiner, double share, Error *error)
{
    Extent probe = joiner->whole;
    for (size_t k = 0; k < joiner->count * PART_AXES && !is_missing(joiner, probe.first); ++k) {
        probe = joiner->parts[k / PART_AXES].own;
        probe.first[k % PART_AXES] = probe.end[k % PART_AXES];
    }
    char place[96] = "";
    if (is_missing(joiner, probe.first))
        snprintf(place, sizeof place, ", and none has sample %u of pixel %u, %u", probe.first[AXIS_SAMPLES],
                 probe.first[AXIS_X], probe.first[AXIS_Y]);
    return FAIL(error, STATUS_BAD_INPUT, "there is a gap: the parts hold %.4g%% of the frame%s", 100 * share, place);
}

// Parts that were split from different regions are of the full frame.
static bool check_coverage(Joiner *joiner, Picture *picture, Error *error)
{
    Extent *whole = &joiner->whole;
    *whole = joiner->parts->whole;
    for (size_t i = 1; i < joiner->count; ++i)
        if (memcmp(&joiner->parts[i].whole, whole, sizeof *whole) != 0)
            *whole = (Extent){{0}, {picture->full_width, picture->full_height, whole->end[AXIS_SAMPLES]}};
    uint64_t held = 0;
    for (const FramePart *part = joiner->parts; part < joiner->parts + joiner->count; ++part) {
        const uint32_t *end = part->own.end;
        if (!holds(whole, part->own.first) || !holds(whole, (uint32_t[]){end[0] - 1, end[1] - 1, end[2] - 1}))
            return FAIL(error, STATUS_BAD_INPUT, "%s is damaged: it lies outside its frame", part->path);
        held += samples_of(&part->own);
    }
    picture->x = whole->first[AXIS_X];
    picture->y = whole->first[AXIS_Y];
    picture->width = (uint32_t)length_of(whole, AXIS_X);
    picture->height = (uint32_t)length_of(whole, AXIS_Y);
    return held == samples_of(whole) || refuse_gap(joiner, (double)held / (double)samples_of(whole), error);
}

// Of the part's row in the picture.
static size_t row_start(const FramePart *part, size_t row, const Picture *picture)
{
    return (part->own.first[AXIS_Y] + row - picture->y) * picture->width + (part->own.first[AXIS_X] - picture->x);
}

static void join_matte(const float *from, float share, float *to)
{
    float table[2 * MATTE_PLACES] = {0};
    memcpy(table, to, MATTE_FLOATS * sizeof *to);
    add_matte(from, MATTE_RANKS, share, table);
    develop_matte(table, 1, to);
}

static void join_pixel(const Picture *picture, const float *from, float share, bool is_first, float *to)
{
    for (size_t c = 0; c < picture->channel_count; ++c) {
        Joining joining = picture->channels[c].joining;
        if (joining == JOIN_MATTE && c + MATTE_FLOATS <= picture->channel_count) {
            join_matte(from + c, share, to + c);
            c += MATTE_FLOATS - 1;
        } else if (joining != JOIN_FIRST || is_first) {
            to[c] += from[c] * (joining == JOIN_MEAN ? share : 1);
        }
    }
}

static float *read_values(const FramePart *part, const Picture *picture, Error *error)
{
    Bytes file = {0};
    const char *names[PICTURE_MAX_CHANNELS];
    for (uint32_t c = 0; c < picture->channel_count; ++c)
        names[c] = picture->channels[c].name;
    ExrLayers layers = {(int)length_of(&part->own, AXIS_X), (int)length_of(&part->own, AXIS_Y), names,
                        picture->channel_count, omp_get_max_threads()};
    float *values = read_raw_file(part->path, &file, error)
                        ? allocate(pixels_of(&part->own), picture->channel_count * sizeof(float), error)
                        : NULL;
    char problem[EXR_PROBLEM_SIZE];
    if (values && !exr_decode_layers(file.bytes, file.size, &layers, values, problem)) {
        set_error(error, tells_lack_of_memory(problem) ? STATUS_NO_MEMORY : STATUS_BAD_INPUT,
                  "%s is damaged or cut off: %s", part->path, problem);
        free(values);
        values = NULL;
    }
    free(file.bytes);
    return values;
}

static bool join_part(const Joiner *joiner, const FramePart *part, Picture *picture, Error *error)
{
    float *values = read_values(part, picture, error);
    if (!values)
        return false;
    size_t width = length_of(&part->own, AXIS_X), rows = length_of(&part->own, AXIS_Y), floats = picture->channel_count;
#pragma omp parallel for
    for (size_t row = 0; row < rows; ++row)
        for (size_t x = 0, i = row_start(part, row, picture); x < width; ++x, ++i)
            join_pixel(picture, values + (row * width + x) * floats,
                       (float)clamp(part->weight / joiner->weights[i], -MAX_SAMPLES, MAX_SAMPLES),
                       part->own.first[AXIS_SAMPLES] == 0, picture->values + i * floats);
    free(values);
    return true;
}

static int compare_parts(const void *first, const void *second)
{
    const FramePart *a = first, *b = second;
    return (int)a->own.first[AXIS_SAMPLES] - (int)b->own.first[AXIS_SAMPLES];
}

// In the order of their samples, so that the order of their names changes nothing.
static bool join_values(Joiner *joiner, Progress progress, Picture *picture, Error *error)
{
    qsort(joiner->parts, joiner->count, sizeof(FramePart), compare_parts);
    joiner->weights = ALLOCATE(double, pixels_of(&joiner->whole), error);
    picture->values = allocate(pixels_of(&joiner->whole), picture->channel_count * sizeof(float), error);
    if (!joiner->weights || !picture->values)
        return false;
    for (const FramePart *part = joiner->parts; part < joiner->parts + joiner->count; ++part)
        for (size_t row = 0; row < length_of(&part->own, AXIS_Y); ++row)
            for (size_t x = 0, i = row_start(part, row, picture); x < length_of(&part->own, AXIS_X); ++x)
                joiner->weights[i + x] += part->weight;
    for (size_t i = 0; i < joiner->count; ++i)
        if (!report_progress(progress, STAGE_RENDERING, (double)i / (double)joiner->count, error) ||
            !join_part(joiner, joiner->parts + i, picture, error))
            return false;
    return report_progress(progress, STAGE_RENDERING, 1, error);
}

bool join_parts(const char *const *paths, size_t count, Progress progress, Picture *picture, uint32_t *samples,
                Error *error)
{
    Joiner joiner = {.parts = ALLOCATE(FramePart, count, error)};
    bool done = joiner.parts && read_headers(&joiner, paths, count, picture, error) &&
                check_coverage(&joiner, picture, error) && join_values(&joiner, progress, picture, error);
    bool has_ranges = done && joiner.parts[count - 1].own.first[AXIS_SAMPLES] > 0;
    *samples = has_ranges ? joiner.whole.end[AXIS_SAMPLES] : (uint32_t)joiner.most_samples;
    for (size_t i = 0; i < joiner.count; ++i)
        cJSON_Delete(joiner.parts[i].job);
    free(joiner.parts);
    free(joiner.weights);
    return done && add_picture_integer(picture, "tessera/spp", (int32_t)*samples, error);
}
