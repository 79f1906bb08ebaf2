// The rays that shaders send.
#include "support/shaders.h"

// What rays find. A shadow ray meets `cover` too, unless `shadow_cover` is given.
#define PAINT(more, shape) BLOCK("Material " VEX("paint") more shape)
#define ORANGE(shape) PAINT("\"rgb paint\" [1 .5 0] ", shape)
#define TINTED(shape) PAINT("\"rgb cover\" [1 .5 0] ", shape)
#define AMID(things) PINHOLE things "@" SQUARE
#define AWAY "{0, 0, 1}"

static void save_paint(void)
{
    save_text("paint.vfl", "surface paint(vector paint = 1, cover = 1; float shadow_cover = -1; int shows = 0;\n"
                           "              export vector Ce = 0) {\n"
                           "  Of = isshadowray() && shadow_cover >= 0 ? shadow_cover : cover;\n"
                           "  Ce = shows == 1 ? set(getraylevel(), length(I), Eye.z) : paint;\n"
                           "  Cf = Ce * Of;\n"
                           "}");
}

static void rays_bring_back_colours(void **state)
{
    // A cone of 60 degrees has cosines from 0.5 to 1, evenly.
    static const Check checks[] = {
        {"Cf = reflectlight(-1, 1)", AMID(ORANGE(WALL(-6))), {1, 0.5, 0}},
        {NULL, AMID(SKY), GREY(1)},
        {NULL, AMID(BLOCK(GLOW WALL(-6))), GREY(1)},
        {NULL, AMID(BLOCK(WALL(-6)) "LightSource \"point\" \"point3 from\" [0 0 -5] \"float scale\" 3.14159"),
         GREY(0.5)},
        {NULL, AMID(PAINT("\"integer shows\" 1", WALL(-6))), {1, 6, 5}},
        {NULL, AMID(SKY ORANGE(WALL(-6) "\"string invisible\" \"glossy\"")), GREY(1)},
        {NULL, PINHOLE ORANGE("Translate -3 0 0 Shape \"sphere\"") "Rotate 45 0 1 0 @" SQUARE, {1, 0.5, 0}},
        {"Cf = reflectlight(-1, 1e-6)", AMID(SKY), GREY(0)},
        {"Cf = reflectlight(P, " AWAY ", 2, 1)", AMID(ORANGE(WALL(1.9)) PAINT("", WALL(2.1))), GREY(1)},
        {"Cf = reflectlight(P + {0, 0, 2}, {0, 0, -1}, -1, 1)", AMID(ORANGE(WALL(1))), {1, 0.5, 0}},
        {"Cf = reflectlight(-1, 1, \"maxdist\", 7)", AMID(ORANGE(WALL(-6))), {1, 0.5, 0}},
        {NULL, AMID(ORANGE(WALL(-8))), GREY(0)},
        {"Cf = reflectlight(3, 1, \"maxdist\", 2) + reflectlight(-1, 1, \"maxdist\", 0)", AMID(SKY ORANGE(WALL(-6))),
         GREY(2)},
        {"Cf = reflectlight(P, {0, 0, 0}, -1, 1) + reflectlight(P + 1e30, nn, -1, 1)", AMID(SKY), GREY(0)},
        {"Cf = reflectlight(-1, 1, \"angle\", M_PI / 3, \"samples\", 8)",
         AMID(PAINT("\"integer shows\" 1", WALL(-6))),
         {1, 12 * M_LN2, 5}},
        {"vector c, o; float a; trace(c, o, a, P, " AWAY ", -1, 1); Cf = set(c.y, o.z, a)", AMID(""), GREY(0)},
        {NULL, AMID(SKY), GREY(1)},
        {NULL, AMID(TINTED(WALL(1))), {0.5, 0, 0.5}},
        {NULL, AMID(PAINT("\"float cover\" 0.5 ", "Translate 0 0 3 Shape \"sphere\"")), GREY(0.75)},
        {NULL, AMID(BLOCK(MIRROR "Translate 0 0 3 Rotate 45 0 1 0 " SQUARE)), {0, 1, 1}},
        {"vector o; float a; refractlight(Cf, o, a, P, {0.6, 0, 0.8}, -1, 1)",
         AMID(PAINT("\"integer shows\" 1", WALL(4))),
         {1, 5, 5}},
        {NULL, AMID(SKY ORANGE(WALL(4) "\"string invisible\" \"transmission\"")), GREY(1)},
        // By Snell's law, a sine of 0.8 becomes one of 0.6.
        {"vector o; float a; refractlight(Cf, o, a, P, nn, {0.8, 0, 0.6}, 0.75, -1, 1)",
         AMID(PAINT("\"integer shows\" 1", WALL(4))),
         {1, 5, 5}},
        {"for (int k = 1; k < 9; ++k) { if (reflectlight(P, " AWAY ", k, 1).z > 0.5) break; Cf += 1; }",
         AMID(ORANGE(WALL(3.5)) PAINT("", WALL(20))), GREY(3)},
        {"Cf = irradiance(P, nn)", AMID(SKY ORANGE(HALF_WALL(-6))), {1, 0.75, 0.5}},
        {"Cf = irradiance(P, nn, \"lights\", 0)", AMID(SKY ORANGE(HALF_WALL(-6))), {0.5, 0.25, 0}},
        // A ball of radius r at distance d fills (r / d)^2 of the cosine's measure.
        {"Cf = irradiance(P, -nn, \"angle\", M_PI / 4)",
         AMID(ORANGE("Translate 0 0 2 Shape \"sphere\"")),
         {0.5, 0.25, 0}},
        {"Cf = irradiance(P, -nn, \"maxdist\", 2, \"samples\", 5)", AMID(ORANGE(WALL(1))), {0.75, 0.375, 0}},
        {"Cf = irradiance(P, -nn, \"bias\", 2)", AMID(ORANGE(WALL(1))), {0.25, 0.125, 0}},
    };
    save_paint();
    run_checks(CHECKS("", checks), classic(4), 0.01);
}

