// Cuts curves into straight pieces, and sorts pieces and points into the groups that share a leaf.
#ifndef TESSERA_GEOMETRY_PIECES_H
#define TESSERA_GEOMETRY_PIECES_H

#include "scene/strands.h"

typedef struct {
    float ends[2][3];
    StrandPiece details;
} Piece;

// From a ribbon's middle to its edge at v = 1, at each end of a piece.
typedef struct {
    float sides[2][3];
} RibbonSides;

typedef struct {
    float centre[3];
    uint32_t piece;
} PieceKey;

// Each array is from malloc.
typedef struct {
    size_t count;
    Piece *pieces;
    RibbonSides *ribbons; // NULL for other forms
    PieceKey *order;      // each LEAF_PIECES in a row lie close together
} Pieces;

// Free the pieces whether or not this succeeds. The result is the same for any number of threads.
bool cut_strands(const Strands *strands, const Transform *transform, Pieces *pieces, Error *error);
void free_pieces(Pieces *pieces);

// piece_groups.c. Fills `order`.
bool group_pieces(Pieces *pieces, Error *error);

#endif
