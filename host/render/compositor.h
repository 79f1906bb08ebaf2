// Composites the samples of several files by depth, cell by cell, into records that the gatherer can filter.
#ifndef TESSERA_RENDER_COMPOSITOR_H
#define TESSERA_RENDER_COMPOSITOR_H

#include "render/sample_reader.h"

typedef struct {
    const SampleReader *readers;
    size_t reader_count;
    const Mix *mixes;
    size_t value_count;
    uint32_t side, pixel_floats, record_floats;
} Compositor;

// Each reader must hold all of the bucket's rows that its window has.
bool composite_bucket(const Compositor *compositor, Bucket bucket, float *records, Error *error);

static inline bool holds_pixel(Bucket area, int x, int y)
{
    return (u32)(x - area.x) < area.width && (u32)(y - area.y) < area.height;
}

#endif
