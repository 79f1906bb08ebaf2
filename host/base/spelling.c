#include "base/spelling.h"

#include "base/memory.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST = 64, EDIT = 4 };

// Counts EDIT for a letter that is added, dropped, changed or swapped with its neighbour, and 1 for its case.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t costs[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a_length; ++i) {
        for (size_t j = 0; j <= b_length; ++j) {
            if (i == 0 || j == 0) {
                costs[i][j] = (i + j) * EDIT;
                continue;
            }
            bool is_same_letter = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
            size_t change = is_same_letter ? a[i - 1] != b[j - 1] : EDIT;
            costs[i][j] = smaller(costs[i - 1][j - 1] + change, smaller(costs[i - 1][j], costs[i][j - 1]) + EDIT);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                costs[i][j] = smaller(costs[i][j], costs[i - 2][j - 2] + EDIT);
        }
    }
    return costs[a_length][b_length];
}

void consider_name(Guess *guess, const char *name)
{
    size_t length = strlen(guess->wrong), other = strlen(name);
    if (length > LONGEST || other > LONGEST)
        return;
    size_t distance = edit_distance(guess->wrong, length, name, other);
    if (distance <= (length + 1) / 3 * EDIT + 2 && (!guess->best || distance < guess->distance)) {
        guess->best = name;
        guess->distance = distance;
    }
}
