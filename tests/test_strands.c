// Curves and points: what they cover, their surfaces, their shadows, and the statements and files that give them.
#include "support/rig.h"
#include "support/shaders.h"

// Under an even sky, the picture's mean is the share that black shapes leave uncovered.
#define BLACK ORTHO SKY MATTE(0)
#define COVERS(area) WHOLE, GREY(1 - (area) / 4)
#define LINE "Shape \"curve\" \"point3 P\" [-.9 0 0 -.3 0 0 .3 0 0 .9 0 0] "
#define WIDE "Shape \"curve\" \"point3 P\" [-1 0 0 -.33333333 0 0 .33333333 0 0 1 0 0] \"float width\" 2 "
// The parabola y = x^2 - 0.4 from x = -0.8 to 0.8.
#define PARABOLA "Shape \"curve\" \"integer degree\" 2 \"point3 P\" [-.8 .24 0  0 -1.04 0  .8 .24 0] "
#define PARABOLA_LENGTH (0.8 * sqrt(1 + 1.6 * 1.6) + asinh(1.6) / 2)
#define TWO_LINES \
    "Shape \"curves\" \"integer nvertices\" [2 3] \"point3 P\" [-.5 .5 0 .5 .5 0  -.8 -.5 0 0 -.5 0 .8 -.5 0] "
#define TWO_POINTS "Shape \"points\" \"point3 P\" [-.5 0 0 .5 0 0] "
#define TYPE(name) "\"string type\" \"" name "\" "
#define BASIS(name) "\"string basis\" \"" name "\" "
#define WIDTH(value) "\"float width\" " #value " "

static void strands_cover_their_areas(void **state)
{
    const Case cases[] = {
        {BLACK LINE WIDTH(0.4) "\"integer splitdepth\" 2", COVERS(1.8 * 0.4)},
        {BLACK LINE WIDTH(0.4) TYPE("cylinder"), COVERS(1.8 * 0.4)},
        {BLACK LINE "\"float width0\" 0.6 \"float width1\" 0", COVERS(1.8 * 0.3)},
        {BLACK "Rotate 60 0 1 0 " LINE WIDTH(0.4), COVERS(0.9 * 0.4)},
        {BLACK "Rotate 45 0 0 1 Scale .5 .5 .5 " LINE WIDTH(0.8), COVERS(0.9 * 0.4)},
        {BLACK LINE WIDTH(0.8) TYPE("ribbon") "\"normal N\" [0 .8 .6 0 .8 .6]", COVERS(1.8 * 0.8 * 0.6)},
        {BLACK LINE WIDTH(0.8) TYPE("ribbon") "\"normal N\" [0 0 1 0 1 0]", COVERS(1.8 * 0.8 * 2 / M_PI)},
        // A B-spline over even vertices starts one step in, or half a step if it is quadratic.
        {BLACK LINE WIDTH(0.4) BASIS("bspline"), COVERS(0.6 * 0.4)},
        {BLACK LINE WIDTH(0.4) BASIS("bspline") "\"integer degree\" 2", COVERS(1.2 * 0.4)},
        {BLACK PARABOLA WIDTH(0.3), COVERS(PARABOLA_LENGTH * 0.3)},
        // Pieces that overlapped would be darker.
        {BLACK PARABOLA WIDTH(0.3) "\"float alpha\" 0.5", COVERS(PARABOLA_LENGTH * 0.15)},
        {BLACK PARABOLA WIDTH(0.2), 0.01, -0.4, GREY(0)},
        {BLACK TWO_LINES WIDTH(0.2), COVERS(2.6 * 0.2)},
        {BLACK TWO_LINES WIDTH([0.1 0.3]), COVERS(0.1 + 1.6 * 0.3)},
        {BLACK TWO_LINES WIDTH([0.1 0.3 0 0.5 0]), COVERS(0.2 + 1.6 * 0.25)},
        // The outside of a corner is round, and the inside is covered once.
        {BLACK "Shape \"curves\" \"integer nvertices\" 3 \"point3 P\" [-.5 -.5 0 .5 -.5 0 .5 .5 0] " BASIS("linear")
             WIDTH(0.6),
         COVERS(1.2 - 0.09 + M_PI * 0.09 / 4)},
        {BLACK TWO_POINTS "\"float radius\" [.2 .4]", COVERS(M_PI * 0.2)},
        {BLACK TWO_POINTS "\"float radius\" [0 .4]", COVERS(M_PI * 0.16)},
        {BLACK "Rotate 20 0 1 0 " TWO_POINTS "\"float radius\" .4 " TYPE("disk"), COVERS(M_PI * 0.32)},
        {BLACK TWO_POINTS "\"float radius\" .4 \"normal N\" [0 0 2 0 .8 .6] " TYPE("disk"), COVERS(M_PI * 0.16 * 1.6)},
        // A sphere has two sides to see through.
        {BLACK TWO_POINTS "\"float radius\" .4 \"float alpha\" .5", COVERS(M_PI * 0.32 * 0.75)},
        {BLACK "ObjectBegin \"o\" " LINE WIDTH(0.4) "ObjectEnd Translate 0 .5 0 ObjectInstance \"o\" Translate 0 -1 0 "
                                                    "Scale .5 2 1 ObjectInstance \"o\"",
         COVERS(2 * 1.8 * 0.4)},
        {BLACK "ObjectBegin \"unused\" " LINE "ObjectEnd " LINE WIDTH(0), COVERS(0.0)},
    };
    check_cases(cases, COUNT_OF(cases), 64, 0.002);
}

