// Pixel filters, against their integrals.
#include "scene/filter.h"
#include "support/pictures.h"

// Each covers the pixels before column 16, or above row 16.
#define LEFT_HALF ORTHO GLOW "Scale 9 9 1 Translate -1 0 0 " SQUARE
#define TOP_HALF ORTHO GLOW "Scale 9 9 1 Translate 0 1 0 " SQUARE
#define TOP_LEFT ORTHO GLOW "Scale 9 9 1 Translate -1 1 0 " SQUARE

static TesseraOptions filtered(TesseraFilter filter, double width, int64_t samples)
{
    TesseraOptions options = test_options(samples);
    options.filter = filter;
    options.filter_width = width;
    return options;
}

static double column_mean(Shot shot, size_t x, size_t channel)
{
    double sum = 0;
    for (size_t y = 0; y < shot.stats.height; ++y)
        sum += pixel_of(shot, x, y)[channel];
    return sum / shot.stats.height;
}

static void assert_within(double got, double want, double margin, const char *what)
{
    if (!(fabs(got - want) <= margin))
        fail_msg("%s gave %g, not %g", what, got, want);
}

static void curves_have_their_values(void **state)
{
    static const struct {
        FilterKind kind;
        double width, offset, weight;
    } cases[] = {{FILTER_BOX, 3, -1.4, 1},
                 {FILTER_BOX, 3, 1.6, 0},
                 {FILTER_TRIANGLE, 4, 0.5, 0.75},
                 {FILTER_MITCHELL, 0, 0, 8 / 9.0},
                 {FILTER_MITCHELL, 0, 1, 1 / 18.0},
                 {FILTER_MITCHELL, 8, 3, -5 / 144.0},
                 {FILTER_CATROM, 0, 0.5, 0.5625},
                 {FILTER_CATROM, 0, -1.5, -0.0625},
                 {FILTER_HANNING, 0, 0.5, 0.5},
                 {FILTER_BLACKMAN, 0, 0.75, 0.34},
                 {FILTER_SINC, 0, 0, 1},
                 {FILTER_SINC, 0, 1.5, -0.135095}};
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        Filter filter = make_filter(cases[i].kind, cases[i].width);
        assert_near(filter_weight(&filter, 1, cases[i].offset), cases[i].weight, 1e-5, "case %zu", i);
    }
}

static void a_flat_field_stays_flat_at_any_count(void **state)
{
    static const int counts[] = {1, 2, 3, 5, 17};
    static const double widths[] = {0, 1e-9, 7.3, 1000, 0};
    for (TesseraFilter filter = TESSERA_BOX; filter <= TESSERA_SINC; ++filter) {
        for (size_t k = 0; k < COUNT_OF(counts); ++k) {
            Shot shot =
                shoot_with(ORTHO SKY "\"rgb L\" [1 .3 1]", filtered(filter, widths[(k + filter) % 5], counts[k]));
            for (const float *pixel = shot.values; pixel < shot.values + 4 * shot.pixels; pixel += 4)
                if (pixel[0] != 1 || fabs(pixel[1] - 0.3) > 1e-5 || pixel[3] != 1)
                    fail_msg("filter %d gave %g %g at %d samples", filter, pixel[0], pixel[1], counts[k]);
        }
    }
}

