// Lobes and materials: sampling against the pdf, energy, and reciprocity.
#include "support/rig.h"
#include "support/testing.h"

#include <string.h>

// As in kernels/shade/lobes.h.
enum { MATERIAL = -1, DIFFUSE, TRANSLUCENT, UNDER_COAT, SHEEN, EXIT };
enum { CONDUCTOR = EXIT + 4, SCHLICK, DIELECTRIC = SCHLICK + 3, STRAIGHT };
enum { SAMPLES = 100000, HEADER = 3 };

typedef struct {
    int kind;
    float alpha_x, alpha_y, eta;
    bool is_behind;
} Subject;

typedef struct {
    Float4 *directions; // w: the pdf
    Vec3 albedo, rough_albedo;
} Samples;

static const double COSINES[] = {0.9, 0.5, 0.15};

static Vec3 view_at(double cosine)
{
    return (Vec3){0.8 * sqrt(1 - cosine * cosine), 0.6 * sqrt(1 - cosine * cosine), cosine};
}

static void open_material(Rig *rig, const char *material)
{
    const char *scene =
        text("WorldBegin Texture \"r\" \"float\" \"mix\" \"float amount\" 0.09 Material %s Shape \"sphere\"", material);
    open_rig(rig, save_text("material.pbrt", scene), (RigOptions){.probe = "lobes.cl"});
}

// The result lasts until the next call.
static Float4 *make_input(Subject subject, Vec3 wo)
{
    static Float4 input[HEADER + GRID_POINTS];
    input[0] = vec_float4(wo, 0);
    input[1] = (Float4){(float)subject.kind, subject.is_behind, 0, 0};
    input[2] = (Float4){subject.alpha_x, subject.alpha_y, subject.eta, 0};
    return input;
}

static Samples draw(Rig *rig, Subject subject, Vec3 wo)
{
    static Float4 output[SAMPLES][2], directions[SAMPLES];
    static uint64_t random = 1;
    Float4 *input = make_input(subject, wo);
    for (size_t i = 0; i < SAMPLES; ++i)
        for (int k = 0; k < 3; ++k)
            (&input[HEADER + i].x)[k] = (float)least(next_uniform(&random), 0x1.fffffep-1);
    run_probe(rig, "sample", input, (HEADER + SAMPLES) * sizeof *input, output, sizeof output, SAMPLES);
    Samples samples = {.directions = directions};
    for (size_t i = 0; i < SAMPLES; ++i) {
        directions[i] = output[i][0];
        Vec3 weight = vec_scale(vec_load(&output[i][1].x), 1.0 / SAMPLES);
        samples.albedo = vec_add(samples.albedo, weight);
        samples.rough_albedo = vec_add(samples.rough_albedo, vec_scale(weight, 1 - output[i][1].w));
    }
    return samples;
}

static Float4 *evaluate(Rig *rig, Subject subject, Vec3 wo, const Float4 *directions, uint32_t count)
{
    static Float4 output[GRID_POINTS];
    Float4 *input = make_input(subject, wo);
    memcpy(input + HEADER, directions, count * sizeof *input);
    run_probe(rig, "evaluate", input, (HEADER + count) * sizeof *input, output, count * sizeof *output, count);
    return output;
}

static double excess_of(Rig *rig, Subject sampled, Subject evaluated, double cosine)
{
    Samples samples = draw(rig, sampled, view_at(cosine));
    return chi_square_excess(samples.directions, SAMPLES,
                             evaluate(rig, evaluated, view_at(cosine), grid_directions(), GRID_POINTS));
}

static void check_sampling(Rig *rig, Subject subject, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(COSINES); ++i) {
        double excess = excess_of(rig, subject, subject, COSINES[i]);
        if (!(excess < 4.5))
            fail_msg("%s at cosine %g: samples and pdf differ by %.1f standard deviations", name, COSINES[i], excess);
    }
}

static const Subject ROUGH_LOBES[] = {{.kind = DIFFUSE},
                                      {.kind = TRANSLUCENT},
                                      {SHEEN, 0.3F, 0.3F, 1, false},
                                      {CONDUCTOR, 0.15F, 0.15F, 0.2F, false},
                                      {CONDUCTOR, 0.1F, 0.6F, 0.2F, false},
                                      {SCHLICK, 1, 1, 0.04F, false},
                                      {DIELECTRIC, 0.4F, 0.4F, 1.5F, false},
                                      {DIELECTRIC, 0.3F, 0.6F, 1 / 1.5F, false}};

