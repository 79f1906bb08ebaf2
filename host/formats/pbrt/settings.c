// Directives that say how to render: camera, film, filter, sampler and integrator.
#include "formats/pbrt/legacy.h"
#include "scene/motion.h"

#include <float.h>
#include <string.h>

static void get_seed(Parser *parser)
{
    double seed = get_float(&parser->parameters, "seed", parser->scene->settings.seed, INT32_MIN, UINT32_MAX);
    parser->scene->settings.seed = (uint32_t)(int64_t)seed;
}

void read_option(Parser *parser)
{
    Settings *settings = &parser->scene->settings;
    parser->parameters.first = take_option(parser->lexer, &parser->scratch);
    get_seed(parser);
    settings->has_jitter = !get_bool(&parser->parameters, "disablepixeljitter", !settings->has_jitter);
    ignore_parameters(&parser->parameters, "disablewavelengthjitter rendercoordsys wavefront");
}

static void place_camera(Parser *parser, SceneCamera *camera)
{
    Motion to_camera = parser->state.transform;
    Transform *keys = current_keys(parser) ? copy_keys(parser, to_camera) : NULL;
    bool has_view = invert(&to_camera.first, &camera->to_world);
    for (uint32_t key = 0; keys && key < key_count(parser->scene); ++key)
        has_view &= invert(to_camera.keys + key, keys + key);
    if (!has_view)
        PARSE_ERROR(parser, "the camera's transform flattens space, so it has no view");
    camera->keys = keys;
    name_coordinate_system(parser, "camera", (Motion){camera->to_world, keys});
}

void settle_camera(Parser *parser)
{
    SceneCamera *camera = &parser->scene->camera;
    if (!camera->keys)
        return;
    Track track = make_track(parser->scene, camera->keys, vec_splat(0), camera->keys[0]);
    Transform pose = track_pose(&track, camera->shutter_open), inverse;
    if (invert(&pose, &inverse))
        camera->to_world = pose;
}

void read_camera(Parser *parser)
{
    read_typed(parser, TARGET_NONE);
    Parameters *parameters = &parser->parameters;
    SceneCamera camera = default_camera();
    place_camera(parser, &camera);
    parser->scene->camera_medium = parser->state.outside_medium;
    camera.shutter_open = get_any_float(parameters, "shutteropen", 0);
    camera.shutter_close = get_any_float(parameters, "shutterclose", 1);
    camera.aspect = get_float(parameters, "frameaspectratio", 0, 1e-6, 1e6);
    camera.lens_radius = get_float(parameters, "lensradius", 0, 0, FLT_MAX);
    camera.focal_distance =
        get_float(parameters, "focaldistance", camera.focal_distance, camera.lens_radius > 0 ? FLT_MIN : 0, FLT_MAX);
    const Parameter *window = find_counted(parameters, "screenwindow", ANY_NUMBER, 4);
    if (window)
        memcpy(camera.window, window->numbers, sizeof camera.window);
    if (window && (camera.window[0] == camera.window[1] || camera.window[2] == camera.window[3]))
        PARSE_ERROR(parser, "the screenwindow has no area");
    if (camera.shutter_open == camera.shutter_close)
        PARSE_WARNING(parser, "the shutter is open for no time; the picture is exposed as for 1 unit");

    if (type_is(parser, "perspective")) {
        camera.field_of_view = get_float(parameters, "fov", camera.field_of_view, 1e-6, 179.999);
        double half = get_float(parameters, "halffov", 0, -FLT_MAX, 89.999);
        camera.field_of_view = half > 0 ? most(2 * half, 1e-6) : camera.field_of_view;
    } else if (type_is(parser, "orthographic")) {
        camera.kind = CAMERA_ORTHOGRAPHIC;
    } else if (type_is(parser, "spherical environment")) {
        camera.kind = CAMERA_EQUAL_AREA +
                      get_choice(parameters, "mapping", "equalarea equirectangular", type_is(parser, "environment"));
        camera.lens_radius = 0;
    } else if (type_is(parser, "realistic")) {
        camera.field_of_view = 40;
        warn_not_built(parser, "a perspective camera with a 40 degree view takes its place");
    } else {
        refuse_unknown_type(parser, "perspective orthographic spherical");
    }
    parser->scene->camera = camera;
}

void set_crop(Parser *parser, const double bounds[4], bool is_window, Place place)
{
    Settings *settings = &parser->scene->settings;
    for (size_t axis = 0; axis < 2; ++axis) {
        double size = is_window ? 1 : axis ? settings->height : settings->width, *ends = settings->crop + 2 * axis;
        ends[0] = most(ends[0], least(bounds[2 * axis], bounds[2 * axis + 1]) / size);
        ends[1] = least(ends[1], most(bounds[2 * axis], bounds[2 * axis + 1]) / size);
    }
    uint32_t pixels[4];
    crop_pixels(settings, pixels);
    if (pixels[0] >= pixels[1] || pixels[2] >= pixels[3])
        set_error_at(parser->error, place, "%s holds no pixel of the image", is_window ? "cropwindow" : "pixelbounds");
}

