// Writes a shader's live instructions as OpenCL C. Nothing of the user's text gets here: registers are numbered,
// constants are numbers, and forms come from the library.
//
// At a request the shader saves what it will need, and returns. When it is run again it jumps back to that
// point, by way of the start of each loop around it: OpenCL does not promise jumps into loops.
#include "shading/routine.h"

#include <stdio.h>
#include <string.h>

enum { MAX_LOBE_COUNT = 64, MAX_PRIVATE_BYTES = 1 << 17, HEAVY_FUEL = 8 };

const char *const ZERO_FORMS[KIND_ARRAY] = {"",
                                            "0",
                                            "0.0F",
                                            "((float2)(0.0F))",
                                            "((float3)(0.0F))",
                                            "((float4)(0.0F))",
                                            "((float16)(0.0F))",
                                            "((float16)(0.0F))",
                                            "0",
                                            "no_lobes()"};

static const char *const TYPE_FORMS[KIND_ARRAY] = {"void",   "int",     "float",   "float2", "float3",
                                                   "float4", "float16", "float16", "int",    "Mixture"};

typedef struct {
    const Routine *routine;
    Liveness liveness;
    bool *is_used, *changes; // of each register; the second if the body sets it
    bool *is_target;         // of each label
    uint32_t fixed_lobes;
    bool has_loop_lobes;
} Analysis;

typedef struct {
    const Shader *shader;
    Pipeline pipeline;
    const bool *is_message;
    ShaderCode *code;
    Compiler *compiler;
    FILE *out;
    Analysis analysis;
    uint32_t first_kept, next_lobe, loop_depth;
} Writer;

static const Register *register_of(const Writer *writer, uint32_t number)
{
    return writer->analysis.routine->registers.items + number;
}

static Analysis analyse(Compiler *compiler, const Routine *routine, const bool *is_message)
{
    Analysis result = {routine,
                       find_live_code(compiler, routine, is_message),
                       NEW(compiler, bool, routine->registers.count),
                       NEW(compiler, bool, routine->registers.count),
                       NEW(compiler, bool, routine->label_count),
                       0,
                       false};
    bool is_in_body = false;
    int loops = 0;
    FOR_EACH (Instruction, instruction, routine->code) {
        if (!result.liveness.is_live[instruction - routine->code.items])
            continue;
        is_in_body |= instruction->op == OP_BEGIN;
        loops += (instruction->op == OP_LOOP) - (instruction->op == OP_REPEAT);
        result.is_used[instruction->target] = true;
        result.changes[instruction->target] |= is_in_body;
        for (uint32_t k = 0; k < instruction->operand_count; ++k)
            result.is_used[instruction->operands[k]] = true;
        if (instruction->op == OP_JUMP)
            result.is_target[instruction->label] = true;
        if (!instruction->form || !strstr(instruction->form, "$k"))
            continue;
        result.has_loop_lobes |= loops > 0;
        result.fixed_lobes += loops == 0;
        if (result.fixed_lobes > MAX_LOBE_COUNT - LOOP_LOBES)
            refuse(compiler, instruction->site, "a shader may make BSDFs in at most %d places",
                   MAX_LOBE_COUNT - LOOP_LOBES);
    }
    return result;
}

static void write_register(Writer *writer, uint32_t number)
{
    const char *literal = register_of(writer, number)->literal;
    if (literal)
        fputs(literal, writer->out);
    else
        fprintf(writer->out, "r%u", number);
}

static uint32_t add_place(Writer *writer, const Instruction *instruction)
{
    if (!APPEND(writer->code->places, place_of(instruction->site), writer->compiler->error))
        give_up(writer->compiler);
    return (uint32_t)writer->code->places.count - 1;
}

static void write_gap(Writer *writer, const Instruction *instruction, char gap)
{
    if (gap == 'z')
        fputs(ZERO_FORMS[register_of(writer, instruction->target)->kind], writer->out);
    else if (gap == 'k' && writer->loop_depth)
        fprintf(writer->out, "%u + call->loop_lobes++", writer->analysis.fixed_lobes);
    else if (gap == 'd' || gap == 's' || gap == 'k')
        fprintf(writer->out, "%u",
                gap == 'd'   ? instruction->corner
                : gap == 's' ? add_place(writer, instruction)
                             : writer->next_lobe++);
    else
        write_register(writer, gap == 't' ? instruction->target : instruction->operands[gap - '0']);
}

