// A lattice of shading points over a sheet, and the four of them around a sample.
//
// A lattice is rows of evenly spaced vertices. Where the sheet tapers, shorter rows have fewer. It is never stored: its
// counts come from how large the sheet looks around the sample, in steps coarse enough that neighbours agree.
#ifndef KERNELS_RASTER_LATTICE_H
#define KERNELS_RASTER_LATTICE_H

#include "base/maths.h"
#include "shared/buckets.h"

// Beyond this many cells a float cannot tell them apart.
#define MOST_CELLS 0x1p21F

// A piece of a surface as the unit square. x runs along the rows.
typedef struct {
    float2 at;     // the sample's place
    float2 pixels; // along the longest row, and from the first row to the last
    float2 taper;  // the first and last rows' shares of the longest; on a ball, their polar angles
    float2 fewest; // cells that can stand for the whole, which is more than one where it is round
    uint manner;
} Sheet;

enum {
    SEEN_FROM_BEHIND = 1,
    APEX_SHIFT = 1, // two bits: the corner of a triangle at which its rows start
    CENTRED_X = 8,  // a point in the middle of each cell, and none at its ends
    CENTRED_Y = 16,
    IS_BALL = 32,
    REVERSED_X = 64, // s and t fall along it
    REVERSED_Y = 128,
};

typedef struct {
    float2 cells, taper;
    float share; // of a micropolygon, that a point stands for: a power of two
    uint manner;
} Lattice;

// Top left, top right, bottom left and bottom right, where the top is the earlier row.
typedef struct {
    float4 weights;
    float4 rows, columns;
    float4 x, y; // in the sheet
} Stencil;

INLINE float2 round_down2(float2 v) { return round_down4(v.xyxy).xy; }

// `wanted` cells become a whole number, in four steps an octave.
INLINE Lattice make_lattice(Sheet sheet, float2 wanted, uint shade_at)
{
    int2 is_few = wanted < sheet.fewest + 0.5F;
    float2 stepped = as_float2((as_uint2(wanted) + 0xfe000U) & 0xffe00000U);
    float2 cells = is_few ? sheet.fewest : round_down2(stepped + 0.5F);
    int2 is_centred = is_few | -(shade_at == SHADE_AT_CENTRE);
    float2 shares = is_few ? wanted / cells : is_centred ? 1 : cells / (cells + 1);
    return (Lattice){cells, sheet.taper, power_of_two_above(clamp1(shares.x * shares.y, 0x1p-10F, 1)),
                     sheet.manner | (is_centred.x & CENTRED_X) | (is_centred.y & CENTRED_Y)};
}

INLINE Stencil find_stencil(const Lattice *lattice, float2 at, uint shade_at)
{
    // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot tell that an earlier loop has made the lattice
    bool centres_x = lattice->manner & CENTRED_X, centres_y = lattice->manner & CENTRED_Y;
    float down = at.y * lattice->cells.y, row = min1(round_down(down), lattice->cells.y - 1);
    float2 rows = centres_y ? row + 0.5F : row + (float2)(0, 1), y = rows / lattice->cells.y;
    float2 widths = lattice->taper.x + (lattice->taper.y - lattice->taper.x) * y;
    if (lattice->manner & IS_BALL)
        widths =
            (float2)(circle_point(widths.x * (0.5F * INVERSE_PI)).y, circle_point(widths.y * (0.5F * INVERSE_PI)).y);
    float2 counts = -round_down2(0.01F - widths * lattice->cells.x), steps = MAX(counts, 1.0F);
    float2 across = at.x * counts, columns = MIN(round_down2(across), steps - 1);
    float2 right = centres_x ? 0 : across - columns;
    float lower = centres_y ? 0 : down - row;
    if (shade_at == SHADE_AT_CORNER) {
        right = lattice->manner & REVERSED_X && !centres_x ? MIN(counts, 1.0F) : 0;
        lower = lattice->manner & REVERSED_Y && !centres_y ? 1 : 0;
    }
    float2 middles = centres_x ? 0.5F : counts == 0 ? 0.5F : 0.0F;
    float4 places = columns.xxyy + (float4)(0, 1, 0, 1);
    return (Stencil){(float4)(1 - right.x, right.x, 1 - right.y, right.y) *
                         (float4)(1 - lower, 1 - lower, lower, lower),
                     rows.xxyy, places, (places + middles.xxyy) / steps.xxyy, y.xxyy};
}

// A vertex on a border moves in a little, so that it lies on this side of any wall that meets the sheet there.
INLINE float2 inset_place(const Lattice *lattice, float2 at)
{
    if (lattice->manner & CENTRED_Y && lattice->cells.y == 1 && lattice->taper.x == 0 && !(lattice->manner & IS_BALL))
        at.y = 2.0F / 3;
    float2 margin = MAX(0x1p-8F / lattice->cells, 0x1p-22F);
    return MIN(MAX(at, margin), 1 - margin);
}

#endif
