#include "arguments.h"
#include "commands.h"
#include "frames.h"
#include "interruption.h"
#include "progress.h"
#include "saving.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const Job *job; // as it was given
    double start;   // of the frame
    // The outputs that the scenes of earlier frames named.
    char **named;
    size_t named_count;
    TesseraDisplay *display;
    TesseraSession *session;
    TesseraScene *scene; // of the last frame
    ProgressBar bar;
} Sequence;

static const char *own_name(const char *input)
{
    const char *slash = strrchr(input, '/');
    return strcmp(input, "-") == 0 ? "tessera" : slash ? slash + 1 : input;
}

// A model's texture often has the model's own stem.
static void name_after_scene(const Sequence *sequence, const Job *frame, const TesseraScene *scene, char name[PATH_MAX])
{
    const char *file = own_name(frame->inputs[0]);
    int length = (int)stem_length(file, stem_length(file, strlen(file), ".gz"), NULL);
    char number[32] = "";
    if (frame->frames && strcmp(file, own_name(sequence->job->inputs[0])) == 0)
        snprintf(number, sizeof number, ".%04" PRId64, frame->options.frame);
    snprintf(name, PATH_MAX, "%.*s%s.png", length, file, number);
    if (is_read_by(scene, name))
        snprintf(name, PATH_MAX, "%.*s%s-render.png", length, file, number);
}

// Frames that each have a scene of their own may also each name their output.
static int refuse_repeated_name(Sequence *sequence, const Job *frame, const char *name)
{
    bool is_repeated = strcmp(frame->inputs[0], sequence->job->inputs[0]) == 0;
    for (size_t i = 0; i < sequence->named_count; ++i)
        is_repeated |= strcmp(sequence->named[i], name) == 0;
    if (is_repeated)
        return refuse_shared_name(frame, name);
    char **named = reallocarray(sequence->named, sequence->named_count + 1, sizeof *named);
    sequence->named = named ? named : sequence->named;
    if (!named || !(named[sequence->named_count++] = strdup(name)))
        return report(TESSERA_NO_MEMORY, &(TesseraError){"out of memory"});
    return TESSERA_OK;
}

static int name_output(Sequence *sequence, const Job *frame, const TesseraScene *scene, char name[PATH_MAX])
{
    const char *wished = tessera_scene_contents(scene).output;
    if (!wished) {
        name_after_scene(sequence, frame, scene, name);
        return TESSERA_OK;
    }
    char usable[PATH_MAX];
    if (tessera_is_picture_name(wished)) {
        snprintf(usable, PATH_MAX, "%s", wished);
    } else {
        snprintf(usable, PATH_MAX, "%.*s.exr", (int)stem_length(wished, strlen(wished), NULL), wished);
        fprintf(stderr, "tessera: %sthe format of the scene's output, %s, is not supported; %s takes its place\n",
                frame->options.strict ? "" : "warning: ", wished, usable);
        if (frame->options.strict)
            return TESSERA_BAD_INPUT;
    }
    if (frame->frames && is_numbered(usable))
        return number_name(usable, frame->options.frame, name);
    memcpy(name, usable, PATH_MAX);
    return has_several_frames(frame) ? refuse_repeated_name(sequence, frame, name) : TESSERA_OK;
}

typedef struct {
    const Job *job;
    ProgressBar *bar;
    TesseraDisplay *display;
    bool is_unwanted; // its only output was a window, which has been closed
} Audience;

static void print_notice(void *user, const char *message)
{
    clear_progress(((Audience *)user)->bar);
    fprintf(stderr, "tessera: %s\n", message);
}

static bool show_progress(void *user, TesseraStage stage, double share_done)
{
    Audience *audience = user;
    if (stage >= TESSERA_RENDERING)
        defer_interruptions();
    return !audience->is_unwanted && !was_interrupted() &&
           (audience->job->is_quiet || draw_progress(audience->bar, stage, share_done));
}

static void show_picture(void *user, const TesseraPicture *picture)
{
    Audience *audience = user;
    audience->is_unwanted = !tessera_show_picture(audience->display, picture) && !audience->job->output_count;
}

