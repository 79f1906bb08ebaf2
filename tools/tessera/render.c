#include "arguments.h"
#include "commands.h"
#include "progress.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static volatile sig_atomic_t is_saving;

// Nothing is on disk before the picture is saved, so the program can end at once, even within a driver's
// compiler. A picture that is finished is saved.
static void interrupt(int signal_number)
{
    static const char message[] = "\ntessera: interrupted\n";
    (void)signal_number;
    if (!is_saving) {
        ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
        (void)written;
        _exit(TESSERA_INTERRUPTED);
    }
}

static void catch_interruptions(void)
{
    static const int signals[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; ++i)
        sigaction(signals[i], &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL);
    // A limit on the size of files then fails a write as a full disk does, and no temporary file is left.
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

// The length of a name without `extension`, or without any extension if that is NULL.
static size_t stem_length(const char *name, size_t length, const char *extension)
{
    const char *dot = memrchr(name, '.', length);
    bool is_cut = dot && dot > name && !memchr(dot, '/', length - (size_t)(dot - name)) &&
                  (!extension || strcasecmp(dot, extension) == 0);
    return is_cut ? (size_t)(dot - name) : length;
}

static int name_output(const Job *job, const char *wished, char name[PATH_MAX])
{
    if (wished && tessera_is_picture_name(wished)) {
        snprintf(name, PATH_MAX, "%s", wished);
    } else if (wished) {
        snprintf(name, PATH_MAX, "%.*s.exr", (int)stem_length(wished, strlen(wished), NULL), wished);
        fprintf(stderr, "tessera: %sthe format of the scene's output, %s, is not supported; %s takes its place\n",
                job->options.strict ? "" : "warning: ", wished, name);
        return job->options.strict ? TESSERA_BAD_INPUT : TESSERA_OK;
    } else {
        const char *slash = strrchr(job->scene, '/'), *file = strcmp(job->scene, "-") == 0 ? "tessera"
                                                              : slash                      ? slash + 1
                                                                                           : job->scene;
        snprintf(name, PATH_MAX, "%.*s.png", (int)stem_length(file, stem_length(file, strlen(file), ".gz"), NULL),
                 file);
    }
    return TESSERA_OK;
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

// `scene` is NULL for what can be found before it is loaded.
static int check_outputs(const Job *job, const TesseraScene *scene)
{
    bool has_layers = false;
    for (size_t i = 0; i <= job->output_count; ++i) {
        const char *other = i < job->output_count ? job->outputs[i] : job->scene;
        if (job->stats && is_same_file(job->stats, other))
            return refuse_usage("render", "--stats would overwrite %s", other);
        if (job->clamp_report && is_same_file(job->clamp_report, other))
            return refuse_usage("render", "--clamp-report would overwrite %s", other);
        has_layers |= stem_length(other, strlen(other), ".exr") < strlen(other);
    }
    if (job->stats && job->clamp_report && is_same_file(job->stats, job->clamp_report))
        return refuse_usage("render", "--stats would overwrite %s", job->clamp_report);
    if (job->options.passes && job->output_count && !has_layers)
        return refuse_usage("render", "--passes needs an .exr output to hold them");
    TesseraError error;
    TesseraStatus status = job->stats ? tessera_check_stats_path(job->stats, &error) : TESSERA_OK;
    if (job->clamp_report && status == TESSERA_OK)
        status = tessera_check_picture_path(job->clamp_report, TESSERA_FORMAT_DEPTH, &error);
    if (status == TESSERA_OK)
        status = tessera_check_outputs(scene, &job->options, job->outputs, job->output_count, job->depth, &error);
    return report(status, &error);
}

// One file that fails does not cost the others.
static int save(const Job *job, const TesseraPicture *picture, double start)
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
    int drawn =
        job->clamp_report ? report(tessera_save_clamp_report(picture, job->clamp_report, &error), &error) : TESSERA_OK;
    status = status ? status : drawn;
    int saved = job->stats ? report(tessera_save_stats(picture, seconds_now() - start, job->stats, &error), &error)
                           : TESSERA_OK;
    return status ? status : saved;
}

static void print_notice(void *bar, const char *message)
{
    clear_progress(bar);
    fprintf(stderr, "tessera: %s\n", message);
}

static int render(Job *job, const TesseraScene *scene, double start)
{
    TesseraError error;
    ProgressBar bar = {0};
    TesseraOptions options = job->options;
    options.on_progress = job->is_quiet ? NULL : draw_progress;
    options.on_notice = print_notice;
    options.user = &bar;
    TesseraPicture *picture = NULL;
    TesseraStatus status = tessera_render(scene, &options, &picture, &error);
    clear_progress(&bar);
    if (status != TESSERA_OK)
        return report(status, &error);
    TesseraStats stats = tessera_picture_stats(picture);
    if (!job->is_quiet && stats.visibility_samples)
        fprintf(stderr, "Rendered %u x %u at %u spp in %.2f s (%.1f M samples/s, %.1f M paths) on %s\n", stats.width,
                stats.height, stats.samples, stats.render_seconds,
                (double)stats.visibility_samples / stats.render_seconds / 1e6, (double)stats.paths / 1e6, stats.device);
    else if (!job->is_quiet)
        fprintf(stderr, "Rendered %u x %u at %u spp in %.2f s (%.1f M paths/s) on %s\n", stats.width, stats.height,
                stats.samples, stats.render_seconds, (double)stats.paths / stats.render_seconds / 1e6, stats.device);
    if (!job->is_quiet && stats.found_clamp)
        fprintf(stderr, "Found --clamp-indirect %g\n", stats.clamp_indirect);
    if (!job->is_quiet && stats.is_clamped)
        fprintf(stderr, "Clamping removed %.2f%% of the light\n", 100 * stats.clamped_share);
    double mean_samples = (double)stats.paths / stats.width / stats.height;
    if (!job->is_quiet && !stats.visibility_samples && mean_samples < stats.samples)
        fprintf(stderr, "Adaptive sampling took %.1f spp on average\n", mean_samples);
    if (!job->is_quiet && stats.is_out_of_time)
        fprintf(stderr, "The time limit ended the render at %u of %u spp\n", stats.samples, stats.wanted_samples);
    int saved = save(job, picture, start);
    tessera_free_picture(picture);
    return saved;
}

int render_command(int count, char **arguments)
{
    double start = seconds_now();
    Job job;
    int status = parse_job(count, arguments, &job);
    if (status == TESSERA_OK && job.wants_help) {
        puts("Usage: tessera render SCENE [OPTION]...\n"
             "Renders SCENE: a .pbrt or .pbrt.gz file, or - for standard input. Options override the scene.\n");
        print_options();
        return TESSERA_OK;
    }
    catch_interruptions();
    TesseraError error;
    TesseraScene *scene = NULL;
    status = status ? status : check_outputs(&job, NULL);
    status = status ? status : report(tessera_load_scene(job.scene, &job.options, &scene, &error), &error);
    char name[PATH_MAX];
    if (status == TESSERA_OK && job.output_count == 0) {
        job.outputs[job.output_count++] = name;
        status = name_output(&job, tessera_scene_contents(scene).output, name);
    }
    status = status ? status : check_outputs(&job, scene);
    status = status ? status : render(&job, scene, start);
    tessera_free_scene(scene);
    return status;
}
