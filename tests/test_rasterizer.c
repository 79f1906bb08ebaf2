// The micropolygon engines' samples, layers, times and buckets, and their agreement with the ray tracers.
#include "support/cages.h"

#define SLIDE "ActiveTransform EndTime Translate 1 0 0 ActiveTransform All "
#define WIDE(z) " Translate 0 0 " #z " Scale 4 4 1 " SQUARE
#define LAYER(z, colour, opacity) \
    BLOCK("Material " VEX("layer") "\"rgb colour\" [" colour "] \"rgb opacity\" [" opacity \
                                   "] \"float tag\" " #z WIDE(z))
#define ROOM \
    "LookAt 0 0 -.95 0 0 0 0 1 0 Camera \"perspective\" \"float fov\" 80 WorldBegin " MATTE(.6) CUBE BLOCK( \
        GLOW "\"float scale\" 12 \"string lightgroup\" \"top\" Translate 0 .7 0 " BALL "\"float radius\" .2")
#define LOW_BALL BLOCK("Translate 0 -.5 .3 " BALL "\"float radius\" .45")

static TesseraOptions micropoly(int64_t samples) { return engine_options(TESSERA_MICROPOLY, samples); }
static TesseraOptions pbrmicropoly(int64_t samples) { return engine_options(TESSERA_PBRMICROPOLY, samples); }

static void save_layer(void)
{
    save_text("layer.vfl",
              "surface layer(vector colour = 1, opacity = 1; export float tag = 0; float clock = 0)\n"
              "{ Of = opacity; Ce = clock ? set(Time, ptransform(\"space:world\", P).x, 0) : colour; Cf = Ce * Of; }");
}

static void samples_lie_in_their_own_cells(void **state)
{
    static const struct {
        double edge, centred;
    } cases[] = {{0.1, 0}, {0.25, 0.25}, {0.3, 0.25}, {0.4, 0.5}};
    for (size_t k = 0; k < COUNT_OF(cases); ++k) {
        const char *scene = text(ORTHO GLOW "Translate %g 0 0" WIDE(0), cases[k].edge / 16 - 4);
        for (int jitter = 0; jitter < 2; ++jitter) {
            TesseraOptions options = micropoly(TESSERA_FROM_SCENE);
            options.no_jitter = !jitter;
            Shot shot = shoot_with(scene, options);
            assert_int_equal(shot.stats.visibility_samples, 16 * shot.pixels);
            double sum = 0;
            for (size_t y = 0; y < 32; ++y) {
                float value = pixel_of(shot, 16, y)[0];
                assert_true(value > floor(4 * cases[k].edge) / 4 - 1e-5 && value < ceil(4 * cases[k].edge) / 4 + 1e-5);
                sum += value / 32;
            }
            assert_true(jitter ? fabs(sum - cases[k].edge) < 0.03 : fabs(sum - cases[k].centred) < 1e-5);
        }
    }
    assert_int_equal(shoot_with(ORTHO SQUARE, micropoly(10)).stats.samples, 16);
    assert_int_equal(shoot_with("Integrator \"micropoly\" \"integer samplescollect\" 3 " ORTHO SQUARE,
                                test_options(TESSERA_FROM_SCENE))
                         .stats.visibility_samples,
                     9 * 32 * 32);
}

static void layers_collapse_in_order_and_exports_take_the_top(void **state)
{
    save_layer();
    const char *scene = ORTHO SKY LAYER(3, "0 0 1", ".5 .5 .5") LAYER(1, "1 0 0", ".5 .25 0")
        LAYER(2, "0 1 0", ".5 .5 .5") LAYER(-1, "1 1 1", "0 0 0");
    for (int k = 0; k < 8; ++k) {
        TesseraOptions options = k % 2 ? micropoly(16) : pbrmicropoly(16);
        options.transparent = k & 2;
        options.profile = k & 4 ? TESSERA_GPU_PROFILE : TESSERA_CPU_PROFILE;
        options.no_jitter = true; // some lie on the squares' diagonals
        options.passes = "tag";
        Shot shot = shoot_with(scene, options);
        double sky = !options.transparent;
        for (size_t i = 0; i < shot.pixels; i += 31) {
            const float *pixel = shot.values + i * shot.stride;
            assert_colour(vec_load(pixel), 0.5 + 0.125 * sky, 0.375 + 0.1875 * sky, 0.25 + 0.25 * sky, 1e-4, "case %d",
                          k);
            assert_near(pixel[3], sky ? 1 : 1 - 0.1875, 1e-4, "alpha");
            assert_near(pixel[4], 1, 1e-4, "the export");
        }
    }
}

static void layers_have_no_limit_and_stop_at_an_opaque_one(void **state)
{
    save_layer();
    const char *scene = ORTHO "Material " VEX("layer") "\"float opacity\" .002 Scale 4 4 1 ";
    for (int k = 0; k < 600; ++k)
        scene = text("%s Translate 0 0 .01 " SQUARE, scene);
    TesseraOptions options = micropoly(1);
    options.width = options.height = 4;
    assert_near(mean_of(shoot_with(scene, options)).x, 1 - pow(0.998, 600), 1e-4, "600 layers");
    Shot alone = shoot_with(ORTHO LAYER(0, "1 1 1", "1 1 1"), micropoly(64));
    Shot in_front = shoot_with(ORTHO LAYER(0, "1 1 1", "1 1 1") LAYER(1, "1 0 0", "1 1 1"), micropoly(64));
    assert_int_equal(in_front.stats.surface_shader_runs, alone.stats.surface_shader_runs);
    assert_true(alone.stats.surface_shader_runs <
                1.1 * shoot_with(ORTHO LAYER(0, "1 1 1", "1 1 1"), micropoly(16)).stats.surface_shader_runs);
}

// Roulette ends most samples early, and must keep their mean.
static void deep_hair_keeps_its_light(void **state)
{
    save_layer();
    const char *scene = ORTHO SKY "Material " VEX("layer") "\"rgb colour\" [0 0 0] \"float opacity\" .3 ";
    for (int k = 0; k < 10; ++k)
        scene = text("%s Translate 0 0 .1 Shape \"curve\" \"point3 P\" [-3 0 0 -1 0 0 1 0 0 3 0 0] \"float width\" 3 ",
                     scene);
    assert_near(mean_of(shoot_with(scene, micropoly(64))).x * 100, pow(0.7, 10) * 100, 0.03, "the sky through them");
}

static void alpha_can_serve_as_opacity(void **state)
{
    save_text("veil.vfl", "surface veil() { Cf = {0.25, 0, 0}; Af = 0.25; }");
    const char *scene = ORTHO BLOCK("Material " VEX("veil") SQUARE) GLOW WIDE(1);
    TesseraOptions options = micropoly(1);
    Shot plain = shoot_with(scene, options);
    options.alpha_is_opacity = true;
    Shot ruled = shoot_with(scene, options);
    assert_colour(mean_of(plain), 0.25, 0, 0, 1e-4, "Af alone");
    assert_near(pixel_of(plain, 5, 9)[3], 0.25, 1e-4, "its alpha");
    assert_colour(mean_of(ruled), 1, 0.75, 0.75, 1e-4, "as opacity");
    assert_near(pixel_of(ruled, 5, 9)[3], 1, 1e-4, "their alpha");
}

// Red is the time of shading, and green where the point was then. A sample at time t sees the point that was t - red
// left of it.
static void shading_travels_with_the_surface(void **state)
{
    save_layer();
    static const char *const movers[] = {SLIDE WIDE(0), WIDE(0) "\"vector3 velocity\" [.25 0 0]",
                                         "Scale 4 4 1 " SHEET "\"vector3 velocity\" [.25 0 0]"};
    for (size_t k = 0; k < 3 * COUNT_OF(movers); ++k) {
        TesseraOptions options = micropoly(64);
        options.samples_motion = k % 3 == 1 ? 5 : 1;
        options.trace_blur = k % 3 == 2;
        Vec3 mean =
            mean_of(shoot_with(text(ORTHO "Material " VEX("layer") "\"float clock\" 1 %s", movers[k / 3]), options));
        double time = k % 3 == 1 ? 0.4 : 0;
        assert_colour(mean, time, time - 0.5, 0, 0.02, "case %zu", k);
    }
}

static void shadows_blur_only_with_trace_blur(void **state)
{
    const char *scene = ORTHO SUN MATTE(1) BLOCK(SLIDE "Translate -2.5 0 -6 Scale 2 4 1 " SQUARE) WIDE(0);
    for (int k = 0; k < 4; ++k) {
        TesseraOptions options = k % 2 ? micropoly(64) : pbrmicropoly(64);
        options.max_depth = 1;
        options.ray_samples = 64;
        options.trace_blur = k / 2;
        Shot shot = shoot_with(scene, options);
        for (size_t x = 10; x < 24; x += 4)
            assert_near(pixel_of(shot, x, 7)[0], k / 2 ? ((double)x + 0.5) / 16 - 0.5 : 1, 0.15, "case %d at %zu", k,
                        x);
    }
    // A ball that comes toward the light is not in its own way later.
    TesseraOptions options = micropoly(16);
    options.trace_blur = true;
    options.ray_samples = 16;
    const char *ball = ORTHO SUN MATTE(1) "ActiveTransform EndTime Translate 0 0 -2 ActiveTransform All " CAGE;
    assert_true(difference(shoot_with(ball, options), shoot_with(ball, classic(16)), 4) < 0.02);
}

static void fog_lies_on_each_sample(void **state)
{
    save_layer();
    save_text("mist.vfl", "fog mist() { Cf = set(Time, P.x > 0.3, 0) * Of + Cf * {0, 0, 0.5}; }");
    save_text("tagged.vfl", "fog tagged() { float tag = 0; simport(\"tag\", tag); Cf = tag * Of; }");
    for (int k = 0; k < 2; ++k) {
        TesseraOptions options = k ? micropoly(64) : pbrmicropoly(64);
        options.shading_samples = 0.01;
        options.passes = "light";
        Shot shot = shoot_with(ORTHO "Atmosphere " VEX("mist") LAYER(1, "1 1 1", ".5 .5 .5") LAYER(2, "1 1 1", "1 1 1"),
                               options);
        assert_colour(colour_at(shot, 0.22, 0), 0.5, 0, 0.5, 0.01, "before the step");
        assert_colour(colour_at(shot, 0.35, 0), 0.5, 1, 0.5, 0.01, "after it");
        assert_colour(colour_at(from_channel(shot, "emission.R"), 0.35, 0), 0.5, 1, 0.5, 0.01, "its pass");
        shot = shoot_with(ORTHO "Atmosphere " VEX("tagged") LAYER(1, "1 1 1", ".5 .5 .5") LAYER(2, "1 1 1", "1 1 1"),
                          options);
        assert_near(mean_of(shot).x, 1.5, 0.02, "messages");
    }
}

static void buckets_and_crops_change_nothing(void **state)
{
    const char *scene = "Translate 0 0 5 Camera \"perspective\" \"float fov\" 30 \"float lensradius\" .2 \"float "
                        "focaldistance\" 3 WorldBegin " SKY SUN ROUGH
                        BLOCK(SLIDE CAGE RAISED) WIDE(2) "\"float alpha\" .5";
    TesseraOptions options = pbrmicropoly(4);
    options.filter = TESSERA_CATROM;
    Shot whole = shoot_with(scene, options);
    for (options.bucket = 1; options.bucket < 20; options.bucket += 6)
        assert_true(difference(shoot_with(scene, options), whole, 1) < 1e-6);
    whole = shoot_with(scene, options);
    options.crop_unit = TESSERA_CROP_PIXELS;
    memcpy(options.crop, (double[]){13, 5, 29, 22}, sizeof options.crop);
    Shot crop = shoot_with(scene, options);
    for (size_t y = 0; y < 17; ++y)
        assert_memory_equal(pixel_of(crop, 0, y), pixel_of(whole, 13, y + 5), 16 * whole.stride * sizeof(float));
}

// Far more points than the cache holds at once.
static void a_full_cache_is_emptied(void **state)
{
    save_layer();
    TesseraOptions options = micropoly(256);
    options.shading_samples = 1024;
    Shot shot = shoot_with(ORTHO LAYER(1, "1 0 0", ".5 .5 .5") LAYER(2, "0 1 0", "1 1 1"), options);
    assert_true(shot.stats.surface_shader_runs > 1000000);
    for (size_t i = 0; i < shot.pixels; ++i)
        assert_colour(vec_load(shot.values + i * shot.stride), 0.5, 0.5, 0, 1e-4, "pixel %zu", i);
}

static void filters_match_the_path_tracer(void **state)
{
    for (TesseraFilter filter = TESSERA_BOX; filter <= TESSERA_SINC; ++filter) {
        TesseraOptions shared = pbrmicropoly(256), alone = traced(1024);
        shared.filter = alone.filter = filter;
        shared.filter_width = alone.filter_width = filter % 2 ? 5 : 0;
        shared.ray_samples = 1;
        shared.height = alone.height = shared.width = alone.width = 12;
        const char *scene = ORTHO GLOW "Rotate 20 0 0 1 Translate -4 0 0" WIDE(0);
        assert_true(difference(shoot_with(scene, shared), shoot_with(scene, alone), 1) < 0.01);
        // Narrower than the samples' spacing.
        shared.filter_width = 0.01;
        shared.samples_collect = 2;
        Shot narrow = shoot_with(ORTHO GLOW WIDE(0), shared);
        for (size_t i = 0; i < narrow.pixels; ++i)
            assert_near(narrow.values[i * narrow.stride], 1, 1e-3, "filter %d", filter);
    }
}

static void passes_match_the_path_tracer(void **state)
{
    static const char *const layers[] = {
        "R", "diffuse_direct.R", "diffuse_indirect.R", "glossy_indirect.R", "emission.R", "top.R", "albedo.R", "ao",
        "Z", "samples"};
    const char *scene = ROOM
        "Material \"conductor\" \"float roughness\" .3 " LOW_BALL BLOCK("Scale .3 .3 1 " SQUARE "\"float alpha\" .5");
    TesseraOptions shared = pbrmicropoly(256), alone = traced(256);
    shared.passes = alone.passes = "light,lightgroups,albedo,ao,depth,samples,cryptomatte";
    shared.clamp_direct = alone.clamp_direct = 2;
    shared.clamp_indirect = alone.clamp_indirect = 0.3;
    Shot got = shoot_with(scene, shared), want = shoot_with(scene, alone);
    for (size_t k = 0; k < COUNT_OF(layers); ++k)
        assert_near(10 * mean_of(from_channel(got, layers[k])).x, 10 * mean_of(from_channel(want, layers[k])).x, 0.03,
                    "%s", layers[k]);
    assert_near(got.stats.clamped_share, want.stats.clamped_share, 0.03, "the light that the clamps took");
    const float *ours = pixel_of(from_channel(got, "CryptoObject00.R"), 16, 12),
                *theirs = pixel_of(from_channel(want, "CryptoObject00.R"), 16, 12);
    assert_true(ours[0] + ours[2] == theirs[0] + theirs[2]);
    assert_true(fabs(ours[1] - 0.5) < 1e-3 && fabs(ours[3] - 0.5) < 1e-3);
}

static void layers_together_obey_the_clamp(void **state)
{
    save_layer();
    TesseraOptions options = micropoly(4);
    options.clamp_direct = 2;
    options.passes = "light";
    Shot shot = shoot_with(ORTHO "LightSource \"infinite\" \"float scale\" 8 " LAYER(1, "3 3 3", ".5 .5 .5"), options);
    assert_near(mean_of(shot).x, 2, 1e-4, "the sample");
    assert_near(mean_of(from_channel(shot, "background.R")).x, 4 * 2 / 5.5, 1e-4, "its background");
    assert_near(shot.stats.clamped_share, 3.5 / 5.5, 1e-4, "what is lost");
}

// With so few micropolygons, anything that the ball shared among samples would be a smear.
static void mirrors_and_glass_stay_sharp(void **state)
{
    static const char *const materials[] = {MIRROR, "Material \"dielectric\" ",
                                            "Material \"coateddiffuse\" \"float reflectance\" 0 ",
                                            "Material " VEX("mirror")};
    save_text("mirror.vfl", "surface mirror() { F = specular(reflect(I, normalize(N))); }");
    for (size_t k = 0; k < COUNT_OF(materials); ++k) {
        const char *scene =
            text(ORTHO BLOCK(GLOW "Translate 3.1 0 0 Scale 2 2 9 " CUBE) "%s" BALL "\"float shadingsamples\" .01",
                 materials[k]);
        assert_true(difference(shoot_with(scene, pbrmicropoly(256)), shoot_with(scene, traced(256)), 2) < 0.04);
    }
}

static void micropoly_repeats_only_what_has_noise(void **state)
{
    save_text("flat.vfl", "surface flat() { Cf = 1; }");
    save_text("lit.vfl", "surface lit() { Cf = diffuse(normalize(frontface(N, I))); }");
    save_text("sharp.vfl", "surface sharp() { Cf = 1 + reflectlight(0.01, 1); }");
    save_text("noisy.vfl", "surface noisy() { Cf = 0.5 + nrandom(); }");
    static const struct {
        const char *world;
        double runs;
    } cases[] = {{SKY "Material " VEX("flat"), 1},
                 {SUN "Material " VEX("lit"), 1},
                 {SKY "Material " VEX("lit"), 4},
                 {SUN "Material " VEX("noisy"), 4},
                 {SUN "Material " VEX("sharp"), 1}};
    for (size_t k = 0; k < COUNT_OF(cases); ++k) {
        Shot shot = shoot_with(text(ORTHO "%s" SQUARE, cases[k].world), micropoly(64));
        assert_near(mean_of(shot).x, 1, 0.01, "case %zu", k);
        assert_near((double)shot.stats.surface_shader_runs / (double)shot.stats.micropolygons, cases[k].runs, 1e-6,
                    "case %zu", k);
    }
}

static void a_mirror_in_a_mix_keeps_its_share(void **state)
{
    const char *scene = ORTHO SKY "MakeNamedMaterial \"a\" \"string type\" \"diffuse\" \"float reflectance\" 0 "
                                  "MakeNamedMaterial \"b\" \"string type\" \"conductor\" \"float reflectance\" 1 "
                                  "Material \"mix\" \"string materials\" [\"a\" \"b\"] \"float amount\" .1 " SQUARE;
    TesseraOptions options = pbrmicropoly(16);
    options.ray_samples = 1;
    assert_near(mean_of(shoot_with(scene, options)).x, 0.1, 0.03, "the sky in it");
}

// It comes closer, and so would stand in the way of rays to where it was.
static void trace_blur_follows_a_moving_lamp(void **state)
{
    const char *scene = ORTHO MATTE(.8) BLOCK(GLOW "\"float scale\" 100 Translate 0 0 -6.5 ActiveTransform EndTime "
                                                   "Translate 0 0 1 ActiveTransform All " BALL "\"float radius\" .2")
        SLIDE CAGE WIDE(1);
    for (int k = 0; k < 2; ++k) {
        TesseraOptions options = k ? micropoly(64) : pbrmicropoly(64);
        options.trace_blur = true;
        options.ray_samples = 64;
        options.profile = k ? TESSERA_GPU_PROFILE : TESSERA_CPU_PROFILE;
        assert_near(difference(shoot_with(scene, options), shoot_with(scene, k ? classic(64) : traced(64)), 8), 0, 0.4,
                    "case %d", k);
    }
}

static void what_they_cannot_do_is_refused(void **state)
{
    TesseraOptions options = micropoly(4);
    options.time_limit = 5;
    assert_refused(ORTHO SQUARE, options, "cannot stop early");
    options = micropoly(4);
    options.samples_collect = 257;
    assert_refused(ORTHO SQUARE, options, "samples-collect must be from 1 to 256");
    assert_refused("Integrator \"micropoly\" \"string shadeat\" \"edge\" " ORTHO SQUARE, micropoly(4), "edge");
}

RUN_TESTS(TEST(samples_lie_in_their_own_cells), TEST(layers_collapse_in_order_and_exports_take_the_top),
          TEST(layers_have_no_limit_and_stop_at_an_opaque_one), TEST(deep_hair_keeps_its_light),
          TEST(alpha_can_serve_as_opacity), TEST(shading_travels_with_the_surface),
          TEST(shadows_blur_only_with_trace_blur), TEST(fog_lies_on_each_sample),
          TEST(buckets_and_crops_change_nothing), TEST(a_full_cache_is_emptied), TEST(filters_match_the_path_tracer),
          TEST(passes_match_the_path_tracer), TEST(layers_together_obey_the_clamp), TEST(mirrors_and_glass_stay_sharp),
          TEST(micropoly_repeats_only_what_has_noise), TEST(a_mirror_in_a_mix_keeps_its_share),
          TEST(trace_blur_follows_a_moving_lamp), TEST(what_they_cannot_do_is_refused))
