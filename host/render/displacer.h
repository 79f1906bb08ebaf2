// Runs displacement on the device, a batch of points at a time.
#ifndef TESSERA_RENDER_DISPLACER_H
#define TESSERA_RENDER_DISPLACER_H

#include "device/device.h"
#include "geometry/dice.h"

typedef struct DeviceScene DeviceScene;

// In place of a shader's number.
enum { DISPLACES_BY_TEXTURE = MAX_SHADERS };

typedef struct {
    PointBatch batch;
    size_t capacity, groups;
    Buffer points, results, paths, state, frame, stacks;
} Displacer;

// For up to `capacity` points with up to `fields` results each. Close it whether or not this succeeds.
bool open_displacer(DeviceScene *scene, const Frame *frame, size_t capacity, size_t fields, Displacer *displacer,
                    Error *error);
void close_displacer(Device *device, Displacer *displacer);

// Fills the batch's results. The heap must be on the device.
bool displace_batch(DeviceScene *scene, Displacer *displacer, uint32_t shader, size_t fields, Error *error);

#endif
