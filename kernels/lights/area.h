// Emitting triangles, spheres and other analytic shapes.
#ifndef KERNELS_LIGHTS_AREA_H
#define KERNELS_LIGHTS_AREA_H

#include "lights/moving.h"
#include "shade/surface.h"

// The radiance that leaves `point` against `direction`, before alpha.
INLINE float3 emitted_radiance(Heap heap, global const Light *light, const SurfacePoint *point, float3 direction)
{
    float3 front = light->kind == LIGHT_TRIANGLE ? light->as.triangle.normal.xyz : point->face_normal;
    bool is_lit = (light->flags & LIGHT_TWO_SIDED) | (dot3(front, direction) < 0);
    float3 texture = sharp_texture(heap, light->image, point);
    return keep_if(light->colour.xyz * max3(texture, (float3)(0.0F)), is_lit);
}

typedef struct {
    float3 a, b, c; // unit vectors to the corners
    float solid_angle;
} SphericalTriangle;

// A solid angle of 0 means that the triangle is so small that sampling its area, which is quicker, does nearly as well.
INLINE SphericalTriangle view_triangle(global const TriangleLight *triangle, float3 from)
{
    float3 a = triangle->corners[0].xyz - from, b = triangle->corners[1].xyz - from,
           c = triangle->corners[2].xyz - from;
    SphericalTriangle view = {0};
    if (triangle->normal.w * 9 < 0.25F * length_squared(a + b + c))
        return view;
    float3 inverse = 1 / root3((float3)(length_squared(a), length_squared(b), length_squared(c)));
    float volume = 2 * triangle->normal.w * abs1(dot3(a, triangle->normal.xyz)) * inverse.x * inverse.y * inverse.z;
    view = (SphericalTriangle){a * inverse.x, b * inverse.y, c * inverse.z, 0};
    float angle = 2 * angle_of(volume, 1 + dot3(view.a, view.b) + dot3(view.a + view.b, view.c));
    view.solid_angle = angle > 2e-3F && angle < 6.2F ? angle : 0;
    return view;
}

// Arvo's method: u.x cuts off a share of the solid angle at a point on the arc from a to c, and u.y picks
// a point between there and b.
INLINE float3 sample_spherical_triangle(SphericalTriangle view, float2 u)
{
    float2 half_area = circle_point(u.x * view.solid_angle * (0.25F * INVERSE_PI));
    float3 across = unit(view.c - view.a * dot3(view.c, view.a));
    // rise / run is the tangent of half the arc from a to the cut.
    float rise = half_area.y * (1 + dot3(view.a, view.b));
    float run = half_area.x * abs1(dot3(cross3(view.a, view.b), across)) - half_area.y * dot3(view.b, across);
    float3 cut = (view.a * (run * run - rise * rise) + across * (2 * rise * run)) / (run * run + rise * rise);
    float cos_arc = dot3(cut, view.b), height = 1 - u.y * (1 - cos_arc);
    return unit(view.b * height + (cut - view.b * cos_arc) * safe_root(u.y * (1 + height) / (1 + cos_arc)));
}

INLINE float area_to_solid_angle(float area, float3 normal, float3 direction, float distance)
{
    float pdf = distance * distance / (area * abs1(dot3(normal, direction)));
    return pdf < FAR_AWAY ? pdf : 0;
}

// How a point was drawn: evenly over a solid angle, or else as if evenly over an area.
typedef struct {
    float solid_angle, area;
} Spread;

// Sets `point`.
INLINE Spread sample_triangle(Heap heap, global const Light *light, float3 from, float2 u, SurfacePoint *point)
{
    global const TriangleLight *triangle = &light->as.triangle;
    float3 corner = triangle->corners[0].xyz, normal = triangle->normal.xyz;
    float3 edge1 = triangle->corners[1].xyz - corner, edge2 = triangle->corners[2].xyz - corner;
    SphericalTriangle view = view_triangle(triangle, from);
    if (view.solid_angle > 0) {
        float3 direction = sample_spherical_triangle(view, u);
        float distance = dot3(corner - from, normal) / dot3(direction, normal);
        point->position = from + direction * max1(distance, 0.0F);
    } else {
        float outward = root(u.x);
        point->position = corner + (edge1 * (1 - u.y) + edge2 * u.y) * outward;
    }
    point->face_normal = normal;
    point->error = 2 * POSITION_ERROR * largest(abs3(corner) + abs3(point->position - corner));
    if (light->flags & LIGHT_TEXTURED) {
        float4 weights = corner_weights(point->position - corner, edge1, edge2, cross3(edge1, edge2));
        set_triangle_uv(heap, point, (uint4)(vload3(0, triangle->vertices), 0), weights, edge1, edge2);
    }
    return (Spread){view.solid_angle, triangle->normal.w};
}

// 1 - cos of the half angle that a sphere fills, or 0 from inside it and from its surface.
INLINE float sphere_cap_depth(float4 sphere, float3 from)
{
    float sin_squared = square(sphere.w) / length_squared(sphere.xyz - from);
    return sin_squared < 0.9999F ? sin_squared / (1 + root(1 - sin_squared)) : 0;
}

