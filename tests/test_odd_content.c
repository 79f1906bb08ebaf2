// Content that is legal but unusual, in each engine.
#include "support/pictures.h"

#define WHITE "Material \"diffuse\" \"float reflectance\" 1 "
#define SIDE_SUN SUN "\"point3 to\" [-.8 -.48 .36] "
#define IMAGE(name, file) "Texture \"" name "\" \"float\" \"imagemap\" \"string filename\" \"" file "\" "
#define INSTANCE(shape) "ObjectBegin \"o\" Identity " shape " ObjectEnd ObjectInstance \"o\" "
#define SQUARE_WITHOUT_UVS \
    "Shape \"trianglemesh\" \"point3 P\" [-1 -1 0 1 -1 0 1 1 0 -1 1 0] \"integer indices\" [0 2 1 0 3 2] "
#define ONE_UV SQUARE_WITHOUT_UVS "\"point2 uv\" [.3 .5 .3 .5 .3 .5 .3 .5] "

static const char *const ENGINES[] = {"pbrraytrace", "raytrace", "pbrmicropoly", "micropoly"};

static Shot shoot_in(const char *engine, const char *scene, int samples)
{
    return shoot(text("Integrator \"%s\" %s", engine, scene), samples);
}

static void check_in_engines(const Case *cases, size_t count, int samples, double tolerance)
{
    for (size_t i = 0; i < count * COUNT_OF(ENGINES); ++i) {
        Case c = cases[i % count];
        c.scene = text("Integrator \"%s\" %s", ENGINES[i / count], c.scene);
        check_cases(&c, 1, samples, tolerance);
    }
}

static void check_alike(const char *scene, const char *expected, double tolerance)
{
    for (size_t e = 0; e < COUNT_OF(ENGINES); ++e) {
        double gap = difference(shoot_in(ENGINES[e], scene, 16), shoot_in(ENGINES[e], expected, 16), 4);
        if (!(gap <= tolerance))
            fail_msg("%s differs by %g in: %.400s", ENGINES[e], gap, scene);
    }
}

// A unit ball of 10 x 6 quads with its true normals. As triangles, half of those at its poles have no area.
static const char *coarse_ball(bool has_patches)
{
    const char *points = "", *indices = "";
    for (int at = 0; at < 11 * 7; ++at) {
        int row = at / 11;
        double around = M_PI / 5 * (at % 11 % 10), ring = row % 6 ? sin(M_PI / 6 * row) : 0;
        points = text("%s %.7f %.7f %.7f", points, ring * cos(around), cos(M_PI / 6 * row), ring * sin(around));
        if (at % 11 < 10 && row < 6)
            indices = has_patches ? text("%s %d %d %d %d", indices, at, at + 1, at + 11, at + 12)
                                  : text("%s %d %d %d %d %d %d", indices, at, at + 1, at + 12, at, at + 12, at + 11);
    }
    return text("Shape \"%s\" \"point3 P\" [%s] \"normal N\" [%s] \"integer indices\" [%s] ",
                has_patches ? "bilinearmesh" : "trianglemesh", points, points, indices);
}

static void save_maps(void)
{
    save_pfm("tilt.pfm", 1, 1, (const float[]){0.5F, 0.75F, 0.93301F});     // 30 degrees toward its y
    save_pfm("steep.pfm", 1, 1, (const float[]){0.01704F, 0.5F, 0.62941F}); // 75 degrees toward -x
    save_pfm("ramp.pfm", 2, 1, (const float[]){0, 0, 0, 1, 1, 1});
    save_pfm("rise.pfm", 1, 2, (const float[]){1, 1, 1, 0, 0, 0});
    save_pfm("white.pfm", 2, 1, (const float[]){1, 1, 1, 1, 1, 1});
}

static void faces_without_area_change_nothing(void **state)
{
#define NOTHING \
    "Shape \"trianglemesh\" \"point3 P\" [0 0 -1 0 0 -1 .5 .5 -1 1 1 -1] \"integer indices\" [0 0 0 0 1 2 0 2 3] " \
    "Shape \"bilinearmesh\" \"point3 P\" [0 0 -1 0 0 -1 .5 0 -1 1 0 -1] \"integer indices\" [0 1 0 1 0 1 2 3] "
    save_text("swell.vfl", "displace swell() { P += N * 0.3 * s; }");
    static const Case cases[] = {
        {ORTHO SIDE_SUN SQUARE NOTHING, WHOLE, GREY(0.18)},
        {ORTHO SIDE_SUN SQUARE GLOW NOTHING, WHOLE, GREY(0.18)},
        {ORTHO SIDE_SUN SQUARE GLOW "\"float power\" 9 " INSTANCE(NOTHING), WHOLE, GREY(0.18)},
        {ORTHO SIDE_SUN "Scale 4 4 1 " SQUARE
                        "Scale .25 .25 .2 Displacement \"vex\" \"string filename\" \"swell.vfl\" " NOTHING,
         WHOLE, GREY(0.18)},
    };
    check_in_engines(cases, COUNT_OF(cases), 4, 0.001);
}

