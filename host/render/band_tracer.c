#include "render/band_tracer.h"

#include "render/watcher.h"

#include <string.h>

enum { SUMS, SPREADS, NOISE, ARRAYS };

// A task's part of one of the film's arrays.
typedef struct {
    Buffer buffer;
    char *bytes; // on the host
    size_t size;
} Slice;

// Returns their count.
static size_t slice_film(const BandTracer *tracer, const HostFilm *host, Task task, Slice slices[ARRAYS])
{
    const FilmLayout *film = &host->frame.film;
    size_t first = (size_t)task.first_band * BAND_ROWS * film->width, columns = host->adaptive.columns,
           pixels = (size_t)task_rows(host->bands, task) * film->width;
    slices[SUMS] = (Slice){tracer->film, (char *)(host->sums + first * film->pixel_floats),
                           pixels * film->pixel_floats * sizeof(float)};
    if (!host->frame.run.is_adaptive)
        return 1;
    slices[SPREADS] = (Slice){tracer->spreads, (char *)(host->spreads + first), pixels * sizeof(PixelSpread)};
    slices[NOISE] = (Slice){tracer->tile_noise, (char *)(host->adaptive.noise + task.first_band * columns),
                            (task.end_band - task.first_band) * columns * sizeof(TileNoise)};
    return task.end_sample == host->adaptive.next_review ? ARRAYS : NOISE;
}

bool open_band_tracer(BandTracer *tracer, DeviceScene *scene, const HostFilm *host, uint64_t total_paths, Error *error)
{
    const FilmLayout *film = &host->frame.film;
    Device *device = scene->device;
    tracer->wave.scene = scene;
    const char *purpose = "adaptive sampling";
    size_t pixels = (size_t)film->width * film->height, tiles = (size_t)host->adaptive.columns * host->adaptive.rows;
    return create_buffer(device, pixels * film->pixel_floats * sizeof(float), NULL, "the film", &tracer->film, error) &&
           clear_buffer(device, tracer->film, error) &&
           (!host->frame.run.is_adaptive ||
            (create_buffer(device, pixels * sizeof(u32), NULL, purpose, &tracer->pixel_list, error) &&
             create_buffer(device, pixels * sizeof(PixelSpread), NULL, purpose, &tracer->spreads, error) &&
             create_buffer(device, tiles * sizeof(TileNoise), NULL, purpose, &tracer->tile_noise, error) &&
             clear_buffer(device, tracer->spreads, error))) &&
           open_wave(scene, &host->frame, total_paths, &tracer->counts, &tracer->wave, error);
}

void close_band_tracer(BandTracer *tracer)
{
    Buffer buffers[] = {tracer->film, tracer->pixel_list, tracer->spreads, tracer->tile_noise};
    for (size_t i = 0; tracer->wave.scene && i < COUNT_OF(buffers); ++i)
        free_buffer(tracer->wave.scene->device, buffers + i);
    close_wave(&tracer->wave);
    free(tracer->fetched.items);
}

static cl_kernel sampling_kernel(const Wave *wave, const char *name)
{
    return find_kernel(wave->scene->programs + PROGRAM_SAMPLING, name);
}

static bool generate(void *user, uint32_t limit)
{
    BandTracer *tracer = user;
    Wave *wave = &tracer->wave;
    const Argument arguments[] = {WAVE_ARGUMENTS(wave), BUFFER_ARGUMENT(tracer->pixel_list), VALUE_ARGUMENT(limit)};
    return launch_on_scene(wave->scene, sampling_kernel(wave, "generate"), wave->segment_count, arguments,
                           COUNT_OF(arguments), wave->error);
}

static bool retire(void *user, uint32_t first, uint32_t count)
{
    BandTracer *tracer = user;
    Wave *wave = &tracer->wave;
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->frame_buffer),
                                  BUFFER_ARGUMENT(wave->slots),
                                  BUFFER_ARGUMENT(tracer->film),
                                  BUFFER_ARGUMENT(tracer->pixel_list),
                                  BUFFER_ARGUMENT(tracer->spreads),
                                  VALUE_ARGUMENT(first),
                                  VALUE_ARGUMENT(count)};
    tracer->counts.paths += (uint64_t)count * wave->frame.run.group_size;
    double done = ((double)tracer->counts.paths - tracer->task_start) / tracer->task_paths;
    return (count == 0 ||
            (launch_plain(wave, sampling_kernel(wave, "accumulate"), retiring_groups(wave, count), arguments,
                          COUNT_OF(arguments)) &&
             offer_film(tracer->watcher, wave->scene->device, tracer->film, &wave->frame.film, wave->error))) &&
           report_progress(tracer->progress, STAGE_RENDERING, least(done, 1), wave->error);
}

