#include "support/media.h"

#include "formats/pbrt/pbrt.h"

#include <string.h>

static PackedMedia current;

void free_media(void)
{
    free_device_scene(&current.packed);
    free_scene(&current.scene);
}

static bool try_text(const char *scene, Error *error)
{
    free_media();
    Warnings warnings = {.is_strict = true};
    static Device roomy = {.facts = {.memory_bytes = (size_t)1 << 40, .max_buffer_bytes = (size_t)1 << 40}};
    bool done =
        read_pbrt(save_text("scene.pbrt", scene), &current.scene, &warnings, error) &&
        pack_scene(&current.scene, &current.scene.settings, &roomy, CPU_PROFILE, (Progress){0}, &current.packed, error);
    table_free(&warnings.seen);
    return done;
}

const PackedMedia *pack_text(const char *scene)
{
    Error error = {0};
    if (!try_text(scene, &error))
        fail_msg("%s", error.message);
    return &current;
}

static const char *world_with(const char *statement) { return text("WorldBegin\n%s\n" IN_BALL, statement); }

const Medium *pack_medium(const char *statement)
{
    pack_text(world_with(statement));
    return packed_medium(1);
}

void expect_refusal(const char *statement, const char *cause)
{
    Error error = {0};
    if (try_text(world_with(statement), &error) || !strstr(error.message, "scene.pbrt:2: ") ||
        !strstr(error.message, cause))
        fail_msg("wanted \"%s\" at line 2, but got: %s", cause, error.message);
}

const void *packed_at(Address address) { return heap_at(&current.packed.heap, address); }

const Medium *packed_medium(uint32_t position)
{
    const SceneHeader *header = packed_at(0);
    assert_true(header->media && position);
    return packed_at(((const Address *)packed_at(header->media))[position - 1]);
}

Vec3 apply_affine(Affine affine, Vec3 point)
{
    const Float4 *rows = affine.rows;
    return (Vec3){vec_dot(vec_xyz(rows[0]), point) + rows[0].w, vec_dot(vec_xyz(rows[1]), point) + rows[1].w,
                  vec_dot(vec_xyz(rows[2]), point) + rows[2].w};
}

// Returns whether the point is in the box.
static bool find_cell(Vec3 point, double side, const uint32_t counts[3], size_t *index)
{
    int32_t at[3];
    for (int axis = 0; axis < 3; ++axis) {
        double cell = floor(vec_part(point, axis) / side);
        if (cell < 0 || cell >= counts[axis])
            return false;
        at[axis] = (int32_t)cell;
    }
    *index = box_index(at, counts);
    return true;
}

static Vec3 wrap(Vec3 v, double side) { return (Vec3){fmod(v.x, side), fmod(v.y, side), fmod(v.z, side)}; }

double grid_value(Address address, Vec3 point)
{
    assert_true(address);
    const VoxelGrid *grid = packed_at(address);
    Vec3 p = apply_affine(grid->to_index, point);
    size_t index = 0;
    Address block = find_cell(p, BLOCK_BRICKS * BRICK_SIDE, grid->size, &index)
                        ? ((const Address *)packed_at(grid->blocks))[index]
                        : 0;
    find_cell(wrap(p, BLOCK_BRICKS * BRICK_SIDE), BRICK_SIDE,
              (const uint32_t[]){BLOCK_BRICKS, BLOCK_BRICKS, BLOCK_BRICKS}, &index);
    if (!block || !((const Address *)packed_at(block))[index])
        return grid->background;
    const Brick *brick = packed_at(((const Address *)packed_at(block))[index]);
    if (brick->step == 0)
        return brick->base;
    find_cell(wrap(p, BRICK_SIDE), 1, (const uint32_t[]){BRICK_ROW, BRICK_ROW, BRICK_ROW}, &index);
    Vec3 f = wrap(p, 1);
    double sum = 0;
    for (size_t corner = 0; corner < 8; ++corner) {
        size_t x = corner & 1, y = corner >> 1 & 1, z = corner >> 2;
        float value = brick->base + brick->step * (float)brick->voxels[index + (z * BRICK_ROW + y) * BRICK_ROW + x];
        sum += value * (x ? f.x : 1 - f.x) * (y ? f.y : 1 - f.y) * (z ? f.z : 1 - f.z);
    }
    return sum;
}

double majorant_at(const Medium *medium, Vec3 point)
{
    size_t index = 0;
    return find_cell(apply_affine(medium->to_cells, point), 1, medium->cell_counts, &index)
               ? most(((const float *)packed_at(medium->majorants))[index], 0)
               : 0;
}
