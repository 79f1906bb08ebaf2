// pbrt-v3's tables of BSDFs, the .bsdf files, as the few lobes that come nearest to them.
#ifndef TESSERA_FORMATS_FOURIER_H
#define TESSERA_FORMATS_FOURIER_H

#include "base/error.h"
#include "base/maths.h"

// What becomes of light that falls straight on the front. The colours are in sRGB.
typedef struct {
    Vec3 diffuse, transmitted; // shares of that light
    Vec3 glossy;               // what the facets of a GGX lobe reflect
    double alpha, eta;
    bool is_clear; // most of what passes through stays near its direction
} FourierFit;

bool fit_fourier_file(const char *path, FourierFit *fit, Error *error);

#endif
