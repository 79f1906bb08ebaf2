// The two clamps, the automatic one, and its report.
#include "image/read.h"
#include "support/pictures.h"

#define QUARTER_MIRROR "Material \"conductor\" \"rgb reflectance\" [0.25 0.25 0.25] "
#define LAMP GLOW "\"rgb L\" [24 16 8] "
#define BAND(x, z, rest) BLOCK("Translate " x " 0 " z " Scale 0.3 1 1 " rest SQUARE)
#define FURNACE INSIDE "AreaLightSource \"diffuse\" \"bool twosided\" true " CUBE
// A floor under a faint sky, and a hidden mirror that throws the light of a tiny lamp on it, which only bounces find.
#define FIREFLIES \
    ORTHO "LightSource \"infinite\" \"rgb L\" [0.5 0.5 0.5] " SQUARE BLOCK( \
        "Translate 0 0 -2 Scale 1.5 1.5 1 Material \"conductor\" \"float reflectance\" 0.9 " SQUARE \
        "\"string invisible\" \"camera\"") "Translate 0 0 -1 Material \"diffuse\" \"float reflectance\" 0 " \
                                           "AreaLightSource \"diffuse\" \"float scale\" 20 ReverseOrientation Shape " \
                                           "\"disk\" \"float radius\" 0.12 \"string invisible\" \"camera\""

// A lamp whose channels have a mean of 16 is seen straight on the left, in one mirror in the middle, and in two on the
// right.
static void each_band_dims_when_it_passes_its_own_clamp(void **state)
{
    static const char scene[] = ORTHO BAND("-0.67", "0", LAMP) BAND("0", "0", QUARTER_MIRROR) BAND("0", "-6", LAMP)
        BAND("0.67", "0", QUARTER_MIRROR)
            BLOCK("Translate 0.67 0 -7 Rotate -45 0 1 0 Scale 0.43 1 1 " QUARTER_MIRROR SQUARE)
                BLOCK("Translate -5 0 -7 Rotate 90 0 1 0 " LAMP SQUARE)
                    BLOCK("Translate 5 0 -7 Rotate 90 0 1 0 " LAMP SQUARE);
    TesseraOptions options = test_options(256);
    options.width = options.height = 12;
    Shot free = shoot_with(scene, options);
    assert_colour(colour_at(free, -0.6, 0), 24, 16, 8, 1e-3, "straight");
    assert_colour(colour_at(free, 0, 0), 6, 4, 2, 0.01, "in one mirror");
    double twice = vec_mean(colour_at(free, 0.6, 0));
    assert_near(twice, 1.1, 0.02, "in two"); // a little more, since the second is aslant
    static const double steps[] = {1.05, 0.95, 0.25 * 1.05, 0.25 * 0.95, 0.0625 * 1.05, 0.0625 * 0.95, 0.01};
    for (size_t i = 0; i < 2 * COUNT_OF(steps); ++i) {
        double limit = 16 * steps[i / 2] * (i / 2 >= 4 ? twice : 1);
        options.clamp_direct = i % 2 ? 0 : limit;
        options.clamp_indirect = i % 2 ? limit : 0;
        Shot shot = shoot_with(scene, options);
        const double levels[] = {16, 4, twice}, places[] = {-0.6, 0, 0.6};
        for (size_t band = 0; band < 3; ++band) {
            double mean = (band == 2) == i % 2 ? least(levels[band], limit) : levels[band];
            assert_colour(colour_at(shot, places[band], 0), 1.5 * mean, mean, 0.5 * mean, 0.01, "band %zu at step %zu",
                          band, i);
        }
    }
}

static void the_share_that_was_removed_is_reported(void **state)
{
    TesseraOptions options = test_options(4);
    assert_false(shoot_with(ORTHO LAMP SQUARE, options).stats.is_clamped);
    options.clamp_direct = 4;
    TesseraStats stats = shoot_with(ORTHO LAMP SQUARE, options).stats;
    assert_true(stats.is_clamped);
    assert_near(stats.clamped_share, 0.75, 1e-4, "by a clamp");
    assert_near(shoot("Film \"rgb\" \"float maxcomponentvalue\" 12 " ORTHO LAMP SQUARE, 4).stats.clamped_share, 0.5,
                1e-4, "by pbrt's limit");
}

static void the_automatic_clamp_spares_a_quiet_scene(void **state)
{
    static const char *const scenes[] = {FURNACE, ORTHO SKY SQUARE, ORTHO,
                                         ORTHO GLOW
                                         "\"float scale\" 1e6 Translate 0 0 1 " SQUARE
                                         "Translate 0 0 -1 Material \"dielectric\" AreaLightSource \"diffuse\" \"float "
                                         "scale\" 0 Shape \"sphere\" \"float radius\" 0.5"};
    for (size_t i = 0; i < COUNT_OF(scenes); ++i) {
        TesseraOptions options = test_options(16);
        options.clamp_indirect = TESSERA_AUTOMATIC;
        TesseraStats stats = shoot_with(scenes[i], options).stats;
        assert_true(stats.found_clamp && stats.clamp_indirect > 0);
        assert_true(stats.clamped_share < 0.005);
    }
}

