// The types that an expression can give, and how the type that is wanted of it picks one.
#include "shading/parser.h"

enum { MAX_HEIGHT = 500, NARROWING = 100 };

Expression *new_expression(SyntaxReader *reader, ExpressionKind kind, const Lexeme *at, Type *type)
{
    Expression *expression = NEW(reader->compiler, Expression, 1);
    *expression = (Expression){.kind = kind, .at = at, .type = type};
    return expression;
}

void add_operand(SyntaxReader *reader, Expression *expression, Expression *operand)
{
    PUSH(reader->compiler, expression->operands, operand);
    expression->height = operand->height >= expression->height ? operand->height + 1 : expression->height;
    if (expression->height > MAX_HEIGHT)
        MISTAKE(reader, expression->at, "this expression is more than %d operations deep", MAX_HEIGHT);
}

// A vector never becomes a float unasked: that is nearly always a mistake.
static int cost_between(const Type *from, const Type *to)
{
    Kind a = from->kind, b = to->kind;
    if (from == to)
        return 0;
    if ((a == KIND_INT || a == KIND_FLOAT) && b >= KIND_INT && b <= KIND_MATRIX)
        return b == KIND_INT ? NARROWING : (a == KIND_INT) + (b == KIND_FLOAT ? 0 : b == KIND_VECTOR ? 3 : 2 + (int)b);
    if ((is_vector_kind(a) && is_vector_kind(b)) || (is_matrix_kind(a) && is_matrix_kind(b)))
        return a < b ? 10 + (int)b : 2 * NARROWING - (int)b;
    return NO_CONVERSION;
}

// The type of a list's item at this position when the list fills `type`, or NULL.
static Type *item_type(const Expression *list, const Type *type, uint32_t position)
{
    if (type->kind == KIND_ARRAY)
        return type->element;
    bool fits = type->kind == KIND_STRUCT && !list->wants_array && position < type->members.count;
    return fits ? type->members.items[position]->type : NULL;
}

static bool fills_directly(const Expression *expression, const Type *type)
{
    return expression->kind == EXPRESSION_LIST && !expression->type && type->kind >= KIND_ARRAY;
}

static int filling_cost(const Expression *list, const Type *type)
{
    int worst = 0;
    for (uint32_t k = 0; k < list->operands.count && worst < NO_CONVERSION; ++k) {
        const Type *item = item_type(list, type, k);
        int cost = item ? conversion_cost(list->operands.items[k], item) : NO_CONVERSION;
        worst = cost > worst ? cost : worst;
    }
    return worst < NO_CONVERSION ? worst + !list->wants_array : NO_CONVERSION;
}

// Of equally good options, the first.
static uint32_t best_option(const Expression *expression, const Type *type)
{
    uint32_t best = 0;
    for (uint32_t k = 1; type && k < expression->options.count; ++k)
        if (cost_between(expression->options.items[k], type) < cost_between(expression->options.items[best], type))
            best = k;
    return best;
}

int conversion_cost(const Expression *expression, const Type *type)
{
    if (expression->type)
        return cost_between(expression->type, type);
    if (fills_directly(expression, type))
        return filling_cost(expression, type);
    return expression->options.count ? cost_between(expression->options.items[best_option(expression, type)], type)
                                     : NO_CONVERSION;
}

const char *describe_type(const Expression *expression)
{
    return expression->type            ? expression->type->name
           : expression->options.count ? expression->options.items[0]->name
                                       : "this list";
}

static bool holds_only(const Expression *list, const Type *type, int most)
{
    FOR_EACH (Expression *, item, list->operands)
        if (conversion_cost(*item, type) > most)
            return false;
    return true;
}

static Type *row_type(SyntaxReader *reader, uint32_t count)
{
    return basic_type(reader, count == 3 ? KIND_VECTOR : KIND_VECTOR4);
}

void offer_list_types(SyntaxReader *reader, Expression *list)
{
    uint32_t count = list->operands.count;
    if (count == 0 || list->wants_array)
        return;
    for (Kind kind = KIND_FLOAT; kind <= KIND_MATRIX; ++kind)
        if (kind_components(kind) == count && holds_only(list, basic_type(reader, KIND_FLOAT), 1))
            PUSH(reader->compiler, list->options, basic_type(reader, kind));
    if ((count == 3 || count == 4) && holds_only(list, row_type(reader, count), 0))
        PUSH(reader->compiler, list->options, basic_type(reader, count == 3 ? KIND_MATRIX3 : KIND_MATRIX));
}

static void settle_list(SyntaxReader *reader, Expression *list, Type *type)
{
    uint32_t count = list->operands.count;
    if (type->kind == KIND_ARRAY && count > MAX_ARRAY_LENGTH)
        MISTAKE(reader, list->at, "an array holds at most %d elements, not %u", MAX_ARRAY_LENGTH, count);
    for (uint32_t k = 0; k < count; ++k) {
        Type *item = type->kind >= KIND_ARRAY               ? item_type(list, type, k)
                     : count == kind_components(type->kind) ? basic_type(reader, KIND_FLOAT)
                                                            : row_type(reader, count);
        if (!item)
            MISTAKE(reader, list->operands.items[k]->at, "%s has no member for this value", type->name);
        list->operands.items[k] = settle(reader, list->operands.items[k], item);
    }
    list->type = type;
}

