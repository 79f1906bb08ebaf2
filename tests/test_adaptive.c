// Adaptive sampling and the time limit.
#include "render/time_limit.h"
#include "support/pictures.h"

#include <string.h>

// A ball shades a small floor, left of the middle of an even sky.
#define BALL_IN_SKY(sky) \
    ORTHO SKY sky " Translate -.6 .3 0 Scale .3 .3 .3 Shape \"sphere\" \"float radius\" 0.6 Translate 0 0 0.6 " SQUARE
// Each sample is 1 with this chance, and 0 otherwise.
#define SPECKS(chance) ORTHO GLOW "Scale 9 9 1 " SQUARE "\"float alpha\" " #chance

enum { SAMPLES_CHANNEL = 4 };

static TesseraOptions adaptive(double noise, int64_t samples)
{
    TesseraOptions options = test_options(samples);
    options.noise = noise;
    options.passes = "samples";
    return options;
}

static float samples_at(Shot shot, size_t x, size_t y) { return pixel_of(shot, x, y)[SAMPLES_CHANNEL]; }

static void quiet_tiles_stop_and_paths_are_counted(void **state)
{
    TesseraOptions options = adaptive(0.01, 500);
    options.width = options.height = 45;
    Shot shot = shoot_with(BALL_IN_SKY(""), options);
    assert_near(samples_at(shot, 44, 44), 64, 0, "the sky");
    assert_true(samples_at(shot, 9, 15) > 128 && shot.stats.samples <= 500 && !shot.stats.is_out_of_time);
    double paths = 0;
    for (size_t i = 0; i < shot.pixels; ++i) {
        paths += samples_at(shot, i % 45, i / 45);
        assert_true(samples_at(shot, i % 45, i / 45) == samples_at(shot, i % 45 / 8 * 8, i / 45 / 8 * 8));
    }
    assert_near((double)shot.stats.paths, paths, 0, "paths");
}

static void a_finished_tile_equals_a_plain_render_of_its_count(void **state)
{
    TesseraOptions options = adaptive(0.05, 500);
    options.filter = TESSERA_CATROM;
    Shot shot = shoot_with(BALL_IN_SKY(""), options);
    options.noise = 0;
    options.samples = (int64_t)samples_at(shot, 4, 11);
    assert_true(options.samples < 500);
    assert_memory_equal(pixel_of(shoot_with(BALL_IN_SKY(""), options), 0, 11), pixel_of(shot, 0, 11),
                        8 * shot.stride * sizeof(float));
}

static void a_crop_equals_the_whole(void **state)
{
    static const double crops[][4] = {{17, 9, 22, 20}, {3, 25, 45, 45}, {16, 16, 24, 24}, {7, 7, 8, 8}};
    TesseraOptions options = adaptive(0.01, 250);
    options.width = options.height = 45;
    options.filter = TESSERA_MITCHELL;
    Shot whole = shoot_with(BALL_IN_SKY(""), options);
    options.crop_unit = TESSERA_CROP_PIXELS;
    for (size_t i = 0; i < COUNT_OF(crops); ++i) {
        memcpy(options.crop, crops[i], sizeof options.crop);
        Shot part = shoot_with(BALL_IN_SKY(""), options);
        for (size_t y = 0; y < part.stats.height; ++y)
            assert_memory_equal(pixel_of(part, 0, y), pixel_of(whole, (size_t)crops[i][0], (size_t)crops[i][1] + y),
                                part.stats.width * part.stride * sizeof(float));
    }
}

static void the_noise_that_is_left_is_near_the_threshold(void **state)
{
    const double radiance = 1.96875; // of a furnace after five bounces
    Shot shot = shoot_with(INSIDE "AreaLightSource \"diffuse\" \"bool twosided\" true " CUBE, adaptive(0.008, 4096));
    double squares = 0;
    for (size_t i = 0; i < shot.pixels; ++i)
        squares += pow(shot.values[i * shot.stride] / radiance - 1, 2);
    assert_near(mean_of(shot).x, radiance, 0.002, "the mean");
    assert_in_range(shot.stats.samples, 65, 4095);
    assert_in_range(1e4 * sqrt(squares / (double)shot.pixels), 30, 80);
}

static void a_dark_scene_is_sampled_as_a_bright_one_is(void **state)
{
    Shot bright = shoot_with(BALL_IN_SKY(""), adaptive(0.02, 400));
    Shot dark = shoot_with(BALL_IN_SKY("\"float scale\" 0.0001220703125"), adaptive(0.02, 400));
    assert_int_equal(dark.stats.paths, bright.stats.paths);
}

