// Files as people type, name and save them give what clean ones do, or a message that names the cause.
#include "formats/ply.h"
#include "image/read.h"
#include "support/loading.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#define TEXTURED(name) \
    ORTHO SUN "Texture \"t\" \"spectrum\" \"imagemap\" \"string filename\" \"" name "\"\n" \
              "Material \"diffuse\" \"texture reflectance\" \"t\"\n" SQUARE
#define PLY_START "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
#define PLY_FACES(count) "element face " #count "\nproperty list uchar int vertex_indices\n"
#define PLY_SQUARE "end_header\n-1 -1 0\n1 -1 0\n1 1 0\n-1 1 0\n"

static const float QUARTER[3] = {0.25F, 0.25F, 0.25F};

static void other_spellings_of_a_path_find_its_file(void **state)
{
    run("mkdir -p 'Maps/Дерево é' twins");
    save_pfm("Maps/Дерево é/木 Oak.pfm", 1, 1, QUARTER);
    save_pfm("Maps/Tile.1001.PFM", 1, 1, QUARTER);
    static const char *const scenes[] = {TEXTURED("Maps/Дерево é/木 Oak.pfm"), TEXTURED("Maps\\Дерево é\\木 Oak.PFM"),
                                         TEXTURED(".\\\\MAPS\\\\дерево É\\\\木 oak.pfm"),
                                         TEXTURED("twins/../maps/Дерево e\xcc\x81/木 Oak.pfm"),
                                         TEXTURED("maps\\tile.<UDIM>.pfm")};
    for (size_t i = 0; i < COUNT_OF(scenes); ++i)
        assert_colour(mean_of(shoot(scenes[i], 1)), 0.25, 0.25, 0.25, 1e-3, "spelling %zu", i);

    save_text("twins/part.pbrt", "Shape \"disk\"");
    save_text("twins/PART.pbrt", "");
    assert_int_equal(load(save_text("a.pbrt", "WorldBegin Include \"Twins/part.pbrt\"")).contents.shapes, 1);
    expect(save_text("a.pbrt", "WorldBegin\nInclude \"twins/Part.pbrt\""), TESSERA_BAD_INPUT,
           "a.pbrt:2: ", "ambiguous");
    save_text("twins/Tone.vfh", "#define TONE 1");
    save_text("s.vfl", "#include \"TWINS\\tone.VFH\"\nsurface s() { F = TONE * diffuse(); }");
    expect(save_text("a.pbrt", "WorldBegin Material \"vex\" \"string filename\" \"S.VFL\""), TESSERA_OK, "", "");
}

static void pasted_and_joined_text_is_read(void **state)
{
    Outcome outcome =
        load(save_text("a.pbrt", "WorldBegin # caf\xe9\n\xef\xbb\xbfShape\xc2\xa0\"sphere\"\xc2\xa0\"float\xc2\xa0"
                                 "radius\"\f[\xc2\xa0"
                                 "2\xc2\xa0]\r\n\x1a"));
    assert_string_equal(outcome.messages, "");
    assert_int_equal(outcome.contents.quadrics, 1);
}

static void odd_characters_are_named(void **state)
{
    static const char *const cases[][2] = {{"Shape \xe2\x80\x9csphere\xe2\x80\x9d", "typographic quote"},
                                           {"Translate \xe2\x88\x92"
                                            "1 0 0",
                                            "typographic dash"},
                                           {"Translate 0,5 0 0", "decimals follow a point"},
                                           {"Shape \"points\" \"point3 P\" [1, 2, 3]", "a comma"},
                                           {"Include \"caf\xe9.pbrt\"", "caf\\xE9.pbrt"},
                                           {"Include \"caf\xe9.pbrt\"", "not UTF-8"},
                                           {"NamedMaterial \"caf\xe9\"", "not UTF-8"},
                                           {"NamedMaterial \"\x1b[2J\"", "\\x1B[2J"}};
    for (size_t i = 0; i < COUNT_OF(cases); ++i)
        expect(save_text("a.pbrt", text("WorldBegin\n%s", cases[i][0])), TESSERA_BAD_INPUT, "a.pbrt:2: ", cases[i][1]);

    static const char *const users[] = {"Include", "Material \"vex\" \"string filename\"",
                                        "Shape \"plymesh\" \"string filename\""};
    static const char *const encodings[][2] = {
        {"UTF-16", "UTF-16"}, {"UTF-16LE", "UTF-16"}, {"UTF-16BE", "UTF-16"}, {"UTF-32", "UTF-32"}};
    for (size_t k = 0; k < COUNT_OF(encodings); ++k) {
        run("echo ply | iconv -t %s >wide", encodings[k][0]);
        for (size_t i = 0; i < COUNT_OF(users); ++i)
            expect(save_text("a.pbrt", text("WorldBegin %s \"wide\"", users[i])), TESSERA_BAD_INPUT, "",
                   text("wide:1: this file is %s", encodings[k][1]));
    }
}

