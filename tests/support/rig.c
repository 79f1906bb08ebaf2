#include "support/rig.h"

#include "base/file.h"
#include "formats/pbrt/pbrt.h"

#include <stdio.h>

enum { PROBE_GROUPS = 64, ALL_FEATURES = FEATURE_TEXTURES | FEATURE_PROCEDURALS | FEATURE_STACKS | FEATURE_PRINCIPLED };

void require(bool done, const Error *error)
{
    if (done)
        return;
    fprintf(stderr, "%s\n", error->message);
    exit(EXIT_FAILURE);
}

void open_default_device(Device *device)
{
    Error error = {0};
    DeviceList list;
    size_t index = 0;
    require(list_devices(&list, &error) && choose_device(&list, NULL, &index, &error) &&
                open_device(list.items + index, 0, device, &error),
            &error);
    free(list.items);
}

static void build_probe(Rig *rig, const char *name)
{
    Error error = {0};
    Bytes common = {0}, own = {0};
    char *path = format_text(&error, "%s/tests/kernels/%s", SOURCE_FOLDER, name);
    require(path && read_file(SOURCE_FOLDER "/tests/kernels/probe.h", &common, &error) && read_file(path, &own, &error),
            &error);
    char *source = format_text(&error, "%s\n%s", common.bytes, own.bytes);
    require(source && build_scene_program(&rig->packed, source,
                                          ALL_FEATURES | (rig->packed.features & (GEOMETRY_FEATURES | FEATURE_LEGACY)),
                                          &rig->probe, &error),
            &error);
    free(source);
    free(own.bytes);
    free(common.bytes);
    free(path);
}

void open_rig(Rig *rig, const char *scene_path, RigOptions options)
{
    Error error = {0};
    Warnings warnings = {.is_strict = true};
    *rig = (Rig){0};
    open_default_device(&rig->device);
    if (options.max_buffer_bytes)
        rig->device.facts.max_buffer_bytes = options.max_buffer_bytes;
    Profile profile = choose_profile(&rig->device.facts, options.profile);
    require(
        read_pbrt(scene_path, &rig->scene, &warnings, &error) &&
            pack_scene(&rig->scene, &rig->scene.settings, &rig->device, profile, (Progress){0}, &rig->packed, &error) &&
            build_kernels(&rig->packed, options.programs, (Progress){0}, &error) && upload_scene(&rig->packed, &error),
        &error);
    build_probe(rig, options.probe);
}

void close_rig(Rig *rig)
{
    free_program(&rig->probe);
    free_device_scene(&rig->packed);
    close_device(&rig->device);
    free_scene(&rig->scene);
}

void run_probe(Rig *rig, const char *kernel, const void *input, size_t input_size, void *output, size_t output_size,
               uint32_t count)
{
    Error error = {0};
    Buffer in = {0}, out = {0};
    const Argument arguments[] = {BUFFER_ARGUMENT(in), BUFFER_ARGUMENT(out), VALUE_ARGUMENT(count)};
    require(create_buffer(&rig->device, input_size, input, "a probe", &in, &error) &&
                create_buffer(&rig->device, output_size, NULL, "a probe", &out, &error) &&
                launch_on_scene(&rig->packed, find_kernel(&rig->probe, kernel), PROBE_GROUPS, arguments,
                                COUNT_OF(arguments), &error) &&
                read_buffer(&rig->device, out, output, output_size, &error),
            &error);
    free_buffer(&rig->device, &in);
    free_buffer(&rig->device, &out);
}

double next_uniform(uint64_t *state)
{
    uint64_t x = *state += 0x9e3779b97f4a7c15U; // SplitMix64
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return (double)((x ^ x >> 31) >> 11) * 0x1p-53;
}

Vec3 next_direction(uint64_t *state)
{
    double z = 1 - 2 * next_uniform(state), angle = 2 * M_PI * next_uniform(state), ring = sqrt(1 - z * z);
    return (Vec3){ring * cos(angle), ring * sin(angle), z};
}
