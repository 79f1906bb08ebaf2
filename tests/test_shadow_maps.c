// Shadow maps and detail maps: what they let through, where they must leave no mark, and their tiles.
#include "formats/pbrt/pbrt.h"
#include "render/render.h"
#include "support/rig.h"
#include "support/shaders.h"

#define PLAIN " \"string shadows\" \"map\" "
#define DETAIL " \"string shadows\" \"detailmap\" "
// Tiles of a few texels across the picture, where edges do not matter.
#define COARSE DETAIL "\"float shadowresolution\" 0.25 "
// As bright as SUN on a wall that faces ORTHO, and from (1, 0, -1).
#define SLANTED "LightSource \"distant\" \"point3 from\" [1 0 -1] \"point3 to\" [0 0 0] \"float scale\" 4.442883 "
#define BACK BLOCK(MATTE(1) WALL(0))
#define UNSEEN "\"string invisible\" \"camera diffuse glossy\" "
#define VEIL(z, alpha) BLOCK(WALL(z) UNSEEN "\"float alpha\" " #alpha)
#define TINTED(z) BLOCK("Material " VEX("tinted") WALL(z) UNSEEN)
#define MOVING(by) " ActiveTransform EndTime Translate " by " ActiveTransform All "
#define LAMP(kind) \
    "AttributeBegin Translate 0 0 -9 LightSource " VEX("lamp") "\"integer kind\" " #kind COARSE "AttributeEnd "

static Shot shoot_mapped(const char *scene, TesseraOptions options)
{
    Shot shot = shoot_with(scene, options);
    assert_int_equal(shot.stats.shadow_rays, 0);
    return shot;
}

static void check_mapped(const Case *cases, size_t count, TesseraOptions options, double tolerance)
{
    options.max_depth = 1;
    for (const Case *c = cases; c < cases + count; ++c) {
        Shot shot = shoot_mapped(c->scene, options);
        assert_colour(c->x > 1 ? mean_of(shot) : colour_at(shot, c->x, c->y), c->colour.x, c->colour.y, c->colour.z,
                      tolerance, "case %td", c - cases);
    }
}

// How far the picture with a map is from that with shadow rays. `before` ends with the light.
static double error_of(const char *before, const char *map, const char *after, TesseraOptions options)
{
    return difference(shoot_mapped(text("%s%s%s", before, map, after), options),
                      shoot_with(text("%s %s", before, after), options), 1);
}

static TesseraOptions direct(int64_t samples)
{
    TesseraOptions options = traced(samples);
    options.max_depth = 1;
    return options;
}

static void casters_dim_the_light_behind_them(void **state)
{
    static const Case cases[] = {
        {ORTHO SUN COARSE VEIL(-1, .5) VEIL(-2, .2) VEIL(1, .5) BACK, WHOLE, GREY(0.4)},
        {ORTHO SUN PLAIN VEIL(-1, .4) VEIL(1, 1) BACK, WHOLE, GREY(1)},
        {ORTHO SUN PLAIN VEIL(-1, .6) BACK, WHOLE, GREY(0)},
        {ORTHO SUN COARSE BLOCK(WALL(-1) "\"string invisible\" \"camera shadow\"") BACK, WHOLE, GREY(1)},
        {ORTHO SUN COARSE "ObjectBegin \"veil\"" VEIL(0, .75) "ObjectEnd " BACK
                                                              "Translate 0 0 -1e4 ObjectInstance \"veil\"",
         WHOLE, GREY(0.25)},
        // The edge of the shadow is at x = -0.5, between two pixels.
        {ORTHO SLANTED DETAIL BLOCK(HALF_WALL(-.5) UNSEEN) BACK, -0.53, 0, GREY(1)},
        {ORTHO SLANTED PLAIN BLOCK(HALF_WALL(-.5) UNSEEN) BACK, WHOLE, GREY(0.25)},
        // A caster that is a quarter of a pixel away still counts.
        {ORTHO SLANTED PLAIN VEIL(-.015, 1) BACK, WHOLE, GREY(0)},
    };
    check_mapped(cases, COUNT_OF(cases), traced(4), 0.02);
}

