// Renders that are stopped and resumed.
#include "base/raw_file.h"
#include "support/jobs.h"

#include <string.h>
#include <unistd.h>
#include <xxhash.h>

static const char PATH[] = "job.checkpoint";

static TesseraOptions saving(TesseraOptions options)
{
    options.checkpoint = PATH;
    options.checkpoint_every = 0.002;
    return options;
}

static bool stop_after(void *user, TesseraStage stage, double share_done)
{
    return stage != TESSERA_RENDERING || share_done <= *(const double *)user || share_done == 1;
}

static void assert_goes_on(TesseraOptions first, TesseraOptions job, double tolerance, const char *what)
{
    unlink(PATH);
    TesseraPicture *whole = render_job(job), *begun = render_job(saving(first)), *resumed = render_job(saving(job));
    assert_false(tessera_picture_stats(begun).was_resumed);
    assert_true(tessera_picture_stats(resumed).was_resumed);
    assert_true(tessera_picture_stats(resumed).paths < tessera_picture_stats(whole).paths);
    assert_same_picture(resumed, whole, tolerance, what);
    tessera_free_picture(begun);
    tessera_free_picture(whole);
}

// A negative place counts from the end. The checksum stays right.
static void patch_checkpoint(ptrdiff_t place, const void *bytes, size_t size)
{
    Bytes file;
    assert_true(read_raw_file(PATH, &file, &(Error){0}));
    memcpy(file.bytes + (place < 0 ? file.size : 0) + place, bytes, size);
    memcpy(file.bytes + file.size - 8, &(uint64_t){XXH3_64bits(file.bytes, file.size - 8)}, 8);
    save_bytes(PATH, file.bytes, file.size);
    free(file.bytes);
}

static void a_finished_render_goes_on_to_more_samples(void **state)
{
    TesseraOptions job = job_options(), first = job;
    assert_goes_on(job, job, 0, "the same count");
    first.samples = 32;
    assert_goes_on(first, job, 0, "whole groups");
    first.samples = 21;
    first.filter = job.filter = TESSERA_MITCHELL;
    assert_goes_on(first, job, 1e-4, "past a sample that closed the filter's period");
    assert_goes_on(first, first, 1e-4, "to that sample again");
    first.samples = 32;
    job.samples = 160;
    first.noise = job.noise = 0.05;
    assert_goes_on(first, job, 0, "from a review of the noise");
    first.samples = 70;
    assert_goes_on(first, job, 1e-4, "from between two reviews");
    job = job_options();
    job.engine = TESSERA_PBRMICROPOLY;
    job.samples = 4;
    assert_goes_on(job, job, 1e-5, "micropolygons");
}

static void shaders_outgrow_a_few_samples(void **state)
{
    save_text("stripes.vfl", "surface stripes() { Ce = filterstep(0.5, frac(9 * s)); }");
    const char *scene = "Translate 0 0 3 Camera \"perspective\" WorldBegin "
                        "Material \"vex\" \"string filename\" \"stripes.vfl\" Shape \"sphere\"";
    unlink(PATH);
    TesseraOptions job = job_options();
    job.passes = NULL;
    static const int counts[] = {2, 4, 4, 16, 32};
    for (size_t k = 0; k < COUNT_OF(counts); ++k) {
        TesseraPicture *whole = NULL, *resumed = NULL;
        TesseraError error;
        job.samples = counts[k];
        if (try_job(scene, job, &whole, &error) || try_job(scene, saving(job), &resumed, &error))
            fail_msg("%s", error.message);
        assert_int_equal(tessera_picture_stats(resumed).was_resumed, k == 2 || k == 4);
        assert_same_picture(resumed, whole, 0, "a shader");
        tessera_free_picture(whole);
    }
}

