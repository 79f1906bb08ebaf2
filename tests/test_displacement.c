// Displacement by shaders and by textures, and what instances share of it.
#include "support/cages.h"
#include "support/grids.h"

enum { LIFT, TILT, KEEP_NORMAL, SWELL, WORLD_WAVES, OWN_WAVES, BY_MAP, BY_FACING, NOT_FINITE, ENDLESS, BY_PLACE };

// One shader of each kind serves all tests. ORTHO's camera space is the world's, moved along z.
static void save_shaders(void)
{
    save_text("move.vfl",
              "displace move(int mode = 0; float height = 0.5; export vector mark = 0) {\n"
              "vector n = normalize(N), w = ptransform(\"space:world\", P), o = ptransform(\"space:object\", P);\n"
              "mark = set(s, t, height);\n"
              "if (mode == 0 || mode == 3) P += height * n;\n"
              "if (mode == 1 || mode == 2) P += height * w.x * n;\n"
              "if (mode == 4) P += height * sin(5 * w.x + 3 * w.y + w.z) * n;\n"
              "if (mode == 5) P = ptransform(\"space:object\", \"space:camera\", o * (1 + height * sin(5 * o.x)));\n"
              "if (mode == 6) { vector c = texture(\"steps.pfm\", s, t, \"wrap\", \"clamp\"); P += c.x * n; }\n"
              "if (mode == 7) P += height * (1 + Ng.x + 0.5 * s + 0.3 * t) * n;\n"
              "if (mode == 8) P += (w.x > 0 ? height * height * height - height * height * height * 2 : 0.5) * n;\n"
              "while (mode == 9 && P.x < 1e9) P.y += 1;\n"
              "if (mode == 10) mark = w;\n"
              "if (mode != 0 && mode != 2) N = computenormal(P);\n"
              "}\n");
    save_text(
        "show.vfl",
        "surface show(int what = 0; float height = 0) {\n"
        "vector mark = -1; float number = -1, absent = 7;\n"
        "int found = dimport(\"mark\", mark) + 2 * dimport(\"height\", number) + 4 * dimport(\"nothing\", absent);\n"
        "Cf = what == 0 ? ptransform(\"space:world\", P) + 2 : what == 1 ? normalize(N) + 2\n"
        "   : what == 2 ? mark + 2 : what == 3 ? set(found, number, absent) : vector(height);\n"
        "}\n");
    save_pfm("steps.pfm", 4, 1,
             (float[]){0.25F, 0.25F, 0.25F, 0.25F, 0.25F, 0.25F, 0.75F, 0.75F, 0.75F, 0.75F, 0.75F, 0.75F});
}

static const char *move(int mode, double height)
{
    return text("Displacement " VEX("move") "\"integer mode\" %d \"float height\" %g ", mode, height);
}

enum { POSITION, NORMAL, MARK, IMPORTS, ATTRIBUTE };

static const char *show(int what) { return text("Material " VEX("show") "\"integer what\" %d ", what); }

// What the surface shows at this point of ORTHO's view.
static Vec3 probe(int what, double x, double y, const char *shapes)
{
    TesseraOptions options = classic(16);
    options.width = options.height = 64;
    Shot shot = shoot_with(text(ORTHO "%s %s", show(what), shapes), options);
    Vec3 sum = {0};
    for (int k = 0; k < 4; ++k)
        sum = vec_add(sum, colour_at(shot, x + (k % 2 ? 0.01 : -0.01), y + (k / 2 ? 0.01 : -0.01)));
    return vec_sub(vec_scale(sum, 0.25), vec_splat(what <= MARK ? 2 : 0));
}

// computenormal looks one micropolygon ahead, so its normals are a little late.
static void expect(int what, double x, double y, const char *shapes, Vec3 wanted)
{
    Vec3 got = probe(what, x, y, shapes);
    if (!(vec_length(vec_sub(got, wanted)) < (what == NORMAL ? 0.03 : 0.01)))
        fail_msg("%g %g %g is not %g %g %g: %s", got.x, got.y, got.z, wanted.x, wanted.y, wanted.z, shapes);
}

