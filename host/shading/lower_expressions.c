// Turns expressions into instructions.
#include "shading/lowering.h"

#include <string.h>

// Something that can be read and written, with its indices worked out once.
typedef struct Spot {
    const Type *type;
    Value leaves; // its own, or those of its array's elements
    const Type *array_type;
    Value array;
    const struct Spot *vector; // if it is components of that
    const char *components;    // NULL for the one at `index`
    uint32_t index;
} Spot;

static uint32_t load_one(Lowering *lowering, const Spot *spot);

static Spot locate(Lowering *lowering, const Expression *expression)
{
    Spot spot = {.type = expression->type};
    if (expression->kind == EXPRESSION_VARIABLE) {
        spot.leaves = expression->variable->registers;
        return spot;
    }
    if (expression->kind < EXPRESSION_MEMBER || expression->kind > EXPRESSION_INDEX) {
        spot.leaves = lower_expression(lowering, expression);
        return spot;
    }
    Spot *whole = NEW(lowering->compiler, Spot, 1);
    enter_node(lowering);
    *whole = locate(lowering, expression->operands.items[0]);
    leave_node(lowering);
    if (expression->kind == EXPRESSION_MEMBER) {
        for (uint32_t k = 0; k < expression->position; ++k)
            whole->leaves += whole->type->members.items[k]->type->leaves.count;
        whole->type = spot.type;
        return *whole;
    }
    if (expression->kind == EXPRESSION_INDEX)
        spot.index = COMPUTE(lowering, KIND_INT, "$0", lower_expression(lowering, expression->operands.items[1])[0]);
    if (whole->type->kind == KIND_ARRAY)
        return (Spot){spot.type, whole->leaves + 1, whole->type, whole->leaves, .index = spot.index};
    spot.vector = whole;
    spot.components = expression->kind == EXPRESSION_COMPONENTS ? expression->components : NULL;
    return spot;
}

static bool is_direct(const Spot *spot) { return !spot->array && !spot->vector; }

// A negative index counts from the end, and what lies outside is zero.
static Value load(Lowering *lowering, const Spot *spot)
{
    if (spot->vector && spot->components)
        return single(lowering,
                      COMPUTE(lowering, spot->type->kind, compose_text(lowering->compiler, "$0.s%s", spot->components),
                              load_one(lowering, spot->vector)));
    if (spot->vector)
        return single(lowering, COMPUTE(lowering, KIND_FLOAT,
                                        compose_text(lowering->compiler, "component%u($0, $1)",
                                                     kind_components(spot->vector->type->kind)),
                                        load_one(lowering, spot->vector), spot->index));
    if (!spot->array)
        return spot->leaves;
    uint32_t position = COMPUTE(lowering, KIND_INT, "array_position($0, $1)", spot->index, spot->array[0]);
    Value value = NEW(lowering->compiler, uint32_t, spot->type->leaves.count);
    for (uint32_t k = 0; k < spot->type->leaves.count; ++k)
        value[k] = COMPUTE(lowering, spot->type->leaves.items[k].kind, "(uint)$1 < (uint)$2 ? $0[$1] : $z",
                           spot->leaves[k], position, spot->array[0]);
    return value;
}

static uint32_t load_one(Lowering *lowering, const Spot *spot) { return load(lowering, spot)[0]; }

// An array grows to hold an element past its end.
static void store(Lowering *lowering, const Spot *spot, Value value)
{
    if (is_direct(spot)) {
        copy_value(lowering, spot->type, spot->leaves, value);
    } else if (spot->vector) {
        Value whole = load(lowering, spot->vector);
        const char *form = spot->components ? compose_text(lowering->compiler, "$t.s%s = $0", spot->components)
                                            : compose_text(lowering->compiler, "$t = with_component%u($t, $1, $0)",
                                                           kind_components(spot->vector->type->kind));
        emit(lowering,
             (Instruction){.op = OP_UPDATE, .form = form, .target = whole[0], OPERANDS(value[0], spot->index)});
        if (!is_direct(spot->vector))
            store(lowering, spot->vector, whole);
    } else if (spot->array) {
        uint32_t position = COMPUTE(lowering, KIND_INT, "array_position($0, $1)", spot->index, spot->array[0]);
        resize_array(lowering, spot->array_type, spot->array,
                     COMPUTE(lowering, KIND_INT, "MAX(MIN($0, MAX_ARRAY_LENGTH) + 1, $1)", position, spot->array[0]));
        for (uint32_t k = 0; k < spot->type->leaves.count; ++k)
            emit(lowering, (Instruction){.op = OP_UPDATE,
                                         .form = "if ($0 >= 0) $t[$0] = $1",
                                         .target = spot->leaves[k],
                                         OPERANDS(position, value[k])});
    }
}

