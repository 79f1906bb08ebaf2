// The state of the window's thread, shared by the files that take its input and draw it.
#ifndef TESSERA_PREVIEW_VIEWER_H
#define TESSERA_PREVIEW_VIEWER_H

#include "preview/mailbox.h"
#include "preview/painting.h"
#include "preview/rig.h"
#include "preview/window_system.h"

typedef enum { DRAG_NONE, DRAG_CLICK, DRAG_ORBIT, DRAG_PAN, DRAG_ZOOM, DRAG_REGION } Drag;
typedef enum { SHOWS_LAYER, SHOWS_GRIDS, SHOWS_SAMPLES } Showing;

typedef ARRAY(double) Timings;

typedef struct {
    Mailbox *mailbox;
    const WindowSystem *system;
    const char *name;
    const TesseraOptions *options; // NULL if it only displays
    TesseraViewHandlers handlers;
    bool is_shown, is_closed;
    double width, height; // of the window

    Wishes wishes; // they are sent once all waiting events are handled
    SceneFacts facts;
    CameraRig rig;
    Proof proof;
    const char *doing;
    char problem[MESSAGE_SIZE], note[MESSAGE_SIZE];
    double note_until;

    size_t layer; // among the facts'
    Showing showing;
    View view;
    bool marks_clamped, hides_overlay, lists_keys;
    Screen screen;
    bool must_paint, must_draw;

    double cursor[2], drag_start[2];
    bool has_cursor, is_flying;
    Drag drag;
    uint32_t held_keys; // a bit for each letter
    double fly_speed, flown_at;

    TesseraViewFigures figures;
    double start, input_at; // the second of the oldest move that is not yet shown, or 0
    uint64_t input_serial;
    Timings input_delays, reload_delays;
} Viewer;

// viewer.c. Opens the window, and returns when it or the mailbox closes. `on_open` tells how the opening went.
bool run_viewer(Viewer *viewer, void (*on_open)(void *user, bool is_open), void *user, Error *error);
// Where the picture lies in the window.
Rectangle picture_place(const Viewer *viewer);
const char *shown_layer(const Viewer *viewer);
void show_note(Viewer *viewer, const char *format, ...) PRINTF_LIKE(2);

// controls.c
void handle_event(void *user, WindowEvent event);
// Moves the camera for the keys that are held. Returns whether any is.
bool keep_flying(Viewer *viewer);
void reset_camera(Viewer *viewer);
void frame_under_cursor(Viewer *viewer);
void take_pick(Viewer *viewer, Pick pick);
void wish_for_layer(Viewer *viewer);

// keys.c
void type_character(Viewer *viewer, int character);
void save_picture(Viewer *viewer);

// overlay.c
typedef ARRAY(Blot) Blots;
void draw_overlay(const Viewer *viewer, Blots *blots, Error *error);
// The values under the cursor, if there are any.
void inspect_pixel(const Viewer *viewer, char text[MESSAGE_SIZE]);
// A line on how far the picture has come.
void describe_progress(const Viewer *viewer, char *text, size_t size);

#endif
