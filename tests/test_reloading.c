// What a preview needs beside its window: steering a camera, and telling which edits leave the geometry alone.
#include "formats/pbrt/pbrt.h"
#include "preview/rig.h"
#include "scene/sameness.h"
#include "support/cages.h"
#include "support/rig.h"

static Scene read_text(const char *text, const Scene *earlier)
{
    Error error = {0};
    Scene scene;
    Warnings warnings = {0};
    require(
        read_pbrt_with(save_text("scene.pbrt", text), &(ModelWishes){.earlier = earlier}, &scene, &warnings, &error),
        &error);
    table_free(&warnings.seen);
    return scene;
}

static SceneCamera camera_of(const char *statements)
{
    Scene scene = read_text(text("%s\nWorldBegin", statements), NULL);
    SceneCamera camera = scene.camera;
    free_scene(&scene);
    return camera;
}

static Vec3 as_seen(const CameraRig *rig, Vec3 point)
{
    Transform inverse;
    assert_true(invert(&rig->camera.to_world, &inverse));
    Vec3 p = transform_point(&inverse, point);
    return rig->camera.kind == CAMERA_PERSPECTIVE ? (Vec3){p.x / p.z, p.y / p.z, p.z} : p;
}

static const char *const CAMERAS[] = {
    "LookAt 1 2 -5 0 0 0 0 1 0 Camera \"perspective\" \"float fov\" 90 \"float lensradius\" .1",
    "Scale -1 1 1 LookAt 1 -2 9 0 0 0 0 0 1 Camera \"perspective\" \"float fov\" 90",
    "LookAt 5 1 1 0 0 0 0 0 -1 Camera \"orthographic\" \"float screenwindow\" [-2 2 -1 1]",
};

static void the_scene_follows_the_mouse(void **state)
{
    for (size_t k = 0; k < COUNT_OF(CAMERAS); ++k) {
        SceneCamera camera = camera_of(CAMERAS[k]);
        CameraRig start = mount_camera(&camera, vec_splat(0), empty_bounds()), rig = start;
        assert_near(vec_length(rig.pivot), 0, 1e-6, "the pivot");
        assert_colour(rig.up, 0, k == 0, k == 1 ? 1 : k == 2 ? -1 : 0, 1e-9, "the axis of %s", CAMERAS[k]);
        Vec3 near = vec_scale(transform_column(&camera.to_world, 3), 0.2);
        orbit_rig(&rig, 0.05, 0.02);
        assert_true(as_seen(&rig, near).x > 0.005 && as_seen(&rig, near).y < -0.005);
        assert_near(vec_dot(transform_column(&rig.camera.to_world, 0), rig.up), 0, 1e-6, "a level horizon");
        rig = start;
        pan_rig(&rig, 0.25, 0.1, 2);
        assert_colour(as_seen(&rig, vec_splat(0)), 0.5, -0.2, as_seen(&start, vec_splat(0)).z, 1e-6, "a pan");
        Vec3 side = transform_column(&camera.to_world, 0);
        rig = start;
        zoom_rig(&rig, 3, 2);
        assert_near(as_seen(&rig, side).x, 3 * as_seen(&start, side).x, 1e-6, "a zoom");
        frame_rig(&rig, (Bounds){{10, 10, 10}, {12, 14, 14}}, 2);
        Vec3 top =
            as_seen(&rig, vec_add((Vec3){11, 12, 12}, vec_scale(vec_unit(transform_column(&camera.to_world, 1)), 3)));
        assert_true(fabs(top.x) < 1e-6 && top.y > 0.7 && top.y < 1.001);
    }
}

