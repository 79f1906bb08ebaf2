// The text and the marks over the picture.
#include "image/denoise.h"
#include "preview/viewer.h"
#include "render/passes.h"

#include <stb_easy_font.h>
#include <stdio.h>
#include <string.h>

// In the font's own units.
enum { LINE_HEIGHT = 11, MARGIN = 4, LONGEST_LINE = 256, MOST_LINES = 40, STROKES_A_LETTER = 16 };

static const uint8_t WHITE[4] = {235, 235, 235, 255}, SHADE[4] = {0, 0, 0, 170}, SLATE[4] = {25, 25, 30, 255},
                     ALARM[4] = {170, 20, 20, 255}, AMBER[4] = {255, 190, 40, 255};

static const char VIEW_KEYS[] = "Left or middle drag: orbit.  With Shift, or Alt and middle: pan\n"
                                "Wheel, right drag, or Ctrl and middle: zoom\n"
                                "Click: focus and pivot.  h: the scene's camera\n"
                                "f: frame what is under the cursor.  Home: frame all\n"
                                "Tab: fly, with W A S D Q E and the wheel for speed\n"
                                "Ctrl and left drag: render a region.  r: all again\n"
                                "1 2 3 4: pbrraytrace, raytrace, pbrmicropoly, micropoly\n"
                                ", and .: fewer and more samples.  d: denoise\n"
                                "g: micropolygon grids.  n: sample counts\n"
                                "[ and ]: indirect clamp.  { and }: direct.  a: automatic.  x: none\n"
                                "m: mark the clamped pixels\n"
                                "s: save the picture.  c: print the camera.  i: print the pixel\n";
static const char DISPLAY_KEYS[] = "p and P: next and last pass\n"
                                   "- and +: exposure.  0: none.  v: filmic or sRGB view\n"
                                   "o: this overlay.  ?: these keys.  Ctrl Q: close";

typedef struct {
    const Viewer *viewer;
    Blots *blots;
    float scale;
    Error *error;
} Pen;

typedef struct {
    char lines[MOST_LINES][LONGEST_LINE];
    size_t count;
    int width;
} Paragraph;

static void add_blot(const Pen *pen, Rectangle place, const uint8_t colour[4])
{
    (void)APPEND(*pen->blots, ((Blot){place, {colour[0], colour[1], colour[2], colour[3]}}), pen->error);
}

// Breaks lines at a space if it can. The font has only ASCII.
static void break_lines(const char *text, int room, Paragraph *paragraph)
{
    while (*text && paragraph->count < MOST_LINES) {
        char *line = paragraph->lines[paragraph->count++];
        size_t length = 0, space = 0;
        for (int width = 0; text[length] && text[length] != '\n' && length + 1 < LONGEST_LINE; ++length) {
            line[length] = (char)(text[length] >= ' ' && text[length] <= '~' ? text[length] : '?');
            space = line[length] == ' ' ? length : space;
            if ((width += stb_easy_font_width(line + length)) > room && length) {
                length = space ? space : length;
                break;
            }
        }
        line[length] = 0;
        text += length + (text[length] == '\n' || text[length] == ' ');
        int width = stb_easy_font_width(line);
        paragraph->width = width > paragraph->width ? width : paragraph->width;
    }
}

// `x` and `y` say where it lies in the room that the window leaves it, from 0 to 1.
static void write_box(const Pen *pen, const char *text, double x, double y, const uint8_t paper[4])
{
    Paragraph *paragraph = *text ? ALLOCATE(Paragraph, 1, pen->error) : NULL;
    if (!paragraph)
        return;
    float scale = pen->scale, strokes[LONGEST_LINE * STROKES_A_LETTER / 4][4][4];
    break_lines(text, (int)(pen->viewer->width / scale) - 2 * MARGIN, paragraph);
    float width = (float)(paragraph->width + 2 * MARGIN) * scale,
          height = (float)(paragraph->count * LINE_HEIGHT + MARGIN) * scale;
    float left = (float)floor((pen->viewer->width - width) * x),
          top = (float)floor(most(pen->viewer->height - height, 0) * y);
    add_blot(pen, (Rectangle){left, top, left + width, top + height}, paper);
    for (size_t k = 0; k < paragraph->count; ++k) {
        int count = stb_easy_font_print(MARGIN, (float)(MARGIN + k * LINE_HEIGHT), paragraph->lines[k], NULL, strokes,
                                        sizeof strokes);
        for (int i = 0; i < count; ++i)
            add_blot(pen,
                     (Rectangle){left + scale * strokes[i][0][0], top + scale * strokes[i][0][1],
                                 left + scale * strokes[i][2][0], top + scale * strokes[i][2][1]},
                     WHITE);
    }
    free(paragraph);
}

