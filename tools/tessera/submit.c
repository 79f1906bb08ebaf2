// A submission is a shell script that calls sbatch. A dry run prints it, and a real one gives it to the shell.
#include "commands.h"
#include "frames.h"
#include "saving.h"
#include "shell.h"
#include "slurm_scripts.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_TASKS = 1000000 };

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

// The count of words, from this one, that ask for GPUs or tune their use.
static size_t gpu_words(const Job *job, size_t index)
{
    const char *word = job->sbatch[index], *next = index + 1 < job->sbatch_count ? job->sbatch[index + 1] : "";
    bool has_value = word[0] == '-' && word[1] == '-' ? strchr(word, '=') != NULL : strlen(word) > 2;
    const char *value = has_value ? word : next;
    bool is_resource = starts_with(word, "--gres") || starts_with(word, "--tres-per");
    bool is_for_gpus = starts_with(word, "--gpu") || starts_with(word, "-G") ||
                       (starts_with(word, "--") && memmem(word, strcspn(word, "="), "-per-gpu", 8)) ||
                       (is_resource && (strstr(value, "gpu") || strstr(value, "shard") || strstr(value, "mps")));
    return is_for_gpus ? 1 + !has_value : 0;
}

static bool asks_for_gpus(const Job *job)
{
    bool asks = false;
    for (size_t i = 0; i < job->sbatch_count; ++i)
        asks |= gpu_words(job, i) > 0;
    return asks;
}

static bool passes_on(const Job *job, const char *name, const char *letter)
{
    bool is_there = false;
    for (size_t i = 0; i < job->sbatch_count; ++i)
        is_there |= starts_with(job->sbatch[i], name) || starts_with(job->sbatch[i], letter);
    return is_there;
}

static int check_frame(Job *frame, void *context)
{
    bool *is_first = context;
    if (!passes_on(frame, "--dependency", "-d") && access(frame->inputs[0], R_OK) != 0) {
        fputs("tessera: cannot open ", stderr);
        perror(frame->inputs[0]);
        return TESSERA_BAD_INPUT;
    }
    int status = *is_first ? check_job_outputs(frame, NULL) : TESSERA_OK;
    *is_first = false;
    return status;
}

static int check_submission(const Job *job)
{
    const TesseraOptions *options = &job->options;
    if (job->displays || strcmp(job->inputs[0], "-") == 0)
        return refuse_usage("submit", "a job on a cluster has no window and no standard input");
    if (options->parts || options->sample_range[1])
        return refuse_usage("submit", "submit splits frames itself: use --parts N");
    // No task could tell that another's scene names the same file.
    if ((job->parts > 1 || has_several_frames(job)) && job->output_count == 0)
        return refuse_usage("submit", "a job of several frames or parts needs its output named with -o");
    if (job->parts > 1 && (options->checkpoint || options->sample_file || job->clamp_report || job->skips_existing))
        return refuse_usage("submit",
                            "--parts takes no --checkpoint, --write-samples, --clamp-report or --skip-existing");
    if (passes_on(job, "--array", "-a") || passes_on(job, "--wrap", "--wrap"))
        return refuse_usage("submit", "submit makes the array and its script itself; --at-once N limits running tasks");
    if (passes_on(job, "--chdir", "-D"))
        return refuse_usage("submit", "tasks run in the current folder: change to the other one, in place of --chdir");
    if (options->split == TESSERA_SPLIT_SAMPLES &&
        (options->noise > 0 || options->time_limit > 0 || options->engine >= TESSERA_PBRMICROPOLY))
        return refuse_usage("submit", "--noise, --time-limit and the micropolygon engines cannot be split by samples");
    if (count_frames(job) > MOST_TASKS / job->parts)
        return refuse_usage("submit", "there would be more than %d frames and parts", MOST_TASKS);
    int status = refuse_shared_names(job);
    return status ? status : for_each_frame(job, check_frame, &(bool){true});
}

// In a function, because older shells misread a text that stands within $( ).
static void print_sbatch(FILE *out, const Submission *submission, const char *kind)
{
    fprintf(out, "submit() {\nsbatch --parsable --job-name=tessera-%s --open-mode=append", kind);
    if (submission->opens_logs)
        fputs(" --output=/dev/null", out);
    else
        fprintf(out, " --output=%s/%s-%s.log", submission->folder, kind, strcmp(kind, "merge") == 0 ? "%j" : "%A_%a");
}

// Without a request Slurm gives a task one core, and no GPU.
static void print_resources(FILE *out, const Submission *submission)
{
    const Job *job = submission->job;
    const char *device = submission->device;
    if (job->options.threads > 0 && !passes_on(job, "--cpus-per", "-c"))
        fprintf(out, " --cpus-per-task=%" PRId64, job->options.threads);
    if (device && strncasecmp(device, "gpu", 3) == 0 && !asks_for_gpus(job))
        fputs(" --gres=gpu:1", out);
    for (size_t i = 0; i < job->sbatch_count; ++i)
        print_word(out, job->sbatch[i]);
}

