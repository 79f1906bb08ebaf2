// Quadrics, points and curves as sheets.
#ifndef KERNELS_RASTER_ROUND_SHEETS_H
#define KERNELS_RASTER_ROUND_SHEETS_H

#include "raster/sheets.h"

// A ball is shaded evenly all over, and so more densely on screen toward its outline.
#define BALL_SHARE 0.8F
// In sides of a square micropolygon.
#define LONGEST_CURVE_CELL 4.0F

// A surface of revolution. Its rows are circles.
typedef struct {
    uint kind; // SHAPE_
    Pose frame;
    float radius, sweep, height; // the last is a disk's
    float2 ends;                 // of the first row and the last: a polar angle, a height or a radius
} Round;

INLINE Round quadric_round(global const AnalyticShape *shape)
{
    global const Quadric *q = &shape->as.quadric;
    float2 ends = shape->kind == SHAPE_SPHERE ? (float2)(q->theta_min, q->theta_max)
                  : shape->kind == SHAPE_DISK ? (float2)(q->inner_radius, q->radius)
                                              : (float2)(q->z_min, q->z_max);
    return (Round){shape->kind, affine_pose(&q->from_local, &q->to_local), q->radius, q->phi_max, q->z_min, ends};
}

// `turn` is the cosine and sine of the azimuth.
INLINE Site round_site_at(const Round *round, float2 turn, float row)
{
    float2 slope = circle_point(row * (0.5F * INVERSE_PI));
    float3 normal = round->kind == SHAPE_SPHERE ? (float3)(turn * slope.y, slope.x)
                    : round->kind == SHAPE_DISK ? (float3)(0, 0, 1)
                                                : (float3)(turn, 0);
    float3 p = round->kind == SHAPE_SPHERE ? normal * round->radius
               : round->kind == SHAPE_DISK ? (float3)(turn * row, round->height)
                                           : (float3)(turn * round->radius, row);
    return (Site){posed_point(&round->frame, p), posed_normal(&round->frame, normal), 0, 0, 0};
}

INLINE Site round_site(const Round *round, float2 at, uint lane)
{
    Site site = round_site_at(round, circle_point(at.x * round->sweep * (0.5F * INVERSE_PI)),
                              lerp1(round->ends.x, round->ends.y, at.y));
    site.lane = lane;
    return site;
}

INLINE Sheet round_sheet(const Round *round, Ray ray, Hit hit, const Moment *moment)
{
    float3 position = ray.origin + ray.direction * hit.t, p = unposed_point(&round->frame, position);
    bool is_ball = round->kind == SHAPE_SPHERE, is_disk = round->kind == SHAPE_DISK;
    float3 outward = unit_or((float3)(p.xy, 0), (float3)(1, 0, 0)), around = (float3)(-outward.y, outward.x, 0);
    float row = is_ball ? polar_angle(p) : is_disk ? dot3(p, outward) : p.z, span = round->ends.y - round->ends.x;
    float3 normal = is_disk ? (float3)(0, 0, 1) : (float3)(p.xy, is_ball ? p.z : 0);
    float3 across = is_ball ? cross3(around, p) : is_disk ? outward : (float3)(0, 0, 1);
    Sight sight = sight_of(moment, position);
    float3 along = seen_step(moment, sight, posed_vector(&round->frame, around) * (round->radius * round->sweep),
                             is_disk ? depth_share(moment) : 1);
    across = seen_step(moment, sight, posed_vector(&round->frame, across) * span, is_ball ? 1 : depth_share(moment));
    return (Sheet){saturate2((float2)(azimuth(p) / round->sweep, (row - round->ends.x) / span)),
                   seen_pixels(along, across) * (is_ball ? BALL_SHARE : 1),
                   is_ball   ? round->ends
                   : is_disk ? round->ends / round->radius
                             : 1,
                   is_ball   ? (float2)(4, 2)
                   : is_disk ? (float2)(3, 1)
                             : (float2)(4, 1),
                   side_seen(unposed_vector(&round->frame, ray.direction), normal) | (is_ball ? IS_BALL : 0)};
}

#ifdef FEATURE_STRANDS

// Toward a point, in the instance's space.
INLINE float3 own_direction(const Moment *moment, float3 p)
{
    return unit(unposed_vector(&moment->pose, sight_of(moment, p).direction));
}

INLINE Round point_round(global const StrandLeaf *leaf, uint lane, const Moment *moment)
{
    float3 centre = piece_end(leaf, lane, 0);
    float radius = leaf->pieces[lane].radii[0];
    bool is_ball = leaf->form == STRAND_SPHERE;
    Basis axes = basis_around(is_ball                     ? (float3)(0, 0, 1)
                              : leaf->form == STRAND_DISK ? unit(piece_direction(leaf->pieces + lane, 0))
                                                          : -own_direction(moment, centre));
    return (Round){is_ball ? SHAPE_SPHERE : SHAPE_DISK,
                   {axes.x, axes.y, axes.z, centre, axes.x, axes.y, axes.z, 1, 0},
                   radius,
                   2 * PI,
                   0,
                   (float2)(0, is_ball ? PI : radius)};
}

// Rows run across the curve, as it faces the ray.
INLINE Sheet curve_sheet(global const StrandLeaf *leaf, Ray ray, Hit hit, const Moment *moment, float cell)
{
    Approach near = approach_piece(leaf, hit.lane, ray.origin, ray.direction);
    float3 start = piece_end(leaf, hit.lane, 0), chord = piece_end(leaf, hit.lane, 1) - start;
    float3 side = unit_or(cross3(ray.direction, chord), 0);
    float share = dot3(ray.origin + ray.direction * near.t - start, chord) / length_squared(chord);
    Sight sight = sight_of(moment, start + chord * 0.5F);
    float width = 2 * max1(leaf->pieces[hit.lane].radii[0], leaf->pieces[hit.lane].radii[1]);
    float2 pixels = (float2)(length3(seen_step(moment, sight, basis_around(unit(chord)).x * width, 1)),
                             length3(seen_step(moment, sight, chord, MOVING_DEPTH_SHARE)));
    // A thin curve's micropolygons keep their area by growing longer.
    float narrowness = clamp1(pixels.x / cell, 1 / LONGEST_CURVE_CELL, 1);
    pixels *= (float2)(1 / narrowness, narrowness);
    return (Sheet){saturate2((float2)(0.5F + 0.5F * dot3(near.offset, side) / near.radius, share)), pixels, 1, 1, 0};
}

INLINE Site curve_site(global const StrandLeaf *leaf, uint lane, const Lattice *lattice, float2 at,
                       const Moment *moment)
{
    float3 start = piece_end(leaf, lane, 0), chord = piece_end(leaf, lane, 1) - start, middle = start + chord * at.y;
    float radius = lerp1(leaf->pieces[lane].radii[0], leaf->pieces[lane].radii[1], at.y), across = 2 * at.x - 1;
    float3 direction = own_direction(moment, middle);
    float3 side = unit_or(cross3(direction, chord), basis_around(direction).x) * radius;
    float bulge = leaf->form == STRAND_CYLINDER ? radius * safe_root(1 - across * across) : 0;
    return (Site){middle + side * across - direction * bulge, 0, lattice->cells.x == 1 ? side : 0, 0, lane};
}

#endif

#endif
