#include "render/merge.h"

#include "render/compositor.h"
#include "render/film.h"
#include "render/gatherer.h"
#include "render/header.h"

#include <string.h>

enum { READ_BYTES = 1 << 27, BUCKET_BYTES = 1 << 25 };

typedef struct {
    Merge *merge;
    Compositor compositor;
    Gatherer gatherer;
    Buffer frame, samples;
    float *records;
    size_t pixel_bytes, bucket_pixels;
} Filtering;

static int bottom_of(Bucket area) { return area.y + (int)area.height; }

static Bucket bounds_of(Bucket a, Bucket b)
{
    double x = least(a.x, b.x), y = least(a.y, b.y);
    return (Bucket){(int)x, (int)y, (u32)(most(a.x + (int)a.width, b.x + (int)b.width) - x),
                    (u32)(most(bottom_of(a), bottom_of(b)) - y)};
}

static bool are_near(const float *a, const float *b, size_t count)
{
    bool is_near = true;
    for (size_t k = 0; k < count; ++k)
        is_near &= fabsf(a[k] - b[k]) <= 1e-5F * (1 + fabsf(a[k]));
    return is_near;
}

// A tool may have dropped these, so only those that both have count.
static bool have_same_camera(const Picture *a, const Picture *b)
{
    static const char *const names[] = {"worldToCamera", "worldToNDC", "focus"};
    bool is_same = true;
    for (size_t k = 0; k < COUNT_OF(names); ++k) {
        const ExrAttribute *first = find_attribute(a, names[k]), *second = find_attribute(b, names[k]);
        for (size_t row = 0; first && second && row < 4; ++row)
            is_same &=
                are_near(&first->number, &second->number, 1) && are_near(first->matrix[row], second->matrix[row], 4);
    }
    return is_same;
}

static bool have_same_filter(const SampleHeader *a, const SampleHeader *b)
{
    bool is_same = a->filter_kind == b->filter_kind;
    for (size_t k = FACT_FILTER; k < FACT_TRANSPARENT; ++k)
        is_same &= a->facts[k] == b->facts[k];
    return is_same;
}

static bool check_pair(const SampleReader *first, const SampleReader *reader, bool keeps_filter, Warnings *warnings,
                       Error *error)
{
    const SampleHeader *a = &first->header, *b = &reader->header;
    if (!check_same_pattern(first->path, a, reader->path, b, error))
        return false;
    for (size_t k = 0; k < 4; ++k)
        if (!are_near(a->picture.space.xy[k], b->picture.space.xy[k], 2))
            return FAIL(error, STATUS_BAD_INPUT, "cannot merge %s and %s, whose colour spaces differ", first->path,
                        reader->path);
    return (have_same_camera(&a->picture, &b->picture) ||
            warn(warnings, error, (Place){0}, "%s and %s have different cameras, so their depths may not compare",
                 first->path, reader->path)) &&
           (!keeps_filter || have_same_filter(a, b) ||
            warn(warnings, error, (Place){0}, "%s and %s were rendered with different filters; the first one's is used",
                 first->path, reader->path));
}

static bool join_channels(Merge *merge, const SampleReader *reader, Error *error)
{
    const Picture *from = &reader->header.picture;
    for (uint32_t c = 0; c < from->channel_count; ++c) {
        if (find_channel(&merge->values, from->channels[c].name) >= 0)
            continue;
        if (merge->values.channel_count == PICTURE_MAX_CHANNELS)
            return FAIL(error, STATUS_BAD_INPUT, "with %s the parts have more than %d channels", reader->path,
                        PICTURE_MAX_CHANNELS);
        merge->mixes[merge->values.channel_count] = reader->header.mixes[c];
        merge->values.channels[merge->values.channel_count++] = from->channels[c];
    }
    return true;
}