static bool measure_noise(BandTracer *tracer, const HostFilm *host, Task task)
{
    Wave *wave = &tracer->wave;
    const Argument arguments[] = {BUFFER_ARGUMENT(wave->frame_buffer), BUFFER_ARGUMENT(tracer->film),
                                  BUFFER_ARGUMENT(tracer->spreads), BUFFER_ARGUMENT(tracer->tile_noise),
                                  VALUE_ARGUMENT(task.end_sample)};
    size_t tiles = (size_t)host->adaptive.columns * (task.end_band - task.first_band);
    return launch_plain(wave, sampling_kernel(wave, "measure_noise"), (tiles + MEASURED_TILES - 1) / MEASURED_TILES,
                        arguments, COUNT_OF(arguments));
}

// Rows count from the task's first.
static bool send_pixel_list(BandTracer *tracer, const HostFilm *host, Task task)
{
    Wave *wave = &tracer->wave;
    const uint32_t *pixels = host->adaptive.pixels + task_pixels(host->bands, (Task){0, task.first_band, 0, 0});
    size_t count = wave->frame.run.pixel_count;
    uint32_t *list = ALLOCATE(uint32_t, count, wave->error);
    for (size_t i = 0; list && i < count; ++i)
        list[i] = pixels[i] - (task.first_band * BAND_ROWS << 16);
    bool done = list && write_buffer(wave->scene->device, tracer->pixel_list, list, count * sizeof *list, wave->error);
    free(list);
    return done;
}

bool trace_task(BandTracer *tracer, const HostFilm *host, Task task, Progress progress)
{
    Frame *frame = &tracer->wave.frame;
    frame->film.crop_y = host->frame.film.crop_y + task.first_band * BAND_ROWS;
    frame->film.height = task_rows(host->bands, task);
    frame->run = host->frame.run;
    frame->run.pixel_count = (u32)task_pixels(host->bands, task);
    tracer->progress = progress;
    tracer->task_start = (double)tracer->counts.paths;
    tracer->task_paths = task_work(host->bands, task);
    bool is_adaptive = frame->run.is_adaptive;
    return (!is_adaptive || send_pixel_list(tracer, host, task)) &&
           trace_samples(&tracer->wave, (RunEnds){generate, retire, NULL, tracer}, task.first_sample,
                         task.end_sample) &&
           (!is_adaptive || task.end_sample != host->adaptive.next_review || measure_noise(tracer, host, task));
}

bool send_task(BandTracer *tracer, const HostFilm *host, Task task)
{
    Slice slices[ARRAYS];
    for (size_t k = 0, count = smaller(slice_film(tracer, host, task, slices), NOISE); k < count; ++k)
        if (!write_buffer(tracer->wave.scene->device, slices[k].buffer, slices[k].bytes, slices[k].size,
                          tracer->wave.error))
            return false;
    return true;
}

bool fetch_task(BandTracer *tracer, const HostFilm *host, Task task)
{
    Slice slices[ARRAYS];
    Error *error = tracer->wave.error;
    for (size_t k = 0, start = 0, count = slice_film(tracer, host, task, slices); k < count; start += slices[k++].size)
        if (!RESERVE(tracer->fetched, start + slices[k].size, error) ||
            !read_buffer(tracer->wave.scene->device, slices[k].buffer, tracer->fetched.items + start, slices[k].size,
                         error))
            return false;
    return true;
}

void commit_task(const BandTracer *tracer, const HostFilm *host, Task task)
{
    Slice slices[ARRAYS];
    for (size_t k = 0, start = 0, count = slice_film(tracer, host, task, slices); k < count; start += slices[k++].size)
        memcpy(slices[k].bytes, tracer->fetched.items + start, slices[k].size);
}
