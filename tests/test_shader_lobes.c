// The BSDFs of shaders: sampling against the pdf, energy, and pictures with known values.
#include "shared/shaders.h"
#include "support/rig.h"
#include "support/shaders.h"

// As in kernels/shade/lobes.h.
enum { DIFFUSE, TRANSLUCENT, SCHLICK = 9, AIMED = 14, OREN_NAYAR, ASHIKHMIN, PHONG, CONE, PHASE, WIRE, WIRE_BLINN };
enum { SAMPLES = 100000, HEADER = 32 };

typedef struct {
    const char *name;
    int kind;
    float first, second;
    Vec3 axis;
    double least_albedo;
} Subject;

static const Subject SUBJECTS[] = {{"diffuse", DIFFUSE, 0, 0, {0, 0, 0}, 1},
                                   {"rough diffuse", OREN_NAYAR, 0.8F, 0, {0, 0, 0}, 0.8},
                                   {"translucent", TRANSLUCENT, 0, 0, {0, 0, 0}, 1},
                                   {"ggx", SCHLICK, 0.2F, 0.4F, {1, 1, 0}, 0.7},
                                   {"blinn", ASHIKHMIN, 30, 30, {0, 0, 0}, 0.5},
                                   {"ashikhmin", ASHIKHMIN, 8, 60, {1, 2, 0}, 0.5},
                                   {"phong", PHONG, 20, 0, {-0.3, 0.1, 2}, 0.999},
                                   {"phonglobe at the horizon", PHONG, 5, 0, {0, 1, 0.3}, 0.5},
                                   {"phonglobe behind", PHONG, 20, 0, {0, 0.1, -1}, 0.999},
                                   {"cone", CONE, 0.7F, 0, {0.2, 0.3, 1}, 1},
                                   {"isotropic", PHASE, 0, 0, {0, 0, 0}, 1},
                                   {"henyeygreenstein", PHASE, 0.6F, 0, {0, 0, 0}, 1},
                                   {"wirediffuse", WIRE, 0, 0, {1, 0.5, 0}, 1},
                                   {"wireblinn", WIRE_BLINN, 40, 0, {1, 0.5, 0}, 1}};
static const Vec3 UP = {0, 0, 1}, TILTED = {0.6, -0.3, 2}, STEEP = {0.36, 0.48, 0.8}, LOW = {0.768, -0.576, 0.28};

static Float4 input[HEADER + GRID_POINTS];

static void start_bsdf(Vec3 wo)
{
    input[0] = vec_float4(wo, 0);
    for (int k = 0; k < 3; ++k)
        input[1 + k] = (Float4){k == 0, k == 1, k == 2, 0};
}

static void add_subject(Subject subject, Vec3 normal, double weight)
{
    Float4 *fields = input + 4 + (size_t)input[0].w * LOBE_FIELDS;
    input[0].w += 1;
    fields[LOBE_WEIGHT] = vec_float4(vec_splat(weight), 0);
    fields[LOBE_NORMAL] = vec_float4(normal, (float)subject.kind);
    fields[LOBE_SHAPE] = (Float4){subject.first, subject.second, 0, 0};
    fields[LOBE_AXIS] = vec_float4(subject.axis, 0);
    fields[LOBE_FIRST] = fields[LOBE_SECOND] = (Float4){1, 1, 1, 0};
}

// Returns the albedo.
static double draw(Rig *rig, Float4 *directions)
{
    static Float4 output[SAMPLES][2];
    static uint64_t random = 1;
    for (size_t i = 0; i < 4 * (size_t)SAMPLES; ++i)
        (&input[HEADER + i / 4].x)[i % 4] = (float)least(next_uniform(&random), 0x1.fffffep-1);
    run_probe(rig, "sample", input, (HEADER + SAMPLES) * sizeof *input, output, sizeof output, SAMPLES);
    double albedo = 0;
    for (size_t i = 0; i < SAMPLES; ++i) {
        directions[i] = output[i][0];
        albedo += (double)output[i][1].x / SAMPLES;
    }
    return albedo;
}

static void check_bsdf(Rig *rig, const char *name, double least_albedo)
{
    static Float4 directions[SAMPLES], values[GRID_POINTS];
    double albedo = draw(rig, directions), integral = 0;
    memcpy(input + HEADER, grid_directions(), sizeof values);
    run_probe(rig, "evaluate", input, sizeof input, values, sizeof values, GRID_POINTS);
    for (size_t i = 0; i < GRID_POINTS; ++i)
        integral += values[i].x * 4 * M_PI / GRID_POINTS;
    double excess = chi_square_excess(directions, SAMPLES, values);
    if (!(excess < 4.5 && integral < 1.003 && integral > least_albedo - 0.003))
        fail_msg("%s: %.1f standard deviations off its pdf, with an albedo of %g", name, excess, integral);
    assert_near(albedo, integral, 0.01, "the sampled albedo of %s", name);
}

