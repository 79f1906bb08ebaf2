// Turns a piece into a grid: evaluates its vertices, takes their displacement, and measures its boxes.
#ifndef TESSERA_GEOMETRY_DICE_H
#define TESSERA_GEOMETRY_DICE_H

#include "geometry/split.h"

// One shape in one part.
typedef struct {
    Splitting splitting;
    Transform normals_to_part;
    double front; // -1 if the shape is reversed, else 1
    uint32_t channels, key_count;
    Address surface, instance;
    bool is_displaced, is_see_through, has_vertex_attributes;
} Dicing;

// One thread's points on their way through displacement. A vertex has one, or first one for its position alone.
typedef struct {
    DicedPoint *points;
    bool *gives_position_only;
    size_t count;
    Float4 *results;
} PointBatch;

size_t grid_data_bytes(const Dicing *dicing, const SubPatch *piece);
// With its boxes.
size_t grid_record_bytes(const Dicing *dicing, const SubPatch *piece);
size_t most_grid_points(const Dicing *dicing, const SubPatch *piece);
static inline size_t displaced_fields(const Dicing *dicing)
{
    return DISPLACED_MESSAGES + ((dicing->channels >> GRID_MESSAGE_SHIFT) + 3) / 4;
}

// A `size` of 0 takes that of a micropolygon there.
void make_diced_point(const Dicing *dicing, PatchReader *reader, Site site, uint32_t key, float size,
                      DicedPoint *point);

// From one point's results.
Lanes usable_offset(const Float4 *results);

// Writes the grid as it is without displacement. If there is one, adds the points to the batch and returns the first.
size_t sample_grid(const Dicing *dicing, PatchReader *reader, const SubPatch *piece, void *data, PointBatch *batch);
void displace_grid(const Dicing *dicing, const SubPatch *piece, const PointBatch *batch, size_t first, void *data);

// Fills in the record, but for where its data lie. Returns the box around all its keys.
Box describe_grid(const Dicing *dicing, PatchReader *reader, const SubPatch *piece, const void *data, Grid *grid);
Box grid_key_box(uint32_t width, uint32_t height, const void *data, uint32_t key);

#endif
