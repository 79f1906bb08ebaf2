// What the files that pack media share.
#ifndef TESSERA_RENDER_PACK_MEDIA_H
#define TESSERA_RENDER_PACK_MEDIA_H

#include "render/packer.h"

typedef struct {
    Address address; // of its VoxelGrid; 0 until it is packed
    Transform to_index;
} PackedGrid;

// pack_voxels.c
PackedGrid pack_voxels(const Voxels *grid, Heap *heap, Error *error);
// The largest magnitude that a lookup can give in a box of the grid's indices.
float largest_in_box(const Heap *heap, Address grid, Bounds box);

// majorants.c. Sets the record's cells. `grids` is by number, and has all of the medium's.
void pack_majorants(Packer *packer, const SceneMedium *medium, const PackedGrid *grids, Medium *record);

#endif
