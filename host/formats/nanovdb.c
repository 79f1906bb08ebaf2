#include "formats/nanovdb.h"

#include "base/memory.h"

#define PNANOVDB_C
#define PNANOVDB_BUF_BOUNDS_CHECK
#include <nanovdb/PNanoVDB.h>

#include <stdio.h>
#include <string.h>
#include <zlib.h>

enum { CODEC_NONE, CODEC_ZIP, MAX_NAME = 4096, MAX_DEFLATE_RATIO = 1032, VERSION_SHIFT = 21 };
enum { LEAF_SHIFT = 3, LOWER_SHIFT = 7, UPPER_SHIFT = 12, KEY_BITS = 21 };

// A file is a row of segments: this, an entry and a name for each grid, then the grids.
typedef struct {
    char magic[8];
    uint32_t version;
    uint16_t grid_count, codec;
} SegmentHeader;

typedef struct {
    uint64_t size, stored_size, name_hash, voxels;
    uint32_t type, grid_class;
    unsigned char boxes[96];
    uint32_t name_size, counts[7];
    uint16_t codec, padding;
    uint32_t version;
} Entry;

_Static_assert(sizeof(SegmentHeader) == 16 && sizeof(Entry) == 176, "as in the file");

typedef struct {
    pnanovdb_buf_t buffer;
    uint64_t size;
    uint64_t unvisited; // bytes. Nodes that share children would otherwise make a small file endless work
    uint32_t type;
    const pnanovdb_grid_type_constants_t *layout;
    VdbSink *sink;
} Tree;

static bool refuse_damage(VdbSink *sink) { return sink->fail(sink, "the file is damaged, or ends too soon"); }

static bool is_quantised(uint32_t type) { return type >= PNANOVDB_GRID_TYPE_FP4 && type <= PNANOVDB_GRID_TYPE_FPN; }

static uint32_t components_of(uint32_t type)
{
    if (type == PNANOVDB_GRID_TYPE_VEC3F || type == PNANOVDB_GRID_TYPE_VEC3D)
        return 3;
    return type == PNANOVDB_GRID_TYPE_FLOAT || type == PNANOVDB_GRID_TYPE_DOUBLE || is_quantised(type);
}

static bool claim(Tree *tree, pnanovdb_address_t address, uint64_t size)
{
    if (size > tree->unvisited || address.byte_offset > tree->size - size || address.byte_offset % sizeof(uint32_t))
        return refuse_damage(tree->sink);
    tree->unvisited -= size;
    return true;
}

static void read_floats(const Tree *tree, pnanovdb_address_t address, uint32_t count, float *to)
{
    bool is_double = tree->type == PNANOVDB_GRID_TYPE_DOUBLE || tree->type == PNANOVDB_GRID_TYPE_VEC3D;
    for (uint32_t i = 0; i < count * components_of(tree->type); ++i)
        to[i] = is_double ? (float)pnanovdb_read_double(tree->buffer, pnanovdb_address_offset(address, 8 * i))
                          : pnanovdb_read_float(tree->buffer, pnanovdb_address_offset(address, 4 * i));
}

static bool read_tile(Tree *tree, pnanovdb_address_t address, const int32_t origin[3], int shift)
{
    float value[3];
    read_floats(tree, address, 1, value);
    return tree->sink->tile(tree->sink, origin, 1U << shift, value);
}

static bool read_leaf(Tree *tree, pnanovdb_leaf_handle_t leaf, const int32_t origin[3])
{
    enum { VOXELS = PNANOVDB_LEAF_TABLE_COUNT, FLAGS_SHIFT = 29, MAX_LOG_BITS = 4 };
    float values[3 * VOXELS];
    pnanovdb_address_t table = pnanovdb_address_offset(leaf.address, tree->layout->leaf_off_table);
    if (!is_quantised(tree->type)) {
        read_floats(tree, table, VOXELS, values);
        return claim(tree, leaf.address, tree->layout->leaf_size) && tree->sink->leaf(tree->sink, origin, values);
    }
    uint32_t log_bits = tree->type == PNANOVDB_GRID_TYPE_FPN
                            ? pnanovdb_leaf_get_bbox_dif_and_flags(tree->buffer, leaf) >> FLAGS_SHIFT
                            : 2 + tree->type - PNANOVDB_GRID_TYPE_FP4;
    if (log_bits > MAX_LOG_BITS)
        return refuse_damage(tree->sink);
    for (int32_t i = 0; i < VOXELS; ++i)
        values[i] =
            pnanovdb_leaf_fp_read_float(tree->buffer, table, &(pnanovdb_coord_t){i / 64, i / 8 % 8, i % 8}, log_bits);
    return claim(tree, leaf.address, tree->layout->leaf_off_table + (VOXELS / 8U << log_bits)) &&
           tree->sink->leaf(tree->sink, origin, values);
}

