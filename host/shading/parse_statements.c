// The grammar of statements, a function a rule. foreach and illuminance become plain loops.
#include "shading/parser.h"

static Statement *parse_statement(SyntaxReader *reader);

Statement *new_statement(SyntaxReader *reader, StatementKind kind, const Lexeme *at)
{
    Statement *statement = NEW(reader->compiler, Statement, 1);
    *statement = (Statement){.kind = kind, .at = at};
    return statement;
}

static void add_part(SyntaxReader *reader, Statement *whole, Statement *part)
{
    PUSH(reader->compiler, whole->parts, part);
}

static Statement *evaluation(SyntaxReader *reader, Expression *expression)
{
    Statement *statement = new_statement(reader, STATEMENT_EVALUATE, expression->at);
    statement->expression = settle_unused(reader, expression);
    return statement;
}

static Statement *declaration(SyntaxReader *reader, Variable *variable, Expression *initial)
{
    Statement *statement = new_statement(reader, STATEMENT_DECLARE, variable->at);
    statement->variable = variable;
    variable->initial = settle(reader, initial, variable->type);
    return statement;
}

// Declares a variable that has no name, and gives a reference to it.
static Expression *keep(SyntaxReader *reader, Statement *block, Expression *value)
{
    value = settle(reader, value, NULL);
    Variable *variable = new_variable(reader, value->at, value->type);
    add_part(reader, block, declaration(reader, variable, value));
    return make_reference(reader, value->at, variable);
}

// body = "{" {statement} "}"
Statement *parse_body(SyntaxReader *reader)
{
    Statement *block = new_statement(reader, STATEMENT_BLOCK, reader->next);
    expect_lexeme(reader, "{");
    while (!accept_lexeme(reader, "}")) {
        if (reader->next->kind == LEX_END)
            MISTAKE(reader, block->at, "this { is never closed");
        add_part(reader, block, parse_statement(reader));
    }
    return block;
}

static Statement *parse_scoped(SyntaxReader *reader)
{
    Scope scope = open_scope(reader);
    Statement *statement = lexeme_is(reader->next, "{") ? parse_body(reader) : parse_statement(reader);
    close_scope(reader, scope);
    return statement;
}

static Statement *parse_loop_body(SyntaxReader *reader)
{
    ++reader->loops;
    Statement *body = parse_scoped(reader);
    --reader->loops;
    return body;
}

// test = "(" expression ")"
static Expression *parse_test(SyntaxReader *reader)
{
    expect_lexeme(reader, "(");
    Expression *test = settle_condition(reader, parse_expression(reader));
    expect_lexeme(reader, ")");
    return test;
}

// if = test statement ["else" statement]
static Statement *parse_if(SyntaxReader *reader, const Lexeme *at)
{
    Statement *statement = new_statement(reader, STATEMENT_IF, at);
    statement->expression = parse_test(reader);
    add_part(reader, statement, parse_scoped(reader));
    if (accept_lexeme(reader, "else"))
        add_part(reader, statement, parse_scoped(reader));
    return statement;
}

// while = test statement
static Statement *parse_while(SyntaxReader *reader, const Lexeme *at)
{
    Statement *loop = new_statement(reader, STATEMENT_LOOP, at);
    loop->expression = parse_test(reader);
    add_part(reader, loop, parse_loop_body(reader));
    return loop;
}

// do = statement "while" test ";"
static Statement *parse_do(SyntaxReader *reader, const Lexeme *at)
{
    Statement *loop = new_statement(reader, STATEMENT_LOOP, at);
    loop->tests_last = true;
    add_part(reader, loop, parse_loop_body(reader));
    expect_lexeme(reader, "while");
    loop->expression = parse_test(reader);
    expect_lexeme(reader, ";");
    return loop;
}

