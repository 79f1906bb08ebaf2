// Turns statements, and the shader as a whole, into instructions.
#include "shading/lowering.h"

static void lower_statement(Lowering *lowering, const Statement *statement);

static Value initial_value(Lowering *lowering, const Variable *variable)
{
    return variable->initial ? lower_expression(lowering, variable->initial) : default_value(lowering, variable->type);
}

// A variable that never changes is the constant that it starts as, in every region.
static void bind_variable(Lowering *lowering, Variable *variable, Value value)
{
    variable->registers = copy_of(lowering, variable->type, value);
    for (uint32_t k = 0; k < variable->type->leaves.count && !variable->is_written; ++k)
        variable->registers[k] = simplest(lowering, variable->registers[k]);
}

static void lower_if(Lowering *lowering, const Statement *statement)
{
    uint32_t otherwise = new_label(lowering), end = new_label(lowering);
    jump_unless(lowering, lower_expression(lowering, statement->expression)[0], otherwise);
    lower_statement(lowering, statement->parts.items[0]);
    if (statement->parts.count > 1)
        jump_unless(lowering, 0, end);
    place_label(lowering, otherwise);
    if (statement->parts.count > 1)
        lower_statement(lowering, statement->parts.items[1]);
    place_label(lowering, end);
}

static void test_loop(Lowering *lowering, const Statement *loop)
{
    if (loop->expression)
        jump_unless(lowering, lower_expression(lowering, loop->expression)[0], lowering->function.loop_end);
}

static void lower_loop(Lowering *lowering, const Statement *loop)
{
    Inlining outer = lowering->function;
    uint32_t label = new_label(lowering), returns = lowering->jumps.items[outer.end];
    uint32_t end = lowering->function.loop_end = new_label(lowering);
    lowering->function.loop_next = new_label(lowering);
    emit(lowering, (Instruction){.op = OP_LOOP, .label = label});
    ++lowering->region;
    if (!loop->tests_last)
        test_loop(lowering, loop);
    lower_statement(lowering, loop->parts.items[0]);
    place_label(lowering, lowering->function.loop_next);
    if (loop->step)
        lower_expression(lowering, loop->step);
    if (loop->tests_last)
        test_loop(lowering, loop);
    lowering->is_unreachable = false;
    emit(lowering,
         (Instruction){.op = OP_REPEAT,
                       .label = label,
                       .is_endless = !lowering->jumps.items[end] && lowering->jumps.items[outer.end] == returns});
    lowering->is_unreachable = true;
    place_label(lowering, end);
    lowering->function = outer;
}

static void lower_by_kind(Lowering *lowering, const Statement *statement)
{
    const Inlining *function = &lowering->function;
    switch (statement->kind) {
    case STATEMENT_BLOCK:
        FOR_EACH (Statement *, part, statement->parts)
            lower_statement(lowering, *part);
        break;
    case STATEMENT_DECLARE:
        bind_variable(lowering, statement->variable, initial_value(lowering, statement->variable));
        break;
    case STATEMENT_EVALUATE: lower_expression(lowering, statement->expression); break;
    case STATEMENT_IF: lower_if(lowering, statement); break;
    case STATEMENT_LOOP: lower_loop(lowering, statement); break;
    case STATEMENT_BREAK: jump_unless(lowering, 0, function->loop_end); break;
    case STATEMENT_CONTINUE: jump_unless(lowering, 0, function->loop_next); break;
    case STATEMENT_RETURN:
        if (statement->expression) {
            Value value = lower_expression(lowering, statement->expression);
            copy_value(lowering, statement->expression->type, function->result, value);
        }
        jump_unless(lowering, 0, function->end);
    }
}

static void lower_statement(Lowering *lowering, const Statement *statement)
{
    if (lowering->is_unreachable)
        return;
    const Lexeme *outer = lowering->site;
    lowering->site = statement->at->file->is_library ? outer : statement->at;
    enter_node(lowering);
    lower_by_kind(lowering, statement);
    leave_node(lowering);
    lowering->site = outer;
}

Value inline_function(Lowering *lowering, const Function *function)
{
    Inlining outer = lowering->function;
    Value result = new_value(lowering, function->result);
    lowering->function = (Inlining){.result = result, .end = new_label(lowering)};
    lower_statement(lowering, function->body);
    if (!lowering->is_unreachable) // it ends without a return
        copy_value(lowering, function->result, result, default_value(lowering, function->result));
    place_label(lowering, lowering->function.end);
    lowering->function = outer;
    return result;
}

