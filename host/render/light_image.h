// What the host must know of a light's image: how much light it holds, and where.
#ifndef TESSERA_RENDER_LIGHT_IMAGE_H
#define TESSERA_RENDER_LIGHT_IMAGE_H

#include "render/packer.h"

// The light that a colour of 1 gives through the image: a power, or for an environment map an illuminance.
// `light` says how the image is laid out; with NULL this is its mean luminance.
double image_light_amount(Packer *packer, uint32_t image, const SceneLight *light);

// Half the width and height of a projection, one unit away.
void projection_size(const Scene *scene, const SceneLight *light, double half_size[2]);

// Makes the distribution that an environment map is sampled by. Returns the light that it is meant to
// find, summed over the sphere.
double pack_map_distribution(Packer *packer, const SceneLight *light, FarLight *far);

#endif
