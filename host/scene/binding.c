#include "scene/binding.h"

#include <string.h>

int parameter_position(const Shader *shader, const char *name)
{
    for (size_t k = 0; k < shader->parameter_count; ++k)
        if (strcmp(shader->parameters[k].name, name) == 0)
            return (int)k;
    return -1;
}

// One number fills a vector, and a shorter vector a longer one.
bool components_fit(uint32_t components, const ShaderParameter *parameter)
{
    uint32_t wanted = kind_components(parameter->kind);
    return components == wanted || (components < wanted && parameter->kind <= KIND_VECTOR4);
}

static uint32_t element_size(const SceneValue *value, const ShaderParameter *parameter)
{
    uint32_t wanted = kind_components(parameter->kind);
    if (value->texts || !wanted)
        return value->texts && parameter->kind == KIND_STRING;
    if (value->components > 1)
        return components_fit(value->components, parameter) ? value->components : 0;
    return value->count == 1 && !parameter->is_array && components_fit(1, parameter) ? 1 : wanted;
}

uint32_t fit_value(const SceneValue *value, const ShaderParameter *parameter, Error *error)
{
    uint32_t size = element_size(value, parameter);
    if (parameter->kind >= KIND_BSDF)
        return FAIL_AT(error, value->place, "the scene cannot set %s: it is a struct or a bsdf", value->name);
    if (!size || value->count % size || (!parameter->is_array && value->count != size))
        return FAIL_AT(error, value->place, "the shader's %s is %s%s, and cannot take %zu %s%s", value->name,
                       KIND_NAMES[parameter->kind], parameter->is_array ? "[]" : "", value->count,
                       value->texts ? "string" : "number", value->count == 1 ? "" : "s");
    if (value->count / size > MAX_ARRAY_LENGTH)
        return FAIL_AT(error, value->place, "%s has %zu elements, and an array holds at most %d", value->name,
                       value->count / size, MAX_ARRAY_LENGTH);
    for (size_t i = 0; parameter->kind == KIND_INT && i < value->count; ++i)
        if (value->numbers[i] != floor(value->numbers[i]) || fabs(value->numbers[i]) > INT32_MAX)
            return FAIL_AT(error, value->place, "the shader's %s is int, and cannot take %.10g", value->name,
                           value->numbers[i]);
    return size;
}

size_t first_array_string(const Shader *shader, const Binding *binding, size_t parameter)
{
    size_t first = shader->source_count;
    for (size_t k = 0; k < parameter; ++k)
        first += shader->parameters[k].is_array && binding->values[k] && binding->values[k]->texts
                     ? binding->values[k]->count
                     : 0;
    return first;
}