static void expect_depth(double x, double y, const char *shapes, double z)
{
    expect(POSITION, x, y, shapes, (Vec3){x, y, z});
}

#define PATCH "Shape \"bilinearmesh\" \"point3 P\" [-1 -1 0 -1 1 0 1 -1 0 1 1 0] "

static void shaders_move_points_and_set_normals(void **state)
{
    save_shaders();
    static const char *const flats[] = {SQUARE,
                                        PATCH,
                                        SHEET,
                                        FLAT_NURBS FLAT_POINTS,
                                        "Scale 1 1 -1 Shape \"disk\"",
                                        "Scale -2 3 5 " SQUARE,
                                        "Scale 1 1 -1 ReverseOrientation " SHEET};
    for (size_t i = 0; i < COUNT_OF(flats); ++i) {
        expect_depth(0.5, 0.25, text("%s%s", move(LIFT, 0.5), flats[i]), -0.5);
        expect_depth(0.5, 0.25, text("%s%s", move(TILT, 0.75), flats[i]), -0.375);
        expect(NORMAL, 0.5, 0.25, text("%s%s", move(TILT, 0.75), flats[i]), (Vec3){-0.6, 0, -0.8});
    }
    expect(NORMAL, 0.5, 0.25, text("%s" SQUARE, move(KEEP_NORMAL, 0.75)), (Vec3){0, 0, -1});
    expect_depth(0, 0, text("%s Displacement \"none\" " SQUARE, move(LIFT, 1)), 0);
    // From far outside the view, with no bound given.
    expect_depth(0, 0, text("%s Translate 0 0 1000 " SQUARE, move(LIFT, 1001)), -1);
    const char *balls[] = {BALL, nurbs_ball()};
    for (size_t i = 0; i < 2 * COUNT_OF(balls); ++i) {
        const char *ball = text("%s Scale %g .5 .5 %s", move(SWELL, 0.5), i % 2 ? -0.5 : 0.5, balls[i / 2]);
        expect_depth(0.5, 0.5, ball, -M_SQRT1_2);
        expect(NORMAL, 0.5, 0.5, ball, (Vec3){0.5, 0.5, -M_SQRT1_2});
        expect(NORMAL, 0, 0, ball, (Vec3){0, 0, -1});
    }
}

// The slope of the picture's own depths is what its normals must be.
static void computed_normals_fit_a_curved_base(void **state)
{
    save_shaders();
    static const char *const shapes[] = {BALL, "Scale 1.3 1.3 1.3 " CAGE, HUT, "Scale 2.5 2.5 2.5 " OCTAHEDRON};
    for (size_t i = 0; i < COUNT_OF(shapes); ++i) {
        const char *shape = text("%s Rotate 20 1 2 3 %s", move(WORLD_WAVES, 0.05), shapes[i]);
        const double step = 1.0 / 32, x = 0.25, y = 0.125;
        Vec3 slope = {probe(POSITION, x + step, y, shape).z - probe(POSITION, x - step, y, shape).z,
                      probe(POSITION, x, y + step, shape).z - probe(POSITION, x, y - step, shape).z, -2 * step};
        assert_near(vec_length(vec_sub(probe(NORMAL, x, y, shape), vec_unit(slope))), 0, 0.4, "%s", shape);
    }
}

