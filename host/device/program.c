#include "device/program.h"

#include "base/file.h"
#include "base/system.h"
#include "device/source.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

// A cached binary follows its checksum, because drivers crash on damaged ones.
typedef XXH64_hash_t Checksum;

// NULL if there is no cache folder.
static char *cache_path(const DeviceFacts *facts, const char *source, const char *options)
{
    Error ignored = {0};
    char *folder = cache_folder("TESSERA_CACHE", "tessera"), *path = NULL;
    char *key = format_text(&ignored, "%s\n%s\n%s\n%s\n%s\n%s", facts->platform, facts->name, facts->version,
                            facts->driver, options, source);
    if (folder && key) {
        XXH128_hash_t hash = XXH3_128bits(key, strlen(key));
        make_folders(folder);
        path = format_text(&ignored, "%s/%016llx%016llx.bin", folder, (unsigned long long)hash.high64,
                           (unsigned long long)hash.low64);
    }
    free(key);
    free(folder);
    return path;
}

static cl_int create_kernels(Program *program)
{
    return clCreateKernelsInProgram(program->program, PROGRAM_MAX_KERNELS, program->kernels, &program->kernel_count);
}

static cl_int finish_build(Device *device, const char *options, Program *program)
{
    cl_int code = clBuildProgram(program->program, 1, &device->facts.id, options, NULL, NULL);
    return code == CL_SUCCESS ? create_kernels(program) : code;
}

static void keep_program(Device *device, const uint64_t key[2], cl_program program)
{
    size_t place = device->kept_count++ % KEPT_PROGRAMS;
    if (device->kept[place].program)
        clReleaseProgram(device->kept[place].program);
    memcpy(device->kept[place].key, key, sizeof device->kept->key);
    clRetainProgram(device->kept[place].program = program);
}

static bool load_cached(Device *device, const char *path, const char *options, Program *program)
{
    Error ignored = {0};
    Bytes file;
    if (!read_file(path, &file, &ignored))
        return false;
    cl_int code = CL_INVALID_BINARY;
    if (file.size > sizeof(Checksum)) {
        const unsigned char *binary = (const unsigned char *)file.bytes + sizeof(Checksum);
        size_t size = file.size - sizeof(Checksum);
        Checksum checksum = XXH3_64bits(binary, size);
        if (memcmp(&checksum, file.bytes, sizeof checksum) == 0)
            program->program =
                clCreateProgramWithBinary(device->context, 1, &device->facts.id, &size, &binary, NULL, &code);
    }
    free(file.bytes);
    if (code == CL_SUCCESS && finish_build(device, options, program) == CL_SUCCESS)
        return true;
    free_program(program);
    return false;
}

// A cache that cannot be written only costs time, so failure is not reported.
static void save_cached(const Program *program, const char *path)
{
    Error ignored = {0};
    size_t size = 0;
    if (!check_writable(path, &ignored) ||
        clGetProgramInfo(program->program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) != CL_SUCCESS)
        return;
    unsigned char *file = ALLOCATE(unsigned char, sizeof(Checksum) + size, &ignored);
    unsigned char *binary = file ? file + sizeof(Checksum) : NULL;
    if (binary && size &&
        clGetProgramInfo(program->program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == CL_SUCCESS) {
        Checksum checksum = XXH3_64bits(binary, size);
        memcpy(file, &checksum, sizeof checksum);
        write_file(path, file, sizeof checksum + size, &ignored);
    }
    free(file);
}

static bool report_build_log(Device *device, const Program *program, Error *error)
{
    size_t size = 0;
    clGetProgramBuildInfo(program->program, device->facts.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = ALLOCATE(char, size + 1, error);
    if (log) {
        clGetProgramBuildInfo(program->program, device->facts.id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
        set_error(error, STATUS_DEVICE, "the driver of %s cannot compile Tessera's kernels:\n%s", device->facts.name,
                  log);
    }
    free(log);
    return false;
}

static bool compile(Device *device, const char *source, const char *options, Program *program, Error *error)
{
    cl_int code = CL_SUCCESS;
    program->program = clCreateProgramWithSource(device->context, 1, &source, NULL, &code);
    program->was_compiled = true;
    if (code == CL_SUCCESS)
        code = finish_build(device, options, program);
    return code == CL_BUILD_PROGRAM_FAILURE ? report_build_log(device, program, error)
                                            : check_opencl(device, code, "compiling kernels", error);
}

bool build_program(Device *device, const char *source, const char *options, Program *program, Error *error)
{
    *program = (Program){0};
    XXH128_hash_t hash = XXH3_128bits_withSeed(source, strlen(source), XXH3_64bits(options, strlen(options)));
    const uint64_t key[2] = {hash.low64, hash.high64};
    for (size_t k = 0; k < smaller(device->kept_count, KEPT_PROGRAMS); ++k) {
        if (memcmp(device->kept[k].key, key, sizeof key) == 0) {
            clRetainProgram(program->program = device->kept[k].program);
            return check_opencl(device, create_kernels(program), "making kernels", error);
        }
    }
    char *flat = flatten_source(source, error);
    if (!flat)
        return false;
    char *path = cache_path(&device->facts, flat, options);
    bool done = (path && load_cached(device, path, options, program)) || compile(device, flat, options, program, error);
    if (done && path && program->was_compiled)
        save_cached(program, path);
    if (done)
        keep_program(device, key, program->program);
    free(path);
    free(flat);
    return done;
}

void free_program(Program *program)
{
    for (uint32_t i = 0; i < program->kernel_count; ++i)
        clReleaseKernel(program->kernels[i]);
    if (program->program)
        clReleaseProgram(program->program);
    *program = (Program){0};
}

cl_kernel find_kernel(const Program *program, const char *name)
{
    for (uint32_t i = 0; i < program->kernel_count; ++i) {
        char found[DEVICE_TEXT_SIZE] = "";
        clGetKernelInfo(program->kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof found, found, NULL);
        if (strcmp(found, name) == 0)
            return program->kernels[i];
    }
    return NULL;
}
