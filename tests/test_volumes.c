// Light in media, in each engine, against closed forms.
#include "support/cages.h"
#include "support/rig.h"

#define EVEN(name, absorption, scattering) \
    "MakeNamedMedium \"" name "\" \"string type\" \"homogeneous\" \"rgb sigma_a\" [" absorption \
    "] \"rgb sigma_s\" [" scattering "] "
// Its density is the same all over the slabs below.
#define GRID(name, absorption, scattering) \
    "MakeNamedMedium \"" name "\" \"string type\" \"uniformgrid\" \"integer nx\" 2 \"integer ny\" 2 \"integer nz\" 2 " \
    "\"point3 p0\" [-20 -20 -20] \"point3 p1\" [20 20 20] \"float density\" [1 1 1 1 1 1 1 1] \"float stepsize\" .05 " \
    "\"rgb sigma_a\" [" absorption "] \"rgb sigma_s\" [" scattering "] "
// Its density is 1 at x = -0.5, and rises by 2 for each unit of x.
#define RAMP(name) \
    "MakeNamedMedium \"" name "\" \"string type\" \"uniformgrid\" \"integer nx\" 2 \"integer ny\" 2 \"integer nz\" 2 " \
    "\"point3 p0\" [-2 -20 -20] \"point3 p1\" [2 20 20] \"float density\" [0 4 0 4 0 4 0 4] \"float stepsize\" .05 " \
    "\"float sigma_a\" 1 \"float sigma_s\" 0 "
#define HOLDS(sides, shape) BLOCK("Material \"interface\" MediumInterface " sides " " shape)
#define SLAB(name, z) HOLDS("\"" name "\" \"\"", "Translate 0 0 " #z " Scale 9 9 .5 " CUBE)
#define SHADED(file) "\"string shader\" \"" file ".vfl\" "
#define BACKDROP BLOCK("Translate 0 0 3 Scale 9 9 1 " SQUARE)

static const TesseraEngine ENGINES[] = {TESSERA_PBRRAYTRACE, TESSERA_RAYTRACE, TESSERA_PBRMICROPOLY, TESSERA_MICROPOLY};

static TesseraOptions direct_light(TesseraEngine engine)
{
    TesseraOptions options = engine_options(engine, engine < TESSERA_PBRMICROPOLY ? 256 : 16);
    options.width = options.height = 16;
    options.max_depth = 1;
    options.ray_samples = 64;
    options.profile = engine % 2 ? TESSERA_CPU_PROFILE : TESSERA_GPU_PROFILE;
    return options;
}

static void check_in_all_engines(const Case *cases, size_t count, double tolerance)
{
    for (const Case *c = cases; c < cases + count; ++c) {
        for (size_t k = 0; k < COUNT_OF(ENGINES); ++k) {
            Shot shot = shoot_with(c->scene, direct_light(ENGINES[k]));
            assert_colour(c->x > 1 ? mean_of(shot) : colour_at(shot, c->x, c->y), c->colour.x, c->colour.y, c->colour.z,
                          tolerance, "%s: %s", shot.stats.engine, c->scene);
        }
    }
}

static Vec3 fading(double r, double g, double b) { return (Vec3){exp(-r), exp(-g), exp(-b)}; }

// Of light that goes in and out through this optical depth, and scatters evenly once.
static double scattered_once(double depth) { return (1 - exp(-2 * depth)) / 8; }

static void each_colour_fades_by_its_own_extinction(void **state)
{
    const Case cases[] = {
        {ORTHO SKY EVEN("m", "2 1 0", "0 0 0") SLAB("m", 0), WHOLE, fading(2, 1, 0)},
        {ORTHO SKY GRID("m", "2 1 0", "0 0 0") SLAB("m", 0), WHOLE, fading(2, 1, 0)},
        {ORTHO SKY RAMP("m") SLAB("m", 0), WHOLE, GREY((1 - exp(-4)) / 4)},
        // The light comes in and goes out.
        {ORTHO SUN EVEN("m", ".5 .25 0", "0 0 0") SLAB("m", 0) MATTE(1) BACKDROP, WHOLE, fading(1, 0.5, 0)},
        {ORTHO SUN GRID("m", ".5 .25 0", "0 0 0") SLAB("m", 0) MATTE(1) BACKDROP, WHOLE, fading(1, 0.5, 0)},
    };
    check_in_all_engines(cases, COUNT_OF(cases), 0.025);
}

