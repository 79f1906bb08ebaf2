#include "render/wavefront.h"

#include "render/adaptive.h"
#include "render/time_limit.h"
#include "shared/wave.h"

#include <string.h>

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

typedef struct {
    DeviceScene *scene;
    Frame frame;
    size_t segment_count, ring_size;
    Buffer paths, stacks, constants, segments, frame_buffer, slots, film, report_buffer;
    SegmentReport *reports;
    cl_kernel begin_run, generate, trace, shade, trace_shadows, report, accumulate, dispatch, serve, hold, list_wishes;
    Sampling sampling;
    Adaptive adaptive;
    Buffer pixel_list, spreads, tile_noise; // only for adaptive sampling
    double start;                           // by the clock
    uint64_t total_paths;                   // if no more tiles finish early
    PathCounts *counts;
    Progress progress;
    Error *error;
} Wavefront;

static size_t film_pixels(const Wavefront *wave) { return (size_t)wave->frame.film.width * wave->frame.film.height; }

static size_t stack_bytes(const DeviceScene *scene)
{
    for (size_t i = 0; i < scene->shaders.count; ++i)
        if (scene->shaders.items[i].runs_at_hits)
            return scene->shading.level_count * level_bytes(scene);
    return 0;
}

// As large as the profile likes, within the job and the memory that is left.
static void size_wave(Wavefront *wave)
{
    const Device *device = wave->scene->device;
    const Profile *profile = &wave->scene->profile;
    size_t path_bytes = PATH_FIELDS * sizeof(Float4), slot_bytes = wave->frame.film.slot_size * sizeof(Float4);
    size_t room = smaller((device->facts.memory_bytes - device->bytes_in_use) / 2, device->facts.max_buffer_bytes);
    // The more paths wait for a grid, the fewer times it is made.
    const GridCache *cache = &wave->scene->cache;
    size_t waiting = smaller(cache->grid_count * (wave->frame.max_depth > 1 ? PATHS_A_GRID : DIRECT_PATHS_A_GRID),
                             larger(WAITING_PATHS, cache->size / (path_bytes + profile->ring_waves * slot_bytes))) /
                     SEGMENT_PATHS;
    size_t count =
        smaller(larger((size_t)device->facts.compute_units * profile->segments_per_unit, waiting), MAX_SEGMENTS);
    count = smaller(
        count, room / (SEGMENT_PATHS * (path_bytes + profile->ring_waves * slot_bytes) + stack_bytes(wave->scene)));
    count = smaller(count, ((size_t)MAX_STACK_MEGABYTES << 20) / larger(stack_bytes(wave->scene), 1));
    wave->segment_count = larger(smaller(count, wave->total_paths / SEGMENT_PATHS), 1);
    size_t most_slots = wave->segment_count * SEGMENT_PATHS * profile->ring_waves;
    for (wave->ring_size = SEGMENT_PATHS; wave->ring_size < wave->total_paths && 2 * wave->ring_size <= most_slots;)
        wave->ring_size *= 2;
}

static bool create_adaptive_buffers(Wavefront *wave)
{
    Device *device = wave->scene->device;
    const Adaptive *adaptive = &wave->adaptive;
    const char *purpose = "adaptive sampling";
    return create_buffer(device, film_pixels(wave) * sizeof(u32), adaptive->pixels, purpose, &wave->pixel_list,
                         wave->error) &&
           create_buffer(device, film_pixels(wave) * sizeof(PixelSpread), NULL, purpose, &wave->spreads, wave->error) &&
           create_buffer(device, (size_t)adaptive->columns * adaptive->rows * sizeof(TileNoise), NULL, purpose,
                         &wave->tile_noise, wave->error) &&
           clear_buffer(device, wave->spreads, wave->error);
}

