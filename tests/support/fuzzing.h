// What the fuzz targets share. Each works in a folder of its own, and no path in an input leads out of that.
#ifndef TESSERA_TESTS_SUPPORT_FUZZING_H
#define TESSERA_TESTS_SUPPORT_FUZZING_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

// Gives the path of a file with these bytes, which lasts until the next call. Beside it are the files of the
// folder that TESSERA_FUZZ_FILES names.
const char *save_input(const uint8_t *bytes, size_t size);

// For a target of text to hand LLVMFuzzerCustomMutator's work to: half of the changes are of whole words.
size_t mutate_text(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);

// Aborts unless `holds`.
void insist(bool holds, const char *what);

// A reader either succeeds, or blames its input and says why.
void insist_on_verdict(bool done, const Error *error);

#endif
