// A lobe's normal counts only as an axis: not its length, nor its side. One that is surely the surface's own, as
// normalize(frontface(N, I)) is, becomes zero, which says just that. Many shaders then need no geometry at all.
#include "shading/routine.h"

#include <string.h>

static bool keeps_axis(const Instruction *instruction, const bool *is_other)
{
    if (instruction->op != OP_SET)
        return false;
    if (instruction->is_curved)
        return true;
    return (instruction->keeps_axis || strcmp(instruction->form, "$0") == 0) && !is_other[instruction->operands[0]];
}

void find_own_normals(Compiler *compiler, Routine *routine)
{
    bool *is_other = NEW(compiler, bool, routine->registers.count);
    for (uint32_t number = 0; number < routine->registers.count; ++number)
        is_other[number] = routine->registers.items[number].literal;
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH (Instruction, instruction, routine->code) {
            bool spoils = !is_other[instruction->target] && !keeps_axis(instruction, is_other);
            is_other[instruction->target] |= spoils;
            grew |= spoils;
        }
    }
    uint32_t zero = routine->registers.count;
    PUSH(compiler, routine->registers, (Register){.kind = KIND_VECTOR, .literal = ZERO_FORMS[KIND_VECTOR]});
    FOR_EACH (Instruction, instruction, routine->code)
        if (instruction->form && strstr(instruction->form, "$k") && !is_other[instruction->operands[0]])
            instruction->operands[0] = zero;
}