// Of the `n`th entry of a node that is 2^`shift` voxels wide, and whose entries are 2^`child_shift`.
static void child_origin(const int32_t origin[3], uint32_t n, int shift, int child_shift, int32_t child[3])
{
    int bits = shift - child_shift;
    for (int axis = 0; axis < 3; ++axis)
        child[axis] = origin[axis] + (int32_t)((n >> (2 - axis) * bits & ((1U << bits) - 1)) << child_shift);
}

static bool read_lower(Tree *tree, pnanovdb_lower_handle_t node, const int32_t origin[3])
{
    bool done = claim(tree, node.address, tree->layout->lower_size);
    for (uint32_t n = 0; done && n < PNANOVDB_LOWER_TABLE_COUNT; ++n) {
        int32_t at[3];
        child_origin(origin, n, LOWER_SHIFT, LEAF_SHIFT, at);
        done =
            pnanovdb_lower_get_child_mask(tree->buffer, node, n)
                ? read_leaf(tree, pnanovdb_lower_get_child(tree->type, tree->buffer, node, n), at)
                : read_tile(tree, pnanovdb_lower_get_table_address(tree->type, tree->buffer, node, n), at, LEAF_SHIFT);
    }
    return done;
}

static bool read_upper(Tree *tree, pnanovdb_upper_handle_t node, const int32_t origin[3])
{
    bool done = claim(tree, node.address, tree->layout->upper_size);
    for (uint32_t n = 0; done && n < PNANOVDB_UPPER_TABLE_COUNT; ++n) {
        int32_t at[3];
        child_origin(origin, n, UPPER_SHIFT, LOWER_SHIFT, at);
        done =
            pnanovdb_upper_get_child_mask(tree->buffer, node, n)
                ? read_lower(tree, pnanovdb_upper_get_child(tree->type, tree->buffer, node, n), at)
                : read_tile(tree, pnanovdb_upper_get_table_address(tree->type, tree->buffer, node, n), at, LOWER_SHIFT);
    }
    return done;
}

static void read_tree(Tree *tree)
{
    pnanovdb_buf_t buffer = tree->buffer;
    pnanovdb_grid_handle_t grid = {{0}};
    pnanovdb_root_handle_t root = pnanovdb_tree_get_root(buffer, pnanovdb_grid_get_tree(buffer, grid));
    uint32_t tiles = pnanovdb_root_get_tile_count(buffer, root);
    if (pnanovdb_grid_get_grid_type(buffer, grid) != tree->type ||
        pnanovdb_grid_get_grid_size(buffer, grid) > tree->size ||
        root.address.byte_offset < PNANOVDB_GRID_SIZE + PNANOVDB_TREE_SIZE) {
        refuse_damage(tree->sink);
        return;
    }
    bool done = claim(tree, root.address, tree->layout->root_size + (uint64_t)tiles * tree->layout->root_tile_size);
    VdbFacts facts = {.is_staggered = pnanovdb_grid_get_grid_class(buffer, grid) == PNANOVDB_GRID_CLASS_STAGGERED};
    pnanovdb_map_handle_t map = pnanovdb_grid_get_map(buffer, grid);
    for (uint32_t row = 0; row < 3; ++row) {
        for (uint32_t column = 0; column < 3; ++column)
            facts.to_own[row][column] = pnanovdb_map_get_matd(buffer, map, 3 * row + column);
        facts.to_own[row][3] = pnanovdb_map_get_vecd(buffer, map, row);
    }
    read_floats(tree, pnanovdb_address_offset(root.address, tree->layout->root_off_background), 1, facts.background);
    tree->sink->begin(tree->sink, &facts);
    for (uint32_t n = 0; done && n < tiles; ++n) {
        pnanovdb_root_tile_handle_t tile = pnanovdb_root_get_tile(tree->type, root, n);
        uint64_t key = pnanovdb_root_tile_get_key(buffer, tile);
        int32_t at[3];
        for (int axis = 0; axis < 3; ++axis)
            at[axis] = (int32_t)((uint32_t)(key >> (2 - axis) * KEY_BITS) << UPPER_SHIFT);
        done = pnanovdb_root_tile_get_child(buffer, tile)
                   ? read_upper(tree, pnanovdb_root_get_child(tree->type, buffer, root, tile), at)
                   : read_tile(tree, pnanovdb_root_tile_get_value_address(tree->type, buffer, tile), at, UPPER_SHIFT);
    }
}

