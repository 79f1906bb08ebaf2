// Draws charts into a picture. Colours are linear, and positions are in pixels from the top left.
#ifndef TESSERA_IMAGE_CANVAS_H
#define TESSERA_IMAGE_CANVAS_H

#include "base/maths.h"
#include "image/picture.h"

bool create_canvas(uint32_t width, uint32_t height, Vec3 paper, Picture *canvas, Error *error);

void fill_box(Picture *canvas, double left, double top, double right, double bottom, Vec3 colour);
void draw_line(Picture *canvas, double x0, double y0, double x1, double y1, double thickness, Vec3 colour);

// ASCII, centred on `y`. `alignment` is the share of its width that lies to the left of `x`.
void draw_text(Picture *canvas, double x, double y, double alignment, Vec3 colour, const char *format, ...)
    PRINTF_LIKE(6);

#endif
