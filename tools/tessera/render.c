#include "arguments.h"
#include "commands.h"
#include "progress.h"
#include "saving.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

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
        const char *slash = strrchr(job->inputs[0], '/'), *file = strcmp(job->inputs[0], "-") == 0 ? "tessera"
                                                                  : slash                          ? slash + 1
                                                                                                   : job->inputs[0];
        snprintf(name, PATH_MAX, "%.*s.png", (int)stem_length(file, stem_length(file, strlen(file), ".gz"), NULL),
                 file);
    }
    return TESSERA_OK;
}

// `scene` is NULL for what can be found before it is loaded.
static int check_outputs(const Job *job, const TesseraScene *scene)
{
    int clash = refuse_overwriting(job);
    if (clash != TESSERA_OK)
        return clash;
    bool has_layers = job->options.sample_file != NULL;
    for (size_t i = 0; i < job->output_count; ++i)
        has_layers |= stem_length(job->outputs[i], strlen(job->outputs[i]), ".exr") < strlen(job->outputs[i]);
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
    int saved = save_job(job, picture, start);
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
        print_options(&job);
        return TESSERA_OK;
    }
    catch_interruptions();
    TesseraError error;
    TesseraScene *scene = NULL;
    status = status ? status : check_outputs(&job, NULL);
    status = status ? status : report(tessera_load_scene(job.inputs[0], &job.options, &scene, &error), &error);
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
