// However few grids are in memory, the picture is the same, bit for bit.
#include "formats/pbrt/pbrt.h"
#include "render/render.h"
#include "support/cages.h"
#include "support/rig.h"

#define VIEW \
    "Film \"rgb\" \"integer xresolution\" 24 \"integer yresolution\" 24 Sampler \"sobol\" \"integer pixelsamples\" 4 " \
    "Integrator \"path\" \"integer maxdepth\" 4 \"float shadingsamples\" 64 " \
    "LookAt 0 -4 -3 0 0 0 0 0 -1 Camera \"perspective\" \"float fov\" 45 WorldBegin\n"
#define LIGHTS SUN "LightSource \"point\" \"point3 from\" [2 -1 -2] \"float scale\" 5 "
#define LAMP BLOCK(GLOW "Translate -1 0 -2.5 " BALL "\"float radius\" .3")
#define FLOOR HEIGHT(.1) BLOCK("Scale 2 2 1 " SQUARE RAISED)
#define AT(x, y, shape) BLOCK("Translate " #x " " #y " -.8 Scale .6 .6 .6 " shape)
#define OBJECT(shape) "ObjectBegin \"o\" " shape " ObjectEnd "
#define WAVES "Displacement " VEX("waves")

static TesseraOptions scene_options(void)
{
    TesseraOptions options = tessera_default_options();
    options.strict = true;
    return options;
}

// The least that the renderer says it needs.
static int64_t least_cache(const char *scene, TesseraOptions options)
{
    static const char words[] = "the geometry cache must be at least ";
    TesseraError error;
    TesseraScene *loaded = NULL;
    TesseraPicture *picture = NULL;
    options.geometry_cache = 1;
    assert_int_equal(tessera_load_scene(save_text("scene.pbrt", scene), &options, &loaded, &error), TESSERA_OK);
    assert_int_equal(tessera_render(loaded, &options, &picture, &error), TESSERA_NO_MEMORY);
    tessera_free_scene(loaded);
    assert_non_null(strstr(error.message, words));
    return 1024 * strtoll(strstr(error.message, words) + strlen(words), NULL, 10);
}

static void compare(const char *scene, TesseraOptions options)
{
    Shot whole = shoot_with(scene, options);
    assert_true(vec_mean(mean_of(whole)) > 0.01 && whole.stats.rediced_micropolygons == 0);
    int64_t least = least_cache(scene, options);
    for (int64_t k = 1; k <= 2; ++k) {
        options.geometry_cache = least + (k - 1) * (int64_t)whole.stats.geometry_peak_bytes / 4;
        options.threads = k % 2;
        Shot paged = shoot_with(scene, options);
        assert_same_picture(paged, whole, scene);
        assert_true(paged.stats.rediced_micropolygons > 0);
        assert_true(paged.stats.geometry_peak_bytes < whole.stats.geometry_peak_bytes);
    }
}

static void paths_wait_for_their_grids(void **state)
{
    static const char *const scenes[] = {
        VIEW LIGHTS FLOOR AT(0, 0, HUT),
        VIEW SKY LAMP FLOOR AT(-1, 0, "Material \"dielectric\" " CAGE) AT(1, 0, MIRROR OCTAHEDRON),
        // Rays leave plain shapes for grids, and pass through both.
        VIEW LIGHTS LAMP BLOCK("Scale 2 2 1 " SQUARE) AT(-1, 0, CAGE "\"float alpha\" .5")
            AT(1, 0, HUT "\"float alpha\" .7") AT(0, -1, BALL "\"float alpha\" .5")
                AT(0, 1, "Material \"dielectric\" " BALL),
        VIEW LAMP FLOOR AT(1, 0, GLOW BALL RAISED) AT(-1, 0, HUT),
        VIEW SKY LIGHTS FLOOR OBJECT(HUT BALL "\"float radius\" .8") AT(-1, 0, "ObjectInstance \"o\"")
            AT(1, 0, "Scale -1 1 1 ObjectInstance \"o\""),
    };
    for (size_t i = 0; i < 2 * COUNT_OF(scenes); ++i) {
        TesseraOptions options = scene_options();
        options.engine = i % 2 ? TESSERA_RAYTRACE : TESSERA_PBRRAYTRACE;
        compare(scenes[i / 2], options);
    }
    TesseraOptions options = scene_options();
    options.all_lights = true;
    options.passes = "uv,depth";
    compare(scenes[2], options);
    options.profile = TESSERA_GPU_PROFILE;
    compare(scenes[2], options);
}

static void moving_grids_wait_too(void **state)
{
    compare(VIEW SKY LIGHTS FLOOR AT(-1, 0, HUT RAISED "\"vector3 velocity\" [.3 0 0]")
                AT(1, 0, "ActiveTransform EndTime Rotate 40 0 1 0 ActiveTransform All " CAGE),
            scene_options());
}

