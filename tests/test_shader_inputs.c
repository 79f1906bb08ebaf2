// What shaders read: globals, spaces, derivatives, images, parameters and attributes; and what they export.
#include "support/shaders.h"

#include <stb_image_write.h>

// A pixel of ORTHO is 1/16 wide.
#define FLAT ORTHO "@" SQUARE
#define SLANTED "Rotate 60 0 1 0 Scale 4 4 1 "
#define PATCH "Shape \"bilinearmesh\" \"point3 P\" [-1 -1 0 1 -1 0 -1 1 0 1 1 0] "
// A saddle, which is level at its centre.
#define WARPED "Shape \"bilinearmesh\" \"point3 P\" [-1 -1 .5 1 -1 -.5 -1 1 -.5 1 1 .5] "
// These see only (0.5, 0.25, 0), from z = -5.
#define NARROW "Camera \"orthographic\" \"float screenwindow\" [-.00001 .00001 -.00001 .00001] "
#define ASIDE "Translate -.5 -.25 5 " NARROW "WorldBegin "
#define CORNER \
    "Translate 0 0 5 Camera \"orthographic\" \"float screenwindow\" [.49999 .50001 .24999 .25001] WorldBegin "

static void globals_describe_the_hit(void **state)
{
    static const Check checks[] = {
        {"Cf = P", CORNER "@" SQUARE, {0.5, 0.25, 5}},
        {"Cf = Eye + {0, 0, 1}", CORNER "@" SQUARE, {0.5, 0.25, 1}},
        {NULL, INSIDE "@ Shape \"sphere\"", {0, 0, 1}},
        {"Cf = I", CORNER "@" SQUARE, {0, 0, 5}},
        {"Cf = set(length(I), length(I - P), dPdz)", INSIDE "@ Shape \"sphere\" \"float radius\" 3", {3, 0, 0}},
        {"Cf = set(s, t, Pz)", CORNER "@" SQUARE, {0.75, 0.625, 5}},
        {NULL, CORNER "@" PATCH, {0.75, 0.625, 5}},
        {NULL, CORNER "@" WARPED, {0.75, 0.625, 5.0625}},
        {"Cf = 1 + N", CORNER "@" SQUARE, {1, 1, 0}},
        {NULL, CORNER "@ ReverseOrientation " SQUARE, {1, 1, 2}},
        {NULL, CORNER "@" SQUARE "\"normal N\" [.6 0 -.8 .6 0 -.8 .6 0 -.8 .6 0 -.8]", {1.6, 1, 0.2}},
        {NULL, PINHOLE "@ Translate -1.2 0 0 Shape \"sphere\" \"float radius\" 2", {1.6, 1, 0.2}},
        {NULL, CORNER "ObjectBegin \"o\" @" SQUARE "ObjectEnd Scale 1 1 -2 ObjectInstance \"o\"", {1, 1, 2}},
        {"Cf = 1 + Ng", CORNER "@" SQUARE "\"normal N\" [.6 0 -.8 .6 0 -.8 .6 0 -.8 .6 0 -.8]", {1, 1, 0}},
        // The film is exposed for 4 units of time.
        {"Cf = set(Time, Time * Time, 0) / 4",
         "Translate 0 0 5 Camera \"orthographic\" \"float shutteropen\" 2 \"float shutterclose\" 6 WorldBegin @" SQUARE,
         {0.5, 1 / 3.0, 0}},
        {"Cf = set(Of.x, Af, Cf.x)", FLAT, {1, 1, 0}},
        {"Cf = getprimid()", CORNER "@" SQUARE, GREY(0)},
        {NULL, CORNER "@ Scale -1 -1 1 " SQUARE, GREY(1)},
    };
    run_checks(CHECKS("", checks), classic(16), 0.002);
}

#define PLACED "Translate .5 .25 0 Rotate 90 0 0 1 Scale 2 4 1 Translate -.25 -.5 0 "
#define INSTANCED \
    "ObjectBegin \"o\" Scale 2 4 1 Translate -.25 -.5 0 @" SQUARE \
    "ObjectEnd Translate .5 .25 0 Rotate 90 0 0 1 ObjectInstance \"o\""

