// Cuts a shader's text into lexemes. What is malformed becomes a LEX_BAD, which only matters if it is parsed.
#include "shading/compiler.h"

#include "base/system.h"
#include "base/text.h"

#include <float.h>
#include <string.h>

typedef struct {
    Compiler *compiler;
    const char *cursor;
    Lexeme next;
} Scanner;

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_letter(char c) { return c == '_' || ((c | 32) >= 'a' && (c | 32) <= 'z'); }

static size_t line_end_length(const char *c) { return c[0] == '\r' && c[1] == '\n' ? 2 : *c == '\r' || *c == '\n'; }

// A backslash joins two lines, even if blanks that nobody sees follow it.
static size_t joint_length(const char *c)
{
    size_t blanks = *c == '\\' ? 1 + strspn(c + 1, " \t") : 0;
    return blanks && line_end_length(c + blanks) ? blanks + line_end_length(c + blanks) : 0;
}

static size_t blank_length(const char *c) { return *c && strchr(" \t\f\v\x1a", *c) ? 1 : wide_blank_length(c); }

static const char *skip_comment(Scanner *scanner, const char *c)
{
    const char *end = strstr(c + 2, "*/");
    scanner->next.start = c;
    if (!end)
        refuse(scanner->compiler, &scanner->next, "this comment is never closed");
    for (; c < end; c += larger(line_end_length(c), 1))
        scanner->next.line += line_end_length(c) > 0;
    return end + 2;
}

static void skip_blanks(Scanner *scanner)
{
    const char *c = scanner->cursor;
    for (const char *before = NULL; c != before;) {
        before = c;
        if (c[0] == '/' && c[1] == '/') {
            c += strcspn(c, "\r\n");
        } else if (c[0] == '/' && c[1] == '*') {
            c = skip_comment(scanner, c);
        } else if (line_end_length(c) || joint_length(c)) {
            scanner->next.starts_line |= *c != '\\';
            ++scanner->next.line;
            c += line_end_length(c) + joint_length(c);
        } else {
            c += blank_length(c);
        }
    }
    scanner->next.follows_space = c != scanner->cursor;
    scanner->next.start = scanner->cursor = c;
}

static void finish(Scanner *scanner, LexKind kind, size_t length)
{
    scanner->next.kind = kind;
    scanner->next.name = intern(scanner->compiler, scanner->cursor, length);
    scanner->cursor += length;
}

static void spoil(Scanner *scanner, const char *problem)
{
    scanner->next.kind = LEX_BAD;
    scanner->next.name = name_of(scanner->compiler, problem);
}

static void scan_number(Scanner *scanner)
{
    const char *start = scanner->cursor, *c = start;
    bool is_hex = c[0] == '0' && (c[1] | 32) == 'x';
    while (is_digit(*c) || is_letter(*c) || *c == '.' || (!is_hex && (*c == '+' || *c == '-') && (c[-1] | 32) == 'e'))
        ++c;
    finish(scanner, LEX_INT, (size_t)(c - start));
    Lexeme *number = &scanner->next;
    const char *text = number->name->text, *end = NULL;
    if (!is_hex && strpbrk(text, ".eE")) {
        number->kind = LEX_FLOAT;
        number->number = parse_number(text, &end);
        end += (*end | 32) == 'f';
    } else {
        char *rest = NULL;
        number->number = (double)strtoull(text, &rest, 0);
        end = rest;
    }
    if (*end)
        spoil(scanner, compose_text(scanner->compiler, "%.40s is not a number", text));
    else if (number->kind == LEX_INT && !is_hex && number->number > INT32_MAX)
        number->kind = LEX_FLOAT;
    if (!*end && number->number > (is_hex ? UINT32_MAX : FLT_MAX))
        spoil(scanner, compose_text(scanner->compiler, "%.40s is too large", text));
}

// Other backslashes stay, since they are part of paths from Windows.
static void scan_string(Scanner *scanner)
{
    char quote = *scanner->cursor++;
    const char *end = scanner->cursor;
    while (*end && *end != quote && !line_end_length(end))
        end += end[0] == '\\' && (end[1] == quote || end[1] == '\\') ? 2 : 1;
    char *text = NEW(scanner->compiler, char, (size_t)(end - scanner->cursor) + 1), *to = text;
    for (const char *from = scanner->cursor; from < end; ++from) {
        from += from[0] == '\\' && (from[1] == quote || from[1] == '\\');
        *to++ = *from;
    }
    scanner->next.kind = LEX_STRING;
    scanner->next.name = name_of(scanner->compiler, text);
    scanner->cursor = end + (*end == quote);
    if (*end != quote)
        spoil(scanner, "this string has no closing quote");
}

static void scan_symbol(Scanner *scanner)
{
    static const char *const long_ones[] = {"<<=", ">>=", "...", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&",
                                            "||",  "+=",  "-=",  "*=", "/=", "%=", "&=", "|=", "^=", "->", "##"};
    const char *c = scanner->cursor;
    size_t length = 1;
    for (size_t i = 0; i < COUNT_OF(long_ones) && length == 1; ++i)
        if (*c == long_ones[i][0] && strncmp(c, long_ones[i], strlen(long_ones[i])) == 0)
            length = strlen(long_ones[i]);
    while (((unsigned char)c[length] & 0xc0) == 0x80 && length < 4)
        ++length;
    finish(scanner, LEX_SYMBOL, length);
    if (strncmp(c, "\xe2\x80\x9c", 3) == 0 || strncmp(c, "\xe2\x80\x9d", 3) == 0)
        spoil(scanner, "this is a typographic quote; a string needs a plain \"");
    else if ((unsigned char)*c > '~' || (unsigned char)*c < ' ')
        spoil(scanner, "this character is not ASCII text, and may only stand in a string or a comment");
    else if (!strchr("+-*/%<>=!&|^~?:;,.()[]{}#", *c))
        spoil(scanner, compose_text(scanner->compiler, "`%c` means nothing in a shader", *c));
}

Lexemes scan_file(Compiler *compiler, const SourceFile *file)
{
    Scanner scanner = {compiler, file->text, {.file = file, .line = 1, .starts_line = true}};
    Lexemes lexemes = {0};
    do {
        skip_blanks(&scanner);
        const char *c = scanner.cursor;
        if (!*c) {
            finish(&scanner, LEX_END, 0);
            scanner.next.starts_line = true;
        } else if (is_letter(*c)) {
            while (is_letter(*c) || is_digit(*c))
                ++c;
            finish(&scanner, LEX_WORD, (size_t)(c - scanner.cursor));
        } else if (is_digit(*c) || (*c == '.' && is_digit(c[1]))) {
            scan_number(&scanner);
        } else if (*c == '"' || *c == '\'') {
            scan_string(&scanner);
        } else {
            scan_symbol(&scanner);
        }
        PUSH(compiler, lexemes, scanner.next);
        scanner.next.starts_line = false;
    } while (scanner.next.kind != LEX_END);
    return lexemes;
}

int binding_strength(const Lexeme *lexeme)
{
    static const char *const levels[][4] = {
        {"||"},       {"&&"},     {"|"},          {"^"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">="},
        {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}};
    if (lexeme->kind != LEX_SYMBOL || !strchr("|&^=!<>+-*/%", lexeme->name->text[0]))
        return 0;
    for (size_t level = 0; level < COUNT_OF(levels); ++level)
        for (size_t k = 0; k < 4 && levels[level][k]; ++k)
            if (lexeme_is(lexeme, levels[level][k]))
                return (int)level + 1;
    return 0;
}
