// trace_queue, as the profile has it. A work-item finds the hits of the entries that GROUP_FOR gives it.
#ifndef KERNELS_TRACE_WALK_H
#define KERNELS_TRACE_WALK_H

#include "trace/leaves.h"

#include "trace/leaves.h" // here, because a header is flattened only into the first walk that names it

#ifdef PROFILE_CPU
#include "trace/walk_cpu.h"
#else
#include "trace/walk_gpu.h"
#endif

#endif
