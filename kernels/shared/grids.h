// Grids of micropolygons, and the points that are displaced to make them.
#ifndef KERNELS_SHARED_GRIDS_H
#define KERNELS_SHARED_GRIDS_H

#include "shared/types.h"

// A grid is up to 4 x 4 blocks, each of up to 4 x 4 quads.
enum {
    BLOCK_SIDE = 4,
    GRID_SIDE = BLOCK_SIDE * BLOCK_SIDE,
    GRID_BLOCKS = BLOCK_SIDE * BLOCK_SIDE,
    MAX_GRID_VERTICES = (GRID_SIDE + 1) * (GRID_SIDE + 1),
    GRID_OVERREAD = 512, // bytes after a grid's data that kernels may read, and ignore
};

// What each vertex has besides its position and normal.
enum { GRID_UVS = 1, GRID_WEIGHTS = 2, GRID_MESSAGE_SHIFT = 2 };

// A leaf of the BVH. It stays in memory when its vertices do not. If it has several blocks, their boxes at each key
// follow.
typedef struct {
    u32 kind;
    Address surface;
    u32 face;
    u32 see_through;
    float lower[3];
    Address data; // 0 if the page table knows
    float step[3];
    u32 number;       // in the page table
    u8 width, height; // in quads
    u16 blocks;       // a bit for each that exists
    u32 key_count;
    u32 is_turned; // vertex normals put the front on the other side than the winding does
    u32 padding;
} Grid;

// A plane lies at the grid's lower + its step * this byte.
typedef struct {
    u8 planes[3][2][GRID_BLOCKS]; // axis, lower or upper, block
} BlockBoxes;

enum { GRID_NORMALS = 3, GRID_PLANES, NO_GRID_NORMAL = 0 };

// A grid's data, in the heap's units from its start:
//   for each key: x of each vertex row by row, then y, then z, then the normal in octahedral form
//   uvs, two floats a vertex
//   the four vertices of the shape that attributes vary between, then their weights at each vertex
//   each float of the displacement's messages, at each vertex
typedef struct {
    u32 plane; // one word for each vertex
    u32 uvs, weights, messages, size;
} GridLayout;

SHARED_FUNCTION int grid_has_blocks(u32 width, u32 height) { return width > BLOCK_SIDE || height > BLOCK_SIDE; }

SHARED_FUNCTION GridLayout grid_layout(u32 width, u32 height, u32 key_count, u32 channels)
{
    GridLayout layout;
    u32 vertices = (width + 1) * (height + 1);
    layout.plane = (vertices + 3) / 4;
    layout.uvs = key_count * GRID_PLANES * layout.plane;
    layout.weights = layout.uvs + (channels & GRID_UVS ? 2 * layout.plane : 0);
    layout.messages = layout.weights + (channels & GRID_WEIGHTS ? 1 + vertices : 0);
    layout.size = layout.messages + (channels >> GRID_MESSAGE_SHIFT) * layout.plane;
    return layout;
}

// The position and the size are in the part's space, and all else in the shape's own.
typedef struct {
    float position[3], size; // the side of a micropolygon here
    float normal[3], u;
    float face_normal[3], v;
    float dpdu[3];
    u32 face;
    float dpdv[3];
    Address surface;
    float bends[2][3]; // of the normal, along u and along v
    Address instance;
    u32 padding;
    float weights[4], weight_slopes[2][4];
    u32 vertices[4];
} DicedPoint;

// What displacing a point gives, in Float4s and in the part's space. The messages' floats follow.
enum { DISPLACED_OFFSET, DISPLACED_NORMAL, DISPLACED_MESSAGES };

#endif
