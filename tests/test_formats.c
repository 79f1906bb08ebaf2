// Reading files as people save them, and refusing broken ones with their place and cause.
#include "formats/ply.h"
#include "image/read.h"
#include "support/loading.h"

#include <stb_image_write.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

// Each stands on line 2, after WorldBegin, with what its message must say.
static const char *const MISTAKES[][2] = {
    {"Shap \"sphere\"", "did you mean Shape"},
    {"Shape \"sphre\"", "sphre"},
    {"Shape sphere", "quoted string"},
    {"Shape \"sphere\n", "no closing quote"},
    {"Shape \"sphere\" \"float radius\" [1", "no closing ]"},
    {"Shape \"sphere\" \"float radius\" nan", "finite"},
    {"Shape \"sphere\" \"float radius\" 1e39", "finite"},
    {"Shape \"sphere\" \"float radius\" 1,5", "1,5"},
    {"Shape \"sphere\" \"float radius\" -1", "at least 0"},
    {"Shape \"sphere\" \"float radius\" [1 2]", "needs 1 value"},
    {"Shape \"sphere\" \"float radius\" []", "needs 1 value"},
    {"Shape \"sphere\" \"string radius\" \"1\"", "cannot be given as string"},
    {"Shape \"sphere\" \"radius\" 1", "type and name"},
    {"Shape \"sphere\" \"real radius\" 1", "real"},
    {"Shape \"sphere\" \"float radius\" 1e13", "limit"},
    {"Shape \"sphere\" \"string invisible\" \"cats\"", "cats"},
    {"Shape \"trianglemesh\" \"point3 P\" [0 0 0 1 0 0 0 1 0] \"integer indices\" [0 1 3]", "out of range"},
    {"Shape \"trianglemesh\" \"point3 P\" [0 0 0 1 0 0 0 1 0] \"integer indices\" [0 1 1.5]", "whole"},
    {"Shape \"trianglemesh\" \"point3 P\" [0 0 0 1 0 0 0 1]", "multiple of 3"},
    {"Shape \"trianglemesh\" \"point3 P\" [0 0 0 1 0 0 0 1 0] \"normal N\" [0 0 1]", "each of the 3 vertices"},
    {"Shape \"plymesh\" \"string filename\" \"absent.ply\"", "absent.ply"},
    {"Texture \"t\" \"float\" \"imagemap\" \"string filename\" \"absent.png\"", "absent.png"},
    {"Texture \"t\" \"float\" \"imagemap\" \"string filename\" \"bad.pbrt\"", "not a PNG"},
    {"Texture \"t\" \"float\" \"imagemap\" \"string filename\" \"t.<UDIM>.png\"", "no file matches"},
    {"Texture \"t\" \"float\" \"scale\" \"texture tex\" \"t\"", "contains itself"},
    {"Texture \"t\" \"float\" \"fbm\" Texture \"t\" \"float\" \"fbm\"", "already defined"},
    {"Material \"diffuse\" \"texture reflectance\" \"wood\"", "wood"},
    {"Material \"diffuse\" \"rgb reflectance\" []", "one colour"},
    {"Material \"conductor\" \"spectrum eta\" \"metal-Xx-eta\"", "metal-Xx-eta"},
    {"Material \"diffuse\" \"spectrum reflectance\" [600 1 500 1]", "increase"},
    {"MakeNamedMaterial \"m\" \"string type\" \"mix\" \"string materials\" [\"m\" \"m\"]", "contains itself"},
    {"Material \"subsurface\" \"string name\" \"Marbel\"", "did you mean Marble"},
    {"Material \"subsurface\" \"rgb sigma_a\" [1 1 1]", "sigma_s"},
    {"NamedMaterial \"steel\"", "steel"},
    {"ObjectInstance \"tree\"", "tree"},
    {"ObjectBegin \"a\" ObjectBegin \"b\"", "inside an object"},
    {"ObjectBegin \"a\" AttributeEnd", "cannot end"},
    {"AttributeBegin\n\n", "never ended"},
    {"AttributeEnd", "ends no block"},
    {"Camera \"perspective\"", "after WorldBegin"},
    {"Translate 1 2 Shape", "expected a number"},
    {"LookAt 0 5 0 0 0 0 0 1 0", "up vector"},
    {"Transform [1 0 0 1 0 1 0 0 0 0 1 0 0 0 0 1]", "affine"},
    {"LightSource \"point\" \"rgb I\" [1 -1 1]", "negative"},
    {"LightSource \"spot\" \"point3 to\" [0 0 0]", "no direction"},
    {"Include \"absent.pbrt\"", "absent.pbrt"},
};

