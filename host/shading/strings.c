// Strings are known before rendering: this finds which of them can reach each place that uses one.
#include "shading/routine.h"

#include "shared/textures.h"

#include <string.h>

enum { MAX_SOURCES = 1024, SOURCE_WORDS = MAX_SOURCES / 64 };

// The bases of splines, as vex/library/splines.vfl numbers them.
enum { BASIS_CONSTANT, BASIS_LINEAR, BASIS_CATMULL_ROM, BASIS_BSPLINE };

static const struct {
    const char *words;
    int meanings[8];
} GROUPS[WORD_GROUPS] = {
    [WORDS_SPACE] = {"space:camera, space:current, space:world, space:object, space:light, space:ndc",
                     {SPACE_CAMERA, SPACE_CAMERA, SPACE_WORLD, SPACE_OBJECT, SPACE_LIGHT, SPACE_NDC}},
    [WORDS_ENCODING] = {"auto, sRGB, srgb, linear, raw",
                        {READ_AS_COLOUR, READ_AS_COLOUR, READ_AS_COLOUR, READ_AS_LINEAR, READ_AS_DATA}},
    [WORDS_WRAP] = {"repeat, periodic, clamp, streak, edge, black, decal",
                    {WRAP_REPEAT, WRAP_REPEAT, WRAP_CLAMP, WRAP_CLAMP, WRAP_CLAMP, WRAP_BLACK, WRAP_BLACK}},
    [WORDS_BASIS] = {
        "constant, linear, catmull-rom, catrom, cubic, bspline",
        {BASIS_CONSTANT, BASIS_LINEAR, BASIS_CATMULL_ROM, BASIS_CATMULL_ROM, BASIS_CATMULL_ROM, BASIS_BSPLINE}}};

const char *group_words(uint32_t group) { return GROUPS[group].words; }

int word_meaning(uint32_t group, const char *word)
{
    const char *next = GROUPS[group].words;
    for (size_t k = 0; *next; ++k) {
        size_t length = strcspn(next, ",");
        if (strlen(word) == length && strncmp(next, word, length) == 0)
            return GROUPS[group].meanings[k];
        next += length + strspn(next + length, ", ");
    }
    return -1;
}

uint32_t add_source(Compiler *compiler, Strings *strings, StringSource source, const Lexeme *site)
{
    enum { MAX_LENGTH = 4096 };
    const StringSource *list = strings->list.items;
    if (source.kind == SOURCE_JOIN && list[source.first].text && list[source.second].text)
        source = (StringSource){
            SOURCE_TEXT, compose_text(compiler, "%s%s", list[source.first].text, list[source.second].text), 0, 0};
    if (source.text && strlen(source.text) > MAX_LENGTH)
        refuse(compiler, site, "a string may have at most %d bytes", MAX_LENGTH);
    for (uint32_t k = 0; k < strings->list.count; ++k)
        if (list[k].kind == source.kind && list[k].first == source.first && list[k].second == source.second &&
            (!source.text || strcmp(list[k].text, source.text) == 0))
            return k;
    if (strings->list.count == MAX_SOURCES)
        refuse(compiler, site, "a shader may have at most %d different strings", MAX_SOURCES);
    PUSH(compiler, strings->list, source);
    return strings->list.count - 1;
}

// For each register of strings, a bit for each source that it may hold.
static RegisterSet *trace_sources(Compiler *compiler, const Routine *routine, Liveness liveness)
{
    RegisterSet *sets = NEW(compiler, RegisterSet, routine->registers.count);
    for (uint32_t k = 0; k < routine->registers.count; ++k) {
        const Register *held = routine->registers.items + k;
        sets[k].words = held->kind == KIND_STRING ? NEW(compiler, uint64_t, SOURCE_WORDS) : NULL;
        if (sets[k].words && held->literal)
            sets[k].words[held->integer / 64] = (uint64_t)1 << held->integer % 64;
    }
    for (uint64_t added = 1; added;) {
        added = 0;
        FOR_EACH (Instruction, instruction, routine->code) {
            uint64_t *to = liveness.is_live[instruction - routine->code.items] ? sets[instruction->target].words : NULL;
            for (uint32_t k = 0; to && k < instruction->operand_count; ++k) {
                const uint64_t *from = sets[instruction->operands[k]].words;
                for (size_t i = 0; from && i < SOURCE_WORDS; ++i) {
                    added |= from[i] & ~to[i];
                    to[i] |= from[i];
                }
            }
        }
    }
    return sets;
}

static void add_use(Compiler *compiler, Strings *strings, StringUse use, const Lexeme *site)
{
    FOR_EACH (StringUse, other, strings->uses)
        if (other->kind == use.kind && other->source == use.source && other->detail == use.detail)
            return;
    if (strings->uses.count == 8 * MAX_SOURCES)
        refuse(compiler, site, "the shader uses its strings in more than %d ways", 8 * MAX_SOURCES);
    use.place = place_of(site);
    PUSH(compiler, strings->uses, use);
}

void find_string_uses(Compiler *compiler, const Routine *routine, Liveness liveness, Strings *strings)
{
    const RegisterSet *sets = trace_sources(compiler, routine, liveness);
    FOR_EACH (Instruction, instruction, routine->code) {
        StringUse use = instruction->use;
        if (use.kind == AS_NOTHING || !liveness.is_live[instruction - routine->code.items])
            continue;
        bool is_pair = use.kind == AS_IMAGE || use.kind == AS_VOLUME;
        for (use.source = 0; use.source < strings->list.count; ++use.source) {
            if (!set_has(sets[instruction->operands[0]], use.source))
                continue;
            if (!is_pair)
                add_use(compiler, strings, use, instruction->site);
            for (uint32_t k = 0; is_pair && k < strings->list.count; ++k)
                if (set_has(sets[instruction->operands[1]], use.detail = k))
                    add_use(compiler, strings, use, instruction->site);
        }
    }
}
