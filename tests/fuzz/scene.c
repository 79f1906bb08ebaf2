// pbrt scenes, through loading and, where that needs no device, the building of the heap.
#include "formats/pbrt/pbrt.h"
#include "render/device_scene.h"
#include "support/fuzzing.h"

static bool packs_without_device(const Scene *scene)
{
    bool is_plain = scene->shaders.count == 0;
    for (size_t i = 0; i < scene->shapes.count; ++i)
        is_plain &= !scene->shapes.items[i].is_diced;
    return is_plain;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed)
{
    return mutate_text(bytes, size, capacity, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Error error = {0};
    Warnings warnings = {0};
    Scene scene;
    Device unopened = {.facts = {.memory_bytes = 1ULL << 34, .max_buffer_bytes = 1ULL << 32}};
    DeviceScene packed = {0};
    bool done = read_pbrt(save_input(bytes, size), &scene, &warnings, &error) &&
                (!packs_without_device(&scene) ||
                 pack_scene(&scene, &scene.settings, &unopened, size % 2 ? CPU_PROFILE : GPU_PROFILE, (Progress){0},
                            &packed, &error));
    insist_on_verdict(done, &error);
    free_device_scene(&packed);
    free_scene(&scene);
    table_free(&warnings.seen);
    return 0;
}