// Any use of the run's state may read the shading point, unless it is known not to.
static bool reads_point(const char *form)
{
    static const char *const harmless[] = {"parameter(call", "shader_value(call", "new_lobe(call", "mixture(call",
                                           "albedo(call",    "fail(call",         "call->use->",   "store_output(call"};
    for (size_t i = 0; i < COUNT_OF(harmless); ++i)
        if (strstr(form, harmless[i]))
            return false;
    return strstr(form, "call");
}

static void write_form(Writer *writer, const Instruction *instruction)
{
    if (writer->loop_depth && strstr(instruction->form, "$k"))
        fprintf(writer->out, "    if (call->loop_lobes == %d) return fail(call, FAULT_LOBES, %u);\n", LOOP_LOBES,
                add_place(writer, instruction));
    fputs("    ", writer->out);
    if (instruction->op == OP_SET && !strstr(instruction->form, "$t"))
        fprintf(writer->out, "r%u = ", instruction->target);
    for (const char *c = instruction->form; *c; ++c) {
        if (*c == '$')
            write_gap(writer, instruction, *++c);
        else
            fputc(*c, writer->out);
    }
    fputs(";\n", writer->out);
    writer->code->reads_point |= reads_point(instruction->form);
    writer->code->calls_nrandom |= strstr(instruction->form, "draw_nrandom") != NULL;
    writer->code->reads_curvature |= instruction->is_curved && instruction->corner;
    writer->code->reads_uv |= instruction->reads_uv || instruction->corner;
}

// In 32-bit words. Arrays are declared with a multiple of four elements.
static uint32_t register_words(const Writer *writer, const Register *held)
{
    static const uint32_t words[KIND_ARRAY] = {0, 1, 1, 2, 4, 4, 16, 16, 1, 4};
    return words[held->kind] * (held->kind == KIND_BSDF ? (uint32_t)larger(writer->code->lobe_count, 1) : 1) *
           (held->capacity ? (uint32_t)round_up(held->capacity, 4) : 1);
}

static void write_registers(Writer *writer)
{
    const Routine *routine = writer->analysis.routine;
    size_t bytes = 0;
    for (uint32_t number = 1; number < routine->registers.count; ++number) {
        const Register *held = register_of(writer, number);
        if (held->literal || !writer->analysis.is_used[number])
            continue;
        if (held->capacity)
            fprintf(writer->out, "    %s r%u[%zu] __attribute__((aligned(64)));\n", TYPE_FORMS[held->kind], number,
                    round_up(held->capacity, 4));
        else
            fprintf(writer->out, "    %s r%u = %s;\n", TYPE_FORMS[held->kind], number, ZERO_FORMS[held->kind]);
        bytes += held->capacity ? register_words(writer, held) * sizeof(float) : 0;
    }
    if (bytes > MAX_PRIVATE_BYTES)
        refuse(writer->compiler, routine->code.items[0].site,
               "the shader's arrays take more than %d bytes; one that can grow has room for %d elements",
               MAX_PRIVATE_BYTES, MAX_ARRAY_LENGTH);
}

// The widest come first, so that each is aligned.
static void write_kept(Writer *writer, RegisterSet kept, const char *action)
{
    uint32_t word = 4 * writer->first_kept;
    for (uint32_t width = 4; width; width /= 2) {
        for (uint32_t number = 1; number < writer->analysis.routine->registers.count; ++number) {
            if (!set_has(kept, number) || !writer->analysis.changes[number])
                continue;
            const Register *held = register_of(writer, number);
            uint32_t words = register_words(writer, held);
            if (smaller(words, 4) != width)
                continue;
            if (held->capacity || words > 4 || held->kind == KIND_BSDF)
                fprintf(writer->out, "    %s_BLOCK(r%u, %u);\n", action, number, word);
            else
                fprintf(writer->out, "    %s(%s, r%u, %u);\n", action, TYPE_FORMS[held->kind], number, word);
            word += words;
        }
    }
    writer->code->frame_size = (uint32_t)larger(writer->code->frame_size, (word + 3) / 4);
}

