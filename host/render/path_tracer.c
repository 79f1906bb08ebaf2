#include "render/path_tracer.h"

#include "render/band_tracer.h"
#include "render/sharing.h"
#include "render/time_limit.h"
#include "render/watcher.h"

#include <string.h>

typedef struct {
    Sampling sampling;
    HostFilm host;
    Sharing sharing;
    bool is_shared;
    BandTracer *tracers; // of each member
    double start;        // by the clock
    double task_work;    // where it is not shared
    double shown;
} PathTracer;

static size_t film_floats(const FilmLayout *film) { return (size_t)film->width * film->height * film->pixel_floats; }

static BandTracer *tracer_of(const PathTracer *tracer, const Member *member)
{
    return tracer->tracers + (member - tracer->sharing.crew->members);
}

// Toward whichever end is nearer. It counts on no more tiles finishing early.
static double share_done(PathTracer *tracer, double in_hand)
{
    const FilmBands *bands = &tracer->sharing.bands;
    double limit = tracer->sampling.time_limit, of_time = limit > 0 ? (clock_seconds() - tracer->start) / limit : 0;
    double of_work = (bands->spent + in_hand) / most(bands->spent + work_left(bands, tracer->sampling.end_sample), 1);
    return tracer->shown = clamp(most(of_time, of_work), tracer->shown, 1);
}

static bool open_member(PathTracer *tracer, Member *member)
{
    BandTracer *own = tracer_of(tracer, member);
    const FilmLayout *film = &tracer->host.frame.film;
    uint64_t paths =
        (uint64_t)film->width * film->height * (tracer->sampling.end_sample - tracer->sampling.first_sample);
    return own->wave.scene || open_band_tracer(own, member->scene, &tracer->host, paths, &member->error);
}

static bool perform(void *engine, Member *member, Task task, Progress progress)
{
    PathTracer *tracer = engine;
    BandTracer *own = tracer_of(tracer, member);
    return open_member(tracer, member) && send_task(own, &tracer->host, task) &&
           trace_task(own, &tracer->host, task, progress) && fetch_task(own, &tracer->host, task);
}

static void commit(void *engine, const Member *member, Task task)
{
    const PathTracer *tracer = engine;
    commit_task(tracer_of(tracer, member), &tracer->host, task);
}

static bool show(void *engine, double in_hand, Error *error)
{
    PathTracer *tracer = engine;
    return offer_sums(tracer->sampling.watcher, tracer->host.sums, &tracer->host.frame.film, error) &&
           report_progress(tracer->sharing.progress, STAGE_RENDERING, share_done(tracer, in_hand), error);
}

static bool pass_task_progress(void *user, Stage stage, double done)
{
    PathTracer *tracer = user;
    Progress progress = tracer->sharing.progress;
    return !progress.handler || progress.handler(progress.user, stage, share_done(tracer, done * tracer->task_work));
}

// The film stays on the device.
static bool trace_alone(PathTracer *tracer, uint32_t end, Error *error)
{
    Member *member = first_present(tracer->sharing.crew);
    BandTracer *own = tracer_of(tracer, member);
    const Adaptive *adaptive = &tracer->host.adaptive;
    FilmBands *bands = &tracer->sharing.bands;
    Task task = {0, bands->count, *bands->taken, end};
    tracer->task_work = task_work(bands, task);
    own->watcher = tracer->sampling.watcher;
    bool done = open_member(tracer, member) &&
                trace_task(own, &tracer->host, task, (Progress){pass_task_progress, tracer, NULL}) &&
                (end != adaptive->next_review || read_buffer(member->scene->device, own->tile_noise, adaptive->noise,
                                                             own->tile_noise.size, &member->error));
    release_task(bands, task, done);
    return done || pass_failure(member, error);
}

static void count_unfinished_pixels(PathTracer *tracer)
{
    const Adaptive *adaptive = &tracer->host.adaptive;
    FilmBands *bands = &tracer->sharing.bands;
    memset(bands->sizes, 0, bands->count * sizeof *bands->sizes);
    for (size_t i = 0; i < adaptive->pixel_count; ++i)
        ++bands->sizes[(adaptive->pixels[i] >> 16) / BAND_ROWS];
}

