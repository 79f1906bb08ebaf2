// Loads scenes through the public API, and keeps what it says.
#ifndef TESSERA_TESTS_SUPPORT_LOADING_H
#define TESSERA_TESTS_SUPPORT_LOADING_H

#include "base/file.h"
#include "support/pictures.h"

typedef struct {
    TesseraStatus status;
    const char *messages; // warnings and the error, a line each
    TesseraContents contents;
} Outcome;

Outcome load(const char *path);

// The messages must start with `start`, and hold `cause`.
void expect(const char *path, TesseraStatus status, const char *start, const char *cause);

// It lasts until the tests end, and a zero byte follows it.
Bytes contents_of(const char *path);

// Runs a shell command, which must succeed.
#define run(...) assert_int_equal(system(text(__VA_ARGS__)), 0)

#endif
