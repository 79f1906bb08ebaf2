#include "render/watcher.h"

#include "render/film.h"

#include <string.h>

static const double LEAST_PAUSE = 1.0 / 30, LONGEST_PAUSE = 2, PAUSES_A_SHOWING = 40;

// From the device if there is one.
static bool offer(Watcher *watcher, Device *device, Buffer film, const float *own, const FilmLayout *layout,
                  Error *error)
{
    double now = clock_seconds();
    if (!watcher || now < most(watcher->next, watcher->start + LEAST_PAUSE))
        return true;
    Picture picture = {0};
    RenderFigures figures = *watcher->figures;
    figures.render_seconds = now - watcher->start;
    size_t size = (size_t)layout->width * layout->height * layout->pixel_floats * sizeof(float);
    float *sums = allocate(size, 1, error);
    if (sums && own)
        memcpy(sums, own, size);
    if (!sums || (device && !read_buffer(device, film, sums, size, error)) ||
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

bool offer_film(Watcher *watcher, Device *device, Buffer film, const FilmLayout *layout, Error *error)
{
    return offer(watcher, device, film, NULL, layout, error);
}

bool offer_sums(Watcher *watcher, const float *sums, const FilmLayout *layout, Error *error)
{
    return offer(watcher, NULL, (Buffer){0}, sums, layout, error);
}
