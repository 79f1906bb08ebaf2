// A device as JSON.
#ifndef TESSERA_TOOLS_TESSERA_DEVICES_H
#define TESSERA_TOOLS_TESSERA_DEVICES_H

#include "tessera.h"

#include <cJSON.h>

// NULL without memory.
cJSON *describe_device(const TesseraDevice *device, size_t index);

#endif
