// Hair and particles: curves and points.
#ifndef TESSERA_SCENE_STRANDS_H
#define TESSERA_SCENE_STRANDS_H

#include "base/error.h"
#include "base/maths.h"

typedef struct {
    uint32_t count;
} Strands;

void free_strands(Strands *strands);
Bounds strand_bounds(const Strands *strands, const Transform *transform);

#endif