static void spaces_lead_to_the_world_and_the_object(void **state)
{
    static const Check checks[] = {
        {"Cf = ptransform(\"space:world\", P)", ASIDE "@" SQUARE, {0.5, 0.25, 0}},
        {NULL, "Scale -1 1 1 " ASIDE "@" SQUARE, {0.5, 0.25, 0}},
        {NULL, "Scale 3 2 4 " ASIDE "@" SQUARE, {0.5, 0.25, 0}},
        {NULL, "LookAt 3 2 -4 .5 .25 0 0 1 0 " NARROW "WorldBegin @" SQUARE, {0.5, 0.25, 0}},
        {"Cf = ptransform(\"space:world\", \"space:camera\", {2, 3, 1})", ASIDE "@" SQUARE, {1.5, 2.75, 6}},
        {NULL, "Scale 3 2 4 " ASIDE "@" SQUARE, {1.5, 2.75, 6}},
        {"Cf = 2 + vtransform(\"space:world\", {1, 0, 0})", "Scale -1 1 1 " ASIDE "@" SQUARE, {1, 2, 2}},
        {"Cf = 1 + computenormal(P)", "Scale -1 1 1 " ORTHO "@" SQUARE, {1, 1, 0}},
        {"Cf = ptransform(\"space:object\", P)", ASIDE PLACED "@" SQUARE, {0.25, 0.5, 0}},
        {NULL, ASIDE "@" PLACED PATCH, {0.25, 0.5, 0}},
        {NULL, ASIDE "@" PLACED "Shape \"disk\"", {0.25, 0.5, 0}},
        {NULL, ASIDE INSTANCED, {0.25, 0.5, 0}},
        {"Cf = 9 + ptransform(\"space:object\", \"space:world\", {1.25, 1.5, 1})", ASIDE INSTANCED, {5.5, 11.25, 10}},
        {"Cf = vtransform(\"space:object\", {-1, 1, 1})", ASIDE INSTANCED, {0.5, 0.25, 1}},
        {"Cf = ntransform(\"space:object\", {-1, 1, 1})", ASIDE INSTANCED, {2, 4, 1}},
        {"Cf = toNDC({0.5, 0.25, 5})", FLAT, {0.75, 0.625, 5}},
        {NULL, "Camera \"perspective\" \"float fov\" 90 WorldBegin @" WALL(1), {0.55, 0.525, 5}},
        {"Cf = fromNDC({0.75, 1, 4})", FLAT, {0.5, 1, 4}},
        {NULL, "Camera \"perspective\" \"float fov\" 90 WorldBegin @" WALL(1), {2, 4, 4}},
        {"vector v = toNDC(P); Cf = set(v.x * v.x, v.y * v.y, length(fromNDC(v) - P))",
         "Scale -2 3 1 " INSIDE "@" WALL(1),
         {1 / 3.0, 1 / 3.0, 0}},
    };
    TesseraOptions options = classic(4);
    run_checks(CHECKS("", checks), options, 0.002);
    // The last check again: NDC spans the whole picture, whatever its shape and crop.
    options.width = 64;
    options.crop_unit = TESSERA_CROP_PIXELS;
    memcpy(options.crop, (double[]){0, 0, 32, 16}, sizeof options.crop);
    Shot quarter = shoot_with(scene_of(CHECKS("", checks), COUNT_OF(checks) - 1), options);
    assert_colour(mean_of(quarter), 1 / 12.0, 7 / 12.0, 0, 0.002, "the top left quarter");
}

#define TINY "Translate 0 0 5 Camera \"orthographic\" \"float screenwindow\" [-.016 .016 -.016 .016] WorldBegin "
#define BALL "Rotate 90 1 0 0 Shape \"sphere\" \"float radius\" 2"

