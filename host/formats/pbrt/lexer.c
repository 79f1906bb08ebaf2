#include "formats/pbrt/lexer.h"

#include "base/memory.h"
#include "base/system.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static bool ends_word(char c) { return (unsigned char)c <= ' ' || c == '"' || c == '[' || c == ']' || c == '#'; }

static void skip_blanks(Lexer *lexer)
{
    for (const char *c = lexer->cursor;; ++c) {
        if (*c == '#')
            c += strcspn(c, "\r\n");
        if (*c == '\n' || (*c == '\r' && c[1] != '\n')) {
            ++lexer->place.line;
        } else if (*c == '\0' || (unsigned char)*c > ' ') {
            lexer->cursor = c;
            return;
        }
    }
}

static Token scan_string(Lexer *lexer)
{
    const char *start = lexer->cursor + 1, *c = start;
    while (*c && *c != '"' && *c != '\n' && *c != '\r')
        c += c[0] == '\\' && (c[1] == '"' || c[1] == '\\') ? 2 : 1;
    if (*c != '"')
        set_error_at(lexer->error, lexer->place, "the string \"%.*s has no closing quote",
                     (int)smaller((size_t)(c - start), 40), start);
    lexer->cursor = c + (*c == '"');
    return (Token){TOKEN_STRING, start, (size_t)(c - start), lexer->place};
}

static Token scan(Lexer *lexer)
{
    skip_blanks(lexer);
    const char *start = lexer->cursor;
    if (*start == '\0') {
        if (start != lexer->end)
            set_error_at(lexer->error, lexer->place, "this is not a pbrt scene: it holds binary data");
        return (Token){TOKEN_END, start, 0, lexer->place};
    }
    if (*start == '"')
        return scan_string(lexer);
    TokenKind kind = *start == '[' ? TOKEN_OPEN : *start == ']' ? TOKEN_CLOSE : TOKEN_WORD;
    const char *c = start + 1;
    while (kind == TOKEN_WORD && !ends_word(*c))
        ++c;
    lexer->cursor = c;
    return (Token){kind, start, (size_t)(c - start), lexer->place};
}

void start_lexer(Lexer *lexer, const char *name, Bytes text, Error *error)
{
    *lexer = (Lexer){.cursor = text.bytes, .end = text.bytes + text.size, .place = {name, 1}, .error = error};
    if (strncmp(text.bytes, "\xff\xfe", 2) == 0 || strncmp(text.bytes, "\xfe\xff", 2) == 0)
        set_error_at(error, lexer->place, "this file is UTF-16; save it as UTF-8");
    lexer->cursor += strncmp(text.bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    take_token(lexer);
}

Token take_token(Lexer *lexer)
{
    Token token = lexer->next;
    lexer->next = scan(lexer);
    if (lexer->error->status != STATUS_OK)
        token.kind = lexer->next.kind = TOKEN_END;
    return token;
}

bool token_is(Token token, const char *word)
{
    return token.kind == TOKEN_WORD && strncmp(token.text, word, token.length) == 0 && word[token.length] == '\0';
}

double token_number(Token token, const char *what, Error *error)
{
    const char *end = NULL;
    double value = token.kind == TOKEN_WORD ? parse_number(token.text, &end) : 0;
    char shown[64];
    if (token.kind != TOKEN_WORD || end != token.text + token.length)
        set_error_at(error, token.place, "expected a number for %s, but found %s", what, describe_token(token, shown));
    else if (!(fabs(value) <= FLT_MAX))
        set_error_at(error, token.place, "%s needs a finite number, not %s", what, describe_token(token, shown));
    else
        return value;
    return 0;
}

const char *describe_token(Token token, char buffer[64])
{
    if (token.kind == TOKEN_END)
        return "the end of the file";
    const char *mark = token.kind == TOKEN_STRING ? "\"" : "`";
    snprintf(buffer, 64, "%s%.*s%s%s", mark, (int)smaller(token.length, 50), token.text, token.length > 50 ? "..." : "",
             mark);
    return buffer;
}
