// Lights as shaders see them; light, shadow and fog shaders; opacity and emission; the classic engine.
#include "support/shaders.h"

// Irradiance over pi is 1 at the origin, from (0.6, 0, -0.8).
#define POINT "LightSource \"point\" \"point3 from\" [3 0 -4] \"float scale\" 78.539816 "
#define LAMP(more) "AttributeBegin Translate 3 0 -4 LightSource " VEX("lamp") more " AttributeEnd\n"
#define SHADOWED(how) "\"string shadowshader\" \"shade.vfl\" \"integer how\" " #how " "
#define FOG(kind) "Atmosphere " VEX("haze") "\"integer kind\" " #kind " "
#define BLOCKER BLOCK(MATTE(0) FLAG)
#define LIT(lights) PINHOLE lights "@" SQUARE

static void save_shaders(void)
{
    save_text("lamp.vfl", "light lamp(int kind = 0; vector tint = 1; export float heat = 0) {\n"
                          "  Cl = tint; heat = 2 * tint.x;\n"
                          "  if (kind == 1) L = 0;\n"
                          "  if (kind == 2) Cl = set(P.x, Ps.z, length(L)) / 10;\n"
                          "  if (kind == 3) Cl = abs(Lz);\n"
                          "  if (kind == 4) Cl = abs(ptransform(\"space:object\", Ps));\n"
                          "  if (kind == 5) { L = {0, 0, -2}; }\n"
                          "  if (kind == 6) { float mark = 0; Cl.x = simport(\"mark\", mark); Cl.y = mark; }\n"
                          "  if (kind == 7) Cl = toNDC(Ps);\n"
                          "}");
    save_text("shade.vfl", "shadow shade(int how = 0) {\n"
                           "  if (how == 0) Cl *= {1, 0.5, 0};\n"
                           "  if (how == 1) Cl *= lerp(0.25, 1, fastshadow(Ps, L, -1));\n"
                           "  if (how == 3) Cl *= fastshadow(P, -L, -1);\n"
                           "  if (how == 2) Cl = set(P.x, Ps.z, length(L)) / 10;\n"
                           "}");
    save_text("haze.vfl", "fog haze(int kind = 0) {\n"
                          "  if (kind == 0) Cf = lerp(Cf, {0, 0, 1} * Of, length(I) / 20);\n"
                          "  if (kind == 1) { Cf *= 0.5; Of *= 0.5; }\n"
                          "  if (kind == 2) { float mark = 0; Cf.x = simport(\"mark\", mark); Cf.y = mark; }\n"
                          "  if (kind == 3) illuminance(P - I / 2) { shadow(Cl); Cf += Cl; }\n"
                          "}");
}

