// Lights: sampling against the pdf, and the chances with which they are picked.
#include "support/rig.h"
#include "support/testing.h"

#include <string.h>

enum { SAMPLES = 40000 };

static Float4 input[2 + GRID_POINTS];

static void fill_with_random(size_t first, size_t count)
{
    static uint64_t random = 1;
    for (size_t i = 0; i < 4 * count; ++i)
        (&input[first + i / 4].x)[i % 4] = (float)least(next_uniform(&random), 0x1.fffffep-1);
}

// The light is seen from the world's origin.
static void check_sampling(const char *world)
{
    static Float4 output[SAMPLES][2], directions[SAMPLES], densities[GRID_POINTS];
    Rig rig;
    open_rig(&rig, save_text("light.pbrt", text("WorldBegin AreaLightSource \"diffuse\" %s", world)),
             (RigOptions){.probe = "lights.cl"});
    input[0] = vec_float4(vec_scale(rig.packed.origin, -1), 0);
    fill_with_random(1, SAMPLES);
    run_probe(&rig, "sample", input, (1 + SAMPLES) * sizeof *input, output, sizeof output, SAMPLES);
    memcpy(input + 1, grid_directions(), sizeof densities);
    run_probe(&rig, "evaluate", input, (1 + GRID_POINTS) * sizeof *input, densities, sizeof densities, GRID_POINTS);
    close_rig(&rig);
    size_t mismatches = 0;
    for (size_t i = 0; i < SAMPLES; ++i) {
        directions[i] = output[i][0];
        mismatches += fabsf(output[i][0].w - output[i][1].w) > 2e-3F * output[i][0].w;
    }
    double excess = chi_square_excess(directions, SAMPLES, densities);
    if (!(excess < 4.5) || mismatches > SAMPLES / 1000)
        fail_msg("%s: %.1f standard deviations off, and %zu samples have two pdfs", world, excess, mismatches);
}

static void triangles_sample_their_pdfs(void **state)
{
    check_sampling("Shape \"trianglemesh\" \"point3 P\" [1 -2 -1  1.5 2 -1  0.5 0 2]");
    check_sampling("Shape \"trianglemesh\" \"point3 P\" [-9 -9 0.3  9 -7 0.3  0 9 0.2]");
    // Far enough to be sampled by area, and long enough to cross several cells.
    check_sampling("Shape \"trianglemesh\" \"point3 P\" [5 -2 -1  5 2 1  5 1.9 1.35]");
}

static void shapes_sample_their_pdfs(void **state)
{
    check_sampling("Translate 2 1 0.5 Shape \"sphere\" \"float radius\" 1.5");
    check_sampling("Translate 0.5 0.2 0 Shape \"sphere\"");
    check_sampling("Translate 2 1 0 Rotate 40 1 2 3 Scale 1 2 0.5 Shape \"sphere\"");
    check_sampling("Translate 2 0 0 Rotate 100 0 1 1 Shape \"sphere\" \"float zmin\" -0.5 \"float phimax\" 250");
    check_sampling(
        "Translate 0 2 0 Rotate 70 1 0 0 Scale 2 1 1 Shape \"disk\" \"float innerradius\" 0.3 \"float phimax\" 300");
    check_sampling("Translate -2 0 0 Rotate 30 1 1 0 Shape \"cylinder\" \"float phimax\" 300");
    check_sampling("Shape \"bilinearmesh\" \"point3 P\" [2 -1 -1  3 2 -1  2.5 -1 1  1.2 1 2]");
}

