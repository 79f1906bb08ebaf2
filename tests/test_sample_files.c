// Sample files: merging gives what one render would, whatever another tool has done to them, or says why it cannot.
#include "base/file.h"
#include "render/sample_reader.h"
#include "support/pictures.h"

#include <string.h>

#define VERSION_1(name) SOURCE_FOLDER "/tests/samples/version-1-" name ".exr"
#define PARTS(...) ((const char *const[]){__VA_ARGS__, NULL})

#define WORLD(camera) \
    "Translate 0 0 5 Camera \"perspective\" \"float fov\" 30 " camera " Film \"rgb\" \"float iso\" 150 WorldBegin " \
    "LightSource \"infinite\" \"rgb L\" [.2 .4 .8] \"string lightgroup\" \"sky\"\n"
#define LENS "\"float lensradius\" .1 \"float focaldistance\" 5"
#define DISK(place, colour, opacity, more) \
    BLOCK(place " Material \"vex\" \"string filename\" \"paint.vfl\" \"vector3 colour\" [" colour \
                "] \"vector3 opacity\" [" opacity "] Shape \"disk\" \"float radius\" .8 " more)
#define MOVING_VEIL \
    DISK("Translate -.3 0 0 ActiveTransform EndTime Translate .3 0 0 ActiveTransform All", ".5 .1 .1", ".3 .5 .7", "")
#define HOLDOUT DISK("Translate 0 .7 .5", "1 1 1", "1 1 1", "\"bool holdout\" true")
#define FAR_VEIL DISK("Translate .4 .2 1", ".1 .4 .1", ".6 .4 .2", "")
#define SOLID DISK("Translate 0 -.6 2", ".9 .9 .1", "1 1 1", "")
#define EVERYTHING WORLD(LENS) MOVING_VEIL HOLDOUT FAR_VEIL SOLID

static TesseraOptions sampled(const char *file)
{
    save_text("paint.vfl", "surface paint(vector colour = 1; vector opacity = 1; export float dirt = 0)"
                           "{ Cf = colour * (.5 + s); Of = opacity; dirt = colour.x + t; }");
    TesseraOptions options = test_options(9);
    options.engine = TESSERA_MICROPOLY;
    options.filter = TESSERA_MITCHELL;
    options.bucket = 13;
    options.passes = "light,lightgroups,normal,dirt,depth,cryptomatte";
    options.sample_file = file;
    return options;
}

static TesseraOptions cropped(const char *file, double left, double right)
{
    TesseraOptions options = sampled(file);
    options.crop_unit = TESSERA_CROP_PIXELS;
    memcpy(options.crop, (double[]){left, 0, right, 32}, sizeof options.crop);
    return options;
}

static TesseraStatus try_merge(const char *const *parts, TesseraOptions options, TesseraPicture **picture,
                               TesseraError *error)
{
    size_t count = 0;
    while (parts[count])
        ++count;
    options.strict = true;
    return tessera_merge(parts, count, &options, picture, error);
}

static Shot merge_with(const char *const *parts, TesseraOptions options)
{
    TesseraPicture *picture = NULL;
    TesseraError error;
    if (try_merge(parts, options, &picture, &error) != TESSERA_OK)
        fail_msg("%s", error.message);
    return take_shot(picture);
}

static Shot merge(const char *const *parts) { return merge_with(parts, tessera_default_options()); }

static void assert_merge_refused(const char *const *parts, const char *words)
{
    TesseraPicture *picture = NULL;
    TesseraError error;
    assert_int_equal(try_merge(parts, tessera_default_options(), &picture, &error), TESSERA_BAD_INPUT);
    if (!strstr(error.message, words) || !strstr(error.message, parts[0]))
        fail_msg("\"%s\" lacks \"%s\" or the file's name", error.message, words);
}

// In each channel that the merge has.
static void assert_same(Shot merged, Shot rendered, const char *what)
{
    assert_int_equal(merged.pixels, rendered.pixels);
    for (size_t c = 0; c < merged.stride; ++c) {
        const float *wanted = from_channel(rendered, merged.names[c]).values;
        for (size_t i = 0; i < merged.pixels; ++i)
            if (fabsf(merged.values[i * merged.stride + c] - wanted[i * rendered.stride]) > 2e-5F)
                fail_msg("%s: %s of pixel %zu is %g, not %g", what, merged.names[c], i,
                         merged.values[i * merged.stride + c], wanted[i * rendered.stride]);
    }
}

static void layers_merge_into_the_render_of_all(void **state)
{
    static const char *const objects[] = {MOVING_VEIL, HOLDOUT, FAR_VEIL, SOLID};
    for (int is_transparent = 0; is_transparent < 2; ++is_transparent) {
        TesseraOptions options = sampled("all.exr");
        options.transparent = is_transparent;
        Shot all = shoot_with(EVERYTHING, options), alone = merge(PARTS("all.exr"));
        assert_int_equal(alone.stats.visibility_samples, 36 * 36 * 9);
        assert_int_equal(alone.stride, all.stride - 1 - 24); // all but depth and cryptomatte
        assert_same(alone, all, "one file");
        for (size_t k = 0; k < COUNT_OF(objects); ++k) {
            options.sample_file = text("%zu.exr", k);
            shoot_with(text(WORLD(LENS) "%s", objects[k]), options);
        }
        assert_same(merge(PARTS("0.exr", "1.exr", "2.exr", "3.exr")), all, "from the front");
        assert_same(merge(PARTS("3.exr", "2.exr", "1.exr", "0.exr")), all, "from the back");
    }
}

