// What moves while the shutter is open.
#ifndef KERNELS_SHARED_MOTION_H
#define KERNELS_SHARED_MOTION_H

#include "shared/geometry.h"

// A track is an array of these, one from each key to the next. A point is stretched, turned, then shifted.
typedef struct {
    // If the stretch is steady: the columns of the way back from after the shift, at no turn. Then what each gains by
    // the turn's cosine less one, and by its sine.
    Float4 back[3][4];
    Float4 stretch[4], stretch_change[4]; // the columns of an affine matrix
    Float4 shift,
        shift_change;  // the first w: the size of the numbers that go into a pose's origin; the second: 1 if steady
    Float4 axis;       // w: the angle, in turns
    float start, rate; // (time - start) * rate runs from 0 to 1
    u32 leg_count;     // of the track
    Address outer;     // a track that carries this one, or 0
} TrackLeg;

// A deforming emitter, in a moving shape, in a moving instance.
enum { MAX_NESTED_TRACKS = 3 };

// Follows each node of a tree in which anything moves. During a slice of the shutter, a plane moves evenly from where
// the node has it, by base + step * its byte. Slices share the nodes under which nothing moves.
typedef struct {
    float base[3];
    float step;
    u8 planes[3][2][BVH_WIDTH];
} NodeDrift;

// A TriangleLeaf that deforms has a copy for each key, in a row, and a link may lead to any of them. Its vertex
// normals have all their keys in a row too.
enum {
    // From this bit on, LEAF_WORD_SEE_THROUGH counts the keys after the first, and LEAF_WORD_PRESENT has the copy's
    // own.
    LEAF_KEYS_SHIFT = 8,
    LEAF_KEY_BITS = 0xffff,
    // Set in the latter, because words are blended along with coordinates, and denormals are slow.
    LEAF_NORMAL_FLOAT = 0x3f000000,
};

#endif
