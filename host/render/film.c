#include "render/film.h"

#include "scene/spectrum.h"

#include <string.h>

enum { FILTER_CELLS = 4096 };

static const struct {
    const char *name;
    uint32_t filter;
    bool is_colour;
    const char *channels[3];
} PASSES[PASS_KINDS] = {
    [PASS_DEPTH] = {"depth", PASS_FIRST_SAMPLE, false, {"Z"}},
    [PASS_POSITION] = {"position", PASS_FIRST_SAMPLE, false, {"position.X", "position.Y", "position.Z"}},
    [PASS_UV] = {"uv", PASS_FILTERED, false, {"uv.U", "uv.V"}},
};

int pass_named(const char *name, size_t length)
{
    for (int kind = 0; kind < PASS_KINDS; ++kind)
        if (strlen(PASSES[kind].name) == length && strncmp(name, PASSES[kind].name, length) == 0)
            return kind;
    return -1;
}

static double filter_weight(const Filter *filter, double radius, double x)
{
    if (filter->kind == FILTER_GAUSSIAN)
        return exp(-0.5 * pow(x / filter->sigma, 2)) - exp(-0.5 * pow(radius / filter->sigma, 2));
    return filter->kind == FILTER_TRIANGLE ? radius - fabs(x) : 1;
}

// The offsets that cut the filter into FILTER_STEPS slices of equal weight.
static void invert_filter(const Filter *filter, double radius, float *offsets)
{
    double sums[FILTER_CELLS + 1] = {0}, width = 2 * radius / FILTER_CELLS;
    for (int i = 0; i < FILTER_CELLS; ++i)
        sums[i + 1] = sums[i] + filter_weight(filter, radius, (i + 0.5) * width - radius);
    if (!(sums[FILTER_CELLS] > 0))
        return;
    for (int step = 0, cell = 0; step <= FILTER_STEPS / 2; ++step) {
        // An end slice is spread evenly, so it stops short of a tail that has next to no weight.
        double wanted = sums[FILTER_CELLS] * (step || filter->kind == FILTER_BOX ? step : 0.05) / FILTER_STEPS;
        while (cell + 1 < FILTER_CELLS && sums[cell + 1] <= wanted)
            ++cell;
        offsets[step] = (float)((cell + (wanted - sums[cell]) / (sums[cell + 1] - sums[cell])) * width - radius);
        offsets[FILTER_STEPS - step] = -offsets[step];
    }
}

// As pbrt's sensor: the time that the shutter is open, times the ISO over 100.
static double exposure(const Scene *scene, const Settings *settings)
{
    double time = fabs(scene->camera.shutter_close - scene->camera.shutter_open);
    return (time > 0 ? time : 1) * settings->iso / 100;
}

static FilmLayout describe_film(const Scene *scene, const Settings *settings)
{
    uint32_t crop[4];
    crop_pixels(settings, crop);
    double gain = exposure(scene, settings);
    FilmLayout film = {.crop_x = crop[0],
                       .crop_y = crop[2],
                       .width = crop[1] - crop[0],
                       .height = crop[3] - crop[2],
                       .pixel_floats = FILM_PASSES,
                       .is_transparent = settings->is_transparent,
                       .clamp_direct = (float)(settings->clamp_direct / gain),
                       .clamp_indirect = (float)(settings->clamp_indirect / gain),
                       .max_component = (float)(settings->max_component / gain)};
    for (uint32_t kind = 0; kind < PASS_KINDS; ++kind) {
        if (!(settings->passes >> kind & 1))
            continue;
        FilmPass pass = {kind, PASSES[kind].filter, 0, film.pixel_floats};
        while (pass.channels < COUNT_OF(PASSES[kind].channels) && PASSES[kind].channels[pass.channels])
            ++pass.channels;
        film.pixel_floats += pass.channels;
        film.passes[film.pass_count++] = pass;
    }
    film.slot_size = SLOT_PASSES + film.pass_count;
    for (int axis = 0; axis < 2 && settings->has_jitter; ++axis)
        invert_filter(&settings->filter, settings->filter.radius[axis], film.filter_offsets[axis]);
    return film;
}

