// Curved surfaces, and how finely they are diced.
#include "support/cages.h"
#include "support/grids.h"

#define END(change) "ActiveTransform EndTime " change " ActiveTransform All "
#define RATE(samples) "\"float shadingsamples\" " #samples " "
#define FILM(side) "Film \"rgb\" \"integer xresolution\" " #side " \"integer yresolution\" " #side " "
#define FROM_FILE(name) "Shape \"subdivision\" \"string filename\" \"" name "\" "
#define FRONT_GLOW MATTE(0) "AreaLightSource \"diffuse\" "
#define OBJ_POINTS "v -1 -1 -1\nv 1 -1 -1\nv -1 1 -1\nv 1 1 -1\nv -1 -1 1\nv 1 -1 1\nv -1 1 1\nv 1 1 1\n"

static GridMesh dice(const char *scene) { return dice_file(save_text("diced.pbrt", scene)); }

static double distance_to_vertex(const char *shape, Vec3 p)
{
    GridMesh mesh = dice(text(FILM(256) ORTHO "%s", shape));
    double distance = INFINITY;
    for (size_t i = 0; i < mesh.vertices.count; ++i)
        distance = least(distance, vec_length(vec_sub(vec_xyz(mesh.vertices.items[i]), p)));
    free_grid_mesh(&mesh);
    return distance;
}

static void vertices_reach_their_limits(void **state)
{
#define FAN "\"point3 P\" [0 0 0 1 0 0 2 0 0 0 1 0 1 1 .6 2 1 0] \"integer indices\" "
    static const struct {
        const char *shape;
        Vec3 limit;
    } cases[] = {
        // (n^2 v + 4 * the edges' far ends + the faces' far corners) / (n (n + 5))
        {CAGE, {0.5, 0.5, 0.5}},
        {CAGE, {0, 0, -68.0 / 81}},
        // The same after one step, which puts the apex at 7/6, its edges' points at 11/12 and its faces' at 5/6.
        {HUT, {0, 0, (25 * 7.0 / 6 + 20 * 11.0 / 12 + 5 * 5.0 / 6) / 50}},
        {CAGE ALL_EDGES, {1, 1, 1}},
        // The corner stays for one step, with its neighbours half way along the edges and in the faces' centres.
        {CAGE ALL_EDGES "\"float sharpness\" 1", {0.75, 0.75, 0.75}},
        {CAGE ALL_EDGES "\"float sharpness\" 2", {0.875, 0.875, 0.875}},
        // A sharp ring, and a border, are cubic B-splines.
        {CAGE "\"integer creases\" [0 1 1 3 3 2 2 0]", {2.0 / 3, 2.0 / 3, -1}},
        {"Shape \"subdivision\" " FAN "[0 1 4 3 1 2 5 4]", {1, 1, 0.4}},
        {"Shape \"subdivision\" " FAN "[0 1 4 3 1 2 5 4]", {2, 1, 0}},
        // With four neighbours, Loop's beta is 31/256.
        {OCTAHEDRON, {24.0 / 55, 0, 0}},
        {"Shape \"loopsubdiv\" " FAN "[0 1 4 0 4 3 1 2 5 1 5 4]", {1, 1, 0.4}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); ++i)
        assert_near(distance_to_vertex(cases[i].shape, cases[i].limit), 0, 1e-3, "%s", cases[i].shape);
}

static void a_rational_surface_is_a_true_sphere(void **state)
{
    GridMesh mesh = dice(text(FILM(128) ORTHO "%s", nurbs_ball()));
    for (size_t i = 0; i < mesh.vertices.count; ++i)
        assert_true(fabs(vec_length(vec_xyz(mesh.vertices.items[i])) - 1) < 1e-6);
    assert_near(enclosed_volume(&mesh), 4 * M_PI / 3, 1e-3, "its volume");
    free_grid_mesh(&mesh);
    Shot half = shoot(text(ORTHO GLOW "%s \"float u1\" 2", nurbs_ball()), 16);
    assert_near(mean_of(half).x, M_PI / 8, 0.01, "half of its range");
}

