// Scenes that a program builds in memory, and what one frame keeps for the next.
#include "api/internal.h"
#include "support/jobs.h"

#include <string.h>

static TesseraStatus build(const TesseraStatement *statements, size_t count, TesseraScene **scene, TesseraError *error)
{
    TesseraOptions options = tessera_default_options();
    return tessera_build_scene(statements, count, "built", &options, scene, error);
}

static void values_arrive_exactly(void **state)
{
    static const char name[] = "a \"b\" \\ ] Shape \"disk\" # é\\";
    const float corners[] = {0.1F, 1e-30F, 16777217.0F, 1.0F / 3, -0.0F, 5e11F, 0, 1, 0};
    const double matrix[] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0.1, 0, 1e-9, 1};
    const TesseraParameter mesh[] = {{"point3 P", COUNT_OF(corners), .floats = corners},
                                     {"integer indices", 3, .integers = (int32_t[]){2, 0, 1}},
                                     {"string name", 1, .texts = (const char *[]){name}},
                                     {"bool holdout", 1, .texts = (const char *[]){"true"}}};
    const TesseraStatement statements[] = {
        {.keyword = "WorldBegin"},
        {"Texture", .names = {"grain", "float", "fbm"}},
        {"ConcatTransform", .numbers = matrix, .number_count = COUNT_OF(matrix)},
        {"Shape", .names = {"trianglemesh"}, .parameters = mesh, .parameter_count = COUNT_OF(mesh)}};
    TesseraScene *scene = NULL;
    TesseraError error;
    if (build(statements, COUNT_OF(statements), &scene, &error))
        fail_msg("%s", error.message);
    const Shape *shape = scene->scene.shapes.items;
    assert_int_equal(scene->scene.shapes.count, 1);
    assert_string_equal(shape->name, name);
    assert_true(shape->is_holdout && shape->to_world.m[0][3] == 0.1 && shape->mesh.indices[0] == 2);
    assert_memory_equal(shape->mesh.positions, corners, sizeof corners);
    tessera_free_scene(scene);
}

static void mistakes_name_their_statement(void **state)
{
    const TesseraParameter endless = {"float radius", 1, .floats = &(float){INFINITY}};
    const TesseraStatement wrong[] = {{.keyword = "Shap"},
                                      {0},
                                      {.keyword = "Shape \"disk\""},
                                      {"Shape", .names = {"sphere\" Shape \"disk"}},
                                      {"Shape", .names = {"two\nlines"}},
                                      {"Shape", .names = {"sphere"}, .parameters = &endless, .parameter_count = 1}};
    for (size_t k = 0; k < COUNT_OF(wrong); ++k) {
        TesseraScene *scene = NULL;
        TesseraError error;
        assert_int_equal(build((TesseraStatement[]){{.keyword = "WorldBegin"}, wrong[k]}, 2, &scene, &error),
                         TESSERA_BAD_INPUT);
        assert_null(scene);
        assert_mentions(error.message, "built:2: ");
    }
}

static void a_session_keeps_its_kernels(void **state)
{
    setenv("TESSERA_CACHE", "/proc/none", 1);
    TesseraOptions job = tessera_default_options();
    job.width = job.height = 4;
    assert_int_equal(tessera_open_session(&job.session, NULL), TESSERA_OK);
    for (int frame = 1; frame <= 2; ++frame) {
        TesseraPicture *picture = NULL;
        const char *scene = text("WorldBegin LightSource \"infinite\" \"rgb L\" [%d 1 1]", frame);
        assert_int_equal(try_job(scene, job, &picture, NULL), TESSERA_OK);
        assert_int_equal(tessera_picture_stats(picture).kernels_compiled > 0, frame == 1);
        assert_near(*tessera_picture_channel(picture, "R", &(size_t){0}), frame, 1e-5, "frame %d", frame);
        tessera_free_picture(picture);
    }
    tessera_close_session(job.session);
}

// What a scene holds is changed behind the loader's back, to see whether the next one takes it or reads the file.
static void unchanged_assets_are_kept(void **state)
{
#ifndef HAS_OPENVDB
    skip();
#endif
    Bytes grid;
    assert_true(read_file(SOURCE_FOLDER "/tests/samples/smoke.vdb", &grid, &(Error){0}));
    save_bytes("smoke.vdb", grid.bytes, grid.size);
    save_pfm("sky.pfm", 1, 1, (float[]){1, 1, 1});
    save_text("frame.pbrt", "WorldBegin LightSource \"infinite\" \"string filename\" \"sky.pfm\" Shape \"sphere\"\n"
                            "MakeNamedMedium \"m\" \"string type\" \"openvdb\" \"string filename\" \"smoke.vdb\"");
    TesseraOptions options = tessera_default_options();
    TesseraScene *scene = NULL;
    TesseraError error;
    for (int frame = 0; frame < 3; ++frame) {
        if (frame == 2) {
            assert_int_equal(rename(save_bytes("new", grid.bytes, grid.size), "smoke.vdb"), 0);
            assert_int_equal(rename(save_pfm("new", 1, 1, (float[]){1, 1, 1}), "sky.pfm"), 0);
        }
        if (tessera_load_next_scene("frame.pbrt", &options, &scene, &error))
            fail_msg("%s", error.message);
        unsigned char *texel = (unsigned char *)scene->scene.images.items->levels->texels;
        Voxels *voxels = scene->scene.grids.items;
        assert_int_equal(*texel == 7, frame == 1);
        assert_int_equal(voxels->background == 7, frame == 1);
        assert_true(voxels->leaves.count > 0 && voxels->most > 0);
        *texel = 7;
        voxels->background = 7;
    }
    assert_int_equal(tessera_load_next_scene("none.pbrt", &options, &scene, &error), TESSERA_BAD_INPUT);
    assert_null(scene);
    free(grid.bytes);
}

RUN_TESTS(TEST(values_arrive_exactly), TEST(mistakes_name_their_statement), TEST(unchanged_assets_are_kept),
          TEST(a_session_keeps_its_kernels))
