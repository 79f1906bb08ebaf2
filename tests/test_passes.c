// The passes, holdouts, ambient occlusion and the limits by kind of lobe.
#include "scene/mattes.h"
#include "support/pictures.h"

#include <string.h>

#define EVERYTHING SOURCE_FOLDER "/tests/scenes/everything.pbrt"
#define FURNACE INSIDE "AreaLightSource \"diffuse\" \"bool twosided\" true "
#define DIFFUSE(colour) "Material \"diffuse\" \"rgb reflectance\" [" colour "] "
#define MIRROR "Material \"conductor\" \"rgb reflectance\" [0.5 0.5 0.5] "
#define GLASS "Material \"dielectric\" "
#define LEFT "Translate -1 0 0 "
#define RIGHT "Translate 1 0 0 "

static const char *const LIGHT_LAYERS[] = {"emission",
                                           "background",
                                           "diffuse_direct",
                                           "glossy_direct",
                                           "transmission_direct",
                                           "subsurface_direct",
                                           "scatter_direct",
                                           "diffuse_indirect",
                                           "glossy_indirect",
                                           "transmission_indirect",
                                           "subsurface_indirect",
                                           "scatter_indirect"};

static TesseraOptions with_passes(const char *passes, int64_t samples)
{
    TesseraOptions options = test_options(samples);
    options.passes = passes;
    return options;
}

static Shot layer(Shot shot, const char *name) { return from_channel(shot, text("%s.R", name)); }

static void check_sum(Shot shot, const char *const *layers, size_t count)
{
    Vec3 *sums = SCRATCH(Vec3, shot.pixels);
    for (size_t k = 0; k < count; ++k) {
        const float *values = layer(shot, layers[k]).values;
        for (size_t i = 0; i < shot.pixels; ++i)
            sums[i] = vec_add(sums[i], vec_load(values + i * shot.stride));
    }
    for (size_t i = 0; i < shot.pixels; ++i) {
        Vec3 whole = vec_load(shot.values + i * shot.stride);
        assert_colour(sums[i], whole.x, whole.y, whole.z, 1e-4, "pixel %zu", i);
    }
}

static void direct_light_has_bounced_at_most_once(void **state)
{
    for (int k = 0; k < 2; ++k) {
        TesseraOptions options = with_passes("light", 32);
        options.all_lights = k;
        Shot shot = shoot_with(FURNACE CUBE, options);
        const double wanted[COUNT_OF(LIGHT_LAYERS)] = {[0] = 1, [2] = 0.5, [7] = 0.46875};
        for (size_t i = 0; i < COUNT_OF(LIGHT_LAYERS); ++i)
            assert_near(mean_of(layer(shot, LIGHT_LAYERS[i])).y, wanted[i], wanted[i] > 0 ? 0.01 : 0, "%s",
                        LIGHT_LAYERS[i]);
    }
}