static void uvs_follow_their_charts(void **state)
{
#define PAIR \
    "Shape \"subdivision\" \"point3 P\" [-1 -1 0 0 -1 0 1 -1 0 -1 1 0 0 1 0 1 1 0] " \
    "\"integer indices\" [0 1 4 3 1 2 5 4] "
    static const Case cases[] = {
        {PAIR, 0.5, -0.5, {0.5, 0.25, 0}},
        {PAIR "\"point2 uv\" [0 0 .5 0 1 0 0 1 .5 1 1 1]", 0.5, -0.5, {0.75, 0.25, 0}},
        {PAIR "\"point2 uv\" [0 0 1 0 1 1 0 1 4 2 6 2 6 4 4 4]", -0.125, 0.5, {0.875, 0.75, 0}},
        {PAIR "\"point2 uv\" [0 0 1 0 1 1 0 1 4 2 6 2 6 4 4 4]", 0.125, 0.5, {4.25, 3.5, 0}},
        {PAIR "\"point2 uv\" [0 0 2 0 2 2 0 2] \"integer uvindices\" [0 1 2 3 2 3 0 1]", 0.25, 0.5, {1.5, 0.5, 0}},
        {FROM_FILE("chart.obj"), 0.5, -0.5, {1.5, 0.5, 0}},
        {FLAT_NURBS FLAT_POINTS, 0.5, -0.5, {0.25, 0.75, 0}},
    };
    save_text("chart.obj", "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 2 0\nvt 2 2\nvt 0 2\nf 1/1 2/2 3/3 4/4");
    TesseraOptions options = test_options(16);
    options.passes = "uv";
    for (const Case *c = cases; c < cases + COUNT_OF(cases); ++c) {
        Shot shot = shoot_with(text(ORTHO "%s", c->scene), options);
        double sums[2] = {0};
        for (size_t k = 0; k < 8; ++k) // the four pixels around the point
            sums[k % 2] +=
                pixel_of(shot, (size_t)(16 + 16 * c->x) - k / 2 % 2, (size_t)(16 - 16 * c->y) - k / 4)[4 + k % 2];
        assert_colour(((Vec3){sums[0] / 4, sums[1] / 4, 0}), c->colour.x, c->colour.y, 0, 0.01, "%s", c->scene);
    }
}

static void cages_are_read_as_people_save_them(void **state)
{
    static const char *const files[] = {
        OBJ_POINTS "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n",
        "\xef\xbb\xbf" OBJ_POINTS "f 1 3 4 2\r\nf 5 6 8 7\r\nf 1 2 6 5\r\n\r\nf 3 7 8 4 \r\nf\t1 5 7 3\r\nf 2 4 8 6",
        OBJ_POINTS "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n",
        "# a cube\nmtllib gone.mtl\n" OBJ_POINTS "v 9 9 9\nvn 0 0 1\no a\nusemtl red\nf 1//1 3//1 4//1 2//1\ng b\n"
        "usemtl blue\ns 1\nf 5 6 8 7\nf 1 2 6 5\nusemtl red\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\nl 1 9\n",
    };
    Shot wanted = shoot(ORTHO SUN CAGE, 4);
    for (size_t i = 0; i < COUNT_OF(files); ++i) {
        save_text("cube.OBJ", files[i]);
        assert_near(difference(shoot(ORTHO SUN FROM_FILE("cube.OBJ"), 4), wanted, 1), 0, 0.02, "%s", files[i]);
    }
}

static void normals_are_smooth_and_face_outward(void **state)
{
    static const char *const ways[] = {"", "Scale -1 1 1", "ReverseOrientation", "Scale 1 -1 1 ReverseOrientation",
                                       "Rotate 70 1 1 0 Scale 1 .5 .8"};
    // Glass bends light the other way if it is inside out.
    static const char *const looks[] = {SUN MATTE(1), "Material \"dielectric\""};
    for (size_t i = 0; i < 2 * COUNT_OF(ways); ++i) {
        const char *start =
            text(ORTHO BLOCK(GLOW "Translate 0 0 3 Scale .6 .6 1 " SQUARE) "%s %s ", looks[i % 2], ways[i / 2]);
        assert_near(
            difference(shoot(text("%s %s" RATE(4), start, nurbs_ball()), 64), shoot(text("%s" BALL, start), 64), 4), 0,
            0.3, "%s", start);
    }
    const char *shapes[] = {CAGE, HUT, OCTAHEDRON, nurbs_ball()};
    for (size_t i = 0; i < 4 * COUNT_OF(shapes); ++i) {
        const char *scene = text(ORTHO FRONT_GLOW "%s %s", ways[i % 4], shapes[i / 4]);
        assert_colour(colour_at(shoot(scene, 1), 0.1, 0.1), i % 4 < 2, i % 4 < 2, i % 4 < 2, 1e-4, "%s", scene);
    }
}

