// Tells the caller how far a render has come, and lets it stop.
#ifndef TESSERA_RENDER_PROGRESS_H
#define TESSERA_RENDER_PROGRESS_H

#include "base/error.h"

typedef enum { STAGE_BUILDING, STAGE_COMPILING, STAGE_RENDERING } Stage;

typedef struct {
    bool (*handler)(void *user, Stage stage, double done); // may be NULL; returns whether to go on
    void *user;
    void (*notice)(void *user, const char *message); // may be NULL
} Progress;

static inline bool report_progress(Progress progress, Stage stage, double done, Error *error)
{
    return !progress.handler || progress.handler(progress.user, stage, done) ||
           FAIL(error, STATUS_INTERRUPTED, "the render was stopped");
}

static inline void give_notice(Progress progress, const char *message)
{
    if (progress.notice)
        progress.notice(progress.user, message);
}

#endif
