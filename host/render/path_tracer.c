#include "render/path_tracer.h"

#include "render/adaptive.h"
#include "render/time_limit.h"
#include "render/watcher.h"

#include <string.h>

typedef struct {
    Wave wave;
    Buffer film;
    Sampling sampling;
    Adaptive adaptive;
    Buffer pixel_list, spreads, tile_noise; // only for adaptive sampling
    double start;                           // by the clock
    uint64_t total_paths;                   // if no more tiles finish early
    Progress progress;
} PathTracer;

static size_t film_pixels(const FilmLayout *film) { return (size_t)film->width * film->height; }

static cl_kernel sampling_kernel(const Wave *wave, const char *name)
{
    return find_kernel(wave->scene->programs + PROGRAM_SAMPLING, name);
}

static bool create_film(PathTracer *tracer, Device *device, const Frame *frame, Error *error)
{
    const Adaptive *adaptive = &tracer->adaptive;
    const char *purpose = "adaptive sampling";
    size_t pixels = film_pixels(&frame->film);
    if (!create_buffer(device, pixels * frame->film.pixel_floats * sizeof(float), NULL, "the film", &tracer->film,
                       error) ||
        !clear_buffer(device, tracer->film, error))
        return false;
    return !frame->run.is_adaptive ||
           (create_buffer(device, pixels * sizeof(u32), adaptive->pixels, purpose, &tracer->pixel_list, error) &&
            create_buffer(device, pixels * sizeof(PixelSpread), NULL, purpose, &tracer->spreads, error) &&
            create_buffer(device, (size_t)adaptive->columns * adaptive->rows * sizeof(TileNoise), NULL, purpose,
                          &tracer->tile_noise, error) &&
            clear_buffer(device, tracer->spreads, error));
}

static bool generate(void *user, uint32_t limit)
{
    PathTracer *tracer = user;
    Wave *wave = &tracer->wave;
    const Argument arguments[] = {WAVE_ARGUMENTS(wave), BUFFER_ARGUMENT(tracer->pixel_list), VALUE_ARGUMENT(limit)};
    return launch_on_scene(wave->scene, sampling_kernel(wave, "generate"), wave->segment_count, arguments,
                           COUNT_OF(arguments), wave->error);
}

// Toward whichever end is nearer.
static bool show_progress(const PathTracer *tracer)
{
    double limit = tracer->sampling.time_limit, of_time = limit > 0 ? (clock_seconds() - tracer->start) / limit : 0;
    double of_paths = (double)tracer->wave.counts->paths / (double)tracer->total_paths;
    return report_progress(tracer->progress, STAGE_RENDERING, least(most(of_time, of_paths), 1), tracer->wave.error);
}

static bool retire(void *user, uint32_t first, uint32_t count)
{
    PathTracer *tracer = user;
    Wave *wave = &tracer->wave;
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->frame_buffer),
                                  BUFFER_ARGUMENT(wave->slots),
                                  BUFFER_ARGUMENT(tracer->film),
                                  BUFFER_ARGUMENT(tracer->pixel_list),
                                  BUFFER_ARGUMENT(tracer->spreads),
                                  VALUE_ARGUMENT(first),
                                  VALUE_ARGUMENT(count)};
    wave->counts->paths += (uint64_t)count * wave->frame.run.group_size;
    return (count == 0 || launch_plain(wave, sampling_kernel(wave, "accumulate"), retiring_groups(wave, count),
                                       arguments, COUNT_OF(arguments))) &&
           (count == 0 ||
            offer_film(tracer->sampling.watcher, wave->scene->device, tracer->film, &wave->frame.film, wave->error)) &&
           show_progress(tracer);
}

