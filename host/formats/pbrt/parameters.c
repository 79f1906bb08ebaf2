#include "formats/pbrt/parameters.h"

#include "base/text.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

enum { MAX_PARAMETERS = 1024 };

// In the order of ParameterType.
static const struct {
    char names[2][10];
    size_t components;
} TYPES[] = {{{"integer"}, 1},
             {{"float"}, 1},
             {{"point2"}, 2},
             {{"vector2"}, 2},
             {{"point3", "point"}, 3},
             {{"vector3", "vector"}, 3},
             {{"normal", "normal3"}, 3},
             {{"rgb", "color"}, 3},
             {{"xyz"}, 3},
             {{"blackbody"}, 1},
             {{"spectrum"}, 2},
             {{"bool"}, 1},
             {{"string"}, 1},
             {{"texture"}, 1}};

// Most differ at once.
static bool is_spelt(const char *word, const char *other) { return *word == *other && strcmp(word, other) == 0; }

int word_position(const char *words, const char *word)
{
    for (int position = 0; *words; ++position) {
        const char *c = word;
        for (; *c && *c == *words && *c != ' '; ++c)
            ++words;
        if (!*c && (!*words || *words == ' '))
            return position;
        while (*words && *words++ != ' ')
            continue;
    }
    return -1;
}

// Other backslashes stay, since they are part of paths from Windows.
static char *unescape(Token token, Pool *pool, Error *error)
{
    char *text = pool_take(pool, token.length + 1, error), *to = text;
    for (const char *from = token.text; text && from < token.text + token.length; ++from) {
        from += from[0] == '\\' && (from[1] == '"' || from[1] == '\\');
        *to++ = *from;
    }
    if (text)
        *to = '\0';
    return text;
}

const char *take_string(Lexer *lexer, Pool *pool, const char *what)
{
    Token token = take_token(lexer);
    char shown[64];
    if (token.kind != TOKEN_STRING)
        set_error_at(lexer->error, token.place, "expected a quoted string for %s, but found %s%s", what,
                     describe_token(token, shown), explain_characters(token.text, token.length));
    const char *text = token.kind == TOKEN_STRING ? unescape(token, pool, lexer->error) : NULL;
    return text ? text : "";
}

static size_t blank_length(const char *c) { return *c == ' ' || *c == '\t' ? 1 : wide_blank_length(c); }

// Ends the next word with a zero byte, and moves past it. Gives "" after the last.
static const char *take_word(char **cursor)
{
    char *word = *cursor;
    while (blank_length(word))
        word += blank_length(word);
    char *end = word;
    while (*end && !blank_length(end))
        ++end;
    *cursor = end + blank_length(end);
    *end = '\0';
    return word;
}

static bool parse_declaration(Token token, Pool *pool, Parameter *parameter, Error *error)
{
    char *rest = unescape(token, pool, error), shown[64];
    if (!rest)
        return false;
    const char *type = take_word(&rest);
    parameter->name = take_word(&rest);
    if (!*parameter->name || *take_word(&rest))
        return FAIL_AT(error, parameter->place,
                       "expected a parameter's type and name, such as \"float radius\", but found %s",
                       describe_token(token, shown));
    for (parameter->type = 0; parameter->type < COUNT_OF(TYPES); ++parameter->type)
        if (is_spelt(TYPES[parameter->type].names[0], type) || is_spelt(TYPES[parameter->type].names[1], type))
            return true;
    return FAIL_AT(error, parameter->place, "\"%s\" is not a type of parameter", type);
}

static double token_truth(Token token, const char *name, Error *error)
{
    Token word = token;
    word.kind = token.kind == TOKEN_STRING ? TOKEN_WORD : token.kind;
    char shown[64];
    if (!token_is(word, "true") && !token_is(word, "false"))
        set_error_at(error, token.place, "expected true or false for %s, but found %s", name,
                     describe_token(token, shown));
    return token_is(word, "true");
}

