// The geometry at a hit, and what all kinds of leaf use to fill it in.
#ifndef KERNELS_SHADE_SURFACE_POINT_H
#define KERNELS_SHADE_SURFACE_POINT_H

#include "shade/vertex_sets.h"
#include "trace/analytic.h"
#include "trace/ray.h"

// A few roundings of a float, relative to the numbers that went into a position.
#define POSITION_ERROR 0x1p-21F

typedef struct {
    float3 position;
    float3 face_normal, normal; // geometric and for shading, both on the front
    float3 dpdu, dpdv;          // these three only if the surface needs uv
    float2 uv;
    float error; // how far along the face normal the position may be from the true surface
    global const Surface *surface;
    uint face;
#ifdef FEATURE_MODELS
    VertexBlend blend;
    bool is_turned; // vertex normals put the front on the other side than the winding does
#endif
} SurfacePoint;

// Turns derivatives along two parameters of the face into derivatives along u and v. Uvs that span no area must leave
// textures unfiltered: there dpdv is zero, but a shader needs two tangents, and gets very long ones.
INLINE void set_tangents(SurfacePoint *point, float3 dpds, float3 dpdt, float2 duvds, float2 duvdt)
{
    float determinant = cross2(duvds, duvdt);
    if (abs1(determinant) > 1e-18F + 1e-6F * abs1(duvds.x * duvdt.y)) {
        point->dpdu = (dpds * duvdt.y - dpdt * duvds.y) / determinant;
        point->dpdv = (dpdt * duvds.x - dpds * duvdt.x) / determinant;
    } else {
        Basis basis = basis_around(point->face_normal);
        float length = min1(0x1p14F * largest(abs3(dpds) + abs3(dpdt)), 1e8F);
        point->dpdu = basis.x * length;
        point->dpdv = keep_if(basis.y * length, point->surface->flags & SURFACE_HAS_SHADER);
    }
}

// How much of each edge makes up `offset`. `normal` is the edges' cross product.
INLINE float2 edge_shares(float3 offset, float3 edge1, float3 edge2, float3 normal)
{
    float3 scaled = normal * (1 / length_squared(normal));
    return (float2)(dot3(cross3(offset, edge2), scaled), dot3(cross3(edge1, offset), scaled));
}

// The weights of a triangle's corners at `offset` from its first.
INLINE float4 corner_weights(float3 offset, float3 edge1, float3 edge2, float3 normal)
{
    float2 shares = edge_shares(offset, edge1, edge2, normal);
    float second = saturate1(shares.x), third = saturate1(shares.y);
    return (float4)(1 - second - third, second, third, 0);
}

// Vertex normals decide which side is the front, as in pbrt.
INLINE void set_vertex_normal(SurfacePoint *point, float3 blended)
{
    point->normal = unit_or(blended, point->face_normal);
#ifdef FEATURE_MODELS
    point->is_turned = dot3(point->face_normal, point->normal) < 0;
#endif
    point->face_normal = times_sign3(point->face_normal, dot3(point->face_normal, point->normal));
}

INLINE float facing_sign(global const Surface *surface) { return surface->flags & SURFACE_FLIPPED ? -1 : 1; }

// Sets the position, its error and both normals, by the triangle's winding. Returns the corners' weights.
INLINE float4 locate_in_plane(SurfacePoint *point, float3 corner, float3 edge1, float3 edge2, float3 near)
{
    // Scaled by a power of two, so that its square stays in a float's range whatever the triangle's size.
    float3 product = exact_cross(edge1, edge2);
    float scale = as_float(0x7f000000U - (as_uint(largest(abs3(product))) & 0x7f800000U));
    float3 normal = unit(product * scale), offset = near - corner;
    point->position = near - normal * dot3(offset, normal);
    point->error = POSITION_ERROR * dot3(abs3(normal), abs3(near) + abs3(offset));
    point->normal = point->face_normal = normal * facing_sign(point->surface);
    return corner_weights(offset * scale, edge1, edge2, product * scale);
}

#endif
