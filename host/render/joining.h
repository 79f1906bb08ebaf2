// Makes the unsplit picture from its crops and ranges of samples.
#ifndef TESSERA_RENDER_JOINING_H
#define TESSERA_RENDER_JOINING_H

#include "image/picture.h"
#include "render/progress.h"

// Refuses parts of several jobs, overlaps and gaps. `samples` is the picture's count. Free the picture whether or not
// this succeeds.
bool join_parts(const char *const *paths, size_t count, Progress progress, Picture *picture, uint32_t *samples,
                Error *error);

#endif
