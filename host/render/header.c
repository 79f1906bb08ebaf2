#include "render/header.h"

#include "render/film.h"
#include "scene/mattes.h"

#include <stdio.h>

static const double AFFINE_ROW[4] = {0, 0, 0, 1};

// Only those that are in force.
static bool describe_shortcuts(const Settings *settings, Picture *picture, Error *error)
{
    static const char *const limits[LOBE_LIMITS] = {"tessera/maxDiffuse", "tessera/maxGlossy",
                                                    "tessera/maxTransmission"};
    for (size_t k = 0; k < LOBE_LIMITS; ++k)
        if (settings->lobe_limits[k] <= MAX_LOBE_LIMIT &&
            !add_picture_integer(picture, limits[k], (int32_t)settings->lobe_limits[k], error))
            return false;
    if (settings->noise > 0 && !add_picture_number(picture, "tessera/noise", settings->noise, error))
        return false;
    return settings->ao_factor == 0 ||
           (add_picture_number(picture, "tessera/ao", settings->ao_factor, error) &&
            add_picture_number(picture, "tessera/aoDistance", settings->ao_distance, error));
}

bool describe_filtering(const Filter *filter, Picture *picture, Error *error)
{
    return add_picture_text(picture, "software", "Tessera " TESSERA_VERSION, error) &&
           add_picture_text(picture, "tessera/filter", FILTER_NAMES[filter->kind], error) &&
           add_picture_number(picture, "tessera/filterWidth", 2 * filter->radius[0], error);
}

static bool describe_settings(const Settings *settings, Picture *picture, Error *error)
{
    char seed[16]; // as text, because the format's integers are signed
    snprintf(seed, sizeof seed, "%u", settings->seed);

    return describe_filtering(&settings->filter, picture, error) &&
           add_picture_text(picture, "tessera/engine", ENGINE_NAMES[settings->engine], error) &&
           add_picture_integer(picture, "tessera/spp", (int32_t)settings->samples, error) &&
           add_picture_text(picture, "tessera/seed", seed, error) &&
           add_picture_integer(picture, "tessera/maxDepth", (int32_t)settings->max_depth, error) &&
           add_picture_number(picture, "tessera/clampDirect", settings->clamp_direct, error) &&
           add_picture_number(picture, "tessera/clampIndirect", settings->clamp_indirect, error) &&
           add_picture_number(picture, "tessera/shadingSamples", settings->shading_samples, error) &&
           add_picture_number(picture, "isoSpeed", settings->iso, error);
}

static bool describe_raster(const Settings *settings, Picture *picture, Error *error)
{
    static const char *const places[] = {
        [SHADE_AT_VERTICES] = "vertices", [SHADE_AT_CORNER] = "corner", [SHADE_AT_CENTRE] = "centre"};
    const RasterSettings *raster = &settings->raster;
    return !engine_rasterizes(settings->engine) ||
           (add_picture_integer(picture, "tessera/samplesCollect", (int32_t)raster->samples_collect, error) &&
            add_picture_integer(picture, "tessera/samplesMotion", (int32_t)raster->samples_motion, error) &&
            add_picture_integer(picture, "tessera/raySamples", (int32_t)ray_samples(settings), error) &&
            add_picture_text(picture, "tessera/shadeAt", places[raster->shade_at], error) &&
            add_picture_integer(picture, "tessera/traceBlur", raster->traces_blur, error));
}

static bool describe_lens(const SceneCamera *camera, Picture *picture, Error *error)
{
    static const char *const kinds[] = {[CAMERA_PERSPECTIVE] = "perspective",
                                        [CAMERA_ORTHOGRAPHIC] = "orthographic",
                                        [CAMERA_EQUAL_AREA] = "equalarea",
                                        [CAMERA_LATITUDE_LONGITUDE] = "equirectangular"};
    return add_picture_text(picture, "tessera/camera", kinds[camera->kind], error) &&
           add_picture_number(picture, "tessera/shutterOpen", camera->shutter_open, error) &&
           add_picture_number(picture, "expTime", fabs(camera->shutter_close - camera->shutter_open), error) &&
           (camera->kind != CAMERA_PERSPECTIVE ||
            add_picture_number(picture, "tessera/fov", camera->field_of_view, error)) &&
           (camera->lens_radius == 0 ||
            (add_picture_number(picture, "tessera/lensRadius", camera->lens_radius, error) &&
             add_picture_number(picture, "focus", camera->focal_distance, error)));
}

// OpenEXR's NDC run from 0 to 1 across the display window, from its top left. Their z is free: in perspective it is
// 1 - 1 / depth here, which keeps the matrix invertible.
static bool describe_projection(const Scene *scene, const Settings *settings, const Transform *to_camera,
                                Picture *picture, Error *error)
{
    Camera camera = describe_frame(scene, settings, vec_splat(0)).camera;
    bool is_perspective = camera.kind == CAMERA_PERSPECTIVE;
    if (!is_perspective && camera.kind != CAMERA_ORTHOGRAPHIC)
        return true;
    double x = 1 / ((double)camera.step[0] * settings->width), y = 1 / ((double)camera.step[1] * settings->height);
    Transform project = {{{x, 0, 0, 0}, {0, y, 0, 0}, {0, 0, 1, is_perspective ? -1 : 0}}};
    project.m[0][is_perspective ? 2 : 3] = -x * camera.corner[0];
    project.m[1][is_perspective ? 2 : 3] = -y * camera.corner[1];
    project = compose(project, *to_camera);
    return add_picture_matrix(picture, "worldToNDC", &project, is_perspective ? to_camera->m[2] : AFFINE_ROW, error);
}

static bool describe_mattes(const Scene *scene, uint32_t kind, Picture *picture, Error *error)
{
    char *manifest = matte_manifest(scene, kind, error);
    const char *const entries[][2] = {{"name", MATTE_LAYERS[kind]},
                                      {"hash", "MurmurHash3_32"},
                                      {"conversion", "uint32_to_float32"},
                                      {"manifest", manifest}};
    bool done = manifest != NULL;
    for (size_t k = 0; done && k < COUNT_OF(entries); ++k) {
        char name[64];
        snprintf(name, sizeof name, "cryptomatte/%07x/%s", murmur_hash(MATTE_LAYERS[kind]) >> 4, entries[k][0]);
        done = add_picture_text(picture, name, entries[k][1], error);
    }
    free(manifest);
    return done;
}

bool describe_render(const Scene *scene, const Settings *settings, Picture *picture, Error *error)
{
    Transform to_camera = identity_transform();
    invert(&scene->camera.to_world, &to_camera);
    for (uint32_t kind = 0; kind < MATTE_KINDS && settings->passes >> PASS_CRYPTOMATTE & 1; ++kind)
        if (!describe_mattes(scene, kind, picture, error))
            return false;
    return describe_settings(settings, picture, error) && describe_shortcuts(settings, picture, error) &&
           describe_raster(settings, picture, error) && describe_lens(&scene->camera, picture, error) &&
           add_picture_matrix(picture, "worldToCamera", &to_camera, AFFINE_ROW, error) &&
           describe_projection(scene, settings, &to_camera, picture, error);
}
