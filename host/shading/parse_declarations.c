// The grammar of declarations, a function a rule, up to the whole file.
#include "shading/parser.h"

#include "base/spelling.h"

#include <string.h>

enum { MAX_LEAVES = 256, MAX_PARAMETERS = 1000, MAX_STRUCTS = 256 };

bool starts_declaration(const Lexeme *lexeme)
{
    if (names_type(lexeme))
        return lexeme[1].kind == LEX_WORD || (lexeme_is(lexeme + 1, "[") && lexeme_is(lexeme + 2, "]")) ||
               (is_keyword(lexeme) && !lexeme_is(lexeme + 1, "("));
    return lexeme_is(lexeme, "const") || lexeme_is(lexeme, "struct") || lexeme_is(lexeme, "function");
}

static Type *new_type(SyntaxReader *reader, Kind kind, const char *name)
{
    Type *type = NEW(reader->compiler, Type, 1);
    *type = (Type){.kind = kind, .name = name};
    return type;
}

// The library's functions for arrays are written once, for a type named `__element`.
static void declare_array_functions(SyntaxReader *reader, Type *element)
{
    SyntaxReader inner = *reader;
    inner.next = reader->array_functions;
    inner.variables = (Variables){0};
    inner.function = NULL;
    name_of(reader->compiler, "__element")->type = element;
    while (inner.next->kind != LEX_END)
        parse_declaration(&inner);
    name_of(reader->compiler, "__element")->type = NULL;
}

Type *array_of(SyntaxReader *reader, const Lexeme *at, Type *element)
{
    if (element->array)
        return element->array;
    if (element->kind == KIND_VOID)
        MISTAKE(reader, at, "there are no arrays of void");
    Type *array = new_type(reader, KIND_ARRAY, compose_text(reader->compiler, "%s[]", element->name));
    array->element = element;
    PUSH(reader->compiler, array->leaves, (Leaf){KIND_INT, false});
    FOR_EACH (Leaf, leaf, element->leaves) {
        if (leaf->is_array)
            MISTAKE(reader, at, "an array cannot hold arrays, nor structs that hold arrays");
        PUSH(reader->compiler, array->leaves, (Leaf){leaf->kind, true});
    }
    element->array = array;
    declare_array_functions(reader, element);
    return array;
}

// brackets = ["[" "]"]
static Type *parse_brackets(SyntaxReader *reader, Type *type)
{
    const Lexeme *at = reader->next;
    if (!accept_lexeme(reader, "["))
        return type;
    if (!accept_lexeme(reader, "]"))
        MISTAKE(reader, reader->next, "an array is declared without a size, as in float list[]; resize( ) sets one");
    return array_of(reader, at, type);
}

// type = name brackets
Type *parse_type(SyntaxReader *reader)
{
    const Lexeme *at = reader->next;
    if (at->kind == LEX_WORD && !names_type(at) && !is_keyword(at)) {
        Guess guess = start_guess(at->name->text);
        FOR_EACH (Name *, name, reader->compiler->names)
            if ((*name)->type)
                consider_name(&guess, (*name)->text);
        for (size_t k = 0; k < CONTEXT_COUNT && !reader->function; ++k)
            consider_name(&guess, CONTEXT_NAMES[k]);
        MISTAKE(reader, at, "there is no type named %.100s%s%s%s", at->name->text, HINT(guess));
    }
    if (!names_type(at))
        refuse_next(reader, "a type");
    return parse_brackets(reader, reader->next++->name->type);
}

// declarator = name brackets ["=" assignment]
static Variable *parse_declarator(SyntaxReader *reader, Type *type)
{
    const Lexeme *name = expect_name(reader, "a name");
    Variable *variable = new_variable(reader, name, parse_brackets(reader, type));
    if (accept_lexeme(reader, "="))
        variable->initial = settle(reader, parse_assignment(reader), variable->type);
    return variable;
}

