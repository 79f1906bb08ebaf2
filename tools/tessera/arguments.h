// The command lines of all commands but `devices`.
#ifndef TESSERA_TOOLS_TESSERA_ARGUMENTS_H
#define TESSERA_TOOLS_TESSERA_ARGUMENTS_H

#include "tessera.h"

enum { MAX_OUTPUTS = 32, MAX_WORDS = 256 };

// A picture's options go to the merge where a frame has parts.
typedef enum { FOR_RENDER, FOR_PICTURE, FOR_SUBMIT } OptionUse;

typedef struct {
    const char *name, *value; // the second may be NULL
    OptionUse use;
} GivenOption;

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
    bool is_quiet, wants_help, skips_existing;
    bool displays, names_display; // the second by -o ip
    // For `submit`.
    int64_t parts, chunk, at_once, array_size;
    bool is_dry_run;
    GivenOption given[MAX_WORDS];
    const char *sbatch[MAX_WORDS];
    size_t given_count, sbatch_count;
} Job;

// `arguments[0]` is the command's name. Says what is wrong, if anything, and returns the exit status.
int parse_job(int count, char **arguments, Job *job);

// Those that the job's command takes.
void print_options(const Job *job);

#endif
