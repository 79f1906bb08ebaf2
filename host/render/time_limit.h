// Cuts a render into batches of samples, so that the last ends close to a time limit.
#ifndef TESSERA_RENDER_TIME_LIMIT_H
#define TESSERA_RENDER_TIME_LIMIT_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t end; // the count of samples after it
    bool is_last;
} Batch;

// Whether a filter with this period needs no sample to close a render of so many.
bool is_balanced(uint32_t samples, uint32_t period);

// What follows `taken` samples, of which the latest took `sample_seconds` each; it may be empty. `period` is the
// filter's: within one, a render can end only with a batch that is known to be the last.
Batch plan_batch(uint32_t taken, double seconds_left, double sample_seconds, uint32_t period);

#endif
