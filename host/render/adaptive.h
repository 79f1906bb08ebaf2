// Adaptive sampling: which tiles of the full frame still need samples.
//
// A tile's fate depends on its own samples, and on when each of its neighbours first came near the threshold, which
// depends on that neighbour's samples alone. So a crop needs just one ring of tiles around it to equal the whole.
#ifndef TESSERA_RENDER_ADAPTIVE_H
#define TESSERA_RENDER_ADAPTIVE_H

#include "base/error.h"
#include "shared/frame.h"

#include <stddef.h>
#include <stdint.h>

// Checkpoints hold these bytes.
typedef struct {
    uint8_t is_wanted;  // it has pixels of the crop
    uint8_t has_calmed; // it has been near the threshold
    uint8_t is_finished;
} Tile;

typedef struct {
    double threshold;
    uint32_t width, height, columns, rows; // of the film, in pixels and in tiles
    Tile *tiles;
    TileNoise *noise;     // for the caller to fill before each review
    uint32_t next_review; // a count of samples
    uint32_t *pixels;     // of the unfinished tiles, as y << 16 | x in the film
    size_t pixel_count;
} Adaptive;

// Widens `film` from the crop to the tiles that it depends on.
bool start_adaptive(Adaptive *adaptive, double threshold, uint32_t full_width, uint32_t full_height, FilmLayout *film,
                    Error *error);
void free_adaptive(Adaptive *adaptive);

void list_unfinished_pixels(Adaptive *adaptive);

// Call it when the unfinished tiles have `next_review` samples.
void review_tiles(Adaptive *adaptive);

#endif
