// Turns a grid's leaves into bricks of 16-bit numbers.
#include "render/pack_media.h"

#include <float.h>
#include <string.h>

enum { BLOCK_SIZE = BLOCK_BRICKS * BLOCK_BRICKS * BLOCK_BRICKS, BATCH_BRICKS = 4096 };

_Static_assert(sizeof(Brick) % HEAP_UNIT == 0, "bricks lie in a row");

// Bricks count from the leaf before the grid's first, whose last row of voxels is that one's first.
static void gather_brick(const Voxels *grid, const int32_t brick[3], float values[BRICK_VOXELS])
{
    const VoxelLeaf *leaves[8], nothing = {.constant = grid->background};
    for (int corner = 0; corner < 8; ++corner) {
        int32_t at[3];
        for (int axis = 0; axis < 3; ++axis)
            at[axis] = grid->lower[axis] - 1 + brick[axis] + (corner >> axis & 1);
        const VoxelLeaf *leaf = find_leaf(grid, at);
        leaves[corner] = leaf ? leaf : &nothing;
    }
    for (int z = 0; z < BRICK_ROW; ++z)
        for (int y = 0; y < BRICK_ROW; ++y)
            for (int x = 0; x < BRICK_ROW; ++x)
                *values++ = leaf_value(leaves[x / BRICK_SIDE + y / BRICK_SIDE * 2 + z / BRICK_SIDE * 4], x % BRICK_SIDE,
                                       y % BRICK_SIDE, z % BRICK_SIDE);
}

static void quantise(const float values[BRICK_VOXELS], Brick *brick)
{
    float low = values[0], high = low;
    for (size_t i = 0; i < BRICK_VOXELS; ++i) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
    }
    *brick = (Brick){.base = low, .step = (high - low) / (UINT16_MAX - 1)};
    if (brick->step < FLT_MIN) { // devices take such a step for 0
        brick->step = 0;
        return;
    }
    if (low < 0 && high >= 0) {
        // A step of 8 bits times a number of 16 is exact, so zero is on a step however the device rounds.
        int exponent = 0;
        float fraction = frexpf(brick->step, &exponent);
        brick->step = ldexpf(ceilf(fraction * 256), exponent - 8);
        brick->base = floorf(low / brick->step) * brick->step;
    }
    double rate = 1.0 / brick->step;
    for (size_t i = 0; i < BRICK_VOXELS; ++i)
        brick->voxels[i] = (u16)clamp(((double)values[i] - brick->base) * rate + 0.5, 0, UINT16_MAX);
}

// The entry of the table of blocks, and that of its block.
static void locate_brick(const VoxelGrid *grid, const int32_t at[3], size_t *block, size_t *brick)
{
    *block = box_index((const int32_t[]){at[0] / BLOCK_BRICKS, at[1] / BLOCK_BRICKS, at[2] / BLOCK_BRICKS}, grid->size);
    *brick = box_index((const int32_t[]){at[0] % BLOCK_BRICKS, at[1] % BLOCK_BRICKS, at[2] % BLOCK_BRICKS},
                       (const uint32_t[]){BLOCK_BRICKS, BLOCK_BRICKS, BLOCK_BRICKS});
}

static Address store_values(Packer *packer, const Brick *brick)
{
    if (brick->step == 0 || !must_page(packer->pages, sizeof *brick))
        return heap_store(packer->heap, brick, brick->step == 0 ? sizeof(BrickStub) : sizeof *brick, packer->error);
    uint32_t sum = 0;
    for (size_t i = 0; i < BRICK_VOXELS; ++i)
        sum += brick->voxels[i];
    BrickStub stub = {.mean = brick->base + brick->step * ((float)sum / BRICK_VOXELS),
                      .paged = allocate_paged(packer->pages, sizeof *brick, packer->error)};
    if (stub.paged)
        *(Brick *)heap_at(&packer->pages->store, stub.paged) = *brick;
    return heap_store(packer->heap, &stub, sizeof stub, packer->error);
}

