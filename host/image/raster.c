#include "image/raster.h"

#include <float.h>

void start_raster(const Picture *picture, bool has_alpha, uint32_t sample_bytes, Raster *raster)
{
    double gain = sample_bytes == sizeof(float) ? 1 : exp2(picture->view.exposure);
    *raster =
        (Raster){.picture = picture,
                 .channels = has_alpha ? 4 : 3,
                 .sample_bytes = sample_bytes,
                 .conversion = compose(scaling(vec_splat(gain)), colour_conversion(&picture->space, &SRGB, true))};
    raster->row_bytes = (size_t)picture->width * raster->channels * sample_bytes;
    for (int i = 0; i < CURVE_STEPS + 2; ++i)
        raster->curve[i] = (float)encode_value(pow((double)i / CURVE_STEPS, 2), ENCODING_SRGB);
}

static double finite_value(double x) { return isnan(x) ? 0 : clamp(x, -FLT_MAX, FLT_MAX); }

static Vec3 finite_colour(Vec3 v) { return (Vec3){finite_value(v.x), finite_value(v.y), finite_value(v.z)}; }

static Vec3 converted(const Raster *raster, const float *pixel)
{
    return transform_vector(&raster->conversion, finite_colour(vec_load(pixel)));
}

static void linear_row(const Raster *raster, const float *pixel, float *to)
{
    for (uint32_t x = 0; x < raster->picture->width; ++x) {
        vec_store(to, finite_colour(converted(raster, pixel)));
        if (raster->channels == 4)
            to[3] = (float)finite_value(pixel[3]);
        pixel += raster->picture->channel_count;
        to += raster->channels;
    }
}

// Within a fiftieth of a 16-bit step, at a fraction of the cost of pow.
static double encode_srgb(const Raster *raster, double linear)
{
    float at = sqrtf((float)clamp(linear, 0, 1)) * CURVE_STEPS;
    int step = (int)at;
    return raster->curve[step] + (at - (float)step) * (raster->curve[step + 1] - raster->curve[step]);
}

// What to add before rounding down: Roberts' R2 sequence, which is even over any small patch. It stays clear of 0 and
// 1, so that black, white and any other value on a step stay there despite rounding errors.
static double dither(uint32_t x, uint32_t y)
{
    uint32_t fraction = x * 0xc13fa9a9U + y * 0x91e10da5U + 0x80000000U;
    return 0.5 + (fraction * 0x1p-32 - 0.5) * 0.94;
}

static void display_row(const Raster *raster, const float *pixel, uint32_t y, void *samples)
{
    const Picture *picture = raster->picture;
    size_t i = 0;
    for (uint32_t x = 0; x < picture->width; ++x, pixel += picture->channel_count) {
        double alpha = raster->channels == 4 ? clamp(pixel[3], 0, 1) : 1;
        Vec3 colour = vec_scale(converted(raster, pixel), alpha > 0 ? 1 / alpha : 0);
        if (picture->view.kind == VIEW_FILMIC)
            colour = filmic(colour);
        const double values[4] = {encode_srgb(raster, colour.x), encode_srgb(raster, colour.y),
                                  encode_srgb(raster, colour.z), alpha};
        double offset = dither(picture->x + x, picture->y + y); // one for all channels, so that greys stay grey
        for (uint32_t c = 0; c < raster->channels && c < COUNT_OF(values); ++c, ++i) {
            if (raster->sample_bytes == 1)
                ((uint8_t *)samples)[i] = (uint8_t)(values[c] * UINT8_MAX + offset);
            else
                ((uint16_t *)samples)[i] = (uint16_t)(values[c] * UINT16_MAX + offset);
        }
    }
}

void raster_row(const Raster *raster, uint32_t y, void *samples)
{
    const Picture *picture = raster->picture;
    const float *first = picture->values + (size_t)y * picture->width * picture->channel_count;
    if (raster->sample_bytes == sizeof(float))
        linear_row(raster, first, samples);
    else
        display_row(raster, first, y, samples);
}
