// The bands are rows of the sampled area, and each is one sample to the sharing. Their filters overlap, so a task's
// sums start from 0 and are added to the host's.
#include "render/raster_film.h"

#include "render/passes.h"
#include "render/rasterizer.h"
#include "render/sharing.h"
#include "render/watcher.h"

typedef struct {
    Rasterizer rasterizer;
    ARRAY(char) fetched;
} RasterMember;

typedef struct {
    const Frame *frame;
    const Settings *settings;
    Gatherer plan;
    float *sums;
    Sharing sharing;
    RasterMember *members;
    double shown;
} RasterFilm;

typedef struct {
    Bucket area;
    size_t offset, size; // in bytes, of the rows that it reaches
} Reach;

static Reach reach_of(const RasterFilm *film, Task task)
{
    Bucket area = sampled_area(&film->plan);
    area.y += (int)task.first_band * BAND_ROWS;
    area.height = task_rows(&film->sharing.bands, task);
    Bucket reached = reached_area(&film->plan, area);
    size_t row = (size_t)film->plan.crop.width * film->frame->film.pixel_floats * sizeof(float);
    return (Reach){area, (size_t)(reached.y - film->plan.crop.y) * row, reached.height * row};
}

static RasterMember *own_of(const RasterFilm *film, const Member *member)
{
    return film->members + (member - film->sharing.crew->members);
}

static bool perform(void *engine, Member *member, Task task, Progress progress)
{
    const RasterFilm *film = engine;
    RasterMember *own = own_of(film, member);
    Rasterizer *r = &own->rasterizer;
    Device *device = member->scene->device;
    Error *error = &member->error;
    Reach reach = reach_of(film, task);
    return (r->gatherer.scene || open_rasterizer(r, member->scene, film->frame, film->settings, error)) &&
           clear_buffer_at(device, r->gatherer.film, reach.offset, reach.size, error) &&
           render_buckets(r, reach.area, NULL, progress) && RESERVE(own->fetched, reach.size, error) &&
           read_buffer_at(device, r->gatherer.film, reach.offset, own->fetched.items, reach.size, error);
}

static void commit(void *engine, const Member *member, Task task)
{
    const RasterFilm *film = engine;
    const FilmLayout *layout = &film->frame->film;
    Reach reach = reach_of(film, task);
    add_sums(layout, (const float *)own_of(film, member)->fetched.items, film->sums + reach.offset / sizeof(float),
             reach.size / sizeof(float) / layout->pixel_floats);
}

static bool show(void *engine, double in_hand, Error *error)
{
    RasterFilm *film = engine;
    const FilmBands *bands = &film->sharing.bands;
    film->shown = clamp((bands->spent + in_hand) / (bands->spent + work_left(bands, 1)), film->shown, 1);
    return offer_sums(film->settings->watcher, film->sums, &film->frame->film, error) &&
           report_progress(film->sharing.progress, STAGE_RENDERING, film->shown, error);
}

static bool rasterize_together(RasterFilm *film, Error *error)
{
    Sharing *sharing = &film->sharing;
    const FilmLayout *layout = &film->frame->film;
    Bucket area = sampled_area(&film->plan);
    add_block(&sharing->blocks, film->sums,
              (size_t)layout->width * layout->height * layout->pixel_floats * sizeof(float));
    bool done = start_film_bands(&sharing->bands, area.width, area.height, 0, error) &&
                resume_sharing(sharing, 1, error) && show(film, 0, error) && share_bands(sharing, 1, error);
    close_checkpoint_of(sharing);
    free_film_bands(&sharing->bands);
    return done;
}

static bool rasterize_alone(RasterFilm *film, SampleWriter *writer, Error *error)
{
    Member *member = first_present(film->sharing.crew);
    Rasterizer *r = &own_of(film, member)->rasterizer;
    const Settings *settings = film->settings;
    r->writer = writer;
    bool done = (open_rasterizer(r, member->scene, film->frame, settings, &member->error) &&
                 render_buckets(r, sampled_area(&film->plan), settings->watcher, film->sharing.progress)) ||
                pass_failure(member, error);
    bool has_sums = done || (settings->keeps_unfinished && error->status == STATUS_INTERRUPTED);
    return has_sums && read_buffer(member->scene->device, r->gatherer.film, film->sums, r->gatherer.film.size, error) &&
           done;
}

bool rasterize(Crew *crew, const Frame *frame, const Settings *settings, SampleWriter *writer, Progress progress,
               float *sums, PathCounts *counts, Error *error)
{
    RasterFilm film = {.frame = frame,
                       .settings = settings,
                       .plan = plan_gatherer(frame, &settings->filter),
                       .sharing = {perform, commit, show, &film, crew, progress, .checkpoint = settings->checkpoint},
                       .members = ALLOCATE(RasterMember, crew->count, error)};
    film.sums = sums;
    *counts = (PathCounts){.samples = frame->raster.side * frame->raster.side};
    bool done = film.members && (must_share(crew, settings->checkpoint) ? rasterize_together(&film, error)
                                                                        : rasterize_alone(&film, writer, error));
    for (size_t i = 0; film.members && i < crew->count; ++i) {
        add_counts(counts, &film.members[i].rasterizer.counts);
        crew->members[i].paths = film.members[i].rasterizer.counts.paths;
        close_rasterizer(&film.members[i].rasterizer);
        free(film.members[i].fetched.items);
    }
    free(film.members);
    return done && report_progress(progress, STAGE_RENDERING, 1, error);
}
