// Sets the benchmark's results side by side.
#ifndef TESSERA_TOOLS_TESSERA_COMPARISON_H
#define TESSERA_TOOLS_TESSERA_COMPARISON_H

#include <stddef.h>

// Prints each one's ratios to the first, and writes a page of charts. Returns the exit status.
int compare_results(char *const *paths, size_t count, const char *page);

#endif