// simple = declaration | [expression] ";"
static Statement *parse_simple(SyntaxReader *reader)
{
    if (starts_declaration(reader->next))
        return parse_declaration(reader);
    Statement *statement = lexeme_is(reader->next, ";") ? new_statement(reader, STATEMENT_BLOCK, reader->next)
                                                        : evaluation(reader, parse_expression(reader));
    expect_lexeme(reader, ";");
    return statement;
}

// for = "(" simple [expression] ";" [expression] ")" statement
static Statement *parse_for(SyntaxReader *reader, const Lexeme *at)
{
    Statement *block = new_statement(reader, STATEMENT_BLOCK, at), *loop = new_statement(reader, STATEMENT_LOOP, at);
    expect_lexeme(reader, "(");
    add_part(reader, block, parse_simple(reader));
    loop->expression = lexeme_is(reader->next, ";") ? NULL : settle_condition(reader, parse_expression(reader));
    expect_lexeme(reader, ";");
    loop->step = lexeme_is(reader->next, ")") ? NULL : settle_unused(reader, parse_expression(reader));
    expect_lexeme(reader, ")");
    add_part(reader, loop, parse_loop_body(reader));
    add_part(reader, block, loop);
    return block;
}

// Adds a loop that counts up to `limit`, and gives the block that it repeats.
static Statement *add_counting_loop(SyntaxReader *reader, Statement *block, Expression *limit, Expression **counter)
{
    const Lexeme *at = block->at;
    Statement *loop = new_statement(reader, STATEMENT_LOOP, at), *body = new_statement(reader, STATEMENT_BLOCK, at);
    *counter = keep(reader, block, make_number(reader, at, KIND_INT, 0));
    loop->expression = settle(reader, library_call(reader, at, "<", *counter, limit, NULL), NULL);
    loop->step = make_assignment(reader, at, *counter, "+", make_number(reader, at, KIND_INT, 1));
    add_part(reader, loop, body);
    add_part(reader, block, loop);
    return body;
}

typedef struct {
    const Lexeme *name;
    Type *type; // NULL for a variable that is already declared
} Runner;

static bool starts_runner(const Lexeme *next)
{
    next += starts_declaration(next);
    return next->kind == LEX_WORD && (lexeme_is(next + 1, ";") || lexeme_is(next + 1, ","));
}

static Statement *set_runner(SyntaxReader *reader, Runner runner, Expression *value)
{
    Variable *variable = runner.type ? new_variable(reader, runner.name, runner.type) : find_variable(runner.name);
    if (!variable)
        refuse_unknown(reader, runner.name, false);
    if (!runner.type)
        return evaluation(
            reader, make_assignment(reader, runner.name, make_reference(reader, runner.name, variable), NULL, value));
    declare_variable(reader, variable);
    return declaration(reader, variable, value);
}

// foreach = "(" [runner (";" | ",")] runner ";" assignment ")" statement
// runner = [type] name
static Statement *parse_foreach(SyntaxReader *reader, const Lexeme *at)
{
    expect_lexeme(reader, "(");
    Runner runners[2];
    size_t count = 0;
    for (; count < COUNT_OF(runners) && starts_runner(reader->next); ++count, ++reader->next) {
        runners[count].type = starts_declaration(reader->next) ? parse_type(reader) : NULL;
        runners[count].name = expect_name(reader, "a name");
    }
    if (count == 0)
        refuse_next(reader, "a variable and a semicolon, as in foreach (float value; list)");
    Statement *block = new_statement(reader, STATEMENT_BLOCK, at);
    Expression *list = parse_assignment(reader), *counter = NULL;
    expect_lexeme(reader, ")");
    Type *element = runners[count - 1].type;
    list = settle(reader, list, list->kind == EXPRESSION_LIST && element ? array_of(reader, at, element) : NULL);
    if (list->type->kind != KIND_ARRAY)
        MISTAKE(reader, list->at, "foreach needs an array, not %s", list->type->name);
    list = list->kind == EXPRESSION_VARIABLE ? list : keep(reader, block, list);
    Statement *body =
        add_counting_loop(reader, block, keep(reader, block, library_call(reader, at, "len", list, NULL)), &counter);
    if (count == 2)
        add_part(reader, body, set_runner(reader, runners[0], counter));
    add_part(reader, body, set_runner(reader, runners[count - 1], make_index(reader, at, list, counter)));
    add_part(reader, body, parse_loop_body(reader));
    return block;
}