static bool create_wave(Wavefront *wave)
{
    Device *device = wave->scene->device;
    const Program *programs = wave->scene->programs;
    Error *error = wave->error;
    wave->begin_run = find_kernel(programs + PROGRAM_SAMPLING, "begin_run");
    wave->generate = find_kernel(programs + PROGRAM_SAMPLING, "generate");
    wave->report = find_kernel(programs + PROGRAM_SAMPLING, "report");
    wave->accumulate = find_kernel(programs + PROGRAM_SAMPLING, "accumulate");
    wave->trace = find_kernel(programs + PROGRAM_TRACING, "trace");
    wave->trace_shadows = find_kernel(programs + PROGRAM_TRACING, "trace_shadows");
    wave->shade = find_kernel(programs + PROGRAM_SHADING, "shade");
    wave->dispatch = stack_bytes(wave->scene) ? find_kernel(programs + PROGRAM_DISPATCHING, "dispatch") : NULL;
    wave->hold = find_kernel(programs + PROGRAM_WAITING, "hold");
    wave->list_wishes = find_kernel(programs + PROGRAM_WAITING, "list_wishes");
    wave->serve = find_kernel(programs + PROGRAM_SERVING, "serve");
    if (!create_buffer(device, film_pixels(wave) * wave->frame.film.pixel_floats * sizeof(float), NULL, "the film",
                       &wave->film, error) ||
        (wave->frame.run.is_adaptive && !create_adaptive_buffers(wave)))
        return false;
    size_wave(wave);
    size_t segments = wave->segment_count;
    wave->reports = ALLOCATE(SegmentReport, segments, error);
    return wave->reports &&
           create_buffer(device, segments * SEGMENT_PATHS * PATH_FIELDS * sizeof(Float4), NULL, "the paths",
                         &wave->paths, error) &&
           (!wave->dispatch || create_buffer(device, segments * stack_bytes(wave->scene), NULL,
                                             "the shaders' variables", &wave->stacks, error)) &&
           create_buffer(device, segments * sizeof(SegmentState), NULL, "the queues", &wave->segments, error) &&
           create_buffer(device, segments * sizeof(SegmentReport), NULL, "the queues", &wave->report_buffer, error) &&
           create_buffer(device, wave->ring_size * wave->frame.film.slot_size * sizeof(Float4), NULL, "the samples",
                         &wave->slots, error) &&
           create_buffer(device, sizeof(Frame), NULL, "the camera", &wave->frame_buffer, error) &&
           clear_buffer(device, wave->film, error);
}

static void free_wave(Wavefront *wave)
{
    Buffer buffers[] = {wave->paths,        wave->stacks,  wave->constants, wave->segments,
                        wave->frame_buffer, wave->slots,   wave->film,      wave->report_buffer,
                        wave->pixel_list,   wave->spreads, wave->tile_noise};
    for (size_t i = 0; i < COUNT_OF(buffers); ++i)
        free_buffer(wave->scene->device, buffers + i);
    free(wave->reports);
    free_adaptive(&wave->adaptive);
}

// For a kernel with TRACER_PARAMETERS.
static bool launch_tracer(Wavefront *wave, cl_kernel kernel, size_t segments, Buffer stacks, Buffer constants)
{
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->paths),        BUFFER_ARGUMENT(wave->segments),
                                  BUFFER_ARGUMENT(wave->frame_buffer), BUFFER_ARGUMENT(stacks),
                                  BUFFER_ARGUMENT(wave->slots),        BUFFER_ARGUMENT(constants)};
    return !kernel || launch_on_scene(wave->scene, kernel, segments, arguments, COUNT_OF(arguments), wave->error);
}

static bool launch_shader(Wavefront *wave, uint32_t shader, size_t segments, Buffer stacks)
{
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->paths), BUFFER_ARGUMENT(wave->segments),
                                  BUFFER_ARGUMENT(wave->frame_buffer), BUFFER_ARGUMENT(stacks), VALUE_ARGUMENT(shader)};
    return launch_on_scene(wave->scene, wave->scene->shaders.items[shader].program.kernels[0], segments, arguments,
                           COUNT_OF(arguments), wave->error);
}

static bool hold_paths(Wavefront *wave)
{
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->paths), BUFFER_ARGUMENT(wave->segments)};
    return !wave->hold ||
           launch_on_scene(wave->scene, wave->hold, wave->segment_count, arguments, COUNT_OF(arguments), wave->error);
}

