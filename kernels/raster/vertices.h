// From a sample's hit to its lattice, and from a vertex of that to the point that shades it.
#ifndef KERNELS_RASTER_VERTICES_H
#define KERNELS_RASTER_VERTICES_H

#include "base/random.h"
#include "raster/round_sheets.h"
#include "shared/materials.h"

// The side of a micropolygon, in pixels.
INLINE float wanted_cell(Heap heap, global const Frame *frame, global const Surface *surface, Address instance)
{
    float own_rate = instance ? HEAP_RECORD(heap, Instance, instance)->shading_samples : 0;
    return own_rate > 0 ? surface->cell * root(frame->raster.shading_samples / own_rate) : surface->cell;
}

// A hit's primitive, if it is neither a triangle nor a grid, is one of these.
typedef struct {
    global const Patch *patch;
    global const StrandLeaf *curve;
    Round round;
} Primitive;

INLINE Primitive find_primitive(Heap heap, Hit hit, const Moment *moment)
{
    global const AnalyticShape *shape = BVH_RECORD(heap, AnalyticShape, hit.leaf);
#ifdef FEATURE_STRANDS
    global const StrandLeaf *leaf = BVH_RECORD(heap, StrandLeaf, hit.leaf);
    if (shape->kind == SHAPE_STRANDS)
        return leaf->form <= STRAND_CYLINDER ? (Primitive){.curve = leaf}
               : leaf->form == STRAND_RIBBON ? (Primitive){.patch = HEAP_ELEMENT(heap, Patch, leaf->patches, hit.lane)}
                                             : (Primitive){.round = point_round(leaf, hit.lane, moment)};
#endif
    (void)moment;
    return shape->kind == SHAPE_PATCH ? (Primitive){.patch = &shape->as.patch}
                                      : (Primitive){.round = quadric_round(shape)};
}

INLINE Sheet find_sheet(Heap heap, Ray ray, Hit hit, const Moment *moment, float cell)
{
    (void)cell;
    if (hit_triangle(hit))
        return triangle_sheet(heap, ray, hit, moment);
    Primitive primitive = find_primitive(heap, hit, moment);
#ifdef FEATURE_STRANDS
    if (primitive.curve)
        return curve_sheet(primitive.curve, ray, hit, moment, cell);
#endif
    return primitive.patch ? patch_sheet(primitive.patch, ray, hit, moment)
                           : round_sheet(&primitive.round, ray, hit, moment);
}

// `ray` is in the space of the hit's instance, `time` is when the surface is shaded, and `at` gets the sample's place.
INLINE Lattice find_lattice(Heap heap, global const Frame *frame, Ray ray, Hit hit, float time, float2 *at)
{
    global const Camera *camera = &frame->camera;
    uint shade_at = frame->raster.shade_at;
    float cell = wanted_cell(heap, frame, HEAP_RECORD(heap, Surface, hit_face(heap, hit).x), hit.instance);

    if (hit_grid(heap, hit)) { // a pixel at the edge of a wide view is narrower than its distance says
        float pixel = camera->pixel_width + 0.7F * camera->pixel_spread * hit.t;
        return grid_lattice(heap, ray, hit, cell * pixel, shade_at, at);
    }
    Moment moment = moment_at(heap, camera, hit.instance, time);
    Sheet sheet = find_sheet(heap, ray, hit, &moment, cell);
    if (shade_at == SHADE_AT_CORNER && hit_triangle(hit))
        sheet.manner |= reversed_ways(heap, hit, sheet.manner >> APEX_SHIFT & 3);
    *at = sheet.at;
    return make_lattice(sheet, sheet.pixels / cell, shade_at);
}

INLINE Site find_site(Heap heap, Hit hit, const Lattice *lattice, float2 at, const Moment *moment)
{
    if (hit_triangle(hit))
        return triangle_site(heap, hit, lattice->manner, at, moment->time);
    if (hit_grid(heap, hit))
        return grid_site(heap, hit, at, moment);
    Primitive primitive = find_primitive(heap, hit, moment);
#ifdef FEATURE_STRANDS
    if (primitive.curve)
        return curve_site(primitive.curve, hit.lane, lattice, at, moment);
#endif
    return primitive.patch ? patch_site(primitive.patch, at, hit.lane) : round_site(&primitive.round, at, hit.lane);
}

// At an outline, or after a turn, the eye can be behind a vertex whose front the sample sees. It is mirrored.
INLINE float3 facing_direction(float3 direction, float3 normal)
{
    const float least_cosine = 0.02F;
    float cosine = -dot3(direction, normal);
    return cosine < least_cosine ? unit(direction + normal * (cosine - max1(-cosine, least_cosine))) : direction;
}