static void zero_normals_give_way_to_the_face(void **state)
{
    // The face's normal is below 0 on every axis, so its product with 0 is -0.
#define SLANTED "Shape \"trianglemesh\" \"point3 P\" [-9 -9 18 -9 18 -9 18 -9 -9] \"normal N\" [0 0 0 0 0 0 0 0 0] "
    static const Case cases[] = {
        {"Translate 0 0 30 " ORTHO SUN WHITE SLANTED, WHOLE, GREY(0.57735)},
        {ORTHO SUN WHITE SQUARE "\"normal N\" [0 0 0 0 0 -1 0 0 0 0 0 -9]", WHOLE, GREY(1)},
        {"Translate 0 0 30 " ORTHO "AreaLightSource \"diffuse\" " SLANTED, WHOLE, GREY(1)},
    };
    check_in_engines(cases, COUNT_OF(cases), 4, 0.001);
}

static void coincident_uvs_read_one_texel(void **state)
{
    save_maps();
    save_text("paint.vfl", "surface paint() { Cf = texture(\"ramp.pfm\", s, t); F = 2 * Cf * diffuse(); }");
    static const Case cases[] = {
        {"Scale .001 .001 1 " ORTHO SUN "Material \"vex\" \"string filename\" \"paint.vfl\" Scale 1e3 1e3 1 " ONE_UV,
         WHOLE, GREY(0.1)},
        {ORTHO SUN WHITE "\"string normalmap\" \"tilt.pfm\" " ONE_UV, WHOLE, GREY(0.86603)},
        {ORTHO SUN IMAGE("h", "ramp.pfm") WHITE "\"texture displacement\" \"h\" " ONE_UV, WHOLE, GREY(1)},
        // However wide a pixel is.
        {"Scale .001 .001 1 " ORTHO SUN IMAGE(
             "t", "ramp.pfm") "Material \"diffuse\" \"texture reflectance\" \"t\" Scale 1e3 1e3 1 " ONE_UV,
         WHOLE, GREY(0.1)},
    };
    check_in_engines(cases, COUNT_OF(cases), 4, 0.002);
}

// A mirrored scene under a mirrored camera is the same picture.
static void negative_scales_mirror_everything(void **state)
{
    save_maps();
#define MAPPED WHITE "\"string normalmap\" \"tilt.pfm\" "
    static const char *const worlds[] = {
        SIDE_SUN MAPPED SQUARE,
        SIDE_SUN MAPPED INSTANCE(SQUARE),
        SIDE_SUN MAPPED "Rotate 90 1 0 0 Shape \"sphere\"",
        SIDE_SUN IMAGE("h", "rise.pfm") WHITE "\"texture displacement\" \"h\" " SQUARE
                                              "\"vector3 S\" [1 0 0 1 0 0 1 0 0 1 0 0]",
        SQUARE "Translate .3 0 -1 LightSource \"projection\" \"string filename\" \"ramp.pfm\" LightSource \"spot\" "
               "\"point3 to\" [-1 0 2]",
        SQUARE "Translate 2 0 -1 Rotate 90 0 1 0 AreaLightSource \"diffuse\" " INSTANCE(SQUARE)};
    for (size_t i = 0; i < COUNT_OF(worlds); ++i)
        check_alike(text("Scale -1 1 1 " ORTHO "Scale -1 1 1 %s", worlds[i]), text(ORTHO "%s", worlds[i]), 0.04);
}

static void uneven_scales_keep_their_normals(void **state)
{
    const char *ball = coarse_ball(false);
    check_alike(text(ORTHO SIDE_SUN "Scale 1 1 .1 %s", ball), text(ORTHO SIDE_SUN "Scale 1 1 .1 " INSTANCE("%s"), ball),
                0.002);
    static const Case cases[] = {
        {ORTHO SIDE_SUN WHITE "Scale 2 2 1e-5 Shape \"sphere\"", WHOLE, GREY(0.36)},
        {ORTHO SIDE_SUN WHITE "Scale 1e4 -1e4 1e-4 " INSTANCE("Shape \"sphere\""), WHOLE, GREY(0.36)},
    };
    check_in_engines(cases, COUNT_OF(cases), 4, 0.002);
}

