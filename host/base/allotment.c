#include "base/allotment.h"

#include "base/maths.h"
#include "base/module.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The first or the second word of the file. It is 0 or less if there is no limit.
static double read_number(const char *folder, const char *name, bool is_second)
{
    char path[3 * PATH_MAX], line[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file && !fgets(line, sizeof line, file))
        *line = '\0';
    if (file)
        fclose(file);
    return (double)strtoll(line + (is_second ? strcspn(line, " ") : 0), NULL, 10);
}

typedef double GroupLimit(const char *folder, bool is_unified);

static double memory_of_group(const char *folder, bool is_unified)
{
    return read_number(folder, is_unified ? "memory.max" : "memory.limit_in_bytes", false);
}

static double cores_of_group(const char *folder, bool is_unified)
{
    double period = read_number(folder, is_unified ? "cpu.max" : "cpu.cfs_period_us", is_unified);
    return read_number(folder, is_unified ? "cpu.max" : "cpu.cfs_quota_us", false) / most(period, 1);
}

// The least among the process's group and its parents. `controller` names the hierarchy in version 1.
static double least_of_groups(const char *controller, GroupLimit *limit_of)
{
    double limit = INFINITY;
    FILE *groups = fopen("/proc/self/cgroup", "re");
    for (char line[PATH_MAX]; groups && fgets(line, sizeof line, groups);) {
        char *names = strchr(line, ':'), *group = names ? strchr(++names, ':') : NULL;
        bool is_unified = group == names;
        if (!group || !(is_unified || memmem(names, (size_t)(group - names), controller, strlen(controller))))
            continue;
        *group++ = '\0';
        for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
            char folder[2 * PATH_MAX];
            *end = '\0';
            snprintf(folder, sizeof folder, "/sys/fs/cgroup/%s%s", names, group);
            double own = limit_of(folder, is_unified);
            limit = own > 0 ? least(limit, own) : limit;
        }
    }
    if (groups)
        fclose(groups);
    return limit;
}

bool is_slurm_job(void) { return environment_variable("SLURM_JOB_ID"); }

size_t allotted_memory(void)
{
    double bytes = least_of_groups("memory", memory_of_group);
    return bytes < (double)SIZE_MAX ? (size_t)bytes : SIZE_MAX;
}

uint32_t machine_cores(void) { return (uint32_t)sysconf(_SC_NPROCESSORS_ONLN); }

uint32_t allotted_cores(void)
{
    static const char *const variables[] = {"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"};
    cpu_set_t set;
    double cores = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : (double)machine_cores();
    for (size_t k = 0; k < sizeof variables / sizeof *variables; ++k) {
        const char *text = environment_variable(variables[k]);
        double count = text ? (double)strtol(text, NULL, 10) : 0;
        cores = count > 0 ? least(cores, count) : cores;
    }
    return (uint32_t)most(ceil(least(cores, least_of_groups("cpu", cores_of_group))), 1);
}

GpuAllotment allotted_gpus(void)
{
    const char *count = environment_variable("SLURM_GPUS_ON_NODE");
    if (!is_slurm_job())
        return GPUS_UNSCHEDULED;
    return environment_variable("SLURM_JOB_GPUS") || environment_variable("SLURM_STEP_GPUS") ||
                   (count && strtol(count, NULL, 10) > 0)
               ? GPUS_ALLOTTED
               : GPUS_WITHHELD;
}
