// The grammar of expressions, a function a rule.
#include "shading/parser.h"

#include "base/spelling.h"

#include <string.h>

static Expression *parse_unary(SyntaxReader *reader);

Expression *make_number(SyntaxReader *reader, const Lexeme *at, Kind kind, double number)
{
    Expression *expression = new_expression(reader, EXPRESSION_NUMBER, at, basic_type(reader, kind));
    expression->number = number;
    return expression;
}

Expression *make_reference(SyntaxReader *reader, const Lexeme *at, Variable *variable)
{
    Expression *expression = new_expression(reader, EXPRESSION_VARIABLE, at, variable->type);
    expression->variable = variable;
    return expression;
}

static Expression *wrap(SyntaxReader *reader, ExpressionKind kind, const Lexeme *at, Type *type, Expression *operand)
{
    Expression *expression = new_expression(reader, kind, at, type);
    add_operand(reader, expression, operand);
    return expression;
}

// items = [assignment {"," assignment} [","]] closer
static Expression *parse_items(SyntaxReader *reader, Expression *owner, const char *closer)
{
    while (!accept_lexeme(reader, closer)) {
        add_operand(reader, owner, parse_assignment(reader));
        if (!lexeme_is(reader->next, closer) && !accept_lexeme(reader, ","))
            refuse_next(reader, compose_text(reader->compiler, "`,` or `%s`", closer));
    }
    return owner;
}

static Expression *parse_list(SyntaxReader *reader, const Lexeme *at, const char *closer)
{
    Expression *list = parse_items(reader, new_expression(reader, EXPRESSION_LIST, at, NULL), closer);
    list->wants_array = lexeme_is(at, "array");
    offer_list_types(reader, list);
    return list;
}

// A cast gives a value, even if it changes nothing.
static Expression *make_cast(SyntaxReader *reader, const Lexeme *at, Type *type, Expression *operand)
{
    return wrap(reader, EXPRESSION_CONVERT, at, type, settle(reader, operand, type));
}

// construction = type "(" items ")"
static Expression *parse_construction(SyntaxReader *reader)
{
    const Lexeme *at = reader->next;
    Type *type = parse_type(reader);
    expect_lexeme(reader, "(");
    Expression *list = parse_list(reader, at, ")");
    if (list->operands.count == 0) {
        list->type = type;
        return list;
    }
    bool is_cast = list->operands.count == 1 &&
                   (type->kind < KIND_ARRAY || conversion_cost(list->operands.items[0], type) < NO_CONVERSION);
    return make_cast(reader, at, type, is_cast ? list->operands.items[0] : list);
}

static Expression *find_member(SyntaxReader *reader, const Lexeme *name, Expression *whole)
{
    for (uint32_t k = 0; k < whole->type->members.count; ++k) {
        if (whole->type->members.items[k]->name != name->name)
            continue;
        Expression *member = wrap(reader, EXPRESSION_MEMBER, name, whole->type->members.items[k]->type, whole);
        member->position = k;
        return member;
    }
    return NULL;
}

// Within a struct's function, its members need no `this`.
static Expression *parse_reference(SyntaxReader *reader)
{
    const Lexeme *name = reader->next++;
    Variable *variable = find_variable(name), *self = name_of(reader->compiler, "this")->variable;
    Expression *member = self && !name->file->is_library && (!variable || variable->depth < self->depth)
                             ? find_member(reader, name, make_reference(reader, name, self))
                             : NULL;
    if (!member && !variable)
        refuse_unknown(reader, name, false);
    return member ? member : make_reference(reader, name, variable);
}

// call = name "(" items ")"
static Expression *parse_call(SyntaxReader *reader, Expression *receiver)
{
    const Lexeme *name = expect_name(reader, "the name of a function");
    expect_lexeme(reader, "(");
    if (name->name->functions.count == 0 && lexeme_is(name, "array"))
        return parse_list(reader, name, ")");
    if (name->name->functions.count == 0)
        refuse_unknown(reader, name, true);
    Expression *call = new_expression(reader, EXPRESSION_CALL, name, NULL);
    if (receiver)
        add_operand(reader, call, receiver);
    parse_items(reader, call, ")");
    return resolve_call(reader, call, name->name);
}

// primary = number | string {string} | "(" expression ")" | "{" items "}" | construction | call | name
static Expression *parse_primary(SyntaxReader *reader)
{
    const Lexeme *at = reader->next;
    if (at->kind == LEX_INT || at->kind == LEX_FLOAT)
        return make_number(reader, reader->next++, at->kind == LEX_INT ? KIND_INT : KIND_FLOAT, at->number);
    if (at->kind == LEX_STRING) {
        Expression *text = new_expression(reader, EXPRESSION_STRING, reader->next++, basic_type(reader, KIND_STRING));
        while (reader->next->kind == LEX_STRING)
            text = library_call(
                reader, at, "+", text,
                new_expression(reader, EXPRESSION_STRING, reader->next++, basic_type(reader, KIND_STRING)), NULL);
        return text;
    }
    if (accept_lexeme(reader, "(")) {
        Expression *inner = parse_expression(reader);
        expect_lexeme(reader, ")");
        return inner;
    }
    if (accept_lexeme(reader, "{"))
        return parse_list(reader, at, "}");
    if (names_type(at) && !find_variable(at))
        return parse_construction(reader);
    if (at->kind != LEX_WORD || is_keyword(at))
        refuse_next(reader, "a value");
    return lexeme_is(at + 1, "(") ? parse_call(reader, NULL) : parse_reference(reader);
}