#define SQUEEZED "\"vector3 velocity\" [.3 .3 .3 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 2 1 0] "
#define SEAMS "\"point2 uv\" [0 0 1 0 1 1 0 1] \"integer uvindices\" [0 1 2 3 0 1 2 3 0 1 2 3 0 1 2 3 0 1 2 3 0 1 2 3] "

static void closed_surfaces_stay_closed(void **state)
{
    const char *shapes[] = {CAGE,         CAGE SEAMS ALL_EDGES "\"float sharpness\" [0 .5 1 1.5 2 3 4 5 6 10 10 10]",
                            HUT,          OCTAHEDRON,
                            nurbs_ball(), CAGE SQUEEZED};
    // From so near, and so far off centre, the rates differ a hundredfold.
    static const char *const views[] = {FILM(96) "Translate .5 .3 1.05 Camera \"perspective\" WorldBegin",
                                        FILM(3) PERSPECTIVE};
    for (size_t i = 0; i < 2 * COUNT_OF(shapes); ++i) {
        GridMesh mesh = dice(text("%s %s", views[i % 2], shapes[i / 2]));
        assert_true(mesh.grid_count && enclosed_volume(&mesh) > 0);
        assert_near((double)count_open_edges(&mesh), 0, 0, "%s %s", views[i % 2], shapes[i / 2]);
        free_grid_mesh(&mesh);
    }
    // Neither the sky nor the sun gets in.
    for (size_t i = 0; i < COUNT_OF(shapes); ++i) {
        Shot shot = shoot(text("Translate .2 .1 .1 Camera \"spherical\" WorldBegin " SKY SUN "%s", shapes[i]), 64);
        assert_near(vec_mean(mean_of(shot)), 0, 0, "%s", shapes[i]);
    }
}

static void a_floor_passes_under_the_eye(void **state)
{
    static const double heights[] = {1, 1e-3, 0};
    for (size_t i = 0; i < COUNT_OF(heights); ++i) {
        Shot shot = shoot(
            text(INSIDE SKY MATTE(0) "Translate 0 %g 0 Rotate 90 1 0 0 Scale 1000 1000 1 " SHEET, -heights[i]), 4);
        assert_in_range(shot.stats.micropolygons, 100, 1000000);
        if (heights[i] > 0)
            assert_near(mean_of(shot).x, 0.5, 0.005, "at a height of %g", heights[i]);
    }
}

static double count_with(const char *scene, TesseraOptions options)
{
    return (double)shoot_with(scene, options).stats.micropolygons;
}

