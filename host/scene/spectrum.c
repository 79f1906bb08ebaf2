#include "scene/spectrum.h"

#include <string.h>

// A table over the visible range, at the spectrum's sample `index`.
static double table_value(const float *table, int count, int index)
{
    int step = (SPECTRUM_SAMPLES - 1) / (count - 1), below = index / step, past = index % step;
    return past ? table[below] + (double)(table[below + 1] - table[below]) * past / step : table[below];
}

bool named_spectrum(const char *name, Spectrum *spectrum)
{
    for (size_t n = 0; n < NAMED_SPECTRUM_COUNT; ++n) {
        if (strcmp(name, NAMED_SPECTRA[n].name) != 0)
            continue;
        for (int i = 0; i < SPECTRUM_SAMPLES; ++i)
            spectrum->values[i] = (float)table_value(NAMED_SPECTRA[n].values, NAMED_SAMPLES, i);
        return true;
    }
    return false;
}

static double planck(double nanometres, double kelvin)
{
    return 1 / (pow(nanometres, 5) * expm1(1.4387769e7 / (nanometres * kelvin)));
}

Spectrum blackbody_spectrum(double kelvin)
{
    Spectrum spectrum;
    double peak = planck(2.8977721e6 / kelvin, kelvin);
    for (int i = 0; i < SPECTRUM_SAMPLES; ++i)
        spectrum.values[i] = (float)(planck(SHORTEST_WAVE + i, kelvin) / peak);
    return spectrum;
}

bool sampled_spectrum(const double *pairs, size_t count, Spectrum *spectrum)
{
    *spectrum = (Spectrum){0};
    int i = 0;
    for (const double *pair = pairs; pair + 2 < pairs + 2 * count; pair += 2) {
        if (pair[2] <= pair[0])
            return false;
        for (; i < SPECTRUM_SAMPLES && SHORTEST_WAVE + i <= pair[2]; ++i)
            if (SHORTEST_WAVE + i >= pair[0])
                spectrum->values[i] =
                    (float)(pair[1] + (pair[3] - pair[1]) * (SHORTEST_WAVE + i - pair[0]) / (pair[2] - pair[0]));
    }
    return true;
}

// `filter` may be NULL.
static Vec3 to_xyz(const Spectrum *spectrum, const Spectrum *filter)
{
    double xyz[3] = {0};
    for (int i = 0; i < SPECTRUM_SAMPLES; ++i)
        for (int c = 0; c < 3; ++c)
            xyz[c] += table_value(CIE_OBSERVER[c], OBSERVER_SAMPLES, i) * spectrum->values[i] *
                      (filter ? filter->values[i] : 1);
    return (Vec3){xyz[0], xyz[1], xyz[2]};
}

Vec3 light_colour(const Spectrum *spectrum, const ColourSpace *space)
{
    Vec3 xyz = to_xyz(spectrum, NULL);
    Transform to_rgb = xyz_to_rgb(space);
    return transform_vector(&to_rgb, vec_scale(xyz, xyz.y > 0 ? 1 / xyz.y : 0));
}

Vec3 radiance_colour(const Spectrum *spectrum, const ColourSpace *space)
{
    Transform to_rgb = xyz_to_rgb(space);
    return transform_vector(&to_rgb, to_xyz(spectrum, NULL));
}

double flat_spectrum_luminance(void)
{
    double sum = 0;
    for (int i = 0; i < SPECTRUM_SAMPLES; ++i)
        sum += table_value(CIE_OBSERVER[1], OBSERVER_SAMPLES, i);
    return sum;
}

Vec3 surface_colour(const Spectrum *spectrum, const ColourSpace *space)
{
    Spectrum daylight = {0};
    named_spectrum("stdillum-D65", &daylight);
    Transform to_rgb = xyz_to_rgb(space);
    Vec3 colour = transform_vector(&to_rgb, to_xyz(&daylight, spectrum)),
         white = transform_vector(&to_rgb, to_xyz(&daylight, NULL));
    return (Vec3){colour.x / white.x, colour.y / white.y, colour.z / white.z};
}

double visible_mean(const Spectrum *spectrum)
{
    double sum = 0, weights = 0;
    for (int i = 0; i < SPECTRUM_SAMPLES; ++i) {
        double weight = spectrum->values[i] != 0 ? table_value(CIE_OBSERVER[1], OBSERVER_SAMPLES, i) : 0;
        sum += weight * spectrum->values[i];
        weights += weight;
    }
    return weights > 0 ? sum / weights : 0;
}

// Changes `eta` only if no k gives this reflectance.
static double fit_k(double reflectance, double *eta)
{
    reflectance = clamp(reflectance, 0, 0.9999);
    double amplitude = sqrt(reflectance);
    *eta = clamp(*eta, (1 - amplitude) / (1 + amplitude), (1 + amplitude) / (1 - amplitude));
    return sqrt(most(reflectance * (*eta + 1) * (*eta + 1) - (*eta - 1) * (*eta - 1), 0) / (1 - reflectance));
}

void fit_metal(const Spectrum *eta, const Spectrum *k, double outside_eta, const ColourSpace *space, Vec3 *rgb_eta,
               Vec3 *rgb_k)
{
    Spectrum head_on;
    for (int i = 0; i < SPECTRUM_SAMPLES; ++i) {
        double n = eta->values[i] / outside_eta, absorption = pow(k->values[i] / outside_eta, 2);
        head_on.values[i] = (float)(((n - 1) * (n - 1) + absorption) / ((n + 1) * (n + 1) + absorption));
    }
    Vec3 colour = surface_colour(&head_on, space), n = vec_scale(surface_colour(eta, space), 1 / outside_eta);
    *rgb_k = vec_scale((Vec3){fit_k(colour.x, &n.x), fit_k(colour.y, &n.y), fit_k(colour.z, &n.z)}, outside_eta);
    *rgb_eta = vec_scale(n, outside_eta);
}

void white_of_temperature(double kelvin, float xy[2])
{
    double t = kelvin * 1.4388 / 1.438, r = 1e3 / t; // the CIE's scale predates today's radiation constant
    if (t < 4000) {
        Spectrum body = blackbody_spectrum(t);
        Vec3 xyz = to_xyz(&body, NULL);
        xy[0] = (float)(xyz.x / (3 * vec_mean(xyz)));
        xy[1] = (float)(xyz.y / (3 * vec_mean(xyz)));
        return;
    }
    double x = t <= 7000 ? 0.244063 + r * (0.09911 + r * (2.9678 - 4.607 * r))
                         : 0.23704 + r * (0.24748 + r * (1.9018 - 2.0064 * r));
    xy[0] = (float)x;
    xy[1] = (float)(x * (2.87 - 3 * x) - 0.275);
}
