// Derivatives are differences. Whatever varies over the surface is worked out three times: at the shading point,
// and at the next ones along u and v. All three take the shading point's branches, and the copies that no
// derivative reads are dropped with the other dead code.
#include "shading/routine.h"

#include <string.h>

static bool is_computation(const Instruction *instruction)
{
    return (instruction->op == OP_SET || instruction->op == OP_UPDATE) && !instruction->is_steady;
}

// Adds two registers for each one that varies, and gives the first of them, else 0.
static uint32_t *add_neighbours(Compiler *compiler, Routine *routine)
{
    uint32_t *neighbours = NEW(compiler, uint32_t, routine->registers.count);
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH (Instruction, instruction, routine->code) {
            Register target = routine->registers.items[instruction->target];
            if (!is_computation(instruction) || neighbours[instruction->target] || target.kind < KIND_FLOAT ||
                target.kind > KIND_MATRIX)
                continue;
            bool varies = strstr(instruction->form, "$d");
            for (uint32_t k = 0; k < instruction->operand_count; ++k)
                varies |= neighbours[instruction->operands[k]] != 0;
            if (!varies)
                continue;
            neighbours[instruction->target] = routine->registers.count;
            PUSH(compiler, routine->registers, target);
            PUSH(compiler, routine->registers, target);
            grew = true;
        }
    }
    return neighbours;
}

static uint32_t at_corner(const uint32_t *neighbours, uint32_t number, uint32_t corner)
{
    return neighbours[number] ? neighbours[number] + corner - 1 : number;
}

static Instruction moved(Compiler *compiler, Instruction instruction, const uint32_t *neighbours, uint32_t corner)
{
    uint32_t *operands = NEW(compiler, uint32_t, instruction.operand_count);
    for (uint32_t k = 0; k < instruction.operand_count; ++k)
        operands[k] = at_corner(neighbours, instruction.operands[k], corner);
    instruction.operands = operands;
    instruction.target = at_corner(neighbours, instruction.target, corner);
    instruction.corner = corner;
    return instruction;
}

static Instruction difference(Compiler *compiler, Instruction derive, const uint32_t *neighbours)
{
    uint32_t *operands = NEW(compiler, uint32_t, 2);
    operands[1] = derive.operands[0];
    operands[0] = at_corner(neighbours, operands[1], derive.corner);
    bool varies = operands[0] != operands[1];
    return (Instruction){.form = varies ? "$0 - $1" : "$z",
                         .target = derive.target,
                         .operands = operands,
                         .operand_count = varies ? 2 : 0,
                         .site = derive.site};
}

void add_derivatives(Compiler *compiler, Routine *routine)
{
    bool is_needed = false;
    FOR_EACH (Instruction, instruction, routine->code)
        is_needed |= instruction->op == OP_DERIVE;
    if (!is_needed)
        return;
    const uint32_t *neighbours = add_neighbours(compiler, routine);
    Instructions code = {0};
    FOR_EACH (Instruction, instruction, routine->code) {
        // The neighbours go first, because the shading point's instruction may change what they share.
        for (uint32_t corner = 1; corner <= 2 && neighbours[instruction->target]; ++corner)
            PUSH(compiler, code, moved(compiler, *instruction, neighbours, corner));
        PUSH(compiler, code,
             instruction->op == OP_DERIVE ? difference(compiler, *instruction, neighbours) : *instruction);
    }
    routine->code = code;
}
