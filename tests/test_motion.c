// Motion blur, by how long things cover a place.
#include "formats/pbrt/pbrt.h"
#include "geometry/bvh.h"
#include "support/pictures.h"

#include <string.h>

#define END(change) "ActiveTransform EndTime " change " ActiveTransform All "
#define KEY(key, change) "ActiveTransform " #key " " change " ActiveTransform All "
#define SHUTTER(open, close) \
    "Translate 0 0 5 Camera \"orthographic\" \"float shutteropen\" " #open " \"float shutterclose\" " #close \
    " WorldBegin "
// Half a unit wide.
#define TILE "Scale .25 .25 1 " SQUARE
#define QUAD "Shape \"trianglemesh\" \"integer indices\" [0 2 1 0 3 2] "
#define LEFT "-1 -1 0 -.5 -1 0 -.5 1 0 -1 1 0 "
#define RIGHT ".5 -1 0 1 -1 0 1 1 0 .5 1 0 "
#define CORNER_KEYS KEY(0, "Translate -.75 -.75 0") KEY(1, "Translate .75 -.75 0") KEY(2, "Translate .75 .75 0")
#define WHITE "Material \"diffuse\" \"float reflectance\" 1 "
#define LAMP "Material \"diffuse\" \"float reflectance\" 0 AreaLightSource \"diffuse\" "
// A tiny patch of a white floor, seen at (0, 0, 0): its radiance is the irradiance over pi.
#define SPOT_METER \
    "Translate 0 0 0.01 Scale 1e4 1e4 1 Camera \"orthographic\" WorldBegin " BLOCK(WHITE "Scale .01 .01 1 " SQUARE)

static void transforms_cover_each_leg_for_its_time(void **state)
{
    // A tile goes 1.5 along each leg, so it covers a place there for a third of the leg's time.
    static const Case cases[] = {
        {"TransformTimes 0 .5 1 " ORTHO GLOW CORNER_KEYS TILE, 0, -0.75, GREY(1.0 / 6)},
        {"TransformTimes 0 .5 1 " ORTHO GLOW CORNER_KEYS TILE, 0, 0, GREY(0)},
        {"TransformTimes [0 .25 1] " ORTHO GLOW CORNER_KEYS TILE, 0, -0.75, GREY(1.0 / 12)},
        {"TransformTimes [0 .25 1] " ORTHO GLOW CORNER_KEYS TILE, 0.75, 0, GREY(0.25)},
        {"TransformTimes 0 0 1 " ORTHO GLOW CORNER_KEYS TILE, 0.75, 0, GREY(1.0 / 3)},
        {"TransformTimes 0 .5 1 " ORTHO GLOW "ObjectBegin \"o\" " TILE "ObjectEnd " CORNER_KEYS "ObjectInstance \"o\"",
         0.75, 0, GREY(1.0 / 6)},
        // The exposure is the shutter's time. Before the first key and after the last, things stay.
        {"TransformTimes 0 1 2 " SHUTTER(1, 2) GLOW CORNER_KEYS TILE, 0.75, 0, GREY(1.0 / 3)},
        {"TransformTimes 0 1 2 " SHUTTER(1, 2) GLOW CORNER_KEYS TILE, 0, -0.75, GREY(0)},
        {"TransformTimes 0 1 2 " SHUTTER(3, -1) GLOW CORNER_KEYS TILE, 0.75, 0, GREY(1.0 / 3)},
        {"TransformTimes 0 1 2 " SHUTTER(2, 3) GLOW CORNER_KEYS TILE, 0.75, 0.75, GREY(1)},
        // What shrinks to nothing has a third of its area on average, and what turns into its mirror image a half.
        {ORTHO GLOW END("Scale 0 0 0") "Shape \"sphere\"", WHOLE, GREY(M_PI / 12)},
        {ORTHO GLOW END("Scale -1 1 1") SQUARE, WHOLE, GREY(0.5)},
        // Blocks and names keep the keys that they were given.
        {ORTHO GLOW "Translate -.75 0 0 " END("Translate 1.5 0 0") BLOCK(
             END("Translate 0 9 0")) "CoordinateSystem \"c\" " END("Translate 0 9 0") "CoordSysTransform \"c\" " TILE,
         0, 0, GREY(1.0 / 3)},
        // Within an object: under a still instance that stretches it, and under one that undoes half of the way.
        {ORTHO GLOW "ObjectBegin \"o\" Translate -.375 0 0 " END(
             "Translate .75 0 0") "Scale .5 1 1 " TILE "ObjectEnd Scale 2 1 1 ObjectInstance \"o\"",
         0, 0, GREY(1.0 / 3)},
        {ORTHO GLOW "ObjectBegin \"o\" Translate -.75 0 0 " END("Translate 3 0 0") TILE
         "ObjectEnd " END("Translate -1.5 0 0") "ObjectInstance \"o\"",
         0, 0, GREY(1.0 / 3)},
    };
    check_cases(cases, COUNT_OF(cases), 4096, 0.02);
}

