// All that the code of a shader can call. It comes after CONTEXT and LOBE_COUNT are defined.
#ifndef KERNELS_VEX_RUNTIME_H
#define KERNELS_VEX_RUNTIME_H

#include "vex/images.h"
#include "vex/maths.h"
#include "vex/mixture.h"
#include "vex/noise.h"
#include "vex/parameters.h"
#include "vex/requests.h"

#endif