static void shaders_read_attributes_and_images(void **state)
{
    save_shaders();
    const char *lift = move(LIFT, 9);
    expect_depth(0.5, 0.5, text("%s" SQUARE "\"float height\" .25", lift), -0.25);
    expect_depth(0.5, 0.25, text("%s" SQUARE "\"float height\" [0 1 1 0]", lift), -0.75);
    expect_depth(0.5, 0.25, text("%s" SHEET "\"float height\" [0 0 1 1]", lift), -0.75);
    expect_depth(0.5, 0.25, text("%s" FLAT_NURBS FLAT_POINTS "\"float height\" [0 0 1 1]", lift), -0.75);
    expect_depth(0.5, -0.5, text("%s" SQUARE "\"float height\" [.25 .5]", lift), -0.25);
    expect_depth(-0.5, 0.5, text("%s" SQUARE "\"float height\" [.25 .5]", lift), -0.5);
    expect(NORMAL, 0.5, 0.25, text("%s" SHEET "\"float height\" [0 0 1.5 1.5]", move(SWELL, 9)), (Vec3){-0.6, 0, -0.8});
    expect_depth(-0.75, 0, text("%s" SQUARE, move(BY_MAP, 0)), -0.25);
    expect_depth(0.75, 0, text("%s" SQUARE, move(BY_MAP, 0)), -0.75);
    // Surface shaders read them on grids too, and on a curved lamp's triangles. Those shine away from the camera.
    for (int k = 0; k < 2; ++k) {
        const char *lamp = k ? "ReverseOrientation AreaLightSource \"diffuse\" " : "";
        expect(ATTRIBUTE, 0.5, 0.25, text("%s" SHEET "\"float height\" [0 0 1 1]", lamp), vec_splat(0.75));
        expect(ATTRIBUTE, 0, 0, text("%s" CAGE "\"float height\" [.5 1 2 3 4 5]", lamp), vec_splat(0.5));
    }
}

static void surfaces_import_what_was_displaced(void **state)
{
    save_shaders();
    const char *lift = move(LIFT, 0.5);
    expect(MARK, 0.5, -0.5, text("%s" SQUARE, lift), (Vec3){0.75, 0.25, 0.5});
    expect(IMPORTS, 0, 0, text("%s" SQUARE, lift), (Vec3){3, 0.5, 7});
    expect(IMPORTS, 0, 0, SHEET, (Vec3){0, -1, 7});
    // Neighbours under the same displacement that have no use for its values.
    const char *other = BLOCK(MATTE(1) "Translate 0 0 1 Scale .1 .1 1 " SQUARE);
    expect(MARK, 0.5, -0.5, text("%s%s" SQUARE "%s", lift, other, other), (Vec3){0.75, 0.25, 0.5});
    // Instances whose grids differ only in such a value.
    expect(MARK, 0.5, 0.25,
           text("%s ObjectBegin \"o\" " SQUARE
                "ObjectEnd " BLOCK("Translate 0 0 1 ObjectInstance \"o\"") "Scale 2 2 2 ObjectInstance \"o\"",
                move(BY_PLACE, 0)),
           (Vec3){0.5, 0.25, 0});
}

static void textures_displace_as_in_pbrt(void **state)
{
    save_shaders();
    expect_depth(0.5, 0.25, HEIGHT(.5) SQUARE RAISED "\"float edgelength\" .1", -0.5);
    expect_depth(0.5, 0.25, HEIGHT(.5) "Scale 1 1 3 " SQUARE RAISED, -1.5);
    expect_depth(0.5, 0.25, HEIGHT(.5) "Scale 1 1 -1 " SQUARE RAISED, 0.5);
    expect_depth(0.5, 0.25, HEIGHT(.5) "ReverseOrientation " SQUARE RAISED, -0.5);
    expect_depth(0.5, 0.25, HEIGHT(.5) SQUARE RAISED "\"normal N\" [0 0 1 0 0 1 0 0 1 0 0 1]", 0.5);
    expect_depth(0.5, 0.5, HEIGHT(.5) BALL RAISED "\"float radius\" .5", -M_SQRT1_2);
#define RAMP "Texture \"h\" \"float\" \"bilerp\" \"float v00\" 0 \"float v01\" 0 \"float v10\" 1.5 \"float v11\" 1.5 "
    expect_depth(0.5, 0.25, RAMP SQUARE RAISED, -1.125);
    expect_depth(0.5, 0.25, RAMP "ReverseOrientation " SQUARE RAISED, -1.125);
    expect(NORMAL, 0.5, 0.25, RAMP SQUARE RAISED, (Vec3){-0.6, 0, -0.8});
    expect(NORMAL, 0.5, 0.25, RAMP "ReverseOrientation " SQUARE RAISED, (Vec3){0.6, 0, 0.8});
}

