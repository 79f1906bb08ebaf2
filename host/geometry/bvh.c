#include "geometry/bvh.h"

#include "scene/mattes.h"

// A primitive's source is a shape's position, or this for the placement whose position is its face. The face of a
// shape that has its own leaves is a position among them.
enum { SOURCE_PLACEMENT = INT32_MAX, GRAIN = 4096 };

typedef struct {
    Layout *layout;
    NodeFormat format;
    Heap *heap;
    Lanes **vertices;     // of each triangle mesh, in its part's space; rounded once, so that faces share them
    uint32_t *later_keys; // of each shape. NULL unless something moves
    uint32_t slice_count;
    Error *error;
} Build;

typedef struct {
    Tree tree;
    Address nodes;
    uint32_t *leaf_links;
    Address *records;
    // If anything in the tree moves. A branch that holds such a thing has a node for each slice, in a row.
    uint32_t *first_nodes;   // of each branch, and of one past the last
    BoxSweep *branch_sweeps; // by node
} PartBuild;

static bool has_tree(const Part *part) { return part->is_placed && part->visible_to; }

static bool is_traced(const Layout *layout, const Placement *placement)
{
    const Part *part = layout->parts.items + placement->part;
    return has_tree(part) && !bounds_are_empty(part->bounds);
}

static size_t count_primitives(const Layout *layout, uint32_t index)
{
    const ShapeEntry *entry = layout->shapes + index;
    return entry->has_own_leaves ? entry->leaf_count : shape_faces(layout->scene->shapes.items + index);
}

static double shutter_middle(const Scene *scene) { return time_in(shutter_period(scene), 0.5); }

// NULL unless the primitive is one of a shape's own leaves.
static const ShapeEntry *leaf_owner(const Layout *layout, const Primitive *primitive)
{
    if (primitive->source == SOURCE_PLACEMENT || !(primitive->source & PRIMITIVE_SOLITARY))
        return NULL;
    const ShapeEntry *entry = layout->shapes + (primitive->source - PRIMITIVE_SOLITARY);
    return entry->has_own_leaves ? entry : NULL;
}

// Two corners of a box move as two vertices would.
static BoxSweep own_leaf_sweep(const Layout *layout, const ShapeEntry *entry, uint32_t leaf, Period period)
{
    Mesh corners = {.vertex_count = 2 * (uint32_t)entry->leaf_count, .later_keys = entry->later_keys};
    return vertices_sweep(layout->scene, period, &corners, (const Lanes *)entry->key_boxes,
                          (uint32_t[]){2 * leaf, 2 * leaf + 1}, 2);
}

static bool gather_triangles(Build *build, uint32_t index, Primitive *primitives, Error *error)
{
    const Scene *scene = build->layout->scene;
    const Mesh *mesh = &scene->shapes.items[index].mesh;
    size_t count = mesh->vertex_count * ((size_t)mesh->later_keys + 1);
    Transform transform = shape_to_part(build->layout, index);
    Lanes *vertices = build->vertices[index] = ALLOCATE(Lanes, count, error);
    if (!vertices)
        return false;
#pragma omp taskloop default(shared) grainsize(GRAIN) if (count > GRAIN)
    for (size_t vertex = 0; vertex < count; ++vertex) {
        Vec3 p = transform_point(&transform, vec_load(mesh->positions + 3 * vertex));
        vertices[vertex] = (Lanes){(float)p.x, (float)p.y, (float)p.z, 0};
    }
#pragma omp taskloop default(shared) grainsize(GRAIN) if (mesh->face_count > GRAIN)
    for (uint32_t face = 0; face < mesh->face_count; ++face) {
        Lanes a = vertices[mesh_vertex(mesh, face, 0)], b = vertices[mesh_vertex(mesh, face, 1)],
              c = vertices[mesh_vertex(mesh, face, 2)];
        primitives[face].box = (Box){lanes_min(a, lanes_min(b, c)), lanes_max(a, lanes_max(b, c))};
        if (mesh->later_keys)
            primitives[face].box =
                vertices_box(scene, mesh, vertices, mesh->indices + 3 * (size_t)face, 3, shutter_middle(scene));
        primitives[face].source = index;
        primitives[face].face = face;
    }
    return true;
}

