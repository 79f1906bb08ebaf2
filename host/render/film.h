// The film: how a frame is described to kernels, and how its sums become a picture.
#ifndef TESSERA_RENDER_FILM_H
#define TESSERA_RENDER_FILM_H

#include "image/picture.h"
#include "scene/scene.h"

// All but its run. `origin` is that of render space.
Frame describe_frame(const Scene *scene, const Settings *settings, Vec3 origin);

// All but its values.
bool describe_picture(const Scene *scene, const Settings *settings, const FilmLayout *film, Picture *picture,
                      Error *error);

// Takes over `sums`, which has `pixel_floats` for each pixel.
void develop_film(const Scene *scene, const Settings *settings, const FilmLayout *film, float *sums, Picture *picture);

#endif