static void lobes_sample_their_pdfs_and_create_no_energy(void **state)
{
    static Float4 directions[SAMPLES];
    Rig rig;
    open_rig(&rig, save_text("rig.pbrt", "WorldBegin " SQUARE), (RigOptions){.probe = "shader_lobes.cl"});
    for (const Subject *subject = SUBJECTS; subject < SUBJECTS + COUNT_OF(SUBJECTS); ++subject) {
        start_bsdf(STEEP);
        add_subject(*subject, UP, 1);
        check_bsdf(&rig, subject->name, subject->least_albedo);
        start_bsdf(LOW);
        add_subject(*subject, TILTED, 1);
        check_bsdf(&rig, text("tilted %s", subject->name), subject->least_albedo);
        // With two normals, a lobe loses what it sends through the surface.
        add_subject(SUBJECTS[0], UP, 0.3);
        input[4 + LOBE_WEIGHT] = vec_float4(vec_splat(0.7), 0);
        check_bsdf(&rig, text("tilted %s over diffuse", subject->name), 0.3 + 0.6 * subject->least_albedo);
    }
    start_bsdf(LOW);
    add_subject((Subject){.kind = AIMED, .axis = vec_scale(STEEP, 3)}, TILTED, 1);
    assert_near(draw(&rig, directions), 1, 1e-5, "specular's albedo");
    for (size_t i = 0; i < SAMPLES; i += 1000)
        assert_colour(vec_load(&directions[i].x), STEEP.x, STEEP.y, STEEP.z, 1e-5, "specular's direction");
    close_rig(&rig);
}

#define UNDER_SKY PINHOLE SKY "@" SQUARE
#define UNDER_BULB PINHOLE BULB "@" SQUARE
#define OVER_BULB PINHOLE BLOCK("Scale 1 1 -1 " BULB) "@" SQUARE

// Under the bulb, a value is pi times the BSDF and its cosine. The half vector's squared cosine is 0.9.
static void each_bsdf_has_its_value(void **state)
{
    double facets = 0.8 / (8 * sqrt(0.9)), masking = 2 / (1 + sqrt(1 + 0.25 * 0.5625));
    const Check checks[] = {
        {"F = diffuse()", UNDER_SKY, GREY(0.5)},
        {NULL, UNDER_BULB, GREY(0.4)},
        {NULL, OVER_BULB, GREY(0)},
        {NULL, PINHOLE BULB "@ ReverseOrientation " SQUARE, GREY(0.4)},
        {"F = diffuse({3, 0, -4})", UNDER_BULB, GREY(0.5)},
        {"N = {0.6, 0, -0.8}; F = diffuse()", UNDER_BULB, GREY(0.5)},
        {"F = diffuse({3, 0, -4}) + diffuse({-3, 0, -4})", UNDER_BULB, GREY(0.5 + 0.5 * 0.28)},
        {"F = diffuse(nn, 1.0)", UNDER_BULB, GREY(0.4 / (1.5 - 2 / (3 * M_PI)))},
        {"F = translucent(nn, Ng)", UNDER_SKY, GREY(0.5)},
        {NULL, UNDER_BULB, GREY(0)},
        {NULL, OVER_BULB, GREY(0.4)},
        {"F = specular({3, 0, -4})", UNDER_BULB, GREY(10000)},
        {"F = specular({3, 0, 4})", OVER_BULB, GREY(10000)},
        {"F = phong(4)", UNDER_SKY, GREY(1)},
        {NULL, UNDER_BULB, GREY(2.5 * pow(0.8, 4))},
        {"F = phonglobe({3, 0, -4}, 10)", UNDER_BULB, GREY(5.5)},
        {"F = phonglobe(nn, {3, 0, 4}, 10)", OVER_BULB, GREY(5.5)},
        {"F = cone({3, 0, -4}, 0.5)", UNDER_SKY, GREY(1)},
        {NULL, UNDER_BULB, GREY(0.5 / (1 - cos(0.5)))},
        {"F = cone(nn, nn, 0.62)", UNDER_BULB, GREY(0)},
        {"F = blinn(10)", UNDER_BULB, GREY(11 * pow(0.9, 5) * facets)},
        {"F = blinn(nn, 2000)", UNDER_SKY, GREY(1)},
        {"F = ashikhmin(10, 30, {1, 0, 0}, {0, 1, 0})", UNDER_BULB, GREY(sqrt(11 * 31) * pow(0.9, 5) * facets)},
        {"F = ashikhmin(nn, 10, 30, {0, 1, 0}, {1, 0, 0})", UNDER_BULB, GREY(sqrt(11 * 31) * pow(0.9, 15) * facets)},
        {"F = isotropic()", UNDER_SKY, GREY(1)},
        {NULL, OVER_BULB, GREY(0.25)},
        {"F = henyeygreenstein(0.5)", UNDER_SKY, GREY(1)},
        {NULL, UNDER_BULB, GREY(0.75 / (4 * pow(2.05, 1.5)))},
        {NULL, OVER_BULB, GREY(0.75 / (4 * pow(0.45, 1.5)))},
        {"F = ggx(sqrt(0.5))", UNDER_BULB, GREY(0.25 / pow(1 - 0.9 * 0.75, 2) * masking / 4)},
        {"F = ggx(1.0)", UNDER_SKY, GREY(1 - M_LN2)},
        {"F = ggx(0.0, \"f0\", {0.2, 0.4, 0.6})", UNDER_SKY, {0.2, 0.4, 0.6}},
        {"F = wirediffuse({1, 0, 0})", UNDER_SKY, GREY(1)},
        {NULL, UNDER_BULB, GREY(0.8 / M_PI)},
        {"F = wireblinn({1, 0, 0}, 20)", UNDER_SKY, GREY(1)},
    };
    run_checks(CHECKS("", checks), traced(32), 0.015);
}

