// Joins the parts of a model into one mesh, and makes subdivision cages of that.
#ifndef TESSERA_FORMATS_MODEL_JOIN_H
#define TESSERA_FORMATS_MODEL_JOIN_H

#include "formats/model/model.h"
#include "scene/curved.h"

// Baked parts, which stand for one list of polygons. It owns their meshes.
typedef ARRAY(ModelPart) BakedParts;

void free_baked_parts(BakedParts *pieces);

// Of triangles. Only positions, normals and uvs are kept.
bool join_pieces(const BakedParts *pieces, Mesh *mesh, Error *error);

typedef struct {
    uint32_t piece, vertex;
} CageSource;

// The pieces' polygons, with one vertex at each position. Each array is from malloc.
typedef struct {
    const BakedParts *pieces;
    uint32_t later_keys;
    ARRAY(int32_t) sizes;
    ARRAY(int32_t) indices;
    ARRAY(CageSource) sources; // of each vertex
} Weld;

// Free it whether or not this succeeds.
bool weld_pieces(const BakedParts *pieces, Weld *weld, Error *error);
void free_weld(Weld *weld);

// Of the pieces from `first` to before `end`, with the faces that touch them as guides. Free both in any case.
bool make_cage(const Weld *weld, size_t first, size_t end, Mesh *mesh, Cage *cage, Error *error);

#endif
