// The tiles of all shadow maps on the device. They are made when lookups ask for them, and the oldest make room.
#ifndef TESSERA_RENDER_SHADOW_MAPS_H
#define TESSERA_RENDER_SHADOW_MAPS_H

#include "render/wave.h"

typedef struct MapTiles {
    Wave wave; // of rays from the lights
    PathCounts counts;
    Buffer texels, key_buffer, table_buffer, wish_buffer;
    TileKey *keys;   // by slot
    uint32_t *table; // slots from 1, by the hash of their keys
    uint32_t capacity, table_mask;
    uint32_t next;   // the slot that the next tile takes
    RunEnds waiting; // of the wave that has asked for it
    TileKey wishes[TILE_WISHES];
} MapTiles;

// Gives the scene its `map_tiles`, if it has maps. Close them whether or not this succeeds.
bool open_shadow_maps(DeviceScene *scene, const Frame *frame, Error *error);
void close_shadow_maps(DeviceScene *scene);

// Empties the wave's QUEUE_LOOKUP. While it makes tiles, it has `ends` retire no samples, which reports progress.
bool answer_lookups(Wave *wave, RunEnds ends);

#endif