static void a_printed_camera_reads_back(void **state)
{
    for (size_t k = 0; k < COUNT_OF(CAMERAS); ++k) {
        SceneCamera camera = camera_of(CAMERAS[k]);
        CameraRig rig = mount_camera(&camera, vec_splat(0), empty_bounds());
        orbit_rig(&rig, 0.3, -0.2);
        zoom_rig(&rig, 2, 2);
        focus_rig(&rig, (Vec3){0.1, 0.2, 0.3});
        char printed[RIG_TEXT_SIZE];
        describe_rig(&rig, printed);
        camera = camera_of(printed);
        for (int i = 0; i < 12; ++i)
            assert_near(camera.to_world.m[i / 4][i % 4], rig.camera.to_world.m[i / 4][i % 4], 1e-5, "%s", printed);
        assert_true(camera.kind == rig.camera.kind && camera.window[1] == rig.camera.window[1]);
        if (k == 0)
            assert_near(camera.focal_distance, as_seen(&rig, (Vec3){0.1, 0.2, 0.3}).z, 1e-6, "the focus");
    }
}

#define CURVE(width) "Shape \"curve\" \"point3 P\" [0 0 0 1 1 0 2 0 0 3 1 0] \"float width\" " #width " "
#define LIFT(height) "Displacement " VEX("lift") "\"float height\" " #height " "
#define PLACED(x) "ObjectBegin \"o\" " BALL "ObjectEnd Translate " #x " 0 0 ObjectInstance \"o\" "
#define ALL SQUARE BALL HUT OCTAHEDRON FLAT_NURBS FLAT_POINTS CURVE(.1) LIFT(1) SHEET PLACED(1)

static void only_edits_to_geometry_change_it(void **state)
{
    save_text("lift.vfl", "displace lift(float height = 0) { P += height * N; }");
    static const struct {
        const char *before, *after;
        bool is_same;
    } cases[] = {
        {MATTE(.5) ALL, "\n" SUN MATTE(.1) MIRROR ALL, true},
        {GLOW "\"float scale\" 1 " SQUARE, GLOW "\"float scale\" 2 " SQUARE, true},
        {BALL, BALL "\"float radius\" 2", false},
        {SQUARE, "Translate 0 0 1 " SQUARE, false},
        {SQUARE, GLOW SQUARE, false},
        {CAGE ALL_EDGES "\"float sharpness\" 1", CAGE ALL_EDGES "\"float sharpness\" 2", false},
        {CURVE(.1), CURVE(.2), false},
        {LIFT(1) SHEET, LIFT(2) SHEET, false},
        {LIFT(1) SHEET "\"float height\" 1", LIFT(1) SHEET "\"float height\" 2", false},
        {HEIGHT(1) SHEET RAISED, HEIGHT(2) SHEET RAISED, false},
        {PLACED(1), PLACED(2), false},
    };
    for (size_t k = 0; k < COUNT_OF(cases); ++k) {
        Scene before = read_text(text(ORTHO "%s", cases[k].before), NULL),
              after = read_text(text(ORTHO "%s", cases[k].after), &before);
        assert_near(have_same_geometry(&before, &after), cases[k].is_same, 0, "%s", cases[k].after);
        free_scene(&before);
        free_scene(&after);
    }
}

static void only_images_that_were_saved_are_read_again(void **state)
{
    const char *scene = ORTHO "LightSource \"infinite\" \"string filename\" \"sky.pfm\"";
    save_pfm("sky.pfm", 1, 1, (const float[]){1, 2, 3});
    FileLog log = {0};
    log_files_to(&log);
    Scene first = read_text(scene, NULL);
    log_files_to(NULL);
    assert_false(any_file_has_changed(&log));
    *(float *)first.images.items->levels->texels = 7; // which only a copy can have
    Scene second = read_text(scene, &first);
    save_pfm("sky.pfm", 2, 1, (const float[]){4, 5, 6, 4, 5, 6});
    Scene third = read_text(scene, &second);
    assert_true(any_file_has_changed(&log));
    assert_true(*(float *)second.images.items->levels->texels == 7 &&
                *(float *)third.images.items->levels->texels == 4);
    free_scene(&first);
    free_scene(&second);
    free_scene(&third);
    free_file_log(&log);
}

RUN_TESTS(TEST(the_scene_follows_the_mouse), TEST(a_printed_camera_reads_back), TEST(only_edits_to_geometry_change_it),
          TEST(only_images_that_were_saved_are_read_again))
