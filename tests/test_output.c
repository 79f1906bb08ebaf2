// Pictures of known values are written, and read back by other programs: oiiotool, exrheader and tiffinfo.
#include "base/file.h"
#include "image/write.h"
#include "support/pictures.h"
#include "support/rig.h"

#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

typedef void Painter(uint32_t x, uint32_t y, float *pixel);

// Its values last until the tests end.
static Picture paint(uint32_t width, uint32_t height, Painter *painter)
{
    Picture picture = {
        .full_width = width,
        .full_height = height,
        .width = width,
        .height = height,
        .channels = {{"R", true, JOIN_MEAN}, {"G", true, JOIN_MEAN}, {"B", true, JOIN_MEAN}, {"A", true, JOIN_MEAN}},
        .channel_count = 4,
        .values = SCRATCH(float, (size_t)4 * width * height),
        .space = SRGB};
    for (size_t i = 0; painter && i < (size_t)width * height; ++i) {
        picture.values[4 * i + 3] = 1;
        painter(i % width, i / width, picture.values + 4 * i);
    }
    return picture;
}

static Picture flat(uint32_t side, float r, float g, float b, float a)
{
    Picture picture = paint(side, side, NULL);
    for (size_t i = 0; i < (size_t)side * side; ++i)
        memcpy(picture.values + 4 * i, (float[]){r, g, b, a}, 4 * sizeof(float));
    picture.is_transparent = a != 1;
    return picture;
}

static const char *save(const Picture *picture, const char *path, BitDepth depth)
{
    Error error = {0};
    require(write_picture(picture, path, depth, &error), &error);
    return path;
}

static Bytes contents(const char *path)
{
    Error error = {0};
    Bytes file;
    require(read_file(path, &file, &error), &error);
    Bytes kept = {memcpy(scratch(file.size + 1, 1), file.bytes, file.size), file.size};
    free(file.bytes);
    return kept;
}

static const char *output_of(const char *command)
{
    int status = system(text("%s >printed 2>&1", command));
    const char *printed = contents("printed").bytes;
    if (status != 0)
        fail_msg("%s: %s", command, printed);
    return printed;
}

static const char *after(const char *printed, const char *words)
{
    const char *found = strstr(printed, words);
    if (!found)
        fail_msg("there is no \"%s\" in %.2000s", words, printed);
    return found + strlen(words);
}

// The samples as they are stored: integers are not scaled, and alpha is not applied.
static const double *read_back(const char *path, const Picture *picture, size_t channels)
{
    const char *printed = output_of(text("oiiotool --no-autopremult --dumpdata %s", path));
    char *cursor = strchr(printed, ':');
    assert_int_equal(strtol(cursor + 1, &cursor, 10), picture->width);
    assert_int_equal(strtol(cursor + 2, &cursor, 10), picture->height);
    assert_int_equal(strtol(cursor + 1, &cursor, 10), channels);
    size_t count = (size_t)picture->width * picture->height * channels;
    double *samples = SCRATCH(double, count);
    for (size_t i = 0; i < count; ++i) {
        while (i % channels == 0 && *cursor && *cursor++ != ':')
            continue;
        samples[i] = strtod(cursor, &cursor);
    }
    return samples;
}

