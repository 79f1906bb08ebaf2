// The micropolygon engines' loop on the host: buckets, and in each a round for every layer.
#ifndef TESSERA_RENDER_RASTERIZER_H
#define TESSERA_RENDER_RASTERIZER_H

#include "render/sample_writer.h"
#include "render/wave.h"

// The programs that these engines need, beyond the path tracer's: a bit for each ProgramKind.
uint32_t raster_programs(const DeviceScene *scene, const Settings *settings);

// Fills `sums` with the film. `frame` has its Raster. `writer` may be NULL.
bool rasterize(DeviceScene *scene, const Frame *frame, const Settings *settings, SampleWriter *writer,
               Progress progress, float *sums, PathCounts *counts, Error *error);

#endif
