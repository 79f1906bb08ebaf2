// The clock, large blocks of memory, threads and the user's folders.
#ifndef TESSERA_BASE_SYSTEM_H
#define TESSERA_BASE_SYSTEM_H

#include "base/error.h"

#include <stddef.h>

// Seconds from some fixed moment.
double clock_seconds(void);

size_t peak_memory_bytes(void);

// Zeroed memory that takes room only once it is touched, in huge pages where the system has them.
// Random reads in a large BVH are much faster from those.
typedef struct {
    unsigned char *bytes;
    size_t size;
} Pages;

// Keeps the contents, though not their address.
bool grow_pages(Pages *pages, size_t size, Error *error);
void free_pages(Pages *pages);

// Runs `work` on `count` other threads, each with its index, and calls `tick` about ten times a second until they end.
bool run_with_ticks(void (*work)(void *, size_t), size_t count, void (*tick)(void *), void *context, Error *error);

// The variable's value, else `name` in the XDG cache folder, else NULL. Release it with free.
char *cache_folder(const char *variable, const char *name);

// One that no other user can change, or NULL. It outlives the process. Release it with free.
char *private_temporary_folder(void);

// Sets an environment variable, unless the user has.
void suggest_to_drivers(const char *name, const char *value);

// strtod, with a point for decimals whatever the locale.
double parse_number(const char *text, const char **end);

#endif