static void store_brick(Packer *packer, const VoxelGrid *grid, const int32_t at[3], const Brick *brick)
{
    if (brick->step == 0 && brick->base == grid->background)
        return;
    Heap *heap = packer->heap;
    size_t block_entry = 0, brick_entry = 0;
    locate_brick(grid, at, &block_entry, &brick_entry);
    Address block = ((const Address *)heap_at(heap, grid->blocks))[block_entry];
    if (!block)
        block = heap_allocate(heap, BLOCK_SIZE * sizeof(Address), HEAP_UNIT, packer->error);
    Address address = store_values(packer, brick);
    if (!block)
        return;
    ((Address *)heap_at(heap, grid->blocks))[block_entry] = block;
    ((Address *)heap_at(heap, block))[brick_entry] = address;
}

// Blocks come in order, and the bricks within each.
static uint64_t brick_key(const VoxelGrid *grid, const int32_t at[3])
{
    size_t block = 0, brick = 0;
    locate_brick(grid, at, &block, &brick);
    return (uint64_t)block * BLOCK_SIZE + brick;
}

static void key_position(const VoxelGrid *grid, uint64_t key, int32_t at[3])
{
    int32_t block[3];
    box_position(key / BLOCK_SIZE, grid->size, block);
    cube_position(key % BLOCK_SIZE, BLOCK_BRICKS, at);
    for (int axis = 0; axis < 3; ++axis)
        at[axis] += block[axis] * BLOCK_BRICKS;
}

