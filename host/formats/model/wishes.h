// What a job asks of the models that it reads. All zeros asks for nothing.
#ifndef TESSERA_FORMATS_MODEL_WISHES_H
#define TESSERA_FORMATS_MODEL_WISHES_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double seconds, duration;       // when the shutter opens, and for how long, in the animation's time
    const char *animation, *camera; // a name or a position; NULL takes the usual one
    const char *environment;        // the path of a map, or NULL
    bool subdivides;
    bool is_in_sequence;         // so the framing must hold for all of the animation
    int up_axis;                 // from 1; 0 takes the format's
    uint32_t width, height;      // of the image; 0 takes the scene's
    const struct Scene *earlier; // one whose unchanged images and grids need no decoding; or NULL
} ModelWishes;

#endif
