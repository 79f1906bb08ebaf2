// What must hold for any input, tried on many that a seed makes.
#include "base/system.h"
#include "base/text.h"
#include "formats/pbrt/pbrt.h"
#include "support/loading.h"
#include "support/mutation.h"

#include <stdio.h>
#include <string.h>

enum { TEXT_ROOM = 1 << 13 };

#define ANY_OF(list, state) (list)[next_below(state, COUNT_OF(list))]

// Any spelling of any number that fits a float.
static int print_number(char *to, size_t room, uint64_t *state)
{
    static const char *const forms[] = {"%.*f", "%.*f", "%.*g", "%+.*e", "%.*a", "%#.*E", "%012.*f"};
    double value = ((double)next_below(state, 1 << 30) / (1 << 29) - 1) * pow(10, (double)next_below(state, 16) - 8);
    return snprintf(to, room, ANY_OF(forms, state), (int)next_below(state, 20), value);
}

static void numbers_are_read_as_strtod_reads_them(void **state)
{
    uint64_t random = 1;
    for (int i = 0; i < 200000; ++i) {
        char word[64];
        size_t length = (size_t)print_number(word, sizeof word, &random);
        if (i % 2)
            word[next_below(&random, length)] = ANY_OF("0123456789.-+eEx,", &random);
        const char *wanted_end = NULL;
        double wanted = parse_number(word, &wanted_end), got = 0;
        const char *end = read_number(word, word + strlen(word), &got);
        if (end != wanted_end || got != wanted || signbit(got) != signbit(wanted))
            fail_msg("%s gives %a, not %a", word, got, wanted);
    }
}

static bool try_scene(const char *contents, size_t size, Scene *scene, Error *error)
{
    Warnings warnings = {0};
    bool done = read_pbrt(save_bytes("a.pbrt", contents, size), scene, &warnings, error);
    table_free(&warnings.seen);
    return done;
}

// The long ones are read in pieces, on several threads.
static void lists_keep_their_numbers_and_lines(void **state)
{
    static const char *const blanks[] = {" ", " ", "\t", "  ", "\n", "\r\n", "\r", " \r\n\t", " # 1 ] 2\n", "\xc2\xa0"};
    uint64_t random = 2;
    for (int trial = 0; trial < 12; ++trial) {
        size_t count = 3 * (1 + next_below(&random, trial < 4 ? 40000 : 4000 >> trial)), kinds = COUNT_OF(blanks);
        count += trial < 2 ? 90000 : 0;
        char *scene = SCRATCH(char, 64 * count + 200),
             *end = stpcpy(scene, "WorldBegin Shape \"trianglemesh\" \"point3 P\" [");
        float *wanted = SCRATCH(float, count);
        for (size_t i = 0; i < count; ++i) {
            const char *word = end;
            end += print_number(end, 50, &random);
            wanted[i] = (float)parse_number(word, &word);
            bool is_plain = trial % 2 == 0 || i < count / 2;
            end = stpcpy(end, i + 1 < count ? blanks[next_below(&random, is_plain ? kinds - 2 : kinds)] : "");
        }
        int line = 1;
        for (const char *c = scene; c < end; ++c)
            line += *c == '\r' || (*c == '\n' && c[-1] != '\r');
        Scene read;
        Error error = {0};
        assert_true(try_scene(scene, (size_t)(stpcpy(end, "] \"integer indices\" [0 0 0]") - scene), &read, &error));
        assert_int_equal(3 * read.shapes.items->mesh.vertex_count, count);
        assert_memory_equal(read.shapes.items->mesh.positions, wanted, count * sizeof *wanted);
        free_scene(&read);
        stpcpy(end, " 1e39 2 3]");
        expect(save_text("a.pbrt", scene), TESSERA_BAD_INPUT, text("a.pbrt:%d: ", line), "finite");
    }
}

