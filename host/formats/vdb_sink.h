// What a reader of VDB files reports to. It is all that the OpenVDB module knows of the library.
#ifndef TESSERA_FORMATS_VDB_SINK_H
#define TESSERA_FORMATS_VDB_SINK_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double to_own[3][4]; // from indices
    float background[3];
    bool is_staggered; // each component lies half a voxel back along its own axis
} VdbFacts;

// A value is as many floats as its grid has components. A reader stops at the first call that returns false.
typedef struct VdbSink {
    // `components` is 0 for a type that cannot be read. `voxels` counts the active ones, if the file says.
    bool (*name_grid)(struct VdbSink *sink, const char *name, uint32_t components, uint64_t voxels);
    void (*begin)(struct VdbSink *sink, const VdbFacts *facts);
    bool (*tile)(struct VdbSink *sink, const int32_t origin[3], uint32_t side, const float *value);
    bool (*leaf)(struct VdbSink *sink, const int32_t origin[3], const float *values); // 8 x 8 x 8, z fastest
    bool (*fail)(struct VdbSink *sink, const char *cause);                            // returns false
} VdbSink;

// Reads the first grid of that name, or names all of them if `grid` is NULL.
typedef void VdbReader(const char *path, const char *grid, VdbSink *sink);

#endif
