// Times one of the benchmark's workloads, and checks its pictures.
#ifndef TESSERA_TOOLS_TESSERA_TRIALS_H
#define TESSERA_TOOLS_TESSERA_TRIALS_H

#include "tessera.h"
#include "workloads.h"

enum { MAX_TRIALS = 99 };

typedef struct {
    TesseraOptions options; // with a session
    int trials;
    double seconds; // that a trial should take, where its samples can vary
} TrialPlan;

typedef struct {
    double median, least, most; // in millions a second
    double compile_seconds;
    double error; // of the worst block of any picture, relative; or not a number
    double means[BLOCK_MEANS];
    char device[256];
} Outcome;

TesseraStatus run_trials(const Workload *workload, TrialPlan plan, Outcome *outcome, TesseraError *error);

bool is_right(const Outcome *outcome);

#endif
