// The command lines of `render`, `check` and `merge`.
#ifndef TESSERA_TOOLS_TESSERA_ARGUMENTS_H
#define TESSERA_TOOLS_TESSERA_ARGUMENTS_H

#include "tessera.h"

enum { MAX_OUTPUTS = 32 };

typedef struct {
    const char *command;
    const char *const *inputs; // one scene, or the parts to merge
    size_t input_count;
    TesseraOptions options;
    const char *outputs[MAX_OUTPUTS];
    size_t output_count;
    TesseraBitDepth depth;
    const char *stats, *clamp_report;
    const char *frames; // a valid list, or NULL
    bool is_quiet, wants_help;
} Job;

// `arguments[0]` is the command's name. Says what is wrong, if anything, and returns the exit status.
int parse_job(int count, char **arguments, Job *job);

// Those that the job's command takes.
void print_options(const Job *job);

#endif