static void rotations_keep_to_their_arcs(void **state)
{
    // A wedge of 30 degrees turns by 120, and so covers the places in between for a quarter of the time.
#define WEDGE "Shape \"disk\" \"float innerradius\" .7 \"float phimax\" 30"
    static const Case cases[] = {
        {ORTHO GLOW END("Rotate 120 0 0 1") WEDGE, 0.22, 0.85, GREY(0.25)},
        {ORTHO GLOW END("Rotate 120 0 0 1") WEDGE, 0.15, 0.45, GREY(0)},
        {ORTHO GLOW END("Rotate 120 0 0 1") WEDGE, WHOLE, GREY(0.51 * M_PI / 48)},
        {ORTHO GLOW END("Rotate 240 0 0 1") WEDGE, 0.6, -0.6, GREY(0.25)},
        {ORTHO GLOW "Scale -1 1 1 " END("Rotate 120 0 0 1") WEDGE, -0.22, 0.85, GREY(0.25)},
        {ORTHO GLOW END("Rotate 120 0 0 1") "Scale 1 -1 3 " WEDGE, 0.6, 0.6, GREY(0.25)},
        // Seen from the front, a square that turns on edge shows the mean of a cosine.
        {ORTHO GLOW END("Rotate 90 1 0 0") SQUARE, WHOLE, GREY(2 / M_PI)},
        {ORTHO GLOW END("Rotate 180 0 1 0") SQUARE, WHOLE, GREY(2 / M_PI)},
    };
    check_cases(cases, COUNT_OF(cases), 1024, 0.02);
}

static void the_camera_moves(void **state)
{
    static const Case cases[] = {
        {"Translate -.75 0 0 " END("Translate 1.5 0 0") ORTHO GLOW TILE, 0, 0, GREY(1.0 / 3)},
        {"TransformTimes 0 .25 1 " CORNER_KEYS ORTHO GLOW TILE, 0.75, 0, GREY(0.25)},
        {END("Rotate 120 0 0 1") ORTHO GLOW WEDGE, 0.22, 0.85, GREY(0.25)},
        // What rides with the camera is sharp.
        {END("Rotate 50 1 2 3") ORTHO GLOW "CoordSysTransform \"camera\" Translate .5 .5 3 " TILE, 0.72, 0.72, GREY(1)},
    };
    check_cases(cases, COUNT_OF(cases), 1024, 0.02);
}

