// The grids of an OpenVDB or NanoVDB file, read one at a time. Messages do not name the file.
#ifndef TESSERA_FORMATS_VOLUME_FILE_H
#define TESSERA_FORMATS_VOLUME_FILE_H

#include "formats/vdb_sink.h"
#include "scene/medium.h"

typedef struct {
    const char *name;
    uint32_t components; // 0 if its type cannot be read
    uint64_t voxels;
    SceneField field; // where the caller has put it
} FileGrid;

typedef struct {
    const char *path;
    VdbReader *read;
    ARRAY(FileGrid) grids;
    Pool names;
} VolumeFile;

// Lists its grids. The file's first bytes tell its format. Close it whether or not this succeeds.
bool open_volume_file(const char *path, VolumeFile *file, Error *error);
void close_volume_file(VolumeFile *file);

// NULL if there is none.
FileGrid *find_file_grid(const VolumeFile *file, const char *name);
// The names, quoted and with commas, cut short if there are many.
void list_file_grids(const VolumeFile *file, char *text, size_t size);

// Fills one of `voxels` for each component. Free them whether or not this succeeds.
bool read_file_grid(const VolumeFile *file, const FileGrid *grid, Voxels voxels[3], Error *error);

#endif
