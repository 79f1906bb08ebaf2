#include "render/film.h"

#include "render/filter_table.h"
#include "render/passes.h"
#include "scene/spectrum.h"

#include <string.h>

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
                       .exposure = (float)gain,
                       .has_fog = scene->fog != 0,
                       .is_transparent = settings->is_transparent,
                       .clamp_direct = (float)(settings->clamp_direct / gain),
                       .clamp_indirect = (float)(settings->clamp_indirect / gain),
                       .max_component = (float)(settings->max_component / gain)};
    lay_out_passes(scene, settings, &film);
    if (settings->has_jitter)
        tabulate_filter(&settings->filter, &film.filter);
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

// From the space that shaders work in. x and y run from 0 to 1 across the picture, from its bottom left.
static Transform shading_to_ndc(const SceneCamera *source, const Camera *camera, const Settings *settings)
{
    Transform to_camera = identity_transform();
    invert(&source->to_world, &to_camera);
    Transform turn = without_scale(&source->to_world);
    for (int row = 0; row < 3; ++row)
        to_camera.m[row][3] = 0;
    double x = 1 / ((double)camera->step[0] * settings->width), y = -1 / ((double)camera->step[1] * settings->height);
    Transform project = {{{x, 0, 0, 0}, {0, y, 0, 0}, {0, 0, 1, 0}}};
    int column = source->kind == CAMERA_ORTHOGRAPHIC ? 3 : 2;
    project.m[0][column] = -x * camera->corner[0];
    project.m[1][column] = 1 - y * camera->corner[1];
    project = compose(project, compose(to_camera, turn));
    double depth = 1 / project.m[2][2], across = source->kind == CAMERA_ORTHOGRAPHIC ? 1 : depth;
    return compose(scaling((Vec3){across, across, depth}), project);
}

Frame describe_frame(const Scene *scene, const Settings *settings, Vec3 origin)
{
    const Transform *to_world = &scene->camera.to_world;
    Camera camera = describe_camera(&scene->camera, settings, origin);
    Transform to_ndc = shading_to_ndc(&scene->camera, &camera, settings), from_ndc = identity_transform();
    invert(&to_ndc, &from_ndc);
    Transform to_render = compose(translation(vec_scale(origin, -1)), *to_world), to_camera = identity_transform();
    invert(&to_render, &to_camera);
    Frame frame = {.camera = camera,
                   .film = describe_film(scene, settings),
                   .render_origin = vec_float4(origin, 0),
                   .from_shading_space = to_affine(
                       compose(translation(vec_sub(transform_column(to_world, 3), origin)), without_scale(to_world))),
                   .to_ndc = to_affine(to_ndc),
                   .from_ndc = to_affine(from_ndc),
                   .seed = settings->seed + (uint32_t)settings->frame * 0x9e3779b9U,
                   .max_depth = settings->max_depth,
                   .to_camera = to_affine(to_camera),
                   .ao_factor = (float)settings->ao_factor,
                   .ao_distance = (float)settings->ao_distance,
                   .image_sharpness = 0.25F, // the pixel's samples do the rest
                   .texture_sharpness = (float)(1 / sqrt(least(settings->samples, SHARP_SAMPLES)))};
    for (uint32_t k = 0; k < LOBE_LIMITS; ++k) {
        bool is_limited = settings->lobe_limits[k] <= MAX_LOBE_LIMIT;
        frame.lobe_counted |= (uint32_t)is_limited << k * LOBE_COUNT_BITS;
        frame.lobe_start |= (is_limited ? MAX_LOBE_LIMIT - settings->lobe_limits[k] : 0) << k * LOBE_COUNT_BITS;
    }
    return frame;
}

Transform sensor_response(const Scene *scene, const Settings *settings)
{
    Transform gain = scaling(vec_splat(exposure(scene, settings)));
    if (settings->white_temperature == 0)
        return gain;
    float white[2];
    white_of_temperature(settings->white_temperature, white);
    return compose(gain, white_balance(&scene->space, white));
}

bool describe_picture(const Scene *scene, const Settings *settings, const FilmLayout *film, Picture *picture,
                      Error *error)
{
    *picture = (Picture){
        .full_width = settings->width,
        .full_height = settings->height,
        .x = film->crop_x,
        .y = film->crop_y,
        .width = film->width,
        .height = film->height,
        .channels = {{"R", true, JOIN_MEAN}, {"G", true, JOIN_MEAN}, {"B", true, JOIN_MEAN}, {"A", true, JOIN_MEAN}},
        .channel_count = 4,
        .space = scene->space,
        .is_transparent = settings->is_transparent || scene->has_holdouts};
    return name_passes(scene, settings, film, picture, error);
}

float *develop_pixel(const FilmLayout *film, const Transform *response, const float *sums, double weight,
                     float *channels)
{
    Float4 rgba = vec_float4(vec_scale(transform_vector(response, vec_load(sums + FILM_RGBA)), 1 / weight),
                             sums[FILM_RGBA + 3] / weight);
    memcpy(channels, &rgba, sizeof rgba);
    return develop_passes(film, response, sums, weight, channels + 4);
}

// In place: a picture's pixel is never larger than a film's.
void develop_film(const Scene *scene, const Settings *settings, const FilmLayout *film, float *sums, Picture *picture)
{
    Transform response = sensor_response(scene, settings);
    float *to = picture->values = sums;
    for (size_t i = 0; i < (size_t)film->width * film->height; ++i) {
        const float *from = sums + i * film->pixel_floats;
        to = develop_pixel(film, &response, from, from[FILM_WEIGHT], to);
    }
}