static void the_rate_follows_the_screen(void **state)
{
#define INSTANCE "ObjectBegin \"o\" " SHEET "ObjectEnd ObjectInstance \"o\" "
    static const struct {
        const char *scene;
        double count; // a pixel
    } cases[] = {
        {ORTHO SHEET, 1},
        {ORTHO "Scale .5 .5 1 " SHEET, 0.25},
        {ORTHO SHEET RATE(4), 4},
        {"Integrator \"path\" " RATE(.25) ORTHO FLAT_NURBS FLAT_POINTS, 0.25},
        {ORTHO INSTANCE RATE(4), 4},
        {ORTHO INSTANCE "Scale .5 .5 1 ObjectInstance \"o\"", 1},
        {ORTHO "ObjectBegin \"o\" " SHEET RATE(4) "ObjectEnd ObjectInstance \"o\" " RATE(.25), 1},
        {PERSPECTIVE "Scale .67 .67 1 " SHEET, 0.25},
        {"Translate 0 0 10 DicingCamera Identity " PERSPECTIVE "Scale 1.34 1.34 1 " SHEET, 0.25},
        {"Translate 0 0 5 Camera \"perspective\" \"float fov\" 30 \"float lensradius\" 1 \"float focaldistance\" 1 "
         "WorldBegin Scale 1.34 1.34 1 " SHEET,
         1.0 / 16},
        // What moves counts where it needs the most, and for less if it leaves a long streak.
        {ORTHO "Scale .01 .01 1 " END("Scale 100 100 1 Translate 0 0 1") SHEET, 1},
        {"TransformTimes 0 1 Translate 0 0 5 Camera \"orthographic\" \"float shutteropen\" 1 \"float shutterclose\" 2 "
         "WorldBegin "
         "Translate 900 0 0 " END("Translate -900 0 0") SHEET,
         1},
        {ORTHO SHEET "\"vector3 velocity\" [.1 0 0]", 1},
        {ORTHO SHEET "\"vector3 velocity\" [2 0 0]", 0.25},
        {ORTHO END("Translate 2 0 0") SHEET, 0.25},
        {END("Translate 2 0 0") ORTHO SHEET, 0.25},
        {END("Translate -2 0 0") ORTHO END("Translate 2 0 0") SHEET, 1},
        {ORTHO END("Translate -2 0 0") SHEET "\"vector3 velocity\" [2 0 0]", 1},
        {"Translate 0 0 5 DicingCamera Identity " ORTHO END("Translate 2 0 0") SHEET, 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); ++i)
        assert_near(count_with(cases[i].scene, test_options(1)) / 1024 / cases[i].count, 1, 0.2, "%s", cases[i].scene);
    TesseraOptions options = test_options(1);
    options.shading_samples = 9;
    assert_near(count_with(ORTHO SHEET, options), 9 * 1024, 0.05, "the option");
    options = test_options(1);
    options.width = options.height = 256;
    double seen = count_with(PERSPECTIVE SHEET, options),
           beside = count_with(PERSPECTIVE "Translate 3 0 0 " SHEET, options);
    double behind = count_with(PERSPECTIVE "Translate 0 0 -10 " SHEET, options);
    assert_true(seen > 2 * beside && beside > behind && behind > 100);
    assert_near(count_with(text("Camera \"spherical\" WorldBegin %s", nurbs_ball()), options) / 65536, 1.5, 0.5,
                "all round");
    assert_near(count_with(ORTHO "Scale .001 .001 .001 " CAGE, options), 6, 0, "faces under a pixel");
}

static void crops_threads_and_the_real_camera_change_no_grid(void **state)
{
    TesseraOptions options = test_options(4);
    const char *scene = FILM(32) PERSPECTIVE SUN HUT RATE(256);
    Shot whole = shoot_with(scene, options);
    options.threads = 1;
    assert_same_picture(shoot_with(scene, options), whole, "one thread");
    options.crop_unit = TESSERA_CROP_PIXELS;
    memcpy(options.crop, (double[]){8, 12, 16, 20}, sizeof options.crop);
    Shot crop = shoot_with(scene, options);
    assert_int_equal(crop.stats.micropolygons, whole.stats.micropolygons);
    for (size_t y = 0; y < 8; ++y)
        assert_memory_equal(pixel_of(crop, 0, y), pixel_of(whole, 8, 12 + y), 8 * crop.stride * sizeof(float));
    assert_int_equal(shoot("Translate 0 0 5 DicingCamera Translate 1 0 9 " PERSPECTIVE HUT, 1).stats.micropolygons,
                     shoot(PERSPECTIVE HUT, 1).stats.micropolygons);
}