static bool gather_shape(Build *build, uint32_t index, Primitive *primitives, Error *error)
{
    const ShapeEntry *entry = build->layout->shapes + index;
    double middle = shutter_middle(build->layout->scene);
    for (uint32_t i = 0; i < entry->leaf_count; ++i) {
        primitives[i] = entry->leaves[i];
        if (entry->key_boxes)
            primitives[i].box = own_leaf_sweep(build->layout, entry, i, (Period){middle, middle}).start;
        primitives[i].source = index | PRIMITIVE_SOLITARY;
        primitives[i].face = i;
    }
    if (entry->has_own_leaves)
        return true;
    const Shape *shape = build->layout->scene->shapes.items + index;
    if (shape_has_triangles(shape))
        return gather_triangles(build, index, primitives, error);
    Transform transform = shape_to_part(build->layout, index);
    for (uint32_t face = 0; face < shape_faces(shape); ++face) {
        Bounds bounds = shape->kind == SHAPE_MESH ? empty_bounds() : shape_bounds(shape, &transform);
        for (uint32_t k = 0; shape->kind == SHAPE_MESH && k < 4; ++k)
            bounds = bounds_with(
                bounds, transform_point(&transform, mesh_position(&shape->mesh, mesh_vertex(&shape->mesh, face, k))));
        primitives[face] = make_primitive(bounds, index | PRIMITIVE_SOLITARY, face);
    }
    return true;
}

static Bounds middle_bounds(const Layout *layout, const Placement *placement)
{
    Transform pose = placement->to_render;
    if (placement->mover) {
        Route route = placement_route(layout, placement);
        pose = route_pose(&route, shutter_middle(layout->scene));
    }
    return transform_bounds(&pose, layout->parts.items[placement->part].bounds);
}

static bool gather_primitives(Build *build, const Part *part, Tree *tree, Error *error)
{
    const Layout *layout = build->layout;
    size_t count = 0, placements = part == layout->parts.items ? layout->placements.count : 0;
    for (size_t i = 0; i < part->shape_count; ++i)
        count += count_primitives(layout, part->shapes[i]);
    for (size_t i = 0; i < placements; ++i)
        count += is_traced(layout, layout->placements.items + i);
    if (!create_tree(tree, count, error))
        return false;
    tree->families = build->later_keys;
    Primitive *next = tree->primitives;
    for (size_t i = 0; i < part->shape_count; ++i) {
        if (!gather_shape(build, part->shapes[i], next, error))
            return false;
        next += count_primitives(layout, part->shapes[i]);
    }
    for (uint32_t i = 0; i < placements; ++i) {
        const Placement *placement = layout->placements.items + i;
        if (is_traced(layout, placement))
            *next++ = make_primitive(middle_bounds(layout, placement), SOURCE_PLACEMENT, i);
    }
    return true;
}

static const BinaryNode *leaf_node(const Tree *tree, size_t leaf) { return tree->nodes + tree->leaves.items[leaf]; }

static uint32_t later_keys_of(const Build *build, const Primitive *primitive)
{
    return build->later_keys && !(primitive->source & PRIMITIVE_SOLITARY) ? build->later_keys[primitive->source] : 0;
}

static bool primitive_moves(const Build *build, const Primitive *primitive)
{
    const ShapeEntry *owner = leaf_owner(build->layout, primitive);
    if (owner)
        return owner->key_boxes != NULL;
    return primitive->source == SOURCE_PLACEMENT ? build->layout->placements.items[primitive->face].mover != NULL
                                                 : later_keys_of(build, primitive) > 0;
}

