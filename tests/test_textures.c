// Image and procedural textures, by their pictures.
#include "image/exr.h"
#include "support/pictures.h"

#include <stb_image_write.h>

#define PAINTED(texture) \
    ORTHO SUN "Texture \"t\" \"spectrum\" " texture " Material \"diffuse\" \"texture reflectance\" \"t\" " SQUARE
#define SHADED(texture) \
    ORTHO SUN "Texture \"f\" \"float\" " texture " Texture \"t\" \"spectrum\" \"scale\" \"texture scale\" \"f\" " \
              "Material \"diffuse\" \"texture reflectance\" \"t\" " SQUARE
#define IMAGE(name) "\"imagemap\" \"string filename\" \"" name "\" "
#define BYTES(name) IMAGE(name) "\"string filter\" \"point\" "
#define RAMP "\"bilerp\" \"rgb v00\" [0 0 0] \"rgb v10\" [1 0 0] \"rgb v01\" [0 1 0] \"rgb v11\" [1 1 0] "

static const uint8_t QUARTERS[4][3] = {{255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {128, 128, 128}};

static void save_half_exr(const char *path, const float *pixel, float primaries_shift)
{
    ExrChannel channels[] = {{"R", pixel, 0, true}, {"G", pixel + 1, 0, true}, {"B", pixel + 2, 0, true}};
    ExrPicture picture = {3,
                          3,
                          0,
                          0,
                          3,
                          3,
                          {{0.64F, 0.33F}, {0.3F, 0.6F}, {0.15F, 0.06F}, {0.3127F, 0.329F}},
                          channels,
                          .channel_count = 3};
    picture.chromaticities[2][1] += primaries_shift;
    char *bytes = NULL, problem[EXR_PROBLEM_SIZE];
    size_t size = 0;
    assert_true(exr_encode(&picture, &bytes, &size, problem));
    save_bytes(path, bytes, size);
    free(bytes);
}

static void every_format_is_read_upright_and_linear(void **state)
{
    static const uint8_t grey_alpha[2] = {128, 64}, flat[64][3] = {{0}};
    static const float linear[3] = {0.25F, 0.5F, 0.125F};
    assert_true(
        stbi_write_png("a.png", 2, 2, 3, QUARTERS, 0) && stbi_write_tga("a.tga", 2, 2, 3, QUARTERS) &&
        stbi_write_png("ga.png", 1, 1, 2, grey_alpha, 0) && stbi_write_jpg("a.jpg", 1, 1, 3, QUARTERS[3], 100) &&
        stbi_write_hdr("a.hdr", 1, 1, 3, linear) && stbi_write_png("b.1012.png", 8, 8, 3, flat, 0) &&
        stbi_write_png("b.1001.png", 1, 1, 3, QUARTERS[0], 0) &&
        stbi_write_png("b.1002.png", 1, 1, 3, QUARTERS[1], 0) && stbi_write_png("b.1011.png", 1, 1, 3, QUARTERS[2], 0));
    save_half_exr("a.exr", linear, 0);
    save_half_exr("other.exr", (const float[]){0.5F, 0.5F, 0.5F}, -0.04F);
    save_bytes("deep.ppm", "P6 1 1 65535\n\x80\x80\x40\x40\x00\x00", 19);
    static const Case cases[] = {
        {PAINTED(BYTES("a.png")), -0.5, 0.5, {1, 0, 0}},
        {PAINTED(BYTES("a.png")), 0.5, -0.5, GREY(0.21586)},
        {PAINTED(BYTES("a.png") "\"string encoding\" \"linear\""), 0.5, -0.5, GREY(0.50196)},
        {PAINTED(BYTES("a.png") "\"string encoding\" \"gamma 2\""), 0.5, -0.5, GREY(0.25196)},
        {PAINTED(BYTES("a.tga")), -0.5, -0.5, {0, 0, 1}},
        {PAINTED(IMAGE("a.jpg")), WHOLE, GREY(0.21586)},
        {PAINTED(IMAGE("a.hdr")), WHOLE, {0.25, 0.5, 0.125}},
        {PAINTED(IMAGE("a.exr") "\"float scale\" 2 \"bool invert\" true"), WHOLE, {0.5, 0, 0.75}},
        {PAINTED(IMAGE("other.exr")), WHOLE, GREY(0.5)},
        {PAINTED(IMAGE("deep.ppm")), WHOLE, {0.21586, 0.05127, 0}},
        {PAINTED(IMAGE("deep.ppm") "\"string encoding\" \"linear\""), WHOLE, {0.50196, 0.25098, 0}},
        {PAINTED(IMAGE("ga.png")), WHOLE, GREY(0.21586)},
        {SHADED(IMAGE("ga.png")), WHOLE, GREY(0.25098)},
        {SHADED(BYTES("a.png")), 0.5, 0.5, GREY(1 / 3.0)},
        {PAINTED(BYTES("a.png") "\"float udelta\" 1"), -0.5, 0.5, {1, 0, 0}},
        {PAINTED(BYTES("a.png") "\"float udelta\" 1 \"string wrap\" \"clamp\""), -0.5, 0.5, {0, 1, 0}},
        {PAINTED(BYTES("a.png") "\"float udelta\" 1 \"string wrap\" \"black\""), -0.5, 0.5, GREY(0)},
        {PAINTED(IMAGE("a.png") "\"float uscale\" 0 \"float vscale\" 0 \"float udelta\" 0.375 \"float vdelta\" 0.75"),
         WHOLE,
         {0.75, 0.25, 0}},
        {PAINTED(IMAGE("b.<UDIM>.png") "\"float uscale\" 2 \"float vscale\" 4"), WHOLE, GREY(0.125)},
        {PAINTED(IMAGE("b.<UDIM>.png") "\"float uscale\" 2 \"float vscale\" 2"), -0.5, 0.5, {0, 0, 1}},
    };
    check_cases(cases, COUNT_OF(cases), 4, 0.002);
}

// One sample of a pixel that covers thousands of texels must see their mean, in linear light.
static void distant_images_are_filtered(void **state)
{
    enum { WIDTH = 333, HEIGHT = 90 };
    static uint8_t stripes[HEIGHT][WIDTH];
    for (size_t i = 0; i < sizeof stripes; ++i)
        stripes[i / WIDTH][i % WIDTH] = i % 3 ? 0 : 255;
    assert_true(stbi_write_png("stripes.png", WIDTH, HEIGHT, 1, stripes, 0));
    static const char *const filters[] = {"point", "bilinear", "trilinear", "ewa"};
    for (size_t f = 0; f < COUNT_OF(filters); ++f) {
        Shot shot =
            shoot(text(PAINTED(IMAGE("stripes.png") "\"float uscale\" 31 \"float vscale\" 97 \"string filter\" \"%s\""),
                       filters[f]),
                  1);
        for (size_t i = 0; i < shot.pixels; ++i)
            assert_near(shot.values[4 * i], 1 / 3.0, 0.05, "%s", filters[f]);
    }
}

// Each is read at the pixel centre (0.28125, 0.53125), which is (u, v) = (0.640625, 0.765625).
static void patterns_and_mappings_have_their_values(void **state)
{
#define AT 0.28, 0.53
    static const Case cases[] = {
        {PAINTED("\"constant\" \"rgb value\" [.1 .2 .3]"), AT, {0.1, 0.2, 0.3}},
        {PAINTED("\"mix\" \"rgb tex1\" [1 0 0] \"rgb tex2\" [0 1 0] \"float amount\" 0.25"), AT, {0.75, 0.25, 0}},
        {PAINTED("\"directionmix\" \"vector3 dir\" [0 3 4] \"rgb tex1\" [1 0 0] \"rgb tex2\" [0 1 0]"),
         AT,
         {0.8, 0.2, 0}},
        {PAINTED(RAMP), AT, {0.640625, 0.765625, 0}},
        {PAINTED(RAMP
                 "\"string mapping\" \"planar\" \"vector3 v1\" [0 1 0] \"vector3 v2\" [2 0 0] \"float vdelta\" 0.1"),
         AT,
         {0.53125, 0.6625, 0}},
        {PAINTED(RAMP "\"string mapping\" \"spherical\""), AT, {0.5, 0.17251, 0}},
        {PAINTED(RAMP "\"string mapping\" \"cylindrical\""), AT, {0.67251, 0, 0}},
        {PAINTED("\"checkerboard\" \"float uscale\" 2"), AT, GREY(0)},
        {PAINTED("\"checkerboard\" \"float uscale\" 2 \"float vscale\" 2"), AT, GREY(1)},
        {PAINTED("\"checkerboard\" \"float uscale\" 999 \"float vscale\" 999"), AT, GREY(0.5)},
        // As pbrt-v4 renders them.
        {PAINTED("\"dots\" \"float uscale\" 5 \"float vscale\" 5"), WHOLE, GREY(0.7670)},
        {SHADED("\"fbm\" \"integer octaves\" 3"), WHOLE, GREY(0.0806)},
        {SHADED("\"wrinkled\" \"integer octaves\" 3"), AT, GREY(0.1991)},
        {PAINTED("\"marble\" \"float scale\" 3 \"float variation\" 2 \"integer octaves\" 2"),
         AT,
         {0.8140, 0.8145, 0.8604}},
    };
    check_cases(cases, COUNT_OF(cases), 64, 0.005);
}

// Both tilt the normal 30 degrees toward -x. The sun is 45 degrees to that side.
static void bumps_and_normal_maps_turn_the_normal(void **state)
{
#define SIDE_SUN "LightSource \"distant\" \"float scale\" 6.2831853 \"point3 to\" [1 0 1] "
    save_pfm("tilt.pfm", 1, 1, (const float[]){0.25F, 0.5F, 0.93301F});
    static const Case cases[] = {
        {ORTHO SIDE_SUN "Material \"diffuse\" \"string normalmap\" \"tilt.pfm\" " SQUARE, WHOLE, GREY(0.96593)},
        {ORTHO SIDE_SUN "Texture \"h\" \"float\" \"bilerp\" \"float v01\" 0 \"float v10\" 1.1547 \"float v11\" 1.1547 "
                        "Material \"diffuse\" \"texture displacement\" \"h\" " SQUARE,
         WHOLE, GREY(0.96593)},
    };
    check_cases(cases, COUNT_OF(cases), 4, 0.002);
}

// The map tilts the normal 60 degrees, so a mirror's ray and many diffuse ones point into the surface.
static void steep_normals_neither_lose_nor_leak_light(void **state)
{
    save_pfm("steep.pfm", 1, 1, (const float[]){0.06699F, 0.5F, 0.75F});
#define STEEP "\"float reflectance\" 1 \"string normalmap\" \"steep.pfm\" " SQUARE
    static const Case cases[] = {
        {ORTHO SKY "Material \"diffuse\" " STEEP, WHOLE, GREY(1)},
        {ORTHO SKY "Material \"conductor\" " STEEP, WHOLE, GREY(1)},
        {ORTHO "LightSource \"distant\" \"point3 to\" [1 0 -0.2] Material \"diffuse\" " STEEP, WHOLE, GREY(0)},
        {ORTHO BLOCK(GLOW "Translate 0 0 0.1 Scale 9 9 1 " SQUARE) "Material \"conductor\" " STEEP, WHOLE, GREY(0)},
    };
    check_cases(cases, COUNT_OF(cases), 4, 0.002);
}

RUN_TESTS(TEST(steep_normals_neither_lose_nor_leak_light), TEST(every_format_is_read_upright_and_linear),
          TEST(distant_images_are_filtered), TEST(patterns_and_mappings_have_their_values),
          TEST(bumps_and_normal_maps_turn_the_normal))
