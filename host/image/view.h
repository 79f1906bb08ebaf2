// How a display shows the scene's light.
#ifndef TESSERA_IMAGE_VIEW_H
#define TESSERA_IMAGE_VIEW_H

#include "base/maths.h"

enum { MAX_EXPOSURE = 64 };

typedef enum { VIEW_SRGB, VIEW_FILMIC } ViewKind;

typedef struct {
    ViewKind kind;
    double exposure; // in stops
} View;

// From light of any brightness to a display's, from 0 to 1. Both are linear.
Vec3 filmic(Vec3 light);

#endif
