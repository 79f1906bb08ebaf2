// Where the micropolygon engines shade each kind of shape, and how often.
#include "support/cages.h"

#define CURVE(type, width) \
    "Shape \"curve\" \"string type\" \"" type \
    "\" \"point3 P\" [-.9 -.3 0 -.3 .3 0 .3 -.3 0 .9 .3 0] \"float width\" " #width " "
#define POINTS(type) \
    "Shape \"points\" \"string type\" \"" type "\" \"point3 P\" [-.5 0 0 .5 .2 0] \"float radius\" .45 "
#define TILTED "Rotate 30 1 1 0 "
#define PLACE "Material " VEX("place")

static const char *const SHAPES[] = {
    SQUARE,
    TILTED "Scale .6 .6 .6 " CUBE,
    "Shape \"trianglemesh\" \"point3 P\" [-1 0 0 1 .1 0 0 .5 1]",
    "Shape \"bilinearmesh\" \"point3 P\" [-.9 -.9 0 .9 -.7 .5 -.7 .9 .5 .8 .8 0]",
    TILTED BALL "\"float radius\" .9",
    "Rotate 70 1 0 0 Scale .9 .5 .7 " BALL "\"float zmax\" .5 \"float phimax\" 300",
    "Rotate 70 1 0 0 Shape \"cylinder\" \"float radius\" .7 \"float zmin\" -.6 \"float zmax\" .6",
    TILTED "Shape \"disk\" \"float radius\" .9 \"float innerradius\" .2",
    TILTED CAGE,
    HUT,
    CURVE("flat", .4),
    CURVE("cylinder", .4),
    CURVE("ribbon", .4) "\"normal N\" [0 0 1 0 .5 1]",
    POINTS("sphere"),
    POINTS("disk"),
    "ObjectBegin \"o\" " SQUARE " ObjectEnd " TILTED "Scale -.8 .5 3 ObjectInstance \"o\"",
};

static TesseraOptions coarse_options(TesseraEngine engine)
{
    TesseraOptions options = engine_options(engine, 64);
    options.width = options.height = 64;
    return options;
}

static void save_place(void)
{
    save_text("place.vfl", "surface place() { Cf = 0.5 + 0.25 * ptransform(\"space:world\", P); }");
}

// Only the pixels that the shape covers whole, so that the outline's noise does not count.
static double largest_inner_difference(Shot got, Shot want, size_t *covered)
{
    double largest = 0;
    for (size_t i = *covered = 0; i < want.pixels; ++i) {
        const float *a = got.values + i * got.stride, *b = want.values + i * want.stride;
        *covered += b[3] > 0.5;
        for (int k = 0; k < 2 && a[3] == 1 && b[3] == 1; ++k)
            largest = most(largest, fabsf(a[k] - b[k]));
    }
    return largest;
}

// A pixel is 0.008 of the colour.
static void every_shape_is_shaded_in_place_about_once_a_pixel(void **state)
{
    save_place();
    for (size_t k = 0; k < 2 * COUNT_OF(SHAPES); ++k) {
        const char *scene = text("%s" PLACE "%s", k % 2 ? PERSPECTIVE : ORTHO, SHAPES[k / 2]);
        TesseraOptions shared = coarse_options(TESSERA_MICROPOLY), traced = coarse_options(TESSERA_RAYTRACE);
        shared.transparent = traced.transparent = true;
        shared.profile = k % 2 ? TESSERA_GPU_PROFILE : TESSERA_CPU_PROFILE;
        Shot got = shoot_with(scene, shared);
        size_t covered = 0;
        double largest = largest_inner_difference(got, shoot_with(scene, traced), &covered);
        double runs = (double)got.stats.surface_shader_runs / (double)covered;
        if (covered < 100 || largest > 0.003 || runs < 0.7 || runs > 3.2)
            fail_msg("%zu pixels differ by up to %g, with %g runs each: %s", covered, largest, runs, scene);
    }
}

static void the_rate_follows_scene_shape_and_instance(void **state)
{
    save_place();
    static const struct {
        const char *world;
        double option, rate;
    } cases[] = {{SQUARE, 4, 4},
                 {SQUARE, 0.25, 0.25},
                 {SQUARE "\"float shadingsamples\" 4", 0.25, 4},
                 {SHEET, 4, 4},
                 {"ObjectBegin \"o\" " SQUARE " ObjectEnd ObjectInstance \"o\" \"float shadingsamples\" 4", 1, 4},
                 // The hidden one asks for grids that are far too fine for the one that shows.
                 {"ObjectBegin \"o\" " SHEET
                  " ObjectEnd ObjectInstance \"o\" Translate 0 0 1 ObjectInstance \"o\" \"float shadingsamples\" 64",
                  1, 1}};
    for (size_t k = 0; k < COUNT_OF(cases); ++k) {
        TesseraOptions options = coarse_options(TESSERA_MICROPOLY);
        options.shading_samples = cases[k].option;
        Shot shot = shoot_with(text(ORTHO PLACE "%s", cases[k].world), options);
        double ratio = (double)shot.stats.surface_shader_runs / (double)shot.pixels / cases[k].rate;
        if (ratio < 0.7 || ratio > 4)
            fail_msg("%g times the rate: %s", ratio, cases[k].world);
    }
}