// The middles of pixels.
#define X 0.28125
#define Y 0.59375

static void shaders_see_the_surface_and_its_attributes(void **state)
{
    save_text("show.vfl", "surface show(int mode = 0; float each = 0, along = 0, all = 0) {\n"
                          "    vector n = ntransform(\"space:world\", N), p = ptransform(\"space:world\", P);\n"
                          "    if (mode == 0) Cf = set(s, t, p.z + 1);\n"
                          "    else if (mode == 1) Cf = normalize(n) + 1;\n"
                          "    else Cf = set(each, along, all);\n"
                          "}\n");
#define SHOW(mode) "Integrator \"raytrace\" " ORTHO "Material " VEX("show") "\"integer mode\" " #mode " "
#define TWO_SPANS BASIS("bezier") WIDTH(2) "\"integer degree\" 2 \"point3 P\" [-1 0 0 -.5 0 0 0 0 0 .5 0 0 1 0 0] "
#define SHOWN "\"float each\" [3 5] \"float all\" 7 "
    double bulge = sqrt(1 - Y * Y), dome = sqrt(1 - X * X - Y * Y), u = (X + 1) / 2, v = (Y + 1) / 2;
    const Case cases[] = {
        {SHOW(0) WIDE, X, Y, {u, v, 1}},
        {SHOW(1) WIDE, X, Y, {1, 1, 0}},
        {SHOW(0) WIDE TYPE("cylinder"), X, Y, {u, v, 1 - bulge}},
        {SHOW(1) WIDE TYPE("cylinder"), X, Y, {1, 1 + Y, 1 - bulge}},
        {SHOW(0) WIDE TYPE("ribbon") "\"normal N\" [0 .6 -.8 0 .6 -.8]", X, Y, {u, (Y / 0.8 + 1) / 2, 1 + 0.75 * Y}},
        {SHOW(1) WIDE TYPE("ribbon") "\"normal N\" [0 .6 -.8 0 .6 -.8]", X, Y, {1, 1.6, 0.2}},
        {SHOW(1) "Shape \"points\" \"point3 P\" [0 0 0]", X, Y, {1 + X, 1 + Y, 1 - dome}},
        {SHOW(0) "Shape \"points\" \"point3 P\" [0 0 0]",
         X,
         Y,
         {atan2(Y, X) / (2 * M_PI), acos(dome) / M_PI, 1 - dome}},
        {SHOW(1) "Shape \"points\" \"point3 P\" [0 0 0] " TYPE("disk"), X, Y, {1, 1, 0}},
        {SHOW(2) TWO_LINES WIDTH(0.5) SHOWN "\"float along\" [0 1 2 4 8]", X, Y, {3, X + 0.5, 7}},
        {SHOW(2) TWO_LINES WIDTH(0.5) SHOWN "\"float along\" [0 1 2 4 8]", X, -Y, {5, 4 + 4 * X / 0.8, 7}},
        {SHOW(2) TWO_POINTS "\"float radius\" .4 " SHOWN, X, 0, {5, 0, 7}},
        // As in pbrt, u starts again with each span of a "curve".
        {SHOW(0) "Shape \"curve\" " TWO_SPANS, X, Y, {X, v, 1}},
        {SHOW(0) "Shape \"curves\" \"integer nvertices\" 5 " TWO_SPANS, X, Y, {u, v, 1}},
        {SHOW(2) "Shape \"curve\" " TWO_SPANS "\"float along\" [0 1 2 4 8]", X, Y, {0, 2 + 4 * X, 0}},
        // Statements with attributes stay apart.
        {SHOW(2) LINE "\"float all\" 2 " WIDTH(0.1) WIDE "\"float all\" 4", X, Y, {0, 0, 4}},
        {SHOW(2) WIDE "\"float all\" 4 " LINE WIDTH(0.1), X, Y, {0, 0, 4}},
    };
    check_cases(cases, COUNT_OF(cases), 16, 0.003);
}