// Takes the next paragraph. NULL after the last.
static const char *next_scene(char **rest)
{
    char *start = *rest, *end = start ? strstr(start, "\n\n") : NULL;
    *rest = end ? end + 2 : NULL;
    if (end)
        *end = '\0';
    return start;
}

static void assert_names_a_line(const char *message, const char *name, const char *contents, size_t size)
{
    size_t length = strlen(name);
    char *end = NULL;
    long line =
        strncmp(message, name, length) == 0 && message[length] == ':' ? strtol(message + length + 1, &end, 10) : 0;
    if (line < 1 || line > 1 + (long)count_line_ends(contents, contents + size) || *end != ':')
        fail_msg("\"%s\" names no line of:\n%.*s", message, (int)size, contents);
}

// A few changes, or a cut.
static size_t damage(char to[TEXT_ROOM], const char *sound, uint64_t *state)
{
    size_t size = (size_t)(stpcpy(to, sound) - to), changes = next_below(state, 4);
    size = changes ? size : next_below(state, size);
    while (changes--)
        size = mutate_words(to, size, TEXT_ROOM - 1, state);
    to[size] = '\0';
    return size;
}

static void damaged_scenes_load_or_name_a_line(void **state)
{
    uint64_t random = 3;
    size_t verdicts[2] = {0};
    char *rest = contents_of(SOURCE_FOLDER "/tests/fuzz/statements.pbrt").bytes, changed[TEXT_ROOM];
    for (const char *sound = NULL; (sound = next_scene(&rest));) {
        expect(save_text("a.pbrt", sound), TESSERA_OK, "", "");
        for (int trial = 0; trial < 250; ++trial) {
            size_t size = damage(changed, sound, &random);
            Scene scene;
            Error error = {0};
            bool done = try_scene(changed, size, &scene, &error);
            ++verdicts[done];
            assert_int_equal(error.status, done ? STATUS_OK : STATUS_BAD_INPUT);
            if (!done)
                assert_names_a_line(error.message, "a.pbrt", changed, size);
            assert_true(!done || bounds_are_empty(scene.bounds) || isfinite(vec_length(bounds_centre(scene.bounds))));
            free_scene(&scene);
        }
    }
    assert_true(verdicts[false] > 200 && verdicts[true] > 200);
}

// Replaces each blank outside strings, comments and directives by one of `blanks`.
static const char *respace(const char *sound, const char *const *blanks, size_t count, const char *comment,
                           uint64_t *state)
{
    char *result = SCRATCH(char, 16 * strlen(sound) + 4),
         *end = stpcpy(result, next_below(state, 2) ? "\xef\xbb\xbf" : "");
    while (*sound) {
        bool takes_line = *sound == '#' || strncmp(sound, comment, strlen(comment)) == 0;
        size_t length = takes_line ? strcspn(sound, "\n") + 1 : *sound == '"' ? strcspn(sound + 1, "\"") + 2 : 1;
        end = stpcpy(end, takes_line ? "\r\n" : "");
        end = *sound == ' ' || *sound == '\n' ? stpcpy(end, blanks[next_below(state, count)])
                                              : mempcpy(end, sound, length);
        sound += strnlen(sound, length);
    }
    return result;
}

static const char *summary_of(const char *contents)
{
    Scene scene;
    Error error = {0};
    if (!try_scene(contents, strlen(contents), &scene, &error))
        fail_msg("%s in:\n%s", error.message, contents);
    const char *summary =
        text("%zu %zu %zu %zu %zu %u %a", scene.materials.count, scene.textures.count, scene.lights.count,
             scene.instances.count, scene.media.count, scene.settings.samples, scene.camera.field_of_view);
    for (size_t i = 0; i < scene.shapes.count; ++i) {
        const Shape *shape = scene.shapes.items + i;
        summary = text("%s; %u %u %u %a %a", summary, shape->kind, shape->material, shape_faces(shape),
                       vec_mean(shape->bounds.lower), vec_mean(shape->bounds.upper));
    }
    free_scene(&scene);
    return summary;
}