static void meshes_deform(void **state)
{
    save_text("left.ply",
              "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
              "element face 1\nproperty list uchar int vertex_indices\nend_header\n" LEFT "\n4 0 1 2 3\n");
    static const Case cases[] = {
        {ORTHO GLOW QUAD "\"integer motionkeys\" 2 \"point3 P\" [" LEFT RIGHT "]", 0, 0, GREY(1.0 / 3)},
        {ORTHO GLOW QUAD "\"integer motionkeys\" 3 \"point3 P\" [" LEFT RIGHT LEFT "]", 0, 0, GREY(1.0 / 3)},
        {ORTHO GLOW QUAD "\"integer motionkeys\" 4 \"point3 P\" [" LEFT LEFT RIGHT RIGHT "]", 0, 0, GREY(1.0 / 9)},
        {ORTHO GLOW QUAD "\"point3 P\" [" LEFT "] \"vector3 velocity\" [1.5 0 0]", 0, 0, GREY(1.0 / 3)},
        {"TransformTimes 5 9 " SHUTTER(5, 6) GLOW QUAD "\"point3 P\" [" LEFT "] \"vector3 velocity\" [1.5 0 0]", 0, 0,
         GREY(1.0 / 3)},
        {ORTHO GLOW QUAD "\"point3 P\" [" LEFT "] \"vector3 velocity\" [0 0 0 1.5 0 0 1.5 0 0 0 0 0]", WHOLE,
         GREY(0.625)},
        {ORTHO GLOW "Shape \"plymesh\" \"string filename\" \"left.ply\" \"vector3 velocity\" [1.5 0 0]", 0, 0,
         GREY(1.0 / 3)},
        {ORTHO GLOW
         "Shape \"bilinearmesh\" \"point3 P\" [-1 -1 0 -.5 -1 1 -1 1 1 -.5 1 0] \"vector3 velocity\" [1.5 0 0]",
         0, 0, GREY(1.0 / 3)},
        {ORTHO GLOW END("Translate -1.5 0 0") QUAD "\"point3 P\" [" LEFT "] \"vector3 velocity\" [3 0 0]", 0, 0,
         GREY(1.0 / 3)},
        // Close neighbours with other numbers of keys. They pass the middle at different times.
        {ORTHO GLOW QUAD "\"integer motionkeys\" 3 \"point3 P\" [" LEFT RIGHT RIGHT "] " QUAD
                         "\"integer motionkeys\" 4 \"point3 P\" [" LEFT LEFT LEFT RIGHT "] " QUAD "\"point3 P\" [" RIGHT
                         "]",
         0, 0, GREY(1.0 / 6 + 1.0 / 9)},
    };
    check_cases(cases, COUNT_OF(cases), 1024, 0.02);
}

static void shadows_and_normals_follow(void **state)
{
#define FACING "0 0 -1 0 0 -1 0 0 -1 0 0 -1 "
#define ASIDE "1 0 0 1 0 0 1 0 0 1 0 0 "
#define WIDE "-1 -1 0 1 -1 0 1 1 0 -1 1 0 "
    static const Case cases[] = {
        // Behind the camera, and in the sun's way.
        {ORTHO SUN WHITE SQUARE "Translate -.75 0 -6 " END("Translate 1.5 0 0") TILE, 0, 0, GREY(2.0 / 3)},
        {ORTHO SUN WHITE SQUARE "Translate 0 0 -6 " QUAD "\"point3 P\" [" LEFT "] \"vector3 velocity\" [1.5 0 0]", 0, 0,
         GREY(2.0 / 3)},
        // The mean of a cosine up to 60 degrees.
        {ORTHO SUN WHITE END("Rotate 60 0 1 0") SQUARE, 0, 0, GREY(0.8660254 / (M_PI / 3))},
        // The mean of (1 - t) / |(t, 1 - t)| over the first half is 1 + (asinh(1) - 1) / sqrt(2).
        {SHUTTER(0, .5) SUN WHITE QUAD "\"integer motionkeys\" 2 \"point3 P\" [" WIDE WIDE
                                       "] \"normal N\" [" FACING ASIDE "]",
         0, 0, GREY(0.5 * 0.9161187)},
        // A surface never shadows itself.
        {ORTHO SUN WHITE END("Translate 30 7 40 Rotate 100 0 0 1") "Scale 99 99 1 " SQUARE, WHOLE, GREY(1)},
    };
    check_cases(cases, COUNT_OF(cases), 1024, 0.01);
}

