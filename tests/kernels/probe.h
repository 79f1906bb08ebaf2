// Comes before each probe's own source.
#ifndef TESSERA_TESTS_KERNELS_PROBE_H
#define TESSERA_TESTS_KERNELS_PROBE_H

#include "base/heap.h"
#include "base/segment.h"

#define PROBE(name, Input, Output) \
    STAGE name(global const Input *input, global Output output[], uint count, HEAP_PARAMETERS)
#define PROBE_FOR(index) for (size_t index = get_global_id(0); (index) < count; (index) += get_global_size(0))

#endif
