// Each kind of flat face as a sheet, and back from a place in the sheet to the surface. All is in its instance's space.
#ifndef KERNELS_RASTER_SHEETS_H
#define KERNELS_RASTER_SHEETS_H

#include "raster/lattice.h"
#include "raster/sight.h"
#include "shade/surface.h"

// What stays still is seen edge on all the time, and needs little detail in depth.
#define STILL_DEPTH_SHARE 0.125F
#define MOVING_DEPTH_SHARE 0.5F

typedef struct {
    float3 position;
    float3 normal; // toward the sheet's front, of any length; 0 if it turns to face each ray
    float3 spread;
    float size; // of a micropolygon in render space, if the lattice does not set that
    uint lane;
} Site;

INLINE float depth_share(const Moment *moment) { return moment->moves ? MOVING_DEPTH_SHARE : STILL_DEPTH_SHARE; }

// Skewed cells are small for their sides, so they get somewhat longer ones.
INLINE float2 seen_pixels(float3 along, float3 across)
{
    float2 lengths = root3((float3)(length_squared(along), length_squared(across), 0)).xy;
    return lengths * clamp1(root(length3(cross3(along, across)) / (lengths.x * lengths.y)), 2.0F / 3, 1);
}

INLINE uint side_seen(float3 direction, float3 normal) { return dot3(direction, normal) > 0 ? SEEN_FROM_BEHIND : 0; }

INLINE float2 saturate2(float2 v) { return saturate3(v.xyy).xy; }

// The shares of a triangle's second and third corners.
INLINE float2 corner_shares(float3 offset, float3 edge1, float3 edge2, float3 product)
{
    float scale = 1 / largest(abs3(product));
    return saturate2(edge_shares(offset * scale, edge1, edge2, product * scale));
}

INLINE uint reversed_ways(Heap heap, Hit hit, uint apex)
{
    global const TriangleRecord *record = triangle_record(heap, hit);
    float sums[3];
    for (uint k = 0; k < 3; ++k) {
        uint corner = (apex + k) % 3;
        float2 uv = vertex_uv(heap, HEAP_RECORD(heap, Surface, record->surface), record->vertices[corner],
                              (float2)(corner > 0, corner > 1));
        sums[k] = uv.x + uv.y;
    }
    return (sums[2] < sums[1] ? REVERSED_X : 0) | (sums[1] + sums[2] < 2 * sums[0] ? REVERSED_Y : 0);
}

// Rows run parallel to the edge that looks shortest.
INLINE Sheet triangle_sheet(Heap heap, Ray ray, Hit hit, const Moment *moment)
{
    LeafKeys keys = leaf_keys(heap, hit.leaf, ray.time);
    float3 corner = corner_between(keys, hit.lane, 0), edge1 = corner_between(keys, hit.lane, 1) - corner,
           edge2 = corner_between(keys, hit.lane, 2) - corner, product = exact_cross(edge1, edge2);
    float2 shares = corner_shares(ray.origin + ray.direction * hit.t - corner, edge1, edge2, product);
    if (keys.later_keys) {
        keys = leaf_keys(heap, hit.leaf, moment->time);
        corner = corner_between(keys, hit.lane, 0);
        edge1 = corner_between(keys, hit.lane, 1) - corner;
        edge2 = corner_between(keys, hit.lane, 2) - corner;
    }
    Sight sight = sight_of(moment, corner + edge1 * shares.x + edge2 * shares.y);
    float depth = keys.later_keys ? MOVING_DEPTH_SHARE : depth_share(moment);
    edge1 = seen_step(moment, sight, edge1, depth);
    edge2 = seen_step(moment, sight, edge2, depth);
    // Of the edge opposite each corner. The factors keep rounding from deciding between equal ones.
    float3 squares =
        (float3)(length_squared(edge2 - edge1), 1.01F * length_squared(edge2), 1.02F * length_squared(edge1));
    uint apex = squares.x <= min1(squares.y, squares.z) ? 0 : squares.y <= squares.z ? 1 : 2;
    float first = max1(1 - shares.x - shares.y, 0.0F);
    float2 base = apex == 0 ? shares : apex == 1 ? (float2)(shares.y, first) : (float2)(first, shares.x);
    float2 lengths = root3((float3)(min1(squares.x, min1(squares.y, squares.z)), largest(squares), 0)).xy;
    float skew = clamp1(root(length3(cross3(edge1, edge2)) / (lengths.x * lengths.y)), 2.0F / 3, 1);
    return (Sheet){saturate2((float2)(base.y / (base.x + base.y), base.x + base.y)), lengths * skew, (float2)(0, 1), 1,
                   side_seen(ray.direction, product) | apex << APEX_SHIFT};
}

