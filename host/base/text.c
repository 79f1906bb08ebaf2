#include "base/text.h"

#include "base/decimal.h"
#include "base/system.h"

#include <string.h>
#include <utf8proc.h>

const char *start_of_text(Bytes file, const char *name, Error *error)
{
    const char *c = file.bytes;
    bool is_utf32 = file.size >= 4 && (memcmp(c, "\xff\xfe\0\0", 4) == 0 || memcmp(c, "\0\0\xfe\xff", 4) == 0);
    bool is_marked = strncmp(c, "\xff\xfe", 2) == 0 || strncmp(c, "\xfe\xff", 2) == 0;
    bool is_unmarked = file.size >= 4 && !c[0] != !c[1] && !c[0] == !c[2] && !c[1] == !c[3];
    if (!is_utf32 && !is_marked && !is_unmarked)
        return c + (strncmp(c, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    set_error_at(error, (Place){name, 1}, "this file is UTF-%d; save it as UTF-8", is_utf32 ? 32 : 16);
    return NULL;
}

size_t character_length(const char *text)
{
    utf8proc_int32_t code = 0;
    utf8proc_ssize_t length =
        utf8proc_iterate((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)strnlen(text, 4), &code);
    return length > 0 ? (size_t)length : 0;
}

bool is_utf8(const char *text, size_t length)
{
    for (size_t at = 0, step = 0; at < length; at += step)
        if (!(step = character_length(text + at)))
            return false;
    return true;
}

const char *explain_characters(const char *text, size_t length)
{
    static const char quote[] = " (it has a typographic quote, where a plain \" is needed)",
                      dash[] = " (it has a typographic dash, where a plain - is needed)";
    static const char *const causes[][2] = {{"\xe2\x80\x9c", quote},
                                            {"\xe2\x80\x9d", quote},
                                            {"\xe2\x80\x9e", quote},
                                            {"\xe2\x88\x92", dash},
                                            {"\xe2\x80\x93", dash}};
    for (size_t i = 0; i < sizeof causes / sizeof *causes; ++i)
        if (memmem(text, length, causes[i][0], strlen(causes[i][0])))
            return causes[i][1];
    return is_utf8(text, length) ? "" : " (that is not UTF-8: save the file that holds it as UTF-8)";
}

const char *explain_number(const char *text, size_t length)
{
    return memchr(text, ',', length) ? " (decimals follow a point, and spaces separate numbers: a comma does neither)"
                                     : explain_characters(text, length);
}

size_t count_line_ends(const char *text, const char *end)
{
    size_t count = 0;
    for (; text < end; ++text)
        count += ends_line(text);
    return count;
}

const char *read_long_number(const char *text, const char *limit, double *value)
{
    const char *end = convert_decimal(text, limit, value);
    // A plus sign, hexadecimal digits, and what is out of range.
    if ((end == text && (unsigned char)*text > ' ') || (*end | 32) == 'x')
        *value = parse_number(text, &end);
    return end;
}
