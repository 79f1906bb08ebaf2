#include "saving.h"

#include "commands.h"
#include "progress.h"

#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static volatile sig_atomic_t is_saving, was_interrupted;

// No file has a name before the picture is saved, so the program can end at once, even within a driver's
// compiler. A picture that is finished is saved.
static void interrupt(int signal_number)
{
    static const char message[] = "\ntessera: interrupted\n";
    (void)signal_number;
    was_interrupted = true;
    if (!is_saving) {
        ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
        (void)written;
        _exit(TESSERA_INTERRUPTED);
    }
}

void catch_interruptions(void)
{
    static const int signals[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; ++i)
        sigaction(signals[i], &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL);
    // A limit on the size of files then fails a write as a full disk does, and no temporary file is left.
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

void begin_next_frame(void)
{
    is_saving = false;
    if (was_interrupted)
        interrupt(SIGINT);
}

static bool is_same_node(const char *a, const char *b, mode_t type)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && (first.st_mode & S_IFMT) == type &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

// Returns the file's own name.
static const char *split_path(const char *path, char folder[PATH_MAX])
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    snprintf(folder, PATH_MAX, "%.*s.", (int)(name - path), path);
    return name;
}

// Neither need exist yet.
static bool is_same_file(const char *a, const char *b)
{
    char first[PATH_MAX], second[PATH_MAX];
    return strcmp(a, b) == 0 || is_same_node(a, b, S_IFREG) ||
           (strcmp(split_path(a, first), split_path(b, second)) == 0 && is_same_node(first, second, S_IFDIR));
}

bool is_read_by(const TesseraScene *scene, const char *path)
{
    const char *image = NULL;
    for (uint64_t k = 0; scene && path && (image = tessera_scene_image(scene, k)); ++k)
        if (is_same_node(path, image, S_IFREG))
            return true;
    return false;
}

int refuse_overwriting(const Job *job, const TesseraScene *scene)
{
    const struct {
        const char *option, *path;
    } extras[] = {
        {"--stats", job->stats}, {"--clamp-report", job->clamp_report}, {"--write-samples", job->options.sample_file}};
    for (size_t i = 0; i < job->output_count; ++i) {
        if (is_read_by(scene, job->outputs[i]))
            return refuse_usage(job->command, "the picture would overwrite %s, which the scene reads", job->outputs[i]);
        for (size_t k = 0; k < job->input_count; ++k)
            if (is_same_file(job->outputs[i], job->inputs[k]))
                return refuse_usage(job->command, "-o would overwrite %s", job->inputs[k]);
    }
    for (size_t i = 0; i < sizeof extras / sizeof *extras; ++i) {
        if (is_read_by(scene, extras[i].path))
            return refuse_usage(job->command, "%s would overwrite %s, which the scene reads", extras[i].option,
                                extras[i].path);
        size_t files = job->input_count + job->output_count;
        for (size_t k = 0; extras[i].path && k < files + i; ++k) {
            const char *other = k < job->input_count ? job->inputs[k]
                                : k < files          ? job->outputs[k - job->input_count]
                                                     : extras[k - files].path;
            if (other && is_same_file(extras[i].path, other))
                return refuse_usage(job->command, "%s would overwrite %s", extras[i].option, other);
        }
    }
    return TESSERA_OK;
}

static int save_samples(const Job *job, const TesseraPicture *picture)
{
    TesseraError error;
    int status = report(tessera_save_samples(picture, &error), &error);
    if (status == TESSERA_OK && !job->is_quiet)
        fprintf(stderr, "Saved %" PRIu64 " samples: '%s'\n", tessera_picture_stats(picture).visibility_samples,
                job->options.sample_file);
    return status;
}

// One file that fails does not cost the others.
int save_job(const Job *job, const TesseraPicture *picture, double start)
{
    TesseraError error;
    int status = TESSERA_OK;
    is_saving = true;
    for (size_t i = 0; i < job->output_count; ++i) {
        int saved = report(tessera_save_picture(picture, job->outputs[i], job->depth, &error), &error);
        if (saved == TESSERA_OK && !job->is_quiet)
            fprintf(stderr, "Saved: '%s'\n", job->outputs[i]);
        status = status ? status : saved;
    }
    int kept = job->options.sample_file ? save_samples(job, picture) : TESSERA_OK;
    status = status ? status : kept;
    int drawn =
        job->clamp_report ? report(tessera_save_clamp_report(picture, job->clamp_report, &error), &error) : TESSERA_OK;
    status = status ? status : drawn;
    int saved = job->stats ? report(tessera_save_stats(picture, seconds_now() - start, job->stats, &error), &error)
                           : TESSERA_OK;
    return status ? status : saved;
}
