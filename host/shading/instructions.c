// Adds registers and instructions to a routine.
#include "shading/lowering.h"

#include <string.h>

enum { MAX_INSTRUCTIONS = 40000, MAX_STEPS = 400000, MAX_DEPTH = 1500 };

static uint32_t add_register(Lowering *lowering, Register added)
{
    count_step(lowering);
    PUSH(lowering->compiler, lowering->routine->registers, added);
    return lowering->routine->registers.count - 1;
}

uint32_t new_register(Lowering *lowering, Kind kind) { return add_register(lowering, (Register){.kind = kind}); }

Value new_value(Lowering *lowering, const Type *type)
{
    Value value = NEW(lowering->compiler, uint32_t, type->leaves.count);
    for (uint32_t k = 0; k < type->leaves.count; ++k)
        value[k] = add_register(
            lowering, (Register){.kind = type->leaves.items[k].kind, .capacity = type->leaves.items[k].is_array});
    return value;
}

Value single(Lowering *lowering, uint32_t number)
{
    return memcpy(NEW(lowering->compiler, uint32_t, 1), &number, sizeof number);
}

static uint32_t add_constant(Lowering *lowering, Kind kind, int32_t integer, const char *literal)
{
    return add_register(lowering, (Register){.kind = kind, .literal = literal, .integer = integer});
}

uint32_t int_constant(Lowering *lowering, int32_t value)
{
    const char *text = compose_text(lowering->compiler, value < 0 ? "as_int(%uU)" : "%u", (uint32_t)value);
    return add_constant(lowering, KIND_INT, value, text);
}

// By its bits, which no locale or compiler reads in another way.
uint32_t float_constant(Lowering *lowering, float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return add_constant(lowering, KIND_FLOAT, 0, compose_text(lowering->compiler, "as_float(0x%xU)", bits));
}

uint32_t string_constant(Lowering *lowering, StringSource source)
{
    uint32_t position = add_source(lowering->compiler, lowering->strings, source, lowering->site);
    return add_constant(lowering, KIND_STRING, (int32_t)position, compose_text(lowering->compiler, "%u", position));
}

uint32_t zero_constant(Lowering *lowering, Kind kind) { return add_constant(lowering, kind, 0, ZERO_FORMS[kind]); }

uint32_t simplest(const Lowering *lowering, uint32_t number)
{
    const Register *held = register_at(lowering, number);
    return held->same_as && held->region == lowering->region ? held->same_as : number;
}

void count_step(Lowering *lowering)
{
    if (++lowering->work > MAX_STEPS || lowering->routine->code.count > MAX_INSTRUCTIONS)
        refuse(lowering->compiler, lowering->site,
               "the shader is too large: with each call written out it has more than %d operations", MAX_INSTRUCTIONS);
}

void enter_node(Lowering *lowering)
{
    count_step(lowering);
    if (++lowering->depth > MAX_DEPTH)
        refuse(lowering->compiler, lowering->site, "calls and expressions are nested too deeply here");
}

void emit(Lowering *lowering, Instruction instruction)
{
    count_step(lowering);
    if (lowering->is_unreachable)
        return;
    uint32_t *operands = NEW(lowering->compiler, uint32_t, instruction.operand_count);
    for (uint32_t k = 0; k < instruction.operand_count; ++k)
        operands[k] = simplest(lowering, instruction.operands[k]);
    instruction.operands = operands;
    instruction.site = lowering->site;
    register_at(lowering, instruction.target)->same_as = 0;
    PUSH(lowering->compiler, lowering->routine->code, instruction);
}

uint32_t emit_new(Lowering *lowering, Kind kind, Instruction instruction)
{
    instruction.target = kind == KIND_VOID ? 0 : new_register(lowering, kind);
    emit(lowering, instruction);
    return instruction.target;
}

void copy_value(Lowering *lowering, const Type *type, Value to, Value from)
{
    uint32_t length = 0;
    for (uint32_t k = 0; k < type->leaves.count; ++k) {
        uint32_t source = simplest(lowering, from[k]);
        if (type->leaves.items[k].is_array) {
            emit(lowering, (Instruction){.form = "for (int i = 0; i < $1; ++i) $t[i] = $0[i]",
                                         .target = to[k],
                                         OPERANDS(source, length)});
            continue;
        }
        length = source; // of any arrays that follow
        emit(lowering, (Instruction){.form = "$0", .target = to[k], OPERANDS(source)});
        register_at(lowering, to[k])->same_as = register_at(lowering, source)->literal ? source : 0;
        register_at(lowering, to[k])->region = lowering->region;
    }
}

Value copy_of(Lowering *lowering, const Type *type, Value from)
{
    Value copy = new_value(lowering, type);
    copy_value(lowering, type, copy, from);
    return copy;
}

void resize_array(Lowering *lowering, const Type *type, Value array, uint32_t length)
{
    length = COMPUTE(lowering, KIND_INT,
                     "if ($0 > MAX_ARRAY_LENGTH) return fail(call, FAULT_ARRAY, $s); $t = MAX($0, 0)", length);
    for (uint32_t k = 1; k < type->leaves.count; ++k) {
        register_at(lowering, array[k])->capacity = MAX_ARRAY_LENGTH;
        emit(lowering, (Instruction){.op = OP_UPDATE,
                                     .form = "for (int i = $0; i < $1; ++i) $t[i] = $z",
                                     .target = array[k],
                                     OPERANDS(array[0], length)});
    }
    emit(lowering, (Instruction){.form = "$0", .target = array[0], OPERANDS(length)});
}

uint32_t new_label(Lowering *lowering)
{
    PUSH(lowering->compiler, lowering->jumps, 0);
    return lowering->routine->label_count++;
}

void jump_unless(Lowering *lowering, uint32_t condition, uint32_t label)
{
    const Register *test = register_at(lowering, simplest(lowering, condition));
    if (lowering->is_unreachable || (test->literal && test->integer))
        return;
    bool is_certain = !condition || test->literal;
    emit(lowering, (Instruction){.op = OP_JUMP, .operands = &condition, .operand_count = !is_certain, .label = label});
    ++lowering->jumps.items[label];
    lowering->is_unreachable = is_certain;
}

void place_label(Lowering *lowering, uint32_t label)
{
    Instructions *code = &lowering->routine->code;
    const Instruction *last = code->count ? code->items + code->count - 1 : NULL;
    lowering->is_unreachable &= lowering->jumps.items[label] == 0;
    if (last && last->op == OP_JUMP && last->label == label) {
        --code->count;
        --lowering->jumps.items[label];
    }
    if (lowering->jumps.items[label]) {
        emit(lowering, (Instruction){.op = OP_LABEL, .label = label});
        ++lowering->region;
    }
}
