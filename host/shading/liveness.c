// Finds the instructions that a routine's outputs need, by walking it backward until nothing changes. A jump is
// needed if it skips something that is, and a loop if something in it is.
#include "shading/routine.h"

#include <string.h>

typedef struct {
    RegisterSet set;   // what is read from the label on, or from a loop's start
    size_t seen;       // live instructions after it, or after the loop
    size_t first_jump; // the position of the earliest jump to it
    size_t repeat;     // the position of a loop's end
} LabelState;

typedef struct {
    Compiler *compiler;
    const Routine *routine;
    const bool *is_message;
    size_t words;
    RegisterSet live;
    LabelState *labels;
    LIST(RegisterSet) spare;
    Liveness result;
    size_t seen;
    bool has_changed;
} Walk;

static RegisterSet new_set(Walk *walk)
{
    if (!walk->spare.count)
        return (RegisterSet){NEW(walk->compiler, uint64_t, walk->words)};
    return (RegisterSet){memset(walk->spare.items[--walk->spare.count].words, 0, walk->words * sizeof(uint64_t))};
}

// Returns whether it grew. Makes the set if there is none yet.
static bool join(Walk *walk, RegisterSet *set, RegisterSet more)
{
    uint64_t added = 0;
    *set = set->words ? *set : new_set(walk);
    for (size_t i = 0; i < walk->words; ++i) {
        added |= more.words[i] & ~set->words[i];
        set->words[i] |= more.words[i];
    }
    return added;
}

static void clear(Walk *walk) { memset(walk->live.words, 0, walk->words * sizeof(uint64_t)); }

static void note_read(Walk *walk, uint32_t number)
{
    walk->live.words[number / 64] |= (uint64_t)(number != 0) << number % 64;
}

static void note_messages(Walk *walk)
{
    for (uint32_t k = 0; k < walk->routine->parameter_count; ++k)
        if (!walk->is_message || walk->is_message[k])
            note_read(walk, walk->routine->parameters[k]);
}

static void step_over_jump(Walk *walk, size_t position)
{
    const Instruction *jump = walk->routine->code.items + position;
    LabelState *label = walk->labels + jump->label;
    walk->result.is_live[position] |= walk->seen > label->seen;
    if (walk->result.is_live[position]) {
        if (jump->operand_count == 0)
            clear(walk);
        join(walk, &walk->live, label->set);
    }
    if (position == label->first_jump) {
        PUSH(walk->compiler, walk->spare, label->set);
        label->set.words = NULL;
    }
}

static void step_over_loop(Walk *walk, size_t position)
{
    const Instruction *instruction = walk->routine->code.items + position;
    LabelState *loop = walk->labels + instruction->label;
    bool *is_live = walk->result.is_live;
    if (instruction->op == OP_REPEAT) {
        is_live[position] |= instruction->is_endless;
        loop->repeat = position;
        loop->seen = walk->seen;
        if (is_live[position])
            clear(walk);
        if (loop->set.words)
            join(walk, &walk->live, loop->set);
    } else if (walk->seen > loop->seen) {
        walk->has_changed |= join(walk, &loop->set, walk->live) || !is_live[loop->repeat];
        is_live[position] = is_live[loop->repeat] = true;
    }
}

static void step_over(Walk *walk, size_t position)
{
    const Instruction *instruction = walk->routine->code.items + position;
    bool *is_live = walk->result.is_live + position;
    switch (instruction->op) {
    case OP_LABEL:
        join(walk, &walk->labels[instruction->label].set, walk->live);
        walk->labels[instruction->label].seen = walk->seen;
        return;
    case OP_JUMP: step_over_jump(walk, position); break;
    case OP_LOOP:
    case OP_REPEAT: step_over_loop(walk, position); break;
    case OP_EFFECT:
    case OP_BEGIN:
    case OP_END: *is_live = true; break;
    default:
        *is_live |= set_has(walk->live, instruction->target);
        if (instruction->op != OP_UPDATE)
            walk->live.words[instruction->target / 64] &= ~((uint64_t)1 << instruction->target % 64);
    }
    if (!*is_live)
        return;
    ++walk->seen;
    if (instruction->op == OP_ASK)
        join(walk, walk->result.kept + position, walk->live);
    if (instruction->op == OP_ASK || instruction->op == OP_END)
        note_messages(walk);
    for (uint32_t k = 0; k < instruction->operand_count; ++k)
        note_read(walk, instruction->operands[k]);
}

Liveness find_live_code(Compiler *compiler, const Routine *routine, const bool *is_message)
{
    size_t count = routine->code.count;
    Walk walk = {.compiler = compiler,
                 .routine = routine,
                 .is_message = is_message,
                 .words = routine->registers.count / 64 + 1,
                 .labels = NEW(compiler, LabelState, routine->label_count),
                 .result = {NEW(compiler, bool, count), NEW(compiler, RegisterSet, count)},
                 .has_changed = true};
    walk.live = new_set(&walk);
    for (size_t position = count; position--;)
        if (routine->code.items[position].op == OP_JUMP)
            walk.labels[routine->code.items[position].label].first_jump = position;
    while (walk.has_changed) {
        walk.has_changed = false;
        walk.seen = 0;
        clear(&walk);
        for (size_t position = count; position--;)
            step_over(&walk, position);
    }
    return walk.result;
}
