// The stage that answers lookups in shadow maps, or names the tiles that they wait for.
#include "engines/screen_motion.h"
#include "shadows/filter.h"

typedef struct {
    global const uint *table; // slots from 1, by the hash of their keys
    global const TileKey *keys;
    global const uchar *tiles;
    global TileKey *wishes;
    uint mask;
} Tiles;

INLINE bool is_same_tile(TileKey a, TileKey b)
{
    return a.x == b.x && a.y == b.y && a.level == b.level && a.view == b.view && a.instant == b.instant &&
           a.map == b.map;
}

// 0 if it has yet to be made. A wish whose place is taken is made again, after the one that is there.
INLINE global const uchar *find_tile(Tiles tiles, TileKey key)
{
    uint hash = tile_hash(key);
    for (uint k = 0; k <= tiles.mask && tiles.table[(hash + k) & tiles.mask]; ++k) {
        size_t slot = tiles.table[(hash + k) & tiles.mask] - 1;
        if (is_same_tile(tiles.keys[slot], key))
            return tiles.tiles + slot * TILE_BYTES;
    }
    global TileKey *wish = tiles.wishes + hash % TILE_WISHES;
    if (!peek(&wish->map) && !atomic_cmpxchg(&wish->map, 0, key.map)) {
        wish->x = key.x;
        wish->y = key.y;
        wish->level = key.level;
        wish->view = key.view;
        wish->instant = key.instant;
    }
    return 0;
}

#ifdef FEATURE_MOTION

INLINE bool hit_moves(Heap heap, Hit hit)
{
    return instance_track(heap, hit.instance) ||
           (hit_triangle(hit) ? leaf_keys(heap, hit.leaf, 0).later_keys
                              : hit_grid(heap, hit) && BVH_RECORD(heap, Grid, hit.leaf)->key_count > 1);
}

// In a blurred map a moving receiver would lie in its own shadow. So it goes to where it is at the nearest instant,
// and reads a map of that instant alone.
INLINE void move_to_instant(Heap heap, global const Camera *camera, Lookup *lookup)
{
    float span = camera->shutter_close - camera->shutter_open;
    float share =
        span != 0 && map_at(heap, lookup->map)->is_detailed ? (lookup->time - camera->shutter_open) / span : 0;
    lookup->instant = (uint)(int)(saturate1(share) * (MAP_INSTANTS - 1) + 0.5F);
    float then = camera->shutter_open + span * ((float)lookup->instant / (MAP_INSTANTS - 1));
    if (then != lookup->time) {
        float arm = max1(lookup->footprint, 0x1p-8F * largest(abs3(lookup->position)));
        Basis basis = basis_around(lookup->axis);
        bool is_plane = lookup->receiver == RECEIVER_PLANE;
        float3 points[3] = {0, is_plane ? basis.x : basis.z, basis.y};
        for (uint k = 0; k < 3; ++k)
            points[k] = carried_point(heap, lookup->hit, lookup->position + points[k] * arm, lookup->time, then);
        float3 first = (points[1] - points[0]) / arm, second = (points[2] - points[0]) / arm;
        lookup->position = points[0];
        lookup->axis = unit_or(is_plane ? cross3(first, second) : first, lookup->axis);
    }
    lookup->hit.leaf = 0;
}

#endif

// Returns false if it has to wait for its receiver's grid.
INLINE bool settle_instant(Heap heap, Segment segment, global const Camera *camera, uint index, Lookup *lookup)
{
#ifdef FEATURE_MOTION
    if (lookup->hit.leaf && hit_moves(heap, lookup->hit)) {
        global const Grid *grid = BVH_RECORD(heap, Grid, lookup->hit.leaf);
        if (HAS_PAGING && hit_grid(heap, lookup->hit) && !grid_data(heap, grid)) {
            segment.state->wishes[index] = grid_wish(grid, QUEUE_LOOKUP);
            return false;
        }
        move_to_instant(heap, camera, lookup);
        store_lookup(segment, index, *lookup);
    }
#endif
    (void)segment, (void)camera, (void)index;
    lookup->instant = map_at(heap, lookup->map)->is_detailed ? lookup->instant : 0;
    return true;
}

// QUEUE_LOOKUP to where the path was going, with the light added that arrives. One that lacks its tile stays.
STAGE look_up(WAVE_PARAMETERS, global const Frame *restrict frame, global float4 *restrict slots,
              global const uint *restrict table, global const TileKey *restrict keys,
              global const uchar *restrict texels, global TileKey *wishes, uint mask, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 1 << QUEUE_LOOKUP);
    GROUP_SHARED ushort entries[SEGMENT_PATHS];
    Tiles tiles = {table, keys, texels, wishes, mask};
    uint count = segment.state->counts[QUEUE_LOOKUP];
    GROUP_FOR (k, count)
        entries[k] = segment.state->queues[QUEUE_LOOKUP][k];
    group_barrier();
    GROUP_FOR (k, count) {
        uint index = entries[k];
        Lookup lookup = load_lookup(segment, index);
        float3 share = 1;
        if (lookup.map) {
            if (!settle_instant(heap, segment, &frame->camera, index, &lookup))
                continue;
            Taps taps = place_taps(map_at(heap, lookup.map), lookup);
            global const uchar *tile = find_tile(tiles, taps.key);
            if (!tile) {
                enqueue(segment, QUEUE_LOOKUP, index);
                continue;
            }
            share = filter_tile(map_at(heap, lookup.map), &taps, tile);
        }
        ShadowErrand errand = load_errand(segment, index);
        finish_errand(segment, frame, slots, index, errand, share > 0 ? errand.light * share : 0);
    }
    close_segment(segment);
}