// One band is put far ahead of the others.
static void a_time_limit_ends_the_catching_up(void **state)
{
    unlink(PATH);
    TesseraOptions job = saving(job_options());
    job.samples = 16;
    tessera_free_picture(render_job(job));
    patch_checkpoint(-12, &(uint32_t){4096}, sizeof(uint32_t));
    job.samples = 8192;
    job.time_limit = 1e-6;
    TesseraPicture *resumed = render_job(job);
    assert_true(tessera_picture_stats(resumed).is_out_of_time);
    assert_true(tessera_picture_stats(resumed).paths <= (uint64_t)(job.width * job.height * 16));
    tessera_free_picture(resumed);
}

// The stored clamp is changed, as if another device's pilot had found it.
static void an_automatic_clamp_is_kept(void **state)
{
    enum { CLAMP_PLACE = 24 };
    TesseraOptions job = job_options(), first = job;
    first.clamp_indirect = job.clamp_indirect = TESSERA_AUTOMATIC;
    first.samples = 16;
    assert_goes_on(job, job, 0, "the clamp");
    unlink(PATH);
    tessera_free_picture(render_job(saving(first)));
    patch_checkpoint(CLAMP_PLACE, &(double){0.125}, sizeof(double));
    TesseraPicture *resumed = render_job(saving(job));
    assert_near(tessera_picture_stats(resumed).clamp_indirect, 0.125, 0, "the clamp");
    tessera_free_picture(resumed);
}

// A device may finish before the first look at its progress, so the job grows until it does not.
static void assert_survives_a_stop(TesseraOptions job, double tolerance, const char *what)
{
    TesseraPicture *unfinished = NULL;
    TesseraError error;
    for (TesseraStatus status = TESSERA_OK; status != TESSERA_INTERRUPTED; job.height *= status ? 1 : 2) {
        assert_int_equal(status, TESSERA_OK);
        unlink(PATH);
        tessera_free_picture(unfinished);
        TesseraOptions stopped = saving(job);
        stopped.on_progress = stop_after;
        stopped.user = &(double){0.4};
        stopped.keeps_unfinished = true;
        status = try_job(JOB_SCENE, stopped, &unfinished, &error);
    }
    assert_mentions(error.message, PATH);
    assert_non_null(unfinished);
    size_t stride = 0;
    const float *alpha = tessera_picture_channel(unfinished, "A", &stride);
    for (int64_t i = 0; i < job.width * job.height; ++i)
        assert_true(alpha[(size_t)i * stride] == 0 || fabsf(alpha[(size_t)i * stride] - 1) < 1e-3F);
    assert_near(alpha[0], 1, 1e-3, "the picture so far");
    TesseraPicture *whole = render_job(job), *resumed = render_job(saving(job));
    assert_true(tessera_picture_stats(resumed).paths < tessera_picture_stats(whole).paths);
    assert_same_picture(resumed, whole, tolerance, what);
    tessera_free_picture(whole);
    tessera_free_picture(unfinished);
}

static void a_stopped_render_resumes(void **state)
{
    TesseraOptions job = job_options();
    job.samples = 200;
    assert_survives_a_stop(job, 0, "paths");
    job.noise = 0.05;
    job.crop_unit = TESSERA_CROP_SHARES;
    memcpy(job.crop, (double[]){0, 0, 1, 1}, sizeof job.crop);
    assert_survives_a_stop(job, 0, "adaptive sampling");
    job = job_options();
    job.engine = TESSERA_PBRMICROPOLY;
    job.samples = 16;
    assert_survives_a_stop(job, 1e-5, "micropolygons");
}

static void expect_refusal(const char *scene, TesseraOptions job, Bytes file, const char *words)
{
    TesseraPicture *picture = NULL;
    TesseraError error;
    Bytes after;
    save_bytes(PATH, file.bytes, file.size);
    assert_int_equal(try_job(scene, saving(job), &picture, &error), TESSERA_BAD_INPUT);
    assert_mentions(error.message, words);
    assert_true(read_raw_file(PATH, &after, &(Error){0}));
    assert_int_equal(after.size, file.size);
    assert_memory_equal(after.bytes, file.bytes, file.size);
    free(after.bytes);
}

