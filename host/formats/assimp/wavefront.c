#include "formats/assimp/wavefront.h"

#include "base/system.h"

#include <string.h>
#include <strings.h>

// Before a texture's options, it makes assimp take them for part of the name.
#define OPTIONS_MARK '|'

typedef struct {
    const char *at, *end;
} Line;

static bool is_blank(char c) { return c == ' ' || c == '\t'; }

// Gives an empty word at the line's end.
static Line take_word(Line *line)
{
    while (line->at < line->end && is_blank(*line->at))
        ++line->at;
    Line word = {line->at, line->at};
    while (word.end < line->end && !is_blank(*word.end))
        ++word.end;
    line->at = word.end;
    return word;
}

static size_t length_of(Line word) { return (size_t)(word.end - word.at); }

static bool starts_with(Line word, const char *start)
{
    return length_of(word) >= strlen(start) && strncasecmp(word.at, start, strlen(start)) == 0;
}

static bool word_is(Line word, const char *text) { return length_of(word) == strlen(text) && starts_with(word, text); }

static char *put(char *to, Line word) { return mempcpy(to, word.at, length_of(word)); }

// assimp does not count ".5" as a number, takes a comment for more of them, and makes a colour of one number red.
static char *put_numbers(char *to, Line line, bool is_colour)
{
    Line first = take_word(&(Line){line.at, line.end});
    size_t count = 0;
    for (Line word = take_word(&line); length_of(word) && *word.at != '#'; word = take_word(&line), ++count) {
        *to++ = ' ';
        if (*word.at == '.')
            *to++ = '0';
        to = put(to, word);
    }
    for (int k = 0; k < 2 && is_colour && count == 1; ++k) {
        *to++ = ' ';
        to = put(to, first);
    }
    return to;
}

// It writes at most three times as much as it reads.
static char *put_line(char *to, Line line)
{
    Line key = take_word(&line);
    while (line.end > line.at && is_blank(line.end[-1]))
        --line.end;
    to = put(to, key);
    bool is_colour = length_of(key) == 2 && (*key.at == 'K' || *key.at == 'k');
    if (is_colour || word_is(key, "v") || word_is(key, "f") || word_is(key, "vt") || word_is(key, "vn"))
        return put_numbers(to, line, is_colour);
    line.at = take_word(&(Line){line.at, line.end}).at;
    if (line.at == line.end)
        return to;
    *to++ = ' ';
    if (*line.at == '-' && (starts_with(key, "map_") || word_is(key, "bump") || word_is(key, "norm")))
        *to++ = OPTIONS_MARK;
    return put(to, line);
}

Bytes respell_wavefront(Bytes text, Error *error)
{
    char *bytes = ALLOCATE(char, 3 * text.size + 2, error), *to = bytes;
    for (char *at = text.bytes, *end = at + text.size; bytes && at < end;) {
        char *stop = at;
        for (; stop < end && *stop != '\n' && *stop != '\r' && *stop; ++stop)
            if (*stop == '\\' && stop + 1 < end && (stop[1] == '\n' || stop[1] == '\r') &&
                *at != '#') // the line goes on
                memset(stop, ' ', stop + 2 < end && stop[1] == '\r' && stop[2] == '\n' ? 3 : 2);
        to = put_line(to, (Line){at, stop});
        *to++ = '\n';
        at = stop + 1;
    }
    return (Bytes){bytes, (size_t)(to - bytes)};
}

// Up to `room` of them. A name that starts with a digit is none.
static void take_numbers(Line *line, double *numbers, int room)
{
    for (int k = 0; k < room; ++k) {
        Line rest = *line, word = take_word(&rest);
        const char *end = NULL;
        double number = parse_number(word.at, &end);
        if (end != word.end || rest.at == rest.end || !(fabs(number) <= MAX_MODEL_NUMBER))
            return;
        numbers[k] = number;
        *line = rest;
    }
}

const char *take_texture_options(const char *name, ModelTexture *texture, double *strength)
{
    if (*name != OPTIONS_MARK)
        return name;
    Line line = {name + 1, strchr(name, '\0')}, option;
    double scale[3] = {1, 1, 1}, shift[3] = {0}, unused[3];
    while ((option = take_word(&line)).at < line.end && *option.at == '-' && line.at < line.end) {
        if (word_is(option, "-s") || word_is(option, "-o"))
            take_numbers(&line, word_is(option, "-s") ? scale : shift, 3);
        else if (word_is(option, "-t") || word_is(option, "-mm"))
            take_numbers(&line, unused, 3);
        else if (word_is(option, "-bm"))
            take_numbers(&line, strength, 1);
        else if (word_is(take_word(&line), "on") && word_is(option, "-clamp")) // all others have one word
            texture->edges[0] = texture->edges[1] = EDGE_CLAMP;
    }
    texture->to_image = (Transform){{{scale[0], 0, 0, shift[0]}, {0, scale[1], 0, shift[1]}, {0, 0, 1, 0}}};
    return option.at;
}
