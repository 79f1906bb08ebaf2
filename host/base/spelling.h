// Finds the known name that a misspelt one most likely means.
#ifndef TESSERA_BASE_SPELLING_H
#define TESSERA_BASE_SPELLING_H

#include <stddef.h>

typedef struct {
    const char *wrong;
    const char *best; // NULL while no name is near enough
    size_t distance;
} Guess;

static inline Guess start_guess(const char *wrong) { return (Guess){wrong, NULL, 0}; }

// Of equally near names, the first one stays.
void consider_name(Guess *guess, const char *name);

// Three texts for "%s%s%s" at the end of a message.
#define HINT(guess) (guess).best ? " (did you mean " : "", (guess).best ? (guess).best : "", (guess).best ? "?)" : ""

#endif
