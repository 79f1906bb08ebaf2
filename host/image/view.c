#include "image/view.h"

#define MID_GREY 0.18
#define WHITE 32.0 // 7.5 stops over mid grey

// x to the power 1.25, which gives the curve its toe and keeps the contrast of the middle tones.
static double steepen(double x) { return x * sqrt(sqrt(x)); }

// The S-curve s / (a s + b) of the steepened value, with the a and b that keep mid grey and take WHITE to 1.
static double tone(double x)
{
    double s = steepen(x), grey = steepen(MID_GREY), white = steepen(WHITE);
    double a = (white - grey / MID_GREY) / (white - grey), b = white * (1 - a);
    return s / (a * s + b);
}

// The curve acts on the largest component and the others keep their ratio to it, so that no hue drifts as it would if
// each clipped in turn. On the shoulder the ratios move toward 1: a brighter colour then still looks brighter.
Vec3 filmic(Vec3 light)
{
    light = vec_max(light, vec_splat(0));
    double peak = most(light.x, most(light.y, light.z));
    if (peak == 0 || peak >= WHITE)
        return vec_splat(peak > 0);
    double level = tone(peak), squared = level * level, fourth = squared * squared, paleness = fourth * fourth;
    return vec_add(vec_scale(light, level * (1 - paleness) / peak), vec_splat(level * paleness));
}