// parameters = "(" [group {(";" | ",") group} [";"]] ")"
// group = {"const" | "export"} type declarator {"," declarator}
// In the library "..." after an array gathers the other arguments, and "..." before a group starts the pairs.
static void parse_parameters(SyntaxReader *reader, Function *function, bool has_defaults)
{
    bool is_library = function->at->file->is_library, is_const = false, is_export = false, is_pair = false;
    expect_lexeme(reader, "(");
    reader->next += lexeme_is(reader->next, "void") && lexeme_is(reader->next + 1, ")");
    for (Type *type = NULL; !accept_lexeme(reader, ")");) {
        is_pair |= is_library && accept_lexeme(reader, "...");
        if (!type || is_keyword(reader->next) || (reader->next->kind == LEX_WORD && reader->next[1].kind == LEX_WORD)) {
            for (is_const = is_export = false; lexeme_is(reader->next, "const") || lexeme_is(reader->next, "export");)
                *(lexeme_is(reader->next++, "const") ? &is_const : &is_export) = true;
            type = parse_type(reader);
        }
        accept_lexeme(reader, "&");
        Variable *parameter = parse_declarator(reader, type);
        if (parameter->initial && !has_defaults && !is_pair)
            MISTAKE(reader, parameter->at, "only the parameters of the shader itself have defaults");
        if (function->parameters.count == MAX_PARAMETERS)
            MISTAKE(reader, parameter->at, "there are more than %d parameters", MAX_PARAMETERS);
        parameter->is_const = is_const;
        parameter->is_export = is_export;
        parameter->is_rest = is_library && accept_lexeme(reader, "...");
        declare_variable(reader, parameter);
        PUSH(reader->compiler, function->parameters, parameter);
        function->required += !is_pair;
        if (accept_lexeme(reader, ";"))
            type = NULL;
        else if (!lexeme_is(reader->next, ")") && !accept_lexeme(reader, ","))
            refuse_next(reader, "`,`, `;` or `)`");
    }
}

static bool returns_somewhere(const Statement *statement)
{
    FOR_EACH (Statement *, part, statement->parts)
        if (returns_somewhere(*part))
            return true;
    return statement->kind == STATEMENT_RETURN;
}

static void parse_function_body(SyntaxReader *reader, Function *function)
{
    Function *outer = reader->function;
    int loops = reader->loops;
    reader->function = function;
    reader->loops = 0;
    function->is_open = true;
    function->body = parse_body(reader);
    function->is_open = false;
    reader->function = outer;
    reader->loops = loops;
    if (function->result->kind != KIND_VOID && !returns_somewhere(function->body))
        MISTAKE(reader, function->at, "%s must return %s, but has no return", function->name->text,
                function->result->name);
}

static Function *new_function(SyntaxReader *reader, Type *result)
{
    Function *function = NEW(reader->compiler, Function, 1);
    function->at = expect_name(reader, "the name of a function");
    function->name = function->at->name;
    function->result = result;
    return function;
}

// function = name parameters body
// In the library also: ("operator" symbol | name) parameters ("=" string {string} ";" | body)
static void parse_function(SyntaxReader *reader, Type *result, Type *owner)
{
    Function *function = new_function(reader, result);
    bool is_library = function->at->file->is_library;
    if (is_library && lexeme_is(function->at, "operator"))
        function->name = reader->next++->name;
    Scope scope = open_scope(reader);
    if (owner) {
        Variable *self = new_variable(reader, function->at, owner);
        self->name = name_of(reader->compiler, "this");
        declare_variable(reader, self);
        PUSH(reader->compiler, function->parameters, self);
        ++function->required;
    }
    parse_parameters(reader, function, false);
    declare_function(reader, function);
    scope.functions = reader->functions.count; // it outlives its parameters
    if (is_library && accept_lexeme(reader, "=")) {
        for (function->form = ""; reader->next->kind == LEX_STRING; ++reader->next)
            function->form = compose_text(reader->compiler, "%s%s", function->form, reader->next->name->text);
        FOR_EACH (Variable *, parameter, function->parameters)
            (*parameter)->is_written = (*parameter)->is_export;
        expect_lexeme(reader, ";");
    } else {
        parse_function_body(reader, function);
    }
    close_scope(reader, scope);
}