// Turkish has a decimal comma, and an I whose lower case is not i.
static void the_locale_of_a_host_program_changes_nothing(void **state)
{
    save_text("half.ply",
              PLY_START PLY_FACES(1) "end_header\n-.5 -1 0\n.5 -1 0\n5e-1 1 0\n-0.50000000000000000 +1.0 0\n4 0 1 2 3");
    save_text("dim.vfl", "surface dim(float a = 1) { F = a * 0.5 * 2 * diffuse(); }");
    save_bytes("dim.pfm", "Pf\n1 1\n-0.5\n\0\0\x80\x3f", 16);
    const char *scene =
        ORTHO SUN "Texture \"t\" \"spectrum\" \"imagemap\" \"string filename\" \"dim.pfm\" \"string encoding\" "
                  "\"gamma 2.2\" Material \"diffuse\" \"texture reflectance\" \"t\" Translate -0.5 0 0 "
                  "Shape \"plymesh\" \"string filename\" \"half.ply\" Translate 1.0 0 0 Material \"vex\" "
                  "\"string filename\" \"dim.vfl\" \"float a\" 0.25 Shape \"plymesh\" \"string filename\" \"half.ply\"";
    Shot plain = shoot(scene, 1);
    assert_colour(colour_at(plain, -0.5, 0), 0.5, 0.5, 0.5, 1e-3, "the texture");

    run("mkdir locales && localedef -i tr_TR -f ISO-8859-9 locales/tr");
    assert_int_equal(setenv("LOCPATH", "locales", 1), 0);
    assert_non_null(setlocale(LC_ALL, "tr"));
    const char *half = text("%.1f", 0.5);
    Shot local = shoot(scene, 1);
    bool knows_capitals = tessera_is_picture_name("A.TIF");
    setlocale(LC_ALL, "C");
    assert_string_equal(half, "0,5");
    assert_true(knows_capitals);
    assert_memory_equal(plain.values, local.values, plain.pixels * plain.stride * sizeof(float));
}

static Mesh mesh_of(const char *contents)
{
    Error error = {0};
    Mesh mesh;
    if (!read_ply(save_text("a.ply", contents), &mesh, &error))
        fail_msg("%s", error.message);
    return mesh;
}

static void ply_strips_and_corner_uvs_are_read(void **state)
{
    Mesh mesh = mesh_of(PLY_START "element tristrips 1\nproperty list int int vertex_indices\n" PLY_SQUARE
                                  "8 0 1 3 2 -1 3 0 1");
    assert_int_equal(mesh.face_count, 3);
    assert_memory_equal(mesh.indices, ((uint32_t[]){0, 1, 3, 3, 1, 2, 3, 0, 1}), sizeof(uint32_t[9]));
    free_mesh(&mesh);

    mesh = mesh_of(PLY_START PLY_FACES(2) "property list uchar float texcoord\n" PLY_SQUARE
                                          "3 0 1 2 6 0 0 1 0 1 1\n3 0 2 3 6 .5 0 1 1 0 1");
    const float *uv = mesh.uvs + 2 * (size_t)mesh_vertex(&mesh, 1, 0);
    assert_true(mesh.face_count == 2 && uv[0] == 0.5 && mesh.uvs[2 * (size_t)mesh_vertex(&mesh, 0, 0)] == 0);
    assert_true(mesh_position(&mesh, mesh_vertex(&mesh, 1, 2)).x == -1 &&
                mesh_position(&mesh, mesh_vertex(&mesh, 1, 2)).y == 1);
    free_mesh(&mesh);

    mesh = mesh_of("\xef\xbb\xbfply\r\nformat\tascii 1.0\r\n" PLY_FACES(
        1) "element vertex 3\r\nproperty int64 x\nproperty float y\n"
           "property list uchar short other\nproperty float z\nproperty float nx\nproperty float ny\nproperty float "
           "nz\n"
           "end_header\r\n3 0 1 2\r\n0 0 0 0 0 0 1\r\n7 0 2 8 8 0 -1.#IND 0 0\r\n0 1 0 0 nan 0 0\r\n\r\n");
    assert_true(mesh.positions[3] == 7 && mesh.normals[2] == 1 && mesh.normals[3] == 0 && mesh.normals[6] == 0);
    free_mesh(&mesh);
}