static void grids_move_glow_and_let_light_through(void **state)
{
#define STRIP "Translate -.75 0 0 Scale .25 1 1 "
#define DARK SKY MATTE(0)
    static const Case cases[] = {
        {ORTHO DARK STRIP SHEET "\"vector3 velocity\" [6 0 0]", 0, 0, GREY(2.0 / 3)},
        {ORTHO DARK STRIP END("Translate 6 0 0") SHEET, 0, 0, GREY(2.0 / 3)},
        {ORTHO DARK STRIP FLAT_NURBS "\"float Pw\" [-2 -2 0 2 -2 2 0 2 2 -2 0 2 2 2 0 2] \"vector3 velocity\" [6 0 0]",
         0, 0, GREY(2.0 / 3)},
        {ORTHO DARK STRIP FLAT_NURBS "\"integer motionkeys\" 3 \"point3 P\" [-1 -1 0 -1 1 0 1 -1 0 1 1 0 "
                                     "5 -1 0 5 1 0 7 -1 0 7 1 0 5 -1 0 5 1 0 7 -1 0 7 1 0]",
         0, 0, GREY(5.0 / 6)},
        {ORTHO GLOW STRIP SHEET "\"vector3 velocity\" [6 0 0]", 0, 0, GREY(1.0 / 3)},
        {ORTHO DARK SHEET "\"float alpha\" .25", WHOLE, GREY(0.75)},
        {ORTHO DARK CAGE ALL_EDGES "\"float alpha\" .5", WHOLE, GREY(0.25)},
        {ORTHO SUN MATTE(1) SQUARE "Translate 0 0 -6 " SHEET "\"float alpha\" .25", WHOLE, GREY(0.75)},
    };
    check_cases(cases, COUNT_OF(cases), 1024, 0.04);
    // A ball of radius 1 at a distance of 10 gives a hundredth of its radiance.
    Shot lit =
        shoot(text(PINHOLE BLOCK(MATTE(1) WALL(0)) GLOW "\"float scale\" 100 Translate 0 0 -10 %s", nurbs_ball()), 64);
    assert_near(mean_of(lit).x, 1, 0.02, "a curved lamp");
}

static void curves_move_with_their_transform(void **state)
{
    Shot shot =
        shoot(ORTHO DARK "Translate -.75 0 0 " END("Translate 1.5 0 0") "Shape \"curve\" \"float width\" .5 "
                                                                        "\"point3 P\" [0 -3 0 0 -1 0 0 1 0 0 3 0]",
              1024);
    assert_near(colour_at(shot, 0, 0).x, 2.0 / 3, 0.02, "a moving curve");
}

static void odd_cages_render(void **state)
{
#define ODD(type, faces) "Shape \"" type "\" \"point3 P\" [" CUBE_POINTS "] \"integer indices\" " faces
    static const char *const shapes[] = {
        ODD("subdivision", "[]"),
        ODD("subdivision", "[0 1 3 2]"),
        ODD("subdivision", "[0 0 0 0 0 1 1 2 0 1 0 1]"),
        ODD("subdivision", "[0 1 3 2 0 1 3 2 2 3 1 0]"),
        ODD("subdivision", "[0 1 3 2 0 1 5 4 1 0 6 7]"),
        ODD("subdivision", "[0 1 2 2 2 3 2 6 7 2 4 5] \"integer nvertices\" [3 3 6]"),
        ODD("loopsubdiv", "[0 1 2 0 1 3 0 1 4 5 5 5 5 6 6]"),
        "Shape \"subdivision\" \"point3 P\" [0 0 0 0 0 0 0 0 0 0 0 0] \"integer indices\" [0 1 2 3]",
        "Shape \"loopsubdiv\" \"point3 P\" [] \"integer indices\" []",
        FLAT_NURBS "\"point3 P\" [0 0 0 0 0 0 0 0 0 0 0 0]",
        FLAT_NURBS "\"point3 P\" [0 0 0 1 0 0 0 0 0 1 0 0]",
        "Scale 1 1 0 " CAGE,
        "Scale 0 0 0 " HUT,
        "Scale 1e11 1e11 1e11 " HUT,
        "Scale 1e-20 1e-20 1e-20 " HUT,
        "ObjectBegin \"unused\" " HUT "ObjectEnd",
    };
    for (size_t i = 0; i < 2 * COUNT_OF(shapes); ++i)
        shoot(text(PERSPECTIVE SUN "%s %s", i % 2 ? GLOW : "", shapes[i / 2]), 1);
}

static void slivers_take_few_micropolygons(void **state)
{
    static const char *const faces[] = {
        "loopsubdiv\" \"integer indices\" [0 1 2",    "loopsubdiv\" \"integer indices\" [1 2 0",
        "loopsubdiv\" \"integer indices\" [2 0 1",    "subdivision\" \"integer indices\" [0 1 3 2",
        "subdivision\" \"integer indices\" [1 3 2 0", "subdivision\" \"integer indices\" [3 2 0 1",
        "subdivision\" \"integer indices\" [2 0 1 3"};
    for (size_t i = 0; i < COUNT_OF(faces); ++i) {
        GridMesh mesh =
            dice(text(FILM(256) ORTHO "Shape \"%s] \"point3 P\" [-1 0 0 1 -.001 0 1 .001 0 1.001 0 0]", faces[i]));
        assert_in_range(mesh.grid_count, 1, 500);
        free_grid_mesh(&mesh);
    }
}

