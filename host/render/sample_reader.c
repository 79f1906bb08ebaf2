#include "render/sample_reader.h"

#include "base/file.h"
#include "render/gatherer.h"

#include <omp.h>
#include <string.h>

enum {
    DEFLATE_RATIO = 1032,      // at best
    LEAST_SAMPLE_BYTES = 16,   // eight halves
    UNCHECKED_CELLS = 1 << 28, // more must be borne out by the file's size, though a tool may have emptied most
    MOST_CELLS_A_BYTE = 1 << 16,
};

#define LARGEST_HALF 65504.0F
#define MOST_BAND_BYTES (4.0 * MOST_ROW_BYTES)

static bool refuse_file(const SampleReader *reader, const char *problem, Error *error)
{
    return FAIL(error, STATUS_BAD_INPUT, "cannot read %s: %s", reader->path, problem);
}

static bool refuse_rows(const SampleReader *reader, const char *problem, Error *error)
{
    return FAIL(error, STATUS_BAD_INPUT, "%s is damaged or cut off: %s", reader->path, problem);
}

static double cell_count(const SampleReader *reader)
{
    return reader->header.facts[FACT_SIDE] * reader->header.facts[FACT_SIDE];
}

static bool take_window(SampleReader *reader, const DeepFacts *facts, Error *error)
{
    double pixels = (double)facts->width * (double)facts->height, bytes = (double)reader->file_bytes;
    bool is_near = least(facts->x, facts->y) >= -MAX_IMAGE_SIDE && facts->width > 0 && facts->height > 0 &&
                   facts->x + facts->width <= (int64_t)2 * MAX_IMAGE_SIDE &&
                   facts->y + facts->height <= (int64_t)2 * MAX_IMAGE_SIDE;
    if (!is_near || facts->tile_height == 0 || pixels * sizeof(uint32_t) > bytes * DEFLATE_RATIO ||
        pixels * cell_count(reader) > most(UNCHECKED_CELLS, bytes * MOST_CELLS_A_BYTE))
        return refuse_rows(reader, "its data window is larger than it can hold", error);
    reader->window = (Bucket){facts->x, facts->y, (u32)facts->width, (u32)facts->height};
    reader->tile_height = (uint32_t)smaller(facts->tile_height, reader->window.height);
    reader->crop = overlap_of(header_crop(&reader->header), reader->window);
    return (reader->crop.width && reader->crop.height) ||
           refuse_file(reader, "its data window lies outside what was rendered", error);
}

bool open_sample_reader(const char *path, SampleReader *reader, Error *error)
{
    *reader = (SampleReader){.path = path};
    if (!measure_file(path, &reader->file_bytes, error))
        return false;
    DeepFacts facts;
    char problem[EXR_PROBLEM_SIZE];
    reader->file = deep_open(path, &facts, problem);
    if (!reader->file)
        return refuse_file(reader, problem, error);
    reader->is_layered = has_layer_channels(reader->file);
    return decode_sample_header(path, reader->file, &facts, &reader->header, error) &&
           take_window(reader, &facts, error);
}

void stop_reading(SampleReader *reader)
{
    deep_free_input(reader->file);
    free(reader->rows.channels);
    free(reader->rows.counts);
    free(reader->samples.items);
    free(reader->starts);
    reader->file = NULL;
    reader->rows = (DeepRows){0};
    memset(&reader->samples, 0, sizeof reader->samples);
    reader->starts = NULL;
}

void close_sample_reader(SampleReader *reader)
{
    stop_reading(reader);
    free_picture(&reader->header.picture);
}

// Halves overflow to infinity.
static void make_finite(const DeepRows *rows, size_t count)
{
#pragma omp parallel for
    for (size_t i = 0; i < count; ++i) {
        float *sample = rows->samples + i * rows->sample_floats;
        if (!(sample[SAMPLE_DEPTH] < BACKGROUND_DEPTH))
            sample[SAMPLE_DEPTH] = BACKGROUND_DEPTH;
        for (size_t k = 0; k < rows->sample_floats; ++k)
            if (!isfinite(sample[k]))
                sample[k] = isnan(sample[k]) ? 0 : copysignf(LARGEST_HALF, sample[k]);
    }
}

// `step` is a multiple of a tile's height.
static bool read_band(SampleReader *reader, int y, uint32_t step, Error *error)
{
    DeepRows *rows = &reader->rows;
    uint32_t top = (uint32_t)(y - reader->window.y) / step * step;
    rows->y = reader->window.y + (int)top;
    rows->height = (int)smaller(step, reader->window.height - top);
    char problem[EXR_PROBLEM_SIZE];
    if (!deep_read_counts(reader->file, rows, problem))
        return refuse_rows(reader, problem, error);
    size_t pixels = (size_t)reader->window.width * (size_t)rows->height;
    for (size_t i = 0; i < pixels; ++i)
        reader->starts[i + 1] = reader->starts[i] + rows->counts[i];
    size_t count = reader->starts[pixels], floats = count * rows->sample_floats;
    if (count > reader->file_bytes * DEFLATE_RATIO / LEAST_SAMPLE_BYTES ||
        (double)floats * sizeof(float) > MOST_BAND_BYTES)
        return refuse_rows(reader, "a few of its rows claim too many samples", error);
    if (!RESERVE(reader->samples, floats + rows->sample_floats, error))
        return false;
    rows->samples = memset(reader->samples.items, 0, floats * sizeof(float));
    if (!deep_read_samples(reader->file, rows, problem))
        return refuse_rows(reader, problem, error);
    make_finite(rows, count);
    return true;
}

bool start_reading(SampleReader *reader, const Picture *values, size_t band_bytes, Error *error)
{
    DeepRows *rows = &reader->rows;
    rows->threads = omp_get_max_threads();
    if (!lay_out_samples(values, reader->is_layered, NULL, rows, error))
        return false;
    double pixel_bytes = (cell_count(reader) * sizeof(float) + sizeof(float *)) * (double)rows->sample_floats;
    double tile_bytes = pixel_bytes * reader->window.width * reader->tile_height;
    if (tile_bytes > MOST_BAND_BYTES)
        return refuse_file(reader, "its rows or its tiles are too large", error);
    reader->band_height = (uint32_t)larger((size_t)((double)band_bytes / tile_bytes), 1) * reader->tile_height;
    size_t pixels = reader->window.width * smaller(reader->band_height, reader->window.height);
    rows->counts = ALLOCATE(uint32_t, pixels, error);
    reader->starts = ALLOCATE(size_t, pixels + 1, error);
    // The last row first, so that a file that is cut off is found at once.
    bool done = rows->counts && reader->starts &&
                read_band(reader, reader->window.y + (int)reader->window.height - 1, reader->tile_height, error);
    rows->height = 0;
    return done;
}

bool hold_row(SampleReader *reader, int y, Error *error)
{
    if (y >= reader->rows.y && y < reader->rows.y + reader->rows.height)
        return true;
    if (!read_band(reader, y, reader->band_height, error))
        return false;
    reader->samples_read += reader->starts[reader->window.width * (size_t)reader->rows.height];
    return true;
}
