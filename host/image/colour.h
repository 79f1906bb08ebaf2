// RGB colour spaces, and the curves that encode stored values.
#ifndef TESSERA_IMAGE_COLOUR_H
#define TESSERA_IMAGE_COLOUR_H

#include "base/maths.h"

// CIE xy of red, green, blue and white, in the order of an EXR header.
typedef struct {
    float xy[4][2];
} ColourSpace;

extern const ColourSpace SRGB;

// One of pbrt's names, or NULL.
const ColourSpace *named_colour_space(const char *name);

Transform rgb_to_xyz(const ColourSpace *space);
Transform xyz_to_rgb(const ColourSpace *space);

// Whether the primaries span a space at all.
bool colour_space_is_valid(const ColourSpace *space);

// Light keeps its colour. A reflectance is `adapted`, so that white stays white.
Transform colour_conversion(const ColourSpace *from, const ColourSpace *to, bool adapted);

// What makes a light of chromaticity `white` neutral, in `space`.
Transform white_balance(const ColourSpace *space, const float white[2]);

// A gamma, or one of these.
#define ENCODING_LINEAR 1.0F
#define ENCODING_SRGB 0.0F

double decode_value(double encoded, float encoding);
double encode_value(double linear, float encoding);

#endif
