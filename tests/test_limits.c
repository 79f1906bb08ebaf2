// The program refuses what is past its limits at once, in little memory, and says what took the memory that ran out.
#include "support/loading.h"

#include <endian.h>
#include <string.h>
#include <sys/wait.h>
#include <zlib.h>

#define PLY(vertices, faces) \
    "ply\nformat binary_little_endian 1.0\nelement vertex " #vertices "\nproperty float x\nproperty float y\n" \
    "property float z\nelement face " #faces "\nproperty list uint int vertex_indices\nend_header\n"
#define MESH "WorldBegin\nShape \"plymesh\" \"string filename\" \"a.ply\""
#define IMAGE "WorldBegin\nLightSource \"infinite\" \"string filename\" \"image\""

// Far more than any refusal takes, and far less than the work that is refused.
enum { CAPPED_MEGABYTES = 1000, CAPPED_SECONDS = 60 };

// Runs the program with a limit of the system's, and one on processor time. Returns what it has said.
static const char *run_capped(const char *arguments, const char *cap, int status)
{
    int got = system(
        text("ulimit -t %d && %s && exec '" PROGRAM "' %s --threads 2 --quiet 2>log", CAPPED_SECONDS, cap, arguments));
    const char *said = contents_of("log").bytes;
    if (!WIFEXITED(got) || WEXITSTATUS(got) != status)
        fail_msg("wanted status %d, but got %#x and: %s", status, got, said);
    return said;
}

static void assert_says(const char *said, const char *words)
{
    if (!strstr(said, words))
        fail_msg("wanted \"%s\", but got: %s", words, said);
}

// AddressSanitizer maps terabytes, so there only the memory that is filled has a cap.
static const char *memory_cap(int megabytes)
{
#ifdef TESSERA_SANITIZE
    return text("ulimit -m %d", 1000 * megabytes);
#else
    return text("ulimit -v %d", 1000 * megabytes);
#endif
}

static void refused(const char *scene, const char *place, const char *cause)
{
    save_text("a.pbrt", scene);
    const char *said = run_capped("check a.pbrt", memory_cap(CAPPED_MEGABYTES), TESSERA_BAD_INPUT);
    assert_says(said, place);
    assert_says(said, cause);
}

static const char *repeated(const char *piece, size_t count)
{
    char *all = SCRATCH(char, count *strlen(piece) + 1), *end = all;
    for (size_t i = 0; i < count; ++i)
        end = stpcpy(end, piece);
    return all;
}

static void sizes_past_the_limits_are_refused(void **state)
{
    static const char *const cases[][2] = {
        {"Film \"rgb\" \"integer xresolution\" 65537", "65536"},
        {"Film \"rgb\" \"integer xresolution\" 65536 \"integer yresolution\" 4097", "268435456 pixels"},
        {"Sampler \"sobol\" \"integer pixelsamples\" 1e10", "1048576"},
        {"Integrator \"path\" \"integer maxdepth\" 65536", "65535"},
        {"Translate 0 0 2e12 Camera \"perspective\"", "a coordinate of the camera"},
        {"Scale 1 1 1e-20 Camera \"perspective\"", "stretches or shrinks"},
        {"Scale 1e30 1e30 1e30 Camera \"perspective\"", "stretches or shrinks"},
        {"Camera \"perspective\" \"float shutterclose\" 3e38", "shutterclose"},
        {"Camera \"perspective\" \"float lensradius\" 1e30", "lensradius"},
        {"Camera \"orthographic\" \"float screenwindow\" [-3e38 3e38 0 1]", "screenwindow"},
        {"Scale 1e30 1 1 Scale 1e30 1 1", "largest float"},
        {"ActiveTransform EndTime Scale 1e30 1 1 Translate 1e30 0 0", "largest float"},
        {"WorldBegin Scale 1e-30 1e-30 1e-30 Shape \"sphere\" \"float radius\" 1e30", "the radius"},
        {"WorldBegin Scale 1e30 1e30 1e30 Shape \"sphere\" \"float radius\" 1e-30", "scale"},
        {"WorldBegin ObjectBegin \"a\" ObjectEnd Scale 1e30 1e30 1e30 ObjectInstance \"a\"", "scale"},
        {"WorldBegin LightSource \"point\" \"float scale\" 1e30 \"rgb I\" [1e30 1 1]", "colour times its scale"},
        {"WorldBegin LightSource \"spot\" \"point3 from\" [0 -3e38 0]", "from the origin"},
        {"WorldBegin AreaLightSource \"diffuse\" \"float scale\" 1e38 Shape \"disk\"", "colour times its scale"},
        {"WorldBegin Shape \"nurbs\" \"integer nu\" 1e9 \"integer uorder\" 2 \"float uknots\" 0", "32768"},
        {"MakeNamedMedium \"m\" \"string type\" \"uniformgrid\" \"integer nx\" 16384 \"integer ny\" 16384 \"integer "
         "nz\" 16384 "
         "\"float density\" 1",
         "has 1"},
        {"Include \"/dev/zero\"", "a device"}};
    for (size_t i = 0; i < COUNT_OF(cases); ++i)
        refused(text("\n%s", cases[i][0]), "a.pbrt:2: ", cases[i][1]);
    refused(repeated("AttributeBegin\n", 100001), "a.pbrt:100001: ", "nested more than 100000");
    refused(text("WorldBegin Shape \"disk\"%s", repeated("\n\"float a\" 1", 1025)), "a.pbrt:1026: ", "1024 parameters");
    run("seq -f 'Attribute \"shape\" \"float a%%g\" 1' 1025 >many.pbrt");
    refused("Include \"many.pbrt\"", "many.pbrt:1025: ", "1024 different attributes");
}

