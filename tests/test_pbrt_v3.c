// What pbrt-v3's statements mean, by their pictures. The values follow from its formulas.
#include "support/pictures.h"

#include <string.h>

#define V3 "Film \"image\" " ORTHO
#define SUN_BEHIND "LightSource \"distant\" \"float scale\" 3.14159265 \"point to\" [0 0 -1] "
// Head-on under SUN, a GGX lobe of this alpha shows just its Fresnel term.
#define HALF_ROUGH "\"bool remaproughness\" \"false\" \"float uroughness\" .5 \"float vroughness\" .5 "
#define HALF_ROUGH_EVENLY "\"bool remaproughness\" \"false\" \"float roughness\" .5 "
#define PAINT(texture) "Texture \"t\" \"color\" " texture " Material \"matte\" \"texture Kd\" \"t\" "
#define WHITE "Material \"matte\" \"color Kd\" [1 1 1] "
// A tiny patch of a white floor, seen at (0, 0, 0): its radiance is the irradiance over pi.
#define SPOT_METER \
    "Film \"image\" Translate 0 0 0.01 Scale 1e4 1e4 1 Camera \"orthographic\" WorldBegin " BLOCK( \
        WHITE "Scale .01 .01 1 " SQUARE)

static const float QUARTERS[2][2][3] = {{{1, 0, 0}, {0, 1, 0}}, {{0, 0, 1}, {1, 1, 1}}};

static const char *load_message(const char *scene)
{
    TesseraOptions options = test_options(1);
    TesseraScene *loaded = NULL;
    TesseraError error = {0};
    TesseraStatus status = tessera_load_scene(save_text("bad.pbrt", scene), &options, &loaded, &error);
    tessera_free_scene(loaded);
    return status == TESSERA_OK ? "" : text("%s", error.message);
}

static void expect_message(const char *scene, const char *part)
{
    const char *message = load_message(scene);
    if (!strstr(message, part) || !strstr(message, "bad.pbrt:"))
        fail_msg("%s gave \"%s\"", scene, message);
}

static void materials_have_their_formulas(void **state)
{
    static const Case cases[] = {
        {V3 SUN "Material \"matte\" \"color Kd\" [.2 .4 1.5] " SQUARE, WHOLE, {0.2, 0.4, 1.5}},
        // Oren and Nayar's A, and then (A + B sin^2 / cos) cos at 60 degrees.
        {V3 SUN WHITE "\"float sigma\" 20 " SQUARE, WHOLE, GREY(0.86517)},
        {V3 SUN WHITE "\"float sigma\" 20 Rotate 60 0 1 0 Scale 3 3 3 " SQUARE, WHOLE, GREY(0.6267)},
        // A roughness of 0.1 is an alpha of 0.46176.
        {V3 SUN "Material \"plastic\" " SQUARE, WHOLE, GREY(0.26172)},
        {V3 SUN
         "Texture \"r\" \"float\" \"mix\" \"float amount\" .1 Material \"metal\" \"rgb eta\" [2 2 2] \"rgb k\" [1 1 1] "
         "\"texture roughness\" \"r\" " SQUARE,
         WHOLE, GREY(0.2 / (4 * 0.213223))},
        // At 50 degrees plastic's facets reflect all light: G / (4 alpha^2 cos).
        {V3 "Rotate 50 0 1 0 " SUN
            "\"point to\" [.766044 0 .642788] Material \"plastic\" \"color Kd\" [0 0 0] \"color Ks\" [1 1 1] "
            "\"bool remaproughness\" \"false\" \"float roughness\" .2 Scale 3 3 3 " SQUARE,
         WHOLE, GREY(9.4583)},
        {V3 SUN "Material \"metal\" \"rgb eta\" [2 3 1] \"rgb k\" [1 0 2] " HALF_ROUGH SQUARE, WHOLE, {0.2, 0.25, 0.5}},
        {V3 SKY "Material \"mirror\" \"rgb Kr\" [.2 .4 .6] Shape \"sphere\" \"float radius\" 1.5",
         WHOLE,
         {0.2, 0.4, 0.6}},
        {V3 SKY "Material \"glass\" \"rgb Kr\" [1 0 .5] \"rgb Kt\" [0 1 .5] \"float index\" 2 " SQUARE,
         WHOLE,
         {1.0 / 9, 2.0 / 9, 1.5 / 9}},
        {V3 SKY "Material \"glass\" " SQUARE, WHOLE, GREY(0.04 + 0.96 / 2.25)},
        {V3 SUN "Material \"uber\" \"rgb Ks\" [1 1 0] \"float eta\" 3 " HALF_ROUGH_EVENLY SQUARE,
         WHOLE,
         {0.5, 0.5, 0.25}},
        {V3 SKY "Material \"uber\" \"rgb Kd\" [0 0 0] \"rgb Ks\" [0 0 0] \"rgb Kr\" [1 0 0] \"rgb Kt\" [0 1 0] \"float "
                "index\" 2 " SQUARE,
         WHOLE,
         {1.0 / 9, 2.0 / 9, 0}},
        {V3 SKY "Material \"uber\" \"rgb Ks\" [0 0 0] \"rgb opacity\" [.8 .4 0] " SQUARE, WHOLE, {0.4, 0.7, 1}},
        // 28/23 Kd (1 - Ks) (31/32)^2 + Ks
        {V3 SUN "Material \"substrate\" \"rgb Ks\" [.2 .2 .2] " HALF_ROUGH SQUARE, WHOLE, GREY(0.657)},
        {V3 SUN "Material \"translucent\" \"rgb Ks\" [1 1 1] " HALF_ROUGH_EVENLY SQUARE, WHOLE, GREY(0.145)},
        {V3 SUN_BEHIND "Material \"translucent\" \"rgb Ks\" [0 0 0] \"rgb transmit\" [1 .8 0] " SQUARE,
         WHOLE,
         {0.25, 0.2, 0}},
        // They need no pbrt-v3 scene around them.
        {ORTHO SUN "Material \"plastic\" " SQUARE, WHOLE, GREY(0.26172)},
    };
    check_cases(cases, COUNT_OF(cases), 64, 0.005);
}