static bool starts_function(const Lexeme *name)
{
    return name->kind == LEX_WORD &&
           (lexeme_is(name + 1, "(") || (name->file->is_library && lexeme_is(name, "operator")));
}

static void add_member(SyntaxReader *reader, Type *type, Variable *member)
{
    FOR_EACH (Variable *, other, type->members)
        if ((*other)->name == member->name)
            MISTAKE(reader, member->at, "%s is already a member of %s", member->name->text, type->name);
    if (member->type == type || member->type->element == type)
        MISTAKE(reader, member->at, "%s cannot hold itself", type->name);
    if (type->leaves.count + member->type->leaves.count > MAX_LEAVES)
        MISTAKE(reader, member->at, "a struct holds at most %d values, with those of its structs", MAX_LEAVES);
    PUSH(reader->compiler, type->members, member);
    FOR_EACH (Leaf, leaf, member->type->leaves)
        PUSH(reader->compiler, type->leaves, *leaf);
}

// struct = name "{" {type declarator {"," declarator} ";"} {type function} "}"
static void parse_struct(SyntaxReader *reader)
{
    const Lexeme *name = expect_name(reader, "the name of the struct");
    if (reader->function)
        MISTAKE(reader, name, "a struct must be defined outside all functions");
    if (name->name->type || strncmp(name->name->text, "__", 2) == 0)
        MISTAKE(reader, name, "the name %s is taken", name->name->text);
    if (++reader->structs > MAX_STRUCTS)
        MISTAKE(reader, name, "a shader may define at most %d structs", MAX_STRUCTS);
    Type *type = name->name->type = new_type(reader, KIND_STRUCT, name->name->text);
    expect_lexeme(reader, "{");
    for (bool has_functions = false; !accept_lexeme(reader, "}");) {
        accept_lexeme(reader, "function");
        Type *part = parse_type(reader);
        if (starts_function(reader->next) && type->members.count) {
            has_functions = true;
            parse_function(reader, part, type);
            accept_lexeme(reader, ";");
            continue;
        }
        if (has_functions || starts_function(reader->next))
            MISTAKE(reader, reader->next, "a struct's members must come before its functions");
        name->name->type = NULL; // a member's default cannot use the struct, which is not whole yet
        do
            add_member(reader, type, parse_declarator(reader, part));
        while (accept_lexeme(reader, ","));
        name->name->type = type;
        expect_lexeme(reader, ";");
    }
    if (type->members.count == 0)
        MISTAKE(reader, name, "a struct needs a member");
}

// declaration = "struct" struct | ["function"] type function | ["const"] type declarator {"," declarator} ";"
Statement *parse_declaration(SyntaxReader *reader)
{
    Statement *block = new_statement(reader, STATEMENT_BLOCK, reader->next);
    if (accept_lexeme(reader, "struct")) {
        parse_struct(reader);
        return block;
    }
    bool is_function = accept_lexeme(reader, "function"), is_const = accept_lexeme(reader, "const");
    Type *type = parse_type(reader);
    if (is_function || starts_function(reader->next)) {
        parse_function(reader, type, NULL);
        return block;
    }
    do {
        Statement *statement = new_statement(reader, STATEMENT_DECLARE, reader->next);
        statement->variable = parse_declarator(reader, type);
        statement->variable->is_const = is_const;
        declare_variable(reader, statement->variable);
        PUSH(reader->compiler, block->parts, statement);
    } while (accept_lexeme(reader, ","));
    expect_lexeme(reader, ";");
    return block;
}

