// Hair and particles: curves and points.
#ifndef TESSERA_SCENE_STRANDS_H
#define TESSERA_SCENE_STRANDS_H

#include "base/maths.h"
#include "base/memory.h"
#include "shared/strands.h"

typedef enum { CURVE_BEZIER, CURVE_BSPLINE, CURVE_CATMULL_ROM, CURVE_LINEAR } CurveBasis;

enum { MAX_STRAND_VERTICES = 1 << 30 };

// Its radii and its normals are each spread evenly over its spans.
typedef struct {
    uint32_t first_vertex, vertex_count;
    uint32_t first_normal, normal_count;
} Curve;

typedef struct {
    uint32_t form; // STRAND_
    CurveBasis basis;
    uint32_t degree;        // of a Bezier curve or a B-spline
    bool repeats_u;         // each span's runs from 0 to 1, as in pbrt
    ARRAY(Float4) vertices; // w is the radius
    ARRAY(Float4) normals;  // of ribbons, or one a disk
    ARRAY(Curve) curves;    // points have none
} Strands;

// A cubic Bezier curve.
typedef struct {
    Vec3 controls[4];
} Span;

void free_strands(Strands *strands);

static inline bool are_points(const Strands *strands) { return strands->form >= STRAND_SPHERE; }
static inline size_t strand_count(const Strands *strands)
{
    return are_points(strands) ? strands->vertices.count : strands->curves.count;
}

// Each span has one vertex more than this.
static inline uint32_t span_degree(const Strands *strands)
{
    return strands->basis <= CURVE_BSPLINE ? strands->degree : 1;
}

// 0 if no curve of this basis has that many vertices.
uint32_t span_count(const Strands *strands, uint32_t vertex_count);
Span curve_span(const Strands *strands, const Curve *curve, uint32_t index, const Transform *transform);

// Strands stay round: their radii take the transform's mean scale.
static inline double radius_scale(const Transform *transform) { return cbrt(fabs(determinant(transform))); }

Bounds strand_bounds(const Strands *strands, const Transform *transform);

#endif