static void add_text(char text[MESSAGE_SIZE], const char *format, ...) PRINTF_LIKE(2);
static void add_text(char text[MESSAGE_SIZE], const char *format, ...)
{
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, MESSAGE_SIZE - length, format, arguments);
    va_end(arguments);
}

void describe_progress(const Viewer *viewer, char *text, size_t size)
{
    const Proof *proof = &viewer->proof;
    const TesseraStats *stats = proof->picture ? &proof->picture->stats : NULL;
    const char *word = *viewer->problem                                            ? "mistake"
                       : viewer->doing                                             ? viewer->doing
                       : !stats                                                    ? "starting"
                       : proof->is_draft || proof->serial != viewer->wishes.serial ? "draft"
                                                                                   : NULL;
    if (word) {
        snprintf(text, size, "%s", word);
        return;
    }
    double taken = (double)(stats->visibility_samples ? stats->visibility_samples : stats->paths);
    if (proof->is_finished)
        snprintf(text, size, "%u samples, finished", stats->samples);
    else
        snprintf(text, size, "%.1f of %u samples", least(taken / stats->width / stats->height, stats->wanted_samples),
                 stats->wanted_samples);
}

static void add_clamp(char text[MESSAGE_SIZE], const char *name, double value)
{
    if (value > 0)
        add_text(text, "%s %.4g", name, value);
    else
        add_text(text, "%s off", name);
}

static void describe_status(const Viewer *viewer, char text[MESSAGE_SIZE])
{
    const Proof *proof = &viewer->proof;
    describe_progress(viewer, text, MESSAGE_SIZE);
    if (!proof->picture)
        return;
    const TesseraStats *stats = &proof->picture->stats;
    double taken = (double)(stats->visibility_samples ? stats->visibility_samples : stats->paths);
    add_text(text, ", %.1f s, %.2f M samples/s, %u x %u\n%s on %.48s\n", stats->render_seconds,
             taken / stats->render_seconds / 1e6, proof->picture->picture.full_width,
             proof->picture->picture.full_height, stats->engine, stats->device);
    const char *layer = viewer->showing == SHOWS_GRIDS ? "grids" : shown_layer(viewer);
    add_text(text, "%s, %s %+.1f%s%s.  ? lists the keys", *layer ? layer : "colour",
             viewer->view.kind == VIEW_FILMIC ? "filmic" : "sRGB", viewer->view.exposure,
             find_channel(&proof->picture->picture, NOISY_LAYER ".R") >= 0 ? ", denoised" : "",
             viewer->is_flying ? ", flying" : "");
    if (!stats->is_clamped)
        return;
    if (viewer->options)
        add_clamp(text, "\nclamps: direct", proof->clamp_direct);
    add_clamp(text,
              !viewer->options     ? "\nindirect clamp"
              : stats->found_clamp ? ", automatic indirect"
                                   : ", indirect",
              stats->clamp_indirect);
    add_text(text, "; %.2f%% of the light removed", 100 * stats->clamped_share);
}

static void add_values(char text[MESSAGE_SIZE], const char *name, const float *values, uint32_t count)
{
    add_text(text, "\n%s", name);
    for (uint32_t k = 0; k < count; ++k)
        add_text(text, "  %.5g", values[k]);
}

