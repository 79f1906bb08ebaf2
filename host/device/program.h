// Builds OpenCL programs, through those that the device has kept and a cache of binaries on disk.
#ifndef TESSERA_DEVICE_PROGRAM_H
#define TESSERA_DEVICE_PROGRAM_H

#include "device/device.h"

enum { PROGRAM_MAX_KERNELS = 16 };

typedef struct {
    cl_program program;
    cl_kernel kernels[PROGRAM_MAX_KERNELS];
    uint32_t kernel_count;
    bool was_compiled; // and not taken from the cache
} Program;

// `source` may include the embedded kernel files.
bool build_program(Device *device, const char *source, const char *options, Program *program, Error *error);
void free_program(Program *program);

// NULL if the program has none of that name.
cl_kernel find_kernel(const Program *program, const char *name);

#endif
