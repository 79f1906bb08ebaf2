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

#endif