INLINE Site triangle_site(Heap heap, Hit hit, uint manner, float2 at, float time)
{
    LeafKeys keys = leaf_keys(heap, hit.leaf, time);
    uint apex = manner >> APEX_SHIFT & 3;
    float3 corner = corner_between(keys, hit.lane, apex),
           edge1 = corner_between(keys, hit.lane, (apex + 1) % 3) - corner,
           edge2 = corner_between(keys, hit.lane, (apex + 2) % 3) - corner;
    return (Site){corner + lerp3(edge1, edge2, at.x) * at.y, exact_cross(edge1, edge2), 0, 0, hit.lane};
}

INLINE Site patch_site(global const Patch *patch, float2 at, uint lane)
{
    global const float4 *c = patch->corners;
    float3 low = lerp3(c[0].xyz, c[1].xyz, at.x), across = lerp3(c[2].xyz, c[3].xyz, at.x) - low;
    return (Site){low + across * at.y, cross3(lerp3(c[1].xyz - c[0].xyz, c[3].xyz - c[2].xyz, at.y), across), 0, 0,
                  lane};
}

INLINE float3 longer_of(float3 a, float3 b) { return length_squared(a) > length_squared(b) ? a : b; }

INLINE Sheet patch_sheet(global const Patch *patch, Ray ray, Hit hit, const Moment *moment)
{
    float3 roots[2];
    patch_roots(patch, ray.origin, ray.direction, roots);
    bool is_second = roots[1].x != NO_ROOT && abs1(roots[1].x - hit.t) < abs1(roots[0].x - hit.t);
    float2 at = saturate3(is_second ? roots[1] : roots[0]).yz;
    Site site = patch_site(patch, at, 0);
    Sight sight = sight_of(moment, site.position);
    global const float4 *c = patch->corners;
    float3 along = seen_step(moment, sight, longer_of(c[1].xyz - c[0].xyz, c[3].xyz - c[2].xyz), depth_share(moment));
    float3 across = seen_step(moment, sight, longer_of(c[2].xyz - c[0].xyz, c[3].xyz - c[1].xyz), depth_share(moment));
    return (Sheet){at, seen_pixels(along, across), 1, 1, side_seen(ray.direction, site.normal)};
}

// The squares of how much an instance stretches each of its axes.
OUTLINE float3 squared_stretch(Heap heap, Address instance, float time)
{
    Pose pose = instance_pose(heap, instance, time);
    return (float3)(length_squared(pose.x), length_squared(pose.y), length_squared(pose.z));
}

