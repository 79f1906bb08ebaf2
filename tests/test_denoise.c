// The plumbing around Open Image Denoise, against support/mock_oidn.c.
#include "base/allotment.h"
#include "image/denoise.h"
#include "support/pictures.h"
#include "support/rig.h"

#include <omp.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The left half of the view is empty.
#define SCENE ORTHO SUN "Material \"diffuse\" \"rgb reflectance\" [0.8 0.4 0.2] Translate 1 0 0 " SQUARE

enum { EMPTY = 16 * 32 + 4, COVERED = 16 * 32 + 24 };

static TesseraOptions denoising_with(const char *library, const char *failing_step)
{
    setenv("TESSERA_OIDN", library, 1);
    setenv("MOCK_OIDN_FAILS", failing_step, 1);
    TesseraOptions options = test_options(4);
    options.denoise = true;
    return options;
}

static TesseraStatus try_render(const char *source, TesseraOptions options, TesseraPicture **picture,
                                TesseraError *error)
{
    TesseraScene *scene = NULL;
    if (tessera_load_scene(save_text("scene.pbrt", source), &options, &scene, error) != TESSERA_OK)
        fail_msg("%s", error->message);
    TesseraStatus status = tessera_render(scene, &options, picture, error);
    tessera_free_scene(scene);
    return status;
}

static TesseraPicture *render(TesseraOptions options)
{
    TesseraError error;
    TesseraPicture *picture = NULL;
    if (try_render(SCENE, options, &picture, &error) != TESSERA_OK)
        fail_msg("%s", error.message);
    return picture;
}

static void expect_failure(const char *source, TesseraOptions options, TesseraStatus status, const char *words)
{
    TesseraError error;
    TesseraPicture *picture = NULL;
    assert_int_equal(try_render(source, options, &picture, &error), status);
    assert_null(picture);
    if (!strstr(error.message, words))
        fail_msg("\"%s\" lacks \"%s\"", error.message, words);
}

// NaN if there is no such channel.
static double value(const TesseraPicture *picture, const char *name, size_t pixel)
{
    size_t stride = 0;
    const float *values = tessera_picture_channel(picture, name, &stride);
    return values ? values[pixel * stride] : NAN;
}

static void each_version_gets_the_colour_the_guides_and_the_threads(void **state)
{
    static const char *const libraries[] = {MOCK_OIDN1, MOCK_OIDN2};
    for (size_t threads = 0; threads < COUNT_OF(libraries); ++threads) {
        TesseraOptions options = denoising_with(libraries[threads], "");
        options.threads = (int64_t)threads;
        TesseraPicture *picture = render(options);
        assert_near(value(picture, "R", COVERED), 0.65, 1e-3, "the colour");
        assert_near(value(picture, "G", COVERED), 0.4, 1e-3, "the albedo");
        assert_near(value(picture, "B", COVERED),
                    10.0 * (double)(threads ? threads : smaller(allotted_cores(), (size_t)omp_get_max_threads())) - 1,
                    1e-3, "the normal and the threads");
        assert_near(value(picture, "noisy.R", COVERED), 0.8, 1e-3, "the noisy colour");
        assert_near(value(picture, "noisy.B", COVERED), 0.2, 1e-3, "the noisy colour");
        assert_true(isnan(value(picture, "albedo.R", 0)) && isnan(value(picture, "normal.Z", 0)));
        tessera_free_picture(picture);
    }
}

static void alpha_and_the_passes_stay_as_they_are(void **state)
{
    static const char *const same[][2] = {
        {"A", "A"}, {"Z", "Z"}, {"normal.Z", "normal.Z"}, {"samples", "samples"}, {"noisy.G", "G"}};
    TesseraOptions options = denoising_with(MOCK_OIDN2, "");
    options.passes = "depth,normal,samples";
    options.transparent = true;
    TesseraPicture *denoised = render(options);
    options.denoise = false;
    TesseraPicture *plain = render(options);
    for (size_t k = 0; k < COUNT_OF(same); ++k)
        for (size_t i = 0; i < (size_t)32 * 32; ++i)
            assert_true(value(denoised, same[k][0], i) == value(plain, same[k][1], i));
    assert_true(isnan(value(denoised, "albedo.G", 0)) && isnan(value(plain, "noisy.R", 0)));
    assert_true(value(denoised, "A", EMPTY) == 0 && value(denoised, "R", EMPTY) == 0);
    tessera_free_picture(denoised);
    tessera_free_picture(plain);
}

