// Plans the dicing: a job for each shape, or for each variant that its placements need, and the job's pieces.
#include "render/surveyor.h"

enum {
    TRUSTED_SPLITS = 1 << 17,  // that are made before the rest is estimated
    GRIDS_A_COARSE_PIECE = 64, // at least, in an estimate
};

typedef struct {
    Packer *packer;
    Dicer *dicer;
    DicingView camera;
    size_t *part_starts;  // in `placements`
    uint32_t *placements; // sorted by part
    Address *instances;   // by placement, for those with displaced shapes
    size_t diced_count;
} Planner;

static bool is_displaced(const Shape *shape) { return shape->displacement || shape->has_height; }

static bool is_to_be_diced(const Layout *layout, size_t shape)
{
    const Part *part = layout->parts.items + layout->shapes[shape].part;
    return layout->scene->shapes.items[shape].is_diced && part->is_placed && part->visible_to;
}

static size_t placed_viewpoints(const Planner *planner, const Placement *placement, Viewpoint eyes[MOMENTS])
{
    const Packer *packer = planner->packer;
    double density =
        placement->shading_samples > 0 ? sqrt(placement->shading_samples / packer->settings->shading_samples) : 1;
    return make_viewpoints(&planner->camera, &packer->layout, placement, density, eyes);
}

static double placed_demand(const Planner *planner, const Placement *placement)
{
    Viewpoint eyes[MOMENTS];
    double demand = 0;
    for (size_t k = placed_viewpoints(planner, placement, eyes); k--;)
        demand = most(demand, eyes[k].demand);
    return demand;
}

// The top level has no placement, and is seen as it is.
static const DicingView *view_of(Planner *planner, const uint32_t *placements, size_t count)
{
    const Layout *layout = &planner->packer->layout;
    const Placement top = {.to_render = identity_transform()};
    DicingView *view =
        pool_adopt(&planner->dicer->memory, ALLOCATE(DicingView, 1, planner->packer->error), planner->packer->error);
    if (view)
        *view = planner->camera;
    for (size_t i = 0; view && i < larger(count, 1); ++i) {
        const Placement *placement = count ? layout->placements.items + placements[i] : &top;
        Viewpoint eyes[MOMENTS];
        for (size_t k = placed_viewpoints(planner, placement, eyes); k--;)
            add_viewpoint(view, eyes[k], layout->parts.items[placement->part].bounds);
    }
    return view;
}

static DiceJob make_job(const Planner *planner, uint32_t index, const DicingView *view, Address instance)
{
    const Packer *packer = planner->packer;
    const Shape *shape = packer->scene->shapes.items + index;
    const ShapeEntry *entry = packer->layout.shapes + index;
    const Surface *surface = heap_at(packer->heap, entry->surface);
    Transform to_part = shape_to_part(&packer->layout, index);
    double front = shape->is_reversed ? -1 : 1;
    double density = sqrt(shape->shading_samples > 0 ? shape->shading_samples : packer->settings->shading_samples);
    return (DiceJob){.dicing = {.splitting = {.set = planner->dicer->sets + index,
                                              .view = view,
                                              .keys = choose_keys(packer->scene, &shape->mesh),
                                              .to_part = to_part,
                                              .density = density},
                                .normals_to_part = compose(scaling(vec_splat(front)), normal_transform(&to_part)),
                                .front = front,
                                .channels = surface->grid_channels,
                                .key_count = shape->mesh.later_keys + 1,
                                .surface = entry->surface,
                                .instance = instance,
                                .is_displaced = is_displaced(shape),
                                .is_see_through = entry->is_see_through,
                                .has_vertex_attributes = surface->flags & SURFACE_HAS_VERTEX_ATTRIBUTES},
                     .shader = shape->displacement
                                   ? ((const ShaderUse *)heap_at(packer->heap, surface->displacement))->shader
                                   : DISPLACES_BY_TEXTURE,
                     .entry = index,
                     .expected_grids = (double)planner->dicer->sets[index].count};
}

// Positions from 0 to `count`, sorted by their keys. `starts` has two entries more than there are keys.
static void sort_by_key(const uint32_t *keys, size_t count, size_t key_count, size_t *starts, uint32_t *sorted)
{
    for (size_t i = 0; i < count; ++i)
        ++starts[keys[i] + 2];
    for (size_t key = 0; key < key_count; ++key)
        starts[key + 2] += starts[key + 1];
    for (uint32_t i = 0; i < count; ++i)
        sorted[starts[keys[i] + 1]++] = i;
}

// Each variant becomes a part of its own, placed wherever its placements are.
static void add_variant_jobs(Planner *planner, uint32_t shape, const uint32_t *placements, const uint32_t *numbers,
                             size_t count, size_t variant_count)
{
    Packer *packer = planner->packer;
    size_t *starts = ALLOCATE(size_t, variant_count + 2, packer->error);
    uint32_t *sorted = ALLOCATE(uint32_t, count, packer->error);
    if (starts && sorted)
        sort_by_key(numbers, count, variant_count, starts, sorted);
    for (size_t i = 0; i < count && !packer_failed(packer); ++i)
        sorted[i] = placements[sorted[i]];
    for (size_t variant = 0; variant < variant_count && !packer_failed(packer); ++variant) {
        const uint32_t *members = sorted + starts[variant];
        size_t member_count = starts[variant + 1] - starts[variant];
        DiceJob job = make_job(planner, shape, view_of(planner, members, member_count), planner->instances[*members]);
        job.entry = add_variant(&packer->layout, shape, members, member_count, packer->error);
        (void)APPEND(planner->dicer->jobs, job, packer->error);
    }
    free(starts);
    free(sorted);
}

