// What changes from one render of a scene to the next: camera, film and the run of samples.
#ifndef KERNELS_SHARED_FRAME_H
#define KERNELS_SHARED_FRAME_H

#include "shared/types.h"

enum { CAMERA_PERSPECTIVE, CAMERA_ORTHOGRAPHIC, CAMERA_EQUAL_AREA, CAMERA_LATITUDE_LONGITUDE };

typedef struct {
    Affine to_render;
    // Pixel (x, y) lies at corner + (x, y) * step: on the plane z = 1, or for spherical cameras in [0, 1]^2.
    float corner[2], step[2];
    u32 kind;
    float lens_radius, focal_distance;
    float pixel_width, pixel_spread; // a pixel's cone, in render space
    float shutter_open, shutter_close;
    u32 padding;
} Camera;

// A sample's slot, in Float4s. Passes that are on follow.
enum {
    SLOT_DIRECT,   // w: alpha
    SLOT_INDIRECT, // w: the filter's weight
    SLOT_PASSES,
};

enum {
    PASS_DEPTH,
    PASS_POSITION,
    PASS_UV,
    PASS_ALBEDO,
    PASS_NORMAL,
    PASS_MOTION,
    PASS_AO,
    PASS_SAMPLES,
    PASS_LIGHT,
    PASS_LIGHT_GROUPS, // in a slot, the direct and the indirect light of each
    PASS_CRYPTOMATTE,
    // These two are for the host, and no part of the picture.
    PASS_REMOVED, // by the clamps
    PASS_HISTOGRAM,
    // These two are for the preview.
    PASS_INDIRECT,
    PASS_GRIDS,

    PASS_EXPORT,
    MAX_EXPORT_PASSES = 24,
    MAX_PASSES = PASS_EXPORT + MAX_EXPORT_PASSES,
    MAX_LIGHT_GROUPS = 32,
    MATTE_PLACES = 8, // the ids that a pixel keeps, of objects and again of materials
};
enum { PASS_FILTERED, PASS_UNFILTERED };

SHARED_FUNCTION u32 is_light_pass(u32 kind)
{
    return kind == PASS_LIGHT || kind == PASS_LIGHT_GROUPS || kind == PASS_INDIRECT;
}

// What light did at the surface nearest the camera.
enum { SCATTER_DIFFUSE, SCATTER_GLOSSY, SCATTER_TRANSMISSION, SCATTER_SUBSURFACE, SCATTER_VOLUME, SCATTER_KINDS };

// The fields of the light passes in a slot. All indirect light came by one bounce, whose split is that of its total.
enum {
    LEDGER_EMISSION,
    LEDGER_BACKGROUND,
    LEDGER_DIRECT,
    LEDGER_SAMPLED_SPLIT = LEDGER_DIRECT + SCATTER_KINDS,
    LEDGER_BOUNCED_SPLIT,
    LEDGER_FIELDS,
};

// A pixel of the pilot: the sum of its samples' direct light and of its square, then a histogram of their indirect
// light. A bin has a count, a sum, and a sum of squares. All is after the film's exposure.
enum { HISTOGRAM_DIRECT, HISTOGRAM_DIRECT_SQUARES, HISTOGRAM_FIRST_BIN };
enum { HISTOGRAM_LOWEST_POWER = -16, HISTOGRAM_BINS_A_POWER = 4, HISTOGRAM_BINS = 44 * HISTOGRAM_BINS_A_POWER };

// A path counts its diffuse, glossy and transmission bounces in ten bits each, of which the highest says "too many".
enum { LOBE_LIMITS = 3, LOBE_COUNT_BITS = 10, MAX_LOBE_LIMIT = 511, LOBE_LIMIT_BITS = 0x20080200 };

// A film pixel, in floats: sums of weighted samples. Passes that are on follow.
enum { FILM_RGBA = 0, FILM_WEIGHT = 4, FILM_PASSES = 5, FILTER_STEPS = 256, MAX_GROUP_SAMPLES = 16 };

typedef struct {
    u32 kind, filter;
    u32 field;               // its first in a slot
    u32 film_offset, floats; // in a pixel
    u32 name;                // of a shader's export
} FilmPass;

// Where there are two of a thing, the first is for the positive lobes and the second for the negative.
typedef struct {
    u32 period;                            // one sample in so many is negative: 0, or a divisor of MAX_GROUP_SAMPLES
    float negative_ratio;                  // the weight of the negative lobes over that of the positive
    float negative_x_chances[2];           // that the curve in x is negative there
    float offsets[2][2][FILTER_STEPS + 1]; // for x and for y, the inverse distribution of the distance from the centre
} FilterTable;

typedef struct {
    u32 crop_x, crop_y, width, height; // the pixels that are rendered
    u32 pixel_floats, slot_size;
    u32 pass_count;
    u32 is_transparent;
    float clamp_direct, clamp_indirect, max_component; // 0 is off
    float exposure;
    u32 has_fog;
    u32 fields[PASS_EXPORT]; // as in each kind's FilmPass; 0 if it is off
    FilmPass passes[MAX_PASSES];
    FilterTable filter;
} FilmLayout;

// For adaptive sampling. One work-group measures MEASURED_TILES.
enum { NOISE_TILE_SIDE = 8, MEASURED_TILES = 128 };

// Of a pixel's blocks of samples: see film/noise.h.
typedef struct {
    float open_block[4];
    float colour_squares, alpha_squares;
} PixelSpread;

typedef struct {
    float variance; // relative
    u32 has_black;  // a part that is not transparent has seen no light at all
} TileNoise;

// A run numbers its samples from 0. They come in groups of one pixel's consecutive samples, a group
// for each pixel in turn, then the next samples of each pixel.
typedef struct {
    u32 first_pixel, first_sample; // of group 0
    u32 group_size;
    u32 ring_mask;   // sample n has slot n & ring_mask
    u32 last_sample; // the index at which the render ends
    u32 pixel_count; // that take turns
    u32 is_adaptive; // they come from a list, and their spread is kept
    u32 padding;
} Run;

enum { FOG_NOWHERE, FOG_AT_COLLAPSE, FOG_AT_POINTS };

// A slot's cover has in w whether neighbouring samples share its point, and whether they had better not.
enum { COVER_IS_OWN, COVER_IS_SHARED, COVER_IS_SHARP };

// All 0 unless paths start at the shading points of a micropolygon engine.
typedef struct {
    u32 side; // samples along a pixel's
    u32 has_jitter, motion_steps, shade_at;
    u32 ray_samples, plain_ray_samples; // the second where a surface has a shader, or is only diffuse
    u32 cover_field;                    // in a slot: what the point's surface lets through
    u32 record_floats, table_mask;      // see shared/buckets.h
    u32 is_classic, has_clamps, alpha_is_opacity, fog_place;
    u32 may_be_sharp;
    float shading_samples;
    u32 padding;
} Raster;

typedef struct {
    Camera camera;
    FilmLayout film;
    Run run;
    Raster raster;
    Float4 render_origin; // in world space
    // Shaders work in the camera's space without its scale. In perspective, NDC's x and y are yet to be divided by z.
    Affine from_shading_space, to_ndc, from_ndc;
    Affine to_camera;
    u32 seed;
    u32 max_depth;
    float texture_sharpness; // the share of a pixel's footprint that shaders filter textures over
    float ao_factor, ao_distance;
    u32 lobe_start, lobe_counted; // what a path's counts start from, and the lowest bit of each that has a limit
    float image_sharpness;        // as texture_sharpness, for built-in materials
} Frame;

#endif