static void media_overlap_nest_and_hold_the_camera(void **state)
{
#define BOTH SKY EVEN("a", "1 0 0", "0 0 0") GRID("b", "0 1 .5", "0 0 0")
    const Case cases[] = {
        {ORTHO BOTH SLAB("a", 0) SLAB("b", .4), WHOLE, fading(1, 1, 0.5)},
        {ORTHO BOTH SLAB("a", 0) SLAB("a", .4), WHOLE, fading(1.4, 0, 0)},
        {ORTHO BOTH SLAB("a", 0) HOLDS("\"b\" \"a\"", "Scale 5 5 .2 " CUBE), WHOLE, fading(0.6, 0.4, 0.2)},
        {ORTHO BOTH SLAB("a", 0) HOLDS("\"\" \"a\"", "Scale 5 5 .2 " CUBE), WHOLE, fading(0.6, 0, 0)},
        {EVEN("air", ".1 .05 0", "0 0 0") "MediumInterface \"\" \"air\" " ORTHO GLOW BACKDROP, WHOLE,
         fading(0.8, 0.4, 0)},
        // Glass that bends nothing holds it.
        {ORTHO BOTH "Material \"dielectric\" \"float eta\" 1 MediumInterface \"a\" \"\" Scale 9 9 .5 " CUBE, WHOLE,
         fading(1, 0, 0)},
    };
    for (const Case *c = cases; c < cases + COUNT_OF(cases); ++c) {
        for (size_t k = 0; k < COUNT_OF(ENGINES); ++k) {
            TesseraOptions options = direct_light(ENGINES[k]);
            options.max_depth = 3;
            assert_colour(mean_of(shoot_with(c->scene, options)), c->colour.x, c->colour.y, c->colour.z, 0.04,
                          "engine %zu: %s", k, c->scene);
        }
    }
}

static void single_scattering_and_emission(void **state)
{
    const Case cases[] = {
        {ORTHO SUN EVEN("m", "0 0 1", "2 .5 1") "\"float stepsize\" .05 " SLAB("m", 0),
         WHOLE,
         {scattered_once(2), scattered_once(0.5), scattered_once(2) / 2}},
        {ORTHO SUN GRID("m", "0 0 1", "2 .5 1") SLAB("m", 0),
         WHOLE,
         {scattered_once(2), scattered_once(0.5), scattered_once(2) / 2}},
        // Straight back, Henyey and Greenstein's function is (1 - g) / (1 + g)^2 of an even one.
        {ORTHO SUN GRID("m", "0 0 0", "1 1 1") "\"float g\" -.5 " SLAB("m", 0), WHOLE, GREY(6 * scattered_once(1))},
        {ORTHO EVEN("m", "2 1 0", "0 0 0") "\"rgb Le\" [1 1 1] " SLAB("m", 0), WHOLE, {1 - exp(-2), 1 - exp(-1), 0}},
    };
    check_in_all_engines(cases, COUNT_OF(cases), 0.03);
}

static void many_bounces_keep_the_energy(void **state)
{
    static const char *const media[] = {EVEN("m", "0 0 0", "6 2 .5") "\"float g\" .5 ",
                                        GRID("m", "0 0 0", "6 2 .5") "\"float g\" -.3 "};
    for (size_t k = 0; k < 2 * COUNT_OF(media); ++k) {
        TesseraOptions options = direct_light(k % 2 ? TESSERA_PBRMICROPOLY : TESSERA_PBRRAYTRACE);
        options.max_depth = 500;
        options.ray_samples = 128;
        options.passes = "light";
        Shot shot = shoot_with(text(ORTHO SKY "%s" SLAB("m", 0), media[k / 2]), options);
        assert_colour(mean_of(shot), 1, 1, 1, 0.025, "case %zu", k);
        Vec3 through = mean_of(from_channel(shot, "background.R"));
        assert_colour(through, exp(-6), exp(-2), exp(-0.5), 0.05, "what did not scatter");
        Vec3 scattered =
            vec_add(mean_of(from_channel(shot, "scatter_direct.R")), mean_of(from_channel(shot, "scatter_indirect.R")));
        assert_near(scattered.y + through.y, mean_of(shot).y, 1e-3, "the passes");
        options.clamp_indirect = 0.1;
        assert_true(mean_of(from_channel(shoot_with(text(ORTHO SKY "%s" SLAB("m", 0), media[k / 2]), options),
                                         "scatter_indirect.R"))
                        .x < 0.3);
    }
}

