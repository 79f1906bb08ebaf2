// The path tracer and its film, against answers that can be derived.
#include "formats/pbrt/pbrt.h"
#include "render/render.h"
#include "support/pictures.h"
#include "support/rig.h"

#include <string.h>

#define EVERYTHING SOURCE_FOLDER "/tests/scenes/everything.pbrt"
#define FURNACE INSIDE "AreaLightSource \"diffuse\" \"bool twosided\" true "
#define BALL_ON_FLOOR "Shape \"sphere\" \"float radius\" 0.5 Translate 0 0 0.5 " SQUARE

static void a_furnace_adds_half_as_much_with_each_bounce(void **state)
{
    static const char *const walls[] = {CUBE, "Shape \"sphere\"", "Scale 1 2 3 Shape \"sphere\"",
                                        "ObjectBegin \"o\" " CUBE "ObjectEnd Scale -1 2 1 ObjectInstance \"o\""};
    static const int depths[] = {0, 1, 5, 40};
    for (size_t i = 0; i < COUNT_OF(walls) * COUNT_OF(depths); ++i) {
        TesseraOptions options = test_options(16);
        options.max_depth = depths[i % 4];
        options.all_lights = i % 3 == 0;
        assert_near(mean_of(shoot_with(text(FURNACE "%s", walls[i / 4]), options)).x, 2 - pow(0.5, depths[i % 4]),
                    0.005, "case %zu", i);
    }
}

static void materials_that_absorb_nothing_vanish_in_an_even_sky(void **state)
{
    static const char *const materials[] = {
        "\"diffuse\" \"float reflectance\" 1",
        "\"dielectric\"",
        "\"thindielectric\"",
        "\"interface\"",
        "\"conductor\" \"float reflectance\" 1",
        "\"diffusetransmission\" \"float scale\" 2",
        "\"coateddiffuse\" \"float reflectance\" 1 \"float thickness\" 0 \"integer maxdepth\" 100"};
    for (size_t i = 0; i < COUNT_OF(materials); ++i) {
        TesseraOptions options = test_options(32);
        options.max_depth = 100;
        options.all_lights = i % 2;
        assert_near(mean_of(shoot_with(text(ORTHO SKY "Material %s Shape \"sphere\"", materials[i]), options)).y, 1,
                    0.006, "%s", materials[i]);
    }
}

static void both_profiles_draw_the_same_picture(void **state)
{
    TesseraOptions options = test_options(37);
    options.profile = TESSERA_CPU_PROFILE;
    Shot cpu = shoot_file(EVERYTHING, options);
    options.profile = TESSERA_GPU_PROFILE;
    Shot gpu = shoot_file(EVERYTHING, options);
    assert_string_equal(gpu.stats.profile, "gpu");
    // Rounding may send a rare path another way. Other random numbers differ a hundred times more.
    assert_true(difference(gpu, cpu, 1) < 1e-3);
    assert_near((double)gpu.stats.rays, (double)cpu.stats.rays, 1e-3, "rays");
    options.seed = 1;
    assert_true(difference(shoot_file(EVERYTHING, options), cpu, 1) > 0.03);
}

static void sampling_all_lights_gives_the_same_light(void **state)
{
    TesseraOptions options = test_options(512);
    Shot picked = shoot_file(EVERYTHING, options);
    options.all_lights = true;
    options.samples = 128;
    Shot all = shoot_file(EVERYTHING, options);
    assert_true(difference(all, picked, 8) < 0.015);
    const char *three = ORTHO SUN SUN "LightSource \"point\" \"point3 from\" [0 0 -1] " SQUARE;
    assert_int_equal(shoot_with(three, options).stats.shadow_rays, 3 * 32 * 32 * 128);
    assert_int_equal(shoot(three, 128).stats.shadow_rays, 32 * 32 * 128);
}