void inspect_pixel(const Viewer *viewer, char text[MESSAGE_SIZE])
{
    const Picture *picture = viewer->proof.picture ? &viewer->proof.picture->picture : NULL;
    Rectangle place = picture_place(viewer);
    *text = 0;
    if (!picture || !viewer->has_cursor || !(place.right > place.left))
        return;
    double x = floor((viewer->cursor[0] - place.left) / (place.right - place.left) * picture->full_width + 1e-6) -
               picture->x,
           y = floor((viewer->cursor[1] - place.top) / (place.bottom - place.top) * picture->full_height + 1e-6) -
               picture->y;
    if (!(x >= 0 && y >= 0 && x < picture->width && y < picture->height))
        return;
    const float *pixel = picture->values + ((size_t)y * picture->width + (size_t)x) * picture->channel_count;
    if (isnan(pixel[3]))
        return;
    uint32_t first = 0, count = 0;
    const float *colour = find_layer(picture, NOISY_LAYER, &first) ? pixel + first : pixel;
    add_text(text, "pixel %.0f, %.0f  alpha %.3g", x + picture->x, y + picture->y, pixel[3]);
    add_values(text, "colour", colour, 3);
    if (find_layer(picture, INDIRECT_LAYER, &first)) {
        float direct[3];
        vec_store(direct, vec_sub(vec_load(colour), vec_load(pixel + first)));
        add_values(text, "direct", direct, 3);
        add_values(text, "indirect", pixel + first, 3);
    }
    const char *layer = shown_layer(viewer);
    if (*layer && viewer->showing != SHOWS_GRIDS && (count = find_layer(picture, layer, &first)))
        add_values(text, layer, pixel + first, count);
}

static void draw_frame(const Pen *pen, Rectangle r)
{
    float t = pen->scale;
    const Rectangle sides[] = {{r.left - t, r.top - t, r.right + t, r.top},
                               {r.left - t, r.bottom, r.right + t, r.bottom + t},
                               {r.left - t, r.top, r.left, r.bottom},
                               {r.right, r.top, r.right + t, r.bottom}};
    for (size_t k = 0; k < COUNT_OF(sides); ++k)
        add_blot(pen, sides[k], AMBER);
}

static void draw_region(const Pen *pen)
{
    const Viewer *viewer = pen->viewer;
    const double *a = viewer->drag_start, *b = viewer->cursor, *region = viewer->wishes.region;
    Rectangle place = picture_place(viewer);
    double width = place.right - place.left, height = place.bottom - place.top;
    if (viewer->drag == DRAG_REGION)
        draw_frame(pen, (Rectangle){(float)least(a[0], b[0]), (float)least(a[1], b[1]), (float)most(a[0], b[0]),
                                    (float)most(a[1], b[1])});
    else if (region[1] > 0 && !viewer->hides_overlay)
        draw_frame(pen, (Rectangle){(float)(place.left + region[0] * width), (float)(place.top + region[2] * height),
                                    (float)(place.left + region[1] * width), (float)(place.top + region[3] * height)});
}

void draw_overlay(const Viewer *viewer, Blots *blots, Error *error)
{
    enum { UNITS_ACROSS = 440 }; // at least, unless the window has fewer pixels
    double scale = clamp(floor(viewer->width / UNITS_ACROSS), 1, most(round(2.0 * viewer->system->text_scale()), 1));
    Pen pen = {viewer, blots, (float)scale, error};
    char text[MESSAGE_SIZE] = "";
    draw_region(&pen);
    if (!viewer->hides_overlay) {
        describe_status(viewer, text);
        write_box(&pen, text, 0, 0, SHADE);
        inspect_pixel(viewer, text);
        write_box(&pen, viewer->drag == DRAG_NONE ? text : "", 1, 1, SHADE);
    }
    write_box(&pen, viewer->note, 0, 1, SLATE);
    write_box(&pen, viewer->problem, 0.5, 0.5, ALARM);
    snprintf(text, sizeof text, "%s%s", viewer->options ? VIEW_KEYS : "", DISPLAY_KEYS);
    write_box(&pen, viewer->lists_keys ? text : "", 0.5, 0.5, SLATE);
}
