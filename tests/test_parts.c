// Frames in parts, and their merge.
#include "base/raw_file.h"
#include "support/jobs.h"

#include <string.h>

static const char *save_part(const char *scene, TesseraOptions options)
{
    static int count;
    const char *path = text("part%d.exr", ++count);
    TesseraPicture *picture = NULL;
    TesseraError error;
    if (try_job(scene, options, &picture, &error) || tessera_save_picture(picture, path, TESSERA_FORMAT_DEPTH, &error))
        fail_msg("%s", error.message);
    tessera_free_picture(picture);
    return path;
}

static TesseraOptions ranged(TesseraOptions options, int first, int end)
{
    options.sample_range[0] = first;
    options.sample_range[1] = end;
    return options;
}

static TesseraOptions cropped(TesseraOptions options, double x0, double y0, double x1, double y1)
{
    options.crop_unit = TESSERA_CROP_PIXELS;
    memcpy(options.crop, (double[]){x0, y0, x1, y1}, sizeof options.crop);
    return options;
}

#define PART(options) save_part(JOB_SCENE, options)
#define LIST(...) (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__}))

static TesseraPicture *merge(const char *const *parts, size_t count)
{
    TesseraOptions options = tessera_default_options();
    TesseraPicture *picture = NULL;
    TesseraError error;
    if (tessera_merge(parts, count, &options, &picture, &error))
        fail_msg("%s", error.message);
    return picture;
}

static void expect_refusal(const char *const *parts, size_t count, const char *words)
{
    TesseraOptions options = tessera_default_options();
    TesseraPicture *picture = NULL;
    TesseraError error;
    assert_int_equal(tessera_merge(parts, count, &options, &picture, &error), TESSERA_BAD_INPUT);
    assert_null(picture);
    assert_mentions(error.message, words);
}

static void ranges_join_in_every_pass(void **state)
{
    // The second has a range of just one negative sample, and a last period that is cut short.
    static const TesseraFilter filters[] = {TESSERA_GAUSSIAN, TESSERA_SINC};
    for (size_t k = 0; k < COUNT_OF(filters); ++k) {
        TesseraOptions job = job_options();
        job.filter = filters[k];
        job.samples = 43;
        job.clamp_indirect = TESSERA_AUTOMATIC;
        TesseraPicture *whole = render_job(job);
        TesseraPicture *joined = merge(LIST(PART(ranged(job, 16, 43)), PART(ranged(job, 0, 5)),
                                            PART(ranged(job, 15, 16)), PART(ranged(job, 5, 15))));
        assert_int_equal(tessera_picture_stats(joined).samples, 43);
        assert_same_picture(joined, whole, 1e-4, "ranges");
        tessera_free_picture(whole);
    }
}

// A last sample that opens a filter's period has no weight.
static void a_weightless_range_adds_nothing(void **state)
{
    TesseraOptions job = job_options();
    job.filter = TESSERA_MITCHELL;
    job.samples = 17;
    TesseraPicture *whole = render_job(job);
    assert_same_picture(merge(LIST(PART(ranged(job, 0, 16)), PART(ranged(job, 16, 17)))), whole, 1e-4, "ranges");
    tessera_free_picture(whole);
}

static void crops_join_exactly(void **state)
{
    for (int k = 0; k < 3; ++k) {
        TesseraOptions job = job_options();
        job.noise = k == 1 ? 0.1 : 0;
        job.samples = k == 2 ? 4 : 64;
        job.engine = k == 2 ? TESSERA_PBRMICROPOLY : TESSERA_PBRRAYTRACE;
        TesseraPicture *whole = render_job(job);
        assert_same_picture(merge(LIST(PART(cropped(job, 0, 0, 40, 13)), PART(cropped(job, 0, 13, 17, 36)),
                                       PART(cropped(job, 17, 13, 40, 36)))),
                            whole, 0, "crops");
        tessera_free_picture(whole);
    }
}

static void crops_and_ranges_mix(void **state)
{
    TesseraOptions job = job_options(), top = cropped(job, 0, 0, 40, 9);
    TesseraPicture *whole = render_job(job);
    assert_same_picture(
        merge(LIST(PART(ranged(top, 0, 7)), PART(ranged(top, 7, 40)), PART(cropped(job, 0, 9, 40, 36)))), whole, 1e-4,
        "both");
    tessera_free_picture(whole);
}

