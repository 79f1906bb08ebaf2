// Paints one layer of a picture for the screen.
#ifndef TESSERA_PREVIEW_PAINTING_H
#define TESSERA_PREVIEW_PAINTING_H

#include "image/picture.h"

// It keeps what earlier pictures showed wherever a later one has nothing yet.
typedef struct {
    uint32_t *pixels; // R, G, B and A in memory's order
    uint32_t width, height;
} Screen;

typedef struct {
    const char *layer;
    View view;
    const float *clamp_map; // as in ClampFigures, to mark the clamped pixels; or NULL
    uint32_t width, height; // of the screen
} Look;

// The position of the layer's first channel and how many it has, up to three. 0 if the picture lacks it.
uint32_t find_layer(const Picture *picture, const char *name, uint32_t *first);

// The colour stands in for a layer that the picture lacks.
bool paint_screen(const Picture *picture, Look look, Screen *screen, Error *error);

#endif
