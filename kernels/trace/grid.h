// Where a ray meets a grid of micropolygons.
#ifndef KERNELS_TRACE_GRID_H
#define KERNELS_TRACE_GRID_H

#include "trace/query.h"

INLINE bool offer_grid(Heap heap, Query *query, uint link, bool is_shadow) { return false; }

#endif