static void spacing_changes_no_scene(void **state)
{
    static const char *const blanks[] = {" ", "\t", "\n", "\r\n", "\r", "\xc2\xa0", "#\"é[\r\n", " \f "};
    uint64_t random = 4;
    char *rest = contents_of(SOURCE_FOLDER "/tests/fuzz/statements.pbrt").bytes;
    for (const char *sound = NULL; (sound = next_scene(&rest));)
        for (int trial = 0; trial < 10; ++trial)
            assert_string_equal(summary_of(respace(sound, blanks, COUNT_OF(blanks), "#", &random)), summary_of(sound));
}

static const char *const SHADERS[] = {
    SOURCE_FOLDER "/tests/scenes/busy.vfl", SOURCE_FOLDER "/scenes/shaders/soft_shadow.vfl",
    SOURCE_FOLDER "/scenes/shaders/depth_fog.vfl", SOURCE_FOLDER "/benchmarks/shaders/crags.vfl"};

// NULL if it is refused.
static const char *code_of(const char *source, size_t size, Error *error)
{
    Shader shader;
    ShaderCode code = {0};
    bool done = load_shader(save_bytes("a.vfl", source, size), (Place){"scene", 1}, &shader, error) &&
                generate_shader(&shader, PIPELINE_CLASSIC, SCRATCH(bool, shader.parameter_count + 1), &code, error);
    const char *result = done ? text("%s", code.text) : NULL;
    free_shader_code(&code);
    free_shader(&shader);
    return result;
}

static void damaged_shaders_compile_or_name_a_line(void **state)
{
    uint64_t random = 5;
    size_t verdicts[2] = {0};
    char changed[TEXT_ROOM];
    for (size_t trial = 0; trial < 400; ++trial) {
        size_t size = damage(changed, contents_of(SHADERS[trial % COUNT_OF(SHADERS)]).bytes, &random);
        Error error = {0};
        const char *code = code_of(changed, size, &error);
        ++verdicts[code != NULL];
        assert_int_equal(error.status, code ? STATUS_OK : STATUS_BAD_INPUT);
        if (!code)
            assert_names_a_line(error.message, "a.vfl", changed, size);
    }
    assert_true(verdicts[false] > 40 && verdicts[true] > 40);
}

static void spacing_changes_no_shader(void **state)
{
    static const char *const blanks[] = {" ",        "\t",          "\n",         "\r\n",   "\r",
                                         "\xc2\xa0", " /* \"é */ ", " // */\r\n", " \\\r\n"};
    uint64_t random = 6;
    for (size_t trial = 0; trial < 24; ++trial) {
        Error error = {0};
        const char *sound = contents_of(SHADERS[trial % COUNT_OF(SHADERS)]).bytes,
                   *spaced = respace(sound, blanks, COUNT_OF(blanks), "//", &random);
        const char *wanted = code_of(sound, strlen(sound), &error), *got = code_of(spaced, strlen(spaced), &error);
        assert_string_equal(error.message, "");
        assert_string_equal(got, wanted);
    }
}

static void put_value(FILE *file, int format, const char *type, int value)
{
    union {
        uint8_t byte, bytes[8];
        int32_t word;
        float single;
        double real;
    } typed;
    size_t size = *type == 'u' ? (typed.byte = (uint8_t)value, 1) : *type == 'd' ? (typed.real = value, 8) : 4;
    if (size == 4)
        memcpy(&typed, *type == 'i' ? (void *)&value : &(float){(float)value}, size);
    for (size_t k = 0; format && k < size; ++k)
        fputc(typed.bytes[format == 2 ? size - 1 - k : k], file);
    if (!format)
        fprintf(file, "%d\n", value);
}

enum { RUNGS = 40000 };

