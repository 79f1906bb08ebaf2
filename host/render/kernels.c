// Builds a scene's programs on a second thread, while the caller's reports progress.
#include "render/device_scene.h"

#include <stdio.h>

// The seconds are about what PoCL takes. They only pace the progress bar, which adapts to the real speed.
static const struct {
    const char *source;
    double seconds;
} PROGRAMS[PROGRAM_COUNT] = {
    [PROGRAM_SAMPLING] = {"#include \"engines/sampling.cl\"\n", 1},
    [PROGRAM_TRACING] = {"#include \"engines/tracing.cl\"\n", 1},
    [PROGRAM_SHADING] = {"#include \"engines/shading.cl\"\n", 2.5},
    [PROGRAM_ALBEDO] = {"#include \"shade/albedo.cl\"\n", 0.6},
    [PROGRAM_DISPATCHING] = {"#include \"engines/dispatching.cl\"\n", 0.8},
    [PROGRAM_SERVING] = {"#include \"engines/serving.cl\"\n", 0.8},
    [PROGRAM_HEIGHTS] = {"#include \"shade/heights.cl\"\n", 0.6},
    [PROGRAM_WAITING] = {"#include \"engines/waiting.cl\"\n", 0.4},
    [PROGRAM_MAP_MAKING] = {"#include \"engines/map_making.cl\"\n", 0.8},
    [PROGRAM_MAP_READING] = {"#include \"engines/map_reading.cl\"\n", 0.5},
    [PROGRAM_TRAVELLING] = {"#include \"engines/travelling.cl\"\n", 1.5},
    [PROGRAM_COLLECTING] = {"#include \"engines/collecting.cl\"\n", 1.2},
    [PROGRAM_POINTING] = {"#include \"engines/pointing.cl\"\n", 0.6},
    [PROGRAM_COLLAPSING] = {"#include \"engines/collapsing.cl\"\n", 0.7},
    [PROGRAM_BLURRING] = {"#include \"engines/blurring.cl\"\n", 0.6},
    [PROGRAM_GATHERING] = {"#include \"film/gather.cl\"\n", 0.4},
};

static const double SHADER_SECONDS = 0.5;

typedef struct {
    const char *source;
    uint32_t features;
    Program *program;
    double seconds;
} Job;

typedef struct {
    DeviceScene *scene;
    Job job;
    Error error;
    Progress progress;
    Error *interruption;
    double total, done; // in the table's seconds
    double start, pace; // of this program; real seconds for one of the table's
} Compilation;

bool build_scene_program(DeviceScene *scene, const char *source, uint32_t features, Program *program, Error *error)
{
    // In the order of the bits.
    static const char *const names[] = {"TEXTURES",    "PROCEDURALS", "STACKS", "PRINCIPLED", "SHADERS", "HAIR",
                                        "GRIDS",       "STRANDS",     "MOTION", "PAGING",     "PASSES",  "SUBSURFACE",
                                        "SHADOW_MAPS", "VOLUMES",     "MODELS", "LEGACY"};
    char defines[32 * COUNT_OF(names)] = "";
    for (size_t bit = 0, length = 0; bit < COUNT_OF(names); ++bit)
        if (features >> bit & 1)
            length += (size_t)snprintf(defines + length, sizeof defines - length, " -DFEATURE_%s", names[bit]);
    const char *layout = scene->pages.slot_count                         ? " -DFEATURE_TEXTURE_CACHE"
                         : heap_needs_banks(&scene->heap, scene->device) ? " -DFEATURE_BANKS"
                                                                         : "";
    char *options = format_text(error, "-cl-std=CL1.2 -cl-denorms-are-zero -w %s -DGROUP_SIZE=%u%s%s",
                                scene->profile.options, scene->profile.group_size, layout, defines);
    bool done = options && build_program(scene->device, source, options, program, error);
    free(options);
    return done;
}

static void compile(void *context, size_t thread)
{
    (void)thread;
    Compilation *state = context;
    build_scene_program(state->scene, state->job.source, state->job.features, state->job.program, &state->error);
}

// A compiler cannot be stopped, so a wish to stop takes effect when it returns.
static void show_progress(void *context)
{
    const Compilation *state = context;
    double expected = state->job.seconds, spent = (clock_seconds() - state->start) / state->pace;
    double within =
        spent < 0.8 * expected ? spent : expected * (1 - 0.16 * expected / spent); // slows down, and never arrives
    report_progress(state->progress, STAGE_COMPILING, (state->done + within) / state->total, state->interruption);
}

static bool is_needed(const DeviceScene *scene, ProgramKind kind, uint32_t wanted)
{
    bool has_shaders = false, has_requests = false;
    for (const DeviceShader *shader = scene->shaders.items; shader < scene->shaders.items + scene->shaders.count;
         ++shader) {
        has_shaders |= !displaces(shader);
        has_requests |= shader->code.asks || (shader->shader->context != CONTEXT_SURFACE && !displaces(shader));
    }
    if (kind == PROGRAM_MAP_MAKING || kind == PROGRAM_MAP_READING)
        return scene->maps.count > 0;
    return kind == PROGRAM_ALBEDO        ? scene->albedo.rows.count > 0
           : kind == PROGRAM_DISPATCHING ? has_shaders
           : kind == PROGRAM_SERVING     ? has_requests
           : kind == PROGRAM_TRAVELLING  ? scene->features & FEATURE_VOLUMES
           : kind == PROGRAM_HEIGHTS     ? scene->has_heights
           : kind == PROGRAM_WAITING     ? scene->cache.grid_count > 0
                                         : wanted >> kind & 1;
}

