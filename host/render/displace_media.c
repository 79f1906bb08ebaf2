// Runs a medium's displacement shader on the corners of its cells.
#include "render/device_scene.h"
#include "render/film.h"
#include "render/pack_media.h"

enum { BATCH_BLOCKS = 32, BATCH_CAPACITY = BATCH_BLOCKS * BRICK_VOXELS };

typedef struct {
    Packer *packer;
    Warp *warp;
    Displacer displacer;
    PointBatch batch;
    WarpBlock *blocks;
    float *values, *staging; // the blocks'; one attribute's
    Address surface, attributes;
    uint32_t shader;
    Transform to_render, from_render; // of the lattice
    Transform normal_to_own;
} Mover;

static uint32_t field_components(const SceneField *field) { return field->grids[1] ? 3 : 1; }

// The shader sees its grids as attributes of a surface whose vertices are a batch's points.
static void pack_surface(Mover *mover, const SceneMedium *medium)
{
    Packer *packer = mover->packer;
    const SceneFields *inputs = &mover->warp->inputs;
    Transform from_own = compose(world_to_render(&packer->layout), medium->to_world);
    ShapeFacts facts = space_facts(from_own);
    facts.attribute_count = (u32)inputs->count;
    facts.attributes = mover->attributes =
        heap_allocate(packer->heap, inputs->count * sizeof(Attribute), HEAP_UNIT, packer->error);
    for (size_t k = 0; k < inputs->count && !packer_failed(packer); ++k) {
        uint32_t components = field_components(inputs->items + k);
        Attribute attribute = {
            name_number(packer, inputs->items[k].name), RATE_VERTEX, components,
            heap_allocate(packer->heap, sizeof(float[BATCH_CAPACITY]) * components, HEAP_UNIT, packer->error)};
        ((Attribute *)heap_at(packer->heap, facts.attributes))[k] = attribute;
    }
    Surface surface = {.flags = SURFACE_HAS_VERTEX_ATTRIBUTES,
                       .displacement = packer->bindings[medium->displacement],
                       .facts = heap_store(packer->heap, &facts, sizeof facts, packer->error)};
    mover->surface = heap_store(packer->heap, &surface, sizeof surface, packer->error);
    mover->shader = ((const ShaderUse *)heap_at(packer->heap, surface.displacement))->shader;
    mover->to_render = compose(from_own, mover->warp->to_own);
    invert(&mover->to_render, &mover->from_render);
    mover->normal_to_own = normal_transform(&mover->warp->to_own);
}

static void store_triple(float *to, Vec3 v)
{
    for (int axis = 0; axis < 3; ++axis)
        to[axis] = (float)vec_part(v, axis);
}

static DicedPoint make_point(const Mover *mover, const WarpBlock *block, size_t point, uint32_t number)
{
    DicedPoint result = {.size = (float)vec_length(transform_column(&mover->to_render, 0)),
                         .surface = mover->surface,
                         .weights = {1},
                         .vertices = {number, number, number, number}};
    Vec3 slope = transform_vector(&mover->normal_to_own, block->slopes[point]);
    slope = vec_length(slope) > 0 ? vec_scale(slope, 1 / vec_length(slope)) : (Vec3){0, 0, 1};
    store_triple(result.position, transform_point(&mover->to_render, block->moved[point]));
    store_triple(result.normal, slope);
    store_triple(result.face_normal, slope);
    return result;
}

static bool write_attribute(Mover *mover, size_t position, size_t block_count)
{
    Packer *packer = mover->packer;
    const SceneField *field = mover->warp->inputs.items + position;
    float *next = mover->staging;
    for (const WarpBlock *block = mover->blocks; block < mover->blocks + block_count; ++block)
        for (size_t point = 0; point < BRICK_VOXELS; ++point)
            for (uint32_t k = 0; block->is_used[point] && k < field_components(field); ++k)
                *next++ = block->values[(size_t)(field->grids[k] - 1) * BRICK_VOXELS + point];
    return write_heap(packer->heap, packer->result->device,
                      ((const Attribute *)heap_at(packer->heap, mover->attributes))[position].values, mover->staging,
                      (size_t)(next - mover->staging) * sizeof *next, packer->error);
}