static void one_shader_serves_all_engines(void **state)
{
    save_text(
        "smoke.vfl",
        "surface smoke(float density = 0, glow = 0) {\nOf = 1 - exp(-density * dPdz);\nF = (1 - glow) * isotropic();\n"
        "Ce = glow * set(1, isbound(\"density\"), abs(ntransform(\"space:world\", N).x));\nCf = Of * Ce;\n"
        "illuminance(P) { shadow(Cl); Cf += Of * Cl / 4; } }");
    save_text("veil.vfl", "surface veil() { Of = 0.5; Ce = {0, 0, 2}; Cf = Ce * Of; }");
    double half = exp(-0.5);
    const Case cases[] = {
        {ORTHO SUN GRID("m", "0 0 0", "0 0 0") SHADED("smoke") SLAB("m", 0), WHOLE, GREY(scattered_once(1))},
        {ORTHO RAMP("m") SHADED("smoke") "\"float glow\" 1 " SLAB("m", 0), WHOLE, GREY(1 - (1 - exp(-4)) / 4)},
        {ORTHO EVEN("m", "0 0 0", "0 0 0")
             SHADED("smoke") "\"float density\" 1 \"float glow\" 1 \"float stepsize\" .07 " SLAB(
                 "m", 0) "Material " VEX("veil") "Scale 9 9 1 " SQUARE,
         WHOLE,
         {(1 - half) * (1 + half / 2), 0, half}},
    };
    check_in_all_engines(cases, COUNT_OF(cases), 0.035);
}

static void instances_and_motion_carry_a_medium(void **state)
{
    double sliding = 0;
    for (int k = 0; k < 100; ++k) // the ramp's density at x = 0.3125, after it has moved by up to 0.5
        sliding += exp(-2 * (1.3125 - (k + 0.5) / 200)) / 100;
    const Case cases[] = {
        {ORTHO SKY "ObjectBegin \"o\" " RAMP("m")
             SLAB("m", 0) "ObjectEnd Translate .5 0 0 Scale -1 1 3 ObjectInstance \"o\"",
         .8, 0, GREY(exp(-2 * 0.6875))},
        {ORTHO SKY RAMP("m") "ActiveTransform EndTime Translate .5 0 0 ActiveTransform All " SLAB("m", 0), .3, 0,
         GREY(sliding)},
    };
    for (const Case *c = cases; c < cases + COUNT_OF(cases); ++c) {
        for (size_t k = 0; k < COUNT_OF(ENGINES); ++k) {
            Shot shot = shoot_with(c->scene, direct_light(ENGINES[k]));
            double sum = 0;
            for (int row = 0; row < 16; ++row)
                sum += colour_at(shot, c->x, (row - 7.5) / 8).x / 16;
            assert_near(sum, c->colour.x, 0.06, "engine %zu: %s", k, c->scene);
        }
    }
}

static void a_detail_map_holds_media(void **state)
{
    save_text("smoke.vfl", "surface smoke(float density = 0) { Of = 1 - exp(-density * dPdz); illuminance(P) { "
                           "shadow(Cl); Cf += Of * Cl / 4; } }");
    static const char *const shaders[] = {"", SHADED("smoke")};
    for (size_t k = 0; k < COUNT_OF(shaders); ++k) {
        TesseraOptions options = direct_light(TESSERA_MICROPOLY);
        options.width = options.height = 8;
        const char *scene = text(ORTHO SUN "\"string shadows\" \"detailmap\" \"float shadowresolution\" .05 " GRID(
                                     "m", "0 0 0", "1 1 1") "%s" SLAB("m", 0) MATTE(1) BACKDROP,
                                 shaders[k]);
        Shot shot = shoot_with(scene, options);
        assert_near(mean_of(shot).x, scattered_once(1) + exp(-2), 0.03, "case %zu", k);
        assert_int_equal(shot.stats.shadow_rays, 0);
    }
}

static void more_samples_shade_no_more_cells(void **state)
{
    save_text("glow.vfl", "surface glow() { Of = 0.05; Cf = dPdz; }");
    const char *scene = ORTHO GRID("m", "0 0 0", "0 0 0") SHADED("glow") SLAB("m", 0);
    TesseraOptions options = engine_options(TESSERA_MICROPOLY, 4);
    Shot few = shoot_with(scene, options);
    options.samples = 36;
    Shot many = shoot_with(scene, options);
    assert_near(mean_of(many).x, 1 - pow(0.95, 20), 0.01, "twenty cells");
    assert_near((double)many.stats.surface_shader_runs, 20 * 33 * 33, 0.15, "one run a cell");
    assert_near((double)few.stats.surface_shader_runs, (double)many.stats.surface_shader_runs, 0.05, "fewer samples");
}

