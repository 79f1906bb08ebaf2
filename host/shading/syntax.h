// A shader as a tree whose names are resolved and whose types are checked.
#ifndef TESSERA_SHADING_SYNTAX_H
#define TESSERA_SHADING_SYNTAX_H

#include "shading/compiler.h"

typedef struct Type Type;
typedef struct Variable Variable;
typedef struct Function Function;
typedef struct Expression Expression;
typedef struct Statement Statement;

typedef LIST(Variable *) Variables;
typedef LIST(Expression *) Expressions;

// A value of any type is a row of leaves. An array is its length, then an array for each leaf of its element.
typedef struct {
    Kind kind;
    bool is_array;
} Leaf;

struct Type {
    Kind kind;
    const char *name;
    Type *element, *array;
    Variables members;
    LIST(Leaf) leaves;
};

struct Variable {
    Name *name;
    Type *type;
    const Lexeme *at;
    Expression *initial;
    bool is_const, is_export, is_global;
    bool is_rest;        // an array parameter that gathers the remaining arguments
    bool is_written;     // after its initial value
    Variable *hidden;    // the one of this name that it hides
    int depth;           // of its scope
    Function *watcher;   // runs after a user's shader has written it
    uint32_t *registers; // while it is lowered
};

struct Function {
    Name *name;
    const Lexeme *at;
    Type *result;
    Variables parameters;
    uint32_t required; // the others are given as trailing pairs
    Statement *body;
    const char *form; // in place of a body: see routine.h
    bool is_open, is_out_of_scope;
};

typedef enum {
    EXPRESSION_NUMBER,
    EXPRESSION_STRING,
    EXPRESSION_VARIABLE,
    EXPRESSION_CALL, // operators too
    EXPRESSION_LIST, // in braces, or a type's constructor; with no operands it is the type's default
    EXPRESSION_CONVERT,
    EXPRESSION_MEMBER,
    EXPRESSION_COMPONENTS,
    EXPRESSION_INDEX,
    EXPRESSION_ASSIGN,
    EXPRESSION_POSTFIX, // an assignment that gives the value before
    EXPRESSION_CURRENT, // within an assignment: its target's value
    EXPRESSION_CHOICE,
    EXPRESSION_SEQUENCE,
} ExpressionKind;

// A call, a choice or a list may be able to give several types. What uses it settles which.
struct Expression {
    ExpressionKind kind;
    const Lexeme *at;
    Type *type; // NULL until it is settled
    LIST(Type *) options;
    Expressions operands;
    int height;
    double number;
    Variable *variable;
    LIST(Function *) candidates; // one for each option
    Function *function;
    uint32_t position;  // of a member
    char components[5]; // as hexadecimal digits
    bool wants_array;   // of a list
};

typedef enum {
    STATEMENT_BLOCK,
    STATEMENT_DECLARE,
    STATEMENT_EVALUATE,
    STATEMENT_IF,
    STATEMENT_LOOP,
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
    STATEMENT_RETURN,
} StatementKind;

struct Statement {
    StatementKind kind;
    const Lexeme *at;
    Expression *expression; // a value or a condition; may be NULL
    Expression *step;
    Variable *variable;
    LIST(Statement *) parts;
    bool tests_last;
};

typedef struct {
    uint32_t context;
    Type *types[KIND_ARRAY];
    Variables globals;
    Function *main, *finish;
    Variable *emission, *emission_parameter; // the global Ce, and a parameter that stands for it
} Syntax;

// The variable that it is a part of, or NULL if it cannot be assigned to.
Variable *root_variable(const Expression *expression);

Syntax parse_shader(Compiler *compiler, const SourceFile *file);

#endif
