// A query's visit to a leaf that is not one of still triangles.
#ifndef KERNELS_TRACE_LEAVES_H
#define KERNELS_TRACE_LEAVES_H

#include "trace/grid.h"
#include "trace/strands.h"

// Returns whether the query's hit changed.
INLINE bool offer_leaf(Heap heap, Query *query, uint link, bool is_shadow)
{
    uint kind = BVH_RECORD(heap, AnalyticShape, link)->kind;
#if defined(FEATURE_GRIDS) && defined(PROFILE_GPU) // a CPU takes a grid in steps of its walk
    if (kind == SHAPE_GRID)
        return offer_grid(heap, query, link, is_shadow);
#endif
#ifdef FEATURE_STRANDS
    if (kind == SHAPE_STRANDS)
        return offer_strands(heap, query, link, is_shadow);
#endif
    (void)kind, (void)is_shadow;
    return offer_analytic(heap, query, link);
}

#endif
