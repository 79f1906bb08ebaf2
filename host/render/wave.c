#include "render/wave.h"

#include "render/shadow_maps.h"

enum {
    // A pixel's samples are traced this many at a time, which keeps camera rays coherent.
    GROUP_SAMPLES = MAX_GROUP_SAMPLES,
    MAX_RUN_GROUPS = 1 << 26, // so that a run's sample numbers fit 32 bits with room to spare
    MAX_SEGMENTS = 4096,
    PATHS_A_GRID = 32,
    DIRECT_PATHS_A_GRID = 8,
    WAITING_PATHS = 1 << 19, // at most, unless the cache is larger than they are
    MAX_STACK_MEGABYTES = 2048,
};

static size_t bytes_of_path(const DeviceScene *scene)
{
    return (scene->features & FEATURE_VOLUMES ? VOLUME_PATH_FIELDS : PLAIN_PATH_FIELDS) * sizeof(Float4);
}

static size_t stack_bytes(const DeviceScene *scene)
{
    for (size_t i = 0; i < scene->shaders.count; ++i)
        if (scene->shaders.items[i].runs_at_hits)
            return scene->shading.level_count * level_bytes(scene);
    return 0;
}

// As large as the profile likes, within the job and the memory that is left.
static void size_wave(Wave *wave, uint64_t total_paths)
{
    const Device *device = wave->scene->device;
    const Profile *profile = &wave->scene->profile;
    size_t path_bytes = bytes_of_path(wave->scene), slot_bytes = wave->frame.film.slot_size * sizeof(Float4);
    size_t room = smaller((device->facts.memory_bytes - device->bytes_in_use) / 2, device->facts.max_buffer_bytes);
    // The more paths wait for a grid, the fewer times it is made.
    const GridCache *cache = &wave->scene->cache;
    size_t waiting = smaller(cache->grid_count * (cache->is_for_buckets       ? 0
                                                  : wave->frame.max_depth > 1 ? PATHS_A_GRID
                                                                              : DIRECT_PATHS_A_GRID),
                             larger(WAITING_PATHS, cache->size / (path_bytes + profile->ring_waves * slot_bytes))) /
                     SEGMENT_PATHS;
    size_t count =
        smaller(larger((size_t)device->facts.compute_units * profile->segments_per_unit, waiting), MAX_SEGMENTS);
    count = smaller(
        count, room / (SEGMENT_PATHS * (path_bytes + profile->ring_waves * slot_bytes) + stack_bytes(wave->scene)));
    count = smaller(count, ((size_t)MAX_STACK_MEGABYTES << 20) / larger(stack_bytes(wave->scene), 1));
    wave->segment_count = larger(smaller(count, total_paths / SEGMENT_PATHS), 1);
    size_t most_slots = wave->segment_count * SEGMENT_PATHS * profile->ring_waves;
    for (wave->ring_size = SEGMENT_PATHS; wave->ring_size < total_paths && 2 * wave->ring_size <= most_slots;)
        wave->ring_size *= 2;
}

static bool create_buffers(Wave *wave)
{
    Device *device = wave->scene->device;
    Error *error = wave->error;
    size_t segments = wave->segment_count;
    wave->reports = ALLOCATE(SegmentReport, segments, error);
    return wave->reports &&
           create_buffer(device, segments * SEGMENT_PATHS * bytes_of_path(wave->scene), NULL, "the paths", &wave->paths,
                         error) &&
           (!wave->dispatch || create_buffer(device, segments * stack_bytes(wave->scene), NULL,
                                             "the shaders' variables", &wave->stacks, error)) &&
           create_buffer(device, segments * sizeof(SegmentState), NULL, "the queues", &wave->segments, error) &&
           create_buffer(device, segments * sizeof(SegmentReport), NULL, "the queues", &wave->report_buffer, error) &&
           create_buffer(device, wave->ring_size * wave->frame.film.slot_size * sizeof(Float4), NULL, "the samples",
                         &wave->slots, error) &&
           create_buffer(device, sizeof(Frame), NULL, "the camera", &wave->frame_buffer, error);
}

// For a kernel with TRACER_PARAMETERS.
static bool launch_tracer(Wave *wave, cl_kernel kernel, size_t segments, Buffer stacks, Buffer constants)
{
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->paths),        BUFFER_ARGUMENT(wave->segments),
                                  BUFFER_ARGUMENT(wave->frame_buffer), BUFFER_ARGUMENT(stacks),
                                  BUFFER_ARGUMENT(wave->slots),        BUFFER_ARGUMENT(constants)};
    return !kernel || launch_on_scene(wave->scene, kernel, segments, arguments, COUNT_OF(arguments), wave->error);
}