static void misfits_are_refused_and_left_alone(void **state)
{
    unlink(PATH);
    const float texels[2][3] = {{1, 1, 1}, {1, 1, 2}};
    const char *scene = text("%s LightSource \"infinite\" \"string filename\" \"sky.pfm\"", JOB_SCENE);
    save_pfm("sky.pfm", 1, 1, texels[0]);
    TesseraOptions job = job_options(), other = job;
    TesseraPicture *picture = NULL;
    assert_int_equal(try_job(scene, saving(job), &picture, NULL), TESSERA_OK);
    tessera_free_picture(picture);
    Bytes file;
    assert_true(read_raw_file(PATH, &file, &(Error){0}));

    expect_refusal(JOB_SCENE, job, file, "another scene");
    save_pfm("sky.pfm", 1, 1, texels[1]);
    expect_refusal(scene, job, file, "another scene");
    save_pfm("sky.pfm", 1, 1, texels[0]); // a file's time does not count
    other.max_depth = 2;
    expect_refusal(scene, other, file, "max-depth 5 in place of 2");
    other = job;
    other.passes = "light";
    expect_refusal(scene, other, file, "passes");
    other = job;
    other.samples = 39;
    expect_refusal(scene, other, file, "has reached 40 samples");
    for (size_t size = 0; size < file.size; size = 3 * size + 7)
        expect_refusal(scene, job, (Bytes){file.bytes, size}, "cut off");
    for (size_t place = 0; place < file.size; place = 2 * place + 17) {
        file.bytes[place] ^= 4;
        expect_refusal(scene, job, file, place ? "damaged" : "is not a checkpoint");
        file.bytes[place] ^= 4;
    }
    free(file.bytes);
}

// Each holds 32 samples of sky.pbrt, or all of its micropolygons.
static void stored_checkpoints_still_resume(void **state)
{
    static const char *const kinds[] = {"paths", "adaptive", "micropoly"};
    for (size_t k = 0; k < COUNT_OF(kinds); ++k) {
        Bytes file;
        assert_true(
            read_raw_file(text(SOURCE_FOLDER "/tests/samples/%s-version-1.checkpoint", kinds[k]), &file, &(Error){0}));
        save_bytes(PATH, file.bytes, file.size);
        free(file.bytes);
        TesseraOptions job = saving(tessera_default_options());
        job.passes = "light,cryptomatte,samples";
        job.samples = k == 2 ? 4 : 48;
        job.noise = k == 1 ? 0.1 : 0;
        job.engine = k == 2 ? TESSERA_MICROPOLY : TESSERA_PBRRAYTRACE;
        TesseraScene *scene = NULL;
        TesseraPicture *picture = NULL;
        TesseraError error;
        if (tessera_load_scene(SOURCE_FOLDER "/tests/samples/sky.pbrt", &job, &scene, &error) ||
            tessera_render(scene, &job, &picture, &error))
            fail_msg("%s", error.message);
        size_t stride = 0;
        assert_int_equal(tessera_picture_stats(picture).paths + tessera_picture_stats(picture).visibility_samples,
                         k ? 0 : 4 * 2 * 16);
        assert_near(tessera_picture_channel(picture, "B", &stride)[0], 3, 1e-5, "%s", kinds[k]);
        assert_near(tessera_picture_channel(picture, "background.G", &stride)[0], 2, 1e-5, "%s", kinds[k]);
        assert_near(tessera_picture_channel(picture, "samples", &stride)[0],
                    k == 2 ? 4
                    : k    ? 32
                           : 48,
                    0, "%s", kinds[k]);
        tessera_free_picture(picture);
        tessera_free_scene(scene);
    }
}

RUN_TESTS(TEST(a_finished_render_goes_on_to_more_samples), TEST(shaders_outgrow_a_few_samples),
          TEST(a_time_limit_ends_the_catching_up), TEST(an_automatic_clamp_is_kept), TEST(a_stopped_render_resumes),
          TEST(misfits_are_refused_and_left_alone), TEST(stored_checkpoints_still_resume))