// Twenty surfaces are more than a texel keeps apart, and the last ones are crossed by chance.
static void many_layers_add_up(void **state)
{
    const char *scene = ORTHO "LightSource \"distant\" \"float scale\" 314.159265" COARSE BACK;
    for (int k = 0; k < 20; ++k)
        scene = text("%s Translate 0 0 -.2 " VEIL(0, .2), scene);
    assert_near(mean_of(shoot_mapped(scene, direct(1))).x, 100 * pow(0.8, 20), 0.05, "0.8 to the 20th");
}

static void surfaces_do_not_shadow_themselves(void **state)
{
    static const char *const maps[] = {PLAIN, DETAIL};
    static const double scales[] = {1e-3, 1e5};
    for (size_t k = 0; k < 4; ++k) {
        double scale = scales[k / 2];
        const char *view =
            text("LookAt 0 %g %g 0 0 0 0 0 1 Camera \"perspective\" \"float fov\" 40 WorldBegin Scale %g %g %g ",
                 -4 * scale, 2 * scale, scale, scale, scale);
        const char *grazing = text("%sLightSource \"distant\" \"point3 from\" [1 .3 .01] \"point3 to\" [0 0 0]", view);
        const char *low =
            text("%sLightSource \"point\" \"point3 from\" [1 1 .1] \"float scale\" %g", view, scale * scale);
        assert_near(error_of(grazing, maps[k % 2], WALL(0), direct(1)), 0, 0.01, "a grazing sun, %zu", k);
        assert_near(error_of(low, maps[k % 2], WALL(0), direct(1)), 0, 0.01, "a low bulb, %zu", k);
        assert_near(error_of(grazing, maps[k % 2], "Shape \"sphere\"", direct(1)), 0, 0.01, "a ball, %zu", k);
    }
}

// A slab 0.1 thick, which is about ten texels, stands on the wall. Its shadow fills what is left of x = 0.
static void shadows_touch_their_casters(void **state)
{
    static const Case cases[] = {
        {ORTHO SLANTED PLAIN BACK "Translate .05 0 -1 Scale .05 2 1 " CUBE, -0.03, 0, GREY(0)},
        {ORTHO SLANTED DETAIL BACK "Translate .05 0 -1 Scale .05 2 1 " CUBE, -0.03, 0, GREY(0)},
        {ORTHO SLANTED DETAIL BACK "Translate .05 0 -1 Scale .05 2 1 " CUBE, 0.15, 0, GREY(1)},
    };
    check_mapped(cases, COUNT_OF(cases), traced(16), 0.02);
}

static void a_bulb_casts_shadows_all_round(void **state)
{
    const char *room = "Camera \"spherical\" WorldBegin LightSource \"point\" \"point3 from\" [.1 .2 .05]";
    const char *shell = "Shape \"sphere\" \"float radius\" 3 Shape \"sphere\" " UNSEEN "\"float alpha\" .5";
    assert_near(error_of(room, COARSE, shell, direct(1)), 0, 0.01, "through a shell");
    assert_near(error_of(room, PLAIN, "Shape \"sphere\" \"float radius\" 3", direct(1)), 0, 0.01, "in a hollow");
}

static void a_huge_ground_keeps_small_shadows_sharp(void **state)
{
    const char *sun = "LookAt 0 -5 1.5 0 0 0 0 0 1 Camera \"perspective\" \"float fov\" 50 WorldBegin "
                      "LightSource \"distant\" \"point3 from\" [1 1 1] \"point3 to\" [0 0 0]";
    const char *things = BLOCK("Translate 0 0 1 Shape \"sphere\"") "Scale 100 100 1" WALL(0);
    assert_near(error_of(sun, DETAIL, things, direct(16)), 0, 0.05, "a ball on 200 km");
}