// illuminance = "(" assignment ["," assignment ["," assignment]] ")" statement
static Statement *parse_illuminance(SyntaxReader *reader, const Lexeme *at)
{
    if (name_of(reader->compiler, "__visit_light")->functions.count == 0)
        refuse_unknown(reader, at, false);
    Statement *block = new_statement(reader, STATEMENT_BLOCK, at), *visit = new_statement(reader, STATEMENT_IF, at);
    Expression *arguments[3] = {0}, *counter = NULL;
    expect_lexeme(reader, "(");
    for (size_t k = 0; k == 0 || (k < 3 && accept_lexeme(reader, ",")); ++k)
        arguments[k] =
            keep(reader, block,
                 settle(reader, parse_assignment(reader), basic_type(reader, k < 2 ? KIND_VECTOR : KIND_FLOAT)));
    if (lexeme_is(reader->next, ","))
        MISTAKE(reader, reader->next + 1,
                "illuminance takes a position, an axis and an angle, but no light mask or pairs");
    expect_lexeme(reader, ")");
    Statement *body = add_counting_loop(reader, block, library_call(reader, at, "__light_count", NULL), &counter);
    visit->expression = settle(
        reader, library_call(reader, at, "__visit_light", counter, arguments[0], arguments[1], arguments[2], NULL),
        NULL);
    add_part(reader, body, visit);
    add_part(reader, visit, parse_loop_body(reader));
    return block;
}

// return = [expression] ";"
static Statement *parse_return(SyntaxReader *reader, const Lexeme *at)
{
    Statement *statement = new_statement(reader, STATEMENT_RETURN, at);
    const Function *function = reader->function;
    if (lexeme_is(reader->next, ";") != (function->result->kind == KIND_VOID))
        MISTAKE(reader, at, "%s must return %s", function->name->text,
                function->result->kind == KIND_VOID ? "nothing" : function->result->name);
    if (function->result->kind != KIND_VOID)
        statement->expression = settle(reader, parse_expression(reader), function->result);
    expect_lexeme(reader, ";");
    return statement;
}

// jump = ("break" | "continue") ";"
static Statement *parse_jump(SyntaxReader *reader, const Lexeme *at)
{
    if (reader->loops == 0)
        MISTAKE(reader, at, "this %s is not inside a loop", at->name->text);
    expect_lexeme(reader, ";");
    return new_statement(reader, lexeme_is(at, "break") ? STATEMENT_BREAK : STATEMENT_CONTINUE, at);
}

// statement = body | keyword rule | simple
static Statement *parse_statement(SyntaxReader *reader)
{
    static const struct {
        const char *keyword;
        Statement *(*parse)(SyntaxReader *, const Lexeme *);
    } rules[] = {{"if", parse_if},         {"for", parse_for},    {"foreach", parse_foreach},
                 {"while", parse_while},   {"do", parse_do},      {"illuminance", parse_illuminance},
                 {"return", parse_return}, {"break", parse_jump}, {"continue", parse_jump}};
    const Lexeme *at = reader->next;
    Statement *statement = NULL;
    enter_rule(reader);
    for (size_t i = 0; i < COUNT_OF(rules) && !statement; ++i) {
        if (accept_lexeme(reader, rules[i].keyword)) {
            Scope scope = open_scope(reader);
            statement = rules[i].parse(reader, at);
            close_scope(reader, scope);
        }
    }
    if (!statement)
        statement = lexeme_is(at, "{") ? parse_scoped(reader) : parse_simple(reader);
    leave_rule(reader);
    return statement;
}
