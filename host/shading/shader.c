#include "shading/routine.h"

const char *const KIND_NAMES[KIND_ARRAY] = {"void",    "int",     "float",  "vector2", "vector",
                                            "vector4", "matrix3", "matrix", "string",  "bsdf"};

const char *const CONTEXT_NAMES[CONTEXT_COUNT] = {"surface", "fog", "light", "shadow", "displace"};

uint32_t kind_components(Kind kind)
{
    static const uint32_t counts[KIND_STRUCT + 1] = {0, 1, 1, 2, 3, 4, 9, 16};
    return counts[kind];
}

typedef struct {
    const char *path;
    Place place;
    Shader *shader;
} Loading;

static bool writes_global(const Syntax *syntax, const Name *name)
{
    FOR_EACH (Variable *, global, syntax->globals)
        if ((*global)->name == name)
            return syntax->context == CONTEXT_SURFACE && (*global)->is_written;
    return false;
}

static void describe(Compiler *compiler, const Syntax *syntax, Shader *shader)
{
    Variables given = syntax->main->parameters;
    ShaderParameter *parameters = NEW(compiler, ShaderParameter, given.count);
    for (uint32_t k = 0; k < given.count; ++k) {
        const Type *type = given.items[k]->type;
        parameters[k] = (ShaderParameter){given.items[k]->name->text, (type->element ? type->element : type)->kind,
                                          type->element != NULL, given.items[k]->is_export};
    }
    shader->context = syntax->context;
    shader->parameters = parameters;
    shader->parameter_count = given.count;
    shader->sets_colour = writes_global(syntax, name_of(compiler, "Cf"));
    shader->sets_bsdf = writes_global(syntax, name_of(compiler, "F"));
    shader->sets_emission = writes_global(syntax, name_of(compiler, "Ce"));
    shader->sets_opacity = writes_global(syntax, name_of(compiler, "Of"));
}

static void load(Compiler *compiler, void *context)
{
    const Loading *loading = context;
    Shader *shader = loading->shader;
    Error cause = {0};
    const SourceFile *file = read_source(compiler, loading->path, &cause);
    if (!file) {
        forward_error(compiler->error, &cause, loading->place);
        give_up(compiler);
    }
    shader->path = file->path;
    Syntax syntax = parse_shader(compiler, file);
    describe(compiler, &syntax, shader);
    Strings strings = {0};
    for (Pipeline pipeline = 0; pipeline < PIPELINE_COUNT; ++pipeline) {
        if (pipeline != PIPELINE_CLASSIC && shader->context != CONTEXT_SURFACE) {
            shader->routines[pipeline] = shader->routines[PIPELINE_CLASSIC];
            continue;
        }
        const Routine *routine = shader->routines[pipeline] = lower_shader(compiler, &syntax, pipeline, &strings);
        find_string_uses(compiler, routine, find_live_code(compiler, routine, NULL), &strings);
    }
    shader->sources = strings.list.items;
    shader->source_count = strings.list.count;
    shader->uses = strings.uses.items;
    shader->use_count = strings.uses.count;
}

// Some limits show only when the code is written.
static bool try_writing(const Shader *shader, Pipeline pipeline, Error *error)
{
    ShaderCode code = {0};
    bool *no_messages = ALLOCATE(bool, shader->parameter_count, error);
    bool done = no_messages && generate_shader(shader, pipeline, no_messages, &code, error);
    if (done && code.asks && shader->context == CONTEXT_DISPLACE)
        done = FAIL_AT(error, code.first_request,
                       "a displacement shader cannot send rays: it runs before there is anything to hit");
    free_shader_code(&code);
    free(no_messages);
    return done;
}

bool load_shader(const char *path, Place place, Shader *shader, Error *error)
{
    *shader = (Shader){0};
    return run_compiler(load, &(Loading){path, place, shader}, &shader->memory, error) &&
           try_writing(shader, PIPELINE_CLASSIC, error) && try_writing(shader, PIPELINE_PBR, error);
}

void free_shader(Shader *shader)
{
    pool_free(&shader->memory);
    *shader = (Shader){0};
}