// A path can come back to a hit that it found long before: from a shader, or after a shadow ray.
static bool shade_hits(Wavefront *wave)
{
    size_t segments = wave->segment_count;
    bool done = launch_tracer(wave, wave->dispatch, segments, wave->stacks, wave->constants);
    for (uint32_t shader = 0; done && shader < wave->scene->shaders.count; ++shader)
        done = !wave->scene->shaders.items[shader].runs_at_hits || launch_shader(wave, shader, segments, wave->stacks);
    return done && launch_tracer(wave, wave->serve, segments, wave->stacks, wave->constants) && hold_paths(wave) &&
           launch_tracer(wave, wave->shade, segments, wave->stacks, wave->constants);
}

// One bounce of every path. Paths that have ended make room for the run's samples below `limit`.
static bool step(Wavefront *wave, uint32_t limit)
{
    // Each stage takes as many of these as it needs.
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->paths),        BUFFER_ARGUMENT(wave->segments),
                                  BUFFER_ARGUMENT(wave->frame_buffer), BUFFER_ARGUMENT(wave->slots),
                                  BUFFER_ARGUMENT(wave->pixel_list),   VALUE_ARGUMENT(limit)};

    return launch_on_scene(wave->scene, wave->generate, wave->segment_count, arguments, 6, wave->error) &&
           launch_on_scene(wave->scene, wave->trace, wave->segment_count, arguments, 2, wave->error) &&
           shade_hits(wave) &&
           launch_on_scene(wave->scene, wave->trace_shadows, wave->segment_count, arguments, 4, wave->error);
}

static bool launch_plain(Wavefront *wave, cl_kernel kernel, size_t groups, const Argument *arguments, size_t count)
{
    return launch(wave->scene->device, kernel, groups, wave->scene->profile.group_size, arguments, count, wave->error);
}

static bool serve_waiting_paths(Wavefront *wave)
{
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->paths), BUFFER_ARGUMENT(wave->segments),
                                  BUFFER_ARGUMENT(wave->scene->cache.wishes)};
    return !wave->hold || (launch_plain(wave, wave->list_wishes, wave->segment_count, arguments, COUNT_OF(arguments)) &&
                           grant_wishes(wave->scene, wave->error) && hold_paths(wave));
}

// Lowers `oldest` to the first of the run's samples that is not finished.
static bool find_oldest(Wavefront *wave, uint32_t *oldest)
{
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->paths), BUFFER_ARGUMENT(wave->segments),
                                  BUFFER_ARGUMENT(wave->report_buffer)};
    if (!launch_plain(wave, wave->report, wave->segment_count, arguments, COUNT_OF(arguments)) ||
        !read_buffer(wave->scene->device, wave->report_buffer, wave->reports, wave->report_buffer.size, wave->error))
        return false;
    for (size_t i = 0; i < wave->segment_count; ++i) {
        *oldest = (uint32_t)smaller(*oldest, wave->reports[i].oldest);
        wave->counts->rays += wave->reports[i].rays;
        wave->counts->shadow_rays += wave->reports[i].shadow_rays;
        wave->counts->shader_runs += wave->reports[i].shader_runs;
        if (!check_fault(wave->scene, wave->reports[i].fault, wave->error))
            return false;
    }
    return true;
}

static bool retire(Wavefront *wave, uint32_t first, uint32_t count)
{
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->frame_buffer),
                                  BUFFER_ARGUMENT(wave->slots),
                                  BUFFER_ARGUMENT(wave->film),
                                  BUFFER_ARGUMENT(wave->pixel_list),
                                  BUFFER_ARGUMENT(wave->spreads),
                                  VALUE_ARGUMENT(first),
                                  VALUE_ARGUMENT(count)};
    size_t groups = (smaller(count, wave->frame.run.pixel_count) + RETIRED_PIXELS - 1) / RETIRED_PIXELS;
    wave->counts->paths += (uint64_t)count * wave->frame.run.group_size;
    return count == 0 || launch_plain(wave, wave->accumulate, groups, arguments, COUNT_OF(arguments));
}

static bool begin_run(Wavefront *wave)
{
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->paths), BUFFER_ARGUMENT(wave->segments)};
    return write_buffer(wave->scene->device, wave->frame_buffer, &wave->frame, sizeof wave->frame, wave->error) &&
           launch_plain(wave, wave->begin_run, wave->segment_count, arguments, COUNT_OF(arguments));
}

