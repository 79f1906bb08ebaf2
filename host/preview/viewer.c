#include "preview/viewer.h"

#include "base/module.h"
#include "base/system.h"
#include "render/passes.h"

#include <stdio.h>
#include <string.h>

static const char MODULE_NAME[] = "libtessera_window.so";
// In seconds.
static const double NOTE_SECONDS = 4, LONGEST_HIDDEN = 1, FLYING_WAIT = 1.0 / 120, IDLE_WAIT = 0.25;
enum { BLANK_WIDTH = 960, BLANK_HEIGHT = 540 };

Rectangle picture_place(const Viewer *viewer)
{
    double width = viewer->screen.width, height = viewer->screen.height;
    if (!viewer->screen.pixels)
        return (Rectangle){0};
    double scale = least(viewer->width / width, viewer->height / height),
           left = floor((viewer->width - width * scale) / 2), top = floor((viewer->height - height * scale) / 2);
    return (Rectangle){(float)left, (float)top, (float)(left + width * scale), (float)(top + height * scale)};
}

const char *shown_layer(const Viewer *viewer)
{
    return viewer->showing == SHOWS_GRIDS     ? GRIDS_LAYER
           : viewer->showing == SHOWS_SAMPLES ? "samples"
                                              : viewer->facts.layers[viewer->layer].name;
}

void show_note(Viewer *viewer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(viewer->note, sizeof viewer->note, format, arguments);
    va_end(arguments);
    viewer->note_until = clock_seconds() + NOTE_SECONDS;
    viewer->must_draw = true;
}

static void show_window(Viewer *viewer, uint32_t width, uint32_t height)
{
    viewer->is_shown = true;
    viewer->system->show(width, height);
}

static bool same_view(const SceneCamera *a, const SceneCamera *b)
{
    bool is_same = a->kind == b->kind && a->field_of_view == b->field_of_view && a->lens_radius == b->lens_radius &&
                   a->focal_distance == b->focal_distance && a->aspect == b->aspect &&
                   a->shutter_open == b->shutter_open && a->shutter_close == b->shutter_close;
    for (int k = 0; k < 12; ++k)
        is_same &= a->to_world.m[k / 4][k % 4] == b->to_world.m[k / 4][k % 4] && a->window[k % 4] == b->window[k % 4];
    return is_same;
}

// The camera stays where it was steered to, unless the scene's own has been edited.
static void take_facts(Viewer *viewer, const SceneFacts *facts)
{
    bool is_first = viewer->facts.serial == 0, is_edited = !same_view(&facts->camera, &viewer->facts.camera);
    Layer layer = viewer->facts.layers[viewer->layer];
    viewer->facts = *facts;
    viewer->layer = 0;
    for (size_t k = 0; k < facts->layer_count; ++k)
        viewer->layer = strcmp(facts->layers[k].name, layer.name) == 0 ? k : viewer->layer;
    if (is_first)
        show_window(viewer, facts->width, facts->height);
    if (!viewer->options)
        return;
    wish_for_layer(viewer);
    if (is_first || is_edited)
        reset_camera(viewer);
}

static void read_news(Viewer *viewer, Error *error)
{
    Mailbox *mailbox = viewer->mailbox;
    mtx_lock(&mailbox->lock);
    viewer->is_closed |= mailbox->is_closing || mailbox->failure.status != STATUS_OK;
    if (!mailbox->has_news) {
        mtx_unlock(&mailbox->lock);
        return;
    }
    SceneFacts *facts = mailbox->facts.serial != viewer->facts.serial ? ALLOCATE(SceneFacts, 1, error) : NULL;
    if (facts)
        *facts = mailbox->facts;
    Proof proof = mailbox->proof;
    Pick pick = mailbox->pick;
    mailbox->proof = (Proof){0};
    mailbox->pick.state = pick.state == PICK_WANTED ? PICK_WANTED : PICK_NONE;
    mailbox->has_news = false;
    viewer->must_draw |= viewer->doing != mailbox->doing || strcmp(viewer->problem, mailbox->problem) != 0;
    viewer->doing = mailbox->doing;
    memcpy(viewer->problem, mailbox->problem, sizeof viewer->problem);
    mtx_unlock(&mailbox->lock);
    if (facts)
        take_facts(viewer, facts);
    free(facts);
    take_pick(viewer, pick);
    if (!proof.picture)
        return;
    if (!viewer->options && !viewer->proof.picture)
        viewer->view = proof.picture->picture.view;
    tessera_free_picture(viewer->proof.picture);
    viewer->proof = proof;
    viewer->must_paint = true;
}

static void send_wishes(Viewer *viewer)
{
    Mailbox *mailbox = viewer->mailbox;
    mtx_lock(&mailbox->lock);
    if (mailbox->wishes.serial == viewer->wishes.serial) {
        mtx_unlock(&mailbox->lock);
        return;
    }
    mailbox->wishes = viewer->wishes;
    send_orders(mailbox);
}