static void illuminance_visits_the_lights_in_its_cone(void **state)
{
    static const Check checks[] = {
        {"illuminance(P) Cf += Cl", LIT(SUN POINT), GREY(2)},
        {NULL, LIT(POINT BLOCKER), GREY(1)},
        {NULL, LIT(SKY), GREY(4)},
        {NULL, LIT(""), GREY(0)},
        {"illuminance(P) Cf += set(L.x, -L.z, length(L))", LIT(POINT), {3, 4, 5}},
        {"illuminance(P + {3, 0, -1.5}) Cf += Cl", LIT(POINT), GREY(4)},
        {"illuminance(P, {1, 0, 1}) Cf.x += 1; illuminance(P, {2, 0, 1}) Cf.y += 1", LIT(POINT), {0, 1, 0}},
        {"illuminance(P, nn, 0.63) Cf.x += 1; illuminance(P, nn, 0.66) Cf.y += 1", LIT(SUN POINT), {1, 2, 0}},
        {"illuminance(P, nn, M_PI / 3) Cf += Cl", LIT(SKY), GREY(1)},
        {"illuminance(P) { Cf += 1; break; }", LIT(SUN POINT), GREY(1)},
        {"illuminance(P) { shadow(Cl); Cf += Cl; }", LIT(SUN POINT BLOCKER), GREY(1)},
        {NULL, LIT(POINT "\"string shadows\" \"none\"" BLOCKER), GREY(1)},
        {NULL, LIT(BULB), GREY(1)},
        {NULL, LIT(BULB BLOCKER), GREY(0)},
        {NULL, LIT(LAMP("") BLOCKER), GREY(0)},
        {NULL, LIT(LAMP(SHADOWED(0))), {1, 0.5, 0}},
        {"illuminance(P) { vector c = shadow(Cl); Cf += set(c.x, Cl.y, 0); }", LIT(POINT BLOCKER), {0, 1, 0}},
        {"Cf = ambient()", LIT(POINT LAMP("") LAMP("\"integer kind\" 1 \"rgb tint\" [.1 .2 .3]")), {0.1, 0.2, 0.3}},
        {"Cf = diffuse(nn)", LIT(LAMP("") LAMP("\"integer kind\" 1")), GREY(0.8)},
        {"illuminance(P) { float h = 0; vector v; Cf += set(limport(\"heat\", h), 0, limport(\"heat\", v)); Cf.y += h; "
         "}",
         LIT(LAMP("\"float tint\" 0.25") POINT LAMP("")),
         {2, 2.5, 0}},
        {"mark = 0.25; illuminance(P) Cf += Cl", LIT(LAMP("\"integer kind\" 6")), {1, 0.25, 1}},
        {"float kept = 0.5; Cf.x = dimport(\"mark\", kept); Cf.y = kept", LIT(""), {0, 0.5, 0}},
        {"mark = 0.25", LIT(FOG(2)), {1, 0.25, 0}},
    };
    save_shaders();
    run_checks(CHECKS("; export float mark = 0", checks), classic(4), 0.005);
}

// The half vector's squared cosine is 0.9, and the mirror direction's cosine 0.8.
static void lighting_models_equal_their_brdfs(void **state)
{
#define MODEL(name) \
    "Cf.x = " name "(nn, -I, 0.25).x; illuminance(P, nn) Cf.y += Cl.y * " name \
    "BRDF(normalize(L), nn, -normalize(I), 0.25)"
    double blinn = pow(0.0625 / (0.0625 * 0.9 + 0.1), 2), rough = 0.8 / (1 + 0.25 * (0.5 - 2 / (3 * M_PI)));
    const Check checks[] = {
        {MODEL("diffuse"), LIT(POINT), {rough, rough, 0}},
        {MODEL("specular"), LIT(POINT), {0.81, 0.81, 0}},
        {NULL, LIT(POINT BLOCKER), {0, 0.81, 0}},
        {MODEL("phong"), LIT(POINT), {0.4096, 0.4096, 0}},
        {NULL, LIT(SKY), {1 / 2.5, 1 / 2.5, 0}},
        {MODEL("blinn"), LIT(POINT), {blinn, blinn, 0}},
        {NULL, LIT(BLOCK("Scale 1 1 -1 " POINT)), GREY(0)},
        {"Cf = set(atten(2, 0), atten(2, 2), atten(2, 6))", LIT(""), {1, 0.5, 0.25}},
    };
    run_checks(CHECKS("", checks), classic(16), 0.005);
}

#define LAMBERT "Cf = 0.5 * diffuse(nn); F = diffuse()"

static void classic_light_is_the_path_tracers_direct_light(void **state)
{
    static const char *const lights[] = {
        SUN,
        POINT,
        SKY,
        BULB,
        "LightSource \"spot\" \"point3 from\" [1 0 -2] \"float coneangle\" 40 \"float conedeltaangle\" 20",
        "LightSource \"infinite\" \"string filename\" \"map.pfm\"",
        "Translate 0 0 -2 LightSource \"projection\" \"string filename\" \"map.pfm\"",
        "Translate 0 0 -2 LightSource \"goniometric\" \"string filename\" \"map.pfm\"",
        "Translate 2.5 0 -1 " GLOW SQUARE,
        "Translate 2.5 0 -1 " GLOW "Shape \"disk\" Shape \"cylinder\" \"float radius\" 0.5",
        SKY POINT BULB BLOCKER};
    save_pfm("map.pfm", 2, 2, (const float[]){1, 0, 0, 0, 2, 0, 0, 0, 3, 1, 1, 1});
    save_text("matte.vfl", "surface matte() { Cf = 0.5 * diffuse(normalize(frontface(N, I))); }");
    TesseraOptions direct = traced(64);
    direct.max_depth = 1;
    for (size_t k = 0; k < COUNT_OF(lights); ++k) {
        const char *lit = text(ORTHO BLOCK("%s"), lights[k]), *built_in = text("%s" MATTE(0.5) SQUARE, lit);
        Shot wanted = shoot_with(built_in, direct);
        Shot shaded = shoot_with(text("%s Material " VEX("matte") SQUARE, lit), classic(64));
        assert_near(difference(shaded, wanted, 16), 0, 0.15, "a shader under %s", lights[k]);
        assert_near(difference(shoot_with(built_in, classic(64)), wanted, 16), 0, 0.15, "under %s", lights[k]);
    }
}

