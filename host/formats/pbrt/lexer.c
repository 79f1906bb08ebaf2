#include "formats/pbrt/lexer.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

static void skip_blanks(Lexer *lexer)
{
    for (const char *c = lexer->cursor;; ++c) {
        if (*c == ' ')
            continue;
        if (*c == '#')
            c += strcspn(c, "\r\n");
        if (*c && (unsigned char)*c < ' ') {
            lexer->place.line += ends_line(c);
        } else if (wide_blank_length(c)) {
            c += wide_blank_length(c) - 1;
        } else {
            lexer->cursor = c;
            return;
        }
    }
}

static inline bool ends_word(const char *c)
{
    return (unsigned char)*c <= '#' ? *c != '!' : *c == '[' || *c == ']' || (*c & 0x80 && wide_blank_length(c));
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
    return (Token){TOKEN_STRING, start, (size_t)(c - start), lexer->place, NAN};
}

static Token scan(Lexer *lexer)
{
    skip_blanks(lexer);
    const char *start = lexer->cursor;
    if (*start == '\0') {
        if (start != lexer->end)
            set_error_at(lexer->error, lexer->place, "this is not a pbrt scene: it holds binary data");
        return (Token){TOKEN_END, start, 0, lexer->place, NAN};
    }
    if (*start == '"')
        return scan_string(lexer);
    TokenKind kind = *start == '[' ? TOKEN_OPEN : *start == ']' ? TOKEN_CLOSE : TOKEN_WORD;
    double number = NAN;
    const char *after = *start >= '+' && *start <= '9' ? read_number(start, lexer->end, &number) : start;
    const char *c = after > start ? after : start + 1;
    while (kind == TOKEN_WORD && !ends_word(c))
        ++c;
    lexer->cursor = c;
    return (Token){kind, start, (size_t)(c - start), lexer->place, c == after ? number : NAN};
}

void start_lexer(Lexer *lexer, const char *name, Bytes text, Error *error)
{
    const char *start = start_of_text(text, name, error), *end = text.bytes + text.size;
    *lexer = (Lexer){.cursor = start ? start : end, .end = end, .place = {name, 1}, .error = error};
    take_token(lexer);
}

void advance_lexer(Lexer *lexer)
{
    lexer->next = scan(lexer);
    if (lexer->error->status != STATUS_OK)
        lexer->next.kind = TOKEN_END;
}

double refuse_number(Token token, const char *what, Error *error)
{
    const char *end = token.text;
    double value = 0;
    if (token.kind == TOKEN_WORD)
        end = read_long_number(token.text, token.text + token.length, &value);
    char shown[64];
    if (token.kind != TOKEN_WORD || end != token.text + token.length)
        set_error_at(error, token.place, "expected a number for %s, but found %s%s", what, describe_token(token, shown),
                     explain_number(token.text, token.length));
    else
        set_error_at(error, token.place, "%s needs a finite number, not %s", what, describe_token(token, shown));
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
