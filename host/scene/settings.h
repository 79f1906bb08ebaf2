// How a scene is to be rendered. The scene file sets these, and options override them.
#ifndef TESSERA_SCENE_SETTINGS_H
#define TESSERA_SCENE_SETTINGS_H

#include "base/maths.h"
#include "scene/filter.h"
#include "shared/buckets.h"
#include "shared/scene.h"

enum {
    MAX_IMAGE_SIDE = 1 << 16,
    MAX_IMAGE_PIXELS = 1 << 28,
    MAX_SAMPLES = 1 << SOBOL_INDEX_BITS,
    MAX_PATH_DEPTH = 65535,
    MAX_FILTER_WIDTH = 1000,
    MAX_SHADING_SAMPLES = 1024,
    MAX_SAMPLES_COLLECT = 256,
    MAX_SAMPLES_MOTION = 1024,
    MAX_BUCKET = 4096,
};

#define LEAST_SHADING_SAMPLES 1e-6

typedef enum { ENGINE_PBRRAYTRACE, ENGINE_RAYTRACE, ENGINE_PBRMICROPOLY, ENGINE_MICROPOLY, ENGINE_COUNT } Engine;

extern const char *const ENGINE_NAMES[ENGINE_COUNT];

static inline bool engine_is_classic(Engine engine) { return engine == ENGINE_RAYTRACE || engine == ENGINE_MICROPOLY; }
static inline bool engine_rasterizes(Engine engine) { return engine >= ENGINE_PBRMICROPOLY; }

typedef struct Watcher Watcher;
typedef struct Checkpoint Checkpoint;

// What only the micropolygon engines read.
typedef struct {
    uint32_t samples_collect, samples_motion;
    uint32_t ray_samples, bucket; // 0 leaves them to the renderer
    uint32_t shade_at;            // SHADE_AT_
    bool traces_blur, alpha_is_opacity;
} RasterSettings;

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
    RasterSettings raster;
    uint32_t width, height;
    double crop[4];         // x0, x1, y0, y1 as shares of the image, rounded up to pixels
    double unsplit_crop[4]; // of the picture that this is a part of
    uint32_t samples, seed, max_depth;
    uint32_t first_sample, end_sample; // the range of `samples` that is taken; an end of 0 is the last
    int32_t frame;                     // each has its own noise
    uint32_t lobe_limits[LOBE_LIMITS]; // one above MAX_LOBE_LIMIT is none
    double ao_factor, ao_distance;
    double shading_samples;
    uint64_t geometry_cache, texture_cache; // in bytes; 0 is what fits the device
    double noise, time_limit;               // 0 is off
    Filter filter;
    bool has_jitter, is_transparent, samples_all_lights;
    double clamp_direct, clamp_indirect, max_component; // 0 is off
    bool finds_clamp, reports_clamp;                    // the first in place of clamp_indirect
    double iso, white_temperature;                      // a temperature of 0 keeps colours as they are
    uint32_t passes;                                    // a bit for each PASS_ kind before PASS_EXPORT
    ExportPass exports[MAX_EXPORT_PASSES];
    uint32_t export_count;
    const char *sample_file; // where a micropolygon engine's samples are to go, or NULL
    Watcher *watcher;        // or NULL
    Checkpoint *checkpoint;  // or NULL
    bool keeps_unfinished;   // a render that is stopped gives its picture so far
    bool is_preview;         // so the packed scene serves any camera and pass, and lends its geometry to the next
} Settings;

// pbrt's, but for the filter.
Settings default_settings(void);
SceneCamera default_camera(void);

// Of a shading point that needs more than one path.
static inline uint32_t ray_samples(const Settings *settings)
{
    enum { CLASSIC_RAY_SAMPLES = 4 };
    return settings->raster.ray_samples          ? settings->raster.ray_samples
           : engine_is_classic(settings->engine) ? CLASSIC_RAY_SAMPLES
                                                 : settings->samples;
}

// x0, x1, y0, y1 in pixels, ends excluded.
void crop_pixels(const Settings *settings, uint32_t pixels[4]);

#endif
