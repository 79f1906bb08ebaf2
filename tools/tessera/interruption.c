#include "interruption.h"

#include "tessera.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

static atomic_bool is_deferring;
static atomic_llong first_time; // in seconds, or 0

// Wrappers and schedulers send a signal twice, but not a second or more apart.
static void interrupt(int signal_number)
{
    static const char message[] = "\ntessera: interrupted\n";
    long long now = time(NULL), first = 0;
    atomic_compare_exchange_strong(&first_time, &first, now);
    if (!is_deferring || (signal_number == SIGINT && first && now > first + 1)) {
        ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
        (void)written;
        _exit(TESSERA_INTERRUPTED);
    }
}

void catch_interruptions(void)
{
    static const int signals[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; ++i)
        sigaction(signals[i], &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL);
    // A limit on the size of files then fails a write as a full disk does, and no temporary file is left.
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

// A driver's LLVM puts in handlers of its own, which reset these when they are called.
void defer_interruptions(void)
{
    if (!atomic_exchange(&is_deferring, true))
        catch_interruptions();
}

bool was_interrupted(void) { return first_time != 0; }

void obey_interruptions(void)
{
    is_deferring = false;
    if (was_interrupted())
        interrupt(SIGTERM);
}