// The tasks of each array count from 0, whatever their frames.
static int print_array(FILE *out, const Submission *submission, int64_t first, int64_t end)
{
    char *text = NULL;
    size_t size = 0;
    FILE *script = open_memstream(&text, &size);
    if (script)
        print_render_script(script, submission, first, end);
    if (!script || fclose(script) != 0)
        return report(TESSERA_NO_MEMORY, &(TesseraError){"out of memory"});
    print_sbatch(out, submission, "render");
    fprintf(out, " --requeue --signal=B:TERM@30 --array=0-%" PRId64, end - first - 1);
    if (submission->job->at_once)
        fprintf(out, "%%%" PRId64, submission->job->at_once);
    print_resources(out, submission);
    print_input(out, text);
    fprintf(out, "}\nid=$(submit)\narrays=$arrays:${id%%;*}\necho \"Submitted job ${id%%;*}: %" PRId64 " to render\"\n",
            end - first);
    free(text);
    return TESSERA_OK;
}

// After one failure afterok would never be met, even if that task's next run succeeds.
static int print_merge_job(FILE *out, const Submission *submission)
{
    const Job *job = submission->job;
    char *text = NULL;
    size_t size = 0;
    FILE *script = open_memstream(&text, &size);
    int status = script ? print_merge_script(script, submission) : TESSERA_OK;
    if (!script || fclose(script) != 0)
        return report(TESSERA_NO_MEMORY, &(TesseraError){"out of memory"});
    print_sbatch(out, submission, "merge");
    for (size_t i = 0; i < job->sbatch_count; i += gpu_words(job, i) ? gpu_words(job, i) : 1)
        if (!gpu_words(job, i))
            print_word(out, job->sbatch[i]);
    fputs(" --dependency=\"afterany$arrays\"", out);
    print_input(out, text);
    fputs("}\nid=$(submit)\necho \"Submitted job ${id%;*}: the merge\"\n", out);
    free(text);
    return status;
}

static int print_submission(FILE *out, const Submission *submission)
{
    fputs("#!/bin/sh\nset -e\ncd", out);
    print_word(out, submission->place);
    fprintf(out, "\nmkdir %s\narrays=\n", submission->folder);
    fprintf(out, "trap 'if [ \"$arrays\" ]; then scancel $(echo \"$arrays\" | tr : \" \"); fi; rmdir %s' EXIT\n",
            submission->folder);
    int status = TESSERA_OK;
    int64_t size = submission->job->array_size;
    for (int64_t first = 0; first < submission->tasks && status == TESSERA_OK; first += size)
        status =
            print_array(out, submission, first, first + size < submission->tasks ? first + size : submission->tasks);
    if (status == TESSERA_OK && submission->parts > 1)
        status = print_merge_job(out, submission);
    if (status == TESSERA_OK)
        fprintf(out, "trap - EXIT\necho 'Logs go to %s'\n", submission->folder);
    return status;
}

static int run_submission(const Submission *submission)
{
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    FILE *shell = popen("exec /bin/sh", "we"); // NOLINT(cert-env33-c): the command is fixed
    int status = shell ? print_submission(shell, submission) : TESSERA_OK;
    if (shell && pclose(shell) == 0)
        return status;
    return report(TESSERA_BAD_OPTION, &(TesseraError){"nothing was submitted; --dry-run shows what was tried"});
}

// A job that asks for GPUs names them, so that a node without its driver fails it.
static const char *choose_device(const Job *job)
{
    const char *wish = job->options.device ? job->options.device : getenv("TESSERA_DEVICE");
    bool has_wish = wish && *wish;
    if (!asks_for_gpus(job))
        return has_wish ? wish : NULL;
    return !has_wish ? "gpus" : strcasecmp(wish, "all") == 0 ? "gpus,all" : wish;
}

static int submit(const Job *job)
{
    char *program = realpath("/proc/self/exe", NULL), *place = realpath(".", NULL);
    Submission submission = {.job = job,
                             .program = program,
                             .place = place,
                             .device = choose_device(job),
                             .parts = job->parts,
                             .tasks = (count_frames(job) + job->chunk - 1) / job->chunk * job->parts,
                             .opens_logs = place && strpbrk(place, "%\\")};
    struct tm now;
    size_t length = strftime(submission.folder, sizeof submission.folder, "tessera-%Y%m%d-%H%M%S",
                             localtime_r(&(time_t){time(NULL)}, &now));
    snprintf(submission.folder + length, sizeof submission.folder - length, "-%d", (int)getpid());
    int status = !program || !place
                     ? report(TESSERA_BAD_INPUT, &(TesseraError){"the current folder or the program has gone"})
                 : job->is_dry_run ? print_submission(stdout, &submission)
                                   : run_submission(&submission);
    free(program);
    free(place);
    return status;
}

int submit_command(int count, char **arguments)
{
    Job job;
    int status = parse_job(count, arguments, &job);
    if (status == TESSERA_OK && job.wants_help) {
        puts("Usage: tessera submit SCENE [OPTION]... [-- SBATCH OPTION...]\n"
             "Renders on a Slurm cluster: a job array over frames and parts, and a job that merges the parts.\n"
             "It takes render's options. Any other option, and all after --, goes to sbatch.\n");
        print_options(&job);
        return TESSERA_OK;
    }
    status = status ? status : check_submission(&job);
    return status ? status : submit(&job);
}