static void take_values(Lexer *lexer, Pool *pool, Parameter *parameter)
{
    Error *error = lexer->error;
    Numbers numbers = {0};
    ARRAY(const char *) strings = {0};
    bool is_list = lexer->next.kind == TOKEN_OPEN;
    if (is_list && parameter->type < TYPE_SPECTRUM)
        read_ahead_numbers(lexer, &numbers);
    parameter->count = numbers.count;
    if (is_list)
        take_token(lexer);
    bool has_strings =
        parameter->type >= TYPE_STRING || (parameter->type == TYPE_SPECTRUM && lexer->next.kind == TOKEN_STRING);
    while (error->status == STATUS_OK && (is_list ? lexer->next.kind != TOKEN_CLOSE : parameter->count == 0)) {
        if (is_list && lexer->next.kind == TOKEN_END)
            set_error_at(error, parameter->place, "the values of %s have no closing ]", parameter->name);
        else if (has_strings)
            (void)APPEND(strings, take_string(lexer, pool, parameter->name), error);
        else
            (void)APPEND(
                numbers,
                (parameter->type == TYPE_BOOL ? token_truth : token_number)(take_token(lexer), parameter->name, error),
                error);
        ++parameter->count;
    }
    if (is_list)
        take_token(lexer);
    parameter->numbers = pool_adopt(pool, numbers.items, error);
    parameter->numbers = numbers.count ? parameter->numbers : NULL;
    parameter->strings = pool_adopt(pool, (void *)strings.items, error);
}

// Without a call of floor, since a mesh has many.
static bool is_whole(double number) { return !(fabs(number) < 0x1p62) || number == (double)(int64_t)number; }

static void check_values(const Parameter *parameter, Error *error)
{
    size_t components = TYPES[parameter->type].components;
    if (error->status != STATUS_OK || !parameter->numbers)
        return;
    if (parameter->count % components)
        set_error_at(error, parameter->place, "%s needs a multiple of %zu numbers, but has %zu", parameter->name,
                     components, parameter->count);
    for (size_t i = 0; parameter->type == TYPE_INTEGER && i < parameter->count; ++i)
        if (!is_whole(parameter->numbers[i]))
            set_error_at(error, parameter->place, "%s needs whole numbers, not %g", parameter->name,
                         parameter->numbers[i]);
}

Parameter *take_parameters(Lexer *lexer, Pool *pool, const ColourSpace *space)
{
    Error *error = lexer->error;
    Parameter *first = NULL, **link = &first;
    for (int count = 0; lexer->next.kind == TOKEN_STRING; ++count) {
        Token token = take_token(lexer);
        Parameter *parameter = pool_take(pool, sizeof *parameter, error);
        if (count == MAX_PARAMETERS)
            set_error_at(error, token.place, "a directive takes at most %d parameters", MAX_PARAMETERS);
        if (!parameter || error->status != STATUS_OK)
            return NULL;
        *parameter = (Parameter){.space = space, .place = token.place};
        if (!parse_declaration(token, pool, parameter, error))
            return NULL;
        take_values(lexer, pool, parameter);
        check_values(parameter, error);
        *link = parameter;
        link = &parameter->next;
    }
    return error->status == STATUS_OK ? first : NULL;
}

// The first of that name and of a fitting type, else the first of that name.
static Parameter *search(Parameter *list, const char *name, uint32_t types)
{
    Parameter *misfit = NULL;
    for (; list; list = list->next) {
        if (!is_spelt(list->name, name))
            continue;
        if (types >> list->type & 1)
            return list;
        misfit = misfit ? misfit : list;
    }
    return misfit;
}

Parameter *override_parameters(Parameter *own, const Parameter *earlier, Pool *pool, Error *error)
{
    Parameter **link = &own;
    size_t count = 0;
    for (; *link; link = &(*link)->next)
        ++count;
    Parameter *kept = NULL, **end = &kept;
    for (; own && earlier; earlier = earlier->next) {
        const Parameter *other = search(own, earlier->name, 1U << earlier->type);
        if (other && other->type == earlier->type)
            continue;
        if (++count > MAX_PARAMETERS)
            set_error_at(error, own->place, "at most %d different attributes can be in force", MAX_PARAMETERS);
        if (error->status != STATUS_OK || !(*end = pool_take(pool, sizeof *kept, error)))
            break;
        **end = *earlier;
        end = &(*end)->next;
        *end = NULL;
    }
    *link = kept;
    return own;
}

Parameter *take_option(Lexer *lexer, Pool *pool)
{
    Token token = lexer->next;
    if (token.kind == TOKEN_STRING && memchr(token.text, ' ', token.length))
        return take_parameters(lexer, pool, &SRGB);
    const char *name = take_string(lexer, pool, "Option");
    Parameter *option = pool_take(pool, sizeof *option, lexer->error);
    if (!option)
        return NULL;
    bool is_truth = token_is(lexer->next, "true") || token_is(lexer->next, "false");
    *option = (Parameter){.type = is_truth                           ? TYPE_BOOL
                                  : lexer->next.kind == TOKEN_STRING ? TYPE_STRING
                                                                     : TYPE_FLOAT,
                          .name = name,
                          .place = token.place};
    take_values(lexer, pool, option);
    return lexer->error->status == STATUS_OK ? option : NULL;
}

