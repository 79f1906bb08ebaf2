// Shows a render's picture as it forms.
#ifndef TESSERA_RENDER_WATCHER_H
#define TESSERA_RENDER_WATCHER_H

#include "render/render.h"

struct Watcher {
    // It takes over the picture and the figures' map. Pixels that have no sample yet are not numbers.
    bool (*show)(void *user, Picture *picture, const RenderFigures *figures, Error *error);
    void *user;
    // The render sets these.
    const Scene *scene;
    const Settings *settings;
    const RenderFigures *figures;
    double start, next; // by the clock
};

// Reads and shows the film if it is time to: ever more seldom, and never for more than a small share of the time.
bool offer_film(Watcher *watcher, Device *device, Buffer film, const FilmLayout *layout, Error *error);
// The same for a film on the host.
bool offer_sums(Watcher *watcher, const float *sums, const FilmLayout *layout, Error *error);

#endif
