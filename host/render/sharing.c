#include "render/sharing.h"

#include "base/system.h"

#include <stdio.h>
#include <threads.h>

// A longer task loses more when it is stopped, and a shorter one leaves the device idle while its paths drain.
static const double TASK_SECONDS = 2;

typedef struct {
    Sharing *sharing;
    uint32_t goal;
    mtx_t lock;
    cnd_t change;
} Round;

bool resume_sharing(Sharing *sharing, uint32_t end, Error *error)
{
    FilmBands *bands = &sharing->bands;
    Checkpoint *checkpoint = sharing->checkpoint;
    uint32_t first = lowest_band(bands);
    add_block(&sharing->blocks, bands->taken, bands->count * sizeof *bands->taken);
    if (!checkpoint)
        return true;
    if (!restore_checkpoint(checkpoint, &sharing->blocks, error))
        return false;
    if (lowest_band(bands) < first)
        return refuse_damaged_checkpoint(checkpoint, error);
    bands->spent = task_work(bands, (Task){0, bands->count, first, end}) - work_left(bands, end);
    return highest_band(bands) <= end ||
           FAIL(error, STATUS_BAD_INPUT,
                "%s has reached %u samples, and is left as it is: ask for more than that, or name another checkpoint",
                checkpoint->path, highest_band(bands));
}

static Paces paces_for(const Sharing *sharing, size_t index)
{
    Paces paces = {.own = sharing->members[index].pace,
                   .last_work = sharing->members[index].last_work,
                   .seconds = least(TASK_SECONDS, sharing->checkpoint ? sharing->checkpoint->every / 2 : INFINITY),
                   .is_alone = sharing->crew->count == 1};
    for (size_t i = 0; i < sharing->crew->count; ++i) {
        paces.others += i == index ? 0 : sharing->members[i].pace;
        paces.fastest = most(paces.fastest, sharing->members[i].pace);
    }
    return paces;
}

// It is called with the lock, and gives that up while the device works.
static bool take_task(Round *round, Member *member, Task task, Progress progress)
{
    Sharing *sharing = round->sharing;
    size_t index = (size_t)(member - sharing->crew->members);
    double work = sharing->members[index].work = task_work(&sharing->bands, task), start = clock_seconds();
    member->done = 0;
    mtx_unlock(&round->lock);
    bool done = work == 0 || sharing->perform(sharing->engine, member, task, progress);
    double pace = work / most(clock_seconds() - start, 1e-9);
    mtx_lock(&round->lock);
    if (done && work > 0) {
        sharing->commit(sharing->engine, member, task);
        sharing->members[index].pace = pace;
        sharing->members[index].last_work = most(work, sharing->members[index].last_work);
    }
    sharing->members[index].pace *= done;
    sharing->members[index].work = 0;
    sharing->is_unsaved |= done;
    release_task(&sharing->bands, task, done);
    if (!done && !is_own_failure(member))
        sharing->crew->must_stop = true;
    cnd_broadcast(&round->change);
    return done;
}

// A member without a task stays until the end, since another may fail.
static bool take_tasks(void *context, Member *member, Progress progress)
{
    Round *round = context;
    Sharing *sharing = round->sharing;
    bool done = true;
    mtx_lock(&round->lock);
    while (done && !sharing->crew->must_stop && lowest_band(&sharing->bands) < round->goal) {
        Task task;
        if (claim_task(&sharing->bands, round->goal, paces_for(sharing, (size_t)(member - sharing->crew->members)),
                       &task))
            done = take_task(round, member, task, progress);
        else
            cnd_wait(&round->change, &round->lock);
    }
    cnd_broadcast(&round->change);
    mtx_unlock(&round->lock);
    return done;
}

// The lock, if there is one, is given up before the wait for the disk.
static void save(Sharing *sharing, mtx_t *lock)
{
    Error cause = {0};
    Draft draft = {0};
    bool is_drafted = draft_checkpoint(sharing->checkpoint, &sharing->blocks, &draft, &cause);
    sharing->is_unsaved = !is_drafted;
    if (lock)
        mtx_unlock(lock);
    sharing->checkpoint->is_saved = is_drafted && keep_draft(&draft, &cause);
    close_draft(&draft);
    sharing->checkpoint->saved_at = clock_seconds();
    char notice[MESSAGE_SIZE + 64];
    snprintf(notice, sizeof notice, "warning: the checkpoint was not saved: %s", cause.message);
    if (cause.status != STATUS_OK)
        give_notice(sharing->progress, notice);
}

static bool watch(void *context, Error *error)
{
    Round *round = context;
    Sharing *sharing = round->sharing;
    const Checkpoint *checkpoint = sharing->checkpoint;
    mtx_lock(&round->lock);
    double in_hand = 0;
    for (size_t i = 0; i < sharing->crew->count; ++i)
        in_hand += sharing->members[i].work * sharing->crew->members[i].done;
    bool goes_on = sharing->show(sharing->engine, in_hand, error);
    if (goes_on && checkpoint && sharing->is_unsaved && clock_seconds() - checkpoint->saved_at >= checkpoint->every)
        save(sharing, &round->lock);
    else
        mtx_unlock(&round->lock);
    return goes_on;
}

bool share_bands(Sharing *sharing, uint32_t goal, Error *error)
{
    Round round = {.sharing = sharing, .goal = goal};
    mtx_init(&round.lock, mtx_plain);
    cnd_init(&round.change);
    // A round may be too short for a single look.
    bool done = work_together(sharing->crew, (Shift){take_tasks, watch, &round}, sharing->progress, error) &&
                watch(&round, error);
    cnd_destroy(&round.change);
    mtx_destroy(&round.lock);
    return done;
}

void close_checkpoint_of(Sharing *sharing)
{
    if (sharing->checkpoint && sharing->is_unsaved)
        save(sharing, NULL);
    sharing->checkpoint = NULL;
}
