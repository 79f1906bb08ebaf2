// Curved shapes that several tests share. Each is wound so that its front is outside.
#ifndef TESSERA_TESTS_SUPPORT_CAGES_H
#define TESSERA_TESTS_SUPPORT_CAGES_H

#include "support/shaders.h"

#define CUBE_POINTS "-1 -1 -1 1 -1 -1 -1 1 -1 1 1 -1 -1 -1 1 1 -1 1 -1 1 1 1 1 1 "
#define CUBE_FACES "\"integer indices\" [0 2 3 1 4 5 7 6 0 1 5 4 2 6 7 3 0 4 6 2 1 3 7 5] "
#define CAGE "Shape \"subdivision\" \"point3 P\" [" CUBE_POINTS "] " CUBE_FACES
#define ALL_EDGES "\"integer creases\" [0 1 2 3 4 5 6 7 0 2 1 3 4 6 5 7 0 4 1 5 2 6 3 7] "
// A pentagon, five quads and five triangles.
#define HUT \
    "Shape \"subdivision\" \"point3 P\" [1 0 -1 .3 1 -1 -.8 .6 -1 -.8 -.6 -1 .3 -1 -1 " \
    "1 0 .5 .3 1 .5 -.8 .6 .5 -.8 -.6 .5 .3 -1 .5 0 0 1.5] \"integer nvertices\" [5 4 4 4 4 4 3 3 3 3 3] " \
    "\"integer indices\" [4 3 2 1 0 0 1 6 5 1 2 7 6 2 3 8 7 3 4 9 8 4 0 5 9 5 6 10 6 7 10 7 8 10 8 9 10 9 5 10] "
#define OCTAHEDRON \
    "Shape \"loopsubdiv\" \"point3 P\" [1 0 0 -1 0 0 0 1 0 0 -1 0 0 0 1 0 0 -1] " \
    "\"integer indices\" [0 2 4 2 1 4 1 3 4 3 0 4 2 0 5 1 2 5 3 1 5 0 3 5] "
// These two are SQUARE again.
#define SHEET "Shape \"subdivision\" \"point3 P\" [-1 -1 0 -1 1 0 1 1 0 1 -1 0] \"integer indices\" [0 1 2 3] "
#define FLAT_NURBS \
    "Shape \"nurbs\" \"integer nu\" 2 \"integer nv\" 2 \"integer uorder\" 2 \"integer vorder\" 2 " \
    "\"float uknots\" [0 0 1 1] \"float vknots\" [0 0 1 1] "
#define FLAT_POINTS "\"point3 P\" [-1 -1 0 -1 1 0 1 -1 0 1 1 0] "
#define BALL "Shape \"sphere\" "
#define PERSPECTIVE "Translate 0 0 5 Camera \"perspective\" \"float fov\" 30 WorldBegin\n"
// For a shape's "texture displacement".
#define HEIGHT(value) "Texture \"h\" \"float\" \"constant\" \"float value\" " #value " "
#define ROUGH \
    "Texture \"n\" \"float\" \"fbm\" Texture \"h\" \"float\" \"scale\" \"texture tex\" \"n\" \"float scale\" .15 "
#define RAISED "\"texture displacement\" \"h\" "

// The unit sphere, with two poles and a seam.
static inline const char *nurbs_ball(void)
{
    const char *points = "";
    for (int j = 0; j < 5; ++j) {
        for (int i = 0; i < 9; ++i) {
            double weight = (i % 2 ? M_SQRT1_2 : 1) * (j % 2 ? M_SQRT1_2 : 1), ring = j % 4 ? weight : 0;
            points = text("%s %.9g %.9g %.9g %.9g", points, ring * round(1.2 * cos(i * M_PI / 4)),
                          ring * round(1.2 * sin(i * M_PI / 4)), weight * clamp(j - 2, -1, 1), weight);
        }
    }
    return text("Shape \"nurbs\" \"integer nu\" 9 \"integer nv\" 5 \"integer uorder\" 3 \"integer vorder\" 3 "
                "\"float uknots\" [0 0 0 1 1 2 2 3 3 4 4 4] \"float vknots\" [0 0 0 1 1 2 2 2] \"float Pw\" [%s] ",
                points);
}

// Loading or rendering must fail, with these words.
static inline void assert_refused(const char *scene, TesseraOptions options, const char *words)
{
    TesseraError error = {"it was rendered"};
    TesseraScene *loaded = NULL;
    TesseraPicture *picture = NULL;
    if (tessera_load_scene(save_text("bad.pbrt", scene), &options, &loaded, &error) == TESSERA_OK)
        tessera_render(loaded, &options, &picture, &error);
    tessera_free_picture(picture);
    tessera_free_scene(loaded);
    if (!strstr(error.message, words))
        fail_msg("%s: %s", scene, error.message);
}

static inline void assert_same_picture(Shot a, Shot b, const char *what)
{
    if (a.pixels != b.pixels || memcmp(a.values, b.values, a.pixels * a.stride * sizeof *a.values) != 0)
        fail_msg("the pictures differ by %g: %s", difference(a, b, 1), what);
}

#endif