static void nothing_cracks(void **state)
{
    save_shaders();
    // The cube has hard edges, and a seam of uv along each of them.
    const char *shapes[] = {CUBE,
                            BALL,
                            CAGE ALL_EDGES,
                            HUT,
                            OCTAHEDRON,
                            nurbs_ball(),
                            CUBE "\"vector3 velocity\" [0 0 .1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 .5 .5 .5] "};
    for (size_t i = 0; i < 2 * COUNT_OF(shapes); ++i) {
        const char *shape =
            i % 2 ? text(ROUGH "%s" RAISED, shapes[i / 2]) : text("%s%s", move(BY_FACING, 0.1), shapes[i / 2]);
        GridMesh mesh =
            dice_file(save_text("diced.pbrt", text("Film \"rgb\" \"integer xresolution\" 64 \"integer yresolution\" 64 "
                                                   "Translate .5 .3 1.6 Camera \"perspective\" WorldBegin %s",
                                                   shape)));
        assert_true(mesh.grid_count && enclosed_volume(&mesh) > 0);
        assert_near((double)count_open_edges(&mesh), 0, 0, "%s", shape);
        free_grid_mesh(&mesh);
        if (i % 2 == 0)
            assert_near(vec_mean(mean_of(shoot(text("Camera \"spherical\" WorldBegin " SKY SUN "%s", shape), 32))), 0,
                        0, "%s", shape);
    }
}

static void faces_that_part_are_not_glued(void **state)
{
    // Two halves of a square open like curtains.
    Shot shot = shoot(ORTHO SKY MATTE(0)
                          HEIGHT(.1) "Shape \"bilinearmesh\" \"integer indices\" [0 1 2 3 4 5 6 7] " RAISED
                                     "\"point3 P\" [-1 -1 0 0 -1 0 -1 1 0 0 1 0 0 -1 0 1 -1 0 0 1 0 1 1 0] "
                                     "\"vector3 velocity\" [-1 0 0 -1 0 0 -1 0 0 -1 0 0 1 0 0 1 0 0 1 0 0 1 0 0]",
                      64);
    assert_near(mean_of(shot).x, 0.5, 0.02, "what they leave bare");
}

static Shot shoot_three(const char *look, const char *shape, bool are_instances)
{
    static const char *const places[] = {"Translate -.5 .5 0 Scale .35 .35 .35",
                                         "Translate .5 .4 0 Rotate 50 1 2 3 Scale -.35 .35 .35",
                                         "Translate 0 -.5 0 Rotate 30 0 0 1 Scale .6 .3 .2"};
    const char *scene = text(ORTHO ROUGH "%s", look);
    scene = are_instances ? text("%s ObjectBegin \"o\" %s ObjectEnd ", scene, shape) : scene;
    for (size_t i = 0; i < COUNT_OF(places); ++i)
        scene = text("%s " BLOCK("%s %s"), scene, places[i], are_instances ? "ObjectInstance \"o\"" : shape);
    TesseraOptions options = classic(16);
    options.shading_samples = 4;
    return shoot_with(scene, options);
}

static void instances_share_only_what_is_the_same(void **state)
{
    save_shaders();
    const struct {
        const char *shape;
        bool is_shared;
    } cases[] = {
        {HUT, true},
        {text("%s" BALL, move(OWN_WAVES, 0.2)), true},
        {text("%s" BALL, move(WORLD_WAVES, 0.1)), false},
        {text("%s" CAGE, move(SWELL, 0.1)), false},
        {BALL RAISED, false},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); ++i) {
        const char *look = show(i % 2 ? NORMAL : POSITION), *shape = cases[i / 2].shape;
        Shot placed = shoot_three(look, shape, true), plain = shoot_three(look, shape, false);
        assert_near(difference(placed, plain, 1), 0, i % 2 ? 0.1 : 0.05, "%s %s", look, shape);
        double share = (double)placed.stats.micropolygons / (double)plain.stats.micropolygons;
        assert_near(share > 0.6, !cases[i / 2].is_shared, 0, "%s takes %g of the micropolygons", shape, share);
    }
}