static void run_in_every_way(Checks table, int samples, double tolerance)
{
    save_shaders();
    for (int way = 0; way < 4; ++way) {
        TesseraOptions options = way & 1 ? traced(samples) : classic(samples);
        options.all_lights = way & 2;
        run_checks(table, options, tolerance);
    }
}

static void light_and_shadow_shaders_serve_both_engines(void **state)
{
    static const Check checks[] = {
        {LAMBERT, LIT(LAMP("\"rgb tint\" [1 .5 .25]")), {0.4, 0.2, 0.1}},
        {NULL, PINHOLE LAMP("") SQUARE, GREY(0.4)},
        {NULL, LIT(LAMP("\"integer kind\" 2")), {0.12, 0.2, 0.2}},
        {NULL,
         LIT("Rotate 90 1 0 0 Translate 0 -1 0 LightSource " VEX("lamp") "\"integer kind\" 3 Identity"),
         {0, 0.5, 0}},
        {NULL, LIT(LAMP("\"integer kind\" 4")), {1.2, 0, 1.6}},
        {NULL, LIT(LAMP("\"integer kind\" 5") BLOCKER), GREY(0.5)},
        {NULL, LIT(LAMP("\"integer kind\" 7")), {0.05, 0.2, 1.6}},
        {NULL, LIT(LAMP("") BLOCKER), GREY(0)},
        {NULL, LIT(LAMP("\"string shadows\" \"none\"") BLOCKER), GREY(0.4)},
        {NULL, LIT(POINT "\"string shadows\" \"none\"" BLOCKER), GREY(0.4)},
        {NULL, LIT(LAMP(SHADOWED(0)) BLOCKER), {0.4, 0.2, 0}},
        {NULL, LIT(LAMP(SHADOWED(1)) BLOCKER), GREY(0.1)},
        {NULL, LIT(POINT SHADOWED(1)), GREY(0.4)},
        {NULL, LIT(SUN SHADOWED(1) BLOCK(WALL(-6))), GREY(0.125)},
        // A shadow ray leaves on its light's side, so a second surface in the same place does not stop it.
        {NULL, LIT(BLOCK(MATTE(0) WALL(-7)) "Translate 0 0 10 " POINT) SQUARE, GREY(0.4)},
        {NULL, LIT(BLOCK(MATTE(0) WALL(-7)) "Translate 0 0 10 " LAMP("")) SQUARE, GREY(0.4)},
        {NULL, LIT(SUN SHADOWED(3) BLOCK(WALL(-6))), GREY(0)},
        {NULL, LIT(SUN SHADOWED(3)), GREY(0.5)},
        {NULL, LIT(POINT SHADOWED(2)), {0.12, 0.2, 0.2}},
        {NULL, LIT(SKY SHADOWED(0)), {0.5, 0.25, 0}},
        {NULL,
         LIT(BLOCK("Translate 3 0 -4 AreaLightSource \"diffuse\" \"float scale\" 25 " SHADOWED(0) "Shape \"sphere\"")),
         {0.4, 0.2, 0}},
        {NULL, LIT(SUN SHADOWED(0) SKY POINT LAMP("") LAMP(SHADOWED(0))), {2.2, 1.75, 1.3}},
        {NULL, PINHOLE SUN SHADOWED(0) SKY POINT LAMP("") LAMP(SHADOWED(0)) SQUARE, {2.2, 1.75, 1.3}},
    };
    run_in_every_way(CHECKS("", checks), 16, 0.02);
}

