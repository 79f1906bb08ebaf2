// glTF's containers, accessors, nodes and animations, and its broken files. Nothing here needs a device.
#include "support/models.h"

#include <sys/stat.h>
#include <zlib.h>

#define ONE_SQUARE "'nodes': [{'mesh': 0}], " SQUARE_MESH("", "")

static void assert_bounds(Bounds got, Vec3 lower, Vec3 upper, const char *what)
{
    assert_colour(got.lower, lower.x, lower.y, lower.z, 1e-4, "the lower corner of %s", what);
    assert_colour(got.upper, upper.x, upper.y, upper.z, 1e-4, "the upper corner of %s", what);
}

static void assert_square(const char *path)
{
    assert_bounds(bounds_of(path, test_options(1)), (Vec3){-1, -1, 0}, (Vec3){1, 1, 0}, path);
}

static void files_are_read_as_people_have_them(void **state)
{
    begin_gltf();
    Bytes glb = glb_bytes(ONE_SQUARE);
    assert_square(save_bytes("MODEL.GLB", glb.bytes, glb.size));
    assert_square(save_bytes("misnamed.gltf", glb.bytes, glb.size));
    gzFile packed = gzopen("model.glb.gz", "wb");
    assert_int_equal(gzwrite(packed, glb.bytes, (unsigned)glb.size), glb.size);
    gzclose(packed);
    assert_square("model.glb.gz");

    assert_int_equal(mkdir("мои é", 0777) + mkdir("мои é/木 纹", 0777), 0);
    save_bytes("мои é/木 纹/a b.BIN", draft.bytes, draft.size);
    save_bytes("мои é/100%25.bin", draft.bytes, draft.size);
    static const char *const uris[] = {
        "木 纹/a b.BIN",         "木 纹/A%20B.bin",           "%E6%9C%A8%20%E7%BA%B9/a%20b.BIN",
        ".\\\\木 纹\\\\a b.BIN", "\\u6728 \\u7eb9\\/a b.BIN", "100%25.bin",
        "100%2525.bin"};
    for (size_t i = 0; i < COUNT_OF(uris); ++i)
        assert_square(save_text("мои é/my model.gltf", gltf_text(ONE_SQUARE, uris[i])));
    assert_square(save_text("мои é/marked.gltf", text("\xef\xbb\xbf\r\n\t%s\r\n", gltf_text(ONE_SQUARE, uris[0]))));

    memcpy(draft.bytes, "\x1f\x8b\x08\x00", 4); // a tiny float, and the start of gzip
    save_bytes("raw.bin", draft.bytes, draft.size);
    assert_square(save_text("raw.gltf", gltf_text(ONE_SQUARE, "raw.bin")));
}

static void images_may_be_embedded(void **state)
{
#define IMAGED \
    "'nodes': [{'mesh': 0}], " SQUARE_MESH(", " UVS, ", 'material': 0") ", 'materials': [" MATTE( \
        ", 'baseColorTexture': {'index': 0}", "") "], 'textures': [{'source': 0}], "
    Error error = {0};
    Bytes png = {0};
    assert_true(read_file(save_quarters("quarters.png"), &png, &error));
    begin_gltf();
    int view = add_bytes(png.bytes, png.size, "");
    const char *bodies[] = {
        text(IMAGED "'images': [{'bufferView': %d}]", view),
        text(IMAGED "'images': [{'uri': 'data:image/png;base64,%s'}]", base64(png.bytes, png.size))};
    free(png.bytes);
    for (size_t i = 0; i < COUNT_OF(bodies); ++i) {
        Bytes glb = glb_bytes(bodies[i]);
        TesseraScene *scene = load_model(save_bytes("model.glb", glb.bytes, glb.size), test_options(1));
        assert_memory_equal(scene->scene.images.items->levels[0].texels, "\xff\0\0\xff\0\xff\0\xcc", 8);
        tessera_free_scene(scene);
    }
    assert_model_refused(save_gltf(IMAGED "'images': [{'bufferView': 0}]"), test_options(1), TESSERA_BAD_INPUT,
                         "images[0] of model.gltf");
}

