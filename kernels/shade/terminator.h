// A coarse mesh with smooth normals would shadow itself, face by face, where light grazes it. There a shadow ray starts
// above the surface that the normals suggest. After Hanika, "Hacking the Shadow Terminator".
#ifndef KERNELS_SHADE_TERMINATOR_H
#define KERNELS_SHADE_TERMINATOR_H

#include "shade/surface.h"

// Of the light's angle to the face: above this, shadows are the mesh's own.
#define GRAZING_SINE 0.1F

// In its instance's space. A triangle's fourth corner has no weight.
typedef struct {
    float3 corners[4], normals[4];
    float weights[4];
} SmoothFace;

INLINE void find_smooth_triangle(Heap heap, Address normals, Hit hit, float time, float3 p, SmoothFace *face)
{
    LeafKeys keys = leaf_keys(heap, hit.leaf, time);
    for (uint k = 0; k < 4; ++k) {
        face->corners[k] = corner_between(keys, hit.lane, k % 3);
        face->normals[k] =
            blend_normals(heap, normals, keys, triangle_record(heap, hit)->vertices[k % 3], (float4)(1, 0, 0, 0));
    }
    float3 edge1 = face->corners[1] - face->corners[0], edge2 = face->corners[2] - face->corners[0];
    float3 product = exact_cross(edge1, edge2);
    float scale = 1 / largest(abs3(product));
    vstore4(corner_weights((p - face->corners[0]) * scale, edge1, edge2, product * scale), 0, face->weights);
}

// `p` is taken to lie on the parallelogram that is nearest to the patch.
INLINE void find_smooth_patch(Heap heap, Address normals, global const Patch *patch, float3 p, SmoothFace *face)
{
    for (uint k = 0; k < 4; ++k) {
        face->corners[k] = patch->corners[k].xyz;
        face->normals[k] = vertex_vector(heap, normals, patch->vertices[k]);
    }
    const float3 *c = face->corners;
    float3 along = (c[1] - c[0]) + (c[3] - c[2]), across = (c[2] - c[0]) + (c[3] - c[1]);
    float3 product = cross3(along, across);
    float scale = 1 / largest(abs3(product));
    float2 st = 0.5F + edge_shares(0.5F * scale * ((p - c[0]) + (p - c[1]) + (p - c[2]) + (p - c[3])), along, across,
                                   product * scale);
    float s = saturate1(st.x), t = saturate1(st.y);
    vstore4((float4)(1 - s, s, 1 - s, s) * (float4)(1 - t, 1 - t, t, t), 0, face->weights);
}

// The way up from the point, on the side that `side` gives. It is zero where the normals are all alike, and where they
// close in on each other.
OUTLINE float3 way_to_smooth_surface(Heap heap, const SurfacePoint *point, Hit hit, float time, float side)
{
    SmoothFace face;
    float3 p = into_instance(heap, hit.instance, time, AS_POINT, point->position), normal = 0;
    if (hit_triangle(hit))
        find_smooth_triangle(heap, point->surface->normals, hit, time, p, &face);
    else if (BVH_RECORD(heap, AnalyticShape, hit.leaf)->kind == SHAPE_PATCH)
        find_smooth_patch(heap, point->surface->normals, &BVH_RECORD(heap, AnalyticShape, hit.leaf)->as.patch, p,
                          &face);
    else
        return 0;
    for (uint k = 0; k < 4; ++k)
        normal += face.normals[k] * face.weights[k];
    float height = 0, size = 0;
    for (uint k = 0; k < 4; ++k) {
        height += face.weights[k] * max1(side * dot3(face.corners[k] - p, face.normals[k] - normal), 0.0F);
        size += face.weights[k] * largest(abs3(face.corners[k] - p));
    }
    if (!(height > 1e-5F * size && length_squared(normal) > 1e-6F))
        return 0;
    return out_of_instance(heap, hit.instance, time, AS_VECTOR, normal * (side * height / length_squared(normal)));
}

// Whether a shadow ray in this direction, a unit vector, may have to start higher.
INLINE bool grazes_smooth_face(const SurfacePoint *point, float3 direction)
{
    return (int)(times_sign(dot3(direction, point->face_normal), dot3(direction, point->normal)) < GRAZING_SINE) &
           (int)(length_squared(point->normal - point->face_normal) > 1e-8F) & (int)(point->surface->normals != 0);
}

// For such a ray: makes the point one of the smooth surface, if that lies above it. Returns whether it did. A ray from
// there can hit any face, the point's own too, so no light leaks through.
INLINE bool lift_point(Heap heap, SurfacePoint *point, Hit hit, float time, float3 direction)
{
    if (point->surface->sides) // a ray takes its medium from the side of the face that it leaves by
        return false;
    float side = times_sign(1.0F, dot3(direction, point->normal));
    float3 way = way_to_smooth_surface(heap, point, hit, time, side);
    if (largest(abs3(way)) == 0)
        return false;
    point->position = departure_point(point, point->face_normal * side) +
                      way * saturate1(1 - side * dot3(direction, point->face_normal) * (1 / GRAZING_SINE));
    point->face_normal = point->normal;
    return true;
}

#endif
