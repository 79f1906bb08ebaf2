// What the micropolygon engines keep of a bucket's samples, and of the points that are shaded for them.
#ifndef KERNELS_SHARED_BUCKETS_H
#define KERNELS_SHARED_BUCKETS_H

#include "shared/frame.h"

enum { SHADE_AT_VERTICES, SHADE_AT_CORNER, SHADE_AT_CENTRE };

// Its samples lie pixel by pixel, and within a pixel cell by cell, both in rows. It may reach beyond the image.
typedef struct {
    int x, y;
    u32 width, height;
} Bucket;

// The record of a sample, and that of a point, is a film's pixel and then these floats. In a sample the pixel's weight
// is the share of the data passes that no layer has taken; in a point it is the share that the surface takes.
enum {
    TAIL_POSITION = 0, // of a sample: x and y within its pixel, then the distance to its top layer
    TAIL_DEPTH = 2,
    TAIL_CLEAR = 0, // of a point: what it lets through, then whether it is too sharp to be shared
    TAIL_SHARP = 3,
    TAIL_INDIRECT, // only with clamps: that part of the colour
    TAIL_CLAMPED_FLOATS = TAIL_INDIRECT + 3,
};

// Where a sample is with its next layer. SAMPLE_IS_COVERED is added once it has taken one.
enum { SAMPLE_SEEKS, SAMPLE_WANTS_OWN, SAMPLE_SHARES, SAMPLE_HAS_OWN, SAMPLE_MISSED, SAMPLE_IS_COVERED = 8 };

typedef struct {
    u32 hit[4];    // as in a path, with a SAMPLE_ stage for the kind of ray
    u32 places[4]; // of its vertices in the table. Or first, its own point
    Float4 weights;
} SampleLayer;

enum { POINT_SHARED, POINT_OWN, POINT_FOG };

// A ray that has arrived. Each of the point's paths starts as if it had traced that.
typedef struct {
    Float4 origin;    // w: the width of its cone, in pixels
    Float4 direction; // w: the time
    Float4 spread;    // paths start up to this far to either side, across a thin curve
    u32 hit[4];
    u32 key, first_index; // of its random numbers
    u32 paths, kind;
} Point;

// With media, a sample keeps a path's fields from PATH_MEDIA on, and a point its MediumSet. Those of all points follow
// the points themselves.
enum { SAMPLE_MEDIA_FIELDS = 4, POINT_MEDIA_FIELDS = 2 };

// An entry of the table that finds a vertex's point.
enum { ENTRY_FIRST_PRINT, ENTRY_SECOND_PRINT, ENTRY_POINT, ENTRY_WORDS = 4 };

typedef struct {
    u32 points;         // in the cache, with those that are set aside for fog
    u32 lattice_points; // so far, that are not on a diced grid
    u32 most_paths;     // of a point that is yet to be shaded
    u32 unfinished;     // samples in the next round's list
} RasterCounts;

enum { FILTER_WEIGHTS = 1024, GATHERED_PIXELS = 128 };

// A pixel filter as the gathering of samples reads it.
typedef struct {
    float radius[2];
    float weights[2][FILTER_WEIGHTS + 1]; // from the centre to the radius, and then 0
} FilterCurves;

#endif
