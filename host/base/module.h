// Shared libraries that are loaded at run time.
#ifndef TESSERA_BASE_MODULE_H
#define TESSERA_BASE_MODULE_H

#include "base/error.h"

// A name without a slash is sought where the system keeps libraries. A module stays loaded until the process ends,
// because threads that it started may outlive its use. Returns NULL on failure.
void *load_module(const char *path, Error *error);

// `pointer` is the address of a pointer to a function.
bool find_function(void *module, const char *name, void *pointer);

// The path of a file in the running program's folder, or NULL. Release it with free.
char *path_beside_program(const char *name);

// NULL if it is unset or empty.
const char *environment_variable(const char *name);

#endif