static void rays_find_what_is_in_the_way(void **state)
{
    static const Check checks[] = {
        {"vector d; occlusion(Cf.x, d, P, nn); Cf.y = -d.z", AMID(SKY), {0, 1, 0}},
        // The open half has a mean direction of (-4 / 3 pi, 0, -2 / 3).
        {"vector d; occlusion(Cf.x, d, P, nn, \"samples\", 256); Cf.y = d.x / d.z",
         AMID(BLOCK(HALF_WALL(-6))),
         {0.5, 2 / M_PI, 0}},
        {"vector d; float c; occlusion(c, d, P, -nn, \"maxdist\", 2); Cf = c", AMID(BLOCK(WALL(1))), GREY(0.75)},
        {NULL, AMID(TINTED(WALL(1))), GREY(0.375)},
        {"Cf = set(fastshadow(P, {0, 0, 1.9}, -1), fastshadow(P, {0, 0, 2.1}, -1), fastshadow(P, {0, 0, 9}, 2.1))",
         AMID(BLOCK(WALL(2))),
         {1, 0, 1}},
        {"Cf = set(fastshadow(P, {0, 0, 1}, 3), fastshadow(P, {0, 0, 0}, -1), -rayhittest(P, {0, 0, 1}, 3))",
         AMID(BLOCK(WALL(2))), GREY(1)},
        {"Cf = fastshadow(P, " AWAY ", -1, \"maxdist\", 4, \"angle\", M_PI / 3, \"samples\", 16)", AMID(BLOCK(WALL(3))),
         GREY(0.5)},
        {"Cf = filtershadow(P, {0, 0, 9}, -1)", AMID(TINTED(WALL(1)) TINTED(WALL(2))), {1, 0.75, 0}},
        {NULL, AMID(PAINT("\"float shadow_cover\" 0.25 ", WALL(1))), GREY(0.25)},
        {NULL, AMID(BLOCK(WALL(1) "\"string invisible\" \"shadow\"")), GREY(0)},
        {"Cf = 1 + set(rayhittest(P, {0, 0, 1.9}, -1), rayhittest(P, {0, 0, 9}, -1), rayhittest(P, {0, 0, 9}, 2.5))",
         AMID(BLOCK("Translate 0 0 3 Shape \"sphere\"")),
         {0, 3, 5}},
        {"vector p, n; rayhittest(P, " AWAY ", p, n, -1, \"maxdist\", 9); Cf = set(p.z, -n.x, -n.z)",
         AMID(ORANGE("Translate 0.6 0 3 Shape \"sphere\"")),
         {7.2, 0.6, 0.8}},
        {"Cf = rayhittest(P, {0, 0, 9}, -1)", AMID(BLOCK(WALL(1) "\"float alpha\" 0") BLOCK(WALL(2))), GREY(2)},
        // A ray that goes into a ball finds its other side.
        {"Cf = set(rayhittest(P, {0, 0, 9}, -1), fastshadow(P, {0, 0, 9}, -1), fastshadow(P, 9 * nn, -1))",
         PINHOLE "@ Shape \"sphere\"",
         {2, 0, 1}},
        {"Cf = set(getraylevel(), isshadowray(), 1)", AMID(""), {0, 0, 1}},
        // A surface does not shadow itself, however far it lies from the origin.
        {"vector d; float c; occlusion(c, d, P, nn); Cf = 1 - c",
         "Translate -3000 0 -4000 Camera \"orthographic\" WorldBegin Translate 3000 0 4500 Rotate 50 1 2 0 Scale 9 9 9 "
         "@" SQUARE,
         GREY(1)},
    };
    save_paint();
    run_checks(CHECKS("", checks), classic(4), 0.01);
}