// The instance undoes what the object does, so the picture is that of the plain shape.
static void uneven_scales_leave_a_grid_as_fine(void **state)
{
    static const char *const scales[][2] = {{"1 1 50", "1 1 .02"}, {".02 1 1", "50 1 1"}};
    const char *start = ORTHO SUN "Texture \"c\" \"spectrum\" \"checkerboard\" \"float uscale\" 4 \"float vscale\" 4 "
                                  "Material \"diffuse\" \"texture reflectance\" \"c\" ";
    TesseraOptions options = coarse_options(TESSERA_MICROPOLY);
    Shot plain = shoot_with(text("%s" CAGE, start), options);
    for (size_t k = 0; k < COUNT_OF(scales); ++k) {
        Shot shot = shoot_with(text("%s ObjectBegin \"o\" Scale %s " CAGE " ObjectEnd Scale %s ObjectInstance \"o\"",
                                    start, scales[k][0], scales[k][1]),
                               options);
        assert_near(difference(shot, plain, 1), 0, 0.1, "scale %s", scales[k][1]);
    }
}

static void a_vast_floor_is_shaded_as_finely_as_it_looks(void **state)
{
    save_text(
        "place.vfl",
        "surface place() { vector p = ptransform(\"space:world\", P); Cf = 0.5 + 0.5 * p / length(p - {0, 0, 1}); }");
    for (int size = 10; size <= 1000000; size *= 10) {
        const char *scene = text("LookAt 0 0 1 0 2 0 0 0 1 Camera \"perspective\" \"float fov\" 40 WorldBegin " PLACE
                                 "Rotate 20 0 0 1 Scale %d %d 1 " SQUARE,
                                 size, size);
        Shot shot = shoot_with(scene, coarse_options(TESSERA_MICROPOLY));
        assert_true(difference(shot, shoot_with(scene, coarse_options(TESSERA_RAYTRACE)), 1) < 0.002);
        assert_true(size > 1000 || shot.stats.surface_shader_runs < 4 * shot.pixels);
    }
}

// The square has 8 x 8 micropolygons, so s grows by an eighth across each.
static void a_sample_blends_or_takes_one_value(void **state)
{
    save_text("ramp.vfl", "surface ramp() { Cf = set(s, t, s * s); }");
    for (int k = 0; k < 2; ++k) {
        const char *scene =
            text(ORTHO "Material " VEX("ramp") "%s", k ? SQUARE : SHEET "\"point2 uv\" [0 0 0 1 1 1 1 0]");
        TesseraOptions options = coarse_options(TESSERA_MICROPOLY);
        options.shading_samples = 1.0 / 64;
        options.no_jitter = true;
        Shot shots[3];
        for (int at = 0; at < 3; ++at) {
            options.shade_at = (TesseraShadeAt)(TESSERA_AT_VERTICES + at);
            shots[at] = shoot_with(scene, options);
        }
        size_t steps[3] = {0};
        for (size_t x = 0; x < 64; ++x) {
            assert_near(pixel_of(shots[0], x, 20)[0], ((double)x + 0.5) / 64, 0.01, "s at %zu", x);
            for (int at = 0; x && at < 3; ++at)
                steps[at] += fabsf(pixel_of(shots[at], x, 20)[0] - pixel_of(shots[at], x - 1, 20)[0]) > 1e-4;
        }
        assert_true(steps[0] == 63 && steps[1] < 32 && steps[2] < 32);
        assert_near(mean_of(shots[2]).x, 0.5, 0.02, "centres");
        Vec3 corners = mean_of(shots[1]);
        assert_near(corners.x + corners.y, 1 - 0.125, 0.05, "corners");
    }
}

// The wall's own vertices would otherwise lie in the floor, and see the dark beneath it.
static void no_dark_seam_where_walls_meet(void **state)
{
    TesseraOptions options = engine_options(TESSERA_MICROPOLY, 16);
    options.shading_samples = 1.0 / 16;
    save_text("lit.vfl", "surface lit() { illuminance(P) { shadow(Cl); Cf = Cl * dot(L, L); } }");
    Shot shot = shoot_with("Rotate 35 1 .7 0 " INSIDE
                           "LightSource \"point\" \"float scale\" 3.14159265 Material " VEX("lit") CUBE,
                           options);
    for (size_t i = 0; i < shot.pixels; ++i)
        assert_near(shot.values[i * shot.stride], 1, 0.001, "pixel %zu", i);
}

// It turns its back to the camera after it is shaded.
static void the_side_that_a_sample_sees_is_shaded(void **state)
{
    save_text("side.vfl", "surface side() { Cf = dot(Ng, I) < 0 ? {1, 0, 0} : {0, 1, 0}; }");
    const char *scene = ORTHO
        "Material " VEX("side") "Rotate 10 0 1 0 ActiveTransform EndTime Rotate 160 0 1 0 ActiveTransform All " SQUARE;
    Vec3 want = mean_of(shoot_with(scene, classic(64)));
    assert_colour(mean_of(shoot_with(scene, engine_options(TESSERA_MICROPOLY, 64))), want.x, want.y, 0, 0.02,
                  "turning");
}

static void what_has_no_size_at_first_is_still_shaded(void **state)
{
    save_place();
    const char *scene = ORTHO PLACE "Shape \"trianglemesh\" \"integer motionkeys\" 2 \"integer indices\" [0 1 2] "
                                    "\"point3 P\" [0 0 0 0 0 0 0 0 0 -2 -1 0 2 -1 0 0 3 0]";
    assert_true(difference(shoot_with(scene, engine_options(TESSERA_MICROPOLY, 256)), shoot_with(scene, classic(256)),
                           4) < 0.01);
}

RUN_TESTS(TEST(every_shape_is_shaded_in_place_about_once_a_pixel), TEST(the_rate_follows_scene_shape_and_instance),
          TEST(uneven_scales_leave_a_grid_as_fine), TEST(a_vast_floor_is_shaded_as_finely_as_it_looks),
          TEST(a_sample_blends_or_takes_one_value), TEST(no_dark_seam_where_walls_meet),
          TEST(the_side_that_a_sample_sees_is_shaded), TEST(what_has_no_size_at_first_is_still_shaded))
