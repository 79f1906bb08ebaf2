// The OpenCL devices that the machine has, and choosing one.
#ifndef TESSERA_DEVICE_CATALOGUE_H
#define TESSERA_DEVICE_CATALOGUE_H

#include "base/memory.h"

#include <CL/cl.h>

enum { DEVICE_TEXT_SIZE = 256, MAX_DEVICES = 64 };

typedef struct {
    cl_device_id id;
    char name[DEVICE_TEXT_SIZE], vendor[DEVICE_TEXT_SIZE], platform[DEVICE_TEXT_SIZE];
    char version[DEVICE_TEXT_SIZE], driver[DEVICE_TEXT_SIZE];
    bool is_gpu, is_cpu;
    bool shares_host_memory;
    uint32_t compute_units, megahertz;
    size_t max_group_size;
    uint64_t memory_bytes, max_buffer_bytes;
} DeviceFacts;

// Release `items` with free.
typedef ARRAY(DeviceFacts) DeviceList;

// Finding no device is a failure, whose message says how to get one.
bool list_devices(DeviceList *list, Error *error);

typedef struct {
    size_t indices[MAX_DEVICES], count;
    bool has_spared_gpus; // because the scheduler gave the job none
} DeviceChoice;

// `wish` is an index, part of a name, "gpu", "cpu", "gpus", "all", or several of these with commas. NULL takes
// TESSERA_DEVICE, else the best GPU, else a CPU.
bool choose_devices(const DeviceList *list, const char *wish, DeviceChoice *choice, Error *error);
// The first of those.
bool choose_device(const DeviceList *list, const char *wish, size_t *index, Error *error);

#endif
