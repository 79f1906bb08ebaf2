// Writes a tree's branch in the layout that a profile's kernels read.
#ifndef TESSERA_GEOMETRY_NODES_H
#define TESSERA_GEOMETRY_NODES_H

#include "geometry/sweeps.h"

typedef enum { NODES_WIDE, NODES_PACKED } NodeFormat;

static inline size_t node_size(NodeFormat format)
{
    return format == NODES_WIDE ? sizeof(WideNode) : sizeof(PackedNode);
}

// `links` are those of the branch's children. So are `sweeps`, if the node is to have a NodeDrift after it.
void write_node(const Tree *tree, const Branch *branch, const uint32_t *links, const BoxSweep *sweeps,
                NodeFormat format, void *node);

#endif
