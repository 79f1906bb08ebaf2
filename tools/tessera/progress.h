// A progress bar on standard error, if that is a terminal, and else the lines that farm managers read.
#ifndef TESSERA_TOOLS_TESSERA_PROGRESS_H
#define TESSERA_TOOLS_TESSERA_PROGRESS_H

#include "tessera.h"

typedef struct {
    bool is_shown;
    TesseraStage stage;
    double stage_start, start_share, last_drawn;
    int64_t frame, frames; // the lines are of the whole job. The first counts from 0
    int next_percent;      // the least that a line may give
} ProgressBar;

double seconds_now(void);

// An on_progress handler, whose `user` is a ProgressBar that has its count of frames.
bool draw_progress(void *user, TesseraStage stage, double share_done);

void clear_progress(ProgressBar *bar);

// Call it when a frame's files are saved: only then can a job reach 100%.
void finish_frame(ProgressBar *bar);

#endif
