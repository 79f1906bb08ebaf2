#include "support/mutation.h"

#include "base/memory.h"

#include <string.h>

enum { LONGEST_COPY = 512, NUMBER_TRIES = 16 };

typedef struct {
    size_t start, end;
} Range;

size_t next_below(uint64_t *state, size_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*state >> 33) % limit;
}

static bool is_in_word(char c)
{
    return (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '.' || c == '_';
}

static bool is_in_line(char c) { return c != '\n' && c != ';'; }

// A run of such characters, or one other character.
static Range pick(const char *text, size_t size, bool (*belongs)(char), uint64_t *state)
{
    Range range = {next_below(state, size), 0};
    range.end = range.start + 1;
    while (belongs(text[range.start]) && range.end < size && belongs(text[range.end]))
        ++range.end;
    while (belongs(text[range.start]) && range.start > 0 && belongs(text[range.start - 1]))
        --range.start;
    return range;
}

static size_t replace(char *text, size_t size, size_t capacity, Range range, const char *with, size_t length)
{
    char copy[LONGEST_COPY];
    size_t after = size - range.end;
    if (length > sizeof copy || range.start + length + after > capacity)
        return size;
    memcpy(copy, with, length);
    memmove(text + range.start + length, text + range.end, after);
    memcpy(text + range.start, copy, length);
    return range.start + length + after;
}

size_t mutate_words(char *text, size_t size, size_t capacity, uint64_t *state)
{
    static const char *const extremes[] = {"0",     "1",     "-1",     "2",          "3",          "0.5",       "255",
                                           "65536", "1e-45", "1e-30",  "1e-9",       "1e9",        "1e12",      "1e20",
                                           "3e38",  "-3e38", "1e-320", "2147483647", "2147483648", "4294967296"};
    if (!size)
        return 0;
    size_t kind = next_below(state, 8);
    Range word = pick(text, size, is_in_word, state), other = pick(text, size, is_in_word, state);
    if (kind < 4) {
        for (int k = 0; k < NUMBER_TRIES && (text[word.start] < '.' || text[word.start] > '9'); ++k)
            word = pick(text, size, is_in_word, state);
        const char *number = extremes[next_below(state, COUNT_OF(extremes))];
        return replace(text, size, capacity, word, number, strlen(number));
    }
    if (kind < 6)
        return replace(text, size, capacity, word, text + other.start, kind == 4 ? other.end - other.start : 0);
    Range line = pick(text, size, is_in_line, state), copied = pick(text, size, is_in_line, state);
    if (kind == 6)
        return replace(text, size, capacity, line, "", 0);
    return replace(text, size, capacity, (Range){line.start, line.start}, text + copied.start,
                   smaller(copied.end + 1, size) - copied.start);
}
