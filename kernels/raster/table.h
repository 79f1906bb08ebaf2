// The table in which samples meet at the vertices that they share. A vertex is known by a fingerprint of 64 bits, whose
// halves are claimed one after the other, so that no work-item waits for another.
#ifndef KERNELS_RASTER_TABLE_H
#define KERNELS_RASTER_TABLE_H

#include "raster/lattice.h"
#include "trace/ray.h"

INLINE uint16 mix16(uint16 x)
{
    x = (x ^ x >> 16) * 0x21f0aaadU;
    x = (x ^ x >> 15) * 0x735a2d97U;
    return x ^ x >> 15;
}

// The first halves of the four vertices' fingerprints, then the second halves. `part` is which of its leaf's it is on.
INLINE uint8 fingerprints(Hit hit, uint part, float time, const Lattice *lattice, const Stencil *stencil)
{
    const uint16 salts = (uint16)(0x243f6a88U, 0x85a308d3U, 0x13198a2eU, 0x03707344U, 0xa4093822U, 0x299f31d0U,
                                  0x082efa98U, 0xec4e6c89U, 0x452821e6U, 0x38d01377U, 0xbe5466cfU, 0x34e90c6cU,
                                  0xc0ac29b7U, 0xc97c50ddU, 0x3f84d5b5U, 0xb5470917U);
    uint8 words = (uint8)(hit.leaf, hit.instance, part, as_uint(time), as_uint2(lattice->cells),
                          as_uint(lattice->share), lattice->manner);
    uint16 sheet = mix16((uint16)(words, words) ^ salts);
    uint8 fours = (uint8)(sheet.s0123 + sheet.s4567, sheet.s89ab + sheet.scdef);
    fours += fours.s23016745;
    fours += fours.s10325476;
    uint8 rows = as_uint8((float8)(stencil->rows, stencil->rows)),
          columns = as_uint8((float8)(stencil->columns, stencil->columns));
    uint16 vertex = mix16((uint16)(rows + fours, columns ^ fours.s45670123 * 0x9e3779b1U));
    return (vertex.lo + vertex.hi) | 1U;
}

INLINE uint first_place(uint first_print, uint mask) { return first_print >> 1 & mask; }

// Returns what the word held. If that is 0, it now holds `value`.
INLINE uint claim_word(volatile global uint *word, uint value)
{
    uint held = peek(word);
    return held ? held : atomic_cmpxchg(word, 0, value);
}

// Returns the vertex's place. For one caller alone it `is_new`. The table is never more than half full.
INLINE uint claim_vertex(global uint *table, uint mask, uint2 print, bool *is_new)
{
    for (uint place = first_place(print.x, mask);; place = (place + 1) & mask) {
        global uint *entry = table + (size_t)place * ENTRY_WORDS;
        uint first = claim_word(entry + ENTRY_FIRST_PRINT, print.x);
        if (first && first != print.x)
            continue;
        uint second = claim_word(entry + ENTRY_SECOND_PRINT, print.y);
        *is_new = !second;
        if (!second || second == print.y)
            return place;
    }
}

#endif
