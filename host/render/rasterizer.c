#include "render/rasterizer.h"

#include "render/watcher.h"

enum {
    BUCKET_WAVES = 16, // of samples: fewer leave the wave idle between stages, and more leave the cache
    MOST_BUCKET_SAMPLES = 1 << 24,
};

// For BUCKET_PARAMETERS.
#define BUCKET_ARGUMENTS(r, first, count) \
    BUFFER_ARGUMENT((r)->layers), BUFFER_ARGUMENT((r)->samples), BUFFER_ARGUMENT((r)->list), \
        VALUE_ARGUMENT((r)->bucket), VALUE_ARGUMENT(first), VALUE_ARGUMENT(count)

uint32_t raster_programs(const DeviceScene *scene, const Settings *settings)
{
    bool blurs = settings->raster.traces_blur && scene->features & FEATURE_MOTION;
    return 1U << PROGRAM_COLLECTING | 1U << PROGRAM_POINTING | 1U << PROGRAM_COLLAPSING | 1U << PROGRAM_GATHERING |
           (uint32_t)blurs << PROGRAM_BLURRING;
}

static size_t pixel_samples(const Rasterizer *r)
{
    return (size_t)r->wave.frame.raster.side * r->wave.frame.raster.side;
}

static size_t room_left(const Device *device)
{
    return smaller((device->facts.memory_bytes - device->bytes_in_use) / 4, device->facts.max_buffer_bytes);
}

// A bucket that would not fit is made smaller, which does not change the picture.
static bool create_buckets(Rasterizer *r, uint32_t wished_side)
{
    Device *device = r->wave.scene->device;
    Error *error = r->wave.error;
    size_t record_bytes = r->wave.frame.raster.record_floats * sizeof(float);
    size_t media_bytes = r->wave.travel ? SAMPLE_MEDIA_FIELDS * sizeof(Float4) : 0;
    size_t most_samples = smaller(
        room_left(device) / (record_bytes + media_bytes + sizeof(SampleLayer) + sizeof(Float4) + 2 * sizeof(u32)),
        MOST_BUCKET_SAMPLES);
    const Profile *profile = &r->wave.scene->profile;
    size_t wanted =
        wished_side ? (size_t)wished_side * wished_side * pixel_samples(r)
                    : (size_t)BUCKET_WAVES * SEGMENT_PATHS * profile->segments_per_unit * device->facts.compute_units;
    size_t side = (size_t)most(sqrt((double)smaller(wanted, most_samples) / (double)pixel_samples(r)), 1);
    r->bucket_height = (uint32_t)(r->writer ? smaller(side, r->writer->most_rows) : side);
    r->bucket_width = (uint32_t)(side * side / r->bucket_height);
    Bucket area = sampled_area(&r->gatherer);
    size_t count = smaller(r->bucket_width, area.width) * smaller(r->bucket_height, area.height) * pixel_samples(r);
    const char *purpose = "a bucket's samples";
    return create_buffer(device, count * sizeof(SampleLayer), NULL, purpose, &r->layers, error) &&
           create_buffer(device, count * record_bytes, NULL, purpose, &r->samples, error) &&
           (!media_bytes || create_buffer(device, count * media_bytes, NULL, purpose, &r->media, error)) &&
           create_buffer(device, count * sizeof(Float4), NULL, purpose, &r->clears, error) &&
           create_buffer(device, count * sizeof(u32), NULL, purpose, r->lists, error) &&
           create_buffer(device, count * sizeof(u32), NULL, purpose, r->lists + 1, error);
}

static bool launch_stage(Rasterizer *r, ProgramKind program, const char *name, uint32_t samples,
                         const Argument *arguments, size_t count)
{
    DeviceScene *scene = r->wave.scene;
    return launch_on_scene(scene, find_kernel(scene->programs + program, name),
                           (samples + SEGMENT_PATHS - 1) / SEGMENT_PATHS, arguments, count, r->wave.error);
}

