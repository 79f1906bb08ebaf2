// Media from NanoVDB and OpenVDB files, sound and damaged.
#include "base/file.h"
#include "support/media.h"
#include "support/rig.h"

#define PNANOVDB_C
#include <nanovdb/PNanoVDB.h>

#include <string.h>
#include <zlib.h>

#define NANO NAMED("nanovdb") "\"string filename\" \"a.nvdb\" "
#define SMOKE_FILE SOURCE_FOLDER "/tests/samples/smoke.vdb"
#define SMOKE NAMED("openvdb") "\"string filename\" \"" SMOKE_FILE "\" "
#define PUT(bytes, offset, Type, value) memcpy((bytes) + (offset), &(Type){value}, sizeof(Type))

enum { ENTRY = 16, NAME = ENTRY + 176, GRID = NAME + 8, ROOT = PNANOVDB_GRID_SIZE + PNANOVDB_TREE_SIZE };

// Voxels are half a unit wide, from x = 10. A leaf at x = -4096 holds 0 to 255 twice, and a tile of 7 follows it in z.
static Bytes nano_grid(uint32_t type)
{
    const pnanovdb_grid_type_constants_t *layout = pnanovdb_grid_type_constants + type;
    size_t tile = ROOT + layout->root_size, upper = tile + layout->root_tile_size, lower = upper + layout->upper_size,
           leaf = lower + layout->lower_size, size = leaf + layout->leaf_size;
    char *bytes = SCRATCH(char, size);
    PUT(bytes, PNANOVDB_GRID_OFF_GRID_TYPE, uint32_t, type);
    PUT(bytes, PNANOVDB_GRID_OFF_GRID_SIZE, uint64_t, size);
    for (size_t axis = 0; axis < 3; ++axis)
        PUT(bytes, PNANOVDB_GRID_OFF_MAP + PNANOVDB_MAP_OFF_MATD + 32 * axis, double, .5);
    PUT(bytes, PNANOVDB_GRID_OFF_MAP + PNANOVDB_MAP_OFF_VECD, double, 10);
    PUT(bytes, PNANOVDB_GRID_SIZE + PNANOVDB_TREE_OFF_NODE_OFFSET_ROOT, uint64_t, PNANOVDB_TREE_SIZE);
    PUT(bytes, ROOT + PNANOVDB_ROOT_OFF_TABLE_SIZE, uint32_t, 1);
    PUT(bytes, tile, uint64_t, pnanovdb_coord_to_key(&(pnanovdb_coord_t){-4096, 0, 0}));
    PUT(bytes, tile + PNANOVDB_ROOT_TILE_OFF_CHILD, uint64_t, upper - ROOT);
    bytes[upper + PNANOVDB_UPPER_OFF_CHILD_MASK] = bytes[lower + PNANOVDB_LOWER_OFF_CHILD_MASK] = 1;
    PUT(bytes, upper + layout->upper_off_table, uint64_t, lower - upper);
    PUT(bytes, lower + layout->lower_off_table, uint64_t, leaf - lower);
    PUT(bytes, lower + layout->lower_off_table + layout->table_stride, float, 7);
    char *table = bytes + leaf + layout->leaf_off_table;
    if (type == PNANOVDB_GRID_TYPE_FP8)
        PUT(table, -PNANOVDB_LEAF_TABLE_NEG_OFF_QUANTUM, float, 1);
    for (size_t i = 0; i < LEAF_VOXELS; ++i) {
        if (type == PNANOVDB_GRID_TYPE_FP8)
            PUT(table, i, uint8_t, i % 256);
        else
            PUT(table, 4 * i, float, i % 256);
    }
    return (Bytes){bytes, size};
}