static bool run_constant_shaders(Wavefront *wave)
{
    DeviceScene *scene = wave->scene;
    if (scene->shading.constant_count == 0)
        return true;
    bool done = create_buffer(scene->device, level_bytes(scene), NULL, "the shaders' variables", &wave->constants,
                              wave->error) &&
                begin_run(wave) &&
                launch_tracer(wave, find_kernel(scene->programs + PROGRAM_DISPATCHING, "dispatch_constants"), 1,
                              wave->constants, (Buffer){0});
    for (uint32_t shader = 0; done && shader < scene->shaders.count; ++shader)
        done = displaces(scene->shaders.items + shader) || launch_shader(wave, shader, 1, wave->constants);
    return done && find_oldest(wave, &(uint32_t){0});
}

// Toward whichever end is nearer.
static bool show_progress(const Wavefront *wave)
{
    double limit = wave->sampling.time_limit, of_time = limit > 0 ? (clock_seconds() - wave->start) / limit : 0;
    double of_paths = (double)wave->counts->paths / (double)wave->total_paths;
    return report_progress(wave->progress, STAGE_RENDERING, least(most(of_time, of_paths), 1), wave->error);
}

// Samples retire in order, and each one that does frees its slot in the ring for a later one.
static bool trace_run(Wavefront *wave, Run run, uint32_t groups)
{
    wave->frame.run = run;
    if (!begin_run(wave))
        return false;
    for (uint32_t retired = 0; retired < groups;) {
        uint32_t limit = (uint32_t)smaller((size_t)groups * run.group_size,
                                           (size_t)retired * run.group_size + wave->ring_size),
                 oldest = limit;
        for (uint32_t i = 0; i < wave->scene->profile.round_steps; ++i)
            if (!step(wave, limit))
                return false;
        if (!serve_waiting_paths(wave) || !find_oldest(wave, &oldest) ||
            !retire(wave, retired, oldest / run.group_size - retired) || !show_progress(wave))
            return false;
        retired = oldest / run.group_size;
    }
    return true;
}

// `sweeps` times `group_size` samples of each pixel, from `first_sample` on.
static bool trace_sweeps(Wavefront *wave, uint32_t first_sample, uint32_t group_size, uint32_t sweeps)
{
    uint64_t pixels = wave->frame.run.pixel_count, groups = pixels * sweeps;
    for (uint64_t first = 0; first < groups; first += MAX_RUN_GROUPS) {
        Run run = wave->frame.run;
        run.first_pixel = (u32)(first % pixels);
        run.first_sample = first_sample + (u32)(first / pixels) * group_size;
        run.group_size = group_size;
        run.ring_mask = (u32)wave->ring_size - 1;
        if (!trace_run(wave, run, (uint32_t)smaller(groups - first, MAX_RUN_GROUPS)))
            return false;
    }
    return true;
}

// Takes each pixel on to `end` samples. No group reaches across a multiple of GROUP_SAMPLES.
static bool trace_batch(Wavefront *wave, uint32_t end)
{
    uint32_t first = wave->counts->samples, aligned = (uint32_t)smaller(round_up(first, GROUP_SAMPLES), end);
    uint32_t rest = (end - aligned) % GROUP_SAMPLES;
    wave->counts->samples = end;
    return trace_sweeps(wave, first, aligned - first, aligned > first) &&
           trace_sweeps(wave, aligned, GROUP_SAMPLES, (end - aligned) / GROUP_SAMPLES) &&
           trace_sweeps(wave, end - rest, rest, rest > 0);
}