static void get_crop(Parser *parser, Settings *settings)
{
    const Parameter *bounds = find_counted(&parser->parameters, "pixelbounds", ANY_NUMBER, 4);
    const Parameter *window = find_counted(&parser->parameters, "cropwindow", ANY_NUMBER, 4);
    const Parameter *crop = window ? window : bounds;
    memcpy(settings->crop, default_settings().crop, sizeof settings->crop);
    if (crop)
        set_crop(parser, crop->numbers, window != NULL, crop->place);
}

void read_film(Parser *parser)
{
    read_typed(parser, TARGET_NONE);
    Scene *scene = parser->scene;
    Settings *settings = &scene->settings;
    Parameters *parameters = &parser->parameters;
    settings->width = get_integer(parameters, "xresolution", 1280, 1, MAX_IMAGE_SIDE);
    settings->height = get_integer(parameters, "yresolution", 720, 1, MAX_IMAGE_SIDE);
    if ((uint64_t)settings->width * settings->height > MAX_IMAGE_PIXELS)
        PARSE_ERROR(parser, "%u x %u is more than the limit of %d pixels", settings->width, settings->height,
                    MAX_IMAGE_PIXELS);
    get_crop(parser, settings);
    double scale = get_float(parameters, "scale", 1, 1e-8, 1e10);
    settings->iso = get_float(parameters, "iso", 100 * scale, 1e-6, 1e12);
    settings->white_temperature = get_float(parameters, "whitebalance", 0, 0, 1e6);
    if (settings->white_temperature > 0 && settings->white_temperature < 1000)
        PARSE_ERROR(parser, "whitebalance must be 0, or at least 1000 kelvin");
    settings->max_component = get_float(parameters, "maxcomponentvalue",
                                        scale * get_float(parameters, "maxsampleluminance", 0, 0, FLT_MAX), 0, FLT_MAX);
    const char *output = get_string(parameters, "filename", ""), *sensor = get_string(parameters, "sensor", "cie1931");
    scene->output = *output ? pool_text(&scene->texts, output, strlen(output), parser->error) : NULL;
    if (strcmp(sensor, "cie1931") != 0) {
        PARSE_WARNING(parser, "the sensor \"%s\" is not supported: the film sees as the CIE 1931 observer", sensor);
        settings->white_temperature = settings->white_temperature > 0 ? settings->white_temperature : 6500;
    }
    ignore_parameters(parameters, "diagonal savefp16");
    scene->space = *parser->state.space;
    parser->has_film = true;
    parser->is_v3 = type_is(parser, "image");
    if (type_is(parser, "gbuffer spectral"))
        warn_not_built(parser, "an RGB film takes its place");
    else if (!type_is(parser, "rgb image"))
        refuse_unknown_type(parser, "rgb");
}

void read_pixel_filter(Parser *parser)
{
    // In the order of FilterKind, then another name for the triangle.
    static const char known[] = "box triangle gaussian mitchell catrom hanning blackman sinc bartlett";
    // Where pbrt's differ from the usual ones.
    static const double widths[] = {[FILTER_TRIANGLE] = 4, [FILTER_GAUSSIAN] = 3, [FILTER_SINC] = 8};
    read_typed(parser, TARGET_NONE);
    Parameters *parameters = &parser->parameters;
    int kind = type_is(parser, "bartlett") ? FILTER_TRIANGLE : word_position(known, parser->type);
    if (kind < 0) {
        refuse_unknown_type(parser, known);
        return;
    }
    Filter filter = make_filter((FilterKind)kind, widths[kind]);
    // What pbrt-v3 calls a width is a radius too.
    bool has_width = has_parameter(parameters, "xwidth") || has_parameter(parameters, "ywidth");
    double usual = has_width && kind == FILTER_GAUSSIAN ? 2 : filter.radius[0];
    filter.radius[0] = get_float(parameters, has_width ? "xwidth" : "xradius", usual, 0, MAX_FILTER_WIDTH / 2.0);
    filter.radius[1] = get_float(parameters, has_width ? "ywidth" : "yradius", usual, 0, MAX_FILTER_WIDTH / 2.0);
    parser->legacy.has_plain_gaussian = kind == FILTER_GAUSSIAN && !has_width &&
                                        !has_parameter(parameters, "xradius") && !has_parameter(parameters, "yradius");
    if (kind == FILTER_GAUSSIAN) {
        filter.sigma = get_float(parameters, "sigma", sqrt(0.5 / get_float(parameters, "alpha", 2, 1e-3, 1e5)), 1e-3,
                                 MAX_FILTER_WIDTH);
    } else if (kind == FILTER_MITCHELL) {
        filter.b = get_float(parameters, "B", filter.b, -10, 10);
        filter.c = get_float(parameters, "C", filter.c, -10, 10);
    } else if (kind == FILTER_SINC) {
        filter.tau = get_float(parameters, "tau", 3, 1e-3, 1e6);
    }
    parser->scene->settings.filter = filter;
}

