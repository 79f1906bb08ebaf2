// A progress bar on standard error, if that is a terminal.
#ifndef TESSERA_TOOLS_TESSERA_PROGRESS_H
#define TESSERA_TOOLS_TESSERA_PROGRESS_H

#include "tessera.h"

typedef struct {
    bool is_shown;
    TesseraStage stage;
    double stage_start, last_drawn;
} ProgressBar;

double seconds_now(void);

// An on_progress handler, whose `user` is a zeroed ProgressBar.
bool draw_progress(void *user, TesseraStage stage, double share_done);

void clear_progress(ProgressBar *bar);

#endif
