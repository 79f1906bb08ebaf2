// A light's shadow map: an endless pyramid of tiles, each of which is made when a lookup first needs it.
#ifndef KERNELS_SHARED_SHADOW_MAPS_H
#define KERNELS_SHARED_SHADOW_MAPS_H

#include "shared/types.h"

// A map looks out of the light's position through a cube's faces, and along the light's axis from beyond the scene.
enum { MAP_CUBE_FACES = 6, MAP_PARALLEL = MAP_CUBE_FACES };

// A tile shows the whole shutter, or one of so many instants from its opening to its closing.
enum { MAP_INSTANTS = 5, MAP_WHOLE_SHUTTER = MAP_INSTANTS };

enum {
    PLAIN_TILE_SIDE = 64,
    DETAIL_TILE_SIDE = 16,
    DETAIL_TEXEL_BYTES = 128,
    TILE_BYTES = DETAIL_TILE_SIDE * DETAIL_TILE_SIDE * DETAIL_TEXEL_BYTES,
    MAX_TEXEL_SAMPLES = 256,
    MAX_MAP_SOFTNESS = 20, // in degrees
    TRAIL_FIELDS = 12,     // of the slot of a ray that helps to make a tile
    TILE_WISHES = 1024,    // places in which lookups name the tiles that they lack
};

typedef struct {
    Affine to_light;     // a rotation or reflection; parallel light travels along its last row
    Float4 position;     // of the light
    Float4 lower, upper; // around all that can cast a shadow
    u32 is_detailed;
    u32 samples;       // of a texel
    float texel_scale; // a texel's side over that of the footprint of a lookup
    float pixel_scale; // below 1 in a small picture, whose pixels count as smaller ones
    // For the cube, then for the parallel view: the least side of a texel, which is a power of two times the unit.
    float least_sides[2], units[2];
} ShadowMap;

typedef struct {
    int x, y;
    u16 level;   // the biased exponent of the texels' side
    u8 view;     // a face, or MAP_PARALLEL
    u8 instant;  // or MAP_WHOLE_SHUTTER
    Address map; // 0 in an empty place
} TileKey;

SHARED_FUNCTION u32 tile_side(u32 is_detailed) { return is_detailed ? DETAIL_TILE_SIDE : PLAIN_TILE_SIDE; }

SHARED_FUNCTION u32 tile_hash(TileKey key)
{
    u32 sum = (u32)key.x * 0x9e3779b1U + (u32)key.y * 0x85ebca6bU + key.map * 0xc2b2ae35U +
              ((u32)key.level << 16 | (u32)key.view << 8 | key.instant) * 0x27d4eb2fU;
    return (sum ^ sum >> 15) * 0x735a2d97U >> 12;
}

#endif