// The scene's value for parameter k, if it gives one.
static Value read_parameter(Lowering *lowering, const Variable *parameter, uint32_t k)
{
    static const char *const forms[KIND_BSDF] = {
        [KIND_INT] = "int_parameter(call, %u, $0)",
        [KIND_FLOAT] = "parameter(call, %u, $d, (float4)($0)).x",
        [KIND_VECTOR2] = "parameter(call, %u, $d, $0.xyxy).xy",
        [KIND_VECTOR] = "parameter(call, %u, $d, $0.xyzz).xyz",
        [KIND_VECTOR4] = "parameter(call, %u, $d, $0)",
        [KIND_MATRIX3] = "shader_value(call, %1$u)->is_set ? matrix_element(call, %1$u, 0) : $0",
        [KIND_MATRIX] = "shader_value(call, %1$u)->is_set ? matrix_element(call, %1$u, 0) : $0"};
    Value value = initial_value(lowering, parameter);
    Kind kind = parameter->type->kind;
    if (kind == KIND_STRING) {
        const Register *fallback = register_at(lowering, simplest(lowering, value[0]));
        if (!fallback->literal)
            refuse(lowering->compiler, parameter->at, "the default of a string must be known before rendering");
        return single(lowering, string_constant(
                                    lowering, (StringSource){SOURCE_PARAMETER, NULL, k, (uint32_t)fallback->integer}));
    }
    return kind < KIND_BSDF
               ? single(lowering, COMPUTE(lowering, kind, compose_text(lowering->compiler, forms[kind], k), value[0]))
               : value;
}

static void read_array_parameter(Lowering *lowering, Value array, Kind kind, uint32_t k)
{
    static const char *const elements[KIND_BSDF] = {
        [KIND_INT] = "int_element(call, $0, i)",           [KIND_FLOAT] = "vector_element(call, $0, i).x",
        [KIND_VECTOR2] = "vector_element(call, $0, i).xy", [KIND_VECTOR] = "vector_element(call, $0, i).xyz",
        [KIND_VECTOR4] = "vector_element(call, $0, i)",    [KIND_MATRIX3] = "matrix_element(call, $0, i)",
        [KIND_MATRIX] = "matrix_element(call, $0, i)",     [KIND_STRING] = "int_element(call, $0, i)"};
    uint32_t number = int_constant(lowering, (int32_t)k);
    uint32_t source = kind == KIND_STRING ? string_constant(lowering, (StringSource){SOURCE_PARAMETER, NULL, k, 0}) : 0;
    register_at(lowering, array[1])->capacity = MAX_ARRAY_LENGTH;
    emit(lowering,
         (Instruction){.op = OP_UPDATE,
                       .form = compose_text(lowering->compiler,
                                            "for (uint i = 0; i < shader_value(call, $0)->count; ++i) $t[i] = %s",
                                            elements[kind]),
                       .target = array[1],
                       OPERANDS(number, source)});
    emit(lowering, (Instruction){.op = OP_UPDATE,
                                 .form = "if (shader_value(call, $0)->is_set) $t = shader_value(call, $0)->count",
                                 .target = array[0],
                                 OPERANDS(number)});
}

static void bind_parameter(Lowering *lowering, const Syntax *syntax, uint32_t k)
{
    Variable *parameter = syntax->main->parameters.items[k];
    const Type *element = parameter->type->element;
    lowering->site = parameter->at;
    Value value = read_parameter(lowering, parameter, k);
    if (element && element->kind < KIND_BSDF) {
        parameter->registers = copy_of(lowering, parameter->type, value);
        read_array_parameter(lowering, parameter->registers, element->kind, k);
    } else if (parameter == syntax->emission_parameter) {
        parameter->registers = syntax->emission->registers;
        copy_value(lowering, parameter->type, parameter->registers, value);
    } else {
        bind_variable(lowering, parameter, value);
    }
    if (parameter->type->kind <= KIND_VECTOR4)
        lowering->routine->parameters[k] = parameter->registers[0];
}

// A copy has room for all that its original can hold.
static void spread_capacities(Routine *routine)
{
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH (Instruction, instruction, routine->code) {
            Register *target = routine->registers.items + instruction->target;
            uint32_t needed =
                instruction->operand_count ? routine->registers.items[instruction->operands[0]].capacity : 0;
            if (target->capacity && target->capacity < needed) {
                target->capacity = needed;
                grew = true;
            }
        }
    }
}

Routine *lower_shader(Compiler *compiler, const Syntax *syntax, Pipeline pipeline, Strings *strings)
{
    Routine *routine = NEW(compiler, Routine, 1);
    routine->parameter_count = syntax->main->parameters.count;
    routine->parameters = NEW(compiler, uint32_t, routine->parameter_count);
    Lowering lowering = {
        .compiler = compiler, .routine = routine, .strings = strings, .pipeline = pipeline, .site = syntax->main->at};
    new_register(&lowering, KIND_VOID);
    add_source(compiler, strings, (StringSource){SOURCE_TEXT, "", 0, 0}, lowering.site);
    FOR_EACH (Variable *, global, syntax->globals)
        bind_variable(&lowering, *global, initial_value(&lowering, *global));
    for (uint32_t k = 0; k < routine->parameter_count; ++k)
        bind_parameter(&lowering, syntax, k);
    lowering.site = syntax->main->at;
    emit(&lowering, (Instruction){.op = OP_BEGIN});
    lowering.is_in_body = true;
    inline_function(&lowering, syntax->main);
    inline_function(&lowering, syntax->finish);
    emit(&lowering, (Instruction){.op = OP_END});
    spread_capacities(routine);
    find_own_normals(compiler, routine);
    add_derivatives(compiler, routine);
    return routine;
}
