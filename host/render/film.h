// The film: how a frame is described to kernels, and how its sums become a picture.
#ifndef TESSERA_RENDER_FILM_H
#define TESSERA_RENDER_FILM_H

#include "image/picture.h"
#include "scene/scene.h"

// From this many samples on, shaders' textures get no sharper.
enum { SHARP_SAMPLES = 16 };

// All but its run. `origin` is that of render space.
Frame describe_frame(const Scene *scene, const Settings *settings, Vec3 origin);

// All but its values.
bool describe_picture(const Scene *scene, const Settings *settings, const FilmLayout *film, Picture *picture,
                      Error *error);

// From light to the picture's colour: the exposure and the white balance.
Transform sensor_response(const Scene *scene, const Settings *settings);

// Writes one pixel's channels, which may overlap its sums. Returns their end.
float *develop_pixel(const FilmLayout *film, const Transform *response, const float *sums, double weight,
                     float *channels);

// Takes over `sums`, which has `pixel_floats` for each pixel.
void develop_film(const Scene *scene, const Settings *settings, const FilmLayout *film, float *sums, Picture *picture);

#endif