static void environments_sample_their_pdfs(void **state)
{
    enum { WIDTH = 40, HEIGHT = 20 };
    float pixels[WIDTH * WIDTH][3];
    uint64_t random = 5;
    for (size_t i = 0; i < COUNT_OF(pixels); ++i)
        pixels[i][0] = pixels[i][1] = pixels[i][2] = i % 7 == 0 || i / WIDTH == 5 ? 0
                                                     : i == 340                   ? 60
                                                                                  : (float)next_uniform(&random);
    save_pfm("square.pfm", WIDTH, WIDTH, pixels[0]);
    save_pfm("wide.pfm", WIDTH, HEIGHT, pixels[0]);
    check_sampling("LightSource \"infinite\"");
    check_sampling("Rotate 50 1 2 3 LightSource \"infinite\" \"string filename\" \"square.pfm\"");
    check_sampling("Rotate 50 1 2 3 Scale 2 2 -2 LightSource \"infinite\" \"string filename\" \"wide.pfm\"");
}

enum { LIGHTS = 302 };

static const char *many_lights(void)
{
    static const char *const kinds[] = {
        "LightSource \"point\"",
        "LightSource \"spot\" \"float coneangle\" 50",
        "AreaLightSource \"diffuse\" Shape \"sphere\" \"float radius\" 0.2",
        "AreaLightSource \"diffuse\" Shape \"disk\"",
        "AreaLightSource \"diffuse\" Shape \"trianglemesh\" \"point3 P\" [0 0 0 1 0 0 0 1 0]",
        "AreaLightSource \"diffuse\" \"bool twosided\" true Scale -1 1 1 Shape \"trianglemesh\" \"point3 P\" [0 0 0 2 "
        "0 0 0 1 0]"};
    const char *scene = "WorldBegin LightSource \"distant\" LightSource \"distant\" \"float scale\" 5";
    uint64_t random = 3;
    for (size_t i = 0; i < LIGHTS - 2; ++i) {
        Vec3 place = vec_scale(next_direction(&random), 6 * next_uniform(&random)), axis = next_direction(&random);
        scene = text("%s\nAttributeBegin Translate %g %g %g Rotate 130 %g %g %g %s AttributeEnd", scene, place.x,
                     place.y, place.z, axis.x, axis.y, axis.z, kinds[i % COUNT_OF(kinds)]);
    }
    return save_text("many.pbrt", scene);
}

static void check_picks(const Float4 *picks, const Float4 *ratings)
{
    double seen[LIGHTS] = {0}, sum = 0, freedom = 0, total = 0;
    for (size_t i = 0; i < SAMPLES; ++i) {
        assert_true(fabsf(picks[i].y - picks[i].z) <= 1e-4F * picks[i].y);
        seen[(size_t)picks[i].x] += picks[i].y > 0;
    }
    for (size_t light = 0; light < LIGHTS; ++light) {
        double expected = (double)ratings[light].x * SAMPLES;
        assert_true(ratings[light].x > 0 || !(ratings[light].y > 0)); // no light that reaches the point is left out
        sum += expected >= 10 ? pow(seen[light] - expected, 2) / expected : 0;
        freedom += expected >= 10;
        total += ratings[light].x;
    }
    assert_true(total > 0.5 && total < 1.0001);
    assert_true(freedom >= 2 && sum < freedom + 6 * sqrt(2 * freedom));
}

static void lights_are_picked_by_their_chances(void **state)
{
    static Float4 picks[SAMPLES], ratings[LIGHTS];
    Rig rig;
    open_rig(&rig, many_lights(), (RigOptions){.probe = "lights.cl"});
    uint64_t random = 4;
    for (int point = 0; point < 60; ++point) {
        input[0] = vec_float4(vec_scale(next_direction(&random), 9 * next_uniform(&random)), 0);
        input[1] = vec_float4(vec_scale(next_direction(&random), point % 4 != 0), 0);
        fill_with_random(2, SAMPLES);
        run_probe(&rig, "pick", input, (2 + SAMPLES) * sizeof *input, picks, sizeof picks, SAMPLES);
        run_probe(&rig, "rate", input, (2 + LIGHTS) * sizeof *input, ratings, sizeof ratings, LIGHTS);
        check_picks(picks, ratings);
    }
    close_rig(&rig);
}

RUN_TESTS(TEST(triangles_sample_their_pdfs), TEST(shapes_sample_their_pdfs), TEST(environments_sample_their_pdfs),
          TEST(lights_are_picked_by_their_chances))