static void refuse_type(const Parameter *parameter, uint32_t types, Error *error)
{
    char wanted[160] = "";
    for (size_t type = 0, length = 0; type < COUNT_OF(TYPES); ++type)
        if (types >> type & 1)
            length += (size_t)snprintf(wanted + length, sizeof wanted - length, "%s%s", length ? ", " : "",
                                       TYPES[type].names[0]);
    set_error_at(error, parameter->place, "%s cannot be given as %s; it takes: %s", parameter->name,
                 TYPES[parameter->type].names[0], wanted);
}

const Parameter *find_parameter(Parameters *parameters, const char *name, uint32_t types)
{
    Parameter *parameter = search(parameters->first, name, types);
    if (parameter && !(types >> parameter->type & 1))
        refuse_type(parameter, types, parameters->error);
    parameter = parameter ? parameter : search(parameters->inherited, name, types);
    if (!parameter || !(types >> parameter->type & 1))
        return NULL;
    parameter->is_used = true;
    return parameter;
}

const Parameter *find_counted(Parameters *parameters, const char *name, uint32_t types, size_t count)
{
    const Parameter *parameter = find_parameter(parameters, name, types);
    if (!parameter || parameter->count == count)
        return parameter;
    set_error_at(parameters->error, parameter->place, "%s needs %zu value%s, but has %zu", name, count,
                 count == 1 ? "" : "s", parameter->count);
    return NULL;
}

bool has_parameter(const Parameters *parameters, const char *name)
{
    return search(parameters->first, name, ~0U) || search(parameters->inherited, name, ~0U);
}

void ignore_parameters(Parameters *parameters, const char *names)
{
    for (Parameter *parameter = parameters->first; parameter; parameter = parameter->next)
        parameter->is_used |= word_position(names, parameter->name) >= 0;
}

void ignore_all_parameters(Parameters *parameters)
{
    for (Parameter *parameter = parameters->first; parameter; parameter = parameter->next)
        parameter->is_used = true;
}

double get_float(Parameters *parameters, const char *name, double fallback, double low, double high)
{
    const Parameter *parameter = find_counted(parameters, name, ANY_NUMBER, 1);
    if (!parameter)
        return fallback;
    double value = parameter->numbers[0];
    if (value >= low && value <= high)
        return value;
    set_error_at(parameters->error, parameter->place, "%s must be at %s %.10g, not %.10g", name,
                 value < low ? "least" : "most", value < low ? low : high, value);
    return fallback;
}

uint32_t get_integer(Parameters *parameters, const char *name, uint32_t fallback, uint32_t low, uint32_t high)
{
    double value = get_float(parameters, name, fallback, low, high);
    if (value != floor(value))
        set_error_at(parameters->error, parameters->place, "%s needs a whole number, not %g", name, value);
    return (uint32_t)value;
}

double get_any_float(Parameters *parameters, const char *name, double fallback)
{
    return get_float(parameters, name, fallback, -FLT_MAX, FLT_MAX);
}

bool get_bool(Parameters *parameters, const char *name, bool fallback)
{
    const Parameter *parameter = find_counted(parameters, name, 1 << TYPE_BOOL, 1);
    return parameter ? parameter->numbers[0] != 0 : fallback;
}

Vec3 get_triple(Parameters *parameters, const char *name, Vec3 fallback)
{
    const Parameter *parameter = find_counted(parameters, name, ANY_TRIPLE, 3);
    return parameter ? (Vec3){parameter->numbers[0], parameter->numbers[1], parameter->numbers[2]} : fallback;
}

const char *get_string(Parameters *parameters, const char *name, const char *fallback)
{
    const Parameter *parameter = find_counted(parameters, name, 1 << TYPE_STRING, 1);
    return parameter ? parameter->strings[0] : fallback;
}

uint32_t get_choice(Parameters *parameters, const char *name, const char *choices, uint32_t fallback)
{
    const Parameter *parameter = find_counted(parameters, name, 1 << TYPE_STRING, 1);
    int position = parameter ? word_position(choices, parameter->strings[0]) : (int)fallback;
    if (position >= 0 || !parameter)
        return (uint32_t)position;
    set_error_at(parameters->error, parameter->place, "%s cannot be \"%s\"; it takes: %s", name, parameter->strings[0],
                 choices);
    return fallback;
}

void warn_of_unused(const Parameters *parameters, Warnings *warnings, const char *directive, const char *type)
{
    for (const Parameter *parameter = parameters->first; parameter; parameter = parameter->next)
        if (!parameter->is_used)
            warn(warnings, parameters->error, parameter->place, "the parameter \"%s\" of %s%s%s%s is not used",
                 parameter->name, directive, *type ? " \"" : "", type, *type ? "\"" : "");
}
