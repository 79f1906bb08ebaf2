#include "arguments.h"
#include "commands.h"
#include "frames.h"
#include "saving.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void print_problem(void *user, const char *message)
{
    (void)user;
    print_warning(NULL, message);
}

static void print_text(void *user, const char *text)
{
    (void)user;
    puts(text);
    fflush(stdout);
}

// Neither of the two exists yet.
static void name_snapshots(const char *scene, char names[2][PATH_MAX])
{
    const char *slash = strrchr(scene, '/'), *file = slash ? slash + 1 : scene;
    for (int number = 1; number == 1 || access(names[0], F_OK) == 0 || access(names[1], F_OK) == 0; ++number)
        for (int k = 0; k < 2; ++k)
            snprintf(names[k], PATH_MAX, "%.*s-view-%03d.%s", (int)strcspn(file, "."), file, number, k ? "exr" : "png");
}

static void save_picture(void *user, const TesseraPicture *picture, TesseraError *message)
{
    const Job *job = user;
    char names[2][PATH_MAX];
    name_snapshots(job->inputs[0], names);
    const char *const *paths = job->output_count ? job->outputs : (const char *[]){names[0], names[1]};
    size_t count = job->output_count ? job->output_count : 2;
    for (size_t i = 0; i < count; ++i) {
        if (report(tessera_save_picture(picture, paths[i], job->depth, message), message) != TESSERA_OK)
            return;
        fprintf(stderr, "Saved: '%s'\n", paths[i]);
    }
    snprintf(message->message, sizeof message->message, "Saved %.1000s%s", paths[0], count > 1 ? " and more" : "");
}

static int save_figures(const TesseraViewFigures *figures, const char *path)
{
    TesseraError error;
    return report(tessera_save_view_figures(figures, path, &error), &error);
}

static int view_frame(Job *job, void *context)
{
    (void)context;
    TesseraError error;
    TesseraViewFigures figures;
    job->options.on_notice = print_problem;
    job->options.user = job;
    int status = refuse_overwriting(job, NULL);
    status =
        status ? status
               : report(tessera_check_outputs(NULL, &job->options, job->outputs, job->output_count, job->depth, &error),
                        &error);
    status = status || !job->stats ? status : report(tessera_check_stats_path(job->stats, &error), &error);
    status = status ? status
                    : report(tessera_view(job->inputs[0], &job->options,
                                          (TesseraViewHandlers){save_picture, print_text}, &figures, &error),
                             &error);
    return status || !job->stats ? status : save_figures(&figures, job->stats);
}

int view_command(int count, char **arguments)
{
    Job job;
    int status = parse_job(count, arguments, &job);
    if (status == TESSERA_OK && job.wants_help) {
        puts("Usage: tessera view SCENE [OPTION]...\n"
             "Opens a window in which SCENE refines, and is read again whenever one of its files is saved. ? lists "
             "the keys.\nIt takes render's options; -o names the files that the key s saves.\n");
        print_options(&job);
        return TESSERA_OK;
    }
    if (status == TESSERA_OK && (has_several_frames(&job) || job.clamp_report || job.options.sample_file ||
                                 job.options.checkpoint || job.options.parts || job.options.sample_range[1]))
        return refuse_usage(
            "view", "view shows one whole frame, and writes no clamp report, samples or checkpoint: render does");
    return status ? status : for_each_frame(&job, view_frame, NULL);
}
