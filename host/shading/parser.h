// The state of parsing a shader, shared by the files that read its parts. Types are checked on the way.
#ifndef TESSERA_SHADING_PARSER_H
#define TESSERA_SHADING_PARSER_H

#include "shading/syntax.h"

typedef struct {
    Compiler *compiler;
    Syntax syntax;
    const Lexeme *next;
    const Lexeme *array_functions; // the library's, which are read again for each type of array
    Variables variables;           // that are in scope, the innermost last
    LIST(Function *) functions;    // the same for users' functions
    int depth, nesting, structs;
    int loops; // around this point of the function
    Function *function;
} SyntaxReader;

#define MISTAKE(reader, ...) refuse((reader)->compiler, __VA_ARGS__)

static inline Type *basic_type(const SyntaxReader *reader, Kind kind) { return reader->syntax.types[kind]; }
static inline bool is_vector_kind(Kind kind) { return kind >= KIND_VECTOR2 && kind <= KIND_VECTOR4; }
static inline bool is_matrix_kind(Kind kind) { return kind == KIND_MATRIX3 || kind == KIND_MATRIX; }

// reading.c
bool accept_lexeme(SyntaxReader *reader, const char *text);
void expect_lexeme(SyntaxReader *reader, const char *text);
const Lexeme *expect_name(SyntaxReader *reader, const char *what);
_Noreturn void refuse_next(SyntaxReader *reader, const char *expected);
bool is_keyword(const Lexeme *lexeme);
// Each rule that can contain itself calls these two, which bound the recursion.
void enter_rule(SyntaxReader *reader);
static inline void leave_rule(SyntaxReader *reader) { --reader->nesting; }

// scope.c
typedef struct {
    uint32_t variables, functions;
} Scope;

Scope open_scope(SyntaxReader *reader);
void close_scope(SyntaxReader *reader, Scope scope);
Variable *new_variable(SyntaxReader *reader, const Lexeme *at, Type *type);
void declare_variable(SyntaxReader *reader, Variable *variable);
void declare_function(SyntaxReader *reader, Function *function);
// These see only what the lexeme's file may. The first gives NULL if there is none.
Variable *find_variable(const Lexeme *name);
bool names_type(const Lexeme *lexeme);
bool sees_function(const Lexeme *at, const Function *function);
_Noreturn void refuse_unknown(SyntaxReader *reader, const Lexeme *name, bool is_function);

// typing.c
enum { NO_CONVERSION = 1 << 20 };

Expression *new_expression(SyntaxReader *reader, ExpressionKind kind, const Lexeme *at, Type *type);
void add_operand(SyntaxReader *reader, Expression *expression, Expression *operand);
int conversion_cost(const Expression *expression, const Type *type);
const char *describe_type(const Expression *expression);
// Makes it give `wanted`, or its own first choice if that is NULL.
Expression *settle(SyntaxReader *reader, Expression *expression, Type *wanted);
// For an expression whose value is not used.
Expression *settle_unused(SyntaxReader *reader, Expression *expression);
Expression *settle_condition(SyntaxReader *reader, Expression *expression);
void offer_list_types(SyntaxReader *reader, Expression *list);
Expression *make_choice(SyntaxReader *reader, const Lexeme *at, Expression *test, Expression *yes, Expression *no);

void note_write(SyntaxReader *reader, const Expression *target);

// overloads.c
// `call` has its arguments. Finds the functions of that name that fit them best.
Expression *resolve_call(SyntaxReader *reader, Expression *call, Name *name);
// Takes the candidate at this position, and settles the arguments for it.
void bind_call(SyntaxReader *reader, Expression *call, uint32_t position);
// Calls a function or operator of the library. The arguments end with NULL.
Expression *library_call(SyntaxReader *reader, const Lexeme *at, const char *name, ...);

// parse_expressions.c
Expression *parse_expression(SyntaxReader *reader);
Expression *parse_assignment(SyntaxReader *reader);
Expression *make_number(SyntaxReader *reader, const Lexeme *at, Kind kind, double number);
Expression *make_reference(SyntaxReader *reader, const Lexeme *at, Variable *variable);
Expression *make_index(SyntaxReader *reader, const Lexeme *at, Expression *whole, Expression *index);
// `symbol` is the operator of a compound assignment, or NULL.
Expression *make_assignment(SyntaxReader *reader, const Lexeme *at, Expression *target, const char *symbol,
                            Expression *value);

// parse_statements.c
Statement *new_statement(SyntaxReader *reader, StatementKind kind, const Lexeme *at);
// From its opening brace on, in the scope that is open.
Statement *parse_body(SyntaxReader *reader);

// parse_declarations.c
bool starts_declaration(const Lexeme *lexeme);
// Variables, a function or a struct. Gives a block that declares the variables.
Statement *parse_declaration(SyntaxReader *reader);
Type *parse_type(SyntaxReader *reader);
Type *array_of(SyntaxReader *reader, const Lexeme *at, Type *element);

#endif
