// Splits pbrt text into words, quoted strings and brackets.
#ifndef TESSERA_FORMATS_PBRT_LEXER_H
#define TESSERA_FORMATS_PBRT_LEXER_H

#include "base/file.h"

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_STRING, TOKEN_OPEN, TOKEN_CLOSE } TokenKind;

// A string's text is what lies between its quotes.
typedef struct {
    TokenKind kind;
    const char *text;
    size_t length;
    Place place;
} Token;

typedef struct {
    Token next;
    const char *cursor, *end;
    Place place;
    Error *error;
} Lexer;

// `name` and `text` must outlive the lexer. After an error every token is TOKEN_END.
void start_lexer(Lexer *lexer, const char *name, Bytes text, Error *error);

Token take_token(Lexer *lexer);
bool token_is(Token token, const char *word);

// Fails unless the token is a number that fits a float. `what` says what it is for.
double token_number(Token token, const char *what, Error *error);

// For messages: the token as it was typed, cut short if it is long.
const char *describe_token(Token token, char buffer[64]);

#endif
