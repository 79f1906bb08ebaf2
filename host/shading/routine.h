// A shader with all its calls inlined and its structs taken apart: a list of instructions on registers.
// Jumps only go forward, and loops nest.
//
// An instruction's form is OpenCL C with these gaps:
//   $0 to $9  an operand             $t  the target; a form without it is an expression to assign to it
//   $z        the target's zero      $d  0 at the shading point, 1 or 2 at the next one along u or v
//   $s        its place, for a fault $k  a free lobe
// In the library a form may start with a mark:
//   !  it has an effect, and is never dropped
//   ?  it makes a request: the shader waits, and the result is the answer's colour
//   =  its result is the same at the neighbouring points, so that a jump gives no derivative
//   ~  it is the surface's normal, whose derivative needs the surface's curvature
//   %  it reads texture coordinates or tangents
//   |  its result lies along its first operand
//   @  the compiler has a rule of this name for it
#ifndef TESSERA_SHADING_ROUTINE_H
#define TESSERA_SHADING_ROUTINE_H

#include "shading/syntax.h"

typedef struct {
    Kind kind;
    const char *literal; // of a constant
    int32_t integer;     // a constant int, or a constant string's source
    uint32_t capacity;   // of an array, else 0
    // While lowering: the constant that it holds, for as long as the region lasts.
    uint32_t same_as, region;
} Register;

typedef enum {
    OP_SET,
    OP_UPDATE, // changes a part of its target
    OP_EFFECT,
    OP_ASK,
    OP_DERIVE,
    OP_JUMP, // if it has an operand, only where that is 0
    OP_LABEL,
    OP_LOOP,
    OP_REPEAT,
    OP_BEGIN, // what comes before runs again each time that the shader goes on
    OP_END,
} Op;

typedef struct {
    Op op;
    const char *form;
    uint32_t target; // registers count from 1
    uint32_t *operands;
    uint32_t operand_count;
    uint32_t label;  // a loop has one too
    uint32_t corner; // for $d, or the one that OP_DERIVE looks toward
    bool is_steady, is_curved, reads_uv, keeps_axis, is_endless;
    StringUse use; // of its first operand; for an image the second says how it is encoded
    const Lexeme *site;
} Instruction;

typedef LIST(Instruction) Instructions;

typedef struct Routine {
    LIST(Register) registers;
    Instructions code;
    uint32_t label_count;
    uint32_t *parameters; // the register of each plain one
    uint32_t parameter_count;
} Routine;

// Shared by a shader's routines.
typedef struct {
    LIST(StringSource) list;
    LIST(StringUse) uses;

} Strings;

typedef struct {
    uint64_t *words;
} RegisterSet;

static inline bool set_has(RegisterSet set, uint32_t number) { return set.words[number / 64] >> number % 64 & 1; }

typedef struct {
    bool *is_live;     // of each instruction
    RegisterSet *kept; // for each live OP_ASK, the registers that are read after it
} Liveness;

// write.c. For each kind up to KIND_BSDF.
extern const char *const ZERO_FORMS[KIND_ARRAY];

// lower.c
Routine *lower_shader(Compiler *compiler, const Syntax *syntax, Pipeline pipeline, Strings *strings);

// normals.c
void find_own_normals(Compiler *compiler, Routine *routine);

// derivatives.c. Replaces each OP_DERIVE.
void add_derivatives(Compiler *compiler, Routine *routine);

// liveness.c. `is_message` may be NULL, for all.
Liveness find_live_code(Compiler *compiler, const Routine *routine, const bool *is_message);

// strings.c
uint32_t add_source(Compiler *compiler, Strings *strings, StringSource source, const Lexeme *site);
void find_string_uses(Compiler *compiler, const Routine *routine, Liveness liveness, Strings *strings);

#endif
