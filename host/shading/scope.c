// What each name means at a point of the shader.
#include "shading/parser.h"

#include "base/spelling.h"

#include <string.h>

Scope open_scope(SyntaxReader *reader)
{
    ++reader->depth;
    return (Scope){reader->variables.count, reader->functions.count};
}

void close_scope(SyntaxReader *reader, Scope scope)
{
    while (reader->variables.count > scope.variables) {
        Variable *variable = reader->variables.items[--reader->variables.count];
        variable->name->variable = variable->hidden;
    }
    while (reader->functions.count > scope.functions)
        reader->functions.items[--reader->functions.count]->is_out_of_scope = true;
    --reader->depth;
}

Variable *new_variable(SyntaxReader *reader, const Lexeme *at, Type *type)
{
    if (type->kind == KIND_VOID)
        MISTAKE(reader, at, "%s cannot be void", at->name->text);
    Variable *variable = NEW(reader->compiler, Variable, 1);
    *variable = (Variable){.name = at->name, .type = type, .at = at};
    return variable;
}

void declare_variable(SyntaxReader *reader, Variable *variable)
{
    Variable *other = variable->name->variable;
    if (other && other->depth == reader->depth)
        MISTAKE(reader, variable->at, "%s is already declared, at line %d", variable->name->text, other->at->line);
    variable->hidden = other;
    variable->depth = reader->depth;
    variable->name->variable = variable;
    PUSH(reader->compiler, reader->variables, variable);
}

static bool have_same_signature(const Function *a, const Function *b)
{
    bool is_same = a->result == b->result && a->parameters.count == b->parameters.count;
    for (uint32_t k = 0; is_same && k < a->parameters.count; ++k)
        is_same = a->parameters.items[k]->type == b->parameters.items[k]->type;
    return is_same;
}

void declare_function(SyntaxReader *reader, Function *function)
{
    enum { MAX_OVERLOADS = 4096 };
    if (!function->at->file->is_library) {
        FOR_EACH (Function *, other, function->name->functions)
            if (!(*other)->at->file->is_library && !(*other)->is_out_of_scope && have_same_signature(*other, function))
                MISTAKE(reader, function->at, "%s is already defined with these types, at %s:%d", function->name->text,
                        (*other)->at->file->path, (*other)->at->line);
        if (function->name->functions.count > MAX_OVERLOADS)
            MISTAKE(reader, function->at, "there are more than %d functions of this name", MAX_OVERLOADS);
        PUSH(reader->compiler, reader->functions, function);
    }
    PUSH(reader->compiler, function->name->functions, function);
}

static bool is_private(const Name *name) { return strncmp(name->text, "__", 2) == 0; }

static bool sees(const Lexeme *at, const Lexeme *declaration, const Name *name)
{
    return declaration->file->is_library ? at->file->is_library || !is_private(name) : !at->file->is_library;
}

static Variable *visible_variable(const Lexeme *at, const Name *name)
{
    Variable *variable = name->variable;
    while (variable && !sees(at, variable->at, name))
        variable = variable->hidden;
    return variable;
}

Variable *find_variable(const Lexeme *name) { return visible_variable(name, name->name); }

// The library's array functions are read after a user's structs, and know those only by a private name.
bool names_type(const Lexeme *lexeme)
{
    const Type *type = lexeme->kind == LEX_WORD ? lexeme->name->type : NULL;
    return type && (type->kind != KIND_STRUCT || !lexeme->file->is_library || is_private(lexeme->name));
}

bool sees_function(const Lexeme *at, const Function *function)
{
    return !function->is_out_of_scope && sees(at, function->at, function->name);
}

static bool names_function(const Lexeme *at, const Name *name)
{
    FOR_EACH (Function *, function, name->functions)
        if (sees_function(at, *function))
            return true;
    return false;
}

static bool is_among(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *found = strstr(words, word); found; found = strstr(found + 1, word))
        if (found > words && found[-1] == ' ' && found[length] == ' ')
            return true;
    return false;
}

void refuse_unknown(SyntaxReader *reader, const Lexeme *name, bool is_function)
{
    static const char contextual[] = " Cf Of Af F Ce Ng Pz dPdz Ps Lz Cl L illuminance shadow ambient diffuse specular "
                                     "blinn phong limport simport isbound getprimid shadowmap ";
    static const char *const words[] = {"if",       "else",   "for",         "foreach", "while",  "break",
                                        "continue", "return", "illuminance", "const",   "export", "struct"};
    const char *text = name->name->text;
    if (is_function && is_among(" printf sprintf gather ", text))
        MISTAKE(reader, name, "%s is not supported", text);
    if (is_function ? find_variable(name) != NULL : names_function(name, name->name))
        MISTAKE(reader, name, is_function ? "%s is a variable, not a function" : "%s is a function, and needs ( )",
                text);
    if (is_among(contextual, text))
        MISTAKE(reader, name, "a %s shader has no %s", CONTEXT_NAMES[reader->syntax.context], text);
    Guess guess = start_guess(text);
    // The newest first: a user's own names are the likeliest.
    for (uint32_t i = reader->variables.count; i-- && !is_function;)
        if (visible_variable(name, reader->variables.items[i]->name))
            consider_name(&guess, reader->variables.items[i]->name->text);
    FOR_EACH (Name *, other, reader->compiler->names)
        if ((*other)->type || (is_function && names_function(name, *other)))
            consider_name(&guess, (*other)->text);
    for (size_t i = 0; i < COUNT_OF(words); ++i)
        consider_name(&guess, words[i]);
    MISTAKE(reader, name, "there is no %s named %.100s%s%s%s",
            is_function                ? "function"
            : name[1].kind == LEX_WORD ? "type"
                                       : "variable",
            text, HINT(guess));
}
