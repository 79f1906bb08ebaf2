// A directive's list of `"type name" [values]`, and typed access to it. A getter that fails records the
// error and returns its fallback, so a directive checks once, at its end.
#ifndef TESSERA_FORMATS_PBRT_PARAMETERS_H
#define TESSERA_FORMATS_PBRT_PARAMETERS_H

#include "base/memory.h"
#include "base/warnings.h"
#include "formats/pbrt/lexer.h"
#include "image/colour.h"

typedef enum {
    TYPE_INTEGER,
    TYPE_FLOAT,
    TYPE_POINT2,
    TYPE_VECTOR2,
    TYPE_POINT3,
    TYPE_VECTOR3,
    TYPE_NORMAL,
    TYPE_RGB,
    TYPE_XYZ,
    TYPE_BLACKBODY,
    TYPE_SPECTRUM,
    TYPE_BOOL,
    TYPE_STRING,
    TYPE_TEXTURE,
} ParameterType;

enum {
    ANY_NUMBER = 1 << TYPE_INTEGER | 1 << TYPE_FLOAT,
    ANY_PAIR = 1 << TYPE_POINT2 | 1 << TYPE_VECTOR2 | 1 << TYPE_FLOAT,
    ANY_TRIPLE = 1 << TYPE_POINT3 | 1 << TYPE_VECTOR3 | 1 << TYPE_NORMAL,
    ANY_COLOUR = 1 << TYPE_RGB | 1 << TYPE_XYZ | 1 << TYPE_BLACKBODY | 1 << TYPE_SPECTRUM | ANY_NUMBER,
};

typedef struct Parameter {
    ParameterType type;
    const char *name;
    size_t count;
    double *numbers; // one of these two is NULL
    const char **strings;
    const ColourSpace *space;
    Place place;
    bool is_used;
    struct Parameter *next;
} Parameter;

typedef struct {
    Parameter *first;
    Parameter *inherited; // from Attribute directives, which need not be used
    Place place;
    Error *error;
} Parameters;

// A quoted string, with its escapes resolved. Gives "" on failure.
const char *take_string(Lexer *lexer, Pool *pool, const char *what);

// Reads as many as follow. They live in `pool`.
Parameter *take_parameters(Lexer *lexer, Pool *pool, const ColourSpace *space);

// Lengthens `own` by copies of the earlier ones that it does not replace.
Parameter *override_parameters(Parameter *own, const Parameter *earlier, Pool *pool, Error *error);

// An Option's one setting: `"type name" value` as pbrt's manual has it, or `"name" value` as pbrt reads it.
Parameter *take_option(Lexer *lexer, Pool *pool);

// A parameter whose type is among the bits of `types`, or NULL.
const Parameter *find_parameter(Parameters *parameters, const char *name, uint32_t types);

// The same, with exactly `count` values.
const Parameter *find_counted(Parameters *parameters, const char *name, uint32_t types, size_t count);

bool has_parameter(const Parameters *parameters, const char *name);

// For parameters that cannot change Tessera's picture. `names` is separated by spaces.
void ignore_parameters(Parameters *parameters, const char *names);
void ignore_all_parameters(Parameters *parameters);

// These two refuse a value outside [low, high].
double get_float(Parameters *parameters, const char *name, double fallback, double low, double high);
uint32_t get_integer(Parameters *parameters, const char *name, uint32_t fallback, uint32_t low, uint32_t high);

double get_any_float(Parameters *parameters, const char *name, double fallback);
bool get_bool(Parameters *parameters, const char *name, bool fallback);
Vec3 get_triple(Parameters *parameters, const char *name, Vec3 fallback);
const char *get_string(Parameters *parameters, const char *name, const char *fallback);

// The position of the string among `choices`, which are separated by spaces.
uint32_t get_choice(Parameters *parameters, const char *name, const char *choices, uint32_t fallback);

// The position of `word` among `words`, which are separated by spaces, or -1.
int word_position(const char *words, const char *word);

void warn_of_unused(const Parameters *parameters, Warnings *warnings, const char *directive, const char *type);

#endif
