// Vectors, boxes and affine transforms, in double. Only what goes to the device is rounded to float.
#ifndef TESSERA_BASE_MATHS_H
#define TESSERA_BASE_MATHS_H

#include "shared/types.h"

#include <math.h>
#include <stdbool.h>

typedef struct {
    double x, y, z;
} Vec3;

typedef struct {
    Vec3 lower, upper;
} Bounds;

// The upper three rows of a matrix that transforms column vectors.
typedef struct {
    double m[3][4];
} Transform;

static inline Vec3 vec_add(Vec3 a, Vec3 b) { return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vec3 vec_sub(Vec3 a, Vec3 b) { return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vec3 vec_scale(Vec3 v, double s) { return (Vec3){v.x * s, v.y * s, v.z * s}; }
static inline Vec3 vec_splat(double s) { return (Vec3){s, s, s}; }
static inline double vec_dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline Vec3 vec_cross(Vec3 a, Vec3 b)
{
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static inline double vec_length(Vec3 v) { return sqrt(vec_dot(v, v)); }
static inline double vec_mean(Vec3 v) { return (v.x + v.y + v.z) / 3; }
static inline Vec3 vec_load(const float *v) { return (Vec3){v[0], v[1], v[2]}; }
static inline void vec_store(float *to, Vec3 v)
{
    to[0] = (float)v.x;
    to[1] = (float)v.y;
    to[2] = (float)v.z;
}
static inline Vec3 vec_xyz(Float4 v) { return (Vec3){v.x, v.y, v.z}; }
static inline Float4 vec_float4(Vec3 v, double w) { return (Float4){(float)v.x, (float)v.y, (float)v.z, (float)w}; }
static inline double least(double a, double b) { return a < b ? a : b; }
static inline double most(double a, double b) { return a > b ? a : b; }
static inline double clamp(double x, double low, double high) { return least(most(x, low), high); }
static inline Vec3 vec_min(Vec3 a, Vec3 b) { return (Vec3){least(a.x, b.x), least(a.y, b.y), least(a.z, b.z)}; }
static inline Vec3 vec_max(Vec3 a, Vec3 b) { return (Vec3){most(a.x, b.x), most(a.y, b.y), most(a.z, b.z)}; }
static inline double radians(double degrees) { return degrees * (M_PI / 180); }

// Zero stays zero.
static inline Vec3 vec_unit(Vec3 v)
{
    double length = vec_length(v);
    return length > 0 ? vec_scale(v, 1 / length) : v;
}

static inline Bounds empty_bounds(void) { return (Bounds){vec_splat(INFINITY), vec_splat(-INFINITY)}; }
static inline bool bounds_are_empty(Bounds b) { return b.lower.x > b.upper.x; }
static inline Bounds bounds_with(Bounds b, Vec3 p) { return (Bounds){vec_min(b.lower, p), vec_max(b.upper, p)}; }
static inline Bounds bounds_union(Bounds a, Bounds b)
{
    return (Bounds){vec_min(a.lower, b.lower), vec_max(a.upper, b.upper)};
}
static inline Vec3 bounds_centre(Bounds b) { return vec_scale(vec_add(b.lower, b.upper), 0.5); }

static inline Vec3 transform_row(const Transform *t, int row)
{
    return (Vec3){t->m[row][0], t->m[row][1], t->m[row][2]};
}
static inline Vec3 transform_column(const Transform *t, int column)
{
    return (Vec3){t->m[0][column], t->m[1][column], t->m[2][column]};
}

static inline Vec3 transform_vector(const Transform *t, Vec3 v)
{
    return (Vec3){vec_dot(transform_row(t, 0), v), vec_dot(transform_row(t, 1), v), vec_dot(transform_row(t, 2), v)};
}

static inline Vec3 transform_point(const Transform *t, Vec3 p)
{
    return vec_add(transform_vector(t, p), transform_column(t, 3));
}

Transform identity_transform(void);
Transform transform_from_columns(Vec3 x, Vec3 y, Vec3 z, Vec3 origin);
Transform translation(Vec3 offset);
Transform scaling(Vec3 factors);
Transform rotation(double degrees, Vec3 unit_axis);

// Applies `inner` first.
Transform compose(Transform outer, Transform inner);

double determinant(const Transform *t);

// Returns false if the transform flattens space.
bool invert(const Transform *t, Transform *inverse);

// Transforms normals, up to their length. It exists for flattening transforms too.
Transform normal_transform(const Transform *t);

// The rotation or reflection that is nearest in spirit: z keeps its direction.
Transform without_scale(const Transform *t);

// The factor of a transform that scales all directions alike, else 0.
double uniform_scale(const Transform *t);

Bounds transform_bounds(const Transform *t, Bounds bounds);
Affine to_affine(Transform t);

#endif
