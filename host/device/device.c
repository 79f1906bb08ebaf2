#include "device/device.h"

#include "base/room.h"

#include <pthread.h>

typedef struct {
    cl_device_id whole, part;
    uint32_t threads;
} DevicePart;

bool check_opencl(const Device *device, cl_int code, const char *action, Error *error)
{
    if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY)
        return FAIL(error, STATUS_NO_MEMORY, "%s ran out of memory while %s, with %zu MB in use", device->facts.name,
                    action, device->bytes_in_use >> 20);
    return code == CL_SUCCESS ||
           FAIL(error, STATUS_DEVICE, "%s failed while %s (OpenCL error %d)", device->facts.name, action, code);
}

// A part of a device is made once and never released: PoCL's threads still use it after its queue has finished.
static void limit_cores(DeviceFacts *facts, uint32_t threads)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static ARRAY(DevicePart) parts;
    if (!facts->is_cpu || !threads || threads >= facts->compute_units)
        return;
    const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, threads,
                                                   CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    DevicePart own = {facts->id, NULL, threads};
    pthread_mutex_lock(&lock);
    for (size_t k = 0; k < parts.count; ++k)
        own.part =
            parts.items[k].whole == own.whole && parts.items[k].threads == threads ? parts.items[k].part : own.part;
    if (!own.part && clCreateSubDevices(own.whole, counts, 1, &own.part, NULL) == CL_SUCCESS)
        (void)APPEND(parts, own, &(Error){0});
    pthread_mutex_unlock(&lock);
    if (own.part) {
        facts->id = own.part;
        facts->compute_units = threads;
    }
}

bool open_device(const DeviceFacts *facts, uint32_t threads, Device *device, Error *error)
{
    *device = (Device){.facts = *facts};
    limit_cores(&device->facts, threads);
    cl_platform_id platform = NULL;
    cl_int code = clGetDeviceInfo(facts->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    if (code == CL_SUCCESS)
        device->context = clCreateContext(properties, 1, &device->facts.id, NULL, NULL, &code);
    if (code == CL_SUCCESS)
        device->queue = clCreateCommandQueue(device->context, device->facts.id, 0, &code);
    return check_opencl(device, code, "starting", error);
}

void close_device(Device *device)
{
    if (device->queue) {
        clFinish(device->queue);
        clReleaseCommandQueue(device->queue);
    }
    for (size_t k = 0; k < KEPT_PROGRAMS && device->kept[k].program; ++k)
        clReleaseProgram(device->kept[k].program);
    if (device->context)
        clReleaseContext(device->context);
    *device = (Device){0};
}

static bool make_buffer(Device *device, cl_mem_flags flags, size_t size, void *bytes, const char *purpose,
                        Buffer *buffer, Error *error)
{
    const DeviceFacts *facts = &device->facts;
    if (size > facts->max_buffer_bytes || device->bytes_in_use + size > facts->memory_bytes)
        return FAIL(error, STATUS_NO_MEMORY,
                    "%s has no room for %s (%zu MB): %zu of its %zu MB are in use, and a buffer takes at most %zu MB",
                    facts->name, purpose, size >> 20, device->bytes_in_use >> 20, (size_t)facts->memory_bytes >> 20,
                    (size_t)facts->max_buffer_bytes >> 20);
    cl_int code = CL_SUCCESS;
    cl_mem memory = clCreateBuffer(device->context, flags, size, bytes, &code);
    if (!check_opencl(device, code, "making a buffer", error))
        return false;
    *buffer = (Buffer){memory, size};
    device->bytes_in_use += size;
    device->peak_bytes = larger(device->peak_bytes, device->bytes_in_use);
    return true;
}

bool create_buffer(Device *device, size_t size, const void *contents, const char *purpose, Buffer *buffer, Error *error)
{
    // PoCL would abort.
    if (device->facts.is_cpu && size <= device->facts.max_buffer_bytes && !check_room(size, purpose, error))
        return false;
    return make_buffer(device, CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0), size, (void *)contents,
                       purpose, buffer, error);
}

bool wrap_buffer(Device *device, size_t size, void *bytes, const char *purpose, Buffer *buffer, Error *error)
{
    return make_buffer(device, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, size, bytes, purpose, buffer, error);
}

void free_buffer(Device *device, Buffer *buffer)
{
    if (!buffer->memory)
        return;
    clFinish(device->queue); // the caller may be about to free what a wrapped buffer lies in
    clReleaseMemObject(buffer->memory);
    device->bytes_in_use -= buffer->size;
    *buffer = (Buffer){0};
}

bool clear_buffer_at(Device *device, Buffer buffer, size_t offset, size_t size, Error *error)
{
    const cl_uint zero = 0;
    cl_int code = clEnqueueFillBuffer(device->queue, buffer.memory, &zero, sizeof zero, offset, size, 0, NULL, NULL);
    return check_opencl(device, code, "clearing a buffer", error);
}

bool clear_buffer(Device *device, Buffer buffer, Error *error)
{
    return clear_buffer_at(device, buffer, 0, buffer.size, error);
}

bool write_buffer_at(Device *device, Buffer buffer, size_t offset, const void *bytes, size_t size, Error *error)
{
    cl_int code = clEnqueueWriteBuffer(device->queue, buffer.memory, CL_TRUE, offset, size, bytes, 0, NULL, NULL);
    return check_opencl(device, code, "taking data", error);
}

bool write_buffer(Device *device, Buffer buffer, const void *bytes, size_t size, Error *error)
{
    return write_buffer_at(device, buffer, 0, bytes, size, error);
}

bool read_buffer_at(Device *device, Buffer buffer, size_t offset, void *bytes, size_t size, Error *error)
{
    // A kernel's fault surfaces at the next call that waits, which is usually this one.
    cl_int code = clEnqueueReadBuffer(device->queue, buffer.memory, CL_TRUE, offset, size, bytes, 0, NULL, NULL);
    return check_opencl(device, code, "running kernels", error);
}

bool read_buffer(Device *device, Buffer buffer, void *bytes, size_t size, Error *error)
{
    return read_buffer_at(device, buffer, 0, bytes, size, error);
}

bool launch(Device *device, cl_kernel kernel, size_t groups, size_t group_size, const Argument *arguments, size_t count,
            Error *error)
{
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; i < count && code == CL_SUCCESS; ++i)
        code = clSetKernelArg(kernel, i, arguments[i].size, arguments[i].value);
    size_t items = groups * group_size;
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(device->queue, kernel, 1, NULL, &items, &group_size, 0, NULL, NULL);
    return check_opencl(device, code, "launching a kernel", error);
}