static void bsdfs_are_values(void **state)
{
    static const Check checks[] = {
        {"F = diffuse() * {1, 0.5, 0} + {0, 0.25, 0.5} * specular(nn)", UNDER_SKY, {0.5, 0.5, 0.5}},
        {"F = lerp(diffuse(), phong(50), 0.2)", UNDER_SKY, GREY(0.6)},
        {"F = lerp(diffuse(), phong(50), {0, 0.5, 1})", UNDER_SKY, {0.5, 0.75, 1}},
        {"bsdf f = diffuse(); F = f + f; F *= 0.75; F += 0.1 * f", UNDER_SKY, GREY(0.8)},
        {"bsdf a = diffuse(), b = phong(4); F = P.z > 1 ? b : a", UNDER_BULB, GREY(1.024)},
        {"F = -1 * diffuse()", UNDER_SKY, GREY(0)},
        {"Ce = albedo(diffuse() * {1, 0.5, 0} + 0.25 * phong(9))", PINHOLE "@" SQUARE, {0.75, 0.5, 0.25}},
        {"Ce = albedo(conductor(nn, 0, {2, 2, 2}, {0, 1, 3}))", PINHOLE "@" SQUARE, {1 / 9.0, 0.2, 10 / 18.0}},
        {"for (int k = 0; k < 3; ++k) F += phong(2 * k) * set(k == 0, k == 1, k == 2)", UNDER_BULB, {0.5, 0.96, 1.024}},
        {"F = {0.1, 0, 0} * (phong(0) + phong(2) + phong(4)) + {0, 0.1, 0} * (diffuse() + isotropic() + phong(1)) + "
         "{0, 0, 0.1} * (phong(3) + diffuse() + isotropic())",
         UNDER_BULB,
         {0.05 + 0.096 + 0.1024, 0.04 + 0.025 + 0.08, 0.1024 + 0.04 + 0.025}},
        {NULL, UNDER_SKY, {0.3, 0.25, 0.25}},
    };
    run_checks(CHECKS("; export vector Ce = 0", checks), traced(64), 0.015);
}

static void shaders_match_built_in_materials(void **state)
{
    // pbrt's alpha is the root of its roughness, and a shader's the square.
    static const char *const twins[] = {
        "\"diffuse\" \"rgb reflectance\" [.8 .5 .2]",
        "\"conductor\" \"rgb eta\" [.2 .9 1.1] \"rgb k\" [3.9 2.4 2.1] \"float roughness\" 0.0081",
        "\"dielectric\" \"float eta\" 1.5", "\"dielectric\" \"float roughness\" 0.0625"};
    save_text("twin.vfl",
              "surface twin(int mode = 0) { F = mode == 0 ? 2 * diffuse() * {.8, .5, .2} : mode == 1 ? "
              "conductor(N, 0.3, {.2, .9, 1.1}, {3.9, 2.4, 2.1}) : dielectric(N, (mode - 2) / 2.0, 1.5); }");
#define STAGE_SET \
    "LookAt 2 1 -3 0 0 0 0 1 0 Camera \"perspective\" \"float fov\" 35 WorldBegin " SKY BLOCK( \
        "Translate 0 3 0 " GLOW "\"float scale\" 5 Shape \"sphere\"") BLOCK(MATTE(0.3) WALL(1.1))
    for (size_t k = 0; k < COUNT_OF(twins); ++k) {
        Shot own = shoot(text(STAGE_SET "Material " VEX("twin") "\"integer mode\" %zu Shape \"sphere\"", k), 128);
        Shot built_in = shoot(text(STAGE_SET "Material %s Shape \"sphere\"", twins[k]), 128);
        assert_near(difference(own, built_in, 8), 0, 0.1, "%s", twins[k]);
    }
}

RUN_TESTS(TEST(lobes_sample_their_pdfs_and_create_no_energy), TEST(each_bsdf_has_its_value), TEST(bsdfs_are_values),
          TEST(shaders_match_built_in_materials))