// The bands of a resumed render first catch up, while a time limit lets them and the filter is balanced.
static uint32_t end_of_catching_up(const PathTracer *tracer, uint32_t first, uint32_t highest)
{
    double limit = tracer->sampling.time_limit;
    uint32_t period = tracer->host.frame.film.filter.period;
    if (limit == 0)
        return highest;
    bool is_over = first > 0 && clock_seconds() > tracer->start + limit && is_balanced(first, period) &&
                   is_balanced(highest, period);
    return is_over ? first : (uint32_t)smaller(highest, round_up(first + 1, MAX_GROUP_SAMPLES));
}

// Where the batch that starts at `first` ends. A time limit may lower `final`.
static uint32_t end_of_batch(const PathTracer *tracer, uint32_t first, double sample_seconds, uint32_t *final)
{
    const Sampling *sampling = &tracer->sampling;
    Batch batch = sampling->time_limit == 0 ? (Batch){*final, true}
                  : sample_seconds == 0     ? (Batch){first + 1, false}
                                            : plan_batch(first, tracer->start + sampling->time_limit - clock_seconds(),
                                                         sample_seconds, tracer->host.frame.film.filter.period);
    *final = batch.is_last ? (uint32_t)smaller(batch.end, *final) : *final;
    size_t end = smaller(smaller(batch.end, *final), sampling->noise > 0 ? tracer->host.adaptive.next_review : *final);
    // Whoever watches sees all of the picture soon.
    return (uint32_t)(sampling->watcher && first < MAX_GROUP_SAMPLES ? smaller(end, larger(2 * (size_t)first, 1))
                                                                     : end);
}

// The sample that balances a filter's last period would be wrong in a longer render, so no checkpoint holds it.
static uint32_t savable_samples(const PathTracer *tracer, uint32_t end)
{
    const Frame *frame = &tracer->host.frame;
    return end - (end == frame->run.last_sample + 1 && !is_balanced(end, frame->film.filter.period));
}

// A plain render is one batch. Reviews of the tiles and looks at the clock fall between batches.
static bool trace_batches(PathTracer *tracer, Error *error)
{
    Sharing *sharing = &tracer->sharing;
    Adaptive *adaptive = &tracer->host.adaptive;
    uint32_t final = tracer->sampling.end_sample;
    double sample_seconds = 0;
    for (uint32_t first = 0; (first = lowest_band(&sharing->bands)) < final && work_left(&sharing->bands, final) > 0;) {
        if (tracer->sampling.noise > 0 && first == adaptive->next_review) {
            review_tiles(adaptive);
            count_unfinished_pixels(tracer);
            continue;
        }
        double start = clock_seconds();
        uint32_t highest = highest_band(&sharing->bands);
        uint32_t end = highest > first ? end_of_catching_up(tracer, first, highest)
                                       : end_of_batch(tracer, first, sample_seconds, &final);
        tracer->host.frame.run.last_sample = (tracer->sampling.time_limit > 0 ? final : tracer->sampling.samples) - 1;
        if (end == first)
            break;
        if (savable_samples(tracer, end) == first)
            close_checkpoint_of(sharing);
        end = sharing->checkpoint ? savable_samples(tracer, end) : end;
        if (!(tracer->is_shared ? share_bands(sharing, end, error) : trace_alone(tracer, end, error)))
            return false;
        sample_seconds = highest > first ? 0 : most(clock_seconds() - start, 1e-9) / (end - first);
    }
    return true;
}

static bool start_sharing(PathTracer *tracer, Error *error)
{
    HostFilm *host = &tracer->host;
    Adaptive *adaptive = &host->adaptive;
    Sharing *sharing = &tracer->sharing;
    size_t pixels = (size_t)host->frame.film.width * host->frame.film.height;
    size_t tiles = (size_t)adaptive->columns * adaptive->rows;
    memset(host->sums, 0, film_floats(&host->frame.film) * sizeof(float));
    add_block(&sharing->blocks, host->sums, film_floats(&host->frame.film) * sizeof(float));
    if (tracer->sampling.noise == 0)
        return resume_sharing(sharing, savable_samples(tracer, tracer->sampling.end_sample), error);
    host->spreads = ALLOCATE(PixelSpread, pixels, error);
    add_block(&sharing->blocks, host->spreads, pixels * sizeof(PixelSpread));
    add_block(&sharing->blocks, adaptive->noise, tiles * sizeof(TileNoise));
    add_block(&sharing->blocks, adaptive->tiles, tiles * sizeof(Tile));
    add_block(&sharing->blocks, &adaptive->next_review, sizeof adaptive->next_review);
    if (!host->spreads || !resume_sharing(sharing, savable_samples(tracer, tracer->sampling.end_sample), error))
        return false;
    list_unfinished_pixels(adaptive);
    count_unfinished_pixels(tracer);
    return adaptive->next_review >= larger(highest_band(&sharing->bands), MAX_GROUP_SAMPLES) ||
           refuse_damaged_checkpoint(sharing->checkpoint, error);
}

