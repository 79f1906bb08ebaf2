// A profile suits the same kernels to a kind of device. Any device can run either.
#ifndef TESSERA_RENDER_PROFILE_H
#define TESSERA_RENDER_PROFILE_H

#include "device/device.h"
#include "geometry/nodes.h"

typedef struct {
    const char *name;
    const char *options; // for the kernels' compiler
    NodeFormat nodes;
    uint32_t group_size;        // work-items that share a segment of the wave
    uint32_t segments_per_unit; // of a compute unit
    uint32_t ring_waves;        // the ring holds the slots of this many waves
    uint32_t round_steps;       // bounces between two looks at the wave by the host
} Profile;

extern const Profile CPU_PROFILE, GPU_PROFILE;

// `wish` is one of the two, or NULL for the one that suits the device.
Profile choose_profile(const DeviceFacts *facts, const Profile *wish);

#endif