static void mistakes_are_refused_with_place_and_cause(void **state)
{
    for (size_t i = 0; i < COUNT_OF(MISTAKES); ++i)
        expect(save_text("bad.pbrt", text("WorldBegin # a comment\r\n%s", MISTAKES[i][0])), TESSERA_BAD_INPUT,
               "bad.pbrt:2: ", MISTAKES[i][1]);
    expect(save_text("loop.pbrt", "Include \"loop.pbrt\""), TESSERA_BAD_INPUT, "loop.pbrt:1: ", "includes itself");
    save_text("inner.pbrt", "\n\nShape \"cube\"");
    expect(save_text("outer.pbrt", "WorldBegin Import \"inner.pbrt\""), TESSERA_BAD_INPUT, "inner.pbrt:3: ", "cube");
    expect(save_text("bad.pbrt", ""), TESSERA_BAD_INPUT, "bad.pbrt:1: ", "WorldBegin");
    expect(save_text("bad.pbrt", "Scale 1 0 1 Camera \"perspective\""), TESSERA_BAD_INPUT, "bad.pbrt:1: ", "flattens");
    expect(save_text("bad.pbrt", "Film \"rgb\" \"integer xresolution\" 2000000"), TESSERA_BAD_INPUT,
           "bad.pbrt:1: ", "2000000");
    expect(save_bytes("bad.pbrt", "\xff\xfeW\0o\0", 6), TESSERA_BAD_INPUT, "bad.pbrt:1: ", "UTF-16");
    expect(save_bytes("bad.pbrt", "WorldBegin\n\0Shape", 17), TESSERA_BAD_INPUT, "bad.pbrt:2: ", "binary");
    expect("absent.pbrt", TESSERA_BAD_INPUT, "cannot open absent.pbrt", "");
}

static void what_is_unused_or_not_built_is_named_once(void **state)
{
    static const char *const cases[][2] = {
        {"Shape \"sphere\" \"float raduis\" 2", "raduis"},
        {"Shape \"cone\" \"float radius\" 0", "cone"},
        {"Material \"measured\"", "measured"},
        {"Option \"forcediffuse\" true", "forcediffuse"},
        {"Material \"interface\" AreaLightSource \"diffuse\" Shape \"disk\"", "no light"},
        {"Scale 0 1 1 Shape \"sphere\"", "left out"},
        {"ActiveTransform EndTime Translate 1 0 0 ActiveTransform All LightSource \"point\"", "motion blur"},
        {"Material \"diffuse\" \"rgb reflectance\" [2 0 0]", "0 to 1"}};
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        expect(save_text("odd.pbrt", text("WorldBegin\n%s\n%s", cases[i][0], cases[i][0])), TESSERA_OK,
               "odd.pbrt:2: warning: ", cases[i][1]);
        assert_null(strstr(load("odd.pbrt").messages, "odd.pbrt:3"));
    }
}

static void every_directive_loads_without_a_warning(void **state)
{
    mkdir("a folder é", 0777);
    save_text("a folder é/part.pbrt", "Translate 9 9 9 Shape \"disk\"");
    const char *scene =
        "\xef\xbb\xbfOption \"bool wavefront\" true ColorSpace \"srgb\" Identity TransformTimes 0 1 Accelerator "
        "\"bvh\" \"integer maxnodeprims\" 4\r"
        "Film \"rgb\" \"integer xresolution\" [ 40 ] \"integer pixelbounds\" [0 5 0 5] # \"quoted\" in a comment\r"
        "Sampler \"stratified\" \"integer xsamples\" 3\t\"integer ysamples\" 2 PixelFilter \"triangle\" Integrator "
        "\"bdpt\" \"integer maxdepth\" 9\n"
        "Option \"seed\" 3 Option \"rendercoordsys\" \"world\" "
        "Camera \"spherical\" WorldBegin Include \"a folder é/part.pbrt\" Import \"a folder é\\part.pbrt\" "
        "MediumInterface \"\" "
        "CoordSysTransform \"camera\" Attribute \"light\" \"float unheard\" 1 AreaLightSource \"diffuse\" \"bool "
        "twosided\" \"true\" "
        "Shape\"trianglemesh\"\"point P\"[+1 0 0 .5 1. 0 0 0 1e-1]";
    gzFile packed = gzopen("scene.pbrt.gz", "wb");
    assert_true(packed && gzputs(packed, scene) > 0 && gzclose(packed) == Z_OK);
    Outcome outcome = load("scene.pbrt.gz");
    assert_string_equal(outcome.messages, "");
    const TesseraContents *c = &outcome.contents;
    assert_true(c->width == 40 && c->height == 720 && c->samples == 6 && c->max_depth == 9 && c->quadrics == 2 &&
                c->triangles == 1 && c->emitting_shapes == 1);
    assert_int_equal(truncate("scene.pbrt.gz", 100), 0);
    expect("scene.pbrt.gz", TESSERA_BAD_INPUT, "cannot read", "cut off");
}

// An L-shaped hexagon of area 3, which a fan from its first corner would cover wrongly.
static const double CORNERS[6][2] = {{2, 1}, {1, 1}, {1, 2}, {0, 2}, {0, 0}, {2, 0}};

static void put(FILE *file, const char *format, const void *value, size_t size, double shown)
{
    if (strcmp(format, "ascii") == 0)
        fprintf(file, "%g ", shown);
    for (size_t k = 0; k < size && *format == 'b'; ++k)
        fputc(((const uint8_t *)value)[strstr(format, "big") ? size - 1 - k : k], file);
}