static void includes_cannot_multiply_without_end(void **state)
{
    save_text("b.pbrt", "\nInclude \"./a.pbrt\"");
    refused("Include \"b.pbrt\"", "a.pbrt:1: ", "b.pbrt includes itself");
    for (int i = 0; i <= 100; ++i)
        save_text(text("%d.pbrt", i), repeated(text("Include \"%d.pbrt\"\n", i + 1), 2));
    refused("Include \"0.pbrt\"", "99.pbrt:1: ", "nested more than 100");
    save_text("60.pbrt", "Identity");
    refused("Include \"0.pbrt\"", ".pbrt:", "more than 1048576 times");
    save_text("60.pbrt", repeated("#", 60000));
    refused("Include \"0.pbrt\"", "59.pbrt:", "1024 MB");

    save_text("60.pbrt", "Shape \"disk\"");
    assert_int_equal(load(save_text("a.pbrt", "WorldBegin Include \"50.pbrt\"")).contents.shapes, 1024);
}

// Were each statement to search all before it, this would take an hour.
static void attributes_that_are_set_again_cost_no_more(void **state)
{
    save_text("a.pbrt", text("WorldBegin Attribute \"shape\" \"float alpha\" 1 %s",
                             repeated("Attribute \"shape\" \"float radius\" 2 Shape \"disk\"\n", 200000)));
    assert_string_equal(run_capped("check a.pbrt", "true", TESSERA_OK), "");
}

static void put_big_endian(char *to, uint32_t value) { memcpy(to, &(uint32_t){htobe32(value)}, sizeof value); }

// A small image, for the caller to change and save as "image".
static char *small_image(const char *extension, size_t *size)
{
    run("oiiotool --create 16x16 3 -o small.%s", extension);
    Bytes file = contents_of(text("small.%s", extension));
    *size = file.size;
    return file.bytes;
}

static char *after(char *bytes, size_t size, const char *mark, size_t length)
{
    char *found = memmem(bytes, size, mark, length);
    assert_non_null(found);
    return found + length;
}

