// Where a ray meets curves and points.
#ifndef KERNELS_TRACE_STRANDS_H
#define KERNELS_TRACE_STRANDS_H

#include "trace/query.h"

INLINE bool offer_strands(Heap heap, Query *query, uint link, bool is_shadow) { return false; }

#endif
