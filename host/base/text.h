// What the readers of text files share: encodings, lines and numbers.
#ifndef TESSERA_BASE_TEXT_H
#define TESSERA_BASE_TEXT_H

#include "base/file.h"

// Where the text starts, after any byte order mark. Refuses UTF-16 and UTF-32, and then gives NULL.
const char *start_of_text(Bytes file, const char *name, Error *error);

// The length of the UTF-8 character at the start of a string, or 0 if there is none.
size_t character_length(const char *text);
bool is_utf8(const char *text, size_t length);

// For a message about a word that makes no sense: what is odd about its characters, in brackets after a space, or "".
const char *explain_characters(const char *text, size_t length);
// The same for one that should be a number.
const char *explain_number(const char *text, size_t length);

// In a Turkish locale tolower does not make I an i.
static inline int lower_case(char c) { return c >= 'A' && c <= 'Z' ? c | 32 : c; }

// No-break spaces and byte order marks come with text that is pasted or joined. Gives the length of one, or 0.
static inline size_t wide_blank_length(const char *c)
{
    return c[0] == '\xc2' && c[1] == '\xa0' ? 2 : c[0] == '\xef' && c[1] == '\xbb' && c[2] == '\xbf' ? 3 : 0;
}

// A line ends with LF, CRLF or CR.
static inline bool ends_line(const char *c) { return (c[0] == '\n') | ((c[0] == '\r') & (c[1] != '\n')); }
size_t count_line_ends(const char *text, const char *end);

const char *read_long_number(const char *text, const char *limit, double *value);

// Reads the number that starts at `text` as parse_number does, but many times faster. Returns its end, which is `text`
// if there is none. `limit` is the string's zero byte.
static inline const char *read_number(const char *text, const char *limit, double *value)
{
    // Up to 15 digits and a power of ten are both exact, so their quotient is rounded correctly.
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    static const double signs[] = {1, -1};
    const char *first = text + (*text == '-'), *c = first;
    uint64_t digits = 0;
    for (; (unsigned)(*c - '0') < 10; ++c)
        digits = 10 * digits + (unsigned)(*c - '0');
    size_t whole = (size_t)(c - first), decimals = 0;
    if (*c == '.')
        for (++c; (unsigned)(*c - '0') < 10 && decimals < 16; ++c, ++decimals)
            digits = 10 * digits + (unsigned)(*c - '0');
    if (whole + decimals - 1 >= 15 || (*c | 32) == 'e' || (*c | 32) == 'x')
        return read_long_number(text, limit, value);
    *value = signs[*text == '-'] * (double)(int64_t)digits / powers[decimals];
    return c;
}

#endif
