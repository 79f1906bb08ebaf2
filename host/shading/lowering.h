// The state of turning a shader's tree into a routine, shared by the files that do it.
#ifndef TESSERA_SHADING_LOWERING_H
#define TESSERA_SHADING_LOWERING_H

#include "shading/routine.h"

// A register for each leaf of a type.
typedef uint32_t *Value;

// The function that is being inlined.
typedef struct {
    Value result;
    uint32_t end, loop_end, loop_next; // labels
} Inlining;

typedef struct {
    Compiler *compiler;
    Routine *routine;
    Strings *strings;
    Pipeline pipeline;
    Inlining function;
    LIST(uint32_t) jumps; // to each label
    uint32_t region;      // changes wherever ways meet
    bool is_unreachable, is_in_body;
    const Lexeme *site;          // the nearest place in a user's file
    const struct Spot *assigned; // for EXPRESSION_CURRENT
    size_t work, depth;
} Lowering;

// instructions.c
static inline Register *register_at(const Lowering *lowering, uint32_t number)
{
    return lowering->routine->registers.items + number;
}

uint32_t new_register(Lowering *lowering, Kind kind);
Value new_value(Lowering *lowering, const Type *type);
Value single(Lowering *lowering, uint32_t number);
uint32_t int_constant(Lowering *lowering, int32_t value);
uint32_t float_constant(Lowering *lowering, float value);
uint32_t string_constant(Lowering *lowering, StringSource source);
uint32_t zero_constant(Lowering *lowering, Kind kind);
// The constant that a register is known to hold here, or else the register.
uint32_t simplest(const Lowering *lowering, uint32_t number);

// Refuses a shader that grows too large.
void count_step(Lowering *lowering);
// Around each step into the tree, since inlining can make that deeper than any text.
void enter_node(Lowering *lowering);
static inline void leave_node(Lowering *lowering) { --lowering->depth; }
void emit(Lowering *lowering, Instruction instruction);
#define OPERANDS(...) \
    .operands = (uint32_t[]){__VA_ARGS__}, .operand_count = COUNT_OF(((const uint32_t[]){__VA_ARGS__}))
// Sets a new register, and returns it.
uint32_t emit_new(Lowering *lowering, Kind kind, Instruction instruction);
#define COMPUTE(lowering, kind, text, ...) \
    emit_new(lowering, kind, (Instruction){.form = (text), OPERANDS(__VA_ARGS__)})

void copy_value(Lowering *lowering, const Type *type, Value to, Value from);
Value copy_of(Lowering *lowering, const Type *type, Value from);
void resize_array(Lowering *lowering, const Type *type, Value array, uint32_t length);

uint32_t new_label(Lowering *lowering);
// Jumps unless `condition` holds; always, if that is 0.
void jump_unless(Lowering *lowering, uint32_t condition, uint32_t label);
void place_label(Lowering *lowering, uint32_t label);

// lower_expressions.c
Value lower_expression(Lowering *lowering, const Expression *expression);
Value default_value(Lowering *lowering, const Type *type);

// lower_intrinsics.c
Value lower_intrinsic(Lowering *lowering, const Function *function, const Value *arguments);
uint32_t convert(Lowering *lowering, uint32_t from, Kind kind);

// lower.c. The parameters have their registers.
Value inline_function(Lowering *lowering, const Function *function);

#endif
