#include "base/system.h"

#include "base/memory.h"
#include "base/room.h"

#include <locale.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, WORKER_STACK = 64 << 20 };

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

size_t peak_memory_bytes(void)
{
    // getrusage would count the peak of the process that started this one.
    FILE *status = fopen("/proc/self/status", "re");
    size_t kilobytes = 0;
    for (char line[128]; status && !kilobytes && fgets(line, sizeof line, status);)
        kilobytes = strncmp(line, "VmHWM:", 6) == 0 ? strtoull(line + 6, NULL, 10) : 0;
    if (status)
        fclose(status);
    return kilobytes * 1024;
}

static unsigned char *map_aligned(size_t size)
{
    unsigned char *start = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    size_t lead = round_up((uintptr_t)start, HUGE_PAGE) - (uintptr_t)start;
    if (lead)
        munmap(start, lead);
    munmap(start + lead + size, HUGE_PAGE - lead);
    return start + lead;
}

bool grow_pages(Pages *pages, size_t size, Error *error)
{
    size = round_up(larger(size, 1), HUGE_PAGE);
    if (size <= pages->size)
        return true;
    unsigned char *bytes = map_aligned(size);
    if (bytes && pages->bytes &&
        mremap(pages->bytes, pages->size, size, MREMAP_MAYMOVE | MREMAP_FIXED, bytes) == MAP_FAILED) {
        munmap(bytes, size);
        bytes = NULL;
    }
    if (!bytes)
        return refuse_block((double)(size - pages->size), error);
    madvise(bytes, size, MADV_HUGEPAGE);
    *pages = (Pages){bytes, size};
    return true;
}

void free_pages(Pages *pages)
{
    if (pages->bytes)
        munmap(pages->bytes, pages->size);
    *pages = (Pages){0};
}

typedef struct {
    void (*work)(void *, size_t);
    void *context;
    size_t index;
    pthread_t thread;
} Job;

static void *run_job(void *argument)
{
    const Job *job = argument;
    job->work(job->context, job->index);
    return NULL;
}

static bool ends_within_a_tick(pthread_t thread)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += 100000000;
    deadline.tv_sec += deadline.tv_nsec / 1000000000;
    deadline.tv_nsec %= 1000000000;
    return pthread_timedjoin_np(thread, NULL, &deadline) == 0;
}

bool run_with_ticks(void (*work)(void *, size_t), size_t count, void (*tick)(void *), void *context, Error *error)
{
    Job *jobs = ALLOCATE(Job, count, error);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WORKER_STACK); // a driver's compiler recurses deeply
    size_t started = 0;
    for (; jobs && started < count; ++started) {
        jobs[started] = (Job){.work = work, .context = context, .index = started};
        if (pthread_create(&jobs[started].thread, &attributes, run_job, jobs + started) != 0) {
            set_error(error, STATUS_NO_MEMORY, "cannot start a thread");
            break;
        }
    }
    pthread_attr_destroy(&attributes);
    for (size_t i = 0; i < started; ++i)
        while (!ends_within_a_tick(jobs[i].thread))
            tick(context);
    free(jobs);
    return started == count;
}

char *cache_folder(const char *variable, const char *name)
{
    Error ignored = {0};
    const char *own = getenv(variable), *shared = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (own && *own)
        return format_text(&ignored, "%s", own);
    if (shared && *shared == '/')
        return format_text(&ignored, "%s/%s", shared, name);
    return home && *home ? format_text(&ignored, "%s/.cache/%s", home, name) : NULL;
}

char *private_temporary_folder(void)
{
    const char *base = getenv("TMPDIR");
    char *folder = format_text(&(Error){0}, "%s/tessera-%u", base && *base ? base : "/tmp", (unsigned)geteuid());
    struct stat facts;
    if (folder)
        mkdir(folder, 0700);
    if (folder && lstat(folder, &facts) == 0 && facts.st_uid == geteuid() && S_ISDIR(facts.st_mode) &&
        !(facts.st_mode & 077))
        return folder;
    free(folder);
    return NULL;
}

void suggest_to_drivers(const char *name, const char *value) { setenv(name, value, 0); }

static locale_t plain_locale;

static void make_plain_locale(void) { plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0); }

double parse_number(const char *text, const char **end)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_plain_locale);
    char *stop = NULL;
    double value = strtod_l(text, &stop, plain_locale);
    *end = stop;
    return value;
}