static Camera describe_camera(const SceneCamera *source, const Settings *settings, Vec3 origin)
{
    double aspect = source->aspect > 0 ? source->aspect : (double)settings->width / settings->height;
    double window[4] = {-most(aspect, 1), most(aspect, 1), -most(1 / aspect, 1), most(1 / aspect, 1)};
    if (source->window[0] != source->window[1])
        memcpy(window, source->window, sizeof window);
    if (source->kind >= CAMERA_EQUAL_AREA)
        memcpy(window, (double[]){0, 1, 1, 0}, sizeof window);
    double scale = source->kind == CAMERA_PERSPECTIVE ? tan(radians(source->field_of_view) / 2) : 1;
    Camera camera = {.to_render = to_affine(compose(translation(vec_scale(origin, -1)), source->to_world)),
                     .corner = {(float)(scale * window[0]), (float)(scale * window[3])},
                     .step = {(float)(scale * (window[1] - window[0]) / settings->width),
                              (float)(scale * (window[2] - window[3]) / settings->height)},
                     .kind = source->kind,
                     .lens_radius = (float)source->lens_radius,
                     .focal_distance = (float)source->focal_distance,
                     .shutter_open = (float)source->shutter_open,
                     .shutter_close = (float)source->shutter_close};
    float pixel = sqrtf(fabsf(camera.step[0] * camera.step[1]));
    if (source->kind == CAMERA_ORTHOGRAPHIC)
        camera.pixel_width = pixel * (float)sqrt(vec_length(vec_cross(transform_column(&source->to_world, 0),
                                                                      transform_column(&source->to_world, 1))));
    else
        camera.pixel_spread = source->kind == CAMERA_PERSPECTIVE ? pixel : pixel * (float)sqrt(4 * M_PI);
    return camera;
}

Frame describe_frame(const Scene *scene, const Settings *settings, Vec3 origin)
{
    return (Frame){.camera = describe_camera(&scene->camera, settings, origin),
                   .film = describe_film(scene, settings),
                   .render_origin = vec_float4(origin, 0),
                   .seed = settings->seed,
                   .max_depth = settings->max_depth};
}

static Transform sensor_response(const Scene *scene, const Settings *settings)
{
    Transform gain = scaling(vec_splat(exposure(scene, settings)));
    if (settings->white_temperature == 0)
        return gain;
    float white[2];
    white_of_temperature(settings->white_temperature, white);
    return compose(gain, white_balance(&scene->space, white));
}

void develop_film(const Scene *scene, const Settings *settings, const FilmLayout *film, float *sums, Picture *picture)
{
    *picture = (Picture){settings->width,
                         settings->height,
                         film->crop_x,
                         film->crop_y,
                         film->width,
                         film->height,
                         {{"R", true}, {"G", true}, {"B", true}, {"A", true}},
                         4,
                         sums,
                         scene->space,
                         settings->is_transparent};
    for (const FilmPass *pass = film->passes; pass < film->passes + film->pass_count; ++pass)
        for (uint32_t c = 0; c < pass->channels; ++c)
            picture->channels[picture->channel_count++] =
                (PictureChannel){PASSES[pass->kind].channels[c], PASSES[pass->kind].is_colour};
    Transform response = sensor_response(scene, settings);
    // In place: a picture's pixel is a film's without its weight.
    float *to = sums;
    for (size_t i = 0; i < (size_t)film->width * film->height; ++i) {
        const float *from = sums + i * film->pixel_floats;
        double weight = from[FILM_WEIGHT];
        Float4 rgba = vec_float4(vec_scale(transform_vector(&response, vec_load(from + FILM_RGBA)), 1 / weight),
                                 from[FILM_RGBA + 3] / weight);
        memcpy(to, &rgba, sizeof rgba);
        to += 4;
        for (const FilmPass *pass = film->passes; pass < film->passes + film->pass_count; ++pass)
            for (uint32_t c = 0; c < pass->channels; ++c)
                *to++ = (float)(from[pass->film_offset + c] / (pass->filter == PASS_FILTERED ? weight : 1));
    }
}
