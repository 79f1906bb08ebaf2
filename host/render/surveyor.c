#include "render/surveyor.h"

#include <string.h>

enum {
    SURVEY_SPACING = 16, // in micropolygons
    // Of one shape, and of all shapes or placements together.
    MOST_SURVEY_POINTS = 1 << 16,
    LEAST_PROBES = 32,
    ALL_POINTS = 1 << 21,
    RECENT_VARIANTS = 16, // that a placement is compared with
};

// Placements share grids if their displacements differ by less than this share of a micropolygon, and their normals
// and messages by less than this share of themselves.
static const double SAME_OFFSET = 0.05, SAME_VALUE = 0.02;

static double shape_size(const PatchSet *set)
{
    return vec_length(vec_sub(set->shape->bounds.upper, set->shape->bounds.lower));
}

// Fills the batch with `count` of a survey's points, every `stride`th from `first` on. Each stands for its whole cell.
static bool sample_survey(Surveyor *surveyor, const DiceJob *job, uint32_t steps, size_t first, size_t stride,
                          size_t count)
{
    const PatchSet *set = job->dicing.splitting.set;
    PointBatch *batch = &surveyor->batch;
    if (!batch->points && !create_batch(&surveyor->scene->dicer.displacer, batch, surveyor->error))
        return false;
    PatchReader reader = open_patch_reader(set);
    float cell = (float)(shape_size(set) / (sqrt((double)set->count) * steps));
    for (size_t i = 0; i < count; ++i) {
        make_diced_point(&job->dicing, &reader, survey_site(steps, first + i * stride), 0, cell, batch->points + i);
    }
    batch->count = count;
    return close_patch_reader(&reader, surveyor->error);
}

static bool displace_samples(Surveyor *surveyor, const DiceJob *job)
{
    return displace_batch(surveyor->scene, &surveyor->scene->dicer.displacer, &surveyor->batch, job->shader,
                          displaced_fields(&job->dicing), surveyor->error);
}

bool survey_job(Surveyor *surveyor, DiceJob *job)
{
    Splitting *splitting = &job->dicing.splitting;
    double across = 0;
    for (size_t i = 0; i < splitting->view->viewpoint_count; ++i)
        across = most(across, splitting->view->viewpoints[i].demand * shape_size(splitting->set) * splitting->density /
                                  SURVEY_SPACING);
    uint32_t steps = survey_steps(splitting->set, least(least(across * across, MOST_SURVEY_POINTS),
                                                        (double)ALL_POINTS / (double)surveyor->shape_count));
    size_t count = survey_size(splitting->set, steps), fields = displaced_fields(&job->dicing);
    Float4 *offsets = ALLOCATE(Float4, count, surveyor->error);
    for (size_t first = 0; offsets && first < count && surveyor->error->status == STATUS_OK; first += BATCH_POINTS) {
        bool done = sample_survey(surveyor, job, steps, first, 1, smaller(count - first, BATCH_POINTS)) &&
                    displace_samples(surveyor, job);
        for (size_t i = 0; done && i < surveyor->batch.count; ++i)
            memcpy(offsets + first + i, (Lanes[]){usable_offset(surveyor->batch.results + i * fields)},
                   sizeof *offsets);
    }
    splitting->survey = (Survey){steps, offsets};
    return surveyor->error->status == STATUS_OK;
}

// What the probes gave at the first placement of each of the latest variants.
typedef struct {
    Float4 *results;
    size_t probes, fields, count;
} Variants;

static bool are_near(Vec3 a, Vec3 b, double tolerance)
{
    return isfinite(vec_mean(a)) == isfinite(vec_mean(b)) && !(vec_length(vec_sub(a, b)) > tolerance);
}

static bool are_alike(const Variants *variants, const Float4 *a, const Float4 *b, double tolerance)
{
    bool alike = true;
    for (size_t i = 0; alike && i < variants->probes; ++i, a += variants->fields, b += variants->fields) {
        alike = are_near(vec_xyz(a[DISPLACED_OFFSET]), vec_xyz(b[DISPLACED_OFFSET]), tolerance) &&
                are_near(vec_unit(vec_xyz(a[DISPLACED_NORMAL])), vec_unit(vec_xyz(b[DISPLACED_NORMAL])), SAME_VALUE);
        const float *first = (const float *)(a + DISPLACED_MESSAGES), *second = (const float *)(b + DISPLACED_MESSAGES);
        for (size_t k = 0; k < 4 * (variants->fields - DISPLACED_MESSAGES); ++k)
            alike &=
                are_near((Vec3){first[k], 0, 0}, (Vec3){second[k], 0, 0}, SAME_VALUE * (fabsf(first[k]) + SAME_VALUE));
    }
    return alike;
}

static uint32_t variant_of(Variants *variants, const Float4 *results, double tolerance)
{
    size_t size = variants->probes * variants->fields;
    for (size_t number = variants->count; number-- > variants->count - smaller(variants->count, RECENT_VARIANTS);)
        if (are_alike(variants, variants->results + number % RECENT_VARIANTS * size, results, tolerance))
            return (uint32_t)number;
    memcpy(variants->results + variants->count % RECENT_VARIANTS * size, results, size * sizeof *results);
    return (uint32_t)variants->count++;
}

size_t find_variants(Surveyor *surveyor, const DiceJob *job, const Standpoint *standpoints, size_t count,
                     uint32_t *numbers)
{
    const PatchSet *set = job->dicing.splitting.set;
    PointBatch *batch = &surveyor->batch;
    double wanted = clamp((double)ALL_POINTS / (double)(count * surveyor->shape_count), LEAST_PROBES, BATCH_POINTS);
    uint32_t steps = survey_steps(set, wanted);
    size_t stride = (size_t)ceil((double)survey_size(set, steps) / wanted) | 1,
           probes = survey_size(set, steps) / stride;
    Variants variants = {NULL, probes, displaced_fields(&job->dicing), 0};
    variants.results = ALLOCATE(Float4, RECENT_VARIANTS * probes * variants.fields, surveyor->error);
    bool done = variants.results && sample_survey(surveyor, job, steps, 0, stride, probes);
    for (size_t first = 0, some = BATCH_POINTS / probes; done && first < count; first += some) {
        batch->count = smaller(some, count - first) * probes;
        for (size_t i = 0; i < batch->count; ++i) {
            batch->points[i] = batch->points[i % probes];
            batch->points[i].instance = standpoints[first + i / probes].instance;
        }
        done = displace_samples(surveyor, job);
        for (size_t i = first; done && i < smaller(first + some, count); ++i) {
            double rounding = 1e-3 * batch->points->size,
                   visible = SAME_OFFSET / (standpoints[i].demand * job->dicing.splitting.density);
            numbers[i] =
                variant_of(&variants, batch->results + (i - first) * probes * variants.fields, most(visible, rounding));
        }
    }
    free(variants.results);
    return variants.count;
}