bool travel(Wave *wave, size_t segments, uint32_t is_for_samples)
{
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->paths),        BUFFER_ARGUMENT(wave->segments),
                                  BUFFER_ARGUMENT(wave->frame_buffer), BUFFER_ARGUMENT(wave->stacks),
                                  BUFFER_ARGUMENT(wave->slots),        BUFFER_ARGUMENT(wave->constants),
                                  VALUE_ARGUMENT(is_for_samples)};
    return !wave->travel ||
           launch_on_scene(wave->scene, wave->travel, segments, arguments, COUNT_OF(arguments), wave->error);
}

// A shadow ray that stops at a container goes on within the same step, since most leave one or enter one.
static bool trace_shadows(Wave *wave)
{
    const Argument arguments[] = {WAVE_ARGUMENTS(wave)};
    for (int turn = 0; wave->trace_shadows && turn < (wave->travel_shadows ? 2 : 1); ++turn)
        if (!launch_on_scene(wave->scene, wave->trace_shadows, wave->segment_count, arguments, 4, wave->error) ||
            !launch_tracer(wave, wave->travel_shadows, wave->segment_count, wave->stacks, wave->constants))
            return false;
    return true;
}

static bool launch_shader(Wave *wave, uint32_t shader, size_t segments, Buffer stacks)
{
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->paths), BUFFER_ARGUMENT(wave->segments),
                                  BUFFER_ARGUMENT(wave->frame_buffer), BUFFER_ARGUMENT(stacks), VALUE_ARGUMENT(shader)};
    return launch_on_scene(wave->scene, wave->scene->shaders.items[shader].program.kernels[0], segments, arguments,
                           COUNT_OF(arguments), wave->error);
}

bool hold_paths(Wave *wave)
{
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->paths), BUFFER_ARGUMENT(wave->segments)};
    return !wave->hold ||
           launch_on_scene(wave->scene, wave->hold, wave->segment_count, arguments, COUNT_OF(arguments), wave->error);
}

// A path can come back to a hit that it found long before: from a shader, or after a shadow ray.
static bool shade_hits(Wave *wave)
{
    size_t segments = wave->segment_count;
    bool done = launch_tracer(wave, wave->sort_casters, segments, wave->stacks, wave->constants) &&
                launch_tracer(wave, wave->dispatch, segments, wave->stacks, wave->constants);
    for (uint32_t shader = 0; done && shader < wave->scene->shaders.count; ++shader)
        done = !wave->scene->shaders.items[shader].runs_at_hits || launch_shader(wave, shader, segments, wave->stacks);
    return done && launch_tracer(wave, wave->serve, segments, wave->stacks, wave->constants) && hold_paths(wave) &&
           launch_tracer(wave, wave->shade, segments, wave->stacks, wave->constants);
}

// One bounce of every path. Paths that have ended make room for the run's samples below `limit`.
static bool step(Wave *wave, RunEnds ends, uint32_t limit)
{
    const Argument arguments[] = {WAVE_ARGUMENTS(wave)};
    return ends.generate(ends.user, limit) && (!ends.before_tracing || ends.before_tracing(ends.user, QUEUE_RAY)) &&
           launch_on_scene(wave->scene, wave->trace, wave->segment_count, arguments, 2, wave->error) &&
           travel(wave, wave->segment_count, false) && shade_hits(wave) &&
           (!ends.before_tracing || ends.before_tracing(ends.user, QUEUE_SHADOW)) && trace_shadows(wave) &&
           (!wave->look_up || answer_lookups(wave, ends));
}

bool launch_plain(Wave *wave, cl_kernel kernel, size_t groups, const Argument *arguments, size_t count)
{
    return launch(wave->scene->device, kernel, groups, wave->scene->profile.group_size, arguments, count, wave->error);
}

static bool serve_waiting_paths(Wave *wave)
{
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->paths), BUFFER_ARGUMENT(wave->segments),
                                  BUFFER_ARGUMENT(wave->scene->cache.wishes)};
    return !wave->hold || (launch_plain(wave, wave->list_wishes, wave->segment_count, arguments, COUNT_OF(arguments)) &&
                           grant_wishes(wave->scene, wave->error) && hold_paths(wave));
}

