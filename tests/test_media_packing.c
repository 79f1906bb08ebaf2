// Media that a scene's own text describes, from the statement to the heap.
#include "support/media.h"
#include "support/rig.h"

#include <stdio.h>

#define FOG NAMED("homogeneous")
#define PAIR NAMED("uniformgrid") "\"integer nx\" 2 "
#define BALLS NAMED("metaballs") "\"point3 P\" [0 0 0  1 0 0] "

static void homogeneous_media_have_their_coefficients(void **state)
{
    const Medium *medium = pack_medium("Scale 2 2 2 " FOG "\"rgb sigma_a\" [1 2 3] \"float scale\" 2 \"float g\" .3");
    assert_colour(vec_xyz(medium->absorption), 2, 4, 6, 1e-5, "absorption");
    assert_colour(vec_xyz(medium->scattering), 2, 2, 2, 1e-5, "scattering");
    assert_near(medium->step, 4.0 / 50, 1e-5, "step");
    assert_true(medium->g == .3F && !medium->majorants && !medium->see_through &&
                (uintptr_t)medium % BVH_ALIGNMENT == 0);
    const Surface *surface = packed_at(medium->surface);
    assert_true(surface->alpha == 1 && ((const Material *)packed_at(surface->material))->kind == MATERIAL_MEDIUM);
    const SceneHeader *header = packed_at(0);
    assert_true(header->has_see_through && !header->can_hit_light);

    medium = pack_medium(FOG "\"string preset\" \"Wholemilk\" \"rgb Le\" [1 2 3] \"float Lescale\" 2");
    assert_colour(vec_xyz(medium->scattering), 2.55, 3.21, 3.77, 1e-4, "milk");
    assert_colour(vec_xyz(medium->emission), 2, 4, 6, 1e-4, "emission");
    assert_true(((const SceneHeader *)packed_at(0))->can_hit_light);
    assert_false(pack_text("WorldBegin " FOG "Shape \"sphere\"")->packed.features & FEATURE_VOLUMES);
}

static const Surface *surface_of(size_t shape)
{
    // The shapes' surfaces follow the table of Sobol points.
    const char *table = packed_at(((const SceneHeader *)packed_at(0))->sobol);
    return (const Surface *)(table + sizeof(uint32_t[SOBOL_INDEX_BYTES][256][4])) + shape;
}

static void parts_carry_the_media_inside_them(void **state)
{
    const PackedMedia *result = pack_text(
        "MediumInterface \"\" \"air\" Camera \"perspective\" WorldBegin ObjectBegin \"o\" Translate 5 0 0 " FOG
        "MediumInterface \"m\" \"air\" Shape \"sphere\" MediumInterface \"\" \"m\" Shape \"sphere\" \"float radius\" "
        ".5 "
        "MediumInterface \"m\" Shape \"disk\" ObjectEnd ObjectInstance \"o\" "
        "MakeNamedMedium \"air\" \"string type\" \"homogeneous\"");
    assert_true(result->packed.features & FEATURE_VOLUMES && result->packed.features & FEATURE_SHADERS);
    const MediumSides *skin = packed_at(surface_of(0)->sides), *bubble = packed_at(surface_of(1)->sides);
    assert_true(surface_of(0)->sides && surface_of(1)->sides && !surface_of(2)->sides);
    assert_true(skin->outside == ((const SceneHeader *)packed_at(0))->camera_medium && !skin->outside_is_carried);
    assert_true(!bubble->inside && bubble->outside == skin->inside && bubble->outside_is_carried);
    assert_true(packed_medium(skin->outside)->face == 1 && packed_medium(skin->inside)->face == 2);
    assert_colour(apply_affine(packed_medium(skin->inside)->to_own, (Vec3){1, 0, 0}), 1, 0, 0, 1e-5, "object's space");
    assert_colour(apply_affine(packed_medium(skin->outside)->to_own, (Vec3){0}), 4, 0, 0, 1e-5, "render space");
}

enum { NX = 70, NY = 11, NZ = 19, VOXELS = NX * NY * NZ };

static double dense_value(const float *values, Vec3 p)
{
    double sum = 0;
    for (int corner = 0; corner < 8; ++corner) {
        int x = (int)floor(p.x) + (corner & 1), y = (int)floor(p.y) + (corner >> 1 & 1),
            z = (int)floor(p.z) + corner / 4;
        if (x >= 0 && x < NX && y >= 0 && y < NY && z >= 0 && z < NZ)
            sum += values[(z * NY + y) * NX + x] * (1 - fabs(p.x - x)) * (1 - fabs(p.y - y)) * (1 - fabs(p.z - z));
    }
    return sum;
}

