// Boxes that move with what they hold. A tree is shaped for the middle of the shutter, and then fitted with these.
#ifndef TESSERA_GEOMETRY_SWEEPS_H
#define TESSERA_GEOMETRY_SWEEPS_H

#include "geometry/tree.h"
#include "scene/motion.h"
#include "shared/motion.h"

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
BoxSweep vertices_sweep(const Scene *scene, const Mesh *mesh, const Lanes *positions, const uint32_t *vertices,
                        uint32_t count);

// Of a node whose children have these sweeps, and whose planes hold their starts.
void write_drift(const BoxSweep *sweeps, uint32_t count, NodeDrift *drift);

#endif
