// The random walk under surfaces: its energy, its colour, what it does at odd geometry, and its passes.
#include "support/shaders.h"

#define SUBSURFACE "Material \"subsurface\" "
// With no boundary to reflect anything.
#define BARE SUBSURFACE "\"float eta\" 1 "
#define COLOURED(mfp) BARE "\"rgb reflectance\" [.8 .5 .2] \"rgb mfp\" [" mfp "] "
#define COLOUR \
    { \
        0.8, 0.5, 0.2 \
    }
#define WHITE(mfp) SUBSURFACE "\"float reflectance\" 1 \"rgb mfp\" [" mfp "] "
#define MEDIUM(absorption, scattering) BARE "\"float sigma_a\" " #absorption " \"float sigma_s\" " #scattering " "
#define BALL "Shape \"sphere\" "
// From z = 0 to 1.
#define SLAB "Translate 0 300 .5 Scale 1000 1000 .5 " CUBE
#define GLOW_AT(z) BLOCK(GLOW WALL(z))
#define SHEET(z) BLOCK(WALL(z))
#define ROUNDED_CUBE \
    "Shape \"subdivision\" \"point3 P\" [-1 -1 -1 1 -1 -1 -1 1 -1 1 1 -1 -1 -1 1 1 -1 1 -1 1 1 1 1 1] " \
    "\"integer indices\" [0 2 3 1 4 5 7 6 0 1 5 4 2 6 7 3 0 4 6 2 1 3 7 5] "
#define DEEP "Integrator \"path\" \"integer maxdepth\" 100 "

static void a_white_body_vanishes_in_an_even_sky(void **state)
{
    const Case cases[] = {
        {ORTHO SKY WHITE("1 1 1") BALL, WHOLE, GREY(1)},
        {ORTHO SKY WHITE(".3 .03 .003") BALL, WHOLE, GREY(1)},
        {ORTHO SKY WHITE("1e-4 1e-4 1e-4") BALL, WHOLE, GREY(1)},
        {ORTHO SKY WHITE("0 0 0") SLAB, WHOLE, GREY(1)},
        {ORTHO SKY WHITE(".1 .1 .1") "\"float roughness\" .2 " BALL, WHOLE, GREY(1)},
        {ORTHO SKY MEDIUM(0, 0) BALL, WHOLE, GREY(1)},
        {ORTHO SKY WHITE(".2 .2 .2") SQUARE, WHOLE, GREY(1)},
        {ORTHO SKY WHITE(".2 .2 .2") "ReverseOrientation " BALL, WHOLE, GREY(1)},
        // Shapes that overlap or touch have no surface between them for light to be lost behind.
        {DEEP ORTHO SKY WHITE(".2 .2 .2") "Translate -.4 0 0 " BALL "Translate .8 0 0 " BALL, WHOLE, GREY(1)},
        {ORTHO SKY WHITE(".2 .2 .2") "Translate -1 0 0 " CUBE "Translate 2 0 0 " CUBE, WHOLE, GREY(1)},
        {ORTHO SKY WHITE(".2 .2 .2") BALL MATTE(0) "Scale .9 .9 .9 " BALL, WHOLE, GREY(1)},
        {ORTHO SKY WHITE(".2 .2 .2") "ObjectBegin \"o\" " CUBE "ObjectEnd Rotate 30 1 1 0 Scale -.7 .5 .6 "
                                     "ObjectInstance \"o\"",
         WHOLE, GREY(1)},
        // Entering and leaving is one bounce.
        {"Integrator \"path\" \"integer maxdepth\" 1 " ORTHO SKY WHITE(".1 .1 .1") BALL, WHOLE, GREY(1)},
    };
    check_cases(cases, COUNT_OF(cases), 64, 0.012);
}

static void a_thick_body_has_the_colour_that_was_asked_for(void **state)
{
    const Case cases[] = {
        {ORTHO SKY COLOURED(".01 .01 .01") SLAB, WHOLE, COLOUR},
        {ORTHO SUN COLOURED(".001 .005 .02") SLAB, WHOLE, COLOUR},
        {ORTHO SUN COLOURED("0 0 0") "Translate 0 0 3 Rotate 1 0 1 0 " SLAB, WHOLE, COLOUR},
        {ORTHO SKY COLOURED(".01 .01 .01") "\"float g\" .8 Rotate 70 1 0 0 " SLAB, WHOLE, COLOUR},
        {ORTHO SKY BARE "\"float reflectance\" .95 \"float mfp\" .001 " SLAB, WHOLE, GREY(0.95)},
        // An open mesh counts as thick, up to its edges.
        {ORTHO SUN COLOURED("1 1 1") SQUARE, WHOLE, COLOUR},
        // So does a body with another object just under its surface.
        {ORTHO SUN COLOURED(".05 .05 .05") BLOCK(SLAB) MATTE(0) SHEET(.05), WHOLE, COLOUR},
        // The boundary reflects 4%.
        {ORTHO SKY SUBSURFACE "\"float eta\" 1.5 \"float reflectance\" .5 \"float mfp\" .01 " SLAB, WHOLE, GREY(0.52)},
    };
    check_cases(cases, COUNT_OF(cases), 128, 0.025);
}

