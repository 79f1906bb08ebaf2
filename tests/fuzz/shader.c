// The shader compiler, from text to OpenCL C.
#include "shading/shader.h"
#include "support/fuzzing.h"

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed)
{
    return mutate_text(bytes, size, capacity, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Error error = {0};
    Shader shader;
    bool done = load_shader(save_input(bytes, size), (Place){"scene", 1}, &shader, &error);
    insist_on_verdict(done, &error);
    bool *is_message = done ? ALLOCATE(bool, shader.parameter_count, &error) : NULL;
    if (is_message) {
        ShaderCode code = {0};
        for (size_t k = 0; k < shader.parameter_count; ++k)
            is_message[k] = is_plain_parameter(shader.parameters + k);
        insist_on_verdict(generate_shader(&shader, size % PIPELINE_COUNT, is_message, &code, &error), &error);
        free_shader_code(&code);
    }
    free(is_message);
    free_shader(&shader);
    return 0;
}