static void disney_has_all_its_lobes(void **state)
{
#define DISNEY "Material \"disney\" \"color color\" [.2 .4 .6] \"float roughness\" .70711 "
    static const Case cases[] = {
        {V3 SUN DISNEY SQUARE, WHOLE, {0.24, 0.44, 0.64}},
        {V3 SUN DISNEY "\"float metallic\" 1 \"float anisotropic\" .5 " SQUARE, WHOLE, {0.2, 0.4, 0.6}},
        // The coat adds 0.04 / 16 times 0.99 / (0.01 ln 100).
        {V3 SUN DISNEY "\"float clearcoat\" 1 \"float clearcoatgloss\" 0 " SQUARE, WHOLE, {0.29374, 0.49374, 0.69374}},
        {V3 SUN_BEHIND DISNEY "\"bool thin\" \"true\" " SQUARE, WHOLE, {0.1, 0.2, 0.3}},
        // The flattened term is 5/8 of Lambert's head-on.
        {V3 SUN DISNEY "\"bool thin\" \"true\" \"float difftrans\" 0 \"float flatness\" 1 " SQUARE,
         WHOLE,
         {0.165, 0.29, 0.415}},
        {V3 SKY "Material \"disney\" \"color color\" [.25 1 0] \"float roughness\" 0 \"float spectrans\" 1 " SQUARE,
         WHOLE,
         {0.04 + 0.48 / 2.25, 0.04 + 0.96 / 2.25, 0.04}},
        // Black, with light and view 60 degrees to each side of a mirror that misses both: pi (1/2)^5 cos.
        {V3 "Rotate 60 0 1 0 " SUN
            "\"point to\" [.866025 0 .5] Material \"disney\" \"color color\" [0 0 0] \"float roughness\" 0 "
            "\"float sheen\" 1 Scale 3 3 3 " SQUARE,
         WHOLE, GREY(M_PI / 64)},
    };
    check_cases(cases, COUNT_OF(cases), 64, 0.005);
}