// The values are pbrt-v4's.
static void coefficients_give_the_albedo_of_a_medium_under_its_boundary(void **state)
{
    const Case cases[] = {
        {ORTHO SKY SUBSURFACE "\"float sigma_a\" 4 \"float sigma_s\" 96 " SLAB, WHOLE, GREY(0.464)},
        {ORTHO SKY SUBSURFACE "\"float sigma_a\" .16 \"float sigma_s\" .84 \"float scale\" 100 \"float eta\" 1.5 " SLAB,
         WHOLE, GREY(0.203)},
        {ORTHO SKY SUBSURFACE "\"string name\" \"Marble\" \"float scale\" 100 " SLAB, WHOLE, {0.898, 0.869, 0.837}},
    };
    check_cases(cases, COUNT_OF(cases), 64, 0.05);
}

// The exact shares of diffuse light that pass through isotropic slabs.
static void a_thin_slab_lets_light_through(void **state)
{
    const Case cases[] = {
        {ORTHO GLOW_AT(2) MEDIUM(1, 0) SLAB, WHOLE, GREY(0.2194)},
        {ORTHO GLOW_AT(2) MEDIUM(0, 1) SLAB, WHOLE, GREY(0.5534)},
        {ORTHO GLOW_AT(2) MEDIUM(.1, .9) SLAB, WHOLE, GREY(0.4747)},
        {ORTHO GLOW_AT(2) BARE "\"float sigma_a\" 0 \"rgb sigma_s\" [0 1 10] " SLAB, WHOLE, {1, 0.5534, 0.1167}},
        {ORTHO GLOW_AT(2) MEDIUM(0, 2) "\"float g\" .5 " SLAB, WHOLE, GREY(0.5534)},
        // Two sheets, of which the second faces the wrong way.
        {ORTHO GLOW_AT(10) MEDIUM(0, 1) SHEET(0) SHEET(1), WHOLE, GREY(0.5534)},
        // Glass within it is not in the way, but a wall is, and so is the floor that it lies on.
        {ORTHO GLOW_AT(2) MEDIUM(0, 1) BLOCK(SLAB) "Material \"dielectric\" " SHEET(.5), WHOLE, GREY(0.5534)},
        {ORTHO GLOW_AT(2) MEDIUM(0, 1) BLOCK(SLAB) MATTE(1) SHEET(.5), WHOLE, GREY(0)},
        {ORTHO GLOW_AT(2) MEDIUM(0, 1) BLOCK(SLAB) MATTE(1) SHEET(1), WHOLE, GREY(0)},
    };
    check_cases(cases, COUNT_OF(cases), 128, 0.02);
}

static void no_sample_has_more_light_than_the_sky(void **state)
{
    Shot shot = shoot(ORTHO SKY BARE "\"float reflectance\" 1 \"rgb mfp\" [1 .03 .001] " BALL, 1);
    for (size_t i = 0; i < shot.pixels; ++i)
        assert_true(vec_mean(vec_load(shot.values + i * shot.stride)) < 1.001);
}

static void profiles_and_engines_agree(void **state)
{
    const char *scene = ORTHO SUN SKY COLOURED(".2 .1 .05") "\"float roughness\" .1 " BALL;
    TesseraOptions options = test_options(32);
    options.profile = TESSERA_CPU_PROFILE;
    Shot first = shoot_with(scene, options);
    assert_true(difference(shoot_with(scene, options), first, 1) == 0);
    options.profile = TESSERA_GPU_PROFILE;
    assert_true(difference(shoot_with(scene, options), first, 4) < 0.005);
    assert_true(difference(shoot_with(scene, classic(32)), first, 8) < 0.02);
}

