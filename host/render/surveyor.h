// Displaces a few points of a shape before it is split: to learn where it goes, and whether its placements agree.
#ifndef TESSERA_RENDER_SURVEYOR_H
#define TESSERA_RENDER_SURVEYOR_H

#include "render/device_scene.h"

// One thread's. Free its batch afterwards.
typedef struct {
    DeviceScene *scene;
    size_t shape_count; // that share the budget of points
    PointBatch batch;
    Error *error;
} Surveyor;

typedef struct {
    Address instance;
    double demand; // as a Viewpoint's
} Standpoint;

bool survey_job(Surveyor *surveyor, DiceJob *job);

// Displaces the same points at each standpoint. Returns the count of different outcomes, and gives each its number.
size_t find_variants(Surveyor *surveyor, const DiceJob *job, const Standpoint *standpoints, size_t count,
                     uint32_t *numbers);

#endif
