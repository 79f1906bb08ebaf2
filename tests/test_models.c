// OBJ, STL, PLY and FBX; framing and lighting; and models within scenes.
#include "support/models.h"

#include <sys/stat.h>

#define OBJ_SQUARE "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
#define OBJ_FACE "f 1/1 2/2 3/3 4/4"
#define OBJ_CUBE \
    "v -1 -1 -1\nv 1 -1 -1\nv -1 1 -1\nv 1 1 -1\nv -1 -1 1\nv 1 -1 1\nv -1 1 1\nv 1 1 1\n" \
    "usemtl a\nf 1 3 4 2\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\nusemtl b\nf 5 6 8 7\n"
#define IMPORT(name) "Import \"" name "\" "
#define MESH(name) "Shape \"mesh\" \"string filename\" \"" name "\" "
#define WHITE "Material \"diffuse\" \"float reflectance\" 1 "

static const char *save_obj(const char *materials)
{
    save_text("m.mtl", text("newmtl a\n%s", materials));
    return save_text("m.obj", "mtllib m.mtl\n" OBJ_SQUARE "usemtl a\n" OBJ_FACE);
}

static void mtl_materials_are_read(void **state)
{
    save_quarters("quarters.png");
    save_png("lean.png", 1, 1, (uint8_t[]){204, 128, 230, 255});
    save_pfm("ramp.pfm", 2, 1, (float[]){0, 0, 0, 1, 1, 1});
    // Between its texels the ramp rises by 1 a unit, times 100 and 0.002 of the square's diagonal.
    const double slope = 100 * 0.002 * sqrt(8);
    const struct {
        const char *mtl, *light;
        double x, y;
        Vec3 colour;
    } cases[] = {
        {"Kd 0.2 0.4 0.6", SUN, WHOLE, {0.2, 0.4, 0.6}},
        {"\tKd .5 # grey", SUN, WHOLE, GREY(0.5)},
        {"map_Kd -blendu off -s 3 1 -o -1.5 0 0 -clamp on quarters.png", SUN, -0.5, 0.9, {1, 0, 0}},
        {"map_Kd -o 0.5 -clamp on quarters.png", SUN, -0.2, 0.9, {0, 1, 0}},
        {"Kd 0 0 0\nKe 3 2 1", "", WHOLE, {3, 2, 1}},
        {"Kd 1 1 1\nd 0.25", SUN, WHOLE, GREY(0.25)},
        {"Kd 0.5 0.5 0.5\nmap_Kd -clamp on quarters.png", SUN, -0.9, 0.9, {1, 0, 0}},
        {"Kd 1 1 1\nmap_d quarters.png", SUN, WHOLE, GREY(0.55)},
        {"Kd 1 1 1\nmap_Bump lean.png", SUN, WHOLE, GREY(0.8)},
        {"Kd 1 1 1\nbump -bm 100 ramp.pfm", SUN, 0, 0, GREY(1 / sqrt(1 + slope * slope))},
        {"Kd 0 0 0\nKs 0.5 0.5 0.5\nNs 1000", SKY, WHOLE, GREY(0.04)},
        {"Kd 0 0 0\nKs 0.9 0.6 0.3\nNs 1000\nillum 5", SKY, WHOLE, {0.9, 0.6, 0.3}},
        {"Kd 0.9 0.6 0\nPm 1\nPr 0", SKY, WHOLE, {0.9, 0.6, 0}},
        {"Kd 1 0.5 0\nd 0\nNs 1000\nillum 4", SKY, WHOLE, {1, 0.5, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        save_obj(cases[i].mtl);
        Shot shot = shoot(text(ORTHO "%s" IMPORT("m.obj"), cases[i].light), 32);
        Vec3 want = cases[i].colour;
        assert_colour(cases[i].x > 1 ? mean_of(shot) : colour_at(shot, cases[i].x, cases[i].y), want.x, want.y, want.z,
                      0.03, "%s", cases[i].mtl);
    }
}

static void references_are_found(void **state)
{
    assert_int_equal(mkdir("дом é", 0777) + mkdir("дом é/maps", 0777) + mkdir("дом é/textures", 0777), 0);
    save_quarters("дом é/maps/木 纹.PNG");
    save_quarters("дом é/textures/lost.png");
    static const char *const names[] = {"maps/木 纹.PNG",
                                        "MAPS/木 纹.png",
                                        "maps\\木 纹.PNG",
                                        "maps/%E6%9C%A8%20%E7%BA%B9.PNG",
                                        "C:\\Users\\me\\maps\\木 纹.PNG",
                                        "D:\\work\\lost.png"};
    save_text("дом é/my model.OBJ", "\xef\xbb\xbf"
                                    "mtllib .\\my paints.MTL\r\n" OBJ_SQUARE "usemtl a\r\n" OBJ_FACE);
    for (size_t i = 0; i < COUNT_OF(names); ++i) {
        save_text("дом é/my paints.MTL", text("\xef\xbb\xbf"
                                              "newmtl a\r\n\tmap_Kd %s",
                                              names[i]));
        assert_int_equal(contents_of("дом é/my model.OBJ", test_options(1)).textures, 1);
    }
    assert_model_refused(save_obj("map_Kd gone.png"), test_options(1), TESSERA_BAD_INPUT,
                         "there is no file \"gone.png\"");
    save_text("bare.obj", "mtllib gone.mtl\n" OBJ_SQUARE OBJ_FACE);
    assert_model_refused("bare.obj", test_options(1), TESSERA_BAD_INPUT, "there is no file \"gone.mtl\"");
    assert_int_equal(contents_of(save_text("s.pbrt", ORTHO MESH("bare.obj") MESH("m.obj")), test_options(1)).triangles,
                     4);
}

#define STL_TEXT \
    "solid a\nfacet normal 0 1 0\nouter loop\nvertex -1 -1 0\nvertex 1 -1 0\nvertex 1 1 0\nendloop\nendfacet\n"
#define PLY_HEAD "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
#define PLY_FACES "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
#define PLY_COLOURED \
    PLY_HEAD "property uchar red\nproperty uchar green\nproperty uchar blue\n" PLY_FACES \
             "-1 -1 0 255 188 0\n1 -1 0 255 188 0\n1 1 0 255 188 0\n-1 1 0 255 188 0\n4 0 1 2 3\n"

static const char *save_binary_stl(const char *path, size_t size)
{
    char bytes[140] = "solid, but binary";
    bytes[80] = 1;
    memcpy(bytes + 96, (float[]){-1, -1, 0, 1, -1, 0, 1, 1, 0}, 36);
    return save_bytes(path, bytes, size);
}

static void any_mesh_is_a_shape(void **state)
{
    save_text("house.obj",
              "v -.5 -.5 0\r  v .5 -.5 0 # 2\n\tv\t.5 .5 0\r\nv 0 \\\r\n0 0\nv -5E-1 +.5 0\nf 3 -2 5 1 2 # a notch");
    save_text("a.stl", STL_TEXT "endsolid");
    save_text("b.STL", "\xef\xbb\xbf"
                       "SOLID A\r\nFACET NORMAL 0 0 0\r\nOUTER LOOP\r\nVERTEX -1 -1 0\r\nVERTEX 1E0 -1 0\r\nVERTEX 1 1 "
                       "0\r\nENDLOOP\r\nENDFACET\r\nENDSOLID");
    save_binary_stl("c.stl", 134);
    save_binary_stl("padded.stl", 140);
    save_text("a.ply", PLY_COLOURED);
    save_text("tinted.obj", "v -1 -1 0 1 .737 0\nv 1 -1 0 1 .737 0\nv 1 1 0 1 .737 0\nv -1 1 0 1 .737 0\nf 1 2 3 4\n");
    begin_gltf();
    save_gltf("'nodes': [{'mesh': 0, 'scale': [0.5, 0.5, 1]}, {'mesh': 1, 'scale': [-0.25, 0.25, 1], 'translation': "
              "[0.75, 0, 0]}], 'meshes': ["
              "{'primitives': [{'attributes': {" CORNERS "}, 'indices': 3}]}, {'primitives': [{'attributes': {" CORNERS
              ", " NORMALS "}, 'indices': 3}]}]");
    static const Case cases[] = {
        {ORTHO SUN WHITE MESH("house.obj"), WHOLE, GREY(0.75 / 4)},
        {ORTHO SUN WHITE MESH("a.stl"), WHOLE, GREY(0.5)},
        {ORTHO SUN WHITE MESH("b.STL"), WHOLE, GREY(0.5)},
        {ORTHO SUN WHITE MESH("c.stl"), WHOLE, GREY(0.5)},
        {ORTHO SUN WHITE MESH("padded.stl"), WHOLE, GREY(0.5)},
        {ORTHO SUN WHITE MESH("a.ply"), WHOLE, GREY(1)},
        {ORTHO SUN WHITE MESH("model.gltf"), WHOLE, GREY(1.25 / 4)},
        // A lamp shines from its front, which a mirror does not change.
        {ORTHO "Scale 1 1 -1 AreaLightSource \"diffuse\" " MESH("model.gltf"), WHOLE, GREY(1.25 / 4)},
    };
    check_cases(cases, COUNT_OF(cases), 16, 0.01);
    // Plastic takes about 4% of an even sky off its colour, and gives it back white.
    static const Case coloured[] = {{ORTHO SKY IMPORT("a.ply"), WHOLE, {1, 0.522, 0.04}},
                                    {ORTHO SKY IMPORT("tinted.obj"), WHOLE, {1, 0.522, 0.04}}};
    check_cases(coloured, COUNT_OF(coloured), 32, 0.05);
}

static void broken_meshes_are_refused(void **state)
{
    const char *cases[][2] = {
        {save_text("empty.obj", ""), "empty.obj: it is empty"},
        {save_text("far.obj", OBJ_SQUARE "f 1 2 9\n"), "far.obj: "},
        {save_text("nan.obj", "v 0 0 0\nv 1 nan 0\nv 0 1 0\nf 1 2 3\n"), "not a finite number"},
        {save_text("points.obj", OBJ_SQUARE), "no faces"},
        {save_bytes("wide.obj", "\xff\xfev\0 \0", 6), "UTF-16"},
        {save_text("cut.stl", STL_TEXT), "cut off"},
        {save_binary_stl("short.stl", 120), "need 134 bytes, and it has 120"},
        {save_text("cut.ply", PLY_HEAD PLY_FACES "0 0 0\n"), "cut off"},
        {save_text("odd.fbx", "no FBX at all"), "odd.fbx: "},
        {save_text("s.pbrt", "WorldBegin\n\n" IMPORT("far.obj")), "s.pbrt:3: far.obj: "},
        {save_text("t.pbrt", "WorldBegin\n" MESH("gone.glb")), "t.pbrt:2: cannot open gone.glb"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); ++i)
        assert_model_refused(cases[i][0], test_options(1), TESSERA_BAD_INPUT, cases[i][1]);
}

// In inches with z up: a triangle 100 high, whose node goes 100 along x in a second.
static void fbx_comes_in_metres_and_moves(void **state)
{
    save_text(
        "a.fbx",
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\nGlobalSettings: {\nProperties70: {\n"
        "P: \"UpAxis\", \"int\", \"Integer\", \"\",2\nP: \"FrontAxis\", \"int\", \"Integer\", \"\",1\n"
        "P: \"FrontAxisSign\", \"int\", \"Integer\", \"\",-1\nP: \"UnitScaleFactor\", \"double\", \"Number\", "
        "\"\",2.54\n}\n}\n"
        "Objects: {\nGeometry: 1, \"Geometry::\", \"Mesh\" {\nVertices: *9 {\na: "
        "0,0,0,50,-10,0,0,0,100\n}\nPolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\n"
        "Model: 2, \"Model::sail\", \"Mesh\" {\nVersion: 232\n}\n"
        "AnimationStack: 3, \"AnimStack::go\", \"\" {\n}\nAnimationLayer: 4, \"AnimLayer::\", \"\" {\n}\n"
        "AnimationCurveNode: 5, \"AnimCurveNode::T\", \"\" {\n}\n"
        "AnimationCurve: 6, \"AnimCurve::\", \"\" {\nKeyTime: *2 {\na: 0,46186158000\n}\nKeyValueFloat: *2 {\na: "
        "0,100\n}\n}\n}\n"
        "Connections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\nC: \"OO\",4,3\nC: \"OO\",5,4\nC: \"OP\",5,2, \"Lcl "
        "Translation\"\nC: \"OP\",6,5, \"d|X\"\n}\n");
    TesseraOptions options = test_options(1);
    assert_colour(bounds_of("a.fbx", options).upper, 1.27, 2.54, 0.254, 1e-5, "at rest");
    assert_colour(bounds_of(save_text("s.pbrt", ORTHO MESH("a.fbx")), options).upper, 50, 0, 100, 1e-5, "as a shape");
    options.frame = 12;
    assert_near(bounds_of("a.fbx", options).upper.x, 2.54, 1e-4, "after half a second");
}

// The shares of the picture's width and height between its first and last covered pixels.
static void measure_cover(Shot shot, double shares[2])
{
    size_t sizes[2] = {shot.stats.width, shot.stats.height}, first[2] = {SIZE_MAX, SIZE_MAX}, last[2] = {0};
    for (size_t i = 0; i < shot.pixels; ++i) {
        size_t at[2] = {i % sizes[0], i / sizes[0]};
        for (int k = 0; k < 2 && shot.values[i * shot.stride + 3] > 0; ++k) {
            first[k] = smaller(first[k], at[k]);
            last[k] = larger(last[k], at[k]);
        }
    }
    for (int k = 0; k < 2; ++k) {
        assert_true(first[k] > 0 && last[k] + 1 < sizes[k]);
        shares[k] = (double)(last[k] + 1 - first[k]) / (double)sizes[k];
    }
}

static void models_are_framed_and_lit(void **state)
{
    static const char *const nodes[] = {"'scale': [1, 1, 1]",
                                        "'scale': [1e-4, 1e-4, 1e-4]",
                                        "'scale': [9e4, 3e4, 1], 'translation': [1e7, 0, 0]",
                                        "'rotation': [0, 1, 0, 0]",
                                        "'rotation': [0.7071, 0, 0, 0.7071]",
                                        "'rotation': [0.2, 0.3, 0, 0.9]"};
    TesseraOptions options = test_options(8);
    options.transparent = true;
    begin_gltf();
    for (size_t i = 0; i < 2 * COUNT_OF(nodes); ++i) {
        options.width = i % 2 ? 64 : 96;
        options.height = i % 2 ? 96 : 64;
        save_gltf(
            text("'nodes': [{'mesh': 0, %s}], 'materials': [" MATTE("", "") "], " SQUARE_MESH("", ", 'material': 0"),
                 nodes[i / 2]));
        Shot shot = shoot_file("model.gltf", options);
        double shares[2], white = mean_of(shot).y / mean_of(from_channel(shot, "A")).x;
        measure_cover(shot, shares);
        assert_near(most(shares[0], shares[1]), 0.89, 0.04, "what %s fills", nodes[i / 2]);
        if (white < 0.1 || white > 1.2)
            fail_msg("white is %g with %s", white, nodes[i / 2]);
    }
}

static void a_sequence_has_one_camera(void **state)
{
    begin_gltf();
    add_numbers(AS_FLOAT, "SCALAR", "0 1");
    add_numbers(AS_FLOAT, "VEC3", "0 0 0  10 0 0");
    save_gltf("'nodes': [{'mesh': 0}], " SQUARE_MESH(
        "", "") ", 'animations': [{'channels': [{'sampler': 0, 'target': {'node': 0, 'path': 'translation'}}], "
                "'samplers': [{'input': 4, 'output': 5}]}]");
    TesseraOptions options = test_options(1);
    for (int k = 0; k < 4; ++k) {
        options.frame = k % 2 ? 24 : 0;
        options.in_sequence = k >= 2;
        TesseraScene *scene = load_model("model.gltf", options);
        assert_near(scene->scene.camera.to_world.m[0][3], options.in_sequence ? 5 : k * 10, 1e-6, "the camera's x");
        tessera_free_scene(scene);
    }
}

#define LIT_SQUARE(nodes) \
    "'nodes': [" nodes \
    "], 'materials': [{'extensions': {'KHR_materials_unlit': {}}}], " SQUARE_MESH("", ", 'material': 0")

static void cameras_are_picked(void **state)
{
    begin_gltf();
    save_gltf(
        LIT_SQUARE("{'mesh': 0}, {'camera': 0, 'translation': [0, 0, 4], 'scale': [-3, 3, 3]}, {'name': 'close', "
                   "'camera': 1, 'translation': [1, 0, 1]}") ", 'cameras': [{'type': 'perspective', 'perspective': "
                                                             "{'yfov': 1.5707963, 'aspectRatio': 2}}, "
                                                             "{'name': 'flat', 'type': 'orthographic', 'orthographic': "
                                                             "{'xmag': 2, 'ymag': 2}}]");
    TesseraContents contents = contents_of("model.gltf", tessera_default_options());
    assert_int_equal(contents.width, 2 * contents.height);
    static const struct {
        const char *camera;
        int64_t width;
        double cover;
    } cases[] = {{NULL, 32, 1.0 / 16}, {NULL, 64, 1.0 / 32}, {NULL, 16, 1.0 / 8},      {"close", 32, 0.25},
                 {"flat", 64, 0.125},  {"1", 32, 0.25},      {"auto", 32, 0.88 * 0.88}};
    TesseraOptions options = test_options(16);
    options.transparent = true;
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        options.camera = cases[i].camera;
        options.width = cases[i].width;
        assert_near(mean_of(shoot_file("model.gltf", options)).x, cases[i].cover, 0.01, "case %zu", i);
    }
    options.camera = "close";
    Shot shot = shoot_with(INSIDE "Translate 7 0 0 " IMPORT("model.gltf"), options);
    assert_near(colour_at(shot, -0.5, 0).x - colour_at(shot, 0.5, 0).x, 1, 0.01, "the square is on the left");
    options.camera = "far";
    assert_model_refused("model.gltf", options, TESSERA_BAD_OPTION, "there are: 0, 1 \"close\"");
}

// Its columns are red, green, blue and white, and its lower half is black.
static void environments_stand_upright(void **state)
{
    float *texels = SCRATCH(float, (size_t)3 * 64 * 32);
    for (size_t i = 0; i < (size_t)3 * 64 * 16; ++i)
        texels[i] = i / 3 % 64 / 16 == i % 3 || i / 3 % 64 >= 48 ? 1 : 0;
    TesseraOptions options = test_options(4);
    options.environment = save_pfm("map.pfm", 64, 32, texels);
    begin_gltf();
    save_gltf(
        LIT_SQUARE("{'mesh': 0, 'translation': [0, 0, 9]}, {'camera': 0}") ", 'cameras': [{'type': 'perspective', "
                                                                           "'perspective': {'yfov': 1.5}}]");
    Shot shots[] = {shoot_file("model.gltf", options), shoot_with("Scale 1 1 -1 " INSIDE SKY, options),
                    shoot_with("LookAt 0 0 0  0 1 0  0 0 1 " INSIDE SKY, options)};
    for (size_t i = 0; i < COUNT_OF(shots); ++i) {
        assert_colour(colour_at(shots[i], -0.5, 0.5), 0, 1, 0, 0.01, "the upper left of %zu", i);
        assert_colour(colour_at(shots[i], 0.5, 0.5), 0, 0, 1, 0.01, "the upper right of %zu", i);
        assert_colour(colour_at(shots[i], 0.5, -0.5), 0, 0, 0, 0.01, "the bottom of %zu", i);
    }
}

static void imports_are_placed_and_shared(void **state)
{
    begin_gltf();
    save_gltf("'nodes': [{'mesh': 0}, {'translation': [0, 0, 2], 'extensions': {'KHR_lights_punctual': {'light': "
              "0}}}], 'materials': [" MATTE("", "") "], " SQUARE_MESH("", ", 'material': 0") ", " LIGHTS(
                  "{'type': 'point', 'intensity': 4}"));
    save_obj("Kd 0 0 0\nKe 1 1 1");
#define QUARTER(x) BLOCK("Translate " #x " 0 0 Scale .25 .25 1 " IMPORT("m.obj"))
    static const Case cases[] = {
        {ORTHO "Scale 2 2 -2 " IMPORT("model.gltf"), 0, 0, GREY(1 / M_PI)},
        {ORTHO QUARTER(-0.5) QUARTER(0) QUARTER(0.5), WHOLE, GREY(3.0 / 16)},
        {ORTHO "ObjectBegin \"o\" " QUARTER(-0.5)
             QUARTER(0.5) "ObjectEnd ObjectInstance \"o\" Translate 0 .5 0 ObjectInstance \"o\"",
         WHOLE, GREY(0.25)},
    };
    check_cases(cases, COUNT_OF(cases), 4, 0.01);
    TesseraContents contents =
        contents_of(save_text("s.pbrt", ORTHO QUARTER(1) QUARTER(2) QUARTER(3) QUARTER(4)), test_options(1));
    assert_int_equal(contents.triangles, 4);
    assert_int_equal(contents.materials, 1);
}

// In each, a glowing strip half a unit wide goes one unit along x, and so covers the middle for half of the time.
static void the_shutter_blurs_what_moves(void **state)
{
#define GO(node, path, output) \
    ", 'animations': [{'channels': [{'sampler': 0, 'target': {'node': " node ", 'path': '" path \
    "'}}], 'samplers': [{'input': 4, 'output': " output "}]}]"
#define STRIP(node, rest) \
    STAGED("{'mesh': 0, 'scale': [0.25, 1, 1]" node "}") \
    "'materials': [{'doubleSided': true, 'extensions': {'KHR_materials_unlit': {}}}], " SQUARE_MESH( \
        "", ", 'material': 0" rest) ", " LIGHTS("{'type': 'point'}")
    begin_gltf();
    add_numbers(AS_FLOAT, "SCALAR", "0 1");
    add_numbers(AS_FLOAT, "VEC3", "-1.5 0 0  2.5 0 0");
    add_numbers(AS_FLOAT, "VEC3", "4 0 0  4 0 0  4 0 0  4 0 0");
    add_numbers(AS_FLOAT, "SCALAR", "-1.5 2.5");
    add_numbers(AS_FLOAT, "VEC3", "-1.5 0 5  2.5 0 5");
    TesseraOptions options = test_options(64);

    static const char *const models[] = {STRIP("", "") GO("1", "translation", "8"),
                                         STRIP("", ", 'targets': [{'POSITION': 6}]") GO("0", "weights", "7"),
                                         STRIP("", "") GO("0", "translation", "5")};
    static const char *const scenes[] = {
        ORTHO IMPORT("model.gltf"), ORTHO GLOW MESH("model.gltf"),
        ORTHO "Translate -.5 0 0 ActiveTransform EndTime Translate 1 0 0 ActiveTransform All " IMPORT("model.gltf")};
    for (size_t i = 0; i < COUNT_OF(models) + COUNT_OF(scenes); ++i) {
        options.shutter = i == 5 ? 0 : 6;
        options.frame = i == 5 ? 9 : 6;
        Shot shot = i < 3 ? shoot_file(save_gltf(models[i]), options) : shoot_with(scenes[i - 3], options);
        assert_near(colour_at(shot, 0.1, 0).x, 0.5, 0.05, "the middle in case %zu", i);
        assert_near(colour_at(shot, 0.8, 0).x + colour_at(shot, -0.8, 0).x, 0, 0.01, "the sides in case %zu", i);
    }
}

static void materials_do_not_part_a_limit_surface(void **state)
{
    save_text("cube.mtl", "newmtl a\nKd 0 0 0\nnewmtl b\nKd 0 0 0\n");
    save_text("cube.obj", "mtllib cube.mtl\n" OBJ_CUBE);
    save_text("a.ply", PLY_COLOURED);
    TesseraOptions options = test_options(16);
    options.subdivide = true;
    Shot whole =
        shoot_with(ORTHO SKY "Rotate 90 0 1 0 Material \"diffuse\" \"float reflectance\" 0 " MESH("cube.obj"), options);
    // The outline of a cube's limit surface is within 2% of a circle through the middles of its faces.
    assert_near(1 - mean_of(whole).x, M_PI * pow(68.0 / 81, 2) / 4, 0.03, "its cover");
    assert_true(difference(shoot_with(ORTHO SKY "Rotate 90 0 1 0 " IMPORT("cube.obj"), options), whole, 1) < 0.005);
    assert_colour(mean_of(shoot_with(ORTHO SKY IMPORT("a.ply"), options)), 1, 0.522, 0.04, 0.05, "vertex colours");
    assert_int_equal(contents_of("a.ply", options).cage_faces, 1);
}

RUN_TESTS(TEST(mtl_materials_are_read), TEST(references_are_found), TEST(any_mesh_is_a_shape),
          TEST(broken_meshes_are_refused), TEST(fbx_comes_in_metres_and_moves), TEST(models_are_framed_and_lit),
          TEST(a_sequence_has_one_camera), TEST(cameras_are_picked), TEST(environments_stand_upright),
          TEST(imports_are_placed_and_shared), TEST(the_shutter_blurs_what_moves),
          TEST(materials_do_not_part_a_limit_surface))
