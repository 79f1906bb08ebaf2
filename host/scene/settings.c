#include "scene/settings.h"

const char *const ENGINE_NAMES[ENGINE_COUNT] = {"pbrraytrace", "raytrace", "pbrmicropoly", "micropoly"};

Settings default_settings(void)
{
    return (Settings){.raster = {.samples_collect = 4, .samples_motion = 1},
                      .width = 1280,
                      .height = 720,
                      .crop = {0, 1, 0, 1},
                      .samples = 16,
                      .max_depth = 5,
                      .lobe_limits = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
                      .ao_distance = 1,
                      .shading_samples = 1,
                      .filter = make_filter(FILTER_GAUSSIAN, 0),
                      .has_jitter = true,
                      .iso = 100};
}

SceneCamera default_camera(void)
{
    return (SceneCamera){.to_world = identity_transform(),
                         .kind = CAMERA_PERSPECTIVE,
                         .field_of_view = 90,
                         .focal_distance = 1e6,
                         .shutter_close = 1};
}

void crop_pixels(const Settings *settings, uint32_t pixels[4])
{
    for (int k = 0; k < 4; ++k) // the margin keeps a share that came from whole pixels exact
        pixels[k] = (uint32_t)most(
            ceil(clamp(settings->crop[k], 0, 1) * (k < 2 ? settings->width : settings->height) - 1e-6), 0);
}