// The position of a component's letter, or -1.
static int letter_position(char letter, Kind kind)
{
    const char *letters = is_matrix_kind(kind) ? "xyza" : "xyzwrgbauv", *found = strchr(letters, letter);
    int position = found ? (int)(found - letters) % 4 : is_matrix_kind(kind) && letter == 'w' ? 3 : -1;
    int size = kind == KIND_MATRIX    ? 4
               : kind == KIND_MATRIX3 ? 3
               : is_vector_kind(kind) ? (int)kind_components(kind)
                                      : 0;
    return position < size ? position : -1;
}

static bool spell_components(const char *letters, Kind kind, char digits[5])
{
    size_t count = strlen(letters);
    for (size_t k = 0; k < count; ++k)
        if (count > 4 || letter_position(letters[k], kind) < 0)
            return false;
    memset(digits, 0, 5);
    if (is_matrix_kind(kind) && count == 2)
        digits[0] = "0123456789abcdef"[4 * letter_position(letters[0], kind) + letter_position(letters[1], kind)];
    for (size_t k = 0; k < count && !is_matrix_kind(kind); ++k)
        digits[k] = (char)('0' + letter_position(letters[k], kind));
    return digits[0] != 0;
}

static Expression *make_components(SyntaxReader *reader, const Lexeme *at, Expression *whole, const char digits[5])
{
    Expression *part =
        wrap(reader, EXPRESSION_COMPONENTS, at, basic_type(reader, KIND_INT + (Kind)strlen(digits)), whole);
    memcpy(part->components, digits, sizeof part->components);
    return part;
}

// Settles it as the first of its types that has these components.
static Expression *settle_having(SyntaxReader *reader, Expression *whole, const char *letters)
{
    char digits[5];
    FOR_EACH (Type *, option, whole->options)
        if (!whole->type && spell_components(letters, (*option)->kind, digits))
            return settle(reader, whole, *option);
    return settle(reader, whole, NULL);
}

static Expression *parse_member(SyntaxReader *reader, Expression *whole)
{
    const Lexeme *name = expect_name(reader, "the name of a member or component");
    whole = settle_having(reader, whole, name->name->text);
    char digits[5];
    if (spell_components(name->name->text, whole->type->kind, digits))
        return make_components(reader, name, whole, digits);
    Expression *member = find_member(reader, name, whole);
    if (member)
        return member;
    Guess guess = start_guess(name->name->text);
    FOR_EACH (Variable *, other, whole->type->members)
        consider_name(&guess, (*other)->name->text);
    MISTAKE(reader, name, "%s has no .%.60s%s%s%s", whole->type->name, name->name->text, HINT(guess));
}

Expression *make_index(SyntaxReader *reader, const Lexeme *at, Expression *whole, Expression *index)
{
    whole = settle_having(reader, whole, "z");
    index = settle(reader, index, basic_type(reader, KIND_INT));
    Type *type = whole->type;
    if (type->kind != KIND_ARRAY && !is_vector_kind(type->kind))
        MISTAKE(reader, at, "%s cannot be indexed%s", type->name,
                is_matrix_kind(type->kind) ? "; use getcomp(m, row, column)" : "");
    if (type->kind != KIND_ARRAY && index->kind == EXPRESSION_NUMBER) {
        if (index->number >= kind_components(type->kind))
            MISTAKE(reader, index->at, "%s has no component %.0f", type->name, index->number);
        return make_components(reader, at, whole, (char[5]){(char)('0' + (int)index->number)});
    }
    Expression *element =
        wrap(reader, EXPRESSION_INDEX, at, type->element ? type->element : basic_type(reader, KIND_FLOAT), whole);
    add_operand(reader, element, index);
    return element;
}

// subscript = expression "]" | [assignment] ":" [assignment] "]"
static Expression *parse_subscript(SyntaxReader *reader, const Lexeme *at, Expression *whole)
{
    Expression *first = lexeme_is(reader->next, ":") ? make_number(reader, at, KIND_INT, 0) : parse_assignment(reader);
    Expression *end = !accept_lexeme(reader, ":")    ? NULL
                      : lexeme_is(reader->next, "]") ? make_number(reader, at, KIND_INT, MAX_ARRAY_LENGTH)
                                                     : parse_assignment(reader);
    expect_lexeme(reader, "]");
    return end ? library_call(reader, at, "slice", whole, first, end, NULL) : make_index(reader, at, whole, first);
}

