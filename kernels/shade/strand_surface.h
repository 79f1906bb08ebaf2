// The geometry at a hit on a curve or a point.
#ifndef KERNELS_SHADE_STRAND_SURFACE_H
#define KERNELS_SHADE_STRAND_SURFACE_H

#include "shade/surface_point.h"
#include "trace/pieces.h"

#ifdef FEATURE_STRANDS

// Sets u and dpdu, and returns the unit tangent.
INLINE float3 follow_curve(SurfacePoint *point, global const StrandLeaf *leaf, uint lane, float share)
{
    global const StrandPiece *piece = leaf->pieces + lane;
    float3 chord = piece_end(leaf, lane, 1) - piece_end(leaf, lane, 0);
    float3 tangent = lerp3(piece_direction(piece, 0), piece_direction(piece, 1), leaf->is_polyline ? 1 : share);
    tangent = unit_or(tangent, (float3)(1, 0, 0));
    point->uv.x = lerp1(piece->u[0], piece->u[1], share) - round_down(piece->u[0]);
    point->dpdu = tangent * (length3(chord) / max1(piece->u[1] - piece->u[0], 1e-9F));
    return tangent;
}

INLINE void locate_on_curve(SurfacePoint *point, global const StrandLeaf *leaf, uint lane, Ray ray)
{
    Approach near = approach_piece(leaf, lane, ray.origin, ray.direction);
    float3 tangent = follow_curve(point, leaf, lane, near.share);
    float3 side = unit_or(cross3(ray.direction, tangent), basis_around(tangent).x), facing = cross3(side, tangent);
    float across = times_sign(min1(length3(near.offset) / near.radius, 1.0F), dot3(near.offset, side));
    float sine = leaf->form == STRAND_CYLINDER ? across : 0, cosine = safe_root(1 - sine * sine);
    point->uv.y = 0.5F + 0.5F * across;
    point->normal = point->face_normal = facing * cosine + side * sine;
    point->dpdv = (side * cosine - facing * sine) * (2 * near.radius);
}

INLINE void locate_on_ribbon(Heap heap, SurfacePoint *point, global const StrandLeaf *leaf, Hit hit, Ray ray)
{
    float3 roots[2];
    ribbon_roots(heap, leaf, hit.lane, ray.origin, ray.direction, roots);
    bool is_second = roots[1].x != NO_ROOT && abs1(roots[1].x - hit.t) < abs1(roots[0].x - hit.t);
    float3 met = saturate3(is_second ? roots[1] : roots[0]);
    global const float4 *corners = HEAP_ELEMENT(heap, Patch, leaf->patches, hit.lane)->corners;
    float3 low = lerp3(corners[0].xyz, corners[1].xyz, met.y);
    float3 along = lerp3(corners[1].xyz - corners[0].xyz, corners[3].xyz - corners[2].xyz, met.z);
    float3 tangent = follow_curve(point, leaf, hit.lane, met.y);
    point->uv.y = met.z;
    point->dpdv = lerp3(corners[2].xyz, corners[3].xyz, met.y) - low;
    point->position = low + point->dpdv * met.z;
    point->face_normal = unit_or(cross3(point->dpdv, unit_or(along, tangent)), basis_around(tangent).x);
    point->normal = unit_or(cross3(point->dpdv, tangent), point->face_normal);
}

// A sphere has the u and v of pbrt's, around z. A disk has those of the square around it.
INLINE void locate_on_point(SurfacePoint *point, global const StrandLeaf *leaf, uint lane, Ray ray)
{
    float3 centre = piece_end(leaf, lane, 0), arm = point->position - centre, normal = -unit(ray.direction);
    float radius = leaf->pieces[lane].radii[0];
    if (leaf->form == STRAND_SPHERE) {
        normal = unit_or(arm, normal);
        arm = normal * radius;
        if (point->surface->flags & SURFACE_NEEDS_UV) {
            float ring = max1(length3((float3)(normal.xy, 0)), 1e-6F);
            point->uv = (float2)(azimuth(normal) * 0.5F, PI - polar_angle(normal)) * INVERSE_PI;
            point->dpdu = (float3)(-arm.y, arm.x, 0) * (2 * PI);
            point->dpdv = (float3)(arm.xy * (normal.z / ring), -ring * radius) * -PI;
        }
    } else {
        normal = leaf->form == STRAND_DISK ? unit(piece_direction(leaf->pieces + lane, 0)) : normal;
        Basis basis = basis_around(normal);
        arm -= normal * dot3(arm, normal);
        point->uv = 0.5F + to_basis(basis, arm).xy / (2 * radius);
        point->dpdu = basis.x * (2 * radius);
        point->dpdv = basis.y * (2 * radius);
    }
    point->position = centre + arm;
    point->normal = point->face_normal = normal;
}

// `ray` is in the space of the hit's instance.
INLINE void locate_on_strands(Heap heap, SurfacePoint *point, Hit hit, Ray ray)
{
    global const StrandLeaf *leaf = BVH_RECORD(heap, StrandLeaf, hit.leaf);
    point->surface = HEAP_RECORD(heap, Surface, leaf->surface);
    point->face = leaf->pieces[hit.lane].strand;
    point->position = ray.origin + ray.direction * hit.t;
    if (leaf->form <= STRAND_CYLINDER)
        locate_on_curve(point, leaf, hit.lane, ray);
    else if (leaf->form == STRAND_RIBBON)
        locate_on_ribbon(heap, point, leaf, hit, ray);
    else
        locate_on_point(point, leaf, hit.lane, ray);
    point->normal *= facing_sign(point->surface);
    point->face_normal *= facing_sign(point->surface);
    float3 chord = piece_end(leaf, hit.lane, 1) - piece_end(leaf, hit.lane, 0);
    point->error = 2 * POSITION_ERROR * (largest(abs3(point->position) + abs3(chord)) + leaf->reaches[hit.lane]);
}

// The vertices around the hit, and their weights at `p`, for attributes. A curve's vertices are spread evenly over its
// spans.
INLINE float4 strand_weights(Heap heap, Hit hit, float3 p, uint4 *vertices)
{
    global const StrandLeaf *leaf = BVH_RECORD(heap, StrandLeaf, hit.leaf);
    global const StrandPiece *piece = leaf->pieces + hit.lane;
    *vertices = piece->strand;
    if (leaf->form >= STRAND_SPHERE)
        return (float4)(1, 0, 0, 0);
    uint first = *HEAP_ELEMENT(heap, uint, leaf->first_vertices, piece->strand);
    uint steps = *HEAP_ELEMENT(heap, uint, leaf->first_vertices, piece->strand + 1) - first - 1;
    float3 start = piece_end(leaf, hit.lane, 0), chord = piece_end(leaf, hit.lane, 1) - start;
    float share = dot3(p - start, chord) / max1(length_squared(chord), 1e-36F);
    uint spans = leaf->span_step ? (steps + 1 - leaf->span_overlap) / leaf->span_step : 1;
    float rate = (float)steps / (float)spans;
    // The piece alone picks the vertices, so that the shading point and its neighbours have the same ones.
    uint base = min((uint)(int)(piece->u[0] * rate + 1e-3F), steps - 1);
    *vertices = first + min(base + (uint4)(0, 1, 2, 3), steps);
    float position = lerp1(piece->u[0], piece->u[1], share) * rate - (float)base;
    float step = clamp1(round_down(position), 0, (float)min(steps - base - 1, 2U)), second = position - step;
    float4 weights = (float4)(1 - second, second, 0, 0);
    return step == 0 ? weights : step == 1 ? weights.wxyz : weights.zwxy;
}

#endif

#endif
