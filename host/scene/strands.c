#include "scene/strands.h"

void free_strands(Strands *strands) { *strands = (Strands){0}; }

Bounds strand_bounds(const Strands *strands, const Transform *transform)
{
    (void)strands, (void)transform;
    return empty_bounds();
}