// A ladder of quads, of which those from `first_quad` on stay whole.
static void write_ladder(int format, const char *type, int first_quad, int last_corner)
{
    static const char *const formats[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    FILE *file = fopen("a.ply", "wb");
    assert_non_null(file);
    fprintf(file,
            "ply\nformat %s 1.0\nelement vertex %d\nproperty %s x\nproperty uchar y\nproperty %s z\nelement face %d\n"
            "property list uchar int vertex_indices\nend_header\n",
            formats[format], 2 * RUNGS + 2, type, type, RUNGS + first_quad);
    for (int i = 0; i < 6 * RUNGS + 6; ++i)
        put_value(file, format, i % 3 == 1 ? "uchar" : type, i % 3 == 0 ? i / 6 : i % 3 == 1 ? i / 3 % 2 : -7);
    for (int i = 0; i < RUNGS; ++i) {
        int a = 2 * i, end = i + 1 < RUNGS ? a + 1 : last_corner;
        const int halves[] = {3, a, a + 2, a + 3, 3, a, a + 3, end}, whole[] = {4, a, a + 2, a + 3, end};
        for (int k = 0; k < (i < first_quad ? 8 : 5); ++k)
            put_value(file, format, k == 0 || (k == 4 && i < first_quad) ? "uchar" : "int",
                      i < first_quad ? halves[k] : whole[k]);
    }
    assert_int_equal(fclose(file), 0);
}

// These have many blocks, which are decoded on several threads.
static void every_layout_of_a_ply_gives_one_mesh(void **state)
{
    static const char *const types[] = {"float", "double", "int"};
    uint64_t random = 7;
    save_text("a.pbrt", "WorldBegin Shape \"plymesh\" \"string filename\" \"a.ply\"");
    for (int trial = 0; trial < 9; ++trial) {
        int first_quad = trial < 3 ? RUNGS : trial < 6 ? 0 : (int)next_below(&random, RUNGS);
        write_ladder(trial % 3, ANY_OF(types, &random), first_quad, 2 * RUNGS - 1);
        Scene scene;
        assert_true(read_pbrt("a.pbrt", &scene, &(Warnings){0}, &(Error){0}));
        const Mesh *mesh = &scene.shapes.items->mesh;
        assert_true(mesh->face_count == 2 * RUNGS && mesh->has_paired_faces == !first_quad);
        for (uint32_t i = 0; i < 6 * RUNGS; ++i) {
            uint32_t vertex = i / 6 * 2 + (uint32_t[]){0, 2, 3, 0, 3, 1}[i % 6], rung = vertex / 2;
            Vec3 point = mesh_position(mesh, vertex);
            assert_true(mesh->indices[i] == vertex && point.x == rung && point.y == vertex % 2 && point.z == -7);
        }
        free_scene(&scene);
        write_ladder(trial % 3, "float", first_quad, -1);
        expect("a.pbrt", TESSERA_BAD_INPUT, "a.pbrt:1: a.ply", text("face %d uses vertex -1", RUNGS + first_quad - 1));
    }
}

static void a_large_file_is_read_whole(void **state)
{
    uint64_t random = 8;
    size_t size = (9 << 20) + next_below(&random, 1 << 20);
    char *bytes = SCRATCH(char, size + 1);
    for (size_t i = 0; i < size; i += 1 + next_below(&random, 1000))
        bytes[i] = (char)next_below(&random, 256);
    Bytes file = contents_of(save_bytes("large", bytes, size));
    assert_true(file.size == size && memcmp(file.bytes, bytes, size) == 0);
}

RUN_TESTS(TEST(numbers_are_read_as_strtod_reads_them), TEST(lists_keep_their_numbers_and_lines),
          TEST(damaged_scenes_load_or_name_a_line), TEST(spacing_changes_no_scene),
          TEST(damaged_shaders_compile_or_name_a_line), TEST(spacing_changes_no_shader),
          TEST(every_layout_of_a_ply_gives_one_mesh), TEST(a_large_file_is_read_whole))
