// The shaders and example scenes under scenes/, by their pictures.
#include "support/pictures.h"

#define SCENES SOURCE_FOLDER "/scenes/"
#define STOCK(name) "\"" SCENES "shaders/" name ".vfl\" "
#define VEX(statement, name) statement " \"vex\" \"string filename\" " STOCK(name)
#define WHITE "Material \"diffuse\" \"float reflectance\" 1 "
#define MATT "\"float gloss\" 0 "

static const TesseraEngine ENGINES[] = {TESSERA_RAYTRACE, TESSERA_PBRRAYTRACE};

static TesseraOptions options_for(TesseraEngine engine, int64_t samples)
{
    TesseraOptions options = test_options(samples);
    options.engine = engine;
    return options;
}

static void check_in_both_engines(const Case *cases, size_t count, int samples, double tolerance)
{
    for (const Case *c = cases; c < cases + count; ++c) {
        for (size_t k = 0; k < COUNT_OF(ENGINES); ++k) {
            Shot shot = shoot_with(c->scene, options_for(ENGINES[k], samples));
            assert_colour(c->x > 1 ? mean_of(shot) : colour_at(shot, c->x, c->y), c->colour.x, c->colour.y, c->colour.z,
                          tolerance, "%s at %g, %g: %s", shot.stats.engine, c->x, c->y, c->scene);
        }
    }
}

// The classic engine lacks the light that bounces off matt surfaces, so the two differ a little.
static void examples_look_alike_in_both_engines(void **state)
{
    static const char *const names[] = {"surfaces", "light", "shadow", "fog", "displacement", "landscape", "creature"};
    for (size_t i = 0; i < COUNT_OF(names); ++i) {
        Shot shots[COUNT_OF(ENGINES)];
        for (size_t k = 0; k < COUNT_OF(ENGINES); ++k) {
            TesseraOptions options = options_for(ENGINES[k], 4);
            options.width = 2 * options.height;
            shots[k] = shoot_file(text(SCENES "%s.pbrt", names[i]), options);
            assert_true(shots[k].stats.surface_shader_runs > 0);
            assert_true(vec_mean(mean_of(shots[k])) > 0.05);
        }
        assert_near(1 + difference(shots[0], shots[1], 8), 1, 0.2, "%s", names[i]);
    }
}

static void the_volume_examples_show_fire_and_coloured_smoke(void **state)
{
    TesseraOptions options = options_for(TESSERA_PBRRAYTRACE, 16);
    Vec3 flame = colour_at(shoot_file(SCENES "fire.pbrt", options), 0, -0.3);
    assert_true(flame.x > 0.5 && flame.x > 1.5 * flame.y && flame.y > 1.5 * flame.z);
    Shot puffs = shoot_file(SCENES "metaballs.pbrt", options);
    Vec3 left = colour_at(puffs, -0.75, -0.2), right = colour_at(puffs, 0.75, -0.2);
    assert_true(left.x > 2 * left.z && right.z > 2 * right.x);
}

#define TILES \
    ORTHO SUN VEX("Material", "tiles") MATT "\"rgb colour\" [.8 0 0] \"rgb other_colour\" [0 .4 0] " \
                                            "\"rgb grout_colour\" [0 0 1] \"float mottle\" 0 \"float gap\" .2 "

static void matt_surfaces_show_their_colours(void **state)
{
    static const Case cases[] = {
        {ORTHO SUN VEX("Material", "plastic") MATT "\"rgb colour\" [.2 .4 .6] " SQUARE, WHOLE, {0.2, 0.4, 0.6}},
        {TILES SQUARE, 0.5, 0.5, {0.8, 0, 0}},
        {TILES SQUARE, -0.5, 0.5, {0, 0.4, 0}},
        {TILES SQUARE, 0.01, 0.5, {0, 0, 1}},
        {TILES "Translate 1 0 0 " SQUARE, 0.5, 0.5, {0, 0.4, 0}},
        // Tiles far smaller than a pixel give their mean with one sample: 0.8 x 0.8 of the floor is not grout.
        {TILES "\"float size\" .001 " SQUARE, 0.5, 0.5, {0.64 * 0.4, 0.64 * 0.2, 0.36}},
    };
    check_in_both_engines(cases, COUNT_OF(cases), 1, 0.03);
}

static void metal_and_glass_pass_on_the_sky(void **state)
{
    static const Case cases[] = {
        {ORTHO SKY VEX("Material", "metal") "\"rgb colour\" [.9 .5 .1] \"float roughness\" 0 " SQUARE,
         WHOLE,
         {0.9, 0.5, 0.1}},
        {ORTHO SKY VEX("Material", "glass") "Scale 2 2 1 " CUBE, WHOLE, GREY(1)},
    };
    check_in_both_engines(cases, COUNT_OF(cases), 16, 0.01);
}

#define TOON ORTHO SUN VEX("Material", "toon") "\"rgb colour\" [0 1 0] \"rgb ink\" [1 0 0] Shape \"sphere\""