static void accessors_unpack(void **state)
{
    begin_gltf();
    add_numbers(AS_INT16, "VEC3", "-32768 0 0  32767 0 0  0 16384 0");
    add_numbers(AS_UINT8, "VEC3", "0 0 0  200 0 0  0 7 0");
    add_numbers(AS_UINT8, "SCALAR", "1 2");
    add_numbers(AS_FLOAT, "VEC3", "5 0 0  0 6 7");
#define SPARSE \
    "'componentType': 5126, 'type': 'VEC3', 'count': 3, 'sparse': {'count': 2, 'indices': {'bufferView': 6, " \
    "'componentType': 5121}, 'values': {'bufferView': 7}}"
    add_bytes("", 1, SPARSE);
    add_bytes("", 1, "'bufferView': 0, " SPARSE);
    add_numbers(AS_FLOAT, "VEC4", "9 1 2 3  9 4 2 3  9 1 5 3");
    draft.views = text("%.*s, 'byteStride': 16}", (int)strlen(draft.views) - 1, draft.views);
    add_bytes("", 1, "'bufferView': 10, 'byteOffset': 4, 'componentType': 5126, 'type': 'VEC3', 'count': 3");
    static const struct {
        int accessor;
        Vec3 lower, upper;
    } cases[] = {{4, {-1, 0, 0}, {1, 16384.0 / 32767, 0}},
                 {5, {0, 0, 0}, {200, 7, 0}},
                 {8, {0, 0, 0}, {5, 6, 7}},
                 {9, {-1, -1, 0}, {5, 6, 7}},
                 {11, {1, 2, 3}, {4, 5, 3}}};
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        save_gltf(text("'nodes': [{'mesh': 0}], 'meshes': [{'primitives': [{'attributes': {'POSITION': %d}}]}]",
                       cases[i].accessor));
        assert_bounds(bounds_of("model.gltf", test_options(1)), cases[i].lower, cases[i].upper,
                      text("accessor %d", cases[i].accessor));
    }
}

static void strips_and_fans_keep_their_winding(void **state)
{
    begin_gltf();
    add_numbers(AS_UINT32, "SCALAR", "0 1 3 2");
    static const char *const modes[] = {"'mode': 5, 'indices': 4", "'mode': 6"};
    for (size_t i = 0; i < COUNT_OF(modes); ++i) {
        TesseraScene *scene = load_model(
            save_gltf(text("'nodes': [{'mesh': 0}], 'meshes': [{'primitives': [{'attributes': {" CORNERS "}, %s}]}]",
                           modes[i])),
            test_options(1));
        const Mesh *mesh = &scene->scene.shapes.items->mesh;
        assert_int_equal(mesh->face_count, 2);
        for (uint32_t face = 0; face < 2; ++face) {
            Vec3 corner = mesh_position(mesh, mesh_vertex(mesh, face, 0));
            Vec3 area = vec_cross(vec_sub(mesh_position(mesh, mesh_vertex(mesh, face, 1)), corner),
                                  vec_sub(mesh_position(mesh, mesh_vertex(mesh, face, 2)), corner));
            assert_colour(area, 0, 0, 4, 1e-6, "%s", modes[i]);
        }
        tessera_free_scene(scene);
    }
}

static void nodes_compose_and_share_meshes(void **state)
{
    begin_gltf();
    save_gltf("'scene': 1, 'scenes': [{'nodes': [2]}, {'nodes': [1]}], 'nodes': [{'mesh': 0, 'translation': [1, 0, 0], "
              "'scale': [2, 3, 1], "
              "'rotation': [0, 0, 0.70710678, 0.70710678]}, {'children': [0], 'matrix': [2,0,0,0, 0,1,0,0, 0,0,1,0, "
              "0,0,7,1]}, {'mesh': 0}], " SQUARE_MESH("", ""));
    assert_bounds(bounds_of("model.gltf", test_options(1)), (Vec3){-4, -2, 7}, (Vec3){8, 2, 7}, "the second scene");

    add_numbers(AS_FLOAT, "VEC3", "0 0 1  0 0 2  0 4 3");
    save_gltf("'nodes': [{'mesh': 0}, {'mesh': 0, 'scale': [0, 0, 0], 'translation': [99, 0, 0]}, {'mesh': 0, 'scale': "
              "[2, 2, 2], "
              "'extensions': {'EXT_mesh_gpu_instancing': {'attributes': {'TRANSLATION': 4}}}}], " SQUARE_MESH("", ""));
    assert_bounds(bounds_of("model.gltf", test_options(1)), (Vec3){-2, -2, 0}, (Vec3){2, 10, 6}, "the copies");
    TesseraContents contents = contents_of("model.gltf", test_options(1));
    assert_int_equal(contents.triangles, 2);
    assert_int_equal(contents.instances, 4);

    const char *chain = "";
    for (int i = 1; i < 2000; ++i)
        chain = i % 100 == 1 ? text("%s{'children': [%d], 'translation': [1, 0, 0]},", chain, i)
                             : text("%s{'children': [%d]},", chain, i);
    save_gltf(text("'nodes': [%s{'mesh': 0}], " SQUARE_MESH("", ""), chain));
    assert_near(bounds_of("model.gltf", test_options(1)).upper.x, 21, 1e-6, "a deep tree");
}