// A pixel of TINY is 1/1000 wide.
static void derivatives_span_a_pixel(void **state)
{
    static const Check checks[] = {
        {"Cf = 16 * set(dPds.x, dPdt.y, length(Du(P) - dPds) + length(Dv(P) - dPdt))", FLAT, {1, 1, 0}},
        {NULL, ORTHO "@" PATCH, {1, 1, 0}},
        {"Cf = 32 * set(Du(s), Dv(t), Du(t))", FLAT, {1, 1, 0}},
        {NULL, ORTHO "@" SLANTED SQUARE, {0.5, 0.25, 0}},
        {"Cf = 1000 * set(length(dPds), length(dPdt), 1000 * area(P))", TINY "@" SLANTED SQUARE, {2, 1, 2}},
        {NULL, TINY "@" SLANTED PATCH, {2, 1, 2}},
        {NULL, TINY "@" SLANTED WARPED, {2, 1, 2}},
        {NULL, TINY "@" BALL, {1, 1, 1}},
        {NULL, TINY "ObjectBegin \"o\" @" SQUARE "ObjectEnd " SLANTED "ObjectInstance \"o\"", {2, 1, 2}},
        // 32 pixels span 2 tan(1 degree) at each unit of distance, through a mirror too.
        {"Cf = length(dPds)", "Camera \"perspective\" \"float fov\" 2 WorldBegin @" WALL(1000), GREY(1.09094)},
        {NULL, "Camera \"perspective\" \"float fov\" 2 WorldBegin " MIRROR WALL(400) "Identity @" WALL(-200),
         GREY(1.09094)},
        {"Cf = 1000 * set(length(Du(N)), length(Dv(N)), 0)", TINY "@" BALL, {0.5, 0.5, 0}},
        {NULL, TINY "@" WARPED, {0.5, 0.5, 0}},
        {NULL, TINY "@ Rotate 90 1 0 0 Shape \"cylinder\"", {1, 0, 0}},
        {NULL, TINY "@" SQUARE, GREY(0)},
        {NULL, TINY "@" SQUARE "\"normal N\" [-1 0 -1 1 0 -1 1 0 -1 -1 0 -1]", {1, 0, 0}},
        {"Cf = 32 * Du(s * s)", FLAT, GREY(1 + 1 / 32.0)},
        {"Cf = 1 + computenormal(P + {0, 0, 0.75} * P.x)", FLAT, {1.6, 1, 0.2}},
        {NULL, ORTHO "@" PATCH, {0.4, 1, 1.8}},
        {"Cf = length(computenormal(P, N, Ng) - N)", TINY "@" BALL, GREY(0)},
        // The ramp is a pixel wide, and r (1 - r) has a mean of 1/6 over it.
        {"float r = filterstep(0.25, s); Cf = set(r, 192 * r * (1 - r), filterstep(1, 0, 4))", FLAT, {0.75, 1, 0.75}},
        {"float sum = 0; for (int k = 0; k < 3; ++k) sum += k * s; Cf = 32 * Du(sum)", FLAT, GREY(3)},
        {"Cf = 16 * Du(level)", FLAT "\"float level\" [0 6 6 0]", GREY(3)},
    };
    run_checks(CHECKS("; float level = 0", checks), classic(16), 0.01);
}

