// Picks a light in proportion to what it may give a point, by walking a tree that rates eight children at
// once. The rating follows Conty Estevez and Kulla, "Importance Sampling of Many Lights".
#ifndef KERNELS_LIGHTS_TREE_H
#define KERNELS_LIGHTS_TREE_H

#include "lights/sample.h"

INLINE float8 lanes(global const float *values) { return *(global const float8 *)values; }

INLINE float8 sine_from(float8 cosine) { return root8(max8(1 - cosine * cosine, 0.0F)); }

// cos(max(0, a - b)).
INLINE float8 cos_of_excess(float8 cos_a, float8 sin_a, float8 cos_b, float8 sin_b)
{
    return cos_a > cos_b ? (float8)(1.0F) : cos_a * cos_b + sin_a * sin_b;
}

// `normal` is zero for a point that takes light from all sides.
INLINE float8 rate_children(global const LightNode *node, float3 from, float3 normal)
{
    float8 x = lanes(node->centre[0]) - from.x, y = lanes(node->centre[1]) - from.y,
           z = lanes(node->centre[2]) - from.z;
    float8 distance_squared = x * x + y * y + z * z + 1e-30F, radius_squared = lanes(node->radius_squared);
    float8 inverse = 1 / root8(distance_squared);
    // The half angle that the bounds fill: everything, from inside them.
    float8 sin_squared = min8(radius_squared * inverse * inverse, 1.0F);
    float8 cos_bounds = sin_squared < 1 ? root8(1 - sin_squared) : (float8)(-1.0F);
    float8 sin_bounds = sin_squared < 1 ? root8(sin_squared) : (float8)(0.0F);

    float8 cos_axis = -(x * lanes(node->axis[0]) + y * lanes(node->axis[1]) + z * lanes(node->axis[2])) * inverse;
    cos_axis = lanes(node->two_sided) > 0 ? max8(cos_axis, -cos_axis) : cos_axis;
    float8 sin_axis = sine_from(cos_axis), cos_normals = lanes(node->cos_normals),
           sin_normals = lanes(node->sin_normals);
    float8 sin_outside = cos_axis > cos_normals ? (float8)(0.0F) : sin_axis * cos_normals - cos_axis * sin_normals;
    float8 emitted =
        cos_of_excess(cos_of_excess(cos_axis, sin_axis, cos_normals, sin_normals), sin_outside, cos_bounds, sin_bounds);
    emitted = emitted > lanes(node->cos_emission) ? emitted : (float8)(0.0F);

    float8 cos_normal = (x * normal.x + y * normal.y + z * normal.z) * inverse;
    float8 received = max8(cos_of_excess(cos_normal, sine_from(cos_normal), cos_bounds, sin_bounds), 0.0F);
    if (length_squared(normal) == 0)
        received = 1;
    return lanes(node->intensity) * emitted * received / (distance_squared + 0.25F * radius_squared);
}

INLINE float8 running_sums(float8 x)
{
    x += (float8)(0, x.s012, 0, x.s456);
    x += (float8)(0, 0, x.s01, 0, 0, x.s45);
    return x + (float8)(0, 0, 0, 0, x.s3333);
}

INLINE float element(float8 values, uint index) { return as_float(permute8(as_uint8(values), index).s0); }

INLINE global const LightNode *light_node(Heap heap, uint index)
{
    return HEAP_ELEMENT(heap, LightNode, scene_header(heap)->light_tree, index);
}

// Multiplies `chance` by that of the pick: by 0 if no light reaches the point.
INLINE uint pick_from_tree(Heap heap, float3 from, float3 normal, float u, float *chance)
{
    uint link = 0;
    for (int depth = 0; depth < LIGHT_TREE_MAX_DEPTH; ++depth) {
        global const LightNode *node = light_node(heap, link);
        float8 ratings = rate_children(node, from, normal), sums = running_sums(ratings);
        float pick = u * sums.s7;
        uint beyond = ~(less_equal_bits8(sums, pick) | less_equal_bits8(ratings, 0.0F)) & 255;
        if (!beyond)
            break;
        uint child = lowest_bit(beyond);
        float rating = element(ratings, child);
        *chance *= rating / sums.s7;
        link = node->children[child];
        if (link & LIGHT_TREE_LEAF)
            return link - LIGHT_TREE_LEAF;
        u = clamp1(1 + (pick - element(sums, child)) / rating, 0, ALMOST_ONE);
    }
    *chance = 0;
    return 0;
}

INLINE float chance_in_tree(Heap heap, global const Light *light, float3 from, float3 normal)
{
    float chance = 1;
    uint link = light->tree_link;
    for (int depth = 0; depth < LIGHT_TREE_MAX_DEPTH; ++depth) {
        global const LightNode *node = light_node(heap, link / LIGHT_TREE_WIDTH);
        float8 ratings = rate_children(node, from, normal);
        float rating = element(ratings, link % LIGHT_TREE_WIDTH);
        chance *= rating > 0 ? rating / running_sums(ratings).s7 : 0;
        if (link < LIGHT_TREE_WIDTH)
            break;
        link = node->parent_link;
    }
    return chance;
}

#endif