static Period slice_period(const Build *build, uint32_t slice)
{
    Period shutter = shutter_period(build->layout->scene);
    return (Period){time_in(shutter, (double)slice / build->slice_count),
                    time_in(shutter, (slice + 1.0) / build->slice_count)};
}

// Of a leaf that moves.
static BoxSweep leaf_sweep(const Build *build, const Primitive *primitives, uint32_t count, Period period)
{
    const Layout *layout = build->layout;
    if (primitives->source == SOURCE_PLACEMENT) {
        const Placement *placement = layout->placements.items + primitives->face;
        Route route = placement_route(layout, placement);
        return round_sweep(route_sweep(&route, period, layout->parts.items[placement->part].bounds));
    }
    const ShapeEntry *owner = leaf_owner(layout, primitives);
    if (owner)
        return own_leaf_sweep(layout, owner, primitives->face, period);
    BoxSweep sweep = {empty_box(), empty_box()};
    uint32_t vertices[3 * LEAF_TRIANGLES], gathered = 0;
    for (uint32_t i = 0; i < count; ++i) {
        uint32_t source = primitives[i].source;
        const Mesh *mesh = &layout->scene->shapes.items[source].mesh;
        for (uint32_t corner = 0; corner < 3; ++corner)
            vertices[gathered++] = mesh_vertex(mesh, primitives[i].face, corner);
        if (i + 1 < count && primitives[i + 1].source == source)
            continue;
        sweep = sweep_union(sweep,
                            vertices_sweep(layout->scene, period, mesh, build->vertices[source], vertices, gathered));
        gathered = 0;
    }
    return sweep;
}

static uint32_t node_index(const PartBuild *plan, size_t branch, uint32_t slice)
{
    const uint32_t *first = plan->first_nodes;
    return first ? (uint32_t)smaller(first[branch] + slice, first[branch + 1] - 1) : (uint32_t)branch;
}

static uint32_t node_copies(const PartBuild *plan, size_t branch)
{
    return plan->first_nodes ? plan->first_nodes[branch + 1] - plan->first_nodes[branch] : 1;
}

static BoxSweep child_sweep(const Build *build, const PartBuild *plan, const Branch *branch, uint32_t k, uint32_t slice)
{
    const BinaryNode *node = plan->tree.nodes + branch->children[k];
    if (!node->count)
        return plan->branch_sweeps[node_index(plan, branch->targets[k], slice)];
    const Primitive *primitives = plan->tree.primitives + node->first;
    return primitive_moves(build, primitives) ? leaf_sweep(build, primitives, node->count, slice_period(build, slice))
                                              : (BoxSweep){node->box, node->box};
}

// Leaves `first_nodes` NULL if nothing in the tree moves.
static void count_nodes(const Build *build, PartBuild *plan, Error *error)
{
    const Tree *tree = &plan->tree;
    uint32_t *first = ALLOCATE(uint32_t, tree->branches.count + 1, error);
    if (!first)
        return;
    for (size_t position = tree->branches.count; position-- > 0;) { // for now, whether each holds anything that moves
        const Branch *branch = tree->branches.items + position;
        for (uint32_t k = 0; k < branch->count; ++k) {
            const BinaryNode *node = tree->nodes + branch->children[k];
            first[position] |=
                node->count ? primitive_moves(build, tree->primitives + node->first) : first[branch->targets[k]];
        }
    }
    if (!first[0]) {
        free(first);
        return;
    }
    size_t total = 0;
    for (size_t position = 0; position <= tree->branches.count; ++position) {
        uint32_t copies = first[position] ? build->slice_count : 1;
        first[position] = (uint32_t)total;
        total += copies;
    }
    plan->first_nodes = first;
    plan->branch_sweeps = ALLOCATE(BoxSweep, total, error);
}