// A thick body under an even sky shows its colour.
static void bodies_show_their_colours(void **state)
{
#define BLOCK_BELOW "Translate 0 0 9 Scale 9 9 9 " CUBE
    static const Case cases[] = {
        {V3 SKY "Material \"kdsubsurface\" \"color Kd\" [.2 .4 .6] \"color mfp\" [.01 .01 .01] \"float eta\" 1 \"color "
                "Kt\" [1 .5 1] " BLOCK_BELOW,
         WHOLE,
         {0.2, 0.2, 0.6}},
        {V3 SKY
         "Material \"subsurface\" \"color sigma_a\" [1e6 1e6 1e6] \"float eta\" 3 \"color Kr\" [1 .5 0] " BLOCK_BELOW,
         WHOLE,
         {0.25, 0.125, 0}},
        {V3 SKY "Material \"disney\" \"color color\" [.2 .4 .6] \"color scatterdistance\" [.05 .05 .05] \"float "
                "roughness\" 0 " BLOCK_BELOW,
         WHOLE,
         {0.232, 0.424, 0.616}},
    };
    check_cases(cases, COUNT_OF(cases), 64, 0.03);
}

static void names_and_blocks_have_their_scopes(void **state)
{
#define NAMED(name, grey) "MakeNamedMaterial \"" name "\" \"string type\" \"matte\" \"float Kd\" " grey " "
#define CONSTANT(grey) "Texture \"t\" \"color\" \"constant\" \"float value\" " grey " "
#define MIX \
    NAMED("a", "1") \
    NAMED("b", ".2") \
    "Material \"mix\" \"string namedmaterial1\" \"a\" \"string namedmaterial2\" " \
    "\"b\" "
#define MOVED_AND_PAINTED "TransformBegin Translate 9 0 0 " WHITE "TransformEnd " SQUARE
    static const Case cases[] = {
        {V3 SUN MIX "\"color amount\" [.25 .25 .25] " SQUARE, WHOLE, GREY(0.4)},
        {V3 SUN MIX "\"color amount\" [1 .5 0] " SQUARE, WHOLE, {1, 0.6, 0.2}},
        {V3 SUN NAMED("m", ".1") NAMED("m", ".2") BLOCK(NAMED("m", ".3")) "NamedMaterial \"m\" " SQUARE, WHOLE,
         GREY(0.2)},
        {V3 SUN NAMED("m", ".1") "NamedMaterial \"m\" " NAMED("m", ".2") SQUARE, WHOLE, GREY(0.1)},
        {V3 SUN CONSTANT(".1") "TransformBegin " CONSTANT(".4") "TransformEnd " BLOCK(CONSTANT(".3"))
             PAINT("\"scale\" \"texture tex1\" \"t\" \"color tex2\" [1 .5 2]") SQUARE,
         WHOLE,
         {0.4, 0.2, 0.8}},
        {V3 SUN "Material \"matte\" \"float sigma\" 20 " SQUARE "\"color Kd\" [1 0 1]", WHOLE, {0.86517, 0, 0.86517}},
        {V3 SUN NAMED("m", ".1") "NamedMaterial \"m\" " BLOCK("Translate 9 0 0 " SQUARE "\"color Kd\" [1 0 1]") SQUARE,
         WHOLE, GREY(0.1)},
        // The Film tells the version, or else the last statement does.
        {V3 SUN MOVED_AND_PAINTED, WHOLE, GREY(1)},
        {ORTHO SUN MOVED_AND_PAINTED "WorldEnd # \"done\"\r\n\r\n# WorldBegin", WHOLE, GREY(1)},
        {ORTHO SUN MOVED_AND_PAINTED "# WorldEnd\n", WHOLE, GREY(0.5)},
        {"Film \"rgb\" " ORTHO SUN MOVED_AND_PAINTED "WorldEnd", WHOLE, GREY(0.5)},
    };
    check_cases(cases, COUNT_OF(cases), 64, 0.005);
}

