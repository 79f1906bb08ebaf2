#include "formats/ply_cursor.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>

bool refuse_row(Cursor *cursor, const char *format, ...)
{
    char cause[MESSAGE_SIZE / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (cursor->is_text && !cursor->has_failed)
        set_error_at(cursor->error, (Place){cursor->path, 1 + (int)count_line_ends(cursor->file_start, cursor->at)},
                     "%s", cause);
    set_error(cursor->error, STATUS_BAD_INPUT, "%s: %s", cursor->path, cause);
    cursor->has_failed = true;
    cursor->at = cursor->end;
    return false;
}

bool refuse_end(Cursor *cursor)
{
    return refuse_row(cursor, "it is cut off, or too short for its header's counts: it ends at %s %zu of %zu",
                      cursor->element->name, cursor->row, cursor->element->count);
}

static const char *next_word(const char *c)
{
    while (*c && (unsigned char)*c <= ' ')
        ++c;
    return c;
}

static const char *end_of_word(const char *c)
{
    while ((unsigned char)*c > ' ')
        ++c;
    return c;
}

double read_word(Cursor *cursor)
{
    double value = 0;
    const char *word = cursor->at = next_word(cursor->at), *after = read_number(word, cursor->end, &value);
    const char *end = end_of_word(after);
    if (!*word)
        return refuse_end(cursor);
    if (after != end && *after != '#')
        return refuse_row(cursor, "expected a number, but found `%.*s`%s", (int)smaller((size_t)(end - word), 40), word,
                          explain_number(word, (size_t)(end - word)));
    cursor->at = end;
    return after == end ? value : NAN; // Windows writes 1.#QNAN and 1.#INF
}

void skip_words(Cursor *cursor, size_t count)
{
    for (; count && *(cursor->at = next_word(cursor->at)); --count)
        cursor->at = end_of_word(cursor->at);
    if (count)
        refuse_end(cursor);
}