Expression *make_assignment(SyntaxReader *reader, const Lexeme *at, Expression *target, const char *symbol,
                            Expression *value)
{
    note_write(reader, target);
    if (symbol)
        value =
            library_call(reader, at, symbol, new_expression(reader, EXPRESSION_CURRENT, at, target->type), value, NULL);
    Expression *assignment = wrap(reader, EXPRESSION_ASSIGN, at, target->type, target);
    add_operand(reader, assignment, settle(reader, value, target->type));
    return assignment;
}

static bool is_step(const Lexeme *lexeme) { return lexeme_is(lexeme, "++") || lexeme_is(lexeme, "--"); }

static Expression *make_step(SyntaxReader *reader, const Lexeme *at, Expression *target)
{
    return make_assignment(reader, at, target, at->name->text + 1, make_number(reader, at, KIND_INT, 1));
}

// postfix = primary {"." name | "->" call | "[" subscript | "++" | "--"}
static Expression *parse_postfix(SyntaxReader *reader)
{
    for (Expression *value = parse_primary(reader);;) {
        const Lexeme *at = reader->next;
        if (accept_lexeme(reader, ".")) {
            value = parse_member(reader, value);
        } else if (accept_lexeme(reader, "->")) {
            value = parse_call(reader, value);
        } else if (accept_lexeme(reader, "[")) {
            value = parse_subscript(reader, at, value);
        } else if (is_step(at)) {
            value = make_step(reader, reader->next++, value);
            value->kind = EXPRESSION_POSTFIX;
        } else {
            return value;
        }
    }
}

// unary = ("-" | "+" | "~" | "!" | "++" | "--" | "(" type ")") unary | postfix
static Expression *parse_unary(SyntaxReader *reader)
{
    const Lexeme *at = reader->next;
    Expression *value = NULL;
    enter_rule(reader);
    if (accept_lexeme(reader, "-") || accept_lexeme(reader, "+") || accept_lexeme(reader, "~")) {
        value = library_call(reader, at, at->name->text, parse_unary(reader), NULL);
    } else if (accept_lexeme(reader, "!")) {
        value = library_call(reader, at, "==", settle_condition(reader, parse_unary(reader)),
                             make_number(reader, at, KIND_INT, 0), NULL);
    } else if (is_step(at)) {
        ++reader->next;
        value = make_step(reader, at, parse_unary(reader));
    } else if (lexeme_is(at, "(") && is_keyword(at + 1) && at[1].name->type && lexeme_is(at + 2, ")")) {
        reader->next += 3;
        value = make_cast(reader, at + 1, at[1].name->type, parse_unary(reader));
    } else {
        value = parse_postfix(reader);
    }
    leave_rule(reader);
    return value;
}

static Expression *make_logic(SyntaxReader *reader, const Lexeme *at, Expression *left, Expression *right)
{
    bool is_and = lexeme_is(at, "&&");
    Expression *settled = make_number(reader, at, KIND_INT, !is_and);
    right = library_call(reader, at, "!=", settle_condition(reader, right), make_number(reader, at, KIND_INT, 0), NULL);
    return make_choice(reader, at, left, is_and ? right : settled, is_and ? settled : right);
}

// operation = unary {operator operation}, with the operators that bind at least this tightly
static Expression *parse_operation(SyntaxReader *reader, int weakest)
{
    Expression *left = parse_unary(reader);
    for (int strength = 0; (strength = binding_strength(reader->next)) >= weakest;) {
        const Lexeme *at = reader->next++;
        Expression *right = parse_operation(reader, strength + 1);
        left = lexeme_is(at, "&&") || lexeme_is(at, "||") ? make_logic(reader, at, left, right)
                                                          : library_call(reader, at, at->name->text, left, right, NULL);
    }
    return left;
}

// assignment = operation ["?" expression ":" assignment | ("=" | "+=" | ...) assignment]
Expression *parse_assignment(SyntaxReader *reader)
{
    enter_rule(reader);
    Expression *value = parse_operation(reader, 1);
    const Lexeme *at = reader->next;
    int length = at->kind == LEX_SYMBOL ? (int)strlen(at->name->text) : 0;
    if (accept_lexeme(reader, "?")) {
        Expression *yes = parse_expression(reader);
        expect_lexeme(reader, ":");
        value = make_choice(reader, at, value, yes, parse_assignment(reader));
    } else if (length && at->name->text[length - 1] == '=') {
        ++reader->next;
        const char *symbol = length > 1 ? compose_text(reader->compiler, "%.*s", length - 1, at->name->text) : NULL;
        value = make_assignment(reader, at, value, symbol, parse_assignment(reader));
    }
    leave_rule(reader);
    return value;
}

// expression = assignment {"," assignment}
Expression *parse_expression(SyntaxReader *reader)
{
    Expression *value = parse_assignment(reader);
    while (lexeme_is(reader->next, ",")) {
        const Lexeme *at = reader->next++;
        Expression *second = settle_unused(reader, parse_assignment(reader));
        value = wrap(reader, EXPRESSION_SEQUENCE, at, second->type, settle_unused(reader, value));
        add_operand(reader, value, second);
    }
    return value;
}
