#include "base/module.h"

#include "base/file.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

void *load_module(const char *path, Error *error)
{
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!module)
        set_error(error, STATUS_BAD_INPUT, "%s", dlerror());
    return module;
}

bool find_function(void *module, const char *name, void *pointer)
{
    void *address = dlsym(module, name);
    memcpy(pointer, &address, sizeof address);
    return address;
}

char *path_beside_program(const char *name)
{
    Error ignored = {0};
    char *program = realpath("/proc/self/exe", NULL), *path = program ? path_beside(program, name, &ignored) : NULL;
    free(program);
    return path;
}

const char *environment_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}