// The context that a function of this kind starts here, or CONTEXT_COUNT.
static uint32_t context_at(const Lexeme *at)
{
    uint32_t context = lexeme_is(at, "displacement") ? CONTEXT_DISPLACE : 0;
    while (context < CONTEXT_COUNT && !lexeme_is(at, CONTEXT_NAMES[context]) && !lexeme_is(at, "displacement"))
        ++context;
    return context < CONTEXT_COUNT && starts_function(at + 1) ? context : CONTEXT_COUNT;
}

// shader = context name parameters body
static void parse_main(SyntaxReader *reader)
{
    if (reader->syntax.main)
        MISTAKE(reader, reader->next, "a file holds one shader, and the first is at line %d",
                reader->syntax.main->at->line);
    ++reader->next;
    Function *function = reader->syntax.main = new_function(reader, basic_type(reader, KIND_VOID));
    Scope scope = open_scope(reader);
    parse_parameters(reader, function, true);
    Variable *global = reader->syntax.emission, *emission = global ? global->name->variable : NULL;
    if (emission && !emission->is_global) {
        if (emission->type != global->type)
            MISTAKE(reader, emission->at, "Ce is the light that the surface gives off, so it must be a vector");
        reader->syntax.emission_parameter = emission;
        global->is_written = true;
    }
    parse_function_body(reader, function);
    close_scope(reader, scope);
}

// file = {shader | declaration | ";"}
static void parse_file(SyntaxReader *reader, Lexemes lexemes)
{
    for (reader->next = lexemes.items; reader->next->kind != LEX_END;) {
        if (context_at(reader->next) < CONTEXT_COUNT) {
            parse_main(reader);
        } else if (!accept_lexeme(reader, ";")) {
            Statement *block = parse_declaration(reader);
            FOR_EACH (Statement *, part, block->parts) {
                (*part)->variable->is_global = true;
                PUSH(reader->compiler, reader->syntax.globals, (*part)->variable);
            }
        }
    }
}

// The library depends on the context, so that is found first.
static uint32_t find_context(Lexemes lexemes)
{
    FOR_EACH (Lexeme, lexeme, lexemes)
        if (context_at(lexeme) < CONTEXT_COUNT && (lexeme == lexemes.items || lexeme[-1].kind != LEX_WORD))
            return context_at(lexeme);
    return CONTEXT_SURFACE;
}

static Function *library_function(Compiler *compiler, const char *name)
{
    Name *found = name_of(compiler, name);
    return found->functions.count ? found->functions.items[0] : NULL;
}

Syntax parse_shader(Compiler *compiler, const SourceFile *file)
{
    Lexemes own = preprocess(compiler, "#define __vex 1\n#define __tessera 1\n", file);
    SyntaxReader reader = {.compiler = compiler, .syntax.context = find_context(own)};
    for (Kind kind = KIND_VOID; kind < KIND_ARRAY; ++kind) {
        Type *type = reader.syntax.types[kind] = new_type(&reader, kind, KIND_NAMES[kind]);
        name_of(compiler, type->name)->type = type;
        if (kind != KIND_VOID)
            PUSH(compiler, type->leaves, (Leaf){kind, false});
    }
    reader.array_functions = preprocess(compiler, "", library_source(compiler, "vex/library/arrays.vfl")).items;
    const char *preface = compose_text(compiler, "#define in_%s\n", CONTEXT_NAMES[reader.syntax.context]);
    parse_file(&reader, preprocess(compiler, preface, library_source(compiler, "vex/library/library.vfl")));
    reader.syntax.finish = library_function(compiler, "__finish");
    FOR_EACH (Variable *, global, reader.syntax.globals)
        (*global)->watcher = library_function(compiler, compose_text(compiler, "__wrote_%s", (*global)->name->text));

    reader.syntax.emission = name_of(compiler, "Ce")->variable;

    open_scope(&reader);
    parse_file(&reader, own);
    if (!reader.syntax.main)
        refuse(compiler, reader.next,
               "there is no shader in this file: it needs a surface, displace, light, shadow or "
               "fog function");
    return reader.syntax;
}