// Every sampler gives Owen-scrambled Sobol points: only the count and the seed matter.
void read_sampler(Parser *parser)
{
    static const char known[] =
        "zsobol sobol paddedsobol halton independent pmj02bn stratified random 02sequence lowdiscrepancy maxmindist";
    read_typed(parser, TARGET_NONE);
    Parameters *parameters = &parser->parameters;
    uint32_t samples = default_settings().samples;
    if (type_is(parser, "stratified"))
        samples = get_integer(parameters, "xsamples", 4, 1, 1024) * get_integer(parameters, "ysamples", 4, 1, 1024);
    parser->scene->settings.samples =
        get_integer(parameters, "pixelsamples", type_is(parser, "independent random") ? 4 : samples, 1, MAX_SAMPLES);
    get_seed(parser);
    parser->scene->settings.has_jitter &= !get_bool(parameters, "samplepixelcenter", false);
    ignore_parameters(parameters, "randomization jitter dimensions");
    if (!type_is(parser, known))
        refuse_unknown_type(parser, known);
}

static RasterSettings get_raster_settings(Parameters *parameters)
{
    RasterSettings raster = default_settings().raster;
    raster.samples_collect = get_integer(parameters, "samplescollect", raster.samples_collect, 1, MAX_SAMPLES_COLLECT);
    raster.samples_motion = get_integer(parameters, "samplesmotion", raster.samples_motion, 1, MAX_SAMPLES_MOTION);
    raster.ray_samples = get_integer(parameters, "raysamples", 0, 1, MAX_SAMPLES);
    raster.bucket = get_integer(parameters, "bucket", 0, 1, MAX_BUCKET);
    raster.shade_at = get_choice(parameters, "shadeat", "vertices corner centre", SHADE_AT_VERTICES);
    raster.traces_blur = get_bool(parameters, "traceblur", false);
    raster.alpha_is_opacity = get_bool(parameters, "alphaisopacity", false);
    return raster;
}

void read_integrator(Parser *parser)
{
    static const char known[] =
        "pbrraytrace raytrace pbrmicropoly micropoly volpath path simplepath simplevolpath bdpt mlt sppm lightpath "
        "randomwalk ambientocclusion directlighting whitted";
    read_typed(parser, TARGET_NONE);
    Settings *settings = &parser->scene->settings;
    Parameters *parameters = &parser->parameters;
    settings->max_depth = get_integer(parameters, "maxdepth", default_settings().max_depth, 0, MAX_PATH_DEPTH);
    settings->clamp_direct = get_float(parameters, "clampdirect", 0, 0, FLT_MAX);
    const Parameter *clamp = find_parameter(parameters, "clampindirect", ANY_NUMBER | 1 << TYPE_STRING);
    settings->finds_clamp =
        clamp && clamp->type == TYPE_STRING && get_choice(parameters, "clampindirect", "auto", 0) == 0;
    settings->clamp_indirect = settings->finds_clamp ? 0 : get_float(parameters, "clampindirect", 0, 0, FLT_MAX);
    settings->shading_samples = get_shading_samples(parser, default_settings().shading_samples);
    static const char *const limits[LOBE_LIMITS] = {"maxdiffuse", "maxglossy", "maxtransmission"};
    for (int k = 0; k < LOBE_LIMITS; ++k)
        settings->lobe_limits[k] = get_integer(parameters, limits[k], UINT32_MAX, 0, MAX_LOBE_LIMIT);
    settings->ao_factor = get_float(parameters, "ao", 0, 0, 1e12);
    settings->ao_distance = get_float(parameters, "aodistance", default_settings().ao_distance, 0, 1e30);
    settings->noise = get_float(parameters, "noise", 0, 0, 1);
    settings->time_limit = get_float(parameters, "timelimit", 0, 0, 1e9);
    settings->samples_all_lights = get_bool(parameters, "alllights", false);
    settings->is_transparent = get_bool(parameters, "transparent", false);
    if (get_bool(parameters, "regularize", false))
        PARSE_WARNING(parser, "regularize is not supported: glossy surfaces keep their roughness");
    // These steer other ways to the same picture.
    ignore_parameters(parameters, "lightsampler lightsamplestrategy strategy rrthreshold iterations numiterations "
                                  "photonsperiteration imagewritefrequency radius bootstrapsamples chains "
                                  "mutationsperpixel largestepprobability sigma");
    const Parameter *bounds = find_counted(parameters, "pixelbounds", ANY_NUMBER, 4);
    parser->legacy.bounds_place = bounds ? bounds->place : (Place){0};
    if (bounds)
        memcpy(parser->legacy.pixel_bounds, bounds->numbers, sizeof parser->legacy.pixel_bounds);
    settings->raster = get_raster_settings(parameters);
    settings->has_jitter = get_bool(parameters, "jitter", settings->has_jitter);
    settings->engine = ENGINE_PBRRAYTRACE;
    for (Engine engine = 0; engine < ENGINE_COUNT; ++engine)
        settings->engine = type_is(parser, ENGINE_NAMES[engine]) ? engine : settings->engine;
    if (!type_is(parser, known))
        refuse_unknown_type(parser, known);
}

// No accelerator changes the picture.
void read_accelerator(Parser *parser)
{
    read_typed(parser, TARGET_NONE);
    ignore_all_parameters(&parser->parameters);
}
