// Sorts a scene's shapes into parts, each of which gets one BVH, and places those in render space.
//
// Render space is world space moved so that floats are finest where the camera looks. Its origin is the
// point of the scene's bounds nearest to the camera. A part that is instanced has an origin of its own.
#ifndef TESSERA_GEOMETRY_LAYOUT_H
#define TESSERA_GEOMETRY_LAYOUT_H

#include "geometry/tree.h"
#include "scene/motion.h"

// The shapes of one object that are visible to the same rays. The first part is the top level, which
// holds the world's ordinary shapes and every placement.
typedef struct {
    const uint32_t *shapes; // positions in the scene's array, in order
    size_t shape_count;
    uint32_t object, visible_to;
    Vec3 origin;
    bool is_placed;
    size_t light_count;
    Bounds bounds; // in its own space
    uint32_t root, root_step;
} Part;

typedef struct {
    uint32_t part;
    uint32_t visible_to;
    uint32_t first_light;
    Transform to_render;        // at the first key
    const SceneInstance *mover; // its instance, if that moves
    Address track;
    double shading_samples;
    const char *name;
    bool is_holdout;
} Placement;

// What the BVH's leaves record of a shape.
typedef struct {
    uint32_t part;
    Address surface;
    bool is_see_through;
    // Leaves that lie in the heap before the BVH is built, each with its address as its `face`.
    bool has_own_leaves;
    Primitive *leaves;
    size_t leaf_count;
    // Optional, for a mesh with later keys: each leaf's box at the first key, then at the next, and so on. Nodes then
    // follow the leaves. It is from malloc, and the layout frees it.
    Box *key_boxes;
    uint32_t later_keys;
} ShapeEntry;

typedef struct {
    const Scene *scene;
    Vec3 origin;
    ARRAY(Part) parts;
    ARRAY(Placement) placements;
    ShapeEntry *shapes; // the scene's, then their variants
    size_t shape_count, shape_capacity;
    uint32_t *shape_order;
    Pool variant_lists;
} Layout;

// Free the layout whether or not this succeeds.
bool lay_out_scene(const Scene *scene, Layout *layout, Error *error);
void free_layout(Layout *layout);

// Takes over `leaves`, which are from malloc and in the part's space, to stand for the shape in its part's BVH.
void set_own_leaves(Layout *layout, uint32_t shape, Primitive *leaves, size_t count);

// Adds an entry for another form of the shape, in a part of its own that stands wherever these placements do.
// Returns the entry's position. It is to get its own leaves.
uint32_t add_variant(Layout *layout, uint32_t shape, const uint32_t *placements, size_t count, Error *error);

Transform world_to_render(const Layout *layout);
// Of a placement that moves.
Route placement_route(const Layout *layout, const Placement *placement);
Transform shape_to_part(const Layout *layout, uint32_t shape);

// A quadric or a patch as kernels read it. Its surface is left for the caller to set.
AnalyticShape analytic_shape(const Shape *shape, uint32_t face, const Transform *transform);

#endif