static void bounces_read_the_map_too(void **state)
{
    // The mirror shows a wall behind the camera, whose light comes through a veil.
    const char *scene = ORTHO "LightSource \"distant\" \"point3 to\" [0 0 -1] \"float scale\" 3.14159265" COARSE BLOCK(
        MIRROR WALL(0) "\"string invisible\" \"shadow\"") VEIL(1, .75) MATTE(1) WALL(-9);
    TesseraOptions options = traced(1);
    options.max_depth = 2;
    assert_near(mean_of(shoot_mapped(scene, options)).x, 0.25, 0.02, "in a mirror");
}

static void softness_is_the_width_of_an_edge(void **state)
{
    Shot shot =
        shoot_mapped(ORTHO SUN DETAIL "\"float shadowsoftness\" 1 " BLOCK(HALF_WALL(-2) UNSEEN) BACK, direct(4));
    // The last lit texel is 0.5 wide, and its tent falls from x = -0.25 to 0.25.
    assert_near(colour_at(shot, -0.3, 0).x, 1, 0.01, "outside");
    assert_near(colour_at(shot, -0.1, 0).x, 0.5 + 2 * 0.09375, 0.02, "within");
    assert_near(colour_at(shot, 0.3, 0).x, 0, 0.01, "inside");
}

static void shadows_blur_but_not_onto_their_casters(void **state)
{
    static const Case cases[] = {
        // The edge sweeps from x = -1 to 1.
        {ORTHO SUN DETAIL BLOCK("Translate -1 0 0" MOVING("2 0 0") HALF_WALL(-1) UNSEEN) BACK, 0.47, 0, GREY(0.265625)},
        {ORTHO SUN PLAIN BLOCK("Translate -.5 0 0" MOVING("2 0 0") HALF_WALL(-1) UNSEEN) BACK, WHOLE, GREY(0.25)},
        {ORTHO SLANTED COARSE MOVING("0 0 -3") BACK, WHOLE, GREY(1)},
        {ORTHO SLANTED PLAIN MOVING("0 0 3") BACK, WHOLE, GREY(1)},
        {ORTHO SLANTED COARSE MATTE(1) SQUARE "\"vector3 velocity\" [0 0 2]", WHOLE, GREY(1)},
        {ORTHO SUN COARSE MOVING("0 0 -3") VEIL(-.5, .5) BACK, WHOLE, GREY(0.5)},
    };
    check_mapped(cases, COUNT_OF(cases), traced(16), 0.03);
}

static void hair_shadows_others_but_not_itself(void **state)
{
    const char *fringe = "";
    for (int k = 0; k <= 200; ++k)
        fringe = text("%s %g -2 -1 %g 2 -1", fringe, k / 50.0 - 2, k / 50.0 - 2);
    const char *counts = "";
    for (int k = 0; k <= 200; ++k)
        counts = text("%s 2", counts);
    const char *scene = text(ORTHO SUN COARSE BACK "Shape \"curves\" \"point3 P\" [%s] \"integer nvertices\" [%s] "
                                                   "\"float width\" .01 \"float alpha\" .5 " UNSEEN,
                             fringe, counts);
    assert_near(mean_of(shoot_mapped(scene, direct(1))).x, 0.75, 0.01, "half covered, by half");
    const char *thick = "Shape \"curves\" \"point3 P\" [-2 -2 0 2 2 1] \"integer nvertices\" 2 \"float width\" .5";
    assert_near(error_of(ORTHO SLANTED, DETAIL, thick, direct(1)), 0, 0.01, "a lone strand");
}

static void save_shaders(void)
{
    save_text("tinted.vfl", "surface tinted(int by_loop = 0; vector opacity = {0.5, 0.25, 1}) {\n"
                            "  Of = opacity; F = 2 * diffuse();\n"
                            "  if (by_loop) illuminance(P) { shadow(Cl); Cf += Cl; }\n"
                            "  else Cf = diffuse(normalize(frontface(N, I)));\n"
                            "}");
    save_text("lamp.vfl", "light lamp(int kind = 0) {\n"
                          "  Cl = 1;\n"
                          "  if (kind == 1) L = -Lz * 1e6;\n"
                          "  if (kind == 2) L = -Lz * 1.5;\n"
                          "}");
    save_text("reader.vfl", "light reader() { L = -Lz * 100; Cl = shadowmap(\"\", toNDC(Ps), 1, 0, 1); }");
    save_text("faint.vfl", "shadow faint(float bias = 0) {\n"
                           "  Cl *= 0.5 + 0.5 * vector(shadowmap(\"any.rat\", toNDC(Ps), 1, bias, 1));\n"
                           "}");
}

