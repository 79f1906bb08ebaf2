// Renders scene text through the public API, and reads the picture.
#ifndef TESSERA_TESTS_SUPPORT_PICTURES_H
#define TESSERA_TESTS_SUPPORT_PICTURES_H

#include "support/testing.h"
#include "tessera.h"

// Sees x and y from -1 to 1 from z = -5, with x to the right and y up.
#define ORTHO "Translate 0 0 5 Camera \"orthographic\" WorldBegin\n"
#define INSIDE "Camera \"perspective\" \"float fov\" 120 WorldBegin\n"
#define SKY "LightSource \"infinite\"\n"
// Makes the radiance of a diffuse surface that faces ORTHO equal to its reflectance.
#define SUN "LightSource \"distant\" \"float scale\" 3.14159265\n"
#define GLOW "Material \"diffuse\" \"float reflectance\" 0 AreaLightSource \"diffuse\" \"bool twosided\" true "
// Fills ORTHO's view, faces it, and has uv from 0 to 1.
#define SQUARE \
    "Shape \"trianglemesh\" \"point3 P\" [-1 -1 0 1 -1 0 1 1 0 -1 1 0] \"point2 uv\" [0 0 1 0 1 1 0 1] \"integer " \
    "indices\" [0 2 1 0 3 2] "
#define CUBE \
    "Shape \"trianglemesh\" \"point3 P\" [-1 -1 -1 1 -1 -1 -1 1 -1 1 1 -1 -1 -1 1 1 -1 1 -1 1 1 1 1 1] \"integer " \
    "indices\" " \
    "[0 2 3 0 3 1 4 5 7 4 7 6 0 1 5 0 5 4 2 6 7 2 7 3 0 4 6 0 6 2 1 3 7 1 7 5] "
#define BLOCK(contents) "AttributeBegin " contents " AttributeEnd\n"

typedef struct {
    TesseraStats stats;
    size_t pixels, stride;
    float *values; // R, G, B, A and the passes
    const char **names;
} Shot;

// 32 x 32 pixels, a box filter, and no warning allowed.
TesseraOptions test_options(int64_t samples);

// Frees the picture.
Shot take_shot(TesseraPicture *picture);

Shot shoot_with(const char *scene, TesseraOptions options);
Shot shoot(const char *scene, int64_t samples);
Shot shoot_file(const char *path, TesseraOptions options);

static inline const float *pixel_of(Shot shot, size_t x, size_t y)
{
    return shot.values + (y * shot.stats.width + x) * shot.stride;
}

// The pixel that ORTHO puts at this point.
Vec3 colour_at(Shot shot, double x, double y);
Vec3 mean_of(Shot shot);
// The shot from this channel on, for the two functions above. A third of a colour that is not there is anything.
Shot from_channel(Shot shot, const char *name);

// The mean absolute difference over blocks of this many pixels a side, relative to the second's mean.
double difference(Shot a, Shot b, size_t block);

// Each case gives a scene, a point of ORTHO's view or WHOLE for the mean, and the colour there.
typedef struct {
    const char *scene;
    double x, y;
    Vec3 colour;
} Case;

#define WHOLE 9, 9
#define GREY(value) \
    { \
        value, value, value \
    }

void check_cases(const Case *cases, size_t count, int samples, double tolerance);

#endif
