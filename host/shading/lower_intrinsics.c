// Conversions, and calls of the library's functions that have a form in place of a body.
#include "shading/lowering.h"

#include <string.h>

static const Register *known(const Lowering *lowering, Value value)
{
    const Register *held = register_at(lowering, simplest(lowering, value[0]));
    return held->literal ? held : NULL;
}

// NULL unless the shader itself spells the string out.
static const char *known_text(const Lowering *lowering, Value value)
{
    const Register *held = known(lowering, value);
    return held && held->kind == KIND_STRING ? lowering->strings->list.items[held->integer].text : NULL;
}

uint32_t convert(Lowering *lowering, uint32_t from, Kind kind)
{
    static const char *const forms[KIND_STRING][KIND_STRING] = {
        [KIND_INT][KIND_FLOAT] = "(float)$0",
        [KIND_FLOAT] = {[KIND_INT] = "to_int($0)",
                        [KIND_VECTOR2] = "(float2)($0)",
                        [KIND_VECTOR] = "(float3)($0)",
                        [KIND_VECTOR4] = "(float4)($0)",
                        [KIND_MATRIX3] = "upper_left(diagonal($0))",
                        [KIND_MATRIX] = "diagonal($0)"},
        [KIND_VECTOR2] = {[KIND_VECTOR] = "(float3)($0, 0.0F)", [KIND_VECTOR4] = "(float4)($0, 0.0F, 1.0F)"},
        [KIND_VECTOR] = {[KIND_VECTOR2] = "$0.xy", [KIND_VECTOR4] = "(float4)($0, 1.0F)"},
        [KIND_VECTOR4] = {[KIND_VECTOR2] = "$0.xy", [KIND_VECTOR] = "$0.xyz"},
        [KIND_MATRIX3][KIND_MATRIX] = "(float16)($0.lo, $0.s89ab, 0.0F, 0.0F, 0.0F, 1.0F)",
        [KIND_MATRIX][KIND_MATRIX3] = "upper_left($0)"};
    Kind before = register_at(lowering, from)->kind;
    if (before == KIND_INT && kind != KIND_FLOAT)
        return convert(lowering, convert(lowering, from, KIND_FLOAT), kind);
    if (before == KIND_INT && known(lowering, &from))
        return float_constant(lowering, (float)known(lowering, &from)->integer);
    return COMPUTE(lowering, kind, forms[before][kind], from);
}

static uint32_t rule_length(Lowering *lowering, const Function *function, const Value *arguments)
{
    return copy_of(lowering, function->result, arguments[0])[0];
}

static uint32_t rule_resize(Lowering *lowering, const Function *function, const Value *arguments)
{
    resize_array(lowering, function->parameters.items[0]->type, arguments[0], arguments[1][0]);
    return 0;
}

static uint32_t rule_pipeline(Lowering *lowering, const Function *function, const Value *arguments)
{
    (void)function, (void)arguments;
    return int_constant(lowering, (int32_t)lowering->pipeline);
}

static uint32_t rule_derive(Lowering *lowering, const Function *function, const Value *arguments)
{
    return emit_new(
        lowering, function->result->kind,
        (Instruction){.op = OP_DERIVE, .corner = function->name->text[1] == 'u' ? 1 : 2, OPERANDS(arguments[0][0])});
}

// Known results let whole branches go, requests and all.
static uint32_t rule_compare(Lowering *lowering, const Function *function, const Value *arguments)
{
    bool is_string = function->parameters.items[0]->type->kind == KIND_STRING,
         wants_same = function->name->text[0] == '=';
    const Register *a = known(lowering, arguments[0]), *b = known(lowering, arguments[1]);
    if (a && b && (!is_string || (known_text(lowering, arguments[0]) && known_text(lowering, arguments[1]))))
        return int_constant(lowering, (a->integer == b->integer) == wants_same);
    const char *form =
        compose_text(lowering->compiler, is_string ? "string_name(call, $0) %s string_name(call, $1)" : "$0 %s $1",
                     function->name->text);
    return COMPUTE(lowering, KIND_INT, form, arguments[0][0], arguments[1][0]);
}

