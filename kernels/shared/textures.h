// Images as tables of tiles, and texture graphs as lists of steps.
#ifndef KERNELS_SHARED_TEXTURES_H
#define KERNELS_SHARED_TEXTURES_H

#include "shared/types.h"

enum { TEXEL_BYTE, TEXEL_SHORT, TEXEL_HALF, TEXEL_FLOAT };

enum {
    TILE_SHIFT = 5,
    TILE_SIZE = 1 << TILE_SHIFT,
    IMAGE_MAX_LEVELS = 17,
    UDIM_COLUMNS = 10,
    TEXTURE_MAX_STEPS = 32,
};

typedef struct {
    u32 width, height;
    u16 tile_width; // texels in a tile's row: less than TILE_SIZE in narrow levels
    u16 is_paged;   // its tiles lie in the texture cache's store
    Address tiles;  // the address of each tile, row by row
} ImageLevel;

typedef struct {
    u32 texel_type;
    u32 channels; // 1 to 4: grey, grey and alpha, RGB, RGBA
    u32 level_count;
    Address byte_values;  // the linear value of each byte
    Affine to_film_space; // identity for data
    ImageLevel levels[IMAGE_MAX_LEVELS];
} TiledImage;

// A constant, or a texture. In a material `texture` is the address of a list of steps; in a step it is
// the position of an earlier step, from 1.
typedef struct {
    float r, g, b;
    u32 texture;
} Input;

enum {
    TEXTURE_IMAGE,
    TEXTURE_SCALE,
    TEXTURE_MIX,
    // From here on they need the procedural feature.
    TEXTURE_DIRECTION_MIX,
    TEXTURE_BILERP,
    TEXTURE_CHECKERBOARD,
    TEXTURE_DOTS,
    TEXTURE_UV,
    TEXTURE_FBM,
    TEXTURE_WRINKLED,
    TEXTURE_WINDY,
    TEXTURE_MARBLE,
    // No statement names these.
    TEXTURE_LEGACY_ALPHA, // GGX's, of a roughness of pbrt-v3; the second operand is what a roughness of 0 gives
    TEXTURE_NONZERO,
    // These need the models' feature instead.
    TEXTURE_MODEL_IMAGE,
    TEXTURE_VERTEX_COLOUR,
    TEXTURE_CUTOFF, // 1 where the first operand reaches the second, else 0
    TEXTURE_AFFINE, // the first operand times the second, plus the third
};

enum { MAPPING_UV, MAPPING_PLANAR, MAPPING_SPHERICAL, MAPPING_CYLINDRICAL, MAPPING_LEGACY_CYLINDRICAL, MAPPING_SOLID };
enum { WRAP_REPEAT, WRAP_CLAMP, WRAP_BLACK, WRAP_OCTAHEDRAL, WRAP_LATITUDE_LONGITUDE, WRAP_REPEAT_DOWN };
enum { LOOKUP_POINT, LOOKUP_BILINEAR, LOOKUP_TRILINEAR, LOOKUP_ANISOTROPIC };

typedef struct {
    u32 image;      // a TiledImage; for a UDIM set, a table of their addresses
    u32 udim_count; // entries in that table, or 0
    u32 wrap, lookup;
    u32 is_scalar, is_inverted;
    float scale, max_anisotropy;
} ImageParameters;

typedef struct {
    u32 octaves;
    float roughness, scale, variation;
} NoiseParameters;

enum { CHANNEL_RED, CHANNEL_GREEN, CHANNEL_BLUE, CHANNEL_ALPHA, CHANNEL_COLOUR };
enum { EDGE_REPEAT, EDGE_CLAMP, EDGE_MIRROR };

// Vertex colours have only the channel.
typedef struct {
    ImageParameters image;
    u32 channel;
    u32 uv_set;   // among the vertex sets, or 0 for the surface's own uvs
    u32 edges[2]; // along u and v; the image's wrap does the rest within the unit square
} ModelParameters;

typedef struct {
    u32 kind, mapping;
    u32 is_last;
    u32 padding;
    Affine to_texture; // from (u, v, 0) under MAPPING_UV, else from render space
    union {
        Input operands[4];
        ImageParameters image;
        NoiseParameters noise;
        ModelParameters model;
    } as;
} TextureStep;

#endif
