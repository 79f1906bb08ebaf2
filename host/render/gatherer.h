// The film of the micropolygon engines, which takes a bucket of samples at a time through the pixel filter.
#ifndef TESSERA_RENDER_GATHERER_H
#define TESSERA_RENDER_GATHERER_H

#include "render/device_scene.h"
#include "shared/buckets.h"

typedef struct {
    DeviceScene *scene;
    Bucket crop;
    int margins[2]; // the pixels beyond its own that a sample reaches
    Buffer film, curves;
} Gatherer;

// One that knows its areas, but has no film.
Gatherer plan_gatherer(const Frame *frame, const Filter *filter);

// Close it whether or not this succeeds.
bool open_gatherer(DeviceScene *scene, const Frame *frame, const Filter *filter, Gatherer *gatherer, Error *error);
void close_gatherer(Gatherer *gatherer);

// The pixels whose samples reach the film.
Bucket sampled_area(const Gatherer *gatherer);
// The film's pixels that a bucket's samples reach.
Bucket reached_area(const Gatherer *gatherer, Bucket bucket);

// `frame` is the one that it was opened for, on the device.
bool gather_bucket(Gatherer *gatherer, Buffer frame, Buffer samples, Bucket bucket, Error *error);

// Its size is 0 if they do not meet.
Bucket overlap_of(Bucket a, Bucket b);

#endif