static void write_messages(Writer *writer)
{
    static const char *const widenings[][2] = {[KIND_INT] = {"(float4)((float)", ")"},
                                               [KIND_FLOAT] = {"(float4)(", ")"},
                                               [KIND_VECTOR2] = {"(float4)(", ", 0, 0)"},
                                               [KIND_VECTOR] = {"(float4)(", ", 1)"},
                                               [KIND_VECTOR4] = {"", ""}};
    const Routine *routine = writer->analysis.routine;
    uint32_t field = FRAME_LOBES + writer->code->lobe_count * LOBE_FIELDS;
    for (uint32_t k = 0; k < routine->parameter_count && writer->pipeline != PIPELINE_OPACITY; ++k) {
        if (!writer->is_message[k])
            continue;
        const char *const *widening = widenings[writer->shader->parameters[k].kind];
        fprintf(writer->out, "    *field_at(call->frame, %u) = %s", field++, widening[0]);
        write_register(writer, routine->parameters[k]);
        fprintf(writer->out, "%s;\n", widening[1]);
    }
}

// Requests are numbered by their position. Leads to those from `first` to the end of its loop, or of the routine.
static void write_ways_back(Writer *writer, size_t first)
{
    const Instructions *code = &writer->analysis.routine->code;
    uint32_t depth = 0, inner = 0;
    bool has_any = false;
    for (size_t position = first; position < code->count; ++position) {
        const Instruction *instruction = code->items + position;
        if (instruction->op == OP_REPEAT && depth-- == 0)
            break;
        inner = instruction->op == OP_LOOP && depth++ == 0 ? instruction->label : inner;
        if (instruction->op != OP_ASK || !writer->analysis.liveness.is_live[position])
            continue;
        fprintf(writer->out, "%s    case %zu: goto %s%zu;\n", has_any ? "" : "    switch (resume) {\n", position,
                depth ? "label" : "resume", depth ? (size_t)inner : position);
        has_any = true;
    }
    fputs(has_any ? "    }\n" : "", writer->out);
}

// Roughly what a pass through the loop costs, apart from the loops within it.
static uint32_t loop_fuel(const Writer *writer, size_t start)
{
    const Instruction *code = writer->analysis.routine->code.items;
    uint32_t steps = 0, heavy = 0, depth = 0;
    for (size_t position = start + 1; code[position].op != OP_REPEAT || depth--; ++position) {
        depth += code[position].op == OP_LOOP;
        if (depth || !writer->analysis.liveness.is_live[position] || !code[position].form)
            continue;
        const char *form = code[position].form;
        steps += strcmp(form, "$0") != 0;
        heavy += strstr(form, "noise") || strstr(form, "image") || strncmp(form, "for", 3) == 0;
    }
    return 1 + steps / 8 + heavy * HEAVY_FUEL;
}

static void write_request(Writer *writer, size_t position)
{
    const Instruction *instruction = writer->analysis.routine->code.items + position;
    RegisterSet kept = writer->analysis.liveness.kept[position];
    uint32_t place = add_place(writer, instruction);
    if (!writer->code->asks)
        writer->code->first_request = writer->code->places.items[place];
    writer->code->asks = true;
    writer->code->sends_rays |= strncmp(instruction->form, "ask_ray", 7) == 0;
    write_form(writer, instruction);
    write_messages(writer);
    write_kept(writer, kept, "KEEP");
    fprintf(writer->out, "    return suspend(call, %zu, %u);\nresume%zu:\n    resume = 0;\n", position, place,
            position);
    write_kept(writer, kept, "RESTORE");
    fprintf(writer->out, "    r%u = answer(call);\n", instruction->target);
}

