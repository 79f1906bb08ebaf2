#include "formats/volume_file.h"

#include "base/file.h"
#include "base/module.h"
#include "base/room.h"
#include "formats/nanovdb.h"

#include <string.h>

static const char MODULE_NAME[] = "libtessera_openvdb.so";

typedef struct {
    VdbSink sink;
    VolumeFile *file;
    Voxels *voxels;
    uint32_t components;
    Error *error;
} Reading;

static bool name_grid(VdbSink *sink, const char *name, uint32_t components, uint64_t voxels)
{
    Reading *reading = (Reading *)sink;
    FileGrid grid = {.name = pool_text(&reading->file->names, name, strlen(name), reading->error),
                     .components = components,
                     .voxels = voxels};
    return grid.name && APPEND(reading->file->grids, grid, reading->error);
}

static void begin(VdbSink *sink, const VdbFacts *facts)
{
    Reading *reading = (Reading *)sink;
    for (uint32_t k = 0; k < reading->components; ++k) {
        Voxels *grid = reading->voxels + k;
        grid->background = facts->background[k];
        memcpy(grid->to_own.m, facts->to_own, sizeof grid->to_own.m);
        if (facts->is_staggered && reading->components == 3)
            grid->to_own = compose(grid->to_own, translation(vec_scale((Vec3){k == 0, k == 1, k == 2}, -0.5)));
    }
}

static bool take_tile(VdbSink *sink, const int32_t origin[3], uint32_t side, const float *value)
{
    Reading *reading = (Reading *)sink;
    bool done = true;
    for (uint32_t k = 0; done && k < reading->components; ++k)
        done = fill_cube(reading->voxels + k, origin, side, value[k], reading->error);
    return done;
}

static bool take_leaf(VdbSink *sink, const int32_t origin[3], const float *values)
{
    Reading *reading = (Reading *)sink;
    bool done = true;
    for (uint32_t k = 0; done && k < reading->components; ++k)
        done = set_leaf(reading->voxels + k, origin, values + k, reading->components, reading->error);
    return done;
}

static bool refuse(VdbSink *sink, const char *cause)
{
    return FAIL(((Reading *)sink)->error, tells_lack_of_memory(cause) ? STATUS_NO_MEMORY : STATUS_BAD_INPUT, "%.300s",
                cause);
}

static const VdbSink SINK = {name_grid, begin, take_tile, take_leaf, refuse};

static bool find_openvdb_reader(VdbReader **reader, Error *error)
{
    Error cause = {0};
    const char *chosen = environment_variable("TESSERA_OPENVDB");
    char *beside = path_beside_program(MODULE_NAME);
    void *module = load_module(chosen ? chosen : beside && file_exists(beside) ? beside : MODULE_NAME, &cause);
    free(beside);
    return (module && find_function(module, "tessera_read_openvdb", reader)) ||
           FAIL(
               error, STATUS_BAD_INPUT,
               "OpenVDB files need the module %s, which is built if OpenVDB and Boost are installed. Put it beside the "
               "program, or name it in TESSERA_OPENVDB (%s)",
               MODULE_NAME, module ? "that file is another library" : cause.message);
}

static bool choose_reader(VolumeFile *file, Error *error)
{
    char magic[8] = "";
    FILE *stream = fopen(file->path, "rb");
    bool is_read = stream && fread(magic, sizeof magic, 1, stream) == 1;
    if (stream)
        fclose(stream);
    if (is_read && memcmp(magic, " BDV", 4) == 0)
        return find_openvdb_reader(&file->read, error);
    file->read = read_nanovdb;
    return (is_read && memcmp(magic, "NanoVDB", 7) == 0) ||
           FAIL(error, STATUS_BAD_INPUT, "this is neither an OpenVDB nor a NanoVDB file");
}

bool open_volume_file(const char *path, VolumeFile *file, Error *error)
{
    *file = (VolumeFile){.path = path};
    Reading reading = {.sink = SINK, .file = file, .error = error};
    if (choose_reader(file, error))
        file->read(path, NULL, &reading.sink);
    return error->status == STATUS_OK;
}

void close_volume_file(VolumeFile *file)
{
    free(file->grids.items);
    pool_free(&file->names);
}

FileGrid *find_file_grid(const VolumeFile *file, const char *name)
{
    for (size_t i = 0; i < file->grids.count; ++i)
        if (strcmp(file->grids.items[i].name, name) == 0)
            return file->grids.items + i;
    return NULL;
}

void list_file_grids(const VolumeFile *file, char *text, size_t size)
{
    snprintf(text, size, "none");
    for (size_t i = 0, length = 0; i < file->grids.count && length < size; ++i)
        length += (size_t)snprintf(text + length, size - length, "%s\"%s\"", i ? ", " : "", file->grids.items[i].name);
}

bool read_file_grid(const VolumeFile *file, const FileGrid *grid, Voxels voxels[3], Error *error)
{
    if (!grid->components)
        return FAIL(error, STATUS_BAD_INPUT, "only grids of floats, doubles, or vectors of three can be read");
    Reading reading = {.sink = SINK, .voxels = voxels, .components = grid->components, .error = error};
    if (check_leaf_count((double)grid->voxels / LEAF_VOXELS, error))
        file->read(file->path, grid->name, &reading.sink);
    return error->status == STATUS_OK;
}