static const char *scaled_scene(double scale)
{
    return text("LookAt 0 %g %g 0 0 0 0 1 0 Camera \"perspective\" \"float fov\" 40 WorldBegin Scale %g %g %g " SIDE_SUN
                "LightSource \"point\" \"point3 from\" [-2 3 -2] \"float scale\" %g " BLOCK(
                    "Translate 0 -1 0 Rotate 90 1 0 0 Scale 5 5 5 " SQUARE)
                    BLOCK(GLOW "\"float scale\" 9 Translate 2 1 0 Shape \"sphere\" \"float radius\" .3") INSTANCE("%s"),
                3 * scale, -6 * scale, scale, scale, scale, 20 * scale * scale, coarse_ball(false));
}

static void a_millimetre_looks_like_a_hundred_kilometres(void **state)
{
    check_alike(scaled_scene(1e-4), scaled_scene(1), 0.005);
    check_alike(scaled_scene(1e4), scaled_scene(1), 0.005);
}

static void steep_normal_maps_leave_nothing_black(void **state)
{
    save_maps();
#define STEEP WHITE "\"string normalmap\" \"steep.pfm\" "
    static const Case cases[] = {
        {ORTHO "LightSource \"infinite\" \"string filename\" \"white.pfm\" " STEEP SQUARE, WHOLE, GREY(1)},
        {ORTHO SUN STEEP SQUARE, WHOLE, GREY(0.25882)},
        // The normal is 105 degrees from the view. It is turned to (sin 75, 0.15 cos 30).
        {ORTHO SUN STEEP "Rotate 30 0 1 0 Scale 2 2 2 " SQUARE, WHOLE, GREY(0.13329)},
    };
    check_in_engines(cases, COUNT_OF(cases), 64, 0.015);
}

// The normals of the ball are its points, so where the picture of one is lit follows from them.
static void check_terminator(const char *engine, const char *world)
{
    TesseraOptions options = test_options(16);
    options.passes = "normal";
    options.shading_samples = 16;
    Shot shot = shoot_with(text("Integrator \"%s\" " ORTHO SIDE_SUN "%s", engine, world), options);
    Shot normals = from_channel(shot, "normal.X");
    for (size_t i = 0; i < shot.pixels; ++i) {
        Vec3 normal = vec_load(normals.values + i * shot.stride);
        double want = most(vec_dot(normal, (Vec3){0.8, 0.48, -0.36}), 0), got = shot.values[i * shot.stride];
        if (vec_length(normal) > 0.98 && fabs(got - want) > 0.025)
            fail_msg("%s has %g, not %g, in pixel %zu of: %.120s", engine, got, want, i, world);
    }
}

static void coarse_meshes_have_smooth_terminators(void **state)
{
    save_text("matte.vfl",
              "surface matte() { vector n = normalize(frontface(N, I)); Cf = diffuse(n); F = 2 * diffuse(n); }");
    save_text("hard.vfl", "shadow hard() { Cl *= fastshadow(Ps, L, -1); }");
    const char *ball = coarse_ball(false);
    for (size_t e = 0; e < COUNT_OF(ENGINES); ++e) {
        check_terminator(ENGINES[e], text(WHITE "%s", ball));
        check_terminator(ENGINES[e], text(WHITE "%s", coarse_ball(true)));
        check_terminator(ENGINES[e], text(WHITE "Scale -1 .8 1.2 " INSTANCE("%s"), ball));
        check_terminator(ENGINES[e], text("Material \"vex\" \"string filename\" \"matte.vfl\" %s", ball));
    }
    check_terminator("pbrraytrace", text("\"string shadowshader\" \"hard.vfl\" " WHITE "%s", ball));
}

static void smooth_normals_let_no_light_through(void **state)
{
    // The sun is just behind a wide sheet whose normals lean toward it, alike or apart.
#define SUN_BEHIND SUN "\"point3 to\" [-1 0 -.2] Scale 99 99 1 "
    static const Case cases[] = {
        {ORTHO SUN_BEHIND SQUARE "\"normal N\" [99 0 -1 99 0 -1 99 0 -1 99 0 -1]", WHOLE, GREY(0)},
        {ORTHO SUN_BEHIND SQUARE "\"normal N\" [90 0 -1 99 0 -1 99 0 -1 90 0 -1]", WHOLE, GREY(0)},
    };
    check_in_engines(cases, COUNT_OF(cases), 4, 1e-6);
}

RUN_TESTS(TEST(faces_without_area_change_nothing), TEST(zero_normals_give_way_to_the_face),
          TEST(coincident_uvs_read_one_texel), TEST(negative_scales_mirror_everything),
          TEST(uneven_scales_keep_their_normals), TEST(a_millimetre_looks_like_a_hundred_kilometres),
          TEST(steep_normal_maps_leave_nothing_black), TEST(coarse_meshes_have_smooth_terminators),
          TEST(smooth_normals_let_no_light_through))