static void rays_between_two_mirrors_stop_at_the_depth_limit(void **state)
{
    static const int depths[] = {0, 1, 5, 100};
    save_text("count.vfl", "fog count() { Cf.z += 1; }");
    save_text("echo.vfl", "surface echo() { Cf = reflectlight(-1, 1) + set(1, getraylevel(), 0); }");
    for (size_t k = 0; k < COUNT_OF(depths); ++k) {
        TesseraOptions options = classic(1);
        double depth = depths[k];
        options.max_depth = depths[k];
        Shot shot = shoot_with(PINHOLE "Material " VEX("echo") SQUARE WALL(-6), options);
        assert_colour(mean_of(shot), depth + 1, depth * (depth + 1) / 2, 0, 1e-6, "depth %g", depth);
        assert_int_equal(shot.stats.surface_shader_runs, shot.pixels * (size_t)(depths[k] + 1));
        shot = shoot_with(PINHOLE "Atmosphere " VEX("count") "Material " VEX("echo") SQUARE WALL(-6), options);
        assert_colour(mean_of(shot), depth + 1, depth * (depth + 1) / 2, depth + 1, 1e-6, "depth %g in fog", depth);
    }
}

static void rays_serve_the_path_tracer_too(void **state)
{
    static const Check checks[] = {
        {"vector d; float c; occlusion(c, d, P, -nn, \"maxdist\", 2); F = diffuse() * c", AMID(SUN BLOCK(WALL(1))),
         GREY(0.375)},
        {"F = diffuse() * reflectlight(P, " AWAY ", -1, 1)", AMID(SUN ORANGE(WALL(1))), {0.5, 0.25, 0}},
        {"Ce = reflectlight(-1, 1); F = diffuse()", AMID(SKY), GREY(1.5)},
        {NULL, PINHOLE SKY BLOCK(MIRROR "Rotate 45 0 1 0 " SQUARE) "Rotate 90 0 1 0 Translate 0 0 -900 @" SQUARE,
         GREY(1.5)},
        {"Ce = diffuse(nn)", AMID(BULB), GREY(0.8)},
        {"Of = fastshadow(P, {0, 0, 9}, -1) / 2", PINHOLE SKY "@" SQUARE, GREY(0.5)},
    };
    save_paint();
    run_checks(CHECKS("; export vector Ce = 0", checks), traced(16), 0.015);
}

#define BUSY \
    "LookAt 2 1 -4 0 0 0 0 1 0 Camera \"perspective\" \"float fov\" 40 WorldBegin " SKY BULB "Atmosphere " VEX("mist") \
        BLOCK("Translate -2 2 -3 LightSource " VEX("bulb")) TINTED(FLAG) \
            BLOCK(MIRROR "Translate -1.5 0 0 Shape \"sphere\" \"float radius\" 0.4") "Material " VEX( \
                "busy") "Shape \"sphere\" " WALL(1)

static void pictures_depend_on_neither_crop_nor_profile(void **state)
{
    save_paint();
    save_text("mist.vfl", "fog mist() { Cf *= exp(-length(I) / 20);\n"
                          "if (getraylevel() == 0) Cf += reflectlight(P - I / 2, {0, 0, 1}, -1, 0.1) / 10; }");
    save_text("bulb.vfl", "light bulb() { Cl = 9 * nrandom() / length2(L); }");
    save_text("busy.vfl", "surface busy() { vector nn = normalize(frontface(N, I));\n"
                          "  Cf = diffuse(nn) / 2 + reflectlight(-1, 0.2, \"angle\", 0.3, \"samples\", 2) / 5;\n"
                          "  F = diffuse() * fastshadow(P, 2 * nn, -1, \"angle\", 1.0) + phong(30) / 5; }");
    for (int k = 0; k < 2; ++k) {
        TesseraOptions options = k ? traced(5) : classic(5);
        options.width = 101;
        options.height = 67;
        options.profile = TESSERA_GPU_PROFILE;
        Shot gpu = shoot_with(BUSY, options);
        options.profile = TESSERA_CPU_PROFILE;
        Shot whole = shoot_with(BUSY, options);
        assert_near(difference(gpu, whole, 1), 0, 0.01, "the profiles");
        options.crop_unit = TESSERA_CROP_PIXELS;
        memcpy(options.crop, (double[]){25, 31, 38, 50}, sizeof options.crop);
        Shot part = shoot_with(BUSY, options);
        for (size_t y = 0; y < 19; ++y)
            assert_memory_equal(pixel_of(part, 0, y), pixel_of(whole, 25, 31 + y), sizeof(float[13][4]));
    }
}

RUN_TESTS(TEST(rays_bring_back_colours), TEST(rays_find_what_is_in_the_way),
          TEST(rays_between_two_mirrors_stop_at_the_depth_limit), TEST(rays_serve_the_path_tracer_too),
          TEST(pictures_depend_on_neither_crop_nor_profile))
