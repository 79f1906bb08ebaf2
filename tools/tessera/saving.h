// A job's files: none may take the place of another, and an interruption leaves none half written.
#ifndef TESSERA_TOOLS_TESSERA_SAVING_H
#define TESSERA_TOOLS_TESSERA_SAVING_H

#include "arguments.h"

void catch_interruptions(void);
// Ends the program if it was interrupted while it saved the last one.
void begin_next_frame(void);

// Whether it is one of the scene's images.
bool is_read_by(const TesseraScene *scene, const char *path);

// These two say what is wrong, if anything, and return the exit status. `scene` may be NULL. `start` is when the job
// began.
int refuse_overwriting(const Job *job, const TesseraScene *scene);
int save_job(const Job *job, const TesseraPicture *picture, double start);

#endif