static bool drop_finished_tiles(Wavefront *wave)
{
    Device *device = wave->scene->device;
    Adaptive *adaptive = &wave->adaptive;
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->frame_buffer), BUFFER_ARGUMENT(wave->film),
                                  BUFFER_ARGUMENT(wave->spreads), BUFFER_ARGUMENT(wave->tile_noise),
                                  VALUE_ARGUMENT(wave->counts->samples)};
    size_t groups = ((size_t)adaptive->columns * adaptive->rows + MEASURED_TILES - 1) / MEASURED_TILES;
    if (!launch_plain(wave, find_kernel(wave->scene->programs + PROGRAM_SAMPLING, "measure_noise"), groups, arguments,
                      COUNT_OF(arguments)) ||
        !read_buffer(device, wave->tile_noise, adaptive->noise, wave->tile_noise.size, wave->error))
        return false;
    review_tiles(adaptive);
    wave->frame.run.pixel_count = (u32)adaptive->pixel_count;
    wave->total_paths =
        wave->counts->paths + (uint64_t)adaptive->pixel_count * (wave->sampling.samples - wave->counts->samples);
    return adaptive->pixel_count == 0 ||
           write_buffer(device, wave->pixel_list, adaptive->pixels, adaptive->pixel_count * sizeof(u32), wave->error);
}

// A plain render is one batch. Reviews of the tiles and looks at the clock fall between batches.
static bool trace_batches(Wavefront *wave)
{
    PathCounts *counts = wave->counts;
    Run *run = &wave->frame.run;
    uint32_t final = wave->sampling.samples;
    double limit = wave->sampling.time_limit, sample_seconds = 0;
    while (counts->samples < final && run->pixel_count > 0) {
        uint32_t first = counts->samples;
        double now = clock_seconds();
        Batch batch = limit > 0
                          ? plan_batch(first, wave->start + limit - now, sample_seconds, wave->frame.film.filter.period)
                          : (Batch){final, true};
        final = batch.is_last ? (uint32_t)smaller(batch.end, final) : final;
        uint32_t review = run->is_adaptive ? wave->adaptive.next_review : UINT32_MAX;
        uint32_t end = (uint32_t)smaller(smaller(batch.end, final), review);
        run->last_sample = final - 1;
        if (!trace_batch(wave, end) || (end == review && end < wave->sampling.samples && !drop_finished_tiles(wave)))
            return false;
        sample_seconds = (clock_seconds() - now) / most(end - first, 1);
    }
    counts->is_out_of_time = counts->samples < wave->sampling.samples && run->pixel_count > 0;
    return report_progress(wave->progress, STAGE_RENDERING, 1, wave->error);
}

// Adaptive sampling may have widened the film beyond the `crop`.
static bool read_film(Wavefront *wave, const FilmLayout *crop, float *sums)
{
    const FilmLayout *film = &wave->frame.film;
    if (film->width == crop->width && film->height == crop->height)
        return read_buffer(wave->scene->device, wave->film, sums, wave->film.size, wave->error);
    float *wide = allocate(wave->film.size, 1, wave->error);
    bool done = wide && read_buffer(wave->scene->device, wave->film, wide, wave->film.size, wave->error);
    size_t row_floats = (size_t)crop->width * film->pixel_floats;
    for (size_t y = 0; done && y < crop->height; ++y) {
        size_t first = (y + crop->crop_y - film->crop_y) * film->width + (crop->crop_x - film->crop_x);
        memcpy(sums + y * row_floats, wide + first * film->pixel_floats, row_floats * sizeof *sums);
    }
    free(wide);
    return done;
}

bool trace_paths(DeviceScene *scene, Frame frame, Sampling sampling, Progress progress, float *sums, PathCounts *counts,
                 Error *error)
{
    Wavefront wave = {.scene = scene,
                      .frame = frame,
                      .sampling = sampling,
                      .start = clock_seconds(),
                      .counts = counts,
                      .progress = progress,
                      .error = error};
    *counts = (PathCounts){0};
    bool is_adaptive = sampling.noise > 0;
    bool done = !is_adaptive || start_adaptive(&wave.adaptive, sampling.noise, sampling.full_width,
                                               sampling.full_height, &wave.frame.film, error);
    wave.frame.run = (Run){.pixel_count = (u32)film_pixels(&wave), .is_adaptive = is_adaptive};
    wave.total_paths = (uint64_t)film_pixels(&wave) * sampling.samples;
    done = done && create_wave(&wave) && run_constant_shaders(&wave) &&
           report_progress(progress, STAGE_RENDERING, 0, error) && trace_batches(&wave) &&
           read_film(&wave, &frame.film, sums);
    free_wave(&wave);
    return done;
}