static void bricks_blend_as_the_grid_does_and_cells_bound_them(void **state)
{
    uint64_t random = 1;
    float *values = SCRATCH(float, VOXELS);
    char *list = SCRATCH(char, (size_t)8 * VOXELS), *end = list;
    for (int i = 0; i < VOXELS; ++i) {
        values[i] = i % NX < 30 ? floorf(100 * (float)pow(next_uniform(&random), 40)) : i % NX < 50 ? 0 : 3;
        end += sprintf(end, "%g ", values[i]);
    }
    const Medium *medium = pack_medium(
        text(NAMED("heterogeneous") "\"integer nx\" %d \"integer ny\" %d \"integer nz\" %d \"point3 p1\" [%d %d %d] "
                                    "\"rgb sigma_a\" [1 0 2] \"rgb sigma_s\" [0 2 1] \"float density\" [%s]",
             NX, NY, NZ, NX, NY, NZ, list));
    for (int i = 0; i < 50000; ++i) {
        Vec3 p = {NX * next_uniform(&random), NY * next_uniform(&random), NZ * next_uniform(&random)};
        double got = grid_value(medium->fields[FIELD_DENSITY].grids[0], p),
               want = dense_value(values, vec_sub(p, vec_splat(.5)));
        assert_true(want == 0 ? got == 0 : fabs(got - want) < 1e-3);
        assert_true(majorant_at(medium, p) >= 3 * got);
    }
    assert_true(majorant_at(medium, (Vec3){40, 5, 5}) == 0 && majorant_at(medium, (Vec3){NX + .01, 5, 5}) == 0);
    assert_near(majorant_at(medium, (Vec3){NX - .01, 5, 5}), 9, 1e-4, "a tight bound");
    assert_near(medium->step, 1, 1e-5, "step");
}

static void signed_grids_keep_their_zeros(void **state)
{
    const Medium *medium = pack_medium(
        NAMED("uniformgrid") "\"integer nx\" 4 \"float density\" [1 1 1 1] "
                             "\"float vel.x\" [-.37 0 0 .91] \"float vel.y\" [0 0 0 0] \"float vel.z\" [-1 -1 0 -3]");
    const Address *grids = medium->fields[FIELD_VELOCITY].grids;
    assert_true(grid_value(grids[0], (Vec3){.5, .5, .5}) == 0 && grid_value(grids[2], (Vec3){.625, .5, .5}) == 0);
    assert_near(grid_value(grids[0], (Vec3){.125, .5, .5}), -.37, 1e-4, "the least");
    assert_near(grid_value(grids[0], (Vec3){.875, .5, .5}), .91, 1e-4, "the most");
}

static void colour_grids_and_clouds_are_bounded(void **state)
{
    const Medium *medium =
        pack_medium(NAMED("rgbgrid") "\"integer nx\" 2 \"rgb sigma_a\" [1 2 3  0 7 0] \"float scale\" 2");
    assert_near(grid_value(medium->fields[FIELD_ABSORPTION].grids[2], (Vec3){.25, .5, .5}), 3, 1e-4, "blue");
    assert_near(majorant_at(medium, vec_splat(.5)), 2 * (7 + 1), 1e-4, "green");
    medium = pack_medium(NAMED("cloud") "\"point3 p1\" [2 1 1] \"float frequency\" 3");
    assert_true(medium->is_cloud && medium->cloud_frequency == 3 && majorant_at(medium, (Vec3){2.1, .5, .5}) == 0);
    assert_near(majorant_at(medium, (Vec3){1.9, .5, .5}), 2, 1e-4, "a cloud");
}

static void temperatures_index_a_table_of_black_bodies(void **state)
{
    const Medium *medium =
        pack_medium(PAIR "\"float density\" [1 1] \"float temperature\" [0 3260] "
                         "\"float temperatureoffset\" 10 \"float temperaturescale\" 2 \"float Lescale\" [1 4]");
    const Float4 *table = packed_at(medium->blackbody);
    assert_near(medium->temperature_start, 60, 1e-5, "100 K");
    assert_near((3260 - 60) * medium->temperature_rate, BLACKBODY_STEPS, 1e-5, "the hottest");
    // At 6500 K the spectrum is 0.9 of its peak where the eye is keenest, and the eye's curve sums to 106.9.
    assert_near(vec_dot(vec_xyz(table[BLACKBODY_STEPS]), (Vec3){.2126, .7152, .0722}), 95, .02, "luminance");
    assert_true(table[0].x == 0 && table[60].x > 5 * table[60].y && medium->emission.x == 1);
    assert_near(grid_value(medium->fields[FIELD_EMISSION].grids[0], (Vec3){.75, .5, .5}), 4, 1e-4, "Lescale");
}

