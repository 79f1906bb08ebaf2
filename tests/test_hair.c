// The scattering of hair: sampling against the pdf, energy, where the light goes, and its two ways into a scene.
#include "support/rig.h"
#include "support/shaders.h"

enum { SAMPLES = 100000, HEADER = 3 };

typedef struct {
    Vec3 wo;
    double v, along, around, tilt; // the last in degrees
    Vec3 absorption;
} Subject;

static Float4 input[HEADER + GRID_POINTS], directions[SAMPLES], weights[SAMPLES];

static double reflectance_head_on(double eta) { return pow((eta - 1) / (eta + 1), 2); }

// The sum over all ways through the middle of a fibre, seen square on.
static double albedo_head_on(double absorption, double eta)
{
    double f = reflectance_head_on(eta), kept = exp(-2 * absorption);
    return f + (1 - f) * (1 - f) * kept / (1 - f * kept);
}

// Returns the albedo.
static Vec3 draw(Rig *rig, Subject subject)
{
    static Float4 output[SAMPLES][2];
    static uint64_t random = 1;
    input[0] = vec_float4(subject.wo, subject.v);
    input[1] = vec_float4(subject.absorption, 1.55);
    input[2] = vec_float4((Vec3){subject.along, subject.around, subject.tilt / 360}, 0);
    for (size_t i = 0; i < 4 * (size_t)SAMPLES; ++i)
        (&input[HEADER + i / 4].x)[i % 4] = (float)least(next_uniform(&random), 0x1.fffffep-1);
    run_probe(rig, "sample", input, (HEADER + SAMPLES) * sizeof *input, output, sizeof output, SAMPLES);
    Vec3 sum = {0};
    for (size_t i = 0; i < SAMPLES; ++i) {
        directions[i] = output[i][0];
        weights[i] = output[i][1];
        sum = vec_add(sum, vec_load(&weights[i].x));
    }
    return vec_scale(sum, 1.0 / SAMPLES);
}

static void open_hair_rig(Rig *rig)
{
    open_rig(rig, save_text("rig.pbrt", "WorldBegin " SQUARE), (RigOptions){.probe = "hair.cl"});
}

// Red is never absorbed, so it is a white furnace.
static void hair_samples_its_pdf_and_keeps_all_light(void **state)
{
    static const Subject subjects[] = {
        {{0, 0, 1}, 0.5, 0.3, 0.3, 2, {0, 0, 0}},          {{0.6, 0, 0.8}, 0.2, 0.3, 0.3, 2, {0, 0.5, 3}},
        {{-0.8, 0.36, 0.48}, 0.9, 0.2, 0.6, 5, {0, 2, 9}}, {{0.96, 0, 0.28}, 0.995, 0.5, 0.2, -3, {0, 0.1, 0.2}},
        {{0.28, 0, 0.96}, 0.03, 1, 1, 0, {0, 1, 1}},       {{0.28, -0.576, 0.768}, 0.7, 0.8, 0.9, 10, {0, 1, 1}}};
    static Float4 values[GRID_POINTS];
    Rig rig;
    open_hair_rig(&rig);
    for (size_t k = 0; k < COUNT_OF(subjects); ++k) {
        Vec3 albedo = draw(&rig, subjects[k]), integral = {0};
        memcpy(input + HEADER, grid_directions(), sizeof values);
        run_probe(&rig, "evaluate", input, sizeof input, values, sizeof values, GRID_POINTS);
        for (size_t i = 0; i < GRID_POINTS; ++i)
            integral = vec_add(integral, vec_scale(vec_load(&values[i].x), 4 * M_PI / GRID_POINTS));
        double excess = chi_square_excess(directions, SAMPLES, values);
        if (!(excess < 4.5))
            fail_msg("hair %zu is %.1f standard deviations off its pdf", k, excess);
        assert_near(integral.x, 1, 0.003, "the albedo of clear hair %zu", k);
        assert_colour(albedo, integral.x, integral.y, integral.z, 0.03, "the sampled albedo of hair %zu", k);
    }
    close_rig(&rig);
}

static Vec3 mean_direction(void)
{
    Vec3 sum = {0};
    for (size_t i = 0; i < SAMPLES; ++i)
        sum = vec_add(sum, vec_scale(vec_load(&directions[i].x), weights[i].x));
    return vec_unit(sum);
}

static void smooth_hair_follows_the_laws_of_optics(void **state)
{
    Rig rig;
    open_hair_rig(&rig);
    Subject subject = {{0, 0, 1}, 0.5, 0.02, 0.02, 0, {0.1, 0.5, 50}};
    assert_colour(draw(&rig, subject), albedo_head_on(0.1, 1.55), albedo_head_on(0.5, 1.55), reflectance_head_on(1.55),
                  0.02, "the albedo");
    // Black hair is a mirror. Half way to its edge the normal leans by 30 degrees.
    subject = (Subject){{0.6, 0, 0.8}, 0.75, 0.02, 0.02, 0, vec_splat(50)};
    draw(&rig, subject);
    assert_colour(mean_direction(), -0.6, 0.8 * sin(M_PI / 3), 0.8 * cos(M_PI / 3), 0.01, "the reflection");
    subject = (Subject){{0, 0, 1}, 0.5, 0.02, 0.02, 5, vec_splat(50)};
    draw(&rig, subject);
    assert_colour(mean_direction(), sin(radians(10)), 0, cos(radians(10)), 0.01, "the reflection off tilted scales");
    // Clear hair is a lens, which bends a ray toward its axis at both surfaces.
    draw(&rig, (Subject){{0, 0, 1}, 0.75, 0.02, 0.02, 0, {0, 0, 0}});
    double bend = 2 * (M_PI / 6 - asin(0.5 / 1.55)), share = 0;
    for (size_t i = 0; i < SAMPLES; ++i)
        share += (vec_dot(vec_load(&directions[i].x), (Vec3){0, -sin(bend), -cos(bend)}) > 0.998) / (double)SAMPLES;
    assert_near(share, pow(1 - reflectance_head_on(1.55), 2), 0.01, "the share that is refracted");
    close_rig(&rig);
}