static void another_filter_is_as_if_rendered(void **state)
{
    TesseraOptions options = sampled(NULL), merging = tessera_default_options();
    shoot_with(EVERYTHING, sampled("all.exr"));
    options.filter = merging.filter = TESSERA_TRIANGLE;
    assert_same(merge_with(PARTS("all.exr"), merging), shoot_with(EVERYTHING, options), "a narrower filter");
    options = sampled("sky.exr");
    options.filter = TESSERA_BOX;
    options.passes = NULL;
    Shot sky = shoot_with(WORLD(""), options);
    merging.filter = TESSERA_SINC;
    assert_same(merge_with(PARTS("sky.exr"), merging), sky, "a filter that is wider than the margin");
}

static void crops_join(void **state)
{
    Shot left = shoot_with(EVERYTHING, cropped("left.exr", 0, 13));
    shoot_with(EVERYTHING, cropped("middle.exr", 13, 20));
    shoot_with(EVERYTHING, cropped("right.exr", 20, 32));
    assert_same(merge(PARTS("left.exr")), left, "one crop");
    assert_same(merge(PARTS("right.exr", "left.exr", "middle.exr")), shoot_with(EVERYTHING, sampled(NULL)), "three");
    Shot gap = merge(PARTS("left.exr", "right.exr"));
    assert_near(pixel_of(gap, 12, 30)[3], 1, 1e-5, "the alpha beside a gap");
    assert_near(pixel_of(gap, 13, 30)[3], 0, 0, "the alpha in it");
}

static void other_patterns_are_refused(void **state)
{
    static const char *const words[] = {
        "width is 32 and 16", "samples-collect is 3 and 2", "seed is 0 and 4000000000", "jitter", "shutter",
        "lens radius"};
    TesseraOptions options[COUNT_OF(words)];
    for (size_t k = 0; k < COUNT_OF(words); ++k)
        options[k] = sampled("other.exr");
    options[0].width = 16;
    options[1].samples_collect = 2;
    options[2].seed = 4000000000;
    options[3].no_jitter = true;
    shoot_with(WORLD("") SOLID, sampled("first.exr"));
    for (size_t k = 0; k < COUNT_OF(words); ++k) {
        shoot_with(k == 4   ? WORLD("\"float shutterclose\" .5") SOLID
                   : k == 5 ? WORLD(LENS) SOLID
                            : WORLD("") SOLID,
                   options[k]);
        assert_merge_refused(PARTS("first.exr", "other.exr"), words[k]);
    }
}

// Returns how many samples take the place of the one that it is given, of which there is room for two.
typedef size_t Edit(float *sample, size_t floats);

// Rewrites the stored wall as another tool would, with each pixel's samples in reverse.
static const char *edited_wall(Edit *edit)
{
    SampleReader reader;
    Error error = {0};
    assert_true(open_sample_reader(VERSION_1("wall"), &reader, &error) &&
                start_reading(&reader, &reader.header.picture, 1 << 20, &error) && hold_row(&reader, 0, &error));
    DeepRows rows = reader.rows;
    size_t pixels = (size_t)reader.window.width * reader.window.height, floats = rows.sample_floats;
    float *to = rows.samples = SCRATCH(float, 2 * reader.starts[pixels] * floats);
    rows.counts = SCRATCH(uint32_t, pixels);
    for (size_t i = 0; i < pixels; ++i) {
        for (size_t k = reader.starts[i + 1]; k-- > reader.starts[i];) {
            size_t count = edit(memcpy(to, reader.rows.samples + k * floats, floats * sizeof *to), floats);
            rows.counts[i] += count;
            to += count * floats;
        }
    }
    const Picture *header = &reader.header.picture;
    ExrPicture exr = {
        4, 2, 0, 0, 4, 2, .attributes = header->attributes.items, .attribute_count = header->attributes.count};
    memcpy(exr.chromaticities, header->space.xy, sizeof exr.chromaticities);
    char problem[EXR_PROBLEM_SIZE];
    FILE *stream = fopen("edited.exr", "wb");
    DeepOutput *output = deep_create(stream, &exr, &rows, problem);
    assert_true(output && deep_write(output, &rows, problem));
    deep_free_output(output);
    fclose(stream);
    close_sample_reader(&reader);
    return "edited.exr";
}

static size_t drop_first_cell(float *sample, size_t floats) { return sample[SAMPLE_CELL] != 1; }

