#include "device/catalogue.h"

#include "base/allotment.h"
#include "base/file.h"
#include "base/system.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <threads.h>

enum { MAX_PLATFORMS = 32, MAX_PLATFORM_DEVICES = 64 };

#define ASK(id, what, variable) clGetDeviceInfo(id, what, sizeof(variable), &(variable), NULL)

static DeviceFacts describe(cl_platform_id platform, cl_device_id id)
{
    DeviceFacts facts = {.id = id};
    cl_device_type type = 0;
    cl_bool is_unified = CL_FALSE;
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof facts.platform, facts.platform, NULL);
    ASK(id, CL_DEVICE_NAME, facts.name);
    ASK(id, CL_DEVICE_VENDOR, facts.vendor);
    ASK(id, CL_DEVICE_VERSION, facts.version);
    ASK(id, CL_DRIVER_VERSION, facts.driver);
    ASK(id, CL_DEVICE_TYPE, type);
    ASK(id, CL_DEVICE_HOST_UNIFIED_MEMORY, is_unified);
    ASK(id, CL_DEVICE_MAX_COMPUTE_UNITS, facts.compute_units);
    ASK(id, CL_DEVICE_MAX_CLOCK_FREQUENCY, facts.megahertz);
    ASK(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, facts.max_group_size);
    ASK(id, CL_DEVICE_GLOBAL_MEM_SIZE, facts.memory_bytes);
    ASK(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, facts.max_buffer_bytes);
    facts.is_gpu = type & CL_DEVICE_TYPE_GPU;
    facts.is_cpu = !facts.is_gpu && type & CL_DEVICE_TYPE_CPU;
    facts.shares_host_memory = is_unified;
    return facts;
}

static bool can_run_kernels(cl_device_id id)
{
    cl_bool is_available = CL_FALSE, has_compiler = CL_FALSE;
    ASK(id, CL_DEVICE_AVAILABLE, is_available);
    ASK(id, CL_DEVICE_COMPILER_AVAILABLE, has_compiler);
    return is_available && has_compiler;
}

static bool can_write_in(const char *folder)
{
    char *path = folder ? format_text(&(Error){0}, "%s/trial", folder) : NULL;
    bool can = path && make_folders(folder) && check_writable(path, &(Error){0});
    free(path);
    return can;
}

static void prepare_pocl(void)
{
    // Else it compiles each kernel a second time at its first launch, past the cache, and gains nothing.
    suggest_to_drivers("POCL_WORK_GROUP_SPECIALIZATION", "0");
    // It would start a thread for each core of the machine. Versions 3 and 4 have different names for that.
    char cores[16];
    snprintf(cores, sizeof cores, "%u", allotted_cores());
    if (allotted_cores() < machine_cores()) {
        suggest_to_drivers("POCL_MAX_PTHREAD_COUNT", cores);
        suggest_to_drivers("POCL_CPU_MAX_CU_COUNT", cores);
    }
    // It offers no device unless it can write to its own cache.
    char *usual = cache_folder("POCL_CACHE_DIR", "pocl"),
         *other = can_write_in(usual) ? NULL : private_temporary_folder();
    if (other)
        suggest_to_drivers("POCL_CACHE_DIR", other);
    free(usual);
    free(other);
}

bool list_devices(DeviceList *list, Error *error)
{
    *list = (DeviceList){0};
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, prepare_pocl);
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    for (size_t p = 0; p < smaller(platform_count, MAX_PLATFORMS); ++p) {
        cl_device_id ids[MAX_PLATFORM_DEVICES];
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_PLATFORM_DEVICES, ids, &count) != CL_SUCCESS)
            continue;
        for (size_t d = 0; d < smaller(count, MAX_PLATFORM_DEVICES); ++d)
            if (can_run_kernels(ids[d]) && !APPEND(*list, describe(platforms[p], ids[d]), error))
                return false;
    }
    return list->count > 0 ||
           FAIL(error, STATUS_DEVICE,
                "no OpenCL device was found.\n"
                "Install your GPU's OpenCL driver, or the package pocl-opencl-icd to render on the CPU.\n"
                "A container may have libnvidia-opencl.so.1 but no nvidia.icd: make a folder with a file nvidia.icd\n"
                "whose one line is libnvidia-opencl.so.1, and name that folder in OCL_ICD_VENDORS.");
}

