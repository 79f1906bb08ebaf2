// The stage around a shader's code, for the linter: the compiler writes the rest.
#define CONTEXT 0
#define LOBE_COUNT 2
#include "vex/runtime.h"

INLINE uint run_main(Call *call, uint resume) { return resume ? finish(call) : suspend(call, 1, 0); }
INLINE uint run_opacity(Call *call, uint resume) { return resume ? fail(call, FAULT_LOOP, 0) : finish(call); }

#define HAS_OPACITY 1
#define MAKES_REQUESTS 1
#include "vex/stage.h"