static void numbered_parts_cover_their_crop(void **state)
{
    for (int parts = 2; parts <= 3; ++parts) {
        TesseraOptions job = cropped(job_options(), 3, 5, 30, 25);
        TesseraPicture *whole = render_job(job);
        const char *paths[3];
        for (job.parts = parts, job.part = 1; job.part <= parts; ++job.part)
            paths[job.part - 1] = PART(job);
        job.part = 1;
        TesseraPicture *first = render_job(job);
        assert_int_equal(tessera_picture_stats(first).samples, parts == 2 ? 20 : 40);
        assert_int_equal(tessera_picture_stats(first).height, parts == 2 ? 20 : 6);
        assert_same_picture(merge(paths, (size_t)parts), whole, 1e-4, "numbered parts");
        expect_refusal(paths, (size_t)parts - 1, "gap");
        tessera_free_picture(first);
        tessera_free_picture(whole);
    }
}

static void misfits_are_refused(void **state)
{
    TesseraOptions job = job_options(), other = ranged(job, 20, 40);
    const char *first = PART(ranged(job, 0, 20)), *second = PART(other), *top = PART(cropped(job, 0, 0, 40, 9));
    expect_refusal(LIST(first, second, first), "overlap");
    expect_refusal(LIST(first, PART(ranged(job, 19, 40))), "both have sample 19");
    expect_refusal(LIST(first, top), "overlap");
    expect_refusal(LIST(first, PART(ranged(job, 21, 40))), "none has sample 20 of pixel 0, 0");
    expect_refusal(LIST(top, PART(cropped(job, 0, 9, 40, 35))), "none has sample 0 of pixel 0, 35");
    expect_refusal(LIST(top), "25% of the frame");
    expect_refusal(LIST(first, PART(job)), "no part");
    expect_refusal(LIST(first, save_part(text("%s Shape \"disk\"", JOB_SCENE), other)), "another scene");
    other.seed = 3;
    expect_refusal(LIST(first, PART(other)), "seed 3 in place of 0");
    other = ranged(job, 20, 40);
    other.clamp_indirect = 2;
    expect_refusal(LIST(first, PART(other)), "clamp-indirect 2");

    Bytes file;
    assert_true(read_raw_file(second, &file, &(Error){0}));
    expect_refusal(LIST(first, save_bytes("short.exr", file.bytes, file.size - 99)), "short.exr is damaged or cut off");
    char *version = memmem(file.bytes, file.size, "\"version\":1", 11),
         *own = memmem(file.bytes, file.size, "\"own\":[0", 8);
    own[7] = '1';
    expect_refusal(LIST(first, save_bytes("moved.exr", file.bytes, file.size)), "has been changed");
    version[10] = '2';
    expect_refusal(LIST(first, save_bytes("newer.exr", file.bytes, file.size)), "newer Tessera");
    free(file.bytes);
}

static void impossible_splits_are_refused(void **state)
{
    TesseraOptions jobs[7];
    for (size_t k = 0; k < COUNT_OF(jobs); ++k)
        jobs[k] = ranged(job_options(), 0, 8);
    jobs[0].sample_range[1] = 41;
    jobs[1].sample_range[0] = 8;
    jobs[2].noise = 0.1;
    jobs[3].time_limit = 9;
    jobs[4].engine = TESSERA_MICROPOLY;
    jobs[5].denoise = true;
    jobs[6] = job_options();
    jobs[6].part = jobs[6].parts = 37;
    for (size_t k = 0; k < COUNT_OF(jobs); ++k) {
        TesseraPicture *picture = NULL;
        assert_int_equal(try_job(JOB_SCENE, jobs[k], &picture, &(TesseraError){0}), TESSERA_BAD_OPTION);
    }
}

// They are samples 0:3 and 3:8 of a sky of (1, 2, 3), at 4 x 2.
static void stored_parts_still_join(void **state)
{
    TesseraPicture *picture = merge(
        LIST(SOURCE_FOLDER "/tests/samples/part-version-1a.exr", SOURCE_FOLDER "/tests/samples/part-version-1b.exr"));
    size_t stride = 0;
    assert_near(tessera_picture_channel(picture, "B", &stride)[0], 3, 1e-6, "the colour");
    assert_near(tessera_picture_channel(picture, "background.G", &stride)[0], 2, 1e-6, "a pass");
    assert_near(tessera_picture_channel(picture, "samples", &stride)[0], 8, 0, "the samples");
    tessera_free_picture(picture);
}

RUN_TESTS(TEST(ranges_join_in_every_pass), TEST(a_weightless_range_adds_nothing), TEST(crops_join_exactly),
          TEST(crops_and_ranges_mix), TEST(numbered_parts_cover_their_crop), TEST(misfits_are_refused),
          TEST(impossible_splits_are_refused), TEST(stored_parts_still_join))
