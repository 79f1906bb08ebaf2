// What all passes of the compiler share: memory that is freed at once, names, tokens, and the way out on a
// mistake. A mistake ends the whole compilation by a long jump, so no pass checks for failure.
#ifndef TESSERA_SHADING_COMPILER_H
#define TESSERA_SHADING_COMPILER_H

#include "base/table.h"
#include "shading/shader.h"

#include <setjmp.h>

#define LIST(Type) \
    struct { \
        Type *items; \
        uint32_t count, capacity; \
    }
#define FOR_EACH(Type, item, list) for (__typeof__(Type) *(item) = (list).items; (item) != list_end(list); ++(item))
#define list_end(list) ((list).count ? (list).items + (list).count : (list).items)

typedef struct {
    const char *path, *text;
    bool is_library; // its private names, which start with two underscores, are hidden from other files
} SourceFile;

// One for each spelling, with what it means at this point of the text.
typedef struct Name {
    const char *text;
    struct Macro *macro;
    struct Variable *variable;
    struct Type *type;
    LIST(struct Function *) functions;
} Name;

typedef enum { LEX_END, LEX_WORD, LEX_INT, LEX_FLOAT, LEX_STRING, LEX_SYMBOL, LEX_BAD } LexKind;

typedef struct {
    LexKind kind;
    Name *name; // its spelling; a string's contents; what is wrong with a bad one
    double number;
    const SourceFile *file;
    const char *start;
    int line;
    bool starts_line, follows_space;
    bool is_spent; // a macro's name within its own expansion
} Lexeme;

typedef LIST(Lexeme) Lexemes;

typedef struct {
    Pool *memory;
    char *free_bytes;
    size_t free_size;
    Table name_positions;
    LIST(Name *) names;
    Error *error;
    jmp_buf way_out;
} Compiler;

// Runs `work`, and returns whether it came to its end. What it allocates belongs to `memory`.
bool run_compiler(void (*work)(Compiler *, void *), void *context, Pool *memory, Error *error);

// Leaves the compilation, whose error is already set.
_Noreturn void give_up(Compiler *compiler);

// Shows the lexeme's line with a caret under it.
_Noreturn void refuse(Compiler *compiler, const Lexeme *at, const char *format, ...) PRINTF_LIKE(3);

void *take_memory(Compiler *compiler, size_t count, size_t size); // zeroed
#define NEW(compiler, Type, count) ((Type *)take_memory(compiler, count, sizeof(Type)))

// `items` is the address of a list's pointer.
void make_room(Compiler *compiler, void *items, uint32_t count, uint32_t *capacity, size_t size);
#define PUSH(compiler, list, ...) \
    do { \
        __typeof__(*(list).items) pushed = __VA_ARGS__; \
        make_room(compiler, &(list).items, (list).count, &(list).capacity, sizeof(__typeof__(pushed))); \
        (list).items[(list).count++] = pushed; \
    } while (0)

const char *compose_text(Compiler *compiler, const char *format, ...) PRINTF_LIKE(2);

Name *intern(Compiler *compiler, const char *text, size_t length);
Name *name_of(Compiler *compiler, const char *text);

static inline Place place_of(const Lexeme *lexeme) { return (Place){lexeme->file->path, lexeme->line}; }

// Whether it is this word or symbol.
bool lexeme_is(const Lexeme *lexeme, const char *text);

// lexer.c. The list ends with a LEX_END.
Lexemes scan_file(Compiler *compiler, const SourceFile *file);

// How tightly a binary operator binds, from 1 for `||`; 0 for anything else.
int binding_strength(const Lexeme *lexeme);

// preprocessor.c. `preface` comes before the file, and may define macros.
Lexemes preprocess(Compiler *compiler, const char *preface, const SourceFile *file);
const SourceFile *read_source(Compiler *compiler, const char *path, Error *cause);
const SourceFile *library_source(Compiler *compiler, const char *name);

// condition.c. The value of an #if, whose macros are expanded.
bool condition_holds(Compiler *compiler, const Lexeme *lexemes);

#endif