static void plan_part(Build *build, const Part *part, PartBuild *plan)
{
    Error cause = {0};
    if (!has_tree(part))
        return;
    if (gather_primitives(build, part, &plan->tree, &cause) && build_tree(&plan->tree, &cause)) {
        plan->leaf_links = ALLOCATE(uint32_t, plan->tree.leaves.count, &cause);
        plan->records = ALLOCATE(Address, plan->tree.leaves.count, &cause);
        if (build->later_keys)
            count_nodes(build, plan, &cause);
    }
    if (cause.status != STATUS_OK)
        forward_error(build->error, &cause, (Place){0});
}

static size_t node_stride(const Build *build, const PartBuild *plan)
{
    return node_size(build->format) + (plan->first_nodes ? sizeof(NodeDrift) : 0);
}

static bool allocate_part(Build *build, Part *part, PartBuild *plan)
{
    static const size_t leaf_sizes[] = {[BVH_TRIANGLES] = sizeof(TriangleLeaf),
                                        [BVH_ANALYTIC] = sizeof(AnalyticShape),
                                        [BVH_INSTANCE] = sizeof(Instance)};
    const Tree *tree = &plan->tree;
    if (!has_tree(part))
        return true;
    size_t nodes = plan->first_nodes ? plan->first_nodes[tree->branches.count] : tree->branches.count;
    part->root_step = plan->first_nodes ? (uint32_t)(node_stride(build, plan) / HEAP_UNIT) : 0;
    part->root = plan->nodes =
        heap_allocate(build->heap, nodes * node_stride(build, plan), node_size(build->format), build->error);
    for (size_t leaf = 0; leaf < tree->leaves.count && build->error->status == STATUS_OK; ++leaf) {
        const Primitive *first = tree->primitives + leaf_node(tree, leaf)->first;
        uint32_t source = first->source;
        uint32_t kind = source == SOURCE_PLACEMENT    ? BVH_INSTANCE
                        : source & PRIMITIVE_SOLITARY ? BVH_ANALYTIC
                                                      : BVH_TRIANGLES;
        const ShapeEntry *owner = leaf_owner(build->layout, first);
        size_t size = leaf_sizes[kind] * (later_keys_of(build, first) + 1);
        plan->leaf_links[leaf] = kind | (owner ? owner->leaves[first->face].face
                                               : heap_allocate(build->heap, size, BVH_ALIGNMENT, build->error));
    }
    for (size_t leaf = 0; leaf < tree->leaves.count && build->error->status == STATUS_OK; ++leaf)
        if ((plan->leaf_links[leaf] & BVH_KIND_BITS) == BVH_TRIANGLES)
            plan->records[leaf] = heap_allocate(build->heap, leaf_node(tree, leaf)->count * sizeof(TriangleRecord),
                                                HEAP_UNIT, build->error);
    return build->error->status == STATUS_OK;
}

static void write_triangles(const Build *build, const Primitive *primitives, uint32_t count, Address records,
                            TriangleLeaf *leaf)
{
    TriangleRecord *record = heap_at(build->heap, records);
    uint32_t later_keys = later_keys_of(build, primitives);
    for (uint32_t lane = 0; lane < count; ++lane, ++record) {
        uint32_t index = primitives[lane].source;
        const ShapeEntry *entry = build->layout->shapes + index;
        const Mesh *mesh = &build->layout->scene->shapes.items[index].mesh;
        record->surface = entry->surface;
        record->face = primitives[lane].face;
        for (uint32_t corner = 0; corner < 3; ++corner) {
            uint32_t vertex = record->vertices[corner] = mesh_vertex(mesh, record->face, corner);
            for (size_t key = 0; key <= later_keys; ++key)
                for (int axis = 0; axis < 3; ++axis)
                    leaf[key].axes[axis].coordinates[corner * LEAF_TRIANGLES + lane] =
                        build->vertices[index][key * mesh->vertex_count + vertex][axis];
        }
        leaf->axes[LEAF_WORD_SEE_THROUGH].word |= (uint32_t)entry->is_see_through << lane;
    }
    leaf->axes[LEAF_WORD_RECORDS].word = records;
    leaf->axes[LEAF_WORD_PRESENT].word = (1U << count) - 1;
    leaf->axes[LEAF_WORD_SEE_THROUGH].word |= later_keys << LEAF_KEYS_SHIFT;
    for (uint32_t key = later_keys + 1; later_keys && key-- > 0;) {
        for (int axis = 0; axis < 3; ++axis)
            leaf[key].axes[axis].word = leaf->axes[axis].word;
        leaf[key].axes[LEAF_WORD_PRESENT].word |= key << LEAF_KEYS_SHIFT | LEAF_NORMAL_FLOAT;
    }
}