static void write_instruction(Writer *writer, size_t position)
{
    const Instruction *instruction = writer->analysis.routine->code.items + position;
    switch (instruction->op) {
    case OP_ASK: write_request(writer, position); break;
    case OP_JUMP:
        if (instruction->operand_count)
            fprintf(writer->out, "    if (!r%u)", instruction->operands[0]);
        fprintf(writer->out, "    goto label%u;\n", instruction->label);
        break;
    case OP_LOOP:
        ++writer->loop_depth;
        fprintf(writer->out, "label%u:;\n", instruction->label);
        write_ways_back(writer, position + 1);
        fprintf(writer->out, "    if ((call->fuel -= %u) < 0) return fail(call, FAULT_LOOP, %u);\n",
                loop_fuel(writer, position), add_place(writer, instruction));
        break;
    case OP_REPEAT:
        --writer->loop_depth;
        fprintf(writer->out, "    goto label%u;\n", instruction->label);
        break;
    case OP_BEGIN: write_ways_back(writer, position); break;
    case OP_END:
        write_messages(writer);
        fputs("    return finish(call);\n", writer->out);
        break;
    default: write_form(writer, instruction);
    }
}

static void write_routine(Writer *writer, Analysis analysis, const char *name)
{
    writer->analysis = analysis;
    writer->next_lobe = 0;
    fprintf(writer->out, "INLINE uint %s(Call *call, uint resume)\n{\n", name);
    write_registers(writer);
    const Instructions *code = &analysis.routine->code;
    for (size_t position = 0; position < code->count; ++position) {
        if (code->items[position].op == OP_LABEL && analysis.is_target[code->items[position].label])
            fprintf(writer->out, "label%u:;\n", code->items[position].label);
        else if (analysis.liveness.is_live[position])
            write_instruction(writer, position);
    }
    fputs("}\n", writer->out);
}

static uint32_t count_lobes(Analysis analysis) { return analysis.fixed_lobes + analysis.has_loop_lobes * LOOP_LOBES; }

static void write_program(Compiler *compiler, void *context)
{
    Writer *writer = context;
    const Shader *shader = writer->shader;
    ShaderCode *code = writer->code;
    writer->compiler = compiler;
    Analysis main = analyse(compiler, shader->routines[writer->pipeline], writer->is_message), opacity = {0};
    if (shader->sets_opacity)
        opacity = analyse(compiler, shader->routines[PIPELINE_OPACITY], NEW(compiler, bool, shader->parameter_count));
    code->lobe_count = (uint32_t)larger(count_lobes(main), count_lobes(opacity));
    writer->first_kept = FRAME_LOBES + code->lobe_count * LOBE_FIELDS;
    for (size_t k = 0; k < shader->parameter_count; ++k)
        writer->first_kept += writer->is_message[k];
    code->frame_size = writer->first_kept;
    fprintf(writer->out, "#define CONTEXT %u\n#define LOBE_COUNT %u\n#include \"vex/runtime.h\"\n", shader->context,
            code->lobe_count);
    write_routine(writer, main, "run_main");
    if (shader->sets_opacity) {
        writer->pipeline = PIPELINE_OPACITY;
        write_routine(writer, opacity, "run_opacity");
    }
    fprintf(writer->out, "#define HAS_OPACITY %d\n#define MAKES_REQUESTS %d\n#include \"vex/%s.h\"\n",
            shader->sets_opacity, code->asks, shader->context == CONTEXT_DISPLACE ? "displace_stage" : "stage");
}

bool generate_shader(const Shader *shader, Pipeline pipeline, const bool *is_message, ShaderCode *code, Error *error)
{
    *code = (ShaderCode){0};
    size_t size = 0;
    Pool scratch = {0};
    Writer writer = {.shader = shader,
                     .pipeline = pipeline,
                     .is_message = is_message,
                     .code = code,
                     .out = open_memstream(&code->text, &size)};
    bool done = writer.out && run_compiler(write_program, &writer, &scratch, error);
    done = writer.out && fclose(writer.out) == 0 && done;
    pool_free(&scratch);
    return done || FAIL(error, STATUS_NO_MEMORY, "out of memory while compiling %s", shader->path);
}

void free_shader_code(ShaderCode *code)
{
    free(code->text);
    free(code->places.items);
    *code = (ShaderCode){0};
}
