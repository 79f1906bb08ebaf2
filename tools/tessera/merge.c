#include "arguments.h"
#include "commands.h"
#include "interruption.h"
#include "progress.h"
#include "saving.h"

#include <inttypes.h>
#include <stdio.h>

static int check_outputs(const Job *job)
{
    if (job->input_count == 0)
        return refuse_usage("merge", "merge takes one or more parts, but was given none");
    if (job->output_count == 0)
        return refuse_usage("merge", "merge needs an output: name it with -o");
    int clash = refuse_overwriting(job, NULL);
    if (clash != TESSERA_OK)
        return clash;
    TesseraError error;
    TesseraStatus status = job->stats ? tessera_check_stats_path(job->stats, &error) : TESSERA_OK;
    if (status == TESSERA_OK)
        status = tessera_check_merge_outputs(&job->options, job->outputs, job->output_count, job->depth, &error);
    return report(status, &error);
}

static int merge(const Job *job, double start)
{
    TesseraError error;
    ProgressBar bar = {.frames = 1};
    TesseraOptions options = job->options;
    options.on_progress = job->is_quiet ? NULL : draw_progress;
    options.user = &bar;
    TesseraPicture *picture = NULL;
    TesseraStatus status = tessera_merge(job->inputs, job->input_count, &options, &picture, &error);
    clear_progress(&bar);
    if (status != TESSERA_OK)
        return report(status, &error);
    TesseraStats stats = tessera_picture_stats(picture);
    if (!job->is_quiet && !*stats.device)
        fprintf(stderr, "Merged %zu parts into %u x %u at %u spp in %.2f s\n", job->input_count, stats.width,
                stats.height, stats.samples, stats.render_seconds);
    else if (!job->is_quiet)
        fprintf(stderr, "Merged %" PRIu64 " samples into %u x %u in %.2f s on %s\n", stats.visibility_samples,
                stats.width, stats.height, stats.render_seconds, stats.device);
    int saved = save_job(job, picture, start);
    if (saved == TESSERA_OK && !job->is_quiet)
        finish_frame(&bar);
    tessera_free_picture(picture);
    return saved;
}

int merge_command(int count, char **arguments)
{
    double start = seconds_now();
    Job job;
    int status = parse_job(count, arguments, &job);
    if (status == TESSERA_OK && job.wants_help) {
        puts("Usage: tessera merge PART... -o OUT [OPTION]...\n"
             "Joins the EXR files of `render --part`, `--sample-range` or `--crop` into the unsplit picture.\n"
             "Or composites those of `render --write-samples` by depth, and filters the result, by default with the\n"
             "filter that they were rendered with. Their sample patterns must be the same.\n");
        print_options(&job);
        return TESSERA_OK;
    }
    catch_interruptions();
    status = status ? status : check_outputs(&job);
    return status ? status : merge(&job, start);
}
