// The kernels' polynomials, maps and sample sequence.
#include "support/rig.h"
#include "support/testing.h"

#include <half.h>

enum { COUNT = 65536 };

typedef struct {
    float v[8];
} Eight;

static void probe(const char *kernel, const void *input, size_t input_size, void *output, size_t output_size,
                  uint32_t count)
{
    Rig rig;
    open_rig(&rig, save_text("empty.pbrt", "WorldBegin"), (RigOptions){.probe = "maths.cl"});
    run_probe(&rig, kernel, input, input_size, output, output_size, count);
    close_rig(&rig);
}

static void approximations_keep_their_promises(void **state)
{
    uint64_t random = 1;
    Float4 *in = SCRATCH(Float4, COUNT);
    Eight *out = SCRATCH(Eight, COUNT);
    for (size_t i = 0; i < COUNT; ++i)
        in[i] = vec_float4(vec_scale(next_direction(&random), 2), exp(60 * next_uniform(&random) - 30));
    probe("approximate", in, COUNT * sizeof *in, out, COUNT * sizeof *out, COUNT);
    for (size_t i = 0; i < COUNT; ++i) {
        const float *got = out[i].v;
        assert_true(fabs(got[0] - cos(2 * M_PI * in[i].x)) < 1e-6 && fabs(got[1] - sin(2 * M_PI * in[i].x)) < 1e-6);
        assert_true(fabsf(got[2] - atan2f(in[i].y, in[i].z)) < 6e-7F);
        assert_true(fabsf(got[3] - log2f(in[i].w)) < 0.01F);
        assert_true(got[4] == imath_half_to_float((uint16_t)i) || (i & 0x7c00) == 0x7c00);
    }
}

static void maps_of_the_sphere_invert(void **state)
{
    uint64_t random = 2;
    Float4 *in = SCRATCH(Float4, COUNT);
    Eight *out = SCRATCH(Eight, COUNT);
    for (size_t i = 0; i < COUNT; ++i)
        in[i] = vec_float4(i < 6 ? (Vec3){i / 2 == 0, i / 2 == 1, i / 2 == 2} : next_direction(&random), 0);
    for (size_t i = 0; i < 6; i += 2)
        in[i] = (Float4){-in[i].x, -in[i].y, -in[i].z, 0};
    probe("round_trip", in, COUNT * sizeof *in, out, COUNT * sizeof *out, COUNT);
    for (size_t i = 0; i < COUNT; ++i)
        for (size_t map = 0; map < 2; ++map)
            assert_true(vec_length(vec_sub(vec_load(out[i].v + 4 * map), vec_load(&in[i].x))) < 5e-6);
}

// Any aligned run of 1024 samples has one in each of 1024 strips, and of 32 x 32 cells for a leading pair.
static void samples_are_stratified(void **state)
{
    enum { RUN = 1024 };
    static const uint32_t firsts[] = {0, 5 * RUN, MAX_SAMPLES - RUN};
    float(*points)[16] = scratch(RUN, sizeof *points);
    for (size_t run = 0; run < COUNT_OF(firsts); ++run) {
        probe("draw", firsts + run, sizeof *firsts, points, RUN * sizeof *points, RUN);
        for (int d = 0; d < 9; ++d) {
            int strips[RUN] = {0}, cells[RUN] = {0};
            double product = 0;
            for (int i = 0; i < RUN; ++i) {
                assert_int_equal(++strips[(int)(points[i][d] * RUN)], 1);
                if (d == 0 || d == 4)
                    assert_int_equal(++cells[(int)(points[i][d] * 32) * 32 + (int)(points[i][d + 1] * 32)], 1);
                product += (points[i][d] - 0.5) * (points[i][(d + 4) % 9] - 0.5) * 12 / RUN;
            }
            assert_true(fabs(product) < 0.15); // dimensions of different streams are not correlated
        }
    }
}

RUN_TESTS(TEST(approximations_keep_their_promises), TEST(maps_of_the_sphere_invert), TEST(samples_are_stratified))