bool open_merge(const char *const *paths, size_t count, bool keeps_filter, Warnings *warnings, Merge *merge,
                Error *error)
{
    *merge = (Merge){.readers = ALLOCATE(SampleReader, count, error)};
    if (!merge->readers)
        return false;
    for (size_t i = 0; i < count; ++i) {
        SampleReader *reader = merge->readers + merge->reader_count++;
        if (!open_sample_reader(paths[i], reader, error) ||
            !check_pair(merge->readers, reader, keeps_filter, warnings, error) || !join_channels(merge, reader, error))
            return false;
        merge->window = i ? bounds_of(merge->window, reader->window) : reader->window;
        merge->crop = i ? bounds_of(merge->crop, reader->crop) : reader->crop;
    }
    merge->side = (uint32_t)merge->readers->header.facts[FACT_SIDE];
    merge->filter = header_filter(&merge->readers->header);
    for (size_t i = 0; i < count; ++i)
        if (!start_reading(merge->readers + i, &merge->values, READ_BYTES / count, error))
            return false;
    return true;
}

void close_merge(Merge *merge)
{
    for (size_t i = 0; i < merge->reader_count; ++i)
        close_sample_reader(merge->readers + i);
    free(merge->readers);
}

// The passes are one to the gatherer, since it filters them all alike.
static Frame describe_merged_frame(const Merge *merge)
{
    uint32_t pass_floats = merge->values.channel_count - 4, pixel_floats = FILM_PASSES + pass_floats;
    return (Frame){.film = {.crop_x = (u32)merge->crop.x,
                            .crop_y = (u32)merge->crop.y,
                            .width = merge->crop.width,
                            .height = merge->crop.height,
                            .pixel_floats = pixel_floats,
                            .pass_count = pass_floats > 0,
                            .passes = {{.kind = PASS_EXPORT,
                                        .filter = PASS_FILTERED,
                                        .film_offset = FILM_PASSES,
                                        .floats = pass_floats}}},
                   .raster = {.side = merge->side, .record_floats = pixel_floats + TAIL_INDIRECT}};
}

// Has each file hold the rows from the top of `band`, and shrinks that to the pixels that some file now holds. If there
// are none, its width is 0.
static bool hold_band(Merge *merge, Bucket *band, Error *error)
{
    Bucket held = {0};
    int end = bottom_of(*band);
    for (SampleReader *reader = merge->readers; reader < merge->readers + merge->reader_count; ++reader) {
        if (band->y >= bottom_of(reader->window)) {
            stop_reading(reader);
        } else if (band->y < reader->window.y) {
            end = (int)least(end, reader->window.y);
        } else if (hold_row(reader, band->y, error)) {
            end = (int)least(end, reader->rows.y + reader->rows.height);
            held = held.width ? bounds_of(held, reader->window) : reader->window;
        } else {
            return false;
        }
    }
    Bucket shared = overlap_of(held, *band);
    *band = (Bucket){shared.x, band->y, shared.width, (u32)(end - band->y)};
    return true;
}

static bool filter_band(Filtering *f, Bucket band, Error *error)
{
    Device *device = f->gatherer.scene->device;
    u32 width = (u32)smaller(band.width, f->bucket_pixels), height = (u32)(f->bucket_pixels / larger(width, 1));
    for (u32 y = 0; y < band.height; y += height) {
        for (u32 x = 0; x < band.width; x += width) {
            Bucket bucket = overlap_of((Bucket){band.x + (int)x, band.y + (int)y, width, height}, band);
            if (!composite_bucket(&f->compositor, bucket, f->records, error) ||
                !write_buffer(device, f->samples, f->records, f->pixel_bytes * bucket.width * bucket.height, error) ||
                !gather_bucket(&f->gatherer, f->frame, f->samples, bucket, error))
                return false;
        }
    }
    return true;
}

static bool filter_bands(Filtering *f, Progress progress, Error *error)
{
    Bucket area = overlap_of(f->merge->window, sampled_area(&f->gatherer));
    for (int y = area.y; y < bottom_of(area);) {
        Bucket band = {area.x, y, area.width, (u32)(bottom_of(area) - y)};
        if (!hold_band(f->merge, &band, error) || !filter_band(f, band, error))
            return false;
        y = bottom_of(band);
        if (!report_progress(progress, STAGE_RENDERING, (double)(y - area.y) / area.height, error))
            return false;
    }
    return true;
}

