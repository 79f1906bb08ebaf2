// The mouse, and the keys that steer the camera.
#include "base/system.h"
#include "preview/viewer.h"

#include <stdio.h>
#include <string.h>

static const double CLICK_PIXELS = 4, ZOOM_A_NOTCH = 1.15, ZOOM_A_HEIGHT = 8, LONGEST_FLIGHT_SECONDS = 0.1;

static double picture_aspect(const Viewer *viewer)
{
    return viewer->wishes.height ? (double)viewer->wishes.width / viewer->wishes.height : 1;
}

static void steer(Viewer *viewer)
{
    Wishes *wishes = &viewer->wishes;
    wishes->is_steered = true;
    wishes->camera = viewer->rig.camera;
    wishes->moved_at = clock_seconds();
    ++wishes->serial;
    if (viewer->input_at == 0) {
        viewer->input_at = wishes->moved_at;
        viewer->input_serial = wishes->serial;
    }
}

static void ask_for_pick(Viewer *viewer, double x, double y, int purpose)
{
    mtx_lock(&viewer->mailbox->lock);
    viewer->mailbox->pick =
        (Pick){.state = PICK_WANTED, .x = x, .y = y, .purpose = purpose, .serial = viewer->mailbox->pick.serial + 1};
    send_orders(viewer->mailbox);
}

void reset_camera(Viewer *viewer)
{
    viewer->rig = mount_camera(&viewer->facts.camera, bounds_centre(viewer->facts.bounds), viewer->facts.bounds);
    viewer->wishes.serial += viewer->wishes.is_steered;
    viewer->wishes.is_steered = false;
    // The worker must not look through the old camera.
    mtx_lock(&viewer->mailbox->lock);
    viewer->mailbox->wishes = viewer->wishes;
    mtx_unlock(&viewer->mailbox->lock);
    ask_for_pick(viewer, 0.5, 0.5, FOR_PIVOT);
}

static void frame_bounds(Viewer *viewer, Bounds bounds)
{
    frame_rig(&viewer->rig, bounds, picture_aspect(viewer));
    steer(viewer);
}

void take_pick(Viewer *viewer, Pick pick)
{
    if (pick.state >= PICK_FOUND && pick.purpose == FOR_FRAMING) {
        frame_bounds(viewer, pick.state == PICK_FOUND ? pick.thing : viewer->facts.bounds);
        return;
    }
    if (pick.state == PICK_MISSED && pick.purpose == FOR_FOCUS)
        show_note(viewer, "There is nothing there to focus on");
    if (pick.state != PICK_FOUND)
        return;
    if (pick.purpose == FOR_PIVOT) {
        viewer->rig.pivot = mount_camera(&viewer->rig.camera, pick.point, viewer->facts.bounds).pivot;
        return;
    }
    focus_rig(&viewer->rig, pick.point);
    show_note(viewer, "Focus and pivot at a distance of %.4g", viewer->rig.camera.focal_distance);
    if (viewer->rig.camera.lens_radius > 0)
        steer(viewer);
}

// A picture that has the layer already goes on.
void wish_for_layer(Viewer *viewer)
{
    Wishes *wishes = &viewer->wishes;
    const char *pass = viewer->showing == SHOWS_SAMPLES ? "samples"
                       : viewer->showing == SHOWS_GRIDS ? ""
                                                        : viewer->facts.layers[viewer->layer].pass;
    bool is_known = !*wishes->pass || strcmp(wishes->pass, "samples") == 0;
    for (size_t k = 0; k < viewer->facts.layer_count; ++k)
        is_known |= strcmp(viewer->facts.layers[k].pass, wishes->pass) == 0;
    viewer->must_paint = true;
    if (!viewer->options || (is_known && (!*pass || strcmp(pass, wishes->pass) == 0) &&
                             (wishes->shows_grids || viewer->showing != SHOWS_GRIDS)))
        return;
    snprintf(wishes->pass, sizeof wishes->pass, "%s", pass);
    wishes->shows_grids = viewer->showing == SHOWS_GRIDS;
    ++wishes->serial;
}