static Bytes nano_file(uint32_t type, bool is_zipped)
{
    Bytes grid = nano_grid(type);
    char *bytes = SCRATCH(char, GRID + grid.size);
    uLongf stored = grid.size;
    if (is_zipped) {
        stored -= 8;
        assert_int_equal(compress((Bytef *)bytes + GRID + 8, &stored, (Bytef *)grid.bytes, grid.size), Z_OK);
        PUT(bytes, GRID, uint64_t, stored);
        stored += 8;
    } else {
        memcpy(bytes + GRID, grid.bytes, grid.size);
    }
    PUT(bytes, 0, uint64_t, PNANOVDB_MAGIC_NUMBER);
    PUT(bytes, 8, uint32_t, PNANOVDB_MAJOR_VERSION_NUMBER << 21);
    PUT(bytes, 12, uint32_t, 1 | is_zipped << 16);
    PUT(bytes, ENTRY, uint64_t, grid.size);
    PUT(bytes, ENTRY + 8, uint64_t, stored);
    PUT(bytes, ENTRY + 32, uint32_t, type);
    PUT(bytes, ENTRY + 136, uint32_t, 8);
    memcpy(bytes + NAME, "density", 8);
    save_bytes("a.nvdb", bytes, GRID + stored);
    return (Bytes){bytes, GRID + stored};
}

static void nanovdb_gives_leaves_and_tiles(void **state)
{
    for (int form = 0; form < 4; ++form) {
        nano_file(form & 1 ? PNANOVDB_GRID_TYPE_FP8 : PNANOVDB_GRID_TYPE_FLOAT, form & 2);
        const Medium *medium = pack_medium(NANO);
        Address density = medium->fields[FIELD_DENSITY].grids[0];
        assert_near(grid_value(density, (Vec3){-2038 + .5, 1, 1.5}), 64 + 16 + 3, 1e-4, "a voxel");
        assert_near(grid_value(density, (Vec3){-2038 + 1, 1, 6}), 7, 1e-4, "the tile");
        assert_near(grid_value(density, (Vec3){-2038 - .25, 1, 6}), 3.5, 1e-3, "before it");
        assert_near(majorant_at(medium, (Vec3){-2038 - .25, 1, 7}), 14, 1e-3, "its bound");
        assert_true(grid_value(density, (Vec3){-2038 + 4.1, 1, 6}) == 0 && medium->step == .5F);
    }
}

static void media_share_a_files_grids(void **state)
{
    nano_file(PNANOVDB_GRID_TYPE_FLOAT, true);
    const PackedMedia *result =
        pack_text("WorldBegin " NANO "Scale 2 2 2 MakeNamedMedium \"n\" \"string type\" \"nanovdb\" "
                  "\"string filename\" \"a.nvdb\" MediumInterface \"m\" \"n\" Shape \"sphere\"");
    assert_int_equal(result->scene.grids.count, 1);
    assert_int_equal(packed_medium(1)->fields[FIELD_DENSITY].grids[0],
                     packed_medium(2)->fields[FIELD_DENSITY].grids[0]);
    assert_true(result->packed.geometry_bytes > 4 * sizeof(Brick));
}

static void damaged_nanovdb_is_refused(void **state)
{
    expect_refusal(NAMED("nanovdb") "\"string filename\" \"absent.nvdb\"", "absent.nvdb");
    save_text("a.nvdb", "some other file");
    expect_refusal(NANO, "neither");
    for (int is_zipped = 0; is_zipped < 2; ++is_zipped) {
        Bytes file = nano_file(PNANOVDB_GRID_TYPE_FLOAT, is_zipped);
        expect_refusal(NANO "\"string gridname\" \"smoke\"", "no grid \"smoke\"; its grids are: \"density\"");
        for (size_t size = 10; size < file.size; size = size * 3 / 2) {
            save_bytes("a.nvdb", file.bytes, size);
            expect_refusal(NANO, "damaged");
        }
    }
    Bytes file = nano_file(PNANOVDB_GRID_TYPE_FLOAT, false);
    const pnanovdb_grid_type_constants_t *layout = pnanovdb_grid_type_constants + PNANOVDB_GRID_TYPE_FLOAT;
    const size_t tile = GRID + ROOT + layout->root_size;
    const struct {
        size_t offset;
        uint32_t word;
        const char *cause;
    } cases[] = {{8, 29 << 21, "version 32"},
                 {12, 1 | 2 << 16, "Blosc"},
                 {ENTRY + 4, 1, "damaged"},
                 {ENTRY + 28, 1, "the limit"},
                 {ENTRY + 32, PNANOVDB_GRID_TYPE_MASK, "only grids of floats"},
                 {GRID + PNANOVDB_GRID_OFF_MAP + PNANOVDB_MAP_OFF_MATD + 4, 0, "flattens"},
                 {GRID + ROOT + PNANOVDB_ROOT_OFF_TABLE_SIZE, ~0U, "damaged"},
                 {tile + PNANOVDB_ROOT_TILE_OFF_CHILD, 1 << 20, "damaged"},
                 {file.size - 4, 0x7fc00000, "not finite"},
                 {file.size - 4, 0xbf800000, "negative"}};
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        char *copy = memcpy(SCRATCH(char, file.size), file.bytes, file.size);
        PUT(copy, cases[i].offset, uint32_t, cases[i].word);
        save_bytes("a.nvdb", copy, file.size);
        expect_refusal(NANO, cases[i].cause);
    }
}