static void save_images(void)
{
    enum { WIDTH = 333, HEIGHT = 90 };
    static const uint8_t quarters[4][3] = {{255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {128, 128, 128}};
    static const uint8_t faint[4] = {255, 0, 0, 51};
    static uint8_t stripes[HEIGHT][WIDTH];
    for (size_t i = 0; i < sizeof stripes; ++i)
        stripes[i / WIDTH][i % WIDTH] = i % 3 ? 0 : 255;
    assert_true(stbi_write_png("stripes.png", WIDTH, HEIGHT, 1, stripes, 0) &&
                stbi_write_png("four.png", 2, 2, 3, quarters, 0) && stbi_write_png("faint.png", 1, 1, 4, faint, 0) &&
                stbi_write_png("tile.1001.png", 1, 1, 3, quarters[0], 0) &&
                stbi_write_png("tile.1002.png", 1, 1, 3, quarters[1], 0) &&
                stbi_write_png("tile.1011.png", 1, 1, 3, quarters[2], 0));
}

static void textures_are_upright_linear_and_filtered(void **state)
{
    static const Check checks[] = {
        {"Cf = texture(\"four.png\", 0.25, 0.75)", FLAT, {1, 0, 0}},
        {"Cf = texture(\"four.png\")", CORNER "@" SQUARE, {0.053965, 0.803965, 0.053965}},
        {"Cf = texture(map, 0.75, 0.25, \"srccolorspace\", way)", ORTHO "@ \"string way\" \"linear\"" SQUARE,
         GREY(0.50196)},
        {NULL, FLAT, GREY(0.21586)},
        {NULL, ORTHO "@ \"string map\" \"\"" SQUARE, GREY(0)},
        {NULL, FLAT "\"string map\" \"tile.1002.png\"", {0, 1, 0}},
        {"Cf = texture(map, 1.25, 0.75)", FLAT, {1, 0, 0}},
        {"Cf = texture(map, 1.25, 0.75, \"wrap\", \"clamp\")", FLAT, {0, 1, 0}},
        {"Cf = texture(map, 1.25, 0.75, \"wrap\", \"black\")", FLAT, GREY(0)},
        {"Cf = texture(\"tile.<UDIM>.png\", 2 * s, 4 * t)", FLAT, GREY(0.125)},
        {"Cf = texture(\"tile.<UDIM>.png\", s, t + 1)", FLAT, {0, 0, 1}},
        {"vector4 c = texture(\"faint.png\"); Cf = set(c.x, c.y, c.w)", FLAT, {1, 0, 0.2}},
        {"Cf = colormap(map, 0.375, 0.75)", FLAT, {0.75, 0.25, 0}},
        {"Cf = colormap(map, {0.25, 0.25, 9})", FLAT, {0, 0, 1}},
        // Every single sample sees the mean of the stripes.
        {"vector c = texture(\"stripes.png\", 31 * s, 97 * t); Cf = abs(c.x - 1.0 / 3) < 0.02", FLAT, GREY(1)},
        {NULL, PINHOLE "Scale .001 .001 1 @" SQUARE, GREY(1)},
    };
    save_images();
    run_checks(CHECKS("; string map = \"four.png\", way = \"auto\"", checks), classic(1), 0.003);
}

static void environments_are_mapped_as_lights_are(void **state)
{
    enum { SIZE = 16 };
    float pixels[SIZE * SIZE][3];
    for (size_t i = 0; i < COUNT_OF(pixels); ++i) {
        size_t row = i / SIZE;
        memcpy(pixels[i], (float[]){(float)(i % SIZE), (float)row, 1}, sizeof pixels[i]);
    }
    save_text("sky.vfl", "surface sky(string map = \"\") { Cf = environment(map, vtransform(\"space:world\", I)); }");
    for (int height = SIZE / 2; height <= SIZE; height *= 2) {
        save_pfm("sky.pfm", SIZE, height, pixels[0]);
#define AROUND "Rotate 70 1 2 3 " INSIDE
        Shot light = shoot_with(AROUND "LightSource \"infinite\" \"string filename\" \"sky.pfm\"", classic(16));
        Shot shader =
            shoot_with(AROUND "Material " VEX("sky") "\"string map\" \"sky.pfm\" Shape \"sphere\"", classic(16));
        assert_near(difference(shader, light, 4), 0, 0.2, "a map %d high", height);
    }
}

#define GIVEN(values) ORTHO "@" values " " SQUARE
#define PARAMETERS \
    "; int n = 2; float f = 0.5; vector2 two = {1, 2}; vector v = {1, 2, 3}, uv = 0; vector4 four = 1; matrix3 m3 = " \
    "1; " \
    "matrix m = 1; string word = \"a\", words[] = {}; float list[] = {1, 2}; int counts[] = {}; vector points[] = {}"

static void scenes_and_attributes_set_parameters(void **state)
{
    static const Check checks[] = {
        {"Cf = set(n, f, two.y)", FLAT, {2, 0.5, 2}},
        {NULL, GIVEN("\"integer n\" 7 \"float f\" 3 \"point2 two\" [4 5]"), {7, 3, 5}},
        {NULL, GIVEN("\"bool n\" true \"integer f\" 3 \"float two\" 6"), {1, 3, 6}},
        {NULL, GIVEN("\"float f\" 3") "\"float f\" 4 \"integer n\" 9", {9, 4, 2}},
        {NULL, CORNER "@" SQUARE "\"float f\" [0 1 3 2] \"integer n\" [5 6]", {5, 2, 2}},
        {NULL, CORNER "@ Scale -1 -1 1 " SQUARE "\"float f\" [0 1 3 2] \"integer n\" [5 6]", {6, 1, 2}},
        {NULL, CORNER "@" PATCH "\"float f\" [0 0 0 1]", {2, 0.75 * 0.625, 2}},
        {NULL, CORNER "@" WARPED "\"float f\" [0 0 0 1]", {2, 0.75 * 0.625, 2}},
        {NULL, CORNER "@ Shape \"sphere\" \"float f\" 8", {2, 8, 2}},
        {NULL,
         CORNER "ObjectBegin \"o\" @" SQUARE "\"float f\" [0 1 3 2] ObjectEnd Scale 2 1 1 ObjectInstance \"o\"",
         {2, 1.875, 2}},
        {NULL, ORTHO "Attribute \"shape\" \"float f\" 6 @" SQUARE, {2, 6, 2}},
        {"Cf = v", GIVEN("\"rgb v\" [.1 .2 .3]"), {0.1, 0.2, 0.3}},
        {NULL, GIVEN("\"float v\" [4 5 6]"), {4, 5, 6}},
        {NULL, CORNER "@" SQUARE "\"rgb v\" [1 0 0 0 1 0 0 0 1 0 0 0]", {0.25, 0.125, 0.625}},
        {NULL, FLAT "\"rgb v\" [1 0 0 0 1 0]", {0.5, 0.5, 0}},
        {"Cf = uv", CORNER "@" SQUARE, {0.75, 0.625, 0}},
        {"Cf = set(four.x, four.z, four.w)", GIVEN("\"float four\" [1 2 3 4]"), {1, 3, 4}},
        {NULL, FLAT "\"float four\" [1 2 3 4]", {1, 3, 4}},
        {"Cf = {1, 0, 0} * m3", GIVEN("\"float m3\" [1 2 3 4 5 6 7 8 9]"), {1, 2, 3}},
        {"Cf = {0, 1, 0} * m", GIVEN("\"float m\" [1 0 0 0 0 2 0 0 0 0 1 0 3 4 5 1]"), {3, 6, 5}},
        {NULL, FLAT "\"float m\" [1 0 0 0 0 2 0 0 0 0 1 0 3 4 5 1]", {3, 6, 5}},
        {"Cf = set(len(list), list[1], len(counts))", FLAT, {2, 2, 0}},
        {NULL, GIVEN("\"float list\" [5 6 7] \"integer counts\" [1]"), {3, 6, 1}},
        {"Cf = points[1] * counts[2]", GIVEN("\"point3 points\" [0 0 0 1 2 3] \"integer counts\" [0 0 2]"), {2, 4, 6}},
        {"Cf = set(word == \"a\", word == \"b\", words[1] == word)", FLAT, {1, 0, 0}},
        {NULL, GIVEN("\"string word\" \"c\" \"string words\" [\"a\" \"c\"]"), {0, 0, 1}},
        {NULL, FLAT "\"string word\" \"b\"", {0, 1, 0}},
        {"Cf = set(isbound(\"f\"), isbound(\"n\"), isbound(\"word\"))",
         GIVEN("\"integer n\" 1") "\"float f\" 1 \"string word\" \"b\"",
         {1, 0, 1}},
    };
    run_checks(CHECKS(PARAMETERS, checks), classic(4), 0.003);
}

static void values_that_do_not_fit_are_refused(void **state)
{
    static const char *const cases[][2] = {{"\"float n\" 1.5", "cannot take 1.5"},
                                           {"\"float v\" [1 2]", "cannot take 2 numbers"},
                                           {"\"rgb f\" [1 2 3]", "cannot take 3 numbers"},
                                           {"\"string f\" \"x\"", "cannot take 1 string"},
                                           {"\"float word\" 1", "cannot take 1 number"},
                                           {"\"float lists\" 1", "did you mean list"},
                                           {SQUARE "\"float f\" [1 2 3]", "has 3 values"},
                                           {SQUARE "\"float f\" []", "has 0 values"},
                                           {SQUARE "\"string f\" \"x\"", "this attribute is not"},
                                           {SQUARE "\"float fours\" 1", "did you mean four"}};
    save_text("given.vfl", "surface given(int mode = 0" PARAMETERS ") { Cf = f; }");
    TesseraOptions options = classic(1);
    for (size_t k = 0; k < COUNT_OF(cases); ++k) {
        TesseraError error = {0};
        TesseraScene *scene = NULL;
        const char *path = save_text("bad.pbrt", text(ORTHO "Material " VEX("given") "%s", cases[k][0]));
        assert_int_not_equal(tessera_load_scene(path, &options, &scene, &error), TESSERA_OK);
        if (!strstr(error.message, "bad.pbrt:2:") || !strstr(error.message, cases[k][1]))
            fail_msg("%s: %s", cases[k][0], error.message);
    }
}

static void a_shader_can_be_part_of_a_mix(void **state)
{
    save_text("part.vfl", "surface part(vector tint = 0; float cover = 1) { Of = cover; Cf = Of * tint; F = 2 * tint * "
                          "diffuse(); }");
#define MIXED(more) \
    "MakeNamedMaterial \"a\" \"string type\" " VEX("part") more \
        " MakeNamedMaterial \"b\" \"string type\" \"diffuse\" \"rgb reflectance\" [0 1 0] Material \"mix\" \"string " \
        "materials\" [\"a\" \"b\"] \"float amount\" 0.25 "
    for (int k = 0; k < 2; ++k) {
        TesseraOptions options = k ? traced(32) : classic(32);
        Shot seen = shoot_with(ORTHO SUN MIXED("") SQUARE "\"rgb tint\" [1 0 0]", options);
        assert_colour(mean_of(seen), 0.75, 0.25, 0, 0.02, "a mix");
        Shot shadow = shoot_with(ORTHO SUN SQUARE MIXED("\"float cover\" 0 ") WALL(-6), options);
        assert_near(mean_of(shadow).x, 0.375, 0.02, "its shadow");
    }
}

static void exports_become_passes(void **state)
{
    save_text("marked.vfl", "surface marked(export float height = 3; export vector place = 0) { place = set(s, t, -2); "
                            "Cf = reflectlight(-1, 1); F = specular(-I); }");
    for (int k = 0; k < 2; ++k) {
        TesseraOptions options = k ? traced(16) : classic(16);
        options.passes = "place,height";
        Shot shot =
            shoot_with(ORTHO BLOCK(WALL(1)) "Material " VEX("marked")
                           BLOCK("Translate 1 0 0 " SQUARE) "Material " VEX("marked") "\"float height\" 8 " WALL(-6),
                       options);
        assert_int_equal(shot.stride, 8);
        assert_colour(vec_load(pixel_of(shot, 24, 4) + 4), 8.5 / 32, 27.5 / 32, -2, 0.005, "place");
        assert_near(pixel_of(shot, 24, 4)[7], 3, 1e-5, "height");
        assert_near(pixel_of(shot, 4, 4)[7], 0, 1e-5, "height on a built-in material");
    }
}

static Shot shoot_columns(int count, double scale)
{
    const char *scene = ORTHO;
    for (int k = 0; k < count; ++k)
        scene =
            text("%s Identity Translate %.9g 0 0 Scale %.9g 1 1 Material " VEX("level") "\"float level\" %g " SQUARE,
                 scene, (2 * k + 1.0) / count - 1, 1.0 / count, scale * k);
    return shoot_with(scene, classic(64));
}

static void values_compile_nothing(void **state)
{
    save_text("level.vfl", "surface level(float level = 0) { Cf = level; }");
    assert_near(mean_of(shoot_columns(2, 1)).x, 0.5, 1e-3, "two materials");
    for (int scale = 1; scale <= 2; ++scale) {
        Shot shot = shoot_columns(200, scale);
        assert_near(mean_of(shot).x, 99.5 * scale, 1e-3, "200 materials");
        assert_int_equal(shot.stats.kernels_compiled, 0);
    }
}

RUN_TESTS(TEST(globals_describe_the_hit), TEST(spaces_lead_to_the_world_and_the_object), TEST(derivatives_span_a_pixel),
          TEST(textures_are_upright_linear_and_filtered), TEST(environments_are_mapped_as_lights_are),
          TEST(scenes_and_attributes_set_parameters), TEST(values_that_do_not_fit_are_refused),
          TEST(a_shader_can_be_part_of_a_mix), TEST(exports_become_passes), TEST(values_compile_nothing))
