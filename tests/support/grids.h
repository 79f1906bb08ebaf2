// Reads a scene's grids back from its heap.
#ifndef TESSERA_TESTS_SUPPORT_GRIDS_H
#define TESSERA_TESTS_SUPPORT_GRIDS_H

#include "support/rig.h"

// Of the top level, at the first key and in render space. Each array is from malloc.
typedef struct {
    ARRAY(Float4) vertices;
    ARRAY(uint32_t) indices; // three a triangle
    size_t grid_count;
} GridMesh;

// Packs the rig's scene again, since an upload may have freed the host's heap. Triangles with no area are left out.
GridMesh read_grids(Rig *rig);

// The same for a scene's file, in world space.
GridMesh dice_file(const char *path);
void free_grid_mesh(GridMesh *mesh);

// The edges that no other triangle runs back along, bit for bit. A closed surface has none.
size_t count_open_edges(const GridMesh *mesh);
double enclosed_volume(const GridMesh *mesh);

#endif