static void light_is_split_by_lobe(void **state)
{
    static const struct {
        const char *scene;
        double light[COUNT_OF(LIGHT_LAYERS)];
    } cases[] = {
        {SKY, {[1] = 1}},
        {SKY MIRROR SQUARE, {[3] = 0.5}},
        {SKY GLASS SQUARE, {[3] = 0.04, [4] = 0.96 / 2.25}},
        {SKY "Material \"diffusetransmission\" \"float reflectance\" 0.2 \"float transmittance\" 0.6 " SQUARE,
         {[2] = 0.2, [4] = 0.6}},
        {"LightSource \"distant\" \"float scale\" 3.14159265 \"point3 to\" [0 0 -1] Material \"diffusetransmission\" "
         "\"float transmittance\" 0.6 " SQUARE,
         {[4] = 0.6}},
        {SKY "Material \"principled\" \"float basecolor\" 0.5 \"float roughness\" 0.2 " SQUARE,
         {[2] = 0.48, [3] = 0.04}},
        {SKY
         "Material \"coateddiffuse\" \"float reflectance\" 1 \"float thickness\" 0 \"integer maxdepth\" 100 " SQUARE,
         {[2] = 0.96, [3] = 0.04}},
        {SKY "Material \"coateddiffuse\" \"float reflectance\" 1 \"float thickness\" 0 \"float albedo\" 1 \"integer "
             "maxdepth\" 100 " SQUARE,
         {[2] = 0.96, [3] = 0.04}},
        {SKY "Material \"thindielectric\" \"float eta\" 1 " SQUARE "Translate 0 0 1 Scale 9 9 1 " MIRROR SQUARE,
         {[9] = 0.5}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        Shot shot = shoot_with(text(ORTHO "%s", cases[i].scene), with_passes("light", 64));
        for (size_t k = 0; k < COUNT_OF(LIGHT_LAYERS); ++k)
            assert_near(mean_of(layer(shot, LIGHT_LAYERS[k])).x, cases[i].light[k], 0.02, "case %zu: %s", i,
                        LIGHT_LAYERS[k]);
    }
}

static void the_light_passes_add_up_and_change_nothing(void **state)
{
    for (int k = 0; k < 3; ++k) {
        TesseraOptions options = with_passes("light,lightgroups,albedo,normal,ao,cryptomatte,samples,motion", 19);
        options.clamp_direct = k ? 0.4 : 0;
        options.clamp_indirect = k ? 0.1 : 0;
        options.profile = k == 2 ? TESSERA_GPU_PROFILE : TESSERA_CPU_PROFILE;
        Shot shot = shoot_file(EVERYTHING, options);
        check_sum(shot, LIGHT_LAYERS, COUNT_OF(LIGHT_LAYERS));
        check_sum(shot, (const char *[]){"ungrouped"}, 1);
        assert_near(mean_of(from_channel(shot, "samples")).x, 19, 0, "samples");
        options.passes = NULL;
        assert_true(difference(shot, shoot_file(EVERYTHING, options), 1) < 1e-3);
    }
}

static void fog_and_shaders_keep_the_sum(void **state)
{
    save_text("mist.vfl", "fog f() { Cf = 0.5 * Cf + 0.2; }");
    save_text("both.vfl", "surface s() { F = diffuse() + 0.3 * specular(reflect(I, normalize(N))); Cf = 0.2 + 0.5 * "
                          "reflectlight(-1, 1); }");
    for (int k = 0; k < 2; ++k) {
        TesseraOptions options = with_passes("light,lightgroups", 8);
        options.engine = k ? TESSERA_RAYTRACE : TESSERA_PBRRAYTRACE;
        Shot shot = shoot_with(
            ORTHO "Atmosphere \"vex\" \"string filename\" \"mist.vfl\" LightSource \"infinite\" \"string lightgroup\" "
                  "\"sky\" " BLOCK("Translate 0 0 0.6 " SQUARE) "Material \"vex\" \"string filename\" \"both.vfl\" "
                                                                "Shape \"sphere\" \"float radius\" 0.5",
            options);
        check_sum(shot, LIGHT_LAYERS, COUNT_OF(LIGHT_LAYERS));
        check_sum(shot, (const char *[]){"ungrouped", "sky"}, 2);
        assert_true(colour_at(layer(shot, "diffuse_direct"), 0.9, 0.9).x > 0.3);
        assert_true(colour_at(layer(shot, k ? "emission" : "glossy_direct"), 0, 0).x > 0.1);
    }
}

static void each_light_group_has_its_own_light(void **state)
{
    Shot shot =
        shoot_with(ORTHO "LightSource \"infinite\" \"rgb L\" [0 0 1] \"string lightgroup\" \"sky\" "
                         "LightSource \"distant\" \"rgb L\" [3.14159265 0 0] \"string lightgroup\" \"key light\" "
                         "LightSource \"distant\" \"rgb L\" [0 3.14159265 0] " BLOCK(LEFT SQUARE) RIGHT GLOW
                   "\"string lightgroup\" \"key light\" " SQUARE,
                   with_passes("lightgroups", 256));
    assert_colour(colour_at(layer(shot, "sky"), -0.5, 0), 0, 0, 0.5, 0.01, "sky");
    assert_colour(colour_at(layer(shot, "key light"), -0.5, 0), 0.5, 0, 0, 0.02, "key");
    assert_colour(colour_at(layer(shot, "key light"), 0.5, 0), 1, 1, 1, 1e-3, "the lamp");
    assert_colour(colour_at(layer(shot, "ungrouped"), -0.5, 0), 0, 0.5, 0, 0.02, "the rest");

    TesseraOptions options = with_passes("light,lightgroups", 1);
    TesseraScene *scene = NULL;
    TesseraPicture *picture = NULL;
    TesseraError error;
    save_text("clash.pbrt", ORTHO "LightSource \"infinite\" \"string lightgroup\" \"background\"");
    assert_int_equal(tessera_load_scene("clash.pbrt", &options, &scene, &error), TESSERA_OK);
    assert_int_equal(tessera_render(scene, &options, &picture, &error), TESSERA_BAD_OPTION);
    assert_non_null(strstr(error.message, "background.R"));
    tessera_free_scene(scene);
}

static void albedo_and_normal_look_through_glass_and_mirrors(void **state)
{
    static const struct {
        const char *scene;
        Vec3 albedo, normal;
        double depth;
    } cases[] = {
        {DIFFUSE("0.2 0.4 0.6") "Rotate 30 0 1 0 Scale 2 2 2 " SQUARE, {0.2, 0.4, 0.6}, {-0.5, 0, -0.866}, 4.98},
        {BLOCK("Translate 0 0 -1 Material \"dielectric\" \"float eta\" 1.01 " SQUARE)
             DIFFUSE("0.2 0.4 0.6") "Rotate 180 0 1 0 " SQUARE,
         {0.2, 0.4, 0.6},
         {0, 0, -1},
         4},
        {BLOCK(MIRROR SQUARE) DIFFUSE("0.2 0.4 0.6") "Translate 0 0 -6 " SQUARE, {0.1, 0.2, 0.3}, {0, 0, 1}, 5},
        {"Material \"conductor\" \"rgb reflectance\" [0.5 0.5 0.5] \"float roughness\" 0.1 " SQUARE,
         {0.5, 0.5, 0.5},
         {0, 0, -1},
         5},
        {"", {0, 0, 0}, {0, 0, 0}, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        Shot shot = shoot_with(text(ORTHO SKY "%s", cases[i].scene), with_passes("albedo,normal,depth", 16));
        assert_colour(mean_of(layer(shot, "albedo")), cases[i].albedo.x, cases[i].albedo.y, cases[i].albedo.z, 0.005,
                      "albedo %zu", i);
        assert_colour(mean_of(from_channel(shot, "normal.X")), cases[i].normal.x, cases[i].normal.y, cases[i].normal.z,
                      0.005, "normal %zu", i);
        assert_near(colour_at(from_channel(shot, "Z"), 0, 0).x, cases[i].depth, 0.005, "depth %zu", i);
    }
}

static void albedo_keeps_the_colour_of_opacity(void **state)
{
    save_text("veil.vfl", "surface s() { F = diffuse(); Of = {0.2, 0.5, 0.8}; }");
    Shot shot =
        shoot_with(ORTHO SKY "Material \"vex\" \"string filename\" \"veil.vfl\" " SQUARE, with_passes("albedo", 16));
    assert_colour(mean_of(layer(shot, "albedo")), 0.1, 0.25, 0.4, 0.01, "albedo");
}

static void unfiltered_passes_are_those_of_the_centre(void **state)
{
#define EDGE "WorldBegin Scale 2 2 1 " SQUARE "Translate 1 0 -1 " SQUARE
    static const char *const scenes[] = {
        "PixelFilter \"gaussian\" \"float xradius\" 6 \"float sigma\" 3 Translate 0 0 5 Camera \"orthographic\" " EDGE,
        "PixelFilter \"sinc\" Translate 0 0 5 Camera \"orthographic\" \"float lensradius\" 1 \"float focaldistance\" "
        "2 " EDGE};
    for (size_t i = 0; i < COUNT_OF(scenes); ++i) {
        TesseraOptions options = with_passes("albedo,depth,position", 4);
        options.filter = tessera_default_options().filter;
        Shot shot = shoot_with(scenes[i], options);
        for (size_t x = 0; x < 32; ++x) {
            assert_near(*pixel_of(from_channel(shot, "Z"), x, 9), x < 16 ? 5 : 4, 1e-5, "depth at %zu", x);
            assert_near(*pixel_of(from_channel(shot, "position.X"), x, 9), ((double)x - 15.5) / 16, 1e-4, "x at %zu",
                        x);
        }
    }
}

// ORTHO has 16 pixels a unit.
static void motion_is_in_pixels_over_the_shutter(void **state)
{
#define STEP "ActiveTransform EndTime Translate 0.25 0.125 0 ActiveTransform All "
    static const struct {
        const char *scene;
        double x, y;
    } cases[] = {
        {ORTHO STEP SQUARE, 4, -2},
        {STEP ORTHO SQUARE, 4, -2},
        {ORTHO SQUARE "\"vector3 velocity\" [0.25 0.125 0]", 4, -2},
        {ORTHO "Shape \"subdivision\" \"point3 P\" [-1 -1 0 1 -1 0 1 1 0 -1 1 0] \"integer indices\" [0 1 2 3] "
               "\"vector3 velocity\" [-0.25 0 1]",
         -4, 0},
        {"Translate 0 0 2 Camera \"perspective\" \"float shutterclose\" 0.5 WorldBegin " STEP "Shape \"disk\"", 1,
         -0.5},
        {ORTHO SQUARE, 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        Vec3 motion = colour_at(from_channel(shoot_with(cases[i].scene, with_passes("motion", 2)), "motion.X"), 0, 0);
        assert_near(motion.x, cases[i].x, 1e-3, "case %zu, x", i);
        assert_near(motion.y, cases[i].y, 1e-3, "case %zu, y", i);
    }
}

// Under a ceiling at a height h, the rays that reach a distance d are those with a cosine below h / d.
static void ambient_occlusion_counts_what_is_near(void **state)
{
    static const char scene[] =
        ORTHO "Scale 50 50 1 " SQUARE "Translate 0 0 -1 " DIFFUSE("0 0 0") SQUARE "\"string invisible\" \"camera\"";
    static const double distances[][2] = {{0.9, 1}, {2, 0.25}, {4, 0.0625}};
    for (size_t i = 0; i < COUNT_OF(distances); ++i) {
        TesseraOptions options = with_passes("ao,light", 32);
        options.ao = 3;
        options.ao_distance = distances[i][0];
        Shot shot = shoot_with(scene, options);
        assert_near(mean_of(from_channel(shot, "ao")).x, distances[i][1], 0.01, "the pass");
        assert_near(mean_of(shot).x, 3 * 0.5 * distances[i][1], 0.01, "the term");
        assert_near(mean_of(layer(shot, "diffuse_direct")).x, mean_of(shot).x, 1e-5, "its class");
    }
}

static void holdouts_cut_a_hole_for_the_camera_alone(void **state)
{
    static const char *const holdouts[] = {SQUARE "\"bool holdout\" true",
                                           "ObjectBegin \"o\" Identity " SQUARE
                                           "ObjectEnd ObjectInstance \"o\" \"bool holdout\" true"};
    for (size_t i = 0; i < COUNT_OF(holdouts); ++i) {
        Shot shot = shoot(text(ORTHO SKY RIGHT GLOW "%s", holdouts[i]), 4);
        assert_colour(colour_at(shot, 0.5, 0), 0, 0, 0, 0, "in the hole");
        assert_near(colour_at(from_channel(shot, "A"), 0.5, 0).x, 0, 0, "its alpha");
        assert_near(colour_at(from_channel(shot, "A"), -0.5, 0).x, 1, 0, "beside it");
        shot = shoot(text(ORTHO BLOCK(MIRROR SQUARE) "Translate 0 0 -6 " GLOW "%s", holdouts[i]), 4);
        assert_near(mean_of(shot).x, 0.5, 0.01, "in a mirror");
    }
    Shot half = shoot(ORTHO SKY SQUARE "\"bool holdout\" true \"float alpha\" 0.25", 16);
    assert_near(mean_of(from_channel(half, "A")).x, 0.75, 0.01, "a cut-out holdout");
}

static void fog_leaves_a_holdout_empty(void **state)
{
    save_text("thick.vfl", "fog f() { Cf = 0.5 * Cf + 0.2; Af = 0.5 * Af + 0.5; }");
    for (int k = 0; k < 2; ++k) {
        TesseraOptions options = test_options(4);
        options.engine = k ? TESSERA_RAYTRACE : TESSERA_PBRRAYTRACE;
        Shot shot = shoot_with(ORTHO "Atmosphere \"vex\" \"string filename\" \"thick.vfl\" " GLOW BLOCK(LEFT SQUARE)
                                   RIGHT SQUARE "\"bool holdout\" true",
                               options);
        assert_colour(colour_at(shot, -0.5, 0), 0.7, 0.7, 0.7, 1e-5, "beside the hole");
        assert_colour(colour_at(shot, 0.5, 0), 0, 0, 0, 0, "in the hole");
        assert_near(colour_at(from_channel(shot, "A"), 0.5, 0).x, 0, 0, "its alpha");
    }
}

static void each_kind_of_lobe_has_a_limit(void **state)
{
    for (int64_t limit = 0; limit < 3; ++limit) {
        TesseraOptions options = test_options(16);
        options.max_diffuse = limit;
        options.max_glossy = options.max_transmission = 0;
        assert_near(mean_of(shoot_with(FURNACE CUBE, options)).x, 2 - pow(0.5, (double)limit + 1), 0.005, "diffuse %d",
                    (int)limit);

        options = test_options(16);
        options.max_transmission = limit;
        options.max_diffuse = options.max_glossy = 0;
        Shot shot = shoot_with(
            ORTHO "LightSource \"distant\" \"float scale\" 3.14159265 \"string shadows\" \"none\" " SQUARE
                  "Material \"thindielectric\" \"float eta\" 1 Translate 0 0 -1 " SQUARE "Translate 1 0 -1 " SQUARE,
            options);
        assert_near(colour_at(shot, -0.5, 0).x, limit >= 1 ? 0.5 : 0, 1e-3, "behind one pane");
        assert_near(colour_at(shot, 0.5, 0).x, limit >= 2 ? 0.5 : 0, 1e-3, "behind two");
    }
    Shot shot = shoot("Integrator \"path\" \"integer maxglossy\" 1 " ORTHO MIRROR
                      "AreaLightSource \"diffuse\" \"bool twosided\" true " SQUARE "Translate 0 0 -6 " SQUARE,
                      64);
    assert_near(mean_of(shot).x, 1.75, 0.01, "between mirrors");
}

static void cryptomatte_ranks_ids_by_cover(void **state)
{
    // From the Cryptomatte specification's examples.
    assert_int_equal(murmur_hash("bunny"), 0x13851a76);
    assert_int_equal(murmur_hash("default"), 0x42c9679f);
    Shot shot = shoot_with(
        ORTHO "MakeNamedMaterial \"clay\" \"string type\" \"diffuse\" NamedMaterial \"clay\" " SQUARE
              "\"string name\" \"wall\" "
              "ObjectBegin \"o\" " SQUARE
              "\"float alpha\" 0.25 ObjectEnd Translate 1 0 -1 ObjectInstance \"o\" \"string name\" \"veil\"",
        with_passes("cryptomatte", 64));
    const float *objects = pixel_of(layer(shot, "CryptoObject00"), 24, 16),
                *materials = pixel_of(layer(shot, "CryptoMaterial00"), 24, 16);
    assert_true(objects[0] == matte_id("wall") && objects[2] == matte_id("veil") && objects[4] == 0);
    assert_near(objects[1], 0.75, 0.03, "the first rank");
    assert_near(objects[1] + objects[3], 1, 1e-6, "both");
    assert_true(materials[0] == matte_id("clay") && materials[1] == 1 && materials[2] == 0 && materials[3] == 0);
}

RUN_TESTS(TEST(direct_light_has_bounced_at_most_once), TEST(light_is_split_by_lobe),
          TEST(the_light_passes_add_up_and_change_nothing), TEST(fog_and_shaders_keep_the_sum),
          TEST(each_light_group_has_its_own_light), TEST(albedo_and_normal_look_through_glass_and_mirrors),
          TEST(unfiltered_passes_are_those_of_the_centre), TEST(albedo_keeps_the_colour_of_opacity),
          TEST(fog_leaves_a_holdout_empty), TEST(motion_is_in_pixels_over_the_shutter),
          TEST(ambient_occlusion_counts_what_is_near), TEST(holdouts_cut_a_hole_for_the_camera_alone),
          TEST(each_kind_of_lobe_has_a_limit), TEST(cryptomatte_ranks_ids_by_cover))
