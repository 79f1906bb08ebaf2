// Where a ray meets spheres, cylinders, disks and bilinear patches.
#ifndef KERNELS_TRACE_ANALYTIC_H
#define KERNELS_TRACE_ANALYTIC_H

#include "base/maths.h"
#include "shared/geometry.h"

// Up to two distances; NO_ROOT fills the rest. A ray that is `leaving` the shape starts on it.
#define NO_ROOT (-1.0F)

INLINE bool quadric_holds(global const Quadric *quadric, float3 p)
{
    return p.z >= quadric->z_min && p.z <= quadric->z_max &&
           (quadric->phi_max >= 2 * PI || azimuth(p) <= quadric->phi_max);
}

// A sphere, or with `axes` = (1, 1, 0) a cylinder.
INLINE float2 round_roots(global const Quadric *quadric, float3 origin, float3 direction, float3 axes, bool leaving)
{
    float3 o = origin * axes, d = direction * axes;
    float inverse_a = 1 / length_squared(d), middle = -dot3(o, d) * inverse_a;
    // Measuring from the closest approach keeps small, distant shapes round.
    float half_chord_squared = (square(quadric->radius) - length_squared(o + middle * d)) * inverse_a;
    if (!(half_chord_squared >= 0))
        return NO_ROOT;
    float half_chord = root(half_chord_squared);
    float2 t = (float2)(middle - half_chord, middle + half_chord);
    if (leaving)
        t = (float2)(NO_ROOT, middle > 0 ? t.y : NO_ROOT);
    if (quadric->is_whole)
        return t;
    return (float2)(quadric_holds(quadric, origin + t.x * direction) ? t.x : NO_ROOT,
                    quadric_holds(quadric, origin + t.y * direction) ? t.y : NO_ROOT);
}

INLINE float disk_root(global const Quadric *disk, float3 origin, float3 direction)
{
    float t = (disk->z_min - origin.z) / direction.z;
    float3 p = (float3)(origin.xy + t * direction.xy, disk->z_min);
    float squared = p.x * p.x + p.y * p.y;
    bool inside = squared <= square(disk->radius) && squared >= square(disk->inner_radius);
    return inside && quadric_holds(disk, p) ? t : NO_ROOT;
}

INLINE float cross2(float2 a, float2 b) { return a.x * b.y - a.y * b.x; }

// How far a patch reaches past its sides, in its parameters.
#define PATCH_MARGIN 2e-5F

// Solves in a frame that looks along the ray. Neighbours round their shared corners alike there, so a
// margin for the solver's own error is enough to leave no cracks. Gives (t, u, v) of each root.
INLINE void patch_roots(global const Patch *patch, float3 origin, float3 direction, float3 roots[2])
{
    float speed = length3(direction);
    Basis view = basis_around(direction / speed);
    float3 c[4];
#pragma unroll
    for (int k = 0; k < 4; ++k)
        c[k] = to_basis(view, patch->corners[k].xyz - origin);
    // The line from edge v = 0 to edge v = 1 at u must pass through the ray.
    float2 low = c[1].xy - c[0].xy, high = c[3].xy - c[2].xy, side = c[2].xy - c[0].xy, twist = high - low;
    float a = cross2(low, twist), b = cross2(c[0].xy, twist) + cross2(low, side), constant_term = cross2(c[0].xy, side);
    float discriminant = b * b - 4 * a * constant_term;
    float q = -0.5F * (b + times_sign(safe_root(discriminant), b));
#pragma unroll
    for (int k = 0; k < 2; ++k) {
        float u = k ? q / a : constant_term / q;
        float3 start = lerp3(c[0], c[1], u), across = lerp3(c[2], c[3], u) - start;
        float v = -(start.x * across.x + start.y * across.y) / (across.x * across.x + across.y * across.y);
        bool inside =
            discriminant >= 0 && abs1(u - 0.5F) <= 0.5F + PATCH_MARGIN && abs1(v - 0.5F) <= 0.5F + PATCH_MARGIN;
        roots[k] = (float3)(inside ? (start.z + v * across.z) / speed : NO_ROOT, u, v);
    }
}

INLINE float2 analytic_roots(global const AnalyticShape *shape, float3 origin, float3 direction, bool leaving)
{
    if (shape->kind == SHAPE_PATCH) {
        float3 roots[2];
        patch_roots(&shape->as.patch, origin, direction, roots);
        return (float2)(roots[0].x, roots[1].x);
    }
    global const Quadric *quadric = &shape->as.quadric;
    origin = transform_point(&quadric->to_local, origin);
    direction = transform_vector(&quadric->to_local, direction);
    if (shape->kind == SHAPE_DISK)
        return (float2)(leaving ? NO_ROOT : disk_root(quadric, origin, direction), NO_ROOT);
    return round_roots(quadric, origin, direction, (float3)(1, 1, shape->kind == SHAPE_SPHERE), leaving);
}

#endif
