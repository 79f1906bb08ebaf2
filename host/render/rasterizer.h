// The micropolygon engines' loop for one device: buckets, and in each a round for every layer.
#ifndef TESSERA_RENDER_RASTERIZER_H
#define TESSERA_RENDER_RASTERIZER_H

#include "render/gatherer.h"
#include "render/point_cache.h"
#include "render/sample_writer.h"

// Start with a zeroed one, which may have a writer.
typedef struct {
    Wave wave;
    PathCounts counts;
    PointCache cache;
    Gatherer gatherer;
    Buffer layers, samples, clears, media, lists[2];
    SampleWriter *writer;
    uint32_t bucket_width, bucket_height;
    Bucket bucket;
    Buffer list, next; // of this round, which is none in the first, and of the next
} Rasterizer;

// The programs that these engines need, beyond the path tracer's: a bit for each ProgramKind.
uint32_t raster_programs(const DeviceScene *scene, const Settings *settings);

// `frame` has its Raster. Close it whether or not this succeeds.
bool open_rasterizer(Rasterizer *r, DeviceScene *scene, const Frame *frame, const Settings *settings, Error *error);
void close_rasterizer(Rasterizer *r);

// Adds whole rows of the sampled area to the gatherer's film. `watcher` may be NULL.
bool render_buckets(Rasterizer *r, Bucket area, Watcher *watcher, Progress progress);

#endif
