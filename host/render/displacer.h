// Runs displacement on the device, a batch of points at a time.
#ifndef TESSERA_RENDER_DISPLACER_H
#define TESSERA_RENDER_DISPLACER_H

#include "device/device.h"
#include "geometry/dice.h"

#include <threads.h>

typedef struct DeviceScene DeviceScene;

// In place of a shader's number.
enum { DISPLACES_BY_TEXTURE = MAX_SHADERS };

typedef struct {
    size_t capacity, fields, groups;
    Buffer points, results, paths, state, frame, stacks;
    mtx_t turn;
} Displacer;

// For up to `capacity` points with up to `fields` results each. Close it whether or not this succeeds.
bool open_displacer(DeviceScene *scene, const Frame *frame, size_t capacity, size_t fields, Displacer *displacer,
                    Error *error);
void close_displacer(Device *device, Displacer *displacer);

// As large as the displacer takes. Free it whether or not this succeeds.
bool create_batch(const Displacer *displacer, PointBatch *batch, Error *error);
void free_batch(PointBatch *batch);

// Fills the batch's results. The heap must be on the device. Threads take turns, and sleep while they wait.
bool displace_batch(DeviceScene *scene, Displacer *displacer, PointBatch *batch, uint32_t shader, size_t fields,
                    Error *error);

#endif