static void print_summary(const TesseraPicture *picture)
{
    TesseraStats stats = tessera_picture_stats(picture);
    TesseraDeviceStats device;
    bool is_shared = tessera_picture_device(picture, 1, &device);
    const char *verb = stats.was_resumed ? "Resumed" : "Rendered", *place = is_shared ? "these devices:" : stats.device;
    if (stats.visibility_samples)
        fprintf(stderr, "%s %u x %u at %u spp in %.2f s (%.1f M samples/s, %.1f M paths) on %s\n", verb, stats.width,
                stats.height, stats.samples, stats.render_seconds,
                (double)stats.visibility_samples / stats.render_seconds / 1e6, (double)stats.paths / 1e6, place);
    else
        fprintf(stderr, "%s %u x %u at %u spp in %.2f s (%.1f M paths/s) on %s\n", verb, stats.width, stats.height,
                stats.samples, stats.render_seconds, (double)stats.paths / stats.render_seconds / 1e6, place);
    for (size_t i = 0; is_shared && tessera_picture_device(picture, i, &device); ++i)
        fprintf(stderr, "  %3.0f%% of the paths on %s\n",
                100 * (double)device.paths / (double)(stats.paths + !stats.paths), device.name);
    if (stats.found_clamp)
        fprintf(stderr, "Found --clamp-indirect %g\n", stats.clamp_indirect);
    if (stats.is_clamped)
        fprintf(stderr, "Clamping removed %.2f%% of the light\n", 100 * stats.clamped_share);
    double mean_samples = (double)stats.paths / stats.width / stats.height;
    if (!stats.visibility_samples && !stats.was_resumed && mean_samples < stats.samples)
        fprintf(stderr, "Adaptive sampling took %.1f spp on average\n", mean_samples);
    if (stats.is_out_of_time)
        fprintf(stderr, "The time limit ended the render at %u of %u spp\n", stats.samples, stats.wanted_samples);
}

static int render(const Job *job, Sequence *sequence)
{
    TesseraError error;
    Audience audience = {job, &sequence->bar, sequence->display, false};
    TesseraOptions options = job->options;
    options.session = sequence->session;
    options.keeps_unfinished = true;
    options.on_progress = show_progress;
    options.on_notice = print_notice;
    options.on_picture = sequence->display ? show_picture : NULL;
    options.user = &audience;
    TesseraPicture *picture = NULL;
    TesseraStatus outcome = tessera_render(sequence->scene, &options, &picture, &error);
    clear_progress(&sequence->bar);
    int status = report(outcome, &error);
    if (status == TESSERA_OK) {
        if (sequence->display)
            tessera_show_picture(sequence->display, picture);
        if (!job->is_quiet)
            print_summary(picture);
        status = save_job(job, picture, sequence->start);
        if (status == TESSERA_OK)
            remove_unfinished(job);
    } else if (picture) {
        save_unfinished(job, picture);
    }
    tessera_free_picture(picture);
    return status;
}

static bool is_skipped(const Job *job)
{
    bool skips = job->skips_existing && has_all_outputs(job);
    if (skips && !job->is_quiet)
        fprintf(stderr, "Skipped: '%s'\n", *job->outputs);
    return skips;
}

static int load_and_render(Job *job, Sequence *sequence, char name[PATH_MAX])
{
    TesseraError error;
    int status = check_job_outputs(job, NULL);
    status = status ? status
                    : report(tessera_load_next_scene(job->inputs[0], &job->options, &sequence->scene, &error), &error);
    if (status == TESSERA_OK && job->output_count == 0 && !job->names_display) {
        job->outputs[job->output_count++] = name;
        status = name_output(sequence, job, sequence->scene, name);
        if (status == TESSERA_OK && is_skipped(job))
            return status;
    }
    status = status ? status : check_job_outputs(job, sequence->scene);
    double dimming = status == TESSERA_OK ? tessera_scene_contents(sequence->scene).light_dimming : 0;
    if (dimming > 0 && !job->is_quiet)
        fprintf(stderr, "The model's lights are too bright for a picture, and are divided by %.4g\n", dimming);
    return status ? status : render(job, sequence);
}

static int render_frame(Job *job, void *context)
{
    Sequence *sequence = context;
    char name[PATH_MAX];
    obey_interruptions();
    int status = is_skipped(job) ? TESSERA_OK : load_and_render(job, sequence, name);
    if (status == TESSERA_OK && !job->is_quiet)
        finish_frame(&sequence->bar);
    sequence->start = seconds_now();
    return status;
}

int render_command(int count, char **arguments)
{
    Job job;
    Sequence sequence = {.job = &job, .start = seconds_now()};
    int status = parse_job(count, arguments, &job);
    if (status == TESSERA_OK && job.wants_help) {
        puts("Usage: tessera render SCENE [OPTION]...\n"
             "Renders SCENE: a .pbrt or .pbrt.gz file, - for standard input, or a .gltf, .glb, .obj, .fbx, .ply or "
             ".stl\n"
             "model. Options override the scene.\n");
        print_options(&job);
        return TESSERA_OK;
    }
    catch_interruptions();
    status = status ? status : refuse_shared_names(&job);
    TesseraError error;
    if (status == TESSERA_OK && job.displays)
        status = report(tessera_open_display(own_name(job.inputs[0]), &sequence.display, &error), &error);
    status = status ? status : report(tessera_open_session(&sequence.session, &error), &error);
    sequence.bar.frames = status ? 1 : count_frames(&job);
    status = status ? status : for_each_frame(&job, render_frame, &sequence);
    tessera_free_scene(sequence.scene);
    tessera_close_session(sequence.session);
    // The window stays if it was named as an output.
    bool stays = status == TESSERA_OK && job.names_display;
    if (stays)
        obey_interruptions();
    tessera_close_display(sequence.display, stays);
    for (size_t i = 0; i < sequence.named_count; ++i)
        free(sequence.named[i]);
    free(sequence.named);
    return status;
}
