// Tables of measured spectra, each at even steps from 380 to 780 nm.
#ifndef TESSERA_SCENE_SPECTRUM_DATA_H
#define TESSERA_SCENE_SPECTRUM_DATA_H

#include <stddef.h>

enum { SHORTEST_WAVE = 380, LONGEST_WAVE = 780, OBSERVER_SAMPLES = 81, NAMED_SAMPLES = 41 };

typedef struct {
    const char *name;
    float values[NAMED_SAMPLES];
} NamedSpectrum;

extern const float CIE_OBSERVER[3][OBSERVER_SAMPLES];
extern const NamedSpectrum NAMED_SPECTRA[];
extern const size_t NAMED_SPECTRUM_COUNT;

#endif
