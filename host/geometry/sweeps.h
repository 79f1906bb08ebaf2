// Boxes that move with what they hold. A tree is shaped for the middle of the shutter, and then fitted with these
// for each slice of it.
#ifndef TESSERA_GEOMETRY_SWEEPS_H
#define TESSERA_GEOMETRY_SWEEPS_H

#include "geometry/layout.h"
#include "shared/motion.h"

// Into how many equal slices the shutter is cut, so that things go nearly straight in each. 0 if nothing moves.
uint32_t count_slices(const Layout *layout);

// A Sweep in floats.
typedef struct {
    Box start, end;
} BoxSweep;

static inline BoxSweep sweep_union(BoxSweep a, BoxSweep b)
{
    return (BoxSweep){box_union(a.start, b.start), box_union(a.end, b.end)};
}

// Rounds outward.
BoxSweep round_sweep(Sweep sweep);

// The box at a time around some vertices of a deforming mesh. `positions` has all of the mesh's, key after key.
Box vertices_box(const Scene *scene, const Mesh *mesh, const Lanes *positions, const uint32_t *vertices, uint32_t count,
                 double time);
BoxSweep vertices_sweep(const Scene *scene, Period period, const Mesh *mesh, const Lanes *positions,
                        const uint32_t *vertices, uint32_t count);

// Of a node whose children have these sweeps, and whose planes hold their starts.
void write_drift(const BoxSweep *sweeps, uint32_t count, NodeDrift *drift);

#endif