static void lobes_sample_their_pdfs(void **state)
{
    Rig rig;
    open_material(&rig, "\"diffuse\"");
    for (size_t i = 0; i < COUNT_OF(ROUGH_LOBES); ++i)
        check_sampling(&rig, ROUGH_LOBES[i], text("lobe %zu", i));
    // The test itself must notice a roughness that is 5% off.
    assert_true(excess_of(&rig, (Subject){SCHLICK, 0.3F, 0.3F, 1, false}, (Subject){SCHLICK, 0.315F, 0.315F, 1, false},
                          0.9) > 5);
    close_rig(&rig);
}

static void materials_sample_their_pdfs(void **state)
{
    static const char *const materials[] = {
        "\"coateddiffuse\" \"float roughness\" 0.05",
        "\"coateddiffuse\"",
        "\"diffusetransmission\" \"rgb transmittance\" [.1 .6 .2]",
        "\"principled\" \"float metallic\" .3 \"float transmission\" .4 \"float coat\" 1 \"float coatroughness\" .4 "
        "\"float sheen\" .5 \"float roughness\" .6",
        "\"substrate\" \"float uroughness\" .02",
        "\"translucent\"",
        "\"matte\" \"float sigma\" 30",
        "\"disney\" \"float metallic\" .3 \"float spectrans\" .4 \"float clearcoat\" 4 \"float clearcoatgloss\" 0 "
        "\"float sheen\" 1 \"float roughness\" .7 \"bool thin\" true"};
    for (size_t i = 0; i < COUNT_OF(materials); ++i) {
        Rig rig;
        open_material(&rig, materials[i]);
        check_sampling(&rig, (Subject){.kind = MATERIAL}, materials[i]);
        check_sampling(&rig, (Subject){.kind = MATERIAL, .is_behind = true}, materials[i]);
        close_rig(&rig);
    }
}

static void lobes_create_no_energy(void **state)
{
    Rig rig;
    open_material(&rig, "\"diffuse\"");
    static const Subject lossless[] = {{.kind = DIFFUSE},
                                       {.kind = TRANSLUCENT},
                                       {.kind = STRAIGHT},
                                       {SCHLICK, 0, 0, 1, false},
                                       {DIELECTRIC, 0, 0, 1.5F, false},
                                       {DIELECTRIC, 0, 0, 0.6F, false},
                                       {DIELECTRIC, 0.5F, 0.5F, 1, false}};
    for (size_t c = 0; c < COUNT_OF(COSINES); ++c) {
        for (size_t i = 0; i < COUNT_OF(lossless); ++i)
            assert_near(draw(&rig, lossless[i], view_at(COSINES[c])).albedo.x, 1, 1e-4, "lossless lobe %zu", i);
        for (size_t i = 0; i < COUNT_OF(ROUGH_LOBES); ++i)
            assert_in_range(1000 * draw(&rig, ROUGH_LOBES[i], view_at(COSINES[c])).albedo.x, 10, 1001);
    }
    // Head-on, a metal reflects ((n - 1)^2 + k^2) / ((n + 1)^2 + k^2), and white GGX of alpha 1 keeps 1 - ln 2.
    assert_near(draw(&rig, (Subject){CONDUCTOR, 0, 0, 0.2F, false}, view_at(1)).albedo.x, 9.64 / 10.44, 1e-4,
                "a metal");
    assert_near(draw(&rig, (Subject){SCHLICK, 1, 1, 1, false}, view_at(1)).albedo.x, 1 - M_LN2, 0.01,
                "the roughest GGX");
    close_rig(&rig);
}

static void reflection_is_reciprocal(void **state)
{
    Rig rig;
    open_material(&rig, "\"coateddiffuse\" \"float roughness\" 0.1");
    Vec3 a = view_at(0.8), b = vec_unit((Vec3){-0.9, -0.2, 0.4});
    Float4 to_a = vec_float4(a, 0), to_b = vec_float4(b, 0);
    for (size_t i = 0; i <= COUNT_OF(ROUGH_LOBES); ++i) {
        Subject subject = i < COUNT_OF(ROUGH_LOBES) ? ROUGH_LOBES[i] : (Subject){.kind = MATERIAL};
        double forward = evaluate(&rig, subject, a, &to_b, 1)->x / b.z;
        assert_near(evaluate(&rig, subject, b, &to_a, 1)->x / a.z, forward, 1e-4, "subject %zu", i);
    }
    close_rig(&rig);
}

