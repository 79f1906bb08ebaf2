// The leaves of curves and points. A curve is traced as short straight pieces; a point is a piece of no length.
#ifndef KERNELS_SHARED_STRANDS_H
#define KERNELS_SHARED_STRANDS_H

#include "shared/geometry.h"

enum { STRAND_FLAT, STRAND_CYLINDER, STRAND_RIBBON, STRAND_SPHERE, STRAND_FACING_DISK, STRAND_DISK };

enum { LEAF_PIECES = 8, DIRECTION_UNIT = 32767 };

// What only a ray that comes close needs to read.
typedef struct {
    float radii[2];
    float u[2];
    // In DIRECTION_UNITs: the curve's tangent at each end, or first a disk's normal. A polyline has the direction of
    // the piece before, then its own.
    short directions[2][3];
    u32 strand;
} StrandPiece;

// All that comes before `pieces` fills the 256 bytes that the CPU's walk prefetches.
typedef struct {
    u32 kind;
    Address surface;
    u32 face; // the leaf's position in its shape, which breaks ties
    u32 see_through;
    u8 form;    // STRAND_
    u8 present; // a bit a piece
    u16 is_polyline;
    Address first_vertices; // of each strand of the shape, then their total
    Address patches;        // of a ribbon: a Patch a piece
    // Set if a piece's u counts spans, each of which shows 0 to 1. A curve has (vertices - overlap) / step spans.
    u16 span_step, span_overlap;
    float reaches[LEAF_PIECES];    // the larger radius, rounded up
    float ends[2][3][LEAF_PIECES]; // end, axis, piece
    StrandPiece pieces[LEAF_PIECES];
} StrandLeaf;

#endif