static bool collect_batch(Rasterizer *r, uint32_t first, uint32_t count)
{
    Wave *wave = &r->wave;
    // Each stage takes as many of these as it needs.
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->paths),
                                  BUFFER_ARGUMENT(wave->segments),
                                  BUFFER_ARGUMENT(wave->frame_buffer),
                                  BUCKET_ARGUMENTS(r, first, count),
                                  BUFFER_ARGUMENT(r->media),
                                  BUFFER_ARGUMENT(r->cache.table),
                                  BUFFER_ARGUMENT(r->cache.points),
                                  BUFFER_ARGUMENT(r->cache.count_buffer),
                                  BUFFER_ARGUMENT(wave->scene->cache.wishes)};
    return launch_stage(r, PROGRAM_COLLECTING, "cast", count, arguments, 10) &&
           launch_stage(r, PROGRAM_TRACING, "trace", count, arguments, 2) &&
           travel(wave, (count + SEGMENT_PATHS - 1) / SEGMENT_PATHS, true) &&
           launch_stage(r, PROGRAM_COLLECTING, "claim", count, arguments, COUNT_OF(arguments));
}

// Collects from `first` on while the cache has room, and moves `end` down to where that stopped.
static bool collect(Rasterizer *r, uint32_t first, uint32_t *end)
{
    PointCache *cache = &r->cache;
    uint32_t next = first;
    while (next < *end && has_room_after(cache, 0)) {
        for (uint32_t counted = next; next < *end && has_room_after(cache, next - counted); next += cache->batch)
            if (!collect_batch(r, next, (uint32_t)smaller(*end - next, cache->batch)))
                return false;
        if (!read_counts(cache))
            return false;
    }
    *end = (uint32_t)smaller(*end, next);
    return true;
}

static bool add_fog(Rasterizer *r, uint32_t first, uint32_t count)
{
    const Argument arguments[] = {BUFFER_ARGUMENT(r->wave.frame_buffer), BUCKET_ARGUMENTS(r, first, count),
                                  BUFFER_ARGUMENT(r->cache.table), BUFFER_ARGUMENT(r->cache.points),
                                  BUFFER_ARGUMENT(r->cache.values)};
    return launch_stage(r, PROGRAM_COLLAPSING, "ready_fog", count, arguments, COUNT_OF(arguments)) &&
           shade_fog_points(&r->cache, count);
}

static bool collapse(Rasterizer *r, uint32_t first, uint32_t end)
{
    PointCache *cache = &r->cache;
    for (uint32_t count = 0; first < end; first += count) {
        count = cache->fog_points ? (uint32_t)smaller(end - first, cache->fog_points) : end - first;
        const Argument arguments[] = {
            BUFFER_ARGUMENT(r->wave.frame_buffer), BUCKET_ARGUMENTS(r, first, count), BUFFER_ARGUMENT(cache->table),
            BUFFER_ARGUMENT(cache->values),        BUFFER_ARGUMENT(r->clears),        BUFFER_ARGUMENT(r->next),
            BUFFER_ARGUMENT(cache->count_buffer)};
        if ((cache->fog_points && !add_fog(r, first, count)) ||
            !launch_stage(r, PROGRAM_COLLAPSING, "collapse", count, arguments, COUNT_OF(arguments)))
            return false;
    }
    return read_counts(cache);
}

// Takes each of `count` samples one layer further, or has it wait for a grid.
static bool take_round(Rasterizer *r, uint32_t count)
{
    PointCache *cache = &r->cache;
    DeviceScene *scene = r->wave.scene;
    cache->counts.unfinished = 0;
    if (!write_counts(cache))
        return false;
    for (uint32_t first = 0, end = count; first < count; first = end, end = count)
        if ((!has_room_after(cache, 0) && !drop_points(cache)) || !collect(r, first, &end) ||
            !shade_new_points(cache) || !collapse(r, first, end))
            return false;
    return (!scene->cache.grid_count || grant_wishes(scene, r->wave.error)) &&
           report_progress(cache->progress, STAGE_RENDERING, cache->done, r->wave.error);
}