// The share of each filter that lies more than 0.5, 1.5 and 2.5 pixels to one side.
static void edges_have_the_filters_profiles(void **state)
{
    static const struct {
        TesseraFilter filter;
        double width;
        const char *statement;
        double shares[3];
    } cases[] = {
        {TESSERA_MITCHELL, 0, "", {0.1207, -0.0078, 0}},
        {TESSERA_CATROM, 0, "", {0.0807, -0.013, 0}},
        {TESSERA_CATROM, 7, "", {0.2312, -0.0348, -0.0178}},
        {TESSERA_HANNING, 0, "", {0.0908, 0, 0}},
        {TESSERA_BLACKMAN, 5, "", {0.2742, 0.0287, 0}},
        {TESSERA_SINC, 0, "", {0.0682, -0.0175, 0.0045}},
        {TESSERA_SINC, 16, "", {0.0646, -0.0127, 0.0056}},
        {TESSERA_SCENE_FILTER, 0, "PixelFilter \"mitchell\"", {0.1207, -0.0078, 0}},
        {TESSERA_SCENE_FILTER, 0, "PixelFilter \"mitchell\" \"float B\" 1 \"float C\" 0", {0.2005, 0.0026, 0}},
        {TESSERA_SCENE_FILTER, 0, "PixelFilter \"sinc\"", {0.0746, -0.0099, 0.0118}},
        {TESSERA_SCENE_FILTER,
         0,
         "PixelFilter \"sinc\" \"float tau\" 2 \"float xradius\" 3",
         {0.0696, -0.0251, -0.0078}},
        {TESSERA_SCENE_FILTER, 0, "PixelFilter \"bartlett\"", {0.2812, 0.0312, 0}},
        {TESSERA_SCENE_FILTER, 0, "PixelFilter \"blackman\"", {0.1561, 0, 0}},
        {TESSERA_SCENE_FILTER, 0, "PixelFilter \"hanning\" \"float xradius\" 2", {0.2625, 0.0125, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        Shot shot =
            shoot_with(text("%s " LEFT_HALF, cases[i].statement), filtered(cases[i].filter, cases[i].width, 512));
        for (size_t k = 0; k < 3; ++k) {
            assert_within(column_mean(shot, 16 + k, 0), cases[i].shares[k], 0.002, text("case %zu, outside", i));
            assert_within(column_mean(shot, 15 - k, 0), 1 - cases[i].shares[k], 0.002, text("case %zu, inside", i));
        }
    }
}

static void the_axes_multiply_and_have_their_own_radii(void **state)
{
    TesseraOptions options = filtered(TESSERA_SCENE_FILTER, 0, 2048);
    Shot shot = shoot_with("PixelFilter \"catrom\" \"float xradius\" 0 " TOP_HALF, options);
    assert_within(pixel_of(shot, 5, 16)[0], 0.0807, 0.002, "the first row");
    assert_within(pixel_of(shot, 5, 17)[0], -0.0130, 0.002, "the second row");
    // Beyond 1.5 pixels lies the whole negative lobe, which has -1/4 of the weight.
    shot = shoot_with(
        "PixelFilter \"mitchell\" \"float B\" 0 \"float C\" 3 \"float xradius\" 3 \"float yradius\" 3 " TOP_LEFT,
        options);
    assert_within(pixel_of(shot, 17, 5)[0], -0.25, 0.01, "beside the edge");
    assert_within(pixel_of(shot, 17, 17)[0], 0.0625, 0.01, "beyond the corner");
}

static void a_few_samples_are_bounded_and_unbiased(void **state)
{
    static const int counts[] = {2, 3, 7, 8, 9, 18};
    for (size_t k = 0; k < COUNT_OF(counts); ++k) {
        TesseraOptions options = filtered(TESSERA_CATROM, 0, counts[k]);
        options.width = 4;
        options.height = 8192;
        options.transparent = true;
        Shot shot =
            shoot_with("Translate 0 0 5 Camera \"orthographic\" \"float screenwindow\" [-1 1 -1 1] WorldBegin " GLOW
                       "Scale 9 9 1 Translate -1 0 0 " SQUARE,
                       options);
        // The negative lobes weigh 13/72 in all.
        for (size_t i = 0; i < 4 * shot.pixels; ++i)
            assert_true(shot.values[i] > -0.181 && shot.values[i] < 1.181);
        for (size_t channel = 0; channel < 4; channel += 3) {
            assert_within(column_mean(shot, 2, channel), 0.0807, 0.012, text("%d samples, near", counts[k]));
            assert_within(column_mean(shot, 3, channel), -0.0130, 0.002, text("%d samples, far", counts[k]));
        }
    }
}

static void passes_share_the_signed_weights(void **state)
{
    TesseraOptions options = filtered(TESSERA_SINC, 0, 7);
    options.passes = "light";
    Shot shot = shoot_with(LEFT_HALF, options);
    for (const float *pixel = shot.values; pixel < shot.values + shot.stride * shot.pixels; pixel += shot.stride)
        assert_within(pixel[4], pixel[0], 1e-5, "emission");
}

RUN_TESTS(TEST(curves_have_their_values), TEST(a_flat_field_stays_flat_at_any_count),
          TEST(edges_have_the_filters_profiles), TEST(the_axes_multiply_and_have_their_own_radii),
          TEST(a_few_samples_are_bounded_and_unbiased), TEST(passes_share_the_signed_weights))
