// The film's passes: where each lies in a sample and in a pixel, and the picture's channels that it becomes.
#ifndef TESSERA_RENDER_PASSES_H
#define TESSERA_RENDER_PASSES_H

#include "image/picture.h"
#include "scene/scene.h"

#define INDIRECT_LAYER "preview:indirect"
#define GRIDS_LAYER "preview:grids"

extern const char *const SCATTER_NAMES[SCATTER_KINDS];

// The PASS_ kind of a name, or -1.
int pass_named(const char *name, size_t length);

// Sets the film's passes, and the sizes of its slots and pixels.
void lay_out_passes(const Scene *scene, const Settings *settings, FilmLayout *film);

// The bits of the passes that describe the one point seen through a pixel's centre.
enum { CENTRE_PASSES = 1 << PASS_DEPTH | 1 << PASS_POSITION | 1 << PASS_MOTION };

// Copies each pass of a film to another of the same size, which has it too.
void copy_passes(const FilmLayout *from, const float *from_sums, const FilmLayout *to, float *to_sums);

// Adds their channels to the picture. Fails if two have one name.
bool name_passes(const Scene *scene, const Settings *settings, const FilmLayout *film, Picture *picture, Error *error);

// Writes one pixel's channels, which may overlap its sums. `response` is the sensor's. Returns their end.
float *develop_passes(const FilmLayout *film, const Transform *response, const float *sums, double weight,
                      float *channels);

#endif