static bool drop_finished_tiles(PathTracer *tracer)
{
    Wave *wave = &tracer->wave;
    Device *device = wave->scene->device;
    Adaptive *adaptive = &tracer->adaptive;
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->frame_buffer), BUFFER_ARGUMENT(tracer->film),
                                  BUFFER_ARGUMENT(tracer->spreads), BUFFER_ARGUMENT(tracer->tile_noise),
                                  VALUE_ARGUMENT(wave->counts->samples)};
    size_t groups = ((size_t)adaptive->columns * adaptive->rows + MEASURED_TILES - 1) / MEASURED_TILES;
    if (!launch_plain(wave, sampling_kernel(wave, "measure_noise"), groups, arguments, COUNT_OF(arguments)) ||
        !read_buffer(device, tracer->tile_noise, adaptive->noise, tracer->tile_noise.size, wave->error))
        return false;
    review_tiles(adaptive);
    wave->frame.run.pixel_count = (u32)adaptive->pixel_count;
    tracer->total_paths =
        wave->counts->paths + (uint64_t)adaptive->pixel_count * (tracer->sampling.samples - wave->counts->samples);
    return adaptive->pixel_count == 0 ||
           write_buffer(device, tracer->pixel_list, adaptive->pixels, adaptive->pixel_count * sizeof(u32), wave->error);
}

// A plain render is one batch. Reviews of the tiles and looks at the clock fall between batches.
static bool trace_batches(PathTracer *tracer)
{
    Wave *wave = &tracer->wave;
    PathCounts *counts = wave->counts;
    Run *run = &wave->frame.run;
    uint32_t final = tracer->sampling.samples;
    double limit = tracer->sampling.time_limit, sample_seconds = 0;
    while (counts->samples < final && run->pixel_count > 0) {
        uint32_t first = counts->samples;
        double now = clock_seconds();
        Batch batch =
            limit > 0 ? plan_batch(first, tracer->start + limit - now, sample_seconds, wave->frame.film.filter.period)
                      : (Batch){final, true};
        final = batch.is_last ? (uint32_t)smaller(batch.end, final) : final;
        uint32_t review = run->is_adaptive ? tracer->adaptive.next_review : UINT32_MAX;
        uint32_t end = (uint32_t)smaller(smaller(batch.end, final), review);
        // Whoever watches sees all of the picture soon.
        if (tracer->sampling.watcher && first < MAX_GROUP_SAMPLES)
            end = (uint32_t)smaller(end, larger(2 * (size_t)first, 1));
        run->last_sample = final - 1;
        counts->samples = end;
        if (!trace_samples(wave, (RunEnds){generate, retire, NULL, tracer}, first, end) ||
            (end == review && end < tracer->sampling.samples && !drop_finished_tiles(tracer)))
            return false;
        sample_seconds = (clock_seconds() - now) / most(end - first, 1);
    }
    counts->is_out_of_time = counts->samples < tracer->sampling.samples && run->pixel_count > 0;
    return report_progress(tracer->progress, STAGE_RENDERING, 1, wave->error);
}

// Adaptive sampling may have widened the film beyond the `crop`.
static bool read_film(PathTracer *tracer, const FilmLayout *crop, float *sums)
{
    Wave *wave = &tracer->wave;
    const FilmLayout *film = &wave->frame.film;
    if (film->width == crop->width && film->height == crop->height)
        return read_buffer(wave->scene->device, tracer->film, sums, tracer->film.size, wave->error);
    float *wide = allocate(tracer->film.size, 1, wave->error);
    bool done = wide && read_buffer(wave->scene->device, tracer->film, wide, tracer->film.size, wave->error);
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
    PathTracer tracer = {.sampling = sampling, .start = clock_seconds(), .progress = progress};
    const FilmLayout crop = frame.film;
    *counts = (PathCounts){0};
    bool is_adaptive = sampling.noise > 0;
    bool done = !is_adaptive || start_adaptive(&tracer.adaptive, sampling.noise, sampling.full_width,
                                               sampling.full_height, &frame.film, error);
    frame.run = (Run){.pixel_count = (u32)film_pixels(&frame.film), .is_adaptive = is_adaptive};
    tracer.total_paths = (uint64_t)film_pixels(&frame.film) * sampling.samples;
    done = done && create_film(&tracer, scene->device, &frame, error) &&
           open_wave(scene, &frame, tracer.total_paths, counts, &tracer.wave, error) &&
           report_progress(progress, STAGE_RENDERING, 0, error) && trace_batches(&tracer) &&
           read_film(&tracer, &crop, sums);
    close_wave(&tracer.wave);
    Buffer buffers[] = {tracer.film, tracer.pixel_list, tracer.spreads, tracer.tile_noise};
    for (size_t i = 0; i < COUNT_OF(buffers); ++i)
        free_buffer(scene->device, buffers + i);
    free_adaptive(&tracer.adaptive);
    return done;
}
