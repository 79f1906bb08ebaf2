// Splits a surface's patches until each piece can be diced into one grid, after Fisher and others' DiagSplit.
// An edge's count of micropolygons depends on that edge alone, so the pieces on its two sides agree.
#ifndef TESSERA_GEOMETRY_SPLIT_H
#define TESSERA_GEOMETRY_SPLIT_H

#include "geometry/rate.h"
#include "geometry/survey.h"
#include "shared/grids.h"

// A line in a patch's parameters, cut into `steps` even parts, of which a piece has those from `first` to `last`.
typedef struct {
    int32_t ends[2][2];
    uint8_t steps; // 0 while the line is too long to be cut
    uint8_t first, last;
} Edge;

typedef struct {
    Edge edges[4]; // in the order of a patch's sides
    uint32_t patch;
    uint8_t size[2]; // in micropolygons
    uint8_t depth;
} SubPatch;

typedef ARRAY(SubPatch) SubPatches;

typedef struct {
    const PatchSet *set;
    const DicingView *view;
    Survey survey;
    KeyChoice keys;
    Transform to_part;
    double density; // micropolygons along a pixel
    bool ignores_turns;
} Splitting;

// Splits until nothing is open, and adds to `pieces` in an order that does not depend on the number of threads. Uses
// those of the OpenMP region that it is called in. Each split takes one from `allowance`, which threads share. When
// that runs out, this stops with pieces still open, and can be called again.
bool split_patches(const Splitting *splitting, int64_t *allowance, SubPatches *pieces, SubPatches *open, Error *error);

// About how many pieces there will be, for a 256th of the work. Infinite if `allowance` runs out.
double estimate_pieces(const Splitting *splitting, int64_t *allowance, Error *error);

// The vertices of the piece's grid, row by row. Where an edge has fewer steps than the grid, neighbours on it coincide.
void grid_sites(const SubPatch *piece, Site *sites);

#endif
