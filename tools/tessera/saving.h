// A job's files: none may take the place of another, and an interruption leaves none half written.
#ifndef TESSERA_TOOLS_TESSERA_SAVING_H
#define TESSERA_TOOLS_TESSERA_SAVING_H

#include "arguments.h"

void catch_interruptions(void);

// These two say what is wrong, if anything, and return the exit status. `start` is when the job began.
int refuse_overwriting(const Job *job);
int save_job(const Job *job, const TesseraPicture *picture, double start);

#endif