static TesseraOptions at_frame(int64_t frame)
{
    TesseraOptions options = test_options(1);
    options.frame = frame;
    options.fps = 4;
    return options;
}

#define CLIP(name, path, blend, output) \
    "{'name': '" name "', 'channels': [{'sampler': 0, 'target': {'node': 0, 'path': '" path \
    "'}}], 'samplers': [{'input': 4, 'output': " output ", 'interpolation': '" blend "'}]}"
#define MOVING(clips) ONE_SQUARE ", 'animations': [" clips "]"

// The keys are at 1 and 3 seconds, so frame 6 is a quarter of the way.
static void keys_are_blended(void **state)
{
    begin_gltf();
    add_numbers(AS_FLOAT, "SCALAR", "1 3");
    add_numbers(AS_FLOAT, "VEC3", "2 1 1  10 1 1");
    add_numbers(AS_FLOAT, "VEC3", "99 0 0  2 0 0  4 0 0   -8 0 0  10 0 0  99 0 0");
    add_numbers(AS_INT16, "VEC4", "0 0 0 32767  0 0 -28377 -16384"); // 120 degrees, by its opposite
    const double turned = cos(M_PI / 6) + sin(M_PI / 6);
    const struct {
        const char *model;
        int64_t frame;
        double reach;
    } cases[] = {
        {MOVING(CLIP("", "translation", "LINEAR", "5")), -3, 3},
        {MOVING(CLIP("", "translation", "LINEAR", "5")), 6, 5},
        {MOVING(CLIP("", "translation", "LINEAR", "5")), 99, 11},
        {MOVING(CLIP("", "translation", "STEP", "5")), 11, 3},
        {MOVING(CLIP("", "translation", "STEP", "5")), 12, 11},
        {MOVING(CLIP("", "translation", "CUBICSPLINE", "6")), 6,
         1 + 2 * 0.84375 + 10 * 0.15625 + 2 * (4 * 0.140625 + 8 * 0.046875)},
        {MOVING(CLIP("", "translation", "CUBICSPLINE", "6")), 12, 11},
        {MOVING(CLIP("", "scale", "LINEAR", "5")), 6, 4},
        {MOVING(CLIP("", "rotation", "LINEAR", "7")), 6, turned},
        // The second clashes with the first, and the third does not.
        {MOVING(CLIP("", "translation", "LINEAR", "5") "," CLIP("", "translation", "STEP", "5") "," CLIP("", "scale",
                                                                                                         "STEP", "5")),
         6, 6},
    };
    for (size_t i = 0; i < COUNT_OF(cases); ++i)
        assert_near(bounds_of(save_gltf(cases[i].model), at_frame(cases[i].frame)).upper.x, cases[i].reach, 1e-4,
                    "case %zu", i);

    save_gltf(MOVING(CLIP("walk", "translation", "LINEAR", "5") "," CLIP("grow", "scale", "LINEAR", "5")));
    TesseraOptions options = at_frame(6);
    static const char *const wishes[] = {"grow", "1"};
    for (size_t i = 0; i < COUNT_OF(wishes); ++i) {
        options.animation = wishes[i];
        assert_near(bounds_of("model.gltf", options).upper.x, 4, 1e-6, "%s", wishes[i]);
    }
    options.animation = "run";
    assert_model_refused("model.gltf", options, TESSERA_BAD_OPTION, "0 \"walk\" (3 s), 1 \"grow\" (3 s)");
    options.animation = "walk";
    options.shutter = 2;
    Bounds swept = bounds_of("model.gltf", options);
    assert_near(swept.lower.x, 3, 1e-3, "where the shutter opens");
    assert_near(swept.upper.x, 7, 1e-3, "where it closes");
}