// Returns the count of variants, and gives each placement the number of its own.
static size_t number_variants(Planner *planner, const DiceJob *job, const uint32_t *placements, size_t count,
                              uint32_t *numbers)
{
    Packer *packer = planner->packer;
    Surveyor surveyor = {.scene = packer->result, .error = packer->error, .shape_count = planner->diced_count};
    Standpoint *standpoints = ALLOCATE(Standpoint, count, packer->error);
    for (size_t i = 0; standpoints && i < count; ++i)
        standpoints[i] = (Standpoint){planner->instances[placements[i]],
                                      placed_demand(planner, packer->layout.placements.items + placements[i])};
    size_t variant_count = standpoints ? find_variants(&surveyor, job, standpoints, count, numbers) : 0;
    free_batch(&surveyor.batch);
    free(standpoints);
    return variant_count;
}

static void add_part_jobs(Planner *planner, size_t part)
{
    Packer *packer = planner->packer;
    const uint32_t *placements = planner->placements + planner->part_starts[part];
    size_t count = planner->part_starts[part + 1] - planner->part_starts[part];
    const DicingView *view = NULL;
    for (size_t i = 0; i < packer->layout.parts.items[part].shape_count && !packer_failed(packer); ++i) {
        uint32_t shape = packer->layout.parts.items[part].shapes[i];
        if (!is_to_be_diced(&packer->layout, shape) || !planner->dicer->sets[shape].count)
            continue;
        view = view ? view : view_of(planner, placements, count);
        DiceJob job = make_job(planner, shape, view, count ? planner->instances[*placements] : 0);
        uint32_t *numbers =
            view && job.dicing.is_displaced && count > 1 ? ALLOCATE(uint32_t, count, packer->error) : NULL;
        size_t variant_count = numbers ? number_variants(planner, &job, placements, count, numbers) : 1;
        if (variant_count > 1)
            add_variant_jobs(planner, shape, placements, numbers, count, variant_count);
        else
            (void)APPEND(planner->dicer->jobs, job, packer->error);
        free(numbers);
    }
}

// Displacement runs before the BVH is built, so it gets records of its own for the placements.
static bool index_placements(Planner *planner)
{
    Packer *packer = planner->packer;
    const Layout *layout = &packer->layout;
    size_t count = layout->placements.count;
    uint32_t *parts = ALLOCATE(uint32_t, count, packer->error);
    bool *has_displaced = ALLOCATE(bool, layout->parts.count, packer->error);
    planner->part_starts = ALLOCATE(size_t, layout->parts.count + 2, packer->error);
    planner->placements = ALLOCATE(uint32_t, count, packer->error);
    planner->instances = ALLOCATE(Address, count, packer->error);
    for (size_t i = 0; i < packer->scene->shapes.count && !packer_failed(packer); ++i)
        has_displaced[layout->shapes[i].part] |= is_displaced(packer->scene->shapes.items + i);
    for (size_t i = 0; i < count && !packer_failed(packer); ++i) {
        const Placement *placement = layout->placements.items + i;
        Transform inverse = identity_transform();
        parts[i] = placement->part;
        if (has_displaced[placement->part] && invert(&placement->to_render, &inverse))
            planner->instances[i] =
                heap_store(packer->heap,
                           &(Instance){.to_object = to_affine(inverse), .to_render = to_affine(placement->to_render)},
                           sizeof(Instance), packer->error);
    }
    if (!packer_failed(packer))
        sort_by_key(parts, count, layout->parts.count, planner->part_starts, planner->placements);
    free(parts);
    free(has_displaced);
    return !packer_failed(packer);
}

static bool make_all_patches(Planner *planner)
{
    const Layout *layout = &planner->packer->layout;
    Dicer *dicer = planner->dicer;
    dicer->sets = ALLOCATE(PatchSet, layout->scene->shapes.count, planner->packer->error);
    dicer->set_count = dicer->sets ? layout->scene->shapes.count : 0;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < dicer->set_count; ++i)
        if (is_to_be_diced(layout, i))
            make_patches(layout->scene->shapes.items + i, dicer->sets + i, planner->packer->error);
    return !packer_failed(planner->packer);
}

