// Splits pbrt text into words, quoted strings and brackets.
#ifndef TESSERA_FORMATS_PBRT_LEXER_H
#define TESSERA_FORMATS_PBRT_LEXER_H

#include "base/file.h"
#include "base/memory.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_STRING, TOKEN_OPEN, TOKEN_CLOSE } TokenKind;

// A string's text is what lies between its quotes.
typedef struct {
    TokenKind kind;
    const char *text;
    size_t length;
    Place place;
    double number; // NaN if it is none
} Token;

typedef struct {
    Token next;
    const char *cursor, *end;
    Place place;
    Error *error;
} Lexer;

// `name` and `text` must outlive the lexer. After an error every token is TOKEN_END.
void start_lexer(Lexer *lexer, const char *name, Bytes text, Error *error);

void advance_lexer(Lexer *lexer);

static inline Token take_token(Lexer *lexer)
{
    Token token = lexer->next;
    advance_lexer(lexer);
    token.kind = lexer->error->status == STATUS_OK ? token.kind : TOKEN_END;
    return token;
}

static inline bool token_is(Token token, const char *word)
{
    return token.kind == TOKEN_WORD && *token.text == *word && strncmp(token.text, word, token.length) == 0 &&
           word[token.length] == '\0';
}

// Returns 0.
double refuse_number(Token token, const char *what, Error *error);

// Fails unless the token is a number that fits a float. `what` says what it is for.
static inline double token_number(Token token, const char *what, Error *error)
{
    return fabs(token.number) <= FLT_MAX ? token.number : refuse_number(token, what, error);
}

typedef ARRAY(double) Numbers;

// number_lists.c. With an opening bracket next, reads the plain numbers after it, on all cores if they are many. The
// tokens then go on with the bracket and whatever follows those numbers.
void read_ahead_numbers(Lexer *lexer, Numbers *numbers);

// For messages: the token as it was typed, cut short if it is long.
const char *describe_token(Token token, char buffer[64]);

#endif