#define SHADED(more) BLOCK("Material " VEX("tinted") "\"rgb opacity\" [1 1 1] " more WALL(0))
#define FAINT "\"string shadowshader\" \"faint.vfl\" "

static void shaders_cast_and_receive(void **state)
{
    static const Case cases[] = {
        {ORTHO SUN COARSE TINTED(-1) TINTED(-2) BACK, WHOLE, {0.25, 0.5625, 0}},
        {ORTHO SUN COARSE TINTED(-1) SHADED(""), WHOLE, {0.5, 0.75, 0}},
        {ORTHO SUN COARSE TINTED(-1) SHADED("\"integer by_loop\" 1"), WHOLE, {0.5, 0.75, 0}},
        // From the light's position this caster's edge would fall at x = 0.9, and along its axis at 0.5.
        {ORTHO LAMP(1) BLOCK("Translate .5 0 0 " HALF_WALL(-4) UNSEEN) BACK, 0.7, 0, GREY(0)},
        {ORTHO LAMP(0) BLOCK("Translate .5 0 0 " HALF_WALL(-4) UNSEEN) BACK, 0.7, 0, GREY(0.997)},
        {ORTHO SUN COARSE FAINT TINTED(-1) BACK, WHOLE, {0.75, 0.875, 0.5}},
        {ORTHO SUN COARSE FAINT "\"float bias\" 1.5 " TINTED(-1) BACK, WHOLE, GREY(1)},
        {ORTHO "LightSource " VEX("reader") COARSE TINTED(-1) BACK, WHOLE, {0.5, 0.75, 0}},
    };
    save_shaders();
    check_mapped(cases, COUNT_OF(cases), classic(1), 0.01);
    check_mapped(cases, 2, engine_options(TESSERA_MICROPOLY, 1), 0.01);
    assert_int_equal(shoot_mapped(cases[0].scene, classic(1)).stats.surface_shader_runs, 0);

    Shot short_of_veil = shoot_with(ORTHO LAMP(2) TINTED(-1) TINTED(-2) BACK, classic(1));
    assert_colour(mean_of(short_of_veil), 0.5, 0.75, 0, 0.01, "a light that ends within the scene");
    assert_true(short_of_veil.stats.shadow_rays > 0);
}

static void grids_cast_the_same_through_a_cache(void **state)
{
    const char *scene =
        ORTHO SLANTED COARSE BACK "Translate .4 0 -.6 Scale .5 .5 .5 Shape \"loopsubdiv\" \"point3 P\" "
                                  "[1 1 1 1 -1 -1 -1 1 -1 -1 -1 1] \"integer indices\" [0 1 2 0 3 1 0 2 3 1 3 2] "
                                  "\"float shadingsamples\" 1024";
    TesseraOptions options = direct(1);
    Shot whole = shoot_mapped(scene, options);
    options.geometry_cache = 400 << 10;
    Shot paged = shoot_mapped(scene, options);
    assert_true(paged.stats.rediced_micropolygons > 0);
    assert_near(colour_at(paged, -0.2, 0).x, 0, 0.01, "in the shadow");
    assert_near(difference(paged, whole, 1), 0, 0, "the pictures");
}

#define BALLS \
    ORTHO SLANTED DETAIL BACK BLOCK("Translate .3 0 -.4 Shape \"sphere\" \"float radius\" .4 \"float alpha\" .7")

