#include "slurm_scripts.h"

#include "frames.h"
#include "shell.h"

#include <inttypes.h>
#include <string.h>

// Slurm requeues a task by itself only if it took its node away. SIGTERM comes before the time limit, so that there is
// time for a checkpoint. A task that was cancelled gets that signal too, but is no longer RUNNING.
static const char SUPERVISION[] =
    " &\n"
    "render=$!\n"
    "trap 'kill -TERM \"$render\"' TERM\n"
    "until wait \"$render\"; status=$?; ! kill -0 \"$render\" 2>/dev/null; do :; done\n"
    "task=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID\n"
    "case $status in\n"
    "5 | 137 | 143)\n"
    "    if [ \"${SLURM_RESTART_COUNT:-0}\" -lt 20 ] && [ \"$(squeue -h -j \"$task\" -o %T)\" = RUNNING ]; then\n"
    "        scontrol requeue \"$task\"\n"
    "    fi\n"
    "    ;;\n";

static void print_start(FILE *script, const Submission *submission, const char *log)
{
    fputs("#!/bin/sh\ncd", script);
    print_word(script, submission->place);
    fputs(" || exit 1\n", script);
    if (submission->opens_logs)
        fprintf(script, "exec >>\"%s/%s.log\" 2>&1\n", submission->folder, log);
}

static void print_given(FILE *script, const Job *job, bool (*is_wanted)(const Job *, const GivenOption *))
{
    for (const GivenOption *given = job->given; given < job->given + job->given_count; ++given) {
        if (!is_wanted(job, given))
            continue;
        fprintf(script, " --%s", given->name);
        if (given->value)
            print_word(script, given->value);
    }
}

static bool is_named(const GivenOption *given, const char *name) { return strcmp(given->name, name) == 0; }

static bool is_for_render(const Job *job, const GivenOption *given)
{
    return given->use != FOR_SUBMIT && !is_named(given, "frames") && !is_named(given, "device") &&
           !(job->parts > 1 && (given->use == FOR_PICTURE || is_named(given, "passes") || is_named(given, "stats") ||
                                is_named(given, "skip-existing")));
}

static bool is_for_merge(const Job *job, const GivenOption *given)
{
    (void)job;
    return given->use == FOR_PICTURE && !is_named(given, "output") && !is_named(given, "outfile");
}

static void print_task(FILE *script, const Submission *submission, int64_t task)
{
    const Job *job = submission->job;
    int64_t first = task / submission->parts * job->chunk, frame = 0;
    fputs(" set --", script);
    for (int64_t k = 0; k < job->chunk && find_frame(job, first + k, &frame); ++k)
        fprintf(script, "%s%" PRId64, k ? "," : " --frames ", frame);
    fprintf(script, "; name=task%" PRId64, task);
    if (submission->parts > 1)
        fprintf(script, "; part=%" PRId64, task % submission->parts + 1);
    fputs(" ;;\n", script);
}

static void print_part_options(FILE *script, const Submission *submission)
{
    const TesseraOptions *options = &submission->job->options;
    fprintf(script, " --part \"$part/%" PRId64 "\" -o \"%s/%spart$part.exr\"", submission->parts, submission->folder,
            submission->job->frames ? "frame####." : "");
    if (options->passes || options->denoise) {
        fputs(" --passes", script);
        print_word(script, options->passes ? options->passes : "");
        fputs(!options->denoise ? "" : options->passes ? ",albedo,normal" : "albedo,normal", script);
    }
}

void print_render_script(FILE *script, const Submission *submission, int64_t first_task, int64_t end_task)
{
    const Job *job = submission->job;
    print_start(script, submission, "render-${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID");
    fputs("case $SLURM_ARRAY_TASK_ID in\n", script);
    for (int64_t task = first_task; task < end_task; ++task) {
        fprintf(script, "%" PRId64 ")", task - first_task);
        print_task(script, submission, task);
    }
    fputs("esac\nexec", script);
    print_word(script, submission->program);
    fputs(" render \"$@\"", script);
    print_given(script, job, is_for_render);
    if (submission->device) {
        fputs(" --device", script);
        print_word(script, submission->device);
    }
    if (submission->parts > 1)
        print_part_options(script, submission);
    if (!job->options.checkpoint && !job->options.sample_file)
        fprintf(script, " --checkpoint \"%s/$name.%scheckpoint\"", submission->folder, job->frames ? "####." : "");
    fputs(" --", script);
    print_word(script, job->inputs[0]);
    fprintf(script, "%s0) rm -f \"%s/$name\".*checkpoint ;;\nesac\nexit \"$status\"\n", SUPERVISION,
            submission->folder);
}

typedef struct {
    FILE *script;
    const Submission *submission;
} Merging;

// A frame that lacks a part is refused, and keeps the others.
static int print_merge(Job *frame, void *context)
{
    const Merging *merging = context;
    FILE *script = merging->script;
    fprintf(script, "set -- %s/", merging->submission->folder);
    if (frame->frames)
        fprintf(script, "frame%04" PRId64 ".", frame->options.frame);
    fputs("part*[0-9].exr\ncommand", script);
    print_word(script, merging->submission->program);
    fputs(" merge \"$@\"", script);
    print_given(script, frame, is_for_merge);
    for (size_t i = 0; i <= frame->output_count; ++i) {
        const char *name = i < frame->output_count ? frame->outputs[i] : frame->stats;
        if (name) {
            fputs(i < frame->output_count ? " -o" : " --stats", script);
            print_word(script, name);
        }
    }
    fputs(" && rm \"$@\" || status=1\n", script);
    return TESSERA_OK;
}

int print_merge_script(FILE *script, const Submission *submission)
{
    print_start(script, submission, "merge-$SLURM_JOB_ID");
    fputs("status=0\n", script);
    int status = for_each_frame(submission->job, print_merge, &(Merging){script, submission});
    fputs("exit \"$status\"\n", script);
    return status;
}
