// Streams a render's collapsed samples to a sample file, a row of buckets at a time.
#ifndef TESSERA_RENDER_SAMPLE_WRITER_H
#define TESSERA_RENDER_SAMPLE_WRITER_H

#include "base/file.h"
#include "render/device_scene.h"
#include "render/sample_format.h"

// The caller sets the first three.
typedef struct {
    const Scene *scene;
    const Settings *settings;
    Draft *draft;
    uint32_t most_rows; // of a bucket, so that a row of them fits in memory

    Device *device;
    FilmLayout film; // with only the passes that are stored
    Transform response;
    size_t cells, record_floats, value_count;
    bool is_layered; // a sample's alpha may not tell what it lets through
    Bucket area, bucket;
    DeepOutput *file;
    DeepRows rows;
    ARRAY(float) records;
    ARRAY(SampleLayer) layers;
    ARRAY(Float4) clears;
    ARRAY(u32) veiled;
} SampleWriter;

// Opens the draft. `area` is all that will be sampled.
bool start_samples(SampleWriter *writer, const DeviceScene *packed, const Frame *frame, Bucket area, Error *error);
void close_sample_writer(SampleWriter *writer);

// The steps for each finished bucket. Buckets come from the left, in rows from the top.
bool take_samples(SampleWriter *writer, Bucket bucket, Buffer samples, Error *error);
// `list` gets the `veiled` samples: those that see an opaque background through a surface.
bool take_clearness(SampleWriter *writer, Buffer layers, Buffer clears, Buffer list, uint32_t *veiled, Error *error);
// Only if there are some, once their records hold the background alone.
bool take_backdrops(SampleWriter *writer, Buffer samples, Error *error);
bool finish_bucket(SampleWriter *writer, Error *error);

#endif
