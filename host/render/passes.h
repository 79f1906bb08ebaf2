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

const char *pass_name(uint32_t kind);

// Sets the film's passes, and the sizes of its slots and pixels.
void lay_out_passes(const Scene *scene, const Settings *settings, FilmLayout *film);

// The bits of the passes that describe the one point seen through a pixel's centre.
enum { CENTRE_PASSES = 1 << PASS_DEPTH | 1 << PASS_POSITION | 1 << PASS_MOTION };

// Copies each pass of a film to another of the same size, which has it too.
void copy_passes(const FilmLayout *from, const float *from_sums, const FilmLayout *to, float *to_sums);

// A table has pairs of an id and its weight. The first adds one of `places` pairs to one of MATTE_PLACES, as the
// kernels count ids. The second writes MATTE_RANKS pairs, which may overlap the table, and returns their end.
enum { MATTE_RANKS = 6 };
void add_matte(const float *from, size_t places, float scale, float *table);
float *develop_matte(const float *table, double weight, float *channels);

// Adds a rasterizer's sums to those that other buckets gave the same pixels.
void add_sums(const FilmLayout *film, const float *from, float *to, size_t pixels);

// Adds their channels to the picture. Fails if two have one name.
bool name_passes(const Scene *scene, const Settings *settings, const FilmLayout *film, Picture *picture, Error *error);

// Writes one pixel's channels, which may overlap its sums. `response` is the sensor's. Returns their end.
float *develop_passes(const FilmLayout *film, const Transform *response, const float *sums, double weight,
                      float *channels);

#endif