static void emitters_shine_from_where_they_are(void **state)
{
    // A ball of radius r at distance d gives r^2 / d^2, and a small facing square its area over pi d^2.
    // The mean of 1 / d^2 from 1 to 2 is a half.
#define SMALL "-.02 -.02 0 -.02 .02 0 .02 .02 0 .02 -.02 0 "
#define BRIGHT LAMP "\"float scale\" 1963.5 Translate 0 0 -1 "
    static const Case cases[] = {
        {SPOT_METER LAMP
         "Translate 0 0 -1 " END("Translate 0 0 -1 Rotate 90 1 1 0") "Shape \"sphere\" \"float radius\" .8",
         WHOLE, GREY(0.32)},
        {SPOT_METER LAMP "Translate 0 0 -2 " END("Scale 3 3 3") "Shape \"sphere\" \"float radius\" .5", WHOLE,
         GREY(13.0 / 48)},
        {SPOT_METER BRIGHT END("Translate 0 0 -1") QUAD "\"point3 P\" [" SMALL "]", WHOLE, GREY(0.5)},
        {SPOT_METER BRIGHT END("Scale 2 1 1") QUAD "\"point3 P\" [" SMALL "]", WHOLE, GREY(1.5)},
        {SPOT_METER BRIGHT END("Rotate 180 1 0 0") QUAD "\"point3 P\" [" SMALL "]", WHOLE, GREY(1 / M_PI)},
        {SPOT_METER BRIGHT QUAD "\"point3 P\" [" SMALL "] \"vector3 velocity\" [0 0 -1]", WHOLE, GREY(0.5)},
        {SPOT_METER BRIGHT QUAD "\"integer motionkeys\" 2 \"point3 P\" [0 0 0 0 0 0 0 0 0 0 0 0 " SMALL "]", WHOLE,
         GREY(1.0 / 3)},
        {SPOT_METER BRIGHT "ObjectBegin \"o\" " END("Translate 0 0 -3") QUAD
         "\"point3 P\" [" SMALL
         "] \"vector3 velocity\" [0 0 1] ObjectEnd Identity " END("Translate 0 0 1") "ObjectInstance \"o\"",
         WHOLE, GREY(0.5)},
        // Light samples and bounces share a lamp that fills the sky.
        {SPOT_METER LAMP "ReverseOrientation " END("Rotate 70 1 2 3 Scale 2 1 3") CUBE, WHOLE, GREY(1)},
    };
    check_cases(cases, COUNT_OF(cases), 64, 0.01);
}

static void shaders_ride_with_their_shapes(void **state)
{
    save_text("own.vfl", "surface s(float mark = 0) { vector p = ptransform(\"space:object\", P);"
                         " Cf = set(p.x, mark, length(ptransform(\"space:object\", \"space:camera\", p) - P)); }");
#define OWN "Integrator \"raytrace\" " ORTHO "Material \"vex\" \"string filename\" \"own.vfl\" "
    // The square's own x in the middle of the view goes from 0 to a half. Deforming leaves its space where it is.
    static const Case cases[] = {
        {OWN END("Translate -1 0 0") "Scale 2 1 1 " SQUARE "\"float mark\" [0 1 1 0]", WHOLE, {0.25, 0.625, 0}},
        {OWN "Scale 2 1 1 " SQUARE "\"float mark\" [0 1 1 0] \"vector3 velocity\" [-.5 0 0]", WHOLE, {0, 0.625, 0}},
    };
    check_cases(cases, COUNT_OF(cases), 64, 0.01);
}

enum { RINGS = 24, SPOKES = 48 };

// A closed ball, whose keys twist and swell it.
static const char *writhing_ball(int keys)
{
    const char *points = "", *indices = "";
    for (int row = 0; row < keys * (RINGS + 1); ++row) {
        int key = row / (RINGS + 1), ring = row % (RINGS + 1);
        double polar = M_PI * ring / RINGS,
               radius = ring % RINGS ? sin(polar) * (1 + 0.3 * sin(5 * polar + 2 * key)) : 0;
        const char *line = "";
        for (int spoke = 0; spoke < SPOKES; ++spoke) {
            double angle = 2 * M_PI * spoke / SPOKES + 0.5 * key * cos(polar);
            line =
                text("%s%.5f %.5f %.5f ", line, radius * cos(angle) + 0.2 * (key % 2), radius * sin(angle), cos(polar));
        }
        points = text("%s%s", points, line);
    }
    for (int ring = 0; ring < RINGS; ++ring) {
        const char *line = "";
        for (int spoke = 0; spoke < SPOKES; ++spoke) {
            int a = ring * SPOKES + spoke, b = ring * SPOKES + (spoke + 1) % SPOKES;
            line = text("%s%d %d %d %d %d %d ", line, a, b, b + SPOKES, a, b + SPOKES, a + SPOKES);
        }
        indices = text("%s%s", indices, line);
    }
    return text("Shape \"trianglemesh\" \"integer motionkeys\" %d \"point3 P\" [%s] \"integer indices\" [%s] ", keys,
                points, indices);
}