// Lowers `oldest` to the first of the run's samples that is not finished.
static bool find_oldest(Wave *wave, uint32_t *oldest)
{
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->paths), BUFFER_ARGUMENT(wave->segments),
                                  BUFFER_ARGUMENT(wave->report_buffer)};
    if (!launch_plain(wave, wave->report, wave->segment_count, arguments, COUNT_OF(arguments)) ||
        !read_buffer(wave->scene->device, wave->report_buffer, wave->reports, wave->report_buffer.size, wave->error))
        return false;
    for (size_t i = 0; i < wave->segment_count; ++i) {
        *oldest = (uint32_t)smaller(*oldest, wave->reports[i].oldest);
        wave->counts->paths += wave->reports[i].paths;
        wave->counts->rays += wave->reports[i].rays;
        wave->counts->shadow_rays += wave->reports[i].shadow_rays;
        wave->counts->shader_runs += wave->reports[i].shader_runs;
        if (!check_fault(wave->scene, wave->reports[i].fault, wave->error))
            return false;
    }
    return true;
}

static bool begin_run(Wave *wave, uint32_t first_sample)
{
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->paths), BUFFER_ARGUMENT(wave->segments),
                                  VALUE_ARGUMENT(first_sample)};
    return write_buffer(wave->scene->device, wave->frame_buffer, &wave->frame, sizeof wave->frame, wave->error) &&
           launch_plain(wave, wave->begin_run, wave->segment_count, arguments, COUNT_OF(arguments));
}

static bool run_constant_shaders(Wave *wave)
{
    DeviceScene *scene = wave->scene;
    bool done = begin_run(wave, 0) &&
                launch_tracer(wave, find_kernel(scene->programs + PROGRAM_DISPATCHING, "dispatch_constants"), 1,
                              wave->constants, (Buffer){0});
    for (uint32_t shader = 0; done && shader < scene->shaders.count; ++shader)
        done = displaces(scene->shaders.items + shader) || launch_shader(wave, shader, 1, wave->constants);
    return done && find_oldest(wave, &(uint32_t){0});
}

// Samples retire in order, and each one that does frees its slot in the ring for a later one. If they are to be kept
// instead, they must all fit it.
static bool trace_groups(Wave *wave, RunEnds ends, uint32_t first, uint32_t end, bool keeps)
{
    size_t group_size = wave->frame.run.group_size;
    if (!begin_run(wave, first * (uint32_t)group_size))
        return false;
    for (uint32_t finished = first; finished < end;) {
        uint32_t limit = (uint32_t)smaller(end * group_size, finished * group_size + wave->ring_size), oldest = limit;
        for (uint32_t i = 0; i < wave->scene->profile.round_steps; ++i)
            if (!step(wave, ends, limit))
                return false;
        if (!serve_waiting_paths(wave) || !find_oldest(wave, &oldest) ||
            !ends.retire(ends.user, finished, keeps ? 0 : oldest / (uint32_t)group_size - finished))
            return false;
        finished = oldest / (uint32_t)group_size;
    }
    return true;
}

// Groups of samples that are traced until they have missed nothing in the texture cache. Without any it is the constant
// shaders.
typedef struct {
    Wave *wave;
    RunEnds ends;
    uint32_t first, end;
    PathCounts counts; // as they were before
} Window;

static bool attempt_window(void *user, Error *error)
{
    Window *window = user;
    Wave *wave = window->wave;
    Error *own = wave->error;
    wave->error = error;
    *wave->counts = window->counts;
    bool done =
        window->end ? trace_groups(wave, window->ends, window->first, window->end, true) : run_constant_shaders(wave);
    wave->error = own;
    return done;
}

static bool trace_window(Wave *wave, RunEnds ends, uint32_t first, uint32_t end, double *fill)
{
    Window window = {wave, ends, first, end, *wave->counts};
    bool done =
        attempt_until_whole(&wave->scene->pages, wave->scene->device, attempt_window, &window, fill, wave->error);
    if (fill && *fill > 1)
        *wave->counts = window.counts;
    return done;
}