// A diced grid has a lattice of its own vertices, unless it is much finer than this sample needs, as at a far instance.
// `cell` is the side of a micropolygon there, in render space.
INLINE Lattice grid_lattice(Heap heap, Ray ray, Hit hit, float cell, uint shade_at, float2 *at)
{
    global const Grid *grid = BVH_RECORD(heap, Grid, hit.leaf);
    GridView view = view_grid(heap, grid, ray.time);
    Micropolygon triangle = find_micropolygon(heap, &view, hit.lane);
    float3 product = exact_cross(triangle.edge1, triangle.edge2);
    float2 shares =
        corner_shares(ray.origin + ray.direction * hit.t - triangle.corner, triangle.edge1, triangle.edge2, product);
    float2 quad = convert_float2((int2)(hit.lane / 2 % GRID_SIDE, hit.lane / (2 * GRID_SIDE)));
    float2 size = convert_float2((int2)(grid->width, grid->height));
    float both = min1(shares.x + shares.y, 1.0F);
    *at = (quad + (hit.lane & 1 ? (float2)(shares.x, both) : (float2)(both, shares.y))) / size;
    float3 step = load_four(grid->step).xyz;
    float reach = (0.6F / 255) * cell * root(size.x * size.x + size.y * size.y);
    // The ray's length gives the instance's scale for next to nothing, but only along the ray.
    float stride = reach * root(length_squared(ray.direction) / length_squared(step));
    if (stride > 1 && hit.instance)
        stride = reach / root(dot3(step * step, squared_stretch(heap, hit.instance, ray.time)));
    stride = power_of_two_above(max1(stride, 1.0F));
    int2 is_centred = (1.5F * size <= stride) | -(shade_at == SHADE_AT_CENTRE);
    float2 cells = -round_down2(-size / stride),
           parts = MIN(size / stride, 1.0F) * (is_centred ? 1 : cells / (cells + 1));
    return (Lattice){cells, 1, power_of_two_above(max1(parts.x * parts.y, 0x1p-10F)),
                     side_seen(ray.direction, product) | (is_centred.x & CENTRED_X) | (is_centred.y & CENTRED_Y)};
}

INLINE bool has_plane(Micropolygon triangle)
{
    float scale = 1 / (length_squared(triangle.edge1) + length_squared(triangle.edge2));
    return length_squared(cross3(triangle.edge1, triangle.edge2) * scale) > 1e-6F;
}

// A grid's side may be collapsed, so a vertex takes the nearest of the triangles around it that has a plane.
INLINE Site grid_site(Heap heap, Hit hit, float2 at, const Moment *moment)
{
    global const Grid *grid = BVH_RECORD(heap, Grid, hit.leaf);
    GridView view = view_grid(heap, grid, moment->time);
    int2 size = (int2)(grid->width, grid->height), quad = min(convert_int2(at * convert_float2(size)), size - 1);
    float2 within = at * convert_float2(size) - convert_float2(quad);
    uint lane = 2 * (GRID_SIDE * quad.y + quad.x) + (within.y > within.x);
    Micropolygon triangle = find_micropolygon(heap, &view, lane);
    float2 shares = lane & 1 ? (float2)(within.x, within.y - within.x) : (float2)(within.x - within.y, within.y);
    float3 position = triangle.corner + triangle.edge1 * shares.x + triangle.edge2 * shares.y;
    float nearest = has_plane(triangle) ? 0 : INFINITY;
    for (int k = 0; k < 18 && nearest > 0; ++k) {
        int2 other = clamp(quad + (int2)(k / 2 % 3 - 1, k / 6 - 1), (int2)(0), size - 1);
        uint other_lane = 2 * (GRID_SIDE * other.y + other.x) + k % 2;
        Micropolygon candidate = find_micropolygon(heap, &view, other_lane);
        float distance = length_squared(candidate.corner + (candidate.edge1 + candidate.edge2) * (1.0F / 3) - position);
        if (distance < nearest && has_plane(candidate)) {
            nearest = distance;
            lane = other_lane;
            triangle = candidate;
        }
    }
    position = lerp3(position, triangle.corner + (triangle.edge1 + triangle.edge2) * (1.0F / 3), 0x1p-8F);
    float shortest = min1(length_squared(posed_vector(&moment->pose, triangle.edge1)),
                          length_squared(posed_vector(&moment->pose, triangle.edge2)));
    return (Site){position, exact_cross(triangle.edge1, triangle.edge2), 0, root(shortest), lane};
}

#endif