static long write_ply(const char *format, const char *newline, int last_corner)
{
    FILE *file = fopen("mesh.ply", "wb");
    assert_non_null(file);
    const char *const header[] = {"ply",
                                  text("format %s 1.0", format),
                                  "comment made here",
                                  "element vertex 6",
                                  "property double x",
                                  "property float32 y",
                                  "property uchar red",
                                  "property short z",
                                  "element face 1",
                                  "property list ushort int vertex_index",
                                  "element edge 0",
                                  "property int a",
                                  "end_header"};
    for (size_t i = 0; i < COUNT_OF(header); ++i)
        fprintf(file, "%s%s", header[i], newline);
    for (size_t i = 0; i < 6; ++i) {
        put(file, format, CORNERS[i], 8, CORNERS[i][0]);
        put(file, format, &(float){(float)CORNERS[i][1]}, 4, CORNERS[i][1]);
        put(file, format, &(uint8_t){10}, 1, 10);
        put(file, format, &(int16_t){-3}, 2, -3);
    }
    put(file, format, &(uint16_t){6}, 2, 6);
    for (int i = 0; i < 6; ++i)
        put(file, format, &(int){i < 5 ? i : last_corner}, 4, i < 5 ? i : last_corner);
    long size = ftell(file);
    fclose(file);
    return size;
}

static void ply_dialects_give_one_mesh(void **state)
{
    static const char *const formats[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    for (size_t i = 0; i < 2 * COUNT_OF(formats); ++i) {
        Error error = {0};
        Mesh mesh;
        long size = write_ply(formats[i / 2], i % 2 ? "\r\n" : "\n", 5);
        assert_true(read_ply("mesh.ply", &mesh, &error));
        double area = 0;
        for (uint32_t face = 0; face < mesh.face_count; ++face) {
            Vec3 a = mesh_position(&mesh, mesh_vertex(&mesh, face, 0)),
                 b = mesh_position(&mesh, mesh_vertex(&mesh, face, 1));
            area +=
                vec_length(vec_cross(vec_sub(b, a), vec_sub(mesh_position(&mesh, mesh_vertex(&mesh, face, 2)), a))) / 2;
        }
        assert_true(mesh.face_count == 4 && area == 3 && mesh.positions[2] == -3 && !mesh.normals);
        free_mesh(&mesh);
        for (size -= 2; size >= 0; --size) {
            assert_int_equal(truncate("mesh.ply", size), 0);
            error.status = STATUS_OK;
            assert_false(read_ply("mesh.ply", &mesh, &error));
            assert_non_null(strstr(error.message, "mesh.ply"));
        }
        write_ply(formats[i / 2], "\n", 6);
        expect(save_text("mesh.pbrt", "WorldBegin Shape \"plymesh\" \"string filename\" \"mesh.ply\""),
               TESSERA_BAD_INPUT, "mesh.pbrt:1: mesh.ply", "uses vertex 6");
    }
    save_text("mesh.ply",
              "ply\nformat ascii 1.0\nelement vertex 900000000\nproperty float x\nproperty float y\nproperty float z\n"
              "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0");
    expect("mesh.pbrt", TESSERA_BAD_INPUT, "mesh.pbrt:1: mesh.ply", "too short");
}

static void cut_off_images_are_refused(void **state)
{
    enum { SIDE = 48 };
    static uint8_t bytes[SIDE * SIDE * 3];
    static float floats[SIDE * SIDE * 3];
    for (size_t i = 0; i < sizeof bytes; ++i)
        floats[i] = bytes[i] = (uint8_t)(i * i / 7);
    assert_true(stbi_write_png("a.png", SIDE, SIDE, 3, bytes, 0) && stbi_write_tga("a.tga", SIDE, SIDE, 3, bytes) &&
                stbi_write_jpg("a.jpg", SIDE, SIDE, 3, bytes, 90) && stbi_write_hdr("a.hdr", SIDE, SIDE, 3, floats));
    const char *const names[] = {"a.png", "a.tga", "a.jpg", "a.hdr", save_pfm("a.pfm", SIDE, SIDE, floats)};
    for (size_t i = 0; i < COUNT_OF(names); ++i) {
        Error error = {0};
        Image image;
        size_t repaired = 0;
        struct stat facts;
        assert_true(read_image(names[i], ENCODING_SRGB, &image, &repaired, &error) && image.width == SIDE);
        free(image.texels);
        assert_true(stat(names[i], &facts) == 0 && truncate(names[i], facts.st_size / 2) == 0);
        assert_false(read_image(names[i], ENCODING_SRGB, &image, &repaired, &error));
        assert_non_null(strstr(error.message, names[i]));
    }
    save_pfm("nan.pfm", 1, 1, (const float[]){NAN, INFINITY, 1});
    expect(save_text("nan.pbrt", "WorldBegin LightSource \"infinite\" \"string filename\" \"nan.pfm\""), TESSERA_OK,
           "nan.pbrt:1: warning", "2 values");
}

RUN_TESTS(TEST(mistakes_are_refused_with_place_and_cause), TEST(what_is_unused_or_not_built_is_named_once),
          TEST(every_directive_loads_without_a_warning), TEST(ply_dialects_give_one_mesh),
          TEST(cut_off_images_are_refused))
