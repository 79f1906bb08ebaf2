#include "render/point_cache.h"

enum {
    USUAL_CAPACITY = 1 << 19, // two rows of buckets, or about
    BATCHES = 8,              // of samples that each bring one point
};

bool open_point_cache(Wave *wave, size_t room, uint64_t total_samples, PointCache *cache)
{
    Device *device = wave->scene->device;
    Raster *raster = &wave->frame.raster;
    size_t record_bytes = raster->record_floats * sizeof(float), entry_bytes = ENTRY_WORDS * sizeof(u32);
    size_t point_bytes = sizeof(Point) + (wave->travel ? POINT_MEDIA_FIELDS * sizeof(Float4) : 0);
    size_t paths = wave->segment_count * SEGMENT_PATHS, capacity = (size_t)BATCHES * SEGMENT_PATHS;
    size_t wanted = larger(BATCHES * paths, smaller(USUAL_CAPACITY, 4 * total_samples));
    while (capacity < wanted && 2 * capacity * (point_bytes + record_bytes + 2 * entry_bytes) <= room)
        capacity *= 2;
    uint32_t batch = (uint32_t)smaller(paths, capacity / BATCHES);
    *cache = (PointCache){.wave = wave,
                          .capacity = (uint32_t)capacity,
                          .batch = batch,
                          .fog_points = raster->fog_place == FOG_AT_COLLAPSE ? batch : 0};
    raster->table_mask = (u32)(2 * capacity - 1);
    const char *purpose = "the shading points";
    return create_buffer(device, 2 * capacity * entry_bytes, NULL, purpose, &cache->table, wave->error) &&
           create_buffer(device, capacity * point_bytes, NULL, purpose, &cache->points, wave->error) &&
           create_buffer(device, capacity * record_bytes, NULL, purpose, &cache->values, wave->error) &&
           create_buffer(device, sizeof(RasterCounts), NULL, purpose, &cache->count_buffer, wave->error) &&
           drop_points(cache);
}

void close_point_cache(PointCache *cache)
{
    Buffer buffers[] = {cache->table, cache->points, cache->values, cache->count_buffer};
    for (size_t i = 0; cache->wave && i < COUNT_OF(buffers); ++i)
        free_buffer(cache->wave->scene->device, buffers + i);
}

bool read_counts(PointCache *cache)
{
    return read_buffer(cache->wave->scene->device, cache->count_buffer, &cache->counts, sizeof cache->counts,
                       cache->wave->error);
}

bool write_counts(PointCache *cache)
{
    cache->wave->counts->lattice_points += cache->counts.lattice_points;
    cache->counts.lattice_points = 0;
    return write_buffer(cache->wave->scene->device, cache->count_buffer, &cache->counts, sizeof cache->counts,
                        cache->wave->error);
}

bool drop_points(PointCache *cache)
{
    cache->counts.points = cache->shaded = cache->fog_points;
    return clear_buffer(cache->wave->scene->device, cache->table, cache->wave->error) && write_counts(cache);
}

static bool generate(void *user, uint32_t limit)
{
    PointCache *cache = user;
    Wave *wave = cache->wave;
    const Argument arguments[] = {WAVE_ARGUMENTS(wave), BUFFER_ARGUMENT(cache->points), BUFFER_ARGUMENT(cache->values),
                                  VALUE_ARGUMENT(cache->base), VALUE_ARGUMENT(limit)};
    return launch_plain(wave, find_kernel(wave->scene->programs + PROGRAM_POINTING, "generate_at_points"),
                        wave->segment_count, arguments, COUNT_OF(arguments)) &&
           hold_paths(wave);
}

static bool retire(void *user, uint32_t first, uint32_t count)
{
    PointCache *cache = user;
    Wave *wave = cache->wave;
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->frame_buffer),
                                  BUFFER_ARGUMENT(wave->slots),
                                  BUFFER_ARGUMENT(cache->points),
                                  BUFFER_ARGUMENT(cache->values),
                                  VALUE_ARGUMENT(cache->base),
                                  VALUE_ARGUMENT(first),
                                  VALUE_ARGUMENT(count)};
    return (count == 0 ||
            launch_plain(wave, find_kernel(wave->scene->programs + PROGRAM_POINTING, "accumulate_at_points"),
                         retiring_groups(wave, count), arguments, COUNT_OF(arguments))) &&
           report_progress(cache->progress, STAGE_RENDERING, cache->done, wave->error);
}

static bool launch_blur(PointCache *cache, const char *name, uint32_t queue)
{
    Wave *wave = cache->wave;
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->paths),        BUFFER_ARGUMENT(wave->segments),
                                  BUFFER_ARGUMENT(wave->frame_buffer), BUFFER_ARGUMENT(cache->points),
                                  VALUE_ARGUMENT(cache->base),         VALUE_ARGUMENT(queue)};
    return launch_on_scene(wave->scene, find_kernel(wave->scene->programs + PROGRAM_BLURRING, name),
                           wave->segment_count, arguments, COUNT_OF(arguments), wave->error);
}

// A ray that was aimed at a moving lamp at one time would miss it at another, or be blocked by it.
static bool blur_rays(void *user, uint32_t queue)
{
    PointCache *cache = user;
    if (cache->wave->scene->has_moving_lamps)
        return queue != QUEUE_RAY ||
               launch_blur(cache, "blur_arrivals", cache->wave->travel ? QUEUE_TRAVEL : QUEUE_SURFACE);
    return launch_blur(cache, "blur_rays", queue) && hold_paths(cache->wave);
}

static bool shade_points(PointCache *cache, uint32_t first, uint32_t count, uint32_t paths)
{
    Wave *wave = cache->wave;
    bool blurs = wave->scene->programs[PROGRAM_BLURRING].kernel_count;
    cache->base = first;
    wave->frame.run = (Run){.pixel_count = count};
    RunEnds ends = {generate, retire, blurs ? blur_rays : NULL, cache};
    // One path finds most of the mirrors.
    uint32_t scouts = wave->frame.raster.may_be_sharp ? 1 : paths;
    return trace_samples(wave, ends, 0, scouts) && trace_samples(wave, ends, scouts, paths);
}

bool shade_new_points(PointCache *cache)
{
    uint32_t first = cache->shaded, paths = (uint32_t)larger(cache->counts.most_paths, 1);
    cache->shaded = cache->counts.points;
    cache->counts.most_paths = 0;
    return cache->shaded == first || (write_counts(cache) && shade_points(cache, first, cache->shaded - first, paths));
}

bool shade_fog_points(PointCache *cache, uint32_t count) { return shade_points(cache, 0, count, 1); }
