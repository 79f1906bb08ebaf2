// What the files that pack media share.
#ifndef TESSERA_RENDER_PACK_MEDIA_H
#define TESSERA_RENDER_PACK_MEDIA_H

#include "render/packer.h"
#include "scene/warp.h"

// pack_voxels.c
// The largest magnitude that a lookup can give in a box of the grid's indices.
float largest_in_box(const Packer *packer, Address address, Bounds box);

// majorants.c. Sets the record's cells. `grids` is by number, and has all of the medium's.
void pack_majorants(Packer *packer, const SceneMedium *medium, const PackedGrid *grids, Medium *record);

// displace_media.c. Free the result whether or not this succeeds.
bool displace_medium(Packer *packer, const SceneMedium *medium, Warp *warp);

#endif
