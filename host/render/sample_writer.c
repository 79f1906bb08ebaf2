#include "render/sample_writer.h"

#include "render/film.h"
#include "render/header.h"

#include <omp.h>
#include <string.h>

enum { BAND_BYTES = 1 << 28 };

// The others are not sums of what each sample sees.
static bool is_stored(const FilmPass *pass)
{
    return pass->filter == PASS_FILTERED && (pass->kind < PASS_CRYPTOMATTE || pass->kind == PASS_EXPORT);
}

static void choose_mixes(const FilmLayout *film, Mix *mixes, bool *backdrops)
{
    size_t c = 0;
    for (; c < 4; ++c) {
        mixes[c] = (Mix)(MIX_RED + c);
        backdrops[c] = !film->is_transparent;
    }
    for (const FilmPass *pass = film->passes; pass < film->passes + film->pass_count; ++pass) {
        bool is_group = pass->kind == PASS_LIGHT_GROUPS, is_light = is_group || pass->kind == PASS_LIGHT;
        for (uint32_t k = 0; k < pass->floats; ++k, ++c) {
            mixes[c] = is_light                    ? (Mix)(MIX_RED + k % 3)
                       : pass->kind == PASS_ALBEDO ? MIX_COLOUR
                       : pass->kind == PASS_EXPORT ? MIX_NEAREST
                                                   : MIX_DATA;
            backdrops[c] = !film->is_transparent && is_light && (is_group || k / 3 == LEDGER_BACKGROUND);
        }
    }
}

static bool describe_samples(SampleWriter *writer, SampleHeader *header, Error *error)
{
    Settings used = *writer->settings;
    used.raster.ray_samples = ray_samples(&used);
    used.samples = (uint32_t)writer->cells;
    used.passes &= ~(1U << PASS_CRYPTOMATTE);
    bool backdrops[PICTURE_MAX_CHANNELS];
    choose_mixes(&writer->film, header->mixes, backdrops);
    return describe_picture(writer->scene, &used, &writer->film, &header->picture, error) &&
           describe_render(writer->scene, &used, &header->picture, error) &&
           encode_sample_header(writer->scene, &used, header, error) &&
           lay_out_samples(&header->picture, writer->is_layered, backdrops, &writer->rows, error);
}

static bool allocate_band(SampleWriter *writer, Error *error)
{
    DeepRows *rows = &writer->rows;
    size_t row_floats = writer->area.width * writer->cells * rows->sample_floats;
    if (row_floats * sizeof(float) > MOST_ROW_BYTES)
        return FAIL(error, STATUS_BAD_OPTION,
                    "a row of %s would take %.1f GiB, and the limit is %d: lower samples-collect, or render narrower "
                    "crops",
                    writer->settings->sample_file, (double)row_floats * sizeof(float) / (1 << 30),
                    MOST_ROW_BYTES >> 30);
    // OpenEXR takes a pointer for each channel of each pixel.
    size_t row_bytes = row_floats * sizeof(float) + writer->area.width * rows->channel_count * sizeof(float *);
    writer->most_rows = (uint32_t)larger(BAND_BYTES / row_bytes, 1);
    size_t height = smaller(writer->most_rows, writer->area.height);
    rows->samples = ALLOCATE(float, height *row_floats, error);
    rows->counts = ALLOCATE(uint32_t, height * writer->area.width, error);
    for (size_t i = 0; rows->counts && i < height * writer->area.width; ++i)
        rows->counts[i] = (uint32_t)writer->cells;
    return rows->samples && rows->counts;
}

static bool create_file(SampleWriter *writer, const Picture *picture, Error *error)
{
    ExrPicture exr = {.full_width = (int)picture->full_width,
                      .full_height = (int)picture->full_height,
                      .x = writer->area.x,
                      .y = writer->area.y,
                      .width = (int)writer->area.width,
                      .height = (int)writer->area.height,
                      .attributes = picture->attributes.items,
                      .attribute_count = picture->attributes.count};
    memcpy(exr.chromaticities, picture->space.xy, sizeof exr.chromaticities);
    char problem[EXR_PROBLEM_SIZE];
    return open_draft(writer->settings->sample_file, writer->draft, error) &&
           ((writer->file = deep_create(writer->draft->stream, &exr, &writer->rows, problem)) ||
            FAIL(error, STATUS_OUTPUT, "cannot write %s: %s", writer->draft->path, problem));
}

bool start_samples(SampleWriter *writer, const DeviceScene *packed, const Frame *frame, Bucket area, Error *error)
{
    writer->device = packed->device;
    writer->film = frame->film;
    writer->film.pass_count = 0;
    for (const FilmPass *pass = frame->film.passes; pass < frame->film.passes + frame->film.pass_count; ++pass)
        if (is_stored(pass))
            writer->film.passes[writer->film.pass_count++] = *pass;
    writer->response = sensor_response(writer->scene, writer->settings);
    writer->cells = (size_t)frame->raster.side * frame->raster.side;
    writer->record_floats = frame->raster.record_floats;
    writer->is_layered = packed->has_see_through || packed->features & FEATURE_SHADERS || writer->scene->has_holdouts;
    writer->area = area;
    writer->rows.threads = omp_get_max_threads();
    SampleHeader header = {0};
    bool done = describe_samples(writer, &header, error) && allocate_band(writer, error) &&
                create_file(writer, &header.picture, error);
    writer->value_count = header.picture.channel_count;
    free_picture(&header.picture);
    return done;
}

void close_sample_writer(SampleWriter *writer)
{
    deep_free_output(writer->file);
    void *blocks[] = {writer->rows.channels, writer->rows.counts,  writer->rows.samples, writer->records.items,
                      writer->layers.items,  writer->clears.items, writer->veiled.items};
    for (size_t i = 0; i < COUNT_OF(blocks); ++i)
        free(blocks[i]);
}