static size_t add_haze(float *sample, size_t floats)
{
    memcpy(memset(sample + floats, 0, floats * sizeof *sample), (float[]){1, 0, 0, 0, .25F, 0, 0, .5F},
           8 * sizeof *sample);
    return sample[SAMPLE_CELL] == 2 ? 2 : 1;
}

static size_t overflow(float *sample, size_t floats)
{
    sample[SAMPLE_DEPTH] = sample[SAMPLE_VALUES] = NAN;
    sample[SAMPLE_VALUES + 1] = INFINITY;
    return 1;
}

static size_t renumber(float *sample, size_t floats)
{
    sample[SAMPLE_CELL] = 5 - sample[SAMPLE_CELL];
    return 1;
}

static size_t shift(float *sample, size_t floats)
{
    sample[SAMPLE_X] = sample[SAMPLE_X] < .5F ? .25F : .75F;
    return 1;
}

static void edits_take_effect(void **state)
{
    Shot shot = merge(PARTS(edited_wall(drop_first_cell)));
    assert_colour(vec_load(shot.values), .75, 1.5, 3, 1e-5, "three cells of four");
    assert_near(shot.values[3], .75, 1e-5, "their alpha");
    assert_colour(vec_load(merge(PARTS(edited_wall(add_haze))).values), .75, 1, 2, 1e-5, "under a sample with no cell");
    assert_colour(vec_load(merge(PARTS(edited_wall(overflow))).values), 0, 65504, 4, 1e-5, "what is not finite");
    assert_merge_refused(PARTS(edited_wall(renumber)), "tessera.cell");
    assert_merge_refused(PARTS(edited_wall(shift), VERSION_1("veil")), "patterns differ");
}

// Of a 4 x 2 frame under a sky of (.25, .5, 1). The veil has the left half, with a Cf of (.2, .1, 0), an Of of
// (.5, .25, .75) and a dirt of 3. Behind it the wall has the top half, with (1, 2, 4) and 7. Never write them anew.
static void version_1_still_opens(void **state)
{
    Shot veil = merge(PARTS(VERSION_1("veil"))), both = merge(PARTS(VERSION_1("wall"), VERSION_1("veil")));
    assert_int_equal(both.stats.width, 4);
    assert_int_equal(both.stats.height, 2);
    assert_colour(vec_load(pixel_of(veil, 0, 0)), .325, .475, .25, 1e-5, "the veil alone");
    assert_colour(vec_load(pixel_of(both, 0, 0)), .7, 1.6, 1, 1e-5, "the veil over the wall");
    assert_colour(vec_load(pixel_of(both, 3, 0)), 1, 2, 4, 1e-5, "the wall");
    assert_colour(vec_load(pixel_of(both, 0, 1)), .325, .475, .25, 1e-5, "the veil over the sky");
    assert_colour(vec_load(pixel_of(both, 3, 1)), .25, .5, 1, 1e-5, "the sky");
    assert_near(pixel_of(both, 0, 0)[3], 1, 1e-5, "alpha");
    assert_near(*pixel_of(from_channel(both, "dirt"), 0, 0), 3, 1e-5, "the veil's export");
    assert_near(*pixel_of(from_channel(both, "dirt"), 3, 0), 7, 1e-5, "the wall's");
}

// Overwrites the integer that lies so far past the start of some words.
static const char *patched(Bytes file, const char *words, size_t distance, int32_t value)
{
    char *bytes = memcpy(scratch(file.size, 1), file.bytes, file.size);
    char *found = memmem(bytes, file.size, words, strlen(words) + 1);
    assert_non_null(found);
    memcpy(found + distance, &value, sizeof value);
    return save_bytes("patched.exr", bytes, file.size);
}

static void damage_is_found(void **state)
{
    Bytes file;
    assert_true(read_file(VERSION_1("veil"), &file, &(Error){0}));
    for (size_t lost = 1; lost <= file.size; lost += 97)
        assert_merge_refused(PARTS(save_bytes("cut.exr", file.bytes, file.size - lost)), "cut.exr");
    assert_merge_refused(PARTS(patched(file, "dataWindow", sizeof "dataWindow\0box2i" + 12, 100000000)), "window");
    assert_merge_refused(PARTS(patched(file, "dataWindow", sizeof "dataWindow\0box2i" + 16, 60000)), "damaged");
    assert_merge_refused(PARTS(patched(file, "software", sizeof "software\0string", INT32_MAX)), "header");
    assert_merge_refused(PARTS(patched(file, "samples/collect", sizeof "samples/collect\0int" + 4, 0)), "collect");
    assert_merge_refused(PARTS(patched(file, "samples/cropX", sizeof "samples/cropX\0int" + 4, 9)), "crop");
    assert_merge_refused(PARTS(patched(file, "samples/version", sizeof "samples/version\0int" + 4, 2)), "version 2");
    free(file.bytes);
}

RUN_TESTS(TEST(layers_merge_into_the_render_of_all), TEST(another_filter_is_as_if_rendered), TEST(crops_join),
          TEST(other_patterns_are_refused), TEST(edits_take_effect), TEST(version_1_still_opens), TEST(damage_is_found))