static uint32_t rule_join(Lowering *lowering, const Function *function, const Value *arguments)
{
    (void)function;
    const Register *a = known(lowering, arguments[0]), *b = known(lowering, arguments[1]);
    if (a && b)
        return string_constant(lowering, (StringSource){SOURCE_JOIN, NULL, (uint32_t)a->integer, (uint32_t)b->integer});
    if (!lowering->is_unreachable)
        refuse(lowering->compiler, lowering->site,
               "strings are joined before rendering, so neither may come from a branch, a loop or an array");
    return zero_constant(lowering, KIND_STRING);
}

// The second argument is the word's group.
static uint32_t rule_word(Lowering *lowering, const Function *function, const Value *arguments)
{
    (void)function;
    uint32_t group = (uint32_t)known(lowering, arguments[1])->integer;
    const char *word = known_text(lowering, arguments[0]);
    if (!word)
        return emit_new(lowering, KIND_INT,
                        (Instruction){.form = "shader_string(call, $0)->meanings[$1]",
                                      .use = {.kind = AS_WORD, .detail = group},
                                      OPERANDS(arguments[0][0], arguments[1][0])});
    if (word_meaning(group, word) < 0)
        refuse(lowering->compiler, lowering->site, "\"%.60s\" is not one of: %s", word, group_words(group));
    return int_constant(lowering, word_meaning(group, word));
}

// The file's string, once it is marked as one that the scene must load.
static uint32_t mark_file(Lowering *lowering, StringUse use, const Value *arguments)
{
    return emit_new(lowering, KIND_INT,
                    (Instruction){.form = "$0", .use = use, OPERANDS(arguments[0][0], arguments[1][0])});
}

static uint32_t rule_image(Lowering *lowering, const Function *function, const Value *arguments)
{
    (void)function;
    return mark_file(lowering, (StringUse){.kind = AS_IMAGE}, arguments);
}

static uint32_t rule_volume(Lowering *lowering, const Function *function, const Value *arguments)
{
    (void)function;
    return mark_file(lowering, (StringUse){.kind = AS_VOLUME}, arguments);
}

static uint32_t rule_message(Lowering *lowering, const Function *function, const Value *arguments)
{
    (void)function;
    return emit_new(lowering, KIND_INT,
                    (Instruction){.form = "string_name(call, $0)", .use.kind = AS_MESSAGE, OPERANDS(arguments[0][0])});
}

Value lower_intrinsic(Lowering *lowering, const Function *function, const Value *arguments)
{
    static const struct {
        const char *form;
        uint32_t (*lower)(Lowering *, const Function *, const Value *);
    } rules[] = {{"@length", rule_length}, {"@resize", rule_resize},   {"@pipeline", rule_pipeline},
                 {"@derive", rule_derive}, {"@compare", rule_compare}, {"@join", rule_join},
                 {"@word", rule_word},     {"@image", rule_image},     {"@message", rule_message},
                 {"@volume", rule_volume}};
    char mark = function->form[0];
    for (size_t i = 0; i < COUNT_OF(rules) && mark == '@'; ++i)
        if (strcmp(function->form, rules[i].form) == 0)
            return single(lowering, rules[i].lower(lowering, function, arguments));
    if (mark == '?' && !lowering->is_in_body)
        refuse(lowering->compiler, lowering->site, "a default or a global cannot ask for light or send rays");
    uint32_t *operands = NEW(lowering->compiler, uint32_t, function->parameters.count);
    for (uint32_t k = 0; k < function->parameters.count; ++k)
        operands[k] = arguments[k][0];
    Instruction instruction = {.op = mark == '!'   ? OP_EFFECT
                                     : mark == '?' ? OP_ASK
                                                   : OP_SET,
                               .form = function->form + (strchr("!?=~%|", mark) != NULL),
                               .operands = operands,
                               .operand_count = function->parameters.count,
                               .is_steady = mark == '=',
                               .is_curved = mark == '~',
                               .reads_uv = mark == '%',
                               .keeps_axis = mark == '|'};
    return single(lowering, emit_new(lowering, function->result->kind, instruction));
}
