// However few tiles and bricks are on the device, the picture is the same, bit for bit.
#include "formats/pbrt/pbrt.h"
#include "render/render.h"
#include "support/cages.h"
#include "support/rig.h"

enum { SIDE = 640, LEAST_CACHE = 1 << 20 };

#define VIEW \
    "Film \"rgb\" \"integer xresolution\" 32 \"integer yresolution\" 32 Sampler \"sobol\" \"integer pixelsamples\" 4 " \
    "Integrator \"path\" \"integer maxdepth\" 3 " ORTHO
#define PAINT(type, name) \
    "Texture \"" name "\" \"" type "\" \"imagemap\" \"string filename\" \"paint.pfm\" \"string filter\" \"bilinear\" "
#define BALLS \
    "MakeNamedMedium \"m\" \"string type\" \"metaballs\" \"point3 P\" [-.3 0 -1 .4 .2 -1] \"float radius\" .8 " \
    "\"float voxelsize\" .012 \"float stepsize\" .1 \"float sigma_s\" 4 "
#define CONTAINER BLOCK("Material \"interface\" MediumInterface \"m\" \"\" Translate 0 0 -1 Scale 2 2 .9 " CUBE)

static void save_paint(void)
{
    float *pixels = SCRATCH(float, (size_t)3 * SIDE * SIDE);
    uint64_t state = 1;
    for (size_t i = 0; i < (size_t)3 * SIDE * SIDE; ++i)
        pixels[i] = (float)next_uniform(&state);
    save_pfm("paint.pfm", SIDE, SIDE, pixels);
    // Each asks for the finest level, and the loop would not end on the value that stands in for an absent tile.
    save_text("paint.vfl", "surface paint() { vector c = colormap(\"paint.pfm\", s, t);\n"
                           "while (c.x == 0.5 && c.y == 0.5) c.z += 1;\n"
                           "F = c * diffuse(); Cf = c * diffuse(normalize(frontface(N, I))); }");
    save_text("dent.vfl", "displace dent() { P.z += 0.1 * vector(colormap(\"paint.pfm\", s / 9, t / 9)).x; }");
    save_text("flat.vfl", "surface flat() { F = vector(colormap(\"paint.pfm\", 0.3, 0.4)) * diffuse(); Cf = 1; }");
}

static TesseraOptions scene_options(TesseraEngine engine)
{
    TesseraOptions options = tessera_default_options();
    options.strict = true;
    options.engine = engine;
    options.ray_samples = 2;
    return options;
}

// Returns how many times over the cache was filled.
static double compare(const char *scene, TesseraOptions options)
{
    Shot whole = shoot_with(scene, options);
    assert_true(vec_mean(mean_of(whole)) > 0.01 && whole.stats.paged_bytes == 0);
    options.texture_cache = LEAST_CACHE;
    Shot paged = shoot_with(scene, options);
    assert_same_picture(paged, whole, scene);
    assert_int_equal(paged.stats.paths, whole.stats.paths);
    assert_true(paged.stats.device_peak_bytes < whole.stats.device_peak_bytes);
    return (double)paged.stats.paged_bytes / LEAST_CACHE;
}

static void tiles_are_paged(void **state)
{
    save_paint();
    const char *scene = VIEW SUN "Material " VEX("paint") SQUARE BLOCK("Material " VEX(
        "flat") "Scale .3 .3 .3 " BALL) "Displacement " VEX("dent") "Translate .6 .6 -.5 Scale .3 .3 1 " SQUARE;
    assert_true(compare(scene, scene_options(TESSERA_PBRRAYTRACE)) > 2);
    TesseraOptions options = scene_options(TESSERA_MICROPOLY);
    options.profile = TESSERA_GPU_PROFILE;
    assert_true(compare(scene, options) > 1);
}

static void bricks_are_paged(void **state)
{
    assert_true(compare(VIEW SUN BALLS CONTAINER, scene_options(TESSERA_PBRRAYTRACE)) > 2);
    assert_true(compare(VIEW SUN "\"string shadows\" \"detailmap\" \"float shadowresolution\" .1 " BALLS CONTAINER,
                        scene_options(TESSERA_PBRMICROPOLY)) > 2);
}

static void count_notice(void *user, const char *message) { *(int *)user += strstr(message, "paged in") != NULL; }

static void a_small_device_pages_by_itself(void **state)
{
    save_paint();
    Error error = {0};
    Scene scene;
    Picture pictures[2] = {0};
    save_text("scene.pbrt",
              VIEW SUN PAINT("spectrum", "t") "Material \"diffuse\" \"texture reflectance\" \"t\" " SQUARE);
    require(read_pbrt("scene.pbrt", &scene, &(Warnings){.is_strict = true}, &error), &error);
    for (int is_small = 0; is_small < 2; ++is_small) {
        Device device;
        RenderFigures figures;
        int notices = 0;
        open_default_device(&device);
        if (is_small) {
            device.facts.memory_bytes = 8 << 20;
            device.facts.max_buffer_bytes = 2 << 20;
        }
        require(render_scene(&scene, &scene.settings, &device, choose_profile(&device.facts, NULL),
                             (Progress){NULL, &notices, count_notice}, pictures + is_small, &figures, &error),
                &error);
        assert_int_equal(notices, is_small);
        assert_true(device.peak_bytes <= device.facts.memory_bytes);
        close_device(&device);
    }
    assert_memory_equal(pictures[0].values, pictures[1].values,
                        (size_t)32 * 32 * pictures->channel_count * sizeof(float));
    free(pictures[0].values);
    free(pictures[1].values);
    free_scene(&scene);
}

static void a_cache_that_is_too_small_is_named(void **state)
{
    save_paint();
    TesseraOptions options = scene_options(TESSERA_PBRRAYTRACE);
    options.texture_cache = LEAST_CACHE - 1;
    assert_refused(VIEW SUN "Material " VEX("paint") SQUARE, options, "must be at least 1M");
    options.texture_cache = LEAST_CACHE;
    save_text("greedy.vfl", "surface greedy() { for (int i = 0; i < 400; i++)\n"
                            "Ce += colormap(\"paint.pfm\", s + i / 20.0, t + i / 400.0); }");
    assert_refused(VIEW "Material " VEX("greedy") SQUARE, options, "raise --texture-cache");
}

RUN_TESTS(TEST(tiles_are_paged), TEST(bricks_are_paged), TEST(a_small_device_pages_by_itself),
          TEST(a_cache_that_is_too_small_is_named))