// Collapsing a sample that has missed adds the background, so on a blank record it gives that alone.
static bool write_bucket(Rasterizer *r)
{
    Device *device = r->wave.scene->device;
    Error *error = r->wave.error;
    uint32_t veiled = 0;
    r->list = r->lists[0];
    r->next = r->lists[1];
    return take_samples(r->writer, r->bucket, r->samples, error) &&
           take_clearness(r->writer, r->layers, r->clears, r->list, &veiled, error) &&
           (!veiled || (clear_buffer(device, r->samples, error) && collapse(r, 0, veiled) &&
                        take_backdrops(r->writer, r->samples, error))) &&
           finish_bucket(r->writer, error);
}

static bool render_bucket(Rasterizer *r)
{
    uint32_t count = (uint32_t)(pixel_samples(r) * r->bucket.width * r->bucket.height);
    r->wave.counts->visibility_samples += count;
    r->list = (Buffer){0};
    for (size_t round = 0; count; ++round, r->list = r->next, count = r->cache.counts.unfinished) {
        r->next = r->lists[round % 2];
        if (!take_round(r, count))
            return false;
    }
    return gather_bucket(&r->gatherer, r->wave.frame_buffer, r->samples, r->bucket, r->wave.error) &&
           (!r->writer || write_bucket(r));
}

// They lie where they would in the full frame, so that a crop adds up its samples in the same order.
bool render_buckets(Rasterizer *r, Bucket area, Watcher *watcher, Progress progress)
{
    Bucket whole = sampled_area(&r->gatherer), crop = r->gatherer.crop;
    int width = (int)r->bucket_width, height = (int)r->bucket_height;
    int top = area.y - (area.y - whole.y + crop.y) % height;
    double done = 0;
    r->cache.progress = progress;
    for (int y = top; y < area.y + (int)area.height; y += height) {
        for (int x = area.x - crop.x % width; x < area.x + (int)area.width; x += width) {
            r->bucket = overlap_of((Bucket){x, y, r->bucket_width, r->bucket_height}, area);
            r->cache.done = done / area.width / area.height;
            done += (double)r->bucket.width * r->bucket.height;
            if (!render_bucket(r) ||
                !offer_film(watcher, r->wave.scene->device, r->gatherer.film, &r->wave.frame.film, r->wave.error))
                return false;
        }
    }
    return true;
}

bool open_rasterizer(Rasterizer *r, DeviceScene *scene, const Frame *frame, const Settings *settings, Error *error)
{
    Device *device = scene->device;
    bool done = open_gatherer(scene, frame, &settings->filter, &r->gatherer, error);
    Bucket area = sampled_area(&r->gatherer);
    uint64_t samples = (uint64_t)area.width * area.height * frame->raster.side * frame->raster.side;
    uint64_t paths = larger(samples, (size_t)area.width * area.height * frame->raster.ray_samples);
    return done && (!r->writer || start_samples(r->writer, scene, frame, area, error)) &&
           open_wave(scene, frame, paths, &r->counts, &r->wave, error) && create_buckets(r, settings->raster.bucket) &&
           open_point_cache(&r->wave, room_left(device), samples, &r->cache) &&
           write_buffer(device, r->wave.frame_buffer, &r->wave.frame, sizeof r->wave.frame, error);
}

void close_rasterizer(Rasterizer *r)
{
    Buffer buffers[] = {r->layers, r->samples, r->clears, r->media, r->lists[0], r->lists[1]};
    for (size_t i = 0; r->gatherer.scene && i < COUNT_OF(buffers); ++i)
        free_buffer(r->gatherer.scene->device, buffers + i);
    close_point_cache(&r->cache);
    close_gatherer(&r->gatherer);
    close_wave(&r->wave);
}