static void check_counts_each_kind_apart(void **state)
{
    TesseraOptions options = test_options(1);
    TesseraScene *scene = NULL;
    save_text("kinds.pbrt", ORTHO HUT OCTAHEDRON FLAT_NURBS FLAT_POINTS SQUARE BALL
              "Shape \"curve\" \"point3 P\" [0 0 0 0 1 0 0 2 0 0 3 0] Shape \"points\" \"point3 P\" [0 0 0 1 1 1]");
    assert_int_equal(tessera_load_scene("kinds.pbrt", &options, &scene, NULL), TESSERA_OK);
    TesseraContents c = tessera_scene_contents(scene);
    tessera_free_scene(scene);
    assert_true(c.cage_faces == 19 && c.nurbs_surfaces == 1 && c.diced_shapes == 3 && c.curves == 1 && c.points == 2);
    assert_true(c.triangles == 2 && c.patches == 0 && c.quadrics == 1);
}

static void mistakes_are_named(void **state)
{
#define KNOTS(u) \
    "Shape \"nurbs\" \"integer nu\" 2 \"integer nv\" 2 \"integer uorder\" 2 \"integer vorder\" 2 " \
    "\"float vknots\" [0 0 1 1] " FLAT_POINTS u
    static const char *const cases[][2] = {
        {ODD("subdivision", "[0 1 2 8]"), "cannot hold 8"},
        {ODD("loopsubdiv", "[0 1 -1]"), "cannot hold -1"},
        {ODD("subdivision", "[0 1 2]"), "there are 3 indices"},
        {ODD("subdivision", "[0 1 2 3] \"integer nvertices\" [2 2]"), "has 2 corners"},
        {CAGE "\"integer creases\" [0 7]", "not an edge"},
        {CAGE "\"integer creases\" [0 1 2]", "pairs"},
        {CAGE "\"point2 uv\" [0 0]", "uv needs"},
        {CAGE RATE(2000), "shadingsamples"},
        {FROM_FILE("gone.obj"), "gone.obj"},
        {FROM_FILE("beyond.obj"), "cannot read the cage"},
        {FROM_FILE("bare.obj"), "cannot read the cage"},
        {KNOTS(""), "needs uknots"},
        {KNOTS("\"float uknots\" [0 0 1]"), "uknots"},
        {KNOTS("\"float uknots\" [0 1 0 1]"), "may not decrease"},
        {KNOTS("\"float uknots\" [0 1 1 2]"), "no extent"},
        {FLAT_NURBS "\"point3 P\" [0 0 0]", "nu times nv"},
        {FLAT_NURBS "\"float Pw\" [0 0 0 1 0 0 0 1 0 0 0 1 0 0 0 0]", "above 0"},
    };
    save_text("beyond.obj", OBJ_POINTS "f 1 2 3 9\n");
    save_text("bare.obj", OBJ_POINTS);
    for (size_t i = 0; i < COUNT_OF(cases); ++i)
        assert_refused(text(ORTHO "%s", cases[i][0]), test_options(1), cases[i][1]);
    const char *fan = "";
    for (int i = 0; i < 257; ++i)
        fan = text("%s 0 1 2", fan);
    assert_refused(text(ORTHO ODD("loopsubdiv", "[%s]"), fan), test_options(1), "more than 256 faces");
    TesseraOptions options = test_options(1);
    options.width = options.height = 8192;
    assert_refused(ORTHO SHEET RATE(1024), options, "bad.pbrt:2: with this shape");
}

RUN_TESTS(TEST(vertices_reach_their_limits), TEST(a_rational_surface_is_a_true_sphere), TEST(uvs_follow_their_charts),
          TEST(cages_are_read_as_people_save_them), TEST(normals_are_smooth_and_face_outward),
          TEST(closed_surfaces_stay_closed), TEST(a_floor_passes_under_the_eye), TEST(the_rate_follows_the_screen),
          TEST(crops_threads_and_the_real_camera_change_no_grid), TEST(grids_move_glow_and_let_light_through),
          TEST(curves_move_with_their_transform), TEST(odd_cages_render), TEST(slivers_take_few_micropolygons),
          TEST(check_counts_each_kind_apart), TEST(mistakes_are_named))
