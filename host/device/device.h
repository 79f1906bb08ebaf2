// An open OpenCL device: its buffers and its one queue, which runs commands in order.
#ifndef TESSERA_DEVICE_DEVICE_H
#define TESSERA_DEVICE_DEVICE_H

#include "device/catalogue.h"

enum { KEPT_PROGRAMS = 256 };

typedef struct {
    DeviceFacts facts;
    cl_context context;
    cl_command_queue queue;
    size_t bytes_in_use, peak_bytes;
    // The latest that were built, for the scenes that follow.
    struct {
        uint64_t key[2];
        cl_program program;
    } kept[KEPT_PROGRAMS];
    size_t kept_count;
} Device;

typedef struct {
    cl_mem memory;
    size_t size;
} Buffer;

typedef struct {
    const void *value;
    size_t size;
} Argument;

#define BUFFER_ARGUMENT(buffer) ((Argument){&(buffer).memory, sizeof(cl_mem)})
#define VALUE_ARGUMENT(variable) ((Argument){&(variable), sizeof(variable)})

// A CPU device uses at most `threads` cores, if that is not 0 and its driver can be divided.
bool open_device(const DeviceFacts *facts, uint32_t threads, Device *device, Error *error);
void close_device(Device *device);

// Turns an OpenCL result into an error about `action`.
bool check_opencl(const Device *device, cl_int code, const char *action, Error *error);

// `purpose` names the buffer if there is no room for it. `contents` may be NULL.
bool create_buffer(Device *device, size_t size, const void *contents, const char *purpose, Buffer *buffer,
                   Error *error);

// A buffer that kernels only read, and that lies in `bytes` themselves if the device can do that.
bool wrap_buffer(Device *device, size_t size, void *bytes, const char *purpose, Buffer *buffer, Error *error);

void free_buffer(Device *device, Buffer *buffer);
bool clear_buffer_at(Device *device, Buffer buffer, size_t offset, size_t size, Error *error);
bool clear_buffer(Device *device, Buffer buffer, Error *error);

// These wait for the queue.
bool write_buffer_at(Device *device, Buffer buffer, size_t offset, const void *bytes, size_t size, Error *error);
bool write_buffer(Device *device, Buffer buffer, const void *bytes, size_t size, Error *error);
bool read_buffer_at(Device *device, Buffer buffer, size_t offset, void *bytes, size_t size, Error *error);
bool read_buffer(Device *device, Buffer buffer, void *bytes, size_t size, Error *error);

bool launch(Device *device, cl_kernel kernel, size_t groups, size_t group_size, const Argument *arguments, size_t count,
            Error *error);

#endif