// For a list that nothing asks a type of: an array of its widest item.
static Type *array_for(SyntaxReader *reader, Expression *list)
{
    if (list->operands.count == 0)
        MISTAKE(reader, list->at, "the type of this empty list cannot be told");
    Type *element = NULL;
    FOR_EACH (Expression *, item, list->operands) {
        *item = settle(reader, *item, NULL);
        element = element && cost_between((*item)->type, element) < NARROWING ? element : (*item)->type;
    }
    return array_of(reader, list->at, element);
}

Expression *settle(SyntaxReader *reader, Expression *expression, Type *wanted)
{
    if (wanted && fills_directly(expression, wanted)) {
        settle_list(reader, expression, wanted);
    } else if (!expression->type && expression->options.count == 0) {
        if (wanted)
            MISTAKE(reader, expression->at, "this list of %u values cannot be %s", expression->operands.count,
                    wanted->name);
        settle_list(reader, expression, array_for(reader, expression));
    } else if (!expression->type) {
        uint32_t best = best_option(expression, wanted);
        Type *type = expression->options.items[best];
        if (expression->kind == EXPRESSION_CALL)
            bind_call(reader, expression, best);
        else if (expression->kind == EXPRESSION_LIST)
            settle_list(reader, expression, type);
        for (uint32_t k = 1; expression->kind == EXPRESSION_CHOICE && k < 3; ++k)
            expression->operands.items[k] = settle(reader, expression->operands.items[k], type);
        expression->type = type;
    }
    if (!wanted || expression->type == wanted)
        return expression;
    if (cost_between(expression->type, wanted) == NO_CONVERSION)
        MISTAKE(reader, expression->at, "expected %s here, but this is %s%s", wanted->name, expression->type->name,
                is_vector_kind(expression->type->kind) && wanted->kind <= KIND_FLOAT
                    ? "; take a component such as .x, or avg( )"
                    : "");
    Expression *conversion = new_expression(reader, EXPRESSION_CONVERT, expression->at, wanted);
    add_operand(reader, conversion, expression);
    return conversion;
}

Expression *settle_unused(SyntaxReader *reader, Expression *expression)
{
    Type *nothing = basic_type(reader, KIND_VOID);
    return settle(reader, expression, conversion_cost(expression, nothing) == 0 ? nothing : NULL);
}

Expression *settle_condition(SyntaxReader *reader, Expression *expression)
{
    expression = settle(reader, expression, NULL);
    Kind kind = expression->type->kind;
    if (kind == KIND_INT)
        return expression;
    if (kind == KIND_VOID || (kind > KIND_VECTOR4 && kind != KIND_STRING))
        MISTAKE(reader, expression->at, "%s cannot be a condition", expression->type->name);
    Expression *zero = new_expression(reader, EXPRESSION_LIST, expression->at, expression->type);
    return settle(reader, library_call(reader, expression->at, "!=", expression, zero, NULL), NULL);
}

Expression *make_choice(SyntaxReader *reader, const Lexeme *at, Expression *test, Expression *yes, Expression *no)
{
    Expression *choice = new_expression(reader, EXPRESSION_CHOICE, at, NULL), *branches[] = {yes, no};
    add_operand(reader, choice, settle_condition(reader, test));
    int least = NO_CONVERSION - 1;
    for (size_t b = 0; b < 2; ++b) {
        Expression *branch = branches[b];
        add_operand(reader, choice, branch);
        for (uint32_t k = 0; k < (branch->type ? 1 : branch->options.count); ++k) {
            Type *type = branch->type ? branch->type : branch->options.items[k];
            int cost = conversion_cost(yes, type) + conversion_cost(no, type);
            bool is_new = true;
            FOR_EACH (Type *, option, choice->options)
                is_new &= *option != type;
            choice->options.count = cost < least ? 0 : choice->options.count;
            if (cost <= least && is_new)
                PUSH(reader->compiler, choice->options, type);
            least = cost < least ? cost : least;
        }
    }
    if (choice->options.count == 0)
        MISTAKE(reader, at, "the branches of ? have no type in common: %s and %s", describe_type(yes),
                describe_type(no));
    return choice;
}

Variable *root_variable(const Expression *expression)
{
    while (expression->kind == EXPRESSION_MEMBER || expression->kind == EXPRESSION_COMPONENTS ||
           expression->kind == EXPRESSION_INDEX)
        expression = expression->operands.items[0];
    return expression->variable;
}

void note_write(SyntaxReader *reader, const Expression *target)
{
    Variable *variable = root_variable(target);
    if (!variable)
        MISTAKE(reader, target->at, "this is a value, not a variable, so it cannot be changed");
    if (variable->is_const && variable->is_global && variable->at->file->is_library)
        MISTAKE(reader, target->at, "a %s shader cannot change %s; change a copy of it",
                CONTEXT_NAMES[reader->syntax.context], variable->name->text);
    if (variable->is_const)
        MISTAKE(reader, target->at, "%s is const, so it cannot be changed", variable->name->text);
    for (const Expression *part = target; part->kind != EXPRESSION_VARIABLE; part = part->operands.items[0])
        for (const char *c = part->components; *c; ++c)
            for (const char *later = c + 1; *later; ++later)
                if (*later == *c)
                    MISTAKE(reader, part->at, "a component cannot be assigned twice at once");
    variable->is_written = true;
}
