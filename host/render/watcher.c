#include "render/watcher.h"

#include "render/film.h"

static const double LEAST_PAUSE = 1.0 / 30, LONGEST_PAUSE = 2, PAUSES_A_SHOWING = 40;

bool offer_film(Watcher *watcher, Device *device, Buffer film, const FilmLayout *layout, Error *error)
{
    double now = clock_seconds();
    if (!watcher || now < most(watcher->next, watcher->start + LEAST_PAUSE))
        return true;
    Picture picture = {0};
    RenderFigures figures = *watcher->figures;
    figures.render_seconds = now - watcher->start;
    float *sums = allocate(film.size, 1, error);
    if (!sums || !read_buffer(device, film, sums, film.size, error) ||
        !develop(watcher->scene, watcher->settings, layout, sums, &picture, &figures.clamping, error)) {
        free_picture(&picture);
        free(sums);
        return false;
    }
    bool done = watcher->show(watcher->user, &picture, &figures, error);
    double end = clock_seconds(), pause = clamp(figures.render_seconds / 3, LEAST_PAUSE, LONGEST_PAUSE);
    // At first a quick answer matters more than the time that it takes.
    watcher->next = end + most(pause, (end - now) * least(PAUSES_A_SHOWING, 8 * (1 + figures.render_seconds)));
    return done;
}