static void ply_colours_follow_their_type_and_their_vertex(void **state)
{
    save_text("a.ply",
              "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float z\n"
              "property uchar red\nproperty ushort green\nproperty double blue\n" PLY_FACES(
                  1) "property list uchar float texcoord\nend_header\n0 0 0 0 0 0\n1 0 0 255 65535 .5\n3 0 0 1 0");
    Mesh mesh;
    float *colours = NULL;
    assert_true(read_coloured_ply("a.ply", &mesh, &colours, &(Error){0}));
    assert_memory_equal(colours + 4 * (size_t)mesh_vertex(&mesh, 0, 2), ((float[]){1, 1, 0.5F}), sizeof(float[3]));
    free(colours);
    free_mesh(&mesh);
}

static void ply_mistakes_name_their_line(void **state)
{
    static const char *const cases[][3] = {
        {PLY_START PLY_FACES(1) "end_header\n0 0 0\n0,5 0 0\n0 1 0\n1 1 0\n3 0 1 2",
         "a.ply:11: ", "decimals follow a point"},
        {PLY_START PLY_FACES(1) "end_header\n0 0 0\n1 0 0\n0 nan 0\n1 1 0\n3 0 1 2", "a.ply:12: ", "finite"},
        {PLY_START PLY_FACES(1) PLY_SQUARE "3 0 1 2.5", "a.ply:14: ", "vertex 2.5"},
        {PLY_START PLY_FACES(1) PLY_SQUARE "3 0 1 2\n3 0 2 3\n", "a.ply:15: ", "more data"},
        {PLY_START PLY_FACES(2) PLY_SQUARE "3 0 1 2", "a.ply:14: ", "face 1 of 2"},
        {PLY_START PLY_FACES(1) PLY_SQUARE "-3 0 1 2", "a.ply:14: ", "length -3"},
        {PLY_START "property half w\n", "a.ply:7: ", "the types are"},
        {"ply\nformat binary_big_endian 1.0\nelement vertex 1\nproperty char x\nproperty char y\nproperty char "
         "z\n" PLY_FACES(0) "end_header\nxyz\3abc",
         "a.ply: ", "more data"}};
    save_text("a.pbrt", "WorldBegin Shape \"plymesh\" \"string filename\" \"a.ply\"");
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        save_text("a.ply", cases[i][0]);
        expect("a.pbrt", TESSERA_BAD_INPUT, text("a.pbrt:1: %s", cases[i][1]), cases[i][2]);
    }
}

static void a_huge_polygon_must_be_convex(void **state)
{
    enum { CORNERS = 2000 };
    save_text("a.pbrt", "WorldBegin Shape \"plymesh\" \"string filename\" \"a.ply\"");
    for (int dent = 0; dent < 2; ++dent) {
        FILE *file = fopen("a.ply", "w");
        assert_non_null(file);
        fprintf(file,
                "ply\nformat ascii 1.0\nelement vertex %d\nproperty float x\nproperty float y\nproperty float "
                "z\n" PLY_FACES(1) "end_header\n",
                CORNERS);
        for (int k = 0; k < CORNERS; ++k)
            fprintf(file, "%f %f 0\n", cos(2 * M_PI * k / CORNERS),
                    sin(2 * M_PI * k / CORNERS) * (dent && k % 2 ? 0.5 : 1));
        for (int k = -1; k < CORNERS; ++k)
            fprintf(file, "%d ", k < 0 ? CORNERS : k);
        assert_int_equal(fclose(file), 0);
        expect("a.pbrt", dent ? TESSERA_BAD_INPUT : TESSERA_OK, "", dent ? "face 0 is concave" : "");
    }
}

