// What each typed character does.
#include "image/denoise.h"
#include "preview/viewer.h"

#include <string.h>

// Where a clamp that is off starts from, and beyond which it is off again.
static const double HIGHEST_CLAMP = 64, LOWEST_CLAMP = 1.0 / 1024, EXPOSURE_STEP = 0.5, MOST_SAMPLE_FACTOR = 1 << 20;

void save_picture(Viewer *viewer)
{
    TesseraPicture *picture = viewer->proof.picture;
    if (!viewer->handlers.on_save)
        return;
    if (!picture || viewer->proof.is_draft || !has_all_pixels(&picture->picture)) {
        show_note(viewer, "Not saved: some pixels have no sample yet");
        return;
    }
    TesseraError message = {""};
    picture->picture.view = viewer->view;
    viewer->handlers.on_save(viewer->options->user, picture, &message);
    show_note(viewer, "%s", message.message);
}

static void print_text(const Viewer *viewer, const char *text)
{
    if (viewer->handlers.on_print)
        viewer->handlers.on_print(viewer->options->user, text);
}

static void print_pixel(Viewer *viewer)
{
    char text[MESSAGE_SIZE];
    inspect_pixel(viewer, text);
    if (*text)
        print_text(viewer, text);
}

static void print_camera(Viewer *viewer)
{
    char text[RIG_TEXT_SIZE];
    describe_rig(&viewer->rig, text);
    print_text(viewer, text);
    show_note(viewer, "Printed the camera");
}

static void step_clamp(Viewer *viewer, int kind, bool raises)
{
    double *wished = viewer->wishes.clamps + kind;
    const Proof *proof = &viewer->proof;
    double now = *wished >= 0 || !proof->picture ? most(*wished, 0)
                 : kind == CLAMP_DIRECT          ? proof->clamp_direct
                                                 : proof->picture->stats.clamp_indirect;
    *wished = raises ? (2 * now > HIGHEST_CLAMP ? 0 : 2 * now) : now > 0 ? most(now / 2, LOWEST_CLAMP) : HIGHEST_CLAMP;
}

static bool toggle_denoiser(Viewer *viewer)
{
    Error error = {0};
    if (!viewer->wishes.denoises && !check_denoiser(&error)) {
        show_note(viewer, "%s", error.message);
        return false;
    }
    viewer->wishes.denoises = !viewer->wishes.denoises;
    return true;
}

// Returns whether the picture must start again.
static bool change_wishes(Viewer *viewer, int character)
{
    Wishes *wishes = &viewer->wishes;
    switch (character) {
    case '1':
    case '2':
    case '3':
    case '4': wishes->engine = (TesseraEngine)(TESSERA_PBRRAYTRACE + character - '1'); return true;
    case '[':
    case ']': step_clamp(viewer, CLAMP_INDIRECT, character == ']'); return true;
    case '{':
    case '}': step_clamp(viewer, CLAMP_DIRECT, character == '}'); return true;
    case 'a': wishes->clamps[CLAMP_INDIRECT] = TESSERA_AUTOMATIC; return true;
    case 'x': wishes->clamps[CLAMP_DIRECT] = wishes->clamps[CLAMP_INDIRECT] = 0; return true;
    case ',': wishes->sample_factor = most(wishes->sample_factor / 4, 1 / MOST_SAMPLE_FACTOR); return true;
    case '.': wishes->sample_factor = least(wishes->sample_factor * 4, MOST_SAMPLE_FACTOR); return true;
    case 'r': memset(wishes->region, 0, sizeof wishes->region); return true;
    case 'd': return toggle_denoiser(viewer);
    default: return false;
    }
}

static void toggle_showing(Viewer *viewer, Showing showing)
{
    viewer->showing = viewer->showing == showing ? SHOWS_LAYER : showing;
    wish_for_layer(viewer);
}

static void use_scene(Viewer *viewer, int character)
{
    switch (character) {
    case 'g': toggle_showing(viewer, SHOWS_GRIDS); break;
    case 'n': toggle_showing(viewer, SHOWS_SAMPLES); break;
    case 'f': frame_under_cursor(viewer); break;
    case 'h': reset_camera(viewer); break;
    case 'c': print_camera(viewer); break;
    case 's': save_picture(viewer); break;
    default: viewer->wishes.serial += change_wishes(viewer, character);
    }
}

static void step_layer(Viewer *viewer, bool goes_back)
{
    size_t count = viewer->facts.layer_count;
    viewer->layer = count ? (viewer->layer + (goes_back ? count - 1 : 1)) % count : 0;
    viewer->showing = SHOWS_LAYER;
    wish_for_layer(viewer);
}

static void expose_by(Viewer *viewer, double stops)
{
    viewer->view.exposure = clamp(viewer->view.exposure + stops, -MAX_EXPOSURE, MAX_EXPOSURE);
}

void type_character(Viewer *viewer, int character)
{
    viewer->must_paint |= character < 128 && strchr("-+=0vm", character);
    viewer->must_draw = true;
    switch (character) {
    case '?': viewer->lists_keys = !viewer->lists_keys; break;
    case 'o': viewer->hides_overlay = !viewer->hides_overlay; break;
    case '-': expose_by(viewer, -EXPOSURE_STEP); break;
    case '+':
    case '=': expose_by(viewer, EXPOSURE_STEP); break;
    case '0': viewer->view.exposure = 0; break;
    case 'i': print_pixel(viewer); break;
    case 'v': viewer->view.kind = viewer->view.kind == VIEW_SRGB ? VIEW_FILMIC : VIEW_SRGB; break;
    case 'm': viewer->marks_clamped = !viewer->marks_clamped; break;
    case 'p':
    case 'P': step_layer(viewer, character == 'P'); break;
    default:
        if (viewer->options && viewer->facts.serial)
            use_scene(viewer, character);
    }
}