static void targets_and_joints_deform(void **state)
{
#define MORPHED(node) \
    "'nodes': [{'mesh': 0" node "}], 'meshes': [{'weights': [0.5, 0], 'primitives': [{'attributes': {" CORNERS \
    "}, 'indices': 3, 'targets': [{'POSITION': 5}, {'POSITION': 2}]}]}]"
    begin_gltf();
    add_numbers(AS_FLOAT, "SCALAR", "1 3");
    add_numbers(AS_FLOAT, "VEC3", "0 0 0  4 0 0  4 0 0  0 0 0");
    add_numbers(AS_FLOAT, "SCALAR", "0 0  1 8");
    assert_bounds(bounds_of(save_gltf(MORPHED("")), at_frame(0)), (Vec3){-1, -1, 0}, (Vec3){3, 1, 0},
                  "the mesh's weights");
    assert_bounds(bounds_of(save_gltf(MORPHED(", 'weights': [0, 1], 'scale': [1, 1, 3]")), at_frame(0)),
                  (Vec3){-1, -1, 3}, (Vec3){1, 1, 3}, "the node's");
    save_gltf(MORPHED("") ", 'animations': [" CLIP("", "weights", "LINEAR", "6") "]");
    assert_bounds(bounds_of("model.gltf", at_frame(6)), (Vec3){-1, -1, 2}, (Vec3){2, 1, 2}, "animated ones");

    // The left side is all the first joint's, and the right one half the second's. The mesh's own node does not count.
    add_numbers(AS_UINT8, "VEC4", "0 0 0 0  0 1 0 0  0 1 0 0  0 9 0 0");
    add_numbers(AS_UINT8, "*VEC4", "255 0 0 0  100 100 0 0  100 100 0 0  255 0 0 0");
    add_numbers(AS_FLOAT, "MAT4", "1 0 0 0  0 1 0 0  0 0 1 0  0 0 0 1   1 0 0 0  0 1 0 0  0 0 1 0  -2 0 0 1");
    add_numbers(AS_FLOAT, "VEC3", "2 0 0  10 0 0");
    save_gltf(
        "'nodes': [{}, {'children': [0], 'translation': [0, 0, 1]}, {'mesh': 0, 'skin': 0, 'translation': [50, 0, "
        "0]}], "
        "'skins': [{'joints': [1, 0], 'inverseBindMatrices': 9}], " SQUARE_MESH(
            ", 'JOINTS_0': 7, 'WEIGHTS_0': 8", "") ", 'animations': [" CLIP("", "translation", "LINEAR", "10") "]");
    assert_bounds(bounds_of("model.gltf", at_frame(0)), (Vec3){-1, -1, 1}, (Vec3){1, 1, 1}, "the skin at rest");
    assert_bounds(bounds_of("model.gltf", at_frame(12)), (Vec3){-1, -1, 1}, (Vec3){5, 1, 1}, "the skin");
}

#define USING(accessor) \
    "'nodes': [{'mesh': 0}], 'meshes': [{'primitives': [{'attributes': {'POSITION': " accessor "}}]}]"