static void save_waves(void)
{
    save_text("waves.vfl",
              "displace waves(export float crest = 0) {\n"
              "crest = sin(9 * P.x) * sin(7 * P.y); P += 0.05 * crest * normalize(N); N = computenormal(P);\n}\n");
}

// A shader goes on at its hit after its rays have pushed that grid out.
static void shaders_send_rays_among_absent_grids(void **state)
{
    save_waves();
    save_text("busy.vfl", "surface busy(float tint = 1, cover = 1) {\n"
                          "vector n = normalize(frontface(N, I)); float crest = 0;\n"
                          "float open = rayhittest(P, n, 0.01) < 0;\n"
                          "dimport(\"crest\", crest);\n"
                          "vector paint = set(0.5 + 0.4 * crest, 0.2 + 0.5 * open, tint * s);\n"
                          "Of = cover; F = paint * diffuse();\n"
                          "Cf = cover * (paint * diffuse(n) + 0.3 * reflectlight(0.01, 0.3));\n}\n");
    const char *scene = VIEW LIGHTS LAMP WAVES "Material " VEX("busy")
        BLOCK("Scale 2 2 1 " SQUARE "\"float tint\" [0 1 .5 1]") OBJECT(CAGE "\"float cover\" .6 ")
            AT(-1, 0, "ObjectInstance \"o\"") AT(1, 0, "ObjectInstance \"o\"") AT(0, 1, MIRROR BALL);
    for (int k = 0; k < 2; ++k) {
        TesseraOptions options = scene_options();
        options.engine = k ? TESSERA_RAYTRACE : TESSERA_PBRRAYTRACE;
        compare(scene, options);
    }
}

static void count_notice(void *user, const char *message) { *(int *)user += strstr(message, "does not fit") != NULL; }

typedef struct {
    Picture picture;
    RenderFigures figures;
    int notices;
} Outcome;

// On the default device, made smaller.
static Outcome render_within(const Scene *scene, size_t buffer_bytes)
{
    Error error = {0};
    Device device;
    Outcome outcome = {0};
    open_default_device(&device);
    device.facts.max_buffer_bytes = buffer_bytes ? buffer_bytes : device.facts.max_buffer_bytes;
    if (!render_scene(scene, &scene->settings, &device, choose_profile(&device.facts, NULL),
                      (Progress){NULL, &outcome.notices, count_notice}, &outcome.picture, &outcome.figures, &error))
        fail_msg("%s", error.message);
    close_device(&device);
    return outcome;
}

static void a_small_device_gets_a_cache_in_several_banks(void **state)
{
    static const size_t BUFFER_BYTES = 4200 << 10;
    Error error = {0};
    Scene scene;
    save_waves();
    save_text("scene.pbrt",
              VIEW SKY LIGHTS FLOOR WAVES AT(0, 0, HUT) "Scale 3 3 1 " CAGE "\"float shadingsamples\" 1024");
    require(read_pbrt("scene.pbrt", &scene, &(Warnings){.is_strict = true}, &error), &error);
    Outcome whole = render_within(&scene, 0), paged = render_within(&scene, BUFFER_BYTES);
    assert_true(whole.notices == 0 && paged.notices == 1 && paged.figures.rediced_micropolygons > 0);
    assert_in_range(paged.figures.geometry_bytes, 2 * BUFFER_BYTES, 4 * BUFFER_BYTES);
    assert_memory_equal(paged.picture.values, whole.picture.values,
                        (size_t)24 * 24 * whole.picture.channel_count * sizeof(float));
    free(whole.picture.values);
    free(paged.picture.values);
    free_scene(&scene);
}

static void a_cache_that_is_large_enough_is_not_used(void **state)
{
    TesseraOptions options = scene_options();
    options.geometry_cache = 1 << 30;
    assert_int_equal(shoot_with(VIEW LIGHTS HUT, options).stats.rediced_micropolygons, 0);
    options.geometry_cache = 1;
    assert_int_equal(shoot_with(VIEW LIGHTS BALL, options).stats.micropolygons, 0);
    options.geometry_cache = least_cache(VIEW LIGHTS HUT, options) - 2048;
    assert_refused(VIEW LIGHTS HUT, options, "raise it");
}

static void buckets_draw_on_the_cache(void **state)
{
    TesseraOptions options = scene_options();
    options.engine = TESSERA_PBRMICROPOLY;
    options.samples_collect = options.ray_samples = 2;
    options.bucket = 9;
    options.trace_blur = true;
    compare(VIEW LIGHTS FLOOR AT(-.7, 0, CAGE "\"vector3 velocity\" [1 0 0] \"float alpha\" .5") MIRROR AT(.7, 0, CAGE),
            options);
}

RUN_TESTS(TEST(buckets_draw_on_the_cache), TEST(paths_wait_for_their_grids), TEST(moving_grids_wait_too),
          TEST(shaders_send_rays_among_absent_grids), TEST(a_small_device_gets_a_cache_in_several_banks),
          TEST(a_cache_that_is_large_enough_is_not_used))