static bool fill_film(Merge *merge, DeviceScene *kernels, const Frame *frame, const Filter *filter, Progress progress,
                      float *sums, Error *error)
{
    Device *device = kernels->device;
    Filtering f = {.merge = merge,
                   .compositor = {merge->readers, merge->reader_count, merge->mixes, merge->values.channel_count,
                                  merge->side, frame->film.pixel_floats, frame->raster.record_floats},
                   .pixel_bytes = sizeof(float) * frame->raster.record_floats * merge->side * merge->side};
    f.bucket_pixels =
        smaller(larger(BUCKET_BYTES / f.pixel_bytes, 1), (size_t)merge->window.width * merge->window.height);
    f.records = allocate(f.bucket_pixels, f.pixel_bytes, error);
    bool done = f.records && open_gatherer(kernels, frame, filter, &f.gatherer, error) &&
                create_buffer(device, sizeof *frame, frame, "the frame", &f.frame, error) &&
                create_buffer(device, f.bucket_pixels * f.pixel_bytes, NULL, "the samples", &f.samples, error) &&
                filter_bands(&f, progress, error) &&
                read_buffer(device, f.gatherer.film, sums, f.gatherer.film.size, error);
    free_buffer(device, &f.frame);
    free_buffer(device, &f.samples);
    close_gatherer(&f.gatherer);
    free(f.records);
    return done;
}

// In place. Between crops the margins give a pixel only some of its samples, so it is left empty.
static void develop(const Merge *merge, const FilmLayout *film, Picture *picture)
{
    Transform response = identity_transform();
    for (size_t i = 0; i < (size_t)film->width * film->height; ++i) {
        const float *sums = picture->values + i * film->pixel_floats;
        float *channels = picture->values + i * picture->channel_count;
        bool is_pictured = false;
        for (size_t k = 0; k < merge->reader_count && !is_pictured; ++k)
            is_pictured = holds_pixel(merge->readers[k].crop, merge->crop.x + (int)(i % film->width),
                                      merge->crop.y + (int)(i / film->width));
        picture->is_transparent |= !is_pictured;
        if (is_pictured && sums[FILM_WEIGHT] != 0)
            develop_pixel(film, &response, sums, sums[FILM_WEIGHT], channels);
        else
            memset(channels, 0, picture->channel_count * sizeof *channels);
    }
}

// The first file speaks for the render.
static bool describe_merged_picture(const Merge *merge, const Filter *filter, Picture *picture, Error *error)
{
    const SampleHeader *first = &merge->readers->header;
    *picture = merge->values;
    picture->full_width = (uint32_t)first->facts[FACT_WIDTH];
    picture->full_height = (uint32_t)first->facts[FACT_HEIGHT];
    picture->x = (uint32_t)merge->crop.x;
    picture->y = (uint32_t)merge->crop.y;
    picture->width = merge->crop.width;
    picture->height = merge->crop.height;
    picture->space = first->picture.space;
    for (size_t i = 0; i < merge->reader_count; ++i)
        picture->is_transparent |= merge->readers[i].header.facts[FACT_TRANSPARENT] != 0;
    for (size_t k = 0; k < first->picture.attributes.count; ++k) {
        const ExrAttribute *attribute = first->picture.attributes.items + k;
        if (describes_render(attribute->name) && !copy_attribute(picture, attribute, error))
            return false;
    }
    return describe_filtering(filter, picture, error);
}

bool merge_samples(Merge *merge, DeviceScene *kernels, const Filter *filter, Progress progress, Picture *picture,
                   Error *error)
{
    Frame frame = describe_merged_frame(merge);
    if (!describe_merged_picture(merge, filter, picture, error))
        return false;
    picture->values =
        allocate((size_t)picture->width * picture->height, frame.film.pixel_floats * sizeof(float), error);
    if (!picture->values || !build_kernels(kernels, 1U << PROGRAM_GATHERING, progress, error) ||
        !fill_film(merge, kernels, &frame, filter, progress, picture->values, error))
        return false;
    develop(merge, &frame.film, picture);
    for (size_t i = 0; i < merge->reader_count; ++i)
        merge->samples_read += merge->readers[i].samples_read;
    return true;
}