static void no_nan_goes_in_or_comes_out(void **state)
{
    static const float pixel[] = {NAN, INFINITY, -2, 1, NAN, 7, -1, INFINITY, NAN, -3};
    for (int is_spoilt = 0; is_spoilt < 2; ++is_spoilt) {
        denoising_with(MOCK_OIDN2, is_spoilt ? "pixels" : "");
        Error error = {0};
        Picture picture = {.width = 1,
                           .height = 1,
                           .channels = {[4] = {"albedo.R", true, JOIN_MEAN}, [7] = {"normal.X", false, JOIN_MEAN}},
                           .channel_count = COUNT_OF(pixel),
                           .values = ALLOCATE(float, COUNT_OF(pixel), &error)};
        memcpy(picture.values, pixel, sizeof pixel);
        require(denoise_picture(&picture, (Denoising){0}, &error), &error);
        const float want[2][3] = {{0.25F, 1, -1}, {0, 0, 0}};
        assert_memory_equal(picture.values, want[is_spoilt], sizeof *want);
        free_picture(&picture);
    }
}

static bool forbid_work(void *user, TesseraStage stage, double share_done)
{
    fail_msg("the render has started");
    return false;
}

static void what_would_stop_it_is_found_before_rendering(void **state)
{
    static const struct {
        const char *library, *failing_step, *words;
        TesseraStatus status;
    } cases[] = {{"./absent.so", "", "conda-forge openimagedenoise", TESSERA_BAD_OPTION},
                 {"./scene.pbrt", "", "TESSERA_OIDN", TESSERA_BAD_OPTION},
                 {"libz.so.1", "", "no function oidnNewDevice", TESSERA_BAD_OPTION},
                 {MOCK_OIDN2, "device", "no such CPU", TESSERA_DEVICE_FAILED}};
    for (size_t k = 0; k < COUNT_OF(cases); ++k) {
        TesseraOptions options = denoising_with(cases[k].library, cases[k].failing_step);
        options.on_progress = forbid_work;
        expect_failure(SCENE, options, cases[k].status, cases[k].words);
        assert_int_equal(tessera_check_options(&options, &(TesseraError){{0}}), cases[k].status);
    }
    TesseraOptions options = denoising_with(MOCK_OIDN2, "");
    options.on_progress = forbid_work;
    options.passes = "lightgroups";
    expect_failure(ORTHO "LightSource \"infinite\" \"string lightgroup\" \"noisy\"", options, TESSERA_BAD_OPTION,
                   "rename");
}

static bool stop_denoising(void *user, TesseraStage stage, double share_done) { return stage != TESSERA_DENOISING; }

static void it_can_fail_or_be_stopped(void **state)
{
    expect_failure(SCENE, denoising_with(MOCK_OIDN2, "filter"), TESSERA_NO_MEMORY, "out of memory");
    TesseraOptions options = denoising_with(MOCK_OIDN2, "");
    options.on_progress = stop_denoising;
    expect_failure(SCENE, options, TESSERA_INTERRUPTED, "stopped");
}

static void the_variable_may_name_a_folder(void **state)
{
    assert_true(mkdir("oidn", 0777) == 0 && mkdir("oidn/lib", 0777) == 0 &&
                symlink(MOCK_OIDN1, "oidn/lib/libOpenImageDenoise.so.1") == 0);
    static const char *const folders[] = {"oidn", "oidn/lib/"};
    for (size_t k = 0; k < COUNT_OF(folders); ++k) {
        TesseraOptions options = denoising_with(folders[k], "");
        assert_int_equal(tessera_check_options(&options, &(TesseraError){{0}}), TESSERA_OK);
    }
}

RUN_TESTS(TEST(each_version_gets_the_colour_the_guides_and_the_threads), TEST(alpha_and_the_passes_stay_as_they_are),
          TEST(no_nan_goes_in_or_comes_out), TEST(what_would_stop_it_is_found_before_rendering),
          TEST(it_can_fail_or_be_stopped), TEST(the_variable_may_name_a_folder))
