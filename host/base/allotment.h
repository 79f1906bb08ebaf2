// What a scheduler or a container has given this process.
#ifndef TESSERA_BASE_ALLOTMENT_H
#define TESSERA_BASE_ALLOTMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool is_slurm_job(void);

// The least that its control groups allow, or SIZE_MAX.
size_t allotted_memory(void);

uint32_t machine_cores(void);
// The least that its affinity, its control groups and Slurm allow.
uint32_t allotted_cores(void);

// Drivers hide the GPUs of other jobs themselves, by the variables that Slurm sets. It sets none in a job without any.
typedef enum { GPUS_UNSCHEDULED, GPUS_ALLOTTED, GPUS_WITHHELD } GpuAllotment;
GpuAllotment allotted_gpus(void);

#endif
