#include "render/adaptive.h"

#include "base/maths.h"
#include "base/memory.h"
#include "scene/settings.h"

enum {
    SIDE = NOISE_TILE_SIDE,
    BLOCK = MAX_GROUP_SAMPLES,
    // A neighbour that is noisier than this many thresholds keeps a tile going: what it found may yet come up here.
    CALM_THRESHOLDS = 2,
    // Black may be light that is seldom found, so it is believed only after this many times the least samples.
    BLACK_PATIENCE = 4,
};

// The lower the threshold, the rarer the light that would matter if it were missed.
static uint32_t least_samples(double threshold)
{
    return (uint32_t)round_up((size_t)clamp(0.5 / threshold, 2 * BLOCK, MAX_SAMPLES), BLOCK);
}

void list_unfinished_pixels(Adaptive *adaptive)
{
    uint32_t *next = adaptive->pixels;
    const Tile *tile = adaptive->tiles;
    for (uint32_t top = 0; top < adaptive->height; top += SIDE)
        for (uint32_t left = 0; left < adaptive->width; left += SIDE, ++tile)
            for (uint32_t x = left; !tile->is_finished && x < smaller(left + SIDE, adaptive->width); ++x)
                for (uint32_t y = top; y < smaller(top + SIDE, adaptive->height); ++y)
                    *next++ = y << 16 | x;
    adaptive->pixel_count = (size_t)(next - adaptive->pixels);
}

// The tiles along one axis that have pixels of the crop, counted from the start of the widened film.
typedef struct {
    uint32_t first, end;
} Span;

static Span widen(uint32_t *start, uint32_t *size, uint32_t full_size)
{
    uint32_t first = *start / SIDE, end = (*start + *size + SIDE - 1) / SIDE, origin = first - (first > 0);
    *start = origin * SIDE;
    *size = (uint32_t)smaller((size_t)(end + 1) * SIDE, full_size) - *start;
    return (Span){first - origin, end - origin};
}

bool start_adaptive(Adaptive *adaptive, double threshold, uint32_t full_width, uint32_t full_height, FilmLayout *film,
                    Error *error)
{
    Span across = widen(&film->crop_x, &film->width, full_width),
         down = widen(&film->crop_y, &film->height, full_height);
    size_t columns = (film->width + SIDE - 1) / SIDE, rows = (film->height + SIDE - 1) / SIDE;
    *adaptive = (Adaptive){.threshold = threshold,
                           .width = film->width,
                           .height = film->height,
                           .columns = (uint32_t)columns,
                           .rows = (uint32_t)rows,
                           .next_review = least_samples(threshold)};
    adaptive->tiles = allocate(columns * rows, sizeof(Tile), error);
    adaptive->noise = allocate(columns * rows, sizeof(TileNoise), error);
    adaptive->pixels = allocate((size_t)film->width * film->height, sizeof(uint32_t), error);
    if (!adaptive->tiles || !adaptive->noise || !adaptive->pixels)
        return false;
    for (size_t row = down.first; row < down.end; ++row)
        for (size_t column = across.first; column < across.end; ++column)
            adaptive->tiles[row * columns + column].is_wanted = true;
    list_unfinished_pixels(adaptive);
    return true;
}

void free_adaptive(Adaptive *adaptive)
{
    free(adaptive->tiles);
    free(adaptive->noise);
    free(adaptive->pixels);
    *adaptive = (Adaptive){0};
}

static bool is_within(const Adaptive *adaptive, size_t tile, double thresholds)
{
    TileNoise noise = adaptive->noise[tile];
    return sqrt((double)noise.variance) <= thresholds * adaptive->threshold &&
           (!noise.has_black || adaptive->next_review >= BLACK_PATIENCE * least_samples(adaptive->threshold));
}

static bool has_calm_neighbours(const Adaptive *adaptive, size_t tile)
{
    size_t column = tile % adaptive->columns, row = tile / adaptive->columns;
    for (size_t y = row - (row > 0); y < smaller(row + 2, adaptive->rows); ++y)
        for (size_t x = column - (column > 0); x < smaller(column + 2, adaptive->columns); ++x)
            if (!adaptive->tiles[y * adaptive->columns + x].has_calmed)
                return false;
    return true;
}

void review_tiles(Adaptive *adaptive)
{
    size_t count = (size_t)adaptive->columns * adaptive->rows;
    for (size_t i = 0; i < count; ++i)
        adaptive->tiles[i].has_calmed |= is_within(adaptive, i, CALM_THRESHOLDS);
    for (size_t i = 0; i < count; ++i) {
        Tile *tile = adaptive->tiles + i;
        tile->is_finished |=
            tile->is_wanted ? is_within(adaptive, i, 1) && has_calm_neighbours(adaptive, i) : tile->has_calmed;
    }
    list_unfinished_pixels(adaptive);
    // The wave drains for each review, so they grow rarer.
    adaptive->next_review = (uint32_t)round_up(adaptive->next_review + adaptive->next_review / 4, BLOCK);
}
