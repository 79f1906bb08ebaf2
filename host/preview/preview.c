// The public functions of the preview and of the display.
#include "base/system.h"
#include "preview/viewer.h"
#include "preview/worker.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const char *path;
    const TesseraOptions *options;
    Mailbox mailbox;
    Viewer viewer;
} Preview;

static int work(void *user)
{
    Preview *preview = user;
    run_worker(preview->path, preview->options, &preview->mailbox);
    return 0;
}

static void run_preview(Preview *preview, Error *error)
{
    thrd_t worker;
    if (thrd_create(&worker, work, preview) != thrd_success) {
        set_error(error, STATUS_NO_MEMORY, "the preview's thread cannot be started");
        return;
    }
    run_viewer(&preview->viewer, NULL, NULL, error);
    thrd_join(worker, NULL);
    if (preview->mailbox.failure.status != STATUS_OK)
        forward_error(error, &preview->mailbox.failure, (Place){0});
}

TesseraStatus tessera_view(const char *path, const TesseraOptions *options, TesseraViewHandlers handlers,
                           TesseraViewFigures *figures, TesseraError *error)
{
    Error outcome = {0};
    double start = clock_seconds();
    if (strcmp(path, "-") == 0)
        set_error(&outcome, STATUS_BAD_OPTION, "a preview reads its scene again at each edit, so it needs a file");
    else if (check_options(options, &outcome))
        measure_file(path, &(uint64_t){0}, &outcome);
    Preview *preview = outcome.status == STATUS_OK ? ALLOCATE(Preview, 1, &outcome) : NULL;
    if (preview && open_mailbox(&preview->mailbox, &outcome)) {
        preview->path = path;
        preview->options = options;
        preview->viewer = (Viewer){.mailbox = &preview->mailbox,
                                   .name = file_name(path),
                                   .options = options,
                                   .handlers = handlers,
                                   .wishes = {.engine = options->engine,
                                              .sample_factor = 1,
                                              .clamps = {options->clamp_direct, options->clamp_indirect},
                                              .denoises = options->denoise},
                                   .view = {(ViewKind)options->view, options->exposure},
                                   .fly_speed = 0.5,
                                   .start = start};
        run_preview(preview, &outcome);
        if (figures)
            *figures = preview->viewer.figures;
        close_mailbox(&preview->mailbox);
    }
    free(preview);
    return publish(&outcome, error);
}

struct TesseraDisplay {
    Mailbox mailbox;
    Viewer viewer;
    char title[256];
    thrd_t thread;
    bool has_tried, is_open;
    Error error;
};

static void tell_of_opening(void *user, bool is_open)
{
    TesseraDisplay *display = user;
    mtx_lock(&display->mailbox.lock);
    display->has_tried = true;
    display->is_open = is_open;
    send_orders(&display->mailbox);
}

static int run_display(void *user)
{
    TesseraDisplay *display = user;
    return run_viewer(&display->viewer, tell_of_opening, display, &display->error);
}

static bool start_display(TesseraDisplay *display, Error *error)
{
    if (thrd_create(&display->thread, run_display, display) != thrd_success)
        return FAIL(error, STATUS_NO_MEMORY, "the display's thread cannot be started");
    mtx_lock(&display->mailbox.lock);
    while (!display->has_tried)
        cnd_wait(&display->mailbox.has_orders, &display->mailbox.lock);
    mtx_unlock(&display->mailbox.lock);
    if (display->is_open)
        return true;
    thrd_join(display->thread, NULL);
    forward_error(error, &display->error, (Place){0});
    return false;
}

TesseraStatus tessera_open_display(const char *title, TesseraDisplay **display, TesseraError *error)
{
    Error outcome = {0};
    TesseraDisplay *own = ALLOCATE(TesseraDisplay, 1, &outcome);
    if (own && open_mailbox(&own->mailbox, &outcome)) {
        snprintf(own->title, sizeof own->title, "%s", title);
        own->viewer = (Viewer){.mailbox = &own->mailbox, .name = own->title, .start = clock_seconds()};
        if (!start_display(own, &outcome))
            close_mailbox(&own->mailbox);
    }
    *display = outcome.status == STATUS_OK ? own : NULL;
    if (!*display)
        free(own);
    return publish(&outcome, error);
}

// The picture's own channels say what can be shown.
static void describe_layers(const Picture *picture, SceneFacts *facts)
{
    facts->serial = facts->layer_count = 1;
    facts->width = picture->full_width;
    facts->height = picture->full_height;
    for (uint32_t k = 4; k < picture->channel_count && facts->layer_count < MAX_LAYERS; ++k) {
        const char *channel = picture->channels[k].name, *dot = strrchr(channel, '.');
        Layer *layer = facts->layers + facts->layer_count;
        snprintf(layer->name, sizeof layer->name, "%.*s", (int)(dot ? (size_t)(dot - channel) : strlen(channel)),
                 channel);
        facts->layer_count += strcmp(layer->name, layer[-1].name) != 0;
    }
}

bool tessera_show_picture(TesseraDisplay *display, const TesseraPicture *picture)
{
    Mailbox *mailbox = &display->mailbox;
    const Picture *source = &picture->picture;
    mtx_lock(&mailbox->lock);
    bool is_open = !mailbox->is_closing;
    if (!mailbox->facts.serial)
        describe_layers(source, &mailbox->facts);
    mtx_unlock(&mailbox->lock);
    // Without memory for it, a picture is skipped.
    Error ignored = {0};
    size_t count = (size_t)source->width * source->height * source->channel_count;
    TesseraPicture *copy = is_open ? ALLOCATE(TesseraPicture, 1, &ignored) : NULL;
    float *values = copy ? ALLOCATE(float, count, &ignored) : NULL;
    if (!values) {
        free(copy);
        return is_open;
    }
    copy->stats = picture->stats;
    copy->picture = *source;
    copy->picture.values = memcpy(values, source->values, count * sizeof *values);
    memset(&copy->picture.attributes, 0, sizeof copy->picture.attributes);
    post_proof(mailbox, (Proof){.picture = copy,
                                .width = source->full_width,
                                .height = source->full_height,
                                .is_finished = !picture->is_partial});
    return true;
}

void tessera_close_display(TesseraDisplay *display, bool waits)
{
    if (!display)
        return;
    mtx_lock(&display->mailbox.lock);
    display->mailbox.is_closing |= !waits;
    send_news(&display->mailbox);
    thrd_join(display->thread, NULL);
    close_mailbox(&display->mailbox);
    free(display);
}