enum { WIDTH = 20, HEIGHT = 36 };

// A row's left half is 0.2 in every channel, and its right half 0.6 times the tint, with an alpha of `alpha`.
static void check_image(const char *path, Vec3 tint, double alpha, double tolerance)
{
    Error error = {0};
    Image image;
    size_t repaired = 0;
    if (!read_image(path, ENCODING_LINEAR, &image, &repaired, &error))
        fail_msg("%s", error.message);
    assert_true(image.width == WIDTH && image.height == HEIGHT && image.channels % 2 == (alpha == 1));
    float row[4 * WIDTH];
    read_row(&image, HEIGHT - 1, row);
    assert_near(alpha == 1 ? 1 : row[WIDTH * image.channels - 1], alpha, tolerance, "%s: alpha", path);
    read_rgb_row(&image, HEIGHT - 1, row);
    free(image.texels);
    assert_colour(vec_load(row), 0.2, 0.2, 0.2, tolerance, "%s: left", path);
    assert_colour(vec_load(row + (size_t)3 * (WIDTH - 1)), 0.6 * tint.x, 0.6 * tint.y, 0.6 * tint.z, tolerance,
                  "%s: right", path);
}

static void make_netpbm_images(void)
{
    run("for c in 33/33/33 99/99/99 99/33/00; do ppmmake rgb:$c %d %d >${c##*/}.ppm; done; "
        "pnmcat -lr 33.ppm 00.ppm >colour.ppm; pnmcat -lr 33.ppm 99.ppm | ppmtopgm >grey.pgm",
        WIDTH / 2, HEIGHT);
}

static const Vec3 TINT = {1, 1 / 3.0, 0}, NO_TINT = {1, 1, 1};

static const char *save_cmyk_jpeg(const char *path)
{
    static const JSAMPLE halves[2][4] = {{255, 255, 255, 51}, {255, 85, 0, 153}}; // inverted, as Adobe's are
    JSAMPLE row[WIDTH][4];
    for (size_t x = 0; x < WIDTH; ++x)
        memcpy(row[x], halves[x >= WIDTH / 2], sizeof *row);
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = WIDTH;
    jpeg.image_height = HEIGHT;
    jpeg.input_components = 4;
    jpeg.in_color_space = JCS_CMYK;
    jpeg_set_defaults(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    while (jpeg.next_scanline < HEIGHT)
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){*row}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    assert_int_equal(fclose(file), 0);
    return path;
}

static void every_kind_of_integer_image_is_read(void **state)
{
    make_netpbm_images();
    static const struct {
        const char *command;
        double alpha;
    } forms[] = {{"cat", 1},
                 {"pamdepth 15", 1},
                 {"pamdepth 1000", 1},
                 {"pnmtopng", 1}, // with a palette
                 {"pnmtopng -force", 1},
                 {"pnmtopng -force -interlace", 1},
                 {"pamdepth 15 | pnmtopng -force", 1},
                 {"pamdepth 65535 | pnmtopng -force", 1},
                 {"pnmtopng -alpha grey.pgm", 0.6},
                 {"pnmtopng -force -alpha grey.pgm", 0.6},
                 {"pamdepth 65535 | pnmtopng -force -alpha deep.pgm", 0.6},
                 {"pamtotga", 1},
                 {"pamtotga -cmap -norle", 1},
                 {"ppmtobmp", 1},
                 {"pnmtojpeg -quality 100 -sample 1x1", 1},
                 {"pnmtojpeg -quality 100 -progressive", 1},
                 {"pnmtojpeg -quality 100 -arithmetic", 1}};
    run("pamdepth 65535 grey.pgm >deep.pgm");
    for (size_t i = 0; i < 2 * COUNT_OF(forms); ++i) {
        const char *name = text("form-%zu", i), *command = forms[i / 2].command;
        run("(%s) <%s >%s 2>log", command, i % 2 ? "colour.ppm" : "grey.pgm", name);
        check_image(name, i % 2 ? TINT : NO_TINT, forms[i / 2].alpha, strstr(command, "jpeg") ? 0.05 : 1e-4);
    }
    run("pnmtopng -force -transparent =rgb:99/33/00 colour.ppm >keyed.png");
    check_image("keyed.png", TINT, 0, 1e-4);
    check_image(save_cmyk_jpeg("inks.jpg"), TINT, 1, 0.05);
}

