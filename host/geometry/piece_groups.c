// Halves the pieces along their longest axis again and again, always after a whole number of leaves, so that all
// leaves but one are full. Neighbouring strands then share leaves, whose boxes overlap far less than single pieces'.
#include "geometry/pieces.h"

enum { PARALLEL_KEYS = 16384, MAX_SELECTION_ROUNDS = 128 };

static int longest_axis(const PieceKey *keys, size_t count)
{
    float lower[3] = {INFINITY, INFINITY, INFINITY}, upper[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0, step = 1 + count / 256; i < count; i += step) {
        for (int axis = 0; axis < 3; ++axis) {
            float x = keys[i].centre[axis];
            lower[axis] = x < lower[axis] ? x : lower[axis];
            upper[axis] = x > upper[axis] ? x : upper[axis];
        }
    }
    int longest = upper[1] - lower[1] > upper[0] - lower[0];
    return upper[2] - lower[2] > upper[longest] - lower[longest] ? 2 : longest;
}

// Moves the keys below `limit` to the front, without a branch that depends on them. Returns their count.
static size_t partition(PieceKey *keys, size_t count, int axis, float limit)
{
    size_t below = 0;
    for (size_t i = 0; i < count; ++i) {
        PieceKey key = keys[i];
        bool is_below = keys[i].centre[axis] < limit;
        keys[i] = keys[below];
        keys[below] = key;
        below += is_below;
    }
    return below;
}

// Moves the `wanted` lowest keys to the front. Should the rounds run out, the groups are only less tight.
static void select_lowest(PieceKey *keys, size_t count, size_t wanted, int axis)
{
    for (int round = 0; round < MAX_SELECTION_ROUNDS && wanted > 0 && wanted < count; ++round) {
        double a = keys[count / 4].centre[axis], b = keys[count / 2].centre[axis], c = keys[count * 3 / 4].centre[axis];
        float pivot = (float)clamp(c, least(a, b), most(a, b));
        size_t below = partition(keys, count, axis, pivot);
        if (below == 0) // the pivot is the least: set its equals aside
            below = smaller(partition(keys, count, axis, nextafterf(pivot, INFINITY)), wanted);
        if (below > wanted) {
            count = below;
        } else {
            keys += below;
            count -= below;
            wanted -= below;
        }
    }
}

static void halve(PieceKey *keys, size_t count)
{
    if (count <= LEAF_PIECES)
        return;
    size_t half = round_up(count / 2, LEAF_PIECES);
    select_lowest(keys, count, half, longest_axis(keys, count));
    if (count > PARALLEL_KEYS) {
#pragma omp task
        halve(keys, half);
    } else {
        halve(keys, half);
    }
    halve(keys + half, count - half);
}

bool group_pieces(Pieces *pieces, Error *error)
{
    PieceKey *keys = pieces->order = ALLOCATE(PieceKey, pieces->count, error);
    if (!keys)
        return false;
#pragma omp parallel if (pieces->count > PARALLEL_KEYS)
    {
#pragma omp for
        for (size_t i = 0; i < pieces->count; ++i) {
            keys[i].piece = (uint32_t)i;
            for (int axis = 0; axis < 3; ++axis)
                keys[i].centre[axis] = (pieces->pieces[i].ends[0][axis] + pieces->pieces[i].ends[1][axis]) / 2;
        }
#pragma omp single
        halve(keys, pieces->count);
    }
    return true;
}
