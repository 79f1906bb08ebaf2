#include "base/room.h"

#include "base/allotment.h"
#include "base/memory.h"

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define LACK "out of memory"

enum { UNCHECKED_BYTES = 8 << 20 };

static size_t system_limit = SIZE_MAX;

// Gives the first line, or "".
static void read_line(const char *path, char *line, int size)
{
    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, size, file))
        *line = '\0';
    if (file)
        fclose(file);
}

static void find_system_limit(void)
{
    struct sysinfo facts;
    if (sysinfo(&facts) != 0)
        return;
    size_t limit = smaller((size_t)facts.totalram * facts.mem_unit, allotted_memory());
    system_limit = limit + (size_t)facts.totalswap * facts.mem_unit;
}

static size_t lowered_by(int resource, size_t limit)
{
    struct rlimit own;
    return getrlimit(resource, &own) == 0 ? smaller(limit, own.rlim_cur) : limit;
}

static size_t memory_limit(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_system_limit);
    // Slurm sets that limit, which Linux does not enforce, to 1 MB on nodes whose memory it was not told.
    return is_slurm_job() ? system_limit : lowered_by(RLIMIT_RSS, system_limit);
}

typedef struct {
    size_t mapped, held; // the second without the pages of files, which the system can take back
} Usage;

static Usage measure_usage(void)
{
    char line[128], *next = line;
    size_t bytes[3]; // mapped, resident, and of those the files'
    read_line("/proc/self/statm", line, sizeof line);
    for (size_t k = 0; k < COUNT_OF(bytes); ++k)
        bytes[k] = strtoull(next, &next, 10) * (size_t)sysconf(_SC_PAGESIZE);
    return (Usage){bytes[0], bytes[1] - bytes[2]};
}

static bool fits_within(size_t size, size_t used, size_t limit)
{
    return size <= limit && used + UNCHECKED_BYTES <= limit - size;
}

bool has_room(size_t size)
{
    static _Thread_local size_t unchecked;
    if (size < UNCHECKED_BYTES - unchecked) {
        unchecked += size;
        return true;
    }
    Usage usage = measure_usage();
    bool fits = fits_within(size, usage.held, memory_limit()) &&
                fits_within(size, usage.mapped, lowered_by(RLIMIT_AS, SIZE_MAX));
    unchecked = fits ? 0 : UNCHECKED_BYTES;
    return fits;
}

bool refuse_block(double size, Error *error)
{
    Usage usage = measure_usage();
    size_t limit = lowered_by(RLIMIT_DATA, memory_limit()), addresses = lowered_by(RLIMIT_AS, SIZE_MAX);
    bool lacks_addresses = (double)addresses - (double)usage.mapped < (double)limit - (double)usage.held;
    return FAIL(error, STATUS_NO_MEMORY, LACK ": %.0f MB more were needed, with %zu MB %s of at most %zu",
                size / 1e6 + 0.5, (lacks_addresses ? usage.mapped : usage.held) / 1000000,
                lacks_addresses ? "mapped" : "in use", (lacks_addresses ? addresses : limit) / 1000000);
}

bool check_room(size_t size, const char *purpose, Error *error)
{
    if (has_room(size))
        return true;
    Error cause = {0};
    refuse_block((double)size, &cause);
    return FAIL(error, cause.status, LACK " for %s%s", purpose, cause.message + strlen(LACK));
}

bool tells_lack_of_memory(const char *message) { return strncmp(message, LACK, strlen(LACK)) == 0; }

void place_lack_of_memory(Error *error, Place place)
{
    if (error->status != STATUS_NO_MEMORY || !tells_lack_of_memory(error->message))
        return;
    Error cause = *error;
    error->status = STATUS_OK;
    forward_error(error, &cause, place);
}
