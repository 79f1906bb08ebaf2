// The scripts of a render's Slurm jobs.
#ifndef TESSERA_TOOLS_TESSERA_SLURM_SCRIPTS_H
#define TESSERA_TOOLS_TESSERA_SLURM_SCRIPTS_H

#include "arguments.h"

#include <stdio.h>

// A task renders one part of each frame in a chunk.
typedef struct {
    const Job *job;
    const char *program, *place; // absolute paths: the second is where the job's names are relative to
    char folder[64];             // within that: for logs, checkpoints and parts
    const char *device;          // or NULL
    int64_t parts, tasks;
    bool opens_logs; // the scripts do, because Slurm would take a % or a backslash in the place for its own
} Submission;

void print_render_script(FILE *script, const Submission *submission, int64_t first_task, int64_t end_task);
// Returns the exit status.
int print_merge_script(FILE *script, const Submission *submission);

#endif
