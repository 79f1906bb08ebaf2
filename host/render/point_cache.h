// The points that the micropolygon engines shade, with their results. Neighbouring buckets share those that are still
// there; when the cache is full, all are dropped. A point always comes out the same, so that changes only the time.
#ifndef TESSERA_RENDER_POINT_CACHE_H
#define TESSERA_RENDER_POINT_CACHE_H

#include "render/wave.h"
#include "shared/buckets.h"

typedef struct {
    Wave *wave;
    Buffer table, points, values, count_buffer;
    RasterCounts counts; // as they were last read
    uint32_t capacity;   // in points
    uint32_t batch;      // the most samples that may claim points between two looks at the room that is left
    uint32_t fog_points; // at the start
    uint32_t shaded;     // the points before this have their values
    uint32_t base;       // of the run that is under way
    Progress progress;   // only asked whether to go on
    double done;         // what that is told
} PointCache;

// Takes up to `room` bytes, and sets the table's mask in the wave's frame. Close it whether or not this succeeds.
bool open_point_cache(Wave *wave, size_t room, uint64_t total_samples, PointCache *cache);
void close_point_cache(PointCache *cache);

// Waits for the device.
bool read_counts(PointCache *cache);
bool write_counts(PointCache *cache);

// Whether a batch is sure to fit after these.
static inline bool has_room_after(const PointCache *cache, size_t samples)
{
    return cache->counts.points + 4 * (samples + cache->batch) <= cache->capacity;
}

bool drop_points(PointCache *cache);

// Those that the counts show to be new.
bool shade_new_points(PointCache *cache);
// The first `count` points, which `ready_fog` has made.
bool shade_fog_points(PointCache *cache, uint32_t count);

#endif
