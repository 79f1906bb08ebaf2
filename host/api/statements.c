// A scene that a program builds in memory. Its statements become lines of scene text, so it means what that would.
#include "api/internal.h"

#include "base/decimal.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    ARRAY(char) text;
    Error *error;
} Writer;

static void put(Writer *writer, const char *bytes, size_t size)
{
    if (writer->error->status != STATUS_OK || !RESERVE(writer->text, writer->text.count + size + 1, writer->error))
        return;
    memcpy(writer->text.items + writer->text.count, bytes, size);
    writer->text.items[writer->text.count += size] = '\0';
}

static void put_word(Writer *writer, const char *word) { put(writer, word, strlen(word)); }

// The lexer refuses a line's end within it.
static void put_quoted(Writer *writer, const char *text)
{
    put_word(writer, " \"");
    for (const char *c = text ? text : ""; *c; ++c) {
        put(writer, "\\", *c == '"' || *c == '\\');
        put(writer, c, 1);
    }
    put_word(writer, "\"");
}

static void put_number(Writer *writer, double number)
{
    char digits[1 + DECIMAL_SIZE] = " ";
    put(writer, digits, (size_t)(print_decimal(number, digits + 1) - digits));
}

static void put_parameter(Writer *writer, const TesseraParameter *parameter)
{
    put_quoted(writer, parameter->declaration);
    put_word(writer, " [");
    for (size_t i = 0; i < parameter->count; ++i)
        if (parameter->texts)
            put_quoted(writer, parameter->texts[i]);
        else if (parameter->floats || parameter->integers)
            put_number(writer, parameter->floats ? (double)parameter->floats[i] : parameter->integers[i]);
    put_word(writer, "]");
}

static void put_statement(Writer *writer, const TesseraStatement *statement, Place place)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz ";
    const char *keyword = statement->keyword;
    if (!keyword || !*keyword || keyword[strspn(keyword, plain)]) {
        set_error_at(writer->error, place, "a statement needs a keyword, of letters and spaces");
        return;
    }
    bool is_matrix = strcmp(keyword, "Transform") == 0 || strcmp(keyword, "ConcatTransform") == 0;
    put_word(writer, keyword);
    for (size_t k = 0; k < COUNT_OF(statement->names) && statement->names[k]; ++k)
        put_quoted(writer, statement->names[k]);
    put_word(writer, is_matrix ? " [" : "");
    for (size_t k = 0; k < statement->number_count; ++k)
        put_number(writer, statement->numbers[k]);
    put_word(writer, is_matrix ? "]" : "");
    for (size_t k = 0; k < statement->parameter_count; ++k)
        put_parameter(writer, statement->parameters + k);
    put_word(writer, "\n");
}

static TesseraStatus load_text(Writer *writer, const char *name, const TesseraOptions *options, TesseraScene **scene,
                               TesseraError *error)
{
    *scene = NULL;
    put_word(writer, "");
    if (writer->error->status == STATUS_OK)
        load_scene((SceneSource){name, {writer->text.items, writer->text.count}, NULL}, options, scene, writer->error);
    free(writer->text.items);
    return publish(writer->error, error);
}

TesseraStatus tessera_read_scene(const char *text, const char *name, const TesseraOptions *options,
                                 TesseraScene **scene, TesseraError *error)
{
    Writer writer = {.error = &(Error){0}};
    put_word(&writer, text);
    return load_text(&writer, name, options, scene, error);
}

TesseraStatus tessera_build_scene(const TesseraStatement *statements, size_t count, const char *name,
                                  const TesseraOptions *options, TesseraScene **scene, TesseraError *error)
{
    Writer writer = {.error = &(Error){0}};
    for (size_t i = 0; i < count; ++i)
        put_statement(&writer, statements + i, (Place){name, (int)(i + 1)});
    return load_text(&writer, name, options, scene, error);
}