static int compare_keys(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

// Each leaf shows in its own brick and in the seven before it. Returns how many different ones there are.
static size_t list_bricks(const Voxels *grid, const VoxelGrid *record, uint64_t *keys)
{
    size_t count = 0, kept = 0;
    for (const VoxelLeaf *leaf = grid->leaves.items; leaf < grid->leaves.items + grid->leaves.count; ++leaf) {
        for (int corner = 0; corner < 8; ++corner) {
            int32_t at[3], brick[3];
            for (int axis = 0; axis < 3; ++axis) {
                at[axis] = leaf->at[axis] - (corner >> axis & 1);
                brick[axis] = at[axis] - grid->lower[axis] + 1;
            }
            if (!corner || !find_leaf(grid, at))
                keys[count++] = brick_key(record, brick);
        }
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 0; i < count; ++i)
        if (!kept || keys[i] != keys[kept - 1])
            keys[kept++] = keys[i];
    return kept;
}

static void pack_bricks(Packer *packer, const Voxels *grid, const VoxelGrid *record)
{
    Error *error = packer->error;
    uint64_t *keys = ALLOCATE(uint64_t, 8 * grid->leaves.count, error);
    size_t count = keys ? list_bricks(grid, record, keys) : 0;
    Brick *bricks = ALLOCATE(Brick, smaller(count, BATCH_BRICKS), error);
    for (size_t first = 0; bricks && first < count && error->status == STATUS_OK; first += BATCH_BRICKS) {
        size_t batch = smaller(count - first, BATCH_BRICKS);
#pragma omp parallel for schedule(dynamic, 32)
        for (size_t i = 0; i < batch; ++i) {
            int32_t at[3];
            float values[BRICK_VOXELS];
            key_position(record, keys[first + i], at);
            gather_brick(grid, at, values);
            quantise(values, bricks + i);
        }
        for (size_t i = 0; i < batch; ++i) {
            int32_t at[3];
            key_position(record, keys[first + i], at);
            store_brick(packer, record, at, bricks + i);
        }
    }
    free(bricks);
    free(keys);
}

static void pack_voxels(Packer *packer, PackedGrid *packed)
{
    const Voxels *grid = packed->source;
    size_t before = packer->heap->size;
    invert(&grid->to_own, &packed->to_index);
    packed->to_index = compose(translation(vec_scale(vec_sub(vec_splat(1), vec_of_indices(grid->lower)), BRICK_SIDE)),
                               packed->to_index);
    VoxelGrid record = {.to_index = to_affine(packed->to_index), .background = grid->background};
    for (int axis = 0; axis < 3; ++axis)
        record.size[axis] = (u32)(grid->upper[axis] - grid->lower[axis] + 1) / BLOCK_BRICKS + 1;
    record.blocks = heap_allocate(packer->heap, box_size(record.size) * sizeof(Address), HEAP_UNIT, packer->error);
    packed->address = heap_store(packer->heap, &record, sizeof record, packer->error);
    if (record.blocks && grid->leaves.count)
        pack_bricks(packer, grid, &record);
    packer->surface_bytes += packer->heap->size - before;
}

VoxelField pack_field(Packer *packer, PackedGrid *grids, const SceneField *source)
{
    VoxelField field = {.name = source->name ? name_number(packer, source->name) : 0};
    for (int k = 0; k < 3 && source->grids[k] && !packer_failed(packer); ++k) {
        if (!grids[source->grids[k]].address)
            pack_voxels(packer, grids + source->grids[k]);
        field.grids[k] = grids[source->grids[k]].address;
    }
    return field;
}

VoxelFields pack_fields(Packer *packer, PackedGrid *grids, const SceneFields *sources)
{
    VoxelFields list = {heap_allocate(packer->heap, sources->count * sizeof(VoxelField), HEAP_UNIT, packer->error),
                        (u32)sources->count};
    for (size_t k = 0; list.fields && k < list.count; ++k) {
        VoxelField field = pack_field(packer, grids, sources->items + k);
        ((VoxelField *)heap_at(packer->heap, list.fields))[k] = field;
    }
    return list;
}

static float largest_in_brick(const Packer *packer, const VoxelGrid *grid, const int32_t at[3], const int32_t lower[3],
                              const int32_t upper[3])
{
    const Heap *heap = packer->heap;
    size_t block_entry = 0, brick_entry = 0;
    locate_brick(grid, at, &block_entry, &brick_entry);
    Address block = ((const Address *)heap_at(heap, grid->blocks))[block_entry],
            address = block ? ((const Address *)heap_at(heap, block))[brick_entry] : 0;
    if (!address)
        return fabsf(grid->background);
    BrickStub stub;
    memcpy(&stub, heap_at(heap, address), sizeof stub);
    if (stub.zero == 0 && !stub.paged)
        return fabsf(stub.mean);
    const Brick *brick = stub.zero == 0 ? heap_at(&packer->pages->store, stub.paged) : heap_at(heap, address);
    int first[3], last[3];
    for (int axis = 0; axis < 3; ++axis) {
        first[axis] = (int)most(lower[axis] - at[axis] * BRICK_SIDE, 0);
        last[axis] = (int)least(upper[axis] - at[axis] * BRICK_SIDE, BRICK_SIDE);
    }
    u16 low = UINT16_MAX, high = 0;
    for (int z = first[2]; z <= last[2]; ++z) {
        for (int y = first[1]; y <= last[1]; ++y) {
            for (int x = first[0]; x <= last[0]; ++x) {
                u16 number = brick->voxels[(z * BRICK_ROW + y) * BRICK_ROW + x];
                low = number < low ? number : low;
                high = number > high ? number : high;
            }
        }
    }
    return fmaxf(fabsf(brick->base + brick->step * (float)low), fabsf(brick->base + brick->step * (float)high));
}

float largest_in_box(const Packer *packer, Address address, Bounds box)
{
    // A side that lies on a row of voxels, but for rounding, does not reach the next row.
    static const double SLACK = 1e-6;
    const VoxelGrid *grid = heap_at(packer->heap, address);
    int32_t lower[3], upper[3];
    float largest = 0;
    for (int axis = 0; axis < 3; ++axis) {
        double end = (double)grid->size[axis] * BLOCK_BRICKS * BRICK_SIDE,
               from = floor(vec_part(box.lower, axis) + SLACK),
               to = most(ceil(vec_part(box.upper, axis) - SLACK), from + 1);
        if (from < 0 || to > end)
            largest = fabsf(grid->background);
        if (from >= end || to <= 0)
            return largest;
        lower[axis] = (int32_t)most(from, 0);
        upper[axis] = (int32_t)least(to, end);
    }
    for (int32_t z = lower[2] / BRICK_SIDE; z * BRICK_SIDE < upper[2]; ++z)
        for (int32_t y = lower[1] / BRICK_SIDE; y * BRICK_SIDE < upper[1]; ++y)
            for (int32_t x = lower[0] / BRICK_SIDE; x * BRICK_SIDE < upper[0]; ++x)
                largest = fmaxf(largest, largest_in_brick(packer, grid, (const int32_t[]){x, y, z}, lower, upper));
    return largest;
}