static void time_picture(Viewer *viewer, Error *error)
{
    Proof *proof = &viewer->proof;
    TesseraViewFigures *figures = &viewer->figures;
    double now = clock_seconds();
    figures->first_picture = figures->first_picture > 0 ? figures->first_picture : now - viewer->start;
    if (viewer->input_at > 0 && proof->serial >= viewer->input_serial) {
        (void)APPEND(viewer->input_delays, now - viewer->input_at, error);
        viewer->input_at = 0;
    }
    if (proof->changed_since > 0) {
        (void)APPEND(viewer->reload_delays, now - proof->changed_since, error);
        ++figures->reloads;
        figures->reloads_keeping_geometry += proof->keeps_geometry;
        proof->changed_since = 0;
    }
    if (proof->is_finished)
        figures->paths_per_second = (double)proof->picture->stats.paths / proof->picture->stats.render_seconds;
}

static void draw(Viewer *viewer, Error *error)
{
    const WindowSystem *system = viewer->system;
    const Proof *proof = &viewer->proof;
    bool paints = viewer->must_paint && proof->picture;
    if (paints &&
        paint_screen(&proof->picture->picture,
                     (Look){shown_layer(viewer), viewer->view,
                            viewer->marks_clamped ? proof->picture->clamping.map : NULL, proof->width, proof->height},
                     &viewer->screen, error))
        system->set_picture(viewer->screen.pixels, viewer->screen.width, viewer->screen.height);
    Blots blots = {0};
    draw_overlay(viewer, &blots, error);
    system->draw(picture_place(viewer), blots.items, blots.count);
    free(blots.items);
    if (paints)
        time_picture(viewer, error);
    char title[MESSAGE_SIZE];
    int length = snprintf(title, sizeof title, "%.200s - ", viewer->name);
    describe_progress(viewer, title + length, sizeof title - (size_t)length);
    system->set_title(title);
    viewer->must_paint = viewer->must_draw = false;
}

static bool open_window(Viewer *viewer, Error *error)
{
    Error cause = {0};
    char *beside = path_beside_program(MODULE_NAME);
    void *module = load_module(beside && file_exists(beside) ? beside : MODULE_NAME, &cause);
    free(beside);
    WindowSystemFunction *function = NULL;
    if (module && find_function(module, WINDOW_SYSTEM_FUNCTION, (void *)&function)) {
        viewer->system = function();
        if (viewer->system->open(viewer->name, handle_event, viewer, cause.message, sizeof cause.message))
            return true;
    }
    return FAIL(
        error, STATUS_DEVICE,
        "no window can be opened, since %s: %s. `tessera render` with -o FILE needs neither a display nor OpenGL",
        function ? "there is no display, or it lacks OpenGL" : "the window's libraries are missing", cause.message);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Frees them.
static double median_of(Timings *timings)
{
    if (!timings->count)
        return 0;
    qsort(timings->items, timings->count, sizeof *timings->items, compare_times);
    double median = timings->items[timings->count / 2];
    free(timings->items);
    return median;
}

static void set_waker(Mailbox *mailbox, void (*wake)(void))
{
    mtx_lock(&mailbox->lock);
    mailbox->wake = wake;
    mailbox->is_closing |= !wake;
    send_orders(mailbox);
}

bool run_viewer(Viewer *viewer, void (*on_open)(void *user, bool is_open), void *user, Error *error)
{
    bool is_open = open_window(viewer, error);
    set_waker(viewer->mailbox, is_open ? viewer->system->wake : NULL);
    if (on_open)
        on_open(user, is_open);
    if (!is_open)
        return false;
    for (double wait = 0; !viewer->is_closed && error->status == STATUS_OK;) {
        viewer->system->handle_events(wait);
        wait = keep_flying(viewer) ? FLYING_WAIT : IDLE_WAIT;
        read_news(viewer, error);
        send_wishes(viewer);
        double now = clock_seconds();
        if (!viewer->is_shown && (*viewer->problem || now > viewer->start + LONGEST_HIDDEN))
            show_window(viewer, BLANK_WIDTH, BLANK_HEIGHT);
        if (*viewer->note && now > viewer->note_until)
            show_note(viewer, "%s", "");
        if (viewer->is_shown && (viewer->must_paint || viewer->must_draw))
            draw(viewer, error);
    }
    set_waker(viewer->mailbox, NULL);
    viewer->system->close();
    viewer->figures.camera_input = median_of(&viewer->input_delays);
    viewer->figures.reload = median_of(&viewer->reload_delays);
    tessera_free_picture(viewer->proof.picture);
    free(viewer->screen.pixels);
    return error->status == STATUS_OK;
}