// Both pipelines give it the same colour.
#define VEIL "Of = cover; Cf = Of * paint; Ce = paint"
#define VEIL_PARAMETERS "; vector cover = 1, paint = 0; export vector Ce = 0"
#define VEILED(cover, paint) "@ \"rgb cover\" [" cover "] \"rgb paint\" [" paint "] "
#define BACKDROP BLOCK(GLOW WALL(5))

static void opacity_hides_and_fog_covers_in_both_engines(void **state)
{
    static const Check checks[] = {
        {VEIL, PINHOLE BACKDROP VEILED(".25 .25 .25", "2 0 0") SQUARE, {1.25, 0.75, 0.75}},
        {NULL, PINHOLE SKY VEILED("1 .5 0", ".5 .5 .5") SQUARE, {0.5, 0.75, 1}},
        {NULL, PINHOLE SKY VEILED(".5 .5 .5", "0 0 0") "Shape \"sphere\"", GREY(0.25)},
        {NULL, PINHOLE POINT SQUARE VEILED("1 .5 0", "0 0 0") FLAG, {0, 0.2, 0.4}},
        {NULL, PINHOLE LAMP("") SQUARE VEILED(".5 .5 0", "0 0 0") FLAG "Translate 0 0 .1 " SQUARE, {0.1, 0.1, 0.4}},
        {NULL, PINHOLE SKY SQUARE VEILED("1 .5 0", "0 0 0") HALF_WALL(-6), {0.25, 0.375, 0.5}},
        {NULL, PINHOLE POINT SQUARE "@" FLAG "\"float cover\" [0 1 1 0]", GREY(0.2)},
        {NULL, PINHOLE POINT SQUARE VEILED(".5 .5 .5", "0 0 0") FLAG "\"float alpha\" 0.5", GREY(0.3)},
        {NULL, PINHOLE FOG(0) VEILED("1 1 1", "1 0 0") SQUARE, {0.75, 0, 0.25}},
        {NULL, PINHOLE FOG(0) SUN SQUARE, {0.375, 0.375, 0.625}},
        {NULL, PINHOLE FOG(0) SKY, GREY(1)},
        {NULL, PINHOLE FOG(0) BACKDROP VEILED(".5 .5 .5", "1 0 0") SQUARE, {0.625, 0.25, 0.625}},
        {NULL, PINHOLE FOG(0) BACKDROP SQUARE "\"float alpha\" 0", {0.5, 0.5, 1}},
        {NULL, PINHOLE FOG(0) BLOCK(MIRROR SQUARE) VEILED("1 1 1", "1 0 0") WALL(-10), {0.375, 0, 0.625}},
        {NULL, PINHOLE FOG(0) POINT SQUARE VEILED("1 .5 0", "0 0 0") FLAG, {0, 0.15, 0.55}},
        {NULL, PINHOLE FOG(0) SKY LAMP(SHADOWED(0)) SQUARE, {0.675, 0.525, 0.625}},
        {NULL, PINHOLE FOG(1) SKY VEILED("1 1 1", "1 0 0") SQUARE, {1, 0.5, 0.5}},
        {NULL, PINHOLE FOG(3) SUN LAMP("") MATTE(0) SQUARE, GREY(2)},
    };
    run_in_every_way(CHECKS(VEIL_PARAMETERS, checks), 32, 0.015);
}

static double alpha_of(const char *scene, TesseraOptions options)
{
    options.transparent = true;
    Shot shot = shoot_with(scene, options);
    double sum = 0;
    for (size_t i = 0; i < shot.pixels; ++i)
        sum += shot.values[i * shot.stride + 3];
    return sum / (double)shot.pixels;
}

