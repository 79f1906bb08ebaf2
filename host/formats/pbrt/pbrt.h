// Reads a pbrt-v4 scene, and the files that it names.
#ifndef TESSERA_FORMATS_PBRT_PBRT_H
#define TESSERA_FORMATS_PBRT_PBRT_H

#include "base/warnings.h"
#include "formats/model/wishes.h"
#include "scene/scene.h"

// "-" is standard input. Free the scene whether or not this succeeds.
bool read_pbrt_with(const char *path, const ModelWishes *wishes, Scene *scene, Warnings *warnings, Error *error);

// The same for text in memory, as if that lay at `path`.
bool read_pbrt_text(const char *path, Bytes text, const ModelWishes *wishes, Scene *scene, Warnings *warnings,
                    Error *error);

static inline bool read_pbrt(const char *path, Scene *scene, Warnings *warnings, Error *error)
{
    return read_pbrt_with(path, &(ModelWishes){0}, scene, warnings, error);
}

#endif
