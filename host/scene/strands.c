#include "scene/strands.h"

void free_strands(Strands *strands)
{
    free(strands->vertices.items);
    free(strands->normals.items);
    free(strands->curves.items);
    *strands = (Strands){0};
}

uint32_t span_count(const Strands *strands, uint32_t vertex_count)
{
    uint32_t degree = span_degree(strands);
    if (vertex_count <= degree)
        return 0;
    if (strands->basis == CURVE_BEZIER)
        return (vertex_count - 1) % degree ? 0 : (vertex_count - 1) / degree;
    return vertex_count - degree;
}

static Vec3 blend(Vec3 a, Vec3 b, double t) { return vec_add(a, vec_scale(vec_sub(b, a), t)); }

static Span quadratic_span(Vec3 a, Vec3 b, Vec3 c) { return (Span){{a, blend(b, a, 1. / 3), blend(b, c, 1. / 3), c}}; }

static Span bspline_span(const Vec3 p[4])
{
    Vec3 second = blend(p[1], p[2], 1. / 3), third = blend(p[2], p[1], 1. / 3);
    return (Span){
        {blend(blend(p[1], p[0], 1. / 3), second, 0.5), second, third, blend(third, blend(p[2], p[3], 1. / 3), 0.5)}};
}

// Beyond its ends, the curve's vertices go straight on.
static Span catmull_rom_span(const Float4 *vertices, uint32_t count, uint32_t index, Vec3 a, Vec3 b,
                             const Transform *transform)
{
    Vec3 before = index ? transform_point(transform, vec_load(&vertices[index - 1].x)) : blend(a, b, -1);
    Vec3 after = index + 2 < count ? transform_point(transform, vec_load(&vertices[index + 2].x)) : blend(b, a, -1);
    return (Span){
        {a, vec_add(a, vec_scale(vec_sub(b, before), 1. / 6)), vec_add(b, vec_scale(vec_sub(a, after), 1. / 6)), b}};
}

Span curve_span(const Strands *strands, const Curve *curve, uint32_t index, const Transform *transform)
{
    const Float4 *vertices = strands->vertices.items + curve->first_vertex;
    uint32_t degree = span_degree(strands);
    uint32_t first = strands->basis == CURVE_BEZIER ? index * degree : index;
    Vec3 p[4] = {{0}};
    for (uint32_t k = 0; k <= degree; ++k)
        p[k] = transform_point(transform, vec_load(&vertices[first + k].x));
    switch (strands->basis) {
    case CURVE_BEZIER: return degree == 2 ? quadratic_span(p[0], p[1], p[2]) : (Span){{p[0], p[1], p[2], p[3]}};
    case CURVE_BSPLINE:
        return degree == 2 ? quadratic_span(blend(p[0], p[1], 0.5), p[1], blend(p[1], p[2], 0.5)) : bspline_span(p);
    case CURVE_CATMULL_ROM: return catmull_rom_span(vertices, curve->vertex_count, index, p[0], p[1], transform);
    default: return (Span){{p[0], blend(p[0], p[1], 1. / 3), blend(p[1], p[0], 1. / 3), p[1]}};
    }
}

// Only a Catmull-Rom curve leaves the hull of its vertices.
Bounds strand_bounds(const Strands *strands, const Transform *transform)
{
    Bounds bounds = empty_bounds();
    double radius = 0;
    for (size_t i = 0; i < strands->vertices.count; ++i) {
        bounds = bounds_with(bounds, transform_point(transform, vec_load(&strands->vertices.items[i].x)));
        radius = most(radius, strands->vertices.items[i].w);
    }
    for (size_t i = 0; strands->basis == CURVE_CATMULL_ROM && i < strands->curves.count; ++i) {
        const Curve *curve = strands->curves.items + i;
        for (uint32_t k = 0; k + 1 < curve->vertex_count; ++k) {
            Span span = curve_span(strands, curve, k, transform);
            bounds = bounds_with(bounds_with(bounds, span.controls[1]), span.controls[2]);
        }
    }
    Vec3 margin = vec_splat(radius * radius_scale(transform));
    return (Bounds){vec_sub(bounds.lower, margin), vec_add(bounds.upper, margin)};
}
