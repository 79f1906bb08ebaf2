// Picks among the functions of one name. The arguments decide first, and the type that is wanted only among
// functions that fit them equally well.
#include "shading/parser.h"

#include "base/spelling.h"

#include <string.h>

enum { SHOWN_FORMS = 8, MAX_OPERANDS = 4 };

static const Variable *rest_parameter(const Function *function)
{
    const Variable *last = function->required ? function->parameters.items[function->required - 1] : NULL;
    return last && last->is_rest ? last : NULL;
}

static int call_cost(const Expression *call, const Function *function)
{
    uint32_t count = call->operands.count, required = function->required;
    const Variable *rest = rest_parameter(function);
    bool takes_pairs = function->parameters.count > required;
    if (rest ? count <= required : count < required || (count > required && (!takes_pairs || (count - required) % 2)))
        return NO_CONVERSION;
    int total = 0;
    for (uint32_t k = 0; k < count && total < NO_CONVERSION; ++k) {
        const Expression *argument = call->operands.items[k];
        if (rest && k + 1 >= required)
            total += conversion_cost(argument, rest->type->element);
        else if (k < required)
            total += conversion_cost(argument, function->parameters.items[k]->type);
        else if ((k - required) % 2 == 0 && argument->kind != EXPRESSION_STRING)
            return NO_CONVERSION;
    }
    return total < NO_CONVERSION ? total : NO_CONVERSION;
}

static const char *describe_function(Compiler *compiler, const Function *function)
{
    const char *text = compose_text(compiler, "%s %s(", function->result->name, function->name->text);
    for (uint32_t k = 0; k < function->required && k < 2 * SHOWN_FORMS; ++k) {
        const Variable *parameter = function->parameters.items[k];
        text = compose_text(compiler, "%s%s%s %s%s", text, k ? "; " : "", parameter->type->name, parameter->name->text,
                            parameter->is_rest ? "..." : "");
    }
    return compose_text(compiler, "%s)", text);
}

static bool is_considered(const Expression *call, const Function *function, bool is_internal)
{
    return is_internal ? function->at->file->is_library : sees_function(call->at, function);
}

static _Noreturn void refuse_call(SyntaxReader *reader, const Expression *call, const Name *name, bool is_internal)
{
    Compiler *compiler = reader->compiler;
    const char *given = "", *forms = "";
    for (uint32_t k = 0; k < call->operands.count && k < 2 * SHOWN_FORMS; ++k)
        given = compose_text(compiler, "%s%s%s", given,
                             !k            ? ""
                             : is_internal ? " and "
                                           : ", ",
                             describe_type(call->operands.items[k]));
    if (is_internal)
        MISTAKE(reader, call->at, "`%s` cannot take %s", call->at->name->text, given);
    uint32_t count = 0;
    FOR_EACH (Function *, function, name->functions)
        if (sees_function(call->at, *function) && ++count <= SHOWN_FORMS)
            forms = compose_text(compiler, "%s\n    %s", forms, describe_function(compiler, *function));
    if (count == 0)
        refuse_unknown(reader, call->at, true);
    MISTAKE(reader, call->at, "%s cannot take (%s)\nIts forms are:%s%s", name->text, given, forms,
            count > SHOWN_FORMS ? "\n    and more" : "");
}

static void offer(SyntaxReader *reader, Expression *call, Function *function)
{
    FOR_EACH (Type *, option, call->options)
        if (*option == function->result)
            return;
    PUSH(reader->compiler, call->options, function->result);
    PUSH(reader->compiler, call->candidates, function);
}

// A user's functions take the place of the library's that fit no better.
static Expression *resolve(SyntaxReader *reader, Expression *call, Name *name, bool is_internal)
{
    int least = NO_CONVERSION - 1;
    FOR_EACH (Function *, entry, name->functions) {
        Function *function = *entry;
        int cost = is_considered(call, function, is_internal) ? call_cost(call, function) : NO_CONVERSION;
        bool displaces = cost == least && call->options.count && !function->at->file->is_library &&
                         call->candidates.items[0]->at->file->is_library;
        if (cost < least || displaces) {
            least = cost;
            call->options.count = call->candidates.count = 0;
        }
        if (cost == least)
            offer(reader, call, function);
    }
    if (call->options.count == 0)
        refuse_call(reader, call, name, is_internal);
    return call;
}

Expression *resolve_call(SyntaxReader *reader, Expression *call, Name *name)
{
    return resolve(reader, call, name, false);
}

Expression *library_call(SyntaxReader *reader, const Lexeme *at, const char *name, ...)
{
    Expression *call = new_expression(reader, EXPRESSION_CALL, at, NULL);
    va_list arguments;
    va_start(arguments, name);
    Expression *operands[MAX_OPERANDS] = {0};
    for (size_t k = 0; k < MAX_OPERANDS && (operands[k] = va_arg(arguments, Expression *));)
        ++k;
    va_end(arguments);
    for (size_t k = 0; k < MAX_OPERANDS && operands[k]; ++k)
        add_operand(reader, call, operands[k]);
    return resolve(reader, call, name_of(reader->compiler, name), true);
}

static uint32_t pair_position(SyntaxReader *reader, const Function *function, const Expression *key)
{
    Guess guess = start_guess(key->at->name->text);
    const char *known = "";
    for (uint32_t k = function->required; k < function->parameters.count; ++k) {
        const Name *name = function->parameters.items[k]->name;
        if (name == key->at->name)
            return k;
        consider_name(&guess, name->text);
        known = compose_text(reader->compiler, "%s \"%s\"", known, name->text);
    }
    MISTAKE(reader, key->at, "%s has no option \"%.60s\"%s%s%s; it takes:%s", function->name->text, guess.wrong,
            HINT(guess), known);
}

static Expression *bind_argument(SyntaxReader *reader, const Function *function, const Variable *parameter,
                                 Expression *argument)
{
    // A value that is no variable may be changed freely, unless its change is what the function is for.
    if (parameter->is_written && (parameter->is_export || root_variable(argument))) {
        note_write(reader, argument);
        if (argument->type != parameter->type)
            MISTAKE(reader, argument->at, "%s changes this argument, so it must be %s, not %s", function->name->text,
                    parameter->type->name, argument->type->name);
    }
    return settle(reader, argument, parameter->type);
}

// Afterwards there is an operand for each parameter, which is NULL where a pair was not given.
void bind_call(SyntaxReader *reader, Expression *call, uint32_t position)
{
    Function *function = call->function = call->candidates.items[position];
    if (function->is_open)
        MISTAKE(reader, call->at, "%s calls itself, and functions do not recurse", function->name->text);
    Expressions given = call->operands;
    uint32_t count = function->parameters.count, required = function->required;
    Expression **bound = NEW(reader->compiler, Expression *, count);
    for (uint32_t k = 0; k < required; ++k)
        bound[k] = given.items[k];
    if (rest_parameter(function)) {
        bound[required - 1] = new_expression(reader, EXPRESSION_LIST, call->at, NULL);
        for (uint32_t k = required - 1; k < given.count; ++k)
            add_operand(reader, bound[required - 1], given.items[k]);
    } else {
        for (uint32_t k = required; k < given.count; k += 2)
            bound[pair_position(reader, function, given.items[k])] = given.items[k + 1];
    }
    for (uint32_t k = 0; k < count; ++k)
        if (bound[k])
            bound[k] = bind_argument(reader, function, function->parameters.items[k], bound[k]);
    call->operands = (Expressions){bound, count, count};
}