INLINE uint paths_at(Heap heap, global const Frame *frame, global const Surface *surface)
{
    global const Material *material = HEAP_RECORD(heap, Material, surface->material);
    global const Raster *raster = &frame->raster;
    if (raster->is_classic && material->shader && !(HEAP_RECORD(heap, ShaderUse, material->shader)->flags & USE_ASKS) &&
        !frame->film.fields[PASS_AO] && raster->fog_place != FOG_AT_POINTS)
        return 1;
    return material->shader || material->kind == MATERIAL_DIFFUSE ? raster->plain_ray_samples : raster->ray_samples;
}

// Blocks of 8 x 8 vertices share out one sequence, so that their noise cancels where blur or a filter mixes them. It
// depends on no address of the BVH's, which would change with the device and the geometry cache.
INLINE void set_sequence(Heap heap, global const Frame *frame, Hit hit, const Lattice *lattice, uint2 vertex,
                         float time, Point *point)
{
    uint2 face = hit_face(heap, hit);
    uint part = hit_triangle(hit) ? 0 : hit_grid(heap, hit) ? BVH_RECORD(heap, Grid, hit.leaf)->number : hit.lane;
    uint shift = point->paths > 1024 ? 0 : 3;
    const uint words[] = {face.x,
                          face.y,
                          part,
                          hit.instance ? HEAP_RECORD(heap, Instance, hit.instance)->rank : 0,
                          as_uint(time),
                          as_uint(lattice->cells.x),
                          as_uint(lattice->cells.y),
                          lattice->manner,
                          vertex.x >> shift,
                          vertex.y >> shift};
    point->key = frame->seed;
    for (uint k = 0; k < sizeof words / sizeof *words; ++k)
        point->key = hash32(point->key + words[k] + 1);
    point->first_index = shift ? index_in_block(vertex, point->paths) : 0;
}

// A few paths can miss a mirror that a mix picks by chance, and sharing only the points where they do would darken it.
INLINE bool may_hide_mirror(Heap heap, global const Surface *surface)
{
    return surface->flags & SURFACE_MAY_BE_SHARP &&
           HEAP_RECORD(heap, Material, surface->material)->kind == MATERIAL_MIX;
}

// `vertex` is its place, column and row. The point depends only on what tells the vertex from others, never on the
// sample that came first. A point gets no paths if its surface has no size at that time or may hide a mirror, and its
// samples then shade themselves.
INLINE Point vertex_point(Heap heap, global const Frame *frame, Hit hit, const Lattice *lattice, float4 vertex,
                          float time)
{
    Moment moment = moment_at(heap, &frame->camera, hit.instance, time);
    Site site = find_site(heap, hit, lattice, inset_place(lattice, vertex.xy), &moment);
    Sight sight = sight_of(&moment, site.position);
    float3 normal = site.normal * ((lattice->manner & SEEN_FROM_BEHIND ? -1.0F : 1.0F) / largest(abs3(site.normal)));
    normal = unit_or(posed_normal(&moment.pose, normal), 0);
    bool is_curve = hit_curve(heap, hit);
    float3 direction = is_curve ? sight.direction : facing_direction(sight.direction, normal);
    float3 origin = posed_point(&moment.pose, site.position) - direction * sight.distance;
    global const Surface *surface = HEAP_RECORD(heap, Surface, hit_face(heap, hit).x);
    float width = max1(wanted_cell(heap, frame, surface, hit.instance), 0.7F * site.size / sight.pixel);
    bool is_sound = !pose_is_flat(&moment.pose) && is_finite(length_squared(origin) + width) &&
                    (is_curve || length_squared(normal) > 0);
    uint4 words = pack_hit((Hit){sight.distance, hit.leaf, site.lane, hit.instance}, RAY_CAMERA);
    Point point = {(float4)(origin, width),
                   (float4)(direction, time),
                   (float4)(posed_vector(&moment.pose, site.spread), 0),
                   {words.x, words.y, words.z, words.w},
                   0,
                   0,
                   max((uint)((float)paths_at(heap, frame, surface) * lattice->share), 1U),
                   POINT_SHARED};
    set_sequence(heap, frame, hit, lattice, convert_uint2(vertex.zw), time, &point);
    point.paths = is_sound && !may_hide_mirror(heap, surface) ? point.paths : 0;
    return point;
}

#endif