bool open_wave(DeviceScene *scene, const Frame *frame, uint64_t total_paths, PathCounts *counts, Wave *wave,
               Error *error)
{
    const Program *programs = scene->programs;
    *wave = (Wave){.scene = scene, .frame = *frame, .counts = counts, .error = error};
    wave->begin_run = find_kernel(programs + PROGRAM_SAMPLING, "begin_run");
    wave->report = find_kernel(programs + PROGRAM_SAMPLING, "report");
    wave->trace = find_kernel(programs + PROGRAM_TRACING, "trace");
    wave->trace_shadows = find_kernel(programs + PROGRAM_TRACING, "trace_shadows");
    wave->shade = find_kernel(programs + PROGRAM_SHADING, "shade");
    wave->dispatch = stack_bytes(scene) ? find_kernel(programs + PROGRAM_DISPATCHING, "dispatch") : NULL;
    wave->hold = find_kernel(programs + PROGRAM_WAITING, "hold");
    wave->list_wishes = find_kernel(programs + PROGRAM_WAITING, "list_wishes");
    wave->serve = find_kernel(programs + PROGRAM_SERVING, "serve");
    wave->travel = find_kernel(programs + PROGRAM_TRAVELLING, "travel");
    wave->travel_shadows = find_kernel(programs + PROGRAM_TRAVELLING, "travel_shadows");
    wave->look_up = find_kernel(programs + PROGRAM_MAP_READING, "look_up");
    size_wave(wave, total_paths);
    wave->window = wave->ring_size;
    return create_buffers(wave) &&
           (!scene->shading.constant_count || (create_buffer(scene->device, level_bytes(scene), NULL,
                                                             "the shaders' variables", &wave->constants, error) &&
                                               trace_window(wave, (RunEnds){0}, 0, 0, NULL)));
}

void close_wave(Wave *wave)
{
    Buffer buffers[] = {wave->paths,        wave->stacks, wave->constants,    wave->segments,
                        wave->frame_buffer, wave->slots,  wave->report_buffer};
    for (size_t i = 0; wave->scene && i < COUNT_OF(buffers); ++i)
        free_buffer(wave->scene->device, buffers + i);
    free(wave->reports);
    *wave = (Wave){0};
}

// With a texture cache it goes by windows that fill about half of that.
static bool trace_run(Wave *wave, RunEnds ends, Run run, uint32_t groups)
{
    wave->frame.run = run;
    if (!wave->scene->pages.slot_count)
        return trace_groups(wave, ends, 0, groups, false);
    for (uint32_t first = 0; first < groups;) {
        uint32_t count = (uint32_t)smaller(groups - first, larger(wave->window / run.group_size, 1));
        double fill = 0;
        if (!trace_window(wave, ends, first, first + count, count > 1 ? &fill : NULL) ||
            (fill <= 1 && !ends.retire(ends.user, first, count)))
            return false;
        first += fill <= 1 ? count : 0;
        wave->window = fill > 0.75
                           ? (size_t)count * run.group_size / 2
                           : smaller(larger(wave->window, run.group_size) * (fill < 0.35 ? 2 : 1), wave->ring_size);
    }
    return true;
}

// `sweeps` times `group_size` samples of each pixel, from `first_sample` on.
static bool trace_sweeps(Wave *wave, RunEnds ends, uint32_t first_sample, uint32_t group_size, uint32_t sweeps)
{
    uint64_t pixels = wave->frame.run.pixel_count, groups = pixels * sweeps;
    for (uint64_t first = 0; first < groups; first += MAX_RUN_GROUPS) {
        Run run = wave->frame.run;
        run.first_pixel = (u32)(first % pixels);
        run.first_sample = first_sample + (u32)(first / pixels) * group_size;
        run.group_size = group_size;
        run.ring_mask = (u32)wave->ring_size - 1;
        if (!trace_run(wave, ends, run, (uint32_t)smaller(groups - first, MAX_RUN_GROUPS)))
            return false;
    }
    return true;
}

// No group reaches across a multiple of GROUP_SAMPLES.
bool trace_samples(Wave *wave, RunEnds ends, uint32_t first, uint32_t end)
{
    uint32_t aligned = (uint32_t)smaller(round_up(first, GROUP_SAMPLES), end), rest = (end - aligned) % GROUP_SAMPLES;
    return trace_sweeps(wave, ends, first, aligned - first, aligned > first) &&
           trace_sweeps(wave, ends, aligned, GROUP_SAMPLES, (end - aligned) / GROUP_SAMPLES) &&
           trace_sweeps(wave, ends, end - rest, rest, rest > 0);
}