static Samples draw_material(const char *material, double cosine, Vec3 *integral)
{
    Rig rig;
    open_material(&rig, material);
    const Float4 *values = evaluate(&rig, (Subject){.kind = MATERIAL}, view_at(cosine), grid_directions(), GRID_POINTS);
    *integral = vec_splat(0);
    for (size_t i = 0; i < GRID_POINTS; ++i)
        *integral = vec_add(*integral, vec_scale(vec_load(&values[i].x), 4 * M_PI / GRID_POINTS));
    Samples samples = draw(&rig, (Subject){.kind = MATERIAL}, view_at(cosine));
    close_rig(&rig);
    return samples;
}

// A stack has no pdf to test, but its two random walks must find the same energy.
static void stacks_evaluate_what_they_sample(void **state)
{
    static const char *const materials[] = {
        "\"coatedconductor\" \"float conductor.roughness\" 0.1",
        "\"coatedconductor\" \"float interface.roughness\" 0.1",
        "\"coatedconductor\" \"float interface.roughness\" 0.1 \"float conductor.roughness\" 0.2",
        "\"coateddiffuse\" \"float roughness\" 0.1 \"rgb albedo\" [.9 .5 .1] \"float thickness\" 0.7 \"float g\" 0.5"};
    for (size_t i = 0; i < COUNT_OF(materials); ++i) {
        Vec3 integral,
            sampled = draw_material(text("%s \"integer maxdepth\" 100", materials[i]), 0.7, &integral).rough_albedo;
        assert_colour(integral, sampled.x, sampled.y, sampled.z, 0.02, "%s", materials[i]);
    }
}

// An all but clear medium makes the same coating a stack.
static void the_closed_form_coating_matches_the_walk(void **state)
{
    static const char *const coatings[] = {"", "\"float roughness\" 0.1", "\"texture roughness\" \"r\"",
                                           "\"float roughness\" 0.7 \"float eta\" 2 \"float thickness\" 0.2",
                                           "\"integer maxdepth\" 4"};
    for (size_t i = 0; i < COUNT_OF(coatings); ++i) {
        for (size_t c = 0; c < COUNT_OF(COSINES); c += 2) {
            const char *material = text("\"coateddiffuse\" \"rgb reflectance\" [1 .5 .1] %s", coatings[i]);
            Vec3 ignored,
                walked = draw_material(text("%s \"float albedo\" 1e-6", material), COSINES[c], &ignored).albedo;
            assert_colour(draw_material(material, COSINES[c], &ignored).albedo, walked.x, walked.y, walked.z, 0.025,
                          "%s", material);
        }
    }
}

static void white_principled_materials_keep_their_energy(void **state)
{
    static const char *const settings[] = {"",
                                           "\"float roughness\" 0",
                                           "\"float roughness\" 1 \"float specular\" 1",
                                           "\"float metallic\" 1 \"float roughness\" 0.8",
                                           "\"float coat\" 1 \"float metallic\" 0.5",
                                           "\"float sheen\" 1",
                                           "\"float transmission\" 1 \"float roughness\" 0"};
    for (size_t i = 0; i < COUNT_OF(settings); ++i) {
        for (size_t c = 0; c < COUNT_OF(COSINES); c += 2) {
            Vec3 ignored;
            Samples samples =
                draw_material(text("\"principled\" \"float basecolor\" 1 %s", settings[i]), COSINES[c], &ignored);
            assert_colour(samples.albedo, 1, 1, 1, 0.015, "%s at cosine %g", settings[i], COSINES[c]);
        }
    }
}

RUN_TESTS(TEST(lobes_sample_their_pdfs), TEST(materials_sample_their_pdfs), TEST(lobes_create_no_energy),
          TEST(reflection_is_reciprocal), TEST(stacks_evaluate_what_they_sample),
          TEST(the_closed_form_coating_matches_the_walk), TEST(white_principled_materials_keep_their_energy))