static void textures_follow_their_mappings(void **state)
{
    static const unsigned char faint_green[] = {0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 32, 8, 0, 128, 0, 64};
    save_bytes("green.tga", faint_green, sizeof faint_green);
#define GREEN "\"imagemap\" \"string filename\" \"green.tga\" "
#define AT 0.53125, 0.28125
    static const Case cases[] = {
        {V3 SUN PAINT("\"uv\" \"float uscale\" 2") SQUARE, AT, {0.53125, 0.640625, 0}},
        {V3 SUN "Scale 2 2 2 " PAINT("\"uv\" \"string mapping\" \"planar\"") SQUARE, AT, {0.53125, 0.28125, 0}},
        // The height is that of the unit vector to (0.53125, 0.28125, 1).
        {V3 SUN "Translate 0 0 -1 " PAINT("\"uv\" \"string mapping\" \"cylindrical\"") "Identity " SQUARE,
         AT,
         {0.57749, 0.85708, 0}},
        // A scale makes a solid pattern smaller.
        {V3 SUN "Translate 0 0 .5 Scale 3 1 1 " PAINT(
             "\"checkerboard\" \"integer dimension\" 3 \"string aamode\" \"none\"") "Identity " SQUARE,
         AT, GREY(0)},
        {V3 SUN PAINT(GREEN "\"bool trilinear\" \"true\"") SQUARE, WHOLE, {0, 0.21586, 0}},
        {V3 SUN PAINT(GREEN "\"bool gamma\" \"false\"") SQUARE, WHOLE, {0, 0.50196, 0}},
        {V3 SUN "Texture \"t\" \"float\" " GREEN "Material \"matte\" \"texture Kd\" \"t\" " SQUARE, WHOLE,
         GREY(0.21586 * 0.71516)},
        // Any alpha but 0 is opaque.
        {V3 GLOW "Texture \"a\" \"float\" \"checkerboard\" \"float tex1\" .1 \"float uscale\" 2 " SQUARE
                 "\"texture alpha\" \"a\" \"texture shadowalpha\" \"a\"",
         WHOLE, GREY(0.5)},
        {V3 SUN "\"point to\" [1 0 1] " WHITE SQUARE "Translate -2 0 -2 Material \"matte\" \"float Kd\" 0 " SQUARE
                "\"float shadowalpha\" 0",
         WHOLE, GREY(M_SQRT1_2)},
        // A slope of 30 degrees, toward a sun at 45.
        {V3 SUN "\"point to\" [1 0 1] Texture \"h\" \"float\" \"bilerp\" \"float v01\" 0 \"float v10\" 1.1547 \"float "
                "v11\" 1.1547 "
                "Material \"matte\" \"texture bumpmap\" \"h\" " SQUARE,
         WHOLE, GREY(0.5 * 0.96593)},
    };
    check_cases(cases, COUNT_OF(cases), 16, 0.005);
}

static void lights_keep_their_conventions(void **state)
{
    save_pfm("quarters.pfm", 2, 2, QUARTERS[0][0]);
#define MAP "\"string mapname\" \"quarters.pfm\" "
    static const Case cases[] = {
        {SPOT_METER "Scale 5 5 5 LightSource \"point\" \"point from\" [0 0 -2] \"rgb I\" [4 4 4] \"rgb scale\" [1 2 3]",
         WHOLE,
         {1 / M_PI, 2 / M_PI, 3 / M_PI}},
        // ((cos 45 - cos 60) / (1 - cos 60))^4
        {SPOT_METER "LightSource \"spot\" \"point from\" [0 0 -1] \"point to\" [1 0 0] \"float coneangle\" 60 \"float "
                    "conedeltaangle\" 60 \"float scale\" 31.4159",
         WHOLE, GREY(0.29437)},
        // The top left of a slide goes to -x and -y. It spans 45 degrees.
        {SPOT_METER "Translate .3 .3 -1 LightSource \"projection\" " MAP, WHOLE, {0.78015 / M_PI, 0, 0}},
        {SPOT_METER "Translate .3 .3 -1 LightSource \"projection\"", WHOLE, GREY(0.78015 / M_PI)},
        {SPOT_METER "Translate .5 0 -1 LightSource \"projection\"", WHOLE, GREY(0)},
        // Its pole is y, and its first column is around z.
        {SPOT_METER "Translate 0 1 -1 LightSource \"goniometric\" " MAP, WHOLE, {0, 0, 0.35355 / M_PI}},
        {SPOT_METER "Translate 0 0 -1 LightSource \"goniometric\"", WHOLE, GREY(1 / M_PI)},
        // Square, and yet in latitude and longitude: the view is along (0, -1, 1) there.
        {V3 "Rotate -45 1 0 0 LightSource \"infinite\" \"integer samples\" 4 \"rgb L\" [2 2 2] " MAP, WHOLE, {0, 2, 0}},
        // Illuminant A is 100 at 560 nm, 289.4 at its peak, and 100.96 for the eye.
        {V3 "LightSource \"infinite\" \"blackbody L\" [2856 2]",
         WHOLE,
         {1.845 * 0.6977, 0.826 * 0.6977, 0.233 * 0.6977}},
        {V3 "LightSource \"infinite\" \"spectrum L\" [500 2 600 2]", WHOLE, {2.41, 1.897, 1.818}},
        {V3
         "AreaLightSource \"area\" \"xyz L\" [.95047 1 1.08883] \"color scale\" [1 2 3] \"integer nsamples\" 4 " SQUARE,
         WHOLE,
         {1, 2, 3}},
    };
    check_cases(cases, COUNT_OF(cases), 4, 0.01);
}