static void strands_cast_shadows_but_not_on_themselves(void **state)
{
    save_text("lit.vfl", "surface lit() { Cf = diffuse(normalize(frontface(N, I))); }");
#define LOW_SUN \
    "LightSource \"distant\" \"point3 from\" [.96 0 -.28] \"point3 to\" [0 0 0] \"float scale\" 3.14159265 " MATTE(1)
#define OVER_FLOOR \
    "Integrator \"path\" \"integer maxdepth\" 1 " ORTHO SUN MATTE(1) SQUARE "Translate 0 0 -7 " // behind the camera
    const Case cases[] = {
        {OVER_FLOOR PARABOLA WIDTH(0.3), COVERS(PARABOLA_LENGTH * 0.3)},
        {OVER_FLOOR LINE WIDTH(0.4) "\"float alpha\" .25", COVERS(1.8 * 0.1)},
        {OVER_FLOOR TWO_POINTS "\"float radius\" .4", COVERS(M_PI * 0.32)},
        // Light that grazes a strand passes all its other pieces.
        {ORTHO LOW_SUN LINE WIDTH(0.05), WHOLE, GREY(0.28 * 1.8 * 0.05 / 4)},
        {ORTHO LOW_SUN LINE WIDTH(0.125) TYPE("cylinder"), WHOLE, GREY(0.28 * M_PI / 4 * 1.8 * 0.125 / 4)},
        {ORTHO LOW_SUN LINE WIDTH(0.125) TYPE("ribbon") "\"normal N\" [0 0 1 0 0 1]", WHOLE,
         GREY(0.28 * 1.8 * 0.125 / 4)},
        {ORTHO LOW_SUN "Shape \"points\" \"point3 P\" [0 0 0] " TYPE("disk"), WHOLE, GREY(0.28 * M_PI / 4)},
        {"Integrator \"raytrace\" " ORTHO LOW_SUN "Material " VEX("lit") LINE WIDTH(0.05), WHOLE,
         GREY(0.28 * 1.8 * 0.05 / 4)},
        {ORTHO SKY MATTE(0.5) LINE WIDTH(0.1) TYPE("cylinder"), COVERS(0.5 * 1.8 * 0.1)},
        {ORTHO SKY MATTE(0.5) "Shape \"points\" \"point3 P\" [0 0 0]", COVERS(0.5 * M_PI)},
        {ORTHO SKY "Material \"dielectric\" Shape \"points\" \"point3 P\" [0 0 0]", X, Y, GREY(1)},
        // A strand that loops back over itself does shadow itself.
        {"Integrator \"path\" \"integer maxdepth\" 1 " ORTHO SUN MATTE(
             1) "Shape \"curves\" \"integer nvertices\" 4 "
                "\"point3 P\" [-2 0 0 2 0 0 2 0 -7 -2 0 -7] " BASIS("linear"),
         0.01, 0.01, GREY(0)},
    };
    check_cases(cases, COUNT_OF(cases), 128, 0.004);
}

