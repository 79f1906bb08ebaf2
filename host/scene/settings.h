// How a scene is to be rendered. The scene file sets these, and options override them.
#ifndef TESSERA_SCENE_SETTINGS_H
#define TESSERA_SCENE_SETTINGS_H

#include "base/maths.h"
#include "scene/filter.h"
#include "shared/frame.h"
#include "shared/scene.h"

enum {
    MAX_IMAGE_SIDE = 1 << 16,
    MAX_IMAGE_PIXELS = 1 << 28,
    MAX_SAMPLES = 1 << SOBOL_INDEX_BITS,
    MAX_PATH_DEPTH = 65535,
    MAX_FILTER_WIDTH = 1000,
    MAX_SHADING_SAMPLES = 1024,
};

#define LEAST_SHADING_SAMPLES 1e-6

typedef enum { ENGINE_PBRRAYTRACE, ENGINE_RAYTRACE } Engine;

// A shader's export that is a layer of the picture.
typedef struct {
    const char *name;
    uint32_t components;
} ExportPass;

typedef struct {
    Transform to_world;    // when the shutter opens
    const Transform *keys; // of that, if it moves
    uint32_t kind;         // CAMERA_
    double field_of_view;  // in degrees, across the screen window's span of -1 to 1
    double lens_radius, focal_distance;
    double aspect;    // 0 takes the image's
    double window[4]; // x0, x1, y0, y1; all 0 follows the aspect
    double shutter_open, shutter_close;
} SceneCamera;

typedef struct {
    Engine engine;
    uint32_t width, height;
    double crop[4]; // x0, x1, y0, y1 as shares of the image, rounded up to pixels
    uint32_t samples, seed, max_depth;
    uint32_t lobe_limits[LOBE_LIMITS]; // one above MAX_LOBE_LIMIT is none
    double ao_factor, ao_distance;
    double shading_samples;
    uint64_t geometry_cache;  // in bytes; 0 is what fits the device
    double noise, time_limit; // 0 is off
    Filter filter;
    bool has_jitter, is_transparent, samples_all_lights;
    double clamp_direct, clamp_indirect, max_component; // 0 is off
    bool finds_clamp, reports_clamp;                    // the first in place of clamp_indirect
    double iso, white_temperature;                      // a temperature of 0 keeps colours as they are
    uint32_t passes;                                    // a bit for each PASS_ kind before PASS_EXPORT
    ExportPass exports[MAX_EXPORT_PASSES];
    uint32_t export_count;
} Settings;

// pbrt's, but for the filter.
Settings default_settings(void);
SceneCamera default_camera(void);

// x0, x1, y0, y1 in pixels, ends excluded.
void crop_pixels(const Settings *settings, uint32_t pixels[4]);

#endif
