// Passes warnings to the caller, each kind once.
#ifndef TESSERA_BASE_WARNINGS_H
#define TESSERA_BASE_WARNINGS_H

#include "base/error.h"
#include "base/table.h"

typedef struct {
    void (*handler)(void *user, const char *message);
    void *user;
    bool is_strict; // a warning is an error
    Table seen;
} Warnings;

// Drops a warning whose text, apart from its place, was already given. Returns false if it is an error.
bool warn(Warnings *warnings, Error *error, Place place, const char *format, ...) PRINTF_LIKE(4);

#endif
