// Tabulates a pixel filter so that kernels can draw positions from it.
#ifndef TESSERA_RENDER_FILTER_TABLE_H
#define TESSERA_RENDER_FILTER_TABLE_H

#include "scene/filter.h"
#include "shared/frame.h"

// A table of zeros puts every sample at its pixel's centre.
void tabulate_filter(const Filter *filter, FilterTable *table);

#endif