static void toon_has_a_spot_bands_and_an_outline(void **state)
{
    static const Case cases[] = {
        {TOON, 0.01, 0.01, GREY(1)},
        {TOON, 0.5, 0.01, {0, 1, 0}},
        {TOON " \"float outline\" 0", 0.84, 0.01, {0, 0.6, 0}}, // a cosine of 0.54: the middle band of three
        {TOON, 0.9, 0.01, {1, 0, 0}},
    };
    check_in_both_engines(cases, COUNT_OF(cases), 1, 0.01);
}

// An endless wall covers half of the sky of the floor at its foot.
static void clay_exports_its_occlusion(void **state)
{
    for (size_t k = 0; k < COUNT_OF(ENGINES); ++k) {
        TesseraOptions options = options_for(ENGINES[k], 4);
        options.passes = "dirt";
        Shot shot =
            shoot_with(ORTHO VEX("Material", "clay") "\"float reach\" 1e4 " SQUARE WHITE
                                                     "Translate 1.1 0 0 Rotate 90 0 1 0 Scale 1e3 1e3 1 " SQUARE,
                       options);
        assert_int_equal(shot.stride, 5);
        double total = 0;
        for (size_t i = 0; i < shot.pixels; ++i)
            total += shot.values[i * shot.stride + 4];
        assert_near(total / (double)shot.pixels, 0.5, 0.02, "dirt in %s", shot.stats.engine);
    }
}

// From 100 away, the gobo just covers the square, and its open parts give a white surface a radiance of 1.
#define GOBO(values) \
    ORTHO BLOCK("Translate 0 0 -100 " VEX( \
        "LightSource", "gobo") "\"float intensity\" 31416 \"float angle\" .573 " values) WHITE SQUARE

static void the_gobo_shows_bars_or_an_image(void **state)
{
    float slide[8][8][3] = {0}; // red on the left, blue on the right
    for (size_t i = 0; i < 64; ++i)
        slide[i / 8][i % 8][i % 8 < 4 ? 0 : 2] = 1;
    save_pfm("slide.pfm", 8, 8, slide[0][0]);
    static const Case cases[] = {
        {GOBO(""), 0.5, 0.01, GREY(1)},
        {GOBO("\"float bars\" .3"), 0.01, 0.01, GREY(0)},
        {GOBO("\"string map\" \"slide.pfm\""), -0.5, 0.01, {1, 0, 0}},
        {GOBO("\"string map\" \"slide.pfm\""), 0.5, 0.01, {0, 0, 1}},
        {GOBO("\"string map\" \"slide.pfm\""), 0.9, 0.9, GREY(0)},
    };
    check_in_both_engines(cases, COUNT_OF(cases), 1, 0.01);
}

// Behind the camera, a screen covers x < 0. The penumbra reaches 10 tan(3 degrees) = 0.52 each way.
#define SCREENED \
    ORTHO SUN "\"string shadowshader\" " STOCK("soft_shadow") "\"rgb shadow_colour\" [0 .2 .6] " WHITE SQUARE \
                                                              "Translate -9 0 -10 Scale 9 9 1 Material \"diffuse\" " \
                                                              "\"float reflectance\" 0 " SQUARE

static void soft_shadows_are_tinted_and_spread(void **state)
{
    static const Case cases[] = {
        {SCREENED, -0.8, 0, {0, 0.2, 0.6}},
        {SCREENED, 0.8, 0, GREY(1)},
        {SCREENED, 0.28, 0, {0.825, 0.86, 0.93}}, // the screen hides a segment of 17.5% of the light's disc
    };
    check_in_both_engines(cases, COUNT_OF(cases), 64, 0.03);
}

#define FOGGED(values) ORTHO VEX("Atmosphere", "depth_fog") "\"rgb colour\" [0 0 1] " values GLOW SQUARE

static void fog_halves_at_each_half_distance(void **state)
{
    static const Case cases[] = {
        {FOGGED("\"float half_distance\" 2.5 "), WHOLE, {0.25, 0.25, 1}},
        {FOGGED("\"float half_distance\" 1 \"float start\" 4 "), WHOLE, {0.5, 0.5, 1}},
        // The way down through one height counts as 5 (1 - 1/2) / ln 2.
        {FOGGED("\"float half_distance\" 3.6067 \"float height\" 5 \"vector3 up\" [0 0 -1] "), WHOLE, {0.5, 0.5, 1}},
    };
    check_in_both_engines(cases, COUNT_OF(cases), 1, 0.01);
}

RUN_TESTS(TEST(the_volume_examples_show_fire_and_coloured_smoke), TEST(examples_look_alike_in_both_engines),
          TEST(matt_surfaces_show_their_colours), TEST(metal_and_glass_pass_on_the_sky),
          TEST(toon_has_a_spot_bands_and_an_outline), TEST(clay_exports_its_occlusion),
          TEST(the_gobo_shows_bars_or_an_image), TEST(soft_shadows_are_tinted_and_spread),
          TEST(fog_halves_at_each_half_distance))