static void a_crop_equals_the_whole(void **state)
{
    TesseraOptions options = direct(2);
    Shot whole = shoot_mapped(BALLS, options);
    options.crop_unit = TESSERA_CROP_PIXELS;
    memcpy(options.crop, (double[]){5, 9, 19, 20}, sizeof options.crop);
    Shot part = shoot_mapped(BALLS, options);
    for (size_t y = 9; y < 20; ++y)
        assert_memory_equal(part.values + (y - 9) * 14 * part.stride, pixel_of(whole, 5, y),
                            14 * part.stride * sizeof(float));
}

typedef struct {
    Picture picture;
    Error error;
    int reports_left;
} Outcome;

static bool count_down(void *user, Stage stage, double done) { return stage != STAGE_RENDERING || --*(int *)user > 0; }

// On the default device, made smaller. It is stopped at that report of progress.
static Outcome render_within(const Scene *scene, size_t buffer_bytes, int reports)
{
    Device device;
    Outcome outcome = {.reports_left = reports};
    open_default_device(&device);
    device.facts.max_buffer_bytes = smaller(buffer_bytes, device.facts.max_buffer_bytes);
    render_scene(scene, &scene->settings, &device, choose_profile(&device.facts, NULL),
                 (Progress){count_down, &outcome.reports_left, NULL}, &outcome.picture, &(RenderFigures){0},
                 &outcome.error);
    assert_int_equal(device.bytes_in_use, 0);
    close_device(&device);
    return outcome;
}

static void tiles_make_room_and_can_be_stopped(void **state)
{
    Error error = {0};
    Scene scene;
    save_text("scene.pbrt", "Film \"rgb\" \"integer xresolution\" 32 \"integer yresolution\" 32 Sampler \"sobol\" "
                            "\"integer pixelsamples\" 17 Integrator \"path\" \"integer maxdepth\" 1 " BALLS);
    require(read_pbrt("scene.pbrt", &scene, &(Warnings){.is_strict = true}, &error), &error);
    // The picture reads about 300 tiles, and 4 MB hold 128.
    Outcome roomy = render_within(&scene, SIZE_MAX, 1 << 30), tight = render_within(&scene, 4 << 20, 1 << 30);
    assert_true(roomy.error.status == STATUS_OK && tight.error.status == STATUS_OK);
    assert_memory_equal(roomy.picture.values, tight.picture.values, sizeof(float) * 32 * 32 * 4);
    assert_int_equal(render_within(&scene, SIZE_MAX, 3).error.status, STATUS_INTERRUPTED);
    free_picture(&roomy.picture);
    free_picture(&tight.picture);
    free_scene(&scene);
}

static void wild_parameters_are_refused(void **state)
{
    static const char *const wild[] = {"\"integer shadowsamples\" 0", "\"integer shadowsamples\" 257",
                                       "\"float shadowresolution\" 1024", "\"float shadowsoftness\" 21"};
    for (size_t k = 0; k < COUNT_OF(wild); ++k) {
        Error error = {0};
        Scene scene;
        save_text("wild.pbrt", text(ORTHO "LightSource \"spot\"" DETAIL "%s", wild[k]));
        assert_false(read_pbrt("wild.pbrt", &scene, &(Warnings){0}, &error));
        assert_non_null(strstr(error.message, "shadow"));
        free_scene(&scene);
    }
}

RUN_TESTS(TEST(casters_dim_the_light_behind_them), TEST(many_layers_add_up), TEST(surfaces_do_not_shadow_themselves),
          TEST(shadows_touch_their_casters), TEST(a_bulb_casts_shadows_all_round),
          TEST(a_huge_ground_keeps_small_shadows_sharp), TEST(bounces_read_the_map_too),
          TEST(softness_is_the_width_of_an_edge), TEST(shadows_blur_but_not_onto_their_casters),
          TEST(hair_shadows_others_but_not_itself), TEST(shaders_cast_and_receive),
          TEST(grids_cast_the_same_through_a_cache), TEST(a_crop_equals_the_whole),
          TEST(tiles_make_room_and_can_be_stopped), TEST(wild_parameters_are_refused))