static void counts_that_lie_are_refused(void **state)
{
    static const char *const meshes[] = {PLY(1000000000, 1) "abc", PLY(0, 4000000000) "abc",
                                         PLY(0, 1) "\xff\xff\xff\x7f", PLY(99999999999999999999999, 1)};
    for (size_t i = 0; i < COUNT_OF(meshes); ++i) {
        save_text("a.ply", meshes[i]);
        refused(MESH, "a.pbrt:2: a.ply", "too short");
    }
    save_bytes("a.hair", (uint32_t[32]){0x52494148, 1, 1000000000, 2}, 128);
    refused("WorldBegin\nShape \"curves\" \"string filename\" \"a.hair\"", "a.pbrt:2: a.hair", "cut short");

    static const char *const headers[][2] = {
        {"PF 60000 60000 -1 abcd", "cut off"},
        {"PF 70000 1 -1 abcd", "65536"},
        {"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 12000 +X 12000\nabcd", "too short"}};
    for (size_t i = 0; i < COUNT_OF(headers); ++i) {
        save_text("image", headers[i][0]);
        refused(IMAGE, "a.pbrt:2: ", headers[i][1]);
    }
    size_t size = 0;
    char *file = small_image("jpg", &size);
    put_big_endian(after(file, size, "\xff\xc0\0\x11\x08", 5), 20000 << 16 | 20000);
    save_bytes("image", file, size);
    refused(IMAGE, "a.pbrt:2: ", "too short");

    file = small_image("png", &size);
    put_big_endian(file + 16, 16000);
    put_big_endian(file + 20, 16000);
    put_big_endian(file + 29, crc32(0, (Bytef *)file + 12, 17));
    save_bytes("image", file, size);
    refused(IMAGE, "a.pbrt:2: ", "too short");

    static const char window[] = "dataWindow\0box2i";
    file = small_image("exr", &size);
    char *length = after(file, size, window, sizeof window);
    memcpy(length + 12, (int32_t[]){59999, 59999}, 8);
    save_bytes("image", file, size);
    refused(IMAGE, "a.pbrt:2: ", "too short");
    memcpy(length - 2, (char[]){'?', 0, 0, 0, 0, 0x7f}, 6); // of an unknown type, and 2 GB long
    save_bytes("image", file, size);
    refused(IMAGE, "a.pbrt:2: ", "header is damaged");
}

static void a_lack_of_memory_says_what_took_it(void **state)
{
    run("ppmmake red 4096 4096 | pnmtopng >image && for i in $(seq 40); do ln image $i.png; "
        "echo Texture '\"'$i'\" \"spectrum\" \"imagemap\" \"string filename\" \"'$i'.png\"'; done >textures.pbrt");
    save_text("a.pbrt", "WorldBegin Include \"textures.pbrt\"");
    const char *caps[] = {"ulimit -m 300000", memory_cap(600)};
    for (size_t i = 0; i < COUNT_OF(caps); ++i) {
        const char *said = run_capped("check a.pbrt", caps[i], TESSERA_NO_MEMORY);
        assert_true(strncmp(said, "textures.pbrt:", 14) == 0);
        assert_says(said, "MB  images; the largest is ");
    }
    save_text("disks.pbrt", repeated("Shape \"disk\"\n", 1000));
    save_text("a.pbrt", text("WorldBegin %s", repeated("Include \"disks.pbrt\"\n", 10000)));
    const char *said = run_capped("check a.pbrt", caps[0], TESSERA_NO_MEMORY);
    assert_true(strncmp(said, "disks.pbrt:", 11) == 0);
    assert_says(said, "MB  shapes");

    save_text("a.pbrt", "WorldBegin");
    assert_says(run_capped("render a.pbrt --res 16000x16000 -o a.exr", "ulimit -m 3000000", TESSERA_NO_MEMORY),
                "for the film");
}

// A limit on the size of files stands for the disk.
static void a_full_disk_is_found_before_rendering(void **state)
{
    save_text("a.pbrt", "WorldBegin");
    save_text("kept.png", "earlier");
    assert_says(run_capped("render a.pbrt --spp 1000000 -o kept.png", "ulimit -f 1", TESSERA_NOT_WRITTEN), "kept.png");
    assert_string_equal(contents_of("kept.png").bytes, "earlier");
    run("test -z \"$(find . -name '.tessera-*')\"");
}

RUN_TESTS(TEST(sizes_past_the_limits_are_refused), TEST(includes_cannot_multiply_without_end),
          TEST(attributes_that_are_set_again_cost_no_more), TEST(counts_that_lie_are_refused),
          TEST(a_lack_of_memory_says_what_took_it), TEST(a_full_disk_is_found_before_rendering))