// As a statement each, which `between` parts, or in bulk if that is NULL.
static const char *thicket(const char *between)
{
    uint64_t random = 7;
    const char *all = "";
    for (int k = 0; k < 150; ++k) {
        const char *positions = "";
        Vec3 p = vec_scale(next_direction(&random), 0.7);
        for (int i = 0; i < 4; ++i, p = vec_add(p, vec_scale(next_direction(&random), 0.3)))
            positions = text("%s %.4f %.4f %.4f", positions, p.x, p.y, p.z);
        all = between ? text("%s Shape \"curve\" " WIDTH(0.04) "\"point3 P\" [%s] %s", all, positions, between)
                      : text("%s %s", all, positions);
    }
    return between
               ? all
               : text("Shape \"curves\" \"integer nvertices\" 4 " BASIS("bezier") WIDTH(0.04) "\"point3 P\" [%s]", all);
}

typedef struct {
    TesseraStatus status;
    const char *message;
    size_t shapes;
} Outcome;

static Outcome load(const char *world)
{
    TesseraOptions options = test_options(1);
    TesseraError error = {0};
    TesseraScene *scene = NULL;
    Outcome outcome = {
        tessera_load_scene(save_text("in.pbrt", text("WorldBegin\n%s", world)), &options, &scene, &error),
        text("%s", error.message), scene ? tessera_scene_contents(scene).shapes : 0};
    tessera_free_scene(scene);
    return outcome;
}

static void the_picture_does_not_depend_on_how_strands_are_grouped_or_traced(void **state)
{
    assert_int_equal(load(thicket("")).shapes, 1);
    assert_int_equal(load(thicket(MATTE(0.5))).shapes, 150);
    assert_int_equal(load(LINE "Translate 0 1 0 " LINE LINE TYPE("cylinder")).shapes, 3);
    const char *scene = ORTHO SKY SUN MATTE(0.5) "%s";
    TesseraOptions options = test_options(16);
    options.profile = TESSERA_CPU_PROFILE;
    Shot bulk = shoot_with(text(scene, thicket(NULL)), options);
    assert_true(difference(shoot_with(text(scene, thicket("")), options), bulk, 1) < 1e-6);
    assert_true(difference(shoot_with(text(scene, thicket(MATTE(0.5))), options), bulk, 1) < 1e-3);
    const char *instanced = text("ObjectBegin \"o\" %s ObjectEnd ObjectInstance \"o\"", thicket(NULL));
    assert_true(difference(shoot_with(text(scene, instanced), options), bulk, 1) < 1e-3);
    options.profile = TESSERA_GPU_PROFILE;
    assert_true(difference(shoot_with(text(scene, thicket(NULL)), options), bulk, 1) < 1e-3);
    assert_true(difference(shoot_with(text(scene, ""), options), bulk, 1) > 0.05);
}

// TWO_LINES, with every array.
typedef struct {
    char signature[4];
    uint32_t strands, points, arrays, segments;
    float thickness, transparency, colour[3];
    char notes[88];
    uint16_t segment_counts[2];
    float positions[15], thicknesses[5], transparencies[5], colours[15];
} HairFile;

static const HairFile HAIR_FILE = {
    .signature = {'H', 'A', 'I', 'R'},
    .strands = 2,
    .points = 5,
    .arrays = 31,
    .thickness = 0.2F,
    .segment_counts = {1, 2},
    .positions = {-0.5F, 0.5F, 0, 0.5F, 0.5F, 0, -0.8F, -0.5F, 0, 0, -0.5F, 0, 0.8F, -0.5F, 0},
    .thicknesses = {0.1F, 0.3F, 0, 0.5F, 0}};

#define FROM(name) "Shape \"curves\" \"string filename\" \"" name ".hair\" "

static void hair_files_are_read(void **state)
{
    HairFile file = HAIR_FILE;
    save_bytes("whole.hair", &file, sizeof file);
    file.arrays = 3;
    save_bytes("even.hair", &file, offsetof(HairFile, thicknesses));
    const Case cases[] = {{BLACK FROM("whole"), COVERS(0.2 + 1.6 * 0.25)},
                          {BLACK FROM("whole") WIDTH(0.1), COVERS(2.6 * 0.1)},
                          {BLACK FROM("even"), COVERS(2.6 * 0.2)}};
    check_cases(cases, COUNT_OF(cases), 64, 0.002);
}

static void expect_refusal(const char *world, const char *cause)
{
    Outcome outcome = load(world);
    if (outcome.status != TESSERA_BAD_INPUT || !strstr(outcome.message, "in.pbrt:2: ") ||
        !strstr(outcome.message, cause))
        fail_msg("%s: wanted \"%s\", but got %d and: %s", world, cause, outcome.status, outcome.message);
}

