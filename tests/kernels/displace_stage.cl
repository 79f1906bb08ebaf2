// The stage around a displacement shader's code, for the linter: the compiler writes the rest.
#define CONTEXT 4
#define LOBE_COUNT 0
#include "vex/runtime.h"

INLINE uint run_main(Call *call, uint resume) { return resume ? fail(call, FAULT_LOOP, 0) : finish(call); }

#include "vex/displace_stage.h"