static void metaballs_sum_and_give_a_shader_their_means(void **state)
{
    save_text(
        "s.vfl",
        "surface s(float density = 0; vector Cd = 0; float gain = 1) { Of = density * gain; F = diffuse() * Cd; }");
    const Medium *medium = pack_medium(
        BALLS "\"float weight\" [1 3] \"rgb Cd\" [1 0 0  0 0 1] \"string shader\" \"s.vfl\" \"float gain\" 2");
    const VoxelField *named = packed_at(medium->named_fields.fields);
    const Surface *surface = packed_at(medium->surface);
    const ShaderUse *use = packed_at(((const Material *)packed_at(surface->material))->shader);
    const ShaderValue *values = packed_at(use->values);
    assert_true(medium->named_fields.count == 2 && named[0].name == values[0].name && named[1].name == values[1].name);
    assert_true(medium->see_through && surface->flags & SURFACE_HAS_SHADER && values[2].value.x == 2);
    assert_near(grid_value(named[0].grids[0], (Vec3){.5, 0, 0}), 4 * pow(.75, 3), 1e-3, "the sum");
    assert_near(grid_value(named[1].grids[2], (Vec3){.5, 0, 0}), .75, 1e-3, "the mean");
    assert_near(grid_value(named[1].grids[0], (Vec3){-.99, 0, 0}), 1, 1e-3, "the mean at the edge");
    assert_true(grid_value(named[0].grids[0], (Vec3){0, 0, 1.01}) == 0 && majorant_at(medium, (Vec3){0, 0, 1.01}) > 0);
    assert_true(majorant_at(medium, (Vec3){-1.4, 1.4, 1.4}) == 0);
}

static void cells_cover_where_velocity_carries_smoke(void **state)
{
    pack_text("Camera \"perspective\" \"float shutterclose\" .5 WorldBegin " BALLS "\"vector3 vel\" [0 8 0] " IN_BALL);
    const Medium *medium = packed_medium(1);
    uint64_t random = 1;
    double farthest = 0;
    for (int i = 0; i < 50000; ++i) {
        Vec3 p = vec_scale(next_direction(&random), 6 * next_uniform(&random)), before = p;
        before.y -= .5 * next_uniform(&random) * grid_value(medium->fields[FIELD_VELOCITY].grids[1], p);
        double density = grid_value(medium->fields[FIELD_DENSITY].grids[0], before);
        assert_true(majorant_at(medium, p) >= 2 * density);
        farthest = density > 0 ? most(farthest, p.y) : farthest;
    }
    assert_near(farthest, 4.8, .06, "the leading edge");
}

static void bad_media_are_refused(void **state)
{
    save_text("s.vfl", "surface s(float Cd = 0) { Of = Cd; F = diffuse(); }");
    static const char *const cases[][2] = {
        {"MediumInterface \"other\" " FOG, "no medium named \"other\""},
        {FOG FOG, "already defined"},
        {NAMED("smoke"), "no type \"smoke\""},
        {FOG "\"rgb sigma_a\" [1 -1 1]", "sigma_a must be"},
        {FOG "\"string preset\" \"Wholemlk\"", "Wholemilk"},
        {FOG "\"string displacement\" \"d.vfl\"", "one of type \"homogeneous\" has none"},
        {"Scale 1 0 1 " FOG, "flatten"},
        {PAIR, "needs \"float density\""},
        {PAIR "\"float density\" [1 2 3]", "needs 2 numbers"},
        {PAIR "\"float density\" [1 -2]", "negative"},
        {PAIR "\"float density\" [1 2] \"float temperature\" [1 2] \"rgb Le\" [1 1 1]", "not both"},
        {PAIR "\"float density\" [1 2] \"float vel.x\" [1 2]", "vel.y"},
        {PAIR "\"float density\" [1 2] \"float unread\" [1 2]", "unread"},
        {NAMED("rgbgrid"), "sigma_s"},
        {NAMED("metaballs"), "point3 P"},
        {BALLS "\"float radius\" [1 2 3]", "needs 2 numbers"},
        {BALLS "\"float radius\" -1", "negative"},
        {BALLS "\"float voxelsize\" 1e-6", "Raise voxelsize"},
        {BALLS "\"float voxelsize\" 1e-6 \"float radius\" 1e-5", "voxels wide"},
        {BALLS "\"rgb Cd\" [1 0 0  0 0 1] \"string shader\" \"s.vfl\"", "holds vectors"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); ++i)
        expect_refusal(cases[i][0], cases[i][1]);
    free_media();
}

RUN_TESTS(TEST(homogeneous_media_have_their_coefficients), TEST(parts_carry_the_media_inside_them),
          TEST(bricks_blend_as_the_grid_does_and_cells_bound_them), TEST(signed_grids_keep_their_zeros),
          TEST(colour_grids_and_clouds_are_bounded), TEST(temperatures_index_a_table_of_black_bodies),
          TEST(metaballs_sum_and_give_a_shader_their_means), TEST(cells_cover_where_velocity_carries_smoke),
          TEST(bad_media_are_refused))
