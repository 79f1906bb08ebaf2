// The film: how a frame is described to kernels, and how its sums become a picture.
#ifndef TESSERA_RENDER_FILM_H
#define TESSERA_RENDER_FILM_H

#include "image/picture.h"
#include "scene/scene.h"

// The PASS_ kind of a name, or -1.
int pass_named(const char *name, size_t length);

// All but its run. `origin` is that of render space.
Frame describe_frame(const Scene *scene, const Settings *settings, Vec3 origin);

// Takes over `sums`, which has `pixel_floats` for each pixel.
void develop_film(const Scene *scene, const Settings *settings, const FilmLayout *film, float *sums, Picture *picture);

#endif
