// Defines and expands macros, by C's rules.
#ifndef TESSERA_SHADING_MACROS_H
#define TESSERA_SHADING_MACROS_H

#include "shading/compiler.h"

// The lexemes from `first` to just before `end`.
typedef struct {
    const Lexeme *first, *end;
} Span;

typedef struct {
    Compiler *compiler;
    size_t work; // lexemes that were read or written
    int depth;
} Expander;

// `line` is what follows #define.
void define_macro(Compiler *compiler, Span line);

void expand_macros(Expander *expander, Span input, Lexemes *output);

// Refuses a text that grows without end.
void count_work(Expander *expander, const Lexeme *at, size_t lexemes);

#endif