// A compressed grid starts with its length.
static bool inflate_grid(FILE *file, const Entry *entry, void *bytes, Error *error)
{
    unsigned char *stored = entry->stored_size > sizeof(uint64_t) ? allocate(entry->stored_size, 1, error) : NULL;
    uLongf size = entry->size;
    bool done = stored && fread(stored, entry->stored_size, 1, file) == 1 &&
                uncompress(bytes, &size, stored + sizeof(uint64_t), entry->stored_size - sizeof(uint64_t)) == Z_OK &&
                size == entry->size;
    free(stored);
    return done;
}

// The file stands at the grid.
static void read_grid(FILE *file, const Entry *entry, uint16_t codec, VdbSink *sink)
{
    if (codec > CODEC_ZIP) {
        sink->fail(sink, "Blosc compression is not supported: save the file with ZIP or none, or as a .vdb");
        return;
    }
    Error error = {0};
    bool fits = components_of(entry->type) && entry->size > PNANOVDB_GRID_SIZE &&
                entry->size <= entry->stored_size * (codec == CODEC_ZIP ? MAX_DEFLATE_RATIO : 1);
    uint32_t *words = fits ? allocate(entry->size, 1, &error) : NULL;
    if (words && (codec == CODEC_ZIP ? inflate_grid(file, entry, words, &error) : fread(words, entry->size, 1, file)))
        read_tree(&(Tree){pnanovdb_make_buf(words, entry->size / sizeof *words), entry->size, entry->size, entry->type,
                          pnanovdb_grid_type_constants + entry->type, sink});
    else if (error.status != STATUS_OK)
        sink->fail(sink, error.message);
    else
        refuse_damage(sink);
    free(words);
}

// Returns whether to go on to the next.
static bool read_segment(FILE *file, uint64_t file_size, const char *wanted, VdbSink *sink)
{
    SegmentHeader header;
    if (fread(&header, sizeof header, 1, file) != 1 || memcmp(header.magic, "NanoVDB", 7) != 0)
        return refuse_damage(sink);
    if (header.version >> VERSION_SHIFT != PNANOVDB_MAJOR_VERSION_NUMBER)
        return sink->fail(sink, "only version 32 of NanoVDB's layout can be read");
    Entry found = {0};
    uint64_t stored = 0, before_found = 0;
    for (uint16_t i = 0; i < header.grid_count; ++i) {
        Entry entry;
        char name[MAX_NAME + 1] = "";
        if (fread(&entry, sizeof entry, 1, file) != 1 || entry.name_size > MAX_NAME ||
            fread(name, 1, entry.name_size, file) != entry.name_size || !entry.stored_size ||
            entry.stored_size > file_size - stored)
            return refuse_damage(sink);
        if (!wanted && !sink->name_grid(sink, name, components_of(entry.type), entry.voxels))
            return false;
        if (wanted && !found.stored_size && strcmp(name, wanted) == 0) {
            found = entry;
            before_found = stored;
        }
        stored += entry.stored_size;
    }
    uint64_t end = (uint64_t)ftello(file) + stored;
    if (end > file_size || fseeko(file, (off_t)(found.stored_size ? before_found : stored), SEEK_CUR) != 0)
        return refuse_damage(sink);
    if (found.stored_size)
        read_grid(file, &found, header.codec, sink);
    return !found.stored_size && end < file_size;
}

void read_nanovdb(const char *path, const char *grid, VdbSink *sink)
{
    FILE *file = fopen(path, "rb");
    off_t size = file && fseeko(file, 0, SEEK_END) == 0 ? ftello(file) : -1;
    bool goes_on = (size >= 0 && fseeko(file, 0, SEEK_SET) == 0) || sink->fail(sink, "the file cannot be read");
    while (file && goes_on)
        goes_on = read_segment(file, (uint64_t)size, grid, sink);
    if (file)
        fclose(file);
}
