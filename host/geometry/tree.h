// Builds an 8-wide tree over boxes: a binary one by the surface area heuristic, then its best collapse.
// The result is the same for any number of threads.
#ifndef TESSERA_GEOMETRY_TREE_H
#define TESSERA_GEOMETRY_TREE_H

#include "base/lanes.h"
#include "base/maths.h"
#include "base/memory.h"
#include "base/system.h"
#include "shared/geometry.h"

// Set in `source` for a primitive that needs a leaf to itself. Others share one, LEAF_TRIANGLES at most.
enum { PRIMITIVE_SOLITARY = 1 << 30, MAX_PRIMITIVES = 1 << 29 };

typedef struct {
    Lanes lower, upper;
} Box;

typedef union {
    Box box;
    struct {
        float lower[3];
        uint32_t source;
        float upper[3];
        uint32_t face;
    };
} Primitive;

typedef struct {
    union {
        Box box;
        struct {
            float lower[3];
            uint32_t first; // a leaf's first primitive, or the first of two children
            float upper[3];
            uint32_t count; // of primitives; 0 for an inner node
        };
    };
    float costs[BVH_WIDTH - 1]; // the least area of wide nodes that makes this subtree 1, 2, ... 7 trees
    uint32_t splits : 24;       // for 2 to 8 trees, 3 bits each: how many go to the first child; 0 uses fewer
    uint32_t height : 8;
} BinaryNode;

typedef struct {
    uint32_t count;
    uint32_t children[BVH_WIDTH]; // binary nodes
    uint32_t targets[BVH_WIDTH];  // for each, its position among the tree's branches or leaves
} Branch;

typedef struct {
    Primitive *primitives;
    size_t primitive_count;
    const uint32_t *families; // if not NULL, by source: only primitives of one family share a leaf
    BinaryNode *nodes;
    ARRAY(Branch) branches; // the root first, and parents before their children
    ARRAY(uint32_t) leaves; // binary nodes
    Pages pages;
    void *small_block;
} Tree;

// Makes room for the primitives, which the caller then fills in.
bool create_tree(Tree *tree, size_t primitive_count, Error *error);

// Uses the threads of the OpenMP region that it is called in, if any.
bool build_tree(Tree *tree, Error *error);

void free_tree(Tree *tree);

// Rounds outward.
Primitive make_primitive(Bounds bounds, uint32_t source, uint32_t face);

static inline Box empty_box(void) { return (Box){lanes_splat(INFINITY), lanes_splat(-INFINITY)}; }
static inline Box box_union(Box a, Box b) { return (Box){lanes_min(a.lower, b.lower), lanes_max(a.upper, b.upper)}; }

// The kernels' box test is exact for an origin that is off by a rounding, so boxes grow by a few.
static inline Lanes box_margin(Box box) { return lanes_xyz(lanes_max(-box.lower, box.upper)) * 0x1p-21F + 1e-30F; }

static inline float half_area(Box box)
{
    Lanes size = lanes_xyz(box.upper - box.lower);
    return size[0] * (size[1] + size[2]) + size[1] * size[2];
}

// Between the two halves of the builder.
size_t binary_node_limit(size_t primitive_count);
void build_binary_tree(Tree *tree);
void plan_collapse(BinaryNode *node, const BinaryNode *children);

#endif