// A cube from -0.5 to 0.5 in a larger container. Its density of 1 fades to a half within a tenth of each side.
static const char *displaced_cube(const char *shader, const char *more)
{
    const char *ones = "";
    for (int k = 0; k < 125; ++k)
        ones = text("%s1 ", ones);
    return text(ORTHO SKY
                "MakeNamedMedium \"m\" \"string type\" \"uniformgrid\" \"integer nx\" 5 \"integer ny\" 5 "
                "\"integer nz\" 5 \"point3 p0\" [-.5 -.5 -.5] \"point3 p1\" [.5 .5 .5] \"float sigma_a\" 1 "
                "\"float sigma_s\" 0 \"float density\" [%s] \"float push\" [%s] \"float displacementsize\" .04 "
                "\"string displacement\" \"%s\" %s" HOLDS("\"m\" \"\"", "Scale 3 3 3 " CUBE),
                ones, ones, save_text("move.vfl", text("displace move(float push = 0) { %s }", shader)), more);
}

static void displacement_moves_smoke_beyond_its_bounds(void **state)
{
    save_text("dark.vfl",
              "surface dark(float density = 0) { Of = 1 - exp(-density * dPdz); Cf = 0; F = 0 * isotropic(); }");
    static const struct {
        const char *shader, *more;
        double x, depth;
    } cases[] = {
        {"P.x += 0.5;", "", 0.7, 0.95},
        {"P.x += 0.5;", "", -0.2, 0},
        {"P.x += 0.5;", SHADED("dark"), 0.7, 0.95},
        {"P = {0, 0, 5} + 2 * (P - {0, 0, 5});", "", -0.7, 1.9},
        {"P.z = 5 + abs(P.z - 5);", "", 0, 0.475}, // folded cells do not add up
        {"P.x -= 0.5 * (push > 0.1);", "", -0.7, 0.95},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); ++i) {
        Shot shot = shoot_with(displaced_cube(cases[i / 2].shader, cases[i / 2].more),
                               direct_light(i % 2 ? TESSERA_MICROPOLY : TESSERA_PBRRAYTRACE));
        double sum = 0;
        for (int row = 0; row < 6; ++row)
            sum += colour_at(shot, cases[i / 2].x, (row - 2.5) / 8).x / 6;
        assert_near(sum, exp(-cases[i / 2].depth), 0.07, "%s in %s", cases[i / 2].shader, shot.stats.engine);
    }
    assert_refused(displaced_cube("P += 100 * vector(random(P * 1e3));", ""), direct_light(TESSERA_PBRRAYTRACE),
                   "tears");
}

#ifdef HAS_OPENVDB
static void shaders_read_grids_of_files(void **state)
{
    save_text("probe.vfl", "surface probe(string file = \"\", grid = \"density\") {\n"
                           "vector v = texture3d(file, \"v\", {4, 4, 4});\n"
                           "float between = texture3d(file, grid, {10.5, 1, 1.25});\n"
                           "Ce = set(between, -v.y, float(texture3d(file, grid, {0, 0, 0})) + v.z); }");
    const char *start = ORTHO "Material " VEX("probe") "\"string file\" \"" SOURCE_FOLDER "/tests/samples/smoke.vdb\" ";
    assert_colour(mean_of(shoot(text("%s" SQUARE, start), 1)), 2.5, 2, 3, 1e-3, "the file's values");
    assert_refused(text("%s\"string grid\" \"heat\" " SQUARE, start), test_options(1), "its grids are");
}
#define FILE_TESTS TEST(shaders_read_grids_of_files),
#else
#define FILE_TESTS
#endif

RUN_TESTS(FILE_TESTS TEST(displacement_moves_smoke_beyond_its_bounds), TEST(each_colour_fades_by_its_own_extinction),
          TEST(media_overlap_nest_and_hold_the_camera), TEST(single_scattering_and_emission),
          TEST(many_bounces_keep_the_energy), TEST(one_shader_serves_all_engines),
          TEST(instances_and_motion_carry_a_medium), TEST(a_detail_map_holds_media),
          TEST(more_samples_shade_no_more_cells))
