// The shader compiler: VEX in, OpenCL C out. Loading a shader finds all its mistakes. Its code is written
// later, for one pipeline, and holds no value, name or string of the scene's.
#ifndef TESSERA_SHADING_SHADER_H
#define TESSERA_SHADING_SHADER_H

#include "base/memory.h"
#include "shared/shaders.h"

typedef enum {
    KIND_VOID,
    KIND_INT,
    KIND_FLOAT,
    KIND_VECTOR2,
    KIND_VECTOR,
    KIND_VECTOR4,
    KIND_MATRIX3,
    KIND_MATRIX,
    KIND_STRING,
    KIND_BSDF,
    KIND_ARRAY,
    KIND_STRUCT,
} Kind;

// The words for the kinds up to KIND_BSDF, and for the contexts.
extern const char *const KIND_NAMES[KIND_ARRAY], *const CONTEXT_NAMES[CONTEXT_COUNT];

// How many numbers a value has: 0 for any other kind.
uint32_t kind_components(Kind kind);

typedef struct {
    const char *name;
    Kind kind; // of an element, for an array
    bool is_array, is_export;
} ShaderParameter;

// Whether an attribute can vary it over a surface, and other shaders and the film can read it.
static inline bool is_plain_parameter(const ShaderParameter *parameter)
{
    return !parameter->is_array && parameter->kind >= KIND_INT && parameter->kind <= KIND_VECTOR4;
}

// In a kernel a string is its position among the shader's sources. The first is "".
typedef struct {
    enum { SOURCE_TEXT, SOURCE_PARAMETER, SOURCE_JOIN } kind;
    const char *text;
    uint32_t first, second; // a parameter and the source of its default, or the two sources that are joined
} StringSource;

// Something that a source's text may be used as.
typedef struct {
    enum { AS_NOTHING, AS_WORD, AS_IMAGE, AS_VOLUME, AS_MESSAGE } kind;
    uint32_t source;
    uint32_t detail; // the word's group, or the source that names the image's encoding or the volume's grid
    Place place;
} StringUse;

// What a word means in its group, or -1.
int word_meaning(uint32_t group, const char *word);
// The group's words, for a message.
const char *group_words(uint32_t group);

typedef enum { PIPELINE_CLASSIC, PIPELINE_PBR, PIPELINE_OPACITY, PIPELINE_COUNT } Pipeline;

typedef struct {
    const char *path;
    uint32_t context;
    const ShaderParameter *parameters;
    const StringSource *sources;
    const StringUse *uses;
    size_t parameter_count, source_count, use_count;
    bool sets_colour, sets_bsdf, sets_emission, sets_opacity;
    const struct Routine *routines[PIPELINE_COUNT];
    Pool memory;
} Shader;

// `place` is the statement that names the file. Free the shader whether or not this succeeds.
bool load_shader(const char *path, Place place, Shader *shader, Error *error);
void free_shader(Shader *shader);

typedef struct {
    char *text;
    uint32_t frame_size, lobe_count; // the first in Float4s
    bool asks, sends_rays, calls_nrandom, reads_point, reads_curvature, reads_uv;
    Place first_request;
    ARRAY(Place) places; // where it can fault
} ShaderCode;

// `is_message` says of each parameter whether anything reads it. Free the code whether or not this succeeds.
bool generate_shader(const Shader *shader, Pipeline pipeline, const bool *is_message, ShaderCode *code, Error *error);
void free_shader_code(ShaderCode *code);

#endif