static void every_kind_of_exr_is_read(void **state)
{
    static const char compressions[] = "none rle zips zip piz pxr24 b44 b44a dwaa dwab";
    make_netpbm_images();
    run("oiiotool colour.ppm $(for c in %s; do echo --compression $c --scanline -d half -o $c-half.exr -d float -o "
        "$c-float.exr --tile 16 16 -o $c-tiled.exr; done)",
        compressions);
    for (const char *word = compressions; *word; word += strcspn(word, " "), word += *word == ' ')
        for (int k = 0; k < 3; ++k)
            check_image(text("%.*s-%s.exr", (int)strcspn(word, " "), word,
                             k == 0   ? "half"
                             : k == 1 ? "float"
                                      : "tiled"),
                        TINT, 1, strncmp(word, "dwa", 3) == 0 ? 0.05 : 0.01);
    run("exrmaketiled -m zip-half.exr levels.exr && oiiotool zip-half.exr --origin -7+9 -o shifted.exr "
        "--chnames a.R,a.G,a.B -o layer.exr zip-half.exr --origin -7+9 --chnames b.R,b.G,b.B --chappend -o layers.exr "
        "--chnames V.Combined.R,V.Combined.G,V.Combined.B,V.Mist.R,V.Mist.G,V.Mist.B -o blender.exr "
        "grey.pgm -d half --chnames Y -o grey.exr");
    static const char *const names[] = {"levels.exr", "shifted.exr", "layer.exr", "blender.exr"};
    for (size_t i = 0; i < COUNT_OF(names); ++i)
        check_image(names[i], TINT, 1, 0.01);
    check_image("grey.exr", NO_TINT, 1, 0.01);
    // The same picture, as OpenEXR's RgbaOutputFile writes it with WRITE_YC.
    check_image(SOURCE_FOLDER "/tests/samples/chroma.exr", TINT, 1, 0.05);
    expect(save_text("a.pbrt", TEXTURED("layers.exr")), TESSERA_BAD_INPUT, "a.pbrt:3: ", "layers, such as a and b");
}

static void images_that_would_be_misread_are_refused(void **state)
{
    make_netpbm_images();
    static const char *const cases[][2] = {
        {"pnmtopng colour.ppm | tr '\\231' '\\230'", "checksum"},
        {"head -c 99 colour.ppm", "cut off"},
        {"pnmtotiff colour.ppm", "TIFF files cannot be read"},
        {"pnmtojpeg colour.ppm | head -c -12; printf '\\377\\331'", "JPEG is damaged"},
        {"pnmtojpeg -progressive colour.ppm | LC_ALL=C sed 's/\\xff\\xc4/\\xff\\xfe/g'", "JPEG is damaged"},
        {"echo version https://git-lfs.github.com/spec/v1", "git lfs pull"},
        {"printf 'Pf\\n1 1\\n-1,0\\nabcd'", "decimals follow a point"},
        {"printf 'Pf\\n1 1\\nnan\\nabcd'", "a scale"},
        {"printf 'Pf\\n1 1\\n-1\\nabcdabcd'", "more data"},
        {"cat '" SOURCE_FOLDER "/tests/samples/version-1-wall.exr'", "deep EXR"},
        {"true", "empty"}};
    save_text("a.pbrt", TEXTURED("odd"));
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        run("(%s) >odd 2>log", cases[i][0]);
        expect("a.pbrt", TESSERA_BAD_INPUT, "a.pbrt:3: cannot read the image odd", cases[i][1]);
    }
}

RUN_TESTS(TEST(other_spellings_of_a_path_find_its_file), TEST(pasted_and_joined_text_is_read),
          TEST(odd_characters_are_named), TEST(the_locale_of_a_host_program_changes_nothing),
          TEST(ply_strips_and_corner_uvs_are_read), TEST(ply_colours_follow_their_type_and_their_vertex),
          TEST(ply_mistakes_name_their_line), TEST(a_huge_polygon_must_be_convex),
          TEST(every_kind_of_integer_image_is_read), TEST(every_kind_of_exr_is_read),
          TEST(images_that_would_be_misread_are_refused))