static void write_analytic(const Layout *layout, const Primitive *primitive, AnalyticShape *leaf)
{
    uint32_t index = primitive->source - PRIMITIVE_SOLITARY;
    Transform transform = shape_to_part(layout, index);
    *leaf = analytic_shape(layout->scene->shapes.items + index, primitive->face, &transform);
    leaf->surface = layout->shapes[index].surface;
    leaf->see_through = layout->shapes[index].is_see_through;
}

static void write_instance(const Layout *layout, uint32_t index, Instance *leaf)
{
    const Placement *placement = layout->placements.items + index;
    const Part *part = layout->parts.items + placement->part;
    Transform inverse = identity_transform();
    invert(&placement->to_render, &inverse);
    *leaf = (Instance){to_affine(inverse),
                       part->root,
                       (u16)placement->visible_to,
                       placement->is_holdout,
                       index + 1,
                       placement->first_light,
                       to_affine(placement->to_render),
                       placement->track,
                       part->root_step,
                       placement->name ? matte_id(placement->name) : 0,
                       (float)placement->shading_samples};
}

static void write_leaf(const Build *build, const PartBuild *plan, size_t leaf)
{
    const BinaryNode *node = leaf_node(&plan->tree, leaf);
    const Primitive *primitives = plan->tree.primitives + node->first;
    uint32_t kind = plan->leaf_links[leaf] & BVH_KIND_BITS;
    void *record = heap_at(build->heap, plan->leaf_links[leaf] - kind);
    if (leaf_owner(build->layout, primitives))
        return;
    if (kind == BVH_TRIANGLES)
        write_triangles(build, primitives, node->count, plan->records[leaf], record);
    else if (kind == BVH_ANALYTIC)
        write_analytic(build->layout, primitives, record);
    else
        write_instance(build->layout, primitives->face, record);
}

// To the key that the slice's rays need, so that a walk prefetches the right one.
static uint32_t leaf_link(const Build *build, const PartBuild *plan, size_t leaf, uint32_t slice)
{
    const Scene *scene = build->layout->scene;
    const Primitive *first = plan->tree.primitives + leaf_node(&plan->tree, leaf)->first;
    if (!later_keys_of(build, first))
        return plan->leaf_links[leaf];
    const Mesh *mesh = &scene->shapes.items[first->source].mesh;
    size_t key =
        smaller((size_t)key_progress(scene, mesh, time_in(slice_period(build, slice), 0.5)), mesh->later_keys - 1);
    return plan->leaf_links[leaf] + (uint32_t)(key * sizeof(TriangleLeaf) / HEAP_UNIT);
}

static void write_branch(const Build *build, const PartBuild *plan, size_t position, uint32_t slice)
{
    const Branch *branch = plan->tree.branches.items + position;
    uint32_t links[BVH_WIDTH], stride = (uint32_t)(node_stride(build, plan) / HEAP_UNIT),
                               index = node_index(plan, position, slice);
    for (uint32_t k = 0; k < branch->count; ++k)
        links[k] = plan->tree.nodes[branch->children[k]].count
                       ? leaf_link(build, plan, branch->targets[k], slice)
                       : plan->nodes + node_index(plan, branch->targets[k], slice) * stride;
    BoxSweep sweeps[BVH_WIDTH];
    for (uint32_t k = 0; plan->first_nodes && k < branch->count; ++k) {
        sweeps[k] = child_sweep(build, plan, branch, k, slice);
        plan->branch_sweeps[index] = k ? sweep_union(plan->branch_sweeps[index], sweeps[k]) : sweeps[k];
    }
    write_node(&plan->tree, branch, links, plan->first_nodes ? sweeps : NULL, build->format,
               heap_at(build->heap, plan->nodes + index * stride));
}