static double srgb(double linear)
{
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

static void ramps(uint32_t x, uint32_t y, float *pixel)
{
    pixel[0] = (float)(x % 400) / 400;
    pixel[1] = (float)y / 300;
    pixel[2] = 0.25F;
}

// The sizes make many bands with a short last one, HDR rows too short for runs, and long runs.
static void every_format_holds_the_picture(void **state)
{
    static const struct {
        const char *path, *type;
        BitDepth depth;
        double white, tolerance; // white is 0 for a linear file
    } files[] = {{"a.png", "uint8", DEPTH_DEFAULT, 255, 1},   {"b.png", "uint16", DEPTH_16, 65535, 1},
                 {"c.PNG", "uint8", DEPTH_HALF, 255, 1},      {"a.tif", "uint8", DEPTH_DEFAULT, 255, 1},
                 {"b.tiff", "uint16", DEPTH_16, 65535, 1},    {"c.tif", "float", DEPTH_FLOAT, 0, 1e-8},
                 {"a.jpg", "uint8", DEPTH_16, 255, 8},        {"a.hdr", "float", DEPTH_DEFAULT, 0, 1.0 / 255},
                 {"a.pfm", "float", DEPTH_DEFAULT, 0, 1e-8},  {"a.exr", "float", DEPTH_DEFAULT, 0, 1e-8},
                 {"b.exr", "half", DEPTH_HALF, 0, 1.0 / 4096}};
    const Picture pictures[] = {paint(1, 1, ramps), paint(7, 32, ramps), paint(19, 299, ramps), paint(399, 2, ramps)};
    for (const Picture *picture = pictures; picture < pictures + COUNT_OF(pictures); ++picture) {
        for (size_t k = 0; k < COUNT_OF(files); ++k) {
            size_t channels = has_extension(files[k].path, ".exr") ? 4 : 3;
            const double *got = read_back(save(picture, files[k].path, files[k].depth), picture, channels);
            after(contents("printed").bytes, files[k].type);
            for (size_t i = 0; i < channels * picture->width * picture->height; ++i) {
                double want = picture->values[i / channels * 4 + i % channels];
                want = files[k].white ? files[k].white * srgb(want) : want;
                if (!(fabs(got[i] - want) <= files[k].tolerance))
                    fail_msg("sample %zu of %s, %u wide, is %g, not %g", i, files[k].path, picture->width, got[i],
                             want);
            }
        }
    }
}

static void the_cores_change_no_byte(void **state)
{
    static const char *const paths[] = {"a.png", "a.tif", "a.jpg", "a.hdr", "a.pfm", "a.exr"};
    Picture picture = paint(50, 299, ramps);
    int threads = omp_get_max_threads();
    for (size_t k = 0; k < COUNT_OF(paths); ++k) {
        omp_set_num_threads(1);
        Bytes one = contents(save(&picture, paths[k], DEPTH_16));
        omp_set_num_threads(3);
        Bytes three = contents(save(&picture, paths[k], DEPTH_16));
        assert_int_equal(one.size, three.size);
        assert_memory_equal(one.bytes, three.bytes, one.size);
    }
    omp_set_num_threads(threads);
}

static void dither_keeps_the_mean_and_greys(void **state)
{
    const float grey = 0.128515F; // 100.4 of 255
    Picture picture = flat(32, grey, grey, grey, 1);
    const double *got = read_back(save(&picture, "a.png", DEPTH_8), &picture, 3);
    double sum = 0;
    for (const double *pixel = got; pixel < got + (size_t)3 * 1024; pixel += 3) {
        assert_true((pixel[0] == 100 || pixel[0] == 101) && pixel[1] == pixel[0] && pixel[2] == pixel[0]);
        sum += pixel[0];
    }
    assert_true(fabs(sum / 1024 - 255 * srgb(grey)) < 0.02);

    Picture part = flat(9, grey, grey, grey, 1);
    part.x = 5;
    part.y = 14;
    const double *cropped = read_back(save(&part, "b.png", DEPTH_8), &part, 3);
    for (size_t y = 0; y < 9; ++y)
        assert_memory_equal(cropped + y * 9 * 3, got + ((y + 14) * 32 + 5) * 3, sizeof *got * 9 * 3);
}

static void black_and_white_stay_exact(void **state)
{
    const Picture pictures[] = {flat(64, 0, 1, 0.9999999F, 1), flat(64, NAN, INFINITY, 3e38F, 1),
                                flat(64, -1, 2, 1, 1)};
    for (size_t k = 0; k < 2 * COUNT_OF(pictures); ++k) {
        const double *got = read_back(save(pictures + k / 2, "a.tif", k % 2 ? DEPTH_16 : DEPTH_8), pictures, 3);
        for (size_t i = 0; i < (size_t)3 * 64 * 64; ++i)
            assert_true(got[i] == (i % 3 == 0 ? 0 : k % 2 ? 65535 : 255));
    }
    const double *half = read_back(save(pictures + 1, "a.exr", DEPTH_HALF), pictures, 4);
    assert_true(half[0] == 0 && half[1] == 65504 && half[2] == 65504);
    const double *hdr = read_back(save(pictures + 1, "a.hdr", DEPTH_DEFAULT), pictures, 3);
    assert_true(hdr[0] == 0 && hdr[1] > 1e38 && isfinite(hdr[1]));
}

static void alpha_is_as_each_format_expects(void **state)
{
    Picture picture = flat(1, 0.1F, 0.1F, 0.1F, 0.2F);
    static const char *const straight[] = {"a.png", "a.tif"}, *const premultiplied[] = {"a.exr", "a.tif"};
    for (size_t k = 0; k < 2; ++k) {
        const double *got = read_back(save(&picture, straight[k], DEPTH_16), &picture, 4);
        assert_true(fabs(got[0] - 48192) <= 1 && got[3] == 13107);
        got = read_back(save(&picture, premultiplied[k], DEPTH_FLOAT), &picture, 4);
        assert_true(fabs(got[0] - 0.1) < 1e-7 && fabs(got[3] - 0.2) < 1e-7);
    }
    after(output_of(text("tiffinfo %s", save(&picture, "a.tif", DEPTH_8))), "<unassoc-alpha>");
    after(output_of(text("tiffinfo %s", save(&picture, "a.tif", DEPTH_FLOAT))), "<assoc-alpha>");
    assert_true(fabs(*read_back(save(&picture, "a.jpg", DEPTH_8), &picture, 3) - 89) <= 1); // over black
}

static void only_display_files_get_the_view(void **state)
{
    Picture picture = flat(1, 0.045F, 0.045F, 0.045F, 1);
    picture.view.exposure = 2;
    assert_true(fabs(*read_back(save(&picture, "a.png", DEPTH_16), &picture, 3) - 65535 * srgb(0.18)) <= 1);
    picture.view = (View){VIEW_FILMIC, log2(1 / 0.045)};
    assert_near(*read_back(save(&picture, "a.png", DEPTH_16), &picture, 3), 65535 * srgb(0.6545), 1e-3, "filmic 1");
    assert_near(*read_back(save(&picture, "a.tif", DEPTH_FLOAT), &picture, 3), 0.045, 1e-6, "TIFF");
    assert_near(*read_back(save(&picture, "a.exr", DEPTH_FLOAT), &picture, 4), 0.045, 1e-6, "EXR");
}

static void other_primaries_become_srgb_but_in_exr(void **state)
{
    Picture picture = flat(1, 1, 0, 0, 1);
    picture.space = *named_colour_space("rec2020");
    const double *got = read_back(save(&picture, "a.pfm", DEPTH_DEFAULT), &picture, 3);
    assert_colour(((Vec3){got[0], got[1], got[2]}), 1.6605, -0.1246, -0.0182, 2e-3, "Rec. 2020's red");
    assert_true(*read_back(save(&picture, "a.exr", DEPTH_DEFAULT), &picture, 4) == 1);
}

static void the_filmic_curve_rises_to_white_and_keeps_hue(void **state)
{
    assert_colour(filmic(vec_splat(0)), 0, 0, 0, 0, "black");
    assert_colour(filmic((Vec3){0.18, 0.09, -1}), 0.18, 0.09, 0, 1e-4, "middle tones");
    assert_colour(filmic((Vec3){31.99, 0, 0}), 1, 1, 1, 1e-3, "the end of the shoulder");
    Vec3 before = {0};
    for (int step = -100; step < 50; ++step) {
        Vec3 now = filmic(vec_scale((Vec3){1, 0.4, 0.1}, exp2(step / 10.0)));
        assert_true(now.x > before.x && now.y > before.y && now.z > before.z && now.x < 1);
        assert_near((now.y - now.z) / (now.x - now.z), 1.0 / 3, 1e-6, "the hue");
        before = now;
    }
}

static void an_exr_takes_many_channels_and_long_texts(void **state)
{
    Picture picture = flat(2, 0, 0, 0, 1);
    Error error = {0};
    picture.channel_count = PICTURE_MAX_CHANNELS;
    picture.values = ALLOCATE(float, (size_t)4 * PICTURE_MAX_CHANNELS, &error);
    for (uint32_t c = 4; c < PICTURE_MAX_CHANNELS; ++c) {
        snprintf(picture.channels[c].name, CHANNEL_NAME_SIZE, "a_layer_with_a_rather_long_name_%03u", c);
        picture.channels[c].is_colour = c % 2;
    }
    for (uint32_t i = 0; i < 4 * PICTURE_MAX_CHANNELS; ++i)
        picture.values[i] = (float)i + 0x1p-12F * (i > 3);
    char *manifest = memset(scratch(300001, 1), 'm', 300000);
    const char *name = "cryptomatte/0123456/a_name_of_more_than_31_letters";
    require(add_picture_text(&picture, name, "replaced", &error) && add_picture_text(&picture, name, manifest, &error),
            &error);
    assert_false(add_picture_text(&picture, text("%0256d", 0), "", &error));
    manifest[0] = 'x';

    const double *got = read_back(save(&picture, "a.exr", DEPTH_HALF), &picture, PICTURE_MAX_CHANNELS);
    for (uint32_t i = PICTURE_MAX_CHANNELS; i < 4 * PICTURE_MAX_CHANNELS; ++i)
        assert_true((float)got[i] ==
                    (picture.channels[i % PICTURE_MAX_CHANNELS].is_colour ? (float)i : picture.values[i]));
    assert_int_equal(strspn(after(output_of("exrheader a.exr"), text("%s (type string): \"", name)), "m"), 300000);
    free_picture(&picture);
}

static Vec3 through_matrix(const char *header, const char *name, Vec3 point)
{
    const double row[4] = {point.x, point.y, point.z, 1};
    double sums[4] = {0};
    char *cursor = strchr(after(header, text("%s (type m44f)", name)), '(') + 1;
    for (int k = 0; k < 16; ++k)
        sums[k % 4] += row[k / 4] * strtod(cursor, &cursor);
    return vec_scale((Vec3){sums[0], sums[1], sums[2]}, 1 / sums[3]);
}

// The point that a pixel sees must project to that pixel.
static void the_header_has_the_settings_and_the_camera(void **state)
{
    static const char *const cameras[] = {"\"perspective\" \"float fov\" 40",
                                          "\"orthographic\" \"float screenwindow\" [-1 2 0 1]"};
    for (size_t k = 0; k < COUNT_OF(cameras); ++k) {
        save_text("scene.pbrt", text("LookAt 1 2 -5 0 0 0 0 1 0 Camera %s "
                                     "WorldBegin Scale 50 50 50 " SQUARE,
                                     cameras[k]));
        TesseraOptions options = test_options(1);
        options.width = 48;
        options.filter_width = 1e-3;
        options.seed = UINT32_MAX;
        options.passes = "position";
        options.crop_unit = TESSERA_CROP_PIXELS;
        memcpy(options.crop, (double[]){10, 5, 11, 6}, sizeof options.crop);
        TesseraError error;
        TesseraScene *scene = NULL;
        TesseraPicture *picture = NULL;
        if (tessera_load_scene("scene.pbrt", &options, &scene, &error) ||
            tessera_render(scene, &options, &picture, &error) ||
            tessera_save_picture(picture, "a.exr", TESSERA_HALF, &error))
            fail_msg("%s", error.message);
        Vec3 seen = vec_load(tessera_picture_channel(picture, "position.X", &(size_t){0}));
        assert_int_equal(tessera_set_picture_view(picture, TESSERA_FILMIC_VIEW, NAN, &error), TESSERA_BAD_OPTION);
        tessera_free_picture(picture);
        tessera_free_scene(scene);
        const char *header = output_of("exrheader a.exr");
        Vec3 ndc = through_matrix(header, "worldToNDC", seen);
        assert_colour(((Vec3){48 * ndc.x, 32 * ndc.y, 0}), 10.5, 5.5, 0, 1e-3, "the pixel");
        assert_colour(through_matrix(header, "worldToCamera", vec_splat(0)), 0, 0, sqrt(30), 1e-4, "the target");
        after(header, "tessera/seed (type string): \"4294967295\"");
        after(header, "tessera/spp (type int): 1\n");
        after(header, "compression (type compression): zip");
    }
}

static void a_failed_write_leaves_the_earlier_file(void **state)
{
    static const char *const paths[] = {"k.png", "k.tif", "k.jpg", "k.hdr", "k.pfm", "k.exr"};
    Picture picture = paint(64, 64, ramps), wide = paint(65501, 1, ramps);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t k = 0; k < COUNT_OF(paths); ++k) {
        Error error = {0};
        save_text(paths[k], "earlier");
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, limit.rlim_max});
        write_picture(&picture, paths[k], DEPTH_DEFAULT, &error);
        setrlimit(RLIMIT_FSIZE, &limit);
        assert_int_equal(error.status, STATUS_OUTPUT);
        assert_string_equal(contents(paths[k]).bytes, "earlier");
    }
    assert_null(strstr(output_of("ls -a"), ".tessera"));
    assert_false(write_picture(&wide, "k.jpg", DEPTH_DEFAULT, &(Error){0}));
    assert_near(read_back(save(&wide, "k.hdr", DEPTH_DEFAULT), &wide, 3)[(size_t)3 * 65500], 0.75, 1e-6, "no runs");
}

RUN_TESTS(TEST(every_format_holds_the_picture), TEST(the_cores_change_no_byte), TEST(dither_keeps_the_mean_and_greys),
          TEST(black_and_white_stay_exact), TEST(alpha_is_as_each_format_expects),
          TEST(only_display_files_get_the_view), TEST(other_primaries_become_srgb_but_in_exr),
          TEST(the_filmic_curve_rises_to_white_and_keeps_hue), TEST(an_exr_takes_many_channels_and_long_texts),
          TEST(the_header_has_the_settings_and_the_camera), TEST(a_failed_write_leaves_the_earlier_file))
