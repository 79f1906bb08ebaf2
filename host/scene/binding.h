// A shader with the values that one statement of the scene gives it.
#ifndef TESSERA_SCENE_BINDING_H
#define TESSERA_SCENE_BINDING_H

#include "scene/medium.h"
#include "shading/shader.h"

// A named list of numbers or texts: a parameter's value, or a shape's attribute.
typedef struct {
    const char *name;
    size_t count;
    const double *numbers; // one of these two is NULL
    const char *const *texts;
    uint32_t components; // of one value, as its type says
    Place place;
    // Of an attribute.
    const char *shape_type;  // NULL if it need not be used
    bool is_bound, is_whole; // the second if it is a value of its shape's own binding
    uint32_t rate;
} SceneValue;

typedef struct {
    const char *text;
    bool is_from_scene, is_imported;
    uint32_t images[READ_WAYS], udim_count; // numbers, as in a texture
    SceneFields grids;                      // that are read from the file of this name
} SceneString;

typedef struct {
    uint32_t shader;
    const SceneValue **values; // for each parameter; NULL keeps the default
    // The shader's sources, then the elements of each array of strings that has a value.
    SceneString *strings;
    size_t string_count;
    Transform to_world; // of a light or a fog
    Place place;
} Binding;

// The position of the parameter, or -1.
int parameter_position(const Shader *shader, const char *name);

// How many of the value's numbers or texts make one element of the parameter. 0, with an error, if it does not fit.
uint32_t fit_value(const SceneValue *value, const ShaderParameter *parameter, Error *error);

// Whether values of this many components can stand for the parameter's.
bool components_fit(uint32_t components, const ShaderParameter *parameter);

// Where an array parameter's strings start among the binding's.
size_t first_array_string(const Shader *shader, const Binding *binding, size_t parameter);

#endif