// Each program gets only the features that it reads, so that it is compiled again as seldom as can be.
static uint32_t program_features(const DeviceScene *scene, ProgramKind kind)
{
    uint32_t textures = scene->features & (FEATURE_TEXTURES | FEATURE_PROCEDURALS | FEATURE_MODELS),
             geometry = scene->features & GEOMETRY_FEATURES;
    uint32_t mapped = scene->maps.count ? FEATURE_SHADOW_MAPS | (geometry & FEATURE_STRANDS) : 0;
    switch (kind) {
    case PROGRAM_SAMPLING: return geometry & FEATURE_MOTION;
    case PROGRAM_TRACING:
    case PROGRAM_COLLECTING: return geometry;

    case PROGRAM_COLLAPSING: return (textures & FEATURE_TEXTURES) | (geometry & FEATURE_MOTION);
    case PROGRAM_BLURRING: return geometry | (scene->features & (FEATURE_SHADERS | FEATURE_SUBSURFACE));
    case PROGRAM_TRAVELLING:
        return geometry | (scene->features & (FEATURE_SHADERS | FEATURE_PASSES | FEATURE_SUBSURFACE));
    case PROGRAM_HEIGHTS: return textures & ~(uint32_t)FEATURE_MODELS;
    case PROGRAM_WAITING: return FEATURE_GRIDS | FEATURE_PAGING;
    case PROGRAM_SHADING: return scene->features;
    case PROGRAM_SERVING: return FEATURE_SHADERS | textures | (geometry & FEATURE_MOTION) | mapped;
    case PROGRAM_MAP_MAKING:
        return textures | (textures || scene->features & FEATURE_VOLUMES ? geometry : 0) | mapped |
               (scene->features & FEATURE_SHADERS);
    case PROGRAM_MAP_READING: return geometry & FEATURE_MOTION ? geometry : 0;
    case PROGRAM_DISPATCHING: return FEATURE_SHADERS | geometry | (scene->mixes_shaders ? textures : 0);
    default: return 0;
    }
}

enum { FOR_DISPLACING = 1, FOR_RENDERING = 2 };

// Returns their count.
static size_t list_jobs(DeviceScene *scene, uint32_t purposes, uint32_t wanted, Job *jobs)
{
    size_t count = 0;
    uint32_t volumes = scene->features & FEATURE_VOLUMES; // which every stage must know, since it changes a path's size
    for (ProgramKind kind = 0; kind < PROGRAM_COUNT; ++kind)
        if (purposes & (kind == PROGRAM_HEIGHTS ? FOR_DISPLACING : FOR_RENDERING) && is_needed(scene, kind, wanted))
            jobs[count++] =
                (Job){PROGRAMS[kind].source,
                      program_features(scene, kind) | (kind == PROGRAM_HEIGHTS || kind == PROGRAM_ALBEDO ? 0 : volumes),
                      scene->programs + kind, PROGRAMS[kind].seconds};
    for (DeviceShader *shader = scene->shaders.items; shader < scene->shaders.items + scene->shaders.count; ++shader)
        if (purposes & (displaces(shader) ? FOR_DISPLACING : FOR_RENDERING))
            jobs[count++] =
                (Job){shader->code.text,
                      FEATURE_SHADERS | (displaces(shader) ? 0 : (scene->features & FEATURE_MOTION) | volumes),
                      &shader->program, SHADER_SECONDS};
    return count;
}

static bool build_programs(DeviceScene *scene, uint32_t purposes, uint32_t wanted, Progress progress, Error *error)
{
    Job *jobs = ALLOCATE(Job, PROGRAM_COUNT + scene->shaders.count, error);
    size_t count = jobs ? list_jobs(scene, purposes, wanted, jobs) : 0;
    Compilation state = {.scene = scene, .progress = progress, .interruption = error, .pace = 1};
    for (size_t i = 0; i < count; ++i)
        state.total += jobs[i].seconds;
    for (size_t i = 0; i < count && error->status == STATUS_OK; ++i) {
        state.job = jobs[i];
        free_program(jobs[i].program);
        state.start = clock_seconds();
        if (run_with_ticks(compile, 1, show_progress, &state, error) && state.error.status != STATUS_OK)
            forward_error(error, &state.error, (Place){0});
        if (jobs[i].program->was_compiled)
            state.pace = (clock_seconds() - state.start) / jobs[i].seconds;
        state.done += jobs[i].seconds;
        scene->compile_seconds += clock_seconds() - state.start;
        scene->kernels_compiled += jobs[i].program->was_compiled ? jobs[i].program->kernel_count : 0;
    }
    free(jobs);
    return error->status == STATUS_OK;
}

bool build_displacement_kernels(DeviceScene *scene, Progress progress, Error *error)
{
    return build_programs(scene, FOR_DISPLACING, 0, progress, error);
}

// A geometry cache displaces with the whole heap on the device, which may take more buffers than its start did.
bool build_kernels(DeviceScene *scene, uint32_t wanted, Progress progress, Error *error)
{
    bool has_grown = scene->cache.grid_count && heap_needs_banks(&scene->heap, scene->device);
    return build_programs(scene, FOR_RENDERING | (has_grown ? FOR_DISPLACING : 0), wanted, progress, error);
}
