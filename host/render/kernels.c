// Builds a scene's programs on a second thread, while the caller's reports progress.
#include "render/device_scene.h"

// The seconds are about what PoCL takes. They only pace the progress bar, which adapts to the real speed.
static const struct {
    const char *source;
    double seconds;
} PROGRAMS[PROGRAM_COUNT] = {
    [PROGRAM_SAMPLING] = {"#include \"engines/sampling.cl\"\n", 1},
    [PROGRAM_TRACING] = {"#include \"engines/tracing.cl\"\n", 1},
    [PROGRAM_SHADING] = {"#include \"engines/shading.cl\"\n", 2.5},
    [PROGRAM_ALBEDO] = {"#include \"shade/albedo.cl\"\n", 0.6},
};

typedef struct {
    DeviceScene *scene;
    ProgramKind kind;
    Error error;
    Progress progress;
    Error *interruption;
    double total, done; // in the table's seconds
    double start, pace; // of this program; real seconds for one of the table's
} Compilation;

bool build_scene_program(DeviceScene *scene, const char *source, uint32_t features, Program *program, Error *error)
{
    char *options =
        format_text(error, "-cl-std=CL1.2 -cl-denorms-are-zero -w %s -DGROUP_SIZE=%u%s%s%s%s%s", scene->profile.options,
                    scene->profile.group_size, heap_needs_banks(&scene->heap, scene->device) ? " -DFEATURE_BANKS" : "",
                    features & FEATURE_TEXTURES ? " -DFEATURE_TEXTURES" : "",
                    features & FEATURE_PROCEDURALS ? " -DFEATURE_PROCEDURALS" : "",
                    features & FEATURE_STACKS ? " -DFEATURE_STACKS" : "",
                    features & FEATURE_PRINCIPLED ? " -DFEATURE_PRINCIPLED" : "");
    bool done = options && build_program(scene->device, source, options, program, error);
    free(options);
    return done;
}

static void compile(void *context)
{
    Compilation *job = context;
    uint32_t features = job->kind == PROGRAM_SHADING ? job->scene->features : 0;
    build_scene_program(job->scene, PROGRAMS[job->kind].source, features, job->scene->programs + job->kind,
                        &job->error);
}

// A compiler cannot be stopped, so a wish to stop takes effect when it returns.
static void show_progress(void *context)
{
    const Compilation *job = context;
    double expected = PROGRAMS[job->kind].seconds, spent = (clock_seconds() - job->start) / job->pace;
    double within =
        spent < 0.8 * expected ? spent : expected * (1 - 0.16 * expected / spent); // slows down, and never arrives
    report_progress(job->progress, STAGE_COMPILING, (job->done + within) / job->total, job->interruption);
}

bool build_kernels(DeviceScene *scene, uint32_t wanted, Progress progress, Error *error)
{
    wanted = (wanted & ~(1U << PROGRAM_ALBEDO)) | (scene->albedo.rows.count > 0) << PROGRAM_ALBEDO;
    Compilation job = {.scene = scene, .progress = progress, .interruption = error, .pace = 1};
    for (int kind = 0; kind < PROGRAM_COUNT; ++kind)
        job.total += wanted >> kind & 1 ? PROGRAMS[kind].seconds : 0;
    for (; job.kind < PROGRAM_COUNT && error->status == STATUS_OK; ++job.kind) {
        if (!(wanted >> job.kind & 1))
            continue;
        job.start = clock_seconds();
        if (run_with_ticks(compile, show_progress, &job, error) && job.error.status != STATUS_OK)
            forward_error(error, &job.error, (Place){0});
        if (scene->programs[job.kind].was_compiled)
            job.pace = (clock_seconds() - job.start) / PROGRAMS[job.kind].seconds;
        job.done += PROGRAMS[job.kind].seconds;
    }
    return error->status == STATUS_OK;
}