static void mistakes_are_named(void **state)
{
#define TRIPLES "'componentType': 5126, 'type': 'VEC3', "
    begin_gltf();
    add_numbers(AS_FLOAT, "SCALAR", "3 1");
    add_numbers(AS_FLOAT, "VEC3", "0 0 0  1 nan 0  0 1 0");
    add_numbers(AS_UINT8, "SCALAR", "2 1 4");
    add_bytes("", 1, TRIPLES "'bufferView': 0, 'count': 6");
    add_bytes("", 1, TRIPLES "'bufferView': 0, 'count': 3, 'byteOffset': 16");
    add_bytes("", 1, TRIPLES "'count': 999999999");
    add_bytes("", 1, TRIPLES "'count': 3e12");
    add_bytes("", 1, TRIPLES "'count': -3");
    add_bytes("", 1,
              TRIPLES "'count': 3, 'sparse': {'count': 2, 'indices': {'bufferView': 6, 'componentType': 5121}, "
                      "'values': {'bufferView': 0}}");
    add_numbers(AS_UINT8, "VEC4", "1 0 0 0  1 0 0 0  1 0 0 0  1 0 0 0");
    static const char *const cases[][2] = {
        {ONE_SQUARE ", 'extensionsRequired': ['KHR_draco_mesh_compression']",
         "requires the extension KHR_draco_mesh_compression"},
        {ONE_SQUARE ", 'extensionsUsed': ['KHR_xmp', 'KHR_materials_iridescence']",
         "KHR_materials_iridescence is not supported"},
        {ONE_SQUARE ",", "model.gltf:5: "},
        {ONE_SQUARE "} {", "model.gltf:5: this is not valid JSON"},
        {"'nodes': []", "no faces"},
        {"'nodes': {}", "\"nodes\" must be an array"},
        {"'nodes': [{'children': [1]}, {'children': [0]}]", "its own ancestor"},
        {"'nodes': [{'children': [0]}]", "its own ancestor"},
        {"'nodes': [{'children': [2]}, {'children': [2]}, {}]", "nodes[2]: it is a child of both"},
        {"'nodes': [{'mesh': 0}]", "nodes[0]: \"mesh\" refers to meshes[0], but there are 0"},
        {"'nodes': [{'scale': [1, 1e999, 1]}]", "\"scale\" takes numbers"},
        {"'nodes': [{'rotation': [0, 0, 1]}]", "needs 4 numbers"},
        {"'nodes': [{'matrix': [1,0,0,5, 0,1,0,0, 0,0,1,0, 0,0,0,1]}]", "column by column"},
        {"'nodes': [{'scale': [1e20, 1, 1], 'children': [1]}, {'scale': [1e20, 1, 1]}]", "node 1 has numbers beyond"},
        {"'nodes': [{'mesh': 0, 'translation': [1e13, 0, 0]}], " SQUARE_MESH("", ""), "model.gltf: this reaches"},
        {"'nodes': [{'camera': 0}], 'cameras': [{'type': 'perspective', 'perspective': {'yfov': 45}}]",
         "cameras[0]: it has no view"},
        {"'nodes': [{'camera': 0, 'scale': [0, 0, 0]}], 'cameras': [{'type': 'perspective', 'perspective': {'yfov': "
         "1}}]",
         "flattens space"},
        {USING("0"), "has 4 corners"},
        {USING("3"), "POSITION cannot be of type SCALAR"},
        {USING("5"), "accessors[5]: element 1 of POSITION is not a finite number"},
        {USING("7"), "reach to byte 72 of bufferViews[0], which has 48"},
        {USING("8"), "reach to byte 52"},
        {USING("9"), "which is the limit"},
        {USING("10"), "more than the limit"},
        {USING("11"), "\"count\" cannot be -3"},
        {USING("12"), "sparse indices must increase"},
        {USING("0}, 'indices': 6, 'extras': {"), "the index 4 is out of range"},
        {USING("0}, 'mode': 1, 'extras': {"), "points and lines"},
        {"'nodes': [{'mesh': 0}], " SQUARE_MESH(", 'NORMAL': 5", ""), "NORMAL needs 4 elements, but it has 3"},
        {"'nodes': [{'mesh': 0, 'skin': 0}], 'skins': [{'joints': [0]}], " SQUARE_MESH(
             ", 'JOINTS_0': 13, 'WEIGHTS_0': 13", ""),
         "uses joint 1, but its skin has 1"},
        {MOVING(CLIP("", "scale", "LINEAR", "0")), "must not go back"},
        {MOVING(CLIP("", "scale", "SMOOTH", "0")), "cannot be \"SMOOTH\""},
        {IMAGED "'images': [{'uri': 'gone.png'}]", "images[0]: there is no file \"gone.png\""},
        {IMAGED "'images': [{'uri': '.'}]", "not a plain file"},
        {IMAGED "'images': [{'uri': 'data:;base64,a*b'}]", "not valid base64"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); ++i)
        assert_model_refused(save_gltf(cases[i][0]), test_options(1), TESSERA_BAD_INPUT, cases[i][1]);
    assert_model_refused(save_text("old.gltf", "{\"asset\": {\"version\": \"1.0\"}}"), test_options(1),
                         TESSERA_BAD_INPUT, "it is glTF 1.0");
    assert_model_refused(save_bytes("wide.gltf", "\xff\xfe{\0}\0", 6), test_options(1), TESSERA_BAD_INPUT, "UTF-16");
    save_bytes("short.bin", draft.bytes, 20);
    assert_model_refused(save_text("short.gltf", gltf_text(ONE_SQUARE, "short.bin")), test_options(1),
                         TESSERA_BAD_INPUT, "short.bin is cut off");
}

static void every_cut_is_refused(void **state)
{
    begin_gltf();
    Bytes glb = glb_bytes(ONE_SQUARE);
    for (size_t size = 0; size < glb.size; ++size)
        assert_model_refused(save_bytes("cut.glb", glb.bytes, size), test_options(1), TESSERA_BAD_INPUT, "cut.glb");
}

RUN_TESTS(TEST(files_are_read_as_people_have_them), TEST(images_may_be_embedded), TEST(accessors_unpack),
          TEST(strips_and_fans_keep_their_winding), TEST(nodes_compose_and_share_meshes), TEST(keys_are_blended),
          TEST(targets_and_joints_deform), TEST(mistakes_are_named), TEST(every_cut_is_refused))