static void light_that_is_seldom_found_is_not_given_up(void **state)
{
    Shot shot = shoot_with(SPECKS(0.0003), adaptive(0.02, 300));
    assert_int_equal(shot.stats.paths, 300 * shot.pixels);
    assert_int_equal(shoot_with(ORTHO SKY "\"float scale\" 0", adaptive(0.02, 300)).stats.samples, 144);
}

static void noise_in_alpha_counts(void **state)
{
    TesseraOptions options = adaptive(0.001, 2500);
    options.width = options.height = 8;
    options.transparent = true;
    assert_int_equal(shoot_with(ORTHO SKY, options).stats.samples, 512);
    assert_int_equal(
        shoot_with(ORTHO SKY "\"float scale\" 0 Scale 9 9 1 " SQUARE "\"float alpha\" 0.3", options).stats.samples,
        2500);
}

static void the_scene_sets_both_and_options_override_it(void **state)
{
    TesseraOptions options = test_options(100);
    const char *noise = "Integrator \"path\" \"float noise\" 0.1 " ORTHO SKY;
    const char *limit = "Integrator \"path\" \"float timelimit\" 1e-9 " ORTHO SKY;
    assert_int_equal(shoot_with(noise, options).stats.samples, 32);
    assert_int_equal(shoot_with(limit, options).stats.samples, 1);
    options.noise = options.time_limit = 0;
    assert_int_equal(shoot_with(noise, options).stats.samples, 100);
    assert_int_equal(shoot_with(limit, options).stats.samples, 100);
}

static bool follow_progress(void *user, TesseraStage stage, double share_done)
{
    double *latest = user;
    if (stage == TESSERA_RENDERING) {
        assert_true(share_done >= *latest && share_done <= 1);
        *latest = share_done;
    }
    return true;
}

static void a_limit_that_is_not_reached_changes_nothing(void **state)
{
    double progress = 0;
    TesseraOptions options = adaptive(0.02, 203);
    options.filter = TESSERA_SINC;
    Shot plain = shoot_with(BALL_IN_SKY(""), options);
    options.time_limit = 1e6;
    options.on_progress = follow_progress;
    options.user = &progress;
    Shot timed = shoot_with(BALL_IN_SKY(""), options);
    assert_true(!timed.stats.is_out_of_time && progress == 1 && difference(timed, plain, 1) < 1e-5);
    assert_int_equal(timed.stats.paths, plain.stats.paths);
}

static void a_render_that_runs_out_of_time_is_whole(void **state)
{
    static const double limits[] = {1e-9, 0.03, 0.1};
    for (size_t i = 0; i < COUNT_OF(limits); ++i) {
        TesseraOptions options = adaptive(0, 1 << 20);
        options.filter = TESSERA_MITCHELL;
        options.time_limit = limits[i];
        Shot timed = shoot_with(BALL_IN_SKY(""), options);
        assert_true(timed.stats.is_out_of_time && timed.stats.wanted_samples == 1 << 20);
        assert_int_equal(timed.stats.paths, timed.stats.samples * timed.pixels);
        options.time_limit = 0;
        options.samples = timed.stats.samples;
        assert_true(difference(timed, shoot_with(BALL_IN_SKY(""), options), 1) < 1e-5);
    }
}

// On a clock of its own, by which a sample takes a second.
static void batches_end_at_the_sample_nearest_the_limit(void **state)
{
    for (uint32_t limit = 1; limit < 400; ++limit) {
        for (uint32_t period = 0; period <= 16; period += 8) {
            Batch batch = {0};
            for (int turns = 0; !batch.is_last; ++turns) {
                assert_true(turns < 24);
                batch = plan_batch(batch.end, limit + 0.3 - batch.end, 1, period);
            }
            assert_int_equal(batch.end, limit);
        }
    }
    // Late within a filter's period, one more sample has to balance it.
    assert_int_equal(plan_batch(5, -1, 1, 8).end, 6);
    assert_int_equal(plan_batch(8, -1, 1, 8).end, 8);
}

RUN_TESTS(TEST(quiet_tiles_stop_and_paths_are_counted), TEST(a_finished_tile_equals_a_plain_render_of_its_count),
          TEST(a_crop_equals_the_whole), TEST(the_noise_that_is_left_is_near_the_threshold),
          TEST(a_dark_scene_is_sampled_as_a_bright_one_is), TEST(light_that_is_seldom_found_is_not_given_up),
          TEST(noise_in_alpha_counts), TEST(the_scene_sets_both_and_options_override_it),
          TEST(a_limit_that_is_not_reached_changes_nothing), TEST(a_render_that_runs_out_of_time_is_whole),
          TEST(batches_end_at_the_sample_nearest_the_limit))