static void alpha_follows_opacity_until_it_is_set(void **state)
{
    save_shaders();
    save_text("veil.vfl",
              "surface veil(float alpha = -1) { if (alpha >= 0) Af = alpha; Of = {0.2, 0.4, 0.6}; Cf = 0; F = "
              "diffuse(); }");
#define PANE(more) "Material " VEX("veil") more SQUARE
    for (int k = 0; k < 2; ++k) {
        TesseraOptions options = k ? traced(32) : classic(32);
        assert_near(alpha_of(PINHOLE PANE(""), options), 0.4, 0.01, "one pane");
        assert_near(alpha_of(PINHOLE PANE("") WALL(1), options), 1 - (0.64 + 0.36 + 0.16) / 3, 0.01, "two panes");
        assert_near(alpha_of(PINHOLE FOG(1) PANE(""), options), 0.2, 0.02, "fog that thins it");
        assert_near(alpha_of(PINHOLE FOG(0) PANE(""), options), 0.4, 0.01, "fog that tints it");
    }
    assert_near(alpha_of(PINHOLE PANE("\"float alpha\" 0.9 "), classic(1)), 0.9, 1e-5, "Af");
    assert_near(alpha_of(PINHOLE FOG(0) PANE("\"float alpha\" 0.9 "), classic(1)), 0.9, 1e-5, "Af in fog");
}

static void the_classic_engine_follows_mirrors_and_glass(void **state)
{
    static const Check checks[] = {
        {"Cf = {1, 0.5, 0.25}", PINHOLE BLOCK(MIRROR SQUARE) "@" WALL(-6), {1, 0.5, 0.25}},
        // A slab passes (1 - R) / (1 + R).
        {NULL, PINHOLE BLOCK("Material \"dielectric\" " CUBE) "@" WALL(3), {0.96 / 1.04, 0.48 / 1.04, 0.24 / 1.04}},
        {NULL, PINHOLE SQUARE "@" WALL(-6), GREY(0)},
        {NULL, PINHOLE BLOCK(MIRROR SQUARE) BLOCK(GLOW WALL(-6)), GREY(1)},
        {NULL, INSIDE "AreaLightSource \"diffuse\" \"bool twosided\" true Shape \"sphere\"", GREY(1.5)},
        // A built-in material is lit at the last depth, as a shader is.
        {NULL,
         "Integrator \"raytrace\" \"integer maxdepth\" 1 " PINHOLE
         "LightSource \"distant\" \"float scale\" 3.14159265 \"point3 to\" [0 0 -1] \"string shadows\" \"none\" " BLOCK(
             MIRROR SQUARE) WALL(-6),
         GREY(0.5)},
    };
    run_checks(CHECKS("", checks), classic(16), 0.01);
}

static void emission_lights_other_surfaces(void **state)
{
    static const Check checks[] = {
        {"Ce = {1, 0.5, 0}; Cf = 9", PINHOLE SQUARE "@" WALL(-6), {0.5, 0.25, 0}},
        {"Ce = 1; F = diffuse()", INSIDE "@ Shape \"sphere\"", GREY(2 - 1 / 32.0)},
    };
    run_checks(CHECKS("; export vector Ce = 0", checks), traced(16), 0.01);
}

static void count_warning(void *user, const char *message)
{
    assert_non_null(strstr(message, "flat.vfl"));
    ++*(int *)user;
}

static void a_shader_without_a_bsdf_is_black_with_a_warning(void **state)
{
    save_text("flat.vfl", "surface flat() { Cf = 1; }");
    for (int is_traced = 0; is_traced < 2; ++is_traced) {
        int warnings = 0;
        TesseraOptions options = is_traced ? traced(1) : classic(1);
        options.strict = false;
        options.on_warning = count_warning;
        options.user = &warnings;
        Shot shot = shoot_with(ORTHO SKY "Material " VEX("flat") SQUARE "Material " VEX("flat") WALL(1), options);
        assert_near(mean_of(shot).x, !is_traced, 1e-6, "its colour");
        assert_int_equal(warnings, is_traced);
    }
}

RUN_TESTS(TEST(illuminance_visits_the_lights_in_its_cone), TEST(lighting_models_equal_their_brdfs),
          TEST(classic_light_is_the_path_tracers_direct_light), TEST(light_and_shadow_shaders_serve_both_engines),
          TEST(opacity_hides_and_fog_covers_in_both_engines), TEST(alpha_follows_opacity_until_it_is_set),
          TEST(the_classic_engine_follows_mirrors_and_glass), TEST(emission_lights_other_surfaces),
          TEST(a_shader_without_a_bsdf_is_black_with_a_warning))