static uint32_t letter_bit(int letter) { return 1U << (letter - 'A'); }

static double held_balance(const Viewer *viewer, int more, int less)
{
    return ((viewer->held_keys & letter_bit(more)) != 0) - ((viewer->held_keys & letter_bit(less)) != 0);
}

bool keep_flying(Viewer *viewer)
{
    Vec3 way = {held_balance(viewer, 'D', 'A'), held_balance(viewer, 'E', 'Q'), held_balance(viewer, 'W', 'S')};
    if (!viewer->is_flying || vec_length(way) == 0)
        return false;
    double now = clock_seconds();
    fly_rig(&viewer->rig, vec_scale(way, viewer->fly_speed * least(now - viewer->flown_at, LONGEST_FLIGHT_SECONDS)));
    viewer->flown_at = now;
    steer(viewer);
    return true;
}

static bool has_camera(const Viewer *viewer) { return viewer->options && viewer->facts.serial; }

static void press_key(Viewer *viewer, WindowEvent event)
{
    bool is_command = event.is_down && event.modifiers & WITH_CONTROL;
    if (event.code >= 'A' && event.code <= 'Z' && !is_command) {
        viewer->flown_at = viewer->held_keys ? viewer->flown_at : clock_seconds();
        viewer->held_keys =
            event.is_down ? viewer->held_keys | letter_bit(event.code) : viewer->held_keys & ~letter_bit(event.code);
    }
    viewer->is_closed |= is_command && (event.code == 'Q' || event.code == 'W');
    if (is_command && event.code == 'S')
        save_picture(viewer);
    if (event.is_down && event.code == KEY_ESCAPE)
        viewer->lists_keys = viewer->is_flying = false;
    if (event.is_down && event.code == KEY_TAB && has_camera(viewer) && !(event.modifiers & WITH_ALT))
        viewer->is_flying = !viewer->is_flying;
    if (event.is_down && event.code == KEY_HOME && has_camera(viewer))
        frame_bounds(viewer, viewer->facts.bounds);
    viewer->must_draw = true;
}

static void type(Viewer *viewer, int character)
{
    if (viewer->is_flying && character < 128 && strchr("wasdqeWASDQE", character))
        return;
    type_character(viewer, character);
}

// Blender's habits and Houdini's: they differ only in the middle button, and Houdini holds Alt or the space bar.
static Drag drag_for(int button, int modifiers)
{
    if (button == BUTTON_RIGHT)
        return DRAG_ZOOM;
    if (modifiers & WITH_CONTROL)
        return button == BUTTON_LEFT ? DRAG_REGION : DRAG_ZOOM;
    if (modifiers & WITH_SHIFT || (button == BUTTON_MIDDLE && modifiers & WITH_ALT))
        return DRAG_PAN;
    return button == BUTTON_LEFT && !(modifiers & WITH_ALT) ? DRAG_CLICK : DRAG_ORBIT;
}

static double picture_share(const Viewer *viewer, const double *position, int axis)
{
    Rectangle place = picture_place(viewer);
    double from = axis ? place.top : place.left, to = axis ? place.bottom : place.right;
    return to > from ? clamp((position[axis] - from) / (to - from), 0, 1) : 0.5;
}

void frame_under_cursor(Viewer *viewer)
{
    if (viewer->has_cursor)
        ask_for_pick(viewer, picture_share(viewer, viewer->cursor, 0), picture_share(viewer, viewer->cursor, 1),
                     FOR_FRAMING);
    else
        frame_bounds(viewer, viewer->facts.bounds);
}

// A mere click clears it.
static void set_region(Viewer *viewer)
{
    bool is_empty = false;
    for (size_t axis = 0; axis < 2; ++axis) {
        double a = picture_share(viewer, viewer->drag_start, (int)axis),
               b = picture_share(viewer, viewer->cursor, (int)axis);
        viewer->wishes.region[2 * axis] = least(a, b);
        viewer->wishes.region[2 * axis + 1] = most(a, b);
        is_empty |= fabs(a - b) * (axis ? viewer->height : viewer->width) < CLICK_PIXELS;
    }
    if (is_empty)
        memset(viewer->wishes.region, 0, sizeof viewer->wishes.region);
    ++viewer->wishes.serial;
}