static void grids_are_walked_through_the_cache(void **state)
{
    const char *scene = ORTHO SKY WHITE(".1 .1 .1") ROUNDED_CUBE;
    TesseraOptions options = test_options(8);
    options.shading_samples = 16;
    options.geometry_cache = 1 << 19;
    Shot cramped = shoot_with(scene, options);
    assert_colour(mean_of(cramped), 1, 1, 1, 0.012, "on grids");
    options.geometry_cache = 400 << 10;
    assert_true(difference(shoot_with(scene, options), cramped, 1) < 1e-4);
}

static Vec3 mean_of_layer(Shot shot, size_t layer)
{
    shot.values += 4 + 3 * layer;
    return mean_of(shot);
}

static void passes_see_the_way_in(void **state)
{
    enum { ALBEDO, NORMAL, EMISSION, DIRECT = EMISSION + 2, INDIRECT = DIRECT + 5, END = INDIRECT + 5 };
    enum { GLOSSY = 1, UNDER = 3 };
    TesseraOptions options = test_options(64);
    options.passes = "albedo,normal,light";
    // Behind the camera, a wall returns some of the light.
    Shot shot = shoot_with(ORTHO SKY BLOCK("Translate 0 0 -6 Scale 6 6 1 Translate 1.2 0 0 " SQUARE) SUBSURFACE
                           "\"float eta\" 1.5 \"float reflectance\" .5 \"float mfp\" .01 " SLAB,
                           options);
    assert_colour(mean_of_layer(shot, ALBEDO), 0.52, 0.52, 0.52, 1e-4, "albedo");
    assert_colour(mean_of_layer(shot, NORMAL), 0, 0, -1, 1e-4, "normal");
    assert_near(mean_of_layer(shot, DIRECT + GLOSSY).x, 0.04, 0.02, "the reflection");
    double direct = mean_of_layer(shot, DIRECT + UNDER).x, indirect = mean_of_layer(shot, INDIRECT + UNDER).x, sum = 0;
    assert_true(direct > 0.35 && indirect > 0.005);
    for (size_t layer = EMISSION; layer < END; ++layer)
        sum += mean_of_layer(shot, layer).x;
    assert_near(sum, mean_of(shot).x, 1e-4, "all passes");
    assert_near(direct + indirect + mean_of_layer(shot, DIRECT + GLOSSY).x, sum, 1e-4, "those three");
}

static void sssapprox_adds_and_scales(void **state)
{
    const Check checks[] = {
        {"F = sssapprox({.8, .5, .2}, .01, 1, 1)", ORTHO SUN "@" SLAB, COLOUR},
        {"F = .5 * sssapprox({.8, .5, .2}, {.01, .02, 0}, 1, 1) + .4 * diffuse()",
         ORTHO SUN "@" SLAB,
         {0.6, 0.45, 0.3}},
        {NULL, ORTHO SKY "@" SLAB, {0.6, 0.45, 0.3}},
        {"F = {1, .5, 0} * sssapprox(.8, .01, 1, 1) + {0, .5, 1} * sssapprox(.2, .02, 1, 1)", ORTHO SKY "@" SLAB,
         COLOUR},
        {"F = sssapprox(1, 4, 1, 4)", ORTHO GLOW_AT(2) "@" SLAB, GREY(0.5534)},
        {"Ce = albedo(.5 * sssapprox({.8, .5, .2}, 1, 1, 1) + diffuse())", ORTHO "@" SLAB, {0.9, 0.75, 0.6}},
    };
    run_checks(CHECKS("", checks), traced(128), 0.015);
}

static void the_principled_material_blends_a_body_in(void **state)
{
#define PRINCIPLED(amount) "Material \"principled\" \"float specular\" 0 \"float subsurface\" " #amount " "
    const Case cases[] = {
        {ORTHO SUN PRINCIPLED(.5) "\"rgb basecolor\" [.8 .5 .2] \"float subsurfacescale\" .01 " SLAB, WHOLE, COLOUR},
        {ORTHO GLOW_AT(2) PRINCIPLED(1) "\"float basecolor\" 1 \"float subsurfaceradius\" 20 " SLAB, WHOLE,
         GREY(0.5534)},
    };
    check_cases(cases, COUNT_OF(cases), 128, 0.015);
}

RUN_TESTS(TEST(a_white_body_vanishes_in_an_even_sky), TEST(a_thick_body_has_the_colour_that_was_asked_for),
          TEST(coefficients_give_the_albedo_of_a_medium_under_its_boundary), TEST(a_thin_slab_lets_light_through),
          TEST(no_sample_has_more_light_than_the_sky), TEST(profiles_and_engines_agree),
          TEST(grids_are_walked_through_the_cache), TEST(passes_see_the_way_in), TEST(sssapprox_adds_and_scales),
          TEST(the_principled_material_blends_a_body_in))