static void damaged_hair_files_are_refused(void **state)
{
    for (size_t size = 4; size < sizeof HAIR_FILE; size += 7) {
        save_bytes("bad.hair", &HAIR_FILE, size);
        expect_refusal(FROM("bad"), "bad.hair is cut short");
    }
    static const char *const causes[] = {"not a hair file", "cut short",      "no array of points", "need 10 points",
                                         "not a finite",    "negative thick", "cannot have"};
    HairFile files[COUNT_OF(causes)];
    for (size_t k = 0; k < COUNT_OF(causes); ++k)
        files[k] = HAIR_FILE;
    files[0].signature[0] = 'F';
    files[1].points = UINT32_MAX;
    files[2].arrays = 1;
    files[3].segment_counts[1] = 7;
    files[4].positions[4] = NAN;
    files[5].thicknesses[2] = -1;
    files[6].arrays = 2, files[6].strands = UINT32_MAX;
    for (size_t k = 0; k < COUNT_OF(causes); ++k) {
        save_bytes("bad.hair", files + k, sizeof *files);
        expect_refusal(FROM("bad"), causes[k]);
    }
    expect_refusal(FROM("absent"), "absent.hair");
}

static void mistakes_are_named(void **state)
{
#define THREE "\"point3 P\" [0 0 0 1 0 0 2 0 0] "
    static const char *const cases[][2] = {
        {"Shape \"curve\"", "needs \"point3 P\""},
        {"Shape \"curve\" " THREE, "needs 4, 7, 10"},
        {"Shape \"curve\" " THREE BASIS("bspline"), "at least 4 vertices"},
        {LINE "\"integer degree\" 4", "degree"},
        {LINE TYPE("tube"), "flat cylinder ribbon"},
        {LINE TYPE("ribbon"), "needs 2 normals"},
        {LINE TYPE("ribbon") "\"normal N\" [0 0 1 0 0 0]", "no direction"},
        {LINE WIDTH(-1), "at least 0"},
        {LINE WIDTH(1e30), "limit"},
        {"Shape \"curves\" " THREE, "nvertices"},
        {"Shape \"curves\" " THREE "\"integer nvertices\" 2", "has 1 left"},
        {"Shape \"curves\" " THREE "\"integer nvertices\" 0", "0 vertices"},
        {"Shape \"curves\" " THREE "\"integer nvertices\" [1 1]", "adds up to 2"},
        {"Shape \"curves\" " THREE "\"integer nvertices\" [2 1]", "at least 2 vertices"},
        {TWO_LINES WIDTH([1 2 3]), "has 3 values"},
        {TWO_POINTS "\"float radius\" [1 2 3]", "each of the 2 points"},
        {TWO_POINTS TYPE("disk") "\"normal N\" [0 0 1]", "needs 2 normals"},
        // Warnings, which these options make errors.
        {"Scale 1 0 1 " LINE, "left out"},
        {GLOW "\"float power\" 1 " LINE, "no light"},
        {LINE LINE "\"float widht\" 1", "widht"}};
    for (size_t i = 0; i < COUNT_OF(cases); ++i)
        expect_refusal(cases[i][0], cases[i][1]);
}

// A ball of radius r at a distance d fills (r / d)^2 of a surface's cosine-weighted view.
static void points_glow_and_light_their_surroundings(void **state)
{
    Shot shot = shoot(ORTHO SQUARE GLOW "Shape \"points\" \"point3 P\" [0 0 -200] \"float radius\" 100", 64);
    assert_near(mean_of(shot).x, 0.5 * 0.25, 0.02, "the lit floor");
    assert_near(colour_at(shoot(ORTHO GLOW TWO_POINTS "\"float radius\" 0.3", 4), 0.5, 0).x, 1, 1e-4, "a point itself");
}

RUN_TESTS(TEST(points_glow_and_light_their_surroundings), TEST(strands_cover_their_areas),
          TEST(shaders_see_the_surface_and_its_attributes), TEST(strands_cast_shadows_but_not_on_themselves),
          TEST(the_picture_does_not_depend_on_how_strands_are_grouped_or_traced), TEST(hair_files_are_read),
          TEST(damaged_hair_files_are_refused), TEST(mistakes_are_named))