static void no_ray_leaks_from_a_moving_ball(void **state)
{
    const char *ways[] = {"", KEY(1, "Rotate 170 1 2 3 Scale 1 2 1") KEY(2, "Translate .1 0 0 Rotate 60 0 1 0")};
    TesseraOptions options = test_options(256);
    for (int k = 0; k < 8; ++k) {
        options.profile = k & 1 ? TESSERA_GPU_PROFILE : TESSERA_CPU_PROFILE;
        Shot shot = shoot_with(text("TransformTimes .1 .3 1.2 Camera \"spherical\" WorldBegin " SKY
                                    "Material \"diffuse\" \"float reflectance\" 0 %s%s",
                                    ways[k >> 1 & 1], writhing_ball(k & 4 ? 5 : 2)),
                               options);
        assert_true(vec_mean(mean_of(shot)) == 0);
    }
}

// Each instant is a still scene, which has no tracks and no drifting boxes.
static void a_blur_is_the_mean_of_its_instants(void **state)
{
    enum { INSTANTS = 32 };
    const char *world = "Translate 0 0 5 Camera \"perspective\" \"float fov\" 40 WorldBegin " SKY SUN,
               *ball = writhing_ball(1);
#define TUMBLE \
    "%s" BLOCK("Translate 0 0 2 Scale 9 9 1 " SQUARE) "Translate -.4 0 0 ActiveTransform %s Translate %g 0 0 Rotate " \
                                                      "%g 1 1 2 Scale 1 %g 1 ActiveTransform All Scale 1 .4 .7 %s"
    TesseraOptions options = test_options(256);
    Shot mean = {0};
    for (int k = 0; k < INSTANTS; ++k) {
        double t = (k + 0.5) / INSTANTS;
        TesseraOptions instant = test_options(16);
        instant.seed = k;
        Shot shot = shoot_with(text(TUMBLE, world, "All", 0.8 * t, 150 * t, 1 + t / 2, ball), instant);
        for (size_t i = 0; i < shot.pixels * shot.stride; ++i)
            shot.values[i] = shot.values[i] / INSTANTS + (k ? mean.values[i] : 0);
        mean = shot;
    }
    Shot blurred[2];
    for (int k = 0; k < 2; ++k) {
        options.profile = k ? TESSERA_GPU_PROFILE : TESSERA_CPU_PROFILE;
        blurred[k] = shoot_with(text(TUMBLE, world, "EndTime", 0.8, 150.0, 1.5, ball), options);
    }
    assert_true(difference(blurred[0], mean, 4) < 0.005);
    assert_true(difference(blurred[0], blurred[1], 1) < 1e-4);
}

