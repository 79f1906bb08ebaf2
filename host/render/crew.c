#include "render/crew.h"

#include "base/system.h"

#include <omp.h>
#include <stdio.h>

size_t count_present(const Crew *crew)
{
    size_t count = 0;
    for (size_t i = 0; i < crew->count; ++i)
        count += !crew->members[i].has_left;
    return count;
}

Member *first_present(const Crew *crew)
{
    for (size_t i = 0; i < crew->count; ++i)
        if (!crew->members[i].has_left)
            return crew->members + i;
    return NULL;
}

bool is_own_failure(const Member *member)
{
    return member->error.status == STATUS_DEVICE || member->error.status == STATUS_NO_MEMORY;
}

bool pass_failure(const Member *member, Error *error)
{
    if (member->error.status != STATUS_OK)
        forward_error(error, &member->error, (Place){0});
    return false;
}

void tell_of_leaving(Progress progress, const Error *cause)
{
    char notice[MESSAGE_SIZE + 64];
    snprintf(notice, sizeof notice, "warning: the other devices go on without one: %s", cause->message);
    give_notice(progress, notice);
}

typedef struct {
    Crew *crew;
    Shift shift;
    Progress progress;
    Error *error;
    int threads;
} Work;

static bool tell_progress(void *user, Stage stage, double done)
{
    Member *member = user;
    member->stage = stage;
    member->done = done;
    return !member->crew->must_stop;
}

static void leave_notice(void *user, const char *message)
{
    Member *member = user;
    if (member->has_notice)
        return;
    snprintf(member->notice, sizeof member->notice, "%s", message);
    member->has_notice = true;
}

static void work_as_member(void *context, size_t index)
{
    const Work *work = context;
    Member *member = work->crew->members + index;
    omp_set_num_threads(work->threads);
    if (member->has_failed ||
        work->shift.work(work->shift.context, member, (Progress){tell_progress, member, leave_notice}))
        return;
    if (!is_own_failure(member))
        work->crew->must_stop = true;
    member->has_failed = true;
}

static void hear_members(const Work *work)
{
    Crew *crew = work->crew;
    for (Member *member = crew->members; member < crew->members + crew->count; ++member) {
        if (member->has_notice) {
            give_notice(work->progress, member->notice);
            member->has_notice = false;
        }
        if (member->has_left || !member->has_failed)
            continue;
        if (!is_own_failure(member) || count_present(crew) == 1) {
            if (member->error.status != STATUS_INTERRUPTED) // else it only followed another's failure
                pass_failure(member, work->error);
            continue;
        }
        tell_of_leaving(work->progress, &member->error);
        member->has_left = true;
    }
}

static void watch(void *context)
{
    const Work *work = context;
    hear_members(work);
    if (work->error->status != STATUS_OK || !work->shift.watch(work->shift.context, work->error))
        work->crew->must_stop = true;
}

bool work_together(Crew *crew, Shift shift, Progress progress, Error *error)
{
    Work work = {crew, shift, progress, error, omp_get_max_threads()};
    for (size_t i = 0; i < crew->count; ++i)
        crew->members[i].crew = crew;
    run_with_ticks(work_as_member, crew->count, watch, &work, error);
    hear_members(&work);
    return error->status == STATUS_OK;
}