static void shapes_cover_their_areas(void **state)
{
#define FROM_THE_SIDE "Rotate -90 1 0 0 "
#define UV SKY PAINT("\"uv\"")
    static const Case cases[] = {
        {V3 GLOW FROM_THE_SIDE "Shape \"cone\" \"float height\" .8", WHOLE, GREY(0.2)},
        {V3 GLOW "Shape \"cone\" \"float phimax\" 90", WHOLE, GREY(M_PI / 16)},
        {V3 GLOW FROM_THE_SIDE "Shape \"paraboloid\"", WHOLE, GREY(1.0 / 3)},
        {V3 GLOW "Shape \"paraboloid\" \"float zmin\" 1 \"float zmax\" 4", WHOLE, GREY(0.75 * M_PI / 4)},
        // Its waist has a radius of 0.6.
        {V3 GLOW "Shape \"hyperboloid\" \"point p1\" [.6 -.8 -1] \"point p2\" [.6 .8 1]", WHOLE, GREY(0.64 * M_PI / 4)},
        {V3 GLOW FROM_THE_SIDE "Shape \"heightfield\" \"integer nu\" 3 \"integer nv\" 2 \"float Pz\" [0 0 0 0 1 0]",
         WHOLE, GREY(0.125)},
        // From below, each shows its outside.
        {V3 UV "Shape \"paraboloid\"", AT, {0.07749, 0.36133, 0}},
        {V3 UV "Shape \"cone\" \"float height\" -1 \"float phimax\" 180", AT, {0.15498, 0.39889, 0}},
        {V3 "AreaLightSource \"diffuse\" Shape \"paraboloid\"", AT, GREY(1)},
        {V3 "AreaLightSource \"diffuse\" Material \"matte\" \"float Kd\" 0 Shape \"cone\"", AT, GREY(0)},
    };
    check_cases(cases, COUNT_OF(cases), 64, 0.01);
}

static Shot shoot_edge(const char *settings)
{
    TesseraOptions options = test_options(16);
    options.filter = tessera_default_options().filter;
    return shoot_with(text("%s " ORTHO GLOW "Rotate 20 0 0 1 " SQUARE, settings), options);
}

static void settings_equal_their_newer_forms(void **state)
{
    static const char *const pairs[][2] = {
        {"PixelFilter \"triangle\" \"float xwidth\" 1 \"float ywidth\" 3",
         "PixelFilter \"triangle\" \"float xradius\" 1 \"float yradius\" 3"},
        {"PixelFilter \"gaussian\" \"float alpha\" .5 Film \"image\"",
         "PixelFilter \"gaussian\" \"float sigma\" 1 \"float xradius\" 2 \"float yradius\" 2"},
        {"Film \"image\" \"float scale\" 3 \"float maxsampleluminance\" .5", "Film \"rgb\" \"float iso\" 150"},
        {"Sampler \"halton\" \"bool samplepixelcenter\" \"true\"", "Option \"bool disablepixeljitter\" true"},
        {"Integrator \"path\" \"float rrthreshold\" 1 \"integer pixelbounds\" [0 8 2 6] Film \"image\" \"integer "
         "xresolution\" 16 \"integer yresolution\" 16",
         "Film \"rgb\" \"float cropwindow\" [0 .5 .125 .375]"}};
    for (size_t i = 0; i < COUNT_OF(pairs); ++i)
        assert_near(difference(shoot_edge(pairs[i][0]), shoot_edge(pairs[i][1]), 1), 0, 1e-4, "%s", pairs[i][0]);
    static const Case cases[] = {
        {"Camera \"perspective\" \"float shutterclose\" .1 Film \"image\" WorldBegin " SKY, WHOLE, GREY(1)},
        {"Camera \"perspective\" \"float halffov\" 63.435 WorldBegin " GLOW "Translate 0 0 1 " SQUARE, WHOLE,
         GREY(0.25)},
        // The picture's top left quarter has y > 0 and z > 0.
        {"Camera \"environment\" WorldBegin " GLOW "Translate 0 1 1 Shape \"sphere\"", -0.5, 0.5, GREY(1)},
    };
    check_cases(cases, COUNT_OF(cases), 16, 0.005);
}