static void a_heap_in_several_buffers_draws_the_same_picture(void **state)
{
    enum { SIDE = 300 };
    float *pixels = SCRATCH(float, (size_t)3 * SIDE * SIDE);
    for (size_t i = 0; i < (size_t)3 * SIDE * SIDE; ++i)
        pixels[i] = (float)(i % 1013) / 1013;
    save_pfm("large.pfm", SIDE, SIDE, pixels);
    const char *source = "Film \"rgb\" \"integer xresolution\" 32 \"integer yresolution\" 32 " ORTHO
                         "LightSource \"infinite\" \"string filename\" \"large.pfm\" "
                         "Texture \"t\" \"spectrum\" \"imagemap\" \"string filename\" \"large.pfm\" \"float uscale\" "
                         "0.9 Material \"diffuse\" \"texture reflectance\" \"t\" " BALL_ON_FLOOR;
    Error error = {0};
    Scene scene;
    require(read_pbrt(save_text("large.pbrt", source), &scene, &(Warnings){0}, &error), &error);
    Picture pictures[3] = {{0}};
    static const size_t limits[] = {1 << 30, 600000, 300000};
    for (size_t k = 0; k < COUNT_OF(limits); ++k) {
        Device device;
        RenderFigures figures;
        open_default_device(&device);
        device.facts.max_buffer_bytes = limits[k];
        render_scene(&scene, &scene.settings, &device, choose_profile(&device.facts, NULL), (Progress){0}, pictures + k,
                     &figures, &error);
        assert_int_equal(error.status, k < 2 ? STATUS_OK : STATUS_NO_MEMORY);
        assert_int_equal(device.bytes_in_use, 0);
        close_device(&device);
    }
    Shot whole = {.stats = {.width = 32, .height = 32}, 1024, 4, pictures[0].values}, split = whole;
    split.values = pictures[1].values;
    assert_true(difference(split, whole, 1) < 1e-4);
    free(pictures[0].values);
    free(pictures[1].values);
    free_scene(&scene);
}

// The larger picture goes around the ring of slots many times.
static void a_crop_equals_that_part_of_the_whole(void **state)
{
    TesseraOptions options = test_options(35);
    options.width = 201;
    options.height = 157;
    options.filter = TESSERA_GAUSSIAN;
    Shot whole = shoot_with(ORTHO SKY SUN BALL_ON_FLOOR, options);
    assert_int_equal(whole.stats.paths, 201 * 157 * 35);
    assert_memory_equal(shoot_with(ORTHO SKY SUN BALL_ON_FLOOR, options).values, whole.values,
                        whole.pixels * 4 * sizeof(float));
    options.crop_unit = TESSERA_CROP_PIXELS;
    memcpy(options.crop, (double[]){45, 61, 58, 80}, sizeof options.crop);
    Shot part = shoot_with(ORTHO SKY SUN BALL_ON_FLOOR, options);
    assert_int_equal(part.pixels, 13 * 19);
    for (size_t y = 0; y < 19; ++y)
        assert_memory_equal(pixel_of(part, 0, y), pixel_of(whole, 45, 61 + y), sizeof(float[13][4]));
}

