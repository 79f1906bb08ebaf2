// The media that a scene can ask for by name.
#ifndef TESSERA_SCENE_MEASURED_MEDIA_H
#define TESSERA_SCENE_MEASURED_MEDIA_H

#include "base/maths.h"
#include "base/spelling.h"

typedef struct {
    const char *name;
    Vec3 scattering, absorption; // in sRGB, for each millimetre; the first is that of an isotropic medium
} MeasuredMedium;

// NULL if there is none of that name. `guess` has then seen all the names.
const MeasuredMedium *measured_medium(const char *name, Guess *guess);

#endif
