// Changes text word by word, which gets much further into a parser than changes of bytes do.
#ifndef TESSERA_TESTS_SUPPORT_MUTATION_H
#define TESSERA_TESTS_SUPPORT_MUTATION_H

#include <stddef.h>
#include <stdint.h>

// Repeatable, and below `limit`, which is not 0.
size_t next_below(uint64_t *state, size_t limit);

// Makes a number extreme, or drops, replaces or repeats words or a line. Returns the new size, at most `capacity`.
size_t mutate_words(char *text, size_t size, size_t capacity, uint64_t *state);

#endif