enum { NODES = 201, PAIRS = NODES * NODES, TABLE_WORDS = 16 + NODES + 3 * PAIRS + NODES };

// A grey table whose series have one term: two diffuse lobes, and a glossy one that is right for light from above.
static float *make_table(double reflected, double transmitted, double glossy, double alpha)
{
    float *words = SCRATCH(float, TABLE_WORDS), *terms = words + TABLE_WORDS - NODES;
    memcpy(words, "SCATFUN\1", 8);
    memcpy(words + 2, (uint32_t[]){1, NODES, NODES, 1, 1, 1}, sizeof(uint32_t[6]));
    words[11] = 1;
    for (size_t pair = 0; pair < PAIRS; ++pair)
        memcpy(words + 16 + NODES + PAIRS + 2 * pair, (uint32_t[]){pair % NODES, 1}, sizeof(uint32_t[2]));
    for (int node = 0; node < NODES; ++node) {
        double mu = words[16 + node] = (float)-cos(M_PI * node / (NODES - 1)), half = (1 - mu) / 2;
        double density = alpha * alpha / (M_PI * pow(half * (alpha * alpha - 1) + 1, 2));
        terms[node] =
            (float)(fabs(mu) * (mu > 0 ? transmitted / M_PI : reflected / M_PI + glossy * density / (4 * sqrt(half))));
    }
    return words;
}

static void fourier_tables_are_fitted(void **state)
{
#define FOURIER "Material \"fourier\" \"string bsdffile\" \"table.bsdf\" "
    TesseraOptions options = test_options(16);
    options.strict = false;
    save_bytes("table.bsdf", make_table(0.3, 0, 0.2, 0.25), sizeof(float[TABLE_WORDS]));
    assert_near(mean_of(shoot_with(V3 SUN FOURIER SQUARE, options)).x, 0.3 + 0.2 * 4, 0.1, "the highlight");
    expect_message(V3 FOURIER, "fitted");
    float *table = make_table(0.3, 0.5, 0, 1);
    save_bytes("table.bsdf", table, sizeof(float[TABLE_WORDS]));
    assert_near(mean_of(shoot_with(V3 SUN FOURIER SQUARE, options)).x, 0.3, 0.01, "the front");
    assert_near(mean_of(shoot_with(V3 SUN_BEHIND FOURIER SQUARE, options)).x, 0.5, 0.01, "the back");

    save_bytes("table.bsdf", table, sizeof(float[TABLE_WORDS - 1]));
    expect_message(V3 FOURIER, "table.bsdf is cut off");
    memset(table + TABLE_WORDS - NODES - 2, 0xff, sizeof(float[2]));
    save_bytes("table.bsdf", table, sizeof(float[TABLE_WORDS]));
    expect_message(V3 FOURIER, "outside the file");
    save_text("table.bsdf", "SCATFUN");
    expect_message(V3 FOURIER, "not a table");
}

static void mistakes_are_named(void **state)
{
    expect_message(V3 "Shape \"heightfield\" \"integer nu\" 2 \"integer nv\" 3 \"float Pz\" [0 0 0 0]", "Pz needs 6");
    expect_message(V3 "Shape \"heightfield\" \"integer nu\" 99999 \"integer nv\" 99999 \"float Pz\" 0",
                   "nv must be at most");
    expect_message(V3 "Shape \"hyperboloid\" \"point p2\" [0 0 1]", "no area");
    expect_message(V3 "Material \"mix\" \"string namedmaterial1\" \"a\"", "namedmaterial2");
    expect_message(V3 "Material \"matte\" Shape \"sphere\" \"color Ks\" [1 1 1]", "Ks");
    expect_message(V3 "AttributeBegin WorldEnd", "never ended");
    expect_message(ORTHO NAMED("m", "1") NAMED("m", "1"), "already defined");
}

RUN_TESTS(TEST(materials_have_their_formulas), TEST(disney_has_all_its_lobes), TEST(bodies_show_their_colours),
          TEST(names_and_blocks_have_their_scopes), TEST(textures_follow_their_mappings),
          TEST(lights_keep_their_conventions), TEST(shapes_cover_their_areas), TEST(settings_equal_their_newer_forms),
          TEST(fourier_tables_are_fitted), TEST(mistakes_are_named))