static bool move_blocks(Mover *mover, size_t first, size_t count)
{
    Packer *packer = mover->packer;
    PointBatch *batch = &mover->batch;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; ++i)
        sample_block(mover->warp, first + i, mover->blocks + i);
    batch->count = 0;
    for (const WarpBlock *block = mover->blocks; block < mover->blocks + count; ++block)
        for (size_t point = 0; point < BRICK_VOXELS; ++point)
            if (block->is_used[point]) {
                batch->points[batch->count] = make_point(mover, block, point, (uint32_t)batch->count);
                ++batch->count;
            }
    for (size_t k = 0; k < mover->warp->inputs.count; ++k)
        if (!write_attribute(mover, k, count))
            return false;
    if (batch->count &&
        !displace_batch(packer->result, &mover->displacer, batch, mover->shader, DISPLACED_MESSAGES, packer->error))
        return false;
    const Float4 *result = batch->results + DISPLACED_OFFSET;
    for (WarpBlock *block = mover->blocks; block < mover->blocks + count; ++block) {
        for (size_t point = 0; point < BRICK_VOXELS; ++point) {
            if (!block->is_used[point])
                continue;
            Vec3 offset = transform_vector(&mover->from_render, (Vec3){result->x, result->y, result->z});
            block->moved[point] = vec_add(block->moved[point], isfinite(vec_length(offset)) ? offset : vec_splat(0));
            result += DISPLACED_MESSAGES;
        }
    }
    return true;
}

// `cause` gets what is wrong with the medium, and the packer any other failure.
static bool move_all_blocks(Mover *mover, Error *cause)
{
    Packer *packer = mover->packer;
    Warp *warp = mover->warp;
    size_t total = warp->blocks.leaves.count;
    for (size_t i = 0; i < BATCH_BLOCKS; ++i)
        mover->blocks[i].values = mover->values + i * warp->sources.count * BRICK_VOXELS;
    bool done = lend_heap(packer->heap, packer->heap->size, packer->result->device, packer->error);
    for (size_t first = 0; done && first < total; first += BATCH_BLOCKS) {
        size_t count = smaller(total - first, BATCH_BLOCKS);
        done = move_blocks(mover, first, count) &&
               report_progress(packer->progress, STAGE_BUILDING, (double)first / (double)total, packer->error);
        for (size_t i = 0; done && i < count; ++i)
            done = draw_block(warp, mover->blocks + i, cause);
    }
    take_heap_back(packer->heap, packer->result->device);
    for (size_t k = 0; done && k < warp->moved_count; ++k)
        done = measure_voxels(warp->results + k, cause);
    return done;
}

bool displace_medium(Packer *packer, const SceneMedium *medium, Warp *warp)
{
    Error cause = {0}, *error = packer->error;
    Mover mover = {.packer = packer, .warp = warp};
    Frame frame = describe_frame(packer->scene, packer->settings, packer->layout.origin);
    bool done = plan_warp(packer->scene, medium, warp, &cause);
    if (done) {
        pack_surface(&mover, medium);
        mover.blocks = ALLOCATE(WarpBlock, BATCH_BLOCKS, error);
        mover.values = ALLOCATE(float, warp->sources.count *BATCH_CAPACITY, error);
        mover.staging = ALLOCATE(float, (size_t)3 * BATCH_CAPACITY, error);
    }
    done = done && mover.blocks && !packer_failed(packer) &&
           build_displacement_kernels(packer->result, packer->progress, error) &&
           open_displacer(packer->result, &frame, BATCH_CAPACITY, DISPLACED_MESSAGES, &mover.displacer, error) &&
           create_batch(&mover.displacer, &mover.batch, error) && move_all_blocks(&mover, &cause);
    if (cause.status != STATUS_OK)
        set_error(error, cause.status, "%s:%d: the displacement of the medium \"%s\": %s", medium->place.file,
                  medium->place.line, medium->name, cause.message);
    close_displacer(packer->result->device, &mover.displacer);
    free_batch(&mover.batch);
    free(mover.blocks);
    free(mover.values);
    free(mover.staging);
    return done;
}