static void nodes_follow_a_shapes_own_leaves(void **state)
{
    Error error = {0};
    Warnings warnings = {0};
    Scene scene;
    Layout layout = {0};
    Heap heap = {0};
    save_text("own.pbrt", "WorldBegin " QUAD "\"integer motionkeys\" 3 \"point3 P\" [" LEFT RIGHT LEFT "]");
    assert_true(read_pbrt("own.pbrt", &scene, &warnings, &error) && lay_out_scene(&scene, &layout, &error) &&
                create_heap(&heap, &error));
    const float lefts[3] = {0, 8, 2};
    Primitive *leaf = ALLOCATE(Primitive, 1, &error);
    *leaf = make_primitive((Bounds){{0, 0, 0}, {9, 1, 1}}, 0, 400);
    set_own_leaves(&layout, 0, leaf, 1);
    layout.shapes->key_boxes = ALLOCATE(Box, 3, &error);
    for (int key = 0; key < 3; ++key)
        layout.shapes->key_boxes[key] = (Box){{lefts[key], 0, 0, 0}, {lefts[key] + 1, 1, 1, 0}};
    heap_header(&heap)->slice_count = count_slices(&layout);
    assert_int_equal(heap_header(&heap)->slice_count, 2);
    assert_true(build_bvh(&layout, NODES_WIDE, &heap, &error));
    for (uint32_t slice = 0; slice < 2; ++slice) {
        const WideNode *node = heap_at(&heap, heap_header(&heap)->bvh_root + slice * heap_header(&heap)->root_step);
        const NodeDrift *drift = (const NodeDrift *)(node + 1);
        assert_int_equal(node->links.children[0], 400 | BVH_ANALYTIC);
        double start = node->planes[0][1][0], way = drift->base[0] + (double)drift->step * drift->planes[0][1][0];
        assert_near(start, lefts[slice] + 1, 1e-4, "the right side as slice %u starts", slice);
        assert_near(start + way, lefts[slice + 1] + 1, 1e-4, "the right side as slice %u ends", slice);
    }
    free_heap(&heap, NULL);
    free_layout(&layout);
    free_scene(&scene);
}

static void mistakes_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"TransformTimes 0 WorldBegin", "from 2 to"},
        {"TransformTimes 0 2 1 WorldBegin", "back in time"},
        {"TransformTimes [0 1 WorldBegin", "closing ]"},
        {END("Translate 1 0 0") "TransformTimes 0 1 2 WorldBegin", "before ActiveTransform"},
        {"WorldBegin ActiveTransform 2", "from 0 to 1"},
        {"WorldBegin ActiveTransform 0.5", "from 0 to 1"},
        {"WorldBegin ActiveTransform Later", "StartTime"},
        {END("Scale 0 1 1") ORTHO, "flattens"},
        {"WorldBegin " SQUARE "\"integer motionkeys\" 3", "motionkeys"},
        {"WorldBegin " SQUARE "\"integer motionkeys\" 0", "motionkeys"},
        {"WorldBegin " SQUARE "\"vector3 velocity\" [1 0 0 1 0 0]", "velocity needs"},
        {"WorldBegin " SQUARE "\"vector3 velocity\" [1e38 0 0]", "limit"},
        {"WorldBegin " END("Translate 1e13 0 0") SQUARE, "limit"},
        {"WorldBegin " QUAD "\"integer motionkeys\" 2 \"point3 P\" [" LEFT RIGHT "] \"vector3 velocity\" [1 0 0]",
         "not both"},
        {"WorldBegin " END("Translate 1 0 0") "LightSource \"point\"", "LightSource gets no motion blur"},
        {"WorldBegin " KEY(0, "Scale 0 0 0") SQUARE, "no motion blur"},
    };
    TesseraOptions options = test_options(1);
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        TesseraError error;
        TesseraScene *scene = NULL;
        assert_int_equal(tessera_load_scene(save_text("bad.pbrt", cases[i][0]), &options, &scene, &error),
                         TESSERA_BAD_INPUT);
        if (!strstr(error.message, "bad.pbrt:1: ") || !strstr(error.message, cases[i][1]))
            fail_msg("%s: %s", cases[i][0], error.message);
    }
}

RUN_TESTS(TEST(transforms_cover_each_leg_for_its_time), TEST(rotations_keep_to_their_arcs), TEST(the_camera_moves),
          TEST(meshes_deform), TEST(shadows_and_normals_follow), TEST(emitters_shine_from_where_they_are),
          TEST(shaders_ride_with_their_shapes), TEST(no_ray_leaks_from_a_moving_ball),
          TEST(a_blur_is_the_mean_of_its_instants), TEST(nodes_follow_a_shapes_own_leaves), TEST(mistakes_are_named))
