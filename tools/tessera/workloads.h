// The benchmark's scenes. They are frozen: any change to one, or to how it is scored, makes a new version.
#ifndef TESSERA_TOOLS_TESSERA_WORKLOADS_H
#define TESSERA_TOOLS_TESSERA_WORKLOADS_H

#include <stdio.h>

enum { WORKLOAD_VERSION = 1, WORKLOAD_COUNT = 6, BLOCK_COLUMNS = 4, BLOCK_ROWS = 3 };
enum { BLOCK_MEANS = BLOCK_COLUMNS * BLOCK_ROWS * 3 };

// What is counted, in millions a second. The first two take as many samples as fill the time.
typedef enum { COUNTS_RAYS, COUNTS_PATHS, COUNTS_MICROPOLYGONS, COUNTS_SAMPLES } Counted;

typedef struct {
    const char *name;
    void (*write)(FILE *scene);
    Counted counted;
    double par;                // the rate that scores 1000
    double means[BLOCK_MEANS]; // R, G and B of each block of the converged picture, from the top left
} Workload;

extern const Workload WORKLOADS[WORKLOAD_COUNT];

#endif
