// A scene on a device, on which tests and benchmarks run kernels of their own.
#ifndef TESSERA_TESTS_SUPPORT_RIG_H
#define TESSERA_TESTS_SUPPORT_RIG_H

#include "render/device_scene.h"

typedef struct {
    Scene scene;
    Device device;
    DeviceScene packed;
    Program probe;
} Rig;

typedef struct {
    const Profile *profile;
    const char *probe;       // a file in tests/kernels
    uint32_t programs;       // a bit for each ProgramKind that is needed too
    size_t max_buffer_bytes; // 0 keeps the device's own limit
} RigOptions;

// Ends the process unless `done`: a rig that cannot be built leaves nothing to measure.
void require(bool done, const Error *error);

void open_default_device(Device *device);
void open_rig(Rig *rig, const char *scene_path, RigOptions options);
void close_rig(Rig *rig);

// Runs a probe kernel that takes an input, an output, a count and the heap, and shares out the indices below
// the count with PROBE_FOR.
void run_probe(Rig *rig, const char *kernel, const void *input, size_t input_size, void *output, size_t output_size,
               uint32_t count);

// Repeatable numbers in [0, 1).
double next_uniform(uint64_t *state);
Vec3 next_direction(uint64_t *state);

#endif