#define STRAND "Shape \"curve\" \"point3 P\" [-3 0 0 -1 0 0 1 0 0 3 0 0] \"float width\" 2 "
#define TANGLE \
    "Shape \"curves\" \"integer nvertices\" 3 \"float width\" 0.5 \"point3 P\" [-1 -1 0  0 .2 .3  1 1 0  -1 1 .8  0 " \
    "0 " \
    "1  1 -.7 .8  -1 0 -1  0 .3 -.6  1 0 -1] "

static void each_way_to_give_a_colour_has_its_albedo(void **state)
{
    // The paper's fit, at a roughness of 0.3.
    double fit = 5.969 - 0.215 * 0.3 + 2.532 * 0.09 - 10.73 * 0.027 + 5.574 * 0.0081 + 0.245 * 0.00243;
    const struct {
        const char *parameters;
        Vec3 absorption;
        double eta;
    } cases[] = {{"", {1.3 * 0.419, 1.3 * 0.697, 1.3 * 1.37}, 1.55},
                 {"\"rgb sigma_a\" [0.1 0.4 2] \"float eta\" 2", {0.1, 0.4, 2}, 2},
                 {"\"float pheomelanin\" 2", {2 * 0.187, 2 * 0.4, 2 * 1.05}, 1.55},
                 {"\"texture eumelanin\" \"half\" \"float pheomelanin\" 1", {0.3965, 0.7485, 1.735}, 1.55},
                 {"\"rgb color\" [1 0.1 0.01]", {0, pow(log(0.1) / fit, 2), pow(log(0.01) / fit, 2)}, 1.55},
                 {"\"float reflectance\" 0.2", vec_splat(pow(log(0.2) / fit, 2)), 1.55}};
    for (size_t k = 0; k < COUNT_OF(cases); ++k) {
        Vec3 a = cases[k].absorption;
        Shot shot = shoot(text(PINHOLE SKY "Texture \"half\" \"float\" \"bilerp\" \"float v00\" 0 \"float v01\" 1 "
                                           "\"float v10\" 0 \"float v11\" 1 Material \"hair\" %s " STRAND,
                               cases[k].parameters),
                          64);
        assert_colour(mean_of(shot), albedo_head_on(a.x, cases[k].eta), albedo_head_on(a.y, cases[k].eta),
                      albedo_head_on(a.z, cases[k].eta), 0.02, "%s", cases[k].parameters);
    }
}

static void clear_hair_vanishes_in_an_even_sky(void **state)
{
    static const char *const types[] = {"flat", "cylinder"};
    TesseraOptions options = test_options(64);
    options.max_depth = 100;
    for (size_t k = 0; k < COUNT_OF(types); ++k) {
        const char *scene =
            text(ORTHO SKY "Material \"hair\" \"float sigma_a\" 0 " TANGLE "\"string type\" \"%s\"", types[k]);
        assert_colour(mean_of(shoot_with(scene, options)), 1, 1, 1, 0.002, "%s", types[k]);
    }
}

static void chiang_is_the_hair_material(void **state)
{
    save_text("fur.vfl",
              "surface fur(int form = 0) {\n"
              "    float a = pow(0.726 * 0.4 + 0.812 * 0.16, 2), b = sqrt(PI / 8) * (0.265 * 0.5 + 1.194 * 0.25);\n"
              "    if (form == 0) F = chiang({0.2, 0.5, 1}, 0.4, 0.5, \"shift\", 0.1);\n"
              "    else F = chiang(normalize(N), dPds, a, b, a / 4, b, a * 4, b, 0.1, {0.2, 0.5, 1}, 1.55);\n"
              "    if (form == 2) { Ce = albedo(F); F *= 0; }\n"
              "}\n");
    const char *scene =
        ORTHO "LightSource \"distant\" \"point3 from\" [1 2 -1] LightSource \"distant\" \"point3 from\" "
              "[-1 1 2] Material %s " TANGLE;
    Shot built_in = shoot(text(scene, "\"hair\" \"rgb sigma_a\" [.2 .5 1] \"float beta_m\" .4 \"float beta_n\" .5 "
                                      "\"float alpha\" 9"),
                          64);
    for (int form = 0; form < 2; ++form)
        assert_true(difference(shoot(text(scene, text(VEX("fur") "\"integer form\" %d", form)), 64), built_in, 4) <
                    0.02);
    assert_colour(mean_of(shoot(PINHOLE "Material " VEX("fur") "\"integer form\" 2 " STRAND, 1)),
                  albedo_head_on(0.2, 1.55), albedo_head_on(0.5, 1.55), albedo_head_on(1, 1.55), 1e-3, "albedo()");
}

RUN_TESTS(TEST(hair_samples_its_pdf_and_keeps_all_light), TEST(smooth_hair_follows_the_laws_of_optics),
          TEST(each_way_to_give_a_colour_has_its_albedo), TEST(clear_hair_vanishes_in_an_even_sky),
          TEST(chiang_is_the_hair_material))
