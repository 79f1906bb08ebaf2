#include "render/light_tree.h"

#include "geometry/tree.h"

_Static_assert((int)LIGHT_TREE_WIDTH == (int)BVH_WIDTH && (int)LIGHT_TREE_MAX_DEPTH >= (int)BVH_MAX_DEPTH,
               "it has a BVH's shape");

// Rounding must never rate a light that does reach a point as 0.
static const double ANGLE_MARGIN = 2e-3;

static double angle_between(Vec3 a, Vec3 b) { return acos(clamp(vec_dot(a, b), -1, 1)); }

static LightReach join(const LightReach *const *parts, uint32_t count)
{
    LightReach all = {.bounds = empty_bounds()};
    for (uint32_t k = 0; k < count; ++k) {
        all.bounds = bounds_union(all.bounds, parts[k]->bounds);
        all.intensity += parts[k]->intensity;
        all.emission_angle = most(all.emission_angle, parts[k]->emission_angle);
        all.is_two_sided |= parts[k]->is_two_sided;
        bool is_opposed = parts[k]->is_two_sided && vec_dot(all.axis, parts[k]->axis) < 0;
        all.axis = vec_add(all.axis, vec_scale(parts[k]->axis, is_opposed ? -1 : 1));
    }
    all.axis = vec_length(all.axis) > 1e-6 ? vec_unit(all.axis) : (Vec3){0, 0, 1};
    for (uint32_t k = 0; k < count; ++k) {
        double angle = angle_between(all.axis, parts[k]->axis);
        all.normal_angle =
            most(all.normal_angle, (all.is_two_sided ? least(angle, M_PI - angle) : angle) + parts[k]->normal_angle);
        all.radius = most(all.radius, vec_length(vec_sub(bounds_centre(parts[k]->bounds), bounds_centre(all.bounds))) +
                                          parts[k]->radius);
    }
    all.radius = least(all.radius, vec_length(vec_sub(all.bounds.upper, all.bounds.lower)) / 2);
    return all;
}

// Intensities are relative to `brightest`, so that their ratings fit a float.
static void describe_child(LightNode *node, uint32_t k, const LightReach *reach, double brightest)
{
    Float4 centre = vec_float4(bounds_centre(reach->bounds), 0), axis = vec_float4(reach->axis, 0);
    const float centres[3] = {centre.x, centre.y, centre.z}, axes[3] = {axis.x, axis.y, axis.z};
    for (int c = 0; c < 3; ++c) {
        node->centre[c][k] = centres[c];
        node->axis[c][k] = axes[c];
    }
    double normal_angle = least(reach->normal_angle + ANGLE_MARGIN, M_PI);
    node->radius_squared[k] = (float)(reach->radius * reach->radius);
    node->cos_normals[k] = (float)cos(normal_angle);
    node->sin_normals[k] = (float)sin(normal_angle);
    node->cos_emission[k] = (float)cos(least(reach->emission_angle + ANGLE_MARGIN, M_PI / 2));
    node->two_sided[k] = reach->is_two_sided;
    node->intensity[k] = (float)most(reach->intensity / brightest, 1e-20);
}

// Children come after their parents, so going backward finds their reaches ready.
static void fill_nodes(const Tree *tree, const LightReach *reaches, double brightest, LightReach *joined, Light *lights,
                       LightNode *nodes)
{
    for (size_t position = tree->branches.count; position-- > 0;) {
        const Branch *branch = tree->branches.items + position;
        const LightReach *parts[LIGHT_TREE_WIDTH];
        for (uint32_t k = 0; k < branch->count; ++k) {
            const BinaryNode *child = tree->nodes + branch->children[k];
            uint32_t index = child->count ? tree->primitives[child->first].face : branch->targets[k];
            parts[k] = child->count ? reaches + index : joined + index;
            *(child->count ? &lights[index].tree_link : &nodes[index].parent_link) =
                (uint32_t)position * LIGHT_TREE_WIDTH + k;
            nodes[position].children[k] = index + (child->count ? LIGHT_TREE_LEAF : 0);
            describe_child(nodes + position, k, parts[k], brightest);
        }
        joined[position] = join(parts, branch->count);
    }
}

static bool sort_lights(const LightReach *reaches, size_t count, Tree *tree, Error *error)
{
    size_t shining = 0;
    Bounds all = empty_bounds();
    for (size_t i = 0; i < count; ++i) {
        shining += reaches[i].intensity > 0;
        all = reaches[i].intensity > 0 ? bounds_union(all, reaches[i].bounds) : all;
    }
    if (!create_tree(tree, shining, error))
        return false;
    // Points in a row have boxes without area, which would give the builder nothing to go by.
    Vec3 margin = vec_splat(1e-3 * vec_length(vec_sub(all.upper, all.lower)));
    for (uint32_t i = 0, next = 0; i < count; ++i)
        if (reaches[i].intensity > 0)
            tree->primitives[next++] = make_primitive(
                (Bounds){vec_sub(reaches[i].bounds.lower, margin), vec_add(reaches[i].bounds.upper, margin)},
                PRIMITIVE_SOLITARY, i);
    bool done = false;
#pragma omp parallel default(shared) if (shining > 16384)
#pragma omp single
    done = build_tree(tree, error);
    return done;
}

bool build_light_tree(const LightReach *reaches, Light *lights, size_t count, Heap *heap, Error *error)
{
    double brightest = 0;
    for (size_t i = 0; i < count; ++i)
        brightest = most(brightest, reaches[i].intensity);
    if (brightest == 0)
        return true;
    Tree tree;
    LightReach *joined =
        sort_lights(reaches, count, &tree, error) ? ALLOCATE(LightReach, tree.branches.count, error) : NULL;
    Address nodes = joined ? heap_allocate(heap, tree.branches.count * sizeof(LightNode), 64, error) : 0;
    if (nodes)
        fill_nodes(&tree, reaches, brightest, joined, lights, heap_at(heap, nodes));
    heap_header(heap)->light_tree = nodes;
    free(joined);
    free_tree(&tree);
    return nodes != 0;
}
