#include "image/canvas.h"

#include "base/memory.h"

#include <stb_easy_font.h>
#include <stdio.h>

bool create_canvas(uint32_t width, uint32_t height, Vec3 paper, Picture *canvas, Error *error)
{
    *canvas = (Picture){
        .full_width = width,
        .full_height = height,
        .width = width,
        .height = height,
        .channels = {{"R", true, JOIN_MEAN}, {"G", true, JOIN_MEAN}, {"B", true, JOIN_MEAN}, {"A", true, JOIN_MEAN}},
        .channel_count = 4,
        .values = ALLOCATE(float, (size_t)4 * width * height, error),
        .space = SRGB};
    for (size_t i = 0; canvas->values && i < (size_t)width * height; ++i) {
        vec_store(canvas->values + 4 * i, paper);
        canvas->values[4 * i + 3] = 1;
    }
    return canvas->values != NULL;
}

static void paint(Picture *canvas, long x, long y, Vec3 colour, double cover)
{
    if (x < 0 || y < 0 || x >= canvas->width || y >= canvas->height)
        return;
    float *pixel = canvas->values + 4 * ((size_t)y * canvas->width + (size_t)x);
    vec_store(pixel, vec_add(vec_scale(vec_load(pixel), 1 - cover), vec_scale(colour, cover)));
}

void fill_box(Picture *canvas, double left, double top, double right, double bottom, Vec3 colour)
{
    for (long y = lround(top); y < lround(bottom); ++y)
        for (long x = lround(left); x < lround(right); ++x)
            paint(canvas, x, y, colour, 1);
}

void draw_line(Picture *canvas, double x0, double y0, double x1, double y1, double thickness, Vec3 colour)
{
    Vec3 line = {x1 - x0, y1 - y0, 0};
    for (long y = lround(least(y0, y1) - thickness); y <= lround(most(y0, y1) + thickness); ++y) {
        for (long x = lround(least(x0, x1) - thickness); x <= lround(most(x0, x1) + thickness); ++x) {
            Vec3 offset = {(double)x + 0.5 - x0, (double)y + 0.5 - y0, 0};
            double along = clamp(vec_dot(offset, line) / most(vec_dot(line, line), 1e-9), 0, 1);
            paint(canvas, x, y, colour,
                  clamp((thickness + 1) / 2 - vec_length(vec_sub(offset, vec_scale(line, along))), 0, 1));
        }
    }
}

void draw_text(Picture *canvas, double x, double y, double alignment, Vec3 colour, const char *format, ...)
{
    enum { SCALE = 2, HEIGHT = 8, LONGEST = 96, MOST_BOXES = 8 * LONGEST };
    char text[LONGEST];
    float boxes[MOST_BOXES][4][4]; // by corner: x, y, and two that are not used
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    x = round(x - alignment * SCALE * stb_easy_font_width(text));
    y = round(y - SCALE * HEIGHT / 2.0);
    for (int i = 0, count = stb_easy_font_print(0, 0, text, NULL, boxes, sizeof boxes); i < count; ++i)
        fill_box(canvas, x + SCALE * boxes[i][0][0], y + SCALE * boxes[i][0][1], x + SCALE * boxes[i][2][0],
                 y + SCALE * boxes[i][2][1], colour);
}