// The quadric's area in its own space, or 1 for a patch's parameters.
INLINE float own_area(global const AnalyticShape *shape)
{
    global const Quadric *q = &shape->as.quadric;
    if (shape->kind == SHAPE_PATCH)
        return 1;
    return q->phi_max * (shape->kind == SHAPE_DISK ? 0.5F * (square(q->radius) - square(q->inner_radius))
                                                   : q->radius * (q->z_max - q->z_min));
}

// Returns the area that the whole shape would have if it were stretched everywhere as at the point.
OUTLINE float sample_shape_area(Heap heap, global const AnalyticShape *shape, float2 u, SurfacePoint *point)
{
    float stretch = 0;
    if (shape->kind == SHAPE_PATCH) {
        stretch = locate_on_patch(heap, point, &shape->as.patch, u);
    } else {
        global const Quadric *q = &shape->as.quadric;
        float z = lerp1(q->z_min, q->z_max, u.x), ring = q->radius;
        if (shape->kind == SHAPE_DISK)
            ring = root(lerp1(square(q->inner_radius), square(q->radius), u.x));
        else if (shape->kind == SHAPE_SPHERE)
            ring = safe_root(ring * ring - z * z);
        stretch =
            locate_on_quadric(point, shape, (float3)(ring * circle_point(u.y * q->phi_max * (0.5F * INVERSE_PI)), z));
    }
    return own_area(shape) * stretch;
}

INLINE Spread sample_shape(Heap heap, global const Light *light, float3 from, float2 u, SurfacePoint *point)
{
    global const AnalyticShape *shape = HEAP_RECORD(heap, AnalyticShape, light->as.shape.shape);
    float4 sphere = light->as.shape.sphere;
    float depth = light->kind == LIGHT_SPHERE ? sphere_cap_depth(sphere, from) : 0;
    if (depth == 0) {
        SurfacePoint on_shape = *point;
        float area = sample_shape_area(heap, shape, u, &on_shape);
        *point = on_shape;
        return (Spread){0, area};
    }
    float distance = length3(sphere.xyz - from);
    float3 local_direction = sample_cap(u, depth);
    // The normal, from the angles at the viewer and at the hit: no difference of large numbers.
    float2 sideways = local_direction.xy * (distance / sphere.w);
    float sin_squared = sideways.x * sideways.x + sideways.y * sideways.y, cosine = safe_root(1 - sin_squared);
    float3 local_normal = (float3)(sideways * local_direction.z - local_direction.xy * cosine,
                                   -sin_squared * sphere.w / distance - local_direction.z * cosine);
    float3 normal = from_basis(basis_around((sphere.xyz - from) / distance), local_normal);
    point->position = sphere.xyz + normal * sphere.w;
    point->face_normal = normal * facing_sign(point->surface);
    point->error = 2 * POSITION_ERROR * (largest(abs3(sphere.xyz)) + sphere.w);
    if (light->flags & LIGHT_TEXTURED)
        set_quadric_uv(point, shape, transform_point(&shape->as.quadric.to_local, point->position));
    return (Spread){2 * PI * depth, 0};
}

INLINE LightSample sample_area_light(Heap heap, global const Light *light, float3 from, float time, float2 u)
{
    Address track = light_track(light);
    Pose pose;
    if (track) {
        pose = track_pose(heap, track, time);
        from = unposed_point(&pose, from);
    }
    SurfacePoint point = {.surface = HEAP_RECORD(heap, Surface, light->surface)};
    LightSample sample;
    Spread spread = light->kind == LIGHT_TRIANGLE ? sample_triangle(heap, light, from, u, &point)
                                                  : sample_shape(heap, light, from, u, &point);
    float distance = length3(point.position - from);
    sample.direction = (point.position - from) / distance;
    sample.pdf = spread.solid_angle > 0
                     ? 1 / spread.solid_angle
                     : area_to_solid_angle(spread.area, point.face_normal, sample.direction, distance);
    sample.radiance = emitted_radiance(heap, light, &point, sample.direction);
    if (light->flags & LIGHT_TEXTURED)
        sample.radiance *= surface_alpha(heap, &point);
    point.error += 2 * POSITION_ERROR * distance;
    sample.target = departure_point(&point, -sample.direction);
    return track ? posed_sample(&pose, sample, point.face_normal) : sample;
}

// The density with which sample_area_light gives the ray's direction, when the ray hits the light at t.
INLINE float area_light_pdf(Heap heap, global const Light *light, float3 from, float3 direction, float t)
{
    if (light->kind == LIGHT_TRIANGLE) {
        global const TriangleLight *triangle = &light->as.triangle;
        float solid_angle = view_triangle(triangle, from).solid_angle;
        return solid_angle > 0 ? 1 / solid_angle
                               : area_to_solid_angle(triangle->normal.w, triangle->normal.xyz, direction, t);
    }
    float depth = light->kind == LIGHT_SPHERE ? sphere_cap_depth(light->as.shape.sphere, from) : 0;
    if (depth > 0)
        return 1 / (2 * PI * depth);
    global const AnalyticShape *shape = HEAP_RECORD(heap, AnalyticShape, light->as.shape.shape);
    SurfacePoint point = {0};
    float stretch = locate_on_shape(heap, &point, shape, from, direction, t);
    return area_to_solid_angle(own_area(shape) * stretch, point.face_normal, direction, t);
}

#endif