static void filters_have_their_shapes(void **state)
{
    // The share of each filter that lies more than half a pixel, and one and a half, to one side.
    static const struct {
        TesseraFilter filter;
        double width, first, second;
    } cases[] = {{TESSERA_BOX, 0, 0, 0},           {TESSERA_BOX, 3, 1 / 3.0, 0},
                 {TESSERA_TRIANGLE, 0, 0.125, 0},  {TESSERA_TRIANGLE, 4, 9 / 32.0, 1 / 32.0},
                 {TESSERA_GAUSSIAN, 3, 0.1526, 0}, {TESSERA_SCENE_FILTER, 0, 0.1109, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        TesseraOptions options = test_options(1024);
        options.filter = cases[i].filter;
        options.filter_width = cases[i].width;
        Shot shot = shoot_with(ORTHO GLOW "Scale 4 4 1 Translate -1 0 0 " SQUARE, options);
        assert_near(pixel_of(shot, 16, 9)[0], cases[i].first, 0.02, "case %zu", i);
        assert_near(pixel_of(shot, 17, 9)[0], cases[i].second, 0.02, "case %zu", i);
    }
}

static void a_transparent_background_has_no_colour_but_still_shines(void **state)
{
    TesseraOptions options = test_options(256);
    const char *scene = ORTHO SKY "Translate -1 0 0 " SQUARE "\"float alpha\" 0.5";
    assert_near(pixel_of(shoot_with(scene, options), 20, 5)[3], 1, 0, "an opaque background");
    options.transparent = true;
    Shot shot = shoot_with(scene, options);
    assert_memory_equal(pixel_of(shot, 20, 5), (float[4]){0}, sizeof(float[4]));
    assert_near(pixel_of(shot, 5, 5)[3], 0.5, 0.01, "alpha");
    assert_near(pixel_of(shot, 5, 5)[0], 0.25, 0.01, "premultiplied colour");
}

static void direct_and_indirect_totals_are_clamped_apart(void **state)
{
    TesseraOptions options = test_options(64);
    options.clamp_direct = 2;
    assert_colour(mean_of(shoot_with(ORTHO GLOW "\"rgb L\" [9 3 0] " SQUARE, options)), 4.5, 1.5, 0, 1e-5,
                  "the hue stays");
    options.clamp_direct = 0.9;
    assert_near(mean_of(shoot_with(FURNACE CUBE, options)).x, 0.9 + 0.46875, 0.005, "direct");
    options.clamp_direct = 0;
    options.clamp_indirect = 1e-3;
    assert_near(mean_of(shoot_with(FURNACE CUBE, options)).x, 1.501, 0.005, "indirect");
    Shot capped = shoot("Film \"rgb\" \"float maxcomponentvalue\" 3 " ORTHO GLOW "\"rgb L\" [9 3 0] " SQUARE, 1);
    assert_colour(mean_of(capped), 3, 1, 0, 1e-5, "maxcomponentvalue");
}

static void passes_hold_the_first_hit(void **state)
{
    TesseraOptions options = test_options(64);
    options.passes = "uv,depth,position";
    Shot shot = shoot_with(ORTHO "Translate 0 0 2 " SQUARE, options);
    const float *passes = pixel_of(shot, 8, 4) + 4;
    assert_int_equal(shot.stride, 10);
    assert_near(passes[0], 7, 1e-6, "depth");
    assert_colour(vec_load(passes + 1), -15 / 32.0, 23 / 32.0, 2, 0.07, "position");
    assert_near(passes[4], 8.5 / 32, 1e-3, "u");
    assert_near(passes[5], 27.5 / 32, 1e-3, "v");
}

// The lamp's light overflows a float.
static void bad_samples_leave_no_stain(void **state)
{
    // The ceiling is behind the camera, and lets the sun through.
    save_text("hot.vfl", "surface hot(float root = 1) { Ce = root * root; }");
    const char *scene =
        ORTHO SUN BLOCK("Material \"vex\" \"string filename\" \"hot.vfl\" \"float root\" %g "
                        "Translate 0 0 -9 Shape \"disk\" \"float radius\" 9 \"string invisible\" \"shadow\" ") SQUARE;
    assert_true(mean_of(shoot(text(scene, 1.0), 16)).x > 0.6);
    assert_true(mean_of(shoot(text(scene, 3e38), 16)).x <= 0.5001);
    assert_near(mean_of(shoot(ORTHO SUN "Shape \"trianglemesh\" \"point3 P\" [-9 -9 0 9 -9 0 0 9 0] \"normal N\" [0 0 "
                                        "0 0 0 0 0 0 0] \"point2 uv\" [0 0 0 0 0 0]",
                              4))
                    .x,
                0.5, 1e-4, "normals of no length");
}

static void size_and_place_do_not_change_the_picture(void **state)
{
    const char *world = SKY "Rotate 25 1 2 0 " SUN BALL_ON_FLOOR
                            "ObjectBegin \"o\" Translate .6 .6 -.3 Scale .2 .2 .2 " CUBE "ObjectEnd";
    static const char *const moves[] = {"Identity", "Scale 1e-4 1e-4 1e-4", "Scale 1e6 1e6 1e6",
                                        "Translate 1e7 -1e7 1e6"};
    static const char *const inverses[] = {"", "Scale 1e4 1e4 1e4", "Scale 1e-6 1e-6 1e-6", "Translate -1e7 1e7 -1e6"};
    Shot shots[COUNT_OF(moves)];
    for (size_t i = 0; i < COUNT_OF(moves); ++i) {
        shots[i] =
            shoot(text("Translate 0 0 5 %s Camera \"orthographic\" WorldBegin %s %s Identity ObjectInstance \"o\"",
                       inverses[i], moves[i], world),
                  16);
        assert_true(difference(shots[i], shots[0], 1) < 0.003);
    }
}

// Without an epsilon to set: a millimetre's shadow on a floor of 100 km, and no spots on slivers.
static void surfaces_do_not_shadow_themselves(void **state)
{
    Shot shot = shoot("Translate 0 0 5 Scale 1000 1000 1000 Camera \"orthographic\" WorldBegin LightSource \"distant\" "
                      "\"point3 to\" [1 0 1] \"float scale\" 4.44288 " BLOCK(
                          "Scale 1e5 1e5 1 " SQUARE) "Scale 1e-3 1e-3 1e-3 Translate -1 0 -0.5 " SQUARE,
                      4);
    assert_near(colour_at(shot, 0.25, 0).x, 0, 1e-6, "in the shadow");
    assert_near(colour_at(shot, 0.75, 0).x, 0.5, 1e-4, "beside it");
    shot = shoot(ORTHO SUN "Rotate 33 0 0 1 Rotate 60 1 0 0 Scale 3000 4 1 " SQUARE, 16);
    for (size_t i = 0; i < shot.pixels; ++i)
        assert_near(shot.values[4 * i], 0.25, 1e-3, "a sliver");
}

static void cut_outs_let_their_share_of_light_through(void **state)
{
    const char *layers = "";
    for (int i = 0; i < 40; ++i) // behind the camera, and in pairs that coincide
        layers =
            text("%s AttributeBegin Translate 0 0 -%d " SQUARE "\"float alpha\" 0.05 AttributeEnd", layers, 6 + i / 2);
    TesseraOptions options = test_options(4);
    options.max_depth = 1;
    Shot shot = shoot_with(text(ORTHO SUN SQUARE "Translate 0.01 0.003 0 Scale 2 2 1 %s", layers), options);
    assert_near(mean_of(shot).x, 0.5 * pow(0.95, 40), 1e-3, "shadow rays");
    assert_near(
        mean_of(shoot_with(text(ORTHO SKY "Material \"diffuse\" \"float reflectance\" 0 Translate 0 0 30 %s", layers),
                           test_options(64)))
            .x,
        pow(0.95, 40), 0.03, "camera rays");
    assert_near(
        mean_of(shoot_with(ORTHO SUN SQUARE "Material \"interface\" Shape \"sphere\" \"float radius\" 2", options)).x,
        0.5, 1e-4, "an interface costs no bounce");
}

static void shapes_hide_from_the_rays_that_they_name(void **state)
{
    TesseraOptions options = test_options(4);
    options.max_depth = 1;
    const char *scene = ORTHO SUN SQUARE "Material \"diffuse\" \"float reflectance\" 0.25 Translate 0 0 -1 " SQUARE
                                         "\"string invisible\" \"%s\"";
    assert_near(mean_of(shoot_with(text(scene, "glossy"), options)).x, 0.25, 1e-4, "seen");
    assert_near(mean_of(shoot_with(text(scene, "camera"), options)).x, 0, 1e-4, "only its shadow");
    assert_near(mean_of(shoot_with(text(scene, "camera shadow"), options)).x, 0.5, 1e-4, "not even that");
}

static bool stop_when_rendering(void *user, TesseraStage stage, double share_done)
{
    *(double *)user = share_done;
    return stage != TESSERA_RENDERING || share_done == 0;
}

static void a_progress_handler_can_stop_a_render(void **state)
{
    double share_done = 0;
    TesseraOptions options = test_options(1 << 20);
    options.on_progress = stop_when_rendering;
    options.user = &share_done;
    TesseraError error;
    TesseraScene *scene = NULL;
    TesseraPicture *picture = NULL;
    assert_int_equal(tessera_load_scene(save_text("sky.pbrt", ORTHO SKY), &options, &scene, &error), TESSERA_OK);
    assert_int_equal(tessera_render(scene, &options, &picture, &error), TESSERA_INTERRUPTED);
    tessera_free_scene(scene);
    assert_true(!picture && share_done > 0 && share_done < 0.5);
}

RUN_TESTS(TEST(a_furnace_adds_half_as_much_with_each_bounce), TEST(materials_that_absorb_nothing_vanish_in_an_even_sky),
          TEST(both_profiles_draw_the_same_picture), TEST(sampling_all_lights_gives_the_same_light),
          TEST(a_heap_in_several_buffers_draws_the_same_picture), TEST(a_crop_equals_that_part_of_the_whole),
          TEST(filters_have_their_shapes), TEST(a_transparent_background_has_no_colour_but_still_shines),
          TEST(direct_and_indirect_totals_are_clamped_apart), TEST(passes_hold_the_first_hit),
          TEST(bad_samples_leave_no_stain), TEST(size_and_place_do_not_change_the_picture),
          TEST(surfaces_do_not_shadow_themselves), TEST(cut_outs_let_their_share_of_light_through),
          TEST(shapes_hide_from_the_rays_that_they_name), TEST(a_progress_handler_can_stop_a_render))
