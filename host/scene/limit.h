// Points of limit surfaces. Most faces are one bicubic, which is found once and is then quick to evaluate.
#ifndef TESSERA_SCENE_LIMIT_H
#define TESSERA_SCENE_LIMIT_H

#include "base/lanes.h"
#include "scene/subdivision.h"

// Coefficients, by the power of v and then of u.
typedef struct {
    Lanes terms[4][4];
} Bicubic;

typedef struct {
    const float *positions; // NULL if it holds no face
    uint32_t face;
    bool is_bicubic[LIMIT_CHANNELS], is_known[LIMIT_CHANNELS];
    Bicubic forms[LIMIT_CHANNELS];
} LimitFace;

// One thread's.
typedef struct {
    SubdivisionReader *subdivision;
    LimitFace faces[KEPT_FACES];
} LimitReader;

// NULL on failure.
LimitReader *open_limit_reader(const Subdivision *subdivision);
void close_limit_reader(LimitReader *reader);

// As read_subdivision, and with the same bits for the same arguments.
bool read_limit(LimitReader *reader, const LimitQuery *query, LimitPoint *point);

#endif