// Adaptive sampling may have widened the film beyond the `crop`.
static bool take_sums(const PathTracer *tracer, const FilmLayout *crop, float *sums, Error *error)
{
    const FilmLayout *film = &tracer->host.frame.film;
    const Member *member = first_present(tracer->sharing.crew);
    Buffer buffer = tracer_of(tracer, member)->film;
    if (!tracer->is_shared && buffer.memory &&
        !read_buffer(member->scene->device, buffer, tracer->host.sums, buffer.size, error))
        return false;
    size_t row_floats = (size_t)crop->width * film->pixel_floats;
    for (size_t y = 0; tracer->host.sums != sums && y < crop->height; ++y) {
        size_t first = (y + crop->crop_y - film->crop_y) * film->width + (crop->crop_x - film->crop_x);
        memcpy(sums + y * row_floats, tracer->host.sums + first * film->pixel_floats, row_floats * sizeof *sums);
    }
    return true;
}

static bool start_tracer(PathTracer *tracer, float *sums, Error *error)
{
    const Sampling *sampling = &tracer->sampling;
    HostFilm *host = &tracer->host;
    FilmLayout *film = &host->frame.film;
    size_t crop_floats = film_floats(film);
    host->frame.run = (Run){.last_sample = sampling->samples - 1, .is_adaptive = sampling->noise > 0};
    host->bands = &tracer->sharing.bands;
    if (sampling->noise > 0 &&
        !start_adaptive(&host->adaptive, sampling->noise, sampling->full_width, sampling->full_height, film, error))
        return false;
    host->sums = film_floats(film) == crop_floats ? sums : ALLOCATE(float, film_floats(film), error);
    tracer->tracers = ALLOCATE(BandTracer, tracer->sharing.crew->count, error);
    return host->sums && tracer->tracers &&
           start_film_bands(&tracer->sharing.bands, film->width, film->height, sampling->first_sample, error) &&
           (!tracer->is_shared || start_sharing(tracer, error));
}

bool trace_paths(Crew *crew, Frame frame, Sampling sampling, Progress progress, float *sums, PathCounts *counts,
                 Error *error)
{
    sampling.end_sample = sampling.end_sample ? sampling.end_sample : sampling.samples;
    PathTracer tracer = {.sampling = sampling,
                         .host.frame = frame,
                         .sharing = {perform, commit, show, &tracer, crew, progress, .checkpoint = sampling.checkpoint},
                         .is_shared = must_share(crew, sampling.checkpoint),
                         .start = clock_seconds()};
    const FilmBands *bands = &tracer.sharing.bands;
    bool has_started = start_tracer(&tracer, sums, error);
    bool done = has_started && report_progress(progress, STAGE_RENDERING, share_done(&tracer, 0), error) &&
                trace_batches(&tracer, error);
    close_checkpoint_of(&tracer.sharing);
    if (done || (has_started && sampling.keeps_unfinished && error->status == STATUS_INTERRUPTED))
        done = take_sums(&tracer, &frame.film, sums, error) && done;
    *counts = (PathCounts){.samples = has_started ? highest_band(bands) - sampling.first_sample : 0,
                           .is_out_of_time = done && work_left(bands, sampling.end_sample) > 0};
    for (size_t i = 0; tracer.tracers && i < crew->count; ++i) {
        add_counts(counts, &tracer.tracers[i].counts);
        crew->members[i].paths = tracer.tracers[i].counts.paths;
        close_band_tracer(tracer.tracers + i);
    }
    if (tracer.host.sums != sums)
        free(tracer.host.sums);
    free(tracer.host.spreads);
    free(tracer.tracers);
    free_adaptive(&tracer.host.adaptive);
    free_film_bands(&tracer.sharing.bands);
    return done && report_progress(progress, STAGE_RENDERING, 1, error);
}
