// Spectra, and how they become RGB.
#ifndef TESSERA_SCENE_SPECTRUM_H
#define TESSERA_SCENE_SPECTRUM_H

#include "image/colour.h"
#include "scene/spectrum_data.h"

enum { SPECTRUM_SAMPLES = LONGEST_WAVE - SHORTEST_WAVE + 1 };

// A value each nanometre.
typedef struct {
    float values[SPECTRUM_SAMPLES];
} Spectrum;

// Returns false for an unknown name.
bool named_spectrum(const char *name, Spectrum *spectrum);

// Its peak, in or outside the visible range, is 1.
Spectrum blackbody_spectrum(double kelvin);

// From `count` pairs of a wavelength in nanometres and a value. It is 0 outside their range. Returns false
// unless the wavelengths increase.
bool sampled_spectrum(const double *pairs, size_t count, Spectrum *spectrum);

// With a luminance of 1, as pbrt scales its lights.
Vec3 light_colour(const Spectrum *spectrum, const ColourSpace *space);

// As pbrt's film records a spectrum that is not scaled so. A constant 1 has the second's luminance, about 107.
Vec3 radiance_colour(const Spectrum *spectrum, const ColourSpace *space);
double flat_spectrum_luminance(void);

// As it looks in daylight; a constant spectrum keeps its value.
Vec3 surface_colour(const Spectrum *spectrum, const ColourSpace *space);

// The mean, weighted by the eye's sensitivity.
double visible_mean(const Spectrum *spectrum);

// RGB indices whose Fresnel reflection, seen head-on through `outside_eta`, has the metal's true colour.
void fit_metal(const Spectrum *eta, const Spectrum *k, double outside_eta, const ColourSpace *space, Vec3 *rgb_eta,
               Vec3 *rgb_k);

// The chromaticity of daylight at this temperature, or of a black body below 4000 K.
void white_of_temperature(double kelvin, float xy[2]);

#endif