static double squared_error(Shot shot, Shot reference)
{
    double sum = 0;
    for (size_t i = 0; i < shot.pixels; ++i)
        sum += pow(shot.values[i * shot.stride] - reference.values[i * reference.stride], 2);
    return sum;
}

static void the_automatic_clamp_takes_fireflies_and_can_be_fixed(void **state)
{
    Shot reference = shoot(FIREFLIES, 2048), plain = shoot(FIREFLIES, 16);
    Shot calm = shoot("Integrator \"path\" \"string clampindirect\" \"auto\" " FIREFLIES, 16);
    assert_true(squared_error(calm, reference) < squared_error(plain, reference) / 3);
    assert_true(calm.stats.clamped_share > 0 && calm.stats.clamped_share < 0.1);

    TesseraOptions options = test_options(16);
    options.clamp_indirect = strtod(text("%g", calm.stats.clamp_indirect), NULL);
    assert_true(difference(shoot_with(FIREFLIES, options), calm, 1) == 0);
    options.clamp_indirect = TESSERA_AUTOMATIC;
    options.crop_unit = TESSERA_CROP_PIXELS;
    options.crop[2] = options.crop[3] = 3;
    assert_true(shoot_with(FIREFLIES, options).stats.clamp_indirect == calm.stats.clamp_indirect);
}

static void the_automatic_clamp_follows_the_brightness(void **state)
{
#define AUTOMATIC "Integrator \"path\" \"string clampindirect\" \"auto\" "
    TesseraStats plain = shoot(AUTOMATIC FIREFLIES, 16).stats;
    for (int stops = -24; stops <= 32; stops += 28) {
        double gain = exp2(stops);
        TesseraStats stats = shoot(text("Film \"rgb\" \"float iso\" %.9g " AUTOMATIC FIREFLIES, 100 * gain), 16).stats;
        assert_near(stats.clamp_indirect / gain, plain.clamp_indirect, 0.05, "the clamp at %d stops", stops);
        assert_near(stats.clamped_share, plain.clamped_share, 0.05, "the share at %d stops", stops);
    }
}

// All of its light is indirect, and lies at one end of a picture that is one pixel high.
static void the_pilot_sees_all_of_a_thin_frame(void **state)
{
    TesseraOptions options = test_options(1);
    options.width = 16384;
    options.height = 1;
    Shot shot = shoot_with(AUTOMATIC ORTHO "Translate 15000 0 0 Scale 1000 2 1 Material \"thindielectric\" \"float "
                                           "eta\" 1 " SQUARE "Translate 0 0 1 " SQUARE "Translate 0 0 1 " GLOW
                                           "\"float scale\" 1000 " SQUARE,
                           options);
    assert_true(mean_of(shot).x > 1);
    assert_near(shot.stats.clamped_share, 0, 0, "the share");
}

// Looks at a row and two columns of the report.
static void check_map(int64_t width, int64_t height, size_t y, size_t kept_x, size_t lost_x)
{
    TesseraOptions options = test_options(1);
    TesseraScene *scene = NULL;
    TesseraError error;
    options.clamp_direct = 1;
    options.width = width;
    options.height = height;
    assert_int_equal(tessera_load_scene(save_text("half.pbrt", ORTHO SKY "Scale 2000 1 1 Translate 1 0 0 " LAMP SQUARE),
                                        &options, &scene, &error),
                     TESSERA_OK);
    for (int k = 0; k < 2; ++k) {
        TesseraPicture *picture = NULL;
        options.clamp_report = k;
        assert_int_equal(tessera_render(scene, &options, &picture, &error), TESSERA_OK);
        assert_int_equal(tessera_save_clamp_report(picture, "report.png", &error), k ? TESSERA_OK : TESSERA_BAD_OPTION);
        tessera_free_picture(picture);
    }
    tessera_free_scene(scene);
    Image report;
    assert_true(read_image("report.png", ENCODING_SRGB, &report, &(size_t){0}, &(Error){0}));
    const unsigned char *row = (const unsigned char *)report.texels + y * report.width * texel_bytes(&report);
    const unsigned char *kept = row + kept_x * texel_bytes(&report), *lost = row + lost_x * texel_bytes(&report);
    assert_true(abs(kept[0] - kept[2]) < 3 && lost[0] > lost[2] + 150);
    free(report.texels);
}

static void the_report_maps_where_the_light_went(void **state)
{
    check_map(32, 32, 300, 850, 1050);
    check_map(2000, 1, 108, 850, 1250);
}

RUN_TESTS(TEST(each_band_dims_when_it_passes_its_own_clamp), TEST(the_share_that_was_removed_is_reported),
          TEST(the_automatic_clamp_spares_a_quiet_scene), TEST(the_automatic_clamp_takes_fireflies_and_can_be_fixed),
          TEST(the_automatic_clamp_follows_the_brightness), TEST(the_pilot_sees_all_of_a_thin_frame),
          TEST(the_report_maps_where_the_light_went))