// Children first, since a node's sweeps are made from theirs. The top few levels are shared among threads.
static void write_moving_branch(const Build *build, const PartBuild *plan, size_t position, uint32_t depth)
{
    const Branch *branch = plan->tree.branches.items + position;
#pragma omp taskgroup
    for (uint32_t k = 0; k < branch->count; ++k) {
        if (plan->tree.nodes[branch->children[k]].count)
            continue;
#pragma omp task default(shared) firstprivate(k) if (depth < 3 && plan->tree.leaves.count > GRAIN)
        write_moving_branch(build, plan, branch->targets[k], depth + 1);
    }
    for (uint32_t slice = 0; slice < node_copies(plan, position); ++slice)
        write_branch(build, plan, position, slice);
}

static void write_part(const Build *build, const PartBuild *plan)
{
    size_t leaves = plan->tree.leaves.count, branches = plan->tree.branches.count;
#pragma omp taskloop default(shared) grainsize(GRAIN) if (leaves > GRAIN)
    for (size_t leaf = 0; leaf < leaves; ++leaf)
        write_leaf(build, plan, leaf);
    if (plan->first_nodes) {
        write_moving_branch(build, plan, 0, 0);
        return;
    }
#pragma omp taskloop default(shared) grainsize(GRAIN / 8) if (branches > GRAIN / 8)
    for (size_t position = 0; position < branches; ++position)
        write_branch(build, plan, position, 0);
}

static void build_parts(Build *build, PartBuild *plans)
{
    Part *parts = build->layout->parts.items;
    size_t count = build->layout->parts.count;
#pragma omp parallel default(shared)
    {
#pragma omp for schedule(dynamic)
        for (size_t i = 0; i < count; ++i)
            plan_part(build, parts + i, plans + i);
#pragma omp single
        for (size_t i = 0; i < count && build->error->status == STATUS_OK; ++i)
            allocate_part(build, parts + i, plans + i);
#pragma omp for schedule(dynamic)
        for (size_t i = 0; i < count; ++i)
            if (build->error->status == STATUS_OK)
                write_part(build, plans + i);
    }
}

bool build_bvh(Layout *layout, NodeFormat format, Heap *heap, Error *error)
{
    size_t shapes = layout->scene->shapes.count;
    Build build = {layout, format, heap, ALLOCATE(Lanes *, shapes, error), NULL, heap_header(heap)->slice_count, error};
    build.later_keys = build.slice_count ? ALLOCATE(uint32_t, shapes, error) : NULL;
    for (size_t i = 0; build.later_keys && i < shapes; ++i)
        build.later_keys[i] = layout->scene->shapes.items[i].mesh.later_keys;
    PartBuild *plans = ALLOCATE(PartBuild, layout->parts.count, error);
    if (build.vertices && plans && error->status == STATUS_OK)
        build_parts(&build, plans);
    heap_header(heap)->bvh_root = layout->parts.items[0].root;
    heap_header(heap)->root_step = layout->parts.items[0].root_step;
    for (size_t i = 0; plans && i < layout->parts.count; ++i) {
        free_tree(&plans[i].tree);
        free(plans[i].leaf_links);
        free(plans[i].records);
        free(plans[i].first_nodes);
        free(plans[i].branch_sweeps);
    }
    for (size_t i = 0; build.vertices && i < shapes; ++i)
        free(build.vertices[i]);
    free((void *)build.vertices);
    free(build.later_keys);
    free(plans);
    return error->status == STATUS_OK;
}