// A card beats a GPU that shares the host's memory, whose compute units are much smaller.
static double merit(const DeviceFacts *facts)
{
    double class = facts->is_gpu ? 2 + !facts->shares_host_memory : facts->is_cpu;
    return class * 1e12 + (double)facts->compute_units * facts->megahertz;
}

static bool matches(const DeviceFacts *facts, const char *wish)
{
    if (strcasecmp(wish, "gpu") == 0)
        return facts->is_gpu;
    if (strcasecmp(wish, "cpu") == 0)
        return facts->is_cpu;
    return strcasestr(facts->name, wish) || strcasestr(facts->platform, wish);
}

// The best that matches, or the list's count.
static size_t find_device(const DeviceList *list, const char *wish, bool spares_gpus)
{
    char *end = NULL;
    size_t index = strtoul(wish, &end, 10);
    if (*wish && !*end && index < list->count)
        return index;
    // A short number is an index that is too large, not part of a name such as "RTX 4090".
    bool is_index = *wish && !*end && end - wish < 3;
    index = list->count;
    for (size_t i = 0; i < list->count && !is_index; ++i)
        if (matches(list->items + i, wish) && !(spares_gpus && list->items[i].is_gpu) &&
            (index == list->count || merit(list->items + i) > merit(list->items + index)))
            index = i;
    return index;
}

static void add_choice(DeviceChoice *choice, size_t index)
{
    for (size_t k = 0; k < choice->count; ++k)
        if (choice->indices[k] == index)
            return;
    if (choice->count < MAX_DEVICES)
        choice->indices[choice->count++] = index;
}

// Unless the wish names a device, a job keeps to what its scheduler gave it.
static bool add_wish(const DeviceList *list, const char *wish, DeviceChoice *choice, Error *error)
{
    bool wants_all = strcasecmp(wish, "all") == 0, wants_gpus = strcasecmp(wish, "gpus") == 0;
    GpuAllotment gpus = wants_all || !*wish ? allotted_gpus() : GPUS_UNSCHEDULED;
    size_t best = find_device(list, wants_all ? "" : wants_gpus ? "gpu" : wish, gpus == GPUS_WITHHELD);
    if (best == list->count)
        return gpus == GPUS_WITHHELD
                   ? FAIL(error, STATUS_DEVICE, "Slurm gave this job no GPU, and there is no other device")
                   : FAIL(error, STATUS_DEVICE, "no device matches \"%s\"; `tessera devices` lists them", wish);
    if (gpus == GPUS_ALLOTTED && !list->items[best].is_gpu)
        return FAIL(error, STATUS_DEVICE,
                    "Slurm gave this job a GPU, but OpenCL has none here: is its driver installed? "
                    "--device cpu renders without it");
    add_choice(choice, best);
    for (size_t i = 0; i < list->count; ++i) {
        bool is_gpu = list->items[i].is_gpu;
        choice->has_spared_gpus |= is_gpu && gpus == GPUS_WITHHELD;
        if (is_gpu ? (wants_gpus || wants_all) && gpus != GPUS_WITHHELD : wants_all)
            add_choice(choice, i);
    }
    return true;
}

bool choose_devices(const DeviceList *list, const char *wish, DeviceChoice *choice, Error *error)
{
    *choice = (DeviceChoice){0};
    wish = wish ? wish : getenv("TESSERA_DEVICE");
    wish = wish ? wish : "";
    if (!strchr(wish, ',') || find_device(list, wish, false) < list->count) // some names have commas
        return add_wish(list, wish, choice, error);
    for (; *wish; wish += strspn(wish, ", ")) {
        char own[DEVICE_TEXT_SIZE];
        size_t length = strcspn(wish, ",");
        snprintf(own, sizeof own, "%.*s", (int)length, wish);
        if (!add_wish(list, own, choice, error))
            return false;
        wish += length;
    }
    return true;
}

bool choose_device(const DeviceList *list, const char *wish, size_t *index, Error *error)
{
    DeviceChoice choice;
    bool done = choose_devices(list, wish, &choice, error);
    *index = *choice.indices;
    return done;
}