static size_t bucket_samples(const SampleWriter *writer)
{
    return writer->cells * writer->bucket.width * writer->bucket.height;
}

// `index` counts within the bucket.
static float *stored_sample(const SampleWriter *writer, size_t index)
{
    size_t row_samples = writer->bucket.width * writer->cells;
    size_t pixel = index / row_samples * writer->area.width + (size_t)(writer->bucket.x - writer->area.x);
    return writer->rows.samples + (pixel * writer->cells + index % row_samples) * writer->rows.sample_floats;
}

static bool read_records(SampleWriter *writer, Buffer samples, Error *error)
{
    size_t floats = bucket_samples(writer) * writer->record_floats;
    return RESERVE(writer->records, floats, error) &&
           read_buffer(writer->device, samples, writer->records.items, floats * sizeof(float), error);
}

bool take_samples(SampleWriter *writer, Bucket bucket, Buffer samples, Error *error)
{
    writer->bucket = bucket;
    if (!read_records(writer, samples, error))
        return false;
#pragma omp parallel for
    for (size_t pixel = 0; pixel < (size_t)bucket.width * bucket.height; ++pixel) {
        float *sample = stored_sample(writer, pixel * writer->cells);
        for (size_t cell = 0; cell < writer->cells; ++cell, sample += writer->rows.sample_floats) {
            const float *record = writer->records.items + (pixel * writer->cells + cell) * writer->record_floats;
            const float *tail = record + writer->film.pixel_floats;
            sample[SAMPLE_DEPTH] = (float)least(tail[TAIL_DEPTH], BACKGROUND_DEPTH);
            sample[SAMPLE_CELL] = (float)(cell + 1);
            sample[SAMPLE_X] = tail[TAIL_POSITION];
            sample[SAMPLE_Y] = tail[TAIL_POSITION + 1];
            develop_pixel(&writer->film, &writer->response, record, 1, sample + SAMPLE_VALUES);
        }
    }
    return true;
}

// Returns whether the sample is veiled.
static bool note_clearness(const SampleWriter *writer, size_t index)
{
    float *sample = stored_sample(writer, index), *backdrop = sample + backdrop_offset(writer->value_count);
    float *extra = sample + clearness_offset(writer->value_count), clear[CLEAR_FLOATS] = {0};
    memset(backdrop, 0, (writer->value_count + CLEAR_FLOATS) * sizeof(float));
    uint32_t stage = writer->layers.items[index].hit[2] >> 24;
    if (stage == SAMPLE_MISSED)
        return false;
    bool goes_through = stage == (SAMPLE_MISSED | SAMPLE_IS_COVERED);
    bool is_veiled = goes_through && !writer->film.is_transparent;
    if (goes_through) {
        memcpy(clear, writer->clears.items + index, 3 * sizeof *clear);
        clear[CLEAR_DATA] = writer->records.items[index * writer->record_floats + FILM_WEIGHT];
    }
    backdrop[3] = is_veiled ? (clear[0] + clear[1] + clear[2]) / 3 : 0;
    for (int c = 0; c < CLEAR_FLOATS; ++c) {
        float difference = clear[c] - (1 - (sample[SAMPLE_ALPHA] - backdrop[3]));
        extra[c] = fabsf(difference) > 1e-6F ? difference : 0; // rounding would not compress
    }
    // A layer that stops no light has no depth, but does lie before another file's background.
    sample[SAMPLE_DEPTH] = (float)least(sample[SAMPLE_DEPTH], BACKGROUND_DEPTH / 2);
    return is_veiled;
}

bool take_clearness(SampleWriter *writer, Buffer layers, Buffer clears, Buffer list, uint32_t *veiled, Error *error)
{
    size_t count = bucket_samples(writer);
    writer->veiled.count = *veiled = 0;
    if (!writer->is_layered)
        return true;
    if (!RESERVE(writer->layers, count, error) || !RESERVE(writer->clears, count, error) ||
        !RESERVE(writer->veiled, count, error) ||
        !read_buffer(writer->device, layers, writer->layers.items, count * sizeof(SampleLayer), error) ||
        !read_buffer(writer->device, clears, writer->clears.items, count * sizeof(Float4), error))
        return false;
    for (size_t i = 0; i < count; ++i)
        if (note_clearness(writer, i))
            writer->veiled.items[writer->veiled.count++] = (u32)i;
    *veiled = (uint32_t)writer->veiled.count;
    return !*veiled || write_buffer(writer->device, list, writer->veiled.items, *veiled * sizeof(u32), error);
}

bool take_backdrops(SampleWriter *writer, Buffer samples, Error *error)
{
    if (!read_records(writer, samples, error))
        return false;
    for (const u32 *index = writer->veiled.items; index < writer->veiled.items + writer->veiled.count; ++index) {
        float *record = writer->records.items + *index * writer->record_floats;
        float *backdrop = stored_sample(writer, *index) + backdrop_offset(writer->value_count);
        record[FILM_RGBA + 3] = backdrop[3];
        develop_pixel(&writer->film, &writer->response, record, 1, backdrop);
    }
    return true;
}

bool finish_bucket(SampleWriter *writer, Error *error)
{
    char problem[EXR_PROBLEM_SIZE];
    writer->rows.y = writer->bucket.y;
    writer->rows.height = (int)writer->bucket.height;
    return writer->bucket.x + (int)writer->bucket.width < writer->area.x + (int)writer->area.width ||
           deep_write(writer->file, &writer->rows, problem) ||
           FAIL(error, STATUS_OUTPUT, "cannot write %s: %s", writer->draft->path, problem);
}
