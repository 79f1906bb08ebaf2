#include "arguments.h"
#include "commands.h"
#include "frames.h"
#include "progress.h"
#include "saving.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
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

typedef struct {
    const Job *job; // as it was given
    double start;   // of the frame
    // The outputs that the scenes of earlier frames named.
    char **named;
    size_t named_count;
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

// `scene` is NULL for what can be found before it is loaded.
static int check_outputs(const Job *job, const TesseraScene *scene)
{
    int clash = refuse_overwriting(job, scene);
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

static int render_frame(Job *job, void *context)
{
    Sequence *sequence = context;
    TesseraError error;
    TesseraScene *scene = NULL;
    begin_next_frame();
    int status = check_outputs(job, NULL);
    status = status ? status : report(tessera_load_scene(job->inputs[0], &job->options, &scene, &error), &error);
    char name[PATH_MAX];
    if (status == TESSERA_OK && job->output_count == 0) {
        job->outputs[job->output_count++] = name;
        status = name_output(sequence, job, scene, name);
    }
    status = status ? status : check_outputs(job, scene);
    double dimming = status == TESSERA_OK ? tessera_scene_contents(scene).light_dimming : 0;
    if (dimming > 0 && !job->is_quiet)
        fprintf(stderr, "The model's lights are too bright for a picture, and are divided by %.4g\n", dimming);
    status = status ? status : render(job, scene, sequence->start);
    tessera_free_scene(scene);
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
    status = status ? status : for_each_frame(&job, render_frame, &sequence);
    for (size_t i = 0; i < sequence.named_count; ++i)
        free(sequence.named[i]);
    free(sequence.named);
    return status;
}
