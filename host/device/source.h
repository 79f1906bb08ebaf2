// The kernels' source files, which the build embeds in the library.
#ifndef TESSERA_DEVICE_SOURCE_H
#define TESSERA_DEVICE_SOURCE_H

#include "base/memory.h"

typedef struct {
    const char *name; // below kernels/
    const char *text;
} KernelFile;

extern const KernelFile KERNEL_FILES[];
extern const size_t KERNEL_FILE_COUNT;

// NULL if there is none of that name.
const KernelFile *find_kernel_file(const char *name, size_t length);

// Replaces each `#include "name"` line in `text` with that file, the first time only: so a header may not
// be included under a condition in one place and needed in another. Release the result with free.
char *flatten_source(const char *text, Error *error);

#endif