static void a_crowd_of_instances_can_each_have_their_own_grids(void **state)
{
    save_shaders();
    const char *scene =
        text("%s ObjectBegin \"o\" Scale .01 1 1 " SQUARE "ObjectEnd Translate -.99 0 0 ", move(TILT, 1));
    for (int i = 0; i < 100; ++i)
        scene = text("%s ObjectInstance \"o\" Translate .02 0 0 ", scene);
    expect_depth(0.75, 0.25, scene, -0.75);
    expect_depth(-0.5, 0.25, scene, 0.5);
}

static void displaced_lamps_glow_or_warn(void **state)
{
    // A ball of radius 1 at a distance of 2 gives a quarter of its radiance.
    Shot lit =
        shoot(PINHOLE BLOCK(MATTE(1) WALL(0)) GLOW HEIGHT(.5) "Translate 0 0 -2 " BALL RAISED
                                                              "\"float radius\" .5 \"string invisible\" \"camera\"",
              64);
    assert_near(mean_of(lit).x, 0.25, 0.04, "a displaced lamp");
    assert_near(mean_of(shoot(ORTHO "AreaLightSource \"diffuse\" " HEIGHT(.5) SQUARE RAISED, 4)).x, 1, 0.01,
                "its front alone");
    assert_refused(ORTHO GLOW "\"float power\" 1 " HEIGHT(.5) BALL RAISED, test_options(1), "is not displaced");
}

static void mistakes_do_no_harm(void **state)
{
    save_shaders();
    expect_depth(0.5, 0, text("%s" SQUARE, move(NOT_FINITE, 1e30)), 0);
    expect_depth(-0.5, 0, text("%s" SQUARE, move(NOT_FINITE, 1e30)), -0.5);
    expect_depth(0.5, 0, text("%s" SQUARE, move(NOT_FINITE, 1e10)), 0);
    static const char *const odd[] = {
        "Scale 1 1 0 " BALL, "Scale 1 0 1 " CUBE, "Shape \"trianglemesh\" \"point3 P\" [0 0 0 0 0 0 1 0 0]",
        "Shape \"trianglemesh\" \"point3 P\" [0 0 0] \"integer indices\" []", "Shape \"cylinder\" \"float phimax\" 1"};
    TesseraOptions lenient = test_options(1);
    lenient.strict = false;
    for (size_t i = 0; i < 2 * COUNT_OF(odd); ++i)
        shoot_with(i % 2 ? text(ORTHO SUN ROUGH "%s " RAISED, odd[i / 2])
                         : text(ORTHO SUN "%s%s", move(SWELL, 0.1), odd[i / 2]),
                   lenient);
    assert_refused(text(ORTHO "%s" SQUARE, move(ENDLESS, 0)), test_options(1), "move.vfl:11: this loop does not end");
    assert_refused(text(ORTHO HEIGHT(1) "%s" SQUARE RAISED, move(LIFT, 0)), test_options(1), "one of them");
    save_text("ray.vfl", "displace ray() { P += N * rayhittest(P, N, 0.01); }");
    assert_refused(ORTHO "Displacement " VEX("ray") SQUARE, test_options(1), "ray.vfl:1");
}

RUN_TESTS(TEST(shaders_move_points_and_set_normals), TEST(computed_normals_fit_a_curved_base),
          TEST(shaders_read_attributes_and_images), TEST(surfaces_import_what_was_displaced),
          TEST(textures_displace_as_in_pbrt), TEST(nothing_cracks), TEST(faces_that_part_are_not_glued),
          TEST(instances_share_only_what_is_the_same), TEST(a_crowd_of_instances_can_each_have_their_own_grids),
          TEST(displaced_lamps_glow_or_warn), TEST(mistakes_do_no_harm))
