// Sends chosen rays through the renderer's own trace stage.
#ifndef TESSERA_TESTS_SUPPORT_RAYS_H
#define TESSERA_TESTS_SUPPORT_RAYS_H

#include "support/rig.h"

// In render space. As tests/kernels/rays.cl has them.
typedef struct {
    Float4 origin; // w: the end of its range
    Float4 direction;
} TestRay;

typedef struct {
    float t;
    uint32_t surface, face, instance; // all 0 for a miss; an instance by its rank
} TestHit;

void open_ray_rig(Rig *rig, const char *scene_path, const Profile *profile, size_t max_buffer_bytes);

// Finds each ray's hit after it has gone on `layers` times. Returns the seconds that tracing took.
double trace_rays(Rig *rig, const TestRay *rays, uint32_t count, bool are_shadows, int layers, TestHit *hits);

#endif