static bool ready_displacer(Planner *planner, const Frame *frame)
{
    Packer *packer = planner->packer;
    size_t keys = 0, fields = 0;
    for (uint32_t i = 0; i < packer->scene->shapes.count; ++i) {
        if (!is_to_be_diced(&packer->layout, i) || !is_displaced(packer->scene->shapes.items + i))
            continue;
        Dicing dicing = make_job(planner, i, NULL, 0).dicing;
        keys = larger(keys, dicing.key_count);
        fields = larger(fields, displaced_fields(&dicing));
    }
    packer->displacement_bytes = keys ? packer->heap->size : 0;
    return !keys || (build_displacement_kernels(packer->result, packer->progress, packer->error) &&
                     open_displacer(packer->result, frame, larger(BATCH_POINTS, keys * 2 * MAX_GRID_VERTICES), fields,
                                    &planner->dicer->displacer, packer->error));
}

// Whether there is room for the grids that the jobs expect. If not, it names the shape that takes the most.
static bool check_room(const Planner *planner)
{
    const Dicer *dicer = planner->dicer;
    size_t worst = 0;
    double sum = 0;
    for (size_t i = 0; i < dicer->jobs.count; ++i) {
        sum += dicer->jobs.items[i].expected_grids;
        worst = dicer->jobs.items[i].expected_grids > dicer->jobs.items[worst].expected_grids ? i : worst;
    }
    if (sum <= (double)dicer->most_grids)
        return !packer_failed(planner->packer);
    const DiceJob *job = dicer->jobs.items + worst;
    Error cause = {0};
    set_error(&cause, STATUS_NO_MEMORY,
              "with this shape the scene would take more than the %zu grids that there is room for; lower its shading "
              "samples%s",
              dicer->most_grids,
              job->entry < planner->packer->scene->shapes.count
                  ? ""
                  : ", or displace it in space:object, so that its instances share grids");
    forward_error(planner->packer->error, &cause, job->dicing.splitting.set->shape->place);
    return false;
}

static bool survey_jobs(const Planner *planner)
{
    Dicer *dicer = planner->dicer;
#pragma omp parallel
    {
        Error cause = {0};
        Surveyor surveyor = {.scene = planner->packer->result, .error = &cause, .shape_count = planner->diced_count};
#pragma omp for schedule(dynamic) nowait
        for (size_t i = 0; i < dicer->jobs.count; ++i)
            if (cause.status == STATUS_OK && dicer->jobs.items[i].dicing.is_displaced)
                survey_job(&surveyor, dicer->jobs.items + i);
        free_batch(&surveyor.batch);
        if (cause.status != STATUS_OK)
            forward_error(planner->packer->error, &cause, (Place){0});
    }
    return !packer_failed(planner->packer);
}

typedef enum { BEGIN_SPLITTING, ESTIMATE_THE_REST, FINISH_SPLITTING } SplitStep;

static bool take_split_step(const Planner *planner, SplitStep step, int64_t allowance)
{
    Dicer *dicer = planner->dicer;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < dicer->jobs.count; ++i) {
        DiceJob *job = dicer->jobs.items + i;
        Error cause = {0};
        if (step != ESTIMATE_THE_REST) {
            split_patches(&job->dicing.splitting, &allowance, &job->pieces, &job->open, &cause);
            job->expected_grids =
                step == FINISH_SPLITTING && job->open.count ? INFINITY : (double)(job->pieces.count + job->open.count);
        } else if (job->open.count) {
            job->expected_grids = estimate_pieces(&job->dicing.splitting, &allowance, &cause);
        }
        if (cause.status != STATUS_OK)
            forward_error(planner->packer->error, &cause, (Place){0});
    }
    return check_room(planner);
}

// Too high a rate would take minutes and gigabytes to meet the limit, so a large scene is estimated first.
static void split_jobs(const Planner *planner)
{
    Dicer *dicer = planner->dicer;
    int64_t room = (int64_t)dicer->most_grids;
    if (!take_split_step(planner, BEGIN_SPLITTING, TRUSTED_SPLITS) ||
        !take_split_step(planner, ESTIMATE_THE_REST, room / GRIDS_A_COARSE_PIECE) ||
        !take_split_step(planner, FINISH_SPLITTING, room))
        return;
    for (size_t i = 0; i < dicer->jobs.count; ++i) {
        dicer->jobs.items[i].first_grid = dicer->grid_count;
        dicer->grid_count += dicer->jobs.items[i].pieces.count;
    }
}

bool plan_dicing(Packer *packer, const Frame *frame)
{
    Dicer *dicer = &packer->result->dicer;
    Planner planner = {.packer = packer,
                       .dicer = dicer,
                       .camera = make_dicing_view(&packer->layout, &frame->camera, packer->settings)};
    for (size_t i = 0; i < packer->scene->shapes.count; ++i)
        planner.diced_count += is_to_be_diced(&packer->layout, i);
    if (planner.diced_count && make_all_patches(&planner) && index_placements(&planner) &&
        ready_displacer(&planner, frame) &&
        lend_heap(packer->heap, packer->displacement_bytes, packer->result->device, packer->error)) {
        for (size_t part = 0, count = packer->layout.parts.count; part < count; ++part)
            add_part_jobs(&planner, part);
        if (check_room(&planner) && survey_jobs(&planner))
            split_jobs(&planner);
    }
    take_heap_back(packer->heap, packer->result->device);
    free(planner.part_starts);
    free(planner.placements);
    free(planner.instances);
    return !packer_failed(packer);
}