static void tell_watcher(Lowering *lowering, const Expression *target)
{
    const Variable *variable = root_variable(target);
    if (variable && variable->watcher && !target->at->file->is_library)
        inline_function(lowering, variable->watcher);
}

static Value lower_assignment(Lowering *lowering, const Expression *expression)
{
    Spot spot = locate(lowering, expression->operands.items[0]);
    const Spot *outer = lowering->assigned;
    Value before = expression->kind == EXPRESSION_POSTFIX ? copy_of(lowering, spot.type, load(lowering, &spot)) : NULL;
    lowering->assigned = &spot;
    Value value = lower_expression(lowering, expression->operands.items[1]);
    lowering->assigned = outer;
    store(lowering, &spot, value);
    tell_watcher(lowering, expression->operands.items[0]);
    return before ? before : value;
}

// A variable is passed as its own registers. An element or a component is copied in and out again.
static Value lower_call(Lowering *lowering, const Expression *call)
{
    const Function *function = call->function;
    uint32_t count = function->parameters.count;
    Spot *spots = NEW(lowering->compiler, Spot, count);
    Value *arguments = NEW(lowering->compiler, Value, count);
    for (uint32_t k = 0; k < count; ++k) {
        const Variable *parameter = function->parameters.items[k];
        const Expression *argument = call->operands.items[k] ? call->operands.items[k] : parameter->initial;
        spots[k] = locate(lowering, argument);
        arguments[k] = load(lowering, spots + k);
        // The library reads its strings before it changes any, so they can be the constants that they hold.
        bool is_fixed =
            !root_variable(argument) || (parameter->type->kind == KIND_STRING && function->at->file->is_library);
        if (parameter->is_written && !root_variable(argument))
            arguments[k] = copy_of(lowering, parameter->type, arguments[k]);
        else if (!parameter->is_written && is_fixed && parameter->type->leaves.count == 1)
            arguments[k] = single(lowering, simplest(lowering, arguments[k][0]));
    }
    for (uint32_t k = 0; k < count; ++k)
        function->parameters.items[k]->registers = arguments[k];
    Value result =
        function->form ? lower_intrinsic(lowering, function, arguments) : inline_function(lowering, function);
    for (uint32_t k = 0; k < function->required; ++k) {
        const Expression *argument = call->operands.items[k];
        if (!argument || !function->parameters.items[k]->is_written || !root_variable(argument))
            continue;
        if (!is_direct(spots + k))
            store(lowering, spots + k, arguments[k]);
        tell_watcher(lowering, argument);
    }
    return result;
}

static Value lower_array(Lowering *lowering, const Type *type, Expressions items)
{
    Value array = new_value(lowering, type);
    array[0] = int_constant(lowering, (int32_t)items.count);
    for (uint32_t k = 1; k < type->leaves.count; ++k) {
        register_at(lowering, array[k])->capacity = items.count ? items.count : 1;
        emit(lowering, (Instruction){.form = "(void)$t", .target = array[k]}); // what it held is not needed
    }
    for (uint32_t i = 0; i < items.count; ++i) {
        Value item = lower_expression(lowering, items.items[i]);
        for (uint32_t k = 1; k < type->leaves.count; ++k)
            emit(lowering, (Instruction){.op = OP_UPDATE,
                                         .form = "$t[$0] = $1",
                                         .target = array[k],
                                         OPERANDS(int_constant(lowering, (int32_t)i), item[k - 1])});
    }
    return array;
}

static Value lower_struct(Lowering *lowering, const Type *type, Expressions items)
{
    Value value = NEW(lowering->compiler, uint32_t, type->leaves.count), next = value;
    for (uint32_t k = 0; k < type->members.count; ++k) {
        const Variable *member = type->members.items[k];
        const Expression *item = k < items.count ? items.items[k] : member->initial;
        Value part = item ? copy_of(lowering, member->type, lower_expression(lowering, item))
                          : default_value(lowering, member->type);
        next = mempcpy(next, part, member->type->leaves.count * sizeof *part);
    }
    return value;
}

Value default_value(Lowering *lowering, const Type *type)
{
    if (type->kind < KIND_ARRAY)
        return single(lowering, type->kind == KIND_VOID ? 0 : zero_constant(lowering, type->kind));
    return (type->kind == KIND_ARRAY ? lower_array : lower_struct)(lowering, type, (Expressions){0});
}

