// NanoVDB files of ABI 32, plain or with ZIP compression.
#ifndef TESSERA_FORMATS_NANOVDB_H
#define TESSERA_FORMATS_NANOVDB_H

#include "formats/vdb_sink.h"

VdbReader read_nanovdb;

#endif
