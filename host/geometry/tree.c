// The tree's memory, and its collapse to eight children a node with the least total area, after Ylitie,
// Karras and Laine.
#include "geometry/tree.h"

#include "base/room.h"

enum { SMALL_TREE_BYTES = 2 << 20 };

bool create_tree(Tree *tree, size_t primitive_count, Error *error)
{
    *tree = (Tree){.primitive_count = primitive_count};
    if (primitive_count > MAX_PRIMITIVES)
        return FAIL(error, STATUS_NO_MEMORY, "an object has %zu faces, and the limit is %d", primitive_count,
                    MAX_PRIMITIVES);
    size_t size = 2 * primitive_count * sizeof(Primitive) + binary_node_limit(primitive_count) * sizeof(BinaryNode);
    if (size < SMALL_TREE_BYTES)
        tree->primitives = tree->small_block = allocate(size, 1, error);
    else if (check_room(size, "building a BVH", error) && grow_pages(&tree->pages, size, error))
        tree->primitives = (Primitive *)tree->pages.bytes;
    if (!tree->primitives)
        return false;
    tree->nodes = (BinaryNode *)(tree->primitives + 2 * primitive_count);
    return true;
}

void free_tree(Tree *tree)
{
    free(tree->branches.items);
    free(tree->leaves.items);
    free(tree->small_block);
    free_pages(&tree->pages);
    *tree = (Tree){0};
}

Primitive make_primitive(Bounds bounds, uint32_t source, uint32_t face)
{
    // Enough for the rounding of a transform to the primitive's own space as well.
    Vec3 reach = vec_max(vec_scale(bounds.lower, -1), bounds.upper);
    Vec3 margin = vec_splat(0x1p-21 * most(reach.x, most(reach.y, reach.z)));
    Float4 lower = vec_float4(vec_sub(bounds.lower, margin), 0), upper = vec_float4(vec_add(bounds.upper, margin), 0);
    return (Primitive){
        .lower = {lower.x, lower.y, lower.z}, .source = source, .upper = {upper.x, upper.y, upper.z}, .face = face};
}

void plan_collapse(BinaryNode *node, const BinaryNode *children)
{
    float costs[BVH_WIDTH + 1];
    uint32_t shares[BVH_WIDTH + 1], splits = 0;
    for (uint32_t trees = 2; trees <= BVH_WIDTH; ++trees) {
        float best = INFINITY;
        uint32_t best_share = 1;
        for (uint32_t share = 1; share < trees; ++share) {
            float cost = children[0].costs[share - 1] + children[1].costs[trees - share - 1];
            best_share = cost < best ? share : best_share;
            best = cost < best ? cost : best;
        }
        costs[trees] = best;
        shares[trees] = best_share;
    }
    node->costs[0] = half_area(node->box) + costs[BVH_WIDTH];
    for (uint32_t trees = 2; trees < BVH_WIDTH; ++trees) {
        bool is_split = costs[trees] <= node->costs[trees - 2];
        node->costs[trees - 1] = is_split ? costs[trees] : node->costs[trees - 2];
        splits |= (is_split ? shares[trees] : 0) << 3 * (trees - 2);
    }
    node->splits = splits | shares[BVH_WIDTH] << 3 * (BVH_WIDTH - 2);
    node->height = 1 + larger(children[0].height, children[1].height);
}

// Adds the subtree at `index` to the branch, as at most `trees` children. `is_even` ignores the plan
// and takes three whole levels.
static void gather_children(const Tree *tree, uint32_t index, uint32_t trees, bool is_even, Branch *branch)
{
    const BinaryNode *node = tree->nodes + index;
    for (; node->count == 0 && trees > 1; --trees) {
        uint32_t share = is_even ? trees / 2 : node->splits >> 3 * (trees - 2) & 7;
        if (share) {
            gather_children(tree, node->first, share, is_even, branch);
            gather_children(tree, node->first + 1, trees - share, is_even, branch);
            return;
        }
    }
    branch->children[branch->count++] = index;
}

static bool collapse(Tree *tree, uint32_t position, uint32_t index, uint32_t depth, Error *error)
{
    Branch branch = {0};
    bool is_deep = depth + ((uint32_t)tree->nodes[index].height + 2) / 3 >= BVH_MAX_DEPTH;
    gather_children(tree, index, BVH_WIDTH, is_deep, &branch);
    for (uint32_t k = 0; k < branch.count; ++k) {
        bool is_leaf = tree->nodes[branch.children[k]].count;
        branch.targets[k] = (uint32_t)(is_leaf ? tree->leaves.count : tree->branches.count);
        if (is_leaf ? !APPEND(tree->leaves, branch.children[k], error) : !APPEND(tree->branches, (Branch){0}, error))
            return false;
    }
    tree->branches.items[position] = branch;
    for (uint32_t k = 0; k < branch.count; ++k)
        if (!tree->nodes[branch.children[k]].count &&
            !collapse(tree, branch.targets[k], branch.children[k], depth + 1, error))
            return false;
    return true;
}

bool build_tree(Tree *tree, Error *error)
{
    if (!APPEND(tree->branches, (Branch){0}, error))
        return false;
    if (tree->primitive_count == 0)
        return true;
    build_binary_tree(tree);
    return collapse(tree, 0, 0, 0, error);
}