static void press_button(Viewer *viewer, WindowEvent event)
{
    if (!event.is_down && viewer->drag == DRAG_CLICK)
        ask_for_pick(viewer, picture_share(viewer, viewer->cursor, 0), picture_share(viewer, viewer->cursor, 1),
                     FOR_FOCUS);
    if (!event.is_down && viewer->drag == DRAG_REGION)
        set_region(viewer);
    viewer->drag = event.is_down && has_camera(viewer) ? drag_for(event.code, event.modifiers) : DRAG_NONE;
    memcpy(viewer->drag_start, viewer->cursor, sizeof viewer->cursor);
}

static void move_cursor(Viewer *viewer, double x, double y)
{
    const double *from = viewer->drag == DRAG_CLICK ? viewer->drag_start : viewer->cursor;
    Rectangle place = picture_place(viewer);
    double height = most(place.bottom - place.top, 1), across = (x - from[0]) / height, down = (y - from[1]) / height;
    if (viewer->drag == DRAG_CLICK && hypot(across, down) * height > CLICK_PIXELS)
        viewer->drag = DRAG_ORBIT;
    viewer->cursor[0] = x;
    viewer->cursor[1] = y;
    viewer->has_cursor = true;
    viewer->must_draw |= viewer->drag == DRAG_NONE || viewer->drag == DRAG_REGION;
    if (viewer->drag == DRAG_ORBIT)
        (viewer->is_flying ? turn_rig : orbit_rig)(&viewer->rig, across, down);
    else if (viewer->drag == DRAG_PAN)
        pan_rig(&viewer->rig, across, down, picture_aspect(viewer));
    else if (viewer->drag == DRAG_ZOOM)
        zoom_rig(&viewer->rig, pow(ZOOM_A_HEIGHT, across - down), picture_aspect(viewer));
    else
        return;
    steer(viewer);
}

static void turn_wheel(Viewer *viewer, double notches)
{
    if (viewer->is_flying) {
        viewer->fly_speed = clamp(viewer->fly_speed * pow(ZOOM_A_NOTCH, notches), 1e-4, 1e4);
        show_note(viewer, "Flying speed %.3g", viewer->fly_speed);
    } else if (has_camera(viewer)) {
        zoom_rig(&viewer->rig, pow(ZOOM_A_NOTCH, notches), picture_aspect(viewer));
        steer(viewer);
    }
}

// A size that the options give stays, and is scaled to the window.
static void resize(Viewer *viewer, double width, double height)
{
    viewer->width = width;
    viewer->height = height;
    viewer->must_draw = true;
    if (!has_camera(viewer))
        return;
    Wishes *wishes = &viewer->wishes;
    bool is_fixed = viewer->options->width > 0;
    uint32_t size[2] = {is_fixed ? viewer->facts.width : (uint32_t)width,
                        is_fixed ? viewer->facts.height : (uint32_t)height};
    if (size[0] == wishes->width && size[1] == wishes->height)
        return;
    wishes->moved_at = wishes->width ? clock_seconds() : 0;
    wishes->width = size[0];
    wishes->height = size[1];
    ++wishes->serial;
}

void handle_event(void *user, WindowEvent event)
{
    Viewer *viewer = user;
    switch (event.kind) {
    case EVENT_CHARACTER: type(viewer, event.code); break;
    case EVENT_KEY: press_key(viewer, event); break;
    case EVENT_BUTTON: press_button(viewer, event); break;
    case EVENT_MOTION: move_cursor(viewer, event.x, event.y); break;
    case EVENT_WHEEL: turn_wheel(viewer, event.y); break;
    case EVENT_SIZE: resize(viewer, event.x, event.y); break;
    case EVENT_CLOSE: viewer->is_closed = true; break;
    case EVENT_LEAVE: viewer->has_cursor = false; // fall through
    case EVENT_DAMAGE: viewer->must_draw = true; break;
    }
}