static void need_openvdb(void)
{
#ifndef HAS_OPENVDB
    skip();
#endif
}

static void openvdb_gives_the_grids_that_are_used(void **state)
{
    need_openvdb();
    const Medium *medium = pack_medium(SMOKE);
    const VoxelField *fields = medium->fields;
    assert_near(grid_value(fields[FIELD_DENSITY].grids[0], (Vec3){10.5, 1, 1.5}), 5, 1e-4, "the voxel");
    assert_near(grid_value(fields[FIELD_DENSITY].grids[0], (Vec3){8, 1, 1.5}), 2, 1e-4, "the tile");
    assert_near(grid_value(fields[FIELD_TEMPERATURE].grids[0], (Vec3){14, 4, 4}), 750, 1e-4, "a coarser grid");
    assert_near(grid_value(fields[FIELD_VELOCITY].grids[1], (Vec3){4, 4, 4}), -2, 1e-4, "the velocity");

    save_text("s.vfl", "surface s(float signed_field = 0; vector vel = 0) { Of = signed_field * vel; F = diffuse(); }");
    const PackedMedia *result = pack_text("WorldBegin " SMOKE "\"string shader\" \"s.vfl\" " IN_BALL);
    assert_int_equal(result->scene.grids.count, 1 + 3 + 1);
    const VoxelField *named = packed_at(packed_medium(1)->named_fields.fields);
    assert_near(grid_value(named[0].grids[0], vec_splat(1)), -1, 1e-4, "a shader's own grid");
    assert_near(grid_value(named[1].grids[2], vec_splat(4)), 3, 1e-4, "v as vel");
}

static void bad_openvdb_is_refused(void **state)
{
    need_openvdb();
    static const char *const cases[][2] = {
        {"smoke", "\"temperature\", \"v\""}, {"signed_field", "level set"},    {"broken", "not finite"},
        {"wide", "16384 voxels wide"},       {"mask", "only grids of floats"}, {"v", "holds vectors"}};
    for (size_t i = 0; i < COUNT_OF(cases); ++i)
        expect_refusal(text(SMOKE "\"string gridname\" \"%s\"", cases[i][0]), cases[i][1]);
    expect_refusal(SMOKE "\"string temperaturename\" \"heat\"", "no grid \"heat\"");
    Bytes file;
    Error error = {0};
    require(read_file(SMOKE_FILE, &file, &error), &error);
    for (size_t size = file.size - 1; size > 8; size = size * 2 / 3) {
        save_bytes("a.vdb", file.bytes, size);
        expect_refusal(NAMED("openvdb") "\"string filename\" \"a.vdb\"", "damaged");
    }
    free(file.bytes);
}

static void a_missing_module_is_explained(void **state)
{
    setenv("TESSERA_OPENVDB", "./absent.so", 1);
    expect_refusal(SMOKE, "need the module libtessera_openvdb.so");
    unsetenv("TESSERA_OPENVDB");
    free_media();
}

RUN_TESTS(TEST(nanovdb_gives_leaves_and_tiles), TEST(media_share_a_files_grids), TEST(damaged_nanovdb_is_refused),
          TEST(openvdb_gives_the_grids_that_are_used), TEST(bad_openvdb_is_refused),
          TEST(a_missing_module_is_explained))