static uint32_t gather(Lowering *lowering, Kind kind, uint32_t *parts, uint32_t count)
{
    static const char *const forms[] = {[KIND_FLOAT] = "$0",
                                        [KIND_VECTOR2] = "(float2)($0, $1)",
                                        [KIND_VECTOR] = "(float3)($0, $1, $2)",
                                        [KIND_VECTOR4] = "(float4)($0, $1, $2, $3)",
                                        [KIND_MATRIX3] = "(float16)($0, 0.0F, $1, 0.0F, $2, 0.0F, (float4)(0.0F))",
                                        [KIND_MATRIX] = "(float16)($0, $1, $2, $3)"};
    uint32_t rows[4], size = kind == KIND_MATRIX3 ? 3 : 4;
    for (uint32_t row = 0; count > 4 && row < size; ++row)
        rows[row] = gather(lowering, size == 3 ? KIND_VECTOR : KIND_VECTOR4, parts + (size_t)row * size, size);
    return emit_new(lowering, kind,
                    (Instruction){.form = forms[kind],
                                  .operands = count > 4 ? rows : parts,
                                  .operand_count = count > 4 ? size : count});
}

static Value lower_list(Lowering *lowering, const Expression *list)
{
    Expressions items = list->operands;
    if (items.count == 0)
        return default_value(lowering, list->type);
    if (list->type->kind >= KIND_ARRAY)
        return (list->type->kind == KIND_ARRAY ? lower_array : lower_struct)(lowering, list->type, items);
    uint32_t *parts = NEW(lowering->compiler, uint32_t, items.count);
    for (uint32_t k = 0; k < items.count; ++k)
        parts[k] = lower_expression(lowering, items.items[k])[0];
    return single(lowering, gather(lowering, list->type->kind, parts, items.count));
}

static Value lower_choice(Lowering *lowering, const Expression *choice)
{
    Value result = new_value(lowering, choice->type);
    uint32_t otherwise = new_label(lowering), end = new_label(lowering);
    jump_unless(lowering, lower_expression(lowering, choice->operands.items[0])[0], otherwise);
    for (uint32_t k = 1; k <= 2; ++k) {
        if (!lowering->is_unreachable)
            copy_value(lowering, choice->type, result, lower_expression(lowering, choice->operands.items[k]));
        jump_unless(lowering, 0, end);
        place_label(lowering, k == 1 ? otherwise : end);
    }
    return result;
}

static Value lower_conversion(Lowering *lowering, const Expression *conversion)
{
    const Expression *operand = conversion->operands.items[0];
    Value value = lower_expression(lowering, operand);
    return operand->type == conversion->type ? copy_of(lowering, operand->type, value)
                                             : single(lowering, convert(lowering, value[0], conversion->type->kind));
}

static Value lower_by_kind(Lowering *lowering, const Expression *expression)
{
    switch (expression->kind) {
    case EXPRESSION_NUMBER:
        return single(lowering, expression->type->kind == KIND_INT
                                    ? int_constant(lowering, (int32_t)(uint32_t)expression->number)
                                    : float_constant(lowering, (float)expression->number));
    case EXPRESSION_STRING:
        return single(lowering,
                      string_constant(lowering, (StringSource){SOURCE_TEXT, expression->at->name->text, 0, 0}));
    case EXPRESSION_CALL: return lower_call(lowering, expression);
    case EXPRESSION_LIST: return lower_list(lowering, expression);
    case EXPRESSION_CONVERT: return lower_conversion(lowering, expression);
    case EXPRESSION_ASSIGN:
    case EXPRESSION_POSTFIX: return lower_assignment(lowering, expression);
    case EXPRESSION_CURRENT: return load(lowering, lowering->assigned);
    case EXPRESSION_CHOICE: return lower_choice(lowering, expression);
    case EXPRESSION_SEQUENCE:
        lower_expression(lowering, expression->operands.items[0]);
        return lower_expression(lowering, expression->operands.items[1]);
    default: {
        Spot spot = locate(lowering, expression);
        return load(lowering, &spot);
    }
    }
}

Value lower_expression(Lowering *lowering, const Expression *expression)
{
    const Lexeme *outer = lowering->site;
    lowering->site = expression->at->file->is_library ? outer : expression->at;
    enter_node(lowering);
    Value value = lower_by_kind(lowering, expression);
    leave_node(lowering);
    lowering->site = outer;
    return value;
}
