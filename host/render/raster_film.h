// The micropolygon engines' film, from one device or from several.
#ifndef TESSERA_RENDER_RASTER_FILM_H
#define TESSERA_RENDER_RASTER_FILM_H

#include "render/crew.h"
#include "render/sample_writer.h"
#include "render/wave.h"

// Fills `sums`, which start at 0. `frame` has its Raster. `writer` is NULL unless one device renders with no
// checkpoint.
bool rasterize(Crew *crew, const Frame *frame, const Settings *settings, SampleWriter *writer, Progress progress,
               float *sums, PathCounts *counts, Error *error);

#endif
