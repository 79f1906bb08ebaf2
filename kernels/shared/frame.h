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
    PASS_SPREAD,

    PASS_EXPORT,
    MAX_EXPORT_PASSES = 24,
    MAX_PASSES = PASS_EXPORT + MAX_EXPORT_PASSES,
    MAX_LIGHT_GROUPS = 32,
    MATTE_PLACES = 8, // the ids that a pixel keeps, of objects and again of materials
};
enum { PASS_FILTERED, PASS_UNFILTERED };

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
enum { SPREAD_DIRECT, SPREAD_DIRECT_SQUARES, SPREAD_FIRST_BIN };
enum { SPREAD_LOWEST_POWER = -16, SPREAD_BINS_A_POWER = 4, SPREAD_BINS = 44 * SPREAD_BINS_A_POWER };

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
    float filter_offsets[2][FILTER_STEPS + 2]; // the filter's inverse distribution in x and in y
} FilmLayout;

// A run numbers its samples from 0. They come in groups of one pixel's consecutive samples, a group
// for each pixel in turn, then the next samples of each pixel.
typedef struct {
    u32 first_pixel, first_sample; // of group 0
    u32 group_size;
    u32 ring_mask; // sample n has slot n & ring_mask
} Run;

typedef struct {
    Camera camera;
    FilmLayout film;
    Run run;
    Float4 render_origin; // in world space
    // Shaders work in the camera's space without its scale. In perspective, NDC's x and y are yet to be divided by z.
    Affine from_shading_space, to_ndc, from_ndc;
    Affine to_camera;
    u32 seed;
    u32 max_depth;
    float texture_sharpness; // the share of a pixel's footprint that shaders filter textures over
    float ao_factor, ao_distance;
    u32 lobe_start, lobe_counted; // what a path's counts start from, and the lowest bit of each that has a limit
    u32 padding;
} Frame;

#endif
